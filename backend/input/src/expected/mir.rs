//! Expected MIR. A variable that stands for a register becomes a named virtual register.

use mirscope_mir::{Builder, Function, Module, Target};
use rustc_hash::FxHashMap;

use super::fill::Part;
use super::sections::{Line, Section};
use super::{Context, Listing, SPARSE};
use crate::excerpt::implied_stack;

/// What the input says of these still holds after a pass, and they bear on occupancy.
const INHERITED: [&str; 2] = ["isEntryFunction", "ldsSize"];

pub(super) fn read(sections: &[Section], context: &Context, test: &Module) -> Vec<Function> {
    let inputs: FxHashMap<_, _> =
        test.functions.iter().map(|input| (input.name(), input)).collect();
    let may_be_whole =
        |section: &Section| section.is_unbroken(context.is_generated, context.is_generated);
    // Scripts write a regex only for what does not matter, such as the number of a class.
    let (source, places) = Listing::of(sections, |section, line| {
        code(
            &line.parts,
            section.lines.partition_point(|it| it.number < line.number),
            context.is_generated && may_be_whole(section),
        )
    });
    let functions = sections.iter().zip(places).map(|(section, places)| {
        let build = |partial: Option<&str>| {
            let mut builder = Builder::new(&source, &section.name, section.line);
            builder.function_mut().provenance_mut().partial = partial.map(str::to_owned);
            if let Some(ir) = context.ir.function(&section.name) {
                builder.describe(context.triple(), ir.clone());
            }
            for key in INHERITED {
                if let Some(value) = inputs.get(&*section.name).and_then(|input| input.info(key)) {
                    builder.function_mut().set_info(key, value);
                }
            }
            section
                .lines
                .iter()
                .zip(&places)
                .for_each(|(line, span)| builder.read_line(line.number, *span));
            let stack = implied_stack(builder.function_mut());
            builder.set_stack(stack);
            builder.finish(Target::Amdgcn)
        };
        let invents_registers = section.lines.iter().any(leaves_physical_register_open);
        let whole = (may_be_whole(section) && !invents_registers).then(|| build(None));
        let mut function =
            whole.filter(|function| context.confirms(function)).unwrap_or_else(|| {
                let mut partial = build(Some(SPARSE));
                partial.forget_diagnostics();
                partial
            });
        context.mark(&mut function);
        function
    });
    functions.collect()
}

/// What is left open is shown as `…`, unless `guesses` allows a sample in its place.
pub(crate) fn code(parts: &[Part], row: usize, guesses: bool) -> String {
    let mut text = String::new();
    for (index, part) in parts.iter().enumerate() {
        // Both `[[A:%[0-9]+]]` and `%[[A:[0-9]+]]` are common.
        let sigil =
            ["%", "$vgpr", "$sgpr", "$agpr"].into_iter().find(|sigil| text.ends_with(sigil));
        let is_register = part.sample.starts_with(['%', '$']) && !part.sample.contains('.');
        match &part.variable {
            Some(name) if is_register || sigil.is_some() || part.sample.is_empty() => {
                text.truncate(text.len() - sigil.map_or(0, str::len));
                text.extend(["%", name]);
            }
            _ if part.is_exact || guesses => text.push_str(&part.sample),
            // A register without a name is like no other. Its row stays when the test shifts.
            None if is_register || sigil.is_some() => {
                text.truncate(text.len() - sigil.map_or(0, str::len));
                text += &format!("%any{row}_{index}");
            }
            _ => text.push('…'),
        }
    }
    text.trim().to_owned()
}

fn leaves_physical_register_open(line: &Line) -> bool {
    let mut before = "";
    line.parts.iter().any(|part| {
        let follows_file = std::mem::replace(&mut before, &part.sample).ends_with("gpr");
        !part.is_exact && (follows_file || part.sample.starts_with('$'))
    })
}
