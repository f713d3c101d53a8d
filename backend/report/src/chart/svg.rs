//! Paints charts as SVG. They use no style sheet, so they show anywhere and under any content
//! security policy.

use std::fmt::{self, Display, Formatter};

use mirscope_analysis::Measure;

use super::numbering::Numbering;
use super::{Chart, Curve, Panel, Tone};
use crate::{Document, FunctionAnalysis, Options};

/// A chart under its heading.
#[derive(Clone)]
pub struct Figure {
    pub title: String,
    pub caption: String,
    pub chart: Chart,
}

/// A whole document, with the figures one under another.
pub fn document(figures: &[Figure]) -> String {
    let height: f64 = figures.iter().map(Figure::height).sum();
    let body = fmt::from_fn(|out| {
        let mut top = 0.0;
        for figure in figures {
            writeln!(out, r#"<g transform="translate(0 {top})">{figure}</g>"#)?;
            top += figure.height();
        }
        Ok(())
    });
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{WIDTH}\" height=\"{height}\" \
         viewBox=\"0 0 {WIDTH} {height}\" font-family=\"sans-serif\" font-size=\"11\">\n\
         <rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n{body}</svg>\n"
    )
}

/// The shape of a function's pressure at the size of a word, in the colour of the text around it.
pub fn sparkline(function: &FunctionAnalysis) -> String {
    const SIZE: (f64, f64) = (120.0, 20.0);
    let measure = function.main_peak().map_or(Measure::Vector, |(measure, _)| measure);
    let values = Numbering::new(function.function).needed(&function.analysis.pressure, measure);
    let peak = values.iter().copied().max().unwrap_or(0);
    let x = Scale::new(values.len() as u32, 0.0, SIZE.0);
    let y = Scale::new(peak, SIZE.1, 1.0);
    format!(
        "<svg width=\"{}\" height=\"{}\" role=\"img\" aria-label=\"Pressure, with a peak of \
         {peak}\">{}</svg>",
        SIZE.0,
        SIZE.1,
        steps(&values, x, y, "currentColor", true)
    )
}

const WIDTH: f64 = 1000.0;
const MARGIN: f64 = 14.0;
const LEGEND_WIDTH: f64 = 130.0;
const PANELS_HEIGHT: f64 = 220.0;
const LINE_HEIGHT: f64 = 14.0;
/// A generous mean, since the reader's font is not known.
const CHARACTER_WIDTH: f64 = 6.2;

impl Figure {
    /// The pressure of each function, under its headline.
    pub fn all_in(document: &Document, options: &Options) -> Vec<Self> {
        let functions = document.functions();
        let figure = |index| {
            let function = functions.peek(index);
            let analysis = document.analyze_function(&function, options);
            analysis.partial.is_none().then(|| Self::of(document.name(), &analysis))
        };
        (0..functions.len())
            .filter(|index| functions.repeated(*index).is_none())
            .filter_map(figure)
            .collect()
    }

    fn of(file: &str, function: &FunctionAnalysis) -> Self {
        let summary = function.summary();
        let gpu = summary.gpu.map(|gpu| format!(" · {gpu}")).unwrap_or_default();
        Self {
            title: format!("{}{gpu} · {file}", summary.title()),
            caption: format!("{} {}", summary.headline, summary.caveats.join(" ")),
            chart: Chart::pressure(function, &summary),
        }
    }

    fn caption_lines(&self) -> Vec<String> {
        let longest = ((WIDTH - 2.0 * MARGIN) / CHARACTER_WIDTH) as usize;
        let mut lines: Vec<String> = Vec::new();
        for word in self.caption.split_whitespace() {
            match lines.last_mut() {
                Some(line) if line.len() + word.len() < longest => *line += &format!(" {word}"),
                _ => lines.push(word.to_owned()),
            }
        }
        lines
    }

    fn chart_top(&self) -> f64 {
        2.0 * MARGIN + LINE_HEIGHT * (1 + self.caption_lines().len()) as f64
    }

    fn height(&self) -> f64 {
        self.chart_top() + PANELS_HEIGHT + LINE_HEIGHT * self.chart.tracks.len() as f64 + MARGIN
    }

    fn write_bands(&self, out: &mut Formatter, x: Scale) -> fmt::Result {
        let top = self.chart_top();
        let height = self.height() - MARGIN - top;
        let mut free = 0.0;
        for band in &self.chart.bands {
            let (left, right) = (x.at(band.start), x.at(band.end));
            if right - left < 1.0 {
                continue;
            }
            let width = right - left;
            writeln!(
                out,
                r#"<rect x="{left:.1}" y="{top}" width="{width:.1}" height="{height}" opacity=".055"/>"#
            )?;
            let left = left.max(free) + 4.0;
            let labels = [&band.label, band.label.rsplit(' ').next().unwrap_or_default()];
            if let Some(label) = labels.iter().find(|label| left + text_width(label) <= right) {
                text(out, (left, top + 11.0), Tone::Muted, "", label)?;
                free = left + text_width(label);
            }
        }
        Ok(())
    }
}

