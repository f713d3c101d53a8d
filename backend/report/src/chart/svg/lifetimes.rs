//! Paints lifetimes. A row's size depends on the pixels, and not on the length of the function.

use std::fmt::{self, Formatter};

use super::paint::{BOLD, ENDING, LINE_HEIGHT, MARGIN, Scale, colour, text};
use crate::chart::Tone;
use crate::chart::lifetimes::Lifetime;
use crate::explorer::Accesses;
use crate::shorten;

const THICKEST: f32 = 8.0;
const MARK_SPACING: f64 = 7.0;

/// Returns where they end.
pub(super) fn paint(
    out: &mut Formatter,
    mut top: f64,
    x: Scale,
    title: &str,
    rows: &[Lifetime],
) -> Result<f64, fmt::Error> {
    text(out, (MARGIN, top + 10.0), Tone::Text, BOLD, title)?;
    let legend = "● def, | use, × last use, ○ dead def. A bar is as thick as its live lanes.";
    text(out, (x.end, top + 10.0), Tone::Muted, ENDING, legend)?;
    top += LINE_HEIGHT + 2.0;
    for row in rows {
        let name = shorten(&row.name, 22);
        let class = shorten(&row.class, 23 - name.chars().count());
        text(out, (MARGIN, top + 11.0), row.tone, "", &name)?;
        text(out, (x.start - 6.0, top + 11.0), Tone::Muted, ENDING, &class)?;
        write_bar(out, x, top + LINE_HEIGHT / 2.0, row)?;
        write_marks(out, x, top + LINE_HEIGHT / 2.0, row)?;
        top += LINE_HEIGHT;
    }
    Ok(top)
}

fn write_bar(out: &mut Formatter, x: Scale, y: f64, row: &Lifetime) -> fmt::Result {
    let mut thickness = vec![0_u8; x.end as usize + 1];
    for (points, share) in &row.segments {
        let [left, right] = [points.start, points.end].map(|point| x.at(f64::from(point) / 2.0));
        if left < right {
            let columns = &mut thickness[left as usize..right.ceil() as usize];
            let wanted = 2 * (THICKEST / 2.0 * share).ceil() as u8;
            columns.iter_mut().for_each(|column| *column = wanted.max(*column));
        }
    }
    write!(out, r#"<path fill="{}" fill-opacity=".3" d="M0 0"#, colour(row.tone))?;
    let mut left = 0;
    for run in thickness.chunk_by(|a, b| a == b) {
        if let (width, height @ 1..) = (run.len(), run[0]) {
            write!(out, "M{left} {:.0}h{width}v{height}h-{width}z", y - f64::from(height / 2))?;
        }
        left += run.len();
    }
    writeln!(out, r#""/>"#)
}

fn write_marks(out: &mut Formatter, x: Scale, y: f64, row: &Lifetime) -> fmt::Result {
    // Marks that would touch merge into the one that says most.
    let mut marks: Vec<(f64, u8)> = Vec::new();
    for (at, flags) in row.accesses.iter().filter_map(|&(at, flags)| Some((x.middle(at)?, flags))) {
        match marks.last_mut() {
            Some((last, merged)) if at - *last < MARK_SPACING => {
                *merged = *merged & Accesses::DEF | flags
            }
            _ => marks.push((at, flags)),
        }
    }
    let ink = colour(row.tone);
    writeln!(out, r#"<g stroke="{ink}" fill="{ink}">"#)?;
    for (at, flags) in marks {
        let centre = format!(r#"cx="{at:.1}" cy="{y:.1}" r="2.3""#);
        if flags & Accesses::DEAD != 0 {
            write!(out, r#"<circle {centre} fill="white"/>"#)?;
        } else if flags & Accesses::DEF != 0 {
            write!(out, "<circle {centre}/>")?;
        } else if flags & Accesses::LAST_USE != 0 {
            write!(out, r#"<path d="M{at:.1} {y:.1}m-3 -3l6 6m-6 0l6 -6"/>"#)?;
        } else {
            write!(out, r#"<path d="M{at:.1} {y:.1}m0 -5v10"/>"#)?;
        }
    }
    writeln!(out, "</g>")
}
