//! Families of media types.

const STREAMS: [&str; 8] =
    ["event-stream", "x-ndjson", "ndjson", "jsonl", "jsonlines", "x-jsonlines", "json-seq", "stream+json"];

/// How a body of some media type is written and read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MediaKind {
    Json,
    Form,
    Multipart,
    Xml,
    /// Server-sent events or lines of JSON, which need never end.
    Stream,
    Text,
    Binary,
}

impl MediaKind {
    pub fn of(media_type: &str) -> Self {
        if media_type == "application/json" {
            return Self::Json;
        }
        let essence = media_essence(media_type);
        let (kind, subtype) = essence.split_once('/').unwrap_or((essence, ""));
        let syntax = subtype.rsplit_once('+').map_or(subtype, |(_, suffix)| suffix);
        if STREAMS.iter().any(|stream| subtype.eq_ignore_ascii_case(stream) || syntax.eq_ignore_ascii_case(stream)) {
            return Self::Stream;
        }
        let families = [
            (syntax, "json", Self::Json),
            (syntax, "xml", Self::Xml),
            (subtype, "x-www-form-urlencoded", Self::Form),
            (kind, "multipart", Self::Multipart),
            (kind, "text", Self::Text),
        ];
        let family = families.into_iter().find(|(part, name, _)| part.eq_ignore_ascii_case(name));
        family.map_or(Self::Binary, |(.., family)| family)
    }

    /// In either of a form's encodings.
    pub fn is_form(self) -> bool {
        matches!(self, Self::Form | Self::Multipart)
    }
}

/// A media type without its parameters.
pub fn media_essence(media_type: &str) -> &str {
    media_type.split(';').next().unwrap_or_default().trim()
}
