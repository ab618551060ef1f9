use restest_schema::{Additional, Bound, JsonType, Shape};
use serde_json::json;

use crate::{VALID, read, read_as};

#[test]
fn all_of_is_merged_before_anything_is_built() {
    let read = read(json!({"allOf": [
        {"required": ["age"], "properties": {"age": {"type": "number", "minimum": 1, "maximum": 90, "multipleOf": 4}}},
        {"properties": {"age": {"type": "integer", "exclusiveMinimum": 1, "maximum": 50, "multipleOf": 6, "example": 12}}},
    ]}));
    let age = read.property(read.shape(), "age");
    assert_eq!(read.shape().required, ["age"]);
    assert_eq!(age.types, [JsonType::Integer]);
    assert_eq!(age.minimum, Some(Bound { limit: 1.into(), exclusive: true }));
    assert_eq!(age.maximum, Some(Bound { limit: 50.into(), exclusive: false }));
    assert_eq!((&age.multiple_of, &age.examples), (&Some(12.into()), &vec![json!(12)]));
}

#[test]
fn parts_that_contradict_each_other_are_impossible() {
    assert!(read(json!({"allOf": [{"type": "string"}, {"type": "object"}]})).shape().impossible);
    assert!(read(json!({"allOf": [{"enum": [1]}, {"enum": [2]}]})).shape().impossible);
}

#[test]
fn a_closed_part_shuts_out_the_properties_of_others() {
    let read =
        read(json!({"allOf": [{"properties": {"a": {}}, "additionalProperties": false}, {"properties": {"b": {}}}]}));
    assert_eq!(Vec::from_iter(read.shape().properties.keys()), ["a"]);
    assert_eq!(read.shape().additional, Additional::Forbidden);
}

#[test]
fn a_choice_between_a_type_and_null_is_that_type() {
    let read = read(json!({"anyOf": [{"type": "string", "maxLength": 3}, {"type": "null"}]}));
    let shape = read.shape();
    assert_eq!((&shape.types[..], shape.nullable, shape.max_length), (&[JsonType::String][..], true, Some(3)));
    assert!(shape.alternatives.is_empty());
}

#[test]
fn null_is_only_offered_where_every_reader_allows_it() {
    assert!(read(json!({"type": "string", "nullable": true})).shape().nullable);
    assert!(!read(json!({"type": "string", "nullable": true, "enum": ["a"]})).shape().nullable);
    assert!(!read(json!({"nullable": true, "allOf": [{"type": "object"}]})).shape().nullable);
}

#[test]
fn branches_are_joined_with_their_parent() {
    let read = read(json!({"properties": {"a": {}, "b": {}}, "oneOf": [{"required": ["a"]}, {"required": ["b"]}]}));
    let second = read.schemas.shape(read.shape().alternatives[1].schema);
    assert_eq!((second.properties.len(), &second.required[..]), (2, &["b".to_owned()][..]));
    assert!(second.needs_validator && second.alternatives.is_empty());
}

#[test]
fn a_condition_is_a_choice_between_its_outcomes() {
    let read = read(json!({"if": {"required": ["a"]}, "then": {"required": ["b"]}, "else": {"required": ["c"]}}));
    let required = |index: usize| read.schemas.shape(read.shape().alternatives[index].schema).required.join("");
    assert_eq!([required(0), required(1)], ["ab", "c"]);
}

#[test]
fn a_discriminator_names_the_branch() {
    let read = read(json!({
        "oneOf": [{"$ref": "#/$defs/Cat"}, {"$ref": "#/$defs/Dog"}, {"$ref": "#/$defs/Eel"}],
        "discriminator": {"propertyName": "kind", "mapping": {"puss": "#/$defs/Cat"}},
        "$defs": {"Cat": {"type": "object"}, "Dog": {"type": "object"}, "Eel": {"properties": {"kind": {"const": "eel"}}}},
    }));
    for (alternative, tag) in read.shape().alternatives.iter().zip(["puss", "Dog", "eel"]) {
        assert_eq!(alternative.tag, Some(("kind".to_owned(), json!(tag))));
        assert_eq!(read.property(read.schemas.shape(alternative.schema), "kind").enumeration, Some(vec![json!(tag)]));
    }
}

#[test]
fn a_base_type_offers_its_subtypes_and_a_subtype_knows_its_tag() {
    let read = read(json!({
        "properties": {"any": {"$ref": "#/$defs/Pet"}, "cat": {"$ref": "#/$defs/Cat"}},
        "$defs": {
            "Pet": {"discriminator": "kind", "properties": {"kind": {"type": "string"}}},
            "Cat": {"allOf": [{"$ref": "#/$defs/Pet"}]},
            "Dog": {"allOf": [{"$ref": "#/$defs/Pet"}]},
        },
    }));
    let tags = read.property(read.shape(), "any").alternatives.iter().map(|one| one.tag.clone().unwrap().1);
    assert_eq!(Vec::from_iter(tags), ["Cat", "Dog"]);
    let cat = read.property(read.shape(), "cat");
    assert_eq!((cat.name.as_deref(), cat.alternatives.len()), (Some("Cat"), 0));
    assert_eq!(read.property(cat, "kind").enumeration, Some(vec![json!("Cat")]));
}

