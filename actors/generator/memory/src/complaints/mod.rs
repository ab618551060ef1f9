//! Reads a refusal: which fields it is about, and what it says is wrong with them.

mod rules;

use restest_case::Reply;
use serde_json::{Map, Value};

pub use rules::{Hint, Rule};

const LONGEST_REFUSAL_READ: usize = 16 * 1024;
const MOST_COMPLAINTS: usize = 24;
const LONGEST_COMPLAINT: usize = 600;
const DEEPEST: usize = 6;

/// Keys whose value names the field, in the error formats of common frameworks.
const FIELD_KEYS: &[&str] = &[
    "loc",
    "field",
    "fieldname",
    "fieldnames",
    "instancepath",
    "datapath",
    "propertypath",
    "pointer",
    "property",
    "param",
    "parameter",
    "path",
    "name",
    "attribute",
    "attr",
    "key",
];
/// Keys that hold messages, so that they are no field's name.
const MESSAGE_KEYS: &[&str] = &[
    "error",
    "errors",
    "message",
    "messages",
    "msg",
    "detail",
    "details",
    "title",
    "description",
    "reason",
    "cause",
    "errormessage",
    "error_message",
    "error_description",
    "exception_message",
    "exception_detail",
    "violations",
    "issues",
    "non_field_errors",
    "fielderrors",
    "field_errors",
    "invalid-params",
    "invalid_params",
    "data",
    "hint",
    "info",
    "base",
    "defaultmessage",
    "validation",
    "body",
    "result",
];
/// Keys that repeat the request or say nothing about it.
const IDLE_KEYS: &[&str] = &[
    "input",
    "request_body",
    "rejectedvalue",
    "timestamp",
    "url",
    "link",
    "instance",
    "trace",
    "stack",
    "stacktrace",
    "traceid",
    "request_id",
    "requestid",
    "status",
    "statuscode",
    "errno",
    "documentation_url",
    "location",
    "objectname",
    "codes",
    "arguments",
    "code",
    "type",
    "schemapath",
];

#[derive(Clone, Debug, PartialEq)]
pub struct Complaint {
    /// The way to the field, where the reply's structure names one.
    pub field: Vec<String>,
    pub text: String,
    pub rule: Rule,
}

pub fn complaints_in(reply: &Reply) -> Vec<Complaint> {
    let mut found = Vec::new();
    if reply.body.len() <= LONGEST_REFUSAL_READ {
        match reply.json() {
            Some(json) => gather(json, &[], 0, &mut found),
            None if reply.body.trim_ascii_start().starts_with(b"<") => {}
            None => add(&[], &String::from_utf8_lossy(&reply.body), &mut found),
        }
    }
    found
}

fn gather(value: &Value, field: &[String], depth: usize, found: &mut Vec<Complaint>) {
    match value {
        _ if depth > DEEPEST => {}
        Value::String(text) => add(field, text, found),
        Value::Array(items) => items.iter().for_each(|item| gather(item, field, depth + 1, found)),
        Value::Object(object) => match named_field(object, depth) {
            Some(field) => add(&field, &sentence_of(object), found),
            None => {
                for (key, value) in
                    object.iter().filter(|(key, value)| !(is_among(IDLE_KEYS, key) || is_a_route(key, value)))
                {
                    // A list of messages under `title` or `description` is about a field of that name.
                    let is_about_a_field = !is_among(MESSAGE_KEYS, key)
                        || (value[0].is_string() && is_among(&["title", "description", "body", "reason"], key));
                    let deeper = if is_about_a_field { [field, &steps_of(key)].concat() } else { field.to_vec() };
                    gather(value, &deeper, depth + 1, found);
                }
            }
        },
        _ => {}
    }
}

fn named_field(object: &Map<String, Value>, depth: usize) -> Option<Vec<String>> {
    let holders = [Some(object), object.get("source").and_then(Value::as_object)];
    let has_a_message =
        object.iter().any(|(key, value)| value.is_string() && (is_among(MESSAGE_KEYS, key) || key == "code"));
    let mut field = FIELD_KEYS.iter().filter(|_| has_a_message).find_map(|wanted| {
        let (key, value) =
            holders.iter().flatten().flat_map(|one| *one).find(|(key, _)| key.eq_ignore_ascii_case(wanted))?;
        match value {
            // At the top, these name the route or the error.
            _ if depth == 0 && is_among(&["path", "name", "key"], key) => None,
            Value::String(text) => Some(steps_of(text)),
            Value::Array(steps) => Some(steps.iter().filter_map(Value::as_str).map(str::to_owned).collect::<Vec<_>>()),
            _ => None,
        }
    })?;
    let missing =
        object.get("params").and_then(|params| params.get("missingProperty").or(params.get("additionalProperty")));
    field.extend(missing.and_then(Value::as_str).map(str::to_owned));
    Some(field)
}

/// The messages of one error object, with the allowed values that it lists beside them.
fn sentence_of(object: &Map<String, Value>) -> String {
    let messages = object.iter().filter(|(key, _)| is_among(MESSAGE_KEYS, key)).filter_map(|(_, value)| value.as_str());
    let mut sentence = messages.collect::<Vec<_>>().join(". ");
    if sentence.is_empty() {
        sentence.extend(object.get("code").and_then(Value::as_str));
    }
    let allowed = object.get("params").and_then(|params| params.get("allowedValues")).or(object.get("options"));
    sentence.extend(allowed.map(|values| format!(". one of {values}")));
    sentence
}

fn add(field: &[String], text: &str, found: &mut Vec<Complaint>) {
    for line in text.split(['\n', ';']).map(str::trim).filter(|line| !line.is_empty()) {
        if found.len() < MOST_COMPLAINTS {
            let text = &line[..line.floor_char_boundary(LONGEST_COMPLAINT)];
            found.push(Complaint { field: field.to_vec(), text: text.to_owned(), rule: Rule::of(text) });
        }
    }
}

fn steps_of(path: &str) -> Vec<String> {
    let steps = path.split(['.', '/', '[', ']', '#', '$']);
    steps.filter(|step| !step.bytes().all(|byte| byte.is_ascii_digit())).map(str::to_owned).collect()
}

fn is_a_route(key: &str, value: &Value) -> bool {
    key == "path" && value.is_string()
}

fn is_among(keys: &[&str], key: &str) -> bool {
    keys.iter().any(|one| one.eq_ignore_ascii_case(key))
}
