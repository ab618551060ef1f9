//! The classes that a request's values are in, of which one may be a crash's trigger.

use restest_case::{Intent, Place, TestCase, Trigger, TriggerClass};
use restest_openapi::{Api, Location, MediaKind};
use restest_resources::{Class, Name};
use restest_schema::{Direction, JsonType, SchemaId, Shape};
use serde_json::Value;

use crate::places::{general_place, schema_of, schemas_below, with_alternatives};

const MOST_VALUES: usize = 512;
const LONGEST_USUAL_TEXT: usize = 100;
const LONGEST_USUAL_LIST: usize = 16;
const PATTERN_CHARACTERS: &str = "*%?([{\\$^|+";

/// One value of a request, and its classes in their order.
pub struct Classified {
    pub place: Place,
    pub classes: Vec<TriggerClass>,
}

impl Classified {
    /// The classes that ordinary requests seldom have. Among awkward values, so is a pattern character that fits.
    pub fn oddities(&self, case: &TestCase) -> impl Iterator<Item = &TriggerClass> {
        let text = case.value_at(&self.place).and_then(Value::as_str).filter(|_| case.intent == Intent::Pushing);
        let is_awkward = text.is_some_and(|text| text.contains(|it| PATTERN_CHARACTERS.contains(it)));
        self.classes.iter().filter(move |class| class.is_odd() || (is_awkward && **class == TriggerClass::Unusual))
    }
}

/// Outer values come before those inside them.
pub fn classify(api: &Api, case: &TestCase) -> Vec<Classified> {
    let mut found = Vec::new();
    let roots = case.parameters.iter().map(|parameter| Place::parameter(parameter.location, &parameter.name));
    for place in roots.chain(case.body.as_ref().map(|_| Place::in_body(""))) {
        let schemas = Vec::from_iter(schema_of(api, case, &place));
        match unreadable_body(api, case).filter(|_| place.location == Location::Body) {
            Some(class) => {
                found.push(Classified { place: place.clone(), classes: vec![class] });
                let mut inside = Vec::new();
                as_read(case).iter().for_each(|case| add(api, case, place.clone(), &schemas, &mut inside));
                found.extend(inside.into_iter().skip(1));
            }
            None => add(api, case, place, &schemas, &mut found),
        }
    }
    found
}

/// The case as a server reads its bytes, which may spell a value in another way: `-0` is zero.
fn as_read(case: &TestCase) -> Option<TestCase> {
    let mut read = case.clone();
    let body = read.body.as_mut().filter(|body| MediaKind::of(&body.media_type) == MediaKind::Json)?;
    let bytes = body.sent_as.take()?;
    // A parser may skip a byte order mark.
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    body.value = serde_json::from_slice::<Value>(bytes).ok()?.into();
    Some(read)
}

/// The trigger that says "a value of `class` at `place`", for any item of a list and any key of a map.
pub fn trigger_at(api: &Api, case: &TestCase, place: &Place, class: TriggerClass) -> Trigger {
    let is_wide = matches!(class, TriggerClass::Large | TriggerClass::Unusual);
    let witness = case.value_at(place).filter(|value| is_wide && !value.is_object()).cloned();
    Trigger { place: name_of(api, case, place).into(), class, witness }
}

/// Whether the request has what `trigger` names. With `surely`, a wide class must be as its witness was.
pub fn has_trigger(api: &Api, case: &TestCase, trigger: &Trigger, surely: bool) -> bool {
    let step = case.step.as_deref();
    let previous = step.and_then(|step| step.earlier.iter().rfind(|it| !it.request.method.is_safe()));
    match &trigger.class {
        TriggerClass::Unknown => return !surely,
        TriggerClass::AtOnce => return !surely || step.is_some_and(|step| step.is_with_the_last),
        TriggerClass::SecondTime => return !surely || previous.is_some_and(|it| it.case.operation == case.operation),
        TriggerClass::After(name) => {
            return !surely || previous.is_some_and(|it| api.operation(it.case.operation).name == *name);
        }
        _ => {}
    }
    let values = classify(api, case);
    let at = |place: &str| values.iter().filter(|it| name_of(api, case, &it.place) == place).collect::<Vec<_>>();
    if trigger.class == TriggerClass::Missing {
        let holder = trigger.place.rsplit_once('.').map(|(holder, _)| holder).filter(|it| it.starts_with("body"));
        return at(&trigger.place).len() < holder.map_or(1, |holder| at(holder).len());
    }
    let is_as_witnessed = |value: Option<&Value>| match (&trigger.witness, value) {
        (Some(Value::Number(least)), Some(Value::Number(number))) => !surely || number.as_f64() >= least.as_f64(),
        (Some(witness), value) => !surely || Some(witness) == value,
        (None, _) => true,
    };
    at(&trigger.place).iter().any(|it| it.classes.contains(&trigger.class) && is_as_witnessed(case.value_at(&it.place)))
}

