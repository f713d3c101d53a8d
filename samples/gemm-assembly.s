; GEMM as assembly
; What llc -S or clang -S writes, with its accumulators and its wait states.
	.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
	.amdhsa_code_object_version 5
	.text
	.globl	gemm                            ; -- Begin function gemm
	.p2align	8
	.type	gemm,@function
gemm:                                   ; @gemm
; %bb.19:
	s_load_dwordx2 s[2:3], s[0:1], 0x0
	s_load_dwordx8 s[4:11], s[0:1], 0x8
	s_load_dwordx4 s[12:15], s[0:1], 0x28
	s_waitcnt lgkmcnt(0)
	s_branch .LBB0_0
	.p2align	8
; %bb.20:
.LBB0_0:
	s_lshl_b32 s11, s16, 6
	v_lshrrev_b32_e32 v40, 2, v0
	v_or_b32_e32 v1, s11, v40
	v_mul_lo_u32 v4, s10, v1
	v_ashrrev_i32_e32 v5, 31, v4
	v_lshlrev_b32_e32 v1, 4, v0
	v_lshl_add_u64 v[4:5], v[4:5], 1, s[2:3]
	v_and_b32_e32 v6, 48, v1
	v_mov_b32_e32 v7, 0
	s_cmp_gt_i32 s10, 0
	v_mov_b32_e32 v8, 0
	v_lshlrev_b32_e32 v2, 3, v0
	v_lshl_add_u64 v[20:21], v[4:5], 0, v[6:7]
	s_cselect_b64 s[0:1], -1, 0
	s_cmp_lt_i32 s10, 1
	v_mov_b32_e32 v4, 0
	v_mov_b32_e32 v5, 0
	v_mov_b32_e32 v6, 0
	v_mov_b32_e32 v7, v8
	s_cbranch_scc1 .LBB0_2
; %bb.1:
	global_load_dwordx4 v[4:7], v[20:21], off
.LBB0_2:
	v_lshrrev_b32_e32 v3, 3, v0
	v_and_b32_e32 v41, 56, v2
	s_lshl_b32 s12, s17, 6
	v_mul_lo_u32 v18, s9, v3
	v_or_b32_e32 v2, s12, v41
	v_ashrrev_i32_e32 v19, 31, v18
	v_lshl_add_u64 v[10:11], v[18:19], 1, s[4:5]
	v_ashrrev_i32_e32 v3, 31, v2
	v_lshl_add_u64 v[22:23], v[2:3], 1, v[10:11]
	s_andn2_b64 vcc, exec, s[0:1]
	v_mov_b32_e32 v9, v8
	v_mov_b32_e32 v10, v8
	v_mov_b32_e32 v11, v8
	s_cbranch_vccnz .LBB0_4
; %bb.3:
	global_load_dwordx4 v[8:11], v[22:23], off
.LBB0_4:
	v_and_b32_e32 v2, 56, v0
	v_xor_b32_e32 v2, v1, v2
	v_add_u32_e32 v33, 0, v2
	v_xor_b32_e32 v2, 8, v2
	v_and_b32_e32 v24, 31, v0
	v_and_b32_e32 v25, 0x80, v0
	v_and_b32_e32 v26, 32, v0
	v_add_u32_e32 v34, 0, v2
	v_add_u32_e32 v35, 0, v1
	s_sub_i32 s13, s10, 32
	v_and_b32_e32 v27, 64, v0
	s_waitcnt vmcnt(0)
	ds_write_b64 v33, v[4:5]
	ds_write_b64 v34, v[6:7]
	ds_write_b128 v35, v[8:11] offset:4096
	s_cmp_lt_i32 s13, 1
	v_mov_b32_e32 v2, 0
	v_mov_b32_e32 v3, 0
	v_mov_b32_e32 v4, 0
	v_mov_b32_e32 v5, 0
	v_mov_b32_e32 v6, 0
	v_mov_b32_e32 v7, 0
	v_mov_b32_e32 v8, 0
	v_mov_b32_e32 v9, 0
	v_mov_b32_e32 v10, 0
	v_mov_b32_e32 v11, 0
	v_mov_b32_e32 v12, 0
	v_mov_b32_e32 v13, 0
	v_mov_b32_e32 v14, 0
	v_mov_b32_e32 v15, 0
	v_mov_b32_e32 v16, 0
	v_mov_b32_e32 v17, 0
	v_lshlrev_b32_e32 v28, 6, v24
	v_lshlrev_b32_e32 v29, 2, v0
	v_lshrrev_b32_e32 v30, 2, v26
	v_lshlrev_b32_e32 v31, 4, v25
	v_lshl_add_u32 v32, v26, 4, 0
	s_cbranch_scc1 .LBB0_8
