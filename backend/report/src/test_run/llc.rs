//! Does what a RUN line asks of llc, where that is within our passes. Errors say why it is not.

use mirscope_amdgpu::{Gpu, Subtarget};
use mirscope_input::Form;
use mirscope_lit::filecheck::directives;
use mirscope_lit::{Command, Configuration};
use mirscope_mir::{Function, Severity};
use mirscope_passes::{Options, Pass, Release};

use crate::Document;

/// The features that our passes heed, or that have no bearing on them.
const FEATURES: [&str; 6] =
    ["wavefrontsize32", "wavefrontsize64", "xnack", "sramecc", "cumode", "real-true16"];

/// What llc would print.
pub(super) fn imitate(
    document: &Document,
    configuration: &Configuration,
    release: Release,
) -> Result<String, String> {
    let run = configuration.run;
    let llc = configuration.producer.tool();
    if llc.program != "llc" {
        return Err(format!("It runs {}, and mirscope stands in only for llc.", llc.program));
    } else if llc.is_negated {
        return Err("It expects llc to fail, and mirscope does not give llc's errors.".to_owned());
    }
    let passes: Vec<Pass> =
        configuration.producer.passes().map(counterpart).collect::<Result<_, _>>()?;
    if passes.is_empty() {
        return Err(
            "It runs llc's whole pipeline or a stretch of it, and not single passes.".to_owned()
        );
    } else if run.script.commands.len() != 2 || !configuration.checks_code() {
        return Err("It is not of the form `llc ... %s -o - | FileCheck %s`.".to_owned());
    } else if run.architecture().is_some_and(|name| name != "amdgcn") {
        return Err("It is for another target than amdgcn.".to_owned());
    }
    check_options(llc)?;
    check_keys(document, configuration)?;
    if document.form() != Form::Mir || document.functions().is_empty() {
        return Err("The test's input is not a whole MIR file.".to_owned());
    }
    if let Some(error) =
        document.module().all_diagnostics().find(|it| it.severity == Severity::Error)
    {
        return Err(format!("Line {} could not be read. {}", error.position.line, error.message));
    }

    let compile = |function: &Function| {
        let attribute = |key| function.ir().and_then(|ir| ir.attribute(key));
        let name = attribute("target-cpu").or(run.cpu()).unwrap_or("generic");
        let gpu: Gpu = name.parse().map_err(|_| format!("mirscope knows no GPU `{name}`."))?;
        let features = format!("{},{}", attribute("target-features").unwrap_or(""), run.features());
        let subtarget = Subtarget::new(gpu, &features);
        let mut function = function.clone();
        mirscope_passes::run(
            &passes,
            &mut function,
            &Options { release, ..Options::new(subtarget) },
        )
        .map_err(|error| {
            format!("Line {}, {}: {}.", error.line, error.pass, error.problem.trim_end_matches('.'))
        })?;
        check_selected(&function, &passes)?;
        Ok(function.print_as_llc(subtarget.wave_size))
    };
    document.functions().iter().map(compile).collect()
}

/// Takes the names of both of LLVM's pass managers.
fn counterpart(name: &str) -> Result<Pass, String> {
    match name {
        "twoaddressinstruction" | "two-address-instruction" => Ok(Pass::MacFold),
        "post-RA-hazard-rec" => Ok(Pass::Hazards),
        "instruction-select" => Ok(Pass::SelectConstants),
        _ => Err(format!("mirscope has no pass like `{name}`.")),
    }
}

/// select-constants leaves what it cannot select, where llc would go on.
fn check_selected(function: &Function, passes: &[Pass]) -> Result<(), String> {
    let mut names = function.instructions().iter().map(|it| (it.line(), function.opcode_name(it)));
    match names.find(|(_, name)| name.starts_with("G_")) {
        Some((line, name)) => {
            Err(format!("mirscope selects only constants, and line {line} has {name}."))
        }
        None if passes.contains(&Pass::SelectConstants) && !function.is_set("selected") => {
            Err(format!("mirscope selects only constants, and {} needs more.", function.name()))
        }
        None => Ok(()),
    }
}

fn check_options(llc: &Command) -> Result<(), String> {
    let takes_value = |name: &str| {
        ["mtriple", "march", "mcpu", "mattr", "run-pass", "passes", "o", "x"].contains(&name)
    };
    for (name, value) in llc.options(takes_value) {
        match (name, value) {
            ("", Some("%s" | "-"))
            | ("o-" | "global-isel" | "verify-each" | "verify-machineinstrs", _) => {}
            // It steers only the schedulers.
            ("schedmodel", _) => {}
            ("", Some(file)) => return Err(format!("It reads {file}, and not the test itself.")),
            ("mattr", Some(features)) => {
                let mut names = features.split(',').map(|it| it.trim_start_matches(['+', '-']));
                if let Some(name) = names.find(|name| !name.is_empty() && !FEATURES.contains(name))
                {
                    return Err(format!("mirscope's passes do not model the feature `{name}`."));
                }
            }
            _ if takes_value(name) => {}
            _ => return Err(format!("mirscope's passes do not model llc's option -{name}.")),
        }
    }
    Ok(())
}

/// A check on a key that we leave out would fail, or a `-NOT` hold, for no reason in the code.
fn check_keys(document: &Document, configuration: &Configuration) -> Result<(), String> {
    let options = configuration.options().map_err(|error| error.message)?;
    for directive in directives(document.module().source.text(), &options).flatten() {
        let Some((key, _)) = directive.pattern.trim_start().split_once(':') else { continue };
        let is_key = key.starts_with(char::is_lowercase) && key.chars().all(char::is_alphanumeric);
        if is_key && !Function::is_key_printed_as_llc(key) {
            return Err(format!(
                "Line {} checks the key `{key}`, which mirscope does not print.",
                directive.line
            ));
        }
    }
    Ok(())
}
