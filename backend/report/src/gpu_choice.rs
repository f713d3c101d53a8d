//! Picks a function's GPU: the user's, else its attribute's, else a RUN line's, else a guess.

use std::fmt;

use mirscope_amdgpu::{Gpu, Subtarget, WaveSize};
use mirscope_lit::RunLine;
use mirscope_mir::{Function, Target};
use schemars::JsonSchema;
use serde::Serialize;

use crate::gpu_guess::wave_size_of_code;
use crate::{Document, Options};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GpuChoice {
    pub subtarget: Subtarget,
    pub origin: GpuOrigin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum GpuOrigin {
    User,
    Attribute,
    RunLine,
    /// A directive, a command line or the like.
    File,
    /// The opcodes and register classes rule out some GPUs, and this is a common one of the rest.
    Opcodes,
    /// The prefix or the mnemonics of CHECK lines that came without their RUN line.
    Checks,
    /// The code fits every GPU.
    Default,
}

impl GpuOrigin {
    pub fn is_guess(self) -> bool {
        matches!(self, Self::Opcodes | Self::Checks | Self::Default)
    }
}

/// Words that follow the GPU's name.
impl fmt::Display for GpuOrigin {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::User => "your choice",
            Self::Attribute => "from the target-cpu attribute",
            Self::RunLine => "from a RUN line",
            Self::File => "named in the file",
            Self::Opcodes => "guessed from the opcodes",
            Self::Checks => "guessed from the CHECK lines",
            Self::Default => "assumed",
        })
    }
}

pub(crate) fn choose(
    document: &Document,
    function: &Function,
    options: &Options,
) -> Option<GpuChoice> {
    let attribute = |key| function.ir().and_then(|ir| ir.attribute(key));
    let named = attribute("target-cpu").and_then(|name| name.parse().ok());
    let provenance = function.provenance();
    let stated: Option<Gpu> =
        provenance.gpu.as_ref().and_then(|name| name.parse().ok()).or(document.launch_gpu());
    let stated_origin = match &provenance.configuration {
        Some(_) if provenance.gpu_is_guess => GpuOrigin::Checks,
        _ if provenance.gpu_is_guess => GpuOrigin::Opcodes,
        Some(_) => GpuOrigin::RunLine,
        None => GpuOrigin::File,
    };
    let runs = || {
        document
            .leading_run_lines()
            .iter()
            .filter(|run| run.architecture().is_none_or(|name| name == "amdgcn"))
    };
    let is_amdgcn = match function.target() {
        Target::Amdgcn => true,
        Target::Other => false,
        Target::Unstated
            if document.leading_run_lines().iter().all(|run| run.architecture().is_none()) =>
        {
            options.gpu.or(named).or(stated).is_some() || runs().any(|run| gpu_of(run).is_some())
        }
        Target::Unstated => runs().any(|run| run.architecture().is_some()),
    };
    if !is_amdgcn {
        return None;
    }

    // A RUN line that is meant to fail often names a GPU that cannot run the code.
    let from_run = || runs().filter(|run| !run.is_negated()).chain(runs()).find_map(gpu_of);
    let (gpu, origin) = (options.gpu.map(|gpu| (gpu, GpuOrigin::User)))
        .or(named.map(|gpu| (gpu, GpuOrigin::Attribute)))
        .or(stated.map(|gpu| (gpu, stated_origin)))
        .or_else(|| Some((from_run()?, GpuOrigin::RunLine)))
        .unwrap_or_else(|| (document.guess().gpu, document.guess().origin));

    let run = runs()
        .find(|run| gpu_of(run) == Some(gpu))
        .or_else(|| runs().find(|run| run.cpu().is_none()))
        .filter(|_| provenance.configuration.is_none());
    let features = format!(
        "{},{},{}",
        attribute("target-features").unwrap_or(""),
        provenance.features,
        run.map(RunLine::features).unwrap_or_default()
    );
    let mut subtarget = Subtarget::new(gpu, &features);
    let is_open =
        gpu.wave_sizes().len() > 1 && !features.contains("+wavefrontsize") && run.is_none();
    let wave_size: Option<WaveSize> =
        options.wave.or_else(|| is_open.then(|| wave_size_of_code(function)).flatten());
    if let Some(wave_size) = wave_size.filter(|size| gpu.wave_sizes().contains(size)) {
        subtarget.wave_size = wave_size;
    }
    Some(GpuChoice { subtarget, origin })
}

fn gpu_of(run: &RunLine) -> Option<Gpu> {
    // Every target has a processor named "generic".
    run.cpu().filter(|name| *name != "generic")?.parse().ok()
}
