//! Which operations a plan allows.

use restest_openapi::{Api, Operation, OperationSet};
use serde::{Deserialize, Deserializer};

use super::{Entry, Plan, PlanError};
use crate::nearest::{nearest, nearest_operation};
use crate::place;

const METHODS: [&str; 10] = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "TRACE", "CONNECT", "QUERY"];
const ONLY: &str = "the plan's operations.only";
const MOST_WARNINGS: usize = 20;

/// A list that is absent allows everything. One that is present and empty allows nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields, default, expecting = "methods, tags, only or except")]
pub(super) struct Scope {
    #[serde(deserialize_with = "present")]
    methods: Option<Vec<String>>,
    #[serde(deserialize_with = "present")]
    tags: Option<Vec<String>>,
    #[serde(deserialize_with = "present")]
    only: Option<Vec<Entry>>,
    except: Vec<Entry>,
}

/// Keeps `methods:` with nothing after it from meaning "every method".
fn present<'de, D: Deserializer<'de>, T: Deserialize<'de>>(deserializer: D) -> Result<Option<T>, D::Error> {
    T::deserialize(deserializer).map(Some)
}

impl Scope {
    fn allows(&self, operation: &Operation) -> bool {
        let method = |method: &String| method.eq_ignore_ascii_case(operation.method.as_str());
        self.methods.as_ref().is_none_or(|methods| methods.iter().any(method))
            && self.tags.as_ref().is_none_or(|tags| tags.iter().any(|tag| operation.tags.contains(tag)))
            && self.only.as_ref().is_none_or(|only| only.iter().any(|entry| entry.matches(operation)))
            && !self.except.iter().any(|entry| entry.matches(operation))
    }
}

/// `--only` and `--except`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Narrowing<'a> {
    pub only: &'a [String],
    pub except: &'a [String],
}

impl Narrowing<'_> {
    fn scope(self) -> Scope {
        let entries = |patterns: &[String]| patterns.iter().cloned().map(Entry).collect();
        let only = (!self.only.is_empty()).then(|| entries(self.only));
        Scope { only, except: entries(self.except), ..Scope::default() }
    }
}

impl Plan {
    /// Whether one operation is in scope. Unlike [`Self::in_scope`], it needs no whole document.
    pub fn allows(&self, operation: &Operation) -> bool {
        self.scope.allows(operation) && self.most_requests(operation) != Some(0)
    }

    /// The operations in scope, the untestable ones too. An entry that matches nothing is refused, except in the
    /// plan's `only` while others there match: see [`Self::warnings`].
    pub fn in_scope(&self, api: &Api, narrowing: Narrowing<'_>) -> Result<OperationSet, PlanError> {
        let narrower = narrowing.scope();
        let only = || self.scope.only.iter().flatten();
        if only().all(|entry| matches_nothing(api, entry)) {
            all_match(api, ONLY, only())?;
        }
        all_are_methods(api, self.scope.methods.iter().flatten())?;
        all_match(api, "the plan's operations.except", &self.scope.except)?;
        all_match(api, "the plan's mostRequests", self.most_requests.keys())?;
        all_match(api, "the plan's ignoreChecks", self.ignored_checks.keys())?;
        all_match(api, "the plan's ignoreDifferences", self.ignored_differences.keys())?;
        all_match(api, "--only", narrower.only.iter().flatten())?;
        all_match(api, "--except", &narrower.except)?;
        all_are_tags(api, self.scope.tags.iter().flatten())?;
        all_are_places(api, "the plan's fixed", self.fixed.keys())?;
        let allows = |operation: &&Operation| self.allows(operation) && narrower.allows(operation);
        let allowed: OperationSet = api.operations.iter().filter(allows).map(|operation| operation.id).collect();
        if allowed.is_empty() && !api.operations.is_empty() { Err(PlanError::NothingLeft) } else { Ok(allowed) }
    }

    /// Refuses a supplied value whose place no operation has.
    pub fn check_supplied(&self, api: &Api) -> Result<(), PlanError> {
        all_are_places(api, "the values of a setup hook", self.supplied.keys())
    }

    /// A sentence for each entry of `only` that the document lacks. Such an entry allows nothing, so the run goes on.
    pub fn warnings(&self, api: &Api) -> Vec<String> {
        let stale = self.scope.only.iter().flatten().filter_map(|entry| all_match(api, ONLY, [entry]).err());
        stale.take(MOST_WARNINGS).map(|mismatch| format!("{mismatch}.")).collect()
    }
}

fn matches_nothing(api: &Api, entry: &Entry) -> bool {
    !api.operations.iter().any(|operation| entry.matches(operation))
}

fn all_match<'a>(api: &Api, list: &'static str, entries: impl IntoIterator<Item = &'a Entry>) -> Result<(), PlanError> {
    let Some(Entry(entry)) = entries.into_iter().find(|entry| matches_nothing(api, entry)) else { return Ok(()) };
    Err(PlanError::MatchesNothing {
        entry: entry.clone(),
        list,
        what: "operation",
        nearest: nearest_operation(api, entry),
    })
}

/// HTTP's own, and those of the document's `additionalOperations`.
fn all_are_methods<'a>(api: &Api, mut methods: impl Iterator<Item = &'a String>) -> Result<(), PlanError> {
    let known = || METHODS.into_iter().chain(api.operations.iter().map(|operation| operation.method.as_str()));
    let Some(method) = methods.find(|method| !known().any(|it| it.eq_ignore_ascii_case(method))) else { return Ok(()) };
    let nearest = nearest(method, known()).map(str::to_owned);
    Err(PlanError::MatchesNothing {
        entry: method.clone(),
        list: "the plan's operations.methods",
        what: "HTTP method",
        nearest,
    })
}

fn all_are_tags<'a>(api: &Api, mut tags: impl Iterator<Item = &'a String>) -> Result<(), PlanError> {
    let declared = || api.operations.iter().flat_map(|operation| &operation.tags);
    let Some(tag) = tags.find(|tag| !declared().any(|known| known == *tag)) else { return Ok(()) };
    let nearest = nearest(tag, declared()).cloned();
    Err(PlanError::MatchesNothing { entry: tag.clone(), list: "the plan's operations.tags", what: "tag", nearest })
}

fn all_are_places<'a>(
    api: &Api,
    list: &'static str,
    mut places: impl Iterator<Item = &'a String>,
) -> Result<(), PlanError> {
    let exists = |place: &str| api.operations.iter().any(|operation| place::exists(api, operation, place));
    let Some(missing) = places.find(|place| !exists(place)) else { return Ok(()) };
    let parameters = api.operations.iter().flat_map(|operation| &operation.parameters);
    let in_the_body = Some(format!("body.{missing}")).filter(|place| exists(place));
    let nearest = in_the_body.or_else(|| nearest(missing, parameters.map(|parameter| &parameter.name)).cloned());
    let what = "parameter or property";
    Err(PlanError::MatchesNothing { entry: missing.clone(), list, what, nearest })
}
