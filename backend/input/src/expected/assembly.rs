//! Expected assembly: a whole function is read as any other, and a partial one pattern by pattern.

use std::sync::Arc;

use mirscope_amdgpu::{Gpu, Subtarget};
use mirscope_mir::{Builder, Function, Source, Span, Target};
use rustc_hash::FxHashMap;

use super::fill::sample;
use super::pattern::{self, Variables, shown};
use super::sections::{Line, Section};
use super::{Context, Listing, SPARSE};

pub(super) fn read(sections: &[Section], context: &Context) -> Vec<Function> {
    let mut whole = read_whole(sections, context);
    let (source, places) = Listing::of(sections, |section, line| {
        if whole.contains_key(&section.line) { String::new() } else { shown(&line.parts) }
    });
    let functions = sections.iter().zip(places).map(|(section, places)| {
        let mut function = whole
            .remove(&section.line)
            .unwrap_or_else(|| read_partial(section, &source, &places, context));
        context.mark(&mut function);
        function
    });
    functions.filter(|function| !function.instructions().is_empty()).collect()
}

/// The functions that are whole, by their first line.
fn read_whole(sections: &[Section], context: &Context) -> FxHashMap<u32, Function> {
    let is_exact = |line: &Line| line.parts.iter().all(|part| part.is_exact);
    let mut listing = Listing::default();
    if let Some(gpu) = context.gpu {
        listing.add(1, &format!(".amdgcn_target \"amdgcn-amd-amdhsa--{gpu}\""));
    }
    for section in sections
        .iter()
        .filter(|it| it.is_unbroken(context.is_generated, false) && it.lines.iter().all(is_exact))
    {
        listing.add(section.line, &format!("\"{}\":", section.name));
        for line in &section.lines {
            listing.add(line.number, &sample(&line.parts));
        }
    }
    let functions = crate::assembly::read(listing.text).into_iter().flat_map(|it| it.functions);
    functions
        .filter(|function| context.confirms(function))
        .map(|function| (function.line(), function))
        .collect()
}

fn read_partial(
    section: &Section,
    source: &Arc<Source>,
    places: &[Span],
    context: &Context,
) -> Function {
    let subtarget = Subtarget::new(context.gpu.unwrap_or(Gpu::GFX900), &context.run.features());
    let mut builder = Builder::new(source, &section.name, section.line);
    builder.function_mut().provenance_mut().partial = Some(SPARSE.to_owned());
    let mut variables = Variables::default();
    for (line, &span) in section.lines.iter().zip(places) {
        if source.slice(span).starts_with(['.', ';', 'B']) {
            continue;
        }
        pattern::push(&mut builder, &line.parts, (line.number, span), subtarget, &mut variables);
    }
    let mut function = builder.finish(Target::Amdgcn);
    function.forget_diagnostics();
    function
}
