//! mirscope's function model, with a reader and a printer for LLVM Machine IR.
//!
//! [`read`] never gives up: it returns what it understood, plus diagnostics. The model keeps its
//! source text, so [`Module::print`] repeats every line that no pass touched.

mod assemble;
mod block;
mod diagnostic;
mod function;
mod header;
mod instruction;
mod ir;
mod limit;
mod module;
mod operand;
mod print;
mod provenance;
mod read;
mod source;
mod stack;
mod virtual_register;

pub use assemble::{Statement, Symbols, assemble};
pub use block::{Block, BlockId, LiveIn, Successor};
pub use diagnostic::{Diagnostic, Diagnostics, Position, Related, Severity};
pub use function::Function;
pub use instruction::{Instruction, InstructionFlags};
pub use ir::{IrFunction, IrModule, SourceLine, SourceLocation};
pub use limit::Limit;
pub use module::{Module, Target};
pub use operand::{Operand, OperandKind, Register, RegisterFlags, RegisterOperand};
pub use provenance::Provenance;
pub use read::{Builder, read, read_body};
pub use source::{Source, Span};
pub use stack::{SpillAccess, StackObject, StackSlot};
pub use virtual_register::{Bank, Constraint, Type, VirtualId, VirtualName, VirtualRegister};
