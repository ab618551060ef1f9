//! What holds of the last reply once a problem is gone.

use regex::Regex;
use restest_openapi::Api;
use restest_report::Problem;

use super::{off_schema, syntax};
use crate::words;

/// A source file with a line number, or the heading of a trace.
const TRACE: &str = r#"\.[a-z]{2,6}(:line |:|\()\d+|Traceback \(|goroutine \d|stack backtrace|"stackTrace""#;

pub(super) enum Proof {
    Asserts(Vec<String>),
    /// These queries give what they gave at the sequence's first read.
    Unchanged(Vec<String>),
    /// It does not read as it did before the deletion, which leaves room for a soft one.
    ChangedByTheDeletion,
}

/// None if Hurl cannot tell.
pub(super) fn of(api: &Api, problem: &Problem) -> Option<Proof> {
    let outcome = &problem.interaction.unpack().outcome;
    let asserts = |lines: &[&str]| Some(Proof::Asserts(lines.iter().map(|line| (*line).to_owned()).collect()));
    let Some(status) = outcome.status else { return asserts(&["status < 500"]) };
    let same_status = format!("status == {status}");
    match problem.check.as_str() {
        "stackTrace"
            if Regex::new(TRACE).is_ok_and(|it| it.is_match(words::reply_text(&problem.interaction.unpack()))) =>
        {
            asserts(&[&format!("body not matches {}", syntax::quoted(TRACE))])
        }
        "replyOffSchema" => Some(Proof::Asserts([vec![same_status], off_schema::asserts(api, problem)?].concat())),
        _ if status >= 500 => asserts(&["status < 500"]),
        "invalidDataAccepted" | "writtenUnderDeleted" | "keyNotEnforced" => asserts(&["status >= 400", "status < 500"]),
        "createdNotFound" | "locationLeadsNowhere" => asserts(&["status < 400"]),
        "otherUsersThing" if status >= 400 => asserts(&["status < 400"]),
        "undeclaredStatusCode" | "forbiddenStatus" => asserts(&[&format!("status != {status}"), "status < 500"]),
        "undeclaredContentType" => match outcome.body.as_ref()?.media_type.as_ref() {
            Some(sent) => asserts(&[&format!("header \"Content-Type\" not == {}", syntax::quoted(sent))]),
            None => asserts(&["header \"Content-Type\" exists"]),
        },
        "missingReplyHeader" => {
            let (_, name) = problem.signature.split_once(' ')?;
            asserts(&[&same_status, &format!("header {} exists", syntax::quoted(name))])
        }
        "deletedStillThere" => Some(Proof::ChangedByTheDeletion),
        "otherUsersThing" | "patchChangesMore" | "putNotIdempotent" | "readChangesState" | "refusedWriteApplied" => {
            Some(changed_fields(problem)).filter(|queries| !queries.is_empty()).map(Proof::Unchanged)
        }
        _ => None,
    }
}

/// The details name each by its pointer within the thing, which the reply may wrap.
fn changed_fields(problem: &Problem) -> Vec<String> {
    let changes = problem.details.iter().filter(|detail| detail.starts_with('/'));
    let pointers = changes.filter_map(|change| Some(change.split_once(" was ")?.0));
    pointers.map(|pointer| syntax::json_query(&format!("$..{}", syntax::selectors(pointer)))).collect()
}
