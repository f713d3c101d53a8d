//! The report for a review comment.

use std::fmt::{self, Write};

use super::{FileSummary, FunctionSummary, Report, Timeline};

impl Report {
    pub fn to_markdown(&self) -> String {
        let mut out = String::new();
        for file in &self.files {
            // Writing to a String cannot fail.
            let _ = write_file(file, &mut out);
        }
        out
    }
}

/// `text` as Markdown that shows just that text, also in a table, and mentions or links nothing.
pub fn escape_markdown(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            _ if character.is_control() => escaped.push(' '),
            // GitHub finds mentions, issue numbers and links after it has undone backslashes.
            '@' | '#' => escaped.extend(['\\', character, '\u{200b}']),
            '/' if escaped.ends_with(':') => escaped.push_str("\u{200b}/"),
            '.' if escaped.ends_with("www") => escaped.push_str("\u{200b}."),
            '-' if escaped.ends_with("GH") || escaped.ends_with("gh") => {
                escaped.push_str("\u{200b}-")
            }
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' | '!' => {
                escaped.extend(['\\', character])
            }
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            _ => escaped.push(character),
        }
    }
    escaped
}

/// A link that shows just `text`, also in a table.
pub fn markdown_link(text: &str, url: &str) -> String {
    let byte = |byte: u8| match byte.is_ascii_graphic() && !b"()<>|\\\"`".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    format!("[{}]({})", escape_markdown(text), url.bytes().map(byte).collect::<String>())
}

fn write_file(file: &FileSummary, out: &mut String) -> fmt::Result {
    writeln!(out, "## {}\n", escape_markdown(&file.name))?;
    if !file.functions.is_empty() {
        writeln!(
            out,
            "| Function | GPU | Instructions | Peak SGPRs | Peak VGPRs | Peak AGPRs | Waves | Spills | Reloads |"
        )?;
        writeln!(out, "| --- | --- | ---: | ---: | ---: | ---: | ---: | ---: | ---: |")?;
        for function in file.main_functions() {
            write_row(function, out)?;
        }
        out.push('\n');
    }
    for diagnostic in &file.diagnostics {
        writeln!(
            out,
            "- **{}**, line {}: {}",
            diagnostic.severity,
            diagnostic.position.line,
            escape_markdown(&diagnostic.message)
        )?;
    }
    if !file.diagnostics.is_empty() {
        out.push('\n');
    }
    for history in file.long_histories() {
        let [name, headline] = [&history.function, &history.headline].map(|it| escape_markdown(it));
        writeln!(out, "### {name}, pass by pass\n\n{headline}\n")?;
        for (index, row) in history.table().into_iter().enumerate() {
            writeln!(out, "| {} |", row.map(|cell| escape_markdown(&cell)).join(" | "))?;
            if index == 0 {
                writeln!(out, "{}| --- |", "| ---: ".repeat(6))?;
            }
        }
        out.push('\n');
    }
    file.main_functions().into_iter().try_for_each(|function| write_details(function, out))
}

fn write_row(function: &FunctionSummary, out: &mut String) -> fmt::Result {
    let cell = |value: Option<u32>| value.map_or("–".to_owned(), |value| value.to_string());
    let is_upper_bound =
        function.occupancy_detail.as_ref().is_some_and(|detail| detail.is_upper_bound);
    let guessed =
        if function.gpu_origin.is_some_and(|origin| origin.is_guess()) { " (guessed)" } else { "" };
    let cells = [
        escape_markdown(&function.title()),
        function.gpu.map_or("–".to_owned(), |gpu| format!("{gpu}{guessed}")),
        function.instructions.to_string(),
        cell(function.peak.map(|peak| peak.sgpr)),
        cell(function.peak.map(|peak| peak.vgpr)),
        cell(function.peak.map(|peak| peak.agpr)),
        format!("{}{}", if is_upper_bound { "≤ " } else { "" }, cell(function.occupancy)),
        cell(function.totals.map(|totals| totals.spills)),
        cell(function.totals.map(|totals| totals.reloads)),
    ];
    writeln!(out, "| {} |", cells.join(" | "))
}

fn write_details(function: &FunctionSummary, out: &mut String) -> fmt::Result {
    writeln!(
        out,
        "### {}\n\n{}\n",
        escape_markdown(&function.title()),
        escape_markdown(&function.headline)
    )?;
    let gpu = function.describe_gpu().map(|gpu| ("GPU".to_owned(), gpu));
    let caveats = function.caveats.iter().map(|caveat| ("caveat".to_owned(), caveat.clone()));
    for (label, text) in gpu.into_iter().chain(function.facts()).chain(caveats) {
        writeln!(out, "- {label}: {}", escape_markdown(&text))?;
    }
    out.push('\n');
    function.timeline.as_ref().map_or(Ok(()), |timeline| write_timeline(timeline, out))
}

fn write_timeline(timeline: &Timeline, out: &mut String) -> fmt::Result {
    let columns = timeline.columns();
    columns.iter().try_for_each(|(heading, _)| write!(out, "| {heading} "))?;
    writeln!(out, "|\n{}|", "| ---: ".repeat(columns.len()))?;
    for row in 0..timeline.line.len() {
        columns.iter().try_for_each(|(_, values)| write!(out, "| {} ", values[row]))?;
        writeln!(out, "|")?;
    }
    writeln!(out)
}
