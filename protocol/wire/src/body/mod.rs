//! Bodies in each family of media types.

mod fields;
mod files;
mod multipart;
mod stream;
mod xml;

use bytes::Bytes;
use http::HeaderValue;
use restest_case::BodyValue;
use restest_openapi::{Api, Content, Encodings, Location, MediaKind, Operation, media_essence};
use restest_schema::{SchemaId, Schemas, Shape};
use serde_json::Value;

pub use self::fields::{set_field, takes_field};
pub use self::files::{PICTURE, names_a_picture};
pub use self::stream::stream_records;
use crate::Unsendable;
use crate::headers::header_value;
use crate::members::is_binary;
use crate::styles::{Pairs, items_of};
use crate::text::{Escaping, text_of};

const USUAL_JSON_LENGTH: usize = 320;

/// What the document says about a body in one media type.
#[derive(Clone, Copy)]
struct Described<'a> {
    schemas: &'a Schemas,
    schema: SchemaId,
    encodings: &'a Encodings,
}

impl<'a> Described<'a> {
    fn shape(self) -> &'a Shape {
        self.schemas.shape(self.schema)
    }

    /// A form has no null: such a field is left out, or left empty where it is required.
    fn fields(self, members: &serde_json::Map<String, Value>) -> impl Iterator<Item = (&str, &Value)> {
        static EMPTY: Value = Value::String(String::new());
        members.iter().filter_map(move |(name, value)| match value {
            Value::Null => self.shape().required.contains(name).then_some((name.as_str(), &EMPTY)),
            _ => Some((name.as_str(), value)),
        })
    }
}

/// The declared content that `media_type` names, its parameters aside if need be.
pub(crate) fn declared_content<'a>(operation: &'a Operation, media_type: &str) -> Option<&'a Content> {
    let contents = || operation.body.iter().flat_map(|body| &body.contents);
    let is_same =
        |content: &&Content| media_essence(&content.media_type).eq_ignore_ascii_case(media_essence(media_type));
    contents().find(|content| content.media_type == media_type).or_else(|| contents().find(is_same))
}

/// The `Content-Type`, unless the media type is blank, and the bytes.
pub(crate) fn encode(
    api: &Api,
    operation: &Operation,
    body: &BodyValue,
) -> Result<(Option<HeaderValue>, Bytes), Unsendable> {
    let BodyValue { media_type, value, .. } = body;
    let labelled = |media_type: &str, bytes: Bytes| {
        Ok((Some(header_value("content-type", media_type)?).filter(|label| !label.is_empty()), bytes))
    };
    if let Some(bytes) = &body.sent_as {
        return labelled(media_type, bytes.clone());
    }
    let content = declared_content(operation, media_type).or_else(|| operation.body.as_ref()?.contents.first());
    let none = Encodings::default();
    let described = Described {
        schemas: &api.schemas,
        schema: content.and_then(|content| content.schema).unwrap_or(SchemaId::ANY),
        encodings: content.map_or(&none, |content| &content.encodings),
    };
    let bytes = match MediaKind::of(media_type) {
        MediaKind::Json => json(value),
        MediaKind::Form => form(described, value).into(),
        MediaKind::Multipart => {
            let (media_type, bytes) = multipart::encode(described, media_type, value)?;
            return labelled(&media_type, bytes);
        }
        MediaKind::Xml if !media_type.starts_with("image/") => {
            xml::encode(described.schemas, described.shape(), value)?.into()
        }
        MediaKind::Stream => stream::encode(media_type, value).into(),
        MediaKind::Text if !is_binary(described.schemas, described.shape()) => text_of(value).into_owned().into(),
        MediaKind::Text | MediaKind::Binary | MediaKind::Xml => files::content(media_type, described.shape(), value),
    };
    labelled(media_type, bytes)
}

fn json(value: &Value) -> Bytes {
    let mut bytes = Vec::with_capacity(USUAL_JSON_LENGTH);
    serde_json::to_writer(&mut bytes, value).map(|()| bytes).unwrap_or_default().into()
}

fn form(described: Described<'_>, value: &Value) -> String {
    let mut text = String::new();
    let Value::Object(members) = value else {
        Escaping::ReservedQuery.push(&mut text, &text_of(value));
        return text;
    };
    let mut pairs = Pairs::new(&mut text, "", "&");
    for (name, field) in described.fields(members) {
        match described.encodings.of_field(name).map(|encoding| (&encoding.style, &encoding.media_type)) {
            Some((Some(how), _)) => pairs.add(name, field, how, Escaping::at(Location::Body, how)),
            Some((None, Some(media_type))) if MediaKind::of(media_type) == MediaKind::Json => {
                Escaping::Url.push(pairs.named(name, Escaping::Url), &field.to_string());
            }
            _ => items_of(field)
                .iter()
                .for_each(|item| Escaping::Url.push(pairs.named(name, Escaping::Url), &text_of(item))),
        }
    }
    text
}
