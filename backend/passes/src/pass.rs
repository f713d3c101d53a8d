//! The list of passes, and running them.

use std::fmt;
use std::str::FromStr;

use mirscope_amdgpu::OpcodeFlags;
use mirscope_mir::{Function, Target};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::regalloc::Allocation;
use crate::remark::Remarks;
use crate::{Options, PassError, Remark, hazards, mac_fold, regalloc, select_constants};

/// What a chain of passes has to say.
#[derive(Debug, Default)]
pub struct Outcome {
    pub remarks: Vec<Remark>,
    /// If `regalloc` was among them and had something to do.
    pub allocation: Option<Allocation>,
}

/// Runs `passes` in order. After an error, `function` may be half changed.
pub fn run(
    passes: &[Pass],
    function: &mut Function,
    options: &Options,
) -> Result<Outcome, PassError> {
    let mut outcome = Outcome::default();
    for &pass in passes {
        check_understood(pass, function)?;
        let mut remarks = Remarks::new(pass);
        options.interrupt.watch(pass, function.line(), || {
            match pass {
                Pass::SelectConstants => select_constants::run(function, options, &mut remarks)?,
                Pass::MacFold => mac_fold::run(function, options, &mut remarks)?,
                Pass::Regalloc => {
                    // Code that was allocated before is not ours to explain.
                    let is_ours = !function.is_allocated();
                    let allocation = regalloc::run(function, options, &mut remarks)?;
                    outcome.allocation = is_ours.then_some(allocation);
                }
                Pass::Hazards => {
                    let indices = hazards::run(function, options, &mut remarks)?;
                    if let Some(allocation) = &mut outcome.allocation {
                        allocation.explanation.make_room(&indices);
                    }
                }
            }
            Ok(())
        })?;
        outcome.remarks.extend(remarks.in_line_order());
    }
    Ok(outcome)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(into = "&str", try_from = "String")]
#[schemars(extend("enum" = Pass::ALL))]
pub enum Pass {
    SelectConstants,
    MacFold,
    Regalloc,
    Hazards,
}

/// A name that is no pass.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there is no pass `{0}`. The passes are {names}.", names = Pass::names())]
pub struct UnknownPass(pub String);

impl Pass {
    /// In the order in which a compiler runs them.
    pub const ALL: &[Self] = &[Self::SelectConstants, Self::MacFold, Self::Regalloc, Self::Hazards];

    pub fn name(self) -> &'static str {
        match self {
            Self::SelectConstants => "select-constants",
            Self::MacFold => "mac-fold",
            Self::Regalloc => "regalloc",
            Self::Hazards => "hazards",
        }
    }

    /// What it does, in a sentence.
    pub fn summary(self) -> &'static str {
        match self {
            Self::SelectConstants => "Turns G_CONSTANT and G_FCONSTANT into moves.",
            Self::MacFold => "Folds constants into multiply-adds, and gives other ties their COPY.",
            Self::Regalloc => "Allocates registers with mirscope's own allocator, and explains it.",
            Self::Hazards => "Inserts the S_NOPs that gfx908 to gfx950 need.",
        }
    }

    /// The options that make llc write what the pass takes.
    pub fn llc_options_for_input(self) -> &'static str {
        match self {
            Self::SelectConstants => "-global-isel -stop-before=instruction-select",
            Self::MacFold => "-stop-before=twoaddressinstruction",
            Self::Regalloc => "-stop-before=greedy",
            Self::Hazards => "-stop-before=post-RA-hazard-rec",
        }
    }

    /// Whether `function` is at the stage that the pass works on.
    pub fn suits(self, function: &Function) -> bool {
        let is_generic = function.instructions().iter().any(|it| it.has(OpcodeFlags::GENERIC));
        let is_at_stage = match self {
            Self::SelectConstants => is_generic,
            Self::MacFold | Self::Regalloc => !is_generic && !function.is_allocated(),
            Self::Hazards => !is_generic && function.is_allocated(),
        };
        is_at_stage && function.target() != Target::Other && !function.provenance().is_assembly
    }

    fn names() -> String {
        Self::ALL.iter().map(|pass| pass.name()).collect::<Vec<_>>().join(", ")
    }
}

impl FromStr for Pass {
    type Err = UnknownPass;

    fn from_str(name: &str) -> Result<Self, UnknownPass> {
        let found = Self::ALL.iter().find(|pass| pass.name() == name);
        found.copied().ok_or_else(|| UnknownPass(name.to_owned()))
    }
}

impl TryFrom<String> for Pass {
    type Error = UnknownPass;

    fn try_from(name: String) -> Result<Self, UnknownPass> {
        name.parse()
    }
}

impl From<Pass> for &str {
    fn from(pass: Pass) -> Self {
        pass.name()
    }
}

impl fmt::Display for Pass {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self.name())
    }
}

/// An analysis can work around a line that it cannot read, but a pass would miscompile it.
pub(crate) fn check_understood(pass: Pass, function: &Function) -> Result<(), PassError> {
    if function.target() == Target::Other {
        let problem = format!("{} is not AMDGPU code", function.name());
        return Err(PassError::unsuitable(pass, function.line(), problem));
    }
    for instruction in function.instructions() {
        let problem = if instruction.is_unread() {
            "this line could not be read".to_owned()
        } else if instruction.opcode().is_none() {
            format!("LLVM 22 has no opcode {}", function.opcode_name(instruction))
        } else {
            continue;
        };
        return Err(PassError::unsuitable(pass, instruction.line(), problem));
    }
    Ok(())
}
