//! Expected assembly. In a partial function, each variable in a register's name becomes a virtual
//! register, so that `v[[[LO]]:[[HI]]]` is linked to where `LO` and `HI` were written.

use std::ops::Range;
use std::sync::Arc;

use mirscope_amdgpu::{Gpu, PhysicalRegister, RegisterClass, Subtarget};
use mirscope_mir::{
    Builder, Constraint, Function, Instruction, Operand, Register, RegisterFlags, Source, Span,
    Statement, Symbols, Target, VirtualId, assemble,
};
use rustc_hash::FxHashMap;

use super::fill::{Part, sample};
use super::sections::{Line, Section};
use super::{Context, Listing, SPARSE};

/// No instruction has more operands than this.
const MOST_PLACES: usize = 8;

pub(super) fn read(sections: &[Section], context: &Context) -> Vec<Function> {
    let mut whole = read_whole(sections, context);
    let (source, places) = Listing::of(sections, |section, line| {
        if whole.contains_key(&section.line) { String::new() } else { shown(&line.parts) }
    });
    let functions = sections.iter().zip(places).map(|(section, places)| {
        let mut function = whole
            .remove(&section.line)
            .unwrap_or_else(|| read_partial(section, &source, &places, context));
        context.mark(&mut function);
        function
    });
    functions.filter(|function| !function.instructions().is_empty()).collect()
}

/// The functions that are whole, by their first line.
fn read_whole(sections: &[Section], context: &Context) -> FxHashMap<u32, Function> {
    let is_exact = |line: &Line| line.parts.iter().all(|part| part.is_exact);
    let mut listing = Listing::default();
    if let Some(gpu) = context.gpu {
        listing.add(1, &format!(".amdgcn_target \"amdgcn-amd-amdhsa--{gpu}\""));
    }
    for section in sections
        .iter()
        .filter(|it| it.is_unbroken(context.is_generated, false) && it.lines.iter().all(is_exact))
    {
        listing.add(section.line, &format!("\"{}\":", section.name));
        for line in &section.lines {
            listing.add(line.number, &sample(&line.parts));
        }
    }
    let functions = crate::assembly::read(listing.text).into_iter().flat_map(|it| it.functions);
    functions
        .filter(|function| context.confirms(function))
        .map(|function| (function.line(), function))
        .collect()
}

fn read_partial(
    section: &Section,
    source: &Arc<Source>,
    places: &[Span],
    context: &Context,
) -> Function {
    let subtarget = Subtarget::new(context.gpu.unwrap_or(Gpu::GFX900), &context.run.features());
    let mut builder = Builder::new(source, &section.name, section.line);
    builder.function_mut().provenance_mut().partial = Some(SPARSE.to_owned());
    let mut variables = FxHashMap::default();
    for (line, &span) in section.lines.iter().zip(places) {
        if source.slice(span).starts_with(['.', ';', 'B']) {
            continue;
        }
        match instruction(&line.parts, subtarget, builder.function_mut(), &mut variables) {
            Some(instruction) => builder.push(instruction, line.number, span),
            None => builder.push_unread(line.number, span, String::new),
        }
    }
    let mut function = builder.finish(Target::Amdgcn);
    function.forget_diagnostics();
    function
}

/// With `%NAME` for a variable, and `…` for what is left open.
fn shown(parts: &[Part]) -> String {
    let texts = parts.iter().map(|part| match &part.variable {
        Some(name) => format!("%{name}"),
        None if part.is_exact => part.sample.clone(),
        None => "…".to_owned(),
    });
    texts.collect::<String>().trim().to_owned()
}

/// Assembles the line with a stand-in for each register that is left open, and then puts the
/// variables in the places of the stand-ins.
fn instruction<'a>(
    parts: &'a [Part],
    subtarget: Subtarget,
    function: &mut Function,
    variables: &mut FxHashMap<&'a str, VirtualId>,
) -> Option<Instruction> {
    let (text, holes) = with_holes(parts);
    let mut stand_ins = Vec::new();
    let mut statement = Statement::new(text.trim_start());
    for index in 0..MOST_PLACES {
        let word = statement.places.get(index);
        let start = word.map_or(text.len(), |word| word.as_ptr().addr() - text.as_ptr().addr());
        let end = start + word.map_or(0, |word| word.len());
        let inside: Vec<_> =
            holes.iter().filter(|(range, _)| range.start < end && start < range.end).collect();
        let file = word.map_or(Some('v'), |word| file_of(word).filter(|_| !inside.is_empty()));
        let names: Vec<&str> = inside.iter().filter_map(|(_, name)| *name).collect();
        stand_ins.push(file.map(|file| (format!("{file}{}", 100 - index), names)));
    }
    let given = statement.places.len();
    for (place, stand_in) in statement.places.iter_mut().zip(&stand_ins) {
        *place = stand_in.as_ref().map_or(*place, |(word, _)| word);
    }
    // A check often stops after the operand that it cares about.
    let symbols = Symbols::default();
    let mut padding = stand_ins.iter().skip(given).flatten();
    let mut instruction = loop {
        match assemble(&statement, subtarget, &symbols) {
            Ok(instruction) => break instruction,
            Err(_) => statement.places.push(&padding.next()?.0),
        }
    };

    let mut further = Vec::new();
    for operand in instruction.operands_mut().iter_mut().filter_map(Operand::as_register_mut) {
        let is_meant = |word: &str, register: PhysicalRegister| {
            symbols.register(word).ok().flatten().is_some_and(|it| it.overlaps(register))
        };
        let found = stand_ins
            .iter()
            .flatten()
            .find(|(word, _)| operand.as_physical().is_some_and(|it| is_meant(word, it)));
        let Some((word, names)) = found else { continue };
        let class = RegisterClass::from_name(&format!("{}gpr_32", &word[..1]))?;
        let mut ids = names.iter().map(|name| {
            *variables
                .entry(name)
                .or_insert_with(|| function.add_named_virtual(name, Constraint::Class(class)))
        });
        operand.register = ids.next().map_or(Register::None, Register::Virtual);
        let flags = operand.flags & RegisterFlags::DEF | RegisterFlags::IMPLICIT;
        further.extend(ids.map(|id| Operand::register(id, flags)));
    }
    instruction.operands_mut().extend(further);
    Some(instruction)
}

type Hole<'a> = (Range<usize>, Option<&'a str>);

/// A sample of the line, and the stretches of it that are left open, each with its variable.
fn with_holes(parts: &[Part]) -> (String, Vec<Hole<'_>>) {
    let (mut text, mut holes) = (String::new(), Vec::new());
    for part in parts {
        let start = text.len();
        let is_whole_operand = !part.is_exact && part.sample.is_empty() && text.ends_with(' ');
        text.push_str(if is_whole_operand { "v0" } else { &part.sample });
        if !part.is_exact {
            // A variable such as `[[FILE:[av]]]` names no register.
            let has_number = text[start..].contains(|c: char| c.is_ascii_digit());
            holes.push((start..text.len(), part.variable.as_deref().filter(|_| has_number)));
        }
    }
    (text, holes)
}

/// The letter of the register file that an operand such as `-|v[0:1]|` names.
fn file_of(word: &str) -> Option<char> {
    match word.rsplit('(').next()?.trim_start_matches(['-', '|']).as_bytes() {
        [file @ (b'v' | b's' | b'a'), b'0'..=b'9' | b'[', ..] => Some(char::from(*file)),
        _ => None,
    }
}
