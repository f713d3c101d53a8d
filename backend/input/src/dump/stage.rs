//! Names the point at which a function is printed.

use std::fmt;

use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Stage {
    /// As llc's options name it, such as `greedy`. Empty if the log does not say.
    pub pass: String,
    /// Such as `Greedy Register Allocator`, if the log has that too.
    pub title: Option<String>,
    pub is_before: bool,
    /// Which run it is of a pass that runs several times, such as `VGPRs` or `run 2`.
    pub run: Option<String>,
}

impl Stage {
    pub fn is_allocator(&self) -> bool {
        is_allocator(&self.pass)
    }

    /// Such as `greedy (VGPRs)`.
    pub fn label(&self) -> String {
        let pass = if self.pass.is_empty() { "an unnamed pass" } else { &self.pass };
        self.run.as_ref().map_or_else(|| pass.to_owned(), |run| format!("{pass} ({run})"))
    }
}

/// Such as `After greedy (VGPRs)`.
impl fmt::Display for Stage {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {}", if self.is_before { "Before" } else { "After" }, self.label())
    }
}

/// A line that names a pass.
pub(super) struct Heading<'a> {
    pub stage: Stage,
    /// The function that the pass left as it was, and that is therefore not printed.
    pub omitted_function: Option<&'a str>,
}

impl<'a> Heading<'a> {
    /// Reads `*** IR Dump After Title (pass) on f ***`, or the verifier's `# After Title`.
    pub fn read(line: &'a str) -> Option<Self> {
        let text = match line.trim_start_matches(['#', ';', ' ']).strip_prefix("*** IR Dump ") {
            Some(rest) => rest.split(" ***").next()?,
            None => line.strip_prefix("# ")?,
        };
        let (is_before, text) = match text.split_once(' ')? {
            ("Before", rest) => (true, rest),
            ("After", rest) => (false, rest),
            ("At", _) => (true, "the first pass"),
            _ => return None,
        };
        let omitted = [" omitted because no change", " filtered out", " ignored"]
            .into_iter()
            .find_map(|ending| text.strip_suffix(ending));
        let text = omitted.unwrap_or(text);
        // A title can have " on " in it, but the new pass manager's names have no blank.
        let (name, function) = match (text.find(") on "), text.split_once(" on ")) {
            (Some(end), _) => (&text[..=end], &text[end + ") on ".len()..]),
            (None, Some((name, function))) if !name.contains(' ') => (name, function),
            _ => (text, ""),
        };
        let titled = name.strip_suffix(')').and_then(|name| name.rsplit_once(" ("));
        let (title, pass) = titled.map_or((None, name), |(title, pass)| (Some(title), pass));
        let stage =
            Stage { pass: pass.to_owned(), title: title.map(str::to_owned), is_before, run: None };
        Some(Self { stage, omitted_function: omitted.map(|_| function) })
    }
}

/// A name for the run of each printing whose pass comes more than once among `passes`.
pub(super) fn tell_runs_apart(
    passes: &[(Stage, Option<usize>)],
    is_allocated: bool,
) -> Vec<(usize, String)> {
    let mut runs: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for (stage, printing) in passes {
        runs.entry((stage.pass.as_str(), stage.is_before)).or_default().push(*printing);
    }
    let repeated = runs.iter().filter(|(_, runs)| runs.len() > 1);
    let named = repeated.flat_map(|((pass, _), runs)| {
        // A log that stops early can have two of three runs, and then the second is not for VGPRs.
        let files: &[&str] = match runs.len() {
            3 if is_allocator(pass) => &["SGPRs", "WWM", "VGPRs"],
            2 if is_allocator(pass) && is_allocated => &["SGPRs", "VGPRs"],
            _ => &[],
        };
        runs.iter().enumerate().filter_map(move |(index, printing)| {
            let name = files.get(index).map(|file| (*file).to_owned());
            Some(((*printing)?, name.unwrap_or_else(|| format!("run {}", index + 1))))
        })
    });
    named.collect()
}

/// As both pass managers spell them, and as releases up to 12 title them.
fn is_allocator(pass: &str) -> bool {
    const ALLOCATORS: [&str; 10] = [
        "greedy",
        "regallocbasic",
        "regallocfast",
        "virtregrewriter",
        "RAGreedyPass",
        "RegAllocFastPass",
        "VirtRegRewriterPass",
        "Greedy Register Allocator",
        "Fast Register Allocator",
        "Virtual Register Rewriter",
    ];
    ALLOCATORS.contains(&pass)
}
