//! Runs one of our passes and llc's counterpart on the same text, and compares what they give.

use std::collections::HashMap;
use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};
use mirscope_amdgpu::Subtarget;
use mirscope_passes::{Options, Pass, RemarkKind};
use regex::{Captures, Regex};

use crate::llc;

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Target {
    gpu: String,
    features: String,
}

#[derive(Default)]
pub struct Tally {
    pub functions: usize,
    pub remarks: usize,
    pub changes: usize,
    pub differences: Vec<String>,
    pub skipped: Vec<String>,
}

pub fn with_llc(pass: Pass, target: &Target, name: &str, text: &str) -> Result<Tally> {
    let place = format!("{name} on {target:?}");
    // llc cannot read all that it writes, and our printer mends that.
    let input = mirscope_mir::read(text).print();
    let theirs = target.run_llc(counterpart(pass), &input).context(place.clone())?;
    let (ours, mut tally) =
        run_ours(pass, target, &Options::new(target.subtarget()?), text).context(place.clone())?;

    let [inputs, ours, theirs] = [&input, &ours, &theirs].map(|text| bodies(text));
    ensure!(ours.len() == theirs.len(), "{place}: the numbers of functions differ");
    for ((input, ours), theirs) in inputs.iter().zip(ours).zip(theirs) {
        let (ours, theirs) = (renumbered(ours), renumbered(theirs));
        if ours != theirs {
            let (ours, theirs) =
                ours.lines().zip(theirs.lines()).find(|(a, b)| a != b).unwrap_or_default();
            let input = if input.lines().count() < 100 { input } else { "" };
            tally.differences.push(format!("{place}:{input}\nours: {ours}\nllc:  {theirs}"));
        }
    }
    Ok(tally)
}

/// Our result as llc prints it, after its verifier has accepted it.
pub fn run_ours(
    pass: Pass,
    target: &Target,
    options: &Options,
    text: &str,
) -> Result<(String, Tally)> {
    let mut module = mirscope_mir::read(text);
    let mut tally = Tally { functions: module.functions.len(), ..Tally::default() };
    for function in &mut module.functions {
        let remarks = mirscope_passes::run(&[pass], function, options)?.remarks;
        tally.remarks += remarks.len();
        tally.changes += remarks.iter().filter(|remark| remark.kind == RemarkKind::Changed).count();
    }
    Ok((target.run_llc("none", &module.print()).context("llc rejects our result")?, tally))
}

impl Target {
    pub fn new(gpu: &str, features: &str) -> Self {
        Self { gpu: gpu.to_owned(), features: features.to_owned() }
    }

    pub fn subtarget(&self) -> Result<Subtarget> {
        Ok(Subtarget::new(self.gpu.parse()?, &self.features))
    }

    pub fn accepts(&self, pass: Pass, input: &str) -> bool {
        self.subtarget().is_ok() && self.run_llc(counterpart(pass), input).is_ok()
    }

    fn run_llc(&self, pass: &str, input: &str) -> Result<String> {
        let options = [format!("-mattr={}", self.features), format!("-run-pass={pass}")];
        let always = ["-x=mir", "-verify-machineinstrs"].map(str::to_owned);
        let output =
            llc::run(llc::target_options(&self.gpu).iter().chain(&options).chain(&always), input)?;
        ensure!(output.succeeded, "{}", output.stderr);
        Ok(output.stdout)
    }
}

impl std::iter::Sum for Tally {
    fn sum<Tallies: Iterator<Item = Self>>(tallies: Tallies) -> Self {
        tallies.fold(Self::default(), |sum, next| Self {
            functions: sum.functions + next.functions,
            remarks: sum.remarks + next.remarks,
            changes: sum.changes + next.changes,
            differences: [sum.differences, next.differences].concat(),
            skipped: [sum.skipped, next.skipped].concat(),
        })
    }
}

fn counterpart(pass: Pass) -> &'static str {
    if pass == Pass::MacFold { "twoaddressinstruction" } else { "instruction-select" }
}

fn bodies(text: &str) -> Vec<&str> {
    let starts = text.split("\nbody:").skip(1);
    starts.map(|rest| rest.split_once("\n...").map_or(rest, |(body, _)| body)).collect()
}

/// Numbers virtual registers, and the addresses that llc prints for unnamed metadata, in the order
/// of their first mention.
fn renumbered(body: &str) -> String {
    static VIRTUAL: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"%\d+|<0x[0-9a-f]+>").unwrap());
    let mut numbers = HashMap::new();
    let renumber = |found: &Captures| {
        let next = numbers.len();
        format!("%{}", numbers.entry(found[0].to_owned()).or_insert(next))
    };
    VIRTUAL.replace_all(body, renumber).into_owned()
}
