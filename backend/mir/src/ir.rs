//! What a file's embedded LLVM IR says about its machine functions.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use crate::source::leading_number;
use crate::{Source, Span};

/// The triple and the functions of a stretch of LLVM IR.
#[derive(Debug, Default)]
pub struct IrModule {
    pub(crate) span: Span,
    pub(crate) triple: Option<String>,
    pub(crate) functions: FxHashMap<String, IrFunction>,
    /// The text of each `!N = ...`. Only the explorer asks for source lines, so this waits.
    metadata: OnceLock<FxHashMap<u32, Span>>,
}

#[derive(Clone, Debug, Default)]
pub struct IrFunction {
    /// Such as `amdgpu_kernel`. `None` is the default convention of callable functions.
    pub calling_convention: Option<String>,
    /// The string attributes, such as `"amdgpu-waves-per-eu"="2"`. A bare key has an empty value.
    pub attributes: Arc<[(String, String)]>,
    /// It uses LDS whose size is given at launch.
    pub has_dynamic_lds: bool,
}

/// Where an instruction comes from, according to the debug info.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SourceLocation<'a> {
    pub innermost: SourceLine<'a>,
    /// For inlined code, the call in the function itself.
    pub inlined_at: Option<SourceLine<'a>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SourceLine<'a> {
    pub file: Option<&'a str>,
    pub line: u32,
    /// 0 if the debug info has none.
    pub column: u32,
}

impl IrFunction {
    pub fn attribute(&self, key: &str) -> Option<&str> {
        let found = self.attributes.iter().rev().find(|(known, _)| known == key);
        found.map(|(_, value)| value.as_str())
    }
}

/// Damaged metadata can refer to itself.
const LONGEST_CHAIN: usize = 64;

impl IrModule {
    pub fn triple(&self) -> Option<&str> {
        self.triple.as_deref()
    }

    pub fn function(&self, name: &str) -> Option<&IrFunction> {
        self.functions.get(name)
    }

    /// `reference` is `!12` or a `!DILocation(...)` in place.
    pub(crate) fn location<'a>(
        &self,
        source: &'a Source,
        reference: &'a str,
    ) -> Option<SourceLocation<'a>> {
        if reference.is_empty() {
            return None;
        }
        let node = self.node(source, reference)?;
        let outermost = self.chain(source, node, "inlinedAt: ").skip(1).last();
        Some(SourceLocation {
            innermost: self.source_line(source, node)?,
            inlined_at: outermost.and_then(|call| self.source_line(source, call)),
        })
    }

    fn source_line<'a>(&self, source: &'a Source, location: &'a str) -> Option<SourceLine<'a>> {
        let number = |name| field(location, name).and_then(leading_number);
        let file = self
            .chain(source, location, "scope: ")
            .skip(1)
            .find_map(|scope| self.node(source, field(scope, "file: ")?))
            .and_then(|file| field(file, "filename: \"")?.split('"').next());
        // Line 0 marks code that belongs to no line.
        let line = number("line: ").filter(|line| *line != 0)?;
        Some(SourceLine { file, line, column: number("column: ").unwrap_or(0) })
    }

    /// `start`, then the nodes that following the field `link` leads to.
    fn chain<'a>(
        &self,
        source: &'a Source,
        start: &'a str,
        link: &str,
    ) -> impl Iterator<Item = &'a str> {
        std::iter::successors(Some(start), move |node| self.node(source, field(node, link)?))
            .take(LONGEST_CHAIN)
    }

    fn node<'a>(&self, source: &'a Source, reference: &'a str) -> Option<&'a str> {
        let Some(number) = leading_number(reference.strip_prefix('!')?) else {
            return Some(reference);
        };
        let metadata = self.metadata.get_or_init(|| {
            let mut start = self.span.start as usize;
            let lines = source.slice(self.span).split_inclusive('\n');
            lines
                .filter_map(|line| {
                    start += line.len();
                    let number = leading_number(line.trim_start().strip_prefix('!')?)?;
                    Some((number, Span::new(start - line.len(), start)))
                })
                .collect()
        });
        Some(source.slice(*metadata.get(&number)?))
    }
}

/// The text from the value of a node's field on.
fn field<'a>(node: &'a str, name: &str) -> Option<&'a str> {
    node.split_once(name).map(|(_, value)| value)
}
