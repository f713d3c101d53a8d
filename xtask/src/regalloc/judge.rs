//! Measures an allocation by the assembly that llc makes of it.

use std::sync::LazyLock;

use regex::Regex;

use crate::kernels::assembly_figure;

/// An instruction in a loop of depth d counts 10^d times.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Figures {
    /// Dwords stored to scratch and loaded from it.
    pub spill_traffic: u64,
    /// Dwords moved between vector registers.
    pub move_traffic: u64,
    pub occupancy: u64,
}

pub fn measure(assembly: &str) -> Figures {
    static MOVE: LazyLock<Regex> = LazyLock::new(|| {
        let names = "accvgpr_(?:read|write|mov)_b32|(?:dual_|pk_)?mov_b32|mov_b64|swap_b32";
        Regex::new(&format!(r"\bv_({names})(?:_e32|_e64|_dpp)? \S+, [av][\d\[]"))
            .expect("a valid pattern")
    });
    let occupancy = assembly_figure(assembly, "Occupancy").unwrap_or(0).into();
    let mut figures = Figures { occupancy, ..Figures::default() };
    let mut weight = 1;
    for line in assembly.lines() {
        if line.starts_with(".LBB") || line.starts_with("; %bb.") {
            weight = 1;
        }
        if let Some(depth) = number_after(line, "Depth=").filter(|_| !line.contains("Parent Loop"))
        {
            weight = 10u64.pow(depth as u32);
        }
        if let Some((before, _)) = line.split_once("-byte Folded ") {
            let bytes = before.rsplit(' ').next().and_then(|bytes| bytes.parse::<u64>().ok());
            figures.spill_traffic += weight * bytes.unwrap_or(4).div_ceil(4);
        }
        for found in MOVE.captures_iter(line) {
            let is_double = matches!(&found[1], "mov_b64" | "pk_mov_b32" | "swap_b32");
            figures.move_traffic += weight * if is_double { 2 } else { 1 };
        }
    }
    figures
}

fn number_after(line: &str, label: &str) -> Option<u64> {
    line.split_once(label)?.1.trim().parse().ok()
}
