//! What is kept of a build: a few figures for each function, and what could not be read.

use std::hash::{Hash, Hasher};

use mirscope_amdgpu::{Gpu, OpcodeFlags};
use mirscope_input::Form;
use mirscope_mir::{Diagnostic, Function, Position, Severity};
use rayon::prelude::*;
use rustc_hash::FxHasher;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Figures;
use crate::{Document, Options, demangle};

/// The files of one upload, folder or archive.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Build {
    pub kernels: Vec<Kernel>,
    pub unread: Vec<Unread>,
}

/// One function. That of a dump is its last printing, and that of a lit test is what one
/// configuration expects.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Kernel {
    pub file: String,
    pub name: String,
    /// If the name is a mangled C++ one.
    pub demangled: Option<String>,
    /// For a test, the prefixes of its checks, such as `GCN,WAVE32`.
    pub configuration: Option<String>,
    /// For a dump, the point at which it was last printed.
    pub stage: Option<String>,
    pub gpu: Option<Gpu>,
    pub gpu_is_guess: bool,
    /// The position of its document in the build.
    pub document: usize,
    /// Its number in links, as in `/u/{id}?fn={index}`.
    pub index: usize,
    pub line: u32,
    pub peak_line: Option<u32>,
    /// The text has only a part of it, so it has no figures.
    pub partial: bool,
    /// It has an instruction that returns or ends the program.
    pub returns: bool,
    pub figures: Figures,
    /// Outer loops come before those inside them.
    pub loops: Vec<LoopFigures>,
    /// These two help to tell one tuning of a kernel from another.
    pub workgroup_size: Option<u32>,
    pub matrix_instructions: Option<u32>,
    /// A hash of the text of its instructions.
    pub fingerprint: u32,
}

/// One iteration of a loop, with the loops inside it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct LoopFigures {
    /// Such as `bb.3`.
    pub header: String,
    pub line: u32,
    pub depth: u32,
    pub figures: Figures,
}

/// A file that gave no kernel, or that has text which could not be read.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Unread {
    pub file: String,
    pub line: u32,
    pub message: String,
    /// It is meant to be machine code. Otherwise it may just lie in the same folder.
    pub is_broken: bool,
}

/// What one document adds to a [`Build`], which is collected from them in order.
#[derive(Clone)]
pub struct Measured {
    file: String,
    kernels: Vec<Kernel>,
    unread: Option<Unread>,
    /// Its name, or the files beside it, say that it is machine code.
    is_named_as_code: bool,
    /// How many functions it has, and how many it expects.
    counts: [usize; 2],
}

impl Build {
    pub fn of(documents: &[Document], options: &Options) -> Self {
        let measured: Vec<_> = documents.par_iter().map(|it| Measured::of(it, options)).collect();
        measured.into_iter().collect()
    }
}

impl FromIterator<Measured> for Build {
    fn from_iter<T: IntoIterator<Item = Measured>>(documents: T) -> Self {
        let documents: Vec<_> = documents.into_iter().collect();
        // The functions that tests expect are numbered after all those of the files.
        let mut firsts = [0, documents.iter().map(|it| it.counts[0]).sum()];
        let mut build = Self::default();
        let mut documents = documents.into_iter().enumerate().peekable();
        while let Some((document, measured)) = documents.next() {
            let first = firsts[usize::from(measured.counts[1] > 0)];
            firsts = [0, 1].map(|kind| firsts[kind] + measured.counts[kind]);
            // Compiling LLVM IR gives its passes and then its assembly, which are one kernel.
            let assembly = measured.file.strip_suffix(".passes.log").map(|ir| format!("{ir}.s"));
            if documents.peek().is_some_and(|(_, next)| Some(&next.file) == assembly.as_ref()) {
                continue;
            }
            let place = |kernel: Kernel| Kernel { document, index: first + kernel.index, ..kernel };
            build.kernels.extend(measured.kernels.into_iter().map(place));
            build.unread.extend(measured.unread);
        }
        build
    }
}