; %bb.5:                                ; %.lr.ph
	v_and_b32_e32 v1, 56, v29
	v_xor_b32_e32 v1, v1, v30
	v_or3_b32 v1, v28, v31, v1
	v_xor_b32_e32 v2, 16, v1
	v_add_u32_e32 v36, 0, v1
	v_add_u32_e32 v37, 0, v2
	v_xor_b32_e32 v2, 32, v1
	v_xor_b32_e32 v1, 48, v1
	v_add_u32_e32 v38, 0, v2
	v_add_u32_e32 v39, 0, v1
	s_waitcnt lgkmcnt(0)
	s_barrier
	ds_read_b64 v[56:57], v36
	ds_read_b64 v[58:59], v37
	ds_read_b64 v[60:61], v38
	ds_read_b64 v[62:63], v39
	s_lshl_b32 s0, s9, 5
	s_ashr_i32 s1, s0, 31
	v_lshl_add_u64 v[2:3], s[0:1], 1, v[22:23]
	s_setprio 1
	global_load_dwordx4 v[48:51], v[20:21], off offset:64
	; sched_barrier mask(0x00000000)
	v_lshl_add_u32 v1, v24, 1, v32
	v_add_u32_e32 v20, v1, v27
	ds_read_u16 v1, v20 offset:4096
	ds_read_u16 v4, v20 offset:4224
	ds_read_u16 v5, v20 offset:4352
	ds_read_u16 v6, v20 offset:4480
	ds_read_u16 v7, v20 offset:5120
	ds_read_u16 v8, v20 offset:5248
	ds_read_u16 v9, v20 offset:5376
	ds_read_u16 v10, v20 offset:5504
	ds_read_u16 v11, v20 offset:6144
	ds_read_u16 v12, v20 offset:6272
	ds_read_u16 v13, v20 offset:6400
	ds_read_u16 v14, v20 offset:6528
	ds_read_u16 v15, v20 offset:7168
	ds_read_u16 v16, v20 offset:7296
	ds_read_u16 v17, v20 offset:7424
	ds_read_u16 v21, v20 offset:7552
	s_setprio 0
	global_load_dwordx4 v[52:55], v[2:3], off
	s_mov_b32 s14, 0x5040100
	s_waitcnt lgkmcnt(12)
	v_perm_b32 v23, v6, v5, s14
	v_perm_b32 v22, v4, v1, s14
	s_waitcnt lgkmcnt(8)
	v_perm_b32 v43, v10, v9, s14
	v_perm_b32 v42, v8, v7, s14
	s_waitcnt lgkmcnt(4)
	v_perm_b32 v45, v14, v13, s14
	v_perm_b32 v44, v12, v11, s14
	s_waitcnt lgkmcnt(0)
	v_perm_b32 v47, v21, v17, s14
	v_perm_b32 v46, v16, v15, s14
	v_mfma_f32_32x32x8_f16 v[2:17], v[22:23], v[56:57], 0
	v_mov_b32_e32 v1, 0
	; sched_barrier mask(0x00000001)
	s_setprio 1
	v_mfma_f32_32x32x8_f16 v[2:17], v[42:43], v[58:59], v[2:17]
	v_mfma_f32_32x32x8_f16 v[2:17], v[44:45], v[60:61], v[2:17]
	v_mfma_f32_32x32x8_f16 v[2:17], v[46:47], v[62:63], v[2:17]
	s_setprio 0
	s_cmp_lt_u32 s13, 33
	s_barrier
	s_waitcnt vmcnt(1)
	ds_write_b64 v33, v[48:49]
	ds_write_b64 v34, v[50:51]
	s_waitcnt vmcnt(0)
	ds_write_b128 v35, v[52:55] offset:4096
	s_cbranch_scc1 .LBB0_8
