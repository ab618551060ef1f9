//! Small real files, for servers that look inside an upload.

use bytes::Bytes;
use restest_openapi::media_essence;
use restest_schema::Shape;
use serde_json::Value;

use crate::text::text_of;

struct Sample {
    /// The usual one first.
    media_types: &'static [&'static str],
    extension: &'static str,
    bytes: &'static [u8],
}

macro_rules! sample {
    ($extension:literal, $($media_type:literal),+) => {
        Sample {
            media_types: &[$($media_type),+],
            extension: $extension,
            bytes: include_bytes!(concat!("../../files/sample.", $extension)),
        }
    };
}

const SAMPLES: [Sample; 9] = [
    sample!("png", "image/png", "image/*"),
    sample!("jpg", "image/jpeg", "image/jpg"),
    sample!("gif", "image/gif"),
    sample!("svg", "image/svg+xml"),
    sample!("pdf", "application/pdf"),
    sample!("zip", "application/zip", "application/x-zip-compressed"),
    sample!("gz", "application/gzip", "application/x-gzip"),
    sample!("wav", "audio/wav", "audio/x-wav", "audio/wave", "audio/*"),
    sample!("csv", "text/csv", "application/csv"),
];

/// Words in a field's name that tell what an upload of no declared type is meant to be.
const PICTURE_WORDS: [&str; 8] = ["image", "photo", "picture", "avatar", "logo", "icon", "thumbnail", "banner"];

pub const PICTURE: &[u8] = SAMPLES[0].bytes;

pub fn names_a_picture(field: &str) -> bool {
    let field = field.to_ascii_lowercase();
    PICTURE_WORDS.iter().any(|word| field.contains(word))
}

fn sample_of(media_type: &str) -> Option<&'static Sample> {
    let essence = media_essence(media_type);
    SAMPLES.iter().find(|sample| sample.media_types.iter().any(|known| known.eq_ignore_ascii_case(essence)))
}

/// A real file where there is one of that type. Text whose length is the point of the test is kept.
pub(super) fn content(media_type: &str, shape: &Shape, value: &Value) -> Bytes {
    let is_measured = shape.min_length.is_some() || shape.max_length.is_some() || *value == "";
    match sample_of(media_type) {
        Some(sample) if !is_measured => Bytes::from_static(sample.bytes),
        _ => text_of(value).into_owned().into(),
    }
}

/// The media type and the extension of an upload. `declared` may list several types, and ranges.
pub(super) fn kind_of<'a>(declared: Option<&'a str>, field: &str) -> (&'a str, &'static str) {
    let implied = names_a_picture(field).then_some("image/png");
    let listed = || declared.or(implied).into_iter().flat_map(|list| list.split(',')).map(str::trim);
    if let Some((media_type, sample)) = listed().find_map(|media_type| Some((media_type, sample_of(media_type)?))) {
        return (if media_type.contains('*') { sample.media_types[0] } else { media_type }, sample.extension);
    }
    match listed().find(|media_type| !media_type.contains('*')) {
        Some(media_type) if media_type.ends_with("json") => (media_type, "json"),
        Some(media_type) if media_type.ends_with("xml") => (media_type, "xml"),
        other => (other.unwrap_or("application/octet-stream"), "txt"),
    }
}
