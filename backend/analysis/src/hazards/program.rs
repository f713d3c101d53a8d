//! A function as the steps that it issues, with the ways from one to the next.

use std::ops::Range;

use mirscope_amdgpu::{Opcode, PhysicalRegister, RegisterFile, Subtarget};
use mirscope_mir::{BlockId, Function};

use super::Site;
use super::assembly;
use super::rule::Rule;
use super::rules::RULES;
use super::step::{Kind, Role, Step};
use crate::ControlFlow;

pub(super) struct Program<'a> {
    pub function: &'a Function,
    pub flow: ControlFlow,
    pub subtarget: Subtarget,
    pub steps: Vec<Step>,
    /// The steps of each block.
    pub blocks: Vec<Range<usize>>,
    /// The GPU's rules for which there is both a producer and a consumer.
    pub rules: Vec<&'static Rule>,
    /// How many instructions of a memory clause LLVM remembers.
    pub clause_memory: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum InlineAsm {
    /// As LLVM sees it: operands, and no wait states.
    Opaque,
    /// As the instructions in its text, where all of them are understood.
    Expanded,
}

impl<'a> Program<'a> {
    pub fn new(function: &'a Function, subtarget: Subtarget, inline_asm: InlineAsm) -> Self {
        let mut steps = Vec::with_capacity(function.instructions().len());
        let mut blocks = Vec::with_capacity(function.blocks().len());
        for block in function.blocks() {
            let start = steps.len();
            for index in block.instructions() {
                let instruction = &function.instructions()[index];
                if instruction.is_debug() || instruction.is(Opcode::BUNDLE) {
                    continue;
                }
                let site = |statement| Site { instruction: index as u32, statement };
                let is_expanded =
                    inline_asm == InlineAsm::Expanded && instruction.is(Opcode::INLINEASM);
                match is_expanded
                    .then(|| assembly::expand(function, instruction, subtarget))
                    .flatten()
                {
                    Some(statements) => {
                        steps.extend((1..).zip(&statements).map(|(position, each)| {
                            Step::new(each, site(Some(position)), subtarget.gpu)
                        }))
                    }
                    None => steps.push(Step::new(instruction, site(None), subtarget.gpu)),
                }
            }
            blocks.push(start..steps.len());
        }

        let kinds = steps.iter().fold(Kind::empty(), |kinds, step| kinds | step.kind);
        let applies = |rule: &&Rule| {
            rule.families.contains(&subtarget.gpu.family())
                && kinds.intersects(rule.producer.any)
                && kinds.intersects(rule.consumer.any)
        };
        let first_agpr = PhysicalRegister::new(RegisterFile::Agpr, 0, 1);
        let uses_agprs = (steps.iter()).any(|step| {
            step.touches(Role::READ, first_agpr) || step.touches(Role::WRITTEN, first_agpr)
        });
        Program {
            function,
            flow: ControlFlow::new(function),
            subtarget,
            steps,
            blocks,
            rules: RULES.iter().filter(applies).collect(),
            clause_memory: if uses_agprs { 19 } else { 5 },
        }
    }

    /// Every step with its block, in layout order.
    pub fn places(&self) -> Vec<Place> {
        let places = |block: BlockId| {
            self.blocks[block.index()].clone().map(move |step| Place { block, step })
        };
        self.function.block_ids().flat_map(places).collect()
    }
}

#[derive(Clone, Copy)]
pub(super) struct Place {
    pub block: BlockId,
    pub step: usize,
}
