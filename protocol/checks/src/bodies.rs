//! Reworks the top level of a JSON body, so that a later read has something to show.

use restest_case::{Place, TestCase, lies_within, pointer_to};
use restest_openapi::MediaKind;
use restest_resources::{Class, Name, Word};
use restest_run::Run;
use restest_schema::{JsonType, SchemaId, Shape};
use serde_json::{Value, json};

use crate::driver::Driver;

const ATTEMPTS_AT_A_VALUE: usize = 4;
const LONGEST_LIMIT_BROKEN: u64 = 4096;

#[derive(Clone, Copy)]
pub(crate) struct Bodies<'a> {
    pub run: &'a Run,
    pub driver: &'a dyn Driver,
    /// Picks the fields, so that rounds differ.
    pub round: usize,
}

/// A property that a client may set to whatever it likes.
#[derive(Clone, Copy)]
struct Free<'a> {
    name: &'a str,
    schema: SchemaId,
    shape: &'a Shape,
}

impl<'a> Bodies<'a> {
    /// Adds the optional texts and lists of texts that are absent or empty.
    pub fn filled(&self, mut case: TestCase) -> TestCase {
        for field in self.free_fields(&case) {
            let is_absent = case.value_at(&place_of(field.name)).is_none_or(is_empty);
            let item = field.shape.items.map(|items| self.run.api.schemas.shape(items));
            if is_absent && is_plain_text(item.unwrap_or(field.shape)) {
                self.renew(&mut case, field);
            }
        }
        case
    }

    /// Gives one text a new value.
    pub fn changed(&self, mut case: TestCase) -> Option<TestCase> {
        self.change_one(&mut case)?;
        Some(case)
    }

    /// Gives one text a new value, and another field a forbidden one.
    pub fn spoiled(&self, mut case: TestCase) -> Option<TestCase> {
        let changed = self.change_one(&mut case)?;
        let others = self.free_fields(&case).into_iter().filter(|field| field.name != changed);
        let spoilable: Vec<_> = others.filter_map(|field| Some((field.name, forbidden_value(field.shape)?))).collect();
        let (name, value) = spoilable.get(self.round.checked_rem(spoilable.len())?)?;
        set(&mut case, name, value.clone());
        Some(case)
    }

    /// Gives one text a new value, and leaves out whatever else is optional.
    pub fn least_patch(&self, mut case: TestCase) -> Option<TestCase> {
        let changed = self.change_one(&mut case)?;
        let required = &self.shape_of(&case)?.required;
        for field in self.free_fields(&case) {
            if field.name != changed && !required.iter().any(|name| name == field.name) {
                case.forget_within(&place_of(field.name));
                case.body.as_mut()?.value_mut().as_object_mut()?.shift_remove(field.name);
            }
        }
        Some(case)
    }

    /// In every other round the first text, which is usually the name: a server that stops half-way has got that far.
    fn change_one(&self, case: &mut TestCase) -> Option<&'a str> {
        let texts: Vec<_> = self.free_fields(case).into_iter().filter(|field| is_plain_text(field.shape)).collect();
        let field = texts
            .get(if self.round.is_multiple_of(2) { 0 } else { self.round.div_ceil(2) }.checked_rem(texts.len())?)?;
        self.renew(case, *field).then_some(field.name)
    }

    fn renew(&self, case: &mut TestCase, field: Free) -> bool {
        let mut invented = (0..ATTEMPTS_AT_A_VALUE).filter_map(|_| self.driver.invent(field.name, field.schema));
        invented.find(|value| !is_empty(value)).map(|value| set(case, field.name, value)).is_some()
    }

    fn shape_of(&self, case: &TestCase) -> Option<&'a Shape> {
        let body = case
            .body
            .as_ref()
            .filter(|body| body.value.is_object() && MediaKind::of(&body.media_type) == MediaKind::Json)?;
        let contents = &self.run.api.operation(case.operation).body.as_ref()?.contents;
        let schema = contents.iter().find(|content| content.media_type == body.media_type)?.schema?;
        Some(self.run.api.schemas.shape(schema)).filter(|shape| shape.alternatives.is_empty())
    }

    fn free_fields(&self, case: &TestCase) -> Vec<Free<'a>> {
        let properties = self.shape_of(case).into_iter().flat_map(|shape| &shape.properties);
        let fields =
            properties.map(|(name, schema)| Free { name, schema: *schema, shape: self.run.api.schemas.shape(*schema) });
        fields
            .filter(|field| !field.shape.read_only && !is_reference(field.name) && !self.is_fixed(field.name))
            .collect()
    }

    fn is_fixed(&self, name: &str) -> bool {
        let names_it =
            |place: &String| place == "body" || lies_within(place.strip_prefix("body.").unwrap_or(place), name);
        self.run.plan.fixed.keys().any(names_it)
    }
}

fn place_of(name: &str) -> Place {
    Place::in_body(&pointer_to("", name))
}

fn set(case: &mut TestCase, name: &str, value: Value) {
    let place = place_of(name);
    let was_fresh = case.fresh.contains(&place);
    case.forget_within(&place);
    case.fresh.extend(was_fresh.then_some(place));
    if let Some(fields) = case.body.as_mut().and_then(|body| body.value_mut().as_object_mut()) {
        fields.insert(name.to_owned(), value);
    }
}

fn is_empty(value: &Value) -> bool {
    value.is_null() || *value == "" || value.as_array().is_some_and(Vec::is_empty)
}

fn is_plain_text(shape: &Shape) -> bool {
    shape.types == [JsonType::String] && shape.enumeration.is_none() && shape.format.is_none() && !shape.write_only
}

/// An invented value there would name nothing.
fn is_reference(name: &str) -> bool {
    let name = Name::of(name);
    name.class == Class::Id || name.head == Word::of("ref")
}

/// A broken rule gets further into a server than a wrong type does, so it comes first.
fn forbidden_value(shape: &Shape) -> Option<Value> {
    let past_maximum = shape.maximum.as_ref().and_then(|bound| bound.limit.as_i64()?.checked_add(1));
    let too_long =
        shape.max_length.filter(|most| *most < LONGEST_LIMIT_BROKEN).map(|most| "x".repeat(most as usize + 1));
    match shape.types.as_slice() {
        [JsonType::String] if shape.enumeration.is_some() => Some("not-on-the-list".into()),
        [JsonType::String] if too_long.is_some() => too_long.map(Value::from),
        [JsonType::Integer | JsonType::Number] if past_maximum.is_some() => past_maximum.map(Value::from),
        [JsonType::Object] => Some(json!([1])),
        [_] => Some(json!({"wrong": "type"})),
        _ => None,
    }
}
