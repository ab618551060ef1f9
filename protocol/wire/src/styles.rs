//! OpenAPI's parameter styles.

use std::borrow::Cow;

use percent_encoding::percent_decode_str;
use restest_openapi::{Location, MediaKind, Serialization, Style};
use serde_json::{Map, Value};

use crate::text::{Escaping, text_of};

/// What stands between the items of a list that is not exploded.
pub(crate) fn delimiter(style: Style) -> &'static str {
    match style {
        Style::SpaceDelimited => " ",
        Style::PipeDelimited => "|",
        Style::TabDelimited => "\t",
        _ => ",",
    }
}

/// The text of a value that is written in a media type instead of a style.
fn as_content<'v>(value: &'v Value, how: &Serialization) -> Option<Cow<'v, str>> {
    let is_json = MediaKind::of(how.media_type.as_ref()?) == MediaKind::Json;
    Some(if is_json { Cow::Owned(value.to_string()) } else { text_of(value) })
}

/// A null member has no spelling, and is left out.
fn present(members: &Map<String, Value>) -> impl Iterator<Item = (&String, &Value)> {
    members.iter().filter(|(_, member)| !member.is_null())
}

/// Writes a value that goes without its name: in a header, a path, or after `name=`.
pub(crate) fn push_unnamed(out: &mut String, value: &Value, how: &Serialization, escaping: Escaping) {
    if let Some(content) = as_content(value, how) {
        return escaping.push(out, &content);
    }
    let between = if how.style == Style::Label && how.explode { "." } else { delimiter(how.style) };
    let separate = |out: &mut String, index: usize| match between {
        _ if index == 0 => {}
        "," => out.push(','),
        other => escaping.push(out, other),
    };
    match value {
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                separate(out, index);
                escaping.push(out, &text_of(item));
            }
        }
        Value::Object(members) => {
            for (index, (name, member)) in present(members).enumerate() {
                separate(out, index);
                escaping.push(out, name);
                if how.explode {
                    out.push('=')
                } else {
                    separate(out, 1)
                }
                escaping.push(out, &text_of(member));
            }
        }
        scalar => escaping.push(out, &text_of(scalar)),
    }
}

pub(crate) fn push_path_value(out: &mut String, name: &str, value: &Value, how: &Serialization) {
    let escaping = Escaping::at(Location::Path, how);
    match how.style {
        Style::Matrix => Pairs::new(out, ";", ";").add(name, value, how, escaping),
        style => {
            out.extend((style == Style::Label).then_some('.'));
            push_unnamed(out, value, how, escaping);
        }
    }
}

/// A query or a form with `value` in place of whatever it had under `name`.
pub fn with_pair(pairs: &str, name: &str, value: Option<&str>) -> String {
    let is_other = |pair: &&str| {
        !pair.is_empty() && !percent_decode_str(pair.split('=').next().unwrap_or_default()).eq(name.bytes())
    };
    let mut text = String::new();
    let mut edited = Pairs::new(&mut text, "", "&");
    pairs.split('&').filter(is_other).for_each(|pair| edited.next_pair().push_str(pair));
    value.inspect(|value| Escaping::Url.push(edited.named(name, Escaping::Url), value));
    text
}

/// A list of `name=value`: a query, a form, a `Cookie` header or matrix parameters.
pub(crate) struct Pairs<'o> {
    out: &'o mut String,
    before_next: &'static str,
    separator: &'static str,
}

impl<'o> Pairs<'o> {
    pub fn new(out: &'o mut String, before_first: &'static str, separator: &'static str) -> Self {
        Self { out, before_next: before_first, separator }
    }

    /// Starts the next pair, and gives the text to write it to.
    pub fn next_pair(&mut self) -> &mut String {
        self.out.push_str(std::mem::replace(&mut self.before_next, self.separator));
        self.out
    }

    pub fn add(&mut self, name: &str, value: &Value, how: &Serialization, escaping: Escaping) {
        if how.style == Style::WholeQuery && !(value.is_object() && is_form(how)) {
            return push_unnamed(self.next_pair(), value, how, escaping);
        }
        spread(name, value, how, &mut |name, value, how| {
            push_unnamed(self.named(name, escaping), value, how, escaping)
        });
    }

    pub fn named(&mut self, name: &str, escaping: Escaping) -> &mut String {
        let out = self.next_pair();
        let names = if escaping.is_for_cookies() && !name.contains('=') { escaping } else { Escaping::Url };
        names.push(out, name);
        out.push('=');
        out
    }
}

/// Takes a name, its value, and how that is written after the name.
type Sink<'s> = &'s mut dyn FnMut(&str, &Value, &Serialization);

/// Gives `sink` each pair that the style makes of a value.
pub(crate) fn spread(name: &str, value: &Value, how: &Serialization, sink: Sink<'_>) {
    match value {
        Value::Object(members) if how.style == Style::WholeQuery => {
            present(members).for_each(|(name, member)| repeated(name, member, sink));
        }
        _ if how.media_type.is_some() => sink(name, value, how),
        _ if how.style == Style::DeepObject => deep(name, value, sink),
        Value::Array(items) if items.is_empty() => {}
        Value::Object(members) if members.is_empty() => {}
        Value::Array(_) if how.explode => repeated(name, value, sink),
        Value::Object(members) if how.explode => {
            present(members).for_each(|(name, member)| repeated(name, member, sink))
        }
        _ => sink(name, value, how),
    }
}

/// One pair for each item of a list, or one for any other value. What is nested deeper is written as JSON.
fn repeated(name: &str, value: &Value, sink: Sink<'_>) {
    for item in items_of(value) {
        let json = (item.is_array() || item.is_object()).then(|| Value::String(item.to_string()));
        sink(name, json.as_ref().unwrap_or(item), &Serialization::usual(Location::Query));
    }
}

/// The specification stops at one level; below it, this is what Rails, PHP and `qs` read.
fn deep(name: &str, value: &Value, sink: Sink<'_>) {
    match value {
        Value::Object(members) => {
            present(members).for_each(|(key, member)| deep(&format!("{name}[{key}]"), member, sink))
        }
        Value::Array(items) => {
            items.iter().enumerate().for_each(|(index, item)| deep(&format!("{name}[{index}]"), item, sink));
        }
        scalar => repeated(name, scalar, sink),
    }
}

/// The items of a list, or any other value as the only one.
pub(crate) fn items_of(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

fn is_form(how: &Serialization) -> bool {
    how.media_type.as_deref().is_none_or(|media_type| MediaKind::of(media_type) == MediaKind::Form)
}
