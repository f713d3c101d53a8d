use std::collections::HashSet;

use super::*;
use crate::{HardwareMode, OperandName};

fn layout(name: &str, gpu: Gpu, matrix: Matrix, modifiers: MatrixModifiers) -> Layout {
    Layout::new(MatrixInstruction::find(name, gpu).unwrap(), gpu.into(), matrix, modifiers).unwrap()
}

/// The register, lane and lowest bit of an element.
fn place(layout: &Layout, [block, row, column]: [u32; 3]) -> [u32; 3] {
    let is_it = |each: &&Placement| [each.block, each.row, each.column] == [block, row, column];
    let found = layout.placements.iter().find(is_it).unwrap();
    [found.register, found.lane, found.bit]
}

fn subtargets() -> impl Iterator<Item = Subtarget> {
    let gpus = [Gpu::GFX908, Gpu::GFX90A, Gpu::GFX942, Gpu::GFX950, Gpu::GFX1100, Gpu::GFX1201];
    let sizes = |gpu: Gpu| {
        gpu.wave_sizes().iter().map(move |&wave_size| Subtarget { wave_size, ..gpu.into() })
    };
    gpus.into_iter().flat_map(sizes)
}

#[test]
fn a_mir_opcode_and_its_mnemonics_are_one_instruction() {
    let names = [
        "V_MFMA_F32_32X32X4BF16_1K_mac_vgprcd_e64",
        "v_mfma_f32_32x32x4_2b_bf16",
        "v_mfma_f32_32x32x4bf16",
    ];
    for name in names {
        let instruction = MatrixInstruction::find(name, Gpu::GFX942).unwrap();
        assert_eq!(instruction.to_string(), "2 blocks of 32×32×4 bf16 → f32");
        assert_eq!(instruction.cycles(Gpu::GFX942), Some(64));
    }
    assert_eq!(MatrixInstruction::find(names[2], Gpu::GFX90A).unwrap().blocks, 1);
    assert_eq!(MatrixInstruction::find("v_mfma_f32_16x16x32_f16", Gpu::GFX942), None);
}

#[test]
fn every_matrix_opcode_has_a_shape() {
    for opcode in Opcode::all()
        .filter(|opcode| opcode.name().contains("X16X") || opcode.name().contains("MFMA_F"))
    {
        assert!(MatrixInstruction::from_opcode(opcode).is_some(), "{opcode}");
    }
}

#[test]
fn a_mnemonic_reads_back() {
    for Subtarget { gpu, .. } in subtargets() {
        for instruction in MatrixInstruction::all_on(gpu) {
            assert_eq!(MatrixInstruction::from_name(&instruction.mnemonic(gpu)), Some(instruction));
        }
    }
}

#[test]
fn operands_have_as_many_registers_as_llvm_gives_them() {
    for subtarget in subtargets() {
        let other_wave = if subtarget.is_wave32() { "_w64" } else { "_w32" };
        for opcode in Opcode::all().filter(|opcode| !opcode.name().contains(other_wave)) {
            let instruction = MatrixInstruction::from_opcode(opcode);
            let Some(instruction) = instruction.filter(|_| opcode.exists_on(subtarget.gpu.name()))
            else {
                continue;
            };
            let operands = [
                (Matrix::A, OperandName::Src0),
                (Matrix::B, OperandName::Src1),
                (Matrix::D, OperandName::Vdst),
            ];
            for (matrix, name) in operands {
                let operand = opcode.operands()[opcode.operand_index(name).unwrap()];
                let class = operand.class(HardwareMode::from(&subtarget)).unwrap();
                let layout =
                    Layout::new(instruction, subtarget, matrix, Default::default()).unwrap();
                assert_eq!(layout.registers * 32, class.bits(), "{matrix} of {opcode}");
                if matrix == Matrix::D {
                    assert_eq!(layout.registers, instruction.accumulator_registers(subtarget));
                }
            }
        }
    }
}

#[test]
fn without_modifiers_no_two_elements_share_a_place() {
    for subtarget in subtargets() {
        for instruction in MatrixInstruction::all_on(subtarget.gpu) {
            for matrix in [Matrix::B, Matrix::D] {
                let layout =
                    Layout::new(instruction, subtarget, matrix, Default::default()).unwrap();
                let mut seen = HashSet::new();
                for each in layout.placements {
                    assert!(
                        each.lane < subtarget.wave_size.lanes() && each.register < layout.registers
                    );
                    assert!(seen.insert((each.register, each.lane, each.bit)), "{instruction}");
                }
            }
        }
    }
}

#[test]
fn cbsz_and_abid_make_a_group_of_blocks_read_one() {
    let modifiers = MatrixModifiers { cbsz: 2, abid: 1, ..Default::default() };
    let a = layout("v_mfma_f32_4x4x1f32", Gpu::GFX908, Matrix::A, modifiers);
    assert_eq!(place(&a, [7, 2, 0]), [0, 22, 0]);
}

#[test]
fn an_impossible_broadcast_is_explained() {
    let instruction = MatrixInstruction::from_name("v_mfma_f32_32x32x1f32").unwrap();
    let modifiers = MatrixModifiers { cbsz: 1, abid: 2, ..Default::default() };
    assert_eq!(
        Layout::new(instruction, Gpu::GFX908.into(), Matrix::A, modifiers).unwrap_err().to_string(),
        "abid is 2, but here it can be at most 1: it picks one of 2^cbsz blocks."
    );
}

#[test]
fn gfx950_splits_fp8_into_two_runs_but_not_fp6_or_fp4() {
    let a = |cbsz| {
        let modifiers = MatrixModifiers { cbsz, ..Default::default() };
        layout("v_mfma_f32_16x16x128_f8f6f4", Gpu::GFX950, Matrix::A, modifiers)
    };
    assert_eq!([place(&a(0), [0, 0, 16]), place(&a(0), [0, 0, 64])], [[0, 16, 0], [4, 0, 0]]);
    assert_eq!([place(&a(2), [0, 0, 5]), place(&a(2), [0, 0, 32])], [[0, 0, 30], [0, 16, 0]]);
    assert_eq!([place(&a(4), [0, 0, 16]), place(&a(4), [0, 0, 64])], [[2, 0, 0], [0, 32, 0]]);
}

#[test]
fn gfx950_pairs_a_sparse_lane_with_two_lanes_of_b() {
    let [a, b] = [Matrix::A, Matrix::B]
        .map(|matrix| layout("v_smfmac_f32_16x16x64_f16", Gpu::GFX950, matrix, Default::default()));
    let pair = |k| (place(&a, [0, 0, k]), place(&b, [0, k, 0]));
    assert_eq!(pair(8), ([2, 0, 0], [0, 16, 0]));
    assert_eq!(pair(16), ([0, 16, 0], [0, 32, 0]));
    assert_eq!(pair(32), ([0, 32, 0], [4, 0, 0]));
}

#[test]
fn neg_and_neg_hi_each_negate_half_of_a_register() {
    let modifiers = MatrixModifiers { neg_hi: 0b101, ..Default::default() };
    let [a, c] = [Matrix::A, Matrix::C]
        .map(|matrix| layout("v_wmma_f32_16x16x16_f16", Gpu::GFX1100, matrix, modifiers));
    assert!(a.placements.iter().all(|each| each.negated == (each.column % 2 == 1)));
    assert!(c.placements.iter().all(|each| each.absolute && !each.negated));
}
