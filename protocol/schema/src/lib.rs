//! Internal to restest, with no stable interface: JSON Schema in one dialect.
//!
//! [`SchemaReader`] turns schemas of any dialect into nodes. From those, [`Schemas`] makes merged [`Shape`]s for
//! building values and JSON Schema 2020-12 validators for judging them, each on first use.

mod choices;
mod export;
mod located;
mod matcher;
mod merge;
mod node;
mod pattern;
mod read;
mod rewrite;
mod schemas;
mod shape;
mod store;
mod validate;
mod violations;

pub use export::SchemaExport;
pub use located::{Located, References};
pub use pattern::translate_pattern;
pub use read::{SchemaReader, flag, scalar_text};
pub use schemas::{Schemas, Undecided, Violation};
pub use shape::{Additional, Alternative, Bound, Direction, JsonType, SchemaId, Shape, XmlHints, XmlNode};
