//! Every wait-state rule that LLVM 22's `post-RA-hazard-rec` applies on gfx908 to gfx950.
//!
//! Each instruction between a producer and a consumer is one wait state, and `S_NOP n` is n + 1.

use mirscope_amdgpu::Family::{self, Cdna1, Cdna2, Cdna3, Cdna4};
use mirscope_amdgpu::PhysicalRegister as Register;

use super::rule::Basis::{self, LastOfItsKind, LongestOfItsKind, Producer};
use super::rule::{Link, Operands, Pair, Rule, Waits, Who};
use super::step::{Kind, Role};

/// Each is its name, GPUs and summary; then the producer, the consumer, their link and the waits.
#[rustfmt::skip]
pub static RULES: &[Rule] = &[
    rule("valu-sgpr-vmem", ALL, "A VALU writes an SGPR that a vector memory instruction reads",
        VALU, VMEM, writes(OPERANDS.with(Role::SCALAR).without(Role::RESULT)), fixed(5)),
    rule("valu-sgpr-lane-select", ALL, "A VALU writes the SGPR that selects a lane",
        VALU, READLANE.or(WRITELANE), writes(SOURCES.with(Role::SRC1).with(Role::SCALAR)), fixed(4)),
    rule("valu-vcc-div-fmas", ALL, "A VALU writes VCC before v_div_fmas",
        VALU, Who::new(Kind::DIV_FMAS), Link::Writes(Register::VCC), fixed(4)),
    rule("vgpr-dpp", ALL, "A DPP instruction reads a VGPR that was just written",
        ANY, DPP, writes(OPERANDS.with(Role::VGPR).without(Role::RESULT)), fixed(2)),
    rule("valu-exec-dpp", ALL, "A VALU writes EXEC before a DPP instruction",
        VALU, DPP, Link::Writes(Register::EXEC), fixed(5)),
    rule("salu-m0", ALL, "A SALU writes M0 before a message, a relative move, GDS or a direct use of LDS",
        SALU, USES_M0_EARLY, Link::Writes(Register::M0), fixed(1)),
    rule("setreg", ALL, "s_setreg writes a hardware register that is then read or written again",
        SETREG, SETREG.or(Who::new(Kind::GETREG)), Link::SameHardwareRegister, fixed(2)),
    rule("trapsts-rfe", ALL, "s_setreg writes TRAPSTS before s_rfe",
        Who::new(Kind::SETS_TRAP_STATUS), Who::new(Kind::RETURN_FROM_TRAP), Link::Always, fixed(1)),
    rule("wide-store-data", BEFORE_GFX942, "A VALU overwrites the data of a store of more than 64 bits",
        VMEM, VALU.or(INLINE_ASM), Link::Operands(Role::LATE_DATA, RESULTS), fixed(1)),
    rule("wide-store-data", FROM_GFX942, "A VALU overwrites the data of a store of more than 64 bits",
        VMEM, VALU.or(INLINE_ASM), Link::Operands(Role::LATE_DATA, RESULTS), fixed(2)),
    rule("smem-clause", ALL, "With XNACK, a run of scalar memory instructions must be safe to replay",
        SMEM, SMEM, Link::Clause, fixed(1)),
    rule("vmem-clause", ALL, "With XNACK, a run of vector memory instructions must be safe to replay",
        VMEM, VMEM, Link::Clause, fixed(1)),

    // gfx908, whose MFMAs accumulate only in AGPRs.
    rule("valu-exec-agpr", GFX908, "A VALU writes EXEC before an MFMA or v_accvgpr_write",
        VALU.or(INLINE_ASM), MFMA.or(ACCVGPR_WRITE), Link::Writes(Register::EXEC), fixed(4)),
    rule("valu-vgpr-agpr", GFX908, "A VALU writes a VGPR that an MFMA or v_accvgpr_write reads",
        VALU.or(INLINE_ASM), MFMA.or(ACCVGPR_WRITE), writes(SOURCES.with(Role::VGPR)), fixed(2)),
    rule("mfma-agpr-c", GFX908, "An MFMA's result partly overlaps a later MFMA's C",
        MFMA, MFMA, Link::Overlap(C.with(Role::AGPR)), within(18, 2)),
    rule("mfma-agpr-ab", GFX908, "An MFMA's result is a later MFMA's A or B",
        MFMA, MFMA, Link::Overlap(A_AND_B.with(Role::AGPR)), within(18, 4)),
    rule("mfma-accvgpr-read", GFX908, "v_accvgpr_read reads an MFMA's result",
        MFMA, ACCVGPR_READ, result(SOURCES), by(LongestOfItsKind, 18, |pair| pair.producer.passes + 2)),
    rule("mfma-accvgpr-write", GFX908, "v_accvgpr_write overwrites an MFMA's result",
        MFMA, ACCVGPR_WRITE, result(RESULTS), by(LongestOfItsKind, 18, |pair| pair.producer.passes - 1)),
    rule("mfma-c-accvgpr-write", GFX908, "v_accvgpr_write overwrites a C that an MFMA is still reading",
        MFMA, ACCVGPR_WRITE, Link::Operands(Role::SRC2, RESULTS), by(LongestOfItsKind, 13, |pair| pair.producer.passes.saturating_sub(3))),
    rule("accvgpr-write-c", GFX908, "v_accvgpr_write writes an MFMA's C",
        ACCVGPR_WRITE, MFMA, result(C), within(18, 1)),
    rule("accvgpr-write-read", GFX908, "v_accvgpr_write writes an MFMA's A or B, or the source of v_accvgpr_read",
        ACCVGPR_WRITE, MFMA.or(ACCVGPR_READ), result(A_AND_B.with(Role::AGPR)), within(18, 3)),
    rule("accvgpr-write-twice", GFX908, "v_accvgpr_write overwrites the result of another",
        ACCVGPR_WRITE, ACCVGPR_WRITE, result(RESULTS), within(18, 3)),
    rule("accvgpr-read-memory", GFX908, "v_accvgpr_read writes a VGPR that a memory instruction reads",
        ACCVGPR_READ, MEMORY.except(USES_M0_EARLY), writes(SOURCES), fixed(2)),
    rule("valu-accvgpr-memory", GFX908, "A v_accvgpr move stands between a VALU and a memory instruction that reads its result",
        ACCVGPR, MEMORY.except(USES_M0_EARLY), Link::Fresh(PLAIN_VALU.except(ACCVGPR), SOURCES.with(Role::VGPR)), fixed(1)),

    // From gfx90a on, any instruction can name an MFMA's registers.
    rule("valu-exec-mfma", FROM_GFX90A, "A VALU writes EXEC before an MFMA",
        PLAIN_VALU, MFMA, Link::Writes(Register::EXEC), fixed(4)),
    rule("valu-mfma", FROM_GFX90A, "A VALU writes a register that an MFMA reads",
        PLAIN_VALU.except(DOT), MFMA, writes(SOURCES), within(19, 2)),
    rule("mfma-c", FROM_GFX90A, "An MFMA's result overlaps a later MFMA's C",
        MFMA, MFMA, result(C), by(LastOfItsKind, 19, accumulation)),
    rule("mfma-ab", FROM_GFX90A, "An MFMA's result is a later MFMA's A, B, index or scale",
        MFMA, MFMA, result(A_AND_B), by(LastOfItsKind, 19, latency)),
    rule("mfma-valu-read", FROM_GFX90A, "A VALU reads an MFMA's result",
        MFMA, PLAIN_VALU.except(MEMORY), result(SOURCES), by(Producer, 19, latency)),
    rule("mfma-memory-read", FROM_GFX90A, "A memory instruction or an export reads an MFMA's result",
        MFMA, MEMORY.or(EXPORT), result(SOURCES), by(Producer, 19, latency_to_memory)),
    rule("mfma-overwrite", FROM_GFX90A, "A VALU or a load overwrites an MFMA's result",
        MFMA, VECTOR, result(RESULTS), by(Producer, 19, latency_to_overwrite)),
    rule("mfma-c-overwrite", FROM_GFX90A, "A VALU or a load overwrites a C that an MFMA is still reading",
        Who::new(Kind::XDL), VECTOR, Link::Operands(Role::SRC2, RESULTS), by(Producer, 15, |pair| pair.producer.passes - 1)),
    rule("dgemm-fma", FROM_GFX90A, "A double-precision FMA follows a double-precision MFMA",
        DGEMM, Who::new(Kind::FMA_F64), Link::Always, fixed(2)),
    rule("dot-read", FROM_GFX90A, "A dot product's result is read, other than to accumulate with the same opcode",
        DOT, VECTOR, result(SOURCES), by(Producer, 19, dot_product)),
    rule("dot-overwrite", FROM_GFX90A, "Another opcode overwrites a dot product's result",
        DOT, VECTOR, result(RESULTS), by(Producer, 19, dot_product)),
    rule("valu-dgemm-memory", &[Cdna2], "A double-precision MFMA stands between a VALU and a memory instruction that reads its result",
        VALU, MEMORY, Link::Across(DGEMM.any, SOURCES.without(Role::SCALAR)), fixed(2)),

    // gfx942 and gfx950 forward fewer results between neighbouring VALUs.
    rule("trans-valu", FROM_GFX942, "A VALU reads the result of a transcendental instruction",
        TRANS, VALU.except(TRANS), result(SOURCES), fixed(1)),
    rule("partial-write", FROM_GFX942, "A VALU names a register of which only a part may just have been written",
        VALU.or(INLINE_ASM), VALU.or(INLINE_ASM), Link::Operands(Role::PARTIAL, OPERANDS), fixed(1)),
    rule("valu-sgpr-valu", FROM_GFX942, "A VALU writes an SGPR that another VALU reads",
        VALU, VALU, writes(SOURCES.with(Role::SCALAR)), fixed(2)),
    rule("valu-vcc-valu", FROM_GFX942, "A VALU writes VCC, and another VALU reads it",
        VALU, VALU, writes(OPERANDS.with(Role::READ).naming(Register::VCC)), fixed(2)),
    rule("valu-readlane", FROM_GFX942, "A VALU writes the VGPR that v_readlane or v_readfirstlane reads",
        VALU, READLANE.or(READFIRSTLANE), writes(SOURCES.with(Role::SRC0)), fixed(1)),
    rule("valu-exec-lane", FROM_GFX942, "A VALU writes EXEC before v_readlane, v_readfirstlane or v_writelane",
        VALU, READLANE.or(READFIRSTLANE).or(WRITELANE), Link::Writes(Register::EXEC), fixed(4)),
    rule("valu-permlane", &[Cdna4], "A VALU writes a VGPR that v_permlane reads",
        VALU, PERMLANE, writes(SOURCES.with(Role::VGPR)), fixed(2)),
    rule("cmpx-permlane", &[Cdna4], "v_cmpx writes EXEC before v_permlane",
        Who::new(Kind::COMPARE), PERMLANE, Link::Writes(Register::EXEC), fixed(4)),
];

