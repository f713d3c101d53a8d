//! Allocates the three families in turn. Each takes its registers before the next one starts.

use mirscope_amdgpu::{OpcodeFlags, RegisterCounts, RegisterFile};
use mirscope_mir::Function;

use super::gather::{Input, gather};
use super::graph::Graph;
use super::impossible::Impossible;
use super::journal::Journal;
use super::machine::{Machine, preserved};
use super::problem::{Family, Place, Problem};
use super::register_set::{RegisterSet, VCC};
use super::rewrite::Edits;
use super::round::{Solution, solve};
use super::{content, cut, files};

/// How many occupancy steps are tried without spilling before the whole budget is used.
const STEPS_TRIED: usize = 3;

pub fn allocate_families(
    input: Input,
    machine: &mut Machine,
    aims_higher: bool,
    journal: &mut Journal,
) -> Result<Edits, Impossible> {
    let Input { function, exec, .. } = input;
    let mut edits = Edits::new(function);

    let problem = gather(input, machine, Family::Scalar);
    let graph = build(&problem);
    let supply = machine.supply(RegisterFile::Sgpr, [machine.limits.sgpr, 0]);
    let solution =
        solve(&graph, supply, false).map_err(|stuck| Impossible::new(&graph, supply, stuck))?;
    edits.add(function, &solution);
    journal.add(&solution);
    let written = written_registers(function, RegisterFile::Sgpr) | taken(&solution, Place::Main);
    edits.save_for_caller(
        written & machine.callee_saved(RegisterFile::Sgpr),
        solution.transfers.slot_count,
    );
    let sgprs = count(taken(&solution, Place::Main) & RegisterSet::below(VCC.into()));

    let most_vgprs = machine.divide(machine.vector_limit, [1, 0])[0];
    let unnamed = machine.usable(RegisterFile::Vgpr, most_vgprs)
        & !named_registers(function, RegisterFile::Vgpr);
    let holders = edits.sgpr_slots.div_ceil(machine.subtarget.wave_size.lanes()) as usize;
    if holders > 0 {
        let safe = unnamed & !clobbered_registers(function, RegisterFile::Vgpr);
        edits.sgpr_holders = safe.iter().take(holders).collect();
        if edits.sgpr_holders.len() < holders {
            return Err(Impossible::NoHolder { sgprs: edits.sgpr_slots, vgprs: most_vgprs });
        }
        edits.whole_wave = edits.sgpr_holders.iter().copied().collect();
    }
    if exec.whole_wave.contains(&true) {
        let problem = gather(input, machine, Family::WholeWave);
        let graph = build(&problem);
        let mut supply = machine.supply(RegisterFile::Vgpr, [most_vgprs, 0]);
        supply.allowed[0] = unnamed & !edits.whole_wave;
        let solution =
            solve(&graph, supply, false).map_err(|stuck| Impossible::new(&graph, supply, stuck))?;
        edits.add(function, &solution);
        journal.add(&solution);
        edits.whole_wave |= taken(&solution, Place::Main);
    }
    machine.reserve(RegisterFile::Vgpr, edits.whole_wave);

    let problem = gather(input, machine, Family::Vector);
    let mut graph = build(&problem);
    files::choose(&mut graph, &machine.subtarget, [machine.limits.vgpr, machine.limits.agpr]);
    let (solution, counts) =
        solve_vectors(&graph, machine, aims_higher.then_some(sgprs), edits.whole_wave)?;
    edits.add(function, &solution);
    journal.add(&solution);
    journal.add_budget(&graph, machine, counts);
    Ok(edits)
}

fn build<'a>(problem: &'a Problem<'a>) -> Graph<'a> {
    let mut graph = cut::cut(problem);
    content::complete(&mut graph);
    graph
}

