use restest_wire::encode;
use serde_json::{Value, json};

use crate::{BASE, api_with_body, request, with_body, with_bytes};

const FORM: &str = "application/x-www-form-urlencoded";
const MULTIPART: &str = "multipart/form-data";

fn body(media_type: &str, content: Value, value: Value) -> String {
    let sent = request(&api_with_body(media_type, content), &with_body(media_type, value));
    String::from_utf8_lossy(&sent.body.unwrap()).into_owned()
}

#[test]
fn each_media_type_has_its_spelling() {
    let table = [
        ("application/json", json!(null), "null"),
        ("application/json-patch+json", json!([{"op": "remove"}]), r#"[{"op":"remove"}]"#),
        ("text/plain", json!("a \"b\""), "a \"b\""),
        ("text/plain", json!({"a": 1}), r#"{"a":1}"#),
        ("application/octet-stream", json!("bytes"), "bytes"),
        ("application/x-ndjson", json!([1, {"a": 2}]), "1\n{\"a\":2}\n"),
        (FORM, json!({"a": "b c", "l": [1, 2], "o": {"k": 1}, "n": null}), "a=b%20c&l=1&l=2&o=%7B%22k%22%3A1%7D"),
        ("application/xml", json!("<a/>"), "<a/>"),
    ];
    for (media_type, value, expected) in table {
        assert_eq!(body(media_type, json!({}), value), expected);
    }
}

#[test]
fn form_fields_follow_their_encoding() {
    let content = json!({"encoding": {"l": {"explode": false}, "o": {"style": "deepObject"}}});
    assert_eq!(body(FORM, content, json!({"l": [1, 2], "o": {"k": 1}})), "l=1,2&o%5Bk%5D=1");
}

#[test]
fn given_bytes_and_undeclared_media_types_go_out_as_they_are() {
    let api = api_with_body("application/json", json!({}));
    assert_eq!(request(&api, &with_bytes("application/json", "{")).body.unwrap(), "{");
    let relabelled = request(&api, &with_body("text/plain", json!({"a": 1})));
    assert_eq!(relabelled.headers["content-type"], "text/plain");
    assert_eq!(relabelled.body.unwrap(), r#"{"a":1}"#);
}

#[test]
fn multipart_has_a_part_for_each_field_and_item() {
    let content = json!({"schema": {"properties": {"notes": {"items": {"format": "binary"}}}}});
    let value = json!({"a\"\n": 1, "meta": {"k": 1}, "notes": ["text"], "tags": ["x", "y"]});
    let parts = [
        "name=\"a%22%0A\"\r\n\r\n1",
        "name=\"meta\"\r\nContent-Type: application/json\r\n\r\n{\"k\":1}",
        "name=\"notes\"; filename=\"sample.txt\"\r\nContent-Type: application/octet-stream\r\n\r\ntext",
        "name=\"tags\"\r\n\r\nx",
        "name=\"tags\"\r\n\r\ny",
    ];
    let expected =
        parts.map(|part| format!("--restest-boundary-00000000\r\nContent-Disposition: form-data; {part}\r\n"));
    assert_eq!(body(MULTIPART, content, value), expected.concat() + "--restest-boundary-00000000--\r\n");
}

#[test]
fn the_boundary_is_in_no_part() {
    let sent =
        request(&api_with_body(MULTIPART, json!({})), &with_body(MULTIPART, json!("--restest-boundary-00000000")));
    assert_eq!(sent.headers["content-type"], "multipart/form-data; boundary=restest-boundary-00000001");
}

#[test]
fn an_upload_is_a_real_file_of_the_declared_type() {
    let file = json!({"type": "string", "format": "binary"});
    let content = json!({
        "schema": {"properties": {"scan": file, "avatar": file, "short": {"format": "binary", "maxLength": 2}}},
        "encoding": {"scan": {"contentType": "image/tiff, application/pdf"}, "short": {"contentType": "image/png"}},
    });
    let sent = body(MULTIPART, content, json!({"scan": "x", "avatar": "x", "short": "abc"}));
    assert!(sent.contains("sample.pdf\"\r\nContent-Type: application/pdf\r\n\r\n%PDF-"), "{sent}");
    assert!(sent.contains("sample.png\"\r\nContent-Type: image/png\r\n\r\n\u{fffd}PNG"), "{sent}");
    assert!(sent.contains("image/png\r\n\r\nabc\r\n"), "{sent}");
    assert!(body("image/gif", json!({"schema": file}), json!("x")).starts_with("GIF89a"));
}

#[test]
fn xml_follows_its_hints() {
    let content = json!({"schema": {"xml": {"name": "pet", "prefix": "z", "namespace": "urn:z"}, "properties": {
        "id": {"xml": {"attribute": true}},
        "tags": {"xml": {"wrapped": true}, "items": {"xml": {"name": "tag"}}},
    }}});
    let sent = body(
        "application/xml",
        content,
        json!({"name": "a<b", "id": "\"", "tags": [1, 2], "urls": [3, 4], "gone": null}),
    );
    let expected = r#"<z:pet xmlns:z="urn:z" id="&quot;"><name>a&lt;b</name><tags><tag>1</tag><tag>2</tag></tags>"#;
    assert_eq!(
        sent,
        format!(r#"<?xml version="1.0" encoding="UTF-8"?>{expected}<urls>3</urls><urls>4</urls></z:pet>"#)
    );
}

#[test]
fn what_xml_cannot_hold_is_refused() {
    for value in [json!({"a": "\u{0}"}), json!({"a b": 1})] {
        assert!(encode(&api_with_body("text/xml", json!({})), BASE, &with_body("text/xml", value)).is_err());
    }
}
