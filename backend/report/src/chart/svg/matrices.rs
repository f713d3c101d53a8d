//! Paints the matrices of an instruction. A picture cannot be pointed at, so each run of elements
//! that one lane holds is labelled with its place.

use std::fmt::{self, Formatter};

use mirscope_amdgpu::{Layout, Matrix, Placement};
use schemars::JsonSchema;
use serde::Deserialize;

use super::paint::{
    BOLD, CENTRED, ENDING, LINE_HEIGHT, MARGIN, Paint, WIDTH, heading, paragraph, rectangle, text,
    text_width,
};
use crate::chart::Tone;
use crate::layout::LayoutReport;
use crate::summary::counted;

pub struct Matrices<'a> {
    pub report: &'a LayoutReport,
    pub colouring: Colouring,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Colouring {
    #[default]
    Lane,
    Register,
}

const LEFT: f64 = MARGIN + 24.0;
const GAP: f64 = 30.0;
const WIDEST_CELL: f64 = 52.0;

impl Paint for Matrices<'_> {
    fn paint(&self, out: &mut Formatter, top: f64) -> Result<f64, fmt::Error> {
        let LayoutReport { mnemonic, gpu, wave, description, problems, basis, .. } = self.report;
        let title = format!("{mnemonic} · {gpu} · wave{}", wave.lanes());
        let caption = format!(
            "It computes {description}. A box has its lane, and then its registers, counted from \
             the operand's first as r0. {basis} {}",
            problems.join(" ")
        );
        let top = heading(out, top, &title, &caption)?;
        self.report.matrices.iter().try_fold(top, |top, it| self.paint_matrix(out, top + 10.0, it))
    }
}

impl Matrices<'_> {
    fn paint_matrix(
        &self,
        out: &mut Formatter,
        top: f64,
        layout: &Layout,
    ) -> Result<f64, fmt::Error> {
        let &Layout { matrix, blocks, rows, columns, registers, .. } = layout;
        let several = if blocks > 1 { format!("{blocks} blocks of ") } else { String::new() };
        let title =
            format!("{matrix}: {several}{rows}×{columns}, in {}", counted(registers, "register"));
        text(out, (MARGIN, top + 11.0), Tone::Text, BOLD, &title)?;

        // A lane holds neighbours along K, and in C and D down the rows.
        let is_across = matches!(matrix, Matrix::A | Matrix::K);
        let mut cells = layout.placements.clone();
        cells.sort_by_key(|it| match is_across {
            true => (it.block, it.row, it.column, it.lane),
            false => (it.block, it.column, it.row, it.lane),
        });
        cells.dedup_by_key(|it| (it.block, it.row, it.column));
        let is_repeated = cells.len() < layout.placements.len();
        let copies =
            is_repeated.then_some("Each element is in several lanes, and the lowest is shown.");
        let notes: Vec<_> = layout.notes.iter().map(String::as_str).chain(copies).collect();
        let top = paragraph(out, top + LINE_HEIGHT, Tone::Muted, &notes.join(" "))?;

        let runs = cells.chunk_by(|a, b| {
            let is_in_line = if is_across { a.row == b.row } else { a.column == b.column };
            let is_alike = self.colouring == Colouring::Lane || a.register == b.register;
            is_in_line && is_alike && (a.block, a.lane) == (b.block, b.lane)
        });
        let shortest = runs.clone().map(<[_]>::len).min().unwrap_or(1) as f64;
        let width = ((WIDTH - MARGIN - LEFT) / f64::from(columns)).min(WIDEST_CELL);
        // A narrow box has its label on two lines.
        let label_height = if is_across || width > 50.0 { 15.0 } else { 26.0 };
        let height = if is_across { label_height } else { (label_height / shortest).max(3.0) };
        let size = (width * f64::from(columns) + GAP, height * f64::from(rows) + LINE_HEIGHT + 6.0);
        let across = (((WIDTH - MARGIN - LEFT + GAP + 0.5) / size.0) as u32).max(1);
        let corner = |block: u32| {
            let (column, row) = (f64::from(block % across), f64::from(block / across));
            (LEFT + size.0 * column, top + LINE_HEIGHT + size.1 * row)
        };

        for block in 0..blocks {
            let (left, top) = corner(block);
            if blocks > 1 {
                text(out, (left - 4.0, top - 3.0), Tone::Text, ENDING, &format!("b{block}"))?;
            }
            for column in ticks(columns, width, 24.0) {
                let at = (left + width * f64::from(column) + 2.0, top - 3.0);
                text(out, at, Tone::Muted, "", &column.to_string())?;
            }
            for row in ticks(rows, height, 12.0) {
                let at = (left - 4.0, top + height * f64::from(row) + 10.0);
                text(out, at, Tone::Muted, ENDING, &row.to_string())?;
            }
        }
        for run in runs {
            let (first, last, (left, top)) = (run[0], run[run.len() - 1], corner(run[0].block));
            let x = |column: u32| left + width * f64::from(column);
            let y = |row: u32| top + height * f64::from(row);
            let area = [x(first.column), x(last.column + 1), y(first.row), y(last.row + 1)];
            self.paint_run(out, layout, run, area)?;
        }
        Ok(top + size.1 * f64::from(blocks.div_ceil(across)))
    }

    fn paint_run(
        &self,
        out: &mut Formatter,
        layout: &Layout,
        run: &[Placement],
        [left, right, top, bottom]: [f64; 4],
    ) -> fmt::Result {
        let (lane, first) = (run[0].lane, run.iter().map(|it| it.register).min().unwrap_or(0));
        let last = run.iter().map(|it| it.register + (it.bit + layout.bits - 1) / 32).max();
        let (index, count) = match self.colouring {
            Colouring::Lane => (lane, self.report.wave.lanes()),
            Colouring::Register => (first, layout.registers),
        };
        let hue = 270 - 220 * index / (count - 1).max(1);
        let fill = format!(r#"fill="hsl({hue},65%,{}%)" stroke="white""#, 80 + 6 * (index % 2));
        rectangle(out, left..right, top..bottom, &fill)?;

        let registers = match last.filter(|last| *last > first) {
            Some(last) => format!("r{first}–{last}"),
            None => format!("r{first}"),
        };
        let (centre, middle) = ((left + right) / 2.0, (top + bottom) / 2.0);
        let whole = format!("{lane} {registers}");
        if text_width(&whole) <= right - left {
            return text(out, (centre, middle + 4.0), Tone::Text, CENTRED, &whole);
        } else if bottom - top < 22.0 {
            return text(out, (centre, middle + 4.0), Tone::Text, CENTRED, &lane.to_string());
        }
        text(out, (centre, middle - 1.0), Tone::Text, CENTRED, &lane.to_string())?;
        text(
            out,
            (centre, middle + 9.0),
            Tone::Text,
            &format!(r#"{CENTRED} font-size="8""#),
            &registers,
        )
    }
}

/// Every cell, or every second, fourth and so on, so that labels are at least `gap` apart.
fn ticks(count: u32, size: f64, gap: f64) -> impl Iterator<Item = u32> {
    (0..count).step_by(((gap / size).ceil() as usize).next_power_of_two())
}
