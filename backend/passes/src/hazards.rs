//! Inserts the `S_NOP`s that the hardware needs, as LLVM's `post-RA-hazard-rec` does.

use mirscope_amdgpu::Opcode;
use mirscope_analysis::hazards::{NotChecked, waits_to_insert};
use mirscope_mir::{Function, Instruction, Operand};

use crate::remark::Remarks;
use crate::{Options, Pass, PassError, RemarkKind, edit};

/// Returns, for each `S_NOP`, the index that the instruction after it had.
pub fn run(
    function: &mut Function,
    options: &Options,
    remarks: &mut Remarks,
) -> Result<Vec<usize>, PassError> {
    let hazards = waits_to_insert(function, options.subtarget).map_err(|cause| match cause {
        NotChecked::VirtualRegisters { line } => {
            PassError::unsuitable(Pass::Hazards, line, cause.to_string())
        }
        NotChecked::Gpu(_) => PassError {
            pass: Pass::Hazards,
            line: function.line(),
            problem: cause.to_string(),
            advice: "If the code is for one of those, name it with --mcpu.".to_owned(),
        },
    })?;
    let mut nops = Vec::new();
    for hazard in hazards {
        options.interrupt.poll();
        let index = hazard.consumer.instruction as usize;
        let consumer = &function.instructions()[index];
        // LLVM 22 uses the immediate's fourth bit, but not within bundles.
        let longest = if options.release.number() >= 22 && !consumer.is_bundled() { 16 } else { 8 };
        for done in (0..hazard.missing()).step_by(longest as usize) {
            let waits = (hazard.missing() - done).min(longest);
            let mut nop =
                Instruction::new(Opcode::S_NOP, [Operand::immediate(i64::from(waits) - 1)])
                    .at(consumer);
            nop.set_bundled(consumer.is_bundled());
            nops.push((index, nop));
        }
        let producer = function.instructions()[hazard.producer.instruction as usize].line();
        let message =
            format!("Waits {} more after line {producer}. {}", hazard.missing(), hazard.describe());
        remarks.add(RemarkKind::Changed, consumer.line(), message);
    }
    let indices = nops.iter().map(|&(index, _)| index).collect();
    edit::insert_before(function, nops);
    Ok(indices)
}

#[cfg(test)]
mod tests {
    use crate::testing::{check, options, try_pass};
    use crate::{Options, Pass};

    const MFMA: &str =
        "$agpr0_agpr1_agpr2_agpr3 = V_MFMA_F32_16X16X4F32_e64 $vgpr0, $vgpr1, 0, 0, 0, 0";
    const READ: &str = "$vgpr0 = V_ACCVGPR_READ_B32_e64 $agpr0";

    #[test]
    fn a_long_wait_is_one_nop_in_llvm_22_and_two_before() {
        let (body, latest) = (format!("{MFMA}\n{READ}"), options("gfx90a"));
        check(
            Pass::Hazards,
            &latest,
            &body,
            &format!("{MFMA}\nS_NOP 10\n{READ}"),
            "needs 11 wait states",
        );
        let older = Options { release: "21".parse().unwrap(), ..latest };
        check(Pass::Hazards, &older, &body, &format!("{MFMA}\nS_NOP 7\nS_NOP 2\n{READ}"), "");
    }

    #[test]
    fn a_wait_inside_a_bundle_joins_it() {
        let body = format!("BUNDLE {{\n{MFMA}\n{READ}\n}}");
        let (function, _) = try_pass(Pass::Hazards, &options("gfx90a"), &body).unwrap();
        let bundled: Vec<_> =
            function.instructions().iter().map(|each| each.is_bundled()).collect();
        assert_eq!(bundled, [false, true, true, true, true]);
    }

    #[test]
    fn other_gpus_and_unallocated_code_are_refused() {
        let refusal =
            |gpu, body| try_pass(Pass::Hazards, &options(gpu), body).unwrap_err().to_string();
        assert!(refusal("gfx1100", "S_ENDPGM 0").contains("not checked on gfx1100"));
        assert!(
            refusal("gfx942", "%0:vgpr_32 = IMPLICIT_DEF")
                .contains("-stop-before=post-RA-hazard-rec")
        );
    }
}
