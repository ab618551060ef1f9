//! The way back: whether what goes over the wire breaks the document, whoever reads it.

mod from_text;

use from_text::TextReader;
use http::Method;
use restest_case::{BodyValue, Place, TestCase};
use restest_openapi::{Api, Location, MediaKind, Operation, Parameter, RequestBody, SchemeKind, Style};
use restest_schema::{JsonType, SchemaId};
use serde_json::json;

use crate::body::declared_content;
use crate::members::{is_binary, serialization_of};
use crate::styles::delimiter;

/// Whether the parameter or the body that holds `place` is invalid as sent, under every reasonable reading.
///
/// A required one that is missing counts. When in doubt it is false: `5` is a valid string in a query.
pub fn breaks_the_document(api: &Api, case: &TestCase, place: &Place) -> bool {
    let operation = api.operation(case.operation);
    if place.location != Location::Body {
        let declared = operation.parameter(place.location, &place.name).filter(|declared| !is_supplied(api, declared));
        return declared.is_some_and(|declared| parameter_breaks(api, operation, declared, case));
    }
    // HTTP lets a server ignore the body of a read.
    let declared = operation.body.as_ref().filter(|_| ![Method::GET, Method::HEAD].contains(&operation.method));
    declared.is_some_and(|declared| match &case.body {
        Some(sent) if sent.sent_as.as_ref().is_none_or(|bytes| !bytes.is_empty()) => {
            body_breaks(api, operation, declared, sent)
        }
        _ => declared.required && !can_be_empty(api, declared),
    })
}

/// Whether the sender may put a key, or a header of its own, in the parameter's place.
fn is_supplied(api: &Api, parameter: &Parameter) -> bool {
    let is_at = |location, name: &str| parameter.location == location && parameter.name.eq_ignore_ascii_case(name);
    let holds_a_key =
        |kind: &SchemeKind| matches!(kind, SchemeKind::ApiKey { location, name } if is_at(*location, name));
    ["user-agent", "accept-encoding", "cookie"].iter().any(|name| is_at(Location::Header, name))
        || api.security_schemes.iter().any(|scheme| holds_a_key(&scheme.kind))
}

fn parameter_breaks(api: &Api, operation: &Operation, declared: &Parameter, case: &TestCase) -> bool {
    let (how, schema) = (&declared.serialization, declared.schema);
    let sent = case.parameter(declared.location, &declared.name);
    let Some(value) = sent.filter(|sent| serialization_of(api, operation, sent).is_some()).map(|sent| &sent.value)
    else {
        // An empty list or object leaves no trace either, and a default says that it may be left out.
        let shape = api.schemas.shape(schema);
        let could_be =
            |kind, empty| shape.likely_type() == Some(kind) && !api.schemas.certainly_refuses(schema, &empty);
        let is_traceless =
            how.media_type.is_none() && (could_be(JsonType::Array, json!([])) || could_be(JsonType::Object, json!({})));
        return declared.required && !is_traceless && !shape.nullable && shape.default.is_none();
    };
    match how.media_type.as_deref().map(MediaKind::of) {
        Some(MediaKind::Json) => return api.schemas.certainly_refuses(schema, value),
        Some(_) if !value.is_string() => return false,
        _ => {}
    }
    let is_spread = how.explode || how.style == Style::DeepObject;
    let takes_an_object = api.schemas.shape(schema).likely_type() == Some(JsonType::Object);
    let is_blank = value.as_str().is_some_and(|text| text.trim().is_empty());
    // The server decodes an escape that passed unchanged, and so sees another value.
    let is_decoded = how.allow_reserved && value.to_string().contains('%');
    // An object that is spread out only adds parameters that nobody declared.
    let is_unseen =
        (is_blank && (!declared.required || how.allow_empty)) || (value.is_object() && is_spread && !takes_an_object);
    !is_unseen && !is_decoded && TextReader::new(&api.schemas, delimiter(how.style)).refuses(schema, value)
}

/// No bytes can be a form without fields, a text without words or a file without content.
fn can_be_empty(api: &Api, declared: &RequestBody) -> bool {
    declared.contents.iter().any(|content| {
        let schema = content.schema.unwrap_or(SchemaId::ANY);
        match MediaKind::of(&content.media_type) {
            MediaKind::Json | MediaKind::Xml => is_binary(&api.schemas, api.schemas.shape(schema)),
            MediaKind::Form | MediaKind::Multipart => {
                !TextReader::new(&api.schemas, ",").refuses_fields(schema, &json!({}))
            }
            MediaKind::Text | MediaKind::Binary | MediaKind::Stream => {
                !api.schemas.certainly_refuses(schema, &json!(""))
            }
        }
    })
}

fn body_breaks(api: &Api, operation: &Operation, declared: &RequestBody, sent: &BodyValue) -> bool {
    let kind = MediaKind::of(&sent.media_type);
    let Some(content) = declared_content(operation, &sent.media_type) else {
        // A file has a type of its own, and `application/json` commonly stands in for its `+json` kin.
        let is_akin = |declared: MediaKind| declared == kind || declared == MediaKind::Binary;
        return !declared.any_media_type
            && !declared.contents.iter().any(|content| is_akin(MediaKind::of(&content.media_type)));
    };
    let schema = content.schema.unwrap_or(SchemaId::ANY);
    if is_binary(&api.schemas, api.schemas.shape(schema)) {
        return false;
    }
    let reader = || TextReader::new(&api.schemas, ",");
    match (kind, &sent.sent_as) {
        (MediaKind::Json, None) => api.schemas.certainly_refuses(schema, &sent.value),
        (MediaKind::Json, Some(bytes)) => match serde_json::from_slice(bytes) {
            Ok(value) => api.schemas.certainly_refuses(schema, &value),
            // Frameworks hand a handler that asks for a string the body as it came.
            Err(_) => !is_json(bytes) && api.schemas.certainly_refuses(schema, &json!(String::from_utf8_lossy(bytes))),
        },
        (MediaKind::Form | MediaKind::Multipart | MediaKind::Xml, None) => reader().refuses_fields(schema, &sent.value),
        (MediaKind::Text, None) => reader().refuses(schema, &json!(crate::text::text_of(&sent.value))),
        _ => false,
    }
}

/// Also true for JSON that is too deep, or has numbers too large, to become a value.
fn is_json(bytes: &[u8]) -> bool {
    serde_json::from_slice::<&serde_json::value::RawValue>(bytes).is_ok()
}
