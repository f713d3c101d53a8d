//! Branches, loops and changes of the exec mask, in the shapes that llc gives them.

use super::File::{Scalar, Vector};
use super::Writer;

const SCC: &str = "implicit-def dead $scc";

impl Writer {
    pub(super) fn region(&mut self, depth: u32) {
        match self.random.u8(..10) {
            0 => self.uniform_branch(depth),
            1 | 2 => self.uniform_loop(depth),
            3 | 4 => self.divergent_loop(depth),
            5 => self.divergent_else(depth),
            6 | 7 if self.has_unstructured_exec => self.masked_code(),
            8 if self.has_unstructured_exec => self.whole_wave_code(),
            _ => self.divergent_if(depth, true),
        }
    }

    fn uniform_branch(&mut self, depth: u32) {
        let [first, second, join] = self.labels();
        let condition = self.source(Scalar, 1);
        self.line(&format!("S_CMP_EQ_U32 {condition}, 0, implicit-def $scc"));
        self.line(&format!("S_CBRANCH_SCC1 %bb.{second}, implicit $scc"));
        self.label(first);
        self.scope(depth);
        // Without a second arm, the edge that skips the first is critical.
        if self.random.bool() {
            self.line(&format!("S_BRANCH %bb.{join}"));
            self.label(second);
            self.scope(depth);
            self.label(join);
        } else {
            self.label(second);
        }
    }

    fn uniform_loop(&mut self, depth: u32) {
        let [header, exit] = self.labels();
        let (counter, start) = (self.register(), self.source(Scalar, 1));
        self.line(&format!("%{counter}:sgpr_32 = COPY {start}"));
        self.label(header);
        self.statements(depth);
        self.line(&format!("%{counter} = S_ADD_I32 %{counter}, 1, {SCC}"));
        self.line(&format!("S_CMP_EQ_U32 %{counter}, 0, implicit-def $scc"));
        self.line(&format!("S_CBRANCH_SCC1 %bb.{header}, implicit $scc"));
        self.label(exit);
    }

    fn divergent_loop(&mut self, depth: u32) {
        let [header, exit] = self.labels();
        let (counter, start) = (self.register(), self.source(Vector, 1));
        self.line(&format!("%{counter}:vgpr_32 = COPY {start}"));
        let done = self.mask("S_MOV_B# 0");
        self.label(header);
        self.statements(depth);
        self.line(&format!("%{counter} = V_ADD_U32_e32 1, %{counter}, implicit $exec"));
        let leaving = self.mask(&format!("V_CMP_EQ_U32_e64 0, %{counter}, implicit $exec"));
        self.wave_line(&format!("{done} = S_OR_B# {leaving}, {done}, {SCC}"));
        self.wave_line(&format!("EXEC = S_ANDN2_B#_term EXEC, {done}, {SCC}"));
        self.line(&format!("S_CBRANCH_EXECNZ %bb.{header}, implicit $exec"));
        self.label(exit);
        if self.random.u8(..4) == 0 {
            let [after_split_edge] = self.labels();
            self.label(after_split_edge);
        }
        self.wake(&done);
    }

    fn divergent_if(&mut self, depth: u32, wakes: bool) {
        let [join] = self.labels();
        let saved = self.mask("COPY EXEC, implicit-def EXEC");
        let taken = self.some_of(&saved);
        self.narrow(&format!("S_MOV_B#_term {taken}"), join);
        let visible = self.values.len();
        self.statements(depth);
        // llc lets one `S_OR` end two regions that end together.
        if self.random.u8(..4) == 0 {
            self.divergent_if(depth, false);
        }
        self.values.truncate(visible);
        self.label(join);
        if wakes {
            self.wake(&saved);
        }
    }