impl Display for Figure {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let chart = &self.chart;
        let heading = r#" font-size="14" font-weight="bold""#;
        text(out, (MARGIN, MARGIN + 10.0), Tone::Text, heading, &self.title)?;
        for (index, line) in self.caption_lines().iter().enumerate() {
            let baseline = 2.0 * MARGIN + LINE_HEIGHT * (index + 1) as f64;
            text(out, (MARGIN, baseline), Tone::Text, "", line)?;
        }

        let x = Scale::new(chart.length, LEGEND_WIDTH, WIDTH - MARGIN);
        self.write_bands(out, x)?;
        let weight: u32 = chart.panels.iter().map(|panel| panel.weight).sum();
        let mut top = self.chart_top() + LINE_HEIGHT;
        for panel in &chart.panels {
            let height =
                (PANELS_HEIGHT - LINE_HEIGHT) * f64::from(panel.weight) / f64::from(weight);
            write_panel(out, panel, x, Scale::new(panel.top, top + height - 6.0, top))?;
            top += height;
        }
        for track in &chart.tracks {
            let label = format!("{} {}", track.label, track.at.len());
            text(out, (MARGIN, top + 9.0), track.tone, "", &label)?;
            let mut columns: Vec<u32> = track.at.iter().map(|&at| x.at(at) as u32).collect();
            columns.dedup();
            write!(out, r#"<path stroke="{}" d=""#, colour(track.tone))?;
            columns.iter().try_for_each(|column| write!(out, "M{column}.5 {top:.0}v10"))?;
            writeln!(out, r#""/>"#)?;
            top += LINE_HEIGHT;
        }
        Ok(())
    }
}

fn write_panel(out: &mut Formatter, panel: &Panel, x: Scale, y: Scale) -> fmt::Result {
    /// Keeps a label readable over a curve.
    const HALO: &str = r#" stroke="white" stroke-width="3" paint-order="stroke""#;
    let ending = format!(r#"{HALO} text-anchor="end""#);

    writeln!(out, r##"<path stroke="#b9c0cb" d="M{} {:.1}H{}"/>"##, x.start, y.start, x.end)?;
    for (index, Curve { label, tone, filled, values }) in panel.curves.iter().enumerate().rev() {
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
        let (left, right, stroke) = (x.start, x.end, colour(rule.tone));
        writeln!(
            out,
            r#"<path stroke="{stroke}" stroke-dasharray="3" opacity=".55" d="M{left} {level:.1}H{right}"/>"#
        )?;
        text(out, (right, level + 4.0), rule.tone, &ending, &rule.label)?;
    }
    let Some(peak) = &panel.peak else { return Ok(()) };
    let (centre, level) = ((x.at(peak.at) + x.at(peak.at + 1)) / 2.0, y.at(peak.value));
    let fill = colour(peak.tone);
    writeln!(out, r#"<circle cx="{centre:.1}" cy="{level:.1}" r="3" fill="{fill}"/>"#)?;
    let fits_before = centre - text_width(&peak.label) > x.start;
    let (offset, attributes) = if fits_before { (-6.0, ending.as_str()) } else { (6.0, HALO) };
    text(out, (centre + offset, level - 4.0), peak.tone, attributes, &peak.label)
}

/// A step curve with at most one step for each pixel, which is as high as its highest value.
fn steps(values: &[u32], x: Scale, y: Scale, colour: &str, filled: bool) -> String {
    let stride = (values.len() as f64 / (x.end - x.start)).ceil().max(1.0) as usize;
    let mut path = format!("M{} {:.1}", x.start, y.start);
    let mut previous = None;
    for (index, bucket) in values.chunks(stride).enumerate() {
        let highest = bucket.iter().copied().max().unwrap_or(0);
        if previous.replace(highest) != Some(highest) {
            path += &format!("H{:.1}V{:.1}", x.at((index * stride) as u32), y.at(highest));
        }
    }
    let fill = if filled { colour } else { "none" };
    format!(
        r#"<path stroke="{colour}" fill="{fill}" fill-opacity=".16" d="{path}H{}V{:.1}"/>"#,
        x.end, y.start
    )
}

fn text(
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

fn text_width(text: &str) -> f64 {
    text.chars().count() as f64 * CHARACTER_WIDTH
}

/// The light theme of the pages' style sheet.
fn colour(tone: Tone) -> &'static str {
    match tone {
        Tone::Vgpr => "#0072b2",
        Tone::Agpr => "#b86200",
        Tone::Sgpr => "#00805e",
        Tone::Stack => "#b04a85",
        Tone::Other => "#667085",
        Tone::Text => "#1b212b",
        Tone::Muted => "#5a6474",
        Tone::Error => "#c22a1d",
        Tone::Warning => "#8f6400",
        Tone::Good => "#1a7442",
    }
}

/// Maps `0..=extent` onto `start..=end`.
#[derive(Clone, Copy)]
struct Scale {
    extent: f64,
    start: f64,
    end: f64,
}

impl Scale {
    fn new(extent: u32, start: f64, end: f64) -> Self {
        Self { extent: f64::from(extent.max(1)), start, end }
    }

    fn at(self, value: u32) -> f64 {
        self.start + (self.end - self.start) * f64::from(value) / self.extent
    }
}
