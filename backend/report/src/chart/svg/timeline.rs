//! Paints a figure: its heading, its chart, and the lifetimes and the notes under that.

use std::fmt::{self, Formatter};
use std::ops::Range;

use super::lifetimes;
use super::paint::{
    BOLD, CENTRED, ENDING, LINE_HEIGHT, MARGIN, Paint, Scale, WIDTH, colour, heading, paragraph,
    rectangle, text, text_width,
};
use crate::chart::{Curve, Figure, Panel, Tone};

const LEGEND_WIDTH: f64 = 160.0;
const PANELS_HEIGHT: f64 = 210.0;
const ACCENT: &str = "#5b3fd0";

impl Paint for Figure {
    fn paint(&self, out: &mut Formatter, top: f64) -> Result<f64, fmt::Error> {
        let (chart, x) =
            (&self.chart, Scale::new(self.window.clone(), LEGEND_WIDTH, WIDTH - MARGIN));
        let notes_top = heading(out, top, &self.title, &self.caption)? + 8.0;
        let chart_top = notes_top + if self.notes.is_empty() { 0.0 } else { 18.0 };

        let weight: u32 = chart.panels.iter().map(|panel| panel.weight).sum();
        let mut top = chart_top + LINE_HEIGHT + 6.0;
        for panel in &chart.panels {
            let height = PANELS_HEIGHT * f64::from(panel.weight) / f64::from(weight);
            write_panel(out, panel, x, Scale::new(0..panel.top, top + height - 8.0, top))?;
            top += height;
        }
        for track in &chart.tracks {
            let mut columns: Vec<_> =
                track.at.iter().filter_map(|&at| Some(x.middle(at)? as u32)).collect();
            let label = format!("{} {}", track.label, columns.len());
            text(out, (MARGIN, top + 9.0), track.tone, "", &label)?;
            columns.dedup();
            write!(out, r#"<path stroke="{}" d="M0 0"#, colour(track.tone))?;
            columns.iter().try_for_each(|column| write!(out, "M{column}.5 {top:.0}v10"))?;
            writeln!(out, r#""/>"#)?;
            top += LINE_HEIGHT;
        }
        for (title, rows) in &self.lifetimes {
            top = lifetimes::paint(out, top + 8.0, x, title, rows)?;
        }

        self.write_bands(out, x, chart_top..top)?;
        self.selection.iter().try_for_each(|span| write_span(out, x, span, chart_top..top))?;
        self.write_note_marks(out, x, notes_top..top)?;
        for (number, (_, note)) in (1..).zip(&self.notes) {
            let line = format!("{number}. {}: {}", note.place(), note.text);
            top = paragraph(out, top + 4.0, Tone::Text, &line)?;
        }
        Ok(top)
    }
}

impl Figure {
    fn write_bands(&self, out: &mut Formatter, x: Scale, y: Range<f64>) -> fmt::Result {
        let mut free = 0.0;
        for band in &self.chart.bands {
            let (left, right) = (x.at(band.start), x.at(band.end));
            if right - left < 1.0 {
                continue;
            }
            rectangle(out, left..right, y.clone(), r#"fill-opacity=".055""#)?;
            let left = left.max(free) + 4.0;
            let labels = [&band.label, band.label.rsplit(' ').next().unwrap_or_default()];
            if let Some(label) = labels.iter().find(|label| left + text_width(label) <= right) {
                text(out, (left, y.start + 11.0), Tone::Muted, "", label)?;
                free = left + text_width(label);
            }
        }
        Ok(())
    }

    /// Each number stands over the start of its note, or as near as the others let it.
    fn write_note_marks(&self, out: &mut Formatter, x: Scale, y: Range<f64>) -> fmt::Result {
        const SPACING: f64 = 16.5;
        let numbered = (1_u32..).zip(&self.notes).map(|(number, (span, _))| (span, number));
        let mut shown: Vec<_> =
            numbered.filter(|(span, _)| span.start < x.last && span.end > x.first).collect();
        shown.sort_by_key(|(span, _)| span.start);
        let mut free = 0.0;
        for (later, (span, number)) in (0..shown.len()).rev().zip(shown) {
            write_span(out, x, span, y.start + 16.0..y.end)?;
            let centre = x.at(span.start).max(free).min(x.end - SPACING * later as f64);
            let level = y.start + 8.0;
            free = centre + SPACING;
            let ring = format!(r#"r="8" fill="white" stroke="{ACCENT}""#);
            writeln!(out, r#"<circle cx="{centre:.1}" cy="{level:.1}" {ring}/>"#)?;
            let style = format!("{BOLD}{CENTRED}");
            text(out, (centre, level + 4.0), Tone::Text, &style, &number.to_string())?;
        }
        Ok(())
    }
}

fn write_span(out: &mut Formatter, x: Scale, span: &Range<u32>, y: Range<f64>) -> fmt::Result {
    let style =
        format!(r#"fill="{ACCENT}" fill-opacity=".1" stroke="{ACCENT}" stroke-opacity=".4""#);
    match x.at(span.start)..x.at(span.end) {
        hidden if hidden.is_empty() => Ok(()),
        shown => rectangle(out, shown.start..shown.end.max(shown.start + 0.5), y, &style),
    }
}

fn write_panel(out: &mut Formatter, panel: &Panel, x: Scale, y: Scale) -> fmt::Result {
    /// Keeps a label readable over a curve.
    const HALO: &str = r#" stroke="white" stroke-width="3" paint-order="stroke""#;
    let ending = format!("{HALO}{ENDING}");

    writeln!(out, r##"<path stroke="#b9c0cb" d="M{} {:.1}H{}"/>"##, x.start, y.start, x.end)?;
    for (index, Curve { label, tone, filled, values }) in panel.curves.iter().enumerate().rev() {
        let values = values.get(x.first as usize..x.last as usize).unwrap_or_default();
        writeln!(out, "{}", steps(values, x, y, colour(*tone), *filled))?;
        let label = format!("{label} ≤ {}", values.iter().max().unwrap_or(&0));
        text(out, (MARGIN, y.end + LINE_HEIGHT * (index + 1) as f64), *tone, "", &label)?;
    }
    let mut taken: Vec<f64> = Vec::new();
    for rule in &panel.rules {
        let level = y.at(rule.value);
        if taken.iter().any(|other| (other - level).abs() < 12.0) {
            continue;
        }
        taken.push(level);
        let (left, right, stroke) = (x.start, x.end - text_width(&rule.label), colour(rule.tone));
        writeln!(
            out,
            r#"<path stroke="{stroke}" stroke-dasharray="3" opacity=".55" d="M{left} {level:.1}H{right}"/>"#
        )?;
        text(out, (x.end, level + 4.0), rule.tone, &ending, &rule.label)?;
    }
    let Some((peak, centre)) = panel.peak.as_ref().and_then(|it| Some((it, x.middle(it.at)?)))
    else {
        return Ok(());
    };
    let (level, fill) = (y.at(peak.value), colour(peak.tone));
    writeln!(out, r#"<circle cx="{centre:.1}" cy="{level:.1}" r="3" fill="{fill}"/>"#)?;
    let fits_before = centre - text_width(&peak.label) > x.start;
    let (offset, attributes) = if fits_before { (-6.0, ending.as_str()) } else { (6.0, HALO) };
    text(out, (centre + offset, level - 4.0), peak.tone, attributes, &peak.label)
}

/// A step curve with at most one step for each pixel, which is as high as its highest value.
/// `values` are those in view.
pub(super) fn steps(values: &[u32], x: Scale, y: Scale, colour: &str, filled: bool) -> String {
    let stride = (values.len() as f64 / (x.end - x.start)).ceil().max(1.0) as usize;
    let mut path = format!("M{} {:.1}", x.start, y.start);
    let mut previous = None;
    for (at, bucket) in (x.first..).step_by(stride).zip(values.chunks(stride)) {
        let highest = bucket.iter().copied().max().unwrap_or(0);
        if previous.replace(highest) != Some(highest) {
            path += &format!("H{:.1}V{:.1}", x.at(at), y.at(highest));
        }
    }
    let fill = if filled { colour } else { "none" };
    format!(
        r#"<path stroke="{colour}" fill="{fill}" fill-opacity=".16" d="{path}H{}V{:.1}"/>"#,
        x.end, y.start
    )
}