; %bb.6:                                ; %.peel.next
	v_lshlrev_b64 v[18:19], 1, v[18:19]
	v_add_u32_e32 v22, s12, v41
	v_lshl_add_u64 v[18:19], s[0:1], 2, v[18:19]
	v_ashrrev_i32_e32 v23, 31, v22
	v_add_u32_e32 v21, s11, v40
	v_lshl_add_u64 v[18:19], v[22:23], 1, v[18:19]
	v_and_b32_e32 v0, 3, v0
	v_mul_lo_u32 v22, s10, v21
	v_lshlrev_b32_e32 v0, 4, v0
	v_ashrrev_i32_e32 v23, 31, v22
	v_lshl_add_u64 v[0:1], v[22:23], 1, v[0:1]
	v_lshl_add_u64 v[0:1], s[2:3], 0, v[0:1]
	s_mov_b64 s[2:3], 0x80
	v_lshl_add_u64 v[18:19], s[4:5], 0, v[18:19]
	s_lshl_b64 s[0:1], s[0:1], 1
	v_lshl_add_u64 v[0:1], v[0:1], 0, s[2:3]
	s_mov_b32 s2, 32
.LBB0_7:                                ; =>This Inner Loop Header: Depth=1
	s_waitcnt lgkmcnt(0)
	s_barrier
	ds_read_b64 v[62:63], v36
	ds_read_b64 v[64:65], v37
	ds_read_b64 v[66:67], v38
	ds_read_b64 v[68:69], v39
	s_setprio 1
	global_load_dwordx4 v[54:57], v[0:1], off
	; sched_barrier mask(0x00000000)
	ds_read_u16 v21, v20 offset:4096
	ds_read_u16 v22, v20 offset:4224
	ds_read_u16 v23, v20 offset:4352
	ds_read_u16 v40, v20 offset:4480
	ds_read_u16 v42, v20 offset:5120
	ds_read_u16 v43, v20 offset:5248
	ds_read_u16 v41, v20 offset:5376
	ds_read_u16 v44, v20 offset:5504
	ds_read_u16 v45, v20 offset:6144
	ds_read_u16 v46, v20 offset:6272
	ds_read_u16 v47, v20 offset:6400
	ds_read_u16 v48, v20 offset:6528
	ds_read_u16 v49, v20 offset:7168
	ds_read_u16 v50, v20 offset:7296
	ds_read_u16 v51, v20 offset:7424
	ds_read_u16 v52, v20 offset:7552
	s_setprio 0
	global_load_dwordx4 v[58:61], v[18:19], off
	s_waitcnt lgkmcnt(12)
	v_perm_b32 v23, v40, v23, s14
	v_perm_b32 v22, v22, v21, s14
	; sched_barrier mask(0x00000001)
	s_waitcnt lgkmcnt(8)
	v_perm_b32 v41, v44, v41, s14
	v_perm_b32 v40, v43, v42, s14
	v_mfma_f32_32x32x8_f16 v[2:17], v[22:23], v[62:63], v[2:17]
	s_waitcnt lgkmcnt(4)
	v_perm_b32 v43, v48, v47, s14
	v_perm_b32 v42, v46, v45, s14
	s_waitcnt lgkmcnt(0)
	v_perm_b32 v45, v52, v51, s14
	v_perm_b32 v44, v50, v49, s14
	s_setprio 1
	v_mfma_f32_32x32x8_f16 v[2:17], v[40:41], v[64:65], v[2:17]
	v_mfma_f32_32x32x8_f16 v[2:17], v[42:43], v[66:67], v[2:17]
	v_mfma_f32_32x32x8_f16 v[2:17], v[44:45], v[68:69], v[2:17]
	s_setprio 0
	s_add_i32 s2, s2, 32
	v_lshl_add_u64 v[18:19], v[18:19], 0, s[0:1]
	s_cmp_lt_i32 s2, s13
	v_lshl_add_u64 v[0:1], v[0:1], 0, 64
	s_barrier
	s_waitcnt vmcnt(1)
	ds_write_b64 v33, v[54:55]
	ds_write_b64 v34, v[56:57]
	s_waitcnt vmcnt(0)
	ds_write_b128 v35, v[58:61] offset:4096
	s_cbranch_scc1 .LBB0_7
.LBB0_8:                                ; %._crit_edge
	s_add_i32 s10, s10, 31
	s_cmp_lt_i32 s10, 32
	s_waitcnt lgkmcnt(0)
	s_barrier
	s_cbranch_scc1 .LBB0_10
