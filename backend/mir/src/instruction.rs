//! One machine instruction.

use bitflags::bitflags;
use mirscope_amdgpu::{Opcode, OpcodeFlags, OperandName};

use crate::{Operand, RegisterFlags, RegisterOperand, Span};

/// Every method that takes `&mut self` makes the printer write the instruction anew, in place of
/// repeating its source line.
#[derive(Clone, Debug)]
pub struct Instruction {
    pub(crate) opcode: Option<Opcode>,
    /// The opcode as it was written. Empty once a pass has set another.
    pub(crate) name: Span,
    pub(crate) operands: Vec<Operand>,
    pub(crate) flags: InstructionFlags,
    /// What stands between the operands and the debug location, such as `pre-instr-symbol`.
    pub(crate) annotations: Span,
    pub(crate) debug_location: Span,
    pub(crate) memory: Span,
    pub(crate) span: Span,
    pub(crate) line: u32,
    pub(crate) edited: bool,
    pub(crate) bundled: bool,
    pub(crate) unread: bool,
}

bitflags! {
    /// The words before an opcode. Each flag's name is its word, in LLVM's order of printing.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct InstructionFlags: u32 {
        const FRAME_SETUP = 1 << 0;
        const FRAME_DESTROY = 1 << 1;
        const NNAN = 1 << 2;
        const NINF = 1 << 3;
        const NSZ = 1 << 4;
        const ARCP = 1 << 5;
        const CONTRACT = 1 << 6;
        const AFN = 1 << 7;
        const REASSOC = 1 << 8;
        const NUW = 1 << 9;
        const NSW = 1 << 10;
        const EXACT = 1 << 11;
        const NOFPEXCEPT = 1 << 12;
        const NOMERGE = 1 << 13;
        const UNPREDICTABLE = 1 << 14;
        const NOCONVERGENT = 1 << 15;
        const NNEG = 1 << 16;
        const DISJOINT = 1 << 17;
        const NUSW = 1 << 18;
        const SAMESIGN = 1 << 19;
        const INBOUNDS = 1 << 20;
    }
}

impl InstructionFlags {
    /// MIR's words, in the order of the bits.
    const WORDS: [&str; 21] = [
        "frame-setup",
        "frame-destroy",
        "nnan",
        "ninf",
        "nsz",
        "arcp",
        "contract",
        "afn",
        "reassoc",
        "nuw",
        "nsw",
        "exact",
        "nofpexcept",
        "nomerge",
        "unpredictable",
        "noconvergent",
        "nneg",
        "disjoint",
        "nusw",
        "samesign",
        "inbounds",
    ];

    pub(crate) fn from_word(word: &str) -> Option<Self> {
        Self::from_bits(1 << Self::WORDS.iter().position(|known| *known == word)?)
    }

    pub(crate) fn words(self) -> impl Iterator<Item = &'static str> {
        self.iter().map(|flag| Self::WORDS[flag.bits().trailing_zeros() as usize])
    }
}

impl Instruction {
    /// Adds what the opcode implies and `operands` lacks: implicit operands, ties, early-clobbers.
    pub fn new(opcode: Opcode, operands: impl IntoIterator<Item = Operand>) -> Self {
        let mut instruction = Self::blank(0);
        instruction.opcode = Some(opcode);
        instruction.operands = operands.into_iter().collect();
        instruction.edited = true;
        instruction.apply_operand_constraints();
        instruction.add_missing_implicit_operands(RegisterFlags::IMPLICIT | RegisterFlags::DEF);
        instruction
    }

    /// Takes the line and the debug location of the instruction that this one is made for.
    pub fn at(mut self, origin: &Self) -> Self {
        self.line = origin.line;
        self.debug_location = origin.debug_location;
        self.span = Span { start: origin.span.start, end: origin.span.start };
        self
    }

    /// `None` for an opcode of another target, or one that LLVM 22 no longer has.
    pub fn opcode(&self) -> Option<Opcode> {
        self.opcode
    }

    pub fn is(&self, opcode: Opcode) -> bool {
        self.opcode == Some(opcode)
    }

    /// Whether the opcode is known and has any of `flags`.
    pub fn has(&self, flags: OpcodeFlags) -> bool {
        self.opcode.is_some_and(|opcode| opcode.has(flags))
    }

    pub fn is_phi(&self) -> bool {
        matches!(self.opcode, Some(Opcode::PHI | Opcode::G_PHI))
    }

    /// A `DBG_*` instruction, which has no effect on the code.
    pub fn is_debug(&self) -> bool {
        use Opcode as O;
        matches!(
            self.opcode,
            Some(O::DBG_VALUE | O::DBG_VALUE_LIST | O::DBG_INSTR_REF | O::DBG_PHI | O::DBG_LABEL)
        )
    }

    /// It stands between the braces of a bundle, which the instruction before the braces heads.
    pub fn is_bundled(&self) -> bool {
        self.bundled
    }

    /// Its line has an error. The operands are those that came before the error.
    pub fn is_unread(&self) -> bool {
        self.unread
    }

    /// Whether its source line no longer says what it is.
    pub fn is_edited(&self) -> bool {
        self.edited
    }

    /// The line that it was read from or made for, or 0.
    pub fn line(&self) -> u32 {
        self.line
    }