/// A value that is in `class` and in no narrower one, made from a `plain` one. None where `class` has no narrower.
pub fn exemplar(class: &TriggerClass, plain: &Value) -> Option<Value> {
    let word = plain.as_str().unwrap_or("abc");
    let (start, end) = word.split_at(word.ceil_char_boundary(1));
    let holding = |odd: &str| Some(Value::from(format!("{start}{odd}{}", end.chars().skip(1).collect::<String>())));
    let is_a_long_id = word.len() >= 24 && word.chars().all(|it| it.is_ascii_hexdigit() || it == '-');
    match class {
        // One of another form would be refused before it is looked up.
        TriggerClass::UnknownId if is_a_long_id => Some(format!("{}0123456789ab", &word[..word.len() - 12]).into()),
        TriggerClass::Malformed | TriggerClass::UnknownId if plain.is_string() => Some("qzxwvkjb".into()),
        TriggerClass::UnknownId => Some(987_654_321.into()),
        TriggerClass::Blank => Some(" ".into()),
        TriggerClass::Nul => holding("\0"),
        TriggerClass::ControlCharacter => holding("\u{1}\n"),
        TriggerClass::Quote => holding("'").map(|text| format!("{}\"", text.as_str().unwrap_or_default()).into()),
        TriggerClass::PatternCharacter => holding("*%?([{$^|+\\"),
        TriggerClass::NonAscii => holding("💥"),
        TriggerClass::Negative => Some((-1).into()),
        TriggerClass::Fraction => Some(1.5.into()),
        _ => None,
    }
}

fn name_of(api: &Api, case: &TestCase, place: &Place) -> String {
    let root = match place.location {
        Location::Body => "body".to_owned(),
        location => format!("{}.{}", location.name(), place.name),
    };
    general_place(&api.schemas, schema_of(api, case, place).unwrap_or(SchemaId::ANY), &root, &place.pointer)
}

fn unreadable_body(api: &Api, case: &TestCase) -> Option<TriggerClass> {
    let (body, declared) = (case.body.as_ref()?, api.operation(case.operation).body.as_ref()?);
    let bytes = body.sent_as.as_ref()?;
    if declared.contents.iter().all(|content| content.media_type != body.media_type) {
        return Some(TriggerClass::OtherMediaType);
    }
    let is_json = MediaKind::of(&body.media_type) == MediaKind::Json;
    Some(match serde_json::from_slice::<serde::de::IgnoredAny>(bytes) {
        _ if bytes.is_empty() => TriggerClass::Empty,
        Ok(_) if is_json => TriggerClass::Unusual,
        _ => TriggerClass::BrokenBody,
    })
}

fn add(api: &Api, case: &TestCase, place: Place, schemas: &[SchemaId], found: &mut Vec<Classified>) {
    let Some(value) = case.value_at(&place).filter(|_| found.len() < MOST_VALUES) else { return };
    let shapes = with_alternatives(&api.schemas, schemas.iter().copied());
    let is_invalid = || {
        !schemas.is_empty()
            && schemas.iter().all(|it| api.schemas.is_valid(*it, value, Direction::Request) == Ok(false))
    };
    let mut classes = classes_of(value, &shapes, place.location == Location::Body, is_invalid);
    let label = place.pointer.rsplit('/').find(|key| key.parse::<usize>().is_err()).filter(|key| !key.is_empty());
    let refers = place.location == Location::Path || Name::of(label.unwrap_or(&place.name)).class == Class::Id;
    let is_known = case.fresh.contains(&place) || case.derivations.iter().any(|it| it.place.holds(&place));
    if refers
        && !is_known
        && (value.is_string() || value.is_number())
        && shapes.iter().all(|it| it.enumeration.is_none())
    {
        classes.push(TriggerClass::UnknownId);
    }
    classes.sort();
    let keys: Vec<String> = match value {
        Value::Object(fields) => fields.keys().cloned().collect(),
        Value::Array(items) => (0..items.len().min(LONGEST_USUAL_LIST)).map(|index| index.to_string()).collect(),
        _ => Vec::new(),
    };
    found.push(Classified { place: place.clone(), classes });
    for key in keys {
        add(api, case, place.child(&key), &schemas_below(&shapes, &key).1, found);
    }
}

