//! Transformations of AMDGPU machine functions that explain what they do.
//!
//! [`run`] applies a chain of [`Pass`]es to a function. Each leaves [`Remark`]s on the lines that
//! it changed or could not change, or refuses the function with a [`PassError`].

mod edit;
mod error;
mod hazards;
mod interrupt;
mod mac_fold;
mod options;
mod pass;
pub mod regalloc;
mod remark;
mod select_constants;
#[cfg(test)]
mod testing;

pub use error::PassError;
pub use interrupt::Interrupt;
pub use mac_fold::{Fold, recognize_folds};
pub use options::{Options, Release, UnknownRelease};
pub use pass::{Outcome, Pass, UnknownPass, run};
pub use remark::{Remark, RemarkKind};
