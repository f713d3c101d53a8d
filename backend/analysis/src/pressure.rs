//! How many registers are in use at each instruction.

use std::ops::Range;

use mirscope_amdgpu::Lanes;
use mirscope_mir::Function;
use schemars::JsonSchema;
use serde::Serialize;

use crate::{AccessFlags, Liveness, Point, Storage, Variable, VariableId};

/// Numbers of 32-bit registers, by where they can be kept.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Counts {
    pub sgpr: u32,
    pub vgpr_only: u32,
    pub agpr_only: u32,
    pub either: u32,
    /// Generic registers without a bank, or another target's.
    pub unassigned: u32,
}

/// One number to take from [`Counts`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    Sgpr,
    /// As LLVM counts them: with those that could be either.
    Vgpr,
    Agpr,
    VgprOnly,
    Either,
    /// VGPRs and AGPRs together.
    Vector,
    Unassigned,
}

impl Measure {
    pub fn of(self, counts: &Counts) -> u32 {
        match self {
            Self::Sgpr => counts.sgpr,
            Self::Vgpr => counts.vgpr_only.saturating_add(counts.either),
            Self::Agpr => counts.agpr_only,
            Self::VgprOnly => counts.vgpr_only,
            Self::Either => counts.either,
            Self::Vector => Self::Vgpr.of(counts).saturating_add(counts.agpr_only),
            Self::Unassigned => counts.unassigned,
        }
    }
}

/// The most of something that is needed at once, and the first instruction that needs it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Peak {
    pub registers: u32,
    pub instruction: usize,
    /// Just before the instruction or just after it, whichever needs more.
    pub point: Point,
}

#[derive(Clone, Debug)]
pub struct Pressure {
    virtual_after: Vec<Counts>,
    physical_after: Vec<Counts>,
    /// By point: what is live, plus the early-clobber defs before an instruction, and plus the
    /// dead defs after it.
    needed: Vec<Counts>,
}

impl Pressure {
    pub fn new(function: &Function, liveness: &Liveness) -> Self {
        let instructions = function.instructions().len();
        // These hold the changes from one entry to the next until they are summed.
        let mut virtual_after = vec![Counts::default(); instructions + 1];
        let mut physical_after = virtual_after.clone();
        let mut needed = vec![Counts::default(); 2 * instructions + 1];

        for id in liveness.variables().ids().filter(|id| !liveness.accesses(*id).is_empty()) {
            let shape = liveness.variables().shape(id);
            let after = match liveness.variables().get(id) {
                Variable::Virtual(_) => &mut virtual_after,
                _ => &mut physical_after,
            };
            for segment in liveness.segments(id) {
                let count = shape.count(segment.lanes);
                add_over(
                    after,
                    segment.start.instruction()..segment.end.instruction(),
                    shape.storage,
                    count,
                );
                add_over(
                    &mut needed,
                    segment.start.0 as usize..segment.end.0 as usize,
                    shape.storage,
                    count,
                );
            }
            for_each_brief_need(liveness, id, |point, lanes| {
                let live = liveness.lanes_at(id, point);
                let extra = shape.count(live | lanes) - shape.count(live);
                add_over(&mut needed, point.0 as usize..point.0 as usize + 1, shape.storage, extra);
            });
        }
        Self {
            virtual_after: sum(virtual_after),
            physical_after: sum(physical_after),
            needed: sum(needed),
        }
    }

    /// The virtual registers that are live just after each instruction.
    pub fn virtual_after(&self) -> &[Counts] {
        &self.virtual_after
    }

    /// The physical registers that are live just after each instruction.
    pub fn physical_after(&self) -> &[Counts] {
        &self.physical_after
    }

    /// Virtual and physical registers together: before an instruction with its untied
    /// early-clobber defs, and after it with its dead defs.
    pub fn needed_at(&self, point: Point) -> &Counts {
        &self.needed[point.0 as usize]
    }

    /// What `instruction` needs: the larger of its two points.
    pub fn during(&self, instruction: usize, measure: Measure) -> u32 {
        let at = |point| measure.of(self.needed_at(point));
        at(Point::before(instruction)).max(at(Point::after(instruction)))
    }

    /// `None` if there are no instructions.
    pub fn peak(&self, measure: Measure) -> Option<Peak> {
        self.peak_in(0..self.virtual_after.len(), measure)
    }

    pub fn peak_in(&self, instructions: Range<usize>, measure: Measure) -> Option<Peak> {
        let points =
            (Point::before(instructions.start).0..Point::before(instructions.end).0).map(Point);
        let point = points.rev().max_by_key(|point| measure.of(self.needed_at(*point)))?;
        Some(Peak {
            registers: measure.of(self.needed_at(point)),
            instruction: point.instruction(),
            point,
        })
    }
}

/// The lanes that need a register at a point whether or not they are live there.
fn for_each_brief_need(
    liveness: &Liveness,
    variable: VariableId,
    mut found: impl FnMut(Point, Lanes),
) {
    for together in liveness.by_step(liveness.accesses(variable)) {
        let lanes_with = |flag| {
            together
                .iter()
                .filter(|access| access.flags.contains(flag))
                .fold(0, |lanes, access| lanes | access.lanes)
        };
        let instruction = liveness.step_of(together[0].instruction as usize);
        for (point, flag) in [
            (Point::before(instruction), AccessFlags::EARLY_CLOBBER),
            (Point::after(instruction), AccessFlags::WRITE),
        ] {
            match lanes_with(flag) {
                0 => {}
                lanes => found(point, lanes),
            }
        }
    }
}

fn add_over(changes: &mut [Counts], range: Range<usize>, storage: Storage, count: u32) {
    for (place, change) in [(range.start, count), (range.end, count.wrapping_neg())] {
        let counts = &mut changes[place];
        let field = match storage {
            Storage::Sgpr => &mut counts.sgpr,
            Storage::Vgpr => &mut counts.vgpr_only,
            Storage::Agpr => &mut counts.agpr_only,
            Storage::Either => &mut counts.either,
            Storage::Unassigned => &mut counts.unassigned,
            Storage::Special | Storage::Stack => return,
        };
        *field = field.wrapping_add(change);
    }
}

fn sum(mut changes: Vec<Counts>) -> Vec<Counts> {
    changes.pop();
    let mut total = Counts::default();
    for change in &mut changes {
        total = Counts {
            sgpr: total.sgpr.wrapping_add(change.sgpr),
            vgpr_only: total.vgpr_only.wrapping_add(change.vgpr_only),
            agpr_only: total.agpr_only.wrapping_add(change.agpr_only),
            either: total.either.wrapping_add(change.either),
            unassigned: total.unassigned.wrapping_add(change.unassigned),
        };
        *change = total;
    }
    changes
}
