//! The functions of one text.

use std::ops::Index;

use mirscope_mir::{Function, Module};

/// Not a slice, so that a form can leave a function unread until it is asked for.
pub struct Functions {
    module: Module,
}

impl Functions {
    pub fn len(&self) -> usize {
        self.module.functions.len()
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

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Function> + Clone {
        (0..self.len()).map(|index| &self[index])
    }

    pub fn module(&self) -> &Module {
        &self.module
    }

    pub fn into_module(self) -> Module {
        self.module
    }

    pub(crate) fn new(module: Module) -> Self {
        Self { module }
    }
}

impl Index<usize> for Functions {
    type Output = Function;

    fn index(&self, index: usize) -> &Function {
        &self.module.functions[index]
    }
}
