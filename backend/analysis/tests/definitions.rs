//! Holds the fast analyses to their definitions, worked out by brute force on random functions.

use std::collections::HashSet;

use mirscope_amdgpu::WaveSize;
use mirscope_analysis::{Analysis, LoopId, Point};
use mirscope_mir::{BlockId, Function, VirtualId, read_body};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const PARTS: [(&str, u8); 5] = [
    ("", 0b1111),
    (".sub0", 0b0001),
    (".sub3", 0b1000),
    (".sub0_sub1", 0b0011),
    (".sub1_sub2", 0b0110),
];

/// One read and one write of parts of three registers of four dwords.
#[derive(Clone, Debug)]
struct Step {
    read: (usize, usize),
    write: (usize, usize),
    is_undef: bool,
}

type Program = Vec<(Vec<Step>, Vec<usize>)>;

fn programs() -> impl Strategy<Value = Program> {
    prop_oneof![tangled(), mostly_straight()]
}

fn steps(registers: BoxedStrategy<usize>) -> impl Strategy<Value = Vec<Step>> + Clone {
    let part = (registers, 0..PARTS.len());
    let step = (part.clone(), part, any::<bool>());
    prop::collection::vec(
        step.prop_map(|(read, write, is_undef)| Step { read, write, is_undef }),
        1..4,
    )
}

fn tangled() -> impl Strategy<Value = Program> {
    (1..8_usize).prop_flat_map(move |blocks| {
        let block = (steps((0..3_usize).boxed()), prop::collection::vec(0..blocks, 0..3));
        prop::collection::vec(block, blocks)
    })
}

/// With stretches that do not name two of the registers, which the solver crosses in one step.
fn mostly_straight() -> impl Strategy<Value = Program> {
    let registers = prop_oneof![5 => Just(0), 1 => 1..3_usize].boxed();
    let jump = prop::option::weighted(0.3, -2..4_isize);
    let blocks = prop::collection::vec((steps(registers), prop::bool::weighted(0.93), jump), 4..12);
    blocks.prop_map(|blocks| {
        let count = blocks.len();
        let connect = |(index, (steps, falls_through, jump)): (usize, (_, bool, Option<isize>))| {
            let distances = falls_through.then_some(1).into_iter().chain(jump);
            let successors = distances.filter_map(|distance| index.checked_add_signed(distance));
            (steps, successors.filter(|successor| *successor < count).collect())
        };
        blocks.into_iter().enumerate().map(connect).collect()
    })
}

fn build(program: &Program) -> Function {
    // The last block writes a part of each register, so that none is taken to come from outside.
    let mut body = String::new();
    for (number, (steps, successors)) in program.iter().enumerate() {
        let successors: Vec<_> = successors.iter().map(|next| format!("%bb.{next}")).collect();
        body += &format!("bb.{number}:\nsuccessors: {}\n", successors.join(", "));
        for Step { read, write, is_undef } in steps {
            let undef = if *is_undef { "undef " } else { "" };
            body += &format!(
                "{undef}%{}{}:vreg_128 = COPY %{}{}\n",
                write.0, PARTS[write.1].0, read.0, PARTS[read.1].0
            );
        }
    }
    read_body(
        &(body + "bb.99:\n%0.sub0:vreg_128, %1.sub0:vreg_128, %2.sub0:vreg_128 = IMPLICIT_DEF"),
    )
    .functions
    .remove(0)
}

/// Whether a walk from `start` along `next` finds a node that `judge` accepts before it rejects.
fn search<T: Copy + Eq + std::hash::Hash>(
    start: Vec<T>,
    next: impl Fn(T) -> Vec<T>,
    judge: impl Fn(T) -> Option<bool>,
) -> bool {
    let (mut pending, mut seen) = (start, HashSet::new());
    while let Some(node) = pending.pop() {
        match judge(node) {
            Some(true) => return true,
            None if seen.insert(node) => pending.extend(next(node)),
            _ => {}
        }
    }
    false
}

fn is_live_after(program: &Program, at: (usize, usize), register: usize, dword: u8) -> bool {
    let touches =
        |(found, part): (usize, usize)| found == register && PARTS[part].1 >> dword & 1 == 1;
    let loses = |step: &Step| touches(step.write) || (step.is_undef && step.write.0 == register);
    let step = |(block, index): (usize, usize)| &program[block].0[index];
    let later = |(block, index): (usize, usize)| match index + 1 < program[block].0.len() {
        true => vec![(block, index + 1)],
        false => program[block].1.iter().map(|next| (*next, 0)).collect(),
    };
    let earlier = |(block, index): (usize, usize)| match index {
        0 => (0..program.len())
            .filter(|from| program[*from].1.contains(&block))
            .map(|from| (from, program[from].0.len() - 1))
            .collect(),
        _ => vec![(block, index - 1)],
    };
    search(later(at), later, |at| {
        if touches(step(at).read) { Some(true) } else { loses(step(at)).then_some(false) }
    }) && search(vec![at], earlier, |at| loses(step(at)).then(|| touches(step(at).write)))
}

fn reaches(program: &Program, from: usize, to: usize, avoiding: Option<usize>) -> bool {
    search(
        vec![from],
        |block| program[block].1.clone(),
        |block| if Some(block) == avoiding { Some(false) } else { (block == to).then_some(true) },
    )
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(2), cases: 800, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_lane_is_live_between_a_write_and_a_read_of_it(program in programs()) {
        let function = build(&program);
        let analysis = Analysis::new(&function, WaveSize::Wave64);
        let places = program.iter().enumerate().flat_map(|(block, (steps, _))| (0..steps.len()).map(move |index| (block, index)));
        for (instruction, at) in places.enumerate() {
            let mut total = 0;
            for id in (0..3).map(VirtualId) {
                let register = function.virtual_name(id)[1..].parse().unwrap();
                let dwords = (0..4).filter(|dword| is_live_after(&program, at, register, *dword));
                let expected = dwords.fold(0_u64, |lanes, dword| lanes | 0b11 << (2 * dword));
                prop_assert_eq!(analysis.liveness.lanes_at(id.into(), Point::after(instruction)), expected);
                total += expected.count_ones() / 2;
            }
            prop_assert_eq!(analysis.pressure.virtual_after()[instruction].vgpr_only, total);
        }
    }

    #[test]
    fn a_loop_is_what_reaches_a_back_edge_without_passing_its_header(program in programs()) {
        let analysis = Analysis::new(&build(&program), WaveSize::Wave64);
        let blocks: Vec<_> = (0..program.len()).filter(|block| reaches(&program, 0, *block, None)).collect();
        let dominates = |header, block| !reaches(&program, 0, block, Some(header));
        let mut depths = vec![0; program.len()];
        for &header in &blocks {
            let latches: Vec<_> = blocks.iter().filter(|latch| program[**latch].1.contains(&header) && dominates(header, **latch)).collect();
            let found = analysis.loops.all().iter().position(|found| found.header.index() == header);
            prop_assert_eq!(found.is_some(), !latches.is_empty());
            for &block in &blocks {
                prop_assert_eq!(analysis.flow.dominates(BlockId(header as u32), BlockId(block as u32)), dominates(header, block));
                let Some(id) = found else { continue };
                let is_inside = block == header || latches.iter().any(|latch| reaches(&program, block, **latch, Some(header)));
                prop_assert_eq!(analysis.loops.contains(LoopId(id as u32), BlockId(block as u32)), is_inside);
                depths[block] += u32::from(is_inside);
            }
        }
        for &block in &blocks {
            prop_assert_eq!(analysis.loops.depth(BlockId(block as u32)), depths[block]);
        }
    }
}
