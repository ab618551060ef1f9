//! What sets a crash off: the place and the class of value without which the request works.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Text;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Trigger {
    /// Such as `body.tags[].label` or `query.limit`. Empty where it is no value.
    #[serde(default, skip_serializing_if = "str::is_empty")]
    pub place: Text,
    pub class: TriggerClass,
    /// The value that showed it, for a class that holds harmless values too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub witness: Option<Value>,
}

/// The classes of a value are tried in this order, so a wider one comes before those within it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum TriggerClass {
    BrokenBody,
    OtherMediaType,
    Null,
    OtherType,
    UnknownId,
    Malformed,
    Empty,
    Blank,
    Nul,
    ControlCharacter,
    Quote,
    PatternCharacter,
    NonAscii,
    Long,
    RepeatedItem,
    Zero,
    Negative,
    Fraction,
    /// One member of an enumeration, or a truth value.
    Equal(Text),
    Large,
    Unusual,
    Present,
    Missing,
    SecondTime,
    /// After a request to this operation.
    After(Text),
    AtOnce,
    /// No change to the request made it work.
    Unknown,
}

impl Trigger {
    pub fn of_no_value(class: TriggerClass) -> Self {
        Self { place: Text::default(), class, witness: None }
    }
}

impl TriggerClass {
    /// Whether ordinary requests seldom have such a value.
    pub fn is_odd(&self) -> bool {
        *self <= Self::Fraction
    }
}

/// Problem ids are made from these words, so they must never change.
impl fmt::Display for TriggerClass {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::BrokenBody => "broken syntax",
            Self::OtherMediaType => "another media type",
            Self::Null => "null",
            Self::OtherType => "another type",
            Self::UnknownId => "an unknown id",
            Self::Malformed => "a malformed text",
            Self::Empty => "an empty value",
            Self::Blank => "only white space",
            Self::Nul => "NUL",
            Self::ControlCharacter => "a control character",
            Self::Quote => "a quote",
            Self::PatternCharacter => "a pattern character",
            Self::NonAscii => "a character outside ASCII",
            Self::Long => "a long value",
            Self::RepeatedItem => "a repeated item",
            Self::Zero => "zero",
            Self::Negative => "a negative number",
            Self::Fraction => "a fraction",
            Self::Equal(value) => value,
            Self::Large => "a large number",
            Self::Unusual => "an unusual value",
            Self::Present => "any value",
            Self::Missing => "no value",
            Self::SecondTime => "the same request a second time",
            Self::After(operation) => return write!(out, "an earlier {operation}"),
            Self::AtOnce => "requests at the same moment",
            Self::Unknown => "nothing in the request",
        })
    }
}

impl fmt::Display for Trigger {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.place.is_empty() { self.class.fmt(out) } else { write!(out, "{} in {}", self.class, self.place) }
    }
}
