//! What the service does, apart from HTTP: it stores uploads and derives answers from them.
//!
//! Whatever is derived lives in bounded caches in memory. They end with the process, so they never
//! outlast the version of the analysis that filled them.

mod allocation;
mod caches;
mod comparisons;
mod deletion;
mod derived;
mod limits;
mod notes;
mod passes;
mod projects;
mod queue;
mod reading;
mod upload;
mod verdicts;
mod workers;

use std::pin::Pin;
use std::sync::Arc;

use mirscope_input::bundle;
use mirscope_report::Options;
use mirscope_report::builds::{Build, Kernel};
use moka::future::Cache;

use crate::error::{Error, Result};
use crate::llc::Llc;
use crate::project::Project;
use crate::store::{Id, NewUpload, PassRun, Receipt, Store, StoredFile};
use crate::target::Target;
pub use caches::sized_cache;
pub use comparisons::Versions;
use deletion::Standing;
pub use derived::Derived;
pub use limits::Limits;
pub use passes::Origin;
pub use queue::{PROGRESS_KEY, Progress, Queue};
use reading::Reading;
pub use upload::{FunctionRef, NewFile, PlaceInDump, Upload};
pub use verdicts::Verdict;
pub use workers::{Job, Workers};

pub struct Service {
    pub limits: Limits,
    pub store: Store,
    pub llc: Llc,
    pub workers: Workers,
    standing: Standing,
    uploads: Cache<UploadKey, Arc<Upload>>,
    builds: Cache<Id, Arc<Build>>,
    replies: Cache<ReplyKey, Derived>,
}

/// A result is known by its run, which has no id until it has succeeded.
#[derive(PartialEq, Eq, Hash)]
enum UploadKey {
    Files(Id),
    Result(PassRun),
}

type ReplyKey = (Id, Target, String);

impl Service {
    pub fn new(mut store: Store, limits: Limits) -> Service {
        store.capacity_mib = limits.storage_mib;
        // The last sixteenth is for compressed replies.
        let share = limits.cache_bytes() / 16;
        Service {
            limits,
            store,
            llc: Llc::default(),
            workers: Workers::new(limits),
            standing: Standing::new(),
            uploads: sized_cache(share * 12, |upload: &Arc<Upload>| upload.memory_estimate()),
            builds: sized_cache(share, |build: &Arc<Build>| {
                build.kernels.len() * size_of::<Kernel>() * 3
            }),
            replies: sized_cache(share * 2, |reply: &Derived| reply.body.len()),
        }
    }

    pub fn cached_bytes(&self) -> u64 {
        (self.uploads.weighted_size() + self.builds.weighted_size() + self.replies.weighted_size())
            * 1024
    }

    /// Stores `files`, unless nothing in them can be read. They are on disk when this returns.
    pub async fn create_upload(
        &self,
        files: Vec<NewFile>,
        target: Target,
        project: Option<Project>,
    ) -> Result<Receipt> {
        let (upload, files) = self.read_new(files, target).await?;
        let receipt = self.store.insert_upload(NewUpload { target, files, project }).await?;
        self.uploads.insert(UploadKey::Files(receipt.id), Arc::new(upload)).await;
        Ok(receipt)
    }

    async fn read_new(
        &self,
        files: Vec<NewFile>,
        target: Target,
    ) -> Result<(Upload, Vec<StoredFile>)> {
        let size: usize = files.iter().map(|file| file.bytes.len()).sum();
        self.limits.check_file_count(files.len())?;
        self.limits.check_upload_size(size as u64)?;
        files.iter().try_for_each(|file| self.limits.check_file_name(&file.name))?;

        let bytes = self.limits.upload_bytes() as u64;
        let limits = bundle::Limits { bytes, holds_all: true, ..Default::default() };
        let reading = Reading { target, limits, llc: self.llc() };
        let is_packed = files.iter().any(|file| bundle::is_packed(&file.bytes));
        let job = if is_packed { Job::unpacking(size, self.limits) } else { Job::reading(size) };
        self.workers.run(job, |interrupt| reading.new_files(files, interrupt)).await
    }

