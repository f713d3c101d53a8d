//! Virtual registers and what constrains them.

use mirscope_amdgpu::RegisterClass;

use crate::Span;

/// An index into [`crate::Function::virtuals`]. It need not be the number in the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct VirtualId(pub u32);

impl VirtualId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug)]
pub struct VirtualRegister {
    pub name: VirtualName,
    pub constraint: Constraint,
    pub ty: Option<Type>,
    /// The constraint or the type is no longer the one in the source.
    pub(crate) changed: bool,
    pub(crate) in_table: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VirtualName {
    Numbered(u32),
    Named(Span),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Constraint {
    Class(RegisterClass),
    Bank(Bank),
    /// `_`: a generic register that has no bank yet.
    Generic,
    /// A class or bank of another target.
    Foreign(Span),
    /// The text does not say.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Bank {
    Sgpr,
    Vgpr,
    Agpr,
    /// A lane mask, which takes one SGPR in wave32 and two in wave64.
    Vcc,
}

impl Bank {
    pub fn from_name(name: &str) -> Option<Self> {
        [Self::Sgpr, Self::Vgpr, Self::Agpr, Self::Vcc].into_iter().find(|bank| bank.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Sgpr => "sgpr",
            Self::Vgpr => "vgpr",
            Self::Agpr => "agpr",
            Self::Vcc => "vcc",
        }
    }
}

/// A generic type, such as `s32`, `p1` or `<2 x s16>`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Type {
    pub text: Span,
    /// With AMDGPU's pointer sizes. For a scalable vector, the least.
    pub bits: u32,
}

impl VirtualRegister {
    pub(crate) fn new(name: VirtualName) -> Self {
        Self { name, constraint: Constraint::Unknown, ty: None, changed: false, in_table: false }
    }

    pub fn class(&self) -> Option<RegisterClass> {
        match self.constraint {
            Constraint::Class(class) => Some(class),
            _ => None,
        }
    }

    /// The size of its class, or else of its type.
    pub fn bits(&self) -> Option<u32> {
        self.class().map(RegisterClass::bits).or(self.ty.map(|ty| ty.bits))
    }
}
