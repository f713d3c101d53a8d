//! Random allocated code, made of every opcode that a GPU has.
//!
//! Operands come from a handful of registers, so that most neighbours are a producer and a consumer.

use std::collections::{BTreeMap, HashSet};
use std::fmt::Write;

use anyhow::{Result, ensure};
use fastrand::Rng;
use mirscope_amdgpu::{
    ElementType, Gpu, HardwareMode, MatrixInstruction, Opcode, OpcodeFlags as Flags, OperandFacts,
    OperandName as Name, OperandType, PhysicalRegister, RegisterFile, Subtarget,
};

use crate::llc;

/// Instructions that llc's verifier accepts, grouped so that rare kinds come up as often as others.
pub struct Pool {
    kinds: Vec<Vec<String>>,
    matrix: Vec<String>,
}

/// Opcodes that rules single out, and that their flags do not set apart.
const SINGLED_OUT: [&str; 11] = [
    "V_ACCVGPR",
    "V_CMPX",
    "V_DIV_FMAS",
    "V_FMA_F64",
    "V_PERMLANE",
    "V_READ",
    "V_WRITELANE",
    "S_GETREG",
    "S_SETREG",
    "S_RFE",
    "S_MOV_B32",
];

const FILLERS: [&str; 10] = [
    // Chance hardly ever lines up these three.
    "$vgpr2 = V_MOV_B32_e32 0, implicit $exec
    $agpr9 = V_ACCVGPR_WRITE_B32_e64 0, implicit $exec
    $vgpr9 = DS_READ_B32_gfx9 $vgpr2, 0, 0, implicit $exec",
    "S_NOP 0",
    "S_NOP 3",
    "S_NOP 13",
    "$m0 = S_MOV_B32 0",
    "S_SETREG_IMM32_B32 0, 3, implicit-def $mode, implicit $mode",
    "$vgpr0 = IMPLICIT_DEF",
    "KILL $vgpr1",
    "INLINEASM &\"\", 1, 10, def $vgpr0, 9, $vgpr2",
    "INLINEASM &\"\", 1, 12, implicit-def $exec",
];

/// Another three, for the GPUs that have the MFMA.
const ACROSS_DGEMM: &str = "$vgpr12 = V_MOV_B32_e32 0, implicit $exec
    $vgpr14_vgpr15 = V_MFMA_F64_4X4X4F64_vgprcd_e64 $vgpr10_vgpr11, $vgpr10_vgpr11, 0, 0, 0, 0, \
        implicit $mode, implicit $exec
    $vgpr9 = DS_READ_B32_gfx9 $vgpr12, 0, 0, implicit $exec";

impl Pool {
    pub fn new(gpu: Gpu, random: &mut Rng) -> Result<Pool> {
        let units = Flags::VALU
            | Flags::SALU
            | Flags::SMEM
            | Flags::MUBUF
            | Flags::FLAT
            | Flags::DS
            | Flags::EXP;
        let control = Flags::TERMINATOR | Flags::CALL | Flags::VARIADIC | Flags::SPILL;
        let is_wanted = |opcode: &Opcode| {
            !opcode.name().starts_with("ADJCALLSTACK")
                && opcode.has(units | Flags::MTBUF)
                && !opcode.has(control)
                && opcode.exists_on(gpu.name())
        };
        let mut candidates = Vec::new();
        for opcode in Opcode::all().filter(is_wanted) {
            let is_special = opcode.has(Flags::MAI | Flags::DOT) || singled_out(opcode).is_some();
            for _ in 0..if is_special || opcode.name().starts_with("V_CVT") { 6 } else { 1 } {
                candidates.extend(instruction(opcode, gpu, random).map(|text| (opcode, text)));
            }
        }
        let (mut kinds, mut matrix) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
        let telling = units
            | Flags::MAI
            | Flags::DOT
            | Flags::TRANS
            | Flags::DPP
            | Flags::SDWA
            | Flags::MAY_STORE
            | Flags::DGEMM;
        for (opcode, text) in verified(candidates, gpu)? {
            matrix.extend(opcode.has(Flags::MAI).then(|| text.clone()));
            kinds
                .entry(((opcode.flags() & telling).bits(), singled_out(opcode)))
                .or_default()
                .push(text);
        }
        matrix.extend(gpu.has_unified_vector_file().then(|| ACROSS_DGEMM.to_owned()));
        Ok(Pool { kinds: kinds.into_values().collect(), matrix })
    }

