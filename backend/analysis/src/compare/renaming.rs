//! Judges pairs up to a one-to-one renaming.

use mirscope_mir::{
    BlockId, Instruction, Operand, OperandKind, Register, RegisterFlags, RegisterOperand,
    StackSlot, VirtualId,
};
use rustc_hash::FxHashMap;

use super::Change;
use super::listing::Listing;
use super::operands::{Judge, is_allocatable};
use super::pairing::Pairing;

/// Which virtual register, stack slot and block of one version is which of the other.
pub struct Renaming<'a> {
    sides: &'a [Listing<'a>; 2],
    blocks: &'a Pairing,
    virtuals: Pairing,
    slots: [FxHashMap<StackSlot, StackSlot>; 2],
}

impl<'a> Renaming<'a> {
    /// Names pair up where they first stand in the same place. Defs go first, so that a use of
    /// another value is what shows as changed, rather than that value's def.
    pub fn new(sides: &'a [Listing<'a>; 2], instructions: &Pairing, blocks: &'a Pairing) -> Self {
        let mut virtuals = Pairing::new(sides.each_ref().map(|it| it.function.virtuals().len()));
        let mut slots = [FxHashMap::default(), FxHashMap::default()];
        for defs in [true, false] {
            for pair in instructions.pairs() {
                let [before, after] = [0, 1].map(|side| sides[side].instructions[pair[side]]);
                for (before, after) in before.operands().iter().zip(after.operands()) {
                    match (before.kind, after.kind) {
                        (OperandKind::Register(a), OperandKind::Register(b)) => {
                            if let (Some(first), Some(second)) = (a.as_virtual(), b.as_virtual())
                                && [a.is_def(), b.is_def()] == [defs; 2]
                            {
                                virtuals.join([first.index(), second.index()]);
                            }
                        }
                        (OperandKind::Stack(a), OperandKind::Stack(b))
                            if !slots[0].contains_key(&a) && !slots[1].contains_key(&b) =>
                        {
                            slots[0].insert(a, b);
                            slots[1].insert(b, a);
                        }
                        _ => {}
                    }
                }
            }
        }
        Self { sides, blocks, virtuals, slots }
    }

    pub fn virtual_registers(&self) -> Vec<[VirtualId; 2]> {
        self.virtuals.pairs().map(|pair| pair.map(|index| VirtualId(index as u32))).collect()
    }

    fn registers(
        &self,
        [before, after]: [&RegisterOperand; 2],
        texts: impl Fn() -> bool,
    ) -> Change {
        use RegisterFlags as F;
        let differing_flags = before.flags ^ after.flags;
        if differing_flags.intersects(F::DEF | F::IMPLICIT) {
            return Change::Changed;
        }
        let is_same = match (before.register, after.register) {
            (Register::Virtual(a), Register::Virtual(b)) => {
                self.virtuals.partner(0, a.index()) == Some(b.index())
                    && before.sub_register == after.sub_register
                    && (!before.is_def() || self.constraint(0, a) == self.constraint(1, b))
            }
            (Register::Foreign, Register::Foreign) => texts(),
            (a, b) if a == b => true,
            (Register::Virtual(_), Register::Physical(_))
            | (Register::Physical(_), Register::Virtual(_)) => {
                return Change::Reassigned;
            }
            (a, b) if is_allocatable(a) && is_allocatable(b) => return Change::Reassigned,
            _ => false,
        };
        let hints = F::KILLED | F::DEAD | F::RENAMABLE;
        if !is_same || !hints.contains(differing_flags) {
            Change::Changed
        } else if differing_flags.is_empty() {
            Change::Same
        } else {
            Change::Reassigned
        }
    }

    fn constraint(&self, side: usize, id: VirtualId) -> (Option<&str>, Option<&str>) {
        let function = self.sides[side].function;
        (
            function.constraint_name(id),
            function.virtual_register(id).ty.map(|ty| function.text(ty.text)),
        )
    }
}

impl Judge for Renaming<'_> {
    /// A block has changed if it leads elsewhere.
    fn labels(&self, [before, after]: [BlockId; 2]) -> Change {
        let before = self.sides[0].function.block(before).successors().iter();
        let after = self.sides[1].function.block(after).successors().iter();
        let mut before: Vec<_> =
            before.map(|it| self.blocks.partner(0, it.block.index())).collect();
        let mut after: Vec<_> = after.map(|it| Some(it.block.index())).collect();
        before.sort_unstable();
        after.sort_unstable();
        Change::unless(before == after)
    }

    fn operands(&self, operands: [&Operand; 2]) -> Change {
        let [first, second] = self.sides.each_ref().map(|side| side.function);
        let texts = || {
            same_but_for_numbering([first.text(operands[0].span), second.text(operands[1].span)])
        };
        Change::unless(match (&operands[0].kind, &operands[1].kind) {
            (OperandKind::Register(a), OperandKind::Register(b)) => {
                return self.registers([a, b], texts);
            }
            (OperandKind::Block(a), OperandKind::Block(b)) => {
                match (first.block_numbered(*a), second.block_numbered(*b)) {
                    (Some(a), Some(b)) => self.blocks.partner(0, a.index()) == Some(b.index()),
                    found => found == (None, None) && a == b,
                }
            }
            (OperandKind::Stack(a), OperandKind::Stack(b)) => {
                self.slots[0].get(a) == Some(b)
                    && first.stack_object(*a).map(|it| it.bytes)
                        == second.stack_object(*b).map(|it| it.bytes)
            }
            (OperandKind::Immediate(a), OperandKind::Immediate(b)) => a == b,
            (a, b) => a == b && texts(),
        })
    }

    fn memory_operands(&self, texts: [&str; 2]) -> Change {
        Change::unless(same_but_for_numbering(texts))
    }

    fn rest(&self, [before, after]: [&Instruction; 2]) -> Change {
        // An unread line's operands are incomplete, so only its text can vouch for it.
        let is_known = !before.is_unread() && !after.is_unread();
        let texts = || {
            self.sides[0].function.text(before.span()) == self.sides[1].function.text(after.span())
        };
        Change::unless(
            (before.flags(), before.is_bundled()) == (after.flags(), after.is_bundled())
                && (is_known || texts()),
        )
    }
}

/// The pieces of `text` around the numbers that LLVM gives to metadata, IR values and stack slots.
pub fn without_numbering(text: &str) -> impl Iterator<Item = &str> {
    const NUMBERED: [&str; 5] = ["ir.", "ir-block.", "stack.", "fixed-stack.", ""];
    text.split(['%', '!']).enumerate().flat_map(|(index, piece)| {
        let prefix =
            NUMBERED.iter().find(|prefix| piece.starts_with(**prefix)).map_or(0, |it| it.len());
        let (prefix, rest) = piece.split_at(prefix);
        [
            prefix,
            if index == 0 { rest } else { rest.trim_start_matches(|c: char| c.is_ascii_digit()) },
        ]
    })
}

fn same_but_for_numbering([before, after]: [&str; 2]) -> bool {
    before == after || without_numbering(before).eq(without_numbering(after))
}
