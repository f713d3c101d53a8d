//! Rule 6, as far as it is about where instructions stand. `values` does the rest.

use mirscope_amdgpu::{Opcode as O, OpcodeFlags, PhysicalRegister};
use mirscope_analysis::{LoopId, Loops};
use mirscope_mir::{BlockId, Function, Instruction, OperandKind, Register, VirtualId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::order::{Alignment, Row};
use super::registers::{Registers, Set};
use super::shapes::{
    Addition, Transfer, addition, defs, is_exec, is_vector, is_vector_file, reads, runs_on_vectors,
    transfer, writes_exec,
};
use super::{Case, Fault, Rule, fault_in};

/// How an instruction of the input writes the exec mask.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ExecWrite {
    /// In a terminator or a prologue, so that threads sleep along an edge.
    Structured,
    Unstructured,
    /// `ENTER_STRICT_*` or `EXIT_STRICT_*`, which give the mask back.
    Strict,
}

/// Returns the kind of each of the input's writes of exec, by its index.
pub fn check(
    case: &Case,
    alignment: &Alignment,
    registers: &Registers,
) -> Result<FxHashMap<usize, ExecWrite>, Fault> {
    let writes = classify(case.input);
    check_wakes(case, alignment, &writes)?;
    check_whole_wave(case, alignment, registers)?;
    check_repeats(case, alignment, &writes)?;
    Ok(writes)
}

fn classify(input: &Function) -> FxHashMap<usize, ExecWrite> {
    let is_wqm = |found: &Instruction| found.is(O::S_WQM_B32) || found.is(O::S_WQM_B64);
    let has_wqm = input.instructions().iter().any(is_wqm);
    let mut writes = FxHashMap::default();
    for block in input.blocks() {
        let mut is_prologue = true;
        for (index, instruction) in
            block.instructions().zip(&input.instructions()[block.instructions()])
        {
            is_prologue = is_prologue && !runs_on_vectors(input, instruction);
            if !writes_exec(instruction) {
                continue;
            }
            let is_structured =
                instruction.has(OpcodeFlags::TERMINATOR) || is_prologue && wakes(instruction);
            let kind = match strictness(instruction) {
                Some(_) => ExecWrite::Strict,
                None if is_structured && !has_wqm => ExecWrite::Structured,
                None => ExecWrite::Unstructured,
            };
            writes.insert(index, kind);
        }
    }
    writes
}

fn wakes(instruction: &Instruction) -> bool {
    matches!(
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
    )
}

/// Whether it starts or ends whole-wave code, if it does either.
fn strictness(instruction: &Instruction) -> Option<bool> {
    match instruction.opcode()? {
        O::ENTER_STRICT_WWM | O::ENTER_STRICT_WQM => Some(true),
        O::EXIT_STRICT_WWM | O::EXIT_STRICT_WQM => Some(false),
        _ => None,
    }
}

/// Whether the allocator put it there, and it touches active threads only.
fn is_masked_insertion(case: &Case, row: Row) -> bool {
    row.is_inserted()
        && row.output().is_some_and(|index| {
            let instruction = &case.output.instructions()[index];
            runs_on_vectors(case.output, instruction)
                && !matches!(addition(instruction), Some(Addition::Lane { .. }))
        })
}

/// Threads sleep from a terminator to a prologue. Where one `S_OR` ends two nested regions, or an
/// edge was split, whole blocks lie between the two.
fn check_wakes(
    case: &Case,
    alignment: &Alignment,
    writes: &FxHashMap<usize, ExecWrite>,
) -> Result<(), Fault> {
    let input = case.input;
    let is_wake = |index: &usize| writes.get(index) == Some(&ExecWrite::Structured);
    // For each block, the write of exec that ends its prologue, or whether sleepers pass through.
    let mut ends = vec![None; input.blocks().len()];
    let mut is_passable = vec![false; input.blocks().len()];
    for id in input.block_ids() {
        let is_scalar = |index: &usize| !runs_on_vectors(input, &input.instructions()[*index]);
        let all = input.block(id).instructions();
        let scalar = all.start..all.start + all.clone().take_while(is_scalar).count();
        let mut wakers = scalar.clone().filter(|index| wakes(&input.instructions()[*index]));
        ends[id.index()] = wakers.rfind(is_wake);
        is_passable[id.index()] = scalar == all && ends[id.index()].is_none();
    }
    let targets = input.block_ids().flat_map(|id| sleeping_edges(input, id, writes)).collect();
    let is_after_sleep = spread(targets, &is_passable, |id| {
        input.block(id).successors().iter().map(|next| next.block).collect()
    });
    let sources = input.block_ids().filter(|id| ends[id.index()].is_some());
    let sources = sources.flat_map(|id| case.flow.predecessors(id)).copied().collect();
    let is_before_wake = spread(sources, &is_passable, |id| case.flow.predecessors(id).to_vec());

    for id in input.block_ids() {
        let (rows, index) = (alignment.of(id), id.index());
        let is_end = |row: &Row| matches!(row, Row::Kept { .. }) && row.input() == ends[index];
        let asleep = match ends[index] {
            Some(_) => rows.iter().position(is_end).unwrap_or(0),
            None if is_after_sleep[index] && is_before_wake[index] => rows.len(),
            None => 0,
        };
        let missed = rows[..asleep].iter().find(|row| is_masked_insertion(case, **row));
        if let Some(index) = missed.and_then(|row| row.output()) {
            return Err(case.fault(Rule::Exec, index, "misses threads that have yet to wake"));
        }
    }
    Ok(())
}

