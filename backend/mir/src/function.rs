//! The one model that every input form becomes.

use std::sync::Arc;

use mirscope_amdgpu::PhysicalRegister;
use rustc_hash::FxHashMap;

use crate::header::Header;
use crate::ir::IrModule;
use crate::{
    Block, BlockId, Constraint, Diagnostic, Instruction, IrFunction, Operand, Position, Provenance,
    Register, RegisterOperand, Source, SourceLocation, Span, StackObject, StackSlot, Target, Type,
    VirtualId, VirtualName, VirtualRegister,
};

/// A machine function. To edit its code, use [`Self::instruction_mut`], or [`Self::take_code`]
/// and then [`Self::set_code`].
#[derive(Clone, Debug)]
pub struct Function {
    pub(crate) name: String,
    pub(crate) line: u32,
    pub(crate) target: Target,
    pub(crate) provenance: Provenance,
    pub(crate) blocks: Vec<Block>,
    pub(crate) block_by_number: FxHashMap<u32, BlockId>,
    pub(crate) instructions: Vec<Instruction>,
    pub(crate) virtuals: Vec<VirtualRegister>,
    pub(crate) next_virtual_number: u32,
    pub(crate) stack: Vec<StackObject>,
    pub(crate) live_ins: Vec<(PhysicalRegister, Option<VirtualId>)>,
    pub(crate) header: Header,
    pub(crate) diagnostics: Vec<Diagnostic>,
    pub(crate) ir: Arc<IrModule>,
    pub(crate) source: Arc<Source>,
    /// From its first key to the end of its document.
    pub(crate) span: Span,
    /// The body's runs of blank and comment lines, with their newlines.
    pub(crate) trivia: Vec<Span>,
    pub(crate) body_indent: usize,
    /// Text that passes added. Its spans start at [`Source::MAX_BYTES`].
    added_text: String,
}

impl Function {
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The line on which it starts.
    pub fn line(&self) -> u32 {
        self.line
    }

    pub fn target(&self) -> Target {
        self.target
    }

    pub fn provenance(&self) -> &Provenance {
        &self.provenance
    }

    /// In layout order. The first is the entry.
    pub fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    pub fn block(&self, id: BlockId) -> &Block {
        &self.blocks[id.index()]
    }

    pub fn block_ids(
        &self,
    ) -> impl DoubleEndedIterator<Item = BlockId> + ExactSizeIterator + use<> {
        (0..self.blocks.len() as u32).map(BlockId)
    }

    /// The block that `%bb.{number}` refers to.
    pub fn block_numbered(&self, number: u32) -> Option<BlockId> {
        self.block_by_number.get(&number).copied()
    }

    /// The block that holds the instruction at `index`.
    pub fn block_of(&self, index: usize) -> BlockId {
        BlockId(self.blocks.partition_point(|block| block.instructions().end <= index) as u32)
    }

    /// Those of all blocks in layout order, with debug instructions and the members of bundles.
    pub fn instructions(&self) -> &[Instruction] {
        &self.instructions
    }

    pub fn instructions_of(&self, block: BlockId) -> &[Instruction] {
        &self.instructions[self.block(block).instructions()]
    }

    /// Those of the `registers:` table, used or not, and all others that the body names.
    pub fn virtuals(&self) -> &[VirtualRegister] {
        &self.virtuals
    }

    pub fn virtual_register(&self, id: VirtualId) -> &VirtualRegister {
        &self.virtuals[id.index()]
    }

    /// `%12` or `%name`.
    pub fn virtual_name(&self, id: VirtualId) -> String {
        match self.virtual_register(id).name {
            VirtualName::Numbered(number) => format!("%{number}"),
            VirtualName::Named(name) => format!("%{}", self.text(name)),
        }
    }

    /// The class or bank as MIR writes it.
    pub fn constraint_name(&self, id: VirtualId) -> Option<&str> {
        match self.virtual_register(id).constraint {
            Constraint::Class(class) => Some(class.name()),
            Constraint::Bank(bank) => Some(bank.name()),
            Constraint::Generic => Some("_"),
            Constraint::Foreign(name) => Some(self.text(name)),
            Constraint::Unknown => None,
        }
    }

