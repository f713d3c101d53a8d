//! The form of a wait-state rule. The rules themselves are in `rules.rs`.

use mirscope_amdgpu::{Family, PhysicalRegister};
use schemars::JsonSchema;
use serde::Serialize;

use super::step::{Kind, Role, Step};

/// A consumer must issue some wait states after a producer.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Rule {
    /// A stable name, such as `valu-sgpr-vmem`.
    pub id: &'static str,
    /// What happens, as a sentence without its full stop.
    pub summary: &'static str,
    #[serde(skip)]
    pub(super) families: &'static [Family],
    #[serde(skip)]
    pub(super) producer: Who,
    #[serde(skip)]
    pub(super) consumer: Who,
    #[serde(skip)]
    pub(super) link: Link,
    #[serde(skip)]
    pub(super) waits: Waits,
}

/// Instructions of any of some kinds, and of none of some others.
#[derive(Clone, Copy, Debug)]
pub(super) struct Who {
    pub any: Kind,
    none: Kind,
}

/// What connects the producer to the consumer.
#[derive(Clone, Copy, Debug)]
pub(super) enum Link {
    /// An operand of the producer with this role overlaps one of these of the consumer.
    Operands(Role, Operands),
    /// The producer writes one of the consumer's operands, and one of this kind issues in between.
    Across(Kind, Operands),
    /// One of the consumer's operands was written by one of these, fewer than 2 wait states ago.
    Fresh(Who, Operands),
    /// The producer's result overlaps one of the consumer's operands without being the same.
    Overlap(Operands),
    /// The producer writes this register, whether or not the consumer names it.
    Writes(PhysicalRegister),
    SameHardwareRegister,
    Always,
    /// They are in one run of memory instructions that could not be replayed.
    Clause,
}

/// The operands with all of some roles, and none of some others.
#[derive(Clone, Copy, Debug)]
pub(super) struct Operands {
    all: Role,
    none: Role,
    within: Option<PhysicalRegister>,
}

/// The wait states needed. LLVM looks back `reach` of them for a producer, which decides the
/// blocks that its search enters, and from where.
#[derive(Clone, Copy, Debug)]
pub(super) enum Waits {
    Fixed {
        reach: u32,
        count: u32,
    },
    /// Depends on the two instructions.
    Varying {
        reach: u32,
        basis: Basis,
        count: fn(&Pair) -> u32,
    },
}

/// Which of the instructions that the search met decides a varying count. In straight code of
/// one kind of MFMA they are all the producer.
#[derive(Clone, Copy, Debug)]
pub(super) enum Basis {
    /// The producer on the last path that had one.
    Producer,
    /// The last instruction of the producer's kind, linked or not.
    LastOfItsKind,
    /// The instruction of the producer's kind with the most passes, linked or not.
    LongestOfItsKind,
}

pub(super) struct Pair<'a> {
    pub family: Family,
    pub producer: &'a Step,
    pub consumer: &'a Step,
    /// The consumer's register and its role, if the link has one.
    pub register: Option<PhysicalRegister>,
    pub role: Role,
}

impl Who {
    pub const fn new(any: Kind) -> Who {
        Who { any, none: Kind::empty() }
    }

    pub const fn or(self, other: Who) -> Who {
        Who { any: self.any.union(other.any), ..self }
    }

    pub const fn except(self, other: Who) -> Who {
        Who { none: self.none.union(other.any), ..self }
    }

    pub fn includes(self, step: &Step) -> bool {
        step.is(self.any) && !step.is(self.none)
    }
}

impl Operands {
    pub const fn new(all: Role) -> Operands {
        Operands { all, none: Role::empty(), within: None }
    }

    pub const fn with(self, role: Role) -> Operands {
        Operands { all: self.all.union(role), ..self }
    }

    pub const fn without(self, role: Role) -> Operands {
        Operands { none: self.none.union(role), ..self }
    }

    /// Stands for all of `register` when an operand overlaps it.
    pub const fn naming(self, register: PhysicalRegister) -> Operands {
        Operands { within: Some(register), ..self }
    }

    pub fn of(self, step: &Step) -> impl Iterator<Item = (PhysicalRegister, Role)> {
        let has_roles = move |role: Role| role.contains(self.all) && !role.intersects(self.none);
        step.accesses.iter().filter(move |access| has_roles(access.role)).filter_map(
            move |access| {
                let register = self.within.unwrap_or(access.register);
                register.overlaps(access.register).then_some((register, access.role))
            },
        )
    }
}

impl Waits {
    pub fn reach(self) -> u32 {
        match self {
            Waits::Fixed { reach, .. } | Waits::Varying { reach, .. } => reach,
        }
    }
}
