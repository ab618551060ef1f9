//! The file's data. Operations go by their names, so that it outlives changes to the document.

use std::collections::BTreeMap;

use restest_openapi::Location;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Recipe;

pub const FILE_NAME: &str = "learned.json";
const VERSION: u32 = 1;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Learned {
    /// In an order in which they have worked. Each rests only on earlier ones.
    pub recipes: Vec<Recipe>,
    pub rules: Vec<InputRule>,
    pub links: Vec<Link>,
    /// By operation.
    pub walks: BTreeMap<String, Walk>,
    /// By the operation that they start with, and then by name: the rounds that the checks' scripts have had.
    #[serde(default)]
    pub scripts: BTreeMap<String, BTreeMap<String, u32>>,
}

/// What refusals have said of one input.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct InputRule {
    pub operation: String,
    #[serde(rename = "in")]
    pub location: Location,
    /// Dotted, such as `body.owner.id`.
    pub place: String,
    pub demands: Vec<Demand>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Demand {
    Required,
    Unique,
    Existing,
    OneOf(Vec<Value>),
    Format(String),
    Pattern(String),
    Between(Option<f64>, Option<f64>),
    /// A key of an object whose keys the document leaves open.
    Key(String),
}

/// An input that has accepted the value of another operation's field.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Link {
    pub operation: String,
    pub input: String,
    pub from: String,
    pub field: String,
}

/// How far an operation's boundary walk has come: `taken` steps from `start` on, of `length`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Walk {
    pub start: usize,
    pub taken: usize,
    pub length: usize,
}

#[derive(Debug, thiserror::Error)]
pub enum Damaged {
    #[error("it is not what a run of restest has learned: {0}")]
    Malformed(#[from] serde_json::Error),
    #[error("it has the version {0}, and this restest reads version {VERSION}")]
    OtherVersion(u32),
    #[error("its recipe {0} takes a value from one that does not come before it")]
    OutOfOrder(usize),
}

#[derive(Deserialize)]
#[serde(expecting = "an object with a `version`")]
struct Versioned {
    version: u32,
}

#[derive(Serialize)]
struct File<'a> {
    version: u32,
    #[serde(flatten)]
    learned: &'a Learned,
}

impl Learned {
    pub fn from_json(text: &str) -> Result<Self, Damaged> {
        let learned: Self = match serde_json::from_str::<Versioned>(text)?.version {
            VERSION => serde_json::from_str(text)?,
            other => return Err(Damaged::OtherVersion(other)),
        };
        let looks_ahead = |(at, recipe): (usize, &Recipe)| recipe.sources().any(|source| source >= at);
        match learned.recipes.iter().enumerate().position(looks_ahead) {
            Some(at) => Err(Damaged::OutOfOrder(at)),
            None => Ok(learned),
        }
    }

    pub fn to_json(&self) -> serde_json::Result<String> {
        serde_json::to_string(&File { version: VERSION, learned: self })
    }

    /// Recipes, rules, links and walks together.
    pub fn count(&self) -> usize {
        self.recipes.len() + self.rules.len() + self.links.len() + self.walks.len()
    }
}
