//! The Web Fuzzing Commons report. Its tests are the problems, whose steps `report.json` holds.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use restest_report::{Problem, Report};
use serde_json::{Value, json};

use super::{Format, JSON, write_json};
use crate::diagnosis;

pub const FORMAT: Format = Format { file: "report.wfc.json", switch: Some("report.wfc"), write };

fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let endpoints: BTreeMap<_, _> =
        report.operations.iter().map(|row| (&row.operation, format!("{}:{}", row.method, row.path))).collect();
    let context = |problem: &Problem| format!("{} {}", problem.operation, problem.signature);
    let fault = |problem: &Problem| {
        let category = json!({"id": problem.kind.id, "code": problem.kind.code, "context": context(problem)});
        json!({"operationId": endpoints.get(&problem.operation), "testCaseId": problem.id, "faultCategories": [category]})
    };
    let covered = |problem: &Problem| {
        let statuses = Vec::from_iter(problem.interaction.unpack().outcome.status.filter(|status| *status <= 599));
        json!({"endpointId": endpoints.get(&problem.operation), "testCaseId": problem.id, "httpStatus": statuses})
    };
    let test = |problem: &Problem| json!({"id": problem.id, "filePath": JSON.file, "name": context(problem)});
    let each = |row: &dyn Fn(&Problem) -> Value| report.problems.iter().map(row).collect::<Value>();
    let distinct: BTreeSet<_> = report.problems.iter().map(|problem| (problem.kind.code, context(problem))).collect();

    let written = json!({
        "schemaVersion": report.fault_catalogue.version,
        "toolName": report.tool.name,
        "toolVersion": report.tool.version,
        "creationTime": report.created_at,
        "faults": {"totalNumber": distinct.len(), "foundFaults": each(&fault)},
        "problemDetails": {"rest": {
            "outputHttpCalls": report.problems.iter().map(|problem| problem.steps.unpack().len()).sum::<usize>(),
            "evaluatedHttpCalls": report.engine.requests_sent,
            "endpointIds": endpoints.values().collect::<BTreeSet<_>>(),
            "coveredHttpStatus": each(&covered),
        }},
        "totalTests": report.problems.len(),
        "testFilePaths": [JSON.file],
        "testCases": each(&test),
        "executionTimeInSeconds": report.totals.elapsed.0.as_secs(),
        "extra": [{"toolName": report.tool.name, "criteria": [reach(report)]}],
        "warnings": warnings(report),
    });
    write_json(&written, out)
}

fn reach(report: &Report) -> Value {
    let totals = &report.totals;
    json!({"name": "Operations answering 2xx", "covered": totals.operations_answering_2xx, "total": totals.operations_in_scope})
}

fn warnings(report: &Report) -> Value {
    let alarms = diagnosis::notices(report).into_iter().map(|alarm| (alarm, "run", 1));
    let issues = report.document_issues.iter().map(|it| (format!("{}: {}", it.location, it.message), "document", 2));
    let warning =
        |(message, category, priority)| json!({"message": message, "category": category, "displayPriority": priority});
    alarms.chain(issues).map(warning).collect()
}
