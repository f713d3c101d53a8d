//! An upload, read and ready to analyse.

use axum::body::Bytes;
use mirscope_mir::Function;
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
    /// What the uploader said of the GPU.
    pub target: Target,
    /// For what passes made.
    pub origin: Option<Origin>,
}

/// One function of an upload.
#[derive(Clone, Copy)]
pub struct FunctionRef<'a> {
    /// The position of its file in the upload.
    pub file: usize,
    pub document: &'a Document,
    pub function: &'a Function,
}

impl Upload {
    pub(super) fn read(files: &[NewFile], target: Target) -> Upload {
        let read = |file: &NewFile| document::read(&file.name, file.bytes.to_vec());
        Upload { documents: files.par_iter().map(read).collect(), target, origin: None }
    }

    /// Those of all files in order. A function's place here is its index in links.
    pub fn functions(&self) -> impl Iterator<Item = FunctionRef<'_>> {
        self.documents.iter().enumerate().flat_map(|(file, document)| {
            document.functions().iter().map(move |function| FunctionRef {
                file,
                document,
                function,
            })
        })
    }

    pub fn function_count(&self) -> usize {
        self.documents.iter().map(|document| document.functions().len()).sum()
    }

    pub fn function(&self, index: usize) -> Result<FunctionRef<'_>> {
        self.functions().nth(index).ok_or_else(|| {
            let last = self.function_count().saturating_sub(1);
            Error::NotFound(format!("This upload's functions are numbered 0 to {last}."))
        })
    }

    pub fn report(&self, options: &Options) -> Report {
        Report { files: self.documents.par_iter().map(|it| it.summary(options)).collect() }
    }

    pub(super) fn require_something_readable(&self) -> Result<()> {
        const MOST_LISTED: usize = 10;
        let causes: Option<Vec<_>> = self.documents.iter().map(document::why_unreadable).collect();
        match causes {
            Some(causes) => {
                Err(Error::Unusable(causes[..causes.len().min(MOST_LISTED)].join("\n")))
            }
            None => Ok(()),
        }
    }

    pub(super) fn memory_estimate(&self) -> usize {
        let text = self.documents.iter().map(|it| it.module().source.text().len());
        let functions = self.functions().map(|FunctionRef { function, .. }| {
            let operands = function.instructions().iter().map(|it| size_of_val(it.operands()));
            size_of::<Function>()
                + size_of_val(function.blocks())
                + size_of_val(function.virtuals())
                + size_of_val(function.instructions())
                + operands.sum::<usize>()
        });
        let remarks = self.origin.iter().flat_map(|origin| &origin.remarks);
        text.chain(functions).chain(remarks.map(|it| size_of_val(it) + it.message.len())).sum()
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