/// The successors that the wave goes to when the block's terminators leave no thread active.
fn sleeping_edges(
    input: &Function,
    id: BlockId,
    writes: &FxHashMap<usize, ExecWrite>,
) -> Vec<BlockId> {
    let code = input.instructions();
    let is_terminator = |index: &usize| code[*index].has(OpcodeFlags::TERMINATOR);
    let mut terminators = input.block(id).instructions().rev().take_while(is_terminator);
    let narrows =
        |index| writes.get(&index) == Some(&ExecWrite::Structured) && !wakes(&code[index]);
    if !terminators.clone().any(narrows) {
        return Vec::new();
    }
    let branch = terminators.find_map(|index| {
        let is_taken = match code[index].opcode()? {
            O::S_CBRANCH_EXECZ | O::SI_IF | O::SI_ELSE => true,
            O::S_CBRANCH_EXECNZ | O::SI_LOOP | O::SI_WATERFALL_LOOP => false,
            _ => return None,
        };
        code[index].operands().iter().find_map(|operand| match operand.kind {
            OperandKind::Block(number) => Some((input.block_numbered(number)?, is_taken)),
            _ => None,
        })
    });
    let successors = input.block(id).successors().iter().map(|next| next.block);
    successors
        .filter(|next| branch.is_none_or(|(to, is_taken)| (*next == to) == is_taken))
        .collect()
}

/// The passable blocks that `pending` reaches through others of their kind.
fn spread(
    mut pending: Vec<BlockId>,
    is_passable: &[bool],
    neighbours: impl Fn(BlockId) -> Vec<BlockId>,
) -> Vec<bool> {
    let mut is_reached = vec![false; is_passable.len()];
    while let Some(id) = pending.pop() {
        if is_passable[id.index()] && !std::mem::replace(&mut is_reached[id.index()], true) {
            pending.extend(neighbours(id));
        }
    }
    is_reached
}