    async fn read_stored(&self, id: Id) -> Result<Arc<Upload>> {
        let (target, files) = self.store.files(id).await?;
        let llc = match self.llc() {
            Some(llc) if self.store.awaits_llc(id).await? => Some(llc),
            _ => None,
        };
        // A link must not end because a limit has been lowered since.
        let bytes = u64::from(Limits::MOST_UPLOAD_MIB) << 20;
        let reading =
            Reading { target, limits: bundle::Limits { bytes, ..Default::default() }, llc };
        let job = Job::reading(files.iter().map(|file| file.source.size()).sum());
        let read = self.workers.run(job, |interrupt| reading.stored_files(files, interrupt));
        let (upload, outputs) = read.await?;
        if !outputs.is_empty() {
            self.store.add_llc_outputs(id, outputs).await?;
        }
        Ok(Arc::new(upload))
    }

    fn llc(&self) -> Option<Llc> {
        self.llc.path.is_some().then(|| self.llc.clone())
    }

    /// Boxed, because the result of passes needs its input in turn.
    pub fn upload(&self, id: Id) -> Pin<Box<dyn Future<Output = Result<Arc<Upload>>> + Send + '_>> {
        Box::pin(async move {
            self.require_not_gone(id).await?;
            if let Some(upload) = self.uploads.get(&UploadKey::Files(id)).await {
                return Ok(upload);
            }
            if let Some(run) = self.store.pass_run(id).await? {
                return self.result_of(run).await;
            }
            Ok(self.uploads.try_get_with(UploadKey::Files(id), self.read_stored(id)).await?)
        })
    }

    /// The file at `position` in an upload, as it was sent or as passes made it.
    pub async fn source(&self, id: Id, position: usize) -> Result<NewFile> {
        self.require_not_gone(id).await?;
        if self.store.pass_run(id).await?.is_some() {
            return self.text(id, position).await;
        }
        let file = self.store.file(id, position).await?;
        self.workers.run(Job::analysis(file.source.size()), |_| unpack(file)).await
    }

    /// The text that the line numbers of the document at `position` refer to. It may have come out
    /// of an archive, of llc or of passes.
    pub async fn text(&self, id: Id, position: usize) -> Result<NewFile> {
        let upload = self.upload(id).await?;
        let last = upload.documents.len() - 1;
        let document = upload.documents.get(position).ok_or_else(|| {
            Error::NotFound(format!("This upload's files are numbered 0 to {last}."))
        })?;
        let text = document.module().source.text().to_owned();
        Ok(NewFile { name: document.name().to_owned(), bytes: text.into() })
    }

    /// What `compute` makes of an upload, given the options in which `target` overrides the
    /// uploader's. It runs off the async threads, once for each `key`, which must name the
    /// computation and all its other inputs.
    pub async fn derive(
        &self,
        id: Id,
        target: Target,
        key: String,
        compute: impl FnOnce(&Upload, Options) -> Result<Vec<u8>> + Send + 'static,
    ) -> Result<Derived> {
        let input = async { self.upload(id).await.map(|upload| (upload.text_bytes(), upload)) };
        self.reply((id, target, key), input, move |upload| {
            compute(&upload, target.or(upload.target).options())
        })
        .await
    }

    /// As [`Self::derive`], from any `input`, which comes with the size of its text. It is not
    /// awaited if the reply is at hand.
    pub async fn reply<Input: Send + 'static>(
        &self,
        key: ReplyKey,
        input: impl Future<Output = Result<(usize, Input)>>,
        compute: impl FnOnce(Input) -> Result<Vec<u8>> + Send + 'static,
    ) -> Result<Derived> {
        self.require_not_gone(key.0).await?;
        if let Some(reply) = self.replies.get(&key).await {
            return Ok(reply);
        }
        let derive = async {
            let (text_bytes, input) = input.await?;
            // Boxed to shed spare capacity, which the cache would not count.
            let work = |_: &_| Ok(Derived::new(compute(input)?.into_boxed_slice().into()));
            self.workers.run(Job::analysis(text_bytes), work).await
        };
        // Boxed, so that a reply from the cache does not carry this large future about.
        Ok(Box::pin(self.replies.try_get_with(key, derive)).await?)
    }
}

fn unpack(file: StoredFile) -> Result<NewFile> {
    Ok(NewFile { bytes: file.source.unpack()?.into(), name: file.name })
}
