//! SARIF 2.1.0: one result for each new problem, at the line where the document declares its operation.
//!
//! It keeps to what GitHub's code scanning reads, which opens an alert for a suppressed result too.

use std::collections::BTreeMap;
use std::io::{self, Write};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use restest_report::{CategoryCount, Declaration, Problem, Report};
use serde_json::{Value, json};

use super::{Format, write_json};
use crate::{diagnosis, words};

pub const FORMAT: Format = Format { file: "report.sarif", switch: Some("report.sarif"), write };

const ESCAPED_IN_A_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let rules: BTreeMap<_, _> =
        report.faults_by_category.iter().map(|row| (&row.category.kind.id, rule(row))).collect();
    let notification = |alarm: String| json!({"level": "error", "message": message(&alarm)});
    let run = json!({
        "tool": {"driver": {
            "name": report.tool.name,
            "version": report.tool.version,
            "rules": rules.into_values().collect::<Value>(),
        }},
        "invocations": [{
            "executionSuccessful": !diagnosis::failed_as_a_whole(report),
            "toolExecutionNotifications": diagnosis::notices(report).into_iter().map(notification).collect::<Value>(),
        }],
        "results": report.problems.iter().filter(|problem| !problem.known).map(|problem| result(report, problem)).collect::<Value>(),
    });
    let log = json!({"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]});
    write_json(&log, out)
}

fn rule(row: &CategoryCount) -> Value {
    let kind = &row.category.kind;
    json!({
        "id": kind.id,
        "name": row.category.test_case_label,
        "shortDescription": message(&kind.title),
        "fullDescription": message(&kind.label),
        "help": message(&row.advice),
    })
}

fn result(report: &Report, problem: &Problem) -> Value {
    // Brackets would make a link of the API's text.
    let account = words::account(problem).replace('[', "\\[").replace(']', "\\]");
    let title = words::plain(&format!("{}: {}", problem.operation, problem.headline())).replace(['[', ']'], " ");
    let declared_at = report.operation(&problem.operation).and_then(|it| it.declared_at.as_ref());
    let (file, line) = declared_at.map_or(("", 1), |Declaration { file, line }| (file.as_str(), *line));
    let mut result = json!({
        "ruleId": problem.kind.id,
        "level": words::severity(problem.kind.severity),
        "message": message(&format!("{title}.\n{account}")),
        "locations": [{
            "physicalLocation": {"artifactLocation": {"uri": uri(file)}, "region": {"startLine": line}},
            "logicalLocations": [{"name": problem.operation, "kind": "function"}],
        }],
        // GitHub reads only the first. Left to itself it hashes the line, which an operation's problems share.
        "partialFingerprints": {"primaryLocationLineHash": format!("{}:1", problem.id), "restestProblem/v1": problem.id},
        "occurrenceCount": problem.count,
    });
    if report.baseline.is_some() {
        result["baselineState"] = json!("new");
    }
    result
}

/// A single brace belongs to a placeholder.
fn message(text: &str) -> Value {
    json!({"text": text.replace('{', "{{").replace('}', "}}")})
}

/// GitHub rejects an upload with a web address for a file, so a fetched document is named by its path.
fn uri(file: &str) -> String {
    let path = match ["http://", "https://"].iter().find_map(|scheme| file.strip_prefix(scheme)) {
        Some(address) => {
            percent_decode_str(address.split_once('/').unwrap_or_default().1.trim_matches('/')).decode_utf8_lossy()
        }
        None => file.trim_start_matches("./").into(),
    };
    let scheme = if path.starts_with('/') { "file://" } else { "" };
    format!("{scheme}{}", utf8_percent_encode(if path.is_empty() { "openapi" } else { &path }, ESCAPED_IN_A_PATH))
}