fn check_whole_wave(
    case: &Case,
    alignment: &Alignment,
    registers: &Registers,
) -> Result<(), Fault> {
    let (input, output) = (case.input, case.output);
    let mut whole_wave_values = FxHashSet::<VirtualId>::default();
    let mut holds_sgprs = Set::default();
    for id in input.block_ids() {
        let mut is_strict = false;
        for &row in alignment.of(id) {
            if is_strict && is_masked_insertion(case, row) {
                let index = row.output().unwrap_or_default();
                return Err(case.fault(Rule::Exec, index, "was added to whole-wave code"));
            }
            if let Row::Added { output: index } = row
                && let Some(Addition::Lane { vgpr, .. }) =
                    addition(&output.instructions()[index as usize])
            {
                holds_sgprs.add(vgpr);
                if !registers.whole_wave.covers(vgpr) {
                    let problem = format!("needs ${vgpr} to be in wwmReservedRegs");
                    return Err(case.fault(Rule::Exec, index as usize, problem));
                }
            }
            let Some(index) = row.input().filter(|_| !row.is_inserted()) else { continue };
            let before = &input.instructions()[index];
            is_strict = strictness(before).unwrap_or(is_strict);
            for def in defs(before).filter(|def| is_strict && is_vector(input, def.register)) {
                whole_wave_values.extend(def.as_virtual());
                let is_free =
                    before.is(O::COPY) || matches!(transfer(before), Some(Transfer::Marker));
                if row.output().is_none() && !is_free {
                    return Err(fault_in(input, Rule::Exec, index, "is lost from whole-wave code"));
                }
            }
        }
    }
    if whole_wave_values.is_empty() && registers.whole_wave == Set::default() {
        return Ok(());
    }

    for &row in &alignment.rows {
        let Some(index) = row.output() else { continue };
        let after = &output.instructions()[index];
        let before = row.input().map(|index| &input.instructions()[index]);
        let is_lane_access = before.is_none()
            && (after.is(O::IMPLICIT_DEF)
                || matches!(addition(after), Some(Addition::Lane { .. })));
        for (position, operand) in after.registers().filter(|_| !is_lane_access) {
            let Some(register) = operand.as_physical().filter(|found| is_vector_file(found.file()))
            else {
                continue;
            };
            let old =
                before.and_then(|before| before.operands()[position].as_register()?.as_virtual());
            let is_whole_wave = old.is_some_and(|id| whole_wave_values.contains(&id));
            let problem = if holds_sgprs.overlaps(register) && !operand.is_undef() {
                "which holds spilled SGPRs"
            } else if !operand.is_def() {
                continue;
            } else if is_whole_wave && !registers.whole_wave.covers(register) {
                "which holds a whole-wave value but is not in wwmReservedRegs"
            } else if !is_whole_wave && registers.whole_wave.overlaps(register) {
                "which is kept for whole-wave values"
            } else {
                continue;
            };
            return Err(case.fault(Rule::Exec, index, format!("uses ${register}, {problem}")));
        }
    }
    Ok(())
}

/// Threads leave a divergent loop in different rounds, each with the vector result of its own last
/// round. An SGPR only has the value of the wave's last round, so it cannot give that result again.
fn check_repeats(
    case: &Case,
    alignment: &Alignment,
    writes: &FxHashMap<usize, ExecWrite>,
) -> Result<(), Fault> {
    let input = case.input;
    let scalar_sources = |instruction| {
        let sources = reads(instruction).filter(|read| !is_exec(read)).map(|read| read.register);
        sources.filter(|&source| !is_vector(input, source)).map(widest)
    };
    let mut facts = None;
    for &row in alignment.rows.iter().filter(|_| !writes.is_empty()) {
        let Row::Repeated { input: origin, output: index } = row else { continue };
        let before = &input.instructions()[origin as usize];
        if !runs_on_vectors(input, before) || scalar_sources(before).next().is_none() {
            continue;
        }
        let (loops, written) = facts.get_or_insert_with(|| written_in_loops(case));
        let block = case.output.block_of(index as usize);
        let mut left = around(loops, input.block_of(origin as usize))
            .take_while(|&id| !loops.contains(id, block));
        if left.any(|id| {
            written.contains(&(id, widest(PhysicalRegister::EXEC.into())))
                && scalar_sources(before).any(|source| written.contains(&(id, source)))
        }) {
            let problem = "is repeated after a divergent loop that changes its scalar source";
            return Err(case.fault(Rule::Exec, index as usize, problem));
        }
    }
    Ok(())
}

fn written_in_loops(case: &Case) -> (Loops, FxHashSet<(LoopId, Register)>) {
    let loops = Loops::new(case.input, &case.flow);
    let mut written = FxHashSet::default();
    for block in case.input.block_ids() {
        let all = case.input.instructions_of(block).iter().flat_map(defs);
        for def in all.filter(|def| !is_vector(case.input, def.register)) {
            // The outer loops have it already if this one does.
            around(&loops, block).all(|id| written.insert((id, widest(def.register))));
        }
    }
    (loops, written)
}

fn around(loops: &Loops, block: BlockId) -> impl Iterator<Item = LoopId> {
    std::iter::successors(loops.innermost(block), |&id| loops.get(id).parent)
}

/// One name for all physical registers that could overlap.
fn widest(register: Register) -> Register {
    let Register::Physical(register) = register else { return register };
    let pair = [PhysicalRegister::EXEC, PhysicalRegister::VCC].into_iter();
    let named = pair.chain([PhysicalRegister::M0, PhysicalRegister::SCC, PhysicalRegister::MODE]);
    let mut named = named.filter(|known| known.overlaps(register));
    named.next().unwrap_or(PhysicalRegister::new(register.file(), 0, 1)).into()
}