#[test]
fn merging_recursive_schemas_comes_back_to_the_same_id() {
    let read = read(json!({
        "allOf": [{"$ref": "#/$defs/A"}, {"$ref": "#/$defs/B"}],
        "$defs": {"A": {"properties": {"next": {"$ref": "#/$defs/A"}}}, "B": {"properties": {"next": {"$ref": "#/$defs/B"}}}},
    }));
    let next = read.shape().properties["next"];
    assert_eq!(read.schemas.shape(next).properties["next"], next);
}

#[test]
fn siblings_of_a_reference_constrain_only_from_3_1_on() {
    let schema = json!({"$ref": "#/$defs/A", "maxLength": 2, "readOnly": true, "$defs": {"A": {"type": "string"}}});
    for (siblings_count, max_length) in [(true, Some(2)), (false, None)] {
        let read = read_as(schema.clone(), siblings_count);
        assert_eq!((read.shape().max_length, read.shape().read_only), (max_length, true));
    }
}

#[test]
fn sloppy_keywords_are_read_as_they_are_meant() {
    let read = read(json!({"properties": {
        "count": {"type": "Long", "minimum": "5", "exclusiveMinimum": true, "enum": ["6", 7], "required": true},
        "file": {"type": "file"},
        "scopes": {"type": "array", "items": {"type": "string"}, "enum": ["read", "write"]},
        "pair": {"items": [{"type": "string"}], "additionalItems": false},
    }}));
    let [count, file, scopes, pair] = ["count", "file", "scopes", "pair"].map(|name| read.property(read.shape(), name));
    assert_eq!(read.shape().required, ["count"]);
    assert_eq!(count.minimum, Some(Bound { limit: 5.into(), exclusive: true }));
    assert_eq!(count.enumeration, Some(vec![json!(6), json!(7)]));
    assert_eq!(file.format.as_deref(), Some("binary"));
    assert_eq!(read.schemas.shape(scopes.items.unwrap()).enumeration, Some(vec![json!("read"), json!("write")]));
    assert_eq!((pair.prefix_items.len(), pair.max_items), (1, Some(1)));
}

#[test]
fn what_cannot_be_used_is_reported_and_dropped() {
    let read = read(json!({"type": "Money", "pattern": "(", "items": "string", "minimum": "n/a"}));
    assert_eq!(read.reports.len(), 4, "{:?}", read.reports);
    assert!(read.shape().types.is_empty() && read.shape().patterns.is_empty());
}

#[test]
fn a_type_that_contradicts_what_it_wraps_gives_way() {
    let words = json!({"type": "string", "enum": ["a"]});
    let wrappers = [
        json!({"type": "object", "allOf": [words]}),
        json!({"type": "object", "oneOf": [words, {"type": "integer"}]}),
        json!({"type": "object", "enum": ["a"]}),
    ];
    for wrapper in wrappers {
        let read = read(wrapper);
        assert!(!read.shape().impossible && read.reports.len() == 1);
        assert_eq!(read.verdicts(json!("a")), VALID);
    }
}

#[test]
fn a_reference_may_supply_the_properties() {
    let read = read(json!({"properties": {"$ref": "#/$defs/all", "b": {}}, "$defs": {"all": {"a": {}}}}));
    assert_eq!(Vec::from_iter(read.shape().properties.keys()), ["a", "b"]);
}

#[test]
fn subtypes_that_differ_only_in_an_inherited_tag_can_be_sent() {
    let read = read(json!({"oneOf": [{"$ref": "#/$defs/CatDto"}, {"$ref": "#/$defs/GuideDogDto"}], "$defs": {
        "Pet": {"discriminator": {"propertyName": "kind"}, "properties": {"kind": {"enum": ["CAT", "DOG", "GUIDE_DOG"]}}},
        "CatDto": {"allOf": [{"$ref": "#/$defs/Pet"}]},
        "GuideDogDto": {"allOf": [{"$ref": "#/$defs/Pet"}]},
    }}));
    assert_eq!(read.shape().alternatives[1].tag, Some(("kind".to_owned(), json!("GUIDE_DOG"))));
    assert_eq!(read.verdicts(json!({"kind": "GUIDE_DOG"})), VALID);
}

#[test]
fn combinations_of_many_choices_are_left_to_the_validator() {
    let choice = json!({"anyOf": [{"minLength": 1}, {"maxLength": 9}]});
    let read = read(json!({"allOf": vec![choice; 40]}));
    let deeper = |shape: &&Shape| Some(read.schemas.shape(shape.alternatives.first()?.schema));
    let way: Vec<&Shape> = std::iter::successors(Some(read.shape()), deeper).collect();
    assert_eq!((way.len(), way[9].needs_validator), (10, true));
}

#[test]
fn unevaluated_items_follow_the_tuples_of_all_parts() {
    let with_rest = |rest| read(json!({"allOf": [{"prefixItems": [{}, {}]}], "unevaluatedItems": rest}));
    assert_eq!(with_rest(json!(false)).shape().max_items, Some(2));
    let open = with_rest(json!({"type": "boolean"}));
    assert_eq!(open.schemas.shape(open.shape().items.unwrap()).types, [JsonType::Boolean]);
}

#[test]
fn a_reference_is_no_example() {
    assert_eq!(read(json!({"example": {"$ref": "pet.json"}, "examples": [1]})).shape().examples, [1]);
}
