//! Holds the readers, the analyses, the comparison and the explorer's data to near-linear growth.

pub mod texts;

use std::hint::black_box;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use mirscope_report::comparison::{Comparison, Matching};
use mirscope_report::explorer::{Chains, Explorer, Waits};
use mirscope_report::test_run::Request;
use mirscope_report::{Document, Report};

use self::texts::{Form, Shape};
use crate::timing;

/// For ten times the input.
pub const MOST_GROWTH: f64 = 15.0;

#[derive(clap::Args)]
pub struct Options {
    /// The instructions of the smaller input.
    #[arg(long, default_value_t = 10_000)]
    instructions: usize,
    /// Each figure is the least of this many runs.
    #[arg(long, default_value_t = 3)]
    runs: usize,
    /// By default, all.
    #[arg(long, value_delimiter = ',')]
    shape: Vec<Shape>,
    /// By default, all.
    #[arg(long, value_delimiter = ',')]
    form: Vec<Form>,
}

/// One measurement, which needs a process of its own for its peak of memory.
#[derive(clap::Args)]
pub struct Case {
    form: Form,
    shape: Shape,
    instructions: usize,
}

/// A step's CPU time in ms, and the most MiB that it and the steps before it have added.
type Cost = (String, [f64; 2]);

pub fn run(options: &Options) -> Result<()> {
    println!("| Form | Shape | Step | Larger, ms | Times | Larger, MiB | Times |");
    println!("| --- | --- | --- | ---: | ---: | ---: | ---: |");
    let mut misses = 0;
    for &form in chosen(&options.form) {
        for &shape in chosen(&options.shape) {
            let measure = |instructions| least(&Case { form, shape, instructions }, options.runs);
            let pairs = measure(options.instructions)?.into_iter();
            for ((step, small), (_, large)) in pairs.zip(measure(10 * options.instructions)?) {
                // Below a millisecond or a MiB, the figures are noise.
                let [time, memory] = [0, 1].map(|kind| large[kind] / small[kind].max(1.0));
                misses += usize::from(time.max(memory) > MOST_GROWTH);
                let [ms, mib] = large;
                println!(
                    "| {form:?} | {shape:?} | {step} | {ms:.0} | {time:.1} | {mib:.0} | {memory:.1} |"
                );
            }
        }
    }
    ensure!(misses == 0, "{misses} steps grow more than {MOST_GROWTH} times");
    Ok(())
}

pub fn measure(&Case { form, shape, instructions }: &Case) -> Result<()> {
    let [text, edited] = [false, true].map(|it| texts::write(form, shape, instructions, it));
    let (process, options) = (std::process::id(), mirscope_report::Options::default());
    let at_start = timing::reset_peak_memory()?;
    let mut last = timing::cpu_time(process)?;
    let mut done = |step: &str| {
        let ms = (timing::cpu_time(process)? - last).as_secs_f64() * 1e3;
        println!("{step} {ms} {}", timing::peak_memory_of(process)? - at_start);
        timing::cpu_time(process).map(|now| last = now)
    };

    let document = Document::read("old", text.clone());
    ensure!(document.unreadable().is_none(), "{:?}", document.unreadable());
    black_box(document.expected());
    done("read")?;
    let report = Report { files: vec![document.summary_with(document.expected(), &options)] };
    black_box((serde_json::to_vec(&report)?, report.to_text()));
    drop(report);
    done("summary")?;
    if form == Form::Test {
        black_box(document.test(&Request::default()));
        return done("test");
    } else if !matches!(form, Form::Mir | Form::Assembly) {
        return Ok(());
    }
    for index in 0..document.functions().len() {
        let analyzed = document.analyze(index, &options);
        black_box(serde_json::to_vec(&Explorer::new(&analyzed, &[]))?);
        black_box(serde_json::to_vec(&(Chains::new(&analyzed), Waits::new(&analyzed)))?);
    }
    done("explorer")?;
    let newer = Document::read("new", edited);
    for index in 0..document.functions().len() {
        let versions = [&document, &newer].map(|it| it.analyze(index, &options));
        let comparison = Comparison::new(versions.each_ref(), Matching::Structure, &[]);
        black_box(serde_json::to_vec(&comparison)?);
    }
    done("comparison")
}

fn chosen<T: ValueEnum>(given: &[T]) -> &[T] {
    if given.is_empty() { T::value_variants() } else { given }
}

fn least(case: &Case, runs: usize) -> Result<Vec<Cost>> {
    let mut least = measure_apart(case)?;
    for _ in 1..runs {
        for ((_, least), (_, cost)) in least.iter_mut().zip(measure_apart(case)?) {
            *least = [0, 1].map(|kind| least[kind].min(cost[kind]));
        }
    }
    Ok(least)
}

fn measure_apart(case: &Case) -> Result<Vec<Cost>> {
    let names = [case.form.to_possible_value(), case.shape.to_possible_value()];
    let output = Command::new(std::env::current_exe()?)
        .arg("growth-case")
        .args(names.iter().flatten().map(|name| name.get_name()))
        .arg(case.instructions.to_string())
        .env("RAYON_NUM_THREADS", "1")
        .output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let cost = |line: &str| {
        let [step, ms, mib] = line.split(' ').collect::<Vec<_>>()[..] else { return None };
        Some((step.to_owned(), [ms.parse().ok()?, mib.parse().ok()?]))
    };
    String::from_utf8(output.stdout)?.lines().map(cost).collect::<Option<_>>().context("no figures")
}