    fn divergent_else(&mut self, depth: u32) {
        let [flow, join] = self.labels();
        let saved = self.mask("COPY EXEC, implicit-def EXEC");
        let taken = self.some_of(&saved);
        let others = self.mask(&format!("S_XOR_B# {taken}, {saved}, {SCC}"));
        self.narrow(&format!("S_MOV_B#_term {taken}"), flow);
        self.scope(depth);
        self.label(flow);
        let done = self
            .mask(&format!("S_OR_SAVEEXEC_B# {others}, implicit-def $exec, {SCC}, implicit $exec"));
        self.narrow(&format!("S_XOR_B#_term EXEC, {done}, {SCC}"), join);
        self.scope(depth);
        self.label(join);
        self.wake(&done);
    }

    /// Threads sleep and wake in the middle of a block, as they do in a waterfall loop.
    fn masked_code(&mut self) {
        let condition = self.condition();
        let saved = self.mask(&format!(
            "S_AND_SAVEEXEC_B# {condition}, implicit-def $exec, {SCC}, implicit $exec"
        ));
        let visible = self.values.len();
        for _ in 0..self.random.u8(1..4) {
            let source = self.source(Vector, 1);
            self.define(Vector, 1, &format!("V_NOT_B32_e32 {source}, implicit $exec"));
            self.accumulate();
        }
        self.values.truncate(visible);
        self.wave_line(&format!("EXEC = S_MOV_B# {saved}"));
    }

    fn whole_wave_code(&mut self) {
        let (source, inside) = (self.source(Vector, 1), self.register());
        let saved =
            self.mask(&format!("ENTER_STRICT_WWM -1, implicit-def $exec, {SCC}, implicit $exec"));
        self.line(&format!("%{inside}:vgpr_32 = V_NOT_B32_e32 {source}, implicit $exec"));
        self.wave_line(&format!("EXEC = EXIT_STRICT_WWM {saved}"));
        self.define(Vector, 1, &format!("V_MOV_B32_e32 %{inside}, implicit $exec"));
    }

    fn statements(&mut self, depth: u32) {
        (0..self.random.u8(1..7)).for_each(|_| self.statement(depth));
    }

    /// Statements that only some paths run, so that their new values end with them.
    fn scope(&mut self, depth: u32) {
        let visible = self.values.len();
        self.statements(depth);
        self.values.truncate(visible);
    }

    fn condition(&mut self) -> String {
        let source = self.source(Vector, 1);
        self.mask(&format!("V_CMP_EQ_U32_e64 {}, {source}, implicit $exec", self.registers % 64))
    }

    fn some_of(&mut self, threads: &str) -> String {
        let condition = self.condition();
        self.mask(&format!("S_AND_B# {threads}, {condition}, {SCC}"))
    }

    fn narrow(&mut self, instruction: &str, skip_to: u32) {
        self.wave_line(&format!("EXEC = {instruction}"));
        self.line(&format!("S_CBRANCH_EXECZ %bb.{skip_to}, implicit $exec"));
        let [next] = self.labels();
        self.label(next);
    }

    fn wake(&mut self, threads: &str) {
        self.wave_line(&format!("EXEC = S_OR_B# EXEC, {threads}, {SCC}"));
    }

    fn mask(&mut self, instruction: &str) -> String {
        let register = format!("%{}", self.register());
        self.wave_line(&format!("{register}:sreg_#_xexec = {instruction}"));
        register
    }

    /// Writes the wave size for `#`, and the mask of that size for `EXEC` as an operand.
    fn wave_line(&mut self, text: &str) {
        let (size, exec) =
            if self.subtarget.is_wave32() { ("32", "$exec_lo") } else { ("64", "$exec") };
        let text =
            text.replace("_#_xexec", if size == "32" { "_32_xm0_xexec" } else { "_64_xexec" });
        let words = text.split(' ').map(|word| match word.strip_prefix("EXEC") {
            Some(rest) => format!("{exec}{rest}"),
            None => word.replace('#', size),
        });
        self.line(&words.collect::<Vec<_>>().join(" "));
    }

    fn labels<const N: usize>(&mut self) -> [u32; N] {
        self.blocks += N as u32;
        std::array::from_fn(|offset| self.blocks - (N - offset) as u32)
    }

    fn label(&mut self, number: u32) {
        self.body += &format!("  bb.{number}:\n");
    }
}
