//! A function's wait states, on the GPU that it is taken to be for.

use mirscope_analysis::hazards::{self, Hazards, NotChecked, Stage};
use mirscope_mir::{Diagnostic, Function};

use crate::{Document, FunctionAnalysis, GpuTarget};

impl FunctionAnalysis<'_> {
    /// The arcs and `S_NOP`s, or why there are none. `None` for code that is not AMDGPU's.
    pub fn hazards(&self) -> Option<Result<Hazards, NotChecked>> {
        Some(Hazards::new(self.function, self.target.as_ref()?.choice.subtarget, self.wait_stage))
    }
}

impl Document {
    pub(crate) fn wait_stage(&self, function: &Function) -> Stage {
        // The `S_NOP`s in a test's input are filler, unless a pass of ours has run on it.
        let is_test_input = || {
            function.provenance().configuration.is_none()
                && !function.instructions().iter().any(|each| each.span().is_empty())
                && !self.run_lines().is_empty()
        };
        match Stage::guess(function) {
            _ if function.provenance().is_assembly => Stage::Final,
            Stage::Final if is_test_input() => Stage::BeforeWaits,
            stage => stage,
        }
    }
}

/// None while the GPU is a guess, because the four GPUs' rules differ.
pub(crate) fn findings(
    function: &Function,
    target: Option<&GpuTarget>,
    stage: Stage,
) -> Vec<Diagnostic> {
    let choice = target.map(|target| &target.choice).filter(|choice| !choice.origin.is_guess());
    choice.map_or(Vec::new(), |choice| hazards::findings(function, choice.subtarget, stage))
}

#[cfg(test)]
mod tests {
    use mirscope_amdgpu::Gpu;

    use crate::{Document, Options};

    const SHORT_WAIT: &str = "name: f\nbody: |\n  bb.0:
    $agpr0_agpr1_agpr2_agpr3 = V_MFMA_F32_4X4X1F32_e64 undef $vgpr0, undef $vgpr1, 0, 0, 0, 0
    S_NOP 0
    $vgpr0 = V_ACCVGPR_READ_B32_e64 $agpr0\n";

    fn is_reported(text: &str, gpu: Option<Gpu>) -> bool {
        let document = Document::read("k.mir", text.to_owned());
        let findings = document.analyze(0, &Options { gpu, ..Options::default() }).findings;
        findings.iter().any(|finding| finding.message.starts_with("Too few wait states"))
    }

    #[test]
    fn assembly_is_final_even_without_any_nop() {
        let text = "f:\n\tv_mfma_f32_4x4x1_16b_f32 a[0:3], v0, v1, 0\n\tv_accvgpr_read_b32 v0, a0\n\ts_endpgm\n";
        assert!(is_reported(text, Some(Gpu::GFX942)));
    }

    #[test]
    fn a_short_wait_is_reported_unless_the_gpu_is_a_guess_or_the_code_is_a_tests_input() {
        assert!(is_reported(SHORT_WAIT, Some(Gpu::GFX942)));
        assert!(!is_reported(SHORT_WAIT, None));
        let test = format!("# RUN: llc -mtriple=amdgcn -mcpu=gfx942 %s\n---\n{SHORT_WAIT}");
        assert!(!is_reported(&test, None));
    }
}
