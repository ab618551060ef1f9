//! Multipart bodies. The boundary depends on the parts alone, so a request can be repeated byte for byte.

use bytes::Bytes;
use restest_openapi::{MediaKind, Serialization, Style};
use restest_schema::Shape;
use serde_json::Value;

use super::{Described, files, json};
use crate::members::{is_binary, item_schema, property_schema};
use crate::styles::push_unnamed;
use crate::text::{Escaping, text_of};

const BOUNDARY: &str = "restest-boundary";

/// The boundary and the body.
pub(super) fn encode(described: Described<'_>, value: &Value) -> (String, Vec<u8>) {
    let mut parts = Vec::new();
    match value {
        Value::Object(members) => {
            for (name, field) in described.fields(members) {
                let shape = described.schemas.shape(property_schema(described.schemas, described.shape, name));
                add_field(&mut parts, described, name, shape, field);
            }
        }
        whole => add_field(&mut parts, described, "file", described.shape, whole),
    }
    let boundary = boundary_for(&parts);
    let mut body = Vec::new();
    for Part { head, content } in &parts {
        for piece in [b"--", boundary.as_bytes(), b"\r\n", head.as_bytes(), b"\r\n", content, b"\r\n"] {
            body.extend_from_slice(piece);
        }
    }
    body.extend_from_slice(format!("--{boundary}--\r\n").as_bytes());
    (boundary, body)
}

pub(super) struct Part {
    head: String,
    content: Bytes,
}

impl Part {
    pub fn disposition(name: &str) -> String {
        let name = name.replace('"', "%22").replace('\r', "%0D").replace('\n', "%0A");
        format!("Content-Disposition: form-data; name=\"{name}\"")
    }

    fn new(name: &str, extension: Option<&str>, media_type: Option<&str>, content: Bytes) -> Self {
        let mut head = Self::disposition(name);
        head.extend(extension.map(|extension| format!("; filename=\"sample.{extension}\"")));
        head.extend(
            media_type.map(|media_type| format!("\r\nContent-Type: {}", media_type.replace(char::is_control, ""))),
        );
        Self { head: head + "\r\n", content }
    }
}

fn add_field(parts: &mut Vec<Part>, described: Described<'_>, name: &str, shape: &Shape, value: &Value) {
    let how = described.encoding(name);
    let declared = how.and_then(|how| how.media_type.as_deref());
    let item_shape = |index| described.schemas.shape(item_schema(shape, index));
    let is_json = declared.is_some_and(|media_type| MediaKind::of(media_type) == MediaKind::Json);
    let is_joined = |how: &&Serialization| !how.explode && how.style != Style::DeepObject;
    match value {
        Value::Array(items)
            if is_binary(described.schemas, item_shape(0)) || !(is_json || how.iter().any(is_joined)) =>
        {
            let part = |(index, item)| single(described, name, item_shape(index), declared, item);
            parts.extend(items.iter().enumerate().map(part));
        }
        Value::Array(items) if !is_json => {
            let mut text = String::new();
            how.inspect(|how| push_unnamed(&mut text, value, how, Escaping::None));
            parts.extend((!items.is_empty()).then(|| Part::new(name, None, None, text.into())));
        }
        _ => parts.push(single(described, name, shape, declared, value)),
    }
}

fn single(described: Described<'_>, name: &str, shape: &Shape, declared: Option<&str>, value: &Value) -> Part {
    let declared =
        declared.or(shape.content_media_type.as_deref().filter(|media_type| *media_type != "application/octet-stream"));
    let is_bytes = |media_type: &str| MediaKind::of(media_type) == MediaKind::Binary;
    if is_binary(described.schemas, shape)
        || (value.is_string() && shape.format.is_none() && declared.is_some_and(is_bytes))
    {
        let (media_type, extension) = files::kind_of(declared, name);
        return Part::new(name, Some(extension), Some(media_type), files::content(media_type, shape, value));
    }
    let first = declared.and_then(|list| list.split(',').map(str::trim).find(|media_type| !media_type.contains('*')));
    match first.or((value.is_object() || value.is_array()).then_some("application/json")) {
        Some(media_type) if MediaKind::of(media_type) == MediaKind::Json => {
            Part::new(name, None, Some(media_type), json(value))
        }
        media_type => Part::new(name, None, media_type, text_of(value).into_owned().into()),
    }
}

/// A boundary must not occur in any part, so it gets a number that none of its occurrences is followed by.
fn boundary_for(parts: &[Part]) -> String {
    const DIGITS: usize = 8;
    let windows = parts.iter().flat_map(|part| part.content.windows(BOUNDARY.len() + 1 + DIGITS));
    let taken: std::collections::HashSet<&[u8]> =
        windows.filter(|window| window.starts_with(BOUNDARY.as_bytes())).collect();
    let mut numbered = (0..=taken.len()).map(|number| format!("{BOUNDARY}-{number:0DIGITS$}"));
    numbered.find(|boundary| !taken.contains(boundary.as_bytes())).unwrap_or_default()
}
