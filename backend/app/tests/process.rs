//! Short ways to run the binary.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};

/// The binary, run in samples/ with its output captured.
pub fn mirscope(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mirscope"));
    command.args(arguments.split_whitespace()).current_dir("samples");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

/// The exit status, the output and the errors of a run with `input` on standard input.
pub fn run(arguments: &str, input: &str) -> (i32, String, String) {
    let mut process = mirscope(arguments).spawn().unwrap();
    process.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = process.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

/// A service on a free port of loopback. Dropping it is `kill -9`.
pub struct Server {
    pub process: Child,
    /// What it printed first.
    pub link: String,
}

impl Server {
    pub fn start(arguments: &str, data: &Path) -> Server {
        Server::spawn(mirscope(arguments), data)
    }

    pub fn spawn(mut command: Command, data: &Path) -> Server {
        command.args(["--listen", "127.0.0.1:0", "--data"]).arg(data).stdout(Stdio::piped());
        let mut process = command.spawn().unwrap();
        let output = BufReader::new(process.stdout.take().unwrap());
        Server { link: output.lines().next().unwrap().unwrap(), process }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

pub fn get(url: &str) -> String {
    agent().get(url).call().unwrap().body_mut().read_to_string().unwrap()
}

/// The id of the upload, if the service acknowledged it.
pub fn upload(origin: &str, text: &str) -> Option<String> {
    let mut reply = agent().post(format!("{origin}/api/v1/uploads")).send(text).ok()?;
    let reply: serde_json::Value = serde_json::from_reader(reply.body_mut().as_reader()).ok()?;
    Some(reply["id"].as_str()?.to_owned())
}

fn agent() -> ureq::Agent {
    ureq::Agent::config_builder().proxy(None).build().into()
}
