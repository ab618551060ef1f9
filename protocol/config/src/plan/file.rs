//! Reads a plan. Whatever is doubtful is refused, because a plan may be all that keeps a run from writing.

use indexmap::IndexMap;
use serde::Deserialize;
use serde::de::{self, Deserializer, IgnoredAny, Visitor};

use super::{BUILT_IN_PLAN, Entry, Plan, Scope, Strategy};
use crate::Settings;
use crate::nearest::nearest;
use crate::yaml::{self, Node};

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase", expecting = "a plan, which starts with `version: 2`")]
struct Written {
    #[serde(rename = "version")]
    _version: Version,
    strategies: Option<Vec<Strategy>>,
    #[serde(default)]
    operations: Scope,
    /// Its values are taken from the tree of nodes, where scalars keep their spelling.
    #[serde(default, rename = "fixed")]
    _fixed: IndexMap<String, IgnoredAny>,
    #[serde(default)]
    most_requests: IndexMap<Entry, u64>,
    #[serde(default)]
    ignore_checks: IndexMap<Entry, Vec<String>>,
    #[serde(default)]
    ignore_differences: IndexMap<Entry, Vec<String>>,
}

/// Refuses any version but 2 while it is being read, so that the error has its line.
struct Version;

impl<'de> Deserialize<'de> for Version {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_str(Self)
    }
}

impl Visitor<'_> for Version {
    type Value = Self;

    fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("2")
    }

    fn visit_str<E: de::Error>(self, version: &str) -> Result<Self, E> {
        if version == "2" { Ok(self) } else { Err(E::custom("only version 2 can be read (see --print-campaign)")) }
    }
}

pub(super) fn built_in_strategies() -> Vec<Strategy> {
    yaml::typed::<Written>(BUILT_IN_PLAN).ok().and_then(|written| written.strategies).unwrap_or_default()
}

pub(super) fn read(name: &str, text: &str) -> Result<Plan, String> {
    let Node::Map(mut root) = yaml::tree(text).map_err(|error| error.to_string())? else {
        return Err("it must start with `version: 2` (see --print-campaign)".to_owned());
    };
    let written: Written = yaml::typed(text).map_err(|error| error.to_string())?;
    known_checks(written.ignore_checks.values().flatten())?;
    let fixed = if let Some(Node::Map(fixed)) = root.swap_remove("fixed") { fixed } else { IndexMap::new() };
    Ok(Plan {
        supplied: IndexMap::new(),
        name: name.to_owned(),
        strategies: written.strategies.map_or_else(|| Ok(built_in_strategies()), completed)?,
        fixed: fixed.iter().map(|(place, node)| (place.clone(), node.clone().into_json())).collect(),
        fixed_as_written: fixed,
        scope: written.operations,
        most_requests: written.most_requests,
        ignored_checks: written.ignore_checks,
        ignored_differences: written.ignore_differences,
    })
}

/// A strategy that lists no sources has those of the built-in one of its kind.
fn completed(mut strategies: Vec<Strategy>) -> Result<Vec<Strategy>, String> {
    let sum: u64 = strategies.iter().map(|strategy| u64::from(strategy.share)).sum();
    if sum != 100 {
        return Err(format!("the shares of the strategies add up to {sum}, not to 100"));
    }
    let built_in = built_in_strategies();
    for strategy in &mut strategies {
        let Some(model) = built_in.iter().find(|model| model.kind == strategy.kind) else { continue };
        if strategy.sources.is_empty() {
            strategy.sources.clone_from(&model.sources);
        }
        strategy.has_own_sources = strategy.sources != model.sources;
    }
    Ok(strategies)
}

fn known_checks<'a>(mut checks: impl Iterator<Item = &'a String>) -> Result<(), String> {
    let switches = Settings::switches("checks").filter(|(key, _)| *key != "checks.failOnWarnings");
    let known: Vec<_> = switches.map(|(_, name)| name).collect();
    let Some(unknown) = checks.find(|check| !known.contains(check)) else { return Ok(()) };
    Err(format!("`{unknown}` is no check; the nearest is {}", nearest(unknown, known).unwrap_or_default()))
}
