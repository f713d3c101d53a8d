//! A layout as a table with a row for each lane and a column for each part of a register.

use std::fmt::{self, Write};

use mirscope_amdgpu::{Layout, Placement};

/// The header, then the lanes that the instruction uses.
pub struct Table(Vec<Vec<String>>);

impl Table {
    pub fn new(layout: &Layout) -> Table {
        let part = |each: &Placement| (each.register, each.bit);
        let mut placements = layout.placements.clone();
        // Elements that share a cell go in the calculator's order.
        placements.sort_unstable_by_key(|each| {
            (each.lane, part(each), each.block, each.column, each.row)
        });
        let mut rows = vec![vec!["lane".to_owned()]];
        for lane in placements.chunk_by(|a, b| a.lane == b.lane) {
            let cells = lane.chunk_by(|a, b| part(a) == part(b));
            // Every lane in use has the same parts.
            if rows.len() == 1 {
                rows[0].extend(cells.clone().map(|cell| part_name(&cell[0], layout.bits)));
            }
            let names = cells.map(|cell| element_names(layout, cell));
            rows.push([lane[0].lane.to_string()].into_iter().chain(names).collect());
        }
        Table(rows)
    }

    pub fn csv(&self) -> String {
        self.0.iter().map(|row| row.join(",") + "\n").collect()
    }
}

impl fmt::Display for Table {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = |column: usize| self.0.iter().map(|row| row[column].len()).max().unwrap_or(0);
        let widths: Vec<usize> = (0..self.0[0].len()).map(width).collect();
        for row in &self.0 {
            let cells = row.iter().zip(&widths).map(|(cell, &width)| format!("{cell:width$}  "));
            writeln!(out, "{}", cells.collect::<String>().trim_end())?;
        }
        Ok(())
    }
}

fn element_names(layout: &Layout, placements: &[Placement]) -> String {
    let mut names = String::with_capacity(16 * placements.len());
    for &Placement { block, row, column, negated, absolute, .. } in placements {
        names.extend((!names.is_empty()).then_some(' '));
        names.extend(negated.then_some('-').into_iter().chain(absolute.then_some('|')));
        _ = write!(names, "{}[{row}][{column}]", layout.matrix);
        if layout.blocks > 1 {
            _ = write!(names, ".B{block}");
        }
        names.extend(absolute.then_some('|'));
    }
    names
}

fn part_name(&Placement { register, bit, .. }: &Placement, bits: u32) -> String {
    let registers = match bit + bits {
        ..=32 => format!("v{register}"),
        _ => format!("v[{}:{register}]", register + 1),
    };
    if bits >= 32 { registers } else { format!("{registers}.[{}:{bit}]", bit + bits - 1) }
}
