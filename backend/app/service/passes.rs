//! Runs passes on a function of an upload. The result is an upload of its own.

use std::sync::Arc;

use mirscope_passes::{Interrupt, Outcome, Remark};
use mirscope_report::allocation::Explained;

use super::{Job, Service, Upload, UploadKey};
use crate::error::{Error, Result};
use crate::store::{FunctionId, Id, PassRun, StoredComparison};

/// Making a result again takes every pass since the uploaded file, so their number is bounded.
const LONGEST_CHAIN: usize = 16;

/// How an upload came about that passes made.
pub struct Origin {
    pub run: PassRun,
    pub remarks: Vec<Remark>,
    pub allocation: Option<Explained>,
    /// With those that made its input.
    pass_count: usize,
}

impl Service {
    /// Gives the id of the comparison of input and result. A run that fails stores nothing.
    pub async fn run_passes(&self, run: PassRun) -> Result<Id> {
        self.result_of(run.clone()).await?;
        let result = FunctionId { upload: self.store.insert_result(&run).await?, function: 0 };
        let comparison = StoredComparison { versions: [run.input, result], target: run.target };
        self.store.insert_comparison(comparison).await
    }

    pub(super) async fn result_of(&self, run: PassRun) -> Result<Arc<Upload>> {
        self.require_not_gone(run.input.upload).await?;
        let key = UploadKey::Result(run.clone());
        let compute = async {
            let input = self.upload(run.input.upload).await?;
            let job = Job::passes(&run.recipe.pass_names(), input.text_bytes());
            self.workers.run(job, move |stop| make_result(&input, run, stop).map(Arc::new)).await
        };
        Ok(self.uploads.try_get_with(key, compute).await?)
    }
}

pub(super) fn make_result(upload: &Upload, run: PassRun, stop: &Interrupt) -> Result<Upload> {
    let earlier = upload.origin.as_ref().map_or(0, |origin| origin.pass_count);
    let pass_count = earlier + run.recipe.passes.len();
    if run.recipe.passes.is_empty() || pass_count > LONGEST_CHAIN {
        return Err(Error::BadRequest(format!(
            "Name at least one pass, and at most {LONGEST_CHAIN} with those that made the input. \
             To go further, download the result and upload it."
        )));
    }

    let input = upload.function(run.input.function as usize)?;
    let mut target = run.target.or(upload.target);
    let gpu = input.gpu(&target.options());
    let mut function = input.function.clone();
    let Outcome { remarks, allocation } = run
        .recipe
        .apply(input.document.name(), &mut function, gpu, stop)
        .map_err(Error::Unusable)?;
    let allocation = allocation.map(|it| Explained::new(&it, &function, run.recipe.limits()));

    // Read back, the result has the same lines and the same figures as its download.
    let stem = input.document.name().trim_end_matches(".mir");
    let name = format!("{stem}.{}.mir", run.recipe.pass_names().replace(", ", "."));
    let document =
        mirscope_report::Document::read(&name, input.document.module().print_only(&function));
    // Spill code can take a large function past the reader's limits.
    if let Some(cause) = document.unreadable() {
        let advice = "`mirscope run` prints it all the same.";
        return Err(Error::Unusable(format!(
            "The result cannot be shown. {} {advice}",
            cause.message
        )));
    }
    let mut result = Upload {
        documents: vec![document],
        strays: Vec::new(),
        is_as_sent: true,
        target,
        origin: None,
    };

    // A guess from the opcodes may come out otherwise for the new code, but the GPU has not changed.
    let chosen = gpu.map(|gpu| gpu.subtarget);
    if result.function(0)?.gpu(&target.options()).map(|gpu| gpu.subtarget) != chosen {
        (target.mcpu, target.wave) = (chosen.map(|it| it.gpu), chosen.map(|it| it.wave_size));
    }
    (result.target, result.origin) =
        (target, Some(Origin { run, remarks, allocation, pass_count }));
    Ok(result)
}
