//! Which registers an operand can take, by its class and by its instruction.

use std::sync::LazyLock;

use mirscope_amdgpu::{
    HardwareMode, Opcode, OpcodeFlags, OperandName, PhysicalRegister, RegisterClass, RegisterFile,
    SubRegister, Subtarget,
};
use mirscope_mir::{Function, Instruction, Register, RegisterOperand};
use rustc_hash::FxHashMap;

use super::problem::Files;
use super::register_set::{MOST_REGISTERS, RegisterSet, VCC, register_at};

const VECTOR_FILES: [RegisterFile; 2] = [RegisterFile::Vgpr, RegisterFile::Agpr];

pub struct Constraints {
    mode: HardwareMode,
    /// Whether memory instructions take AGPRs, and matrix instructions have both forms.
    is_unified: bool,
    has_agprs: bool,
    known: FxHashMap<(RegisterClass, Option<SubRegister>, Option<RegisterClass>), u16>,
    pub starts: Vec<RegisterSet>,
}

impl Constraints {
    pub fn new(subtarget: &Subtarget) -> Self {
        Self {
            mode: subtarget.into(),
            is_unified: subtarget.gpu.has_unified_vector_file(),
            has_agprs: subtarget.gpu.has_agprs(),
            known: FxHashMap::default(),
            starts: vec![RegisterSet::ALL],
        }
    }

    /// The index into [`Self::starts`] for operand `index`, whose register has `class`.
    pub fn starts_of(
        &mut self,
        instruction: &Instruction,
        index: usize,
        class: RegisterClass,
    ) -> u16 {
        let part =
            instruction.operands()[index].as_register().and_then(|operand| operand.sub_register);
        let expected = self.expected_class(instruction, index);
        *self.known.entry((class, part, expected)).or_insert_with(|| {
            let starts = starts(class, part, expected);
            self.starts.iter().position(|&known| known == starts).unwrap_or_else(|| {
                self.starts.push(starts);
                self.starts.len() - 1
            }) as u16
        })
    }

    /// The files for operand `index`. They may be more than its class has, where the instruction
    /// takes either.
    pub fn files_of(&self, function: &Function, instruction: &Instruction, index: usize) -> Files {
        let own = |index: usize| {
            instruction.operands()[index].as_register().map(|o| own_files(function, o))
        };
        let files = own(index).unwrap_or_default();
        if !self.has_agprs {
            return files;
        }
        // Such as an argument in a reserved register, which a copy can take to either file.
        let from_physical_vgpr = instruction.is(Opcode::COPY)
            && instruction
                .operands()
                .get(1)
                .and_then(|source| source.as_register()?.as_physical())
                .is_some_and(|source| source.file() == RegisterFile::Vgpr && source.bits() == 32);
        let is_virtual = |operand: &RegisterOperand| operand.as_virtual().is_some();
        if index == 0
            && from_physical_vgpr
            && instruction.operands()[0].as_register().is_some_and(is_virtual)
        {
            return [true; 2];
        }
        let takes_either = |&index: &usize| {
            let expected = self.expected_class(instruction, index);
            expected.is_some_and(|class| VECTOR_FILES.iter().all(|&file| class.allows(file)))
        };
        if let Some(accumulators) =
            self.accumulators(instruction).filter(|both| both.contains(&index))
        {
            let is_physical = |&index: &usize| {
                instruction.operands()[index]
                    .as_register()
                    .is_some_and(|o| o.as_virtual().is_none())
            };
            return if accumulators.iter().any(is_physical) { files } else { [true; 2] };
        }
        if !takes_either(&index) {
            return files;
        }
        if instruction.has(OpcodeFlags::MAI) {
            return [true; 2];
        }
        // A memory instruction has one bit to say which file all its data are in.
        let data = instruction
            .registers()
            .filter(|(_, operand)| operand.is_def() || operand.tied_to.is_none());
        let data: smallvec::SmallVec<[usize; 4]> =
            data.map(|(index, _)| index).filter(takes_either).collect();
        match data.len() {
            0 | 1 if self.is_unified => [true; 2],
            0 | 1 => files,
            _ if data.iter().any(|&index| own(index) == Some([false, true])) => [false, true],
            _ => [true, false],
        }
    }

