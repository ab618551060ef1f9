//! Where a strategy's values come from.

use indexmap::IndexMap;
use serde::{Deserialize, Deserializer};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    Enum,
    Example,
    Default,
    /// The run's memory.
    Observed,
    Random,
    /// All of them, in the order in which they were handed over.
    Dictionaries,
    Dictionary(String),
    /// Draws among the members that have a value. No member is itself a group, and no weight is 0.
    Weighted(Vec<(Source, u32)>),
}

impl Source {
    /// A group's members, or else itself.
    pub fn members(&self) -> impl Iterator<Item = &Self> + Clone {
        let (members, itself) = match self {
            Self::Weighted(members) => (&members[..], None),
            source => (&[][..], Some(source)),
        };
        members.iter().map(|(source, _)| source).chain(itself)
    }
}

pub(super) fn read<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Source>, D::Error> {
    let written = Vec::<Written>::deserialize(deserializer)?;
    if written.is_empty() {
        return Err(serde::de::Error::custom("a strategy needs at least one source"));
    }
    written.into_iter().map(Source::try_from).collect::<Result<_, _>>().map_err(serde::de::Error::custom)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "`source:`, `dictionary:` or `weighted:`")]
struct Written {
    source: Option<Simple>,
    dictionary: Option<String>,
    weighted: Option<Weights>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Simple {
    Enum,
    Example,
    Default,
    Observed,
    Random,
    Dictionaries,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, default, expecting = "sources with their weights")]
struct Weights {
    r#enum: u32,
    example: u32,
    default: u32,
    observed: u32,
    random: u32,
    dictionaries: u32,
    dictionary: IndexMap<String, u32>,
}

impl TryFrom<Written> for Source {
    type Error = String;

    fn try_from(written: Written) -> Result<Self, String> {
        match (written.source, written.dictionary, written.weighted) {
            (Some(Simple::Enum), None, None) => Ok(Self::Enum),
            (Some(Simple::Example), None, None) => Ok(Self::Example),
            (Some(Simple::Default), None, None) => Ok(Self::Default),
            (Some(Simple::Observed), None, None) => Ok(Self::Observed),
            (Some(Simple::Random), None, None) => Ok(Self::Random),
            (Some(Simple::Dictionaries), None, None) => Ok(Self::Dictionaries),
            (None, Some(name), None) => Ok(Self::Dictionary(name)),
            (None, None, Some(weights)) => weights.try_into(),
            _ => Err("each of the sources is exactly one of `source:`, `dictionary:` and `weighted:`".to_owned()),
        }
    }
}

impl TryFrom<Weights> for Source {
    type Error = String;

    fn try_from(weights: Weights) -> Result<Self, String> {
        let simple = [
            (Self::Enum, weights.r#enum),
            (Self::Dictionaries, weights.dictionaries),
            (Self::Observed, weights.observed),
            (Self::Random, weights.random),
            (Self::Example, weights.example),
            (Self::Default, weights.default),
        ];
        let named = weights.dictionary.into_iter().map(|(name, weight)| (Self::Dictionary(name), weight));
        let members: Vec<_> = simple.into_iter().chain(named).filter(|(_, weight)| *weight > 0).collect();
        match members.iter().map(|(_, weight)| u64::from(*weight)).sum::<u64>() {
            100 => Ok(Self::Weighted(members)),
            sum => Err(format!("the weights of a group add up to {sum}, not to 100")),
        }
    }
}
