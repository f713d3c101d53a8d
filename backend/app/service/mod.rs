//! What the service does, apart from HTTP: it stores uploads and derives answers from them.
//!
//! Whatever is derived lives in bounded caches in memory. They end with the process, so they never
//! outlast the version of the analysis that filled them.

mod comparisons;
mod limits;
mod passes;
mod upload;
mod workers;

use std::pin::Pin;
use std::sync::Arc;

use axum::body::Bytes;
use mirscope_report::Options;
use moka::future::Cache;
use moka::policy::EvictionPolicy;
use rayon::prelude::*;

use crate::error::{Error, Result};
use crate::llc::Llc;
use crate::store::{Id, PassRun, Source, Store, StoredFile, StoredUpload};
use crate::target::Target;
pub use comparisons::Versions;
pub use limits::Limits;
pub use passes::Origin;
pub use upload::{FunctionRef, NewFile, Upload};
use workers::Workers;

pub struct Service {
    pub limits: Limits,
    pub store: Store,
    pub llc: Llc,
    workers: Workers,
    uploads: Cache<UploadKey, Arc<Upload>>,
    replies: Cache<ReplyKey, Bytes>,
}

/// A result is known by its run, which has no id until it has succeeded.
#[derive(PartialEq, Eq, Hash)]
enum UploadKey {
    Files(Id),
    Result(PassRun),
}

type ReplyKey = (Id, Target, String);

impl Service {
    pub fn new(store: Store, limits: Limits) -> Service {
        let capacity = limits.cache_bytes();
        Service {
            limits,
            store,
            llc: Llc::default(),
            workers: Workers::new(),
            uploads: cache(capacity / 4 * 3, |upload: &Arc<Upload>| upload.memory_estimate()),
            replies: cache(capacity / 4, Bytes::len),
        }
    }

    /// Stores `files`, unless nothing in them can be read. They are on disk when this returns.
    pub async fn create_upload(&self, files: Vec<NewFile>, target: Target) -> Result<Id> {
        self.limits.check_file_count(files.len())?;
        self.limits.check_upload_size(files.iter().map(|file| file.bytes.len() as u64).sum())?;
        files.iter().try_for_each(|file| self.limits.check_file_name(&file.name))?;

        let llc = self.llc.clone();
        let prepare = move || {
            let pack = |file: &NewFile| {
                Ok(StoredFile { name: file.name.clone(), source: Source::pack(&file.bytes)? })
            };
            // Reading takes the bytes over, so that a large log is in memory only once.
            let packed = files.par_iter().map(pack).collect::<Result<_>>();
            let upload = Upload::read(files, target, &llc);
            upload.require_something_readable()?;
            Ok((upload, packed?))
        };
        let (upload, stored) = self.workers.run(prepare).await?;
        let id = self.store.insert_files(target, stored).await?;
        self.uploads.insert(UploadKey::Files(id), Arc::new(upload)).await;
        Ok(id)
    }

    /// Boxed, because the result of passes needs its input in turn.
    pub fn upload(&self, id: Id) -> Pin<Box<dyn Future<Output = Result<Arc<Upload>>> + Send + '_>> {
        Box::pin(async move {
            if let Some(upload) = self.uploads.get(&UploadKey::Files(id)).await {
                return Ok(upload);
            }
            let (target, files) = match self.store.upload(id).await? {
                StoredUpload::Files(target, files) => (target, files),
                StoredUpload::Result(run) => return self.result_of(run).await,
            };
            let llc = self.llc.clone();
            let read = self.workers.run(move || {
                let files = files.into_par_iter().map(unpack).collect::<Result<Vec<_>>>()?;
                Ok(Arc::new(Upload::read(files, target, &llc)))
            });
            Ok(self.uploads.try_get_with(UploadKey::Files(id), read).await?)
        })
    }

    /// The file at `position` in an upload, as it was sent or as passes made it.
    pub async fn source(&self, id: Id, position: usize) -> Result<NewFile> {
        let missing = |count: usize| {
            Error::NotFound(format!("This upload's files are numbered 0 to {}.", count - 1))
        };
        match self.store.upload(id).await? {
            StoredUpload::Files(_, files) => {
                let count = files.len();
                let file = files.into_iter().nth(position).ok_or_else(|| missing(count))?;
                self.workers.run(|| unpack(file)).await
            }
            StoredUpload::Result(_) => self.text(id, position).await,
        }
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
    ) -> Result<Bytes> {
        self.reply((id, target, key), self.upload(id), move |upload| {
            compute(&upload, target.or(upload.target).options())
        })
        .await
    }

    async fn reply<Input: Send + 'static>(
        &self,
        key: ReplyKey,
        input: impl Future<Output = Result<Input>>,
        compute: impl FnOnce(Input) -> Result<Vec<u8>> + Send + 'static,
    ) -> Result<Bytes> {
        let derive = async {
            let input = input.await?;
            let body = self.workers.run(|| compute(input)).await?;
            // Boxed to shed spare capacity, which the cache would not count.
            Ok::<_, Error>(Bytes::from(body.into_boxed_slice()))
        };
        Ok(self.replies.try_get_with(key, derive).await?)
    }
}

fn unpack(file: StoredFile) -> Result<NewFile> {
    Ok(NewFile { bytes: file.source.unpack()?.into(), name: file.name })
}

fn cache<K, V>(capacity_bytes: u64, size: fn(&V) -> usize) -> Cache<K, V>
where
    K: std::hash::Hash + Eq + Send + Sync + 'static,
    V: Clone + Send + Sync + 'static,
{
    // Weights are in KiB, rounded up to pay for the key. The newest entry is the likeliest to be
    // asked for, so it must not be turned away in favour of popular ones.
    Cache::builder()
        .eviction_policy(EvictionPolicy::lru())
        .max_capacity(capacity_bytes / 1024)
        .weigher(move |_, value| u32::try_from(size(value) / 1024 + 1).unwrap_or(u32::MAX))
        .build()
}
