//! Internal to restest, with no stable interface: JSON Schema in one dialect.

mod schemas;
mod shape;

pub use schemas::{Schemas, Undecided, Violation};
pub use shape::{Additional, Alternative, Bound, Direction, JsonType, SchemaId, Shape, XmlHints};