/// Until an MFMA's result can be read.
fn latency(&Pair { family, producer, .. }: &Pair) -> u32 {
    let passes = producer.passes;
    match family {
        _ if producer.is(Kind::DGEMM) => passes + if passes == 4 { 2 } else { 3 },
        _ if !producer.is(Kind::XDL) => passes + 2,
        Cdna4 if passes > 2 => passes + 4,
        _ => passes + 3,
    }
}

fn latency_to_memory(pair: &Pair) -> u32 {
    if pair.producer.is(Kind::DGEMM) {
        (pair.producer.passes / 4).min(2) * 9
    } else {
        latency(pair)
    }
}

fn latency_to_overwrite(pair: &Pair) -> u32 {
    if pair.producer.is(Kind::DGEMM) { latency(pair).min(11) } else { latency(pair) }
}

/// Until an MFMA's result can be another's C. Accumulating in the very same registers is free,
/// unless the producer is one of the shortest.
fn accumulation(&Pair { family, producer, consumer, register, .. }: &Pair) -> u32 {
    let passes = producer.passes;
    if producer.registers(Role::RESULT).next() == register {
        let both_are_small_dgemms =
            [producer, consumer].iter().all(|each| each.is(Kind::DGEMM) && each.passes == 4);
        return if both_are_small_dgemms || family != Cdna2 && passes == 2 { passes } else { 0 };
    }
    match (producer.is(Kind::XDL), consumer.is(Kind::XDL)) {
        (false, true) => 0,
        (false, false) => passes + u32::from(producer.is(Kind::DGEMM) && passes > 4),
        (true, is_xdl) => match family {
            Cdna2 => passes + u32::from(!is_xdl),
            Cdna4 if is_xdl || passes > 2 => passes + 2,
            _ => passes + 1,
        },
    }
}

