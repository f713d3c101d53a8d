//! The figures by which two versions of a function are compared.

use mirscope_analysis::Statistics;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::FunctionSummary;

/// A figure is `None` where it is not known. All are static counts, not GPU time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Figures {
    /// Waves on each SIMD.
    pub occupancy: Option<u32>,
    pub peak_vgprs: Option<u32>,
    pub peak_agprs: Option<u32>,
    pub peak_sgprs: Option<u32>,
    /// Of the registers that are in no register file.
    pub peak_others: Option<u32>,
    /// For allocated code, the highest register number plus one.
    pub used_vgprs: Option<u32>,
    pub used_agprs: Option<u32>,
    pub used_sgprs: Option<u32>,
    /// For each thread of allocated code.
    pub scratch_bytes: Option<u32>,
    pub lds_bytes: Option<u32>,
    pub instructions: Option<u32>,
    pub spills: Option<u32>,
    pub spills_in_loops: Option<u32>,
    pub reloads: Option<u32>,
    pub reloads_in_loops: Option<u32>,
    pub sgpr_spills: Option<u32>,
    pub moves: Option<u32>,
    pub moves_in_loops: Option<u32>,
    pub nops: Option<u32>,
    pub nops_in_loops: Option<u32>,
}

/// Names one of the figures. The order is their weight in a verdict, the greatest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Metric {
    Occupancy,
    SpillsInLoops,
    ReloadsInLoops,
    Spills,
    Reloads,
    ScratchBytes,
    SgprSpills,
    UsedVgprs,
    PeakVgprs,
    UsedAgprs,
    PeakAgprs,
    PeakOthers,
    MovesInLoops,
    NopsInLoops,
    LdsBytes,
    Instructions,
    UsedSgprs,
    PeakSgprs,
    Moves,
    Nops,
}

impl Figures {
    pub fn of(summary: &FunctionSummary) -> Self {
        if summary.partial {
            return Self::default();
        }
        let in_loops = |count: fn(Statistics) -> u32| {
            summary.totals?;
            summary.loops.iter().filter(|it| it.depth == 1).map(|it| it.totals.map(count)).sum()
        };
        let lds = summary.lds.filter(|lds| !lds.is_dynamic || lds.dynamic_bytes.is_some());
        Self {
            occupancy: summary.occupancy,
            peak_others: summary.peak_unassigned.or(Some(0)),
            used_vgprs: summary.used.map(|used| used.vgpr),
            used_agprs: summary.used.map(|used| used.agpr),
            used_sgprs: summary.used.map(|used| used.sgpr),
            scratch_bytes: summary.scratch_bytes,
            lds_bytes: lds.map(|it| it.static_bytes.saturating_add(it.dynamic_bytes.unwrap_or(0))),
            instructions: Some(summary.instructions),
            spills_in_loops: in_loops(|totals| totals.spills),
            reloads_in_loops: in_loops(|totals| totals.reloads),
            moves_in_loops: in_loops(|totals| totals.moves),
            nops_in_loops: in_loops(|totals| totals.nops),
            ..summary.totals.map(Self::of_code).unwrap_or_default()
        }
    }

    /// Those that any stretch of code has, such as a loop.
    pub(super) fn of_code(totals: Statistics) -> Self {
        Self {
            peak_vgprs: Some(totals.peak.vgpr),
            peak_agprs: Some(totals.peak.agpr),
            peak_sgprs: Some(totals.peak.sgpr),
            instructions: Some(totals.instructions),
            spills: Some(totals.spills),
            reloads: Some(totals.reloads),
            sgpr_spills: Some(totals.sgpr_spills),
            moves: Some(totals.moves),
            nops: Some(totals.nops),
            ..Self::default()
        }
    }

    /// Those that allocated code uses, or else the peak.
    pub fn vgprs(&self) -> Option<u32> {
        self.used_vgprs.or(self.peak_vgprs)
    }

    pub fn agprs(&self) -> Option<u32> {
        self.used_agprs.or(self.peak_agprs)
    }

    pub fn sgprs(&self) -> Option<u32> {
        self.used_sgprs.or(self.peak_sgprs)
    }

