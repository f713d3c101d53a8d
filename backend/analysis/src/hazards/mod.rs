//! Wait states on gfx908, gfx90a, gfx942 and gfx950: which are needed, and why.
//!
//! These GPUs leave it to software to keep certain pairs of instructions apart. One table,
//! [`RULES`], serves both [`Hazards::new`], which explains code, and [`waits_to_insert`].

mod assembly;
mod findings;
mod nops;
mod program;
mod rule;
mod rules;
mod search;
mod step;
#[cfg(test)]
mod tests;

use mirscope_amdgpu::{Gpu, Opcode, OpcodeFlags, PhysicalRegister, Subtarget};
use mirscope_mir::{Diagnostic, Function, Instruction};
use schemars::JsonSchema;
use serde::Serialize;

use program::{InlineAsm, Program};
pub use rule::Rule;
pub use rules::RULES;
use search::Search;
use step::Step;

/// The hazards of one function.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Hazards {
    pub stage: Stage,
    /// Those that lack wait states, and those that an `S_NOP` is there for, by consumer. Those
    /// that ordinary instructions cover are left out.
    pub hazards: Vec<Hazard>,
    /// Every reachable `S_NOP`, in order.
    pub nops: Vec<Nop>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    /// `post-RA-hazard-rec` has yet to run, so missing waits are still to come.
    BeforeWaits,
    Final,
}

/// An arc from a producer to a consumer.
#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
pub struct Hazard {
    pub rule: &'static Rule,
    pub producer: Site,
    pub consumer: Site,
    #[serde(serialize_with = "short_name")]
    #[schemars(with = "Option<String>")]
    pub register: Option<PhysicalRegister>,
    pub needed: u32,
    /// The wait states between the two. Those that earlier hazards lack are counted as present,
    /// so that the `missing` of all hazards add up to what has to be inserted.
    pub present: u32,
    /// The `S_NOP` that is there for this hazard.
    pub nop: Option<Site>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Nop {
    pub site: Site,
    pub waits: u32,
    /// How many of them some rule needs.
    pub needed: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
pub struct Site {
    /// An index into [`Function::instructions`].
    pub instruction: u32,
    /// In inline assembly, which of its instructions, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub statement: Option<u32>,
}

/// Why a function's hazards are not checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NotChecked {
    #[error("hazards are not checked on {0}, only on gfx908, gfx90a, gfx942 and gfx950")]
    Gpu(Gpu),
    #[error("hazards are not checked before registers are allocated")]
    VirtualRegisters { line: u32 },
}

impl Hazards {
    pub fn new(
        function: &Function,
        subtarget: Subtarget,
        stage: Stage,
    ) -> Result<Hazards, NotChecked> {
        check_suitable(function, subtarget.gpu)?;
        let mut program = Program::new(function, subtarget, InlineAsm::Expanded);
        let mut search = Search::new(&program);
        let (nops, mut hazards) = nops::explain(&mut program, &mut search);
        // A wait that is too short is the reason for its `S_NOP`, and is listed again below.
        hazards.retain(|hazard| hazard.missing() == 0);
        let has_asm = program.steps.iter().any(|step| step.site.statement.is_some());
        if stage == Stage::BeforeWaits && has_asm {
            // What is to come is LLVM's doing, and LLVM does not read the text.
            hazards
                .extend(fill(&mut program, &mut search).into_iter().filter(Hazard::is_within_asm));
            program = Program::new(function, subtarget, InlineAsm::Opaque);
        }
        hazards.extend(fill(&mut program, &mut search));
        hazards.sort_by_key(|hazard| (hazard.consumer, hazard.producer));
        Ok(Hazards { stage, hazards, nops })
    }
}

/// What [`Hazards::findings`] gives, without the search where it could find nothing.
pub fn findings(function: &Function, subtarget: Subtarget, stage: Stage) -> Vec<Diagnostic> {
    let has_asm = || function.instructions().iter().any(|each| each.is(Opcode::INLINEASM));
    if stage == Stage::BeforeWaits && !has_asm() {
        return Vec::new();
    }
    Hazards::new(function, subtarget, stage).map_or(Vec::new(), |found| found.findings(function))
}

/// For each instruction that LLVM 22 puts waits before, the hazard that lacks the most.
pub fn waits_to_insert(
    function: &Function,
    subtarget: Subtarget,
) -> Result<Vec<Hazard>, NotChecked> {
    check_suitable(function, subtarget.gpu)?;
    let mut program = Program::new(function, subtarget, InlineAsm::Opaque);
    let mut search = Search::new(&program);
    Ok(fill(&mut program, &mut search))
}

impl Stage {
    /// Final code has an `S_NOP`, and nothing that is yet to be lowered. Without any `S_NOP`,
    /// code from just before the pass and code from after it look the same.
    pub fn guess(function: &Function) -> Stage {
        let is_wait = |each: &Instruction| each.is(Opcode::S_NOP) && each.operands().len() == 1;
        let is_unlowered =
            |each: &Instruction| each.is(Opcode::COPY) || each.has(OpcodeFlags::SPILL);
        let code = function.instructions();
        if code.iter().any(is_wait) && !code.iter().any(is_unlowered) {
            Stage::Final
        } else {
            Stage::BeforeWaits
        }
    }
}

impl Hazard {
    /// The wait states that it lacks.
    pub fn missing(&self) -> u32 {
        self.needed.saturating_sub(self.present)
    }

    fn is_within_asm(&self) -> bool {
        self.producer.instruction == self.consumer.instruction && self.producer < self.consumer
    }

    fn new(
        rule: &'static Rule,
        producer: &Step,
        consumer: &Step,
        register: Option<PhysicalRegister>,
        needed: u32,
        present: u32,
    ) -> Hazard {
        Hazard {
            rule,
            producer: producer.site,
            consumer: consumer.site,
            register,
            needed,
            present,
            nop: None,
        }
    }
}

/// Gives each step in turn the waits that it lacks, which then count for those after it.
fn fill(program: &mut Program, search: &mut Search) -> Vec<Hazard> {
    let mut hazards = Vec::new();
    for place in program.places() {
        if let Some(worst) = search.unmet(program, place).into_iter().max_by_key(Hazard::missing) {
            program.steps[place.step].inserted = worst.missing();
            hazards.push(worst);
        }
    }
    hazards
}

fn check_suitable(function: &Function, gpu: Gpu) -> Result<(), NotChecked> {
    if !gpu.has_agprs() {
        return Err(NotChecked::Gpu(gpu));
    }
    let has_virtual = |each: &&Instruction| {
        !each.is_debug() && each.registers().any(|(_, operand)| operand.as_virtual().is_some())
    };
    match function.instructions().iter().find(has_virtual) {
        Some(instruction) => Err(NotChecked::VirtualRegisters { line: instruction.line() }),
        None => Ok(()),
    }
}

fn short_name<S: serde::Serializer>(
    register: &Option<PhysicalRegister>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    register.map(PhysicalRegister::short_name).serialize(serializer)
}