    /// The size of the register, or of the part of it, that `operand` names.
    pub fn operand_bits(&self, operand: &RegisterOperand) -> Option<u32> {
        match (operand.sub_register, operand.register) {
            (Some(index), _) => Some(index.bits()),
            (None, Register::Virtual(id)) => self.virtual_register(id).bits(),
            (None, Register::Physical(register)) => Some(register.bits()),
            (None, Register::None | Register::Foreign) => None,
        }
    }

    /// Sorted by slot.
    pub fn stack(&self) -> &[StackObject] {
        &self.stack
    }

    pub fn stack_object(&self, slot: StackSlot) -> Option<&StackObject> {
        Some(&self.stack[self.stack.binary_search_by_key(&slot, |object| object.slot).ok()?])
    }

    /// The function's own `liveins:` table: each argument, and the virtual register it goes to.
    pub fn live_ins(&self) -> &[(PhysicalRegister, Option<VirtualId>)] {
        &self.live_ins
    }

    /// Whether the text promises that live-ins and flags are right.
    pub fn tracks_liveness(&self) -> bool {
        self.is_set("tracksRegLiveness")
    }

    /// What the file's LLVM IR says of this function, if it has IR.
    pub fn ir(&self) -> Option<&IrFunction> {
        self.ir.function(&self.name)
    }

    /// The target triple of the file's LLVM IR.
    pub fn triple(&self) -> Option<&str> {
        self.ir.triple.as_deref()
    }

    /// Whether no instruction names a virtual register.
    pub fn is_allocated(&self) -> bool {
        let code = self.instructions.iter().filter(|instruction| !instruction.is_debug());
        code.flat_map(Instruction::registers).all(|(_, operand)| operand.as_virtual().is_none())
    }

    pub fn source_location(&self, instruction: &Instruction) -> Option<SourceLocation<'_>> {
        if self.provenance.stage.is_some() && !instruction.debug_location.is_empty() {
            // A dump numbers its metadata anew each time, but spells the place out.
            let after = self.source.text().get(instruction.debug_location.range().end..)?;
            return crate::read::dump::commented_location(after);
        }
        self.ir.location(&self.source, self.text(instruction.debug_location))
    }

    /// What the reader had to say about this function's text.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    pub fn source(&self) -> &Arc<Source> {
        &self.source
    }

    pub fn text(&self, span: Span) -> &str {
        match (span.start as usize).checked_sub(Source::MAX_BYTES) {
            Some(start) => &self.added_text[start..start + span.range().len()],
            None => self.source.slice(span),
        }
    }

    /// The opcode as it was written, which may be another target's or an older release's.
    pub fn opcode_name(&self, instruction: &Instruction) -> &str {
        match instruction.opcode {
            Some(opcode) if instruction.name.is_empty() => opcode.name(),
            _ => self.text(instruction.name),
        }
    }

    /// Where `operand` stands in the source, or else where its instruction does.
    pub fn position(&self, instruction: &Instruction, operand: Option<&Operand>) -> Position {
        let own = |span: &Span| {
            !span.is_empty() && instruction.span.range().contains(&span.range().start)
        };
        let span = operand.map(|operand| operand.span).filter(own).unwrap_or(instruction.span);
        self.source.position(instruction.line, span.start)
    }

    /// The registers that a `CustomRegMask(...)` operand lists.
    pub fn preserved_by_custom_mask(
        &self,
        mask: &Operand,
    ) -> impl Iterator<Item = PhysicalRegister> {
        self.text(mask.span)
            .split([' ', ',', '(', ')', '$'])
            .filter_map(PhysicalRegister::from_name)
    }
}

/// Editing.
impl Function {
    pub fn provenance_mut(&mut self) -> &mut Provenance {
        &mut self.provenance
    }

    pub fn instruction_mut(&mut self, index: usize) -> &mut Instruction {
        &mut self.instructions[index]
    }

    pub fn block_mut(&mut self, id: BlockId) -> &mut Block {
        &mut self.blocks[id.index()]
    }

