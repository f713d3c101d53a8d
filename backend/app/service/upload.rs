//! An upload, read and ready to analyse.

use axum::body::Bytes;
use mirscope_mir::Function;
use mirscope_report::builds::{Build, Measured};
use mirscope_report::{Document, FunctionAnalysis, GpuChoice, Options, Report};
use rayon::prelude::*;

use super::Origin;
use crate::document;
use crate::error::{Error, Result};
use crate::target::Target;

pub struct NewFile {
    pub name: String,
    pub bytes: Bytes,
}

pub struct Upload {
    pub documents: Vec<Document>,
    /// The files of its folders and archives that have no code, though some should have.
    pub strays: Vec<Measured>,
    /// Whether each document is the uploaded file of the same position.
    pub is_as_sent: bool,
    /// What the uploader said of the GPU.
    pub target: Target,
    /// For what passes made.
    pub origin: Option<Origin>,
}

/// One function of an upload.
#[derive(Clone, Copy)]
pub struct FunctionRef<'a> {
    /// The position of its document in the upload.
    pub file: usize,
    pub document: &'a Document,
    pub function: &'a Function,
}

/// Where a function stands that is one printing of a dump.
#[derive(Clone, Copy)]
pub struct PlaceInDump {
    pub document: usize,
    /// The index of the document's first function.
    pub first_function: usize,
    pub history: usize,
    /// The index of the function's printing before this one.
    pub previous: Option<usize>,
}

impl Upload {
    /// The name of each function with its document. Its place here is its index in links.
    pub fn function_names(&self) -> impl Iterator<Item = (&str, &Document)> {
        self.documents.iter().flat_map(|document| {
            let functions = document.functions();
            (0..functions.len()).map(move |index| (functions.name(index), document))
        })
    }

    /// Each document, with the index of its first function.
    pub fn numbered_documents(&self) -> impl Iterator<Item = (usize, &Document)> {
        self.documents.iter().scan(0, |next, document| {
            Some((std::mem::replace(next, *next + document.functions().len()), document))
        })
    }

    pub fn function_count(&self) -> usize {
        self.documents.iter().map(|document| document.functions().len()).sum()
    }

    /// The functions that tests expect are numbered after all those of the files.
    pub fn function(&self, index: usize) -> Result<FunctionRef<'_>> {
        let found = self.numbered_documents().enumerate().find_map(|(file, (first, document))| {
            let function = document.functions().get(index.checked_sub(first)?)?;
            Some(FunctionRef { file, document, function })
        });
        found.or_else(|| self.expected_function(index)).ok_or_else(|| {
            let last = self.function_count().saturating_sub(1);
            Error::NotFound(format!("This upload's functions are numbered 0 to {last}."))
        })
    }

    fn expected_function(&self, index: usize) -> Option<FunctionRef<'_>> {
        let mut place = index.checked_sub(self.function_count())?;
        self.documents.iter().enumerate().find_map(|(file, test)| {
            let found = test.expected_function(place);
            place = place.saturating_sub(test.expected_count());
            found.map(|(document, function)| FunctionRef { file, document, function })
        })
    }

    pub fn place_in_dump(&self, index: usize) -> Result<PlaceInDump> {
        let mut documents = self.numbered_documents().enumerate();
        let found = documents.find_map(|(position, (first_function, document))| {
            let (dump, printing) =
                (document.functions().dump()?, index.checked_sub(first_function)?);
            let history = dump.printings().get(printing)?.history;
            let earlier = dump.histories()[history].printings.iter().rfind(|it| **it < printing);
            let previous = earlier.map(|earlier| first_function + earlier);
            Some(PlaceInDump { document: position, first_function, history, previous })
        });
        found.ok_or_else(|| Error::NotFound(format!("Function {index} is not from a pass dump.")))
    }

    pub fn build(&self) -> Build {
        let mut build = Build::of(&self.documents, &self.target.options());
        build.unread.extend(self.strays.iter().cloned().collect::<Build>().unread);
        build
    }

    pub fn report(&self, options: &Options) -> Report {
        Report { files: self.documents.par_iter().map(|it| it.summary(options)).collect() }
    }

    pub(super) fn require_something_readable(&self) -> Result<()> {
        const MOST_LISTED: usize = 10;
        let causes: Option<Vec<_>> = self.documents.iter().map(document::why_unreadable).collect();
        match causes.filter(|_| self.documents.iter().all(|it| it.expected().is_empty())) {
            Some(causes) => {
                Err(Error::Unusable(causes[..causes.len().min(MOST_LISTED)].join("\n")))
            }
            None => Ok(()),
        }
    }

    pub fn text_bytes(&self) -> usize {
        self.documents.iter().map(|it| it.module().source.text().len()).sum()
    }

    pub(super) fn memory_estimate(&self) -> usize {
        // The printings of a dump that are looked at take about as much as its text.
        // What a test expects takes a few times as much.
        let copies = |document: &Document| match document.functions().dump() {
            Some(_) => 2,
            None if document.is_test() => 8,
            None => 1,
        };
        let text = self.documents.iter().map(|it| it.module().source.text().len() * copies(it));
        let functions =
            self.documents.iter().flat_map(|it| &it.module().functions).map(|function| {
                let operands = function.instructions().iter().map(|it| size_of_val(it.operands()));
                size_of::<Function>()
                    + size_of_val(function.blocks())
                    + size_of_val(function.virtuals())
                    + size_of_val(function.instructions())
                    + operands.sum::<usize>()
            });
        let remarks = self.origin.iter().flat_map(|origin| &origin.remarks);
        let allocation = self.origin.iter().flat_map(|origin| &origin.allocation);
        let placement = allocation.map(|it| it.placement.memory_estimate());
        text.chain(functions)
            .chain(placement)
            .chain(remarks.map(|it| size_of_val(it) + it.message.len()))
            .sum()
    }
}

impl<'a> FunctionRef<'a> {
    pub fn analyze(self, options: &Options) -> FunctionAnalysis<'a> {
        self.document.analyze_function(self.function, options)
    }

    /// `None` for code that is not AMDGPU's.
    pub fn gpu(self, options: &Options) -> Option<GpuChoice> {
        Some(self.document.gpu_target(self.function, options)?.choice)
    }
}
