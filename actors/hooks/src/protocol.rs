//! The lines of JSON that pass between restest and the hooks, as `docs/hooks.md` states them.

use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use http::{HeaderMap, HeaderName, HeaderValue, Method};
use indexmap::IndexMap;
use restest_case::{HttpRequest, Reply};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

pub(crate) const VERSION: u32 = 1;

/// The first line from the hooks.
#[derive(Deserialize)]
pub(crate) struct Introduction {
    pub protocol: Option<u32>,
    #[serde(default)]
    pub hooks: Vec<Hook>,
    pub error: Option<String>,
}

#[derive(Clone, Deserialize)]
pub(crate) struct Hook {
    pub kind: Kind,
    pub name: String,
    #[serde(default)]
    pub operations: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Kind {
    Setup,
    Before,
    Check,
    Teardown,
}

#[derive(Default, Serialize)]
pub(crate) struct Call<'a> {
    /// Its position in the introduction.
    pub hook: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub operation: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request: Option<&'a RequestLine>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reply: Option<&'a ReplyLine>,
}

/// A misspelt `failure` must not read as a pass.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Answer {
    pub error: Option<String>,
    pub request: Option<RequestLine>,
    pub skip: bool,
    pub failure: Option<String>,
    #[serde(rename = "where")]
    pub place: Option<String>,
    pub values: Map<String, Value>,
}

type Headers = IndexMap<String, String>;

#[derive(Serialize, Deserialize)]
pub(crate) struct RequestLine {
    method: String,
    url: String,
    headers: Headers,
    body: String,
}

#[derive(Serialize)]
pub(crate) struct ReplyLine {
    status: u16,
    headers: Headers,
    body: String,
}

impl ReplyLine {
    pub fn of(reply: &Reply) -> Self {
        Self { status: reply.status, headers: joined(&reply.headers), body: BASE64_STANDARD.encode(&reply.body) }
    }
}

impl RequestLine {
    pub fn of(request: &HttpRequest) -> Self {
        let body = BASE64_STANDARD.encode(request.body.as_deref().unwrap_or_default());
        Self { method: request.method.to_string(), url: request.url.clone(), headers: joined(&request.headers), body }
    }

    /// What the hook left alone keeps the bytes that it has in `original`. An error names no value, as that could be a key.
    pub fn into_request(self, original: &HttpRequest) -> Result<HttpRequest, String> {
        let mut headers = HeaderMap::new();
        for (name, value) in &self.headers {
            let name = HeaderName::try_from(name).map_err(|_| "it gave a header a name that HTTP cannot carry")?;
            if *value == value_of(&original.headers, &name) && original.headers.contains_key(&name) {
                headers.remove(&name);
                original.headers.get_all(&name).iter().for_each(|value| _ = headers.append(&name, value.clone()));
            } else {
                let value = HeaderValue::from_bytes(value.as_bytes());
                headers.insert(&name, value.map_err(|_| format!("HTTP cannot carry the value that it gave {name}"))?);
            }
        }
        let body = Bytes::from(BASE64_STANDARD.decode(&self.body).map_err(|_| "its body is not in Base64")?);
        Ok(HttpRequest {
            method: Method::try_from(self.method.as_str()).map_err(|_| "its method is none of HTTP's")?,
            url: self.url,
            headers,
            body: Some(body).filter(|body| !body.is_empty() || original.body.is_some()),
        })
    }
}

fn joined(headers: &HeaderMap) -> Headers {
    headers.keys().map(|name| (name.to_string(), value_of(headers, name))).collect()
}

fn value_of(headers: &HeaderMap, name: &HeaderName) -> String {
    let values = headers.get_all(name).iter().map(|value| String::from_utf8_lossy(value.as_bytes()));
    values.collect::<Vec<_>>().join(", ")
}
