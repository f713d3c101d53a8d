//! Makes a function from text that is not a `.mir` file.

use std::sync::Arc;

use mirscope_amdgpu::PhysicalRegister;

use super::cursor::Cursor;
use super::reader::{FunctionReader, ListedSuccessor};
use super::target;
use crate::ir::IrModule;
use crate::{
    Block, BlockId, Function, Instruction, IrFunction, Severity, Source, Span, StackObject, Target,
};

/// Takes code in layout order, as lines of MIR or as finished instructions.
///
/// Spans are into `source`, and line numbers are those of the user's file. A form that has to
/// rewrite its lines makes a [`Source`] that has each of them on the line where it was.
pub struct Builder<'a> {
    pub(super) reader: FunctionReader<'a>,
    ir: Arc<IrModule>,
}

impl<'a> Builder<'a> {
    pub fn new(source: &'a Arc<Source>, name: &str, line: u32) -> Self {
        let mut reader = FunctionReader::new(source, line);
        reader.function.name = name.to_owned();
        Self { reader, ir: Arc::default() }
    }

    /// For its provenance, properties, `machineFunctionInfo` and added text.
    pub fn function_mut(&mut self) -> &mut Function {
        &mut self.reader.function
    }

    /// Gives the function what LLVM IR would: a triple, a calling convention and attributes.
    pub fn describe(&mut self, triple: Option<String>, function: IrFunction) {
        let mut ir = IrModule::default();
        ir.triple = triple;
        ir.functions.insert(self.reader.function.name.clone(), function);
        self.set_ir(Arc::new(ir));
    }

    pub fn set_ir(&mut self, ir: Arc<IrModule>) {
        self.ir = ir;
    }

    pub fn set_stack(&mut self, mut objects: Vec<StackObject>) {
        objects.sort_by_key(|object| object.slot);
        self.reader.function.stack = objects;
    }

    /// Adds a register in which the function gets an argument, and the number of its virtual copy.
    pub fn add_argument(&mut self, register: PhysicalRegister, copy: Option<u32>) {
        let copy = copy.map(|number| self.reader.numbered_virtual(number));
        self.reader.function.live_ins.push((register, copy));
    }

    /// Reads `text` as a line of a MIR body: a label, successors, live-ins or an instruction.
    pub fn read_line(&mut self, line: u32, text: Span) {
        self.reader.read_body_line(&mut Cursor::within(self.reader.text, text, line));
    }

    /// Starts the block that operands and successors know by `number`. `label` is not empty.
    pub fn start_block(&mut self, number: u32, line: u32, label: Span) {
        let function = &mut self.reader.function;
        function.block_by_number.entry(number).or_insert(BlockId(function.blocks.len() as u32));
        function.blocks.push(Block::new(number, line, label, function.instructions.len() as u32));
    }

    /// Adds to the successors that the current block's operands and fall-through imply.
    pub fn add_successor(&mut self, number: u32, line: u32) {
        let offset = self.reader.current_block(line).label.range().start;
        let from = self.reader.function.blocks.len() - 1;
        let successor = ListedSuccessor { from, number, probability: None, line, offset };
        self.reader.listed_successors.push(successor);
    }

    /// Adds an instruction that is shown as `text`.
    pub fn push(&mut self, mut instruction: Instruction, line: u32, text: Span) {
        self.reader.operand_count += instruction.operands.len();
        (instruction.line, instruction.span, instruction.edited) = (line, text, false);
        self.reader.current_block(line).instructions.end += 1;
        self.reader.function.instructions.push(instruction);
    }

    /// Adds a line that could not be read, with the error that says why.
    pub fn push_unread(&mut self, line: u32, text: Span, message: impl FnOnce() -> String) {
        self.push(Instruction { unread: true, ..Instruction::blank(line) }, line, text);
        self.report(Severity::Error, line, text.range().start, message);
    }

    /// `offset` is into the source, and gives the column.
    pub fn report(
        &mut self,
        severity: Severity,
        line: u32,
        offset: usize,
        message: impl FnOnce() -> String,
    ) {
        self.reader.report(severity, line, offset, message);
    }

    /// Whose code it is so far, going by its names and its triple.
    pub fn target(&self) -> Target {
        target::decide(std::slice::from_ref(&self.reader), self.ir.triple.as_deref())
    }

    /// A function whose provenance says that it is partial may name blocks, stack objects and
    /// registers that it does not define.
    pub fn finish(self, target: Target) -> Function {
        self.reader.finish(target, &self.ir)
    }
}
