//! A reply shows a property that its schema marks as `writeOnly`.

use restest_case::{Extent, Text, pointer_to};
use restest_messages::Unjudgeable;
use restest_openapi::media_essence;
use restest_schema::{Additional, Direction, SchemaId, Schemas, Shape};
use serde_json::Value;

use super::undeclared_content_type::declared_content;
use crate::places::general_place;
use crate::prelude::*;

static KIND: FaultKind = FaultKind {
    check: "writeOnlyShown",
    code: 939,
    id: "RESTEST_WRITE_ONLY_SHOWN",
    descriptive_name: "Reply Shows A Write-Only Property",
    test_case_label: "writeOnlyShown",
    title: "Write-only property shown",
    harm: Harm::StaleDocument,
    advice: "Leave the property out of replies, or stop declaring it as write-only.",
};

pub(super) static CHECK: Check =
    Check::of_replies(slice::from_ref(&KIND), Proof::OneSighting, Retest::SameStatus, verdict);

const MOST_SHOWN: usize = 32;
/// What servers show in place of a secret, in lower case.
const STAND_INS: [&str; 9] = ["***", "•••", "xxxx", "redacted", "hidden", "masked", "filtered", "omitted", "encrypted"];

fn verdict<'a>(subject: &Subject<'a>) -> Option<Verdict<'a>> {
    let schemas = Some(&subject.run.api.schemas).filter(|schemas| schemas.has_write_only())?;
    let reply = subject.reply().filter(|reply| reply.status < 500 && reply.extent == Extent::Whole)?;
    let contents = &subject.operation.response_for(reply.status)?.contents;
    let schema = declared_content(contents, media_essence(reply.media_type()?))?.schema?;
    let mut search = Search { schemas, shown: Vec::new(), has_met_a_mask: false };
    search.within(schema, &*reply.json_in_passing()?, "");

    let mut shown: Vec<_> =
        search.shown.into_iter().map(|at| (general_place(schemas, schema, "body", &at), at)).collect();
    shown.sort();
    shown.dedup_by(|one, other| one.0 == other.0);
    let Some((place, pointer)) = shown.first().cloned() else {
        return search.has_met_a_mask.then_some(Verdict::NotChecked(Unjudgeable::KeyHidden));
    };
    // The value may be a secret, so it is never quoted.
    Fault::warning(&KIND, format!("{} {place}", reply.status), move || {
        let rule = Assertion::RuleKept { pointer: pointer.to_string(), keyword: "writeOnly".into(), property: None };
        WriteUp::new(format!("The {} shows a property that is declared as write-only", reply.status))
            .with(shown.iter().map(|(_, pointer)| shortened(&format!("Shown: body{pointer}"))))
            .headed(format!("Write-only, and shown: {place}"))
            .fixed_when([Assertion::status(reply.status), rule])
    })
    .into()
}

struct Search<'s> {
    schemas: &'s Schemas,
    shown: Vec<Text>,
    /// A stored reply has stand-ins for its secrets, and for the server's own stand-ins alike.
    has_met_a_mask: bool,
}

impl<'s> Search<'s> {
    fn within(&mut self, schema: SchemaId, value: &Value, pointer: &str) {
        if !(value.is_array() || value.is_object()) || schema == SchemaId::ANY || self.shown.len() >= MOST_SHOWN {
            return;
        }
        let shapes = self.shapes_of(schema, value);
        for (index, item) in value.as_array().into_iter().flatten().enumerate() {
            if let Some(schema) = agreed(&shapes, |shape| shape.prefix_items.get(index).copied().or(shape.items)) {
                self.within(schema, item, &pointer_to(pointer, &index.to_string()));
            }
        }
        for (name, field) in value.as_object().into_iter().flatten() {
            let is_write_only = |shape: &&Shape| {
                let declared = shape.properties.get(name).map(|id| self.schemas.shape(*id));
                declared.is_some_and(|declared| declared.write_only && !declared.read_only)
            };
            if shapes.iter().all(is_write_only) {
                self.has_met_a_mask |= field.as_str().is_some_and(|text| text.contains(restest_secrets::MASKED));
                self.shown.extend(reveals_something(field).then(|| pointer_to(pointer, name)));
            } else if let Some(schema) = agreed(&shapes, |shape| schema_of_member(shape, name)) {
                self.within(schema, field, &pointer_to(pointer, name));
            }
        }
    }

    /// The alternatives that `value` fits, or what they share if it fits none.
    fn shapes_of(&self, schema: SchemaId, value: &Value) -> Vec<&'s Shape> {
        let shape = self.schemas.shape(schema);
        let fits = |branch: &SchemaId| self.schemas.is_valid(*branch, value, Direction::Reply) != Ok(false);
        let fitting: Vec<_> = shape.alternatives.iter().map(|it| it.schema).filter(fits).collect();
        if fitting.is_empty() { vec![shape] } else { fitting.into_iter().map(|id| self.schemas.shape(id)).collect() }
    }
}

/// The schema that every one of `shapes` gives a member.
fn agreed(shapes: &[&Shape], member: impl Fn(&Shape) -> Option<SchemaId>) -> Option<SchemaId> {
    member(shapes.first()?).filter(|first| shapes.iter().all(|shape| member(shape) == Some(*first)))
}

fn schema_of_member(shape: &Shape, name: &str) -> Option<SchemaId> {
    let other = match shape.additional {
        Additional::Allowed(schema) if shape.pattern_properties.is_empty() => Some(schema),
        _ => None,
    };
    shape.properties.get(name).copied().or(other)
}

/// Serialisers write a cleared field as its type's zero, and servers put a mask in a secret's place.
fn reveals_something(value: &Value) -> bool {
    match value {
        Value::Null | Value::Bool(false) => false,
        Value::Bool(true) => true,
        Value::Number(number) => number.as_f64() != Some(0.0),
        Value::String(text) => {
            let text = text.to_lowercase();
            let is_a_label = text.starts_with(['<', '[', '(']) && text.ends_with(['>', ']', ')']);
            text.contains(char::is_alphanumeric) && !is_a_label && !STAND_INS.iter().any(|mask| text.contains(mask))
        }
        Value::Array(items) => items.iter().any(reveals_something),
        Value::Object(fields) => fields.values().any(reveals_something),
    }
}
