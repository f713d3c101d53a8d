//! What the rules need to know about one issued instruction.

use bitflags::bitflags;
use mirscope_amdgpu::{
    Family, Gpu, MatrixInstruction, Opcode, OpcodeFlags as Flags, OperandName, PhysicalRegister,
    RegisterFile, RegisterMask,
};
use mirscope_mir::{Instruction, Operand, OperandKind};
use smallvec::SmallVec;

use super::Site;

#[derive(Clone, Debug)]
pub(super) struct Step {
    pub site: Site,
    pub opcode: Option<Opcode>,
    pub kind: Kind,
    pub accesses: SmallVec<[Access; 5]>,
    /// For a call, the registers that it preserves.
    pub mask: Option<RegisterMask>,
    /// The wait states that it stands for.
    pub waits: u32,
    /// The wait states that are to be inserted before it.
    pub inserted: u32,
    /// For an MFMA, its passes.
    pub passes: u32,
    /// For `s_setreg` and `s_getreg`.
    pub hardware_register: u8,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Access {
    pub register: PhysicalRegister,
    pub role: Role,
}

bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(super) struct Kind: u32 {
        const ANY = 1;
        const VALU = 1 << 1;
        const SALU = 1 << 2;
        const SMEM = 1 << 3;
        const VMEM = 1 << 4;
        const DS = 1 << 5;
        const EXPORT = 1 << 6;
        const STORE = 1 << 7;
        const DPP = 1 << 8;
        const TRANS = 1 << 9;
        const DOT = 1 << 10;
        /// SMFMAC too.
        const MFMA = 1 << 11;
        const DGEMM = 1 << 12;
        /// An MFMA on the matrix unit proper, rather than on the FP32 or FP64 path.
        const XDL = 1 << 13;
        const ACCVGPR_READ = 1 << 14;
        const ACCVGPR_WRITE = 1 << 15;
        const READLANE = 1 << 16;
        const READFIRSTLANE = 1 << 17;
        const WRITELANE = 1 << 18;
        const PERMLANE = 1 << 19;
        const DIV_FMAS = 1 << 20;
        const FMA_F64 = 1 << 21;
        const COMPARE = 1 << 22;
        const SETREG = 1 << 23;
        const GETREG = 1 << 24;
        const RETURN_FROM_TRAP = 1 << 25;
        const SETS_TRAP_STATUS = 1 << 26;
        /// Reads M0 outside the scalar unit's own interlock.
        const USES_M0_EARLY = 1 << 27;
        /// Inline assembly whose text is not looked at.
        const INLINE_ASM = 1 << 28;
        /// An `S_NOP` that is there only to wait.
        const NOP = 1 << 29;
        const BUNDLED = 1 << 30;
        /// Emits no code.
        const META = 1 << 31;
    }

    /// What an operand is to its instruction.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(super) struct Role: u16 {
        const READ = 1;
        const WRITTEN = 1 << 1;
        /// One of the results that the opcode declares.
        const RESULT = 1 << 2;
        /// An explicit operand that is read.
        const SOURCE = 1 << 3;
        const IMPLICIT = 1 << 4;
        const SRC0 = 1 << 5;
        const SRC1 = 1 << 6;
        /// For an MFMA, C.
        const SRC2 = 1 << 7;
        /// The data of a store of more than 64 bits, which is read after the store issues.
        const LATE_DATA = 1 << 8;
        /// A result that is shifted or merged into its register.
        const PARTIAL = 1 << 9;
        const VGPR = 1 << 10;
        const AGPR = 1 << 11;
        const SCALAR = 1 << 12;
    }
}

impl Step {
    pub fn new(instruction: &Instruction, site: Site, gpu: Gpu) -> Step {
        let opcode = instruction.opcode();
        let number = |name| immediate(instruction, name).unwrap_or(0) as u32;
        let mut kind = opcode.map_or(Kind::ANY, |opcode| kind_of(instruction, opcode, gpu));
        let hardware_register = (number(OperandName::Simm16) & 63) as u8;
        kind.set(Kind::SETS_TRAP_STATUS, kind.contains(Kind::SETREG) && hardware_register == 3);
        kind.set(Kind::BUNDLED, instruction.is_bundled());
        let waits = match instruction.operands().first().and_then(Operand::as_immediate) {
            Some(count) if instruction.is(Opcode::S_NOP) => count.clamp(0, 0xffff) as u32 + 1,
            _ => u32::from(!kind.intersects(Kind::META | Kind::INLINE_ASM)),
        };
        let shape =
            opcode.filter(|_| kind.contains(Kind::MFMA)).and_then(MatrixInstruction::from_opcode);
        let passes = shape.and_then(|shape| {
            shape.with_formats(number(OperandName::Cbsz), number(OperandName::Blgp)).passes(gpu)
        });
        let mask = instruction.operands().iter().find_map(|operand| match operand.kind {
            OperandKind::Mask(mask) => Some(mask),
            _ => None,
        });
        Step {
            site,
            opcode,
            kind,
            accesses: accesses(instruction, kind),
            mask,
            waits,
            inserted: 0,
            passes: passes.unwrap_or(1),
            hardware_register,
        }
    }