    /// Every instruction of the pool between two random ones, then `count` functions with branches.
    pub fn module(&self, count: usize, random: &mut Rng) -> String {
        let all: Vec<&String> = self.kinds.iter().flatten().collect();
        let mut bodies = Vec::new();
        for chunk in all.chunks(40) {
            let lines = chunk.iter().map(|each| format!("    {}\n    {each}\n", self.pick(random)));
            bodies.push(format!("  bb.0:\n{}", lines.collect::<String>()));
        }
        bodies.extend((0..count).map(|_| self.branching_body(random)));
        let functions = bodies
            .iter()
            .enumerate()
            .map(|(index, body)| format!("---\nname: f{index}\nbody: |\n{body}...\n"));
        functions.collect()
    }

    fn branching_body(&self, random: &mut Rng) -> String {
        let blocks = random.usize(1..6);
        let mut body = String::new();
        for block in 0..blocks {
            _ = writeln!(body, "  bb.{block}:");
            for _ in 0..random.usize(..7) {
                // Runs of one kind make memory clauses.
                let kind = &self.kinds[random.usize(..self.kinds.len())];
                let run =
                    random.choose_multiple(kind, 3).into_iter().map(|each| format!("    {each}\n"));
                let run: String = run.collect();
                _ = match random.u8(..12) {
                    0 => write!(body, "    BUNDLE {{\n{run}    {}\n    }}\n", self.pick(random)),
                    1 => write!(body, "{run}"),
                    _ => writeln!(body, "    {}", self.pick(random)),
                };
            }
            if block + 1 < blocks {
                _ = writeln!(
                    body,
                    "    S_CBRANCH_SCC1 %bb.{}, implicit $scc",
                    random.usize(..blocks)
                );
            }
        }
        body + "    S_ENDPGM 0\n"
    }

    fn pick(&self, random: &mut Rng) -> &str {
        let list = match random.u8(..10) {
            0 => return FILLERS[random.usize(..FILLERS.len())],
            1..4 => &self.matrix,
            _ => &self.kinds[random.usize(..self.kinds.len())],
        };
        &list[random.usize(..list.len())]
    }
}

fn singled_out(opcode: Opcode) -> Option<usize> {
    SINGLED_OUT.iter().position(|prefix| opcode.name().starts_with(prefix))
}

fn instruction(opcode: Opcode, gpu: Gpu, random: &mut Rng) -> Option<String> {
    // llc's recognizer crashes on these, looking for an operand that they lack. An `op_sel` that
    // seems to exist on gfx6 belongs to an opcode that no GPU encodes.
    let has = |name| opcode.operand_index(name).is_some();
    let has_odd_op_sel =
        has(Name::OpSel) && (!has(Name::Src0Modifiers) || opcode.exists_on("gfx600"));
    if has_odd_op_sel || opcode.name().ends_with("PERMUTE_B32_agpr") {
        return None;
    }
    // DPP on the 64-bit encoding came with gfx11.
    if opcode.name().ends_with("_e64_dpp") {
        return None;
    }
    let mut operands: Vec<String> = Vec::new();
    for &facts in opcode.operands() {
        let operand = match facts.tied_to() {
            Some(result) => operands[result].clone(),
            None => operand(opcode, facts, gpu, random)?,
        };
        operands.push(operand);
    }
    operands.extend(opcode.implicit_defs().iter().map(|each| format!("implicit-def ${each}")));
    operands.extend(opcode.implicit_uses().iter().map(|each| format!("implicit ${each}")));
    // Lowered copies and spills name the whole tuple as well.
    if random.u8(..5) == 0 {
        let flag = ["implicit", "implicit-def"][random.usize(..2)];
        let tuple = ["vgpr0_vgpr1", "agpr0_agpr1", "sgpr0_sgpr1", "vcc"][random.usize(..4)];
        operands.push(format!("{flag} ${tuple}"));
    }
    let (results, sources) = operands.split_at(opcode.explicit_defs());
    if results.iter().any(|result| !result.starts_with('$')) {
        return None;
    }
    let equals = if results.is_empty() { "" } else { " = " };
    Some(format!("{}{equals}{opcode} {}", results.join(", "), sources.join(", ")))
}