; %bb.9:
	v_lshlrev_b32_e32 v0, 1, v24
	v_add3_u32 v20, v32, v0, v27
	ds_read_u16 v0, v20 offset:4480
	ds_read_u16 v1, v20 offset:4352
	ds_read_u16 v18, v20 offset:4224
	ds_read_u16 v19, v20 offset:4096
	v_and_b32_e32 v21, 56, v29
	v_xor_b32_e32 v21, v21, v30
	v_or3_b32 v21, v28, v31, v21
	v_add_u32_e32 v22, 0, v21
	s_mov_b32 s0, 0x5040100
	ds_read_b64 v[30:31], v22
	s_waitcnt lgkmcnt(3)
	v_perm_b32 v1, v0, v1, s0
	s_waitcnt lgkmcnt(1)
	v_perm_b32 v0, v18, v19, s0
	v_xad_u32 v28, v21, 16, 0
	ds_read_b64 v[32:33], v28
	ds_read_u16 v18, v20 offset:5504
	ds_read_u16 v19, v20 offset:5376
	ds_read_u16 v22, v20 offset:5248
	ds_read_u16 v23, v20 offset:5120
	s_waitcnt lgkmcnt(5)
	v_mfma_f32_32x32x8_f16 v[2:17], v[0:1], v[30:31], v[2:17]
	s_waitcnt lgkmcnt(2)
	v_perm_b32 v19, v18, v19, s0
	v_xad_u32 v28, v21, 32, 0
	s_waitcnt lgkmcnt(0)
	v_perm_b32 v18, v22, v23, s0
	ds_read_u16 v0, v20 offset:6528
	ds_read_u16 v1, v20 offset:6400
	ds_read_u16 v22, v20 offset:6272
	ds_read_u16 v23, v20 offset:6144
	ds_read_b64 v[28:29], v28
	v_xad_u32 v21, v21, 48, 0
	s_waitcnt lgkmcnt(3)
	v_perm_b32 v1, v0, v1, s0
	v_mfma_f32_32x32x8_f16 v[2:17], v[18:19], v[32:33], v[2:17]
	s_waitcnt lgkmcnt(1)
	v_perm_b32 v0, v22, v23, s0
	ds_read_u16 v18, v20 offset:7552
	ds_read_u16 v19, v20 offset:7424
	ds_read_u16 v22, v20 offset:7296
	ds_read_u16 v20, v20 offset:7168
	s_waitcnt lgkmcnt(4)
	v_mfma_f32_32x32x8_f16 v[2:17], v[0:1], v[28:29], v[2:17]
	ds_read_b64 v[28:29], v21
	s_waitcnt lgkmcnt(3)
	v_perm_b32 v1, v18, v19, s0
	s_waitcnt lgkmcnt(1)
	v_perm_b32 v0, v22, v20, s0
	s_waitcnt lgkmcnt(0)
	s_nop 0
	v_mfma_f32_32x32x8_f16 v[2:17], v[0:1], v[28:29], v[2:17]
.LBB0_10:                               ; %._crit_edge._crit_edge
	v_lshrrev_b32_e32 v0, 2, v25
	v_or3_b32 v0, v24, v0, s11
	v_lshrrev_b32_e32 v1, 3, v26
	v_lshrrev_b32_e32 v18, 1, v27
	v_cmp_gt_i32_e32 vcc, s8, v0
	v_mul_lo_u32 v0, s9, v0
	v_or3_b32 v18, v1, v18, s12
	v_ashrrev_i32_e32 v1, 31, v0
	v_cmp_gt_i32_e64 s[0:1], s9, v18
	v_lshl_add_u64 v[0:1], v[0:1], 1, s[6:7]
	v_ashrrev_i32_e32 v19, 31, v18
	s_and_b64 s[2:3], vcc, s[0:1]
	v_lshl_add_u64 v[0:1], v[18:19], 1, v[0:1]
	s_and_saveexec_b64 s[0:1], s[2:3]
	s_cbranch_execz .LBB0_12
; %bb.11:
	v_cvt_f16_f32_e32 v2, v2
	v_cvt_f16_f32_e32 v4, v4
	v_cvt_f16_f32_e32 v5, v5
	v_cvt_f16_f32_e32 v19, v3
	v_pack_b32_f16 v3, v4, v5
	v_pack_b32_f16 v2, v2, v19
	global_store_dwordx2 v[0:1], v[2:3], off
