//! Requests that say no more than a script wants them to, so that what follows has one cause.

use std::sync::Arc;

use restest_case::{BodyValue, Derivation, Interaction, Origin, Place, Provenance, Spot, TestCase};
use restest_openapi::{Location, OperationId};
use restest_resources::{Class, Name, is_unguessable};
use restest_run::Run;
use restest_schema::SchemaId;
use serde_json::{Value, json};

use crate::fields::{Field, Form, has_a_word, is_fixed, json_content, plain_shape, set_parameter};
use crate::readings::{is_blank, is_like};
use crate::sequence::Sequence;

/// Small, so that no cap or rounding changes them. As texts they sort in another order.
const NUMBERS: [i64; 7] = [3, 7, 2, 9, 10, 100, 40];
const DAYS: [&str; 4] = ["2036-03-14", "2037-07-21", "2035-11-05", "2036-09-27"];
const WORD_LENGTH: u64 = 10;

impl Sequence {
    /// The operation, aimed at the thing that `creation` made, with its required parts alone. Those that the thing
    /// was made with are as they were, so that an update does not rename it.
    pub(crate) fn least(&self, operation: OperationId, creation: &Interaction) -> Option<TestCase> {
        let mut case = stripped(&self.run, self.driver.aimed_at(operation, creation)?);
        for Field { place, .. } in Field::in_body(&self.run, operation) {
            if case.value_at(&place).is_some() {
                copy(&creation.case, &place, &mut case, &place);
            }
        }
        Some(case)
    }

    /// [`Self::least`] with `field` set, and with the `ETag` of `read` where the operation asks for one.
    pub(crate) fn update(
        &self,
        operation: OperationId,
        [creation, read]: [&Interaction; 2],
        field: &Field,
        value: Value,
    ) -> Option<TestCase> {
        let mut case = self.least(operation, creation)?;
        self.set(&mut case, field, value)?;
        if let Some(place) = if_match(&self.run, operation)
            && let Some(tag) = read.reply()?.header("etag")
        {
            set_parameter(&mut case, &place, tag.into());
            derive(&mut case, place, read, Spot::ReplyHeader("etag".into()));
        }
        Some(case)
    }

    pub(crate) fn set(&self, case: &mut TestCase, field: &Field, value: Value) -> Option<()> {
        let holder = |key: &str, schema| {
            let shape = self.run.api.schemas.shape(schema);
            let invented = (!shape.required.is_empty()).then(|| self.driver.invent(key, schema)).flatten();
            let mut holder = invented.unwrap_or_else(|| if shape.items.is_some() { json!([]) } else { json!({}) });
            strip(&self.run, &mut holder, schema, &Place::in_body(key), &mut Vec::new());
            holder
        };
        // The field may have to be unique.
        let is_fresh = field.form == Form::Text && !is_blank(&value) && field.place.location == Location::Body;
        field.set(case, value, holder)?;
        let place = if field.is_a_list { field.place.child("0") } else { field.place.clone() };
        case.fresh.extend(is_fresh.then_some(place));
        Some(())
    }

    /// Gives one text of `case` a new word, unless it has one, by which the thing can be known in any reply.
    pub(crate) fn marked(&self, mut case: TestCase) -> TestCase {
        let is_free = |it: &Field| {
            it.form == Form::Text
                && is_plain_data(&self.run, case.operation, it)
                && it.value_in(&case).is_some()
                && (!Name::of(&it.name).identifies()
                    || case.derivations.iter().all(|derived| derived.place != it.place))
        };
        let is_a_mark =
            |place: &Place| place.location != Location::Header && case.value_at(place).is_some_and(is_unguessable);
        let has_a_mark = case.fresh.iter().any(is_a_mark);
        if let Some(field) = Field::in_body(&self.run, case.operation).into_iter().find(is_free).filter(|_| !has_a_mark)
        {
            self.value_unlike(&field, &[]).and_then(|word| self.set(&mut case, &field, word));
        }
        case
    }

    /// Plain values for the field, which no API has a reason to trim, round or change the case of. Texts are new.
    pub(crate) fn values_for(&self, field: &Field) -> Vec<Value> {
        let shape = field.shape(&self.run);
        let least = shape.minimum.as_ref().and_then(|it| it.limit.as_i64());
        let mut values: Vec<Value> = match field.form {
            Form::Flag => vec![true.into(), false.into()],
            Form::Choice => shape.enumeration.iter().flatten().filter(|it| !is_blank(it)).cloned().collect(),
            Form::Number => {
                let near_its_least =
                    least.into_iter().flat_map(|least| [3, 7, 1, 0].map(|it| least.saturating_add(it)));
                NUMBERS
                    .into_iter()
                    .chain(near_its_least.filter(|it| !NUMBERS.contains(it) && *it != 0))
                    .map(Value::from)
                    .collect()
            }
            Form::Day if shape.format.as_deref() == Some("date") => DAYS.map(Value::from).into(),
            Form::Day => DAYS.map(|day| format!("{day}T12:00:00Z").into()).into(),
            Form::Text => (0..2).filter_map(|_| self.text_for(field)).collect(),
        };
        values.retain(|value| field.takes(&self.run, value));
        values
    }

    /// The first of [`Self::values_for`] that differs from all of `others`.
    pub(crate) fn value_unlike(&self, field: &Field, others: &[Option<&Value>]) -> Option<Value> {
        let is_another = |value: &Value| others.iter().flatten().all(|other| !is_like(value, other));
        self.values_for(field).into_iter().find(is_another)
    }

