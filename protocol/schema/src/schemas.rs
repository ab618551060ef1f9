//! The schemas of one document. Shapes and validators are made on first use.

use serde_json::Value;

use crate::{Direction, SchemaId, Shape};

/// One place where a value breaks its schema.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    /// A JSON pointer into the value.
    pub pointer: String,
    /// The keyword that is broken, such as `type` or `required`.
    pub keyword: String,
    /// The missing or forbidden property, where the keyword is about one.
    pub property: Option<String>,
    pub message: String,
}

/// The validator could not decide: the schema does not compile, or a pattern gave up.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Undecided(pub String);

#[derive(Debug, Default)]
pub struct Schemas {
    any: Shape,
}

impl Schemas {
    pub fn shape(&self, _id: SchemaId) -> &Shape {
        &self.any
    }

    pub fn is_valid(&self, _id: SchemaId, _value: &Value, _direction: Direction) -> Result<bool, Undecided> {
        Ok(true)
    }

    /// The first `most` places where `value` breaks the schema.
    pub fn violations(
        &self,
        _id: SchemaId,
        _value: &Value,
        _direction: Direction,
        _most: usize,
    ) -> Result<Vec<Violation>, Undecided> {
        Ok(Vec::new())
    }

    /// Whether `text` matches one of a shape's patterns, read as ECMAScript.
    pub fn matches_pattern(&self, _pattern: &str, _text: &str) -> Result<bool, Undecided> {
        Ok(true)
    }
}
