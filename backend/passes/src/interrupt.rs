//! Stops a pass from another thread.
//!
//! A pass that sees the flag unwinds to where it was started, so its phases need no error type for
//! this. That is not a panic: no hook runs and nothing is printed.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::{Pass, PassError};

/// A flag that all its clones share. It starts lowered.
#[derive(Clone, Debug, Default)]
pub struct Interrupt(Arc<AtomicBool>);

struct Interrupted;

impl Interrupt {
    /// Makes every pass that has this flag in its options end with an error, now or when it starts.
    pub fn raise(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn is_raised(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    /// Leaves the nearest [`Self::watch`] if the flag is raised.
    #[inline]
    pub(crate) fn poll(&self) {
        if self.is_raised() {
            resume_unwind(Box::new(Interrupted));
        }
    }

    /// Does the `work` of `pass` on the function that starts at `line`.
    pub(crate) fn watch<T>(
        &self,
        pass: Pass,
        line: u32,
        work: impl FnOnce() -> Result<T, PassError>,
    ) -> Result<T, PassError> {
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            self.poll();
            work()
        }));
        outcome.unwrap_or_else(|payload| {
            if !payload.is::<Interrupted>() {
                resume_unwind(payload);
            }
            Err(PassError {
                pass,
                line,
                problem: "it was stopped before it had finished".to_owned(),
                advice: "Give it more time, or a smaller function.".to_owned(),
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{options, try_pass};

    #[test]
    fn every_pass_stops_for_a_clone_of_its_flag() {
        let options = options("gfx942");
        options.interrupt.clone().raise();
        for &pass in Pass::ALL {
            let error = try_pass(pass, &options, "S_ENDPGM 0").unwrap_err();
            assert_eq!((error.pass, error.problem.contains("stopped")), (pass, true));
        }
    }

    #[test]
    fn work_ends_at_the_first_poll_after_the_flag_is_raised() {
        let (interrupt, mut rounds) = (Interrupt::default(), 0);
        let outcome = interrupt.watch(Pass::Regalloc, 7, || -> Result<(), _> {
            loop {
                interrupt.poll();
                rounds += 1;
                (rounds == 3).then(|| interrupt.raise());
            }
        });
        assert_eq!((outcome.unwrap_err().line, rounds), (7, 3));
    }

    #[test]
    #[should_panic = "a bug"]
    fn a_panic_is_not_taken_for_an_interrupt() {
        _ = Interrupt::default().watch::<()>(Pass::Regalloc, 1, || panic!("a bug"));
    }
}
