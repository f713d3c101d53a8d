//! Makes random functions to allocate, for property tests and fuzzers.
//!
//! They look like llc's code before allocation: no PHIs, registers with several defs, and divergent
//! regions lowered to writes of exec. Every loop's condition changes in every round.

mod regions;
mod statements;

use fastrand::Rng;
use mirscope_amdgpu::{Gpu, Subtarget};

use super::Limits;
use crate::Options;

/// A file with one function, and the GPU and limits to allocate it for.
#[derive(Clone, Debug)]
pub struct Sample {
    pub text: String,
    pub options: Options,
}

/// The same `seed` and `size` give the same sample. `size` counts statements, each of which takes
/// about three instructions.
pub fn generate(seed: u64, size: u32) -> Sample {
    let mut random = Rng::with_seed(seed);
    let gpu =
        [Gpu::GFX908, Gpu::GFX90A, Gpu::GFX942, Gpu::GFX1030, Gpu::GFX1100][random.usize(..5)];
    let has_calls = random.u8(..5) == 0;
    let is_kernel = random.u8(..4) > 0;
    let mut options = Options::new(Subtarget::from(gpu));
    if random.u8(..5) > 0 {
        // The registers that a call preserves start at 40.
        let least = if has_calls { 42 } else { 10 };
        options.limits = Limits {
            occupancy: None,
            sgprs: Some(least + random.u32(6..16)),
            vgprs: Some(least + random.u32(..14)),
            agprs: Some(4 * random.u32(1..7)),
        };
    }
    let mut writer = Writer {
        subtarget: options.subtarget,
        has_calls,
        has_unstructured_exec: random.u8(..3) == 0,
        has_wide_matrices: options.limits.agprs.is_none_or(|agprs| agprs >= 16),
        random,
        body: String::new(),
        values: Vec::new(),
        registers: 0,
        blocks: 1,
        statements: size,
    };
    writer.start();
    while writer.statements > 0 {
        writer.statement(0);
    }
    writer.finish(is_kernel);
    let text = format!(
        "---
name: sample
tracksRegLiveness: true
machineFunctionInfo:
  isEntryFunction: {is_kernel}
  scratchRSrcReg: '$sgpr0_sgpr1_sgpr2_sgpr3'
  stackPtrOffsetReg: '$sgpr32'
  frameOffsetReg: '$sgpr33'
body: |
  bb.0:
    liveins: $vgpr0, $sgpr4_sgpr5
{}...
",
        writer.body
    );
    Sample { text, options }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum File {
    Scalar,
    Vector,
    Accumulator,
    /// A half of a VGPR. Its values have a width of 1.
    Half,
}

#[derive(Clone, Copy)]
struct Value {
    number: u32,
    file: File,
    width: u32,
    /// Some lanes are undefined on some paths, so nothing may be computed from it.
    is_partial: bool,
}

struct Writer {
    random: Rng,
    subtarget: Subtarget,
    has_calls: bool,
    has_unstructured_exec: bool,
    has_wide_matrices: bool,
    body: String,
    /// Those that are defined here. The first two are the arguments.
    values: Vec<Value>,
    registers: u32,
    blocks: u32,
    /// How many are still to be written.
    statements: u32,
}

impl Writer {
    fn start(&mut self) {
        for (file, width, argument) in
            [(File::Vector, 1, "$vgpr0"), (File::Scalar, 2, "$sgpr4_sgpr5")]
        {
            self.define(file, width, &format!("COPY {argument}"));
        }
    }

    fn finish(&mut self, is_kernel: bool) {
        for value in self.values.clone() {
            if self.random.bool() {
                self.observe(value);
            }
        }
        self.line(if is_kernel { "S_ENDPGM 0" } else { "SI_RETURN" });
    }

    fn line(&mut self, text: &str) {
        self.body.extend(["    ", text, "\n"]);
    }

    fn observe(&mut self, value: Value) {
        self.line(&format!("S_NOP 0, implicit %{}", value.number));
    }

    fn register(&mut self) -> u32 {
        self.registers += 1;
        self.registers - 1
    }

    fn class(&self, file: File, width: u32) -> String {
        let aligned = if self.subtarget.gpu.needs_aligned_tuples() { "_align2" } else { "" };
        match (file, 32 * width) {
            (File::Scalar, bits) => format!("sgpr_{bits}"),
            (File::Half, _) => "vgpr_16".to_owned(),
            (File::Vector, 32) => "vgpr_32".to_owned(),
            (File::Accumulator, 32) => "agpr_32".to_owned(),
            (File::Vector, bits) => format!("vreg_{bits}{aligned}"),
            (File::Accumulator, bits) => format!("areg_{bits}{aligned}"),
        }
    }

    fn define(&mut self, file: File, width: u32, instruction: &str) -> Value {
        let value = Value { number: self.register(), file, width, is_partial: false };
        self.line(&format!("%{}:{} = {instruction}", value.number, self.class(file, width)));
        self.values.push(value);
        value
    }

    /// Writes a new register, or a part of an old one.
    fn assign(&mut self, file: File, width: u32, instruction: &str) {
        match self.part(file, width).filter(|_| self.random.u8(..3) == 0) {
            Some(target) => self.line(&format!("{target} = {instruction}")),
            None => _ = self.define(file, width, instruction),
        }
    }

    /// Some defined value, or an aligned part of one.
    fn part(&mut self, file: File, width: u32) -> Option<String> {
        let fits = |value: &&Value| value.file == file && value.width >= width && !value.is_partial;
        // Mostly recent ones, which gives short chains beside the long lives.
        let reach = if self.random.u8(..8) == 0 { 64 } else { 8 };
        let candidates: Vec<_> = self.values.iter().rev().filter(fits).take(reach).collect();
        let value = *self.random.choice(candidates)?;
        if value.width == width {
            return Some(format!("%{}", value.number));
        }
        let step = width.next_power_of_two().min(4);
        let first = step * self.random.u32(..=(value.width - width) / step);
        let lanes: Vec<_> = (first..first + width).map(|lane| format!("sub{lane}")).collect();
        Some(format!("%{}.{}", value.number, lanes.join("_")))
    }

    fn source(&mut self, file: File, width: u32) -> String {
        self.part(file, width)
            .unwrap_or_else(|| format!("%{}", self.build(file, width, false).number))
    }

    /// Puts a tuple together lane by lane.
    fn build(&mut self, file: File, width: u32, is_partial: bool) -> Value {
        let value = Value { number: self.register(), file, width, is_partial };
        for lane in 0..width - u32::from(is_partial) {
            let from = if file == File::Scalar { file } else { File::Vector };
            let instruction = match (file, self.random.u8(..4)) {
                (File::Scalar, 0) => format!("S_MOV_B32 {}", self.random.u8(..3)),
                (File::Vector, 0) => {
                    format!("V_MOV_B32_e32 {}, implicit $exec", self.random.u8(..3))
                }
                _ => format!("COPY {}", self.source(from, 1)),
            };
            let (undef, class) = (if lane == 0 { "undef " } else { "" }, self.class(file, width));
            self.line(&format!("{undef}%{}.sub{lane}:{class} = {instruction}", value.number));
        }
        self.values.push(value);
        value
    }
}
