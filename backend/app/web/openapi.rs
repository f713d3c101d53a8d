//! The OpenAPI document, from the table of routes and the types that the handlers use.

use std::sync::LazyLock;

use axum::http::{Method, StatusCode};
use axum::response::Response;
use schemars::SchemaGenerator;
use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

use super::problem::Problem;
use super::route::{Content, Route};
use crate::service::Derived;
use crate::store::Id;

pub const SCHEMAS: &str = "/components/schemas/";

pub static DOCUMENT: LazyLock<Value> = LazyLock::new(document);

pub async fn get() -> Response {
    static TEXT: LazyLock<Derived> = LazyLock::new(|| Derived::new(DOCUMENT.to_string().into()));
    super::json(TEXT.clone())
}

/// Each refusal with its meaning, and whether a route can give it.
type Refusal = (u16, &'static str, fn(&Route) -> bool);

pub const REFUSALS: &[Refusal] = &[
    (400, "The query or the body is malformed.", |_| true),
    (401, "It needs a token, and has no valid one.", |it| it.needs_token || writes(it)),
    (403, "The token is another project's, or the Host or Origin is not this service.", |_| true),
    (404, "There is no such id, function, file or project.", |_| true),
    (408, "The body stalled.", writes),
    (410, "The link has ended with its upload.", |it| it.path.contains("{id}") || writes(it)),
    (413, "The body is over a limit.", writes),
    (422, "Nothing is readable, a limit is passed, or a pass refuses the function.", |_| true),
    (429, "Over the rate limit. See Retry-After.", writes),
    (503, "The queue is full or the database is locked. See Retry-After.", |_| true),
    (507, "There is no room to store it.", writes),
];

fn writes(route: &Route) -> bool {
    route.method != Method::GET
}

struct Generators {
    /// What is optional differs between reading a type and writing it.
    requests: SchemaGenerator,
    replies: SchemaGenerator,
}

fn document() -> Value {
    let settings = SchemaSettings::draft2020_12().with(|it| it.definitions_path = SCHEMAS.into());
    let mut generators = Generators {
        requests: settings.clone().with(|it| it.inline_subschemas = true).into_generator(),
        replies: settings.for_serialize().into_generator(),
    };
    let (mut paths, mut tags) = (json!({}), Vec::new());
    for (heading, routes) in super::routes::api() {
        tags.push(json!({"name": heading}));
        for route in routes {
            let method = route.method.as_str().to_lowercase();
            paths[route.path][method] = generators.operation(heading, &route);
        }
    }
    json!({
        "openapi": "3.1.0",
        "info": {
            "title": "mirscope",
            "version": env!("CARGO_PKG_VERSION"),
            "description": env!("CARGO_PKG_DESCRIPTION"),
        },
        "tags": tags,
        "paths": paths,
        "components": {
            "schemas": generators.replies.take_definitions(true),
            "securitySchemes": {"token": {
                "type": "http",
                "scheme": "bearer",
                "description": "From `mirscope token create`. None is needed on plain loopback.",
            }},
        },
    })
}

impl Generators {
    fn operation(&mut self, heading: &str, route: &Route) -> Value {
        let mut responses = json!({});
        for &(status, content) in &route.replies {
            let reason = StatusCode::from_u16(status).ok().and_then(|it| it.canonical_reason());
            let response = &mut responses[status.to_string()];
            response["description"] = json!(reason);
            for (media_type, schema) in media(content, &mut self.replies) {
                response["content"][media_type] = json!({"schema": schema});
            }
        }
        if !writes(route) {
            responses["304"] = json!({"description": "If-None-Match has the reply's ETag."});
        }
        let problem = self.replies.subschema_for::<Problem>();
        for (status, meaning, _) in REFUSALS.iter().filter(|(.., applies)| applies(route)) {
            responses[status.to_string()] = json!({
                "description": meaning,
                "content": {"application/problem+json": {"schema": problem}},
            });
        }

        let mut operation = json!({
            "tags": [heading],
            "summary": route.summary,
            "parameters": self.parameters(route),
            "responses": responses,
        });
        for (media_type, schema) in route.body.iter().flat_map(|it| media(*it, &mut self.requests))
        {
            operation["requestBody"]["required"] = json!(true);
            operation["requestBody"]["content"][media_type] = json!({"schema": schema});
        }
        if route.needs_token {
            operation["security"] = json!([{"token": []}]);
        }
        operation
    }

    fn parameters(&mut self, route: &Route) -> Vec<Value> {
        let mut parameters = Vec::new();
        let mut add = |place, name: &str, is_required, schema: Value| {
            let description = schema["description"].as_str().unwrap_or_default();
            parameters.push(json!({
                "name": name, "in": place, "required": is_required,
                "description": description, "schema": schema,
            }));
        };
        let names = route.path.split('/').filter_map(|it| it.strip_prefix('{')?.strip_suffix('}'));
        names.for_each(|name| add("path", name, true, self.path_parameter(name)));
        for describe in &route.queries {
            let query = describe(&mut self.requests).to_value();
            for (name, schema) in query["properties"].as_object().into_iter().flatten() {
                let required = query["required"].as_array();
                let is_required = required.is_some_and(|all| all.contains(&json!(name)));
                add("query", name, is_required, without_null(schema.clone()));
            }
        }
        for (name, meaning) in &route.headers {
            add("header", name, false, json!({"type": "string", "description": meaning}));
        }
        parameters
    }

    /// A name means the same in every path.
    fn path_parameter(&mut self, name: &str) -> Value {
        let number = |meaning| json!({"type": "integer", "minimum": 0, "description": meaning});
        match name {
            "id" => self.requests.subschema_for::<Id>().into(),
            "project" => self.requests.subschema_for::<crate::project::Project>().into(),
            "side" => self.requests.subschema_for::<super::comparisons::Side>().into(),
            "export" => self.requests.subschema_for::<super::exports::Export>().into(),
            "index" => number("The function, counted from 0 through all of the upload's files."),
            "line" => number("The line of the test on which the RUN line starts."),
            "waves" => number("One of the `steps` of the allocation."),
            "opcode" => json!({"type": "string", "examples": ["v_mfma_f32_32x32x8_f16"]}),
            _ => json!({"type": "string"}),
        }
    }
}

fn media(content: Content, generator: &mut SchemaGenerator) -> Vec<(&'static str, Value)> {
    let bytes = json!({"type": "string", "format": "binary"});
    match content {
        Content::Json(describe) => vec![("application/json", describe(generator).into())],
        Content::Bytes(media_type) => vec![(media_type, bytes)],
        Content::Files => {
            let files = json!({"type": "array", "items": bytes});
            let form = json!({"type": "object", "properties": {"file": files}});
            vec![("application/octet-stream", bytes), ("multipart/form-data", form)]
        }
        Content::Nothing => Vec::new(),
    }
}

/// A query leaves a parameter out. It cannot say null.
fn without_null(mut schema: Value) -> Value {
    for key in ["type", "enum", "anyOf"] {
        if let Some(choices) = schema.get_mut(key).and_then(Value::as_array_mut) {
            choices.retain(|it| !it.is_null() && it != "null" && it["type"] != "null");
        }
    }
    schema
}
