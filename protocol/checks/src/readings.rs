//! What a reply shows of a thing that a request wrote.

use restest_case::{Interaction, Text, key_in_pointer};
use restest_resources::{Name, is_on, is_unguessable, spelling, unwrapped};
use serde_json::Value;

use crate::fault::shortened;

/// Where the reply has the field that a request's body has at `pointer`, and its value. Either may have an envelope.
pub(crate) fn located<'a>(exchange: &'a Interaction, pointer: &str) -> Option<(Text, &'a Value)> {
    let reply = exchange.json().filter(|_| exchange.succeeded())?;
    let (thing, envelope) = unwrapped(reply);
    let mut spots = [(envelope.as_str(), thing), ("", reply)].into_iter().flat_map(|(at, root)| {
        [Some(pointer), without_its_envelope(pointer)].into_iter().flatten().map(move |inner| (at, root, inner))
    });
    spots.find_map(|(at, root, inner)| Some((Text::from_iter([at, inner]), root.pointer(inner)?)))
}

pub(crate) fn shown<'a>(exchange: &'a Interaction, pointer: &str) -> Option<&'a Value> {
    located(exchange, pointer).map(|(_, value)| value)
}

pub(crate) fn without_its_envelope(pointer: &str) -> Option<&str> {
    let (first, _) = pointer.strip_prefix('/')?.split_once('/')?;
    is_on("envelope", &key_in_pointer(first)).then(|| &pointer[first.len() + 1..])
}

pub(crate) fn is_blank(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::Bool(set) => !set,
        Value::Number(number) => number.as_f64() == Some(0.0),
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => fields.is_empty(),
    }
}

/// Whether `shown` may be how an API spells `sent`: rounded, in another case or type, or inside something longer.
pub(crate) fn is_like(sent: &Value, shown: &Value) -> bool {
    let number = |value: &Value| match value {
        Value::Bool(set) => Some(f64::from(u8::from(*set))),
        Value::String(text) => text.parse().ok(),
        _ => value.as_f64(),
    };
    match (sent, number(sent).zip(number(shown))) {
        _ if is_blank(sent) && is_blank(shown) => true,
        (Value::Array(items), _) if !items.is_empty() => items.iter().all(|item| is_like(item, shown)),
        (_, Some((one, other))) => (one - other).abs() < 1.0,
        (Value::String(text), _) if text.len() >= 8 => letters_of(shown).contains(&letters_of(sent)),
        _ => match shown {
            Value::Array(items) => items.iter().any(|item| is_like(sent, item)),
            _ => !is_blank(sent) && letters_of(sent) == letters_of(shown),
        },
    }
}

/// Of a moment, only the day counts.
fn letters_of(value: &Value) -> String {
    let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let text = text.get(..10).filter(|_| crate::things::is_moment(value)).unwrap_or(&text);
    text.chars().filter(|it| it.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The texts that the run invented for the request, by which what it wrote can be known anywhere.
pub(crate) fn marks(write: &Interaction) -> impl Iterator<Item = &str> {
    let invented = write.case.fresh.iter().filter_map(|place| write.case.value_at(place));
    invented.filter(|value| is_unguessable(value)).filter_map(Value::as_str)
}

/// A mark of `write` that the reply to `read` holds, and that `read` did not bring itself.
pub(crate) fn mark_shown<'a>(write: &'a Interaction, read: &Interaction) -> Option<&'a str> {
    let body = String::from_utf8_lossy(&read.reply().filter(|_| read.succeeded())?.body).to_lowercase();
    marks(write).find(|mark| body.contains(&mark.to_lowercase()) && !read.request.url.contains(mark))
}

/// Whether `item` is the thing that `creation` made. None if they have nothing to compare.
pub(crate) fn is_the_thing(item: &Value, creation: &Interaction) -> Option<bool> {
    let made = creation.json().and_then(|reply| unwrapped(reply).0.as_object()).into_iter().flatten();
    let names = made.filter(|(key, _)| Name::of(key).is_bare());
    let agreements = names.filter_map(|(key, value)| Some(spelling(value)? == spelling(item.get(key)?)?));
    agreements.reduce(|all, one| all && one).or_else(|| {
        let text = item.to_string().to_lowercase();
        marks(creation).any(|mark| text.contains(&mark.to_lowercase())).then_some(true)
    })
}

/// A value as it reads in the line that states a contradiction.
pub(crate) fn quoted(value: &Value) -> String {
    match value.as_str().map(|text| text.chars().count()) {
        Some(length @ 49..) => format!("{length} characters"),
        _ => shortened(&value.to_string()),
    }
}
