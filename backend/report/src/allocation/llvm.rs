//! Finds LLVM's allocation of the function that mirscope allocated, among the user's files.

use mirscope_mir::Function;
use schemars::JsonSchema;
use serde::Serialize;

use super::Cost;
use crate::{Document, FunctionAnalysis, Options};

#[derive(Serialize, JsonSchema)]
pub struct LlvmAllocation {
    /// The file that it is in, with the stage if that is a dump.
    pub source: String,
    #[serde(flatten)]
    pub cost: Cost,
    /// What its figures rest on that is guessed.
    pub caveats: Vec<String>,
}

impl LlvmAllocation {
    /// Takes `function` of `document` for LLVM's counterpart of `ours`, or says why it cannot be.
    pub fn new(
        document: &Document,
        function: &Function,
        ours: &FunctionAnalysis,
    ) -> Result<Self, String> {
        let (file, name) = (document.name(), ours.function.name());
        let refuse =
            |reason: &str| Err(format!("{file} is not LLVM's allocation of {name}: {reason}."));
        let target = ours.target.as_ref().map(|target| target.choice.subtarget);
        let gpu = target.map(|target| target.gpu);
        let named = document.gpu_target(function, &Options::default()).map(|it| it.choice);
        let other_gpu = named.filter(|it| !it.origin.is_guess() && Some(it.subtarget.gpu) != gpu);
        if file.split('.').skip(1).any(|part| part == "regalloc") {
            return refuse("its name is that of a result of mirscope's own allocator");
        } else if function.name() != name {
            return refuse(&format!("its function is {}", function.name()));
        } else if function.provenance().partial.is_some() {
            return refuse("it has only a part of the function");
        } else if !function.is_allocated() {
            return refuse(
                "it still has virtual registers. Write it with llc -stop-after=virtregrewriter,2, or give the assembly",
            );
        } else if let Some(choice) = other_gpu {
            return refuse(&format!("it is for {}", choice.subtarget.gpu));
        }

        let options = Options { gpu, wave: target.map(|target| target.wave_size), ..ours.options };
        let theirs = document.analyze_function(function, &options);
        // Triton gives all the configurations of a kernel one name.
        let [their_count, our_count] = [&theirs, ours].map(|it| it.analysis.totals.matrix);
        if their_count != our_count {
            return refuse(&format!("it has {their_count} matrix instructions, not {our_count}"));
        }
        let provenance = function.provenance();
        Ok(Self {
            source: provenance
                .stage
                .as_ref()
                .map_or(file.to_owned(), |it| format!("{file} ({it})")),
            cost: Cost::of(&theirs, &theirs.summary()),
            caveats: provenance
                .assumptions
                .iter()
                .filter(|it| it.contains("spill"))
                .cloned()
                .collect(),
        })
    }

    /// Takes the last function of that name, which in a dump is the last printing.
    pub fn in_document(document: &Document, ours: &FunctionAnalysis) -> Result<Self, String> {
        let name = ours.function.name();
        let index = last_named(document, name)
            .ok_or_else(|| format!("{} has no function named {name}.", document.name()))?;
        Self::new(document, &document.functions().peek(index), ours)
    }

    /// `input` names the file that `ours` was made from. The nearer a file's name is to that, the
    /// likelier it is from the same build.
    pub fn find(documents: &[Document], input: &str, ours: &FunctionAnalysis) -> Option<Self> {
        const MOST_TRIED: usize = 8;
        let has_namesake =
            |document: &&Document| last_named(document, ours.function.name()).is_some();
        let mut found: Vec<_> = documents.iter().filter(has_namesake).collect();
        found.sort_by_key(|document| {
            let shared = document.name().bytes().zip(input.bytes()).take_while(|(a, b)| a == b);
            std::cmp::Reverse(shared.count())
        });
        found
            .into_iter()
            .take(MOST_TRIED)
            .find_map(|document| Self::in_document(document, ours).ok())
    }
}

fn last_named(document: &Document, name: &str) -> Option<usize> {
    let functions = document.functions();
    (0..functions.len()).rfind(|&index| functions.name(index) == name)
}
