//! Writing part of the model back as a small OpenAPI document.

use indexmap::IndexMap;
use restest_schema::SchemaExport;
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, json};

use crate::{
    Api, Content, Encoding, Encodings, Operation, OperationId, OperationSet, Parameter, Response, SchemeKind,
    SecurityScheme, Serialization, StatusRange, Style,
};

/// Holds the reason why an operation cannot be tested.
pub(crate) const UNTESTABLE_KEY: &str = "x-restest-untestable";
/// Stands for a range of media types that was made concrete.
pub(crate) const ANY_MEDIA_TYPE_KEY: &str = "x-restest-any-media-type";
/// Marks a security scheme that an operation asks for, as that operation may be left out.
pub(crate) const ASKED_FOR_KEY: &str = "x-restest-asked-for";

/// The large parts become text one by one, as the tree of a whole document takes megabytes.
type Written = Box<RawValue>;

#[derive(Serialize)]
struct Document<'a> {
    openapi: &'static str,
    info: Value,
    servers: Value,
    paths: IndexMap<&'a str, PathItem<'a>>,
    components: Components,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct PathItem<'a> {
    additional_operations: IndexMap<&'a str, Written>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Components {
    schemas: IndexMap<String, Written>,
    security_schemes: Value,
}

impl Api {
    /// A self-contained JSON document of just these operations, without descriptions and examples.
    /// It reads back to the same names, requests and verdicts.
    pub fn excerpt(&self, ids: &[OperationId]) -> String {
        let written = |part: Value| to_raw_value(&part).unwrap_or_default();
        let mut writer = Writer { api: self, chosen: ids.iter().copied().collect(), schemas: self.schemas.export() };
        let mut paths: IndexMap<_, PathItem> = IndexMap::new();
        for operation in writer.chosen.clone().iter().map(|id| self.operation(id)) {
            let item = paths.entry(operation.path.as_str()).or_default();
            item.additional_operations.insert(operation.method.as_str(), written(writer.operation(operation)));
        }
        let schemes = self.security_schemes.iter().map(|scheme| (scheme.name.clone(), security_scheme(scheme)));
        let schemas = writer.schemas.components().map(|(key, schema)| (key, written(schema)));
        let document = Document {
            openapi: "3.2.0",
            info: json!({"title": self.title, "version": "excerpt"}),
            servers: self.servers.iter().map(|url| json!({"url": url})).collect(),
            paths,
            components: Components { schemas: schemas.collect(), security_schemes: schemes.collect() },
        };
        serde_json::to_string(&document).unwrap_or_default()
    }
}

struct Writer<'a> {
    api: &'a Api,
    chosen: OperationSet,
    schemas: SchemaExport<'a>,
}

