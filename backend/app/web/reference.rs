//! The OpenAPI document as a page.

use askama::Template;
use axum::response::Html;
use serde_json::Value;

use super::openapi::{DOCUMENT, REFUSALS, SCHEMAS};
use super::route::Route;
use crate::error::Result;

pub async fn page() -> Result<Html<String>> {
    let section =
        |(heading, routes): (_, Vec<Route>)| (heading, routes.iter().map(Operation::new).collect());
    let schemas = entries(&DOCUMENT["components"]["schemas"]);
    super::page(&Page {
        sections: super::routes::api().into_iter().map(section).collect(),
        refusals: REFUSALS.iter().map(|&(status, meaning, _)| (status, meaning)).collect(),
        types: schemas.map(|(name, schema)| Field::new(name, schema, true)).collect(),
    })
}

#[derive(Template)]
#[template(path = "reference.html")]
struct Page {
    sections: Vec<(&'static str, Vec<Operation>)>,
    refusals: Vec<(u16, &'static str)>,
    types: Vec<Field>,
}

struct Operation {
    method: String,
    path: &'static str,
    summary: &'static str,
    needs_token: bool,
    /// Its parameters, its body and its replies.
    fields: Vec<Field>,
}

struct Field {
    name: String,
    is_required: bool,
    /// Its type, in pieces, each with whether it names a type that the page lists.
    kind: Vec<(String, bool)>,
    meaning: String,
    fields: Vec<Field>,
}

impl Operation {
    fn new(route: &Route) -> Operation {
        let method = route.method.to_string();
        let operation = &DOCUMENT["paths"][route.path][method.to_lowercase()];
        let parameters = items(&operation["parameters"])
            .map(|it| Field::new(text(&it["name"]), &it["schema"], it["required"] == true));
        let successes = entries(&operation["responses"]).filter(|(it, _)| it.starts_with('2'));
        let successes = successes.map(|(status, reply)| (format!("Reply {status}"), reply));
        let bodies = [("Body".to_owned(), &operation["requestBody"])].into_iter().chain(successes);
        let bodies = bodies.flat_map(|(name, body)| {
            entries(&body["content"]).map(move |(media_type, content)| Field {
                meaning: media_type.clone(),
                ..Field::new(&name, &content["schema"], true)
            })
        });
        let Route { path, summary, needs_token, .. } = *route;
        Operation { method, path, summary, needs_token, fields: parameters.chain(bodies).collect() }
    }
}

impl Field {
    fn new(name: &str, schema: &Value, is_required: bool) -> Field {
        let shapes = [schema].into_iter().chain(items(&schema["oneOf"]));
        let fields = shapes.flat_map(|shape| {
            entries(&shape["properties"]).map(move |(name, field)| {
                Field::new(name, field, items(&shape["required"]).any(|it| it == name))
            })
        });
        Field {
            name: name.to_owned(),
            is_required,
            kind: kind(schema),
            meaning: text(&schema["description"]).to_owned(),
            fields: fields.collect(),
        }
    }
}

fn kind(schema: &Value) -> Vec<(String, bool)> {
    let word = |word: &str| vec![(word.to_owned(), false)];
    if let Some((_, name)) = text(&schema["$ref"]).split_once(SCHEMAS) {
        return vec![(name.to_owned(), true)];
    }
    let values = items(&schema["enum"]).chain(schema.get("const"));
    let mut choices: Vec<_> = values.map(|value| word(&value.to_string())).collect();
    choices.extend(items(&schema["anyOf"]).chain(items(&schema["oneOf"])).map(kind));
    if choices.is_empty() {
        let names = items(&schema["type"]).chain([&schema["type"]]).filter_map(Value::as_str);
        choices.extend(names.map(|name| match name {
            "array" => {
                let parts = items(&schema["prefixItems"]).chain(schema.get("items")).map(kind);
                [word("["), parts.collect::<Vec<_>>().join(&word(", ")[..]), word("]")].concat()
            }
            _ if schema["format"] == "binary" => word("bytes"),
            name => word(name),
        }));
    }
    choices.dedup();
    choices.join(&word(" | ")[..])
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}
