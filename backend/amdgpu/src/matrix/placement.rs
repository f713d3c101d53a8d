//! Where each family keeps an element, before modifiers.

use super::{ElementType, MatrixInstruction};
use crate::{Family, Subtarget};

/// A lane, and the element's position among those that the lane holds.
#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub lane: u32,
    pub position: u32,
}

/// An element of A or B. `outer` is A's row or B's column. `stored_bits` is the room that one
/// element takes, which for a sparse A is half of its type's size.
pub(super) fn input(
    instruction: MatrixInstruction,
    subtarget: Subtarget,
    stored_bits: u32,
    [block, outer, k]: [u32; 3],
) -> Slot {
    let MatrixInstruction { m, blocks, k: depth, .. } = instruction;
    match subtarget.gpu.family() {
        // Every group of 16 lanes holds a copy of the whole matrix.
        Family::Rdna3 => Slot { lane: outer, position: k },
        Family::Rdna4 => {
            let run_bits = if instruction.is_sparse() { 128 } else { 64 };
            let run = (run_bits / instruction.a.bits()).min(depth / 2);
            let (group, position) = deal(k, run, 2);
            fold_into_wave64(subtarget, outer + 16 * group, position, depth / 2, stored_bits)
        }
        _ => {
            let groups = 64 / (m * blocks);
            let per_lane = depth / groups;
            // An operand of eight registers is laid out as two of four, one after the other.
            let run = if per_lane * stored_bits == 256 { per_lane / 2 } else { per_lane };
            let (group, position) = deal(k, run, groups);
            Slot { lane: outer + m * (block + blocks * group), position }
        }
    }
}

/// An element of C or D.
pub(super) fn accumulator(
    instruction: MatrixInstruction,
    subtarget: Subtarget,
    [block, row, column]: [u32; 3],
) -> Slot {
    let MatrixInstruction { m, n, blocks, accumulator, .. } = instruction;
    let groups = subtarget.wave_size.lanes() / n;
    let run = if accumulator == ElementType::F64 { 1 } else { 4 };
    match subtarget.gpu.family() {
        Family::Rdna3 => {
            let (group, position) = deal(row, 1, groups);
            Slot { lane: column + n * group, position }
        }
        Family::Rdna4 => {
            let (group, position) = deal(row, m / 2, 2);
            fold_into_wave64(subtarget, column + n * group, position, m / 2, accumulator.bits())
        }
        // A 4×4 block does not fill a register, so blocks lie side by side.
        _ if n == 4 => {
            Slot { lane: column + n * (block + blocks * (row / run)), position: row % run }
        }
        _ => {
            let (group, position) = deal(block * m + row, run, groups);
            Slot { lane: column + n * group, position }
        }
    }
}

/// Deals indices out to groups of lanes like cards, `run` at a time. Gives the group that `index`
/// goes to, and its position in that group's hand.
fn deal(index: u32, run: u32, groups: u32) -> (u32, u32) {
    (index / run % groups, index / (run * groups) * run + index % run)
}

/// RDNA4's wave64 layout is its wave32 layout with the later half of the registers moved to lanes
/// 32 to 63. A single register stays where it is.
fn fold_into_wave64(subtarget: Subtarget, lane: u32, position: u32, count: u32, bits: u32) -> Slot {
    if subtarget.is_wave32() || count * bits <= 32 {
        return Slot { lane, position };
    }
    Slot { lane: lane + 32 * (position / (count / 2)), position: position % (count / 2) }
}
