//! Real reports against `docs/report.schema.json`.

use serde_json::json;

use super::*;

const SCHEMA: &str = include_str!("../../../docs/report.schema.json");

/// The published schema lets later releases add keys; this release must write none that it lacks.
fn forbid_other_keys(schema: &mut Value) {
    if schema.get("required").is_some_and(Value::is_array) {
        schema["additionalProperties"] = json!(false);
    }
    match schema {
        Value::Object(keywords) => keywords.values_mut().for_each(forbid_other_keys),
        Value::Array(schemas) => schemas.iter_mut().for_each(forbid_other_keys),
        _ => {}
    }
}

pub fn assert_valid(report: &Value) {
    let mut schema: Value = serde_json::from_str(SCHEMA).unwrap();
    let keys: Value = report.as_object().unwrap().keys().cloned().collect();
    assert_eq!(keys, schema["required"], "the top-level keys, in order");
    forbid_other_keys(&mut schema);
    let validator = jsonschema::validator_for(&schema).unwrap();
    let errors = validator.iter_errors(report).take(5).map(|error| format!("{}: {error:.300}", error.instance_path()));
    assert_eq!(errors.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn the_report_of_the_demo_is_valid_and_its_counts_agree() {
    let scratch = scratch();
    let size = ["--set", "schedule.stopAfterRequests=true", "--set", "schedule.requestsBeforeStopping=1500"];
    scratch.run(&[&["demo", "--seed", "1", "--budget", "60s", "--out", "restest-out"], &size[..]].concat()).exits(0);
    let report = scratch.report();
    assert_valid(&report);

    let sum = |list: &str, key: &str| items(&report[list]).iter().map(|row| row[key].as_u64().unwrap()).sum::<u64>();
    assert_eq!(report["totals"]["requests"], sum("operations", "requests"));
    assert!(sum("problems", "count") > 0);
    for list in ["problems", "faultsByCategory", "faultsByStatus", "faultsByOperation"] {
        assert_eq!(report["totals"]["faults"], sum(list, "count"), "{list}");
    }
}

#[test]
fn the_reports_of_runs_that_got_nowhere_are_valid() {
    let (scratch, refusing) = (scratch(), Server::start(|_| Reply::status(401)));
    for (url, code, verdict) in [(refusing.url(), 5, "unauthorized"), (Server::vacant_url(), 3, "nothingAnswered")] {
        scratch.test(&document(), &url, SMALL).exits(code);
        assert_valid(&scratch.report());
        assert_eq!(scratch.report()["verdict"], verdict);
    }
}