    pub fn get(&self, metric: Metric) -> Option<u32> {
        match metric {
            Metric::Occupancy => self.occupancy,
            Metric::PeakVgprs => self.peak_vgprs,
            Metric::PeakAgprs => self.peak_agprs,
            Metric::PeakSgprs => self.peak_sgprs,
            Metric::PeakOthers => self.peak_others,
            Metric::UsedVgprs => self.used_vgprs,
            Metric::UsedAgprs => self.used_agprs,
            Metric::UsedSgprs => self.used_sgprs,
            Metric::ScratchBytes => self.scratch_bytes,
            Metric::LdsBytes => self.lds_bytes,
            Metric::Instructions => self.instructions,
            Metric::Spills => self.spills,
            Metric::SpillsInLoops => self.spills_in_loops,
            Metric::Reloads => self.reloads,
            Metric::ReloadsInLoops => self.reloads_in_loops,
            Metric::SgprSpills => self.sgpr_spills,
            Metric::Moves => self.moves,
            Metric::MovesInLoops => self.moves_in_loops,
            Metric::Nops => self.nops,
            Metric::NopsInLoops => self.nops_in_loops,
        }
    }
}

impl Metric {
    /// In the order of a table.
    pub const ALL: [Self; 20] = [
        Self::Occupancy,
        Self::PeakVgprs,
        Self::PeakAgprs,
        Self::PeakSgprs,
        Self::PeakOthers,
        Self::UsedVgprs,
        Self::UsedAgprs,
        Self::UsedSgprs,
        Self::ScratchBytes,
        Self::LdsBytes,
        Self::Instructions,
        Self::Spills,
        Self::SpillsInLoops,
        Self::Reloads,
        Self::ReloadsInLoops,
        Self::SgprSpills,
        Self::Moves,
        Self::MovesInLoops,
        Self::Nops,
        Self::NopsInLoops,
    ];

    pub fn label(self) -> &'static str {
        self.words().0
    }

    /// What follows a number of them in a sentence.
    pub(super) fn noun(self) -> &'static str {
        self.words().1
    }

    /// What a rule of `--fail-on` calls it. A file's peak and its used registers share a name.
    pub(super) fn rule_name(self) -> String {
        match self {
            Self::Occupancy => "occupancy".into(),
            Self::ScratchBytes => "scratch".into(),
            Self::LdsBytes => "lds".into(),
            _ => self.noun().to_lowercase().replace(' ', "-"),
        }
    }

    /// Lower occupancy and more spilling are regressions, whatever else gets better.
    pub(super) fn is_critical(self) -> bool {
        self <= Self::SgprSpills
    }

    /// What stands for a peak once the code is allocated.
    pub(super) fn once_allocated(self) -> Option<Self> {
        match self {
            Self::PeakVgprs => Some(Self::UsedVgprs),
            Self::PeakAgprs => Some(Self::UsedAgprs),
            Self::PeakSgprs => Some(Self::UsedSgprs),
            _ => None,
        }
    }

    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Occupancy => ("Occupancy", "waves"),
            Self::PeakVgprs => ("Peak VGPRs", "VGPRs"),
            Self::PeakAgprs => ("Peak AGPRs", "AGPRs"),
            Self::PeakSgprs => ("Peak SGPRs", "SGPRs"),
            Self::PeakOthers => ("Peak of other registers", "other registers"),
            Self::UsedVgprs => ("VGPRs used", "VGPRs"),
            Self::UsedAgprs => ("AGPRs used", "AGPRs"),
            Self::UsedSgprs => ("SGPRs used", "SGPRs"),
            Self::ScratchBytes => ("Scratch bytes", "bytes of scratch"),
            Self::LdsBytes => ("LDS bytes", "bytes of LDS"),
            Self::Instructions => ("Instructions", "instructions"),
            Self::Spills => ("Spills", "spills"),
            Self::SpillsInLoops => ("Spills in loops", "spills in loops"),
            Self::Reloads => ("Reloads", "reloads"),
            Self::ReloadsInLoops => ("Reloads in loops", "reloads in loops"),
            Self::SgprSpills => ("SGPR spills", "SGPR spills"),
            Self::Moves => ("Moves", "moves"),
            Self::MovesInLoops => ("Moves in loops", "moves in loops"),
            Self::Nops => ("Nops", "nops"),
            Self::NopsInLoops => ("Nops in loops", "nops in loops"),
        }
    }
}
