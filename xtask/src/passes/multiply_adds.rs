//! Generates valid functions full of tied instructions, with every kind of operand and kill.

use std::collections::HashSet;

use fastrand::Rng;
use mirscope_amdgpu::{
    HardwareMode, Opcode, OpcodeFlags, OperandFacts, OperandName, OperandType, RegisterClass,
    RegisterFile, Subtarget,
};

/// Inline and literal, as 16, 32 and 64 bits.
const CONSTANTS: [i64; 12] = [
    0,
    64,
    65,
    -16,
    -17,
    0x3118,
    0x4000,
    0xc200,
    0x3e22_f983,
    0x4000_0000,
    1078523331,
    0xc000_0000,
];

pub fn generate(subtarget: Subtarget, count: usize, random: &mut Rng) -> String {
    let gpu = subtarget.gpu.name();
    let is_candidate = |opcode: &Opcode| {
        let name = opcode.name();
        opcode.operands().iter().any(|operand| operand.tied_to().is_some())
            && opcode.exists_in_family_of(gpu)
            && !opcode.has(OpcodeFlags::SDWA)
            // No virtual register can have the class of a 16-bit e32 operand.
            && !name.ends_with("t16_e32")
            && !name.ends_with("fake16_e32")
            && (!opcode.has(OpcodeFlags::DPP) || name == "V_FMAC_F32_dpp")
            && !name.contains(if subtarget.real_true16 { "_fake16" } else { "_t16" })
    };
    let kinds: [fn(Opcode) -> bool; 2] = [
        |opcode| opcode.name().starts_with("V_MAC_") || opcode.name().starts_with("V_FMAC_"),
        |opcode| {
            let parts = ["V_DOT", "V_SMFMAC", "V_SWMMAC", "V_PERMLANE16_SWAP"];
            let is_other = parts.iter().any(|part| opcode.name().starts_with(part));
            (opcode.untied_form().is_some() || is_other) && !opcode.name().contains("F8F6F4")
        },
    ];
    let [scalar, others] = kinds.map(|is_kind| {
        Opcode::all().filter(|&opcode| is_kind(opcode)).filter(is_candidate).collect::<Vec<_>>()
    });

    let functions = (0..count).map(|index| {
        let mut builder = Builder { subtarget, random, classes: Vec::new(), lines: Vec::new(), blocks: 1 };
        for _ in 0..builder.random.usize(1..16) {
            match builder.random.u8(0..16) {
                0..9 => builder.tied(&scalar),
                9 => builder.tied(&others),
                10 => builder.tuple(),
                _ => builder.interruption(),
            }
        }
        for _ in 0..builder.random.usize(0..3) {
            builder.copy_out();
        }
        format!(
            "---\nname: f{index}\ntracksRegLiveness: true\nstack:\n  - {{ id: 0, size: 4 }}\nbody: |\n  bb.0:\n  \
             liveins: $vgpr0, $vgpr1, $vgpr2, $sgpr0\n{}  S_ENDPGM 0\n...\n",
            builder.with_kills()
        )
    });
    functions.collect()
}

struct Builder<'a> {
    subtarget: Subtarget,
    random: &'a mut Rng,
    /// Of each virtual register.
    classes: Vec<RegisterClass>,
    /// A read of register 7 is written `?7`, until `with_kills` knows whether it is the last.
    lines: Vec<String>,
    blocks: usize,
}

