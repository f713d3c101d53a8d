//! Holds our FileCheck to the verdicts of LLVM 22's.

mod damage;
mod own_tests;
mod patterns;

use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use anyhow::{Context, Result, ensure};
use mirscope_lit::filecheck::{self, Verdict};
use mirscope_lit::{Configuration, configurations, run_lines};
use rayon::prelude::*;

use crate::{files, llc};

pub use own_tests::{StandIn, stand_in};

#[derive(clap::Args)]
pub struct Options {
    /// Folders of LLVM's CodeGen tests, whose checks are held to llc's output and damaged copies.
    #[arg(long)]
    tests: Vec<PathBuf>,
    /// Take only every Nth test, and its first configuration. 1 takes all of both.
    #[arg(long, default_value_t = 25)]
    every: usize,
    /// The damaged copies of each output.
    #[arg(long, default_value_t = 4)]
    damaged: usize,
    /// LLVM's test/FileCheck. Its RUN lines go to a shell, so give only a folder that you trust.
    #[arg(long)]
    own_tests: Option<PathBuf>,
    /// How many random tests to generate.
    #[arg(long, default_value_t = 500)]
    random: u64,
}

/// What the two made of one test and one output.
struct Comparison {
    is_passed: bool,
    difference: Option<String>,
}

pub fn run(options: &Options) -> Result<()> {
    let random = (0..options.random).into_par_iter().map(patterns::compare_one);
    let mut groups = vec![("random tests", random.collect::<Result<Vec<_>>>()?)];
    if let Some(folder) = &options.own_tests {
        groups.push(("calls in FileCheck's own tests", own_tests::compare(folder)?));
    }
    let mut tests = Vec::new();
    for folder in &options.tests {
        tests.extend([files::under(folder, "mir")?, files::under(folder, "ll")?].concat());
    }
    let sample: Vec<_> = tests.iter().step_by(options.every).collect();
    let results = sample.par_iter().map(|path| compare_test(path, options));
    let (mut real, mut damaged) = (Vec::new(), Vec::new());
    for comparisons in results.collect::<Result<Vec<_>>>()?.into_iter().flatten() {
        let mut comparisons = comparisons.into_iter();
        real.extend(comparisons.next());
        damaged.extend(comparisons);
    }
    groups.extend([("outputs of llc", real), ("damaged outputs", damaged)]);

    let mut differences = 0;
    for (name, comparisons) in groups {
        let different: Vec<_> =
            comparisons.iter().filter_map(|one| one.difference.as_ref()).collect();
        different.iter().take(20).for_each(|difference| println!("{difference}"));
        let passed = comparisons.iter().filter(|one| one.is_passed).count();
        println!(
            "{} {name}: FileCheck passes {passed}, and we differ on {}",
            comparisons.len(),
            different.len()
        );
        differences += different.len();
    }
    ensure!(differences == 0, "{differences} verdicts differ from FileCheck's");
    Ok(())
}

/// What llc prints for the test's RUN line, or `None` if that is not a plain `llc | FileCheck`.
pub fn llc_output(
    configuration: &Configuration,
    test: &str,
    is_mir: bool,
) -> Result<Option<String>> {
    let [tool, _] = &configuration.run.script.commands[..] else { return Ok(None) };
    let mut words: Vec<&str> = tool.arguments.iter().map(String::as_str).collect();
    if let Some(index) = words.iter().position(|word| *word == "-o") {
        words.drain(index..words.len().min(index + 2));
    }
    words.retain(|word| !["%s", "-", "-o=-", "-o-"].contains(word));
    if tool.program != "llc" || words.iter().any(|word| word.contains('%')) {
        return Ok(None);
    }
    let output = llc::run(words.into_iter().chain(is_mir.then_some("-x=mir")), test)?;
    let errors = if tool.errors.as_deref() == Some("&1") { output.stderr } else { String::new() };
    Ok(Some(errors + &output.stdout).filter(|text| !text.is_empty()))
}

