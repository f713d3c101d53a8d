//! Straight-line code.

use mirscope_amdgpu::Gpu;

use super::File::{Accumulator, Half, Scalar, Vector};
use super::{Value, Writer};

impl Writer {
    pub(super) fn statement(&mut self, depth: u32) {
        self.statements = self.statements.saturating_sub(1);
        let constant = self.random.u8(..4);
        match self.random.u8(..26) {
            0..=3 if depth < 3 => self.region(depth + 1),
            0..=5 => {
                let (first, second) = (self.source(Vector, 1), self.source(Vector, 1));
                self.assign(Vector, 1, &format!("V_XOR_B32_e32 {first}, {second}, implicit $exec"));
            }
            6 => self.assign(Vector, 1, &format!("V_MOV_B32_e32 {constant}, implicit $exec")),
            7 => self.assign(Scalar, 1, &format!("S_MOV_B32 {constant}")),
            8 => {
                let (first, second) = (self.source(Scalar, 1), self.source(Scalar, 1));
                self.assign(Scalar, 1, &format!("S_MUL_I32 {first}, {second}"));
            }
            9 => {
                let source = self.source(Scalar, 1);
                let forms =
                    [format!("COPY {source}"), format!("V_NOT_B32_e32 {source}, implicit $exec")];
                self.assign(Vector, 1, &forms[usize::from(constant % 2)]);
            }
            10 | 11 => {
                let (width, address) = (self.random.u32(2..=4), self.source(Vector, 2));
                let load = format!("GLOBAL_LOAD_DWORDX{width} {address}, 0, 0, implicit $exec");
                self.assign(Vector, width, &load);
            }
            12 => {
                let (width, address) = (2 << self.random.u32(..2), self.source(Scalar, 2));
                self.define(Scalar, width, &format!("S_LOAD_DWORDX{width}_IMM {address}, 0, 0"));
            }
            13 => {
                let (address, data) = (self.source(Vector, 2), self.source(Vector, 2));
                self.line(&format!("GLOBAL_STORE_DWORDX2 {address}, {data}, 0, 0, implicit $exec"));
            }
            14 => {
                let file = if constant == 0 { Scalar } else { Vector };
                let (width, is_partial) = (2 << self.random.u32(..2), self.random.u8(..3) == 0);
                self.build(file, width, is_partial);
            }
            15 => {
                let file = if constant == 0 { Scalar } else { Vector };
                let width = self.random.u32(1..=2);
                let source = self.source(file, width);
                self.assign(file, width, &format!("COPY {source}"));
            }
            16 => self.accumulate(),
            17 => {
                let [first, second, third] = [2, 1, 2].map(|width| self.source(Vector, width));
                let sum =
                    format!("V_MQSAD_PK_U16_U8_e64 {first}, {second}, {third}, 0, implicit $exec");
                self.define(Vector, 2, &sum);
            }
            18 | 19 if self.subtarget.gpu.has_agprs() => self.matrix_chain(),
            18 | 19 | 22 if self.subtarget.gpu == Gpu::GFX1100 => self.halves(),
            23 => self.bundle(),
            24 => self.inline_assembly(),
            20 if self.has_calls => self.call(),
            21 if constant == 0 => {
                let source = self.source(Vector, 1);
                self.assign(Scalar, 1, &format!("V_READFIRSTLANE_B32 {source}, implicit $exec"));
            }
            _ => {
                let recent = self.values.len().saturating_sub(24)..self.values.len();
                let value = self.values[self.random.usize(recent)];
                self.observe(value);
            }
        }
    }

    /// Updates a lane in place, through a tie.
    pub(super) fn accumulate(&mut self) {
        let [sum, first, second] = [(); 3].map(|()| self.source(Vector, 1));
        let sources = format!("{first}, {second}, {sum}, implicit $mode, implicit $exec");
        self.line(&format!("{sum} = V_FMAC_F32_e32 {sources}"));
    }

    fn halves(&mut self) {
        const REST: &str = "0, 0, 0, implicit $mode, implicit $exec";
        for _ in 0..self.random.u8(1..4) {
            let source = self.source(Vector, 1);
            self.assign(Half, 1, &format!("V_CVT_F16_F32_t16_e64 0, {source}, {REST}"));
        }
        let source = self.source(Half, 1);
        self.assign(Vector, 1, &format!("V_CVT_F32_F16_t16_e64 0, {source}, {REST}"));
    }

    /// Its second member reads the result of its first.
    fn bundle(&mut self) {
        let (source, address) = (self.source(Vector, 1), self.source(Vector, 2));
        let (first, second) = (self.registers, self.registers + 1);
        let results = format!("implicit-def %{first}, implicit-def %{second}");
        self.line(&format!(
            "BUNDLE {results}, implicit {address}, implicit {source}, implicit $exec {{"
        ));
        self.define(Vector, 1, &format!("GLOBAL_LOAD_DWORD {address}, 0, 0, implicit $exec"));
        self.define(
            Vector,
            1,
            &format!("V_XOR_B32_e32 internal %{first}, {source}, implicit $exec"),
        );
        self.line("}");
    }

    /// The numbers are LLVM's marks for an early-clobber result, a source and a clobber.
    fn inline_assembly(&mut self) {
        let (vector, scalar) = (self.source(Vector, 1), self.source(Scalar, 1));
        let result = Value { number: self.register(), file: Vector, width: 2, is_partial: false };
        let (number, class, clobbered) =
            (result.number, self.class(Vector, 2), self.random.u8(..6));
        self.line(&format!(
            "INLINEASM &\"\", 1, 11, def early-clobber %{number}:{class}, 9, {vector}, 9, {scalar}, \
             12, implicit-def dead early-clobber $vgpr{clobbered}"
        ));
        self.values.push(result);
    }

    fn matrix_chain(&mut self) {
        let in_vgprs = self.subtarget.gpu.has_unified_vector_file() && self.random.bool();
        let (file, form) = if in_vgprs { (Vector, "_vgprcd") } else { (Accumulator, "") };
        let is_wide = self.has_wide_matrices && !in_vgprs && self.random.u8(..4) == 0;
        let mut sum = self.source(file, if is_wide { 16 } else { 4 });
        for _ in 0..self.random.u8(1..4) {
            let (first, second) = (self.source(Vector, 1), self.source(Vector, 1));
            let sources =
                format!("{first}, {second}, {sum}, 0, 0, 0, implicit $mode, implicit $exec");
            if is_wide {
                self.line(&format!("{sum} = V_MFMA_F32_16X16X1F32_mac_e64 {sources}"));
            } else {
                let Value { number, .. } =
                    self.define(file, 4, &format!("V_MFMA_F32_4X4X1F32{form}_e64 {sources}"));
                sum = format!("%{number}");
            }
        }
        let result = self.source(file, 2);
        self.assign(Vector, 2, &format!("COPY {result}"));
    }

    fn call(&mut self) {
        let (argument, callee) = (self.source(Vector, 1), self.source(Scalar, 2));
        self.line(&format!("$vgpr0 = COPY {argument}"));
        let effects = "csr_amdgpu, implicit $vgpr0, implicit-def $vgpr0";
        self.line(&format!("dead $sgpr30_sgpr31 = SI_CALL {callee}, 0, {effects}"));
        self.assign(Vector, 1, "COPY $vgpr0");
    }
}
