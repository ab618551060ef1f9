//! What a raw payload says: whose login it is, and which parts are secret.

use serde_json::Value;

use crate::login::token::plain_name;

const SECRET_WORDS: [&str; 8] = ["pass", "pwd", "secret", "token", "key", "credential", "assertion", "otp"];
const NAME_FIELDS: [&str; 8] = ["username", "login", "user", "email", "userid", "name", "identity", "identifier"];

/// The texts in a JSON or form payload, under their plain names.
#[derive(Default)]
pub(super) struct Fields(Vec<(String, String)>);

impl Fields {
    pub fn of(payload: &str) -> Self {
        let mut fields = Self::default();
        match serde_json::from_str(payload) {
            Ok(json) => fields.gather("", &json),
            Err(_) => {
                let pairs = url::form_urlencoded::parse(payload.as_bytes());
                fields.0.extend(pairs.map(|(name, text)| (plain_name(&name), text.into_owned())));
            }
        }
        fields
    }

    pub fn login_name(&self) -> Option<String> {
        let named = |wanted: &&str| self.0.iter().find(|(name, _)| name == wanted);
        NAME_FIELDS.iter().find_map(named).map(|(_, text)| text.clone())
    }

    pub fn secrets(&self) -> impl Iterator<Item = &str> {
        let secret = self.0.iter().filter(|(name, _)| SECRET_WORDS.iter().any(|word| name.contains(word)));
        secret.map(|(_, text)| text.as_str())
    }

    fn gather(&mut self, name: &str, value: &Value) {
        match value {
            Value::String(text) => self.0.push((plain_name(name), text.clone())),
            Value::Number(number) => self.0.push((plain_name(name), number.to_string())),
            Value::Object(fields) => fields.iter().for_each(|(name, field)| self.gather(name, field)),
            Value::Array(items) => items.iter().for_each(|item| self.gather(name, item)),
            Value::Null | Value::Bool(_) => {}
        }
    }
}
