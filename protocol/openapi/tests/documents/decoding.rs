use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use restest_openapi::{DecodeError, decode, from_text};
use serde_json::{Value, json};

fn decoded(text: &str) -> Value {
    decode(text.as_bytes()).unwrap()
}

#[test]
fn yaml_scalars_are_those_of_json() {
    let value = decoded("200: 2020-01-01\n1.10: [NO, on, 007, ~, !thing 5]");
    assert_eq!(value, json!({"200": "2020-01-01", "1.10": ["NO", "on", "007", null, 5]}));
}

#[test]
fn merge_keys_are_applied_and_the_last_repeated_key_counts() {
    let value = decoded("a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {x: 0, x: 3, <<: [*a, *b]}");
    assert_eq!(value["c"], json!({"x": 3, "y": 1, "z": 2}));
    let api = from_text(r#"{"paths": {"/a": {"get": {}, "get": {"operationId": "last"}}}}"#).unwrap();
    assert_eq!((api.operations[0].name.as_str(), crate::locations(&api)), ("last", vec!["document#/paths/~1a/get"]));
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let utf16 = |bytes: fn(u16) -> [u8; 2]| "\u{feff}a:\r\n  b: é".encode_utf16().flat_map(bytes).collect::<Vec<u8>>();
    let texts = [
        "\u{feff}{\"a\": {\"b\": \"é\"}}",
        "---\na:\n\tb: é\n---\n",
        "{a: {\"b\": \"é\",},}",
        "```yaml\na:\n  b: é\n```\n",
        "// note: pasted\n{\"a\": {\n  // more\n  \"b\": \"é\"}}",
        "a:\n\u{a0}\u{a0}b:\u{a0}é",
    ];
    for bytes in texts.map(Vec::from).into_iter().chain([utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)]) {
        assert_eq!(decode(&bytes), Ok(json!({"a": {"b": "é"}})), "{bytes:?}");
    }
    assert_eq!(decode(b"title: caf\xe9"), Ok(json!({"title": "caf\u{fffd}"})));
}

#[test]
fn stray_characters_in_a_text_do_not_cost_the_file() {
    assert_eq!(decoded("a: x\u{8f}y\nb: \"\\ud83d\\ude00 \\\\ud83d\""), json!({"a": "x y", "b": "😀 \\ud83d"}));
    assert_eq!(decoded("a: |\n  \tx\n  y\n"), json!({"a": "x\ny\n"}));
    assert_eq!(decoded(r#"{"a": "\ud83d"}"#), json!({"a": "\u{fffd}"}));
}

#[test]
fn unmatched_brackets_and_huge_numbers_do_not_cost_the_file() {
    assert_eq!(decoded(&"- from [0, 1)\n".repeat(3000)).as_array().unwrap().len(), 3000);
    assert_eq!(decoded(r#"{"maximum": 1.79769313486232E+308, "a": 1}"#)["a"], 1);
}

#[test]
fn input_past_a_limit_is_refused() {
    let bomb: String = (1..30).map(|level| format!("l{level}: &l{level} [*l{0}, *l{0}]\n", level - 1)).collect();
    let flat = format!("a: &a [{}]\nb: [{}]", "1,".repeat(2000), "*a,".repeat(2000));
    let long = format!("a: &a {}\nb: [{}]", "x".repeat(50_000), "*a,".repeat(2000));
    for text in [format!("l0: &l0 x\n{bomb}"), flat, long] {
        assert_eq!(decode(text.as_bytes()), Err(DecodeError::TooManyAliases));
    }
    for text in ["[".repeat(100_000), format!("a: {}", "[".repeat(100_000)), "- ".repeat(200), "a: &a [*a]".to_owned()]
    {
        assert_eq!(decode(text.as_bytes()), Err(DecodeError::TooDeep), "{}", &text[..10]);
    }
}

#[test]
fn what_is_no_api_document_is_named() {
    let table = [
        ("", "is empty"),
        ("<!doctype html>\n<a href=\"x\">b: c: d</a>", "login page"),
        ("<html></html>", "login page"),
        ("name: x", "no `openapi`"),
        ("asyncapi: 2.0.0", "AsyncAPI"),
        ("openapi: 3.0.0\npaths: [\n", "line 3"),
        ("{\"openapi\": ", "not valid JSON"),
        ("openapi: 3.0.0\n---\nopenapi: 3.0.0", "several"),
    ];
    for (text, expected) in table {
        let message = from_text(text).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

fn values() -> impl Strategy<Value = Value> {
    let scalars = prop_oneof![
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        ".{0,8}".prop_map(Value::from)
    ];
    scalars.prop_recursive(3, 16, 4, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            prop::collection::vec(("[a-z0-9]{1,3}", inner), 0..4).prop_map(Value::from_iter),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn json_and_yaml_read_back(value in values()) {
        let value = json!({"root": value});
        prop_assert_eq!(&decoded(&value.to_string()), &value);
        prop_assert_eq!(&decoded(&serde_yaml::to_string(&value).unwrap()), &value);
    }
}

#[test]
fn what_is_declared_a_text_keeps_its_spelling() {
    let value = decoded(
        "a: &a {type: string, enum: [1.1, 1.10, +4930, 0x1F, True, ~, !t 1e3], default: 12345678901234567890123}
b: {<<: *a, maxLength: 30}
c: {schema: {type: [string, 'null']}, required: true, examples: {one: {value: 2.50}}}
d: {type: number, enum: [2.50], variables: {version: {default: 3.20}}}",
    );
    assert_eq!(value["b"]["enum"], json!(["1.1", "1.10", "+4930", "0x1F", "True", null, "1e3"]));
    assert_eq!((&value["b"]["default"], &value["b"]["maxLength"]), (&json!("12345678901234567890123"), &json!(30)));
    assert_eq!((&value["c"]["examples"]["one"]["value"], &value["c"]["required"]), (&json!("2.50"), &json!(true)));
    assert_eq!(value["d"], json!({"type": "number", "enum": [2.5], "variables": {"version": {"default": "3.20"}}}));
}

#[test]
fn another_encoding_is_refused_unless_only_prose_suffers() {
    assert_eq!(decode(b"a: {description: Z\xfcrich, b: 1}").unwrap()["a"]["b"], 1);
    for bytes in [&b"enum: [Z\xfcrich]"[..], b"gr\xf6\xdfe: 1", b"a\0:\0 \x001\0"] {
        assert_eq!(decode(bytes), Err(DecodeError::NotUtf8));
    }
}