impl Writer<'_> {
    fn operation(&mut self, operation: &Operation) -> Value {
        let requirement = |names: &Vec<String>| names.iter().map(|name| (name.clone(), json!([]))).collect::<Value>();
        let body = operation.body.as_ref();
        let mut written = without_blanks(json!({
            "operationId": operation.name,
            "summary": operation.summary,
            "tags": operation.tags,
            "deprecated": operation.deprecated,
            "servers": operation.directory.as_ref().map(|directory| json!([{"url": format!("{directory}/")}])),
            "parameters": operation.parameters.iter().map(|parameter| self.parameter(parameter)).collect::<Value>(),
            "requestBody": body.map(|body| json!({
                "required": body.required,
                "content": self.contents(&body.contents),
                ANY_MEDIA_TYPE_KEY: body.any_media_type,
            })),
            "responses": operation.responses.iter().map(|response| self.response(response)).collect::<Value>(),
            "security": operation.security.iter().map(requirement).collect::<Value>(),
            UNTESTABLE_KEY: operation.untestable,
        }));
        if operation.waives_security {
            written["security"] = json!([]);
        }
        written
    }

    fn parameter(&mut self, parameter: &Parameter) -> Value {
        let is_whole_query = parameter.serialization.style == Style::WholeQuery;
        let mut written = style(&parameter.serialization);
        written["name"] = json!(parameter.name);
        written["in"] = json!(if is_whole_query { "querystring" } else { parameter.location.name() });
        written["required"] = json!(parameter.required);
        let schema = self.schemas.reference(parameter.schema);
        match &parameter.serialization.media_type {
            Some(media_type) => written["content"][media_type]["schema"] = schema,
            None => written["schema"] = schema,
        }
        written
    }

    fn contents(&mut self, contents: &[Content]) -> Value {
        let mut written = json!({});
        for content in contents {
            let media = &mut written[&content.media_type];
            *media = encodings(&content.encodings, json!({}));
            for (key, schema) in [("schema", content.schema), ("itemSchema", content.item_schema)] {
                if let Some(schema) = schema {
                    media[key] = self.schemas.reference(schema);
                }
            }
        }
        written
    }

    fn response(&mut self, response: &Response) -> (String, Value) {
        let mut written = json!({"content": self.contents(&response.contents)});
        for header in &response.headers {
            written["headers"][&header.name] =
                json!({"required": header.required, "schema": self.schemas.reference(header.schema)});
        }
        for (number, link) in response.links.iter().enumerate().filter(|(_, link)| self.chosen.contains(link.target)) {
            let parameters: Value = link.parameters.iter().cloned().collect();
            let entry = &mut written["links"][format!("link{number}")];
            *entry = json!({"operationId": self.api.operation(link.target).name, "parameters": parameters});
            if let Some(body) = &link.body {
                entry["requestBody"] = body.clone();
            }
        }
        let key = match response.status {
            StatusRange::Exact(code) => code.to_string(),
            StatusRange::Class(class) => format!("{class}XX"),
            StatusRange::Default => "default".to_owned(),
        };
        (key, written)
    }
}

/// `holder`, with the keys that say how its members are written.
fn encodings(all: &Encodings, mut holder: Value) -> Value {
    let written = |encoding: &Encoding| {
        let mut written = encoding.style.as_ref().map_or_else(|| json!({}), style);
        written["contentType"] = json!(encoding.media_type);
        encoding.headers.iter().for_each(|(name, value)| written["headers"][name]["example"] = json!(value));
        encodings(&encoding.nested, written)
    };
    all.by_name.iter().for_each(|(name, encoding)| holder["encoding"][name] = written(encoding));
    holder["prefixEncoding"] = all.by_position.iter().map(written).collect();
    holder["itemEncoding"] = all.of_items.as_deref().map(written).into();
    holder.as_object_mut().into_iter().for_each(|keys| keys.retain(|_, value| !value.is_null() && *value != json!([])));
    holder
}

fn style(serialization: &Serialization) -> Value {
    let mut written = without_blanks(json!({
        "style": Style::NAMES.iter().find(|(_, style)| *style == serialization.style).map(|(name, _)| name),
        "allowReserved": serialization.allow_reserved,
        "allowEmptyValue": serialization.allow_empty,
    }));
    written["explode"] = json!(serialization.explode);
    written
}

fn security_scheme(scheme: &SecurityScheme) -> Value {
    let mut written = match &scheme.kind {
        SchemeKind::ApiKey { location, name } => json!({"type": "apiKey", "in": location.name(), "name": name}),
        SchemeKind::Basic => json!({"type": "http", "scheme": "basic"}),
        SchemeKind::Bearer { token_url: None } => json!({"type": "http", "scheme": "bearer"}),
        SchemeKind::Bearer { token_url } => json!({"type": "oauth2", "flows": {"password": {"tokenUrl": token_url}}}),
        SchemeKind::Other => json!({"type": "mutualTLS"}),
    };
    written[ASKED_FOR_KEY] = json!(scheme.is_asked_for);
    written
}

/// Drops the members that only say what their absence would.
fn without_blanks(mut object: Value) -> Value {
    if let Value::Object(members) = &mut object {
        members.retain(|_, value| !(value.is_null() || *value == false || *value == json!([])));
    }
    object
}
