use restest_case::{Place, TestCase};
use restest_openapi::Location::{Header, Query};
use restest_openapi::from_text;
use restest_wire::breaks_the_document;
use serde_json::{Value, json};

use crate::{api_with_body, api_with_parameter, with_body, with_bytes, with_parameter};

const JSON: &str = "application/json";
const FORM: &str = "application/x-www-form-urlencoded";

fn query_breaks(schema: &Value, required: bool, case: &TestCase) -> bool {
    let api = api_with_parameter(Query, json!({"schema": schema, "required": required}));
    breaks_the_document(&api, case, &Place::parameter(Query, "p"))
}

fn body_breaks(declared: &str, schema: &Value, case: &TestCase) -> bool {
    breaks_the_document(&api_with_body(declared, json!({"schema": schema})), case, &Place::in_body(""))
}

#[test]
fn a_parameter_is_judged_as_the_text_that_is_sent() {
    let (text, number) = (json!({"type": "string"}), json!({"type": "integer", "format": "int32", "minimum": 1}));
    let numbers = json!({"type": "array", "items": number, "maxItems": 2});
    let filter = json!({"type": "object", "properties": {"n": number}, "additionalProperties": false});
    let table = [
        (&text, json!(null), false),
        (&text, json!(5), false),
        (&text, json!(["a", "b"]), false),
        (&text, json!({"a": 1}), false),
        (&number, json!("4"), false),
        (&number, json!("+04"), false),
        (&number, json!([7]), false),
        (&number, json!([]), false),
        (&number, json!(""), false),
        (&number, json!(0), true),
        (&number, json!("four"), true),
        (&number, json!(1.5), true),
        (&number, json!(null), true),
        (&number, json!(1u64 << 31), true),
        (&numbers, json!(3), false),
        (&numbers, json!("3,4"), false),
        (&numbers, json!(["3"]), false),
        (&numbers, json!(["x"]), true),
        (&numbers, json!([1, 2, 3]), true),
        (&filter, json!({"n": "3"}), false),
        (&filter, json!({"other": 1}), false),
        (&filter, json!("text"), false),
        (&filter, json!({"n": "x"}), true),
        (&json!({"type": "boolean"}), json!(1), false),
        (&json!({"type": "boolean"}), json!("maybe"), true),
        (&json!({"enum": ["1", "2"]}), json!(1), false),
        (&json!({"enum": ["1", "2"]}), json!(3), true),
        (&json!({"anyOf": [number, {"type": "boolean"}]}), json!("false"), false),
        (&json!({"type": "string", "format": "password"}), json!("x"), false),
        (&json!({"type": "string", "format": "date"}), json!("2026-02-30"), true),
    ];
    for (schema, value, expected) in table {
        assert_eq!(
            query_breaks(schema, false, &with_parameter(Query, value.clone())),
            expected,
            "{value} against {schema}"
        );
    }
}

#[test]
fn a_missing_parameter_counts_when_it_would_have_left_a_trace() {
    let (text, nothing) = (json!({"type": "string"}), TestCase::default());
    assert!(query_breaks(&text, true, &nothing) && query_breaks(&text, true, &with_parameter(Header, json!("moved"))));
    assert!(query_breaks(&json!({"type": "array", "minItems": 1}), true, &nothing));
    assert!(!query_breaks(&text, false, &nothing) && !query_breaks(&json!({"type": "array"}), true, &nothing));
}

#[test]
fn a_parameter_that_a_key_fills_is_never_broken() {
    let api = from_text(
        "
paths: {/a: {get: {parameters: [{name: p, in: query, required: true}]}}}
components: {securitySchemes: {key: {type: apiKey, in: query, name: p}}}",
    );
    assert!(!breaks_the_document(&api.unwrap(), &TestCase::default(), &Place::parameter(Query, "p")));
}

#[test]
fn only_json_keeps_the_types_of_a_body() {
    let schema = json!({"type": "object", "required": ["name", "tags"], "properties": {
        "name": {"type": "string"}, "age": {"type": "integer"}, "tags": {"type": "array"},
    }});
    let table = [
        (json!({"name": "a", "tags": []}), [false, false]),
        (json!({"name": false, "tags": []}), [true, false]),
        (json!({"name": "a", "age": "3", "tags": 1}), [true, false]),
        (json!({"name": "a", "age": null}), [true, false]),
        (json!([1]), [true, false]),
        (json!({"name": "a", "age": "old", "tags": []}), [true, true]),
        (json!({"tags": [1]}), [true, true]),
    ];
    for (value, [as_json, as_text]) in table {
        for (media_type, expected) in
            [(JSON, as_json), (FORM, as_text), ("multipart/form-data", as_text), ("text/xml", as_text)]
        {
            assert_eq!(
                body_breaks(media_type, &schema, &with_body(media_type, value.clone())),
                expected,
                "{value} as {media_type}"
            );
        }
    }
    assert!(!body_breaks("text/plain", &json!({"type": "string"}), &with_body("text/plain", json!(false))));
}

#[test]
fn raw_bytes_and_other_media_types() {
    let object = json!({"type": "object"});
    let table = [
        (JSON, TestCase::default(), true),
        (JSON, with_bytes(JSON, ""), true),
        (JSON, with_bytes(JSON, "{"), true),
        (JSON, with_bytes(JSON, "{}"), false),
        (JSON, with_body("text/plain", json!({})), true),
        (JSON, with_body("Application/JSON; charset=utf-8", json!({})), false),
        ("application/merge-patch+json", with_body(JSON, json!({})), false),
        ("*/*", with_body("text/plain", json!({})), false),
        (FORM, TestCase::default(), false),
    ];
    for (declared, case, expected) in table {
        assert_eq!(body_breaks(declared, &object, &case), expected, "{:?} for {declared}", case.body);
    }
}
