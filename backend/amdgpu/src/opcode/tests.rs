use super::*;
use crate::RegisterClass;

#[test]
fn every_opcode_is_found_by_its_name() {
    assert!(Opcode::all().all(|opcode| Opcode::from_name(opcode.name()) == Some(opcode)));
    assert_eq!(Opcode::from_any_release("MOV32rr"), None);
    assert_eq!(Opcode::from_any_release(""), None);
}

#[test]
fn names_of_other_releases_give_todays_opcode() {
    for (old, new) in [
        ("V_MFMA_F32_4X4X1F32", "V_MFMA_F32_4X4X1F32_e64"),
        ("V_ACCVGPR_WRITE_B32", "V_ACCVGPR_WRITE_B32_e64"),
        ("V_READLANE_B32_gfx6_gfx7", "V_READLANE_B32"),
        ("S_LOAD_DWORD_IMM_ci", "S_LOAD_DWORD_IMM"),
        ("GLOBAL_ATOMIC_FMAX_X2_RTN", "GLOBAL_ATOMIC_MAX_F64_RTN"),
        ("IMAGE_SAMPLE_C_D_O_V1_V16", "IMAGE_SAMPLE_C_D_O_V1_V11"),
        ("WWM", "STRICT_WWM"),
    ] {
        assert_eq!(Opcode::from_any_release(old).map(Opcode::name), Some(new), "{old}");
    }
}

#[test]
fn a_mac_ties_its_addend_to_its_result() {
    let mac = Opcode::V_MAC_F32_e32;
    assert_eq!(mac.explicit_defs(), 1);
    assert_eq!(mac.operand_index(OperandName::Src2), Some(3));
    assert_eq!(mac.operands()[3].tied_to(), Some(0));
    assert_eq!(mac.operands()[1].operand_type(), OperandType::Source(ValueType::F32));
    assert_eq!(mac.implicit_uses(), [PhysicalRegister::MODE, PhysicalRegister::EXEC]);
    assert!(mac.flags().contains(OpcodeFlags::VALU | OpcodeFlags::VOP2 | OpcodeFlags::COMMUTABLE));
}

#[test]
fn an_untied_mfma_clobbers_its_result_early() {
    let untied = Opcode::V_MFMA_F32_32X32X8F16_mac_e64.untied_form().unwrap();
    assert_eq!(untied, Opcode::V_MFMA_F32_32X32X8F16_e64);
    assert!(untied.operands()[0].is_early_clobber());
    assert_eq!(Opcode::V_MFMA_F32_32X32X8F16_vgprcd_e64.agpr_form(), Some(untied));
}

#[test]
fn operand_classes_follow_the_gpu_and_wave_size() {
    let result =
        |opcode: Opcode, gpu, wave| opcode.operands()[0].class(HardwareMode::new(gpu, wave));
    let load = Opcode::GLOBAL_LOAD_DWORDX2;
    assert_eq!(result(load, "gfx900", 64), Some(RegisterClass::VREG_64));
    assert_eq!(result(load, "gfx942", 64), Some(RegisterClass::AV_64_ALIGN2));
    let compare = Opcode::V_CMP_EQ_U32_e64;
    assert_eq!(result(compare, "gfx1100", 32).map(RegisterClass::bits), Some(32));
    assert_eq!(result(compare, "gfx1100", 64).map(RegisterClass::bits), Some(64));
}

#[test]
fn processors_of_one_encoding_family_differ() {
    assert!(Opcode::V_FMAC_F32_e32.exists_on("gfx906"));
    assert!(!Opcode::V_FMAC_F32_e32.exists_on("gfx900"));
    assert!(Opcode::V_MAC_F32_e32.exists_on("gfx90a"));
    assert!(!Opcode::V_MAC_F32_e32.exists_on("gfx942"));
    assert!(!Opcode::V_MAC_F32_e32.exists_on("gfx1030"));
    assert!(Opcode::V_MAC_F32_e32.exists_in_family_of("gfx1030"));
    assert!(!Opcode::COPY.exists_on("pentium"));
}
