//! The structure of each format, from one run whose API and document are full of markup.

use std::sync::LazyLock;

use quick_xml::Reader;
use quick_xml::events::Event;
use serde_json::json;

use super::*;

/// Every file of the run, by name.
static FILES: LazyLock<Vec<(String, String)>> = LazyLock::new(|| {
    let (scratch, api) = (scratch(), pets_that_stay(HOSTILE));
    let document = documents::PETS.replace("title: Pets", &format!("title: {}", json!(HOSTILE)));
    assert_ne!(document, documents::PETS);
    let more = format!("{SMALL} --set schedule.requestsBeforeStopping=300 {EVERY_FORMAT}");
    scratch.test(&document, &api.url(), &more).exits(1);
    let read = |name: String| (name.clone(), scratch.read(&format!("restest-out/{name}")));
    scratch.files_in("restest-out").into_iter().map(read).collect()
});

fn file(name: &str) -> &'static str {
    &FILES.iter().find(|(it, _)| it == name).unwrap().1
}

fn json_file(name: &str) -> Value {
    serde_json::from_str(file(name)).unwrap()
}

fn the_problem() -> Value {
    let report = json_file("report.json");
    assert_eq!(items(&report["problems"]).len(), 1, "{:#}", report["problems"]);
    report["problems"][0].clone()
}

#[test]
fn the_page_holds_the_problem_loads_nothing_and_has_no_foreign_markup() {
    let page = file("report.html");
    assert!(page.contains(&format!("id=\"p-{}\"", text(&the_problem()["id"]))));
    assert!(page.contains("&lt;script&gt;alert(1)") && page.contains("default-src 'none'"));
    assert_eq!((page.matches("<script").count(), page.matches("<img").count()), (1, 0));
    assert!(!page.contains(['\u{1b}', '\u{202e}']));
}

