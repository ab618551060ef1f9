//! One field of a form that is already written, for the sender to put a key into.

use http::header::{CONTENT_LENGTH, CONTENT_TYPE};
use memchr::memmem;
use restest_case::HttpRequest;
use restest_openapi::{Api, MediaKind, Operation};

use super::multipart::disposition;
use crate::members::declared_property;
use crate::styles::with_pair;

/// Whether a form that the operation takes, in either encoding, declares the field.
pub fn takes_field(api: &Api, operation: &Operation, name: &str) -> bool {
    let contents = operation.body.iter().flat_map(|body| &body.contents);
    let forms = contents.filter(|it| MediaKind::of(&it.media_type).is_form());
    forms
        .filter_map(|form| form.schema)
        .any(|id| declared_property(&api.schemas, api.schemas.shape(id), name).is_some())
}

/// Replaces, adds or removes the field. A body that is no form stays as it is.
pub fn set_field(request: &mut HttpRequest, name: &str, value: Option<&str>) {
    let media_type = request.headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let edited = request.body.as_deref().and_then(|body| match MediaKind::of(media_type) {
        MediaKind::Form => Some(with_pair(str::from_utf8(body).ok()?, name, value).into_bytes()),
        MediaKind::Multipart => with_part(body, media_type.split_once("boundary=")?.1, name, value),
        _ => None,
    });
    if let Some(body) = edited {
        request.headers.insert(CONTENT_LENGTH, body.len().into());
        request.body = Some(body.into());
    }
}

fn with_part(body: &[u8], boundary: &str, name: &str, value: Option<&str>) -> Option<Vec<u8>> {
    let starts: Vec<usize> = memmem::find_iter(body, &format!("--{boundary}")).collect();
    let own_head = format!("--{boundary}\r\n{}", disposition(name));
    let parts = starts.windows(2).map(|ends| &body[ends[0]..ends[1]]);
    let mut edited = parts.filter(|part| !part.starts_with(own_head.as_bytes())).collect::<Vec<_>>().concat();
    edited.extend(value.map(|value| format!("{own_head}\r\n\r\n{value}\r\n")).unwrap_or_default().bytes());
    edited.extend(&body[*starts.last()?..]);
    Some(edited)
}
