//! Bodies for a sign-up and a login, with placeholders for the user's name and password.

use restest_schema::{JsonType, SchemaId, Schemas, Shape};
use serde_json::{Map, Value, json};

use crate::login::token::plain_name;

pub(super) const NAME: &str = "{$name}";
pub(super) const PASSWORD: &str = "{$password}";
const EMAIL: &str = "{$name}@example.com";
const DEEPEST: usize = 3;
const NAME_FIELDS: [&str; 9] =
    ["username", "login", "loginname", "user", "userid", "identity", "identifier", "account", "usernameoremail"];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Field {
    Name,
    Email,
    Password,
}

/// A body that asks for a password, and for a name or an e-mail address.
pub(super) struct Form<'a> {
    schemas: &'a Schemas,
    shape: &'a Shape,
    /// The property that holds it all, as in `{"user": {…}}`.
    wrapper: Option<&'a str>,
}

impl<'a> Form<'a> {
    pub fn of(schemas: &'a Schemas, schema: SchemaId) -> Option<Self> {
        let outer = concrete(schemas, schema);
        let inner = outer.properties.iter().map(|(name, id)| (Some(name.as_str()), concrete(schemas, *id)));
        let mut forms =
            [(None, outer)].into_iter().chain(inner).map(|(wrapper, shape)| Self { schemas, shape, wrapper });
        forms.find(|form| form.has(Field::Password) && (form.has(Field::Name) || form.has(Field::Email)))
    }

    pub fn for_sign_up(&self) -> Value {
        self.body(NAME, |_| true)
    }

    pub fn for_login(&self, sign_up: &Self) -> Value {
        let unneeded = if self.asks_by_email(sign_up) { Field::Name } else { Field::Email };
        self.body(&self.login_name(sign_up), |field| field != unneeded)
    }

    /// What this login knows the user by. Its `username` is the e-mail address where the sign-up took no name.
    pub fn login_name(&self, sign_up: &Self) -> String {
        if self.has(Field::Name) && sign_up.has(Field::Name) { NAME } else { EMAIL }.to_owned()
    }

    pub fn name_lengths(&self) -> (usize, usize) {
        self.lengths(Field::Name)
    }

    pub fn password_lengths(&self) -> (usize, usize) {
        self.lengths(Field::Password)
    }

    fn asks_by_email(&self, sign_up: &Self) -> bool {
        self.has(Field::Email) && self.login_name(sign_up) == EMAIL
    }

    fn body(&self, login_name: &str, wanted: impl Fn(Field) -> bool) -> Value {
        let mut fields = Map::new();
        for (name, shape, field) in self.fields() {
            let is_required = self.shape.required.contains(name) && !shape.read_only;
            let value = match field.filter(|field| is_required || wanted(*field)) {
                Some(Field::Name) => json!(login_name),
                Some(Field::Email) => json!(EMAIL),
                Some(Field::Password) => json!(PASSWORD),
                None if name == "grant_type" => json!("password"),
                None if is_required => plain_value(self.schemas, shape, DEEPEST),
                None => continue,
            };
            fields.insert(name.clone(), value);
        }
        match self.wrapper {
            Some(wrapper) => json!({ wrapper: fields }),
            None => fields.into(),
        }
    }

    fn lengths(&self, wanted: Field) -> (usize, usize) {
        let shape = self.fields().find(|(.., field)| *field == Some(wanted)).map(|(_, shape, _)| shape);
        let length = |limit: Option<u64>, unstated| limit.map_or(unstated, |limit| limit.min(256) as usize);
        (length(shape.and_then(|shape| shape.min_length), 0), length(shape.and_then(|shape| shape.max_length), 256))
    }

    fn has(&self, wanted: Field) -> bool {
        self.fields().any(|(.., field)| field == Some(wanted))
    }

    fn fields(&self) -> impl Iterator<Item = (&'a String, &'a Shape, Option<Field>)> {
        // A plain `name` identifies the user only where nothing else does.
        let identifies = |name: &String| matches!(field_named(name), Some(Field::Name | Field::Email));
        let name_identifies = !self.shape.properties.keys().any(identifies);
        self.shape.properties.iter().map(move |(name, id)| {
            let shape = concrete(self.schemas, *id);
            let field = field_named(name).or((name_identifies && name == "name").then_some(Field::Name));
            (name, shape, field.filter(|_| matches!(shape.likely_type(), None | Some(JsonType::String))))
        })
    }
}

fn field_named(name: &str) -> Option<Field> {
    match plain_name(name).as_str() {
        name if NAME_FIELDS.contains(&name) => Some(Field::Name),
        name if name.contains("password") || ["pass", "passwd", "pwd"].contains(&name) => Some(Field::Password),
        name if name.ends_with("email") || ["mail", "emailaddress"].contains(&name) => Some(Field::Email),
        _ => None,
    }
}

fn concrete(schemas: &Schemas, id: SchemaId) -> &Shape {
    let shape = schemas.shape(id);
    shape.alternatives.first().map_or(shape, |alternative| schemas.shape(alternative.schema))
}

/// Something that a required property of a sign-up is likely to accept.
fn plain_value(schemas: &Schemas, shape: &Shape, depth: usize) -> Value {
    let mut stated = shape.default.iter().chain(shape.enumeration.iter().flatten()).chain(&shape.examples);
    if let Some(value) = stated.find(|value| !value.is_null()) {
        return value.clone();
    }
    match (shape.likely_type(), shape.format.as_deref()) {
        // Such as having accepted the terms.
        (Some(JsonType::Boolean), _) => json!(true),
        (Some(JsonType::Integer | JsonType::Number), _) => {
            let least = shape
                .minimum
                .as_ref()
                .and_then(|bound| Some(bound.limit.as_i64()?.saturating_add(i64::from(bound.exclusive))));
            json!(least.unwrap_or(1))
        }
        (Some(JsonType::Array), _) => json!([]),
        (Some(JsonType::Object), _) => {
            let required = shape.properties.iter().filter(|(name, _)| depth > 0 && shape.required.contains(name));
            required.map(|(name, id)| (name.clone(), plain_value(schemas, concrete(schemas, *id), depth - 1))).collect()
        }
        (_, Some("email")) => json!(EMAIL),
        (_, Some("date")) => json!("1990-01-01"),
        (_, Some("date-time")) => json!("1990-01-01T00:00:00Z"),
        (_, Some("uri" | "url")) => json!("https://example.com/"),
        _ => json!(NAME),
    }
}
