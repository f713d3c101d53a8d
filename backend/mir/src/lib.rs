//! mirscope's function model, with a reader and a printer for LLVM Machine IR.
