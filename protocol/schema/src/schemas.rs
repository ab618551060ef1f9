//! The schemas of one document. Shapes and validators are made on first use.

use std::fmt;
use std::sync::Arc;

use serde_json::Value;

use crate::node::Node;
use crate::rewrite::Reading;
use crate::store::Store;
use crate::{Direction, SchemaExport, SchemaId, Shape, validate, violations};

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

pub struct Schemas {
    store: Arc<Store>,
    has_write_only: bool,
}

impl Schemas {
    pub(crate) fn new(nodes: Vec<Node>) -> Self {
        Self { has_write_only: nodes.iter().any(|node| node.own.write_only), store: Store::new(nodes) }
    }

    /// Whether any of them is marked as `writeOnly`.
    pub fn has_write_only(&self) -> bool {
        self.has_write_only
    }

    pub fn shape(&self, id: SchemaId) -> &Shape {
        self.store.shape(id)
    }

    /// A request is held to the strictest reading of its schema, and a reply to the most lenient.
    pub fn is_valid(&self, id: SchemaId, value: &Value, direction: Direction) -> Result<bool, Undecided> {
        validate::is_valid(&self.store, id, value, direction.into())
    }

    /// The first `most` places where `value` breaks the schema.
    pub fn violations(
        &self,
        id: SchemaId,
        value: &Value,
        direction: Direction,
        most: usize,
    ) -> Result<Vec<Violation>, Undecided> {
        violations::find(&self.store, id, value, direction.into(), most)
    }

    /// The first `most` places where a request's `value` breaks the schema however leniently that is read.
    pub fn certain_violations(&self, id: SchemaId, value: &Value, most: usize) -> Result<Vec<Violation>, Undecided> {
        violations::find(&self.store, id, value, Reading::LenientRequest, most)
    }

    /// Whether there are any [`Self::certain_violations`], without the cost of describing them.
    pub fn certainly_refuses(&self, id: SchemaId, value: &Value) -> bool {
        validate::is_valid(&self.store, id, value, Reading::LenientRequest) == Ok(false)
    }

    /// Whether `text` matches one of a shape's patterns, read as ECMAScript.
    pub fn matches_pattern(&self, pattern: &str, text: &str) -> Result<bool, Undecided> {
        self.store.matchers.get(pattern).matches(text)
    }

    /// Starts writing some of the schemas out as a document's components.
    pub fn export(&self) -> SchemaExport<'_> {
        SchemaExport::new(&self.store)
    }
}

impl Default for Schemas {
    fn default() -> Self {
        Self::new(Node::constants())
    }
}

impl fmt::Debug for Schemas {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Schemas").finish_non_exhaustive()
    }
}