fn classes_of(value: &Value, shapes: &[&Shape], is_typed: bool, is_invalid: impl Fn() -> bool) -> Vec<TriggerClass> {
    use TriggerClass::*;
    let mut types = shapes.iter().flat_map(|shape| &shape.types).peekable();
    let admits = |it: &JsonType| {
        it.admits(value) || (*it == JsonType::Integer && value.is_number()) || (!is_typed && *it == JsonType::String)
    };
    if !value.is_null() && types.peek().is_some() && !types.any(admits) {
        return vec![OtherType, Present];
    }
    let is_listed = shapes.iter().flat_map(|shape| shape.enumeration.iter().flatten()).any(|member| member == value);
    let tests = match value {
        Value::Null => vec![(Null, true)],
        _ if is_listed || value.is_boolean() => vec![(Equal(value.to_string().into()), true)],
        Value::String(text) => {
            let has_a_form =
                shapes.iter().any(|it| it.format.is_some() || it.enumeration.is_some() || !it.patterns.is_empty());
            vec![
                (Malformed, has_a_form && is_invalid()),
                (Empty, text.is_empty()),
                (Blank, !text.is_empty() && text.trim().is_empty()),
                (Nul, text.contains('\0')),
                (ControlCharacter, text.contains(|it: char| it.is_control() && it != '\0')),
                (Quote, text.contains(['\'', '"'])),
                (
                    PatternCharacter,
                    text.contains(|it| PATTERN_CHARACTERS.contains(it)) && (!has_a_form || is_invalid()),
                ),
                (NonAscii, !text.is_ascii()),
                (Long, text.len() > LONGEST_USUAL_TEXT),
                (Unusual, !text.is_empty()),
            ]
        }
        Value::Number(number) => {
            let number = number.as_f64().unwrap_or_default();
            let is_whole = shapes.iter().any(|shape| shape.types == [JsonType::Integer]);
            vec![
                (Zero, number == 0.0),
                (Negative, number < 0.0),
                (Fraction, is_whole && number.fract() != 0.0),
                (Large, number > 0.0),
            ]
        }
        Value::Array(items) => vec![
            (Empty, items.is_empty()),
            (Long, items.len() > LONGEST_USUAL_LIST),
            (RepeatedItem, items.iter().skip(1).any(|item| *item == items[0])),
        ],
        _ => vec![(Empty, value.as_object().is_some_and(|fields| fields.is_empty()))],
    };
    tests.into_iter().filter_map(|(class, holds)| holds.then_some(class)).chain([Present]).collect()
}

#[cfg(test)]
mod tests {
    use restest_case::{BodyValue, Origin};
    use serde_json::json;

    use super::*;

    #[test]
    fn a_trigger_is_seen_behind_a_byte_order_mark() {
        let document = "{openapi: 3.0.3, paths: {/orders: {post: {requestBody: {content: {application/json:
            {schema: {type: object, properties: {count: {type: integer}}}}}}}}}}";
        let api = restest_openapi::from_text(document).unwrap();
        let mut body = BodyValue::new("application/json", json!({"count": 0}), Origin::RANDOM);
        body.sent_as = Some("\u{feff}{\"count\":0}".into());
        let case = TestCase { body: Some(body), ..TestCase::default() };
        let zero = Trigger { place: "body.count".into(), class: TriggerClass::Zero, witness: None };
        assert!(has_trigger(&api, &case, &zero, true));
    }
}
