//! Multipart bodies. The boundary depends on the parts alone, so a request can be repeated byte for byte.

use bytes::Bytes;
use restest_openapi::{Encoding, MediaKind, media_essence};
use restest_schema::{SchemaId, Schemas, Shape};
use serde_json::Value;

use super::{Described, files, json, xml};
use crate::Unsendable;
use crate::members::{is_binary, item_schema, property_schema};
use crate::styles::{push_unnamed, spread};
use crate::text::{Escaping, text_of};

const BOUNDARY: &str = "restest-boundary";

/// The media type with its boundary, and the body.
pub(super) fn encode(described: Described<'_>, media_type: &str, value: &Value) -> Result<(String, Bytes), Unsendable> {
    let mut writer = Writer { schemas: described.schemas, parts: Vec::new() };
    let Described { schemas, schema: whole_schema, encodings } = described;
    let shape = described.shape();
    match value {
        Value::Object(members) => {
            for (name, field) in described.fields(members) {
                writer.field(name, property_schema(schemas, shape, name), encodings.of_field(name), field)?;
            }
        }
        Value::Array(items) => {
            let is_form = media_essence(media_type).eq_ignore_ascii_case("multipart/form-data");
            for (index, item) in items.iter().enumerate() {
                let (schema, encoding) = (item_schema(shape, index), encodings.of_item(index));
                // A form that keeps its order is a list of objects with one field each.
                match item.as_object().filter(|only| is_form && only.len() == 1).and_then(|only| only.iter().next()) {
                    Some((name, field)) => {
                        writer.field(name, property_schema(schemas, schemas.shape(schema), name), encoding, field)?;
                    }
                    None => writer.part(is_form.then_some("file"), schema, encoding, item)?,
                }
            }
        }
        whole => writer.part(Some("file"), whole_schema, None, whole)?,
    }
    let boundary = boundary_for(&writer.parts);
    let mut body = Vec::new();
    for Part { head, content } in &writer.parts {
        for piece in [b"--", boundary.as_bytes(), b"\r\n", head.as_bytes(), b"\r\n", content, b"\r\n"] {
            body.extend_from_slice(piece);
        }
    }
    body.extend_from_slice(format!("--{boundary}--\r\n").as_bytes());
    let kept = media_type.split(';').filter(|piece| !piece.trim_start().to_ascii_lowercase().starts_with("boundary="));
    Ok((format!("{}; boundary={boundary}", kept.collect::<Vec<_>>().join(";")), body.into()))
}

pub(super) fn disposition(name: &str) -> String {
    let name = name.replace('"', "%22").replace('\r', "%0D").replace('\n', "%0A");
    format!("Content-Disposition: form-data; name=\"{name}\"")
}

struct Part {
    /// Its header lines, each with its line break.
    head: String,
    content: Bytes,
}

struct Writer<'a> {
    schemas: &'a Schemas,
    parts: Vec<Part>,
}

impl Writer<'_> {
    fn field(
        &mut self,
        name: &str,
        schema: SchemaId,
        encoding: Option<&Encoding>,
        value: &Value,
    ) -> Result<(), Unsendable> {
        let schemas = self.schemas;
        let shape = schemas.shape(schema);
        let has_files = is_binary(schemas, shape) || is_binary(schemas, schemas.shape(item_schema(shape, 0)));
        let kind = encoding.and_then(|encoding| encoding.media_type.as_deref()).map(MediaKind::of);
        // The specification has each item in JSON of its own; authors and their frameworks mean the whole list.
        let is_one_part = !has_files && matches!(kind, Some(MediaKind::Json | MediaKind::Multipart));
        match (value, encoding.and_then(|encoding| encoding.style.as_ref()).filter(|_| !has_files)) {
            (_, Some(style)) => spread(name, value, style, &mut |name, value, how| {
                let mut text = String::new();
                push_unnamed(&mut text, value, how, Escaping::None);
                self.push(Some(disposition(name)), None, encoding, text.into());
            }),
            (Value::Array(items), None) if !is_one_part => {
                for (index, item) in items.iter().enumerate() {
                    self.part(Some(name), item_schema(shape, index), encoding, item)?;
                }
            }
            _ => self.part(Some(name), schema, encoding, value)?,
        }
        Ok(())
    }

    fn part(
        &mut self,
        name: Option<&str>,
        schema: SchemaId,
        encoding: Option<&Encoding>,
        value: &Value,
    ) -> Result<(), Unsendable> {
        let schemas = self.schemas;
        let shape = schemas.shape(schema);
        let of_schema =
            shape.content_media_type.as_deref().filter(|media_type| *media_type != "application/octet-stream");
        let declared = encoding.and_then(|encoding| encoding.media_type.as_deref()).or(of_schema);
        let is_bytes = declared
            .map_or_else(|| schema != SchemaId::ANY && is_untyped(shape), |it| MediaKind::of(it) == MediaKind::Binary);
        if is_binary(schemas, shape) || (value.is_string() && shape.format.is_none() && is_bytes) {
            let (media_type, extension) = files::kind_of(declared, name.unwrap_or_default());
            let first_line = name.map(|name| format!("{}; filename=\"sample.{extension}\"", disposition(name)));
            self.push(first_line, Some(media_type), encoding, files::content(media_type, shape, value));
            return Ok(());
        }
        let has_members = value.is_object() || value.is_array();
        let first =
            declared.and_then(|list| list.split(',').map(str::trim).find(|media_type| !media_type.contains('*')));
        let mut media_type = first.or(has_members.then_some("application/json")).map(str::to_owned);
        let content = match (media_type.as_deref().map(|it| (it, MediaKind::of(it))), encoding) {
            (Some((_, MediaKind::Json)), _) => json(value),
            (Some((_, MediaKind::Xml)), _) if has_members => xml::encode(schemas, shape, value)?.into(),
            (Some((declared, MediaKind::Multipart)), Some(encoding)) => {
                let (labelled, bytes) =
                    encode(Described { schemas, schema, encodings: &encoding.nested }, declared, value)?;
                media_type = Some(labelled);
                bytes
            }
            _ => text_of(value).into_owned().into(),
        };
        self.push(name.map(disposition), media_type.as_deref(), encoding, content);
        Ok(())
    }

    fn push(
        &mut self,
        disposition: Option<String>,
        media_type: Option<&str>,
        encoding: Option<&Encoding>,
        content: Bytes,
    ) {
        let stated = encoding.into_iter().flat_map(|encoding| &encoding.headers);
        let is_named = disposition.is_some();
        let stated = stated.filter(|(name, _)| !(is_named && name.eq_ignore_ascii_case("content-disposition")));
        let lines = media_type.map(|media_type| format!("Content-Type: {media_type}")).into_iter();
        let lines = lines.chain(stated.map(|(name, value)| format!("{name}: {value}")));
        let lines = disposition.into_iter().chain(lines.map(|line| line.replace(char::is_control, "")));
        self.parts.push(Part { head: lines.map(|line| line + "\r\n").collect(), content });
    }
}

/// Such a schema stands for raw bytes.
fn is_untyped(shape: &Shape) -> bool {
    let shows_a_value = shape.enumeration.is_some() || shape.default.is_some() || !shape.examples.is_empty();
    shape.likely_type().is_none() && shape.alternatives.is_empty() && !shows_a_value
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
