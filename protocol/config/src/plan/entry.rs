//! How a plan names operations.

use restest_openapi::Operation;
use serde::Deserialize;

/// An operation's name or its `METHOD /path`, in which `*` stands for any text.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(transparent)]
pub(super) struct Entry(pub String);

impl Entry {
    pub fn matches(&self, operation: &Operation) -> bool {
        names_operation(&self.0, operation)
    }
}

/// Whether `pattern`, written as in a plan, names the operation.
pub fn names_operation(pattern: &str, operation: &Operation) -> bool {
    let pattern = pattern.trim();
    let by_route = |(method, path): (&str, &str)| {
        fits(&method.to_ascii_uppercase(), operation.method.as_str()) && fits(path.trim_start(), &operation.path)
    };
    fits(pattern, &operation.name) || pattern.split_once(' ').is_some_and(by_route)
}

pub(super) fn fits(pattern: &str, text: &str) -> bool {
    let mut pieces = pattern.split('*');
    let Some(rest) = text.strip_prefix(pieces.next().unwrap_or_default()) else { return false };
    let Some(last) = pieces.next_back() else { return rest.is_empty() };
    let rest = pieces.try_fold(rest, |rest, piece| rest.split_once(piece).map(|(_, after)| after));
    rest.is_some_and(|rest| rest.ends_with(last))
}
