//! A reply's header does not fit the schema that is declared for it.

use restest_case::Reply;
use restest_openapi::ResponseHeader;
use restest_schema::{Direction, JsonType, SchemaId, Schemas, Violation};
use serde_json::Value;

use super::missing_reply_header::is_the_apis;
use crate::places::with_alternatives;
use crate::prelude::*;

static KIND: FaultKind = FaultKind {
    check: "headerOffSchema",
    code: 938,
    id: "RESTEST_HEADER_OFF_SCHEMA",
    descriptive_name: "Reply Header Does Not Match Its Schema",
    test_case_label: "headerOffSchema",
    title: "Reply header differs from its schema",
    harm: Harm::StaleDocument,
    advice: "Change the header or the document, whichever is out of date.",
};

pub(super) static CHECK: Check =
    Check::of_replies(slice::from_ref(&KIND), Proof::OneSighting, Retest::SameStatus, verdict);

fn verdict<'a>(subject: &Subject<'a>) -> Option<Verdict<'a>> {
    let reply = subject.reply().filter(|reply| reply.status < 500)?;
    // Invalid data that was accepted comes back as it went.
    if subject.is_faulted_by(&super::invalid_data_accepted::CHECK) {
        return None;
    }
    let schemas = &subject.run.api.schemas;
    let declared = subject.operation.response_for(reply.status)?.headers.iter();
    // A cookie's schema may be about its value or about the whole line.
    let judged = declared.filter(|it| is_the_apis(&it.name) && !it.name.eq_ignore_ascii_case("set-cookie"));
    let broken: Vec<_> = judged.filter_map(|header| Breach::of(schemas, header, reply)).collect();
    let first = broken.first()?;
    let signature = format!("{} {}: {}", reply.status, first.header.name.to_ascii_lowercase(), first.violation.keyword);
    let (headline, assertion) = (format!("Off its schema: {}", first.describe()), first.assertion(schemas));
    Fault::warning(&KIND, signature, move || {
        WriteUp::new(format!("A header of the {} does not fit its declared schema", reply.status))
            .with(broken.iter().map(Breach::describe))
            .headed(headline)
            .fixed_when([Assertion::status(reply.status), assertion])
    })
    .into()
}

struct Breach<'a> {
    header: &'a ResponseHeader,
    text: String,
    violation: Violation,
}

impl<'a> Breach<'a> {
    /// None if any reading of the header fits, or if it cannot be judged.
    fn of(schemas: &Schemas, header: &'a ResponseHeader, reply: &Reply) -> Option<Self> {
        let lines = reply.headers.get_all(header.name.as_str()).iter().map(|line| line.to_str().ok());
        let lines: Vec<_> = lines.collect::<Option<_>>()?;
        let shapes = with_alternatives(schemas, [header.schema]);
        let takes = |kind| shapes.iter().any(|shape| shape.likely_type() == Some(kind));
        if lines.is_empty() || takes(JsonType::Object) || lines.iter().any(|it| it.contains(restest_secrets::MASKED)) {
            return None;
        }
        let breach = |text: &str| {
            let mut readings = readings_of(text);
            if let Some(list) = shapes.iter().find(|shape| shape.likely_type() == Some(JsonType::Array)) {
                readings.push(as_a_list(schemas, list.items.unwrap_or(SchemaId::ANY), text)?);
            }
            let first_violation = |it: &Value| schemas.violations(header.schema, it, Direction::Reply, 1).ok()?.pop();
            let violations: Vec<_> = readings.iter().map(first_violation).collect::<Option<_>>()?;
            // A reading of the declared type says the most.
            let violation = violations.into_iter().min_by_key(|it| it.keyword == "type" && it.pointer.is_empty())?;
            Some(Self { header, text: text.to_owned(), violation })
        };
        if takes(JsonType::Array) { breach(&lines.join(",")) } else { lines.into_iter().find_map(breach) }
    }

    fn describe(&self) -> String {
        shortened(&format!("{}: {}", self.header.name, self.violation.message))
    }

    /// A wrong count or time is another in each reply, so its form is asserted where that can be.
    fn assertion(&self, schemas: &Schemas) -> Assertion {
        let (name, shape) = (self.header.name.clone(), schemas.shape(self.header.schema));
        let pattern = match (self.violation.keyword.as_str(), shape.types.as_slice()) {
            ("type", [JsonType::Integer]) => Some(r"^[+-]?[0-9]+(\.0+)?$"),
            ("type", [JsonType::Number]) => Some(r"^[+-]?[0-9.]+([eE][+-]?[0-9]+)?$"),
            ("type", [JsonType::Boolean]) => Some("^(?i:true|false|0|1)$"),
            ("pattern", _) => shape.patterns.first().map(String::as_str),
            _ => None,
        };
        match pattern {
            Some(pattern) => Assertion::HeaderMatches { name, pattern: pattern.to_owned() },
            None => Assertion::HeaderOtherThan { name, value: self.text.clone() },
        }
    }
}

/// Every value that `text` may stand for, itself first.
fn readings_of(text: &str) -> Vec<Value> {
    let text = text.trim();
    let flag = match text.to_ascii_lowercase().as_str() {
        "true" | "1" => Some(Value::Bool(true)),
        "false" | "0" => Some(Value::Bool(false)),
        "" => Some(Value::Null),
        _ => None,
    };
    let other = [text.parse::<i64>().ok().map(Value::from), serde_json::from_str(text).ok(), flag];
    [text.into()].into_iter().chain(other.into_iter().flatten()).collect()
}

/// None for a list of lists or objects, which has no one spelling.
fn as_a_list(schemas: &Schemas, items: SchemaId, text: &str) -> Option<Value> {
    let item = |text: &str| {
        let fits = |reading: &Value| schemas.is_valid(items, reading, Direction::Reply) != Ok(false);
        readings_of(text).into_iter().find(fits).unwrap_or_else(|| text.trim().into())
    };
    let is_nested = matches!(schemas.shape(items).likely_type(), Some(JsonType::Array | JsonType::Object));
    (!is_nested).then(|| text.split(',').filter(|part| !part.trim().is_empty()).map(item).collect())
}
