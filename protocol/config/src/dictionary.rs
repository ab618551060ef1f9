//! Dictionaries: values that the user knows the API to accept.

use std::collections::HashMap;

use indexmap::{IndexMap, IndexSet};
use restest_openapi::{Api, Operation};
use serde_json::{Map, Value};

use crate::nearest::{names_of, nearest_operation};
use crate::typing::{TooManyDigits, typed};
use crate::yaml::{self, Node, YamlError};
use crate::{Plan, Source, place};

/// The name by which a plan means restest's own awkward values.
const RESERVED_NAME: &str = "fuzzing";
/// Entries of one dictionary that get a warning each. The rest are counted.
const MOST_WARNINGS: usize = 20;
const KEYS: [&str; 5] = ["version", "name", "description", "keyedBy", "values"];

/// The dictionaries of a run, in the order in which they were handed over.
#[derive(Clone, Debug, Default)]
pub struct Dictionaries {
    pub read: Vec<Dictionary>,
    pub refused: Vec<RefusedDictionary>,
}

#[derive(Clone, Debug)]
pub struct Dictionary {
    pub name: String,
    /// Its file.
    pub from: String,
    /// By operation, then by dotted place.
    values: IndexMap<String, IndexMap<String, Vec<Value>>>,
    as_written: Node,
}

#[derive(Clone, Debug)]
pub struct RefusedDictionary {
    pub from: String,
    pub reason: String,
}

#[derive(Debug, thiserror::Error)]
enum DictionaryError {
    #[error(transparent)]
    Syntax(#[from] YamlError),
    #[error("it needs {0}")]
    Needs(&'static str),
    #[error("`{0}` is not one of its keys, which are {keys}", keys = KEYS.join(", "))]
    UnknownKey(String),
    #[error("the name `{RESERVED_NAME}` is reserved")]
    ReservedName,
    #[error("its name, `{name}`, is already that of {by}")]
    NameTaken { name: String, by: String },
    #[error("`{0}` must hold places, each with a list of values")]
    NoPlaces(String),
    #[error("`{place}` of `{operation}` must be a list of values, such as [1, 2]")]
    NoList { operation: String, place: String },
}

impl Dictionaries {
    /// Reads one more. One that cannot be used is listed as refused, and never stops a run.
    pub fn add(&mut self, from: &str, text: &str) {
        let dictionary = Dictionary::read(from, text).and_then(|new| {
            match self.read.iter().find(|earlier| earlier.name == new.name) {
                Some(earlier) => Err(DictionaryError::NameTaken { name: new.name, by: earlier.from.clone() }),
                None => Ok(new),
            }
        });
        match dictionary {
            Ok(dictionary) => self.read.push(dictionary),
            Err(error) => self.refuse(from, error.to_string()),
        }
    }

    /// Gives the values the types that `api` declares for their places.
    pub fn typed_for(mut self, api: &Api) -> Self {
        let operations = by_name(api);
        for mut dictionary in std::mem::take(&mut self.read) {
            match dictionary.retype(api, &operations) {
                Ok(()) => self.read.push(dictionary),
                Err(error) => self.refuse(&dictionary.from, error.to_string()),
            }
        }
        self
    }

    pub fn refuse(&mut self, from: &str, reason: String) {
        self.refused.push(RefusedDictionary { from: from.to_owned(), reason });
    }

    /// A sentence for each file that was refused, each entry that matches nothing, and each that the plan asks in vain.
    pub fn warnings(&self, api: &Api, plan: &Plan) -> Vec<String> {
        let refused = self
            .refused
            .iter()
            .map(|RefusedDictionary { from, reason }| format!("The dictionary {from} is not used: {reason}."));
        let operations = by_name(api);
        let unmatched = self.read.iter().flat_map(|dictionary| dictionary.warnings(api, &operations));
        let absent: IndexSet<_> = plan.sources().filter_map(|source| self.absent(source)).collect();
        let absent =
            absent.into_iter().map(|name| format!("The plan asks the dictionary `{name}`, which was not given."));
        refused.chain(unmatched).chain(absent).collect()
    }

    fn absent<'a>(&self, source: &'a Source) -> Option<&'a String> {
        let Source::Dictionary(name) = source else { return None };
        (name != RESERVED_NAME && self.read.iter().all(|dictionary| dictionary.name != *name)).then_some(name)
    }

