//! Judges one upload against another, kernel by kernel.

use std::sync::{Arc, LazyLock};

use mirscope_report::builds::{Build, BuildDiff, Change, FailOn};

use super::{Derived, Job, Service};
use crate::error::{Error, Result};
use crate::store::{FunctionId, Id, ProjectRun, StoredComparison};
use crate::target::Target;

/// Two builds from Git can share a version number, so the program's file stands for its analysis.
static ANALYSIS_VERSION: LazyLock<String> = LazyLock::new(|| {
    let file = std::env::current_exe().and_then(|path| path.metadata());
    let stamp = file.and_then(|file| Ok((file.len(), file.modified()?))).ok();
    format!("{} {stamp:?}", env!("CARGO_PKG_VERSION"))
});

pub struct Verdict {
    pub id: Id,
    /// Before and after, where they are a project's.
    pub runs: [Option<ProjectRun>; 2],
    pub diff: BuildDiff,
}

impl Service {
    pub async fn create_verdict(&self, uploads: [Id; 2]) -> Result<Id> {
        tokio::try_join!(self.build(uploads[0]), self.build(uploads[1]))?;
        self.store.insert_verdict(uploads).await
    }

    /// Each change gets the link of its own comparison, under `origin`.
    pub async fn verdict(&self, id: Id, fail_on: FailOn, origin: &str) -> Result<Verdict> {
        self.require_not_gone(id).await?;
        let uploads = self.store.verdict(id).await?;
        let mut diff = self.diff(uploads, fail_on).await?;
        let pairs = diff.changes.iter().map(|change| comparison_of(change, uploads)).collect();
        let ids = self.store.insert_comparisons(pairs).await?;
        for (change, id) in diff.changes.iter_mut().zip(ids) {
            change.link = Some(format!("{origin}/c/{id}{}", change.fragment()));
        }
        let [before, after] = uploads.map(|upload| self.store.run_of_upload(upload));
        Ok(Verdict { id, runs: tokio::try_join!(before, after)?.into(), diff })
    }

    /// [`Service::derive`] for a verdict.
    pub async fn derive_from_verdict(
        &self,
        id: Id,
        fail_on: FailOn,
        origin: &str,
        key: &str,
        compute: impl FnOnce(Verdict) -> Result<Vec<u8>> + Send + 'static,
    ) -> Result<Derived> {
        let key = (id, Target::default(), format!("verdict {key} {origin} {fail_on}"));
        let input = async { Ok((0, self.verdict(id, fail_on, origin).await?)) };
        self.reply(key, input, compute).await
    }

    pub async fn diff(&self, uploads: [Id; 2], fail_on: FailOn) -> Result<BuildDiff> {
        let (old, new) = tokio::try_join!(self.build(uploads[0]), self.build(uploads[1]))?;
        let work = move |_: &_| Ok(BuildDiff::between(&old, &new, &fail_on));
        self.workers.run(Job::analysis(0), work).await
    }

    /// The figures of an upload's kernels.
    pub async fn build(&self, id: Id) -> Result<Arc<Build>> {
        self.require_not_gone(id).await?;
        Ok(Box::pin(self.builds.try_get_with(id, self.load_build(id))).await?)
    }

    async fn load_build(&self, id: Id) -> Result<Arc<Build>> {
        if let Some(packed) = self.store.cached_build(id, &ANALYSIS_VERSION).await? {
            let unpack = move |_: &_| {
                let json = zstd::decode_all(&packed[..]).map_err(Error::internal)?;
                serde_json::from_slice(&json).map(Arc::new).map_err(Error::internal)
            };
            return self.workers.run(Job::analysis(0), unpack).await;
        }
        let upload = self.upload(id).await?;
        let measure = self.workers.run(Job::analysis(upload.text_bytes()), move |_| {
            let build = upload.build();
            let json = serde_json::to_vec(&build).map_err(Error::internal)?;
            Ok((build, zstd::bulk::compress(&json, 1).map_err(Error::internal)?))
        });
        let (build, packed) = measure.await?;
        // It is only a cache, so a full disk must not keep a link from opening.
        _ = self.store.cache_build(id, &ANALYSIS_VERSION, packed).await;
        Ok(Arc::new(build))
    }
}

/// A kernel that only one build has is compared with itself, since the link of its upload would
/// open all the others.
fn comparison_of(change: &Change, uploads: [Id; 2]) -> StoredComparison {
    let version = |side: usize| {
        let side = if change.places[side].is_some() { side } else { 1 - side };
        FunctionId { upload: uploads[side], function: change.places[side].unwrap_or(0) as u32 }
    };
    StoredComparison { versions: [0, 1].map(version), target: Target::default() }
}
