//! The state of reading one function.

use std::sync::Arc;

use mirscope_amdgpu::RegisterClass;
use rustc_hash::FxHashMap;

use super::target::{Stranger, StrangerKind};
use crate::{
    Bank, Constraint, Diagnostic, Diagnostics, Function, Limit, Operand, Severity, Source, Span,
    VirtualId, VirtualName, VirtualRegister,
};

pub(super) struct FunctionReader<'a> {
    pub text: &'a str,
    pub function: Function,
    pub diagnostics: Diagnostics,
    /// Names that AMDGPU does not have. They are errors only if the file turns out to be AMDGPU's.
    pub strangers: Vec<Stranger>,
    /// Each `successors:` entry, by block index, until all blocks are known.
    pub listed_successors: Vec<ListedSuccessor>,
    pub in_bundle: bool,
    /// Reused, so that each instruction's operands take one allocation of the right size.
    pub operands: Vec<Operand>,
    /// Those of all instructions so far.
    pub operand_count: usize,
    numbered: FxHashMap<u32, VirtualId>,
    named: FxHashMap<&'a str, VirtualId>,
}

pub(super) struct ListedSuccessor {
    pub from: usize,
    pub number: u32,
    pub probability: Option<u32>,
    pub line: u32,
    pub offset: usize,
}

impl<'a> FunctionReader<'a> {
    pub fn new(source: &'a Arc<Source>, line: u32) -> Self {
        Self {
            text: source.text(),
            function: Function::empty(Arc::clone(source), line),
            diagnostics: Diagnostics::default(),
            strangers: Vec::new(),
            listed_successors: Vec::new(),
            in_bundle: false,
            operands: Vec::new(),
            operand_count: 0,
            numbered: FxHashMap::default(),
            named: FxHashMap::default(),
        }
    }

    /// Once this fails, no more code is read, and the function ends up without any.
    #[inline]
    pub fn check_size(&self) -> Result<(), Limit> {
        Limit::INSTRUCTIONS.check(self.function.instructions.len())?;
        Limit::BLOCKS.check(self.function.blocks.len())?;
        Limit::REGISTERS.check(self.function.virtuals.len())?;
        Limit::OPERANDS.check(self.operand_count)
    }

    pub fn report(
        &mut self,
        severity: Severity,
        line: u32,
        offset: usize,
        message: impl FnOnce() -> String,
    ) {
        let source = &self.function.source;
        self.diagnostics.add(severity, |severity| {
            Diagnostic::new(severity, source.position(line, offset as u32), message())
        });
    }

    #[inline]
    pub fn numbered_virtual(&mut self, number: u32) -> VirtualId {
        let name = VirtualName::Numbered(number);
        let virtuals = &mut self.function.virtuals;
        // llc lists its registers in order, and then the number is the index.
        if virtuals.get(number as usize).is_some_and(|register| register.name == name) {
            return VirtualId(number);
        }
        let fresh = VirtualId(virtuals.len() as u32);
        let id = match self.numbered.get(&number) {
            Some(id) => return *id,
            None if fresh.0 == number => fresh,
            None => *self.numbered.entry(number).or_insert(fresh),
        };
        virtuals.push(VirtualRegister::new(name));
        let next = &mut self.function.next_virtual_number;
        *next = number.saturating_add(1).max(*next);
        id
    }

    pub fn named_virtual(&mut self, name: Span) -> VirtualId {
        *self.named.entry(&self.text[name.range()]).or_insert_with(|| {
            self.function.virtuals.push(VirtualRegister::new(VirtualName::Named(name)));
            VirtualId(self.function.virtuals.len() as u32 - 1)
        })
    }

    /// Reads the class or bank named at `name`.
    pub fn constraint(&mut self, name: Span, line: u32) -> Constraint {
        let text = self.function.text(name);
        known_constraint(text).unwrap_or_else(|| {
            self.strangers.push(Stranger { kind: StrangerKind::Class, name, line });
            Constraint::Foreign(name)
        })
    }
}

#[inline]
pub(super) fn known_constraint(name: &str) -> Option<Constraint> {
    RegisterClass::from_name(name)
        .map(Constraint::Class)
        .or_else(|| Bank::from_name(name).map(Constraint::Bank))
        .or_else(|| (name == "_").then_some(Constraint::Generic))
}
