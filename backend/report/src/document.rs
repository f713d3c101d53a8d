//! One file that a user gave, and the analysis of its functions.

use std::sync::OnceLock;

use mirscope_amdgpu::{Budget, FunctionLimits, Gpu, Resources, WaveSize};
use mirscope_analysis::hazards::Stage;
use mirscope_analysis::{Accumulators, Analysis, findings, function_limits};
use mirscope_input::{Form, Functions, Input};
use mirscope_lit::RunLine;
use mirscope_mir::{Diagnostic, Function, Limit, Module, Position, Severity};
use rayon::prelude::*;

use crate::expected::Expected;
use crate::gpu_choice::{self, GpuChoice};
use crate::gpu_guess::Guess;
use crate::{FileSummary, FunctionSummary, PassHistory};

/// What the user chose. `None` leaves it to the file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Options {
    pub gpu: Option<Gpu>,
    pub wave: Option<WaveSize>,
    /// The LDS that is given at launch, on top of what the function declares.
    pub lds_bytes: Option<u32>,
    /// Whether summaries list the pressure after each instruction.
    pub timeline: bool,
}

pub struct Document {
    name: String,
    input: Input,
    /// Most files name their GPU, and then neither of these is needed.
    run_lines: OnceLock<Vec<RunLine>>,
    guess: OnceLock<Guess>,
    expected: OnceLock<Vec<Expected>>,
}

/// A function with all that is known about it.
pub struct FunctionAnalysis<'a> {
    pub function: &'a Function,
    /// `None` for code that is not AMDGPU's.
    pub target: Option<GpuTarget>,
    pub analysis: Analysis,
    /// A sentence about why it has no figures: it is a part of a function, or is past a limit.
    pub partial: Option<String>,
    pub accumulators: Accumulators,
    /// Whether its wait states have been inserted.
    pub wait_stage: Stage,
    /// Wrong flags, missing live-ins, reads of nothing, costly accumulators and wrong waits.
    pub findings: Vec<Diagnostic>,
    pub options: Options,
}

/// The GPU that a function is taken to be for, and its limits there.
pub struct GpuTarget {
    pub choice: GpuChoice,
    /// With the LDS that is given at launch.
    pub limits: FunctionLimits,
    pub static_lds_bytes: u32,
    pub resources: Resources,
    pub budget: Budget,
}

impl Document {
    pub fn read(name: &str, text: String) -> Self {
        Self::new(name, mirscope_input::read(text))
    }

    pub fn new(name: &str, input: Input) -> Self {
        Self {
            name: name.to_owned(),
            input,
            run_lines: OnceLock::new(),
            guess: OnceLock::new(),
            expected: OnceLock::new(),
        }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn form(&self) -> Form {
        self.input.form
    }

    pub fn module(&self) -> &Module {
        self.input.functions.module()
    }

    pub fn into_module(self) -> Module {
        self.input.functions.into_module()
    }

    pub fn functions(&self) -> &Functions {
        &self.input.functions
    }

    /// What each configuration of a lit test should write. It is rebuilt when first asked for.
    pub fn expected(&self) -> &[Expected] {
        self.expected
            .get_or_init(|| if self.is_test() { self.rebuild_expected() } else { Vec::new() })
    }

    /// Those about text outside any function.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.module().diagnostics
    }

    /// The cause, if there is no function to show.
    pub fn unreadable(&self) -> Option<&Diagnostic> {
        self.input.unreadable.as_ref()
    }

