//! An allocation's report as sentences and as text.

use std::cmp::Ordering;
use std::fmt;

use super::{AllocationReport, Cost, Explained, LlvmAllocation};
use crate::summary::counted;

pub(super) fn headline(explained: &Explained, ours: Cost, llvm: Option<&LlvmAllocation>) -> String {
    let (spills, floor) = (ours.traffic.spills, explained.spill_floor);
    let at = at_waves(ours);
    let share = match floor {
        0 => "The peak fits, so its spill floor is 0.".to_owned(),
        _ if floor >= spills => {
            format!("The spill floor is {floor}, so that is the kernel's own share.")
        }
        _ => {
            format!("The spill floor is {floor}, so about that much is the kernel's own share.")
        }
    };
    let own = match spills {
        0 => format!("mirscope's allocator needs no scratch{at}."),
        _ => format!(
            "mirscope's allocator has a spill traffic of {}{at}. {share}",
            counted(spills, "dword")
        ),
    };
    let Some(llvm) = llvm else { return own };

    let theirs = llvm.cost.traffic.spills;
    let at =
        if llvm.cost.occupancy == ours.occupancy { String::new() } else { at_waves(llvm.cost) };
    // Fewer spills prove nothing if they cost waves.
    let is_fair = ours.occupancy >= llvm.cost.occupancy;
    let beside = match (theirs, theirs.cmp(&spills)) {
        (0, _) => format!("LLVM's allocation needs none{at}"),
        (_, Ordering::Greater) if is_fair && spills == 0 => {
            format!(
                "LLVM's allocation has a spill traffic of {}{at}, all of it avoidable",
                counted(theirs, "dword")
            )
        }
        (_, Ordering::Greater) if is_fair => {
            format!(
                "LLVM's allocation has {theirs}{at}, so at least {} is the compiler's",
                theirs - spills
            )
        }
        _ => format!("LLVM's allocation has {theirs}{at}"),
    };
    let without = explained.is_limited && theirs < spills;
    format!("{own} {beside}{}.", if without { ", without this run's limits" } else { "" })
}

fn at_waves(cost: Cost) -> String {
    cost.occupancy.map_or(String::new(), |waves| format!(" at {}", counted(waves, "wave")))
}

impl fmt::Display for AllocationReport {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{}: {}\n", self.function, self.headline)?;
        writeln!(out, "{:12} Spill traffic  Move traffic  Waves  VGPRs  AGPRs  SGPRs", "")?;
        let llvm = self.llvm.iter().map(|llvm| ("LLVM's", llvm.cost));
        for (whose, Cost { traffic, occupancy, used }) in
            [("mirscope's", self.mirscope)].into_iter().chain(llvm)
        {
            write!(out, "  {whose:10} {:13}  {:12}", traffic.spills, traffic.moves)?;
            let used = [used.map(|it| it.vgpr), used.map(|it| it.agpr), used.map(|it| it.sgpr)];
            for figure in [occupancy].into_iter().chain(used) {
                write!(out, "  {:>5}", figure.map_or("?".to_owned(), |it| it.to_string()))?;
            }
            writeln!(out)?;
        }
        writeln!(out, "  {:10} {:13}\n", "Floor", self.spill_floor)?;
        if let Some(llvm) = &self.llvm {
            writeln!(out, "  LLVM's is from {}.", llvm.source)?;
            llvm.caveats.iter().try_for_each(|caveat| writeln!(out, "  {caveat}"))?;
        }
        writeln!(
            out,
            "  Traffic is in dwords, times ten for each loop around them. It is not GPU time."
        )
    }
}
