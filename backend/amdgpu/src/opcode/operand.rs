//! The explicit operands of opcodes.

use crate::name_index::NameIndex;
use crate::{RegisterClass, Subtarget};

/// What an opcode expects of one of its explicit operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OperandFacts(pub(super) u16);

impl OperandFacts {
    pub fn name(self) -> Option<OperandName> {
        self.details().name
    }

    pub fn operand_type(self) -> OperandType {
        self.details().operand_type
    }

    /// For a source, the index of the result that must be in the same register.
    pub fn tied_to(self) -> Option<usize> {
        self.details().tied_to.map(usize::from)
    }

    /// Whether this result is written before the sources are read.
    pub fn is_early_clobber(self) -> bool {
        self.details().early_clobber
    }

    /// The registers that it takes, if it takes any and the opcode restricts them.
    pub fn class(self, mode: HardwareMode) -> Option<RegisterClass> {
        self.details().classes[usize::from(mode.0)]
    }

    fn details(self) -> &'static Details {
        &DETAILS[usize::from(self.0)]
    }
}

/// What operand classes depend on: the wave size, whether tuples must be aligned, and whether
/// memory instructions take AGPRs. The default is wave64 with neither.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct HardwareMode(u8);

impl HardwareMode {
    /// The mode of a processor with waves of 32 or 64 lanes; the default for an unknown name.
    pub fn new(gpu_name: &str, wave_size: u32) -> Self {
        processor_number(gpu_name).map_or_else(Self::default, |processor| {
            Self(MODES[usize::from(processor)][usize::from(wave_size != 32)])
        })
    }
}

impl From<&Subtarget> for HardwareMode {
    fn from(subtarget: &Subtarget) -> Self {
        Self::new(subtarget.gpu.name(), subtarget.wave_size.lanes())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OperandType {
    Unknown,
    Immediate,
    Register,
    /// The target of a branch.
    Block,
    /// A typed register of GlobalISel.
    Generic,
    /// The `neg`, `abs` and `op_sel` bits of the source that follows.
    Modifiers,
    /// A register, an inline constant or a literal.
    Source(ValueType),
    /// A register or an inline constant.
    InlineSource(ValueType),
    /// A register or a literal.
    LiteralSource(ValueType),
    /// A literal that is part of the encoding, like the K of `V_FMAMK_F32`.
    Literal(ValueType),
}

/// How an instruction reads a source, which decides its inline constants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueType {
    I16,
    I32,
    I64,
    F16,
    Bf16,
    F32,
    F64,
    V2I16,
    V2F16,
    V2Bf16,
    V2I32,
    V2F32,
}

/// LLVM's names for operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum OperandName {
    Vdst,
    Src0Modifiers,
    Src0,
    Src1Modifiers,
    Src1,
    Src2Modifiers,
    Src2,
    Clamp,
    Omod,
    OpSel,
    OpSelHi,
    NegLo,
    NegHi,
    DstSel,
    DstUnused,
    Src0Sel,
    Src1Sel,
    Old,
    DppCtrl,
    RowMask,
    BankMask,
    BoundCtrl,
    Cbsz,
    Abid,
    Blgp,
    ScaleSrc0,
    ScaleSrc1,
    ByteSel,
    Bitop3,
    Src0Out,
    VdstIn,
    Fi,
    Waitexp,
    Vdata,
    VdataIn,
    Vaddr,
    Srsrc,
    Soffset,
    Offset,
    Cpol,
    Saddr,
    Addr,
    Data0,
    Data1,
    Offset0,
    Offset1,
    Gds,
    Waitvdst,
    Waitvsrc,
    Tgt,
    Src3,
    Data,
    Sdst,
    Simm16,
    Sdata,
    Sbase,
    Imm,
    Vaddr0,
    Vaddr1,
    Ssamp,
    Dmask,
    Rsrc,
    Samp,
}

pub(super) fn processor_number(gpu_name: &str) -> Option<u16> {
    NAMES.position(gpu_name)
}

struct Details {
    name: Option<OperandName>,
    operand_type: OperandType,
    tied_to: Option<u8>,
    early_clobber: bool,
    classes: [Option<RegisterClass>; MODE_COUNT],
}

include!(concat!(env!("OUT_DIR"), "/operands.rs"));