    /// The result and the accumulator of a matrix instruction that may have them in either file.
    pub fn accumulators(&self, instruction: &Instruction) -> Option<[usize; 2]> {
        let opcode = instruction
            .opcode()
            .filter(|opcode| self.is_unified && opcode.has(OpcodeFlags::MAI))?;
        opcode.agpr_form().or_else(|| vgpr_form(opcode))?;
        Some([opcode.operand_index(OperandName::Vdst)?, opcode.operand_index(OperandName::Src2)?])
    }

    fn expected_class(&self, instruction: &Instruction, index: usize) -> Option<RegisterClass> {
        let facts = instruction.opcode()?.operands().get(index)?;
        facts.class(self.mode).filter(|_| !instruction.operands()[index].is_implicit())
    }
}

/// For an MFMA that accumulates in AGPRs, the form that accumulates in VGPRs.
pub fn vgpr_form(opcode: Opcode) -> Option<Opcode> {
    static FORMS: LazyLock<FxHashMap<Opcode, Opcode>> = LazyLock::new(|| {
        let matrix = Opcode::all().filter(|opcode| opcode.has(OpcodeFlags::MAI));
        matrix.filter_map(|opcode| Some((opcode.agpr_form()?, opcode))).collect()
    });
    FORMS.get(&opcode).copied()
}

/// The file in which a register of `class` starts out.
pub fn first_file(class: RegisterClass) -> Option<RegisterFile> {
    [RegisterFile::Sgpr, RegisterFile::Vgpr, RegisterFile::Agpr]
        .into_iter()
        .find(|&file| class.allows(file))
}

/// The register for `part` of a register of `bits`, if that part starts at number `first`.
pub fn physical_part(
    file: RegisterFile,
    first: u16,
    bits: u32,
    part: Option<SubRegister>,
) -> PhysicalRegister {
    let bits = part.map_or(bits, SubRegister::bits);
    let whole = register_at(file, first, bits.div_ceil(32) as u8);
    let is_high = part.is_some_and(|part| part.lanes().trailing_zeros() % 2 == 1);
    let half = if is_high { SubRegister::HI16 } else { SubRegister::LO16 };
    whole.sub_register(half).filter(|_| bits == 16).unwrap_or(whole)
}

fn own_files(function: &Function, operand: &RegisterOperand) -> Files {
    let allows = |file| match operand.register {
        Register::Virtual(id) => {
            function.virtual_register(id).class().is_some_and(|class| class.allows(file))
        }
        Register::Physical(register) => register.file() == file,
        Register::None | Register::Foreign => false,
    };
    VECTOR_FILES.map(allows)
}

fn starts(
    class: RegisterClass,
    part: Option<SubRegister>,
    expected: Option<RegisterClass>,
) -> RegisterSet {
    let Some(file) = first_file(class) else { return RegisterSet::EMPTY };
    let numbers = if file == RegisterFile::Sgpr { 0..VCC + 2 } else { 0..MOST_REGISTERS };
    let members = |of: RegisterClass| -> RegisterSet {
        numbers
            .clone()
            .filter(|&first| of.contains(physical_part(file, first, class.bits(), part)))
            .collect()
    };
    let own = match part {
        None => members(class),
        // The rest of the tuple may be elsewhere, so only the part's own alignment counts.
        Some(part) => {
            let most = if file == RegisterFile::Sgpr && part.count() > 2 { 4 } else { 2 };
            let alignment = if part.count() == 1 { 1 } else { class.alignment().min(most) };
            let aligned = numbers
                .clone()
                .filter(|first| first % alignment == u16::from(part.index()) % alignment);
            let is_numbered = |first: &u16| first + u16::from(part.count()) <= file.size();
            let numbered: RegisterSet = aligned.filter(is_numbered).collect();
            numbered
                | (expected.map_or(RegisterSet::EMPTY, members)
                    & !RegisterSet::below(file.size().into()))
        }
    };
    let starts = expected.map_or(own, |expected| own.preferring(members(expected)));
    if starts.len() as usize == numbers.len() { RegisterSet::ALL } else { starts }
}
