//! Reads folders of any size, with only a few files in memory at a time.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use mirscope_amdgpu::Gpu;
use mirscope_input::bundle::{self, Member};
use mirscope_report::Document;
use rayon::prelude::*;

use super::io::{self, Entry};
use crate::document::{self, Compiler, Opened, Opening};
use crate::llc::Llc;

/// Makes documents of files on all cores. On a terminal it shows how far it is until it is dropped.
pub struct Reader<'a> {
    llc: &'a Llc,
    gpu: Option<Gpu>,
    progress: ProgressBar,
}

impl<'a> Reader<'a> {
    pub fn new(llc: &'a Llc, gpu: Option<Gpu>) -> Self {
        let style = ProgressStyle::with_template("Analysing {pos} of {len} files {wide_bar} {eta}")
            .unwrap_or_else(|_| ProgressStyle::default_bar());
        let progress = ProgressBar::new(0).with_style(style).with_finish(ProgressFinish::AndClear);
        Self { llc, gpu, progress }
    }

    /// What `finish` makes of each document in and under `paths`, in order.
    pub fn open_paths<T: Send>(
        &self,
        paths: &[PathBuf],
        finish: impl Fn(Document) -> T + Sync,
    ) -> Vec<Opened<T>> {
        let groups = group(paths.iter().flat_map(|path| io::list(path)).collect());
        self.open(groups, |group| group.into_iter().map(Entry::read).collect(), finish)
    }

    /// The same for files that `fetch` gets, one job at a time.
    pub fn open<Job: Send, T: Send>(
        &self,
        jobs: Vec<Job>,
        fetch: impl Fn(Job) -> Vec<Member> + Sync,
        finish: impl Fn(Document) -> T + Sync,
    ) -> Vec<Opened<T>> {
        self.progress.inc_length(jobs.len() as u64);
        let open = |job| {
            let members = bundle::unpack(fetch(job), bundle::Limits::default());
            self.progress.inc_length(members.len().saturating_sub(1) as u64);
            let mut compile =
                |ir: &str, how: &_, room| self.llc.compile(ir, how, room, &Default::default());
            let compiler = self.llc.path.as_ref().map(|_| &mut compile as Compiler);
            let opening = Opening { gpu: self.gpu, compiler, ..Opening::default() };
            document::open_unpacked(members, opening, |document| {
                let finished = finish(document);
                self.progress.inc(1);
                finished
            })
        };
        // Starting threads costs more than one file gains.
        match jobs.len() {
            1 => jobs.into_iter().flat_map(open).collect(),
            _ => jobs.into_par_iter().with_max_len(1).flat_map_iter(open).collect(),
        }
    }
}

/// Each file on its own, but for those of one of Triton's kernels, which are read together.
fn group(entries: Vec<Entry>) -> Vec<Vec<Entry>> {
    let is_json = |path: &Path| path.extension().is_some_and(|extension| extension == "json");
    let described = entries.iter().filter(|entry| is_json(&entry.path));
    let described: HashSet<_> = described.map(|entry| entry.path.with_extension("")).collect();
    let (mut groups, mut places) = (Vec::new(), HashMap::new());
    for entry in entries {
        let stem = entry.path.with_extension("");
        let fresh = groups.len();
        let place = match described.contains(&stem) {
            true => *places.entry(stem).or_insert(fresh),
            false => fresh,
        };
        groups.resize_with(fresh.max(place + 1), Vec::new);
        groups[place].push(entry);
    }
    groups
}
