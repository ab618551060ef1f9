use restest_schema::Direction;
use serde_json::{Map, Value, json};

use crate::{DISPUTED, INVALID, ONLY_AS_A_REPLY, VALID, read};

#[test]
fn verdicts_by_reading() {
    let lists_null = json!({"type": "string", "nullable": true, "enum": ["a", null]});
    let table = [
        (lists_null.clone(), json!(null), VALID),
        (lists_null, json!("b"), INVALID),
        (json!({"type": ["string", "null"], "enum": ["a", null]}), json!(null), VALID),
        (json!({"type": "string", "nullable": true, "enum": ["a"]}), json!(null), DISPUTED),
        (json!({"nullable": true, "allOf": [{"type": "object"}]}), json!(null), DISPUTED),
        (json!({"type": "string", "x-nullable": true}), json!(null), VALID),
        (json!({"type": "string"}), json!(null), INVALID),
        (json!({"oneOf": [{"type": "number"}, {"type": "integer"}]}), json!(1), DISPUTED),
        (json!({"oneOf": [{"type": "number"}, {"$ref": "#/gone"}]}), json!(1), VALID),
        (json!({"not": {"$ref": "#/gone"}}), json!(1), VALID),
        (json!({"not": {}}), json!(1), INVALID),
        (json!({"not": {"format": "date"}}), json!("soon"), VALID),
        (json!({"type": "integer"}), json!(1.0), VALID),
        (json!({"type": "integer", "format": "int32"}), json!(2_147_483_647), VALID),
        (json!({"type": "integer", "format": "int32"}), json!(2_147_483_648_u32), ONLY_AS_A_REPLY),
        (json!({"type": "integer", "format": "int64"}), json!(i64::MAX), VALID),
        (json!({"type": "integer", "format": "int64"}), json!(i64::MAX as u64 + 1), ONLY_AS_A_REPLY),
        (json!({"type": "string", "format": "int64"}), json!("12"), VALID),
        (json!({"format": "date"}), json!("2026-02-30"), ONLY_AS_A_REPLY),
        (json!({"format": "uuid"}), json!("1"), ONLY_AS_A_REPLY),
        (json!({"format": "byte"}), json!("no!"), ONLY_AS_A_REPLY),
        (json!({"format": "password"}), json!(""), VALID),
        (json!({"multipleOf": 0.01}), json!(19.99), VALID),
        (json!({"minimum": 1, "exclusiveMinimum": true}), json!(1), INVALID),
        (json!({"exclusiveMaximum": 1}), json!(1), INVALID),
        (json!({"properties": {"a": {"required": true}}}), json!({}), VALID),
        (json!({"dependentRequired": {"a": ["b"]}}), json!({"a": 1}), INVALID),
        (json!({"dependentSchemas": {"a": {"required": ["b"]}}}), json!({"a": 1}), INVALID),
        (json!({"dependentSchemas": {"a": {"required": ["b"]}}}), json!({"c": 1}), VALID),
        (json!({"patternProperties": {"^[\\w-.]+$": {}}, "additionalProperties": false}), json!({"a-b": 1}), VALID),
        (json!({"patternProperties": {"^\\d$": {}}, "additionalProperties": false}), json!({"٣": 1}), INVALID),
        (json!({"allOf": [{"properties": {"a": {}}}], "unevaluatedProperties": false}), json!({"a": 1}), VALID),
        (json!({"allOf": [{"properties": {"a": {}}}], "unevaluatedProperties": false}), json!({"b": 1}), INVALID),
        (
            json!({"allOf": [{"nullable": true, "properties": {"a": {}}}], "unevaluatedProperties": false}),
            json!({"a": 1}),
            VALID,
        ),
        (json!({"allOf": [{"prefixItems": [{}]}], "unevaluatedItems": false}), json!([1]), VALID),
        (json!({"allOf": [{"prefixItems": [{}]}], "unevaluatedItems": false}), json!([1, 2]), INVALID),
        (json!({"allOf": [{"items": {"items": {}}}], "unevaluatedItems": false}), json!([[1]]), VALID),
        (json!({"allOf": [{"type": "object"}, {"nullable": true}]}), json!(null), DISPUTED),
        (json!({"oneOf": [{"type": "string"}, {"type": null}]}), json!("a"), VALID),
        (json!({"oneOf": [{"type": "string"}, {"type": null}]}), json!(1), INVALID),
        (json!({"type": null, "format": null, "contains": null, "not": null}), json!([]), VALID),
        (json!({"propertyNames": {"maxLength": 1}}), json!({"ab": 1}), INVALID),
        (json!({"allOf": [{"$ref": "#"}], "type": "string"}), json!(1), INVALID),
    ];
    for (schema, value, expected) in table {
        assert_eq!(read(schema.clone()).verdicts(value.clone()), expected, "{value} against {schema}");
    }
}

#[test]
fn a_property_is_only_demanded_in_the_direction_that_it_travels() {
    let read = read(json!({"allOf": [
        {"properties": {"id": {"readOnly": true}, "password": {"writeOnly": true}}},
        {"required": ["id", "password"]},
    ]}));
    assert_eq!(read.verdicts(json!({"password": "x"})), [true, true, false]);
    assert_eq!(read.verdicts(json!({"id": 1})), ONLY_AS_A_REPLY);
}

