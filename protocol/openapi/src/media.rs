//! Families of media types.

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
        let essence = media_essence(media_type).to_ascii_lowercase();
        match essence.split_once('/').unwrap_or((&essence, "")) {
            (_, "event-stream" | "x-ndjson" | "ndjson" | "jsonl" | "json-seq" | "stream+json") => Self::Stream,
            (_, subtype) if subtype == "json" || subtype.ends_with("+json") => Self::Json,
            (_, subtype) if subtype == "xml" || subtype.ends_with("+xml") => Self::Xml,
            (_, "x-www-form-urlencoded") => Self::Form,
            ("multipart", _) => Self::Multipart,
            ("text", _) => Self::Text,
            _ => Self::Binary,
        }
    }
}

/// A media type without its parameters.
pub fn media_essence(media_type: &str) -> &str {
    media_type.split(';').next().unwrap_or_default().trim()
}
