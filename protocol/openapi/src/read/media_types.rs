//! Media types as documents write them.

use restest_schema::Located;

use super::{Reader, texts};
use crate::{Effect, MediaKind, media_essence};

pub(super) const JSON: &str = "application/json";
pub(super) const FORM: &str = "application/x-www-form-urlencoded";
pub(super) const MULTIPART: &str = "multipart/form-data";

impl<'d> Reader<'d, '_> {
    /// Swagger's `consumes` or `produces`: the operation's list replaces the document's.
    pub(super) fn listed_media_types(&self, operation: Located<'d>, key: &str) -> Vec<String> {
        let holder = if operation.get(key).is_some() { operation } else { self.files.root() };
        let at = holder.get(key).unwrap_or(holder);
        texts(holder, key).iter().flat_map(|written| self.media_types(at, written)).collect()
    }

    /// The media types in `written`, which is one unless its author listed several. One that is none reads as any.
    pub(super) fn media_types(&self, at: Located<'d>, written: &str) -> Vec<String> {
        let listed: Vec<&str> = written.split(',').map(|one| one.trim().trim_end_matches(';')).collect();
        if listed.iter().all(|one| is_media_type(one)) {
            return listed.into_iter().map(str::to_owned).collect();
        }
        if is_media_type(written) {
            return vec![written.to_owned()];
        }
        self.report(at, Effect::Degraded, format!("`{written}` is no media type, so it is read as any"));
        vec!["*/*".to_owned()]
    }
}

fn is_media_type(text: &str) -> bool {
    let is_token = |part: &str| {
        !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"!#$&^_.+-*".contains(&byte))
    };
    text.bytes().all(|byte| (b' '..=b'~').contains(&byte))
        && media_essence(text).split_once('/').is_some_and(|(kind, subtype)| is_token(kind) && is_token(subtype))
}

/// A media type that can be sent in place of a range such as `image/*`.
pub(super) fn concrete(media_type: &str, holds_bytes: bool) -> &str {
    let essence = media_essence(media_type);
    match essence.split_once('/').unwrap_or_default() {
        _ if !essence.contains('*') => media_type,
        (_, "*+xml") => "application/xml",
        ("text", _) => "text/plain",
        ("image", _) => "image/png",
        ("audio", _) => "audio/wav",
        ("video", _) => "video/mp4",
        ("multipart", _) => MULTIPART,
        _ if holds_bytes => "application/octet-stream",
        _ => JSON,
    }
}

/// Lower for the media types that servers most often implement in full.
pub(super) fn rank(media_type: &str) -> u8 {
    match MediaKind::of(media_type) {
        MediaKind::Json if media_essence(media_type).eq_ignore_ascii_case(JSON) => 0,
        MediaKind::Json => 1,
        MediaKind::Form => 2,
        MediaKind::Multipart => 3,
        MediaKind::Xml => 4,
        MediaKind::Text => 5,
        MediaKind::Binary => 6,
        MediaKind::Stream => 7,
    }
}