/// For each configuration, the real output's comparison and then those of its damaged copies.
fn compare_test(path: &Path, options: &Options) -> Result<Vec<Vec<Comparison>>> {
    let test = files::read(path)?;
    let runs = run_lines(&test);
    let mut all = Vec::new();
    for configuration in
        configurations(&runs).iter().take(if options.every == 1 { usize::MAX } else { 1 })
    {
        let is_mir = path.extension().is_some_and(|extension| extension == "mir");
        let Some(output) = llc_output(configuration, &test, is_mir)? else { continue };
        let arguments = configuration.filecheck.arguments.iter().filter(|word| *word != "%s");
        let arguments: Vec<String> = arguments.cloned().collect();
        let outcome =
            configuration.options().and_then(|options| filecheck::check(&test, &output, &options));
        let mut random =
            fastrand::Rng::with_seed(test.len() as u64 + u64::from(configuration.run.line));
        let copies = (0..options.damaged)
            .map(|_| damage::damage(&output, outcome.as_ref().ok(), &mut random));
        let outputs = std::iter::once((output.clone(), "as it is".to_owned())).chain(copies);
        let comparisons = outputs.map(|(output, how)| {
            compare(
                &format!("{}:{}, {how}", path.display(), configuration.run.line),
                &test,
                &output,
                &arguments,
            )
        });
        all.push(comparisons.collect::<Result<_>>()?);
    }
    Ok(all)
}

fn compare(name: &str, test: &str, output: &str, arguments: &[String]) -> Result<Comparison> {
    let mut file = tempfile::NamedTempFile::new()?;
    file.write_all(test.as_bytes())?;
    let path = file.path().display().to_string();
    let theirs = run_filecheck(
        &[arguments, &[path.clone(), "--dump-input=never".into()]].concat(),
        output.as_bytes(),
    )?;
    let outcome =
        parse_options(arguments).and_then(|options| filecheck::check(test, output, &options));

    // Beyond the verdict, the first check to fail must be the same one.
    let messages = String::from_utf8_lossy(&theirs.stderr);
    let blamed = messages.lines().filter(|line| line.contains(": error: "));
    let blamed =
        blamed.filter_map(|line| line.strip_prefix(&path)?.split(':').nth(1)?.parse::<u32>().ok());
    let ours = outcome.iter().flat_map(|outcome| outcome.failures()).map(|(check, _)| check.line);
    let (theirs_first, ours_first) = (blamed.min(), ours.filter(|line| *line > 0).min());
    let mut comparison = judge(name, &theirs, &outcome);
    if outcome.is_ok() && comparison.difference.is_none() && theirs_first != ours_first {
        comparison.difference =
            Some(format!("{name}: FileCheck blames line {theirs_first:?}, we {ours_first:?}"));
    }
    Ok(comparison)
}

fn judge(
    name: &str,
    theirs: &Output,
    ours: &Result<filecheck::Outcome, filecheck::Error>,
) -> Comparison {
    let is_passed = theirs.status.success();
    let verdict = ours.as_ref().map(|outcome| outcome.verdict);
    let agrees = verdict != Ok(Verdict::TooCostly) && is_passed == (verdict == Ok(Verdict::Passed));
    let message = String::from_utf8_lossy(&theirs.stderr);
    let message = message.lines().next().unwrap_or("passed");
    Comparison {
        is_passed,
        difference: (!agrees).then(|| format!("{name}: we say {verdict:?}, FileCheck: {message}")),
    }
}

fn parse_options(arguments: &[String]) -> Result<filecheck::Options, filecheck::Error> {
    let command = mirscope_lit::Command { arguments: arguments.to_vec(), ..Default::default() };
    filecheck::Options::from_command(&command)
}

pub fn run_filecheck(arguments: &[String], input: &[u8]) -> Result<Output> {
    let mut file = tempfile::tempfile()?;
    file.write_all(input)?;
    file.rewind()?;
    let program = std::env::var_os("FILECHECK").unwrap_or_else(|| "FileCheck-22".into());
    let output = Command::new(program).args(arguments).stdin(file).output();
    output.context("could not run FileCheck: install LLVM 22's tools, or set FILECHECK")
}
