//! One function of a dump on its way through the passes.

use mirscope_input::{Dump, History, Stage};
use schemars::JsonSchema;
use serde::Serialize;

use crate::FunctionSummary;
use crate::chart::{Band, Chart, Curve, Panel, Peak, Tone, Track};
use crate::summary::counted;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct PassHistory {
    pub function: String,
    pub headline: String,
    /// The index in `steps` of the largest rise in the peak of vector registers.
    pub largest_jump: Option<usize>,
    /// The index in `steps` of what LLVM's allocator was given, if the log also has its result.
    /// Run regalloc on that function to set the two allocations side by side.
    pub before_allocation: Option<usize>,
    /// One for each time that the log prints the function.
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Step {
    /// An index into the file's functions.
    pub function: usize,
    /// The pass that led to this code, such as `greedy (VGPRs)`.
    pub pass: String,
    pub title: Option<String>,
    pub changed: bool,
    /// `None` if the log has only a part of the function, or it is not AMDGPU's.
    pub figures: Option<Figures>,
    /// Its errors and warnings.
    pub findings: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Figures {
    /// The most VGPRs and AGPRs at once.
    pub vector: u32,
    pub sgprs: u32,
    pub waves: u32,
    pub instructions: u32,
    /// Instructions that spill or reload a register of any file.
    pub spills: u32,
    pub moves: u32,
    /// No register is virtual any more.
    pub is_allocated: bool,
    /// Some registers have no bank yet, and are not counted.
    pub is_generic: bool,
}

impl PassHistory {
    /// `summary_of` takes the index of one of the dump's printings.
    pub fn new<'a>(
        dump: &Dump,
        history: &History,
        summary_of: impl Fn(usize) -> &'a FunctionSummary,
    ) -> Self {
        let stage = |position: usize| &dump.printings()[history.printings[position]].stage;
        let steps: Vec<_> = (history.printings.iter().enumerate())
            .map(|(position, &function)| {
                let summary = summary_of(function);
                let (pass, title) = cause(position.checked_sub(1).map(stage), stage(position));
                let (figures, findings) = (Figures::of(summary), summary.errors + summary.warnings);
                Step { function, pass, title, changed: !summary.unchanged, figures, findings }
            })
            .collect();
        let is_allocated = |step: &Step| step.figures.map(|figures| figures.is_allocated);
        let before_allocation = (0..steps.len())
            .find(|position| stage(*position).is_allocator())
            .and_then(|first| first.checked_sub(usize::from(!stage(first).is_before)))
            .filter(|given| is_allocated(&steps[*given]) == Some(false))
            .filter(|_| steps.last().and_then(is_allocated) == Some(true));
        let mut history = Self {
            function: history.name.clone(),
            headline: String::new(),
            largest_jump: None,
            before_allocation,
            steps,
        };
        history.largest_jump = history.largest_rise(|figures| figures.vector).map(|rise| rise.step);
        history.headline = history.write_headline();
        history
    }

    /// Step `i` covers `i..i + 1` of the x axis. Steps without figures are in it with 0, and are
    /// shaded and labelled.
    pub fn chart(&self) -> Chart {
        let curve = |label, tone, filled, figure: fn(&Figures) -> u32| {
            let values = self.steps.iter().map(|step| step.figures.as_ref().map_or(0, figure));
            Curve { label, tone, filled, values: values.collect() }
        };
        let panel = |weight, curves: Vec<Curve>| {
            let most = curves.iter().flat_map(|curve| &curve.values).max().copied().unwrap_or(0);
            Panel { top: most + most / 4 + 1, weight, curves, rules: Vec::new(), peak: None }
        };
        let mut pressure = panel(
            3,
            vec![
                curve("Peak vector registers", Tone::Vgpr, true, |it| it.vector),
                curve("Peak SGPRs", Tone::Sgpr, false, |it| it.sgprs),
            ],
        );
        pressure.peak = self.largest_rise(|it| it.vector).map(|rise| Peak {
            at: rise.step as u32,
            value: rise.to,
            label: format!("+{} at {}", rise.to - rise.from, self.steps[rise.step].pass),
            tone: Tone::Vgpr,
        });
        let track = |label, tone, has: fn(&Step) -> bool| {
            let at = (0..).zip(&self.steps).filter(|(_, step)| has(step)).map(|(at, _)| at);
            Some(Track { label, tone, at: at.collect() }).filter(|track| !track.at.is_empty())
        };
        Chart {
            length: self.steps.len() as u32,
            panels: vec![
                pressure,
                panel(1, vec![curve("Waves", Tone::Text, true, |it| it.waves)]),
                panel(1, vec![curve("Instructions", Tone::Muted, true, |it| it.instructions)]),
                panel(1, vec![curve("Spills and reloads", Tone::Stack, true, |it| it.spills)]),
                panel(1, vec![curve("Moves", Tone::Other, true, |it| it.moves)]),
            ],
            bands: self.bands(),
            tracks: (track("Changed the code", Tone::Muted, |step| step.changed).into_iter())
                .chain(track("Findings", Tone::Error, |step| step.findings > 0))
                .collect(),
        }
    }

    /// A row of headings, then one for each pass that changed the code. The pass comes last.
    pub(crate) fn table(&self) -> Vec<[String; 7]> {
        let headings = ["vector", "SGPRs", "waves", "instructions", "spills", "moves", "pass"];
        let rows = self.steps.iter().filter(|step| step.changed).map(|step| {
            let figures = step
                .figures
                .map(|it| [it.vector, it.sgprs, it.waves, it.instructions, it.spills, it.moves]);
            std::array::from_fn(|column| match figures {
                _ if column == 6 => step.pass.clone(),
                Some(figures) => figures[column].to_string(),
                None => "–".to_owned(),
            })
        });
        [headings.map(str::to_owned)].into_iter().chain(rows).collect()
    }

    fn bands(&self) -> Vec<Band> {
        let label = |step: &Step| match step.figures {
            None => Some("figures unknown"),
            Some(Figures { is_generic: true, .. }) => Some("registers without banks: uncounted"),
            Some(Figures { is_allocated: true, .. }) => Some("registers allocated"),
            Some(_) => None,
        };
        let mut end = 0;
        let runs = self.steps.chunk_by(|left, right| label(left) == label(right));
        runs.filter_map(|run| {
            end += run.len() as u32;
            Some(Band { start: end - run.len() as u32, end, label: label(&run[0])?.to_owned() })
        })
        .collect()
    }

    /// The first, among equals. What gets a bank does not thereby rise.
    fn largest_rise(&self, figure: fn(&Figures) -> u32) -> Option<Rise> {
        let rises = (1..).zip(self.steps.windows(2)).filter_map(|(step, pair)| {
            let before = pair[0].figures.filter(|figures| !figures.is_generic)?;
            let (from, to) = (figure(&before), figure(&pair[1].figures?));
            (to > from).then_some(Rise { step, from, to })
        });
        rises.min_by_key(|rise| std::cmp::Reverse(rise.to - rise.from))
    }

    fn write_headline(&self) -> String {
        let pass = |rise: &Rise| &self.steps[rise.step].pass;
        let jump = match self.largest_rise(|it| it.vector) {
            Some(rise) => Some(format!(
                "The largest jump in pressure is at {}, from {} to {}.",
                pass(&rise),
                rise.from,
                counted(rise.to, "vector register")
            )),
            None => (self.steps.iter().filter(|step| step.figures.is_some()).count() > 1)
                .then(|| "No pass in the log raises the peak of vector registers.".to_owned()),
        };
        let spills = self.largest_rise(|it| it.spills).map(|rise| {
            format!("Spills and reloads grow most at {}, by {}.", pass(&rise), rise.to - rise.from)
        });
        let changed = self.steps.iter().skip(1).filter(|step| step.changed).count();
        let count = format!(
            "The log prints the function {}, with {}.",
            counted(self.steps.len(), "time"),
            counted(changed, "change")
        );
        jump.into_iter().chain(spills).chain([count]).collect::<Vec<_>>().join(" ")
    }
}

struct Rise {
    step: usize,
    from: u32,
    to: u32,
}

impl Figures {
    fn of(summary: &FunctionSummary) -> Option<Self> {
        let totals = summary.totals?;
        Some(Self {
            vector: totals.peak_vector,
            sgprs: totals.peak.sgpr,
            waves: summary.occupancy?,
            instructions: totals.instructions,
            spills: totals.spills + totals.reloads + totals.sgpr_spills + totals.sgpr_reloads,
            moves: totals.moves,
            is_allocated: summary.used.is_some(),
            is_generic: summary.peak_unassigned.is_some(),
        })
    }
}

/// The name and the title of the pass that made the code at `stage`. What is printed before one
/// pass is the work of the pass that was announced before that.
fn cause(previous: Option<&Stage>, stage: &Stage) -> (String, Option<String>) {
    match previous.filter(|previous| previous.is_before) {
        _ if !stage.is_before => (stage.label(), stage.title.clone()),
        Some(previous) => (previous.label(), previous.title.clone()),
        None => (format!("the start of {}", stage.label()), None),
    }
}
