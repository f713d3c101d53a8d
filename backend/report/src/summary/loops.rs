//! What one iteration of each loop holds. These are static estimates, not GPU time.

use mirscope_amdgpu::{Gpu, MatrixInstruction, OperandName};
use mirscope_analysis::{InstructionKind, Statistics};
use mirscope_mir::Instruction;
use schemars::JsonSchema;
use serde::Serialize;

use crate::FunctionAnalysis;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct LoopSummary {
    /// Such as `bb.3`.
    pub header: String,
    pub line: u32,
    pub depth: u32,
    pub totals: Option<Statistics>,
    /// The cycles for which its matrix instructions occupy the matrix unit, where all are known.
    pub matrix_cycles: Option<u32>,
    /// The part of its instructions that are moves or nops, from 0 to 1.
    pub move_and_nop_share: Option<f32>,
}

impl LoopSummary {
    /// In the order of the analysis's loops. Each includes the loops inside it, once.
    pub fn all(function: &FunctionAnalysis) -> Vec<Self> {
        let analysis = &function.analysis;
        let gpu = function.target.as_ref().map(|target| target.choice.subtarget.gpu);
        let mut cycles = vec![gpu.map(|_| 0_u32); analysis.loops.all().len()];
        let add = |total: Option<u32>, more: Option<u32>| Some(total?.saturating_add(more?));
        for (index, instruction) in function.function.instructions().iter().enumerate() {
            if analysis.kinds[index] == InstructionKind::Matrix
                && let Some((id, gpu)) = analysis.loop_of(index).zip(gpu)
            {
                cycles[id.index()] = add(cycles[id.index()], matrix_cycles(instruction, gpu));
            }
        }
        for (index, found) in analysis.loops.all().iter().enumerate().rev() {
            if let Some(parent) = found.parent {
                cycles[parent.index()] = add(cycles[parent.index()], cycles[index]);
            }
        }

        let loops = analysis.loops.all().iter().zip(&analysis.loop_totals).zip(cycles);
        loops
            .map(|((found, totals), matrix_cycles)| Self {
                header: format!("bb.{}", function.function.block(found.header).number()),
                line: function.function.block(found.header).line(),
                depth: found.depth,
                totals: gpu.map(|_| *totals),
                matrix_cycles,
                move_and_nop_share: gpu.map(|_| {
                    (totals.moves + totals.nops) as f32 / totals.instructions.max(1) as f32
                }),
            })
            .collect()
    }
}

fn matrix_cycles(instruction: &Instruction, gpu: Gpu) -> Option<u32> {
    let field = |name| {
        instruction.named_operand(name).and_then(|operand| operand.as_immediate()).unwrap_or(0)
            as u32
    };
    let shape = MatrixInstruction::from_opcode(instruction.opcode()?)?;
    shape.with_formats(field(OperandName::Cbsz), field(OperandName::Blgp)).cycles(gpu)
}
