//! Turns one line of assembly into an instruction, with the reads and writes that its opcode has.

mod statement;
mod value;

use mirscope_amdgpu::{
    Gpu, HardwareMode, OpcodeFlags, OperandName, OperandType, PhysicalRegister, Place, SubRegister,
    Subtarget, Syntax,
};
use smallvec::SmallVec;

pub use self::statement::Statement;
pub use self::value::Symbols;
use crate::diagnostic::excerpt;
use crate::{Instruction, Operand, Register, RegisterFlags};

type Registers = SmallVec<[Option<PhysicalRegister>; 8]>;

/// The operand of a branch is left an immediate. The error says what is wrong with the line.
pub fn assemble(
    statement: &Statement,
    subtarget: Subtarget,
    symbols: &Symbols,
) -> Result<Instruction, String> {
    let mut registers: Registers =
        statement.places.iter().map(|word| symbols.register(word)).collect::<Result<_, _>>()?;
    if let ("exp" | "export", Some(target)) = (&*statement.stem, registers.first_mut()) {
        // Here `null` is an export target, and not the register.
        *target = None;
    }
    let candidates = Syntax::of(&statement.stem);
    let mnemonic = || excerpt(&format!("{}{}", statement.stem, statement.suffix));
    if candidates.clone().next().is_none() {
        return Err(format!("No AMD GPU that LLVM 22 knows has an instruction `{}`.", mnemonic()));
    }
    let mode = HardwareMode::from(&subtarget);
    let rated = candidates.filter_map(|syntax| {
        Some((misfit(syntax, statement, &registers, subtarget.gpu, mode)?, syntax))
    });
    let (_, syntax) = rated
        .min_by_key(|(misfit, _)| *misfit)
        .ok_or_else(|| format!("`{}` does not take these operands.", mnemonic()))?;
    Ok(build(syntax, statement, &registers, symbols, mode))
}

/// How badly the statement fits one opcode, worst fault first; `None` if it cannot be that one.
fn misfit(
    syntax: Syntax,
    statement: &Statement,
    registers: &Registers,
    gpu: Gpu,
    mode: HardwareMode,
) -> Option<[usize; 6]> {
    let facts = syntax.opcode.operands();
    let mut wrong_classes = 0;
    for place in 0..syntax.places.len().max(registers.len()) {
        let (word, register) =
            (statement.places.get(place), registers.get(place).copied().flatten());
        let is_off = word == Some(&"off");
        match (syntax.places.get(place), register) {
            (Some(Place::Operand(index)), Some(register)) => {
                let facts = facts[usize::from(*index)];
                // A WMMA is written alike whether or not its accumulator is tied.
                let breaks_tie = facts.tied_to() == Some(0) && registers[0] != Some(register);
                wrong_classes += usize::from(!facts.class(mode)?.contains(register) || breaks_tie);
            }
            (Some(Place::Operand(index)), None) => {
                let facts = facts[usize::from(*index)];
                let needs_register = facts.operand_type() == OperandType::Register;
                if facts.class(mode).is_some() && (word.is_none() || needs_register && !is_off) {
                    return None;
                }
                wrong_classes += usize::from(needs_register);
            }
            (Some(Place::Word), Some(register))
                if register.file() > mirscope_amdgpu::RegisterFile::Ttmp => {}
            (Some(Place::Off), None) if is_off => {}
            (Some(Place::Off), _) | (_, Some(_)) => return None,
            (Some(Place::Word) | None, None) => {}
        }
    }

    let has_word = |starts: &[&str]| {
        statement.modifiers.iter().any(|word| starts.iter().any(|start| word.starts_with(start)))
    };
    let (opcode, name) = (syntax.opcode, syntax.opcode.name());
    let returns = has_word(&["glc", "sc0"])
        || statement.value_of("th").is_some_and(|hint| hint.contains("RETURN"));
    let wrong_words = [
        Syntax::MARKERS
            .iter()
            .any(|marker| statement.has(marker) != syntax.markers.contains(marker)),
        opcode.has(OpcodeFlags::DPP) != has_word(&["quad_perm", "row_", "wave_", "dpp8"]),
        opcode.has(OpcodeFlags::SDWA)
            != (statement.suffix == "_sdwa" || has_word(&["dst_sel", "src0_sel", "src1_sel"])),
        opcode.has(OpcodeFlags::ATOMIC) && (opcode.explicit_defs() > 0) != returns,
        name.contains("_SGPR_IMM") && !has_word(&["offset:"]),
        name.contains("_TFE") != has_word(&["tfe"]),
    ];
    Some([
        wrong_words.into_iter().filter(|is_wrong| *is_wrong).count(),
        usize::from(!statement.suffix.is_empty() && statement.suffix != syntax.suffix),
        usize::from(!syntax.exists_on(gpu)),
        syntax.places.len().abs_diff(registers.len()),
        wrong_classes,
        // Without a suffix, only the 64-bit encoding is sure to have room for all that is written.
        usize::from(opcode.has(OpcodeFlags::VOP3) == statement.modifiers.is_empty()),
    ])
}

