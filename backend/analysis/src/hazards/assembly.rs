//! Turns the text of an `INLINEASM` into instructions, as far as the rules need them.

use mirscope_amdgpu::{
    Gpu, MatrixInstruction, Opcode, OpcodeFlags, OperandName, OperandType, PhysicalRegister,
    RegisterFile,
};
use mirscope_mir::{Function, Instruction, Operand, RegisterFlags};
use rustc_hash::FxHashMap;

pub(super) struct Assembler {
    gpu: Gpu,
    opcodes: FxHashMap<String, Option<Opcode>>,
}

impl Assembler {
    pub fn new(gpu: Gpu) -> Assembler {
        Assembler { gpu, opcodes: FxHashMap::default() }
    }

    /// `None` if the text has no instructions, or has anything else, such as a label or a macro.
    pub fn expand(&mut self, function: &Function, asm: &Instruction) -> Option<Vec<Instruction>> {
        let quoted = function.text(asm.operands().first()?.span);
        let text = quoted
            .trim_start_matches('&')
            .trim_matches('"')
            .replace("\\09", " ")
            .replace("\\0A", "\n");
        let arguments = arguments(asm);
        let lines = text.lines().filter_map(|line| line.split(';').next()?.split("//").next());
        let statements = lines.map(str::trim).filter(|line| !line.is_empty());
        let statements =
            statements.map(|line| self.assemble(&line.to_ascii_lowercase(), &arguments));
        statements.collect::<Option<Vec<_>>>().filter(|all| !all.is_empty())
    }

    fn assemble(&mut self, line: &str, arguments: &[Operand]) -> Option<Instruction> {
        let mut words = words(line);
        let mnemonic = words.next()?;
        let is_modifier = |word: &&str| {
            word.split_once(':').is_some_and(|(name, _)| !name.contains(['[', '$']))
                || matches!(
                    *word,
                    "gds" | "lds" | "offen" | "idxen" | "row_mirror" | "row_half_mirror"
                )
        };
        let (modifiers, operands): (Vec<&str>, Vec<&str>) = words.partition(is_modifier);
        let opcode =
            self.opcode(mnemonic, &modifiers).filter(|opcode| !opcode.has(OpcodeFlags::BRANCH))?;
        // These encodings imply the `vcc` that assembly spells out.
        let implies_vcc = [opcode.implicit_defs(), opcode.implicit_uses()]
            .concat()
            .contains(&PhysicalRegister::VCC);
        let operands = operands.into_iter().filter(|word| !(implies_vcc && *word == "vcc"));
        let operands = operands.filter(|word| *word != "off" || !opcode.has(OpcodeFlags::MUBUF));
        let operands = operands.map(|word| operand(word, arguments)).collect::<Option<Vec<_>>>()?;
        build(opcode, operands, &modifiers)
    }

    fn opcode(&mut self, mnemonic: &str, modifiers: &[&str]) -> Option<Opcode> {
        let has = |prefixes: &[&str]| {
            modifiers.iter().any(|word| prefixes.iter().any(|prefix| word.starts_with(prefix)))
        };
        let stem = ["_e32", "_e64", "_dpp", "_sdwa"]
            .iter()
            .fold(mnemonic, |name, suffix| name.trim_end_matches(suffix));
        let stem = stem.to_ascii_uppercase();
        let name = match () {
            _ if has(&["quad_perm", "row_", "wave_"]) => format!("{stem}_dpp"),
            _ if has(&["dst_sel", "src0_sel", "src1_sel"]) => format!("{stem}_sdwa"),
            _ if stem.starts_with("BUFFER_") => {
                let lds = if has(&["lds"]) { "_LDS" } else { "" };
                let address = ["OFFSET", "OFFEN", "IDXEN", "BOTHEN"];
                format!(
                    "{stem}{lds}_{}",
                    address[usize::from(has(&["offen"])) + 2 * usize::from(has(&["idxen"]))]
                )
            }
            _ => stem,
        };
        let gpu = self.gpu;
        *self.opcodes.entry(name).or_insert_with_key(|name| find_opcode(name, gpu))
    }
}

fn find_opcode(name: &str, gpu: Gpu) -> Option<Opcode> {
    if let Some(instruction) = MatrixInstruction::find(name, gpu) {
        return instruction.opcode(gpu);
    }
    // The 64-bit encoding comes first, because it has every operand that assembly can spell.
    let suffixes = ["_e64", "_B32_e64", "_gfx9", "", "_e32", "_IMM"];
    suffixes.iter().find_map(|suffix| Opcode::from_name(&format!("{name}{suffix}")))
}

