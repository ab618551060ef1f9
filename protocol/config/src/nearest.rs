//! What somebody probably meant.

use restest_openapi::{Api, Operation};

/// The longest start of a typed name that is compared, which bounds the work.
const COMPARED: usize = 200;

/// The candidate that is spelt most like `typed`, whatever the letter case.
pub(crate) fn nearest<T: AsRef<str>>(typed: &str, candidates: impl IntoIterator<Item = T>) -> Option<T> {
    let typed: String = typed.to_lowercase().chars().take(COMPARED).collect();
    candidates.into_iter().min_by_key(|candidate| strsim::osa_distance(&typed, &candidate.as_ref().to_lowercase()))
}

/// The name or the `METHOD /path` of the operation that is spelt most like `typed`.
pub fn nearest_operation(api: &Api, typed: &str) -> Option<String> {
    nearest(typed, api.operations.iter().flat_map(names_of))
}

/// The two ways to name an operation.
pub(crate) fn names_of(operation: &Operation) -> [String; 2] {
    [operation.name.clone(), format!("{} {}", operation.method, operation.path)]
}
