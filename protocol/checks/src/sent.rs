//! What a request and the steps before it gave the API. Where a message repeats that, it says nothing of the cause.

use restest_case::{Interaction, Place, TestCase};
use restest_messages::steps_to;
use restest_openapi::Api;
use restest_schema::SchemaId;
use serde_json::Value;

use crate::places::{schema_of, schemas_below, with_alternatives};

const MOST_TEXTS: usize = 1024;
const BYTES_READ_OF_A_TEXT: usize = 512;

/// Texts, and the keys that the document does not name, in lower case.
#[derive(Default)]
pub(crate) struct Sent(Vec<String>);

impl Sent {
    pub fn to(api: &Api, exchange: &Interaction) -> Self {
        let mut sent = Self::default();
        steps_to(exchange).iter().rev().for_each(|case| sent.add_case(api, case));
        sent
    }

    /// As a whole text, or as a word of one.
    pub fn holds(&self, name: &str) -> bool {
        let is_it = |word: &str| word.eq_ignore_ascii_case(name);
        self.0.iter().any(|text| is_it(text) || text.split(|it: char| !it.is_alphanumeric() && it != '_').any(is_it))
    }

    /// Those of its web and mail addresses.
    pub fn hosts(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|text| {
            let (_, rest) = text.rsplit_once('@').or_else(|| text.split_once("://"))?;
            rest.split(['/', ':', '?', '#']).next().filter(|host| !host.is_empty())
        })
    }

    pub fn has_a_web_address(&self) -> bool {
        self.0.iter().any(|text| text.contains("://"))
    }

    fn add_case(&mut self, api: &Api, case: &TestCase) {
        let parameters = case.parameters.iter().map(|it| (Place::parameter(it.location, &it.name), &it.value));
        for (place, value) in parameters.chain(case.body.iter().map(|body| (Place::in_body(""), &*body.value))) {
            self.add(api, value, Vec::from_iter(schema_of(api, case, &place)));
        }
    }

    fn add(&mut self, api: &Api, value: &Value, schemas: Vec<SchemaId>) {
        let below = |key: &str| schemas_below(&with_alternatives(&api.schemas, schemas.iter().copied()), key);
        match value {
            _ if self.0.len() >= MOST_TEXTS => {}
            Value::String(text) => self.add_text(text),
            Value::Array(items) => {
                let (_, schemas) = below("0");
                items.iter().for_each(|item| self.add(api, item, schemas.clone()));
            }
            Value::Object(fields) => {
                for (key, field) in fields {
                    let (step, schemas) = below(key);
                    if step == ".*" {
                        self.add_text(key);
                    }
                    self.add(api, field, schemas);
                }
            }
            _ => {}
        }
    }

    fn add_text(&mut self, text: &str) {
        self.0.push(text[..text.floor_char_boundary(BYTES_READ_OF_A_TEXT)].to_ascii_lowercase());
    }
}
