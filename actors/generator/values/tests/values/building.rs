use std::sync::Arc;

use rand::RngExt;
use restest_run::Pcg;
use restest_schema::Direction;
use restest_values::{Guide, Slot, Unbuildable, Values};
use serde_json::{Value, json};

use crate::support::{body_slot, rng, run_of};

/// Sixty values, each of which the validator has accepted.
fn samples(schema: Value, settings: &[(&str, &str)]) -> Vec<Value> {
    let run = Arc::new(run_of(schema.clone(), json!([]), settings));
    let (values, slot) = (Values::new(Arc::clone(&run)), body_slot(&run));
    let sample = |seed| {
        let value = values.invent(&slot, &mut rng(seed)).unwrap_or_else(|error| panic!("{schema}: {error}"));
        assert_eq!(run.api.schemas.is_valid(slot.schema, &value, Direction::Request), Ok(true), "{schema}: {value}");
        value
    };
    (0..60).map(sample).collect()
}

fn refusal(schema: Value) -> Unbuildable {
    let run = Arc::new(run_of(schema, json!([]), &[]));
    Values::new(Arc::clone(&run)).invent(&body_slot(&run), &mut rng(1)).unwrap_err()
}

#[test]
fn texts_meet_pattern_and_length_together() {
    let patterns = [
        (r"^[a-z]$", 0, 10),
        (r"^([a-z]+-)*[a-z]+$", 30, 32),
        (r"^(ab|cde)+$", 11, 11),
        (r"^\d+\w$", 2, 3),
        (r"^[\w-.]{3,}@x\/$", 0, 9),
        (r"[0-9]{2}", 12, 20),
        (r"^(?=.*[A-Z])(?=.*\d)(?=.*[^A-Za-z0-9]).{8,}$", 0, 40),
        (r"^(?!aws:)[\p{L}\p{Z}\p{N}_.:/=+\-@]*$", 1, 128),
        (r"^[\u4e00-\u9fa5]{2}$", 0, 9),
        (r"^(a*)*b{0,2000}$", 5, 6),
    ];
    for (pattern, least, most) in patterns {
        samples(json!({"type": "string", "pattern": pattern, "minLength": least, "maxLength": most}), &[]);
    }
}

#[test]
fn formats_are_kept_also_under_limits_of_length() {
    let formats = "date date-time time duration email idn-email hostname ipv4 ipv6 uri uri-reference iri uuid uri-template \
        json-pointer relative-json-pointer regex byte";
    for format in formats.split(' ') {
        samples(json!({"type": "string", "format": format}), &[]);
    }
    for limits in [(0, 14), (50, 60)] {
        let emails =
            samples(json!({"type": "string", "format": "email", "minLength": limits.0, "maxLength": limits.1}), &[]);
        assert!(emails.iter().all(|email| email.as_str().unwrap().ends_with("@example.com")));
    }
}

#[test]
fn formats_that_the_validator_does_not_know_are_kept_too() {
    for (format, first) in [("sf-binary", ":"), ("sf-boolean", "?"), ("sf-string", "\""), ("uint8", "123456789")] {
        for text in samples(json!({"type": "string", "format": format}), &[]) {
            assert!(text.as_str().unwrap().starts_with(|start| first.contains(start)), "{format}: {text}");
        }
    }
}

