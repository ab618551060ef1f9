//! SARIF 2.1.0: one result for each problem, at the line where the document declares its operation.

use std::collections::BTreeMap;
use std::io::{self, Write};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use restest_report::{CategoryCount, Declaration, Problem, Report};
use serde_json::{Value, json};

use super::{Format, write_json};
use crate::{diagnosis, words};

pub const FORMAT: Format = Format { file: "report.sarif", switch: Some("report.sarif"), write };

const ESCAPED_IN_A_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let rules: BTreeMap<_, _> =
        report.faults_by_category.iter().map(|row| (&row.category.kind.id, rule(row))).collect();
    let notification = |alarm| json!({"level": "error", "message": {"text": alarm}});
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
        "results": report.problems.iter().map(|problem| result(report, problem)).collect::<Value>(),
    });
    let log = json!({"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]});
    write_json(&log, out)
}

fn rule(row: &CategoryCount) -> Value {
    let kind = &row.category.kind;
    json!({
        "id": kind.id,
        "name": row.category.test_case_label,
        "shortDescription": {"text": kind.title},
        "fullDescription": {"text": kind.label},
        "help": {"text": row.advice},
    })
}

fn result(report: &Report, problem: &Problem) -> Value {
    // Brackets would make a link of the API's text.
    let account = words::account(problem).replace('[', "\\[").replace(']', "\\]");
    let title = words::plain(&format!("{}: {}", problem.operation, words::gist(problem))).replace(['[', ']'], " ");
    let mut location = json!({"logicalLocations": [{"name": problem.operation, "kind": "function"}]});
    if let Some(Declaration { file, line }) =
        report.operation(&problem.operation).and_then(|it| it.declared_at.as_ref())
    {
        location["physicalLocation"] = json!({"artifactLocation": {"uri": uri(file)}, "region": {"startLine": line}});
    }
    let mut result = json!({
        "ruleId": problem.kind.id,
        "level": words::severity(problem.kind.severity),
        "message": {"text": format!("{title}.\n{account}")},
        "locations": [location],
        "partialFingerprints": {"restestProblem/v1": problem.id},
        "occurrenceCount": problem.count,
    });
    if report.baseline.is_some() {
        result["baselineState"] = json!(if problem.known { "unchanged" } else { "new" });
        result["suppressions"] = problem.known.then(|| json!({"kind": "external"})).into_iter().collect();
    }
    result
}

fn uri(file: &str) -> String {
    if file.starts_with("http://") || file.starts_with("https://") {
        return file.to_owned();
    }
    let scheme = if file.starts_with('/') { "file://" } else { "" };
    format!("{scheme}{}", utf8_percent_encode(file.trim_start_matches("./"), ESCAPED_IN_A_PATH))
}
