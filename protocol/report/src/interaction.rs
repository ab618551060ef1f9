//! An interaction as JSON, and back.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http::{HeaderMap, HeaderName, HeaderValue, StatusCode, Version, header};
use jiff::Timestamp;
use restest_case::{Ending, Extent, Failure, FailureKind, HttpRequest, Interaction, Reply, UserCheck};
use restest_openapi::Api;
use restest_secrets::Mask;
use serde::{Deserialize, Serialize};

use crate::case::{bytes_of, text_or_base64};
use crate::scalars::is_default;
use crate::{CaseRecord, Earlier, Id, Packed, RecordError, Span};

/// Each as ALPN names it, and as a status line does. Version 0.1.0 stored the latter.
const PROTOCOLS: [(Version, [&str; 2]); 5] = [
    (Version::HTTP_11, ["http/1.1", "HTTP/1.1"]),
    (Version::HTTP_2, ["h2", "HTTP/2"]),
    (Version::HTTP_10, ["http/1.0", "HTTP/1.0"]),
    (Version::HTTP_3, ["h3", "HTTP/3"]),
    (Version::HTTP_09, ["http/0.9", "HTTP/0.9"]),
];

pub type PackedInteraction = Packed<InteractionRecord<'static>>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct InteractionRecord<'a> {
    pub id: Id,
    pub sent_at: Timestamp,
    pub elapsed: Span,
    pub test_case: CaseRecord<'a>,
    pub request: RequestRecord<'a>,
    pub outcome: OutcomeRecord<'a>,
    /// In a report's problem, the same case on the old side of a comparison.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub against: Option<Box<InteractionRecord<'a>>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RequestRecord<'a> {
    pub method: Cow<'a, str>,
    pub url: Cow<'a, str>,
    pub headers: Vec<HeaderRecord<'a>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub body: Option<BodyRecord<'a>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HeaderRecord<'a> {
    pub name: Cow<'a, str>,
    pub value: Cow<'a, str>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct BodyRecord<'a> {
    pub media_type: Option<Cow<'a, str>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<Cow<'a, str>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub base64: Option<String>,
    /// The whole body's length, when only its start is here.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub wire_length: Option<u64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum OutcomeKind {
    #[default]
    Answered,
    Malformed,
    Failed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Awaited {
    Reply,
    Connection,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct OutcomeRecord<'a> {
    pub kind: OutcomeKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<u16>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status_text: Option<Cow<'a, str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub protocol: Option<Cow<'a, str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub headers: Option<Vec<HeaderRecord<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub body: Option<BodyRecord<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<Cow<'a, str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timed_out_waiting_for: Option<Awaited>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<FailureKind>,
    #[serde(skip_serializing_if = "is_default")]
    pub read_in_part: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub key_hidden: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub user_checks: Option<Vec<UserCheck>>,
}

impl<'a> InteractionRecord<'a> {
    /// `started_at` is the run's start.
    pub fn of(api: &'a Api, started_at: Timestamp, interaction: &'a Interaction) -> Self {
        let mut record = Self::without_headers(api, started_at, interaction);
        record.request.headers = HeaderRecord::all(&interaction.request.headers);
        record.outcome.headers = interaction.reply().map(|reply| HeaderRecord::all(&reply.headers));
        record
    }

    /// With empty lists at `request.headers` and, if it was answered, at `outcome.headers`.
    pub fn without_headers(api: &'a Api, started_at: Timestamp, interaction: &'a Interaction) -> Self {
        Self {
            id: Id(interaction.case.id),
            sent_at: started_at.checked_add(interaction.sent).unwrap_or(Timestamp::MAX),
            elapsed: Span(interaction.elapsed),
            test_case: CaseRecord::of(api, &interaction.case),
            request: RequestRecord::without_headers(&interaction.request),
            outcome: OutcomeRecord::without_headers(&interaction.ending),
            against: None,
        }
    }

    pub fn to_interaction(
        &self,
        api: &Api,
        started_at: Timestamp,
        earlier: Earlier,
    ) -> Result<Interaction, RecordError> {
        Ok(Interaction {
            twin: None,
            case: Arc::new(self.test_case.to_case(api, earlier)?),
            sent: Duration::try_from(self.sent_at.duration_since(started_at)).unwrap_or_default(),
            elapsed: self.elapsed.0,
            request: self.request.to_request()?,
            ending: self.outcome.to_ending()?,
        })
    }
}

impl<'a> RequestRecord<'a> {
    pub fn of(request: &'a HttpRequest) -> Self {
        Self { headers: HeaderRecord::all(&request.headers), ..Self::without_headers(request) }
    }

    fn without_headers(request: &'a HttpRequest) -> Self {
        Self {
            method: Cow::Borrowed(request.method.as_str()),
            url: Cow::Borrowed(&request.url),
            headers: Vec::new(),
            body: request.body.as_ref().map(|body| BodyRecord::of(&request.headers, body)),
        }
    }

    pub fn to_request(&self) -> Result<HttpRequest, RecordError> {
        Ok(HttpRequest {
            method: self.method.parse().map_err(|_| RecordError::Damaged("method"))?,
            url: self.url.to_string(),
            headers: header_map(&self.headers)?,
            body: self.body.as_ref().map(BodyRecord::bytes).transpose()?,
        })
    }
}

impl<'a> HeaderRecord<'a> {
    pub fn all(headers: &'a HeaderMap) -> Vec<Self> {
        let record = |(name, value): (&'a HeaderName, &'a HeaderValue)| Self {
            name: Cow::Borrowed(name.as_str()),
            value: String::from_utf8_lossy(value.as_bytes()),
        };
        headers.iter().map(record).collect()
    }

    /// Those of a reply.
    pub fn masked(headers: &'a HeaderMap, mask: &Mask) -> Vec<Self> {
        let masked = |Self { name, value }| Self { value: mask.header(&name, &value).map_or(value, Cow::Owned), name };
        Self::all(headers).into_iter().map(masked).collect()
    }
}

fn header_map(records: &[HeaderRecord]) -> Result<HeaderMap, RecordError> {
    let mut headers = HeaderMap::new();
    for HeaderRecord { name, value } in records {
        let pair = HeaderName::from_bytes(name.as_bytes()).ok().zip(HeaderValue::from_bytes(value.as_bytes()).ok());
        let appended = pair.and_then(|(name, value)| headers.try_append(name, value).ok());
        appended.ok_or(RecordError::Damaged("header"))?;
    }
    Ok(headers)
}

impl<'a> BodyRecord<'a> {
    fn of(headers: &'a HeaderMap, bytes: &'a [u8]) -> Self {
        let (text, base64) = text_or_base64(bytes);
        let media_type = headers.get(header::CONTENT_TYPE).map(|value| String::from_utf8_lossy(value.as_bytes()));
        Self { media_type, text, base64, wire_length: None }
    }

    /// Hides the masked fields of a reply, and the known secrets.
    pub fn mask(&mut self, body: &[u8], mask: &Mask) {
        if let Some(masked) = mask.reply(body) {
            let (text, base64) = text_or_base64(&masked);
            (self.text, self.base64) = (text.map(|text| text.into_owned().into()), base64);
        }
    }

    pub fn bytes(&self) -> Result<Bytes, RecordError> {
        bytes_of(self.text.as_deref(), self.base64.as_deref()).map(Option::unwrap_or_default)
    }

    /// Keeps at most `most` bytes, and notes the length that there was.
    pub fn clip(&mut self, most: usize) {
        if let Some(text) = self.text.as_mut().filter(|text| text.len() > most) {
            self.wire_length.get_or_insert(text.len() as u64);
            *text = Cow::Owned(text[..text.floor_char_boundary(most)].to_owned());
        }
        if let Some(base64) = &mut self.base64 {
            let length = base64.trim_end_matches('=').len() * 3 / 4;
            if length > most {
                self.wire_length.get_or_insert(length as u64);
                base64.truncate(base64.floor_char_boundary(most / 3 * 4));
            }
        }
    }
}

impl<'a> OutcomeRecord<'a> {
    fn without_headers(ending: &'a Ending) -> Self {
        match ending {
            Ending::Answered(reply) => Self::answered(reply),
            Ending::Malformed { reason } => {
                Self { kind: OutcomeKind::Malformed, reason: Some(Cow::Borrowed(reason)), ..Self::default() }
            }
            Ending::Failed(failure) => Self {
                kind: OutcomeKind::Failed,
                reason: Some(Cow::Borrowed(&failure.reason)),
                timed_out_waiting_for: match failure.kind {
                    FailureKind::ReplyTimedOut | FailureKind::TimedOutAmongOthers => Some(Awaited::Reply),
                    FailureKind::ConnectionTimedOut => Some(Awaited::Connection),
                    _ => None,
                },
                failure: Some(failure.kind),
                ..Self::default()
            },
        }
    }

    fn answered(reply: &'a Reply) -> Self {
        let wire_length = match reply.extent {
            Extent::CutShort { wire_length } => Some(wire_length),
            _ => None,
        };
        let has_body = !reply.body.is_empty() || wire_length.is_some();
        let status_text = StatusCode::from_u16(reply.status).ok().and_then(|status| status.canonical_reason());
        Self {
            status: Some(reply.status),
            status_text: status_text.map(Cow::Borrowed),
            protocol: PROTOCOLS.iter().find(|(it, _)| *it == reply.version).map(|(_, names)| Cow::Borrowed(names[0])),
            headers: Some(Vec::new()),
            body: has_body.then(|| BodyRecord { wire_length, ..BodyRecord::of(&reply.headers, &reply.body) }),
            read_in_part: reply.extent == Extent::ReadInPart,
            key_hidden: reply.key_hidden,
            user_checks: reply.user_checks.clone(),
            ..Self::default()
        }
    }

    fn to_ending(&self) -> Result<Ending, RecordError> {
        let reason = self.reason.as_deref().unwrap_or_default().to_owned();
        Ok(match self.kind {
            OutcomeKind::Answered => Ending::Answered(self.to_reply()?),
            OutcomeKind::Malformed => Ending::Malformed { reason },
            OutcomeKind::Failed => Ending::Failed(Failure { kind: self.failure.unwrap_or(FailureKind::Other), reason }),
        })
    }

    /// The version of HTTP, and how a status line spells it.
    pub fn version(&self) -> (Version, &'static str) {
        let known = PROTOCOLS.iter().find(|(_, names)| self.protocol.as_deref().is_some_and(|it| names.contains(&it)));
        let (version, [_, spelling]) = known.unwrap_or(&PROTOCOLS[0]);
        (*version, spelling)
    }

    fn to_reply(&self) -> Result<Reply, RecordError> {
        Ok(Reply {
            status: self.status.ok_or(RecordError::Damaged("status"))?,
            version: self.version().0,
            headers: header_map(self.headers.as_deref().unwrap_or_default())?,
            body: self.body.as_ref().map(BodyRecord::bytes).transpose()?.unwrap_or_default(),
            extent: match self.body.as_ref().and_then(|body| body.wire_length) {
                _ if self.read_in_part => Extent::ReadInPart,
                Some(wire_length) => Extent::CutShort { wire_length },
                None => Extent::Whole,
            },
            key_hidden: self.key_hidden,
            user_checks: self.user_checks.clone(),
            ..Reply::default()
        })
    }
}
