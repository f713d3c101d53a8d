//! Holds `mirscope test` to llc and FileCheck, and the MIR that it checks to llc's printer.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use mirscope_lit::{configurations, run_lines};
use mirscope_mir::Function;
use mirscope_passes::Release;
use mirscope_report::Document;
use mirscope_report::test_run::{Request, Status};
use rayon::prelude::*;

use crate::filecheck::{llc_output, run_filecheck};
use crate::{files, llc};

/// Every RUN line of these must pass, with the behaviour of their release.
const MUST_PASS: [&str; 7] = [
    "21/AMDGPU/twoaddr-mad.mir",
    "21/AMDGPU/twoaddr-fma.mir",
    "21/AMDGPU/mai-hazards.mir",
    "21/AMDGPU/mai-hazards-gfx90a.mir",
    "21/AMDGPU/mai-hazards-gfx942.mir",
    "21/AMDGPU/GlobalISel/inst-select-constant.mir",
    "12/AMDGPU/GlobalISel/inst-select-constant.mir",
];

#[derive(clap::Args)]
pub struct Options {
    /// LLVM's CodeGen tests, in folders such as 21/AMDGPU.
    folder: PathBuf,
    /// Compare the printer on only every Nth test.
    #[arg(long, default_value_t = 10)]
    every: usize,
}

/// Something to count, with what is wrong if anything is.
type Finding = (String, Option<String>);

pub fn run(options: &Options) -> Result<()> {
    let mut tests = files::under(&options.folder, "mir")?;
    tests.retain(|path| path.iter().any(|part| part == "AMDGPU"));
    let checks = tests.par_iter().enumerate().map(|(index, path)| {
        let (name, text) = (path.strip_prefix(&options.folder)?, files::read(path)?);
        let document = Document::read(&name.display().to_string(), text.clone());
        let mut findings = own_release(&document, name)?;
        findings.extend(verdicts(&document, path, &text)?);
        if index % options.every == 0 {
            findings.extend(printer(&document, &text)?);
        }
        Ok(findings)
    });
    let mut counts: BTreeMap<String, (usize, usize)> = BTreeMap::new();
    for (what, problem) in checks.collect::<Result<Vec<_>>>()?.into_iter().flatten() {
        let (all, wrong) = counts.entry(what).or_default();
        (*all, *wrong) = (*all + 1, *wrong + usize::from(problem.is_some()));
        problem.inspect(|problem| println!("{problem}"));
    }
    counts.iter().for_each(|(what, (all, wrong))| println!("{all} {what}: {wrong} wrong"));
    ensure!(
        MUST_PASS.iter().all(|name| options.folder.join(name).is_file()),
        "a test that must pass is missing"
    );
    ensure!(counts.values().all(|(_, wrong)| *wrong == 0), "we differ from LLVM");
    Ok(())
}

fn own_release(document: &Document, name: &Path) -> Result<Vec<Finding>> {
    let release: Release = name.iter().next().unwrap_or_default().to_string_lossy().parse()?;
    let must_pass = MUST_PASS.iter().any(|it| Path::new(it) == name);
    let runs = document.test(&Request { release, ..Request::default() }).runs;
    let findings = runs.iter().map(|run| {
        let problem = format!("{}:{}: {}: {}", document.name(), run.line, run.status, run.reason);
        let what = if must_pass {
            "that must pass".into()
        } else {
            format!("of LLVM {release} {}", run.status)
        };
        (
            format!("RUN lines {what}"),
            (must_pass && run.status != Status::Passed).then_some(problem),
        )
    });
    Ok(findings.collect())
}

/// With LLVM 22's behaviour, each line that we run must get the verdict of llc and FileCheck.
fn verdicts(document: &Document, path: &Path, text: &str) -> Result<Vec<Finding>> {
    let lines = run_lines(text);
    let runs = document.test(&Request::default()).runs;
    let mut findings = Vec::new();
    for configuration in configurations(&lines) {
        let ours = runs.iter().find(|run| run.line == configuration.run.line);
        let Some(ours) = ours.filter(|run| run.status != Status::Unsupported) else { continue };
        // llc 22 cannot read many tests of older releases.
        let Some(output) = llc_output(&configuration, text, true)? else { continue };
        let arguments = configuration.filecheck.arguments.iter();
        let arguments: Vec<_> =
            arguments.map(|word| word.replace("%s", &path.to_string_lossy())).collect();
        let passes = run_filecheck(&arguments, output.as_bytes())?.status.success();
        let problem = format!(
            "{}:{}: unlike LLVM, {}: {}",
            document.name(),
            ours.line,
            ours.status,
            ours.reason
        );
        findings.push((
            "verdicts beside LLVM 22's".into(),
            (passes != (ours.status == Status::Passed)).then_some(problem),
        ));
    }
    Ok(findings)
}

fn printer(document: &Document, text: &str) -> Result<Vec<Finding>> {
    let options = mirscope_report::Options::default();
    let first = document.functions().first().and_then(|it| document.gpu_target(it, &options));
    let Some(subtarget) = first.map(|target| target.choice.subtarget) else {
        return Ok(Vec::new());
    };
    let wave = format!("-mattr=+wavefrontsize{}", if subtarget.is_wave32() { 32 } else { 64 });
    let target = llc::target_options(subtarget.gpu.name());
    let output = llc::run(
        target.iter().map(String::as_str).chain([&wave, "-x=mir", "-run-pass=none"]),
        text,
    )?;
    let theirs = output.stdout.split("\n---\n").skip(1).filter(|_| output.succeeded);
    let is_selected = |function: &Function| {
        !function.instructions().iter().any(|it| function.opcode_name(it).starts_with("G_"))
    };
    let pairs =
        document.functions().iter().zip(theirs).filter(|(function, _)| is_selected(function));
    let findings = pairs.map(|(function, theirs)| {
        let own =
            document.gpu_target(function, &options).map_or(subtarget, |it| it.choice.subtarget);
        let ours = function.clone().print_as_llc(own.wave_size);
        let (ours, theirs) = (comparable(&ours), comparable(theirs));
        let problem = (ours != theirs).then(|| {
            let first = ours.iter().zip(&theirs).find(|(ours, theirs)| ours != theirs);
            format!("{}: {}: ours and llc's are {first:?}", document.name(), function.name())
        });
        ("functions printed beside llc".to_owned(), problem)
    });
    Ok(findings.collect())
}

/// The body, without the text that we repeat as written and llc writes anew.
fn comparable(function: &str) -> Vec<String> {
    let body = function
        .lines()
        .skip_while(|line| !line.starts_with("body:"))
        .take_while(|line| *line != "...");
    let lines = body.map(|line| {
        let ends = [" :: ", "INLINEASM", "DBG_", "!", " (%ir-block"]
            .into_iter()
            .filter_map(|start| line.find(start));
        line[..ends.min().unwrap_or(line.len())].trim_end().replace("renamable ", "")
    });
    lines.collect()
}
