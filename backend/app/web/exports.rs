//! Pictures of a function or a comparison, and the Markdown that embeds them.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use axum::extract::{Path, Query, State};
use axum::http::HeaderValue;
use axum::response::Response;
use mirscope_report::chart::{Figure, Focus, svg};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize};

use super::comparisons::DataQuery;
use super::explorer::FunctionPath;
use super::history;
use super::notes::NotesQuery;
use super::preview::Address;
use super::reply::{self, Links};
use crate::error::{Error, Result};
use crate::png;
use crate::service::{Derived, Service};
use crate::store::{Id, Subject};
use crate::target::Target;

pub const SVG: &str = "image/svg+xml";
pub const PNG: &str = "image/png";

const PICTURES: [(&str, Picture); 3] = [
    ("timeline", Picture::Timeline),
    ("lifetimes", Picture::Lifetimes),
    ("passes", Picture::Passes),
];
const FORMATS: [(&str, Format); 3] =
    [("svg", Format::Svg), ("png", Format::Png), ("md", Format::Markdown)];

/// A file name such as `timeline.png`.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Export {
    picture: Picture,
    format: Format,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Picture {
    Timeline,
    Lifetimes,
    Passes,
}

#[derive(Clone, Copy, Debug)]
enum Format {
    Svg,
    Png,
    Markdown,
}

#[derive(Deserialize)]
pub struct ExportPath {
    export: Export,
}

/// As in the fragment of a link.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct View {
    /// The instructions to draw, as `START-END` without the end. They are counted from 0, and in a
    /// comparison they are its rows.
    zoom: Option<String>,
    /// The instructions to mark, in the same way.
    range: Option<String>,
    /// The one instruction to mark.
    at: Option<u32>,
    /// The lifetimes to draw, with spaces between their names: up to 100, and otherwise the largest.
    registers: Option<String>,
    /// For Markdown, what to put after the `#` of its link.
    #[serde(skip_serializing)]
    fragment: Option<String>,
}

struct Order {
    export: Export,
    view: View,
    address: Address,
    origin: String,
}

pub async fn of_function(
    State(service): State<Arc<Service>>,
    id: Id,
    (Path(FunctionPath { index }), Path(ExportPath { export })): (
        Path<FunctionPath>,
        Path<ExportPath>,
    ),
    Query(target): Query<Target>,
    Query(NotesQuery { notes }): Query<NotesQuery>,
    Query(view): Query<View>,
    Links { origin }: Links,
) -> Result<Response> {
    let is_history = export.picture == Picture::Passes;
    let address = Address { notes, is_history, ..Address::of_function(id, index, target) };
    let order = Order { export, view, address, origin };
    let focus = order.focus(&service).await?;
    let body = service.derive(id, target, order.key(), move |upload, options| {
        let function = upload.function(index)?;
        let file = function.document.name();
        order.fulfil(if is_history {
            let (history, caveats) = history::of(upload, upload.place_in_dump(index)?, &options)?;
            Figure::of_passes(file, &history, &caveats, &focus)
        } else {
            Figure::of_function(file, &function.analyze(&options), &focus)
        })
    });
    Ok(export.reply(body.await?))
}

pub async fn of_comparison(
    State(service): State<Arc<Service>>,
    id: Id,
    Path(ExportPath { export }): Path<ExportPath>,
    Query(DataQuery { by }): Query<DataQuery>,
    Query(NotesQuery { notes }): Query<NotesQuery>,
    Query(view): Query<View>,
    Links { origin }: Links,
) -> Result<Response> {
    if export.picture == Picture::Passes {
        return Err(Error::NotFound(
            "A comparison has a timeline and lifetimes, no passes.".into(),
        ));
    }
    let address = Address { by, notes, ..Address::new(Subject::Comparison(id)) };
    let order = Order { export, view, address, origin };
    let focus = order.focus(&service).await?;
    let body = service.derive_from_comparison(id, order.key(), move |versions| {
        let (before, after) = rayon::join(|| versions.analyze(0), || versions.analyze(1));
        let files = [versions.function(0)?, versions.function(1)?].map(|it| it.document.name());
        order.fulfil(Figure::of_comparison(files, [&before?, &after?], by, &focus))
    });
    Ok(export.reply(body.await?))
}

/// A review on another site may show a picture. It needs the secret link to do so, and even then
/// cannot read the pixels.
pub fn embeddable(media_type: &'static str, body: Derived) -> Response {
    let mut response = reply::typed(media_type, body);
    response
        .headers_mut()
        .insert("cross-origin-resource-policy", HeaderValue::from_static("cross-origin"));
    response
}

impl Export {
    fn reply(self, body: Derived) -> Response {
        match self.format {
            Format::Svg => embeddable(SVG, body),
            Format::Png => embeddable(PNG, body),
            Format::Markdown => reply::typed("text/markdown; charset=utf-8", body),
        }
    }
}

impl Order {
    fn key(&self) -> String {
        let Self { export, view, address, origin } = self;
        format!("export {export:?} {view:?} {origin}{}", address.page())
    }

    async fn focus(&self, service: &Service) -> Result<Focus> {
        let View { zoom, range, at, registers, .. } = &self.view;
        let names = registers.iter().flat_map(|names| names.split_whitespace()).map(str::to_owned);
        Ok(Focus {
            zoom: span(zoom),
            selection: span(range).or(at.map(|at| at..at.saturating_add(1))),
            notes: service.notes_on(self.address.subject, self.address.notes).await?,
            lifetimes: (self.export.picture == Picture::Lifetimes).then(|| names.collect()),
        })
    }

    fn fulfil(self, figure: Figure) -> Result<Vec<u8>> {
        let Self { export, view, address, origin } = self;
        match export.format {
            Format::Svg => Ok(svg::document(&[figure]).into_bytes()),
            Format::Png => png::render(&svg::document(&[figure])).map_err(Error::internal),
            Format::Markdown => {
                let name = PICTURES[export.picture as usize].0;
                let query = serde_urlencoded::to_string(&view).map_err(Error::internal)?;
                let picture = address.export(&format!("{name}.png"), &query);
                let fragment = view.fragment.map(|it| format!("#{it}")).unwrap_or_default();
                let page = format!("{origin}{}{fragment}", address.page());
                Ok(figure.to_markdown(&page, &(origin + &picture)).into_bytes())
            }
        }
    }
}

/// As on the page, what is malformed is dropped. A zoom can end within an instruction.
fn span(text: &Option<String>) -> Option<Range<u32>> {
    let (start, end) = text.as_ref()?.split_once('-')?;
    Some(start.parse::<f64>().ok()? as u32..end.parse::<f64>().ok()?.ceil() as u32)
}

impl TryFrom<String> for Export {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        let (picture, ending) = name.split_once('.').unwrap_or_default();
        let picture = PICTURES.into_iter().find(|it| it.0 == picture);
        let format = FORMATS.into_iter().find(|it| it.0 == ending);
        let ((_, picture), (_, format)) = picture
            .zip(format)
            .ok_or("ask for timeline, lifetimes or passes, with .svg, .png or .md")?;
        Ok(Self { picture, format })
    }
}

impl JsonSchema for Export {
    fn schema_name() -> Cow<'static, str> {
        "Export".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let names =
            PICTURES.map(|(picture, _)| FORMATS.map(|(ending, _)| format!("{picture}.{ending}")));
        schemars::json_schema!({
            "type": "string",
            "enum": names.concat(),
            "description": "The picture and its format. `passes` is for a function of a dump.",
        })
    }
}