fn build(
    syntax: Syntax,
    statement: &Statement,
    registers: &Registers,
    symbols: &Symbols,
    mode: HardwareMode,
) -> Instruction {
    let (opcode, facts) = (syntax.opcode, syntax.opcode.operands());
    let mut given: SmallVec<[Option<Operand>; 16]> = SmallVec::from_elem(None, facts.len());
    for ((place, word), register) in syntax.places.iter().zip(&statement.places).zip(registers) {
        if let Place::Operand(index) = place
            && *word != "off"
        {
            let constant = || Operand::immediate(symbols.immediate(word));
            given[usize::from(*index)] = Some(register.map_or_else(constant, |register| {
                Operand::register(register, RegisterFlags::empty())
            }));
        }
    }
    for (source, result) in
        facts.iter().enumerate().filter_map(|(source, facts)| Some((source, facts.tied_to()?)))
    {
        let shared = given[result].or(given[source]);
        (given[result], given[source]) = (shared, given[source].or(shared));
    }

    let mut operands: Vec<Operand> = (facts.iter().zip(given).enumerate())
        .map(|(index, (facts, given))| {
            let mut operand = given.unwrap_or_else(|| match facts.class(mode) {
                Some(_) => Operand::register(Register::None, RegisterFlags::empty()),
                None => Operand::immediate(
                    facts
                        .name()
                        .map_or(0, |name| modifier(name, opcode.flags(), statement, symbols)),
                ),
            });
            if let Some(register) = operand.as_register_mut() {
                register.flags.set(RegisterFlags::DEF, index < opcode.explicit_defs());
            }
            operand
        })
        .collect();
    adjust_partial_write(syntax, statement, &mut operands);
    Instruction::new(opcode, operands)
}

/// Says how much of its old value the result register keeps, which the opcode alone does not.
fn adjust_partial_write(syntax: Syntax, statement: &Statement, operands: &mut Vec<Operand>) {
    let opcode = syntax.opcode;
    let Some(result) = operands
        .first()
        .and_then(|result| result.as_register().filter(|result| result.is_def())?.as_physical())
    else {
        return;
    };
    let mut ignore = |index: Option<usize>| {
        let old = index.and_then(|index| operands[index].as_register_mut());
        old.into_iter().for_each(|old| old.flags |= RegisterFlags::UNDEF);
    };
    let tied = opcode.operands().iter().position(|facts| facts.tied_to() == Some(0));
    let writes_every_row = ["row_mask", "bank_mask"]
        .iter()
        .all(|mask| statement.value_of(mask).is_none_or(|bits| bits == "0xf"));
    let has_every_source = ["bound_ctrl", "quad_perm", "dpp8", "row_ror", "row_share", "row_xmask"]
        .iter()
        .any(|name| statement.value_of(name).is_some());

    if statement.stem.contains("_d16") && result.count() == 1 && tied.is_some() {
        ignore(tied);
        let half =
            if statement.stem.contains("_hi") { SubRegister::HI16 } else { SubRegister::LO16 };
        operands[0] =
            Operand::register(result.sub_register(half).unwrap_or(result), RegisterFlags::DEF);
    } else if opcode.has(OpcodeFlags::DPP) && writes_every_row && has_every_source {
        ignore(opcode.operand_index(OperandName::Old));
    } else if opcode.has(OpcodeFlags::SDWA) {
        let writes_part =
            statement.value_of("dst_sel").is_some_and(|part| !part.eq_ignore_ascii_case("DWORD"));
        if writes_part
            && statement
                .value_of("dst_unused")
                .is_none_or(|rest| rest.eq_ignore_ascii_case("UNUSED_PRESERVE"))
        {
            operands.push(Operand::register(result, RegisterFlags::IMPLICIT));
        }
    }
}

/// The operands that matrix layouts, hazards and spill slots depend on. The others are 0.
fn modifier(
    name: OperandName,
    flags: OpcodeFlags,
    statement: &Statement,
    symbols: &Symbols,
) -> i64 {
    use OperandName as N;
    let number = |word| statement.value_of(word).map_or(0, |value| symbols.immediate(value));
    let bits = |word| {
        let list = statement.value_of(word).unwrap_or("").trim_matches(['[', ']']).split(',');
        list.take(4).zip(0..).map(|(bit, place)| i64::from(bit.trim() == "1") << place).sum::<i64>()
    };
    // Bits 0 to 2 of a source's modifiers are neg, neg_hi and op_sel.
    let of_source = |source: u32| {
        ["neg_lo", "neg_hi", "op_sel"]
            .iter()
            .zip(0..)
            .map(|(word, place)| (bits(word) >> source & 1) << place)
            .sum::<i64>()
    };
    match name {
        N::Cbsz => number("cbsz"),
        N::Abid => number("abid"),
        N::Blgp => number("blgp") | bits("neg"),
        N::Offset => number("offset"),
        N::Gds => statement.has("gds").into(),
        N::OpSel => bits("op_sel"),
        N::NegLo => bits("neg_lo"),
        N::NegHi => bits("neg_hi"),
        N::DstSel => {
            const PARTS: [&str; 6] = ["BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3", "WORD_0", "WORD_1"];
            let part = statement.value_of("dst_sel").unwrap_or("");
            PARTS.iter().position(|known| known.eq_ignore_ascii_case(part)).unwrap_or(PARTS.len())
                as i64
        }
        // The last bit of a VOP3's op_sel is the result's, and is kept with the first source's.
        N::Src0Modifiers
            if !flags.contains(OpcodeFlags::VOP3P)
                && statement.value_of("op_sel").is_some_and(|list| list.ends_with("1]")) =>
        {
            of_source(0) | 8
        }
        N::Src0Modifiers => of_source(0),
        N::Src1Modifiers => of_source(1),
        N::Src2Modifiers => of_source(2),
        _ => 0,
    }
}