    /// Moves the instructions out, one list for each block, and leaves the blocks empty.
    pub fn take_code(&mut self) -> Vec<Vec<Instruction>> {
        let mut instructions = std::mem::take(&mut self.instructions).into_iter();
        let lengths =
            self.blocks.iter_mut().map(|block| std::mem::take(&mut block.instructions).len());
        lengths.map(|length| instructions.by_ref().take(length).collect()).collect()
    }

    /// Replaces the instructions, with one list for each block.
    pub fn set_code(&mut self, code: Vec<Vec<Instruction>>) {
        assert_eq!(code.len(), self.blocks.len(), "every block needs its instructions");
        self.instructions = Vec::with_capacity(code.iter().map(Vec::len).sum());
        for (block, instructions) in self.blocks.iter_mut().zip(code) {
            let start = self.instructions.len() as u32;
            self.instructions.extend(instructions);
            block.instructions = start..self.instructions.len() as u32;
        }
    }

    /// A new register, numbered after all the others.
    pub fn add_virtual(&mut self, constraint: Constraint) -> VirtualId {
        let mut register = VirtualRegister::new(VirtualName::Numbered(self.next_virtual_number));
        self.next_virtual_number = self.next_virtual_number.wrapping_add(1);
        register.constraint = constraint;
        self.virtuals.push(register);
        VirtualId(self.virtuals.len() as u32 - 1)
    }

    /// The caller sees to it that no other register has `name`.
    pub fn add_named_virtual(&mut self, name: &str, constraint: Constraint) -> VirtualId {
        let id = self.add_virtual(constraint);
        self.virtuals[id.index()].name = VirtualName::Named(self.add_text(name));
        id
    }

    /// For text that was never meant to be complete code.
    pub fn forget_diagnostics(&mut self) {
        self.diagnostics.clear();
    }

    pub fn constrain(&mut self, id: VirtualId, constraint: Constraint, ty: Option<Type>) {
        let register = &mut self.virtuals[id.index()];
        register.changed |= (register.constraint, register.ty) != (constraint, ty);
        (register.constraint, register.ty) = (constraint, ty);
    }

    /// Forgets all virtual registers, once no instruction names any.
    pub fn clear_virtuals(&mut self) {
        self.virtuals.clear();
        self.set_property("registers", "[]");
        if !self.live_ins.is_empty() {
            self.set_property("liveins", "[]");
        }
        for index in 0..self.live_ins.len() {
            self.live_ins[index].1 = None;
            let entry = format!("{{ reg: '${}', virtual-reg: '' }}", self.live_ins[index].0);
            self.append_to_list("liveins", &entry);
        }
    }

    pub fn add_spill_slot(&mut self, bytes: u64, alignment: u64, holds_sgprs: bool) -> StackSlot {
        let place = self.stack.partition_point(|object| !object.slot.fixed);
        let id = self.stack[..place].last().map_or(0, |last| last.slot.id.wrapping_add(1));
        let slot = StackSlot { fixed: false, id };
        self.stack
            .insert(place, StackObject { slot, bytes, alignment, is_spill: true, holds_sgprs });
        let stack_id = if holds_sgprs { "sgpr-spill" } else { "default" };
        let entry = format!(
            "{{ id: {id}, type: spill-slot, size: {bytes}, alignment: {alignment}, stack-id: {stack_id} }}"
        );
        self.append_to_list("stack", &entry);
        slot
    }

    /// Stores text for an operand or for memory operands that a pass makes.
    pub fn add_text(&mut self, text: &str) -> Span {
        let start = Source::MAX_BYTES + self.added_text.len();
        self.added_text.push_str(text);
        Span::new(start, start + text.len())
    }

    pub(crate) fn empty(source: Arc<Source>, line: u32) -> Self {
        Self {
            name: String::new(),
            line,
            target: Target::Unstated,
            provenance: Provenance::default(),
            blocks: Vec::new(),
            block_by_number: FxHashMap::default(),
            instructions: Vec::new(),
            virtuals: Vec::new(),
            next_virtual_number: 0,
            stack: Vec::new(),
            live_ins: Vec::new(),
            header: Header::default(),
            diagnostics: Vec::new(),
            ir: Arc::default(),
            source,
            span: Span::EMPTY,
            trivia: Vec::new(),
            body_indent: 2,
            added_text: String::new(),
        }
    }
}
