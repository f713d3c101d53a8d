//! Times uploading, and opening a link that no cache has.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::Result;
use rayon::prelude::*;

use super::{Server, median};
use crate::kernels::{self, Stage};
use crate::{files, llc, timing};

const RUNS: usize = 3;

pub fn beside_llc(kernels: &Path) -> Result<()> {
    let mirscope = timing::mirscope()?;
    println!("| Kernel | mirscope, ms | llc, ms | Share |\n| --- | ---: | ---: | ---: |");
    let row = |name: &str, [ours, theirs]: [f64; 2]| {
        println!("| {name} | {:.1} | {:.1} | {:.2} |", ours * 1e3, theirs * 1e3, ours / theirs);
    };
    let mut total = [0.0; 2];
    for kernel in kernels::find(kernels)? {
        let (file, text) = (kernel.file(Stage::BeforeGreedy)?, kernel.text(Stage::BeforeGreedy)?);
        let mut ours = f64::MAX;
        for _ in 0..RUNS {
            // A new store each time, since bytes that it has already are not written again.
            let data = tempfile::tempdir()?;
            let server = Server::start(Command::new(&mirscope), data.path())?;
            let start = Instant::now();
            let id = server.upload(&format!("mcpu={}", kernel.gpu), &text)?;
            server.get(&format!("/api/v1/uploads/{id}/functions/0"))?.bytes()?;
            ours = start.elapsed().as_secs_f64().min(ours);
        }
        let mut llc = llc::command();
        llc.args(kernel.llc_options())
            .args(["-run-pass=amdgpu-print-rp", "-filetype=null"])
            .arg(file);
        let [theirs] = timing::shortest_times([&mut llc], RUNS)?.map(|it| it.as_secs_f64());
        row(&kernel.name, [ours, theirs]);
        total = [total[0] + ours, total[1] + theirs];
    }
    row("All", total);
    Ok(())
}

pub fn with_a_large_store(uploads: usize) -> Result<()> {
    const LINKS: usize = 100;
    let mirscope = timing::mirscope()?;
    let start = |data: &tempfile::TempDir| Server::start(Command::new(&mirscope), data.path());
    // A small function, so that the store's share of the time is as large as it gets.
    let sample = files::read(&files::workspace().join("samples/polynomial.mir"))?;
    let fill = |count: usize| {
        let data = tempfile::tempdir()?;
        let server = start(&data)?;
        let upload = |number| server.upload("", format!("# {number}\n{sample}"));
        let ids: Vec<_> = (0..count).into_par_iter().map(upload).collect::<Result<_>>()?;
        anyhow::Ok((data, ids.into_iter().step_by(count / LINKS).collect::<Vec<_>>()))
    };
    let stores = [fill(LINKS)?, fill(uploads.max(LINKS))?];

    let servers = [start(&stores[0].0)?, start(&stores[1].0)?];
    let mut times = [Vec::new(), Vec::new()];
    for (link, store) in (0..LINKS).flat_map(|link| [(link, 0), (link, 1)]) {
        let (id, begun) = (&stores[store].1[link], Instant::now());
        servers[store].get(&format!("/u/{id}"))?.bytes()?;
        servers[store].get(&format!("/api/v1/uploads/{id}/functions/0"))?.bytes()?;
        times[store].push(begun.elapsed().as_secs_f64() * 1e3);
    }
    let [few, many] = times.map(median);
    println!(
        "{few:.2} ms with {LINKS} uploads, {many:.2} ms with {uploads}: {:.2} times",
        many / few
    );
    Ok(())
}
