//! `mirscope token`. It works on the database, so a running service heeds it at once.

use std::io::Write;

use anyhow::{Context, Result, ensure};

use super::data::{Data, block_on};
use super::{Outcome, io};
use crate::project::Project;
use crate::store::{Secret, Store};

#[derive(clap::Args)]
#[command(mut_arg("data", |it| it.global(true)))]
pub struct Token {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    data: Data,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Make a token, and print it this once
    Create {
        /// The project whose runs it may record, list and delete
        #[arg(long, value_name = "NAME", default_value = "default")]
        project: Project,
        /// Make an operator's token, which may also delete any upload
        #[arg(long, conflicts_with = "project")]
        all_projects: bool,
        /// What to list it as
        #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
        label: String,
    },
    /// List the tokens by number
    List,
    /// End a token
    Revoke {
        /// Its number in the list, or the token itself
        #[arg(value_name = "NUMBER|TOKEN")]
        which: String,
    },
}

impl Token {
    pub fn run(self) -> Result<Outcome> {
        block_on(async {
            let store = Store::open(&self.data.folder()?).await?;
            let outcome = self.action.apply(&store).await;
            store.close().await;
            outcome.and(Ok(Outcome::Success))
        })
    }
}

impl Action {
    async fn apply(self, store: &Store) -> Result<()> {
        match self {
            Action::Create { project, all_projects, label } => {
                let project = Some(&project).filter(|_| !all_projects);
                let (token, secret) = store.insert_token(project, &label).await?;
                io::complain(format_args!(
                    "Token {}, for {}. It is not shown again. Sign in with it, or put it in \
                     MIRSCOPE_TOKEN.",
                    token.number,
                    token.scope()
                ));
                io::print(|output| writeln!(output, "{}", secret.reveal()))
            }
            Action::List => {
                let tokens = store.tokens().await?;
                io::print(|output| {
                    tokens.iter().try_for_each(|it| {
                        let label = it.label.escape_debug();
                        writeln!(
                            output,
                            "{}\t{}\t{}\t{label}",
                            it.number,
                            it.created_at,
                            it.scope()
                        )
                    })
                })
            }
            Action::Revoke { which } => {
                const MISSING: &str = "there is no such token; see `mirscope token list`";
                let by_text = store.token(&Secret::presented(&which)).await?.map(|it| it.number);
                let number = by_text.or(which.parse().ok()).context(MISSING)?;
                ensure!(store.revoke_token(number).await?, MISSING);
                io::complain(format_args!("Token {number} is revoked."));
                Ok(())
            }
        }
    }
}
