//! Streams of records: server-sent events, JSON text sequences and lines of JSON.

use restest_openapi::media_essence;
use serde_json::{Map, Value};

use crate::styles::items_of;
use crate::text::text_of;

const EVENT_FIELDS: [&str; 4] = ["event", "id", "retry", "data"];
const RECORD_SEPARATOR: char = '\u{1e}';

fn is(media_type: &str, subtype: &str) -> bool {
    media_essence(media_type).to_ascii_lowercase().ends_with(subtype)
}

/// Each item of a list is one record.
pub(super) fn encode(media_type: &str, value: &Value) -> String {
    let records = items_of(value).iter();
    match value {
        Value::String(text) => text.clone(),
        _ if is(media_type, "event-stream") => records.map(event).collect(),
        _ if is(media_type, "json-seq") => records.map(|record| format!("{RECORD_SEPARATOR}{record}\n")).collect(),
        _ => records.map(|record| format!("{record}\n")).collect(),
    }
}

/// A record that is not made of an event's fields is its data.
fn event(record: &Value) -> String {
    let is_an_event = |fields: &&Map<_, _>| {
        fields.contains_key("data") && fields.keys().all(|it: &String| EVENT_FIELDS.contains(&&**it))
    };
    let Some(fields) = record.as_object().filter(is_an_event) else { return format!("data: {record}\n\n") };
    let mut text = String::new();
    for (name, value) in fields {
        text.extend(text_of(value).split(['\r', '\n']).map(|line| format!("{name}: {line}\n")));
    }
    text + "\n"
}

/// The records of a stream that can be read. Unless it `is_whole`, the last one may be unfinished, and is left out.
pub fn stream_records(media_type: &str, body: &[u8], is_whole: bool) -> Vec<Value> {
    let text = String::from_utf8_lossy(body);
    if is(media_type, "event-stream") {
        return events(&text.replace("\r\n", "\n").replace('\r', "\n"));
    }
    let finished = if is_whole { &text } else { text.rsplit_once('\n').unwrap_or_default().0 };
    let separator = if is(media_type, "json-seq") { RECORD_SEPARATOR } else { '\n' };
    finished.split(separator).filter_map(|record| serde_json::from_str(record).ok()).collect()
}

/// As a browser reads them: an event needs data, and an empty line after it.
fn events(text: &str) -> Vec<Value> {
    let (mut events, mut fields) = (Vec::new(), Map::new());
    for line in text.split_inclusive('\n').filter_map(|line| line.strip_suffix('\n')) {
        let (name, value) = line.split_once(':').unwrap_or((line, ""));
        let value = value.strip_prefix(' ').unwrap_or(value);
        match (name, fields.get_mut(name)) {
            _ if line.is_empty() => {
                events.extend(Some(std::mem::take(&mut fields)).filter(|it| it.contains_key("data")))
            }
            ("data", Some(Value::String(data))) => data.extend(["\n", value]),
            ("retry", _) => fields.extend(value.parse::<u64>().ok().map(|wait| (name.to_owned(), wait.into()))),
            _ if EVENT_FIELDS.contains(&name) => drop(fields.insert(name.to_owned(), value.into())),
            _ => {}
        }
    }
    events.into_iter().map(Value::Object).collect()
}
