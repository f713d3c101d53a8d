//! Explains the allocation in a comparison that `regalloc` made.

use mirscope_report::allocation::{self, AllocationReport, Explained, LlvmAllocation, StepReport};

use super::passes::make_result;
use super::{Derived, Job, Service, Versions};
use crate::error::{Error, Result};
use crate::store::{Id, PassRun};
use crate::target::Target;

impl Service {
    /// What `serialize` makes of the same run with room for `waves`. The link alone leads here, so
    /// only the function's few steps are accepted, and of each only the figures are kept.
    pub async fn derive_from_step(
        &self,
        id: Id,
        waves: u32,
        serialize: fn(&StepReport) -> Result<Vec<u8>>,
    ) -> Result<Derived> {
        let measure = async {
            let versions = self.versions(id).await?;
            let run = versions.run_at_step(waves)?;
            let job = Job::passes(&run.recipe.pass_names(), versions.uploads[0].text_bytes());
            let measured = self.workers.run(job, move |stop| {
                let result = make_result(&versions.uploads[0], run, stop)?;
                let explained = result.origin.as_ref().and_then(|it| it.allocation.as_ref());
                let analysis = result.function(0)?.analyze(&result.target.options());
                Ok(explained.ok_or_else(no_allocation)?.step(waves, &analysis))
            });
            match measured.await {
                Err(Error::Unusable(refusal)) => Ok((0, StepReport::refused(waves, refusal))),
                outcome => Ok((0, outcome?)),
            }
        };
        let key = (id, Target::default(), format!("allocation step {waves}"));
        self.reply(key, measure, move |step| serialize(&step)).await
    }
}

impl Versions {
    pub fn allocation(&self) -> Result<&Explained> {
        self.origin().and_then(|origin| origin.allocation.as_ref()).ok_or_else(no_allocation)
    }

    /// LLVM's allocation is the version before in `beside`, or else is looked for in the upload
    /// that the input is in.
    pub fn allocation_report(&self, beside: Option<&Versions>) -> Result<AllocationReport> {
        let (explained, ours) = (self.allocation()?, self.analyze(1)?);
        let llvm = match beside.map(|versions| versions.function(0)).transpose()? {
            Some(theirs) => Some(
                LlvmAllocation::new(theirs.document, theirs.function, &ours)
                    .map_err(Error::Unusable)?,
            ),
            None => {
                let input = self.function(0)?.document.name();
                LlvmAllocation::find(&self.uploads[0].documents, input, &ours)
            }
        };
        Ok(explained.report(&ours, llvm))
    }

    fn run_at_step(&self, waves: u32) -> Result<PassRun> {
        let origin =
            self.origin().filter(|it| it.allocation.is_some()).ok_or_else(no_allocation)?;
        let (result, options) = (self.function(1)?, self.uploads[1].target.options());
        let target = result.document.gpu_target(result.function, &options);
        let steps = target.as_ref().map_or(Vec::new(), allocation::steps);
        if !steps.contains(&waves) {
            return Err(Error::NotFound(format!("This function's occupancy steps are {steps:?}.")));
        }
        let mut run = origin.run.clone();
        run.recipe.occupancy = Some(waves);
        Ok(run)
    }
}

fn no_allocation() -> Error {
    Error::NotFound(
        "This comparison has no allocation. Run regalloc on a function with virtual registers."
            .into(),
    )
}
