//! The texts of an auth file: variables are filled in, and the masker is taught the secrets.

use restest_openapi::MediaKind;
use serde_json::Value;
use url::Url;

use super::payload::Fields;
use super::variables;
use crate::Masker;
use crate::keys::escape;

/// The error is a complaint, which quotes no value.
pub(super) type Environment<'a> = &'a dyn Fn(&str) -> Option<String>;
pub(super) type Read<T> = Result<T, String>;

pub(super) struct Reader<'a> {
    pub environment: Environment<'a>,
    pub masker: &'a Masker,
}

impl Reader<'_> {
    /// A variable's value is escaped as the content type asks, so that any password fits.
    pub fn raw_payload(&self, raw: &str, kind: MediaKind) -> Read<(String, Fields)> {
        let mut values = Vec::new();
        let payload = variables::expand(raw, |name| {
            let value = self.variable(name)?;
            let escaped = escaped(&value, kind);
            values.push(value);
            Ok(escaped)
        })?;
        let fields = Fields::of(&payload);
        let name = fields.login_name();
        let secrets = fields.secrets().chain(values.iter().map(String::as_str));
        secrets.filter(|secret| Some(*secret) != name.as_deref()).for_each(|secret| self.masker.learn(secret));
        Ok((payload, fields))
    }

    /// A path or a whole address. Its query has the secrets that a form would have.
    pub fn address(&self, text: &str) -> Read<String> {
        let address = self.text(text)?;
        if let Some((_, written)) = text.split_once('?') {
            self.raw_payload(written, MediaKind::Form)?;
        }
        // A variable can bring a query of its own.
        let query = address.split_once('?').map_or("", |(_, query)| query);
        Fields::of(query).secrets().for_each(|secret| self.masker.learn(secret));
        Ok(address)
    }

    /// A password that equals the user's name hides nothing, and masking it would garble every mention of the user.
    pub fn password(&self, password: Option<String>, name: &str) -> Read<String> {
        let password = self.required(password, "password")?;
        if password != name {
            self.masker.learn(&password);
        }
        Ok(password)
    }

    pub fn required(&self, text: Option<String>, key: &str) -> Read<String> {
        self.text(&text.ok_or_else(|| missing(key))?)
    }

    pub fn text(&self, text: &str) -> Read<String> {
        variables::expand(text, |name| self.variable(name))
    }

    pub fn secret(&self, text: &str) -> Read<String> {
        let secret = variables::expand(text, |name| self.variable(name).inspect(|value| self.masker.learn(value)))?;
        self.masker.learn(&secret);
        Ok(secret)
    }

    /// A secret that was mounted from a file often ends in a line break.
    fn variable(&self, name: &str) -> Read<String> {
        let value = (self.environment)(name).map(|value| value.trim_end_matches(['\r', '\n']).to_owned());
        value.filter(|value| !value.is_empty()).ok_or_else(|| format!("the variable {name} is not set, or is empty"))
    }
}

pub(super) fn is_an_address(text: &str) -> bool {
    Url::parse(text).is_ok_and(|url| matches!(url.scheme(), "http" | "https"))
}

pub(super) fn missing(key: &str) -> String {
    format!("`{key}` is missing")
}

fn escaped(value: &str, kind: MediaKind) -> String {
    match kind {
        MediaKind::Json => {
            let quoted = Value::from(value).to_string();
            quoted[1..quoted.len() - 1].to_owned()
        }
        MediaKind::Form => escape(value).to_string(),
        MediaKind::Xml => value.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;"),
        _ => value.to_owned(),
    }
}
