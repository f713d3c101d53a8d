//! What the Waits tab draws.

use mirscope_analysis::hazards::{Hazard, Hazards, Stage};
use schemars::JsonSchema;
use serde::Serialize;

use crate::FunctionAnalysis;
use crate::chart::numbering::Numbering;
use crate::summary::counted;

#[derive(Serialize, JsonSchema)]
pub struct Waits {
    pub headline: String,
    /// By consumer.
    pub arcs: Vec<Arc>,
}

#[derive(Serialize, JsonSchema)]
pub struct Arc {
    pub producer: u32,
    pub consumer: u32,
    /// The `S_NOP` that is there for it.
    pub nop: Option<u32>,
    pub rule: &'static str,
    pub summary: &'static str,
    pub needed: u32,
    pub present: u32,
    /// Whether the wait states that it lacks are a fault, and not still to be inserted.
    pub is_fault: bool,
    pub description: String,
}

impl Waits {
    pub fn new(analyzed: &FunctionAnalysis) -> Self {
        let found = match analyzed.hazards() {
            Some(Ok(found)) => found,
            Some(Err(reason)) => {
                return Self {
                    headline: format!("For this function, {reason}."),
                    arcs: Vec::new(),
                };
            }
            None => {
                return Self {
                    headline: "Hazards are checked only in AMDGPU code.".into(),
                    arcs: Vec::new(),
                };
            }
        };
        let numbering = Numbering::new(analyzed.function);
        let place = |index: u32| numbering.place(index as usize);
        let arc = |hazard: &Hazard| Arc {
            producer: place(hazard.producer.instruction),
            consumer: place(hazard.consumer.instruction),
            nop: hazard.nop.map(|nop| place(nop.instruction)),
            rule: hazard.rule.id,
            summary: hazard.rule.summary,
            needed: hazard.needed,
            present: hazard.present,
            is_fault: found.is_fault(hazard),
            description: hazard.describe(),
        };
        let in_loops = found
            .nops
            .iter()
            .filter(|nop| analyzed.analysis.loop_of(nop.site.instruction as usize).is_some());
        Self {
            headline: headline(&found, in_loops.count()),
            arcs: found.hazards.iter().map(arc).collect(),
        }
    }
}

fn headline(found: &Hazards, in_loops: usize) -> String {
    let short = found.hazards.iter().filter(|hazard| hazard.missing() > 0);
    let missing = counted(short.clone().map(Hazard::missing).sum::<u32>(), "wait state");
    let (waits, needed) = found
        .nops
        .iter()
        .fold((0, 0), |(waits, needed), nop| (waits + nop.waits, needed + nop.needed));
    let nops = match found.nops.len() {
        0 => String::new(),
        count => format!(
            " The code has {} ({in_loops} in loops) for {}, of which the rules need {needed}.",
            counted(count, "S_NOP"),
            counted(waits, "wait state")
        ),
    };
    match (short.count(), found.stage) {
        (0, _) => format!("No wait state is missing.{nops}"),
        (count, Stage::BeforeWaits) => {
            format!("LLVM has yet to insert {missing}, for {}.{nops}", counted(count, "hazard"))
        }
        (count, Stage::Final) => {
            format!("The code lacks {missing}, for {}.{nops}", counted(count, "hazard"))
        }
    }
}