#[test]
fn junit_is_well_formed_and_fails_the_one_operation() {
    let mut reader = Reader::from_str(file("junit.xml"));
    let events = std::iter::from_fn(|| Some(reader.read_event().unwrap()).filter(|event| *event != Event::Eof));
    let is = |name: &'static str| move |event: &&Event| matches!(event, Event::Start(it) if it.name().0 == name);
    let events: Vec<_> = events.collect();
    let counts = ["testcase", "failure", "error", "skipped", "script"].map(|it| events.iter().filter(is(it)).count());
    assert_eq!(counts, [6, 1, 0, 0, 0]);
    assert!(file("junit.xml").contains(r#"tests="6" failures="1" errors="0""#));
    assert!(!file("junit.xml").contains(|it: char| it.is_control() && it != '\n'));
}

#[test]
fn sarif_points_at_the_line_of_the_operation() {
    let run = &json_file("report.sarif")["runs"][0];
    let result = &run["results"][0];
    assert_eq!(result["ruleId"], run["tool"]["driver"]["rules"][0]["id"]);
    assert_eq!(result["partialFingerprints"]["restestProblem/v1"], the_problem()["id"]);
    let line = 1 + documents::PETS.lines().position(|line| line.trim_start().starts_with("delete:")).unwrap();
    let place = json!({"artifactLocation": {"uri": "api.yaml"}, "region": {"startLine": line}});
    assert_eq!(result["locations"][0]["physicalLocation"], place);
}

#[test]
fn sarif_of_a_fetched_document_is_fit_for_code_scanning() {
    let api = Server::start(|request| match request.path.as_str() {
        "/my%20docs/api" => Reply::text(200, &documents::of(&["GET /a", "GET /b/{id}"])),
        _ => Reply::text(500, "broken"),
    });
    let scratch = scratch();
    let run = |more: &str| {
        let line = format!("run {}/my%20docs/api {SMALL} --set report.sarif=true {more}", api.url());
        scratch.run(&line.split_whitespace().collect::<Vec<_>>()).exits(1)
    };
    run("--only */a --out before");
    run("--baseline before/report.json");
    let (log, report) = (scratch.json("restest-out/report.sarif"), scratch.report());
    let [result] = items(&log["runs"][0]["results"]) else { panic!("{log}") };
    let new = items(&report["problems"]).iter().find(|problem| problem["known"] == false).unwrap();
    assert_eq!(result["partialFingerprints"]["primaryLocationLineHash"], format!("{}:1", text(&new["id"])));
    assert_eq!(result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], "my%20docs/api");
    assert!(text(&result["message"]["text"]).starts_with("GET /b/{{id}}: "), "{result}");
    assert_eq!(report["replies"]["byClass"], json!({"5xx": 60}));
}

#[test]
fn har_holds_the_exchange_of_the_problem() {
    let (archive, request) = (json_file("report.har"), the_problem()["interaction"]["request"].clone());
    let entry = items(&archive["log"]["entries"]).iter().find(|it| it["request"]["url"] == request["url"]).unwrap();
    assert_eq!((&entry["response"]["status"], text(&entry["response"]["content"]["text"])), (&json!(500), HOSTILE));
}

#[test]
fn markdown_keeps_foreign_text_inside_code() {
    let markdown = file("report.md");
    assert!(markdown.starts_with("## restest: Errors found: 1 error\n"), "{markdown}");
    let outside_code: String = markdown.split("````").step_by(2).collect();
    assert!(markdown.contains("<script>") && !outside_code.contains("<script>"), "{markdown}");
}

#[test]
fn wfc_refers_only_to_tests_and_endpoints_that_it_lists() {
    let report = json_file("report.wfc.json");
    let fault = &report["faults"]["foundFaults"][0];
    assert_eq!((&fault["testCaseId"], &report["totalTests"]), (&report["testCases"][0]["id"], &json!(1)));
    assert!(text(&fault["operationId"]).starts_with("DELETE:/pets/{"));
    assert!(items(&report["problemDetails"]["rest"]["endpointIds"]).contains(&fault["operationId"]));
    assert_eq!(fault["faultCategories"][0]["code"], 100);
}

#[test]
fn hurl_captures_the_identifier_that_the_last_step_uses() {
    let tests = file("problems.hurl");
    let last_request = tests.lines().rfind(|line| line.starts_with("DELETE ")).unwrap();
    let variable = last_request.split_once("/pets/{{").expect(tests).1.trim_end_matches('}');
    assert!(tests.contains(&format!("\n{variable}: jsonpath \"$")), "{tests}");
    assert!(tests.contains("\nPOST http") && tests.ends_with("[Asserts]\nstatus != 401\nstatus < 500\n"), "{tests}");
}

#[test]
fn no_hurl_step_gets_the_cookies_of_an_earlier_one() {
    let tests = file("problems.hurl");
    let steps = tests.matches("\nHTTP *\n").count();
    assert!(steps > 1 && tests.matches("\n\n#@cookie_storage_clear\n").count() == steps, "{tests}");
}

#[test]
fn hurl_asserts_the_rule_of_the_schema_that_a_reply_broke() {
    let of_a = |schema: Value| json!({"type": "object", "required": ["a"], "properties": {"a": schema}});
    let cases = [
        (of_a(json!({"type": "number"})), json!({"a": null}), r#""$['a']" not == null"#),
        (of_a(json!({"type": "boolean", "nullable": true})), json!({"a": "x"}), r#""$['a']" not isString"#),
        (of_a(json!({"enum": ["on"]})), json!({"a": "{{x}}"}), r#""$['a']" not == "\u{7b}{x}}""#),
        (of_a(json!({"maximum": 5})), json!({"a": 6}), r#""$['a']" not > 5"#),
        (of_a(json!({"maxLength": 1})), json!({"a": "xy"}), r#""$['a']" not matches "(?s)^.{1}.""#),
        (of_a(json!({"pattern": "^x$"})), json!({"a": "y"}), r#""$['a']" matches "^x$""#),
        (of_a(json!({})), json!({}), r#""$['a']" exists"#),
        (json!({"items": of_a(json!({}))}), json!([{"a": 1}, {}]), r#""$[?@ && !@['a']]" not exists"#),
        (json!({"additionalProperties": false}), json!({"b": 1}), r#""$['b']" not exists"#),
    ];
    let path = |(number, (schema, ..)): (usize, &(Value, Value, &str))| {
        let reply = json!({"description": "It", "content": {"application/json": {"schema": schema}}});
        (format!("/{number}"), json!({"get": {"responses": {"200": reply}}}))
    };
    let document = json!({"openapi": "3.0.3", "paths": cases.iter().enumerate().map(path).collect::<Value>()});
    let replies = cases.clone().map(|(_, reply, _)| reply);
    let api = Server::start(move |request| Reply::json(200, &replies[request.path[1..].parse::<usize>().unwrap()]));
    let scratch = scratch();
    scratch.test(&document.to_string(), &api.url(), &format!("{SMALL} --set report.hurl=true")).exits(0);
    let tests = scratch.read("restest-out/problems.hurl");
    for (number, (.., assert)) in cases.iter().enumerate() {
        let test = tests.split("\n# ").find(|test| test.contains(&format!("GET /{number}:"))).unwrap();
        assert!(test.contains("\nstatus == 200\n") && test.contains(&format!("\njsonpath {assert}\n")), "{test}");
    }
}
