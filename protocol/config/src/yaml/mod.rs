//! Reads the YAML, or the JSON, that people write by hand.

mod node;

use std::borrow::Cow;

pub(crate) use node::Node;
use serde::de::{DeserializeOwned, IgnoredAny};

/// The scanner's time grows with the square of this depth, and it only refuses a file after scanning all of it.
const DEEPEST_BRACKETS: usize = 1000;

#[derive(Debug, thiserror::Error)]
pub(crate) enum YamlError {
    #[error("its brackets are nested more than {DEEPEST_BRACKETS} deep")]
    TooDeep,
    #[error("{error}{hint}")]
    Syntax { error: serde_yaml::Error, hint: &'static str },
}

pub(crate) fn tree(text: &str) -> Result<Node, YamlError> {
    if deepest_brackets(text) > DEEPEST_BRACKETS {
        return Err(YamlError::TooDeep);
    }
    Node::read(&as_yaml(text)).map_err(|error| explained(error, text))
}

/// Only for a text that [`tree`] has accepted, since the limits are there.
pub(crate) fn typed<T: DeserializeOwned>(text: &str) -> Result<T, YamlError> {
    serde_yaml::from_str(&as_yaml(text)).map_err(|error| explained(error, text))
}

/// An estimate: it counts the brackets inside quotes too.
fn deepest_brackets(text: &str) -> usize {
    let depths = text.bytes().scan(0_usize, |depth, byte| {
        *depth = match byte {
            b'[' | b'{' => *depth + 1,
            b']' | b'}' => depth.saturating_sub(1),
            _ => *depth,
        };
        Some(*depth)
    });
    depths.max().unwrap_or_default()
}

/// JSON is YAML, except for its way of escaping a character in two halves.
fn as_yaml(text: &str) -> Cow<'_, str> {
    const PAIR: usize = r"\ud83d\ude00".len();
    if serde_json::from_str::<IgnoredAny>(text).is_err() {
        return Cow::Borrowed(text);
    }
    let (mut yaml, mut rest) = (String::new(), text);
    while let Some(start) = rest.find('\\') {
        let (before, escape) = rest.split_at(start);
        let joined = escape.get(..PAIR).and_then(|pair| serde_json::from_str::<char>(&format!("\"{pair}\"")).ok());
        let (own, after) = escape.split_at(if joined.is_some() { PAIR } else { r"\n".len() });
        yaml += before;
        yaml += &joined.map_or_else(|| own.to_owned(), String::from);
        rest = after;
    }
    Cow::Owned(yaml + rest)
}

/// Names the causes that cannot be seen in an editor, or that the parser's words do not suggest.
fn explained(error: serde_yaml::Error, text: &str) -> YamlError {
    let hint = if text.starts_with("```") {
        " (remove the Markdown fence around it)"
    } else if text.contains("\n\t") && !text.starts_with('{') {
        " (YAML is indented with spaces, not tabs)"
    } else if text.contains(":\u{a0}") || text.contains("\n\u{a0}") {
        " (it has no-break spaces in place of spaces)"
    } else {
        ""
    };
    YamlError::Syntax { error, hint }
}