    pub fn is(&self, kind: Kind) -> bool {
        self.kind.intersects(kind)
    }

    /// Its operands that have all of `role`.
    pub fn registers(&self, role: Role) -> impl Iterator<Item = PhysicalRegister> {
        self.accesses.iter().filter(move |each| each.role.contains(role)).map(|each| each.register)
    }

    /// Whether an operand with all of `role` overlaps `register`.
    pub fn touches(&self, role: Role, register: PhysicalRegister) -> bool {
        self.registers(role).any(|own| own.overlaps(register))
            || role == Role::WRITTEN && self.mask.is_some_and(|mask| !mask.preserves(register))
    }
}

const KINDS_BY_FLAG: [(Flags, Kind); 13] = [
    (Flags::VALU, Kind::VALU),
    (Flags::SALU, Kind::SALU),
    (Flags::SMEM, Kind::SMEM),
    (Flags::MUBUF.union(Flags::MTBUF).union(Flags::MIMG).union(Flags::FLAT), Kind::VMEM),
    (Flags::DS, Kind::DS),
    (Flags::EXP, Kind::EXPORT),
    (Flags::MAY_STORE, Kind::STORE),
    (Flags::DPP, Kind::DPP),
    (Flags::TRANS, Kind::TRANS),
    (Flags::DOT, Kind::DOT),
    (Flags::DGEMM, Kind::DGEMM),
    (Flags::META, Kind::META),
    (Flags::VINTRP.union(Flags::GWS), Kind::USES_M0_EARLY),
];

fn kind_of(instruction: &Instruction, opcode: Opcode, gpu: Gpu) -> Kind {
    use Opcode as O;
    let by_flag = KINDS_BY_FLAG.iter().filter(|(flags, _)| opcode.has(*flags)).map(|row| row.1);
    let mut kind = by_flag.fold(Kind::ANY, Kind::union);
    kind |= match opcode {
        O::V_ACCVGPR_READ_B32_e64 => Kind::ACCVGPR_READ,
        O::V_ACCVGPR_WRITE_B32_e64 => Kind::ACCVGPR_WRITE,
        O::V_READLANE_B32 => Kind::READLANE,
        O::V_READFIRSTLANE_B32 => Kind::READFIRSTLANE,
        O::V_WRITELANE_B32 => Kind::WRITELANE,
        O::V_DIV_FMAS_F32_e64 | O::V_DIV_FMAS_F64_e64 => Kind::DIV_FMAS,
        O::V_FMA_F64_e64 | O::V_FMAC_F64_e32 | O::V_FMAC_F64_e64 | O::V_FMAC_F64_dpp => {
            Kind::FMA_F64
        }
        O::S_GETREG_B32 | O::S_GETREG_B32_const => Kind::GETREG,
        O::S_RFE_B64 => Kind::RETURN_FROM_TRAP,
        O::S_SENDMSG | O::S_SENDMSGHALT | O::S_TTRACEDATA | O::DS_ORDERED_COUNT => {
            Kind::USES_M0_EARLY
        }
        O::DS_WRITE_ADDTID_B32 | O::DS_READ_ADDTID_B32 => Kind::USES_M0_EARLY,
        O::INLINEASM | O::INLINEASM_BR => Kind::INLINE_ASM,
        // Tests hang operands on an `S_NOP` to stand for any instruction.
        O::S_NOP if instruction.operands().len() == 1 => Kind::NOP,
        _ if opcode.has(Flags::MAI) => {
            let is_xdl = match gpu.family() {
                Family::Cdna1 | Family::Cdna2 => !opcode.has(Flags::DGEMM),
                _ => opcode.has(Flags::GFX940_XDL),
            };
            if is_xdl { Kind::MFMA | Kind::XDL } else { Kind::MFMA }
        }
        _ => match opcode.name() {
            // To LLVM a class test is a comparison only in its short encoding.
            name if name.contains("_CLASS_") && !opcode.has(Flags::VOPC) => Kind::empty(),
            name if name.starts_with("V_CMP") => Kind::COMPARE,
            name if name.starts_with("V_PERMLANE") => Kind::PERMLANE,
            name if name.starts_with("S_SETREG") => Kind::SETREG,
            name if name.starts_with("S_MOVREL") => Kind::USES_M0_EARLY,
            _ => Kind::empty(),
        },
    };
    let loads_into_lds = kind.contains(Kind::VALU | Kind::VMEM);
    let uses_gds = immediate(instruction, OperandName::Gds).is_some_and(|gds| gds != 0);
    let reads_lds_direct = instruction.registers().any(|(_, operand)| {
        !operand.is_def() && operand.as_physical() == Some(PhysicalRegister::LDS_DIRECT)
    });
    if loads_into_lds || uses_gds || reads_lds_direct {
        kind |= Kind::USES_M0_EARLY;
    }
    kind
}

