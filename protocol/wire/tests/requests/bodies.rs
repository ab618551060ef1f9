use restest_wire::{encode, stream_records};
use serde_json::{Value, json};

use crate::{BASE, api_with_body, request, with_body, with_bytes};

const FORM: &str = "application/x-www-form-urlencoded";
const MULTIPART: &str = "multipart/form-data";

fn body(media_type: &str, content: Value, value: Value) -> String {
    let (api, case) = (api_with_body(media_type, content), with_body(media_type, value));
    let sent = request(&api, &case);
    let excerpt = restest_openapi::from_text(&api.excerpt(&[case.operation])).unwrap();
    assert_eq!(request(&excerpt, &case).body, sent.body, "a replay sends the same");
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

/// With short boundaries and bare line feeds.
fn parts(media_type: &str, content: Value, value: Value) -> String {
    let sent = body(media_type, content, value).replace("\r\n", "\n").replace("restest-boundary-0000000", "");
    sent.replace("Content-Disposition: form-data; ", "").replace("Content-Type: ", "")
}

#[test]
fn a_part_with_a_schema_of_no_type_is_a_file() {
    let content = json!({"schema": {"properties": {"a": {}, "b": {"items": {}}, "c": {"enum": ["z"]}}}});
    let file = "filename=\"sample.txt\"\napplication/octet-stream";
    assert_eq!(
        parts(MULTIPART, content, json!({"a": "x", "b": ["y"], "c": "z"})),
        format!("--0\nname=\"a\"; {file}\n\nx\n--0\nname=\"b\"; {file}\n\ny\n--0\nname=\"c\"\n\nz\n--0--\n")
    );
}

#[test]
fn a_style_makes_parts_as_it_makes_pairs_and_escapes_nothing() {
    let content = json!({"encoding": {
        "d": {"style": "deepObject", "contentType": "application/json"},
        "p": {"style": "pipeDelimited"},
        "j": {"explode": true, "contentType": "application/json"},
    }});
    assert_eq!(
        parts(MULTIPART, content, json!({"d": {"k": "a b"}, "p": [1, 2], "j": [3]})),
        "--0\nname=\"d[k]\"\n\na b\n--0\nname=\"p\"\n\n1|2\n--0\nname=\"j\"\napplication/json\n\n[3]\n--0--\n"
    );
}

#[test]
fn parts_by_position_have_no_names_and_may_nest() {
    let content = json!({
        "prefixEncoding": [
            {"contentType": "application/xml", "headers": {"Content-ID": {"schema": {"const": "<top>"}}}},
            {"contentType": "multipart/alternative", "itemEncoding": {"contentType": "text/html"}},
        ],
        "itemEncoding": {"contentType": "text/css"},
    });
    let expected = [
        "--1\napplication/xml\nContent-ID: <top>\n\n<?xml version=\"1.0\" encoding=\"UTF-8\"?><root><a>1</a></root>\n",
        "--1\nmultipart/alternative; boundary=0\n\n--0\ntext/html\n\nhi\n--0--\n\n",
        "--1\ntext/css\n\np\n--1--\n",
    ];
    assert_eq!(parts("multipart/related", content, json!([{"a": 1}, ["hi"], "p"])), expected.concat());
    assert_eq!(
        parts(MULTIPART, json!({}), json!([{"b": 1}, {"a": 2}])),
        "--0\nname=\"b\"\n\n1\n--0\nname=\"a\"\n\n2\n--0--\n"
    );
}

#[test]
fn xml_has_every_type_of_node() {
    let node = |kind: &str| json!({"xml": {"nodeType": kind}});
    let content = json!({"schema": {"required": ["due"], "properties": {
        "words": node("text"),
        "code": node("cdata"),
        "shared": {"xml": {"nodeType": "none"}, "properties": {"id": node("attribute")}},
        "due": {"type": ["string", "null"]},
    }}});
    let sent =
        body("text/xml", content, json!({"words": "a&b", "code": "]]>", "shared": {"id": 1, "n": 2}, "due": null}));
    assert!(sent.contains(r#"<root id="1">a&amp;b<![CDATA[]]]]><![CDATA[>]]><n>2</n><due xsi:nil="true" "#), "{sent}");
}

#[test]
fn a_stream_reads_back_without_its_unfinished_record() {
    let records = json!([{"event": "tick", "retry": 5, "data": "two\n lines"}, {"data": ""}]);
    for media_type in ["text/event-stream", "application/jsonl", "application/geo+json-seq"] {
        let sent = body(media_type, json!({}), records.clone()) + "12";
        assert_eq!(json!(stream_records(media_type, sent.as_bytes(), false)), records, "{media_type}");
    }
    let loose = b": hello\r\n\r\nevent: lonely\r\rdata:1\r\nother: 2\r\nretry: soon\r\n\r\ndata: open\n";
    assert_eq!(stream_records("text/event-stream", loose, true), [json!({"data": "1"})]);
}
