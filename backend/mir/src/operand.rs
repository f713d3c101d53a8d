//! An instruction's operands.

use bitflags::bitflags;
use mirscope_amdgpu::{PhysicalRegister, RegisterMask, SubRegister};

use crate::{Span, StackSlot, VirtualId};

#[derive(Clone, Copy, Debug)]
pub struct Operand {
    pub kind: OperandKind,
    /// Its text, flags included. Empty if it was inferred, or made by a pass.
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OperandKind {
    Register(RegisterOperand),
    Immediate(i64),
    /// `%bb.N`, by its number.
    Block(u32),
    Stack(StackSlot),
    /// `%subreg.sub0`.
    SubRegisterIndex(SubRegister),
    /// The registers that a call preserves.
    Mask(RegisterMask),
    /// `CustomRegMask(...)`. See [`crate::Function::preserved_by_custom_mask`].
    CustomMask,
    /// `i32 7` or `float 1.5`. The operand's text has the value.
    TypedConstant,
    /// A symbol, metadata, a predicate or the like. The operand's text says which.
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Register {
    Virtual(VirtualId),
    Physical(PhysicalRegister),
    /// `$noreg`.
    None,
    /// A physical register of another target. The operand's text names it.
    Foreign,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RegisterOperand {
    pub register: Register,
    pub sub_register: Option<SubRegister>,
    pub flags: RegisterFlags,
    /// The index of the other operand of a tie, on both the def and the use.
    pub tied_to: Option<u16>,
}

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct RegisterFlags: u16 {
        const DEF = 1 << 0;
        const IMPLICIT = 1 << 1;
        /// Reads what an earlier instruction of the same bundle wrote.
        const INTERNAL = 1 << 2;
        const DEAD = 1 << 3;
        const KILLED = 1 << 4;
        /// On a use, nothing is read. On the def of a sub-register, the other lanes are lost.
        const UNDEF = 1 << 5;
        const EARLY_CLOBBER = 1 << 6;
        const RENAMABLE = 1 << 7;
        const DEBUG_USE = 1 << 8;
        /// It has a sub-register index of another target, whose lanes we do not know.
        const FOREIGN_PART = 1 << 9;
    }
}

impl RegisterFlags {
    /// The words after `implicit`, `implicit-def` or `def`, in the order that LLVM prints them.
    pub(crate) const WORDS: [(&str, Self); 7] = [
        ("internal", Self::INTERNAL),
        ("dead", Self::DEAD),
        ("killed", Self::KILLED),
        ("undef", Self::UNDEF),
        ("early-clobber", Self::EARLY_CLOBBER),
        ("renamable", Self::RENAMABLE),
        ("debug-use", Self::DEBUG_USE),
    ];
}

impl Operand {
    pub fn register(register: impl Into<Register>, flags: RegisterFlags) -> Self {
        RegisterOperand::new(register, flags).into()
    }

    pub fn immediate(value: i64) -> Self {
        OperandKind::Immediate(value).into()
    }

    pub fn as_register(&self) -> Option<&RegisterOperand> {
        match &self.kind {
            OperandKind::Register(register) => Some(register),
            _ => None,
        }
    }

    pub fn as_register_mut(&mut self) -> Option<&mut RegisterOperand> {
        match &mut self.kind {
            OperandKind::Register(register) => Some(register),
            _ => None,
        }
    }

    pub fn as_immediate(&self) -> Option<i64> {
        match self.kind {
            OperandKind::Immediate(value) => Some(value),
            _ => None,
        }
    }

    pub fn is_implicit(&self) -> bool {
        self.as_register().is_some_and(RegisterOperand::is_implicit)
    }
}

impl RegisterOperand {
    pub fn new(register: impl Into<Register>, flags: RegisterFlags) -> Self {
        Self { register: register.into(), sub_register: None, flags, tied_to: None }
    }

    pub fn as_virtual(&self) -> Option<VirtualId> {
        match self.register {
            Register::Virtual(id) => Some(id),
            _ => None,
        }
    }

    pub fn as_physical(&self) -> Option<PhysicalRegister> {
        match self.register {
            Register::Physical(register) => Some(register),
            _ => None,
        }
    }

    pub fn is_def(&self) -> bool {
        self.flags.contains(RegisterFlags::DEF)
    }

    pub fn is_implicit(&self) -> bool {
        self.flags.contains(RegisterFlags::IMPLICIT)
    }

    pub fn is_undef(&self) -> bool {
        self.flags.contains(RegisterFlags::UNDEF)
    }

    pub fn is_killed(&self) -> bool {
        self.flags.contains(RegisterFlags::KILLED)
    }

    pub fn is_dead(&self) -> bool {
        self.flags.contains(RegisterFlags::DEAD)
    }

    pub fn is_early_clobber(&self) -> bool {
        self.flags.contains(RegisterFlags::EARLY_CLOBBER)
    }

    /// A use that needs a value from before its instruction, or from before its bundle.
    pub fn reads(&self) -> bool {
        use RegisterFlags as F;
        !self.flags.intersects(F::DEF.union(F::UNDEF).union(F::INTERNAL).union(F::DEBUG_USE))
    }
}

impl From<OperandKind> for Operand {
    fn from(kind: OperandKind) -> Self {
        Self { kind, span: Span::EMPTY }
    }
}

impl From<RegisterOperand> for Operand {
    fn from(register: RegisterOperand) -> Self {
        OperandKind::Register(register).into()
    }
}

impl From<VirtualId> for Register {
    fn from(id: VirtualId) -> Self {
        Self::Virtual(id)
    }
}

impl From<PhysicalRegister> for Register {
    fn from(register: PhysicalRegister) -> Self {
        Self::Physical(register)
    }
}
