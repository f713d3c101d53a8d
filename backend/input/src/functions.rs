//! The functions of one text.

use std::borrow::Cow;
use std::ops::Index;
use std::sync::Arc;

use mirscope_mir::{Diagnostic, Function, Limit, Module, Source};

use crate::Dump;

/// Not a slice, because a dump leaves a function unread until it is asked for.
pub struct Functions {
    module: Module,
    dump: Option<Dump>,
}

impl Functions {
    pub fn len(&self) -> usize {
        self.dump.as_ref().map_or(self.module.functions.len(), |dump| dump.printings().len())
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn get(&self, index: usize) -> Option<&Function> {
        (index < self.len()).then(|| &self[index])
    }

    pub fn first(&self) -> Option<&Function> {
        self.get(0)
    }

    /// This reads and keeps every printing of a dump. [`Self::peek`] does not.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Function> + Clone {
        (0..self.len()).map(|index| &self[index])
    }

    /// A function for one look, after which a dump's memory for it is free again.
    pub fn peek(&self, index: usize) -> Cow<'_, Function> {
        self.dump
            .as_ref()
            .map_or_else(|| Cow::Borrowed(&self[index]), |it| Cow::Owned(it.read(index)))
    }

    /// The earlier function of a dump that has the same code as this one.
    pub fn repeated(&self, index: usize) -> Option<usize> {
        self.dump.as_ref()?.printings()[index].repeats
    }

    /// Without reading the function.
    pub fn name(&self, index: usize) -> &str {
        match &self.dump {
            Some(dump) => &dump.histories()[dump.printings()[index].history].name,
            None => self[index].name(),
        }
    }

    /// Enough of them to tell the GPU by: all, or of a dump some first and last printings.
    pub fn sample(&self) -> Vec<&Function> {
        const MOST_HISTORIES: usize = 32;
        let Some(dump) = &self.dump else { return self.iter().collect() };
        let histories = dump.histories().iter().take(MOST_HISTORIES);
        let ends =
            histories.flat_map(|it| it.printings.first().into_iter().chain(it.printings.last()));
        ends.map(|index| &self[*index]).collect()
    }

    /// The text, and the diagnostics outside any function. That of a dump lists no functions.
    pub fn module(&self) -> &Module {
        &self.module
    }

    /// With all the functions, also those of a dump.
    pub fn into_module(mut self) -> Module {
        if let Some(dump) = &self.dump {
            self.module.functions = (0..self.len()).map(|index| dump.read(index)).collect();
        }
        self.module
    }

    /// A dump's printings have the same indices as its functions.
    pub fn dump(&self) -> Option<&Dump> {
        self.dump.as_ref()
    }

    pub(crate) fn add_diagnostic(&mut self, diagnostic: Diagnostic) {
        self.module.diagnostics.push(diagnostic);
    }

    pub(crate) fn new(module: Module) -> Self {
        Self { module, dump: None }
    }

    pub(crate) fn of_dump(text: String) -> Result<Self, Limit> {
        let source = Arc::new(Source::verbatim(text));
        let dump = Some(Dump::new(Arc::clone(&source))?);
        Ok(Self { module: Module::new(source, Vec::new(), Vec::new()), dump })
    }
}

impl Index<usize> for Functions {
    type Output = Function;

    fn index(&self, index: usize) -> &Function {
        self.dump
            .as_ref()
            .map_or_else(|| &self.module.functions[index], |dump| dump.function(index))
    }
}
