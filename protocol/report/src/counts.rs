//! Counts of replies, by class and over time.

use std::collections::BTreeMap;
use std::ops::AddAssign;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::Span;
use crate::scalars::is_default;

/// The class of a status, such as `4xx`, or `noReply`.
pub fn status_class(status: Option<u16>) -> String {
    status.map_or_else(|| "noReply".to_owned(), |status| format!("{}xx", status / 100))
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ByClass {
    #[serde(rename = "2xx", skip_serializing_if = "is_default")]
    pub success: u64,
    #[serde(rename = "3xx", skip_serializing_if = "is_default")]
    pub redirect: u64,
    #[serde(rename = "4xx", skip_serializing_if = "is_default")]
    pub refusal: u64,
    #[serde(rename = "5xx", skip_serializing_if = "is_default")]
    pub server_error: u64,
    #[serde(rename = "noReply", skip_serializing_if = "is_default")]
    pub no_reply: u64,
    /// Statuses outside 200 to 599.
    #[serde(skip_serializing_if = "is_default")]
    pub other: u64,
}

impl ByClass {
    pub fn add(&mut self, status: Option<u16>, count: u64) {
        let class = match status {
            Some(200..=299) => &mut self.success,
            Some(300..=399) => &mut self.redirect,
            Some(400..=499) => &mut self.refusal,
            Some(500..=599) => &mut self.server_error,
            Some(_) => &mut self.other,
            None => &mut self.no_reply,
        };
        *class += count;
    }

    pub fn named(&self) -> [(&'static str, u64); 6] {
        [
            ("2xx", self.success),
            ("3xx", self.redirect),
            ("4xx", self.refusal),
            ("5xx", self.server_error),
            ("other", self.other),
            ("no reply", self.no_reply),
        ]
    }

    pub fn total(&self) -> u64 {
        self.named().iter().map(|(_, count)| count).sum()
    }

    pub fn answered(&self) -> u64 {
        self.total() - self.no_reply
    }
}

impl AddAssign for ByClass {
    fn add_assign(&mut self, more: Self) {
        self.success += more.success;
        self.redirect += more.redirect;
        self.refusal += more.refusal;
        self.server_error += more.server_error;
        self.no_reply += more.no_reply;
        self.other += more.other;
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Classes {
    pub by_class: ByClass,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StatusCounts {
    pub by_class: ByClass,
    pub by_status: BTreeMap<u16, u64>,
}

impl StatusCounts {
    pub fn add(&mut self, status: Option<u16>) {
        self.by_class.add(status, 1);
        if let Some(status) = status {
            *self.by_status.entry(status).or_default() += 1;
        }
    }
}

impl AddAssign<&Self> for StatusCounts {
    fn add_assign(&mut self, more: &Self) {
        self.by_class += more.by_class;
        for (status, count) in &more.by_status {
            *self.by_status.entry(*status).or_default() += count;
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Timeline {
    pub started_at: Timestamp,
    pub budget: Span,
    pub interval: Span,
    pub intervals: Vec<Classes>,
}
