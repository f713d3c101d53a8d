//! Lets two 16-bit values share one register.
//!
//! Allocation moves and spills whole registers, so only values that are live at much the same time
//! are paired. Each pair becomes the two halves of a new 32-bit register.

use mirscope_amdgpu::{RegisterClass, SubRegister, WaveSize};
use mirscope_analysis::{ControlFlow, Liveness, Loops, VariableId};
use mirscope_mir::{Constraint, Function, RegisterFlags, VirtualId};

use super::exec::ExecFacts;
use super::explanation::{Guest, Share};
use super::timeline::Timeline;

/// How many of the unpaired values before it a value looks at.
const MOST_TRIED: usize = 8;

/// The two are live together for at least one part in this many of the time that either is.
const LEAST_OVERLAP: u32 = 4;

/// Returns the registers that were paired.
pub fn pair(
    function: &mut Function,
    flow: &ControlFlow,
    loops: &Loops,
    wave_size: WaveSize,
) -> Vec<Guest> {
    let is_half =
        |id: &VirtualId| function.virtual_register(*id).class() == Some(RegisterClass::VGPR_16);
    let mut halves: Vec<_> =
        (0..function.virtuals().len() as u32).map(VirtualId).filter(is_half).collect();
    if halves.len() < 2 {
        return Vec::new();
    }
    let liveness = Liveness::new(function, flow, wave_size);
    // The checker starts from what this leaves, so it could not catch a pair that rests on nothing.
    if liveness.exceeded().is_some() {
        return Vec::new();
    }
    let exec = ExecFacts::new(function, &Timeline::new(function, flow, loops));
    halves.retain(|id| !exec.whole_wave[id.index()]);
    let mut guests = Vec::new();
    let mut homes = vec![None; function.virtuals().len()];
    for [low, high] in choose(&liveness, &halves) {
        let host = function.add_virtual(Constraint::Class(RegisterClass::VGPR_32));
        for (register, part, share) in
            [(low, SubRegister::LO16, Share::LowHalf), (high, SubRegister::HI16, Share::HighHalf)]
        {
            homes[register.index()] = Some((host, part));
            guests.push(Guest { register, host, lane: 0, share });
        }
    }
    for index in 0..function.instructions().len() {
        let home_of = |id: Option<VirtualId>| homes.get(id?.index()).copied().flatten();
        let named = function.instructions()[index].registers();
        let moved: Vec<_> =
            named.filter_map(|(at, it)| Some((at, home_of(it.as_virtual())?))).collect();
        for (position, (host, part)) in moved {
            let operands = function.instruction_mut(index).operands_mut();
            if let Some(operand) = operands[position].as_register_mut() {
                (operand.register, operand.sub_register) = (host.into(), Some(part));
                // On a def, this would say that the other half is lost.
                if operand.is_def() {
                    operand.flags.remove(RegisterFlags::UNDEF);
                }
            }
        }
    }
    guests
}

fn choose(liveness: &Liveness, halves: &[VirtualId]) -> Vec<[VirtualId; 2]> {
    let life = |&id: &VirtualId| {
        let segments = liveness.segments(VariableId(id.0));
        Some((segments.first()?.start.0, segments.last()?.end.0, id))
    };
    let mut lives: Vec<_> = halves.iter().filter_map(life).collect();
    lives.sort_unstable();
    let (mut waiting, mut pairs) = (Vec::<(u32, u32, VirtualId)>::new(), Vec::new());
    for (start, end, id) in lives {
        let fit = |index: usize| {
            let (other_start, other_end, _) = waiting[index];
            let both = end.min(other_end).saturating_sub(start);
            let either = end.max(other_end) - other_start;
            (both.saturating_mul(LEAST_OVERLAP) >= either).then_some((either - both, index))
        };
        match (0..waiting.len()).rev().take(MOST_TRIED).filter_map(fit).min() {
            Some((_, index)) => pairs.push([waiting.remove(index).2, id]),
            None => waiting.push((start, end, id)),
        }
    }
    pairs
}
