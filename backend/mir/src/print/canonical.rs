//! Writes a function as llc would print it, which is what a test's checks expect to see.
//!
//! There are no comments, so a CHECK line can never match itself. Memory operands, metadata, symbols
//! and `renamable` stay as written, and every operand of a generic instruction shows its type.

use std::fmt::{self, Write};

use mirscope_amdgpu::{Opcode, PhysicalRegister, SubRegister, WaveSize};

use super::body::write_live_ins;
use crate::read::implied_successors;
use crate::{
    BlockId, Function, Instruction, Operand, OperandKind, RegisterOperand, VirtualId, VirtualName,
};

/// The keys that are printed as true or false, in llc's order.
const FLAGS: [&str; 5] =
    ["legalized", "regBankSelected", "selected", "failedISel", "tracksRegLiveness"];
/// What the probabilities of a block's successors add up to.
const CERTAIN: u64 = 1 << 31;

impl Function {
    /// Whether [`Self::print_as_llc`] writes lines that start with `key:`.
    pub fn is_key_printed_as_llc(key: &str) -> bool {
        FLAGS.contains(&key)
            || ["name", "registers", "liveins", "body", "successors"].contains(&key)
    }

    /// One YAML document, with the keys that follow from the code.
    pub fn print_as_llc(mut self, wave_size: WaveSize) -> String {
        // llc numbers registers in the order in which it meets them, named ones included.
        for (number, register) in (0..).zip(&mut self.virtuals) {
            if let VirtualName::Numbered(old) = &mut register.name {
                *old = number;
            }
        }
        for instruction in self.instructions.iter_mut().filter(|it| !is_assembly(it)) {
            instruction.operands.sort_by_key(Operand::is_implicit);
        }
        let mut has_def = vec![false; self.virtuals.len()];
        for (_, operand) in self.instructions.iter().flat_map(Instruction::registers) {
            if let Some(id) = operand.as_virtual() {
                has_def[id.index()] |= operand.is_def();
            }
        }
        let mut out = String::new();
        // Writing to a String cannot fail.
        let _ = Printer { function: &self, has_def, wave_size }.write(&mut out);
        out
    }
}

struct Printer<'a> {
    function: &'a Function,
    has_def: Vec<bool>,
    wave_size: WaveSize,
}

