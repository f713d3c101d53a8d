//! The pressure after each instruction, as columns.

use mirscope_analysis::{Counts, InstructionKind, Measure};
use schemars::JsonSchema;
use serde::Serialize;

use crate::FunctionAnalysis;

/// One entry for each instruction other than `DBG_*`, with what is live just after it.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Timeline {
    pub line: Vec<u32>,
    #[serde(rename = "virtual")]
    pub virtuals: Option<Curves>,
    pub physical: Option<Curves>,
    /// The virtual registers that are in no register file, if there are any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unassigned: Option<Vec<u32>>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Curves {
    pub sgpr: Vec<u32>,
    pub vgpr: Vec<u32>,
    pub agpr: Vec<u32>,
}

impl Timeline {
    pub(super) fn new(function: &FunctionAnalysis) -> Self {
        let (kinds, pressure) = (&function.analysis.kinds, &function.analysis.pressure);
        let listed: Vec<usize> =
            (0..kinds.len()).filter(|index| kinds[*index] != InstructionKind::Debug).collect();
        let curve = |counts: &[Counts], measure: Measure| -> Vec<u32> {
            listed.iter().map(|index| measure.of(&counts[*index])).collect()
        };
        let curves = |counts| {
            function.target.as_ref().map(|_| Curves {
                sgpr: curve(counts, Measure::Sgpr),
                vgpr: curve(counts, Measure::Vgpr),
                agpr: curve(counts, Measure::Agpr),
            })
        };
        let has_unassigned = pressure.virtual_after().iter().any(|counts| counts.unassigned > 0);
        Self {
            line: listed
                .iter()
                .map(|index| function.function.instructions()[*index].line())
                .collect(),
            virtuals: curves(pressure.virtual_after()),
            physical: curves(pressure.physical_after()),
            unassigned: has_unassigned
                .then(|| curve(pressure.virtual_after(), Measure::Unassigned)),
        }
    }
}
