//! `mirscope upload`.

use std::io::{IsTerminal, Write};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use mirscope_report::builds::{self, FailOn};
use serde_json::Value;
use ureq::http::Response;
use ureq::unversioned::multipart::{Form, Part};

use super::diff::Format;
use super::{Outcome, client, io};
use crate::project::{Place, Project};
use crate::service::NewFile;
use crate::target::Target;

const ATTEMPTS: u32 = 5;
/// A service that has not answered by then never will, and CI should not wait for ever.
const PATIENCE: Duration = Duration::from_secs(1800);

#[derive(clap::Args)]
#[command(after_help = "A token is taken from MIRSCOPE_TOKEN.")]
pub struct Upload {
    /// MIR, dumps, assembly, tests, archives or folders; - is standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// The service, such as https://mirscope.example
    #[arg(long, env = "MIRSCOPE_SERVER", value_name = "URL")]
    server: String,
    /// Record a run of this project, and compare it with its base
    #[arg(long, value_name = "NAME", requires = "commit")]
    project: Option<Project>,
    #[command(flatten)]
    place: Place,
    /// What makes the exit status 1, as for diff; '' for nothing
    #[arg(long, value_name = "RULES", default_value = "regression", requires = "project")]
    fail_on: FailOn,
    /// For a run, Markdown is the default. Without a project, text is just the link
    #[arg(long, default_value = "markdown", hide_default_value = true)]
    format: Format,
    #[command(flatten)]
    target: Target,
}

impl Upload {
    pub fn run(self) -> Result<Outcome> {
        let files = io::read_to_send(&self.files)?;
        let reply = self.send(&files)?;
        let field = |name: &str| {
            reply[name].as_str().with_context(|| format!("{} is no mirscope service", self.server))
        };
        let printed = match (self.format, &self.project) {
            (Format::Json, _) => field("url").and(Ok(reply.to_string()))?,
            (_, None) => field("url")?.to_owned(),
            (Format::Text, _) => field("text")?.to_owned(),
            (Format::Markdown, _) => field("markdown")?.to_owned(),
        };
        io::print(|output| writeln!(output, "{}", printed.trim_end()))?;
        if self.project.is_none() {
            // Not in a log of CI, which others read.
            if std::io::stderr().is_terminal() {
                io::complain(format_args!("Its delete secret is {}", field("delete_secret")?));
            }
            return Ok(Outcome::Success);
        }
        Ok(serde_json::from_value::<builds::Outcome>(reply["outcome"].clone())?.into())
    }

    fn send(&self, files: &[NewFile]) -> Result<Value> {
        let url = self.url()?;
        let mut attempt = 0;
        loop {
            attempt += 1;
            let (cause, asked_wait) = match post(&url, files) {
                Ok(reply) if reply.status().is_success() => return read(reply),
                Ok(reply) => {
                    let status = reply.status();
                    let wait = reply.headers().get("retry-after");
                    let wait = wait.and_then(|it| it.to_str().ok()?.parse::<u64>().ok());
                    let detail =
                        read(reply).ok().and_then(|it| it["detail"].as_str().map(String::from));
                    let cause = anyhow!(
                        "{} answered {status}. {}",
                        self.server,
                        detail.unwrap_or_default()
                    );
                    // A proxy's error leaves open whether the upload arrived.
                    match status.as_u16() {
                        429 | 503 => (cause, wait),
                        502 | 504 if self.project.is_some() => (cause, wait),
                        _ => return Err(cause),
                    }
                }
                // Only a run can be sent twice without being stored twice.
                Err(ureq::Error::Io(error)) if self.project.is_some() => {
                    (anyhow!("cannot upload to {}: {error}", self.server), None)
                }
                Err(error) => bail!("cannot upload to {}: {error}", self.server),
            };
            if attempt == ATTEMPTS {
                return Err(cause);
            }
            let seconds = asked_wait.unwrap_or(1 << (attempt - 1)).min(60);
            io::complain(format_args!("{cause} (trying again in {seconds} s)"));
            std::thread::sleep(Duration::from_secs(seconds));
        }
    }

    fn url(&self) -> Result<String> {
        if !self.server.starts_with("http://") && !self.server.starts_with("https://") {
            bail!("--server starts with https:// or http://");
        }
        let (server, target) =
            (self.server.trim_end_matches('/'), serde_urlencoded::to_string(self.target)?);
        let Some(project) = &self.project else {
            return Ok(format!("{server}/api/v1/uploads?{target}"));
        };
        let place = serde_urlencoded::to_string(&self.place)?;
        let rules = serde_urlencoded::to_string([("fail_on", &self.fail_on)])?;
        Ok(format!("{server}/api/v1/projects/{project}/runs?{place}&{rules}&{target}"))
    }
}

fn post(url: &str, files: &[NewFile]) -> Result<Response<ureq::Body>, ureq::Error> {
    let parts = files.iter().map(|file| Part::bytes(&file.bytes).file_name(&file.name));
    let form = parts.fold(Form::new(), |form, part| form.part("file", part));
    let settings = client::settings().http_status_as_error(false).timeout_global(Some(PATIENCE));
    // With this, a refusal arrives before the files are sent.
    let mut request = settings.build().new_agent().post(url).header("expect", "100-continue");
    if let Some(token) = std::env::var("MIRSCOPE_TOKEN").ok().filter(|it| !it.trim().is_empty()) {
        request = request.header("authorization", format!("Bearer {}", token.trim()));
    }
    request.send(form)
}

fn read(reply: Response<ureq::Body>) -> Result<Value> {
    let body = std::io::BufReader::new(reply.into_body().into_reader());
    serde_json::from_reader(body).context("the reply is not that of a mirscope service")
}
