//! Both versions' pressure on the axis of rows.

use mirscope_analysis::Measure;
use mirscope_analysis::compare::{Alignment, Change, Row};

use super::{PlacedRemark, Side};
use crate::FunctionSummary;
use crate::chart::{Band, Chart, Curve, Panel, Peak, Tone, Track};

pub(super) fn lay_out(
    alignment: &Alignment,
    sides: &[Side; 2],
    summary_after: &FunctionSummary,
    remarks: &[PlacedRemark],
) -> Chart {
    let length = alignment.rows.len() as u32;
    let after = &sides[1];
    // The version after lends its loops and its occupancy steps.
    let own = Chart::pressure(after.analyzed, summary_after);

    let has_any = |measure| sides.iter().any(|side| highest(side, measure) > 0);
    let vector = match has_any(Measure::Agpr) {
        true => (Measure::Vector, ["Vector before", "Vector after"], Tone::Vgpr),
        false => (Measure::Vector, ["VGPR before", "VGPR after"], Tone::Vgpr),
    };
    let mut series = vec![
        vector,
        (Measure::Sgpr, ["SGPR before", "SGPR after"], Tone::Sgpr),
        (Measure::Unassigned, ["Other before", "Other after"], Tone::Other),
    ];
    series.retain(|&(measure, ..)| has_any(measure));
    series.extend(series.is_empty().then_some(vector));

    let panels = series.into_iter().enumerate().map(|(index, (measure, labels, tone))| {
        let values = sides.each_ref().map(|side| needed_by_row(side, measure, length));
        let [old, new] = sides.each_ref().map(|side| highest(side, measure));
        let peak = values[1].iter().position(|&value| value == new).filter(|_| new > 0);
        let label =
            if old == new { format!("peak {new}") } else { format!("peak {old} → {new}") };
        let counterpart = own.panels.iter().find(|panel| family(panel.curves[0].tone) == tone);
        let [before, after] = values;
        Panel {
            top: counterpart.map_or(0, |it| it.top).max(Panel::top_for(old.max(new))),
            weight: if index == 0 { 5 } else { 2 },
            curves: vec![
                Curve { label: labels[1], tone, filled: true, values: after },
                Curve { label: labels[0], tone: Tone::Muted, filled: false, values: before },
            ],
            rules: counterpart.map_or(Vec::new(), |it| it.rules.clone()),
            peak: peak.map(|at| Peak { at: at as u32, value: new, label, tone }),
        }
    });

    let row = |place: u32| after.rows_of_instructions[place as usize];
    let bands = own.bands.iter().filter(|band| band.start < band.end);
    let bands = bands.map(|band| Band {
        start: row(band.start),
        end: row(band.end - 1) + 1,
        ..band.clone()
    });
    Chart {
        length,
        panels: panels.collect(),
        bands: bands.collect(),
        tracks: tracks(alignment, remarks),
    }
}

fn tracks(alignment: &Alignment, remarks: &[PlacedRemark]) -> Vec<Track> {
    let track = |label, tone, wanted: fn(&Row) -> bool| {
        let instructions = (0..).zip(&alignment.rows).filter(|(_, row)| !row.is_label());
        Track {
            label,
            tone,
            at: instructions.filter(|(_, row)| wanted(row)).map(|(at, _)| at).collect(),
        }
    };
    let mut tracks = vec![
        track("Changed", Tone::Warning, |row| {
            row.change == Change::Changed && row.lines[1].is_some()
        }),
        track("Removed", Tone::Error, |row| row.change == Change::Removed),
        track("Added", Tone::Good, |row| row.change == Change::Added),
        track("Moved", Tone::Muted, |row| row.other_end.is_some() && row.lines[1].is_some()),
        Track {
            label: "Remarks",
            tone: Tone::Muted,
            at: remarks.iter().filter_map(|it| it.row).collect(),
        },
    ];
    tracks.retain(|track| !track.at.is_empty());
    tracks
}

/// On a row where a version has no instruction, its curve keeps its level.
fn needed_by_row(side: &Side, measure: Measure, length: u32) -> Vec<u32> {
    let needed = side.numbering.needed(&side.analyzed.analysis.pressure, measure);
    let mut values = Vec::with_capacity(length as usize);
    let mut level = needed.first().copied().unwrap_or(0);
    for (&row, value) in side.rows_of_instructions.iter().zip(needed) {
        values.resize(row as usize, level);
        level = value;
    }
    values.resize(length as usize, level);
    values
}

fn highest(side: &Side, measure: Measure) -> u32 {
    side.analyzed.analysis.pressure.peak(measure).map_or(0, |peak| peak.registers)
}

/// One tone for all that a panel of vector registers can start with.
fn family(tone: Tone) -> Tone {
    if matches!(tone, Tone::Sgpr | Tone::Other) { tone } else { Tone::Vgpr }
}