.LBB0_12:
	s_or_b64 exec, exec, s[0:1]
	v_or_b32_e32 v2, 8, v18
	v_cmp_gt_i32_e64 s[0:1], s9, v2
	s_and_b64 s[2:3], vcc, s[0:1]
	s_and_saveexec_b64 s[0:1], s[2:3]
	s_cbranch_execz .LBB0_14
; %bb.13:
	v_cvt_f16_f32_e32 v2, v6
	v_cvt_f16_f32_e32 v3, v8
	v_cvt_f16_f32_e32 v4, v9
	v_cvt_f16_f32_e32 v5, v7
	v_pack_b32_f16 v3, v3, v4
	v_pack_b32_f16 v2, v2, v5
	global_store_dwordx2 v[0:1], v[2:3], off offset:16
.LBB0_14:
	s_or_b64 exec, exec, s[0:1]
	v_or_b32_e32 v2, 16, v18
	v_cmp_gt_i32_e64 s[0:1], s9, v2
	s_and_b64 s[2:3], vcc, s[0:1]
	s_and_saveexec_b64 s[0:1], s[2:3]
	s_cbranch_execz .LBB0_16
; %bb.15:
	v_cvt_f16_f32_e32 v2, v10
	v_cvt_f16_f32_e32 v3, v12
	v_cvt_f16_f32_e32 v4, v13
	v_cvt_f16_f32_e32 v5, v11
	v_pack_b32_f16 v3, v3, v4
	v_pack_b32_f16 v2, v2, v5
	global_store_dwordx2 v[0:1], v[2:3], off offset:32
.LBB0_16:
	s_or_b64 exec, exec, s[0:1]
	v_or_b32_e32 v2, 24, v18
	v_cmp_gt_i32_e64 s[0:1], s9, v2
	s_and_b64 s[0:1], vcc, s[0:1]
	s_and_saveexec_b64 s[2:3], s[0:1]
	s_cbranch_execz .LBB0_18
; %bb.17:
	v_cvt_f16_f32_e32 v2, v14
	v_cvt_f16_f32_e32 v3, v16
	v_cvt_f16_f32_e32 v4, v17
	v_cvt_f16_f32_e32 v5, v15
	v_pack_b32_f16 v3, v3, v4
	v_pack_b32_f16 v2, v2, v5
	global_store_dwordx2 v[0:1], v[2:3], off offset:48
.LBB0_18:
	s_endpgm
	.section	.rodata,"a",@progbits
	.p2align	6, 0x0
	.amdhsa_kernel gemm
		.amdhsa_group_segment_fixed_size 0
		.amdhsa_private_segment_fixed_size 0
		.amdhsa_kernarg_size 56
		.amdhsa_user_sgpr_count 16
		.amdhsa_user_sgpr_dispatch_ptr 0
		.amdhsa_user_sgpr_queue_ptr 0
		.amdhsa_user_sgpr_kernarg_segment_ptr 1
		.amdhsa_user_sgpr_dispatch_id 0
		.amdhsa_user_sgpr_kernarg_preload_length 14
		.amdhsa_user_sgpr_kernarg_preload_offset 0
		.amdhsa_user_sgpr_private_segment_size 0
		.amdhsa_uses_dynamic_stack 0
		.amdhsa_enable_private_segment 0
		.amdhsa_system_sgpr_workgroup_id_x 1
		.amdhsa_system_sgpr_workgroup_id_y 1
		.amdhsa_system_sgpr_workgroup_id_z 1
		.amdhsa_system_sgpr_workgroup_info 0
		.amdhsa_system_vgpr_workitem_id 0
		.amdhsa_next_free_vgpr 70
		.amdhsa_next_free_sgpr 18
		.amdhsa_accum_offset 72
		.amdhsa_reserve_vcc 1
		.amdhsa_reserve_xnack_mask 1
		.amdhsa_float_round_mode_32 0
		.amdhsa_float_round_mode_16_64 0
		.amdhsa_float_denorm_mode_32 3
		.amdhsa_float_denorm_mode_16_64 3
		.amdhsa_dx10_clamp 1
		.amdhsa_ieee_mode 1
		.amdhsa_fp16_overflow 0
		.amdhsa_tg_split 0
		.amdhsa_exception_fp_ieee_invalid_op 0
		.amdhsa_exception_fp_denorm_src 0
		.amdhsa_exception_fp_ieee_div_zero 0
		.amdhsa_exception_fp_ieee_overflow 0
		.amdhsa_exception_fp_ieee_underflow 0
		.amdhsa_exception_fp_ieee_inexact 0
		.amdhsa_exception_int_div_zero 0
	.end_amdhsa_kernel
	.text
