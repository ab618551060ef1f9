//! One request that went out, and how it ended. Keys are already masked.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use bytes::Bytes;
use http::{HeaderMap, Method, Version, header};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{TestCase, Twin};

const LONGEST_WRITE_KEPT: usize = 2048;

/// What stands in place of a key.
pub const MASK: &str = "REDACTED-AUTH";

/// Parsed JSON takes ten times the room of its text, and many exchanges are alive at once.
const LONGEST_BODY_LEFT_PARSED: usize = 8 * 1024;

#[derive(Clone, Debug, Default)]
pub struct HttpRequest {
    pub method: Method,
    /// Whole, and already escaped so that no client rewrites it.
    pub url: String,
    pub headers: HeaderMap,
    pub body: Option<Bytes>,
}

#[derive(Debug)]
pub struct Interaction {
    pub case: Arc<TestCase>,
    /// Time since the run's start.
    pub sent: Duration,
    pub elapsed: Duration,
    /// Exactly what went over the wire.
    pub request: HttpRequest,
    pub ending: Ending,
    /// In a comparison, if the case went to the old side too.
    pub twin: Option<Box<Twin>>,
}

impl Interaction {
    pub fn reply(&self) -> Option<&Reply> {
        match &self.ending {
            Ending::Answered(reply) => Some(reply),
            Ending::Malformed { .. } | Ending::Failed(_) => None,
        }
    }

    pub fn status(&self) -> Option<u16> {
        self.reply().map(|reply| reply.status)
    }

    pub fn succeeded(&self) -> bool {
        matches!(self.status(), Some(200..=299))
    }

    /// Whether it is a write of the run's exploring that was accepted, and is small enough to be kept for a repeat.
    pub fn is_an_ordinary_write(&self) -> bool {
        self.succeeded()
            && !self.request.method.is_safe()
            && matches!(self.case.purpose, crate::Purpose::Explore | crate::Purpose::Prerequisite)
            && self.case.step.is_none()
            && self.request.body.as_ref().is_none_or(|body| body.len() <= LONGEST_WRITE_KEPT)
    }

    /// It succeeded and is finished: a 202 only promises.
    pub fn is_done(&self) -> bool {
        self.succeeded() && self.status() != Some(202)
    }

    /// The API said that there is no such thing.
    pub fn is_missing(&self) -> bool {
        matches!(self.status(), Some(404 | 410))
    }

    /// The API said no, and not that it is busy or broken.
    pub fn is_refused(&self) -> bool {
        matches!(self.status(), Some(300..=428))
    }

    pub fn json(&self) -> Option<&Value> {
        self.reply()?.json()
    }

    /// How it ended, as the end of a sentence.
    pub fn in_words(&self) -> String {
        match &self.ending {
            Ending::Answered(reply) => format!("answered {}", reply.status),
            Ending::Malformed { reason } => format!("answered with something other than HTTP ({reason})"),
            Ending::Failed(failure) => format!("got no answer ({})", failure.reason),
        }
    }

    /// When it ended, since the run's start.
    pub fn ended(&self) -> Duration {
        self.sent.saturating_add(self.elapsed)
    }

    /// Whether an outage would explain it.
    pub fn looks_away(&self) -> bool {
        matches!(self.ending, Ending::Failed(_)) || matches!(self.status(), Some(502..=504))
    }

    pub fn is_told_to_wait(&self) -> bool {
        let says_when = |reply: &Reply| reply.headers.contains_key(header::RETRY_AFTER);
        self.reply().is_some_and(|reply| reply.status == 429 || (reply.status == 503 && says_when(reply)))
    }

    /// Roughly the memory that it keeps alive.
    pub fn bytes_held(&self) -> usize {
        // Parsed JSON takes several times the room of its text.
        let old = self.twin.as_ref().map_or(0, |twin| twin.old.bytes_held());
        old + self.request.body.as_ref().map_or(0, Bytes::len) + self.reply().map_or(0, |reply| reply.body.len() * 8)
    }
}

#[derive(Debug)]
pub enum Ending {
    /// A status line came, whatever became of the body.
    Answered(Reply),
    /// Bytes came that are not HTTP.
    Malformed {
        reason: String,
    },
    Failed(Failure),
}

impl Ending {
    pub fn never_connected(&self) -> bool {
        matches!(self, Self::Failed(Failure { kind: FailureKind::NoConnection | FailureKind::ConnectionTimedOut, .. }))
    }
}

#[derive(Clone, Debug)]
pub struct Failure {
    pub kind: FailureKind,
    pub reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum FailureKind {
    /// Refused, an unknown host, or a failed TLS handshake.
    NoConnection,
    ConnectionTimedOut,
    /// Connected, and no status line came in time.
    ReplyTimedOut,
    /// The same, but it may only have waited behind another request of the run.
    TimedOutAmongOthers,
    /// Closed or reset before a status line. On a reused connection that proves nothing.
    Dropped,
    Other,
}

/// How much of a reply's body is held.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Extent {
    #[default]
    Whole,
    /// Longer than is kept; `wire_length` bytes came.
    #[serde(rename_all = "camelCase")]
    CutShort { wire_length: u64 },
    /// It broke off, ran out of time, could not be decompressed, or is a stream that was left.
    ReadInPart,
}

#[derive(Debug, Default)]
pub struct Reply {
    pub status: u16,
    pub version: Version,
    pub headers: HeaderMap,
    /// Decompressed.
    pub body: Bytes,
    pub extent: Extent,
    /// It echoed a key, so it is no longer what the API sent.
    pub key_hidden: bool,
    /// None if no check of the user's hooks is for its operation.
    pub user_checks: Option<Vec<UserCheck>>,
    /// Filled by [`Reply::json`].
    pub parsed: OnceLock<Option<Value>>,
}

/// What one of the user's checks made of a reply.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct UserCheck {
    pub name: String,
    /// None if it passed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<String>,
    /// The file and the line of the assertion that failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub place: Option<String>,
}

impl UserCheck {
    /// What they all go by, among the `checks` settings and in a problem.
    pub const SWITCH: &str = "userCheck";
}

impl Reply {
    pub fn header(&self, name: impl header::AsHeaderName) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub fn media_type(&self) -> Option<&str> {
        self.header(header::CONTENT_TYPE)
    }

    /// The last segment of the path in `Location`, which names what a creation made.
    pub fn location_segment(&self) -> Option<Cow<'_, str>> {
        let path = self.header(header::LOCATION)?.split(['?', '#']).next()?;
        Some(percent_encoding::percent_decode_str(path.trim_end_matches('/').rsplit('/').next()?).decode_utf8_lossy())
    }

    /// The body as JSON, whatever type it claims. It is parsed once for all readers.
    pub fn json(&self) -> Option<&Value> {
        self.parsed.get_or_init(|| self.parse()).as_ref()
    }

    /// As [`Self::json`], but the tree of a long body is the caller's own, and is freed with it.
    pub fn json_in_passing(&self) -> Option<Cow<'_, Value>> {
        if self.body.len() > LONGEST_BODY_LEFT_PARSED && self.parsed.get().is_none() {
            return self.parse().map(Cow::Owned);
        }
        self.json().map(Cow::Borrowed)
    }

    /// The body without a byte order mark.
    pub fn unmarked_body(&self) -> &[u8] {
        self.body.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&self.body)
    }

    fn parse(&self) -> Option<Value> {
        let text = self.unmarked_body();
        if text.is_empty() { None } else { serde_json::from_slice(text).ok() }
    }
}
