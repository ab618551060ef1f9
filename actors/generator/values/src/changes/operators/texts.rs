//! Values that are off their list, their pattern or their format.

use restest_run::Pcg;
use restest_schema::{JsonType, Shape};
use serde_json::{Value, json};

use super::Form;
use crate::changes::edit::Change;
use crate::changes::survey::{Scene, Site};
use crate::draw::{pick, rotation, word};
use crate::values::count;

/// A format, near misses that no common framework takes, and those that many do.
type NearMisses = (&'static str, &'static [&'static str], &'static [&'static str]);

const NEAR_MISSES: &[NearMisses] = &[
    ("date", &["2021-02-30", "2021-13-01", "2021-01-xx"], &["2021-1-5", "2021-01-05T00:00:00Z"]),
    (
        "date-time",
        &["2021-02-30T10:00:00Z", "2021-01-05T25:61:00Z", "yesterday"],
        &["2021-01-05T10:00:00", "2021-01-05"],
    ),
    ("time", &["25:61:00Z", "noon"], &["10:00"]),
    ("duration", &["P1X", "PTxS"], &["30"]),
    ("uuid", &["3f2b8c1e-7a4d-4e9b-a1c5-0d6e8f7a9bzz", "3f2b8c1e-7a4d"], &["3f2b8c1e7a4d4e9ba1c50d6e8f7a9b2c"]),
    ("email", &["someone.example.com", "someone@@example.com", "@example.com"], &[]),
    ("uri", &["ht tp://[example.com", "://example.com"], &["example.com/page"]),
    ("uri-reference", &["ht tp://[example.com"], &[]),
    ("uri-template", &["/{unclosed"], &[]),
    ("iri", &["ht tp://[example.com"], &[]),
    ("iri-reference", &["ht tp://[example.com"], &[]),
    ("idn-email", &["someone.example.com"], &[]),
    ("idn-hostname", &["two words.example.com"], &[]),
    ("relative-json-pointer", &["/no-number"], &[]),
    ("hostname", &["-bad-.example.com", "two words.example.com"], &[]),
    ("ipv4", &["192.0.2.256", "192.0.2.x"], &[]),
    ("ipv6", &["2001:db8::g", "2001:db8:::1"], &[]),
    ("byte", &[], &["not base64!"]),
    ("json-pointer", &["no-slash"], &[]),
    ("regex", &["(unclosed"], &[]),
];

pub(super) fn break_an_enumeration(site: &Site<'_>, _scene: &Scene<'_>, form: Form, rng: &mut Pcg) -> Option<Change> {
    let members = site.shape.enumeration.as_ref()?;
    let (value, coercible): (Value, _) = match pick(members, rng)? {
        Value::String(member) if form.coercible => {
            let upper = member.to_uppercase();
            (if upper == *member { member.to_lowercase() } else { upper }.into(), true)
        }
        Value::String(_) => (word(rng).into(), false),
        Value::Number(_) => (members.iter().filter_map(Value::as_i64).max().unwrap_or(0).checked_add(1)?.into(), false),
        Value::Bool(member) => ((!member).into(), false),
        Value::Array(items) => (items.iter().cloned().chain([word(rng).into()]).collect(), false),
        Value::Object(_) => (json!({"wrong": "member"}), false),
        Value::Null => return None,
    };
    let description = format!("is {value}, which is not on its list");
    (!members.contains(&value)).then(|| Change::put(value, description).coercible_if(coercible))
}

pub(super) fn break_a_pattern(site: &Site<'_>, scene: &Scene<'_>, _form: Form, rng: &mut Pcg) -> Option<Change> {
    let shape = site.shape;
    let pattern = pick(&shape.patterns, rng).filter(|_| site.json_type() == Some(JsonType::String))?;
    let valid = site.value.cloned().or_else(|| scene.invent(&site.slot(), rng))?;
    let valid: Vec<char> = valid.as_str()?.chars().collect();
    let length = valid.len().max(1).min(shape.max_length.map_or(usize::MAX, count));
    // Of the same length, so that only the pattern is broken.
    let strangers = ['!', 'Z', 'z', '7', '~'];
    let spoiled = rotation(strangers.len(), rng).flat_map(|index| {
        let stranger = strangers[index];
        let at_the_start = [stranger].into_iter().chain(valid.iter().skip(1).copied()).collect();
        [at_the_start, stranger.to_string().repeat(length)]
    });
    let text = spoiled.into_iter().find(|text: &String| !scene.values.matches(pattern, text))?;
    Some(Change::put(text, "does not match its pattern"))
}

pub(super) fn near_misses(shape: &Shape) -> Option<&'static NearMisses> {
    let format = shape.format.as_deref()?;
    NEAR_MISSES.iter().find(|(name, ..)| *name == format)
}

pub(super) fn break_a_format(site: &Site<'_>, _scene: &Scene<'_>, form: Form, rng: &mut Pcg) -> Option<Change> {
    let (format, refused, taken) = near_misses(site.shape).filter(|_| site.json_type() == Some(JsonType::String))?;
    let coercible = form.coercible && !taken.is_empty();
    let text = *form.choose(if coercible { taken } else { refused }, rng)?;
    Some(Change::put(text, format!("is \"{text}\", which is no {format}")).coercible_if(coercible))
}
