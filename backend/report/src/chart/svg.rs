//! Paints charts as SVG. They use no style sheet, so they show anywhere and under any content
//! security policy.

mod lifetimes;
mod matrices;
mod paint;
mod timeline;

use std::cell::Cell;
use std::fmt;

use mirscope_analysis::Measure;

pub use self::matrices::{Colouring, Matrices};
pub use self::paint::Paint;
use self::paint::{MARGIN, Scale, WIDTH};
use super::numbering::Numbering;
use crate::FunctionAnalysis;

/// A whole document, with the pictures one under another.
pub fn document(pictures: &[impl Paint]) -> String {
    let height = Cell::new(MARGIN);
    let body = fmt::from_fn(|out| {
        let paint =
            |it: &dyn Paint| it.paint(out, height.get()).map(|end| height.set(end + MARGIN));
        pictures.iter().map(|it| it as &dyn Paint).try_for_each(paint)
    });
    let (body, height) = (body.to_string(), height.get().ceil());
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
    let x = Scale::new(0..values.len() as u32, 0.0, SIZE.0);
    let y = Scale::new(0..peak, SIZE.1, 1.0);
    format!(
        "<svg width=\"{}\" height=\"{}\" role=\"img\" aria-label=\"Pressure, with a peak of \
         {peak}\">{}</svg>",
        SIZE.0,
        SIZE.1,
        timeline::steps(&values, x, y, "currentColor", true)
    )
}
