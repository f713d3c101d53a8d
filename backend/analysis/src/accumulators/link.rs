//! Which lanes an instruction carries unchanged from where to where.

use mirscope_amdgpu::{Lanes, Opcode, OperandName, lowest_lanes};
use mirscope_mir::{BlockId, Function, Instruction, Operand, OperandKind, Register};
use smallvec::SmallVec;

use crate::kind::copied_operand;
use crate::{VariableId, Variables};

/// A run of lanes in one variable or, for a physical tuple, across several.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct End {
    first: VariableId,
    is_tuple: bool,
    shift: u32,
    /// Its lanes, counted from its own start.
    mask: Lanes,
}

pub(super) struct Link {
    pub from: End,
    pub to: End,
    /// For a PHI, the edge on which it applies.
    pub predecessor: Option<BlockId>,
}

impl End {
    pub fn of(operand: &Operand, variables: &Variables) -> Option<Self> {
        let operand = operand.as_register()?;
        match operand.register {
            Register::Virtual(id) => {
                let lanes = operand
                    .sub_register
                    .map_or(variables.shape(id.into()).lanes, |index| index.lanes());
                let shift = lanes.trailing_zeros();
                Some(Self { first: id.into(), is_tuple: false, shift, mask: lanes >> shift })
            }
            Register::Physical(register) => Some(Self {
                first: variables.of_physical(register).next()?,
                is_tuple: true,
                shift: u32::from(register.halves().start % 2),
                mask: lowest_lanes(register.bits() / 16),
            }),
            Register::None | Register::Foreign => None,
        }
    }

    /// Where `lanes` of `variable` lie within this end.
    pub fn relative(self, variable: VariableId, lanes: Lanes) -> Lanes {
        let placed = match variable.0.checked_sub(self.first.0) {
            Some(0) => lanes,
            Some(part) if self.is_tuple => lanes.unbounded_shl(part.saturating_mul(2)),
            _ => 0,
        };
        placed.unbounded_shr(self.shift) & self.mask
    }

    /// The variables and lanes that `relative` lanes of this end are.
    pub fn absolute(self, relative: Lanes) -> impl Iterator<Item = (VariableId, Lanes)> {
        let mut rest = (relative & self.mask).unbounded_shl(self.shift);
        std::iter::from_fn(move || {
            let part = if self.is_tuple { rest.trailing_zeros() / 2 } else { 0 };
            let lanes = if self.is_tuple { rest.unbounded_shr(2 * part) & 0b11 } else { rest };
            rest &= !lanes.unbounded_shl(2 * part);
            (lanes != 0).then_some((VariableId(self.first.0 + part), lanes))
        })
    }

    fn part(self, lanes: Lanes) -> Self {
        let shift = lanes.trailing_zeros();
        Self { shift: self.shift + shift, mask: (lanes & self.mask).unbounded_shr(shift), ..self }
    }
}

/// The index of the operand that a matrix instruction adds to.
pub(super) fn accumulator_operand(instruction: &Instruction) -> Option<usize> {
    let tied = instruction.operands().first()?.as_register()?.tied_to;
    tied.map(usize::from).or_else(|| instruction.opcode()?.operand_index(OperandName::Src2))
}

pub(super) fn links(
    function: &Function,
    instruction: &Instruction,
    variables: &Variables,
) -> SmallVec<[Link; 2]> {
    let operands = instruction.operands();
    let end = |index: usize| End::of(operands.get(index)?, variables);
    let link =
        |from: Option<End>, to: Option<End>| Some(Link { from: from?, to: to?, predecessor: None });
    let into_part = |index: usize| match operands.get(index + 1)?.kind {
        OperandKind::SubRegisterIndex(part) => link(end(index), Some(end(0)?.part(part.lanes()))),
        _ => None,
    };
    let pairs = (1..instruction.explicit_operands().len()).step_by(2);

    if let Some(access) = function.spill_access(instruction) {
        let slot = variables.of_slot(access.slot).map(|first| End {
            first,
            is_tuple: false,
            shift: (access.offset / 2).min(64) as u32,
            mask: lowest_lanes(access.bytes.div_ceil(2).min(64) as u32),
        });
        let data = instruction
            .opcode()
            .and_then(|opcode| opcode.operand_index(OperandName::Vdata))
            .unwrap_or(0);
        return if access.is_store { link(end(data), slot) } else { link(slot, end(0)) }
            .into_iter()
            .collect();
    }
    match instruction.opcode() {
        Some(Opcode::REG_SEQUENCE) => pairs.filter_map(into_part).collect(),
        Some(Opcode::INSERT_SUBREG) => {
            let inserted = into_part(2);
            let replaced =
                inserted.as_ref().map_or(0, |link| link.to.mask.unbounded_shl(link.to.shift));
            let rest = end(1).map(|whole| End { mask: whole.mask & !replaced, ..whole });
            link(rest, end(0).map(|whole| End { mask: whole.mask & !replaced, ..whole }))
                .into_iter()
                .chain(inserted)
                .collect()
        }
        Some(Opcode::V_SWAP_B32) => {
            [link(end(2), end(0)), link(end(3), end(1))].into_iter().flatten().collect()
        }
        // With two different sources it packs, and does not copy.
        Some(Opcode::V_PK_MOV_B32) if end(2) != end(4) => SmallVec::new(),
        _ if instruction.is_phi() => pairs
            .filter_map(|index| match operands.get(index + 1)?.kind {
                OperandKind::Block(number) => Some(Link {
                    predecessor: function.block_numbered(number),
                    ..link(end(index), end(0))?
                }),
                _ => None,
            })
            .collect(),
        _ => copied_operand(instruction)
            .and_then(|index| link(end(index), end(0)))
            .into_iter()
            .collect(),
    }
}
