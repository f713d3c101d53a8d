//! A pattern of assembly as an instruction. Each variable in a register's name becomes a virtual
//! register, so that `v[[[LO]]:[[HI]]]` is linked to where `LO` and `HI` were written.

use std::ops::Range;

use mirscope_amdgpu::{MatrixInstruction, PhysicalRegister, RegisterClass, Subtarget};
use mirscope_mir::{
    Builder, Constraint, Function, Instruction, Operand, Register, RegisterFlags, Span, Statement,
    Symbols, VirtualId, assemble,
};
use rustc_hash::FxHashMap;

use super::fill::Part;

/// No instruction has more operands than this.
const MOST_PLACES: usize = 8;

/// The registers of one function's variables.
pub(crate) type Variables<'a> = FxHashMap<&'a str, VirtualId>;

/// Adds the instruction, which is shown as the text at `span`.
pub(crate) fn push<'a>(
    builder: &mut Builder,
    parts: &'a [Part],
    (line, span): (u32, Span),
    subtarget: Subtarget,
    variables: &mut Variables<'a>,
) {
    match instruction(parts, subtarget, builder.function_mut(), variables) {
        Some(instruction) => builder.push(instruction, line, span),
        None => builder.push_unread(line, span, || {
            "This pattern leaves too much open to tell its operands.".into()
        }),
    }
}

/// With `%NAME` for a variable, and `…` for what is left open.
pub(crate) fn shown(parts: &[Part]) -> String {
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
    variables: &mut Variables<'a>,
) -> Option<Instruction> {
    let (text, holes) = with_holes(parts);
    let mut stand_ins = Vec::new();
    // Of `[av]`, the sample is `a`.
    let mut is_result_file_open = false;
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
        if index == 0 {
            is_result_file_open = inside
                .iter()
                .any(|(range, _)| range.start <= start && text[range.clone()].starts_with('a'));
        }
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
    if let Some((word, _)) = &stand_ins[0] {
        let family = if is_result_file_open { "av".into() } else { format!("{}reg", &word[..1]) };
        widen_accumulator(&mut instruction, &family, subtarget, function);
    }
    Some(instruction)
}

/// The first variable in a matrix instruction's result stands for the whole tuple. `family` is how
/// the names of that file's classes start.
fn widen_accumulator(
    instruction: &mut Instruction,
    family: &str,
    subtarget: Subtarget,
    function: &mut Function,
) -> Option<()> {
    let opcode = instruction.opcode()?;
    MatrixInstruction::from_opcode(opcode)?;
    let bits = opcode.operands().first()?.class((&subtarget).into())?.bits();
    let class = Constraint::Class(RegisterClass::from_name(&format!("{family}_{bits}"))?);
    let result = instruction.operands_mut().first_mut()?.as_register_mut()?;
    match result.register {
        Register::Virtual(id) => function.constrain(id, class, None),
        Register::None => {
            let name = format!("result{}", function.instructions().len());
            result.register = Register::Virtual(function.add_named_virtual(&name, class));
        }
        Register::Physical(_) | Register::Foreign => {}
    }
    Some(())
}

type Hole<'a> = (Range<usize>, Option<&'a str>);

/// A sample of the line, and the stretches of it that are left open, each with its variable.
fn with_holes(parts: &[Part]) -> (String, Vec<Hole<'_>>) {
    let (mut text, mut holes) = (String::new(), Vec::new());
    for (index, part) in parts.iter().enumerate() {
        let start = text.len();
        let starts_tuple = parts.get(index + 1).is_some_and(|next| next.sample.starts_with('['));
        // What could be anything, as a variable from elsewhere can, is told by its place.
        text.push_str(match text.as_bytes() {
            _ if part.is_exact || !part.sample.is_empty() => &part.sample,
            [.., b' '] if starts_tuple => "v",
            [.., b' '] => "v0",
            [.., b' ', b'v' | b's' | b'a'] | [.., b'[' | b':'] => "0",
            _ => "",
        });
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
