//! Passes to run, with their options.

use mirscope_mir::Function;
use mirscope_passes::regalloc::Limits;
use mirscope_passes::{Interrupt, Options, Outcome, Pass, Release};
use mirscope_report::GpuChoice;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Passes to run, with their options.
// The same names serve as options, in requests and in the store.
#[derive(Clone, PartialEq, Eq, Hash, clap::Args, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Recipe {
    /// The passes to run, in order
    #[arg(long = "pass", value_name = "NAME", value_delimiter = ',', required = true)]
    #[arg(value_parser = pass_parser())]
    pub passes: Vec<Pass>,
    /// The LLVM release to follow, where releases differ
    #[arg(long, value_name = "N", default_value_t)]
    #[serde(default)]
    pub llvm: Release,
    /// For regalloc: make room for this many waves [default: the most that need no spills]
    #[arg(long, value_name = "WAVES")]
    pub occupancy: Option<u32>,
    /// For regalloc: use at most this many VGPRs
    #[arg(long, value_name = "N")]
    pub vgprs: Option<u32>,
    /// For regalloc: use at most this many AGPRs
    #[arg(long, value_name = "N")]
    pub agprs: Option<u32>,
    /// For regalloc: use at most this many SGPRs
    #[arg(long, value_name = "N")]
    pub sgprs: Option<u32>,
}

/// One of a recipe's numbers, described for a form.
#[derive(Serialize, JsonSchema)]
pub struct Setting {
    name: &'static str,
    label: &'static str,
    /// What holds if it is left out.
    default: &'static str,
}

impl Recipe {
    /// Changes `function`, or says where in `file` a pass refuses it and why.
    pub fn apply(
        &self,
        file: &str,
        function: &mut Function,
        gpu: Option<GpuChoice>,
        interrupt: &Interrupt,
    ) -> Result<Outcome, String> {
        if let Some(reason) = &function.provenance().partial {
            return Err(format!(
                "{file}:{}: {reason} Passes need a whole function.",
                function.line()
            ));
        }
        if function.provenance().is_assembly {
            let options = self.passes.first().map_or("", |pass| pass.llc_options_for_input());
            return Err(format!(
                "{file}:{}: passes take MIR, and this is assembly. Write MIR with `llc {options}`.",
                function.line()
            ));
        }
        let Some(gpu) = gpu else {
            let (line, name) = (function.line(), function.name());
            return Err(format!(
                "{file}:{line}: {name} is not known to be AMDGPU code, which is all that the passes \
                 take. If it is, say which GPU it is for."
            ));
        };
        let options = Options {
            subtarget: gpu.subtarget,
            release: self.llvm,
            limits: self.limits(),
            interrupt: interrupt.clone(),
        };
        mirscope_passes::run(&self.passes, function, &options)
            .map_err(|error| format!("{file}:{}: {error}", error.line))
    }

    pub fn limits(&self) -> Limits {
        let Recipe { occupancy, vgprs, agprs, sgprs, .. } = *self;
        Limits { occupancy, vgprs, agprs, sgprs }
    }

    /// "mac-fold, regalloc".
    pub fn pass_names(&self) -> String {
        self.passes.iter().map(|pass| pass.name()).collect::<Vec<_>>().join(", ")
    }

    /// The numbers that `pass` alone heeds.
    pub fn settings_of(pass: Pass) -> &'static [Setting] {
        match pass {
            Pass::Regalloc => &[
                Setting { name: "occupancy", label: "Waves", default: "best" },
                Setting { name: "vgprs", label: "VGPRs", default: "budget" },
                Setting { name: "agprs", label: "AGPRs", default: "budget" },
                Setting { name: "sgprs", label: "SGPRs", default: "budget" },
            ],
            _ => &[],
        }
    }
}

/// Lets `--help` list the passes.
fn pass_parser() -> impl clap::builder::TypedValueParser<Value = Pass> {
    use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
    let names = Pass::ALL.iter().map(|pass| PossibleValue::new(pass.name()).help(pass.summary()));
    PossibleValuesParser::new(names).try_map(|name| name.parse::<Pass>())
}
