use restest_fixtures::{Reply, Server};
use serde_json::json;

use crate::{inspected, scratch};

const ENTRY: &str = "openapi: 3.1.0\nservers: [{url: /v3}]\npaths: {/a: {$ref: parts/a.yaml}}";
const PATH_ITEM: &str = "get: {parameters: [{name: q, in: query, required: true, schema: {$ref: q.json}}]}";
const SCHEMA: &str = r#"{"const": "found"}"#;

#[test]
fn references_lead_through_files() {
    let scratch = scratch();
    scratch.write("api/main.yaml", ENTRY).write("api/parts/a.yaml", PATH_ITEM).write("api/parts/q.json", SCHEMA);
    let listing = inspected(&scratch, "api/main.yaml");
    assert_eq!(listing["operations"][0]["sample"]["url"], "http://localhost/v3/a?q=found");
    assert_eq!(listing["documentIssues"], json!([]));
}

#[test]
fn references_and_a_relative_server_follow_the_documents_address() {
    let host = Server::start(|request| match request.path.as_str() {
        "/docs/main.yaml" => Reply::text(200, ENTRY),
        "/docs/parts/a.yaml" => Reply::text(200, PATH_ITEM),
        "/docs/parts/q.json" => Reply::text(200, SCHEMA),
        _ => Reply::status(404),
    });
    let listing = inspected(&scratch(), &format!("{}/docs/main.yaml", host.url()));
    assert_eq!(listing["operations"][0]["sample"]["url"], format!("{}/v3/a?q=found", host.url()));
}

#[test]
fn a_fetched_document_reaches_neither_local_files_nor_other_servers() {
    let (scratch, other) = (scratch(), Server::start(|_| Reply::text(200, "get: {}")));
    let local = format!("file://{}", scratch.write("a.yaml", "get: {}").path("a.yaml").display());
    let document = json!({"paths": {"/a": {"$ref": local}, "/b": {"$ref": other.url()}}});
    let host = Server::start(move |_| Reply::json(200, &document));
    let listing = inspected(&scratch, &host.url());
    assert_eq!((&listing["operations"], other.count()), (&json!([]), 0));
    assert_eq!(listing["documentIssues"].as_array().unwrap().len(), 2);
}

#[test]
fn a_file_refers_to_an_address_only_when_the_setting_allows_it() {
    let (scratch, host) = (scratch(), Server::start(|_| Reply::text(200, "get: {}")));
    scratch.write("a.json", json!({"paths": {"/a": {"$ref": host.url()}}}).to_string());
    assert_eq!((&inspected(&scratch, "a.json")["operations"], host.count()), (&json!([]), 0));
    let refused = scratch.run(&["run", "a.json", "--url", &host.url()]).exits(3);
    assert!(refused.stderr.contains("document.fetchReferences"), "{}", refused.stderr);
    let allowed = scratch.run(&["inspect", "a.json", "--set", "document.fetchReferences=true"]).exits(0);
    assert!(allowed.stdout.contains("GET /a"), "{}", allowed.stdout);
}

#[test]
fn a_document_that_cannot_be_used_gets_one_sentence_and_code_3() {
    let aliases = format!("a: &a [{}]\nb: [{}]", "1,".repeat(2000), "*a,".repeat(2000));
    let table = [
        ("<html><body>Sign in</body></html>".to_owned(), "login page"),
        ("openapi: 3.0.0\npaths: {".to_owned(), "not valid YAML"),
        ("[".repeat(20_000), "nested"),
        (aliases, "aliases"),
        (" ".repeat(30_001), "too long"),
    ];
    for (text, expected) in table {
        let finished =
            scratch().write("bad", text).run(&["inspect", "bad", "--set", "document.mostBytesRead=30000"]).exits(3);
        assert!(finished.stderr.contains(expected) && finished.stderr.lines().count() == 1, "{}", finished.stderr);
    }
}
