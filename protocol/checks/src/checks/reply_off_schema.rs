//! A body is not the shape that is declared for it.

use std::borrow::Cow;

use http::Method;
use restest_case::{Extent, Reply};
use restest_messages::Unjudgeable;
use restest_openapi::{MediaKind, media_essence};
use restest_schema::{Direction, SchemaId, Schemas, Violation};
use serde_json::value::RawValue;

use super::undeclared_content_type::declared_content;
use crate::places::general_place;
use crate::prelude::*;

static KIND: FaultKind = FaultKind {
    check: "replyOffSchema",
    code: 200,
    id: "SCHEMA_INVALID_RESPONSE",
    descriptive_name: "Schema Violation: Received A Response From API With A Structure/Data That Is Not Matching Its Schema",
    test_case_label: "returnsMismatchResponseWithSchema",
    title: "Reply differs from its schema",
    harm: Harm::StaleDocument,
    advice: "Change the reply or the document, whichever is out of date.",
};

pub(super) static CHECK: Check =
    Check::of_replies(slice::from_ref(&KIND), Proof::OneSighting, Retest::SameStatus, verdict);

const MOST_VIOLATIONS: usize = 32;
/// What the places in a whole body, and in one record of a stream, start with.
const BODY: &str = "body";
const RECORD: &str = "record";

fn verdict<'a>(subject: &Subject<'a>) -> Option<Verdict<'a>> {
    let reply = subject.reply().filter(|reply| may_have_a_body(subject, reply))?;
    // Invalid data that was accepted comes back as it went.
    if subject.is_faulted_by(&super::invalid_data_accepted::CHECK) {
        return None;
    }
    let judged = match item_schema_for(subject, reply) {
        Some(schema) => fault_in_a_stream(&subject.run.api.schemas, schema, reply),
        None => schema_for(subject, reply).and_then(|schema| fault(subject, schema, reply)),
    };
    match judged {
        Ok(fault) => Some(fault.map_or(Verdict::Passed, Verdict::Fault)),
        Err(Unjudgeable::NoShapeDeclared | Unjudgeable::NoReplyDeclared) if reply.body.is_empty() => None,
        Err(reason) => Some(Verdict::NotChecked(reason)),
    }
}

fn may_have_a_body(subject: &Subject, reply: &Reply) -> bool {
    subject.interaction.request.method != Method::HEAD && !matches!(reply.status, ..200 | 204 | 205 | 304)
}

fn item_schema_for(subject: &Subject, reply: &Reply) -> Option<SchemaId> {
    let sent = reply.media_type().map(media_essence).filter(|sent| MediaKind::of(sent) == MediaKind::Stream)?;
    declared_content(&subject.operation.response_for(reply.status)?.contents, sent)?.item_schema
}

/// That of the first record which is off. A stream need never end, so the records that came whole are judged.
fn fault_in_a_stream<'a>(
    schemas: &Schemas,
    item: SchemaId,
    reply: &'a Reply,
) -> Result<Option<Fault<'a>>, Unjudgeable> {
    let is_whole = reply.extent == Extent::Whole;
    match restest_wire::stream_records(reply.media_type().unwrap_or_default(), &reply.body, is_whole) {
        _ if reply.key_hidden => Err(Unjudgeable::KeyHidden),
        records if records.is_empty() && !is_whole => Err(Unjudgeable::ReadInPart),
        records => records.iter().find_map(|it| fault_in(schemas, item, it, RECORD, reply).transpose()).transpose(),
    }
}

fn schema_for(subject: &Subject, reply: &Reply) -> Result<SchemaId, Unjudgeable> {
    let response = subject.operation.response_for(reply.status).ok_or(Unjudgeable::NoReplyDeclared)?;
    let sent = media_essence(reply.media_type().unwrap_or_default());
    let is_json = sent == "application/json" || MediaKind::of(sent) == MediaKind::Json;
    let schema = declared_content(&response.contents, sent).and_then(|content| content.schema);
    let schema = schema.ok_or(Unjudgeable::NoShapeDeclared)?;
    match reply.extent {
        _ if !is_json => Err(Unjudgeable::NotJson),
        Extent::CutShort { .. } => Err(Unjudgeable::CutShort),
        Extent::ReadInPart => Err(Unjudgeable::ReadInPart),
        Extent::Whole if reply.key_hidden => Err(Unjudgeable::KeyHidden),
        Extent::Whole => Ok(schema),
    }
}

