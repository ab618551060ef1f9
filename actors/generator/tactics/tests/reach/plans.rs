use restest_config::{Plan, Settings};
use restest_run::Run;
use serde_json::{Value, json};

use crate::bench::{Sent, play, run_of, successes};
use crate::things::tree;

fn with_plan(mut run: Run, sources: &str, rest: &str) -> Run {
    let text = format!("version: 2\nstrategies: [{{name: a, share: 100, kind: nominal, sources: {sources}}}]\n{rest}");
    run.plan = Plan::read("plan", &text).unwrap();
    run
}

fn add_dictionary(run: &mut Run, name: &str, values: &Value) {
    let dictionary = json!({"version": 1, "name": name, "keyedBy": "operationAndParameter", "values": values});
    run.dictionaries.add(name, &dictionary.to_string());
}

fn accept(_: &Sent) -> (u16, Value) {
    (200, json!({}))
}

#[test]
fn a_named_dictionary_is_the_only_one_asked() {
    let run = run_of(&[("GET /things/{code}", Value::Null)], &[]);
    let mut run = with_plan(run, "[{dictionary: two}, {source: observed}]", "");
    for name in ["one", "two"] {
        add_dictionary(&mut run, name, &json!({"GET /things/{code}": {"code": [name]}}));
    }
    assert!(play(run, 100, accept).iter().all(|sent| sent.path[1] == "two"));
}

#[test]
fn an_example_that_is_asked_first_gives_a_whole_object() {
    let size = json!({"type": "object", "properties": {"width": {"type": "integer"}}, "example": {"width": 7}});
    let run = run_of(&[("POST /boxes", json!({"size": size}))], &[]);
    let log = play(with_plan(run, "[{source: example}, {source: random}]", ""), 100, accept);
    let sizes: Vec<_> = log.iter().filter_map(|sent| sent.body.get("size")).collect();
    assert!(sizes.len() > 20 && sizes.iter().all(|size| **size == json!({"width": 7})), "{sizes:?}");
}

#[test]
fn a_whole_body_gets_the_fixed_values_that_its_operation_has() {
    let text = json!({"type": "string"});
    let operations = [("POST /a", json!({"note": text, "tenant": text})), ("POST /b", json!({"note": text}))];
    let mut run = with_plan(run_of(&operations, &[]), "[{source: dictionaries}]", "fixed: {body.tenant: acme}");
    let whole = json!({"body": [{"note": "mine"}]});
    add_dictionary(&mut run, "bodies", &json!({"POST /a": whole, "POST /b": whole}));
    for sent in play(run, 40, accept) {
        let expected =
            if sent.path == ["a"] { json!({"note": "mine", "tenant": "acme"}) } else { json!({"note": "mine"}) };
        assert_eq!(sent.body, expected);
    }
}

fn sequences_of(operations: &[&str], fixed: &str) -> Run {
    let operations: Vec<_> = operations.iter().map(|operation| (*operation, Value::Null)).collect();
    let mut run = run_of(&operations, &[]);
    run.plan = Plan::read("plan", &format!("version: 2\n{fixed}")).unwrap();
    run
}

#[test]
fn sequences_run_below_a_fixed_parent() {
    let operations = ["POST /farms/{farm}/barns", "GET /farms/{farm}/barns/{id}", "DELETE /farms/{farm}/barns/{id}"];
    let mut tree = tree();
    let log = play(sequences_of(&operations, "fixed: {farm: acme}"), 1500, |sent| {
        assert_eq!(sent.path[1], "acme");
        tree(&Sent {
            method: sent.method.clone(),
            path: sent.path[2..].to_vec(),
            body: Value::Null,
            step: None,
            status: 0,
        })
    });
    assert!(
        successes(&log, "DELETE", 4) > 0
            && log
                .iter()
                .any(|sent| sent.step.as_deref() == Some("see that it is gone")
                    || sent.step.as_deref() == Some("read it"))
    );
}

#[test]
fn a_write_below_a_deleted_thing_names_that_thing_at_any_depth() {
    let operations = [
        "POST /farms",
        "GET /farms/{farmId}",
        "DELETE /farms/{farmId}",
        "POST /farms/{farmId}/barns",
        "POST /farms/{farmId}/barns/{barnId}/cows",
    ];
    // No barn was made below that farm, and a guess at one could be somebody's.
    let settings = Settings::with(&[("memory.changeOnlyWhatTheRunMade", "false")]).unwrap();
    let log = play(Run { settings, ..sequences_of(&operations, "") }, 3000, tree());
    let below: Vec<_> = log.iter().filter(|sent| sent.step.as_deref() == Some("write below it")).collect();
    assert!(below.iter().any(|sent| sent.path.len() == 5));
    assert!(below.iter().all(|sent| sent.status == 404), "{below:?}");
}
