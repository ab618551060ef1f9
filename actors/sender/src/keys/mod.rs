//! Keys: values with a place in a request.

mod attach;
mod given;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use http::HeaderName;
use restest_case::MASK;
use restest_openapi::{Location, Operation, SchemeKind, SecurityScheme};

pub(crate) use attach::{escape, put, remove};
pub(crate) use given::GivenKeys;
pub use given::KeyError;

const WRONG_KEY: &str = "restest-wrong-key-0000000000000000";

/// Where in a request a key travels: a header, a query parameter, a cookie or a form's field.
#[derive(Clone, Debug)]
pub(crate) struct Slot {
    pub location: Location,
    pub name: String,
}

impl PartialEq for Slot {
    fn eq(&self, other: &Self) -> bool {
        self.is(other.location, &other.name)
    }
}

impl Slot {
    pub fn new(location: Location, name: &str) -> Self {
        Self { location, name: name.to_owned() }
    }

    pub fn authorization() -> Self {
        Self::new(Location::Header, "Authorization")
    }

    pub fn of_scheme(scheme: &SecurityScheme) -> Option<Self> {
        match &scheme.kind {
            SchemeKind::ApiKey { location, name } => Some(Self::new(*location, name)),
            SchemeKind::Basic | SchemeKind::Bearer { .. } => Some(Self::authorization()),
            SchemeKind::Other => None,
        }
    }

    pub fn is(&self, location: Location, name: &str) -> bool {
        self.location == location
            && if location == Location::Header { self.name.eq_ignore_ascii_case(name) } else { self.name == name }
    }

    /// Whether HTTP can carry `value` here unchanged.
    pub fn carries(&self, value: &str) -> bool {
        let is_token = HeaderName::from_bytes(self.name.as_bytes()).is_ok();
        !value.contains(char::is_control)
            && match self.location {
                Location::Header => is_token,
                Location::Cookie => {
                    !self.name.is_empty() && !self.name.contains([';', '=', '\r', '\n']) && !value.contains(';')
                }
                Location::Query => !self.name.is_empty(),
                Location::Path | Location::Body => false,
            }
    }
}

/// It has no `Debug`, so that it cannot reach a log.
#[derive(Clone)]
pub(crate) struct Key {
    pub slot: Slot,
    pub value: String,
    /// What a record shows in the value's place.
    pub shown: String,
    /// The security scheme that it was given for.
    pub scheme: Option<Arc<SecurityScheme>>,
}

impl Key {
    pub fn secret(slot: Slot, value: &str) -> Self {
        Self { slot, value: value.to_owned(), shown: MASK.to_owned(), scheme: None }
    }

    pub fn public(slot: Slot, value: &str) -> Self {
        Self { shown: value.to_owned(), ..Self::secret(slot, value) }
    }

    /// `template` holds `{token}`.
    pub fn from_template(slot: Slot, template: &str, token: &str) -> Self {
        Self { shown: template.replace("{token}", MASK), ..Self::secret(slot, &template.replace("{token}", token)) }
    }

    pub fn for_scheme(scheme: &SecurityScheme, given: &str) -> Option<Self> {
        let slot = Slot::of_scheme(scheme)?;
        let key = match scheme.kind {
            SchemeKind::Bearer { .. } => Self::from_template(slot, "Bearer {token}", without_word("bearer", given)),
            SchemeKind::Basic if given.contains(':') => {
                Self::from_template(slot, "Basic {token}", &STANDARD.encode(given))
            }
            SchemeKind::Basic => Self::from_template(slot, "Basic {token}", without_word("basic", given)),
            SchemeKind::ApiKey { .. } | SchemeKind::Other => Self::secret(slot, given),
        };
        Some(Self { scheme: Some(Arc::new(scheme.clone())), ..key })
    }

    /// A well-formed key for `scheme` that no API has issued.
    pub fn wrong_for(scheme: &SecurityScheme) -> Option<Self> {
        Self::for_scheme(scheme, WRONG_KEY).map(|key| key.made_wrong())
    }

    pub fn is_secret(&self) -> bool {
        self.shown != self.value
    }

    /// As its own value, or inside a whole `Cookie` header.
    pub fn holds_the_cookie(&self, name: &str) -> bool {
        let mut names = self.value.split(';').filter_map(|pair| Some(pair.split_once('=')?.0.trim()));
        self.slot.is(Location::Cookie, name) || (self.slot.is(Location::Header, "cookie") && names.any(|it| it == name))
    }

    /// Whether the operation asks for it, by its scheme or by a parameter in its place.
    pub fn is_asked_for_by(&self, operation: &Operation) -> bool {
        self.scheme.as_ref().is_none_or(|scheme| {
            operation.names_scheme(&scheme.name)
                || operation.parameters.iter().any(|it| self.slot.is(it.location, &it.name))
        })
    }

    /// Whether no operation's `security` says where it belongs. A document that declares a key means it to be used.
    pub fn is_general(&self) -> bool {
        self.scheme.as_ref().is_none_or(|scheme| !scheme.is_asked_for)
    }

    /// Tells this key from others in a record.
    pub fn labelled(self, label: &str) -> Self {
        let label: String =
            label.chars().filter(|letter| letter.is_ascii_alphanumeric() || "-_".contains(*letter)).collect();
        Self { shown: self.shown.replace(MASK, &format!("{MASK}.{label}")), ..self }
    }

    /// The same token in another template. Both end in `{token}`.
    pub fn reworded(&self, from: &str, to: &str) -> Self {
        let reword = |text: &str| to.replace("{token}", text.trim_start_matches(from.trim_end_matches("{token}")));
        Self { value: reword(&self.value), shown: reword(&self.shown), ..self.clone() }
    }

    /// The same place and form, with a value that no API has issued.
    pub fn made_wrong(&self) -> Self {
        let value = match self.value.split_once(' ') {
            Some((word, _)) if word.eq_ignore_ascii_case("basic") => {
                format!("Basic {}", STANDARD.encode(format!("restest-nobody:{WRONG_KEY}")))
            }
            Some((word, _)) if ["bearer", "token", "jwt", "apikey"].contains(&&*word.to_ascii_lowercase()) => {
                format!("{word} {WRONG_KEY}")
            }
            _ => WRONG_KEY.to_owned(),
        };
        Self { scheme: self.scheme.clone(), ..Self::public(self.slot.clone(), &value) }
    }
}

fn without_word<'a>(word: &str, text: &'a str) -> &'a str {
    text.split_once(' ').filter(|(first, _)| first.eq_ignore_ascii_case(word)).map_or(text, |(_, rest)| rest.trim())
}
