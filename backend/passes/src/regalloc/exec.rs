//! Where code may be inserted, by the rules about the exec mask in the parent module.

use mirscope_amdgpu::{Opcode, OpcodeFlags, PhysicalRegister, RegisterFile};
use mirscope_mir::{BlockId, Function, Instruction, Register, RegisterOperand};

use super::timeline::{Step, Timeline};

pub struct ExecFacts {
    /// For each step, whether scalar code may be inserted before it, and whether vector code may.
    pub scalar_open: Vec<bool>,
    pub vector_open: Vec<bool>,
    /// Whole-wave values never move.
    pub never_open: Vec<bool>,
    pub unstructured: Vec<Step>,
    /// For each virtual register, whether it is a vector that is written with all threads on.
    pub whole_wave: Vec<bool>,
}

impl ExecFacts {
    pub fn new(function: &Function, timeline: &Timeline) -> Self {
        let mut facts = Self {
            scalar_open: vec![false; timeline.steps() as usize],
            vector_open: vec![false; timeline.steps() as usize],
            never_open: vec![false; timeline.steps() as usize],
            unstructured: Vec::new(),
            whole_wave: vec![false; function.virtuals().len()],
        };
        let has_quads = function.instructions().iter().any(|instruction| {
            matches!(instruction.opcode(), Some(Opcode::S_WQM_B32 | Opcode::S_WQM_B64))
        });
        let is_slept_through = slept_through(function, timeline);
        for (block, is_slept_through) in timeline.blocks.iter().zip(is_slept_through) {
            let any = |step, test: &dyn Fn(&Instruction) -> bool| {
                timeline.code(function, step).iter().any(test)
            };
            let steps = block.entry + 1..block.exit;
            let first_terminator = steps
                .clone()
                .find(|&step| any(step, &|i| i.has(OpcodeFlags::TERMINATOR)))
                .unwrap_or(block.exit);
            let start_of = |step: Step| timeline.instructions[step as usize].start as usize;
            let code = &function.instructions()[start_of(block.entry)..start_of(block.exit)];
            let after_prologue = start_of(block.entry) + prologue_length(function, code);
            let prologue_end = steps
                .take_while(|&step| start_of(step) < after_prologue)
                .last()
                .unwrap_or(block.entry);
            let mut is_strict = false;
            for step in block.entry + 1..=block.exit {
                facts.scalar_open[step as usize] = step <= first_terminator;
                facts.vector_open[step as usize] = step <= first_terminator
                    && step > prologue_end
                    && !is_strict
                    && !is_slept_through;
                for instruction in timeline.code(function, step) {
                    let is_structured = step >= first_terminator
                        || (step <= prologue_end && wakes_threads(instruction));
                    match instruction.opcode() {
                        Some(Opcode::ENTER_STRICT_WWM | Opcode::ENTER_STRICT_WQM) => {
                            is_strict = true
                        }
                        Some(Opcode::EXIT_STRICT_WWM | Opcode::EXIT_STRICT_WQM) => {
                            is_strict = false
                        }
                        _ if writes_exec(instruction) && (has_quads || !is_structured) => {
                            facts.unstructured.push(step);
                        }
                        _ => {}
                    }
                    for (_, operand) in instruction.registers().filter(|_| is_strict) {
                        if let Some(id) = operand.as_virtual().filter(|_| operand.is_def()) {
                            facts.whole_wave[id.index()] = is_vector(function, operand);
                        }
                    }
                }
            }
        }
        facts
    }
}

/// How many of a block's instructions run before all its threads are awake.
pub fn prologue_length(function: &Function, code: &[Instruction]) -> usize {
    let leading =
        code.iter().take_while(|instruction| !touches_vectors(function, instruction)).count();
    code[..leading].iter().rposition(wakes_threads).map_or(0, |last| last + 1)
}

/// For each block, whether threads may pass it asleep on their way to a prologue. They do where
/// one `S_OR` ends two nested regions, and where the edge out of a region was split.
fn slept_through(function: &Function, timeline: &Timeline) -> Vec<bool> {
    let code = |block: u32| function.instructions_of(BlockId(block));
    let reach = |mut pending: Vec<u32>, next: &dyn Fn(u32) -> Vec<u32>| {
        let mut is_reached = vec![false; timeline.blocks.len()];
        pending = pending.into_iter().flat_map(next).collect();
        while let Some(block) = pending.pop() {
            let stops = |found| touches_vectors(function, found) || wakes_threads(found);
            if !is_reached[block as usize] && !code(block).iter().any(stops) {
                is_reached[block as usize] = true;
                pending.extend(next(block));
            }
        }
        is_reached
    };
    let blocks = 0..timeline.blocks.len() as u32;
    let sleeps = |&block: &u32| {
        let terminators = code(block).iter().rev().take_while(|i| i.has(OpcodeFlags::TERMINATOR));
        terminators.filter(|found| !wakes_threads(found)).any(writes_exec)
    };
    let after_sleep = reach(blocks.clone().filter(sleeps).collect(), &|block| {
        function.block(BlockId(block)).successors().iter().map(|next| next.block.0).collect()
    });
    let waking = blocks.filter(|&block| prologue_length(function, code(block)) > 0).collect();
    let before_wake = reach(waking, &|block| timeline.blocks[block as usize].predecessors.clone());
    after_sleep.into_iter().zip(before_wake).map(|(after, before)| after && before).collect()
}

pub fn is_vector(function: &Function, operand: &RegisterOperand) -> bool {
    match operand.register {
        Register::Virtual(id) => function
            .virtual_register(id)
            .class()
            .is_some_and(|class| !class.allows(RegisterFile::Sgpr)),
        Register::Physical(register) => {
            matches!(register.file(), RegisterFile::Vgpr | RegisterFile::Agpr)
        }
        Register::None | Register::Foreign => false,
    }
}

fn touches_vectors(function: &Function, instruction: &Instruction) -> bool {
    !matches!(instruction.opcode(), Some(Opcode::IMPLICIT_DEF | Opcode::KILL))
        && !instruction.is_debug()
        && instruction.registers().any(|(_, operand)| is_vector(function, operand))
}

fn writes_exec(instruction: &Instruction) -> bool {
    instruction.registers().any(|(_, operand)| {
        operand.is_def()
            && operand
                .as_physical()
                .is_some_and(|register| register.overlaps(PhysicalRegister::EXEC))
            && !(operand.is_implicit() && instruction.is(Opcode::COPY))
    })
}

fn wakes_threads(instruction: &Instruction) -> bool {
    use Opcode as O;
    let widens = matches!(
        instruction.opcode(),
        Some(
            O::S_OR_B32
                | O::S_OR_B64
                | O::S_OR_B32_term
                | O::S_OR_B64_term
                | O::S_OR_SAVEEXEC_B32
                | O::S_OR_SAVEEXEC_B64
                | O::SI_END_CF
        )
    );
    widens && writes_exec(instruction)
}