    /// The dictionary's name, the dotted place and the values, of which there is at least one.
    pub fn for_operation<'a>(
        &'a self,
        operation: &Operation,
    ) -> impl Iterator<Item = (&'a str, &'a str, &'a [Value])> + use<'a> {
        let mut names = if self.read.is_empty() { Vec::new() } else { Vec::from(names_of(operation)) };
        names.dedup();
        self.read.iter().flat_map(move |dictionary| {
            let places = names.clone().into_iter().filter_map(|name| dictionary.values.get(&name)).flatten();
            let filled = places.filter(|(_, values)| !values.is_empty());
            filled.map(|(place, values)| (dictionary.name.as_str(), place.as_str(), values.as_slice()))
        })
    }
}

fn by_name(api: &Api) -> HashMap<String, &Operation> {
    api.operations.iter().flat_map(|operation| names_of(operation).map(|name| (name, operation))).collect()
}

impl Dictionary {
    fn retype(&mut self, api: &Api, operations: &HashMap<String, &Operation>) -> Result<(), TooManyDigits> {
        for (name, places) in &mut self.values {
            let Some(operation) = operations.get(name) else { continue };
            for (place, values) in places {
                if let Some(Node::List(nodes)) = self.as_written.get("values").and_then(|it| it.get(name)?.get(place)) {
                    *values =
                        nodes.iter().map(|node| typed(node, place, api, &[operation])).collect::<Result<_, _>>()?;
                }
            }
        }
        Ok(())
    }

    fn warnings(&self, api: &Api, operations: &HashMap<String, &Operation>) -> Vec<String> {
        let mut unmatched = Vec::new();
        for (name, places) in &self.values {
            match operations.get(name) {
                Some(operation) => {
                    let missing = places.keys().filter(|place| !place::exists(api, operation, place));
                    unmatched.extend(missing.map(|place| (name, Some(place))));
                }
                None => unmatched.push((name, None)),
            }
        }
        let from = &self.from;
        let warning = |(name, place): &(&String, Option<&String>)| match place {
            Some(place) => format!("In the dictionary {from}, `{place}` matches nothing in `{name}`."),
            None => {
                let nearest = nearest_operation(api, name).unwrap_or_default();
                format!("In the dictionary {from}, `{name}` matches no operation; the nearest is `{nearest}`.")
            }
        };
        let more = unmatched.len().saturating_sub(MOST_WARNINGS);
        let more = (more > 0).then(|| format!("In the dictionary {from}, {more} more entries match nothing."));
        unmatched.iter().take(MOST_WARNINGS).map(warning).chain(more).collect()
    }

    fn read(from: &str, text: &str) -> Result<Self, DictionaryError> {
        let as_written = yaml::tree(text)?;
        let Value::Object(mut root) = as_written.clone().into_json() else {
            return Err(DictionaryError::Needs("`version`, `name` and `values`"));
        };
        let name = name_in(&root)?;
        let operations = match root.remove("values") {
            Some(Value::Object(operations)) => operations,
            Some(Value::Null) => Map::new(),
            _ => return Err(DictionaryError::Needs("`values`, by operation")),
        };
        let values =
            operations.into_iter().map(|(operation, places)| Ok((operation.clone(), lists(operation, places)?)));
        Ok(Self { name, from: from.to_owned(), values: values.collect::<Result<_, DictionaryError>>()?, as_written })
    }
}

/// Checks everything but the values.
fn name_in(root: &Map<String, Value>) -> Result<String, DictionaryError> {
    if let Some(unknown) = root.keys().find(|key| !KEYS.contains(&key.as_str())) {
        return Err(DictionaryError::UnknownKey(unknown.clone()));
    }
    if root.get("version").is_none_or(|version| version != 1.0 && version != "1") {
        return Err(DictionaryError::Needs("`version: 1`"));
    }
    if root.get("keyedBy").is_some_and(|keyed_by| keyed_by != "operationAndParameter") {
        return Err(DictionaryError::Needs("`keyedBy: operationAndParameter`"));
    }
    match root.get("name") {
        Some(Value::String(name)) if name == RESERVED_NAME => Err(DictionaryError::ReservedName),
        Some(Value::String(name)) if !name.is_empty() => Ok(name.clone()),
        Some(Value::Number(name)) => Ok(name.to_string()),
        _ => Err(DictionaryError::Needs("a `name`")),
    }
}

fn lists(operation: String, places: Value) -> Result<IndexMap<String, Vec<Value>>, DictionaryError> {
    let places = match places {
        Value::Object(places) => places,
        Value::Null => Map::new(),
        _ => return Err(DictionaryError::NoPlaces(operation)),
    };
    let list = |(place, values)| match values {
        Value::Array(values) => Ok((place, values)),
        _ => Err(DictionaryError::NoList { operation: operation.clone(), place }),
    };
    places.into_iter().map(list).collect()
}
