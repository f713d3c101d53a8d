//! From a file's bytes to what the analyses take.

use std::collections::HashSet;

use mirscope_amdgpu::Gpu;
use mirscope_input::bundle::{self, Member};
use mirscope_input::{Compilation, Form, Input};
use mirscope_report::Document;
use rayon::prelude::*;

use crate::llc::Llc;

/// Each takes up to the time limit of llc, and an archive can have thousands.
const MOST_COMPILED: usize = 32;

/// What `finish` makes of each document in `files`, in order. Archives are unpacked, and LLVM IR
/// is compiled if there is an llc. Other files in a folder or an archive are passed over.
pub fn open<T: Send>(
    files: Vec<Member>,
    llc: &Llc,
    gpu: Option<Gpu>,
    finish: impl Fn(Document) -> T + Sync,
) -> Vec<T> {
    let members = bundle::unpack(files, bundle::Limits::default());
    without_strays(open_unpacked(members, llc, gpu, finish))
}

/// What was made of one document.
pub struct Opened<T> {
    pub value: T,
    /// It lay in a folder or an archive, and is nothing that mirscope reads.
    pub is_stray: bool,
    container: Option<String>,
}

/// Like [`open`], for files that are unpacked already. It passes over none.
pub fn open_unpacked<T: Send>(
    members: Vec<Member>,
    llc: &Llc,
    gpu: Option<Gpu>,
    finish: impl Fn(Document) -> T + Sync,
) -> Vec<Opened<T>> {
    let read = |mut member: Member| {
        let container = member.container.take();
        let (name, input) = member.read();
        let is_stray = container.is_some() && input.form == Form::Other;
        let value = match input.llvm_ir().and(llc.path.as_ref()) {
            Some(_) => Read::Ir(name, Box::new(input)),
            None => Read::Finished(finish(Document::new(&name, input))),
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
            Read::Ir(name, _) if compiled == MOST_COMPILED => {
                let cause = format!("llc is run on at most {MOST_COMPILED} files at a time.");
                add(finish(Document::new(&name, Input::refused(cause))));
            }
            Read::Ir(name, input) => {
                compiled += 1;
                compile(&name, *input, llc, gpu).into_iter().map(&finish).for_each(add);
            }
        }
    }
    finished
}

/// Strays stay where their folder or archive has nothing else, to say why.
pub fn without_strays<T>(opened: Vec<Opened<T>>) -> Vec<T> {
    let useful = opened.iter().filter(|it| !it.is_stray);
    let fruitful: HashSet<_> = useful.map(|it| it.container.clone()).collect();
    let kept = opened.into_iter().filter(|it| !it.is_stray || !fruitful.contains(&it.container));
    kept.map(|it| it.value).collect()
}

/// One file, which may be compressed. Of an archive, its first document.
pub fn read(name: &str, bytes: Vec<u8>) -> Document {
    let file = Member::new(name.to_owned(), Ok(bytes));
    let first = open(vec![file], &Llc::default(), None, |document| document).into_iter().next();
    first.unwrap_or_else(|| Document::read(name, String::new()))
}

enum Read<T> {
    Finished(T),
    Ir(String, Box<Input>),
}

/// The file itself if it has functions, as a test has, then its passes and its assembly.
fn compile(name: &str, input: Input, llc: &Llc, gpu: Option<Gpu>) -> Vec<Document> {
    let (ir, launch) = (input.llvm_ir().unwrap_or_default(), input.launch);
    let mut compilation = Compilation::of(ir);
    compilation.gpu = gpu.or(compilation.gpu).or(launch.gpu);
    let mut outputs = Vec::new();
    if compilation.gpu.is_none() {
        let cause = "This LLVM IR names no GPU to compile for. Choose one with --mcpu or ?mcpu=.";
        outputs.push((name.to_owned(), Input::refused(cause)));
    } else if let Some(compiled) = llc.compile(ir, &compilation) {
        let mut log = mirscope_input::read_bytes(compiled.log);
        if !compilation.ignored.is_empty() {
            log.add_note(format!("llc ran without {}.", compilation.ignored.join(" ")));
        }
        outputs.extend((log.form == Form::Dump).then(|| (format!("{name}.passes.log"), log)));
        outputs.push(match compiled.assembly {
            Ok(assembly) => (format!("{name}.s"), mirscope_input::read_bytes(assembly)),
            Err(cause) => (name.to_owned(), Input::refused(cause)),
        });
    }
    let own = input.unreadable.is_none().then(|| (name.to_owned(), input));
    let all = own.into_iter().chain(outputs);
    all.map(|(name, input)| Document::new(&name, Input { launch, ..input })).collect()
}

/// Where and why, if there is nothing in `document` to work on.
pub fn why_unreadable(document: &Document) -> Option<String> {
    let cause = document.unreadable()?;
    let (line, column) = (cause.position.line, cause.position.column);
    Some(format!("{}:{line}:{column}: {}", document.name(), cause.message))
}
