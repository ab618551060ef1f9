//! Gives an unquoted scalar the type that the document declares for its place: `1.10` is a text where a text belongs.

use restest_openapi::{Api, MediaKind, Operation};
use restest_schema::JsonType;
use serde_json::Value;

use crate::place::schemas_at;
use crate::yaml::Node;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("the number {number} at `{place}` has more digits than a JSON body can be given; quote it to send it as text")]
pub(crate) struct TooManyDigits {
    number: String,
    place: String,
}

/// `node` as the value of `place` in those of `operations` that have it.
pub(crate) fn typed(node: &Node, place: &str, api: &Api, operations: &[&Operation]) -> Result<Value, TooManyDigits> {
    let below = |node, step: &str| typed(node, &format!("{place}{step}"), api, operations);
    match node {
        Node::List(items) => items.iter().map(|item| below(item, "[]")).collect(),
        Node::Map(entries) => {
            entries.iter().map(|(key, it)| Ok((key.clone(), below(it, &format!(".{key}"))?))).collect()
        }
        Node::Bare(written) if !node.is_null() => scalar(written, place, api, operations),
        other => Ok(other.clone().into_json()),
    }
}

fn scalar(written: &str, place: &str, api: &Api, operations: &[&Operation]) -> Result<Value, TooManyDigits> {
    let (mut types, mut is_in_json) = (Vec::new(), false);
    for operation in operations {
        for shape in schemas_at(api, operation, place).into_iter().map(|schema| api.schemas.shape(schema)) {
            types.extend(shape.types.iter().copied().chain(shape.likely_type()));
        }
        let mut contents = operation.body.iter().flat_map(|body| &body.contents);
        is_in_json |= place.starts_with("body") && contents.any(|it| MediaKind::of(&it.media_type) == MediaKind::Json);
    }
    let is_declared = |value: &Value| types.iter().any(|declared| declared.admits(value));
    let takes_text = types.contains(&JsonType::String);
    // `True` and `+5` are not JSON, and yet plain where their type is declared.
    let leniently = || written.trim_start_matches('+').to_lowercase().parse().ok().filter(is_declared);
    let Some(value): Option<Value> = written.parse().ok().or_else(leniently) else { return Ok(written.into()) };
    let is_respelled = serde_json::to_string(&value).is_ok_and(|spelling| spelling != written);
    match is_exact(written, &value) {
        _ if takes_text && (is_respelled || !is_declared(&value)) => Ok(written.into()),
        false if is_in_json => Err(TooManyDigits { number: written.to_owned(), place: place.to_owned() }),
        true if is_in_json || is_declared(&value) || !is_respelled => Ok(value),
        // Outside JSON, a text and a number look the same.
        _ => Ok(written.into()),
    }
}

/// A whole number must stay one, and any other keep its significant digits.
fn is_exact(written: &str, value: &Value) -> bool {
    let digits = |text: &str| text.split(['e', 'E']).next().unwrap_or_default().replace(['.', '-', '+'], "");
    let Some(number) = value.as_f64().filter(|_| value.is_f64() && written != "-0") else { return true };
    written.contains(['.', 'e', 'E'])
        && digits(written).trim_matches('0') == digits(&format!("{number:e}")).trim_matches('0')
}
