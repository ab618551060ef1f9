//! Writing a value into its slot, in place of whatever the request had there.

use std::fmt::Display;

use http::header::{COOKIE, HeaderName, HeaderValue};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use restest_case::HttpRequest;
use restest_openapi::Location;
use restest_wire::{set_field, with_pair};

use super::Slot;

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// `text` as a part of a query or a form.
pub(crate) fn escape(text: &str) -> impl Display + '_ {
    utf8_percent_encode(text, RESERVED)
}

/// The slot must [carry](Slot::carries) the value.
pub(crate) fn put(request: &mut HttpRequest, slot: &Slot, value: &str) {
    match slot.location {
        Location::Query => set_in_query(request, &slot.name, Some(value)),
        Location::Cookie => set_cookie(request, &slot.name, Some(value)),
        Location::Body => set_field(request, &slot.name, Some(value)),
        _ => {
            let name = HeaderName::from_bytes(slot.name.as_bytes());
            if let (Ok(name), Ok(value)) = (name, HeaderValue::from_bytes(value.as_bytes())) {
                request.headers.insert(name, value);
            }
        }
    }
}

pub(crate) fn remove(request: &mut HttpRequest, slot: &Slot) {
    match slot.location {
        Location::Query => set_in_query(request, &slot.name, None),
        Location::Cookie => set_cookie(request, &slot.name, None),
        Location::Body => set_field(request, &slot.name, None),
        _ => drop(request.headers.remove(slot.name.as_str())),
    }
}

fn set_in_query(request: &mut HttpRequest, name: &str, value: Option<&str>) {
    let (address, query) = request.url.split_once('?').unwrap_or((&request.url, ""));
    let query = with_pair(query, name, value);
    request.url = if query.is_empty() { address.to_owned() } else { format!("{address}?{query}") };
}

fn set_cookie(request: &mut HttpRequest, name: &str, value: Option<&str>) {
    let own = value.map(|value| format!("{name}={value}"));
    let present = request.headers.get_all(COOKIE).iter().flat_map(|line| line.as_bytes().split(|byte| *byte == b';'));
    let others = present
        .map(<[u8]>::trim_ascii)
        .filter(|pair| !pair.is_empty() && pair.split(|byte| *byte == b'=').next() != Some(name.as_bytes()));
    let line = others.chain(own.as_deref().map(str::as_bytes)).collect::<Vec<_>>().join(&b"; "[..]);
    match HeaderValue::from_bytes(&line) {
        Ok(line) if !line.is_empty() => request.headers.insert(COOKIE, line),
        _ => request.headers.remove(COOKIE),
    };
}
