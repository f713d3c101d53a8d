//! What all pictures share: their measures, colours and text.

use std::fmt::{self, Formatter};
use std::ops::Range;

use crate::chart::Tone;
use crate::shorten;

pub const WIDTH: f64 = 1000.0;
pub const MARGIN: f64 = 14.0;
pub const LINE_HEIGHT: f64 = 14.0;
/// A generous mean, since the reader's font is not known.
pub const CHARACTER_WIDTH: f64 = 6.2;
pub const BOLD: &str = r#" font-weight="bold""#;
pub const CENTRED: &str = r#" text-anchor="middle""#;
pub const ENDING: &str = r#" text-anchor="end""#;

/// Something that can be painted at any height of a picture.
pub trait Paint {
    /// Paints it from `top` down, and returns where it ends.
    fn paint(&self, out: &mut Formatter, top: f64) -> Result<f64, fmt::Error>;
}

/// Returns where it ends.
pub fn heading(
    out: &mut Formatter,
    top: f64,
    title: &str,
    caption: &str,
) -> Result<f64, fmt::Error> {
    let large = r#" font-size="14" font-weight="bold""#;
    text(out, (MARGIN, top + 10.0), Tone::Text, large, &shorten(title, 104))?;
    paragraph(out, top + LINE_HEIGHT + 3.0, Tone::Text, &shorten(caption, 1200))
}

/// Returns where it ends.
pub fn paragraph(
    out: &mut Formatter,
    top: f64,
    tone: Tone,
    content: &str,
) -> Result<f64, fmt::Error> {
    let longest = ((WIDTH - 2.0 * MARGIN) / CHARACTER_WIDTH) as usize;
    let mut lines: Vec<Vec<char>> = Vec::new();
    for word in content.split_whitespace() {
        for piece in word.chars().collect::<Vec<_>>().chunks(longest) {
            match lines.last_mut() {
                Some(line) if line.len() + piece.len() < longest => {
                    line.extend([' '].iter().chain(piece))
                }
                _ => lines.push(piece.to_vec()),
            }
        }
    }
    lines.iter().try_fold(top, |top, line| {
        text(out, (MARGIN, top + 11.0), tone, "", &String::from_iter(line))?;
        Ok(top + LINE_HEIGHT)
    })
}

pub fn text(
    out: &mut Formatter,
    (x, y): (f64, f64),
    tone: Tone,
    attributes: &str,
    content: &str,
) -> fmt::Result {
    // XML has no way at all to write most control characters, or the last two code points here.
    let content =
        content.replace(|c: char| c.is_control() || c == '\u{fffe}' || c == '\u{ffff}', "\u{fffd}");
    let content = html_escape::encode_text(&content);
    let fill = colour(tone);
    writeln!(out, r#"<text x="{x:.1}" y="{y:.1}" fill="{fill}"{attributes}>{content}</text>"#)
}

pub fn rectangle(
    out: &mut Formatter,
    x: Range<f64>,
    y: Range<f64>,
    attributes: &str,
) -> fmt::Result {
    let (left, top, width, height) = (x.start, y.start, x.end - x.start, y.end - y.start);
    writeln!(
        out,
        r#"<rect x="{left:.1}" y="{top:.1}" width="{width:.1}" height="{height:.1}" {attributes}/>"#
    )
}

pub fn text_width(text: &str) -> f64 {
    text.chars().count() as f64 * CHARACTER_WIDTH
}

/// The light theme of the pages' style sheet.
pub fn colour(tone: Tone) -> &'static str {
    match tone {
        Tone::Vgpr => "#006eac",
        Tone::Agpr => "#a15600",
        Tone::Sgpr => "#007858",
        Tone::Stack => "#a7467e",
        Tone::Other => "#60697d",
        Tone::Text => "#1b212b",
        Tone::Muted => "#535d6d",
        Tone::Error => "#c22a1d",
        Tone::Warning => "#8b6200",
        Tone::Good => "#1a7442",
    }
}

/// Maps `first..=last` onto `start..=end`, and all beyond it onto its ends.
#[derive(Clone, Copy)]
pub struct Scale {
    pub first: u32,
    pub last: u32,
    pub start: f64,
    pub end: f64,
}

impl Scale {
    pub fn new(domain: Range<u32>, start: f64, end: f64) -> Self {
        Self { first: domain.start, last: domain.end.max(domain.start + 1), start, end }
    }

    pub fn at(self, value: impl Into<f64>) -> f64 {
        let along = (value.into() - f64::from(self.first)) / f64::from(self.last - self.first);
        self.start + (self.end - self.start) * along.clamp(0.0, 1.0)
    }

    /// The middle of an instruction, if it is in view.
    pub fn middle(self, at: u32) -> Option<f64> {
        (self.first..self.last).contains(&at).then(|| self.at(f64::from(at) + 0.5))
    }
}