fn dot_product(pair: &Pair) -> u32 {
    let accumulates = pair.role.intersects(Role::SRC2 | Role::RESULT);
    if accumulates && pair.producer.opcode == pair.consumer.opcode { 0 } else { 3 }
}

const ALL: &[Family] = &[Cdna1, Cdna2, Cdna3, Cdna4];
const GFX908: &[Family] = &[Cdna1];
const BEFORE_GFX942: &[Family] = &[Cdna1, Cdna2];
const FROM_GFX90A: &[Family] = &[Cdna2, Cdna3, Cdna4];
const FROM_GFX942: &[Family] = &[Cdna3, Cdna4];

const ANY: Who = Who::new(Kind::ANY);
const SALU: Who = Who::new(Kind::SALU);
const VALU: Who = Who::new(Kind::VALU);
const SMEM: Who = Who::new(Kind::SMEM);
const VMEM: Who = Who::new(Kind::VMEM);
const EXPORT: Who = Who::new(Kind::EXPORT);
const MEMORY: Who = VMEM.or(Who::new(Kind::DS));
const MFMA: Who = Who::new(Kind::MFMA);
const DGEMM: Who = Who::new(Kind::DGEMM);
const PLAIN_VALU: Who = VALU.except(MFMA);
const VECTOR: Who = PLAIN_VALU.or(MEMORY).or(EXPORT);
const ACCVGPR_READ: Who = Who::new(Kind::ACCVGPR_READ);
const ACCVGPR_WRITE: Who = Who::new(Kind::ACCVGPR_WRITE);
const ACCVGPR: Who = ACCVGPR_READ.or(ACCVGPR_WRITE);
const DOT: Who = Who::new(Kind::DOT);
const DPP: Who = Who::new(Kind::DPP);
const TRANS: Who = Who::new(Kind::TRANS);
const READLANE: Who = Who::new(Kind::READLANE);
const READFIRSTLANE: Who = Who::new(Kind::READFIRSTLANE);
const WRITELANE: Who = Who::new(Kind::WRITELANE);
const PERMLANE: Who = Who::new(Kind::PERMLANE);
const SETREG: Who = Who::new(Kind::SETREG);
const USES_M0_EARLY: Who = Who::new(Kind::USES_M0_EARLY);
const INLINE_ASM: Who = Who::new(Kind::INLINE_ASM);

const OPERANDS: Operands = Operands::new(Role::empty());
const SOURCES: Operands = Operands::new(Role::SOURCE);
const RESULTS: Operands = Operands::new(Role::RESULT);
const C: Operands = SOURCES.with(Role::SRC2);
const A_AND_B: Operands = SOURCES.without(Role::SRC2);

const fn rule(
    id: &'static str,
    families: &'static [Family],
    summary: &'static str,
    producer: Who,
    consumer: Who,
    link: Link,
    waits: Waits,
) -> Rule {
    Rule { id, summary, families, producer, consumer, link, waits }
}

const fn writes(operands: Operands) -> Link {
    Link::Operands(Role::WRITTEN, operands)
}

/// Unlike `writes`, this leaves out implicit defs, such as that of the tuple that a copy fills.
const fn result(operands: Operands) -> Link {
    Link::Operands(Role::RESULT, operands)
}

const fn fixed(count: u32) -> Waits {
    within(count, count)
}

const fn within(reach: u32, count: u32) -> Waits {
    Waits::Fixed { reach, count }
}

const fn by(basis: Basis, reach: u32, count: fn(&Pair) -> u32) -> Waits {
    Waits::Varying { reach, basis, count }
}
