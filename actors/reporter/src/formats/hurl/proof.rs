//! What holds of the last reply once a problem is gone, in Hurl's words.

use regex::Regex;
use restest_messages::Assertion;
use restest_openapi::Api;
use restest_report::Problem;
use serde_json::Value;

use super::{off_schema, syntax};
use crate::words;

/// A source file with a line number, or the heading of a trace.
const TRACE: &str = r#"\.[a-z]{2,6}(:line |:|\()\d+|Traceback \(|goroutine \d|stack backtrace|"stackTrace""#;

#[derive(Default)]
pub(super) struct Proof {
    pub asserts: Vec<String>,
    /// These queries give what they gave at the sequence's first read.
    pub unchanged: Vec<String>,
    /// It does not read as it did before the deletion.
    pub is_changed_by_the_deletion: bool,
}

/// None if Hurl cannot tell.
pub(super) fn of(api: &Api, problem: &Problem) -> Option<Proof> {
    let (mut proof, assertions) = (Proof::default(), problem.evidence().fixed_when);
    let asserts = &mut proof.asserts;
    for assertion in Some(assertions).filter(|assertions| !assertions.is_empty())? {
        match assertion {
            Assertion::StatusWithin { least, most } if least == most => asserts.push(format!("status == {least}")),
            Assertion::StatusWithin { least, most } => {
                asserts.extend((least > 100).then(|| format!("status >= {least}")));
                asserts.push(format!("status < {}", most.saturating_add(1)));
            }
            Assertion::StatusOtherThan { status } => asserts.push(format!("status != {status}")),
            Assertion::HeaderPresent { name } => asserts.push(format!("header {} exists", syntax::quoted(&name))),
            Assertion::HeaderMatches { name, pattern } => {
                Regex::new(&pattern).ok()?;
                asserts.push(format!("header {} matches {}", syntax::quoted(&name), syntax::quoted(&pattern)));
            }
            Assertion::HeaderOtherThan { name, value } => {
                asserts.push(format!("header {} not == {}", syntax::quoted(&name), syntax::quoted(&value)));
            }
            Assertion::NoStackTrace => {
                shows_a_trace(problem).then_some(())?;
                asserts.push(format!("body not matches {}", syntax::quoted(TRACE)));
            }
            Assertion::Json => asserts.push(format!("{} exists", syntax::json_query("$"))),
            Assertion::RuleKept { pointer, keyword, property } => {
                asserts.extend(off_schema::asserts(api, problem, &pointer, &keyword, property.as_deref())?);
            }
            Assertion::Unchanged { field } => {
                proof.unchanged.push(syntax::json_query(&format!("$..{}", syntax::selectors(&field))))
            }
            Assertion::Value { pointer, value } => asserts.push(format!("{} == {}", at(&pointer), literal(&value)?)),
            Assertion::ValueOtherThan { pointer, value } => {
                asserts.push(format!("{} not == {}", at(&pointer), literal(&value)?));
            }
            Assertion::CountAtMost { pointer, count } => asserts.push(format!("{} count <= {count}", at(&pointer))),
            Assertion::BodyWith { text } => asserts.push(format!("body contains {}", syntax::quoted(&text))),
            Assertion::BodyWithout { text } => asserts.push(format!("body not contains {}", syntax::quoted(&text))),
            Assertion::ChangedByTheDeletion => proof.is_changed_by_the_deletion = true,
        }
    }
    Some(proof)
}

fn shows_a_trace(problem: &Problem) -> bool {
    Regex::new(TRACE).is_ok_and(|trace| trace.is_match(words::reply_text(&problem.interaction.unpack())))
}

fn at(pointer: &str) -> String {
    syntax::json_query(&format!("${}", syntax::selectors(pointer)))
}

/// Hurl compares no lists and no objects.
fn literal(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(syntax::quoted(text)),
        Value::Array(_) | Value::Object(_) => None,
        scalar => Some(scalar.to_string()),
    }
}
