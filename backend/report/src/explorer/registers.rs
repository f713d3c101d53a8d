//! Every register's accesses and lifetime, as columns.

use mirscope_amdgpu::Lanes;
use mirscope_analysis::{Access, AccessFlags, Holding, Liveness, Storage, Variable, VariableId};
use mirscope_mir::Function;
use schemars::JsonSchema;
use serde::Serialize;

use super::distinct::Distinct;
use crate::FunctionAnalysis;
use crate::chart::Tone;
use crate::chart::numbering::Numbering;

/// Register `r` owns the accesses `first_access[r]..first_access[r + 1]`, and likewise segments
/// and holdings. A lane mask has one bit for each 32-bit register, so that JavaScript's operators work on it.
#[derive(Default, Serialize, JsonSchema)]
pub struct Registers<'a> {
    pub name: Vec<String>,
    /// An index into `shapes`.
    pub shape: Vec<u32>,
    pub shapes: Vec<Shape<'a>>,
    pub first_access: Vec<u32>,
    pub accesses: Accesses,
    pub first_segment: Vec<u32>,
    pub segments: Segments,
    pub first_holding: Vec<u32>,
    /// Where a register holds an accumulator.
    pub holdings: Holdings,
}

#[derive(PartialEq, Eq, Hash, Serialize, JsonSchema)]
pub struct Shape<'a> {
    pub kind: Kind,
    pub file: Tone,
    pub class: &'a str,
    /// In 32-bit registers.
    pub width: u32,
    /// Whether it adds to its file's pressure.
    pub counted: bool,
}

#[derive(PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Virtual,
    Physical,
    Stack,
}

/// At most two for each register and instruction: what it reads, and then what it writes.
#[derive(Default, Serialize, JsonSchema)]
pub struct Accesses {
    pub instruction: Vec<u32>,
    pub lanes: Vec<u32>,
    pub flags: Vec<u8>,
}

/// Half-open ranges of points.
#[derive(Default, Serialize, JsonSchema)]
pub struct Segments {
    pub start: Vec<u32>,
    pub end: Vec<u32>,
    pub lanes: Vec<u32>,
}

/// Half-open ranges of points, which do not touch within a register.
#[derive(Default, Serialize, JsonSchema)]
pub struct Holdings {
    pub start: Vec<u32>,
    pub end: Vec<u32>,
}

impl Accesses {
    pub const DEF: u8 = 1;
    pub const LAST_USE: u8 = 2;
    pub const DEAD: u8 = 4;
    pub const EARLY_CLOBBER: u8 = 8;
    /// A write of 16 bits, which keeps the other half of its register.
    pub const HALF: u8 = 16;
}

impl<'a> Registers<'a> {
    pub(crate) fn new(analyzed: &'a FunctionAnalysis, numbering: &Numbering) -> Self {
        let (function, liveness) = (analyzed.function, &analyzed.analysis.liveness);
        let mut table = Self {
            first_access: vec![0],
            first_segment: vec![0],
            first_holding: vec![0],
            ..Self::default()
        };
        let mut shapes = Distinct::default();
        for id in liveness.accessed() {
            table.name.push(liveness.variables().name(function, id));
            table.shape.push(shapes.index_of(Shape::new(function, liveness, id)));

            let all = liveness.variables().shape(id).lanes;
            for together in liveness.accesses(id).chunk_by(|a, b| a.instruction == b.instruction) {
                table.accesses.push(
                    numbering.place(together[0].instruction as usize),
                    together,
                    all,
                );
            }
            table.first_access.push(table.accesses.flags.len() as u32);

            for segment in liveness.segments(id) {
                let (start, end) = (numbering.point(segment.start), numbering.point(segment.end));
                if start == end {
                    continue;
                }
                table.segments.start.push(start);
                table.segments.end.push(end);
                table.segments.lanes.push(whole_registers(segment.lanes));
            }
            table.first_segment.push(table.segments.start.len() as u32);

            table.holdings.push_joined(analyzed.accumulators.holdings_of(id), numbering);
            table.first_holding.push(table.holdings.start.len() as u32);
        }
        table.shapes = shapes.into_values();
        table
    }
}

impl<'a> Shape<'a> {
    fn new(function: &'a Function, liveness: &Liveness, id: VariableId) -> Self {
        let shape = liveness.variables().shape(id);
        let (kind, class) = match liveness.variables().get(id) {
            Variable::Virtual(id) => {
                let class = function.constraint_name(id).filter(|&name| name != "_");
                let ty = function.virtual_register(id).ty.map(|ty| function.text(ty.text));
                (Kind::Virtual, class.or(ty).unwrap_or_default())
            }
            Variable::Physical(_) => (Kind::Physical, ""),
            Variable::Stack(_) => (Kind::Stack, ""),
        };
        let file = match shape.storage {
            Storage::Vgpr | Storage::Either => Tone::Vgpr,
            Storage::Agpr => Tone::Agpr,
            Storage::Sgpr => Tone::Sgpr,
            Storage::Stack => Tone::Stack,
            Storage::Unassigned | Storage::Special => Tone::Other,
        };
        let counted = !matches!(shape.storage, Storage::Stack | Storage::Special);
        Self { kind, file, class, width: shape.registers, counted }
    }
}

impl Accesses {
    /// Merges the operands of one instruction that name a register with the lanes `all`.
    fn push(&mut self, instruction: u32, together: &[Access], all: Lanes) {
        for (direction, ending, bits) in [
            (AccessFlags::READ, AccessFlags::LAST_USE, (0, Self::LAST_USE)),
            (AccessFlags::WRITE, AccessFlags::DEAD, (Self::DEF, Self::DEAD)),
        ] {
            let operands = || together.iter().filter(|access| access.flags.contains(direction));
            let lanes = operands().fold(0, |lanes, access| lanes | access.lanes);
            if lanes == 0 {
                continue;
            }
            let ends = operands().all(|access| access.flags.contains(ending));
            let early = operands().any(|access| access.flags.contains(AccessFlags::EARLY_CLOBBER));
            let half = whole_registers(lanes) & whole_registers(all & !lanes) != 0;
            let bit = |condition: bool, bit: u8| u8::from(condition) * bit;
            self.instruction.push(instruction);
            self.lanes.push(whole_registers(lanes));
            self.flags.push(
                bits.0
                    | bit(ends, bits.1)
                    | bit(early, Self::EARLY_CLOBBER)
                    | bit(half, Self::HALF),
            );
        }
    }
}

impl Holdings {
    /// Those of one register, where different lanes can overlap in time.
    fn push_joined(&mut self, holdings: &[Holding], numbering: &Numbering) {
        let first = self.end.len();
        for Holding { segment, .. } in holdings {
            let (start, end) = (numbering.point(segment.start), numbering.point(segment.end));
            match self.end[first..].last_mut() {
                Some(last) if start <= *last => *last = end.max(*last),
                _ => {
                    self.start.push(start);
                    self.end.push(end);
                }
            }
        }
    }
}

/// One bit for each 32-bit register of which `lanes` has either half.
fn whole_registers(lanes: Lanes) -> u32 {
    (0..u32::BITS).fold(0, |mask, part| mask | u32::from(lanes >> (2 * part) & 3 != 0) << part)
}
