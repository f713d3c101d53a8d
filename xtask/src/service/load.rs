//! Serves cached links beside nginx, which has the same bytes as files.

use std::fs;
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::{Child, Command};
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::{Server, median};
use crate::kernels::{self, Stage};
use crate::timing;

const REPORT: &str = r#"done = function(all, latency)
  local failed = all.errors.status + all.errors.read + all.errors.write + all.errors.timeout
  print(all.requests / all.duration * 1e6, latency:percentile(99) / 1e3, failed)
end"#;

pub fn run(kernels: &Path, runs: usize, seconds: u32) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let server = Server::start(Command::new(timing::mirscope()?), &folder.path().join("data"))?;
    let mut texts: Vec<_> = kernels::find(kernels)?
        .iter()
        .map(|it| it.text(Stage::BeforeGreedy))
        .collect::<Result<_>>()?;
    texts.sort_by_key(String::len);
    let usual = server.upload("name=k.mir", texts.get(texts.len() / 2).context("no kernels")?)?;
    let largest: Vec<_> = texts
        .iter()
        .rev()
        .take(2)
        .map(|it| server.upload("name=k.mir", it))
        .collect::<Result<_>>()?;

    let links = [
        ("Page", format!("/u/{usual}")),
        ("Summary", format!("/api/v1/uploads/{usual}")),
        ("Explorer", format!("/api/v1/uploads/{usual}/functions/0")),
    ];
    for (name, path) in &links {
        fs::write(folder.path().join(name), server.get(path)?.bytes()?)?;
    }
    let nginx = Nginx::start(folder.path())?;
    let script = folder.path().join("report.lua");
    fs::write(&script, REPORT)?;

    println!("| Link | kB | Meanwhile | Requests/s | nginx | Ratio | p99, ms | nginx | Ratio |");
    println!("| --- | ---: | --- | ---: | ---: | ---: | ---: | ---: | ---: |");
    let table = |meanwhile: &str| {
        links.iter().try_for_each(|(name, path)| {
            let urls =
                [format!("{}{path}", server.origin), format!("http://{}/{name}", nginx.address)];
            let mut results = Vec::new();
            for _ in 0..runs {
                results.push([wrk(&urls[0], &script, seconds)?, wrk(&urls[1], &script, seconds)?]);
            }
            let of = |side: usize, figure: usize| {
                median(results.iter().map(|it| it[side][figure]).collect())
            };
            let [rate, their_rate, p99, their_p99] = [of(0, 0), of(1, 0), of(0, 1), of(1, 1)];
            println!(
                "| {name} | {} | {meanwhile} | {rate:.0} | {their_rate:.0} | {:.2} | {p99:.1} | \
                 {their_p99:.1} | {:.2} |",
                fs::metadata(folder.path().join(name))?.len() / 1000,
                rate / their_rate,
                p99 / their_p99
            );
            anyhow::Ok(())
        })
    };
    table("Nothing")?;

    let (is_done, started) = (AtomicBool::new(false), AtomicU32::new(0));
    let allocate = |upload: &String| {
        while !is_done.load(Relaxed) {
            // Another size of LDS makes another run, which no cache has.
            let lds = started.fetch_add(1, Relaxed);
            let path = format!("/api/v1/uploads/{upload}/functions/0/runs?lds={lds}");
            server.post(&path, r#"{"passes": ["regalloc"]}"#)?.bytes()?;
        }
        anyhow::Ok(())
    };
    std::thread::scope(|scope| {
        let clients: Vec<_> = largest.iter().map(|it| scope.spawn(|| allocate(it))).collect();
        let outcome = table("Allocating");
        is_done.store(true, Relaxed);
        clients.into_iter().try_for_each(|it| it.join().expect("a client panicked")).and(outcome)
    })?;
    println!("\n{} allocations ran meanwhile.", started.into_inner());
    Ok(())
}

/// Requests a second, and the 99th percentile of their latency in ms.
fn wrk(url: &str, script: &Path, seconds: u32) -> Result<[f64; 2]> {
    let mut command = Command::new("wrk");
    command.args(["-t1", "-c64", &format!("-d{seconds}"), url, "-s"]).arg(script);
    let output = String::from_utf8(command.output().context("could not run wrk")?.stdout)?;
    let last = output.lines().last().unwrap_or_default().split_whitespace();
    let figures: Vec<f64> = last.map(str::parse).collect::<Result<_, _>>()?;
    ensure!(figures.len() == 3 && figures[2] == 0.0, "requests failed:\n{output}");
    Ok([figures[0], figures[1]])
}

struct Nginx {
    address: std::net::SocketAddr,
    process: Child,
}

impl Nginx {
    fn start(folder: &Path) -> Result<Self> {
        let address = TcpListener::bind("127.0.0.1:0")?.local_addr()?;
        // Its workers may run as another user.
        Command::new("chmod").arg("755").arg(folder).status()?;
        let settings = format!(
            "daemon off; worker_processes auto; pid nginx.pid; events {{}}
             http {{
                 access_log off; sendfile on; tcp_nopush on; open_file_cache max=16;
                 keepalive_requests 100000000;
                 server {{ listen {address} reuseport; root .; }}
             }}"
        );
        fs::write(folder.join("nginx.conf"), settings)?;
        let mut command = Command::new("nginx");
        command.args(["-e", "stderr", "-c", "nginx.conf", "-p"]).arg(folder);
        let mut nginx = Self { address, process: command.spawn().context("could not run nginx")? };
        while TcpStream::connect(address).is_err() {
            ensure!(nginx.process.try_wait()?.is_none(), "nginx did not start");
            std::thread::sleep(Duration::from_millis(20));
        }
        Ok(nginx)
    }
}

impl Drop for Nginx {
    /// `kill -9` would leave its workers running.
    fn drop(&mut self) {
        _ = Command::new("kill").arg(self.process.id().to_string()).status();
        _ = self.process.wait();
    }
}
