//! The plan: a run's mix of strategies, their sources of values, and its scope.

mod entry;
mod file;
mod scope;
mod sources;

use crate::place;
use crate::typing::typed;
use crate::yaml::Node;
use entry::Entry;
pub use entry::names_operation;
use indexmap::IndexMap;
use restest_openapi::Api;
use restest_openapi::Operation;
pub use scope::Narrowing;
use scope::Scope;
use serde::Deserialize;
use serde_json::Value;
pub use sources::Source;

/// What `--print-campaign` prints.
pub const BUILT_IN_PLAN: &str = include_str!("built-in.yaml");

#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    /// Its file as that was named, or `built-in`.
    pub name: String,
    pub strategies: Vec<Strategy>,
    /// Values that nothing changes or omits, by dotted place.
    pub fixed: IndexMap<String, Value>,
    /// Those of `fixed` that `setup` hooks gave. They are new in each run, and in each replay.
    pub supplied: IndexMap<String, Value>,
    fixed_as_written: IndexMap<String, Node>,
    scope: Scope,
    most_requests: IndexMap<Entry, u64>,
    ignored_checks: IndexMap<Entry, Vec<String>>,
    ignored_differences: IndexMap<Entry, Vec<String>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a strategy with a name, a share, a kind and sources")]
pub struct Strategy {
    pub name: String,
    /// Out of 100.
    pub share: u32,
    #[serde(default)]
    pub kind: StrategyKind,
    /// Asked in order; the first that has a value answers.
    #[serde(default, deserialize_with = "sources::read")]
    pub sources: Vec<Source>,
    /// They differ from those of the built-in strategy of its kind.
    #[serde(skip)]
    pub has_own_sources: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum StrategyKind {
    #[default]
    Nominal,
    Sequences,
    Mutation,
    Fuzzing,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum PlanError {
    #[error("the plan {plan} cannot be used: {reason}")]
    File { plan: String, reason: String },
    #[error("`{entry}` in {list} matches no {what}{}", nearest.as_ref().map(|name| format!("; the nearest is `{name}`")).unwrap_or_default())]
    MatchesNothing { entry: String, list: &'static str, what: &'static str, nearest: Option<String> },
    #[error("the plan, --only and --except together leave no operation to test")]
    NothingLeft,
}

impl Default for Plan {
    fn default() -> Self {
        Self {
            name: "built-in".to_owned(),
            strategies: file::built_in_strategies(),
            fixed: IndexMap::new(),
            supplied: IndexMap::new(),
            fixed_as_written: IndexMap::new(),
            scope: Scope::default(),
            most_requests: IndexMap::new(),
            ignored_checks: IndexMap::new(),
            ignored_differences: IndexMap::new(),
        }
    }
}

impl Plan {
    pub fn read(name: &str, text: &str) -> Result<Self, PlanError> {
        file::read(name, text).map_err(|reason| PlanError::File { plan: name.to_owned(), reason })
    }

    /// Gives the fixed values the types that `api` declares for their places.
    pub fn typed_for(mut self, api: &Api) -> Result<Self, PlanError> {
        for (place, node) in &self.fixed_as_written {
            let operations: Vec<_> = api.operations.iter().filter(|it| place::exists(api, it, place)).collect();
            let value = typed(node, place, api, &operations);
            let value =
                value.map_err(|error| PlanError::File { plan: self.name.clone(), reason: error.to_string() })?;
            self.fixed.insert(place.clone(), value);
        }
        Ok(self)
    }

    /// Fixes the values that `setup` hooks gave, in place of the plan's own.
    pub fn supply(&mut self, values: impl IntoIterator<Item = (String, Value)>) {
        self.supplied.extend(values);
        self.fixed.extend(self.supplied.clone());
    }

    /// The smallest cap of the entries that match.
    pub fn most_requests(&self, operation: &Operation) -> Option<u64> {
        self.most_requests.iter().filter(|(entry, _)| entry.matches(operation)).map(|(_, most)| *most).min()
    }

    /// `check` is its key in the `checks` group, such as `replyOffSchema`.
    pub fn ignores(&self, operation: &Operation, check: &str) -> bool {
        let mut entries = self.ignored_checks.iter();
        entries.any(|(entry, checks)| checks.iter().any(|ignored| ignored == check) && entry.matches(operation))
    }

    /// Whether a comparison leaves alone what goes by any of `names`.
    pub fn ignores_difference(&self, operation: &Operation, names: &[&str]) -> bool {
        let entries = self.ignored_differences.iter().filter(|(entry, _)| entry.matches(operation));
        entries
            .flat_map(|(_, patterns)| patterns)
            .any(|pattern| names.iter().any(|name| entry::fits(pattern.trim(), name)))
    }

    /// Whether a strategy of this kind has a share.
    pub fn has(&self, kind: StrategyKind) -> bool {
        self.strategies.iter().any(|strategy| strategy.kind == kind && strategy.share > 0)
    }

    /// Whether any value can come from the run's memory.
    pub fn observes(&self) -> bool {
        self.sources().any(|source| *source == Source::Observed)
    }

    /// Every source that can be asked, with weighted groups opened up.
    pub(crate) fn sources(&self) -> impl Iterator<Item = &Source> {
        let active = self.strategies.iter().filter(|strategy| strategy.share > 0);
        active.flat_map(|strategy| &strategy.sources).flat_map(Source::members)
    }
}