.Lfunc_end0:
	.size	gemm, .Lfunc_end0-gemm
                                        ; -- End function
	.set gemm.num_vgpr, 70
	.set gemm.num_agpr, 0
	.set gemm.numbered_sgpr, 18
	.set gemm.num_named_barrier, 0
	.set gemm.private_seg_size, 0
	.set gemm.uses_vcc, 1
	.set gemm.uses_flat_scratch, 0
	.set gemm.has_dyn_sized_stack, 0
	.set gemm.has_recursion, 0
	.set gemm.has_indirect_call, 0
	.section	.AMDGPU.csdata,"",@progbits
; Kernel info:
; codeLenInByte = 2244
; TotalNumSgprs: 24
; NumVgprs: 70
; NumAgprs: 0
; TotalNumVgprs: 70
; ScratchSize: 0
; MemoryBound: 1
; FloatMode: 240
; IeeeMode: 1
; LDSByteSize: 0 bytes/workgroup (compile time only)
; SGPRBlocks: 2
; VGPRBlocks: 8
; NumSGPRsForWavesPerEU: 24
; NumVGPRsForWavesPerEU: 70
; AccumOffset: 72
; Occupancy: 7
; WaveLimiterHint : 0
; COMPUTE_PGM_RSRC2:SCRATCH_EN: 0
; COMPUTE_PGM_RSRC2:USER_SGPR: 16
; COMPUTE_PGM_RSRC2:TRAP_HANDLER: 0
; COMPUTE_PGM_RSRC2:TGID_X_EN: 1
; COMPUTE_PGM_RSRC2:TGID_Y_EN: 1
; COMPUTE_PGM_RSRC2:TGID_Z_EN: 1
; COMPUTE_PGM_RSRC2:TIDIG_COMP_CNT: 0
; COMPUTE_PGM_RSRC3_GFX90A:ACCUM_OFFSET: 17
; COMPUTE_PGM_RSRC3_GFX90A:TG_SPLIT: 0
	.text
	.p2alignl 6, 3212836864
	.fill 256, 4, 3212836864
	.section	.AMDGPU.gpr_maximums,"",@progbits
	.set amdgpu.max_num_vgpr, 0
	.set amdgpu.max_num_agpr, 0
	.set amdgpu.max_num_sgpr, 0
	.set amdgpu.max_num_named_barrier, 0
	.text
	.section	".note.GNU-stack","",@progbits
	.amdgpu_metadata
---
amdhsa.kernels:
  - .agpr_count:     0
    .args:
      - .address_space:  global
        .offset:         0
        .size:           8
        .value_kind:     global_buffer
      - .address_space:  global
        .offset:         8
        .size:           8
        .value_kind:     global_buffer
      - .address_space:  global
        .offset:         16
        .size:           8
        .value_kind:     global_buffer
      - .offset:         24
        .size:           4
        .value_kind:     by_value
      - .offset:         28
        .size:           4
        .value_kind:     by_value
      - .offset:         32
        .size:           4
        .value_kind:     by_value
      - .address_space:  global
        .offset:         40
        .size:           8
        .value_kind:     global_buffer
      - .address_space:  global
        .offset:         48
        .size:           8
        .value_kind:     global_buffer
    .group_segment_fixed_size: 0
    .kernarg_segment_align: 8
    .kernarg_segment_size: 56
    .max_flat_workgroup_size: 256
    .name:           gemm
    .private_segment_fixed_size: 0
    .sgpr_count:     24
    .sgpr_spill_count: 0
    .symbol:         gemm.kd
    .uses_dynamic_stack: false
    .vgpr_count:     70
    .vgpr_spill_count: 0
    .wavefront_size: 64
amdhsa.target:   amdgcn-amd-amdhsa--gfx942
amdhsa.version:
  - 1
  - 2
...

	.end_amdgpu_metadata
