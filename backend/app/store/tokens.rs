//! Making, finding and revoking tokens.

use super::{Secret, Store, Time};
use crate::error::Result;
use crate::project::Project;

#[derive(Clone, sqlx::FromRow)]
pub struct Token {
    pub number: i64,
    pub created_at: Time,
    /// `None` for a token of all projects.
    pub project: Option<Project>,
    pub label: String,
}

impl Token {
    pub fn covers(&self, project: Option<&Project>) -> bool {
        self.project.is_none() || self.project.as_ref() == project
    }

    /// "project kernels".
    pub fn scope(&self) -> String {
        self.project.as_ref().map_or("all projects".into(), |it| format!("project {it}"))
    }
}

impl Store {
    pub async fn insert_token(
        &self,
        project: Option<&Project>,
        label: &str,
    ) -> Result<(Token, Secret)> {
        let secret = Secret::random("token")?;
        let mut transaction = self.begin().await?;
        let insert = "INSERT INTO tokens (sha256, project, label) VALUES (?, ?, ?) RETURNING *";
        let insert = sqlx::query_as(insert).bind(secret.sha256()).bind(project).bind(label);
        let token = insert.fetch_one(&mut *transaction).await?;
        transaction.commit().await?;
        Ok((token, secret))
    }

    pub async fn token(&self, secret: &Secret) -> Result<Option<Token>> {
        let query = sqlx::query_as("SELECT * FROM tokens WHERE sha256 = ?").bind(secret.sha256());
        Ok(query.fetch_optional(&self.readers).await?)
    }

    pub async fn tokens(&self) -> Result<Vec<Token>> {
        Ok(sqlx::query_as("SELECT * FROM tokens ORDER BY number").fetch_all(&self.readers).await?)
    }

    /// Whether there was such a token.
    pub async fn revoke_token(&self, number: i64) -> Result<bool> {
        let delete = sqlx::query("DELETE FROM tokens WHERE number = ?").bind(number);
        Ok(delete.execute(&self.writer).await?.rows_affected() > 0)
    }
}
