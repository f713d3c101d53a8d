//! Follows each kernel through a row of builds.

use std::cmp::Reverse;

use mirscope_amdgpu::Gpu;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Build, Change, Figures, Kernel, Pair, Trend, pair, pairing};

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct KernelHistory {
    /// Its name, demangled.
    pub function: String,
    /// Its path below the folder that has the whole build, in the latest that has it.
    pub file: String,
    pub configuration: Option<String>,
    pub gpu: Option<Gpu>,
    /// One for each build, and null where that lacks the kernel.
    pub points: Vec<Option<HistoryPoint>>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct HistoryPoint {
    /// Its number in the links of that build.
    pub index: usize,
    pub figures: Figures,
    /// Since the point before. Null if the code is the same, and for the first.
    pub trend: Option<Trend>,
    /// The figures that differ from that point's, in words.
    pub differences: String,
    /// What to put after the link of their comparison, so that it opens on the place to look at.
    pub fragment: String,
}

impl KernelHistory {
    /// `builds` go from old to new. The kernels whose figures changed last come first.
    pub fn all(builds: &[&Build]) -> Vec<Self> {
        let mut histories: Vec<Self> = Vec::new();
        // Each history's earliest version so far, with the history's index as its `document`.
        // Pairing with these, and not with the next build, bridges a build that lacks the kernel.
        let mut earliest: Vec<Kernel> = Vec::new();
        for (column, build) in builds.iter().enumerate().rev() {
            let root = pairing::root_length(build.kernels.iter().map(|it| it.file.as_str()));
            let pairs = pair(&build.kernels, &earliest).into_iter();
            let versions = pairs.filter_map(|pair| {
                let Some(kernel) = pair.versions[0] else { return pair.versions[1].cloned() };
                let history = pair.versions[1].map_or(histories.len(), |later| later.document);
                match histories.get_mut(history) {
                    Some(known) => known.describe_earliest(pair),
                    None => histories.push(Self::new(kernel, root, builds.len())),
                }
                histories[history].points[column] = Some(HistoryPoint::new(kernel));
                Some(Kernel { document: history, ..kernel.clone() })
            });
            earliest = versions.collect();
        }
        histories.sort_by_cached_key(|history| {
            let trends = history.points.iter().map(|point| point.as_ref()?.trend);
            let last = trends
                .enumerate()
                .rfind(|(_, it)| matches!(it, Some(Trend::Worse | Trend::Better)));
            (Reverse(last.map(|(column, _)| column)), last.map(|(_, trend)| trend))
        });
        histories
    }

    /// Whether each word of `filter` is in its name, file, configuration or GPU, in any case.
    pub fn matches(&self, filter: &str) -> bool {
        let text = format!("{} {}", self.function, self.origin()).to_lowercase();
        filter.to_lowercase().split_whitespace().all(|word| text.contains(word))
    }

    /// Its file, with its configuration and its GPU.
    pub fn origin(&self) -> String {
        let parts =
            [Some(self.file.as_str()), self.configuration.as_deref(), self.gpu.map(Gpu::name)];
        parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }

    fn new(kernel: &Kernel, root: usize, columns: usize) -> Self {
        Self {
            function: kernel.title().to_owned(),
            file: kernel.file[root..].to_owned(),
            configuration: kernel.configuration.clone(),
            gpu: kernel.gpu,
            points: vec![None; columns],
        }
    }

    fn describe_earliest(&mut self, pair: Pair) {
        let point = self.points.iter_mut().flatten().next();
        if let Some((point, change)) = point.zip(Change::new(pair, [0, 0])) {
            (point.differences, point.fragment) = (change.figures(), change.fragment());
            point.trend = Some(change.trend);
        }
    }
}

impl HistoryPoint {
    fn new(kernel: &Kernel) -> Self {
        let (differences, fragment) = Default::default();
        Self { index: kernel.index, figures: kernel.figures, trend: None, differences, fragment }
    }
}
