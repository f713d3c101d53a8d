//! The allocator, the checker and the interpreter against each other, on generated functions.
//! `SEEDS=1000..9000` runs other and more of them.

use std::ops::Range;

use fastrand::Rng;
use mirscope_amdgpu::PhysicalRegister;
use mirscope_mir::{Function, Instruction, Operand, Register};

use super::interpreter::{agrees, run};
use crate::Options;
use crate::regalloc::checker::check;
use crate::regalloc::generator::generate;
use crate::regalloc::{Allocation, allocate};

#[test]
fn allocations_pass_the_checker_and_compute_what_their_inputs_do() {
    let seeds = seeds(0..150);
    let (mut allocated, mut spilling, mut failures) = (0, 0, Vec::new());
    for seed in seeds.clone() {
        match allocate_sample(seed) {
            Ok(None) => {}
            Ok(Some(case)) => {
                allocated += 1;
                spilling += usize::from(!case.output.stack().is_empty());
                if case.is_right(&case.output) == Some(false) {
                    failures.push(format!("seed {seed}: the checker passed a wrong allocation"));
                }
            }
            Err(problem) => failures.push(format!("seed {seed}: {problem}")),
        }
    }
    println!("{allocated} of {} were allocated, {spilling} with scratch", seeds.clone().count());
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert!(
        allocated * 4 > seeds.count() * 3 && spilling * 5 > allocated,
        "the samples are too easy or too hard"
    );
}

#[test]
fn the_checker_rejects_every_mutant_that_computes_something_else() {
    let (mut mutants, mut wrong) = (0, 0);
    for seed in seeds(0..30) {
        let Ok(Some(case)) = allocate_sample(seed) else { continue };
        let mut random = Rng::with_seed(seed);
        for round in 0..16 {
            let (mutant, origins) = mutate(&case, &mut random);
            let verdict = check(&case.allocation.lowered, &mutant, &origins, &case.options);
            let is_wrong = case.is_right(&mutant) == Some(false);
            assert!(verdict.is_err() || !is_wrong, "seed {seed}, mutant {round}");
            mutants += 1;
            wrong += usize::from(is_wrong);
        }
    }
    println!("{wrong} of {mutants} mutants computed something else");
    assert!(wrong * 5 > mutants, "the interpreter notices too few of the mutations");
}

struct Case {
    input: Function,
    output: Function,
    allocation: Allocation,
    options: Options,
}

impl Case {
    /// `None` if the input itself runs too long.
    fn is_right(&self, output: &Function) -> Option<bool> {
        let verdicts = (0..2).filter_map(|seed| {
            let expected = run(&self.input, seed)?;
            // Spills use up the fuel sooner.
            (expected.len() < 4000)
                .then(|| run(output, seed).is_some_and(|actual| agrees(&expected, &actual)))
        });
        verdicts.reduce(|first, second| first && second)
    }
}

fn seeds(default: Range<u64>) -> Range<u64> {
    let Ok(text) = std::env::var("SEEDS") else { return default };
    let (start, end) = text.split_once("..").expect("SEEDS=START..END");
    start.parse().unwrap()..end.parse().unwrap()
}

/// `None` if the limits are too tight for some instruction.
fn allocate_sample(seed: u64) -> Result<Option<Case>, String> {
    // A few are long enough for values to pass dozens of loops.
    let sample = generate(seed, if seed % 150 == 149 { 400 } else { 10 + (seed % 50) as u32 });
    let input = mirscope_mir::read(sample.text.as_str()).functions.remove(0);
    assert!(input.diagnostics().is_empty(), "seed {seed}: {:?}", input.diagnostics());
    let mut output = input.clone();
    match allocate(&mut output, &sample.options) {
        Ok(allocation) => Ok(Some(Case { input, output, allocation, options: sample.options })),
        Err(error) if error.advice.starts_with("Raise") => Ok(None),
        Err(error) => Err(format!("line {}: {}", error.line, error.problem)),
    }
}

/// Makes one of the mistakes that an allocator can make, mostly in what it inserted. Flags and
/// live-ins are made generous, so that they do not give the mistake away.
fn mutate(case: &Case, random: &mut Rng) -> (Function, Vec<Option<u32>>) {
    let mut mutant = case.output.clone();
    let mut origins = case.allocation.origins.iter().copied();
    let pair = |block: Vec<Instruction>| block.into_iter().zip(origins.by_ref()).collect();
    let mut code: Vec<Vec<_>> = mutant.take_code().into_iter().map(pair).collect();
    let sites = code
        .iter()
        .enumerate()
        .flat_map(|(block, code)| (0..code.len()).map(move |at| (block, at)));
    let (inserted, kept): (Vec<_>, Vec<_>) =
        sites.partition(|&(block, at)| code[block][at].1.is_none());
    let (block, at) =
        random.choice(inserted).filter(|_| random.u8(..4) > 0).or(random.choice(kept)).unwrap();
    match random.u8(..5) {
        0 => _ = code[block].remove(at),
        1 | 2 => {
            let moved = code[block].remove(at);
            let block = (block + random.usize(..3)).saturating_sub(1).min(code.len() - 1);
            let last = code[block].len();
            let places = [0, at.saturating_sub(2), at + 2, last.saturating_sub(2), last];
            code[block].insert(random.choice(places).unwrap().min(last), moved);
        }
        _ => {
            let operands =
                code[block][at].0.operands_mut().iter_mut().filter_map(Operand::as_register_mut);
            if let Some(operand) =
                random.choice(operands.filter(|found| !found.is_implicit()).collect::<Vec<_>>())
                && let Register::Physical(old) = operand.register
                && old.file() <= mirscope_amdgpu::RegisterFile::Agpr
            {
                operand.register =
                    PhysicalRegister::new(old.file(), old.index() ^ 2, old.count()).into();
            }
        }
    }
    let origins = code.iter().flatten().map(|(_, origin)| *origin).collect();
    mutant.set_code(
        code.into_iter().map(|block| block.into_iter().map(|(found, _)| found).collect()).collect(),
    );
    make_everything_live(&mut mutant);
    (mutant, origins)
}

fn make_everything_live(function: &mut Function) {
    let mut named = std::collections::BTreeSet::new();
    for index in 0..function.instructions().len() {
        for operand in function
            .instruction_mut(index)
            .operands_mut()
            .iter_mut()
            .filter_map(Operand::as_register_mut)
        {
            operand.flags -=
                mirscope_mir::RegisterFlags::KILLED | mirscope_mir::RegisterFlags::DEAD;
            named.extend(operand.as_physical());
        }
    }
    for block in function.block_ids() {
        function
            .block_mut(block)
            .set_live_ins(named.iter().map(|&register| register.into()).collect());
    }
}
