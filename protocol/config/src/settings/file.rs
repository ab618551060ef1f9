//! Reads a settings file into keys and their texts.

use super::declaration::{DECLARATIONS, is_a_group};
use super::kind::Form;
use super::layer::known_key;
use crate::yaml::{self, Node};

pub(super) fn read(text: &str) -> Result<Vec<(&'static str, String)>, String> {
    let mut texts: Vec<(&'static str, String)> = Vec::new();
    for (key, node) in dotted(yaml::tree(text).map_err(|error| error.to_string())?)? {
        let key = known_key(&key).map_err(|error| error.to_string())?;
        if texts.iter().any(|(earlier, _)| *earlier == key) {
            return Err(format!("{key} is named twice"));
        }
        texts.push((key, text_of(key, node)?));
    }
    Ok(texts)
}

fn dotted(root: Node) -> Result<Vec<(String, Node)>, String> {
    let entries = match root {
        Node::Map(entries) => entries,
        root if root.is_null() => return Ok(Vec::new()),
        _ => {
            return Err("it must hold groups of settings, such as `engine:`, or lines of `group.key: value`".to_owned());
        }
    };
    let flatten = |(name, node): (String, Node)| match node {
        Node::Map(keys) if !DECLARATIONS.contains_key(&name) => {
            keys.into_iter().map(|(key, node)| (format!("{name}.{key}"), node)).collect()
        }
        node if node.is_null() && is_a_group(&name) => Vec::new(),
        node => vec![(name, node)],
    };
    Ok(entries.into_iter().flat_map(flatten).collect())
}

fn text_of(key: &str, node: Node) -> Result<String, String> {
    match node {
        node if node.is_null() => Ok(String::new()),
        Node::Text(text) | Node::Bare(text) => Ok(text),
        Node::List(items) if DECLARATIONS[key].form == Form::List => {
            let word = |item| match item {
                Node::Text(word) | Node::Bare(word) if !word.contains(',') => Ok(word),
                _ => Err(format!("{key} must be a list of words without commas")),
            };
            Ok(items.into_iter().map(word).collect::<Result<Vec<_>, _>>()?.join(","))
        }
        Node::List(_) | Node::Map(_) => Err(format!("{key} must be a single value")),
    }
}