impl Builder<'_> {
    fn tied(&mut self, opcodes: &[Opcode]) {
        let Some(&opcode) = self.random.choice(opcodes) else { return };
        let (defs, sources) = opcode.operands().split_at(opcode.explicit_defs());
        let mut bus = self.subtarget.gpu.constant_bus_limit();
        let mut operands: Vec<String> =
            sources.iter().map(|&facts| self.source(opcode, facts, &mut bus)).collect();
        operands
            .extend(opcode.implicit_uses().iter().map(|register| format!("implicit ${register}")));
        let defs: Vec<String> =
            defs.iter().map(|&facts| self.define(self.vector_class(facts))).collect();
        let flags = self.pick(&["", "nofpexcept ", "contract nofpexcept "]);
        self.lines.push(format!("{} = {flags}{opcode} {}", defs.join(", "), operands.join(", ")));
    }

    /// `bus` is how many more SGPRs and literals the instruction may read.
    fn source(&mut self, opcode: Opcode, facts: OperandFacts, bus: &mut u32) -> String {
        let is_scalar_mac = !opcode
            .has(OpcodeFlags::VOP3P | OpcodeFlags::MAI | OpcodeFlags::DOT | OpcodeFlags::DPP)
            && opcode.has(OpcodeFlags::CONVERTIBLE_TO_THREE_ADDRESS);
        if facts.class(HardwareMode::from(&self.subtarget)).is_none() {
            let limit = match (facts.operand_type(), facts.name()) {
                (OperandType::Modifiers, _) | (_, Some(OperandName::Omod)) if is_scalar_mac => 4,
                (_, Some(OperandName::Clamp)) if is_scalar_mac => 2,
                _ => 1,
            };
            return self.random.u8(0..limit).to_string();
        }
        let class = self.vector_class(facts);
        let is_flexible = is_scalar_mac
            && facts.tied_to().is_none()
            && matches!(facts.operand_type(), OperandType::Source(_));
        let takes_literal = facts.name() == Some(OperandName::Src0)
            && (opcode.has(OpcodeFlags::VOP2) || self.subtarget.gpu.has_vop3_literal());
        let scalar = match self.random.u8(0..12) {
            0 if is_flexible => return self.pick(&["0", "1", "64", "-16"]).to_owned(),
            1 => return format!("undef %{}", self.value(class)),
            2 if class == RegisterClass::VGPR_32 => {
                return format!("?{}.sub1", self.value(self.pair_class()));
            }
            _ if !is_flexible || *bus == 0 => None,
            3 | 4 if takes_literal => Some(self.pick(&CONSTANTS).to_string()),
            5 if takes_literal && class.bits() == 32 => Some("%stack.0".to_owned()),
            6 | 7 if class.bits() == 64 => Some(format!("?{}", self.value(RegisterClass::SREG_64))),
            6 | 7 => Some(format!("?{}", self.value(RegisterClass::SREG_32))),
            _ => None,
        };
        *bus -= u32::from(scalar.is_some());
        scalar.unwrap_or_else(|| format!("?{}", self.value(class)))
    }

    /// A register of `class`: most often a recent one, so that chains form.
    fn value(&mut self, class: RegisterClass) -> usize {
        let known: Vec<usize> =
            (0..self.classes.len()).filter(|&id| self.classes[id] == class).collect();
        let is_entry = self.blocks == 1;
        let constant = self.pick(&CONSTANTS);
        let source = match (self.random.u8(0..10), known.last(), class) {
            (0..3, Some(&latest), _) => return latest,
            (3, Some(_), _) => return self.pick(&known),
            (4, Some(latest), _) => format!("COPY ?{latest}"),
            (0..7, _, RegisterClass::VGPR_32) if is_entry => {
                format!("COPY $vgpr{}", self.random.u8(0..3))
            }
            (0..7, _, RegisterClass::SREG_32) if is_entry => "COPY $sgpr0".to_owned(),
            (_, _, RegisterClass::VGPR_32) => {
                format!("{} {constant}, implicit $exec", Opcode::V_MOV_B32_e32)
            }
            (_, _, RegisterClass::SREG_32) => format!("S_MOV_B32 {constant}"),
            (_, _, RegisterClass::SREG_64) => format!("S_MOV_B64_IMM_PSEUDO {constant}"),
            (5.., ..) if class == self.pair_class() => {
                format!("V_MOV_B64_PSEUDO {constant}, implicit $exec")
            }
            _ => "IMPLICIT_DEF".to_owned(),
        };
        let def = self.define(class);
        self.lines.push(format!("{def} = {source}"));
        self.classes.len() - 1
    }

    fn tuple(&mut self) {
        let mut operand =
            |class| format!("{}{}", self.pick(&["?", "?", "?", "undef %"]), self.value(class));
        let [low, high] = [RegisterClass::VGPR_32; 2].map(&mut operand);
        let source = if self.random.bool() {
            format!("REG_SEQUENCE {low}, %subreg.sub0, {high}, %subreg.sub1")
        } else {
            let base = self.value(self.pair_class());
            format!("INSERT_SUBREG {}{base}, {high}, %subreg.sub1", self.pick(&["?", "undef %"]))
        };
        let def = self.define(self.pair_class());
        self.lines.push(format!("{def} = {source}"));
    }

    /// Something that ends, splits or redirects a chain of copies.
    fn interruption(&mut self) {
        let line = match self.random.u8(0..6) {
            0 => format!("$vgpr{} = V_MOV_B32_e32 0, implicit $exec", self.random.u8(0..3)),
            1 => format!("S_NOP 0, implicit ?{}", self.value(RegisterClass::VGPR_32)),
            2 => {
                self.blocks += 1;
                format!("bb.{}:", self.blocks - 1)
            }
            _ => return self.copy_out(),
        };
        self.lines.push(line);
    }

    fn copy_out(&mut self) {
        let value = self.value(RegisterClass::VGPR_32);
        self.lines.push(format!("$vgpr{} = COPY ?{value}", self.random.u8(0..3)));
    }

    /// Marks most last reads as killed, on any one of the operands that make them.
    fn with_kills(&mut self) -> String {
        let mut read_later = HashSet::new();
        let mut lines = std::mem::take(&mut self.lines);
        for line in lines.iter_mut().rev() {
            let mut pieces: Vec<String> = line.split('?').map(str::to_owned).collect();
            let mut order: Vec<usize> = (1..pieces.len()).collect();
            self.random.shuffle(&mut order);
            for piece in order {
                let number: String =
                    pieces[piece].chars().take_while(char::is_ascii_digit).collect();
                let is_killed = read_later.insert(number) && self.random.u8(0..4) > 0;
                pieces[piece].insert_str(0, if is_killed { "killed %" } else { "%" });
            }
            *line = format!("  {}\n", pieces.concat());
        }
        lines.concat()
    }

    fn define(&mut self, class: RegisterClass) -> String {
        self.classes.push(class);
        format!("%{}:{class}", self.classes.len() - 1)
    }

    /// The widest class of VGPRs, or else of AGPRs, that the operand takes.
    fn vector_class(&self, facts: OperandFacts) -> RegisterClass {
        let class = facts.class(HardwareMode::from(&self.subtarget)).expect("a register operand");
        let file =
            if class.allows(RegisterFile::Vgpr) { RegisterFile::Vgpr } else { RegisterFile::Agpr };
        let fits = |sub: &RegisterClass| {
            class.has_sub_class(*sub)
                && RegisterFile::ALL.iter().all(|&other| sub.allows(other) == (other == file))
                && (sub.bits() <= 32 || sub.alignment() >= self.pair_class().alignment())
        };
        RegisterClass::all().find(fits).expect("a class of vector registers")
    }

    fn pair_class(&self) -> RegisterClass {
        let is_aligned = self.subtarget.gpu.needs_aligned_tuples();
        if is_aligned { RegisterClass::VREG_64_ALIGN2 } else { RegisterClass::VREG_64 }
    }

    fn pick<Item: Copy>(&mut self, items: &[Item]) -> Item {
        items[self.random.usize(..items.len())]
    }
}
