//! Compares two functions of stored uploads.

use std::sync::Arc;

use mirscope_report::FunctionAnalysis;

use super::{Derived, FunctionRef, Origin, Service, Upload};
use crate::error::{Error, Result};
use crate::store::{FunctionId, Id, StoredComparison};
use crate::target::Target;

/// A comparison's two versions, read and ready to analyse. Side 0 is before, and side 1 after.
pub struct Versions {
    pub stored: StoredComparison,
    pub(super) uploads: [Arc<Upload>; 2],
}

impl Service {
    /// The comparison of two functions, which is not stored yet. Where only one side names its
    /// function, the other takes its namesake, or its only one.
    pub async fn pair(
        &self,
        sides: [(Id, Option<u32>); 2],
        target: Target,
    ) -> Result<StoredComparison> {
        let uploads = [self.upload(sides[0].0).await?, self.upload(sides[1].0).await?];
        let choose = |side: usize| {
            let (upload, function) = sides[side];
            let only = (uploads[1 - side].function_count() == 1).then_some(0);
            let other =
                sides[1 - side].1.or(only).map(|at| uploads[1 - side].function(at as usize));
            let function = match function {
                Some(function) => uploads[side].function(function as usize).and(Ok(function))?,
                None => counterpart(&uploads[side], other.transpose()?)?,
            };
            Ok::<_, Error>(FunctionId { upload, function })
        };
        Ok(StoredComparison { versions: [choose(0)?, choose(1)?], target })
    }

    pub async fn versions(&self, id: Id) -> Result<Versions> {
        self.require_not_gone(id).await?;
        let stored = self.store.comparison(id).await?;
        let [before, after] = stored.versions.map(|version| self.upload(version.upload));
        Ok(Versions { stored, uploads: tokio::try_join!(before, after)?.into() })
    }

    /// [`Service::derive`] for a comparison.
    pub async fn derive_from_comparison(
        &self,
        id: Id,
        key: String,
        compute: impl FnOnce(&Versions) -> Result<Vec<u8>> + Send + 'static,
    ) -> Result<Derived> {
        let key = (id, Target::default(), format!("comparison {key}"));
        let input = async {
            let versions = self.versions(id).await?;
            Ok((versions.uploads.iter().map(|it| it.text_bytes()).sum(), versions))
        };
        self.reply(key, input, move |versions| compute(&versions)).await
    }
}

impl Versions {
    pub fn function(&self, side: usize) -> Result<FunctionRef<'_>> {
        self.uploads[side].function(self.stored.versions[side].function as usize)
    }

    pub fn analyze(&self, side: usize) -> Result<FunctionAnalysis<'_>> {
        let options = self.stored.target.or(self.uploads[side].target).options();
        Ok(self.function(side)?.analyze(&options))
    }

    /// How passes made the version after from the one before, if they did.
    pub fn origin(&self) -> Option<&Origin> {
        self.uploads[1].origin.as_ref().filter(|origin| origin.run.input == self.stored.versions[0])
    }
}

fn counterpart(upload: &Upload, other: Option<FunctionRef>) -> Result<u32> {
    if upload.function_count() == 1 {
        return Ok(0);
    }
    let other = other.ok_or_else(|| {
        Error::Unusable("Both uploads have several functions. Say which to compare.".into())
    })?;
    let name = other.function.name();
    let namesakes = (0..).zip(upload.function_names()).filter(|(_, (known, _))| *known == name);
    let namesakes: Vec<_> = namesakes.collect();
    let in_same_file =
        namesakes.iter().find(|(_, (_, document))| document.name() == other.document.name());
    let found = in_same_file.or(namesakes.first().filter(|_| namesakes.len() == 1));
    found.map(|&(index, _)| index).ok_or_else(|| {
        let count = if namesakes.is_empty() { "no" } else { "more than one" };
        Error::Unusable(format!(
            "The other upload has {count} function named {name}. Open the one to compare with, and \
             give its link."
        ))
    })
}
