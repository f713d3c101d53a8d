//! Finds out what each `S_NOP` is for, by taking it away and seeing which hazards appear.

use std::ops::ControlFlow;

use mirscope_amdgpu::OpcodeFlags;

use super::program::{Place, Program};
use super::search::{Direction, Search};
use super::step::{Kind, Step};
use super::{Hazard, Nop};

/// Every reachable `S_NOP`, and the hazards that it is there for.
///
/// Each is judged with the later ones cut to what they need, so that two which could each go are
/// not both told to.
pub(super) fn explain(program: &mut Program, search: &mut Search) -> (Vec<Nop>, Vec<Hazard>) {
    let reach = program.rules.iter().map(|rule| rule.waits.reach()).max().unwrap_or(0);
    let (mut nops, mut reasons) = (Vec::new(), Vec::new());
    // The last first, since of two waits in a row it is the second that reads as the extra one.
    let places = reachable_nops(program);
    for &place in places.iter().rev() {
        let waits = std::mem::take(&mut program.steps[place.step].waits);
        let site = program.steps[place.step].site;
        let mut later = Vec::new();
        search.walk(program, place, Direction::Forward, reach, |place, _| {
            later.extend((!program.steps[place.step].is(Kind::NOP)).then_some(place));
            ControlFlow::Continue(())
        });
        let mut needed = 0;
        for consumer in later {
            let without = search.unmet(program, consumer);
            if without.is_empty() {
                continue;
            }
            program.steps[place.step].waits = waits;
            let with = search.unmet(program, consumer);
            program.steps[place.step].waits = 0;
            // What is as short with the wait as without it lies on another path.
            let is_unhelped = |hazard: &Hazard| {
                with.iter().any(|other| {
                    (other.producer, other.present) == (hazard.producer, hazard.present)
                })
            };
            let Some(worst) = without
                .into_iter()
                .filter(|hazard| !is_unhelped(hazard))
                .max_by_key(Hazard::missing)
            else {
                continue;
            };
            if worst.missing() > needed {
                needed = worst.missing().min(waits);
                reasons.push(Hazard { present: worst.present + waits, nop: Some(site), ..worst });
            }
            if needed == waits {
                break;
            }
        }
        program.steps[place.step].waits = needed;
        nops.push(Nop { site, waits, needed });
    }
    nops.reverse();
    for (place, nop) in places.iter().zip(&nops) {
        program.steps[place.step].waits = nop.waits;
    }
    (nops, reasons)
}

/// A disassembler shows the padding after a kernel's end as `s_nop`s, which are no waits.
fn reachable_nops(program: &Program) -> Vec<Place> {
    let ends_path =
        |step: &Step| step.opcode.is_some_and(|opcode| opcode.has(OpcodeFlags::BARRIER));
    let mut nops = Vec::new();
    for block in program.function.block_ids().filter(|&block| program.flow.is_reachable(block)) {
        let steps = program.blocks[block.index()]
            .clone()
            .take_while(|&step| !ends_path(&program.steps[step]));
        nops.extend(
            steps
                .filter(|&step| program.steps[step].is(Kind::NOP))
                .map(|step| Place { block, step }),
        );
    }
    nops
}