/// Puts operands from assembly's order into MIR's, which has modifiers and tied sources between.
fn build(opcode: Opcode, mut given: Vec<Operand>, modifiers: &[&str]) -> Option<Instruction> {
    let value =
        |name: &str| modifiers.iter().find_map(|word| word.strip_prefix(name)?.strip_prefix(':'));
    // `s_setreg` is the one instruction whose operands MIR has in the other order.
    if opcode.name().starts_with("S_SETREG") {
        given.reverse();
    }
    let mut given = given.into_iter();
    let mut operands: Vec<Operand> = Vec::new();
    for (index, facts) in opcode.operands().iter().enumerate() {
        let operand = match (facts.name(), facts.operand_type(), facts.tied_to()) {
            (.., Some(result)) => *operands.get(result)?,
            (Some(OperandName::Cbsz), ..) => {
                Operand::immediate(value("cbsz").map_or(Some(0), number)?)
            }
            (Some(OperandName::Blgp), ..) => {
                Operand::immediate(value("blgp").map_or(Some(0), number)?)
            }
            (Some(OperandName::Gds), ..) => Operand::immediate(modifiers.contains(&"gds").into()),
            (Some(OperandName::DstSel), ..) => {
                Operand::immediate(if value("dst_sel").is_none_or(|part| part == "dword") {
                    6
                } else {
                    0
                })
            }
            (Some(OperandName::Src0Modifiers), ..) if !opcode.has(OpcodeFlags::VOP3P) => {
                Operand::immediate(if value("op_sel").is_some_and(|bits| bits.ends_with("1]")) {
                    8
                } else {
                    0
                })
            }
            _ if opcode == Opcode::S_NOP => given.next()?,
            (Some(OperandName::Simm16 | OperandName::Imm), ..) => {
                given.next().unwrap_or(Operand::immediate(0))
            }
            (_, OperandType::Modifiers | OperandType::Immediate | OperandType::Unknown, _) => {
                Operand::immediate(0)
            }
            _ => given.next()?,
        };
        operands.push(with_flags(
            operand,
            if index < opcode.explicit_defs() {
                RegisterFlags::DEF
            } else {
                RegisterFlags::empty()
            },
        ));
    }
    // What is left, such as a scalar base address, is read.
    let left = given.filter(|operand| operand.as_register().is_some());
    operands.extend(left.map(|operand| with_flags(operand, RegisterFlags::IMPLICIT)));
    Some(Instruction::new(opcode, operands))
}

fn with_flags(operand: Operand, flags: RegisterFlags) -> Operand {
    operand.as_register().map_or(operand, |own| Operand::register(own.register, flags))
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

/// Splits at commas and spaces outside brackets.
fn words(line: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let words = line.split(move |character| {
        depth +=
            i32::from(matches!(character, '[' | '(')) - i32::from(matches!(character, ']' | ')'));
        depth == 0 && matches!(character, ',' | ' ')
    });
    words.filter(|word| !word.is_empty())
}

fn operand(word: &str, arguments: &[Operand]) -> Option<Operand> {
    if let Some(fields) = word.strip_prefix("hwreg(") {
        let name = fields.split([',', ')']).next()?;
        let known = ["hw_reg_mode", "hw_reg_status", "hw_reg_trapsts", "hw_reg_hw_id"];
        let id = (1..).zip(known).find(|known| known.1 == name).map(|known| known.0);
        return id.or(number(name)).map(Operand::immediate);
    }
    let unwrapped =
        ["neg(", "abs(", "sext("].iter().fold(word, |word, prefix| word.trim_start_matches(prefix));
    let bare = unwrapped.trim_matches(['-', '|', ')']);
    if let Some(reference) = bare.strip_prefix('$') {
        let index = reference.trim_start_matches('{').split([':', '}']).next()?;
        return arguments.get(index.parse::<usize>().ok()?).copied();
    }
    if let Some(register) = register(bare) {
        return Some(Operand::register(register, RegisterFlags::empty()));
    }
    // A constant, or a word such as `vmcnt(0)` or `glc`, unless it is built from an argument.
    (!bare.contains(['$', '%', '['])).then(|| Operand::immediate(number(bare).unwrap_or(0)))
}

/// `v3`, `a[0:15]`, `vcc` and the like.
fn register(word: &str) -> Option<PhysicalRegister> {
    let files = [('v', RegisterFile::Vgpr), ('a', RegisterFile::Agpr), ('s', RegisterFile::Sgpr)];
    let numbered = files.into_iter().find_map(|(prefix, file)| {
        let numbers = word.strip_prefix(prefix)?.trim_matches(['[', ']']);
        let (first, last) = numbers.split_once(':').unwrap_or((numbers, numbers));
        let (first, last) = (first.trim().parse::<u16>().ok()?, last.trim().parse::<u16>().ok()?);
        let count = last.checked_sub(first).filter(|&more| more < 32 && last < file.size())? + 1;
        Some(PhysicalRegister::new(file, first, count as u8))
    });
    numbered.or_else(|| PhysicalRegister::from_name(word))
}

fn number(word: &str) -> Option<i64> {
    word.strip_prefix("0x").map_or(word.parse(), |digits| i64::from_str_radix(digits, 16)).ok()
}
