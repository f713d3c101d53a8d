//! Records a project's runs, and finds what each is to be compared with.

use std::sync::Arc;

use super::{NewFile, Service, UploadKey};
use crate::error::Result;
use crate::project::{CheckedPlace, Project};
use crate::store::{NewUpload, ProjectRun, RunFilter, Secret};
use crate::target::Target;

impl Service {
    /// Stores the run with its verdict. There is no secret if it repeats an earlier run.
    pub async fn record_run(
        &self,
        project: &Project,
        place: &CheckedPlace,
        files: Vec<NewFile>,
        target: Target,
    ) -> Result<(ProjectRun, Option<Secret>)> {
        let (upload, files) = self.read_new(files, target).await?;
        let stored = NewUpload { target, files, project: Some(project.clone()) };
        let (mut run, secret) = self.store.insert_run(project, place, stored).await?;
        // A retry may have its files in another order.
        if secret.is_some() {
            self.uploads.insert(UploadKey::Files(run.upload), Arc::new(upload)).await;
        }
        run.base = self.base_of(project, place, &run).await?.map(|base| base.upload);
        run.verdict = match run.base {
            Some(base) => Some(self.create_verdict([base, run.upload]).await?),
            None => None,
        };
        if let Some(verdict) = run.verdict {
            self.store.set_verdict(&run, verdict).await?;
        }
        Ok((run, secret))
    }

    async fn base_of(
        &self,
        project: &Project,
        place: &CheckedPlace,
        run: &ProjectRun,
    ) -> Result<Option<ProjectRun>> {
        if let Some(commit) = &place.base
            && let Some(base) = self.store.run_of_commit(project, commit, run).await?
        {
            return Ok(Some(base));
        }
        let usual = ["main", "master", run.branch.as_str()];
        let branches = place.base_branch.as_ref().map_or(usual.into(), |it| vec![it.as_str()]);
        for branch in branches {
            // Only earlier runs, so that a retry gets the same verdict. A branch that has just
            // been made shares its commit with its base.
            let other_than_commit = Some(&run.commit).filter(|_| branch == run.branch.as_str());
            let filter =
                RunFilter { branch: Some(branch), before: Some(run.number), other_than_commit };
            if let Some(base) = self.store.runs(project, filter, 1).await?.pop() {
                return Ok(Some(base));
            }
        }
        Ok(None)
    }
}