fn fault<'a>(subject: &Subject, schema: SchemaId, reply: &'a Reply) -> Result<Option<Fault<'a>>, Unjudgeable> {
    let schemas = &subject.run.api.schemas;
    // The generator looks into every reply to a write that is not too long, and into few others.
    let is_read_again =
        !subject.operation.method.is_safe() && reply.body.len() <= subject.run.settings.memory.longest_reply_read;
    let json = if is_read_again { reply.json().map(Cow::Borrowed) } else { reply.json_in_passing() };
    let Some(json) = json.as_deref() else { return unreadable(schemas, schema, reply).map(Some) };
    fault_in(schemas, schema, json, BODY, reply)
}

fn fault_in<'a>(
    schemas: &Schemas,
    schema: SchemaId,
    json: &serde_json::Value,
    root: &'static str,
    reply: &'a Reply,
) -> Result<Option<Fault<'a>>, Unjudgeable> {
    let undecided = |_| Unjudgeable::ShapeUnusable;
    if schemas.is_valid(schema, json, Direction::Reply).map_err(undecided)? {
        return Ok(None);
    }
    let mut violations = schemas.violations(schema, json, Direction::Reply, MOST_VIOLATIONS).map_err(undecided)?;
    if violations.extract_if(.., |found| is_of_a_masked_value(found, json)).count() > 0 && violations.is_empty() {
        return Err(Unjudgeable::KeyHidden);
    }
    let mut broken: Vec<_> =
        violations.into_iter().map(|found| (rule_of(schemas, schema, root, &found), found)).collect();
    broken.sort_by(|one, other| one.0.cmp(&other.0));
    broken.dedup_by(|one, other| one.0 == other.0);
    let (first_rule, first) = broken.first().ok_or(Unjudgeable::ShapeUnusable)?;
    let headline = format!("Off its schema: {root}{}: {}", first.pointer, first.message);
    // A list, a single thing and a thing inside another come from the same code.
    let cause = format!("Replies break their schema at {}", first_rule.rsplit('.').next().unwrap_or_default());
    let rule = Assertion::RuleKept {
        pointer: first.pointer.clone(),
        keyword: first.keyword.clone(),
        property: first.property.clone(),
    };
    Ok(Some(Fault::warning(&KIND, format!("{} {first_rule}", reply.status), move || {
        let places = broken.iter().map(|(_, found)| shortened(&format!("{root}{}: {}", found.pointer, found.message)));
        WriteUp::new(format!("The body of the {} is not the declared shape", reply.status))
            .with(places)
            .headed(headline)
            .fixed_when([Assertion::status(reply.status), rule].into_iter().filter(|_| root == BODY))
            .caused_by(cause)
    })))
}

/// A stored reply has stand-ins for its secrets.
fn is_of_a_masked_value(violation: &Violation, body: &serde_json::Value) -> bool {
    let looks_inside = ["oneOf", "anyOf", "not", "contains", "enum", "const"].contains(&&*violation.keyword);
    let value = body.pointer(&violation.pointer).filter(|value| value.is_string() || looks_inside);
    value.is_some_and(|value| value.to_string().contains(restest_secrets::MASKED))
}

/// The rule that is broken, the same for every item of a list and every key of a map.
fn rule_of(schemas: &Schemas, schema: SchemaId, root: &str, violation: &Violation) -> String {
    let place = general_place(schemas, schema, root, &violation.pointer);
    match &violation.property {
        Some(property) if violation.keyword == "required" => format!("{place}.{property}: required"),
        _ => format!("{place}: {}", violation.keyword),
    }
}

/// A body that calls itself JSON and did not parse.
fn unreadable<'a>(schemas: &Schemas, schema: SchemaId, reply: &'a Reply) -> Result<Fault<'a>, Unjudgeable> {
    let text = str::from_utf8(&reply.body).map_err(|_| Unjudgeable::NotUtf8)?;
    // This reading has no limit on nesting or on the size of numbers, and lets lone surrogates pass.
    let Err(error) = serde_json::from_str::<&RawValue>(text.trim_start_matches('\u{feff}')) else {
        return Err(Unjudgeable::NotJson);
    };
    if schemas.shape(schema).format.as_deref() == Some("binary") {
        return Err(Unjudgeable::NotJson);
    }
    let state = if text.is_empty() { "empty" } else { "not JSON" };
    Ok(Fault::warning(&KIND, format!("{} body: {state}", reply.status), move || {
        WriteUp::new(format!("The body of the {} is labelled as JSON, and is {state}", reply.status))
            .with([format!("body: {error}")])
            .fixed_when([Assertion::status(reply.status), Assertion::Json])
    }))
}