    pub fn analyze(&self, index: usize, options: &Options) -> FunctionAnalysis<'_> {
        self.analyze_function(&self.functions()[index], options)
    }

    /// `function` is one of this document's, or what a pass made of one.
    pub fn analyze_function<'a>(
        &self,
        function: &'a Function,
        options: &Options,
    ) -> FunctionAnalysis<'a> {
        let options = &self.with_launch(options);
        let target = self.gpu_target(function, options);
        let wave_size =
            target.as_ref().map_or(WaveSize::Wave64, |target| target.choice.subtarget.wave_size);
        let analysis = Analysis::new(function, wave_size);
        let exceeded = analysis.liveness.exceeded().map(Limit::refusal);
        let partial = exceeded.clone().or_else(|| function.provenance().partial.clone());
        let accumulators = Accumulators::new(function, &analysis);
        let wait_stage = self.wait_stage(function);
        let mut found = Vec::new();
        if let Some(refusal) = exceeded {
            let position = Position::start_of(function.line());
            found.push(Diagnostic::new(Severity::Error, position, refusal));
        } else if partial.is_none() {
            // What a part of a function reads may well be written in the rest.
            found = findings(function, &analysis.liveness, target.as_ref().map(|it| &it.budget));
            found.extend(accumulators.findings(function, &analysis));
            found.extend(crate::hazards::findings(function, target.as_ref(), wait_stage));
        } else if let Some(target) = &target {
            found = crate::folds::notes(self, function, target.choice.subtarget);
        }
        FunctionAnalysis {
            function,
            target,
            analysis,
            partial,
            accumulators,
            wait_stage,
            findings: found,
            options: *options,
        }
    }

    /// `None` for code that is not AMDGPU's.
    pub fn gpu_target(&self, function: &Function, options: &Options) -> Option<GpuTarget> {
        let options = &self.with_launch(options);
        let choice = gpu_choice::choose(self, function, options)?;
        let mut limits = function_limits(function);
        let static_lds_bytes = limits.lds_bytes;
        limits.lds_bytes = static_lds_bytes.saturating_add(options.lds_bytes.unwrap_or(0));
        if function.triple().is_none() {
            limits.is_hsa =
                self.leading_run_lines().first().is_some_and(|run| run.command.contains("amdhsa"));
        }
        let resources = Resources::new(choice.subtarget, &limits);
        Some(GpuTarget { choice, limits, static_lds_bytes, budget: resources.budget(), resources })
    }

    pub fn summary(&self, options: &Options) -> FileSummary {
        let all: Vec<_> = (0..self.functions().len()).collect();
        let (functions, found) = self.summarize(&all, options);
        let mut diagnostics = [self.diagnostics(), &found].concat();
        diagnostics.sort_by_key(|diagnostic| diagnostic.position);
        let histories = self.functions().dump().map_or(Vec::new(), |dump| {
            let describe = |history| PassHistory::new(dump, history, |index| &functions[index]);
            dump.histories().iter().map(describe).collect()
        });
        FileSummary { name: self.name.clone(), diagnostics, functions, histories }
    }

    /// One of a dump's histories, with the caveats of its figures.
    pub fn history(&self, index: usize, options: &Options) -> Option<(PassHistory, Vec<String>)> {
        let dump = self.functions().dump()?;
        let history = dump.histories().get(index)?;
        let (mut summaries, _) = self.summarize(&history.printings, options);
        let summary_of = |index| &summaries[history.printings.partition_point(|it| *it < index)];
        Some((PassHistory::new(dump, history, summary_of), summaries.pop()?.caveats))
    }

    /// `indices` are in order, and with a repeated printing they have the one that it repeats.
    fn summarize(
        &self,
        indices: &[usize],
        options: &Options,
    ) -> (Vec<FunctionSummary>, Vec<Diagnostic>) {
        let functions = self.functions();
        let summarize = |&index: &usize| {
            functions.repeated(index).is_none().then(|| {
                let function = functions.peek(index);
                let analysis = self.analyze_function(&function, options);
                (analysis.summary(), analysis.diagnostics().cloned().collect::<Vec<_>>())
            })
        };
        // Starting threads costs more than a single function gains.
        let fresh: Vec<_> = match indices {
            [only] => vec![summarize(only)],
            many => many.par_iter().map(summarize).collect(),
        };
        let (mut summaries, mut diagnostics) = (Vec::<FunctionSummary>::new(), Vec::new());
        for (&index, fresh) in indices.iter().zip(fresh) {
            if let Some((summary, found)) = fresh {
                summaries.push(summary);
                diagnostics.extend(found);
            } else if let Some((first, dump)) = functions.repeated(index).zip(functions.dump()) {
                let original = &summaries[indices.partition_point(|it| *it < first)];
                summaries.push(original.repeated_at(&dump.printings()[index]));
            }
        }
        (summaries, diagnostics)
    }

    fn with_launch(&self, options: &Options) -> Options {
        Options { lds_bytes: options.lds_bytes.or(self.input.launch.lds_bytes), ..*options }
    }

    pub(crate) fn launch_gpu(&self) -> Option<Gpu> {
        self.input.launch.gpu
    }

    pub(crate) fn run_lines(&self) -> &[RunLine] {
        self.run_lines.get_or_init(|| mirscope_lit::run_lines(self.module().source.text()))
    }

    /// Those that each function's GPU is looked for in, so they are no more than real tests have.
    pub(crate) fn leading_run_lines(&self) -> &[RunLine] {
        let mut room = Some(1_usize << 16);
        let fits = |run: &&RunLine| {
            room = room.and_then(|room| room.checked_sub(64 + run.command.len()));
            room.is_some()
        };
        &self.run_lines()[..self.run_lines().iter().take_while(fits).count()]
    }

    pub(crate) fn guess(&self) -> &Guess {
        self.guess.get_or_init(|| Guess::from_code(&self.functions().sample()))
    }
}

impl FunctionAnalysis<'_> {
    /// What the reader and the analysis have to say about the function.
    pub fn diagnostics(&self) -> impl Iterator<Item = &Diagnostic> {
        self.function.diagnostics().iter().chain(&self.findings)
    }

    pub(crate) fn count(&self, severity: Severity) -> usize {
        self.diagnostics().filter(|diagnostic| diagnostic.severity == severity).count()
    }
}
