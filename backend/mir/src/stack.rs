//! The objects of a function's stack frame.

use std::fmt;

/// `%stack.N` or `%fixed-stack.N`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct StackSlot {
    pub fixed: bool,
    pub id: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StackObject {
    pub slot: StackSlot,
    /// For each lane.
    pub bytes: u64,
    pub alignment: u64,
    pub is_spill: bool,
    /// Its `stack-id` is `sgpr-spill`: it ends up in the lanes of a VGPR, not in scratch memory.
    pub holds_sgprs: bool,
}

impl fmt::Display for StackSlot {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "%{}stack.{}", if self.fixed { "fixed-" } else { "" }, self.id)
    }
}
