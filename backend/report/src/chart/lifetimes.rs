//! Lays out the lifetimes of some registers, a row for each.

use std::cmp::Reverse;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Tone;
use super::numbering::Numbering;
use crate::FunctionAnalysis;
use crate::explorer::Registers;

#[derive(Clone)]
pub(super) struct Lifetime {
    pub name: String,
    pub class: String,
    pub tone: Tone,
    /// Runs of points, each with the share of the register's lanes that is live.
    pub segments: Vec<(Range<u32>, f32)>,
    /// Instructions, each with its flags of [`crate::explorer::Accesses`].
    pub accesses: Vec<(u32, u8)>,
}

const USUAL_ROWS: usize = 40;
const MOST_ROWS: usize = 100;

impl Lifetime {
    /// Those of `names`, or else the largest, vector registers first. Also how many registers there
    /// are. `axis` says where on the chart an instruction is.
    pub fn chosen(
        function: &FunctionAnalysis,
        numbering: &Numbering,
        names: &[String],
        axis: impl Fn(u32) -> u32,
    ) -> (Vec<Self>, usize) {
        let table = Registers::new(function, numbering);
        let (segments, accesses) = (&table.segments, &table.accesses);
        let owned = |firsts: &[u32], register: usize| {
            firsts[register] as usize..firsts[register + 1] as usize
        };
        let shape = |register: usize| &table.shapes[table.shape[register] as usize];

        let chosen: Vec<usize> = if names.is_empty() {
            let area = |at: usize| {
                u64::from(segments.end[at] - segments.start[at])
                    * u64::from(segments.lanes[at].count_ones())
            };
            let mut all: Vec<_> = (0..table.name.len()).collect();
            all.sort_by_cached_key(|&register| {
                let is_vector = matches!(shape(register).file, Tone::Vgpr | Tone::Agpr);
                Reverse((is_vector, owned(&table.first_segment, register).map(area).sum::<u64>()))
            });
            all.into_iter().take(USUAL_ROWS).collect()
        } else {
            let by_name: FxHashMap<_, _> = table.name.iter().zip(0..).collect();
            names.iter().filter_map(|name| by_name.get(name).copied()).take(MOST_ROWS).collect()
        };

        let point = |point: u32| 2 * axis(point / 2) + point % 2;
        let rows = chosen.into_iter().map(|register| {
            let width = shape(register).width.clamp(1, u32::BITS) as f32;
            let segment = |at: usize| {
                let share = segments.lanes[at].count_ones() as f32 / width;
                (point(segments.start[at])..point(segments.end[at]), share.min(1.0))
            };
            let access = |at: usize| (axis(accesses.instruction[at]), accesses.flags[at]);
            Self {
                name: table.name[register].clone(),
                class: shape(register).class.to_owned(),
                tone: shape(register).file,
                segments: owned(&table.first_segment, register).map(segment).collect(),
                accesses: owned(&table.first_access, register).map(access).collect(),
            }
        });
        (rows.collect(), table.name.len())
    }
}