impl Printer<'_> {
    fn write(&self, out: &mut String) -> fmt::Result {
        let function = self.function;
        writeln!(out, "---\nname:            {}", function.name)?;
        for key in FLAGS {
            writeln!(out, "{:16} {}", format!("{key}:"), function.is_set(key))?;
        }
        let registers = (0..)
            .zip(&function.virtuals)
            .filter(|(_, it)| matches!(it.name, VirtualName::Numbered(_)));
        let registers = registers.map(|(id, _)| {
            let class = function.constraint_name(VirtualId(id)).unwrap_or("_");
            format!("id: {id}, class: {class}, preferred-register: '', flags: [  ]")
        });
        write_list(out, "registers:", registers)?;
        let arguments = function.live_ins.iter().map(|(register, copy)| {
            let copy = copy.map(|id| function.virtual_name(id)).unwrap_or_default();
            format!("reg: '${register}', virtual-reg: '{copy}'")
        });
        write_list(out, "liveins:", arguments)?;
        out.push_str("body:             |\n");
        function.block_ids().try_for_each(|id| self.write_block(id, out))?;
        out.write_str("...\n")
    }

    fn write_block(&self, id: BlockId, out: &mut String) -> fmt::Result {
        let (block, instructions) = (self.function.block(id), self.function.instructions_of(id));
        let label = self.function.text(block.label).strip_prefix("bb.").unwrap_or(":");
        let separator = if id == BlockId::ENTRY { "" } else { "  \n" };
        writeln!(
            out,
            "{separator}  bb.{}{}",
            id.0,
            label.trim_start_matches(|c: char| c.is_ascii_digit())
        )?;

        let before_lists = out.len();
        // An empty list is printed where leaving it out would mean something else.
        if !block.successors.is_empty() || !implied_successors(self.function, id).is_empty() {
            self.write_successors(id, out)?;
        }
        if !block.live_ins.is_empty() {
            out.push_str("    ");
            write_live_ins(block, out);
        }
        if out.len() > before_lists && !instructions.is_empty() {
            out.push_str("  \n");
        }

        for (index, instruction) in instructions.iter().enumerate() {
            out.push_str(if instruction.bundled { "      " } else { "    " });
            let shows_ties = has_unusual_ties(instruction);
            self.function.write_with(instruction, out, |operand, is_leading, out| {
                self.write_operand(instruction, operand, is_leading, shows_ties, out)
            })?;
            let is_continued = instructions.get(index + 1).is_some_and(Instruction::is_bundled);
            out.push_str(match (instruction.bundled, is_continued) {
                (false, true) => " {\n",
                (true, false) => "\n    }\n",
                _ => "\n",
            });
        }
        Ok(())
    }

    fn write_successors(&self, id: BlockId, out: &mut String) -> fmt::Result {
        let block = self.function.block(id);
        let weights = || block.successors.iter().map(|it| u64::from(it.probability.unwrap_or(0)));
        let (total, count) = (weights().sum::<u64>(), block.successors.len() as u64);
        out.push_str("    successors:");
        for (index, (successor, weight)) in block.successors.iter().zip(weights()).enumerate() {
            let probability = match total {
                // llc rounds down for the successors that it infers, and to the nearest otherwise.
                0 if block.successor_lines.is_empty() => CERTAIN / count,
                0 => (CERTAIN + count / 2) / count,
                _ => (weight * CERTAIN + total / 2) / total,
            };
            let comma = if index == 0 { "" } else { "," };
            write!(out, "{comma} %bb.{}({probability:#010x})", successor.block.0)?;
        }
        out.write_char('\n')
    }

    fn write_operand(
        &self,
        instruction: &Instruction,
        index: usize,
        is_leading: bool,
        shows_ties: bool,
        out: &mut String,
    ) -> fmt::Result {
        let (function, operand) = (self.function, &instruction.operands[index]);
        let mut register = match operand.kind {
            OperandKind::Register(register) => register,
            OperandKind::Block(number) => {
                return write!(
                    out,
                    "%bb.{}",
                    function.block_numbered(number).map_or(number, |id| id.0)
                );
            }
            OperandKind::Immediate(number) if takes_sub_register(function, instruction, index) => {
                return match SubRegister::from_llvm_number(number) {
                    Some(part) => write!(out, "%subreg.{part}"),
                    None => write!(out, "{number}"),
                };
            }
            _ => return function.write_plain_operand(operand, out),
        };
        if self.wave_size == WaveSize::Wave32
            && register.is_implicit()
            && register.as_physical() == Some(PhysicalRegister::VCC)
            && !is_assembly(instruction)
        {
            register.register = PhysicalRegister::VCC_LO.into();
        }
        function.write_register(operand, &register, is_leading, out)?;

        let id = register.as_virtual();
        let with_class = id.filter(|id| is_leading || !self.has_def[id.index()]);
        if let Some(class) = with_class.and_then(|id| function.constraint_name(id)) {
            write!(out, ":{class}")?;
        }
        if let Some(def) = register.tied_to.filter(|_| shows_ties && !register.is_def()) {
            write!(out, "(tied-def {def})")?;
        }
        let ty = id.and_then(|id| function.virtual_register(id).ty);
        ty.map_or(Ok(()), |ty| write!(out, "({})", function.text(ty.text)))
    }
}

/// Hand-written MIR can give the index there as a bare number.
fn takes_sub_register(function: &Function, instruction: &Instruction, index: usize) -> bool {
    match function.opcode_name(instruction) {
        "REG_SEQUENCE" => index > 0 && index.is_multiple_of(2),
        "EXTRACT_SUBREG" => index == 2,
        "INSERT_SUBREG" | "SUBREG_TO_REG" => index == 3,
        _ => false,
    }
}

fn is_assembly(instruction: &Instruction) -> bool {
    instruction.is(Opcode::INLINEASM) || instruction.is(Opcode::INLINEASM_BR)
}

/// One tie that the opcode does not imply makes llc print all of them.
fn has_unusual_ties(instruction: &Instruction) -> bool {
    let is_unusual = |(index, operand): (usize, &RegisterOperand)| {
        let implied = instruction.opcode.and_then(|opcode| opcode.operands().get(index)?.tied_to());
        !operand.is_def() && operand.tied_to.map(usize::from) != implied
    };
    instruction.registers().any(is_unusual)
}

fn write_list(out: &mut String, key: &str, items: impl Iterator<Item = String>) -> fmt::Result {
    let mut items = items.peekable();
    match items.peek() {
        None => writeln!(out, "{key:16} []")?,
        Some(_) => writeln!(out, "{key}")?,
    }
    items.try_for_each(|item| writeln!(out, "  - {{ {item} }}"))
}
