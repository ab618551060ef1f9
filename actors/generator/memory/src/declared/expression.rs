//! OpenAPI's runtime expressions, such as `$response.body#/id`.

use restest_case::{Interaction, Place, Spot};
use restest_openapi::Location;
use serde_json::Value;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Expression {
    Url,
    Method,
    StatusCode,
    /// A value that sending the request again yields anew.
    At(Spot),
    /// Texts and expressions, which together make one text.
    Template(Vec<Expression>),
    Constant(Value),
}

impl Expression {
    /// Whatever is no expression is a constant.
    pub fn of(written: &Value) -> Self {
        let parsed = written.as_str().and_then(|text| Self::whole(text).or_else(|| Self::template(text)));
        parsed.unwrap_or_else(|| Self::Constant(written.clone()))
    }

    /// None where the exchange has no such value.
    pub fn evaluate(&self, exchange: &Interaction) -> Option<Value> {
        Some(match self {
            Self::Url => exchange.request.url.as_str().into(),
            Self::Method => exchange.request.method.as_str().into(),
            Self::StatusCode => exchange.status()?.into(),
            Self::At(Spot::ReplyBody(pointer)) => match exchange.json() {
                Some(body) => body.pointer(pointer)?.clone(),
                None => str::from_utf8(&exchange.reply()?.body).ok().filter(|_| pointer.is_empty())?.into(),
            },
            Self::At(Spot::ReplyHeader(name)) => exchange.reply()?.header(name.as_str())?.into(),
            Self::At(Spot::ReplyLocation) => exchange.reply()?.location_segment()?.into(),
            Self::At(Spot::Request(place)) if place.location == Location::Header => {
                exchange.request.headers.get(place.name.as_str())?.to_str().ok()?.into()
            }
            Self::At(Spot::Request(place)) => exchange.case.value_at(place)?.clone(),
            Self::Template(parts) => {
                let text = |part: &Self| part.evaluate(exchange).map(as_text);
                parts.iter().map(text).collect::<Option<String>>()?.into()
            }
            // No runtime expression names a part of a text.
            Self::At(Spot::NextPage(_) | Spot::ReplyBodySegment(_)) => return None,
            Self::Constant(value) => value.clone(),
        })
    }

    /// Where a replay finds the value again.
    pub fn spot(&self, exchange: &Interaction) -> Option<&Spot> {
        match self {
            Self::At(Spot::Request(place)) if exchange.case.value_at(place).is_none() => None,
            Self::At(Spot::ReplyBody(_)) if exchange.json().is_none() => None,
            Self::At(spot) => Some(spot),
            Self::Template(parts) if let [only] = &parts[..] => only.spot(exchange),
            _ => None,
        }
    }

    fn whole(text: &str) -> Option<Self> {
        let pointer = |source: &'_ str| match source.strip_prefix("body")? {
            "" => Some(String::new()),
            rest => rest.strip_prefix('#').map(str::to_owned),
        };
        let spot = match text.split_once('.') {
            Some(("$response", source)) => match source.strip_prefix("header.") {
                Some(name) => Spot::ReplyHeader(name.into()),
                None => Spot::ReplyBody(pointer(source)?.into()),
            },
            Some(("$request", source)) => Spot::Request(match located(source) {
                Some((location, name)) => Place::parameter(location, name),
                None => Place::in_body(&pointer(source)?),
            }),
            _ if text == "$url" => return Some(Self::Url),
            _ if text == "$method" => return Some(Self::Method),
            _ => return (text == "$statusCode").then_some(Self::StatusCode),
        };
        Some(Self::At(spot))
    }

    fn template(mut rest: &str) -> Option<Self> {
        let literal = |text: &str| (!text.is_empty()).then(|| Self::Constant(text.into()));
        let mut parts = Vec::new();
        while let Some(start) = rest.find("{$") {
            let (inner, after) = rest[start + 1..].split_once('}')?;
            parts.extend(literal(&rest[..start]));
            parts.push(Self::whole(inner)?);
            rest = after;
        }
        (!parts.is_empty()).then(|| Self::Template(parts.into_iter().chain(literal(rest)).collect()))
    }
}

/// Reads `path.id` as the path's `id`.
pub(crate) fn located(text: &str) -> Option<(Location, &str)> {
    let (prefix, name) = text.split_once('.')?;
    let locations = [Location::Path, Location::Query, Location::Header, Location::Cookie];
    Some((locations.into_iter().find(|location| location.name() == prefix)?, name))
}

fn as_text(value: Value) -> String {
    if let Value::String(text) = value { text } else { value.to_string() }
}
