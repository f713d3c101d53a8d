//! A service of our own on a free port of loopback, and short ways to call it.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

/// A request that takes longer counts as a hang.
const PATIENCE: Duration = Duration::from_secs(150);

/// Dropping it is `kill -9`.
pub struct Server {
    pub origin: String,
    pub process: Child,
    agent: ureq::Agent,
}

pub struct Reply {
    pub status: u16,
    pub body: Vec<u8>,
}

impl Server {
    /// `mirscope` is the program, perhaps behind another.
    pub fn start(mut mirscope: Command, data: &Path) -> Result<Self> {
        mirscope.args(["serve", "--listen", "127.0.0.1:0", "--log", "warn", "--data"]).arg(data);
        let mut process = mirscope.stdout(Stdio::piped()).spawn()?;
        let output = BufReader::new(process.stdout.take().context("it has no output")?);
        let origin = output.lines().next().context("the service did not start")??;
        let settings = ureq::Agent::config_builder().proxy(None).http_status_as_error(false);
        Ok(Self { origin, process, agent: settings.timeout_global(Some(PATIENCE)).build().into() })
    }

    pub fn get(&self, path: &str) -> Result<Reply> {
        Reply::read(self.agent.get(format!("{}{path}", self.origin)).call()?)
    }

    pub fn post(&self, path: &str, body: impl AsRef<[u8]>) -> Result<Reply> {
        Reply::read(self.agent.post(format!("{}{path}", self.origin)).send(body.as_ref())?)
    }

    /// Gives its id.
    pub fn upload(&self, query: &str, bytes: impl AsRef<[u8]>) -> Result<String> {
        self.post(&format!("/api/v1/uploads?{query}"), bytes)?.text_of("id")
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

impl Reply {
    fn read(reply: ureq::http::Response<ureq::Body>) -> Result<Self> {
        let status = reply.status().as_u16();
        Ok(Self { status, body: reply.into_body().into_with_config().read_to_vec()? })
    }

    /// The body of a success.
    pub fn bytes(self) -> Result<Vec<u8>> {
        ensure!(self.status < 300, "{}: {}", self.status, String::from_utf8_lossy(&self.body));
        Ok(self.body)
    }

    pub fn text_of(self, field: &str) -> Result<String> {
        let reply: Value = serde_json::from_slice(&self.bytes()?)?;
        Ok(reply[field].as_str().with_context(|| format!("the reply has no {field}"))?.to_owned())
    }
}