#[test]
fn numbers_keep_to_bounds_steps_and_widths() {
    for schema in [
        json!({"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 0.001}),
        json!({"type": "number", "multipleOf": 0.01, "minimum": 0.07, "maximum": 0.29}),
        json!({"type": "integer", "multipleOf": 2.5, "exclusiveMinimum": 5}),
        json!({"type": "integer", "maximum": -5000}),
        json!({"type": "integer", "format": "int32", "minimum": 2_147_483_640}),
        json!({"type": "integer", "minimum": i64::MAX - 1, "maximum": i64::MAX}),
        json!({"type": "number", "minimum": -1.797e308, "maximum": 1.797e308}),
    ] {
        samples(schema, &[]);
    }
    let settings = [("generation.lowestNumber", "500"), ("generation.roomAboveIt", "3")];
    assert!(
        samples(json!({"type": "integer"}), &settings).iter().all(|it| (500..=503).contains(&it.as_i64().unwrap()))
    );
}

#[test]
fn compositions_lists_and_maps_validate() {
    let text = json!({"type": "string"});
    for schema in [
        json!({"allOf": [{"required": ["a"]}, {"properties": {"a": {"type": "integer", "minimum": 2000}}}]}),
        json!({"properties": {"a": text, "b": text}, "oneOf": [{"required": ["a"]}, {"required": ["b"]}]}),
        json!({"oneOf": [{"type": "integer"}, {"type": "number"}]}),
        json!({"type": "integer", "not": {"multipleOf": 7}}),
        json!({"not": {"type": "string"}}),
        json!({"properties": {"k": {"enum": [1, 2]}}, "required": ["k"], "if": {"properties": {"k": {"const": 1}}}, "then": {"required": ["x"]}}),
        json!({"properties": {"a": text, "b": text, "c": text}, "dependentRequired": {"b": ["c"], "a": ["b"]}}),
        json!({"type": "array", "prefixItems": [text, {"type": "boolean"}], "items": false}),
        json!({"type": "array", "items": {"enum": [1, 2, 3, 4, 5]}, "minItems": 5, "uniqueItems": true}),
        json!({"type": "array", "items": {"type": "integer"}, "contains": {"const": 777}}),
        json!({"type": "object", "patternProperties": {"^x-[a-z]+$": text}, "additionalProperties": false, "minProperties": 3}),
        json!({"type": "object", "propertyNames": {"pattern": "^[A-Z]{3}$"}, "additionalProperties": {"type": "integer"}}),
        json!({"properties": {"a": text, "b": text, "c": text}, "minProperties": 2, "maxProperties": 2}),
        json!({"type": "null"}),
    ] {
        samples(schema, &[]);
    }
}

fn random_schema(depth: usize, rng: &mut Pcg) -> Value {
    let (low, span) = (rng.random_range(0..12), rng.random_range(2..20));
    match rng.random_range(0..if depth == 0 { 5 } else { 9 }) {
        0 => json!({"type": "string", "minLength": low, "maxLength": low + span}),
        1 => json!({"type": "string", "pattern": "^[a-f]+(-[0-9]+)?$", "minLength": low, "maxLength": low + span}),
        2 => json!({"type": "integer", "exclusiveMinimum": low - 6, "maximum": low - 6 + span, "multipleOf": 2}),
        3 => json!({"type": ["number", "null"], "minimum": f64::from(low) / 7.0, "exclusiveMaximum": low + span}),
        4 => json!({"enum": ["a", low, null]}),
        5 => json!({"type": "array", "items": random_schema(depth - 1, rng), "minItems": low % 3}),
        6 => json!({"anyOf": [random_schema(depth - 1, rng), random_schema(depth - 1, rng)]}),
        7 => json!({"type": "object", "additionalProperties": random_schema(depth - 1, rng)}),
        _ => json!({"type": "object", "required": ["a"], "additionalProperties": false,
            "properties": {"a": random_schema(depth - 1, rng), "b": random_schema(depth - 1, rng)}}),
    }
}

#[test]
fn values_of_random_schemas_validate() {
    for seed in 0..150 {
        samples(random_schema(3, &mut rng(seed)), &[]);
    }
}

#[test]
fn requests_carry_only_declared_writable_properties() {
    let properties = json!({"id": {"type": "integer", "readOnly": true}, "name": {"type": "string"}, "_links": {}});
    for value in samples(json!({"required": ["id", "name"], "properties": properties}), &[]) {
        assert_eq!(value.as_object().unwrap().keys().collect::<Vec<_>>(), ["name"]);
    }
}

#[test]
fn a_schema_that_holds_itself_gives_small_values() {
    let itself = json!({"$ref": "#/components/schemas/Body"});
    let properties: serde_json::Map<_, _> = (0..40).map(|index| (format!("p{index}"), itself.clone())).collect();
    assert!(
        samples(json!({"type": "object", "properties": properties}), &[]).iter().all(|it| it.to_string().len() < 3_000)
    );
    assert!(matches!(refusal(json!({"required": ["a"], "properties": {"a": itself}})), Unbuildable::TooDeep(_)));
}

#[test]
fn demands_past_the_settings_are_declined() {
    assert_eq!(refusal(json!({"type": "string", "minLength": 10_001})), Unbuildable::TooLong("body".into()));
    assert_eq!(refusal(json!({"type": "array", "minItems": 101})), Unbuildable::TooManyItems("body".into()));
    assert_eq!(
        refusal(json!({"type": "string", "pattern": "^a{5}$", "maxLength": 2})),
        Unbuildable::NoMatch("body".into())
    );
}

#[test]
fn names_and_descriptions_imply_values() {
    let text = |description: &str| json!({"type": "string", "description": description});
    let properties = json!({
        "contactEmail": text(""), "homepage_url": text("For example 'shop'"), "startDate": text(""), "endDate": text(""),
        "mode": text("Either \"fast\" or \"slow\"."), "state": text("One of open, closed or all. It's needed."),
    });
    let required: Vec<_> = properties.as_object().unwrap().keys().collect();
    let schema = json!({"required": required, "properties": properties});
    for value in samples(schema.clone(), &[("generation.impliedFormatChance", "1")]) {
        let field = |name: &str| value[name].as_str().unwrap();
        assert!(field("contactEmail").ends_with("@example.com") && field("homepage_url").contains(".example.com/"));
        assert!(field("startDate") < field("endDate"));
        assert!(["fast", "slow"].contains(&field("mode")) && ["open", "closed", "all"].contains(&field("state")));
    }
    assert!(samples(schema, &[("generation.impliedFormats", "false")]).iter().all(|it| !it.to_string().contains('@')));
}

struct Supplier;

impl Guide for Supplier {
    type Mark = ();

    fn supply(&mut self, slot: &Slot<'_>, _rng: &mut Pcg) -> Option<(Value, ())> {
        slot.path.ends_with(".id").then(|| (json!(7), ()))
    }

    fn wants(&mut self, _slot: &Slot<'_>, _rng: &mut Pcg) -> Option<bool> {
        Some(true)
    }

    fn length(&mut self, _slot: &Slot<'_>, _rng: &mut Pcg) -> Option<usize> {
        Some(9)
    }
}

#[test]
fn marks_point_at_the_supplied_values_that_stayed() {
    let lost = json!({"required": ["id", "never"], "properties": {"id": {}, "never": false}});
    let list = json!({"type": "array", "maxItems": 2, "items": {"properties": {"id": {}}}});
    let run = Arc::new(run_of(json!({"properties": {"lost": lost, "a/b": list}}), json!([]), &[]));
    let built = Values::new(Arc::clone(&run)).build(&body_slot(&run), &mut Supplier, &mut rng(1)).unwrap();
    assert_eq!(built.value, json!({"a/b": [{"id": 7}, {"id": 7}]}));
    assert_eq!(built.marks, [("/a~1b/0/id".into(), ()), ("/a~1b/1/id".into(), ())]);
}

#[test]
fn a_parameter_that_is_an_object_is_never_empty() {
    for schema in [json!({"type": "object"}), json!({"properties": {"a": {"type": "string"}}})] {
        let run = Arc::new(run_of(schema, json!([]), &[("generation.optionalPropertyChance", "0")]));
        let slot = Slot { path: "filter", ..body_slot(&run) };
        assert_ne!(Values::new(Arc::clone(&run)).invent(&slot, &mut rng(1)).unwrap(), json!({}));
    }
}

#[test]
fn a_text_holds_the_json_that_is_declared_for_it() {
    let mut schema = json!({"type": "string", "contentMediaType": "application/json", "contentSchema": {"const": [1]}});
    assert_eq!(samples(schema.clone(), &[])[0], "[1]");
    schema["contentEncoding"] = json!("base64");
    assert_eq!(samples(schema.clone(), &[])[0], "WzFd");
    schema["contentSchema"] = json!({"$ref": "#/components/schemas/Body"});
    assert!(samples(schema, &[])[0].is_string());
}