#[test]
fn a_subtype_may_extend_the_schema_that_lists_it() {
    let read = read(json!({"$ref": "#/$defs/Cat", "$defs": {
        "Pet": {"required": ["name"], "oneOf": [{"$ref": "#/$defs/Cat"}, {"$ref": "#/$defs/Dog"}]},
        "Cat": {"allOf": [{"$ref": "#/$defs/Pet"}]},
        "Dog": {"allOf": [{"$ref": "#/$defs/Pet"}]},
    }}));
    assert_eq!(read.verdicts(json!({"name": "Tom"})), VALID);
    assert_eq!(read.verdicts(json!({})), INVALID);
}

#[test]
fn violations_name_each_place() {
    let read = read(json!({"required": ["id"], "additionalProperties": false, "properties": {
        "id": {},
        "tags": {"items": {"anyOf": [{"type": "null"}, {"type": "object", "properties": {"a/b": {"pattern": "^x"}}}]}},
        "age": {"type": "integer", "nullable": true},
    }}));
    let value = json!({"tags": [null, {"a/b": "y"}], "age": "old", "extra": 1});
    let found = |most| read.schemas.violations(read.id, &value, Direction::Reply, most).unwrap();
    let mut places: Vec<String> = found(9)
        .iter()
        .map(|one| format!("{} {} {}", one.pointer, one.keyword, one.property.as_deref().unwrap_or("-")))
        .collect();
    places.sort();
    assert_eq!(places, [" additionalProperties extra", " required id", "/age type -", "/tags/1/a~1b pattern -"]);
    assert_eq!(found(2).len(), 2);
}

#[test]
fn a_pattern_that_gives_up_decides_nothing() {
    let read = read(json!({"properties": {"a": {"pattern": "^(a*)*\\1b$"}}}));
    assert!(read.schemas.is_valid(read.id, &json!({"a": "a".repeat(60)}), Direction::Reply).is_err());
    assert_eq!(read.verdicts(json!({"a": "b"})), VALID);
}

#[test]
fn a_schema_that_doubles_at_each_level_is_given_up() {
    let level = |depth: usize| {
        let next = json!({"$ref": format!("#/$defs/{}", depth + 1)});
        (depth.to_string(), json!({"anyOf": [next, {"allOf": [next]}]}))
    };
    let read = read(json!({"$ref": "#/$defs/0", "$defs": (0..60).map(level).collect::<Map<_, _>>()}));
    assert!(read.schemas.is_valid(read.id, &Value::Null, Direction::Reply).is_err());
}

#[test]
fn a_value_that_doubles_the_work_at_each_level_is_given_up() {
    let branch = json!({"items": {"$ref": "#"}, "type": "array"});
    let read = read(json!({"anyOf": [branch, branch]}));
    let deep = (0..60).fold(json!(1), |inner, _| json!([inner]));
    assert!(read.schemas.is_valid(read.id, &deep, Direction::Reply).is_err());
}

#[test]
fn a_part_that_cannot_be_read_never_refuses_a_value() {
    for gap in [json!({"$ref": "#/gone"}), json!({"$dynamicRef": "#item"}), json!({"pattern": "("})] {
        let table = [
            (json!({"not": gap}), json!("a")),
            (json!({"not": {"properties": {"a": {"items": gap}}}}), json!({"a": ["b"]})),
            (json!({"if": gap, "then": false}), json!("a")),
            (json!({"contains": gap, "maxContains": 1}), json!(["a", "b"])),
            (json!({"allOf": [gap], "unevaluatedProperties": false}), json!({"a": 1})),
            (json!({"anyOf": [gap], "unevaluatedItems": false}), json!([1])),
        ];
        for (schema, value) in table {
            assert_eq!(read(schema.clone()).verdicts(value), VALID, "{schema}");
        }
        let beside = read(json!({"not": {"required": ["a"]}, "properties": {"b": gap}}));
        assert_eq!(beside.verdicts(json!({"a": 1})), INVALID);
    }
    assert!(read(json!({"$recursiveRef": "#"})).reports[0].contains("`$recursiveRef` is not followed"));
}

#[test]
fn a_closed_subtype_keeps_the_properties_of_the_schema_that_lists_it() {
    let read = read(json!({"$ref": "#/$defs/Pet", "$defs": {
        "Pet": {"properties": {"name": {}}, "oneOf": [{"$ref": "#/$defs/Cat"}]},
        "Cat": {"allOf": [{"$ref": "#/$defs/Pet"}], "unevaluatedProperties": false},
    }}));
    assert_eq!(read.verdicts(json!({"name": "Tom"})), VALID);
}

#[test]
fn a_place_that_several_parts_describe_is_explained_once() {
    let part = json!({"items": {"$ref": "#"}});
    let read = read(json!({"type": "array", "allOf": [part, part]}));
    let deep = (0..40).fold(json!(1), |inner, _| json!([inner]));
    assert_eq!(read.schemas.violations(read.id, &deep, Direction::Reply, 5).unwrap().len(), 1);
}

#[test]
fn leaves_that_differ_in_any_keyword_keep_their_own_verdicts() {
    let (any, even) = (json!({"type": "integer"}), json!({"type": "integer", "multipleOf": 2}));
    let read = read(json!({"properties": {"a": any, "b": even, "c": any, "d": even}}));
    for (name, expected) in [("a", VALID), ("b", INVALID), ("c", VALID), ("d", INVALID)] {
        assert_eq!(read.verdicts(json!({name: 3})), expected, "{name}");
    }
}
