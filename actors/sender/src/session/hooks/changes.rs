//! What a hook changed in a request.

use std::collections::BTreeSet;

use restest_case::{HttpRequest, Place};
use restest_openapi::Location;
use serde_json::Value;
use url::form_urlencoded;

type Fields = BTreeSet<(Place, String)>;

#[derive(Default)]
pub(in crate::session) struct Changes {
    /// Headers have their names in lower case.
    pub written: Vec<(Place, String)>,
    removed: Vec<Place>,
}

impl Changes {
    pub fn between(before: &HttpRequest, after: &HttpRequest) -> Self {
        let (url, body) = (before.url != after.url, before.body != after.body);
        let [old, new] = [before, after].map(|request| {
            let mut fields = headers_of(request);
            fields.extend(url.then(|| query_of(request)).into_iter().flatten());
            fields.extend(body.then(|| body_of(request)).into_iter().flatten());
            fields
        });
        Self {
            written: new.difference(&old).cloned().collect(),
            removed: old.difference(&new).map(|(place, _)| place.clone()).collect(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.written.is_empty() && self.removed.is_empty()
    }

    /// Whether the value that a test case has at `place` may not be the one that was sent.
    pub fn may_touch(&self, place: &Place) -> bool {
        let mut changed = self.written.iter().map(|(place, _)| place).chain(&self.removed);
        changed.any(|changed| match (changed.location, place.location) {
            (Location::Body, Location::Body) => changed.holds(place) || place.holds(changed),
            (Location::Header, Location::Body) => changed.name == "content-type",
            (Location::Header, Location::Cookie) if changed.name == "cookie" => true,
            // An object's properties are parameters of their own, under names that its style decides.
            (Location::Query, Location::Query) if !place.pointer.is_empty() => true,
            _ => changed.name.split('[').next().is_some_and(|name| name.eq_ignore_ascii_case(&place.name)),
        })
    }
}

fn headers_of(request: &HttpRequest) -> Fields {
    let field = |(name, value): (&http::HeaderName, &http::HeaderValue)| {
        (Place::parameter(Location::Header, name.as_str()), String::from_utf8_lossy(value.as_bytes()).into_owned())
    };
    request.headers.iter().map(field).collect()
}

fn query_of(request: &HttpRequest) -> Fields {
    let pairs = form_urlencoded::parse(request.url.split_once('?').unwrap_or_default().1.as_bytes());
    pairs.map(|(name, value)| (Place::parameter(Location::Query, &name), value.into_owned())).collect()
}

/// A body that is no JSON also counts as one value, so that any change to it touches all of it.
fn body_of(request: &HttpRequest) -> Fields {
    let (bytes, whole) = (request.body.as_deref().unwrap_or_default(), Place::in_body(""));
    let Ok(json) = serde_json::from_slice::<Value>(bytes) else {
        let pairs = form_urlencoded::parse(bytes).map(|(name, value)| (whole.child(&name), value.into_owned()));
        return pairs.chain([(whole.clone(), bytes.escape_ascii().to_string())]).collect();
    };
    let (mut fields, mut waiting) = (Fields::new(), vec![(whole, json)]);
    while let Some((place, value)) = waiting.pop() {
        match value {
            Value::Object(members) if !members.is_empty() => {
                waiting.extend(members.into_iter().map(|(key, member)| (place.child(&key), member)));
            }
            Value::Array(items) if !items.is_empty() => {
                waiting.extend((0..).zip(items).map(|(index, item): (u64, _)| (place.child(&index.to_string()), item)));
            }
            leaf => _ = fields.insert((place, leaf.to_string())),
        }
    }
    fields
}
