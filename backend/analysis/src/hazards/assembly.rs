//! Turns the text of an `INLINEASM` into instructions.

use mirscope_amdgpu::{OpcodeFlags, Subtarget};
use mirscope_mir::{Function, Instruction, Operand, Statement, Symbols, assemble};

/// `None` if the text has no instructions, or has anything else, such as a label or a macro.
pub(super) fn expand(
    function: &Function,
    asm: &Instruction,
    subtarget: Subtarget,
) -> Option<Vec<Instruction>> {
    let quoted = function.text(asm.operands().first()?.span);
    let text =
        quoted.trim_start_matches('&').trim_matches('"').replace("\\09", " ").replace("\\0A", "\n");
    let arguments = arguments(asm);
    let lines = text.lines().filter_map(|line| line.split(';').next()?.split("//").next());
    let instructions = lines.map(str::trim).filter(|line| !line.is_empty()).map(|line| {
        let line = substitute(line, &arguments)?.to_ascii_lowercase();
        let instruction = assemble(&Statement::new(&line), subtarget, &Symbols::default()).ok()?;
        (!instruction.has(OpcodeFlags::BRANCH)).then_some(instruction)
    });
    instructions.collect::<Option<Vec<_>>>().filter(|all| !all.is_empty())
}

/// Puts each argument in the place of its `$0` or `${0:modifier}`.
fn substitute(line: &str, arguments: &[Operand]) -> Option<String> {
    let mut pieces = line.split('$');
    let mut text = pieces.next()?.to_owned();
    for piece in pieces {
        let (reference, rest) = match piece.strip_prefix('{') {
            Some(braced) => braced.split_once('}')?,
            None => piece.split_at(piece.bytes().take_while(u8::is_ascii_digit).count()),
        };
        let argument = arguments.get(reference.split(':').next()?.parse::<usize>().ok()?)?;
        text += &match argument.as_register() {
            Some(register) => register.as_physical()?.short_name(),
            None => argument.as_immediate()?.to_string(),
        };
        text += rest;
    }
    Some(text)
}

/// What `$0`, `$1` and so on stand for. Each follows a word that says how many operands it has.
fn arguments(asm: &Instruction) -> Vec<Operand> {
    let mut rest = asm.operands().get(2..).unwrap_or_default();
    let mut arguments = Vec::new();
    while let [word, first, ..] = rest
        && let Some(word) = word.as_immediate()
    {
        arguments.push(*first);
        rest = rest.get(1 + (word as usize & 0xffff) / 8..).unwrap_or_default();
    }
    arguments
}
