use restest_case::TestCase;
use restest_openapi::Location::{Path, Query};
use restest_openapi::from_text;
use restest_wire::encode;
use serde_json::json;

use crate::{BASE, api, api_with_parameter, request, with_parameter};

#[test]
fn paths_are_added_to_the_base_as_written() {
    let table = [
        ("/", "http://h/api/?p=1"),
        ("x/", "http://h/api/x/?p=1"),
        ("/a b/é%2F", "http://h/api/a%20b/%C3%A9%2F?p=1"),
        ("/#Action=List", "http://h/api/?p=1"),
        ("/a?list&kind=all#more", "http://h/api/a?list&kind=all&p=1"),
        ("/a{?p}", "http://h/api/a?p=1"),
    ];
    for (path, expected) in table {
        assert_eq!(request(&api(path, json!({})), &with_parameter(Query, json!(1))).url, expected);
    }
}

#[test]
fn an_operations_own_server_changes_the_directory_but_never_the_machine() {
    let api = api("/a", json!({"servers": [{"url": "https://elsewhere.example/v2"}]}));
    assert_eq!(request(&api, &TestCase::default()).url, "http://h/v2/a");
}

#[test]
fn a_path_value_that_would_leave_its_segment_is_refused() {
    let api = api_with_parameter(Path, json!({}));
    for value in
        [json!(""), json!([]), json!("."), json!(".."), json!("/"), json!("../b"), json!("..;"), json!("..\\b")]
    {
        assert!(encode(&api, BASE, &with_parameter(Path, value.clone())).is_err(), "{value}");
    }
    assert!(encode(&api, BASE, &TestCase::default()).is_err());
    assert!(
        encode(&api_with_parameter(Path, json!({"style": "label"})), BASE, &with_parameter(Path, json!("."))).is_err()
    );
    assert!(encode(&api, BASE, &with_parameter(Path, json!("..."))).is_ok());
}

#[test]
fn a_path_value_that_spells_another_operation_is_refused() {
    let api = from_text(
        "
paths:
  /users/{p}: {delete: {}}
  /users/all: {delete: {}}
  /users/{p}:purge: {delete: {}}
  /users/{p}.json: {delete: {}}
  /users/me: {get: {}}
  /users/{other}: {delete: {}}
  /teams/mine: {delete: {}}",
    )
    .unwrap();
    let is_sent = |value| encode(&api, BASE, &with_parameter(Path, json!(value))).is_ok();
    assert_eq!(
        ["all", "ALL", "1.json", "me", "mine", "1:purge", "1"].map(is_sent),
        [false, false, false, true, true, true, true]
    );
}

#[test]
fn an_address_that_no_client_would_send_is_refused() {
    let case = with_parameter(Query, json!("x".repeat(70_000)));
    assert!(encode(&api_with_parameter(Query, json!({})), BASE, &case).is_err());
}

#[test]
fn a_write_without_a_body_says_so_and_accepts_what_successes_offer() {
    let content = |media_type: &str| json!({"content": {media_type: {}}});
    let responses =
        json!({"200": content("text/csv"), "201": content("application/json"), "400": content("text/html")});
    let sent = request(&api("/a", json!({"responses": responses})), &TestCase::default());
    assert_eq!(sent.headers["content-length"], "0");
    assert_eq!(sent.headers["accept"], "application/json, text/csv");
}
