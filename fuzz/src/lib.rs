//! What the targets of the readers share: all that the product does with a text once it is read.

use std::hint::black_box;

use libfuzzer_sys::Corpus;
use mirscope_input::{Form, Input};
use mirscope_mir::{Module, Severity};
use mirscope_report::comparison::{Comparison, Matching};
use mirscope_report::explorer::{Chains, Explorer, Waits};
use mirscope_report::test_run::{Detail, Request};
use mirscope_report::{Document, Options, Report};

/// Keeps a target to its own forms, so that its time is not spent on those of the others.
pub fn examine_as(forms: &[Form], bytes: &[u8]) -> Corpus {
    let input = mirscope_input::read_bytes(bytes.to_vec());
    if !forms.contains(&input.form) {
        return Corpus::Reject;
    }
    examine(input);
    Corpus::Keep
}

pub fn examine(input: Input) {
    let document = Document::new("fuzz", input);
    let options = Options { timeline: true, ..Options::default() };
    let report = Report { files: vec![document.summary_with(document.expected(), &options)] };
    black_box((report.to_text(), report.to_markdown()));
    explore(&document, &options);
    document.expected().iter().for_each(|expected| explore(&expected.document, &options));
    if document.is_test() {
        black_box(document.test(&Request { detail: Detail::Everything, ..Request::default() }));
    }
    let is_mir = document.form() == Form::Mir;
    print_and_reread(&document.into_module(), is_mir);
}

/// The pages of its first and last function, and their comparison.
fn explore(document: &Document, options: &Options) {
    let Some(last) = document.functions().len().checked_sub(1) else { return };
    let versions = [0, last].map(|index| document.analyze(index, options));
    for version in &versions[..=last.min(1)] {
        black_box(Explorer::new(version, document.diagnostics()));
        black_box((Chains::new(version), Waits::new(version)));
    }
    for matching in [Matching::Structure, Matching::Text] {
        black_box(Comparison::new(versions.each_ref(), matching, &[]));
    }
}

/// MIR that was read without an error comes back with as many blocks and instructions.
fn print_and_reread(module: &Module, is_mir: bool) {
    let reread = mirscope_mir::read(module.print());
    let outline = |module: &Module| -> Vec<_> {
        module.functions.iter().map(|it| (it.blocks().len(), it.instructions().len())).collect()
    };
    if is_mir && module.all_diagnostics().all(|it| it.severity != Severity::Error) {
        assert_eq!(outline(module), outline(&reread));
    }
}
