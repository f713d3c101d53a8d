//! Gives allocated code its live-ins, and its `killed` and `dead` flags.

use mirscope_amdgpu::{Opcode, PhysicalRegister, RegisterFile, SubRegister};
use mirscope_analysis::{ControlFlow, Liveness, Point, Variable};
use mirscope_mir::{Function, LiveIn, RegisterFlags};

use super::machine::Machine;
use super::register_set::{number_of, pair};
use crate::Interrupt;

pub fn recompute(
    function: &mut Function,
    flow: &ControlFlow,
    machine: &Machine,
    interrupt: &Interrupt,
) {
    let is_numbered = |register: PhysicalRegister| number_of(register).is_some();
    let (liveness, live_ins) = Liveness::with_live_ins(function, flow, machine.subtarget.wave_size);
    // Only now: a function that tracked none reads arguments that it does not list.
    function.set_property("tracksRegLiveness", "true");
    for (block, live) in function.block_ids().zip(live_ins) {
        interrupt.poll();
        // The entry keeps arguments that nothing reads, as llc's prologue may need them.
        let stays = |live_in: &&LiveIn| block.0 == 0 || !machine.is_ordinary(live_in.register);
        let mut list: Vec<LiveIn> =
            function.block(block).live_ins().iter().filter(stays).copied().collect();
        let kept = list.len();
        for (variable, lanes) in live {
            let Variable::Physical(whole) = liveness.variables().get(variable) else { continue };
            let half = if lanes == 0b01 { SubRegister::LO16 } else { SubRegister::HI16 };
            let register = whole.sub_register(half).filter(|_| lanes != 0b11).unwrap_or(whole);
            if is_numbered(register)
                && !list[..kept].iter().any(|known| known.register.contains(register))
            {
                // llc asks for a mask's pair of SGPRs by name, and misses it if it is listed in parts.
                let is_mask = !machine.subtarget.is_wave32()
                    && number_of(register).is_some_and(|(file, _)| file == RegisterFile::Sgpr);
                match list[kept..]
                    .last_mut()
                    .and_then(|last| Some((pair(last.register, register)?, last)))
                {
                    Some((both, last)) if is_mask => last.register = both,
                    _ => list.push(register.into()),
                }
            }
        }
        function.block_mut(block).set_live_ins(list);
    }
    for index in 0..function.instructions().len() {
        interrupt.poll();
        let instructions = function.instructions();
        let in_bundle =
            instructions[index..].iter().take(2).any(|instruction| instruction.is_bundled());
        let instruction = &instructions[index];
        let mut changes = smallvec::SmallVec::<[_; 8]>::new();
        for (position, operand) in instruction.registers().filter(|_| !instruction.is_debug()) {
            let Some(register) = operand.as_physical().filter(|&register| is_numbered(register))
            else {
                continue;
            };
            let is_written = |number: u16| {
                let part = PhysicalRegister::new(register.file(), number, 1);
                let defs = instruction.registers().filter(|(_, other)| other.is_def());
                !operand.is_def()
                    && defs.filter_map(|(_, def)| def.as_physical()).any(|def| def.contains(part))
            };
            let ends = |(variable, number)| {
                liveness.lanes_at(variable, Point::after(index)) & register.lanes_of_each() == 0
                    || is_written(number)
            };
            let mut flags = operand.flags - RegisterFlags::KILLED - RegisterFlags::DEAD;
            if !in_bundle
                && machine.is_ordinary(register)
                && liveness.variables().of_physical(register).zip(register.indices()).all(ends)
            {
                // The caller reads a restored callee-saved register, though no operand says so.
                let is_restore = instruction.is(Opcode::SI_RESTORE_S32_FROM_VGPR);
                flags.set(RegisterFlags::DEAD, operand.is_def() && !is_restore);
                flags.set(RegisterFlags::KILLED, operand.reads());
            }
            if flags != operand.flags {
                changes.push((position, flags));
            }
        }
        for (position, flags) in changes {
            if let Some(operand) =
                function.instruction_mut(index).operands_mut()[position].as_register_mut()
            {
                operand.flags = flags;
            }
        }
    }
}
