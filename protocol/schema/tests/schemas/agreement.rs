//! On plain JSON Schema, rewriting must change no verdict of the validator library.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use restest_schema::{Direction, translate_pattern};
use serde_json::{Value, json};

use crate::read;

fn values() -> impl Strategy<Value = Value> {
    let scalars =
        prop::sample::select(vec![json!(null), json!(true), json!(0), json!(3), json!(1.5), json!(""), json!("ab")]);
    scalars.prop_recursive(2, 8, 3, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            prop::collection::vec(("[ab]", inner), 0..3).prop_map(Value::from_iter),
        ]
    })
}

fn schemas() -> impl Strategy<Value = Value> {
    let leaves = prop::sample::select(vec![
        json!({}),
        json!({"type": "null"}),
        json!({"type": ["integer", "string"]}),
        json!({"type": "object"}),
        json!({"exclusiveMinimum": 0}),
        json!({"pattern": "^a"}),
        json!({"enum": [3, "ab"]}),
        json!({"required": ["a"]}),
        json!({"minItems": 2, "uniqueItems": true}),
    ]);
    leaves.prop_recursive(3, 12, 3, |inner| {
        (inner.clone(), inner.clone(), inner, 0..9usize).prop_map(|(one, two, three, kind)| match kind {
            0 => json!({"allOf": [one, two]}),
            1 => json!({"anyOf": [one, two]}),
            2 => json!({"oneOf": [one, two]}),
            3 => json!({"not": one}),
            4 => json!({"if": one, "then": two, "else": three}),
            5 => json!({"properties": {"a": one}, "additionalProperties": two}),
            6 => json!({"prefixItems": [one], "items": two, "contains": three}),
            7 => json!({"allOf": [one], "unevaluatedItems": two, "unevaluatedProperties": three}),
            _ => json!({"dependentSchemas": {"a": one}}),
        })
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_strict_reading_agrees_and_the_lenient_ones_accept_more(schema in schemas(), values in prop::collection::vec(values(), 8)) {
        let (ours, plain) = (read(schema.clone()), jsonschema::validator_for(&schema).unwrap());
        for value in values {
            let [strict, lenient, reply] = ours.verdicts(value.clone());
            prop_assert_eq!(strict, plain.is_valid(&value), "{}", value);
            prop_assert_eq!(ours.schemas.certainly_refuses(ours.id, &value), !lenient);
            prop_assert!(!strict || (lenient && reply));
            prop_assert_eq!(ours.schemas.violations(ours.id, &value, Direction::Reply, 5).unwrap().is_empty(), reply);
        }
    }

    #[test]
    fn escaped_text_matches_itself(text in "[ -~é😀]{0,12}") {
        let escaped: String = text.chars().map(|one| if one.is_ascii_punctuation() { format!("\\{one}") } else { one.into() }).collect();
        let pattern = format!("^{escaped}$");
        prop_assert_eq!(read(json!({})).schemas.matches_pattern(&pattern, &text), Ok(true), "{}", translate_pattern(&pattern));
    }
}
