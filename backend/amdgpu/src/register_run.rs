//! Evenly spaced registers of one size, of which classes and masks are made.

use crate::{PhysicalRegister, RegisterFile};

/// All figures are in 16-bit halves. `first` and `last` are where registers start.
pub struct Run {
    pub file: RegisterFile,
    pub first: u16,
    pub last: u16,
    pub step: u16,
    pub halves: u8,
}

impl Run {
    pub fn contains(&self, register: PhysicalRegister) -> bool {
        let halves = register.halves();
        self.file == register.file()
            && halves.len() == usize::from(self.halves)
            && (self.first..=self.last).contains(&halves.start)
            && (halves.start - self.first).is_multiple_of(self.step)
    }
}
