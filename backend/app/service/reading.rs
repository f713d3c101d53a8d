//! From files to an [`Upload`]. What llc writes is stored beside the files, so that llc runs once
//! for an upload, and its link opens the same on a service that has no llc any more.

use std::collections::HashMap;

use mirscope_input::Compilation;
use mirscope_input::bundle::{self, Member};
use mirscope_passes::Interrupt;
use mirscope_report::Document;
use mirscope_report::builds::Measured;
use rayon::prelude::*;
use sha2::{Digest, Sha256};

use super::{NewFile, Upload};
use crate::document::{self, Compiler, Opening};
use crate::error::Result;
use crate::llc::{Compiled, Llc};
use crate::store::{Source, StoredFile};
use crate::target::Target;

pub(super) struct Reading {
    pub target: Target,
    pub limits: bundle::Limits,
    /// For IR whose outputs are not stored.
    pub llc: Option<Llc>,
}

impl Reading {
    /// Also gives all that there is to store.
    pub fn new_files(
        self,
        files: Vec<NewFile>,
        interrupt: &Interrupt,
    ) -> Result<(Upload, Vec<StoredFile>)> {
        // Reading takes the bytes over, so that a large log is in memory only once.
        let pack = |file: &NewFile| stored(file.name.clone(), &file.bytes, false);
        let packed = files.par_iter().map(pack).collect::<Result<Vec<_>>>()?;
        let (upload, outputs) = self.read(files, HashMap::new(), interrupt)?;
        upload.require_something_readable()?;
        Ok((upload, packed.into_iter().chain(outputs).collect()))
    }

    /// Also gives the outputs of llc that are not stored yet.
    pub fn stored_files(
        self,
        files: Vec<StoredFile>,
        interrupt: &Interrupt,
    ) -> Result<(Upload, Vec<StoredFile>)> {
        let (outputs, files): (Vec<_>, Vec<_>) = files.into_iter().partition(|it| it.is_from_llc);
        let files = files.into_par_iter().map(super::unpack).collect::<Result<_>>()?;
        let outputs = outputs.iter().map(|it| Ok((it.name.clone(), it.source.unpack()?)));
        self.read(files, outputs.collect::<Result<_>>()?, interrupt)
    }

    fn read(
        self,
        files: Vec<NewFile>,
        mut outputs: HashMap<String, Vec<u8>>,
        interrupt: &Interrupt,
    ) -> Result<(Upload, Vec<StoredFile>)> {
        let has_compiler = self.llc.is_some() || !outputs.is_empty();
        let (mut made, mut times_seen) = (Vec::new(), HashMap::new());
        let mut compile = |ir: &str, compilation: &Compilation, room| {
            // By content, since a later release may tell the files of an archive apart otherwise.
            let digest = hex::encode(Sha256::digest(ir));
            let repeat: &mut u32 = times_seen.entry(digest.clone()).or_default();
            *repeat += 1;
            let [log, assembly, failure] =
                ["log", "s", "failure"].map(|kind| format!("{digest}.{repeat}.{kind}"));
            if let Some(log) = outputs.remove(&log) {
                let failure = || String::from_utf8_lossy(&outputs[&failure]).into_owned();
                return Some(Compiled {
                    log,
                    assembly: outputs.get(&assembly).cloned().ok_or_else(failure),
                });
            }
            let compiled = self.llc.as_ref()?.compile(ir, compilation, room, interrupt)?;
            made.push(stored(log, &compiled.log, true));
            made.push(match &compiled.assembly {
                Ok(bytes) => stored(assembly, bytes, true),
                Err(cause) => stored(failure, cause.as_bytes(), true),
            });
            Some(compiled)
        };
        let opening = Opening {
            limits: self.limits,
            gpu: self.target.mcpu,
            compiler: has_compiler.then_some(&mut compile as Compiler),
        };

        let names: Vec<_> = files.iter().map(|file| file.name.clone()).collect();
        let members = files.into_iter().map(|NewFile { name, bytes }| Member {
            // The files of a folder come with their paths.
            container: name.split_once('/').map(|(folder, _)| folder.to_owned()),
            ..Member::new(name, Ok(bytes.into()))
        });
        let opened = document::open(members.collect(), opening, |document| document);
        let (documents, strays) = document::set_strays_aside(opened);
        let measure = |stray| Measured::of(&stray, &self.target.options()).passed_over();
        let strays = strays.into_iter().map(measure).collect();
        let is_as_sent = documents.iter().map(Document::name).eq(&names);
        let upload = Upload { documents, strays, is_as_sent, target: self.target, origin: None };
        Ok((upload, made.into_iter().collect::<Result<_>>()?))
    }
}

fn stored(name: String, bytes: &[u8], is_from_llc: bool) -> Result<StoredFile> {
    Ok(StoredFile { name, is_from_llc, source: Source::pack(bytes)? })
}
