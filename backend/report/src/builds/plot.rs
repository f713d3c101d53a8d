//! Lays out a kernel's figures over its builds, as one strip for each figure.

use super::{Figures, KernelHistory, Metric};
use crate::chart::Tone;

/// Each build has a column. x is in per cent of the width, and y in pixels from the top.
pub struct Plot {
    pub height: u32,
    pub column_width: f32,
    pub strips: Vec<Strip>,
}

pub struct Strip {
    pub label: &'static str,
    pub tone: Tone,
    /// Of the builds in which the figure is known.
    pub dots: Vec<Dot>,
}

pub struct Dot {
    pub x: f32,
    pub y: f32,
    /// Where the line to it starts.
    pub from: (f32, f32),
    /// Its value, where that is new or the latest, and has room.
    pub label: Option<u32>,
}

const STRIP_HEIGHT: u32 = 40;
/// How far the highest value of a strip lies above its lowest. The rest is for labels.
const RISE: f32 = 16.0;

impl Plot {
    /// Of `figure`, or else of the main figures that are ever above 0.
    pub fn new(history: &KernelHistory, figure: Option<Metric>) -> Self {
        let values = |get: &dyn Fn(&Figures) -> Option<u32>| -> Vec<_> {
            history.points.iter().map(|point| get(&point.as_ref()?.figures)).collect()
        };
        let mut rows = match figure {
            Some(figure) => vec![(figure.label(), Tone::Other, values(&|it| it.get(figure)))],
            None => vec![
                ("VGPRs", Tone::Vgpr, values(&Figures::vgprs)),
                ("AGPRs", Tone::Agpr, values(&Figures::agprs)),
                ("Waves", Tone::Other, values(&|it| it.occupancy)),
                ("Spills", Tone::Stack, values(&|it| it.spills)),
            ],
        };
        let first = rows[0].0;
        rows.retain(|(label, _, values)| *label == first || values.iter().any(|it| *it > Some(0)));
        let strips = (1..).zip(&rows).map(|(place, (label, tone, values))| Strip {
            label,
            tone: *tone,
            dots: dots(values, (place * STRIP_HEIGHT) as f32 - 7.0),
        });
        Self {
            height: rows.len() as u32 * STRIP_HEIGHT,
            column_width: 100.0 / history.points.len() as f32,
            strips: strips.collect(),
        }
    }

    pub fn middle(column: usize, columns: usize) -> f32 {
        (column as f32 + 0.5) * 100.0 / columns as f32
    }
}

fn dots(values: &[Option<u32>], baseline: f32) -> Vec<Dot> {
    /// The per cent of the narrowest chart that a digit takes.
    const DIGIT: f32 = 1.1;
    let known =
        || values.iter().enumerate().filter_map(|(column, value)| Some((column, (*value)?)));
    let lowest = known().map(|(_, value)| value).min().unwrap_or(0);
    let span = known().map(|(_, value)| value - lowest).max().unwrap_or(0);
    let (mut dots, mut previous) = (Vec::<Dot>::new(), None);
    for (column, value) in known() {
        let share = if span == 0 { 0.5 } else { (value - lowest) as f32 / span as f32 };
        let (x, y) = (Plot::middle(column, values.len()), baseline - share * RISE);
        let from = dots.last().map_or((x, y), |dot| (dot.x, dot.y));
        dots.push(Dot {
            x,
            y,
            from,
            label: (previous.replace(value) != Some(value) || column + 1 == values.len())
                .then_some(value),
        });
    }
    // The later of two labels matters more.
    let mut free_below = f32::MAX;
    for dot in dots.iter_mut().rev() {
        let reach = |value: u32| (value.max(1).ilog10() as f32 + 1.3) * DIGIT / 2.0;
        dot.label = dot.label.filter(|value| dot.x + reach(*value) <= free_below);
        free_below = dot.label.map_or(free_below, |value| dot.x - reach(value));
    }
    dots
}
