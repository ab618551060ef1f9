//! `--overlay`.

use restest_fixtures::{Finished, Server, documents};
use serde_json::Value;

use crate::{assert_holds, scratch, shown, test};

const DOCUMENT: &str = "
openapi: 3.1.0
paths:
  /a: {get: {operationId: a, parameters: [
    {name: p, in: query, required: true, schema: {enum: [1]}}, {name: q, in: query, required: true, schema: {enum: [2]}},
    {name: r, in: query, required: true, schema: {enum: [3]}}]}}
  /b: {get: {operationId: b}}";

fn inspect(overlays: &[(&str, &str)]) -> Finished {
    let scratch = scratch();
    let mut command = scratch.write("api.yaml", DOCUMENT).command(&["inspect", "api.yaml", "--json"]);
    for (number, (version, actions)) in overlays.iter().enumerate() {
        let file = format!("{number}.yaml");
        scratch.write(&file, format!("\u{feff}overlay: {version}\r\nactions: [{actions}]\r\ncomponents: {{actions: {{drop: {{fields: {{remove: true}}}}}}}}"));
        command.args(["--overlay", &file]);
    }
    restest_fixtures::Process::spawn(&mut command).wait()
}

/// Each operation's name and sample request.
fn samples(overlays: &[(&str, &str)]) -> String {
    let listing: Value = serde_json::from_str(&inspect(overlays).exits(0).stdout).unwrap();
    listing["operations"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| format!("{} {}\n", it["operation"], it["sample"]))
        .collect()
}

#[test]
fn actions_update_append_copy_and_remove_in_their_order() {
    let removal = r#"{target: "$..parameters[?@.name != 'q']", remove: true}"#;
    let addition = r#"{target: "$.paths['/a'].get.parameters", update: {name: s, in: query, required: true, schema: {enum: [4]}}}"#;
    assert_holds(&samples(&[("1.0.0", removal), ("1.0.0", addition)]), "/a?q=2&s=4");
    let copy = r#"{target: "$.paths['/b'].get", copy: "$.paths['/a'].get"}, {target: "$.paths['/b'].get.operationId", update: renamed}"#;
    let copied = samples(&[("1.1.0", copy)]);
    assert!(copied.contains("\"renamed\"") && copied.contains("/b?p=1&q=2&r=3"), "{copied}");
    let reused = r##"{$ref: "#/components/actions/drop", target: "$.paths['/a']"}"##;
    assert!(!samples(&[("1.2.0", reused)]).contains("/a"));
}

#[test]
fn a_mistake_is_refused_with_its_file_and_action() {
    let doubling = vec![r#"{target: $.paths.*, copy: $.paths}"#; 40].join(",");
    let nested = format!("{{target: '$[?{}@{}]', remove: true}}", "(".repeat(500), ")".repeat(500));
    for (actions, said) in [
        ("{target: $.paths./a, remove: true}", "action 1: $.paths./a is no JSONPath"),
        ("{target: $.paths, updates: {}}", "needs `update`, `copy` or `remove`"),
        ("{target: $.paths, update: text}", "#/paths is of another sort"),
        ("{target: $.paths, copy: $.paths.*}", "exactly one"),
        ("{target: $, remove: true}", "the whole document"),
        (&*doubling, "too large"),
        (&*nested, "nested too deeply"),
        ("", "a list of `actions`"),
    ] {
        let complaint = inspect(&[("1.1.0", actions)]).exits(2).stderr;
        assert!(complaint.contains("the overlay 0.yaml") && complaint.contains(said), "{complaint}");
    }
    assert_holds(&inspect(&[("2.0.0", "")]).exits(2).stderr, "a version");
}

#[test]
fn a_run_follows_the_overlay_and_names_each_action_that_matches_nothing() {
    let (scratch, api) = (scratch(), Server::start(documents::pets()));
    scratch.write("fixes.yaml", shown("documents.md", "fixes.yaml"));
    scratch.write(
        "stale.yaml",
        "overlay: 1.0.0\nactions: [{target: $.gone, remove: true}, {target: $.lost, remove: true}]",
    );
    let said = test(&scratch, &api, "--overlay fixes.yaml --overlay stale.yaml --set checks.invalidDataAccepted=false")
        .exits(0)
        .stdout;
    assert!(said.contains("matches nothing: $.gone") && said.contains("matches nothing: $.lost"), "{said}");
    assert_eq!(scratch.report()["documentIssues"][1]["location"], "stale.yaml#/actions/1");
    assert!(api.received().iter().any(|request| request.header("x-branch") == Some("north")));
    assert!(api.received().iter().all(|request| request.method != "DELETE"));
}
