//! From a file's bytes to what the analyses take.

use std::collections::HashSet;

use mirscope_amdgpu::Gpu;
use mirscope_input::bundle::{self, Member};
use mirscope_input::{Compilation, Form, Input};
use mirscope_report::Document;
use rayon::prelude::*;

use crate::llc::Compiled;

/// Each takes up to the time limit of llc, and an archive can have thousands.
const MOST_COMPILED: usize = 32;

/// Compiles LLVM IR to at most so many bytes. It gives `None` for IR that it has no output for.
pub type Compiler<'a> = &'a mut dyn FnMut(&str, &Compilation, u64) -> Option<Compiled>;

#[derive(Default)]
pub struct Opening<'a> {
    pub limits: bundle::Limits,
    /// For LLVM IR, in place of the one that it names.
    pub gpu: Option<Gpu>,
    pub compiler: Option<Compiler<'a>>,
}

/// What `finish` makes of each document in `files`, in order. Archives are unpacked, and LLVM IR
/// is compiled if there is a compiler.
pub fn open<T: Send>(
    files: Vec<Member>,
    opening: Opening,
    finish: impl Fn(Document) -> T + Sync,
) -> Vec<Opened<T>> {
    open_unpacked(bundle::unpack(files, opening.limits), opening, finish)
}

/// What was made of one document.
pub struct Opened<T> {
    pub value: T,
    /// It lay in a folder or an archive, and is nothing that mirscope reads.
    pub is_stray: bool,
    container: Option<String>,
}

/// Like [`open`], for files that are unpacked already.
pub fn open_unpacked<T: Send>(
    members: Vec<Member>,
    mut opening: Opening,
    finish: impl Fn(Document) -> T + Sync,
) -> Vec<Opened<T>> {
    let compiles = opening.compiler.is_some();
    let read = |mut member: Member| {
        let container = member.container.take();
        let (name, input) = member.read();
        let is_stray = container.is_some() && input.is_stray();
        let value = match input.form == Form::LlvmIr && compiles {
            true => Read::Ir(name, Box::new(input)),
            false => Read::Finished(finish(Document::new(&name, input))),
        };
        Opened { value, is_stray, container }
    };
    // Starting threads costs more than one file gains.
    let read: Vec<_> = match members.len() {
        1 => members.into_iter().map(read).collect(),
        _ => members.into_par_iter().map(read).collect(),
    };

    let (mut finished, mut compiled) = (Vec::new(), 0);
    for Opened { value, is_stray, container } in read {
        let mut add =
            |value| finished.push(Opened { value, is_stray, container: container.clone() });
        match value {
            Read::Finished(value) => add(value),
            Read::Ir(name, input) => {
                compiled += 1;
                compile(&name, *input, &mut opening, compiled)
                    .into_iter()
                    .map(&finish)
                    .for_each(add);
            }
        }
    }
    finished
}

/// Those to show, and those to pass over. Strays are shown where their folder or archive has
/// nothing else, to say why.
pub fn set_strays_aside<T>(opened: Vec<Opened<T>>) -> (Vec<T>, Vec<T>) {
    let useful = opened.iter().filter(|it| !it.is_stray);
    let fruitful: HashSet<_> = useful.map(|it| it.container.clone()).collect();
    let (mut shown, mut aside) = (Vec::new(), Vec::new());
    for Opened { value, is_stray, container } in opened {
        if is_stray && fruitful.contains(&container) { &mut aside } else { &mut shown }.push(value);
    }
    (shown, aside)
}

/// One file, which may be compressed. Of an archive, its first document.
pub fn read(name: &str, bytes: Vec<u8>) -> Document {
    let file = Member::new(name.to_owned(), Ok(bytes));
    let (shown, _) = set_strays_aside(open(vec![file], Opening::default(), |document| document));
    shown.into_iter().next().unwrap_or_else(|| Document::read(name, String::new()))
}

enum Read<T> {
    Finished(T),
    Ir(String, Box<Input>),
}

/// The file itself if it is a test or llc failed, then its passes and its assembly. It is the `ordinal`th to be
/// compiled, and what llc writes is taken from the bytes that `opening` allows.
fn compile(name: &str, input: Input, opening: &mut Opening, ordinal: usize) -> Vec<Document> {
    let (ir, launch) = (input.llvm_ir().unwrap_or_default(), input.launch);
    let mut compilation = Compilation::of(ir);
    compilation.gpu = opening.gpu.or(compilation.gpu).or(launch.gpu);
    let compiled = match (compilation.gpu, &mut opening.compiler) {
        (None, _) => Some(Compiled::failed(
            "This LLVM IR names no GPU to compile for. Choose one with --mcpu or ?mcpu=.".into(),
        )),
        _ if ordinal > MOST_COMPILED => Some(Compiled::failed(format!(
            "llc is run on at most {MOST_COMPILED} files at a time."
        ))),
        (_, compiler) => {
            compiler.as_mut().and_then(|it| it(ir, &compilation, opening.limits.bytes))
        }
    };
    let Some(compiled) = compiled else { return vec![Document::new(name, input)] };
    let size = compiled.log.len() + compiled.assembly.as_ref().map_or(0, Vec::len);
    opening.limits.bytes = opening.limits.bytes.saturating_sub(size as u64);

    let mut log = mirscope_input::read_bytes(compiled.log);
    if !compilation.ignored.is_empty() {
        log.add_note(format!("llc ran without {}.", compilation.ignored.join(" ")));
    }
    let log = Some(log).filter(|log| log.form == Form::Dump || log.is_too_large());
    let made = |ending, made| Document::new(&format!("{name}{ending}"), Input { launch, ..made });
    let own = Document::new(name, input.compiled(compiled.assembly.as_ref().err()));
    let own = Some(own).filter(|own| own.is_test() || own.unreadable().is_some());
    let assembly = compiled.assembly.ok().map(|it| made(".s", mirscope_input::read_bytes(it)));
    own.into_iter().chain(log.map(|log| made(".passes.log", log))).chain(assembly).collect()
}

/// Where and why, if there is nothing in `document` to work on.
pub fn why_unreadable(document: &Document) -> Option<String> {
    let cause = document.unreadable()?;
    let (line, column) = (cause.position.line, cause.position.column);
    Some(format!("{}:{line}:{column}: {}", document.name(), cause.message))
}