/// With `sgprs` given, it first tries the occupancy steps that the peak fits into.
fn solve_vectors<'a>(
    graph: &Graph<'a>,
    machine: &Machine,
    sgprs: Option<u32>,
    whole_wave: RegisterSet,
) -> Result<(Solution<'a>, [u32; 2]), Impossible> {
    let can_swap = machine.subtarget.gpu.generation() >= mirscope_amdgpu::Generation::Gfx9;
    let attempt = |counts| {
        let supply = machine.supply(RegisterFile::Vgpr, counts);
        let solution = solve(graph, supply, can_swap)
            .map_err(|stuck| Impossible::new(graph, supply, stuck))?;
        Ok((solution, counts))
    };
    let named = |file| {
        count(
            graph
                .nodes
                .iter()
                .filter(|node| node.place == file)
                .filter_map(|node| node.register)
                .collect(),
        )
    };
    let [vgprs, agprs] = graph.peaks();
    let vgprs = (vgprs + whole_wave.len()).max(count(whole_wave));
    let peaks = [vgprs.max(named(Place::Main)), agprs.max(named(Place::Accumulator))];
    if let Some(sgpr) = sgprs {
        let sgpr = sgpr + machine.subtarget.extra_sgprs(true, false);
        let most_waves = machine.resources.waves(RegisterCounts { sgpr, vgpr: 0, agpr: 0 });
        let steps = machine.resources.steps();
        let useful = steps
            .iter()
            .position(|step| step.waves >= most_waves)
            .map_or(steps.len(), |last| last + 1);
        let totals = steps[..useful].iter().rev().map(|step| step.vector);
        let divided = totals
            .filter(|&total| total < machine.vector_limit)
            .map(|total| machine.divide(total, peaks));
        for counts in divided
            .filter(|counts| counts[0] >= peaks[0] && counts[1] >= peaks[1])
            .take(STEPS_TRIED)
        {
            if let Some(found) = attempt(counts).ok().filter(|(solution, _)| !solution.spills()) {
                return Ok(found);
            }
        }
    }
    // Matrix instructions may take their VGPR form if the AGPRs' share leaves too little.
    attempt(machine.divide(machine.vector_limit, peaks)).or_else(|impossible| {
        attempt(machine.divide(machine.vector_limit, [1, 0])).map_err(|_| impossible)
    })
}

fn count(registers: RegisterSet) -> u32 {
    registers.iter().last().map_or(0, |last| u32::from(last) + 1)
}

/// The registers of one file that `solution` gives to virtual lanes.
fn taken(solution: &Solution, file: Place) -> RegisterSet {
    let nodes = solution
        .graph
        .nodes
        .iter()
        .filter(|node| node.place == file && !solution.graph.is_physical(node));
    let moved = solution.moves.iter().filter_map(|each| match each.to {
        super::transfers::Spot::Register(place, register) if place == file => Some(register),
        _ => None,
    });
    nodes.filter_map(|node| node.register).chain(moved).collect()
}

fn named_registers(function: &Function, file: RegisterFile) -> RegisterSet {
    physical_registers(function, file, false)
}

/// A tail call leaves the function, so what it overwrites is the callee's concern.
fn clobbered_registers(function: &Function, file: RegisterFile) -> RegisterSet {
    use mirscope_mir::OperandKind::{CustomMask, Mask};
    let calls =
        function.instructions().iter().filter(|instruction| !instruction.has(OpcodeFlags::RETURN));
    let masks = calls
        .flat_map(|call| call.operands())
        .filter(|operand| matches!(operand.kind, Mask(_) | CustomMask));
    masks.fold(RegisterSet::EMPTY, |clobbered, mask| clobbered | !preserved(function, mask, file))
}

fn written_registers(function: &Function, file: RegisterFile) -> RegisterSet {
    physical_registers(function, file, true) | clobbered_registers(function, file)
}

fn physical_registers(function: &Function, file: RegisterFile, only_defs: bool) -> RegisterSet {
    let operands = function.instructions().iter().flat_map(|instruction| instruction.registers());
    let registers = operands
        .filter(|(_, operand)| operand.is_def() || !only_defs)
        .filter_map(|(_, o)| o.as_physical());
    registers
        .filter(|register| register.file() == file)
        .flat_map(|register| register.indices())
        .collect()
}