    /// Its text in the source. Empty if a pass made it.
    pub fn span(&self) -> Span {
        self.span
    }

    /// Its opcode's text in the source. Empty if a pass set the opcode.
    pub fn opcode_span(&self) -> Span {
        self.name
    }

    /// All of them in LLVM's order: explicit defs, other explicit operands, implicit operands.
    pub fn operands(&self) -> &[Operand] {
        &self.operands
    }

    pub fn explicit_operands(&self) -> &[Operand] {
        let implicit = self.operands.iter().rev().take_while(|operand| operand.is_implicit());
        &self.operands[..self.operands.len() - implicit.count()]
    }

    pub fn named_operand(&self, name: OperandName) -> Option<&Operand> {
        // In a line that is cut short, an implicit operand comes to stand in its place.
        self.operands.get(self.opcode?.operand_index(name)?).filter(|it| !it.is_implicit())
    }

    /// The register operands, each with its index among all operands.
    pub fn registers(&self) -> impl Iterator<Item = (usize, &RegisterOperand)> {
        let operands = self.operands.iter().enumerate();
        operands.filter_map(|(index, operand)| Some((index, operand.as_register()?)))
    }

    pub fn flags(&self) -> InstructionFlags {
        self.flags
    }

    /// The text after `::`.
    pub fn memory_operands(&self) -> Span {
        self.memory
    }

    pub fn operands_mut(&mut self) -> &mut Vec<Operand> {
        self.edited = true;
        &mut self.operands
    }

    /// Keeps the operands, and gives them the ties and early-clobbers of the new opcode.
    pub fn set_opcode(&mut self, opcode: Opcode) {
        self.opcode = Some(opcode);
        self.name = Span::EMPTY;
        for register in self.operands_mut().iter_mut().filter_map(Operand::as_register_mut) {
            if !register.is_implicit() {
                register.tied_to = None;
                register.flags.remove(RegisterFlags::EARLY_CLOBBER);
            }
        }
        self.apply_operand_constraints();
    }

    pub fn set_flags(&mut self, flags: InstructionFlags) {
        self.edited = true;
        self.flags = flags;
    }

    /// `text` comes from another instruction or from [`crate::Function::add_text`].
    pub fn set_memory_operands(&mut self, text: Span) {
        self.edited = true;
        self.memory = text;
    }

    /// `text` is a `!DILocation(...)` from [`crate::Function::add_text`].
    pub fn set_debug_location(&mut self, text: Span) {
        self.edited = true;
        self.debug_location = text;
    }

    pub fn set_bundled(&mut self, bundled: bool) {
        self.edited = true;
        self.bundled = bundled;
    }

    pub(crate) fn blank(line: u32) -> Self {
        Self {
            opcode: None,
            name: Span::EMPTY,
            operands: Vec::new(),
            flags: InstructionFlags::empty(),
            annotations: Span::EMPTY,
            debug_location: Span::EMPTY,
            memory: Span::EMPTY,
            span: Span::EMPTY,
            line,
            edited: false,
            bundled: false,
            unread: false,
        }
    }

    /// Ties the use at index `tied_use` to the def at index `def`, if that is what they are.
    pub(crate) fn tie(&mut self, def: usize, tied_use: usize) -> bool {
        let Ok([first, second]) = self.operands.get_disjoint_mut([def, tied_use]) else {
            return false;
        };
        match (first.as_register_mut(), second.as_register_mut()) {
            (Some(first), Some(second)) if first.is_def() && !second.is_def() => {
                first.tied_to = u16::try_from(tied_use).ok();
                second.tied_to = u16::try_from(def).ok();
                true
            }
            _ => false,
        }
    }

    /// MIR leaves out the ties that the opcode implies, and may leave out its early-clobbers.
    pub(crate) fn apply_operand_constraints(&mut self) {
        let Some(opcode) = self.opcode else { return };
        // Another release's operand list would put the constraints on the wrong operands.
        if self.explicit_operands().len() != opcode.operands().len() {
            return;
        }
        for (index, facts) in opcode.operands().iter().enumerate() {
            if let Some(def) = facts.tied_to() {
                self.tie(def, index);
            }
            if facts.is_early_clobber()
                && let Some(register) = self.operands[index].as_register_mut()
            {
                register.flags |= RegisterFlags::EARLY_CLOBBER;
            }
        }
    }

    /// An operand stands for an implicit one if it agrees in the flags of `compared`.
    pub(crate) fn add_missing_implicit_operands(&mut self, compared: RegisterFlags) {
        let Some(opcode) = self.opcode else { return };
        let defs = (opcode.implicit_defs(), RegisterFlags::IMPLICIT | RegisterFlags::DEF);
        for (registers, flags) in [defs, (opcode.implicit_uses(), RegisterFlags::IMPLICIT)] {
            for &register in registers {
                // Overlap is enough: wave32 code has `$vcc_lo` where the opcode says `$vcc`.
                let is_present =
                    self.operands.iter().rev().filter_map(Operand::as_register).any(|found| {
                        found.flags & compared == flags & compared
                            && found.as_physical().is_some_and(|found| found.overlaps(register))
                    });
                if !is_present {
                    self.operands_mut().push(Operand::register(register, flags));
                }
            }
        }
    }
}
