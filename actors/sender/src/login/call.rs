//! Sending the requests that sign a user up or in.

use std::sync::atomic::{AtomicU64, Ordering};

use http::header::LOCATION;
use restest_case::{Ending, HttpRequest, Reply};
use restest_openapi::{Location, MediaKind};
use serde_json::Value;
use url::Url;

use super::error::Cause;
use super::profile::{Call, Filling, Payload};
use crate::Masker;
use crate::keys::{self, Key, Slot, escape};
use crate::transport::{Connection, Limits, Transport};

const LONGEST_REPLY: usize = 1 << 20;
const LONGEST_QUOTE: usize = 200;
const BOUNDARY: &str = "restest-login-boundary";

/// What a login needs of its surroundings.
pub(crate) struct Caller<'a> {
    pub transport: &'a Transport,
    pub limits: &'a Limits,
    pub masker: &'a Masker,
    pub base: &'a Url,
    /// The keys of `--auth`. They go along to the API's origin, where a gateway may ask for them.
    pub keys: &'a [Key],
    /// Counts what is sent to the API's origin.
    pub sent: &'a AtomicU64,
}

impl Caller<'_> {
    /// The reply, if it is no refusal. `fixed` are the user's own keys.
    pub(super) async fn call(&self, call: &Call, filling: &Filling, fixed: &[Key]) -> Result<Reply, Cause> {
        let target = filling.fill(&call.target);
        let url =
            self.base.join(&target).map_err(|error| Cause::Refused(format!("its address is unusable: {error}")))?;
        let mut reply = self.send(call, &url, filling, fixed).await?;
        // Files give a path both from the server's root and from the API's directory.
        if is_not_there(&reply)
            && target.starts_with('/')
            && self.base.path() != "/"
            && let Ok(below) = Url::parse(&format!("{}{target}", self.base.as_str().trim_end_matches('/')))
        {
            let second = self.send(call, &below, filling, fixed).await?;
            reply = if is_not_there(&second) { reply } else { second };
        }
        // A form's login redirects whether or not it worked.
        let to_an_error = reply.status >= 300 && reply.header(LOCATION).is_some_and(|to| to.contains("error"));
        if reply.status >= 400 || is_not_there(&reply) || to_an_error {
            let said = format!("{} answered {}{}", self.describe(call, &url), reply.status, self.quote(&reply));
            return Err(if matches!(reply.status, 408 | 429 | 502..=504) {
                Cause::Unreachable(said)
            } else {
                Cause::Refused(said)
            });
        }
        Ok(reply)
    }

    async fn send(&self, call: &Call, url: &Url, filling: &Filling, fixed: &[Key]) -> Result<Reply, Cause> {
        let mut request = HttpRequest { method: call.method.clone(), url: url.to_string(), ..HttpRequest::default() };
        if url.origin() == self.base.origin() {
            let along = fixed.iter().chain(self.keys.iter().filter(|key| key.is_general()));
            along.rev().for_each(|key| keys::put(&mut request, &key.slot, &filling.fill(&key.value)));
            self.sent.fetch_add(1, Ordering::Relaxed);
        }
        write_payload(&mut request, call, filling);
        for (name, value) in &call.headers {
            keys::put(&mut request, &Slot::new(Location::Header, name), &filling.fill(value));
        }
        self.transport.complete(&mut request);
        let limits = Limits { kept: LONGEST_REPLY, open_ended: self.limits.call, ..*self.limits };
        let with_keys = Url::parse(&request.url).unwrap_or_else(|_| url.clone());
        let reason = match self.transport.exchange(request, with_keys, Connection::Fresh, &limits).await {
            Ending::Answered(reply) => return Ok(reply),
            Ending::Malformed { reason } => reason,
            Ending::Failed(failure) => failure.reason,
        };
        Err(Cause::Unreachable(format!("{} got no answer: {}", self.describe(call, url), self.masker.mask(&reason))))
    }

    /// Without the query, which may hold a password.
    fn describe(&self, call: &Call, url: &Url) -> String {
        let origin =
            if url.origin() == self.base.origin() { String::new() } else { url.origin().ascii_serialization() };
        self.masker.mask(&format!("{} {origin}{}", call.method, url.path())).into_owned()
    }

    fn quote(&self, reply: &Reply) -> String {
        let text = String::from_utf8_lossy(&reply.body);
        let masked = self.masker.mask(&text);
        let words: Vec<_> = masked
            .split(|letter: char| letter.is_whitespace() || letter.is_control())
            .filter(|word| !word.is_empty())
            .collect();
        let quote: String = words.join(" ").chars().take(LONGEST_QUOTE).collect();
        if quote.is_empty() { quote } else { format!(": {quote}") }
    }
}

fn is_not_there(reply: &Reply) -> bool {
    matches!(reply.status, 307 | 308 | 404 | 405)
}

fn write_payload(request: &mut HttpRequest, call: &Call, filling: &Filling) {
    let mut content_type = call.content_type.clone().unwrap_or_else(|| "application/json".to_owned());
    let body = match (&call.payload, MediaKind::of(&content_type)) {
        (Payload::None, _) => return,
        (Payload::Raw(text), _) => filling.fill(text),
        (Payload::Fields(fields), MediaKind::Form) => {
            let pairs = texts(fields, filling).map(|(name, text)| format!("{}={}", escape(name), escape(&text)));
            pairs.collect::<Vec<_>>().join("&")
        }
        (Payload::Fields(fields), MediaKind::Multipart) => {
            content_type = format!("multipart/form-data; boundary={BOUNDARY}");
            let part = |(name, text): (&str, String)| {
                format!("--{BOUNDARY}\r\nContent-Disposition: form-data; name=\"{}\"\r\n\r\n{text}\r\n", escape(name))
            };
            texts(fields, filling).map(part).chain([format!("--{BOUNDARY}--\r\n")]).collect()
        }
        (Payload::Fields(fields), _) => filling.fill(&fields.to_string()),
    };
    keys::put(request, &Slot::new(Location::Header, "content-type"), &content_type);
    request.body = Some(body.into());
}

fn texts<'a>(fields: &'a Value, filling: &'a Filling) -> impl Iterator<Item = (&'a str, String)> {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), |text| filling.fill(text));
    fields.as_object().into_iter().flatten().map(move |(name, value)| (name.as_str(), text(value)))
}