fn operand(opcode: Opcode, facts: OperandFacts, gpu: Gpu, random: &mut Rng) -> Option<String> {
    let Some(class) = facts.class(HardwareMode::from(&Subtarget::from(gpu))) else {
        return Some(immediate(opcode, facts, random).to_string());
    };
    // gfx908 cannot take a constant for C, and llc then reads it as a register.
    let is_c_on_gfx908 =
        gpu == Gpu::GFX908 && opcode.has(Flags::MAI) && facts.name() == Some(Name::Src2);
    if facts.operand_type() != OperandType::Register && !is_c_on_gfx908 && random.u8(..8) == 0
        || facts.name() == Some(Name::Soffset) && random.bool()
    {
        return Some("0".to_owned());
    }
    let count = class.bits().div_ceil(32) as u8;
    let files = [RegisterFile::Vgpr, RegisterFile::Vgpr, RegisterFile::Agpr, RegisterFile::Sgpr];
    let numbered = files
        .into_iter()
        .flat_map(|file| [0, 0, 1, 2, 4].map(|index| PhysicalRegister::new(file, index, count)));
    let named = [
        PhysicalRegister::VCC,
        PhysicalRegister::VCC_LO,
        PhysicalRegister::EXEC,
        PhysicalRegister::M0,
    ];
    let allowed: Vec<_> =
        numbered.chain(named).filter(|&register| class.contains(register)).collect();
    random.choice(allowed).map(|register| format!("${register}"))
}

fn immediate(opcode: Opcode, facts: OperandFacts, random: &mut Rng) -> u32 {
    let formats = MatrixInstruction::from_opcode(opcode).filter(|shape| shape.has_formats);
    let format = |element: ElementType| 8 - element.bits();
    let choices: &[u32] = match (facts.name(), formats) {
        (Some(Name::Cbsz), Some(shape)) => return format(shape.a),
        (Some(Name::Blgp), Some(shape)) => return format(shape.b),
        (Some(Name::Src0Modifiers | Name::Src2Modifiers), _)
            if opcode.operand_index(Name::OpSel).is_some() =>
        {
            &[0, 0, 4, 8]
        }
        (Some(Name::DstSel), _) => &[5, 6],
        (Some(Name::DppCtrl), _) => &[0x151],
        (Some(Name::Gds), _) => &[0, 0, 0, 1],
        (Some(Name::Simm16), _) => &[1, 3, 0x803],
        _ => &[0],
    };
    choices[random.usize(..choices.len())]
}

/// Drops the instructions that llc's verifier rejects. It names the block of each.
fn verified(candidates: Vec<(Opcode, String)>, gpu: Gpu) -> Result<Vec<(Opcode, String)>> {
    // It prints the whole function for its first complaint only, and then carries on.
    let blocks = candidates
        .iter()
        .enumerate()
        .map(|(index, each)| format!("  bb.{index}:\n    {}\n", each.1));
    let text = format!("---\nname: all\nbody: |\n{}...\n", blocks.collect::<String>());
    let options = llc::target_options(gpu.name())
        .into_iter()
        .chain(["-x=mir".into(), "-run-pass=none".into()]);
    let output = llc::run(options, &text)?;
    let block =
        |line: &str| line.strip_prefix("- basic block: %bb.")?.split(' ').next()?.parse().ok();
    let rejected: HashSet<usize> = output.stderr.lines().filter_map(block).collect();
    ensure!(
        output.succeeded || !rejected.is_empty(),
        "llc cannot read generated code: {}",
        output.stderr
    );
    Ok(candidates
        .into_iter()
        .enumerate()
        .filter(|each| !rejected.contains(&each.0))
        .map(|each| each.1)
        .collect())
}
