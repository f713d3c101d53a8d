//! Sends damaged files through the routes. None may cause a server error, a hang or a crash.

use std::path::PathBuf;
use std::process::Command;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use rayon::prelude::*;

use super::Server;
use crate::{files, timing};

/// Larger files would take the time and find nothing more.
const LARGEST: u64 = 24_000;

const GPUS: [&str; 6] = ["", "", "&mcpu=gfx900", "&mcpu=gfx942", "&mcpu=gfx1100", "&mcpu=gfx1201"];
const VIEWS: [&str; 8] = [
    "?timeline=true",
    "/functions/0/exports/lifetimes.svg",
    "/functions/0/accumulators",
    "/functions/0/waits",
    "/functions/0/history",
    "/functions/1",
    "/test",
    "/source?document=0",
];
const PASSES: [&str; 4] = ["mac-fold", "regalloc", "select-constants", "hazards"];
const NUMBERS: [&str; 7] =
    ["0", "-1", "255", "65536", "999999999", "4000000000", "99999999999999999999999"];
const PIECES: [&str; 16] = [
    "\0", "\u{feff}", "\r", "\t", "\n", "é", "…", "{", "}", "[[", "{{", "\"", "<b>", "killed ",
    "undef ", "\n---\n",
];

pub fn run(folders: &[PathBuf], inputs: u64) -> Result<()> {
    let mut originals = Vec::new();
    // One list for each folder, so that a large folder does not crowd out the others.
    for folder in folders.iter().cloned().chain([files::workspace().join("samples")]) {
        let entries = walkdir::WalkDir::new(&folder).sort_by_file_name().into_iter().flatten();
        let small =
            entries.filter(|it| it.metadata().is_ok_and(|it| it.is_file() && it.len() <= LARGEST));
        let texts: Vec<_> = small.map(|it| std::fs::read(it.path())).collect::<Result<_, _>>()?;
        ensure!(!texts.is_empty(), "{} has no small file", folder.display());
        originals.push(texts);
    }
    let (data, mut capped) = (tempfile::tempdir()?, Command::new("prlimit"));
    capped.arg(format!("--data={}", 2_u64 << 30)).arg(timing::mirscope()?);
    let server = Server::start(capped, data.path())?;

    let (requests, stored, failures) = (AtomicU64::new(0), AtomicU64::new(0), AtomicU64::new(0));
    let kept = files::workspace().join("target/damaged");
    std::fs::create_dir_all(&kept)?;
    (0..inputs).into_par_iter().try_for_each(|seed| {
        let random = &mut Rng::with_seed(seed);
        let texts = &originals[random.usize(..originals.len())];
        let bytes = damage(texts[random.usize(..texts.len())].clone(), random);
        match exercise(&server, &bytes, random, &requests) {
            Ok(was_stored) => _ = stored.fetch_add(was_stored.into(), Relaxed),
            Err(error) => {
                println!("Input {seed}: {error:#}");
                std::fs::write(kept.join(seed.to_string()), bytes)?;
                failures.fetch_add(1, Relaxed);
                server.get("/healthz").context("the service is gone")?;
            }
        }
        anyhow::Ok(())
    })?;
    let memory = timing::peak_memory_of(server.process.id())?;
    println!("{inputs} inputs, {stored:?} stored, {requests:?} requests, at most {memory:.0} MiB");
    ensure!(failures.load(Relaxed) == 0, "{failures:?} failed, and are in {}", kept.display());
    Ok(())
}

/// Uploads it, opens it, and tries one view and one pass. Says whether it was stored.
fn exercise(server: &Server, bytes: &[u8], random: &mut Rng, requests: &AtomicU64) -> Result<bool> {
    let call = |path: String, body: Option<&[u8]>| {
        requests.fetch_add(1, Relaxed);
        let reply = body.map_or_else(|| server.get(&path), |body| server.post(&path, body));
        let reply = reply.with_context(|| path.clone())?;
        ensure!(reply.status < 500, "{path} gave {}", reply.status);
        Ok(reply)
    };
    let gpu = GPUS[random.usize(..GPUS.len())];
    let Ok(id) = call(format!("/api/v1/uploads?name=k{gpu}"), Some(bytes))?.text_of("id") else {
        return Ok(false);
    };
    call(format!("/u/{id}"), None)?;
    for view in ["/functions/0", VIEWS[random.usize(..VIEWS.len())]] {
        call(format!("/api/v1/uploads/{id}{view}"), None).with_context(|| gpu)?;
    }
    let recipe = format!(r#"{{"passes": ["{}"]}}"#, PASSES[random.usize(..PASSES.len())]);
    let run = call(format!("/api/v1/uploads/{id}/functions/0/runs"), Some(recipe.as_bytes()));
    if let Ok(id) = run.with_context(|| format!("{recipe}{gpu}"))?.text_of("id") {
        call(format!("/api/v1/comparisons/{id}"), None)
            .with_context(|| format!("{recipe}{gpu}"))?;
    }
    Ok(true)
}

fn damage(mut bytes: Vec<u8>, random: &mut Rng) -> Vec<u8> {
    for _ in 0..random.usize(1..6) {
        let at = random.usize(..=bytes.len());
        // From a place to the next of `ends`.
        let reach = |from: usize, ends: &[u8]| {
            let length = bytes[from..].iter().position(|byte| ends.contains(byte));
            length.map_or(bytes.len(), |length| from + length + 1)
        };
        let ends: &[u8] = if random.bool() { b"\n" } else { b" \n" };
        let piece = |from| reach(from, ends)..reach(reach(from, ends), ends);
        let other = bytes[piece(random.usize(..=bytes.len()))].to_vec();
        let (range, stand_in) = match random.u8(..16) {
            0 => (at..bytes.len(), Vec::new()),
            1 => (at..bytes.len().min(at + 1), vec![random.u8(..)]),
            2..4 => (at..at, PIECES[random.usize(..PIECES.len())].into()),
            4..7 => (piece(at), Vec::new()),
            7..10 => (piece(at), other),
            10..12 => (piece(at).start..piece(at).start, other.repeat(random.usize(1..4))),
            _ => {
                let end = reach(at, b"0123456789");
                (end.saturating_sub(1)..end, NUMBERS[random.usize(..NUMBERS.len())].into())
            }
        };
        bytes.splice(range, stand_in);
    }
    bytes
}
