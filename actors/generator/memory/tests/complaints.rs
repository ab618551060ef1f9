//! The refusals of common frameworks, each read as a field and a rule.
#![cfg(test)]

use restest_case::Reply;
use restest_memory::{Hint, Rule, complaints_in};
use serde_json::{Value, json};

/// The last step of each complaint's field, and its rule.
fn read(body: impl ToString) -> Vec<(String, Rule)> {
    let reply = Reply { status: 400, body: body.to_string().into(), ..Reply::default() };
    complaints_in(&reply).into_iter().map(|one| (one.field.last().cloned().unwrap_or_default(), one.rule)).collect()
}

fn one_of(words: &[&str]) -> Rule {
    Rule::Wants(Hint::OneOf(words.iter().map(|word| Value::from(*word)).collect()))
}

fn between(least: Option<f64>, most: Option<f64>) -> Rule {
    Rule::Wants(Hint::Between(least, most))
}

#[test]
fn structured_refusals_name_their_field() {
    let cases = [
        (
            "Pydantic",
            json!({"detail": [{"type": "missing", "loc": ["body", 0, "size"], "msg": "Field required", "input": {"a": "b"}}]}),
            Rule::Required,
        ),
        (
            "Pydantic",
            json!({"detail": [{"loc": ["body", "size"], "msg": "Input should be 'small' or 'large'"}]}),
            one_of(&["small", "large"]),
        ),
        (
            "problem+json",
            json!({"title": "Bad", "invalid-params": [{"name": "size", "reason": "must be a positive integer"}]}),
            between(Some(1.0), None),
        ),
        (
            "Spring",
            json!({"path": "/pets", "errors": [{"field": "size", "defaultMessage": "size must be between 2 and 30"}]}),
            between(Some(2.0), Some(30.0)),
        ),
        ("DRF", json!({"size": ["This field is required."]}), Rule::Required),
        ("DRF", json!({"size": ["Ensure this value is less than or equal to 9."]}), between(None, Some(9.0))),
        ("Rails", json!({"errors": {"size": ["has already been taken"]}}), Rule::AlreadyExists),
        (
            "Laravel",
            json!({"message": "Invalid.", "errors": {"size": ["The size must be at least 8 characters."]}}),
            between(Some(8.0), None),
        ),
        (
            "ASP.NET",
            json!({"status": 400, "errors": {"$.size": ["The value is not a valid e-mail address."]}}),
            Rule::Wants(Hint::Format("email")),
        ),
        (
            "Zod",
            json!({"issues": [{"path": ["size"], "message": "Invalid enum value. Expected 's' | 'm', received 'x'"}]}),
            one_of(&["s", "m"]),
        ),
        (
            "Ajv",
            json!([{"instancePath": "", "params": {"missingProperty": "size"}, "message": "must have required property"}]),
            Rule::Required,
        ),
        (
            "JSON:API",
            json!({"errors": [{"source": {"pointer": "/data/size"}, "detail": "does not exist"}]}),
            Rule::NotFound,
        ),
    ];
    for (framework, body, rule) in cases {
        let found = read(&body);
        assert!(found.contains(&("size".to_owned(), rule)), "{framework}: {found:?}");
    }
}

#[test]
fn sentences_state_their_rule() {
    let cases = [
        ("Key: 'Pet.Size' Error:Field validation for 'Size' failed on the 'required' tag", Rule::Required),
        ("json: unknown field \"size\"", Rule::Unwelcome),
        ("unknown variant `x`, expected one of `red`, `green` at line 1 column 9", one_of(&["red", "green"])),
        ("not one of the values accepted for Enum class: [LOW, HIGH]", one_of(&["LOW", "HIGH"])),
        ("level must be one of: debug, info or warn", one_of(&["debug", "info", "warn"])),
        ("duplicate key value violates unique constraint \"pets_name_key\"", Rule::AlreadyExists),
        ("insert or update violates foreign key constraint", Rule::NotFound),
        ("illegal base64 data at input byte 4", Rule::Wants(Hint::Format("base64"))),
        ("code must match \"^[A-Z]{3}$\"", Rule::Wants(Hint::Pattern("^[A-Z]{3}$".to_owned()))),
        ("age must be greater than 17", between(Some(18.0), None)),
        ("age cannot be greater than 17", between(None, Some(17.0))),
        ("the key is shorter than 16 bytes", between(Some(16.0), None)),
        ("no", Rule::Unclear),
        ("the key must be one of: REDACTED-AUTH, none", one_of(&["none"])),
        ("Invalid merge: there are no changes to take", Rule::Unclear),
        ("it must be one of those that you made before", Rule::Unclear),
    ];
    for (sentence, rule) in cases {
        assert_eq!(read(sentence), [(String::new(), rule)], "{sentence}");
    }
}

#[test]
fn a_page_or_a_flood_gives_a_bounded_number_of_complaints() {
    assert_eq!(read("<html>name is required</html>"), []);
    assert_eq!(read("é is required\n".repeat(1000)).len(), 24);
}
