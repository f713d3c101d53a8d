//! The report for a terminal.

use std::fmt::{self, Write};

use mirscope_amdgpu::RegisterCounts;

use super::{FileSummary, FunctionSummary, Part, Report, Timeline, counted, listed};

impl Report {
    pub fn to_text(&self) -> String {
        let mut out = String::new();
        for file in &self.files {
            // Writing to a String cannot fail.
            let _ = write_file(file, &mut out);
        }
        // Names come from the file, and must not steer the terminal.
        out.replace(|character: char| character.is_control() && character != '\n', "\u{fffd}")
    }
}

impl FunctionSummary {
    /// The evidence under the headline, as labelled lines.
    pub(super) fn facts(&self) -> Vec<(String, String)> {
        let mut facts = Vec::new();
        let mut add = |label: &str, text| facts.push((label.to_owned(), text));
        if let Some(peak) = self.peak {
            add(
                "peak",
                registers(peak)
                    + &self.peak_line.map_or(String::new(), |line| format!(" (line {line})")),
            );
        }
        if let Some(used) = self.used {
            add("used", registers(used));
        }
        if let Some(bytes) = self.scratch_bytes.filter(|bytes| *bytes > 0) {
            add("scratch", format!("{bytes} bytes for each thread"));
        }
        if let Some((waves, detail)) = self.occupancy.zip(self.occupancy_detail.as_ref()) {
            let bound = if detail.is_upper_bound { "at most " } else { "" };
            add(
                "occupancy",
                format!(
                    "{bound}{}, limited by {}",
                    counted(waves, "wave"),
                    listed(&detail.limiters)
                ),
            );
        }
        if let Some(split) = &self.vector_split {
            let parts = [
                ("VGPR only", &split.vgpr_only),
                ("AGPR only", &split.agpr_only),
                ("either", &split.either),
                ("together", &split.total),
            ];
            let is_mixed = split.agpr_only.peak + split.either.peak > 0;
            for (label, part) in parts
                .into_iter()
                .take(if is_mixed { 4 } else { 1 })
                .filter(|(_, part)| part.peak > 0)
            {
                add(label, describe_part(part, label != "either"));
            }
        } else if let Some(budget) = &self.budget {
            add(
                "budget",
                format!(
                    "{}, because {}",
                    counted(budget.vgpr.registers, "VGPR"),
                    budget.vgpr.reason
                ),
            );
        }
        for found in &self.loops {
            let Some(totals) = found.totals else { continue };
            let counts = [
                (totals.instructions, "instruction"),
                (totals.matrix, "matrix instruction"),
                (totals.spills, "spill"),
                (totals.reloads, "reload"),
                (totals.sgpr_spills, "SGPR spill"),
                (totals.sgpr_reloads, "SGPR reload"),
                (totals.moves, "move"),
                (totals.nops, "nop"),
            ];
            let counts = counts
                .into_iter()
                .filter(|(count, _)| *count > 0)
                .map(|(count, noun)| counted(count, noun));
            add(
                &format!("loop {}", found.header),
                format!(
                    "depth {}, vector peak {}, {}",
                    found.depth,
                    totals.peak_vector,
                    listed(counts)
                ),
            );
        }
        facts
    }

    /// "gfx942 (from a RUN line), wave64".
    pub(super) fn describe_gpu(&self) -> Option<String> {
        Some(format!("{} ({}), wave{}", self.gpu?, self.gpu_origin?, self.wave_size?.lanes()))
    }
}

fn registers(counts: RegisterCounts) -> String {
    format!(
        "{}, {}, {}",
        counted(counts.sgpr, "SGPR"),
        counted(counts.vgpr, "VGPR"),
        counted(counts.agpr, "AGPR")
    )
}

fn describe_part(part: &Part, has_own_limit: bool) -> String {
    let mut text = part.peak.to_string();
    if has_own_limit {
        text += &format!(" of {}, because {}", part.limit, part.limit_reason);
    }
    if let Some(cause) = part.causes.first() {
        text += &format!("; {} holds {} there", cause.opcode, cause.registers);
        text.extend(cause.reason.map(|reason| format!(" ({reason})")));
    }
    text
}

fn write_file(file: &FileSummary, out: &mut String) -> fmt::Result {
    for diagnostic in &file.diagnostics {
        writeln!(out, "{}:{diagnostic}", file.name)?;
    }
    for history in file.long_histories() {
        let gap = if out.is_empty() { "" } else { "\n" };
        writeln!(
            out,
            "{gap}{}: {}, pass by pass\n  {}",
            file.name, history.function, history.headline
        )?;
        for [vector, sgprs, waves, instructions, spills, moves, pass] in history.table() {
            writeln!(
                out,
                "{vector:>8}{sgprs:>7}{waves:>7}{instructions:>14}{spills:>8}{moves:>7}  {pass}"
            )?;
        }
    }
    for function in file.main_functions() {
        if !out.is_empty() {
            out.push('\n');
        }
        let gpu = function.describe_gpu().map_or(String::new(), |gpu| gpu + ", ");
        writeln!(
            out,
            "{}:{}: {}: {gpu}{}",
            file.name,
            function.line,
            function.title(),
            counted(function.instructions, "instruction")
        )?;
        writeln!(out, "  {}", function.headline)?;
        for (label, text) in function.facts() {
            writeln!(out, "  {label:<11} {text}")?;
        }
        for caveat in &function.caveats {
            writeln!(out, "  {:<11} {caveat}", "caveat")?;
        }
        if let Some(timeline) = &function.timeline {
            write_timeline(timeline, out)?;
        }
    }
    Ok(())
}

impl Timeline {
    /// Each column that has anything in it, with its heading.
    pub(super) fn columns(&self) -> Vec<(String, &[u32])> {
        let mut columns = vec![("line".to_owned(), &self.line[..])];
        for (kind, curves) in [("virtual", &self.virtuals), ("physical", &self.physical)] {
            let files = curves.iter().flat_map(|curves| {
                [("SGPRs", &curves.sgpr), ("VGPRs", &curves.vgpr), ("AGPRs", &curves.agpr)]
            });
            let filled = files.filter(|(_, values)| values.iter().any(|value| *value > 0));
            columns.extend(filled.map(|(file, values)| (format!("{kind} {file}"), &values[..])));
        }
        columns.extend(self.unassigned.as_deref().map(|values| ("unassigned".to_owned(), values)));
        columns
    }
}

fn write_timeline(timeline: &Timeline, out: &mut String) -> fmt::Result {
    let columns = timeline.columns();
    let width = |heading: &str| heading.len().max(7) + 2;
    for (heading, _) in &columns {
        write!(out, "{heading:>0$}", width(heading))?;
    }
    for row in 0..timeline.line.len() {
        out.push('\n');
        for (heading, values) in &columns {
            write!(out, "{:>1$}", values[row], width(heading))?;
        }
    }
    writeln!(out)
}
