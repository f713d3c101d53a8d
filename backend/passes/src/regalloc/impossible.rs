//! The reasons for which a function can have no allocation.

use mirscope_amdgpu::{Opcode, RegisterFile};
use mirscope_mir::Function;

use super::assign::{Stuck, Supply};
use super::graph::Graph;

pub enum Impossible {
    Operands { instruction: u32, file: RegisterFile, needed: u32, available: u32 },
    NoHolder { sgprs: u32, vgprs: u32 },
}

impl Impossible {
    pub fn opcode(&self, function: &Function) -> Option<Opcode> {
        let &Self::Operands { instruction, .. } = self else { return None };
        function.instructions().get(instruction as usize)?.opcode()
    }

    pub fn new(graph: &Graph, supply: Supply, Stuck(slot, place): Stuck) -> Self {
        let problem = graph.problem;
        let mut needs = graph.pressure(|node| node.pinned && node.files[place as usize]);
        for (slot, clobbered) in &problem.clobbers {
            needs[*slot as usize] +=
                (clobbered[place as usize] & supply.allowed[place as usize]).len() as i32;
        }
        let both = needs.iter().skip(slot as usize & !1).take(2);
        Self::Operands {
            instruction: problem.timeline.instruction_at(slot),
            file: problem.family.file(place).unwrap_or(RegisterFile::Vgpr),
            needed: both.copied().max().unwrap_or(0) as u32,
            available: supply.allowed[place as usize].len(),
        }
    }
}
