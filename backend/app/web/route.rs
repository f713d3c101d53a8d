//! One route: its handler, who may call it, and what the OpenAPI document says of it.

use axum::extract::DefaultBodyLimit;
use axum::handler::Handler;
use axum::http::Method;
use axum::middleware::from_fn_with_state;
use axum::routing::{self, MethodRouter};
use schemars::{JsonSchema, Schema, SchemaGenerator};

use super::{Site, admission};

/// Schemas are made only when the document is asked for.
pub type Describe = fn(&mut SchemaGenerator) -> Schema;

pub struct Route {
    pub method: Method,
    pub path: &'static str,
    pub needs_token: bool,
    pub summary: &'static str,
    pub queries: Vec<Describe>,
    /// The name and the meaning of each.
    pub headers: Vec<(&'static str, &'static str)>,
    pub body: Option<Content>,
    /// A status may have several types of content.
    pub replies: Vec<(u16, Content)>,
    handler: MethodRouter<Site>,
}

#[derive(Clone, Copy)]
pub enum Content {
    Json(Describe),
    /// Of this media type.
    Bytes(&'static str),
    /// One file as it is, or any number as a form.
    Files,
    Nothing,
}

/// A link alone opens it.
pub fn get<T: 'static>(path: &'static str, handler: impl Handler<T, Site>) -> Route {
    Route::new(Method::GET, path, routing::get(handler))
}

/// It needs a token, and counts toward the rate limit.
pub fn post<T: 'static>(path: &'static str, handler: impl Handler<T, Site>) -> Route {
    Route::new(Method::POST, path, routing::post(handler)).with_token()
}

/// As [`post`].
pub fn delete<T: 'static>(path: &'static str, handler: impl Handler<T, Site>) -> Route {
    Route::new(Method::DELETE, path, routing::delete(handler)).with_token()
}

impl Route {
    fn new(method: Method, path: &'static str, handler: MethodRouter<Site>) -> Route {
        let (queries, headers, replies) = Default::default();
        let (needs_token, summary, body) = (false, "", None);
        Route { method, path, needs_token, summary, queries, headers, body, replies, handler }
    }

    pub fn with_token(self) -> Route {
        Route { needs_token: true, ..self }
    }

    /// Its handler checks a secret of its own.
    pub fn without_token(self) -> Route {
        Route { needs_token: false, ..self }
    }

    pub fn about(self, summary: &'static str) -> Route {
        Route { summary, ..self }
    }

    pub fn query<T: JsonSchema>(mut self) -> Route {
        self.queries.push(T::json_schema);
        self
    }

    pub fn header(mut self, name: &'static str, meaning: &'static str) -> Route {
        self.headers.push((name, meaning));
        self
    }

    pub fn takes<T: JsonSchema>(self) -> Route {
        self.takes_content(Content::Json(SchemaGenerator::subschema_for::<T>))
    }

    pub fn takes_content(self, content: Content) -> Route {
        Route { body: Some(content), ..self }
    }

    pub fn gives<T: JsonSchema>(self) -> Route {
        self.replies_with(200, Content::Json(SchemaGenerator::subschema_for::<T>))
    }

    pub fn gives_bytes(self, media_type: &'static str) -> Route {
        self.replies_with(200, Content::Bytes(media_type))
    }

    pub fn creates<T: JsonSchema>(self) -> Route {
        self.replies_with(201, Content::Json(SchemaGenerator::subschema_for::<T>))
    }

    pub fn replies_with(mut self, status: u16, content: Content) -> Route {
        self.replies.push((status, content));
        self
    }

    /// The handler behind its checks, of which the last added is the first made.
    pub(super) fn guarded(self, site: &Site) -> MethodRouter<Site> {
        let mut handler = self.handler;
        if matches!(self.body, Some(Content::Files | Content::Bytes(_))) {
            handler = handler.route_layer(DefaultBodyLimit::disable());
        }
        if self.method != Method::GET {
            handler = handler.route_layer((
                from_fn_with_state(site.clone(), admission::limit_rate),
                from_fn_with_state(site.clone(), admission::meter_body),
            ));
        }
        if self.needs_token {
            handler =
                handler.route_layer(from_fn_with_state(site.clone(), admission::require_token));
        }
        handler
    }
}