fn accesses(instruction: &Instruction, kind: Kind) -> SmallVec<[Access; 5]> {
    let facts = instruction.opcode().map_or(&[][..], Opcode::operands);
    let results = instruction.opcode().map_or(0, Opcode::explicit_defs);
    let access = |(index, operand): (usize, &mirscope_mir::RegisterOperand)| {
        let register = operand.as_physical()?;
        let mut role = match register.file() {
            RegisterFile::Vgpr => Role::VGPR,
            RegisterFile::Agpr => Role::AGPR,
            _ => Role::SCALAR,
        };
        role |= if operand.is_def() { Role::WRITTEN } else { Role::READ };
        if kind.contains(Kind::INLINE_ASM) && operand.is_def() {
            // Its text could do anything.
            role |= Role::RESULT | Role::PARTIAL;
        }
        if operand.is_implicit() {
            return Some(Access { register, role: role | Role::IMPLICIT });
        }
        role |= if index < results { Role::RESULT } else { Role::SOURCE };
        role |= match facts.get(index).and_then(|facts| facts.name()) {
            Some(OperandName::Src0) => Role::SRC0,
            Some(OperandName::Src1) => Role::SRC1,
            Some(OperandName::Src2) => Role::SRC2,
            Some(OperandName::Vdst) if has_partial_result(instruction) => Role::PARTIAL,
            Some(OperandName::Vdata) if register.bits() > 64 && reads_data_late(instruction) => {
                Role::LATE_DATA
            }
            _ => Role::empty(),
        };
        Some(Access { register, role })
    };
    instruction.registers().filter_map(access).collect()
}

fn reads_data_late(store: &Instruction) -> bool {
    // Fetching an SGPR offset delays the next instruction for long enough.
    let has_sgpr_offset =
        store.named_operand(OperandName::Soffset).and_then(Operand::as_register).is_some();
    store.has(Flags::MAY_STORE)
        && store.has(Flags::MUBUF | Flags::MTBUF | Flags::FLAT)
        && !has_sgpr_offset
}

fn has_partial_result(instruction: &Instruction) -> bool {
    const WHOLE_REGISTER: i64 = 6;
    const HIGH_HALF_OF_RESULT: i64 = 8;
    const ODD_BYTE_OF_RESULT: i64 = 4;
    let Some(opcode) = instruction.opcode().filter(|opcode| opcode.has(Flags::VALU)) else {
        return false;
    };
    let has_bit = |name, bit: i64| immediate(instruction, name).is_some_and(|bits| bits & bit != 0);
    let converts_to = |format: &str| {
        opcode.name().strip_prefix("V_CVT_").is_some_and(|rest| rest.contains(format))
    };
    immediate(instruction, OperandName::DstSel).is_some_and(|part| part != WHOLE_REGISTER)
        || opcode.operand_index(OperandName::OpSel).is_some()
            && (has_bit(OperandName::Src0Modifiers, HIGH_HALF_OF_RESULT)
                || has_bit(OperandName::Src2Modifiers, ODD_BYTE_OF_RESULT)
                    && ["SR_FP8_", "SR_BF8_", "PK_FP4_"].into_iter().any(converts_to)
                || converts_to("SR_PK_FP4_"))
}

fn immediate(instruction: &Instruction, name: OperandName) -> Option<i64> {
    instruction.named_operand(name)?.as_immediate()
}
