//! Compares what requests wrote and reads showed of one thing, leaving out what moves by itself.

use heck::ToSnakeCase;
use restest_case::{Interaction, Text, pointer_to};
use restest_messages::Assertion;
use serde_json::Value;

use crate::fault::{WriteUp, shortened};

const DEEPEST: usize = 4;

/// A field whose name holds one of these words is the server's to change.
const MOVING_WORDS: &[&str] = &[
    "at",
    "time",
    "timestamp",
    "date",
    "created",
    "updated",
    "modified",
    "last",
    "expires",
    "expiry",
    "ttl",
    "age",
    "version",
    "revision",
    "rev",
    "etag",
    "index",
    "sequence",
    "generation",
    "count",
    "counter",
    "views",
    "hits",
    "total",
    "remaining",
    "progress",
    "status",
    "state",
    "phase",
    "token",
    "nonce",
    "hash",
    "password",
    "secret",
    "url",
    "href",
    "links",
];

/// Stems that mark a thing as deleted, in the name of a field that is set or in a field's value.
const DELETION_STEMS: [&str; 10] =
    ["delet", "remov", "archiv", "trash", "cancel", "terminat", "destroy", "disabled", "inactive", "revok"];

/// A field that a request wrote, with what two reads showed of it.
#[derive(Debug)]
pub(crate) struct Change<'a> {
    pub pointer: Text,
    pub written: &'a Value,
    pub before: &'a Value,
    pub after: &'a Value,
}

/// The write-up of fields that changed and should not have, up to the read `last`.
pub(crate) fn write_up(summary: impl Into<String>, changed: &[Change], last: &Interaction) -> WriteUp {
    let describe = |it: &Change| shortened(&format!("{} was {} and is now {}", it.pointer, it.before, it.after));
    let unchanged = changed.iter().map(|change| Assertion::Unchanged { field: change.pointer.to_string() });
    WriteUp::new(summary).with(changed.iter().map(describe)).with_steps(last).fixed_when(unchanged)
}

/// The fields written by `write` that differ between the reads `before` and `after`. A field that has gone reads as null.
/// None unless both reads show the thing.
pub(crate) fn changes<'a>(
    write: &'a Interaction,
    before: &'a Interaction,
    after: &'a Interaction,
) -> Option<Vec<Change<'a>>> {
    let both_read = before.succeeded() && after.succeeded() && path_of(before) == path_of(after);
    let (true, Some(body), Some(before), Some(after)) = (both_read, &write.case.body, before.json(), after.json())
    else {
        return None;
    };
    let fields = steady_fields(&body.value);
    let envelope = envelope_of(before, &fields);
    let changed = fields.into_iter().filter_map(|(pointer, written)| {
        let before = before.pointer(&envelope)?.pointer(&pointer)?;
        let after = after.pointer(&envelope)?.pointer(&pointer).unwrap_or(&Value::Null);
        (!alike(before, after) && !is_moment(before)).then_some(Change { pointer, written, before, after })
    });
    Some(changed.collect())
}

/// The scalars and lists of an object that do not move by themselves, by pointer.
pub(crate) fn steady_fields(value: &Value) -> Vec<(Text, &Value)> {
    let mut found = Vec::new();
    collect_fields(value, "", DEEPEST, &mut found);
    found
}

fn collect_fields<'a>(value: &'a Value, at: &str, depth: usize, found: &mut Vec<(Text, &'a Value)>) {
    for (name, field) in value.as_object().into_iter().flatten().filter(|(name, _)| !moves_alone(name)) {
        if !field.is_object() {
            found.push((pointer_to(at, name), field));
        } else if depth > 0 {
            collect_fields(field, &pointer_to(at, name), depth - 1, found);
        }
    }
}

pub(crate) fn moves_alone(name: &str) -> bool {
    name.to_snake_case().split('_').any(|word| MOVING_WORDS.contains(&word))
}

/// The pointer of the object in `reply` that has most of `fields`: the root, or a wrapper's member such as `data`.
pub(crate) fn envelope_of(reply: &Value, fields: &[(Text, &Value)]) -> Text {
    let held = |object: &Value| fields.iter().filter(|(pointer, _)| object.pointer(pointer).is_some()).count();
    let members = reply.as_object().into_iter().flatten().filter(|(_, member)| member.is_object() || member.is_array());
    let members = members.map(|(name, member)| (held(member), name));
    let best = members.max_by_key(|(count, _)| *count).filter(|(count, _)| *count > held(reply));
    best.map_or_else(Text::default, |(_, name)| pointer_to("", name))
}

/// Equal, but for the spelling of numbers and the order of lists. Objects in lists may get new ids, so only count.
pub(crate) fn alike(one: &Value, other: &Value) -> bool {
    match (one, other) {
        (Value::Number(one), Value::Number(other)) => one.as_f64() == other.as_f64(),
        (Value::Array(one), Value::Array(other)) => one.len() == other.len() && sorted(one) == sorted(other),
        (Value::Object(_), Value::Object(_)) => true,
        _ => one == other,
    }
}

fn sorted(items: &[Value]) -> Vec<String> {
    let scalars = items.iter().filter(|item| !item.is_object() && !item.is_array());
    let mut texts: Vec<_> = scalars.map(Value::to_string).collect();
    texts.sort_unstable();
    texts
}

/// Text that starts like `2026-01-31T`.
pub(crate) fn is_moment(value: &Value) -> bool {
    let start = value.as_str().and_then(|text| text.as_bytes().get(..11));
    matches!(start, Some([b'0'..=b'9', _, _, _, b'-', _, _, b'-', _, _, b'T' | b' ']))
}

/// The request's address without its query, or a slash at its end.
pub(crate) fn path_of(interaction: &Interaction) -> &str {
    interaction.request.url.split('?').next().unwrap_or_default().trim_end_matches('/')
}

pub(crate) fn is_marked_deleted(thing: &Value, depth: usize) -> bool {
    let has_stem = |text: &str| {
        let words = text.to_snake_case();
        DELETION_STEMS.iter().any(|stem| words.contains(stem))
    };
    thing.as_object().into_iter().flatten().any(|(name, value)| match value {
        Value::Null | Value::Array(_) => false,
        Value::Bool(false) => matches!(name.to_snake_case().trim_start_matches("is_"), "active" | "enabled" | "exists"),
        Value::Object(_) => has_stem(name) || (depth > 0 && is_marked_deleted(value, depth - 1)),
        Value::String(text) => (has_stem(name) && !text.is_empty()) || (text.len() < 32 && has_stem(text)),
        Value::Bool(true) | Value::Number(_) => has_stem(name) && value != 0,
    })
}
