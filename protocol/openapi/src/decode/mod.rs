//! The bytes of a JSON or YAML file as a value.

mod repair;
mod texts;
mod tree;

use serde::de::DeserializeSeed;
use serde_json::Value;
use tree::{Tally, Tree};

/// The YAML scanner's time grows with the square of the open brackets, so hopeless input never reaches it.
const MOST_OPEN_BRACKETS: usize = 2_000;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    #[error("it is not valid {language}: {cause}")]
    Malformed { language: &'static str, cause: String },
    #[error("it is nested more than 128 levels deep")]
    TooDeep,
    #[error("its YAML aliases expand too far")]
    TooManyAliases,
    #[error("it holds several YAML documents")]
    SeveralDocuments,
    #[error("it is not UTF-8 text; save it in that encoding")]
    NotUtf8,
}

pub(crate) struct Decoded {
    pub value: Value,
    /// The JSON pointers of keys that stand twice in their object. The last one counts.
    pub repeated_keys: Vec<String>,
}

/// Reads JSON or YAML. YAML's merge keys are applied, and of a repeated key the last one counts.
pub fn decode(bytes: &[u8]) -> Result<Value, DecodeError> {
    Ok(parse(&text_of(bytes)?)?.value)
}

/// UTF-8, or UTF-16 with a byte order mark. A stray byte in some description does not cost the document.
pub(crate) fn text_of(bytes: &[u8]) -> Result<String, DecodeError> {
    let (text, _, is_damaged) = encoding_rs::UTF_8.decode(bytes);
    // UTF-16 without its mark passes for UTF-8, with a NUL beside each letter.
    let is_wide = text.bytes().take(4).filter(|byte| *byte == 0).count() == 2;
    if is_wide || (is_damaged && parse(&text).is_ok_and(|decoded| has_damaged_data(&decoded.value))) {
        return Err(DecodeError::NotUtf8);
    }
    Ok(text.into_owned())
}

/// Whether a character that could not be decoded lies anywhere but in prose, which is never sent.
pub(super) fn has_damaged_data(value: &Value) -> bool {
    let is_damaged = |text: &str| text.contains(char::REPLACEMENT_CHARACTER);
    let is_prose = |key: &str, field: &Value| field.is_string() && ["description", "summary", "title"].contains(&key);
    match value {
        Value::String(text) => is_damaged(text),
        Value::Array(items) => items.iter().any(has_damaged_data),
        Value::Object(fields) => {
            let mut data = fields.iter().filter(|(key, field)| *key != "info" && !is_prose(key, field));
            data.any(|(key, field)| is_damaged(key) || has_damaged_data(field))
        }
        _ => false,
    }
}

pub(crate) fn parse(text: &str) -> Result<Decoded, DecodeError> {
    let text = text.trim_start_matches('\u{feff}');
    if repair::is_indented_with_no_break_spaces(text) {
        return parse_as_written(&text.replace('\u{a0}', " "));
    }
    match parse_as_written(text) {
        Err(error @ DecodeError::Malformed { .. }) => {
            repair::repaired(text).and_then(|text| parse_as_written(&text).ok()).ok_or(error)
        }
        result => result,
    }
}

fn parse_as_written(text: &str) -> Result<Decoded, DecodeError> {
    if !text.trim_start().starts_with(['{', '[']) {
        return parse_yaml(text);
    }
    match parse_json(text) {
        // JSON with a trailing comma or bare keys is still YAML.
        Err(error @ DecodeError::Malformed { .. }) => parse_yaml(text).map_err(|_| error),
        result => result,
    }
}

fn parse_json(text: &str) -> Result<Decoded, DecodeError> {
    let mut tally = Tally::for_json();
    let mut parser = serde_json::Deserializer::from_str(text);
    let value = Tree(&mut tally).deserialize(&mut parser).and_then(|value| parser.end().map(|()| value));
    Ok(Decoded { value: value.map_err(|error| failure("JSON", &error))?, repeated_keys: tally.repeated_keys })
}

fn parse_yaml(text: &str) -> Result<Decoded, DecodeError> {
    if most_open_brackets(text) > MOST_OPEN_BRACKETS {
        return Err(DecodeError::TooDeep);
    }
    let mut tally = Tally::for_yaml(text.len());
    let mut value = yaml_value(text, &mut tally)?;
    let misread = texts::misread_texts(&value);
    if !misread.is_empty() {
        // The parser tells a scalar's type or its spelling, never both.
        let spelled = yaml_value(text, &mut tally.for_spellings(text.len()))?;
        for pointer in misread {
            if let (Some(read), Some(written)) = (value.pointer_mut(&pointer), spelled.pointer(&pointer)) {
                read.clone_from(written);
            }
        }
    }
    Ok(Decoded { value, repeated_keys: tally.repeated_keys })
}

fn yaml_value(text: &str, tally: &mut Tally) -> Result<Value, DecodeError> {
    let mut value = Value::Null;
    for document in serde_yaml::Deserializer::from_str(text) {
        match Tree(tally).deserialize(document) {
            Ok(Value::Null) => {}
            Ok(first) if value.is_null() => value = first,
            Ok(_) => return Err(DecodeError::SeveralDocuments),
            Err(_) if tally.is_spent() => return Err(DecodeError::TooManyAliases),
            Err(error) => return Err(failure("YAML", &error)),
        }
    }
    Ok(value)
}

/// Neither parser gives its limits an error kind of their own.
fn failure(language: &'static str, error: &dyn std::error::Error) -> DecodeError {
    match error.to_string() {
        cause if cause.starts_with("recursion limit exceeded") => DecodeError::TooDeep,
        cause if cause.starts_with("repetition limit exceeded") => DecodeError::TooManyAliases,
        cause => DecodeError::Malformed { language, cause },
    }
}

/// Brackets in descriptions need not match, so the count starts again at each `- ` item, which no bracket can hold.
fn most_open_brackets(text: &str) -> usize {
    let (mut open, mut most) = (0usize, 0);
    for line in text.lines() {
        if line.trim_start().starts_with("- ") {
            open = 0;
        }
        for byte in line.bytes() {
            match byte {
                b'[' | b'{' => open += 1,
                b']' | b'}' => open = open.saturating_sub(1),
                _ => continue,
            }
            most = most.max(open);
        }
    }
    most
}
