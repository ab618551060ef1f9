//! How durations and identifiers are spelt.

use std::ops::AddAssign;
use std::time::Duration;

use jiff::SignedDuration;
use restest_case::CaseId;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A duration, written in ISO 8601: `PT10.4S`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span(pub Duration);

impl Span {
    /// The mean of `count` durations that add up to this one.
    pub fn mean_of(self, count: u64) -> Self {
        let nanos = self.0.as_nanos().checked_div(u128::from(count)).unwrap_or(0);
        Self(Duration::from_nanos(u64::try_from(nanos).unwrap_or(u64::MAX)))
    }
}

impl AddAssign for Span {
    fn add_assign(&mut self, other: Self) {
        self.0 = self.0.saturating_add(other.0);
    }
}

impl Serialize for Span {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        SignedDuration::try_from(self.0).unwrap_or(SignedDuration::MAX).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Span {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Duration::try_from(SignedDuration::deserialize(deserializer)?).map(Self).map_err(D::Error::custom)
    }
}

/// The id of a test case and of its interaction. It is written as text, so that readers treat it as a name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Id(pub CaseId);

impl Serialize for Id {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&self.0.0)
    }
}

impl<'de> Deserialize<'de> for Id {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map(|number| Self(CaseId(number))).map_err(D::Error::custom)
    }
}

pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