impl Measured {
    pub fn of(document: &Document, options: &Options) -> Self {
        let functions = document.functions();
        // The document that has each function, its index there, and its number among its like.
        let chosen: Vec<_> = match (document.expected(), functions.dump()) {
            ([], None) => (0..functions.len()).map(|index| (document, index, index)).collect(),
            ([], Some(dump)) => (dump.histories().iter())
                .filter_map(|history| history.printings.last())
                .map(|&index| (document, index, index))
                .collect(),
            (expected, _) => (expected.iter())
                .flat_map(|it| {
                    let indices = 0..it.document.functions().len();
                    indices.map(move |index| (&it.document, index, it.first + index))
                })
                .collect(),
        };
        let measure = |&(holder, index, number): &(&Document, usize, usize)| {
            let function = holder.functions().peek(index);
            let error = first_error(function.diagnostics()).cloned();
            (Kernel::new(holder, &function, number, options), error)
        };
        // Starting threads costs more than a single function gains.
        let (kernels, errors): (Vec<_>, Vec<_>) = match &chosen[..] {
            [only] => [measure(only)].into_iter().unzip(),
            many => many.par_iter().map(measure).unzip(),
        };
        let crash = functions.dump().filter(|dump| dump.has_crashed()).map(|_| {
            Diagnostic::new(Severity::Error, Position::start_of(1), "The compiler crashed.")
        });
        let error =
            first_error(document.diagnostics()).or(errors.iter().flatten().chain(&crash).next());
        let unread = match document.unreadable() {
            _ if !document.expected().is_empty() => None,
            cause => cause.or(error).map(|cause| Unread::new(document, cause)),
        };
        let counts = [functions.len(), document.expected_count()];
        let is_named_as_code = is_named_as_code(document);
        Self { file: document.name().to_owned(), kernels, unread, is_named_as_code, counts }
    }

    /// For a file without code that nobody named: it only lay in a folder or an archive.
    pub fn passed_over(mut self) -> Self {
        self.unread.iter_mut().for_each(|unread| unread.is_broken &= self.is_named_as_code);
        self
    }
}

impl Kernel {
    fn new(document: &Document, function: &Function, index: usize, options: &Options) -> Self {
        const WORKGROUP_SIZES: &str = "amdgpu-flat-work-group-size";
        let analysis = document.analyze_function(function, options);
        let summary = analysis.summary();
        let mut hasher = FxHasher::default();
        for instruction in function.instructions().iter().filter(|it| !it.is_debug()) {
            function.text(instruction.span()).hash(&mut hasher);
        }
        let loops = summary.loops.iter().filter(|_| !summary.partial).filter_map(|found| {
            let (header, figures) = (found.header.clone(), Figures::of_code(found.totals?));
            Some(LoopFigures { header, line: found.line, depth: found.depth, figures })
        });
        Self {
            file: document.name().to_owned(),
            demangled: demangle(&summary.name),
            gpu: summary.gpu,
            gpu_is_guess: summary.gpu_origin.is_some_and(|origin| origin.is_guess()),
            document: 0,
            index,
            line: summary.line,
            peak_line: summary.peak_line,
            partial: summary.partial,
            returns: function.instructions().iter().any(|it| it.has(OpcodeFlags::RETURN)),
            figures: Figures::of(&summary),
            loops: loops.collect(),
            workgroup_size: analysis.target.and_then(|it| it.limits.bounds(WORKGROUP_SIZES)?.1),
            matrix_instructions: summary.totals.map(|totals| totals.matrix),
            fingerprint: hasher.finish() as u32,
            configuration: summary.configuration,
            stage: summary.stage,
            name: summary.name,
        }
    }

    /// Whether its text stops short of where that of an `older` version went on. A test may well
    /// check less than it did.
    pub(super) fn is_cut_off(&self, older: &Self) -> bool {
        let is_from_dumps = self.stage.is_some() && older.stage.is_some();
        let lost_allocation = is_from_dumps && older.is_allocated() && !self.is_allocated();
        let lost_end = self.partial && !older.partial || older.returns && !self.returns;
        self.configuration.is_none() && (lost_allocation || lost_end)
    }

    pub(super) fn is_allocated(&self) -> bool {
        self.figures.used_vgprs.is_some()
    }

    /// The name to show.
    pub fn title(&self) -> &str {
        self.demangled.as_ref().unwrap_or(&self.name)
    }
}

impl Unread {
    fn new(document: &Document, cause: &Diagnostic) -> Self {
        // Tests may be wrong on purpose, and -save-temps leaves LLVM IR beside the assembly.
        let is_excused = document.is_test() || document.form() == Form::LlvmIr;
        let is_of_triton = document.launch_gpu().is_some();
        let is_broken = cause.severity == Severity::Error && (!is_excused || is_of_triton);
        let (file, message) = (document.name().to_owned(), cause.message.clone());
        Self { file, line: cause.position.line, message, is_broken }
    }
}

fn first_error(diagnostics: &[Diagnostic]) -> Option<&Diagnostic> {
    diagnostics.iter().find(|diagnostic| diagnostic.severity == Severity::Error)
}

fn is_named_as_code(document: &Document) -> bool {
    let name = document.name();
    match name.rsplit_once('.').map_or("", |(_, extension)| extension) {
        "mir" | "amdgcn" => true,
        // The host's assembly has this ending too.
        "s" => name.contains("amdgcn") || document.module().source.text().trim().is_empty(),
        _ => document.launch_gpu().is_some(),
    }
}
