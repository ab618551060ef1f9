//! Faults: their kinds, their counts and their write-ups.

use std::borrow::Cow;

use jiff::Timestamp;
use restest_messages::{FaultKind, Severity, Unjudgeable};
use serde::{Deserialize, Serialize};

use crate::PackedInteraction;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Kind {
    pub code: u16,
    pub id: Cow<'static, str>,
    pub label: String,
    pub severity: Severity,
    pub title: Cow<'static, str>,
}

impl Kind {
    pub fn of(kind: &FaultKind, severity: Severity) -> Self {
        Self { code: kind.code, id: kind.id.into(), label: label(kind), severity, title: kind.title.into() }
    }
}

fn label(kind: &FaultKind) -> String {
    format!("F{}:{}", kind.code, kind.descriptive_name)
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Category {
    #[serde(flatten)]
    pub kind: Kind,
    pub descriptive_name: Cow<'static, str>,
    pub test_case_label: Cow<'static, str>,
}

impl Category {
    pub fn of(kind: &FaultKind, severity: Severity) -> Self {
        Self {
            kind: Kind::of(kind, severity),
            descriptive_name: kind.descriptive_name.into(),
            test_case_label: kind.test_case_label.into(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CategoryCount {
    #[serde(flatten)]
    pub category: Category,
    pub advice: String,
    pub count: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StatusFaults {
    #[serde(flatten)]
    pub kind: Kind,
    pub status_class: String,
    pub count: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct OperationFaults {
    pub operation: String,
    #[serde(flatten)]
    pub kind: Kind,
    pub count: u64,
    pub written_in_full: u64,
    pub counted_only: u64,
    pub first_seen_at: Timestamp,
    pub last_seen_at: Timestamp,
}

/// One fault, written in full.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct WriteUp {
    pub category: Category,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub context: Option<String>,
    pub operation: String,
    pub summary: String,
    pub details: Vec<String>,
    pub curl: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub status: Option<u16>,
    pub status_class: String,
    pub interaction: PackedInteraction,
    pub problem: String,
}

/// Replies that one check could not judge, for one reason.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct NotCheckedRow {
    pub code: u16,
    pub id: String,
    pub label: String,
    pub what: String,
    pub reason: Unjudgeable,
    pub why: String,
    pub replies: u64,
    pub operations: Vec<OperationReplies>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct OperationReplies {
    pub operation: String,
    pub replies: u64,
}

impl NotCheckedRow {
    pub fn of(kind: &FaultKind, reason: Unjudgeable, operations: Vec<OperationReplies>) -> Self {
        Self {
            code: kind.code,
            id: kind.id.to_owned(),
            label: label(kind),
            what: kind.title.to_owned(),
            reason,
            why: why(reason).to_owned(),
            replies: operations.iter().map(|operation| operation.replies).sum(),
            operations,
        }
    }
}

fn why(reason: Unjudgeable) -> &'static str {
    match reason {
        Unjudgeable::NoShapeDeclared => "the document declares no shape for the reply",
        Unjudgeable::NotJson => "the reply is not JSON",
        Unjudgeable::CutShort => "the reply is longer than engine.maxRetainedResponseBytes",
        Unjudgeable::NotUtf8 => "the reply is not UTF-8",
        Unjudgeable::ShapeUnusable => "the declared shape cannot be used",
        Unjudgeable::KeyHidden => "a key or a secret in the reply was masked",
        Unjudgeable::NoReplyDeclared => "the document declares no such reply",
        Unjudgeable::ReadInPart => "only a part of the reply came",
        Unjudgeable::NoContentTypeDeclared => "the document declares no media type for the reply",
    }
}
