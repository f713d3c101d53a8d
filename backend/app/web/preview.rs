//! What a link shows without JavaScript, and to the programs that unfurl it.

use axum::response::{Html, Response};
use mirscope_report::comparison::Matching;
use mirscope_report::notes::Note;
use serde::Deserialize;

use super::reply::Links;
use crate::error::{Error, Result};
use crate::service::{Derived, Service};
use crate::store::{Id, Subject};
use crate::target::Target;

/// All that a link says before its fragment.
#[derive(Clone, Copy)]
pub struct Address {
    pub subject: Subject,
    pub target: Target,
    pub by: Matching,
    /// It is of the passes over the function.
    pub is_history: bool,
    pub notes: Option<Id>,
}

pub struct Preview {
    pub answer: Answer,
    pub notes: Vec<Note>,
    pub origin: String,
    pub address: Address,
}

#[derive(Deserialize)]
pub struct Answer {
    pub headline: String,
    pub caveats: Vec<String>,
}

impl Address {
    pub fn new(subject: Subject) -> Self {
        let (target, by) = Default::default();
        Self { subject, target, by, is_history: false, notes: None }
    }

    pub fn of_function(upload: Id, index: usize, target: Target) -> Self {
        Self { target, ..Self::new(Subject::Function(upload, index)) }
    }

    pub fn page(&self) -> String {
        match self.subject {
            Subject::Function(id, index) => {
                let key = if self.is_history { "passes" } else { "fn" };
                with_query(format!("/u/{id}"), [format!("{key}={index}"), self.query()])
            }
            Subject::Comparison(id) => with_query(format!("/c/{id}"), [self.query()]),
        }
    }

    /// Where its REST routes start.
    pub fn resource(&self) -> String {
        match self.subject {
            Subject::Function(id, index) => format!("/api/v1/uploads/{id}/functions/{index}"),
            Subject::Comparison(id) => format!("/api/v1/comparisons/{id}"),
        }
    }

    /// `file` is such as `timeline.png`, and `more` a query.
    pub fn export(&self, file: &str, more: &str) -> String {
        with_query(format!("{}/exports/{file}", self.resource()), [self.query(), more.to_owned()])
    }

    /// Its main chart.
    pub fn picture(&self, format: &str) -> String {
        self.export(
            &format!("{}.{format}", if self.is_history { "passes" } else { "timeline" }),
            "",
        )
    }

    fn query(&self) -> String {
        let by = (self.by == Matching::Text).then_some("text");
        let notes = self.notes.map(|id| id.to_string());
        let own = serde_urlencoded::to_string([("by", by), ("notes", notes.as_deref())]);
        join([serde_urlencoded::to_string(self.target), own].map(Result::unwrap_or_default))
    }
}

impl Preview {
    pub fn png_url(&self) -> String {
        format!("{}{}", self.origin, self.address.picture("png"))
    }

    /// The page at `address`, which is rendered once. Its answer is taken from `data`, which the
    /// browser is about to fetch, so the analysis too is done once. `kind` tells apart the pages of
    /// one address.
    pub async fn page<Input: Send + 'static>(
        service: &Service,
        Links { origin }: Links,
        (address, kind): (Address, &str),
        data: impl Future<Output = Result<(Derived, Input)>>,
        render: impl FnOnce(Preview, Input) -> Result<Html<String>> + Send + 'static,
    ) -> Result<Response> {
        let (Subject::Function(id, _) | Subject::Comparison(id)) = address.subject;
        let key = (id, Target::default(), format!("page {kind} {origin}{}", address.page()));
        let input = async {
            let notes = service.notes_on(address.subject, address.notes).await?;
            Ok((0, (notes, data.await?)))
        };
        let page = service.reply(key, input, move |(notes, (data, input))| {
            let answer = Answer::read(address, &data.body).map_err(Error::internal)?;
            Ok(render(Preview { answer, notes, origin, address }, input)?.0.into_bytes())
        });
        Ok(super::html(page.await?))
    }
}

impl Answer {
    fn read(address: Address, json: &[u8]) -> serde_json::Result<Self> {
        #[derive(Deserialize)]
        struct Explorer {
            summary: Answer,
        }
        match address.subject {
            Subject::Function(..) if !address.is_history => {
                serde_json::from_slice(json).map(|data: Explorer| data.summary)
            }
            _ => serde_json::from_slice(json),
        }
    }
}

fn with_query(path: String, parts: impl IntoIterator<Item = String>) -> String {
    match join(parts) {
        query if query.is_empty() => path,
        query => format!("{path}?{query}"),
    }
}

fn join(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("&")
}