    /// A word, unless the field's name, format or pattern asks for text of some make.
    fn text_for(&self, field: &Field) -> Option<Value> {
        let shape = field.shape(&self.run);
        let length = WORD_LENGTH.min(shape.max_length.unwrap_or(u64::MAX)).max(shape.min_length.unwrap_or(0)).min(1024);
        let word = Value::from(self.driver.word(length as usize));
        let sample = self.driver.invent(&field.name, field.schema).filter(Value::is_string);
        let is_prose =
            |text: &str| text.len() > 3 && text.chars().all(|it| it.is_alphanumeric() || " .,-_".contains(it));
        let takes_words = shape.format.is_none() && sample.as_ref().and_then(Value::as_str).is_none_or(is_prose);
        if takes_words && field.takes(&self.run, &word) { Some(word) } else { sample.filter(|it| !is_blank(it)) }
    }
}

/// Whether a script may write the field and expect to read it back: it is no secret, and names no other thing.
pub(crate) fn is_plain_data(run: &Run, operation: OperationId, field: &Field) -> bool {
    const SECRET: [&str; 14] = [
        "password",
        "passwd",
        "passphrase",
        "secret",
        "token",
        "key",
        "credential",
        "credentials",
        "pin",
        "cvv",
        "hash",
        "salt",
        "authorization",
        "signature",
    ];
    const BOOKKEEPING: [&str; 9] =
        ["created", "updated", "modified", "version", "revision", "etag", "dry", "validate", "force"];
    let name = Name::of(&field.name);
    let own = run.resources.facts(operation).nouns.first().copied();
    let is_a_reference = name.class == Class::Id
        || name.noun.is_some_and(|noun| Some(noun) != own && run.resources.noun_like(noun).is_some());
    !field.is_read_only
        && !field.is_called(&BOOKKEEPING)
        && (matches!(field.form, Form::Flag | Form::Choice)
            || !(is_a_reference || has_a_word(&field.place.pointer, &SECRET)))
}

/// Without its optional parts, but for those that the user supplied. A JSON body is there, if only as `{}`.
pub(crate) fn stripped(run: &Run, mut case: TestCase) -> TestCase {
    let (operation, mut gone) = (run.api.operation(case.operation), Vec::new());
    case.parameters.retain(|sent| {
        let is_the_users =
            matches!(&sent.origin, Origin::Generated(by) if by == "fixed" || by.starts_with("dictionary:"));
        let stays = is_the_users || operation.parameter(sent.location, &sent.name).is_none_or(|it| it.required);
        gone.extend((!stays).then(|| Place::parameter(sent.location, &sent.name)));
        stays
    });
    if let Some((content, schema)) = json_content(run, case.operation).and_then(|it| Some((it, it.schema?))) {
        let value = case.body.take().map(|body| Arc::unwrap_or_clone(body.value)).filter(Value::is_object);
        let mut value = value.unwrap_or_else(|| json!({}));
        strip(run, &mut value, schema, &Place::in_body(""), &mut gone);
        case.body = Some(BodyValue::new(&content.media_type, value, Origin::RANDOM));
    }
    gone.iter().for_each(|place| case.forget_within(place));
    case
}

fn strip(run: &Run, value: &mut Value, schema: SchemaId, at: &Place, gone: &mut Vec<Place>) {
    let shape = plain_shape(run, schema).1;
    let Some(object) = value.as_object_mut().filter(|_| shape.alternatives.is_empty()) else { return };
    object.retain(|key, inner| {
        let place = at.child(key);
        let stays = shape.required.contains(key) || is_fixed(run, &place);
        match shape.properties.get(key) {
            Some(schema) if stays => strip(run, inner, *schema, &place, gone),
            _ => gone.extend((!stays).then_some(place)),
        }
        stays
    });
}

/// Puts `case` below the same parents as `model`, as far as their paths agree. Returns how many values that set.
pub(crate) fn put_beside(run: &Run, case: &mut TestCase, model: &TestCase) -> usize {
    let variables = |case: &TestCase| &run.resources.facts(case.operation).variables;
    let shared = variables(case).iter().zip(variables(model)).take_while(|(one, other)| one.1 == other.1);
    let place = |name: &str| Place::parameter(Location::Path, name);
    shared.map(|((name, _), (models, _))| copy(model, &place(models), case, &place(name))).count()
}

/// Copies a value, with where it came from.
pub(crate) fn copy(model: &TestCase, from: &Place, case: &mut TestCase, to: &Place) {
    if model.value_at(from).is_some_and(|value| case.replace(to, value.clone())) {
        let derivation = model.derivations.iter().find(|it| it.place == *from);
        case.derivations.extend(derivation.map(|it| Derivation { place: to.clone(), from: it.from.clone() }));
        case.fresh.extend(model.fresh.contains(from).then(|| to.clone()));
    }
}

/// Notes that the value at `place` was seen in `source`.
pub(crate) fn derive(case: &mut TestCase, place: Place, source: &Interaction, spot: Spot) {
    case.derivations.push(Derivation { place, from: Provenance { case: Arc::clone(&source.case), spot } });
}

/// Where the operation declares `If-Match`.
pub(crate) fn if_match(run: &Run, operation: OperationId) -> Option<Place> {
    let mut headers = run.api.operation(operation).parameters.iter().filter(|it| it.location == Location::Header);
    headers.find(|it| it.name.eq_ignore_ascii_case("if-match")).map(|it| Place::parameter(it.location, &it.name))
}
