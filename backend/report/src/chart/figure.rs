//! What a picture shows: a chart under its heading, and what the reader chose on it.

use std::fmt::Write;
use std::ops::Range;

use super::Chart;
use super::lifetimes::Lifetime;
use super::numbering::Numbering;
use crate::comparison::{Comparison, Matching};
use crate::notes::Note;
use crate::{
    Document, FunctionAnalysis, Options, PassHistory, escape_markdown, markdown_link,
    readable_name, shorten,
};

#[derive(Clone)]
pub struct Figure {
    pub title: String,
    pub caption: String,
    pub chart: Chart,
    /// The part of the axis that is drawn.
    pub(super) window: Range<u32>,
    pub(super) selection: Option<Range<u32>>,
    pub(super) notes: Vec<(Range<u32>, Note)>,
    /// Groups of rows under the chart, each with its heading.
    pub(super) lifetimes: Vec<(String, Vec<Lifetime>)>,
}

/// What a link chooses. Whatever lies outside the chart is left out.
#[derive(Clone, Debug, Default)]
pub struct Focus {
    pub zoom: Option<Range<u32>>,
    pub selection: Option<Range<u32>>,
    pub notes: Vec<Note>,
    /// The registers whose lifetimes to draw. An empty list stands for the largest.
    pub lifetimes: Option<Vec<String>>,
}

const LONGEST_NAME: usize = 64;

impl Figure {
    /// The pressure of each function, under its headline.
    pub fn all_in(document: &Document, options: &Options) -> Vec<Self> {
        let functions = document.functions();
        let figure = |index| {
            let function = functions.peek(index);
            let analysis = document.analyze_function(&function, options);
            let figure = || Self::of_function(document.name(), &analysis, &Focus::default());
            analysis.partial.is_none().then(figure)
        };
        (0..functions.len())
            .filter(|index| functions.repeated(*index).is_none())
            .filter_map(figure)
            .collect()
    }

    pub fn of_function(file: &str, function: &FunctionAnalysis, focus: &Focus) -> Self {
        let summary = function.summary();
        let gpu = summary.gpu.map(|gpu| gpu.name());
        let details = [summary.configuration.as_deref(), summary.stage.as_deref(), gpu, Some(file)];
        let mut chart = Chart::pressure(function, &summary);
        // A part of a function has no pressure to show.
        chart.panels.retain(|_| !summary.partial);
        let title = title(&summary.name, details.into_iter().flatten());
        let mut figure = Self::new(title, &summary.headline, &summary.caveats, chart, focus);

        let numbering = Numbering::new(function.function);
        let place = |note: &Note| (note.span(function.function, &numbering), note.clone());
        figure.notes = focus.notes.iter().map(place).collect();
        figure.add_lifetimes("Lifetimes", function, &numbering, |place| place, focus);
        figure
    }

    pub fn of_comparison(
        files: [&str; 2],
        versions: [&FunctionAnalysis; 2],
        matching: Matching,
        focus: &Focus,
    ) -> Self {
        let Comparison { headline, caveats, chart, rows, .. } =
            Comparison::new(versions, matching, &[]);
        let files = match files.map(|file| shorten(file, LONGEST_NAME / 2)) {
            [before, after] if before == after => format!("{after}, before and after"),
            [before, after] => format!("{before} → {after}"),
        };
        let title = title(versions[1].function.name(), [&*files]);
        let mut figure = Self::new(title, &headline, &caveats, chart, focus);
        figure.chart.panels.retain(|_| versions.iter().all(|it| it.partial.is_none()));

        let numberings = versions.map(|version| Numbering::new(version.function));
        let rows = [0, 1].map(|side| rows.of_instructions(side));
        let length = figure.chart.length;
        let row = |side: usize, place: u32| *rows[side].get(place as usize).unwrap_or(&length);
        for note in &focus.notes {
            let side = note.side();
            let span = note.span(versions[side].function, &numberings[side]);
            let span = row(side, span.start)..row(side, span.end.saturating_sub(1)) + 1;
            figure.notes.push((span, note.clone()));
        }
        for (side, heading) in ["Lifetimes before", "Lifetimes after"].into_iter().enumerate() {
            let axis = |place| row(side, place);
            figure.add_lifetimes(heading, versions[side], &numberings[side], axis, focus);
        }
        figure
    }

    pub fn of_passes(file: &str, history: &PassHistory, caveats: &[String], focus: &Focus) -> Self {
        let title = title(&history.function, ["pass by pass", file]);
        Self::new(title, &history.headline, caveats, history.chart(), focus)
    }

    /// For a review comment: its heading as a link to `page`, the picture and the notes.
    pub fn to_markdown(&self, page: &str, picture: &str) -> String {
        let (title, caption) = (markdown_link(&self.title, page), escape_markdown(&self.caption));
        let picture = markdown_link("The chart", picture);
        let mut text = format!("**{title}**\n\n{caption}\n\n!{picture}\n");
        for (number, (_, note)) in (1..).zip(&self.notes) {
            let gap = if number == 1 { "\n" } else { "" };
            // Writing to a String cannot fail.
            _ = writeln!(text, "{gap}{number}. {}: {}", note.place(), escape_markdown(&note.text));
        }
        text
    }

    fn new(title: String, headline: &str, caveats: &[String], chart: Chart, focus: &Focus) -> Self {
        let inside = |span: &Option<Range<u32>>| {
            span.clone().filter(|span| !span.is_empty() && span.end <= chart.length)
        };
        Self {
            title,
            caption: caveats.iter().fold(headline.to_owned(), |text, caveat| text + " " + caveat),
            window: inside(&focus.zoom).unwrap_or(0..chart.length),
            selection: inside(&focus.selection),
            notes: Vec::new(),
            lifetimes: Vec::new(),
            chart,
        }
    }

    fn add_lifetimes(
        &mut self,
        heading: &str,
        function: &FunctionAnalysis,
        numbering: &Numbering,
        axis: impl Fn(u32) -> u32,
        focus: &Focus,
    ) {
        if let Some(names) = &focus.lifetimes {
            let (rows, all) = Lifetime::chosen(function, numbering, names, axis);
            self.lifetimes.push((format!("{heading}: {} of {all} registers", rows.len()), rows));
        }
    }
}

fn title<'a>(symbol: &str, details: impl IntoIterator<Item = &'a str>) -> String {
    let name = shorten(&readable_name(symbol), LONGEST_NAME).into_owned();
    details
        .into_iter()
        .fold(name, |title, detail| title + " · " + &shorten(detail, 2 * LONGEST_NAME))
}
