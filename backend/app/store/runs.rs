//! The runs of projects.

use schemars::JsonSchema;
use serde::Serialize;
use sha2::{Digest, Sha256};
use sqlx::{QueryBuilder, Sqlite, SqliteExecutor};

use super::{Id, NewUpload, Secret, Store, Time};
use crate::error::{Error, Result};
use crate::project::{CheckedPlace, Project, Reference};

/// An upload that stands for a commit.
#[derive(Clone, Serialize, JsonSchema, sqlx::FromRow)]
pub struct ProjectRun {
    /// Later runs have higher ones.
    pub number: i64,
    pub created_at: Time,
    #[sqlx(rename = "commit_name")]
    pub commit: Reference,
    /// Empty if none was given.
    #[schemars(with = "String")]
    pub branch: Reference,
    #[sqlx(rename = "upload_id")]
    pub upload: Id,
    /// The id of its comparison with its base.
    #[sqlx(rename = "verdict_id")]
    pub verdict: Option<Id>,
    /// The upload of that base.
    pub base: Option<Id>,
}

#[derive(Serialize, JsonSchema, sqlx::FromRow)]
pub struct ProjectSummary {
    pub name: Project,
    pub runs: u32,
    pub latest: Time,
}

/// Which runs to list. What is `None` does not matter.
#[derive(Default)]
pub struct RunFilter<'a> {
    pub branch: Option<&'a str>,
    /// Numbers are below this.
    pub before: Option<i64>,
    pub other_than_commit: Option<&'a Reference>,
}

impl Store {
    /// The secret is `None` if this repeats an earlier run, which is then given instead.
    pub async fn insert_run(
        &self,
        project: &Project,
        place: &CheckedPlace,
        upload: NewUpload,
    ) -> Result<(ProjectRun, Option<Secret>)> {
        let sha256 = fingerprint(&upload)?;
        let mut transaction = self.begin().await?;
        let earlier = sqlx::query_scalar(
            "SELECT upload_id FROM runs
             WHERE project = ? AND commit_name = ? AND branch = ? AND sha256 = ?",
        );
        let earlier = earlier.bind(project).bind(&place.commit).bind(&place.branch).bind(&sha256);
        if let Some(id) = earlier.fetch_optional(&mut *transaction).await? {
            return Ok((run_of(id, &mut *transaction).await?.ok_or(Error::Gone)?, None));
        }

        let receipt = upload.insert(&mut transaction).await?;
        sqlx::query(
            "INSERT INTO runs (upload_id, project, commit_name, branch, sha256)
             VALUES (?, ?, ?, ?, ?)",
        )
        .bind(receipt.id)
        .bind(project)
        .bind(&place.commit)
        .bind(&place.branch)
        .bind(sha256)
        .execute(&mut *transaction)
        .await?;
        let run = run_of(receipt.id, &mut *transaction).await?.ok_or(Error::Gone)?;
        self.commit(transaction).await.and(Ok((run, Some(receipt.delete_secret))))
    }

    pub async fn set_verdict(&self, run: &ProjectRun, verdict: Id) -> Result<()> {
        let update = sqlx::query("UPDATE runs SET verdict_id = ? WHERE number = ?");
        update.bind(verdict).bind(run.number).execute(&self.writer).await?;
        Ok(())
    }

    pub async fn run_of_upload(&self, upload: Id) -> Result<Option<ProjectRun>> {
        run_of(upload, &self.readers).await
    }

    /// The latest but for `other_than`. A hash may be abbreviated here, or in the run.
    pub async fn run_of_commit(
        &self,
        project: &Project,
        commit: &Reference,
        other_than: &ProjectRun,
    ) -> Result<Option<ProjectRun>> {
        let mut query = select();
        query.push("runs.project = ").push_bind(project);
        query.push(" AND number != ").push_bind(other_than.number);
        if commit.is_hash() {
            let start = &commit.as_str()[..7];
            query.push(" AND commit_name >= ").push_bind(start);
            query.push(" AND commit_name < ").push_bind(format!("{start}g"));
        } else {
            query.push(" AND commit_name = ").push_bind(commit);
        }
        let mut alike: Vec<ProjectRun> = query.build_query_as().fetch_all(&self.readers).await?;
        alike.retain(|run| run.commit.is_same_commit(commit));
        Ok(alike.into_iter().max_by_key(|run| run.number))
    }

    /// The latest first.
    pub async fn runs(
        &self,
        project: &Project,
        filter: RunFilter<'_>,
        count: u32,
    ) -> Result<Vec<ProjectRun>> {
        let mut query = select();
        query.push("runs.project = ").push_bind(project);
        if let Some(branch) = filter.branch {
            query.push(" AND branch = ").push_bind(branch);
        }
        if let Some(number) = filter.before {
            query.push(" AND number < ").push_bind(number);
        }
        if let Some(commit) = filter.other_than_commit {
            query.push(" AND commit_name != ").push_bind(commit);
        }
        query.push(" ORDER BY number DESC LIMIT ").push_bind(count);
        Ok(query.build_query_as().fetch_all(&self.readers).await?)
    }

    /// `main` or `master` if it has runs, and then those with the latest runs.
    pub async fn branches(&self, project: &Project, count: u32) -> Result<Vec<Reference>> {
        let query = sqlx::query_scalar(
            "SELECT branch FROM runs WHERE project = ? GROUP BY branch
             ORDER BY branch IN ('main', 'master') DESC, max(number) DESC LIMIT ?",
        );
        Ok(query.bind(project).bind(count).fetch_all(&self.readers).await?)
    }

    /// By name, from the first after `after`.
    pub async fn projects(
        &self,
        only: Option<&Project>,
        after: Option<&Project>,
        count: u32,
    ) -> Result<Vec<ProjectSummary>> {
        let query = sqlx::query_as(
            "SELECT name, runs, (SELECT created_at FROM runs JOIN uploads ON id = upload_id
                                 WHERE number = last) AS latest
             FROM (SELECT project AS name, count(*) AS runs, max(number) AS last FROM runs
                   WHERE project > coalesce(?2, '') AND project = coalesce(?1, project)
                   GROUP BY project ORDER BY project LIMIT ?3)",
        );
        Ok(query.bind(only).bind(after).bind(count).fetch_all(&self.readers).await?)
    }
}

/// Up to its conditions.
fn select() -> QueryBuilder<Sqlite> {
    QueryBuilder::new(
        "SELECT number, created_at, commit_name, branch, upload_id, verdict_id, before_id AS base
         FROM runs JOIN uploads ON uploads.id = upload_id
         LEFT JOIN verdicts ON verdicts.id = verdict_id WHERE ",
    )
}

async fn run_of(upload: Id, database: impl SqliteExecutor<'_>) -> Result<Option<ProjectRun>> {
    let mut query = select();
    Ok(query
        .push("upload_id = ")
        .push_bind(upload)
        .build_query_as()
        .fetch_optional(database)
        .await?)
}

/// The order of the files does not matter, as `find` keeps none.
fn fingerprint(upload: &NewUpload) -> Result<Vec<u8>> {
    let sent = upload.files.iter().filter(|file| !file.is_from_llc);
    let mut files: Vec<_> = sent.map(|it| (&it.name, it.source.sha256())).collect();
    files.sort();
    let described = serde_json::to_vec(&(upload.target, files)).map_err(Error::internal)?;
    Ok(Sha256::digest(described).to_vec())
}
