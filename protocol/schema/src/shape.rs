//! What a schema demands, with references followed and `allOf` merged.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use serde_json::{Number, Value};

/// A schema of one document; [`crate::Schemas`] holds what it says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SchemaId(pub(crate) u32);

impl SchemaId {
    /// The schema that accepts everything.
    pub const ANY: Self = Self(0);
    /// The schema `false`.
    pub(crate) const NOTHING: Self = Self(1);

    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// The way a value travels, which decides what `readOnly` and `writeOnly` mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    Request,
    Reply,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum JsonType {
    Boolean,
    Integer,
    Number,
    String,
    Array,
    Object,
}

impl JsonType {
    /// Its name in JSON Schema.
    pub fn name(self) -> &'static str {
        match self {
            Self::Boolean => "boolean",
            Self::Integer => "integer",
            Self::Number => "number",
            Self::String => "string",
            Self::Array => "array",
            Self::Object => "object",
        }
    }

    pub fn admits(self, value: &Value) -> bool {
        match self {
            Self::Boolean => value.is_boolean(),
            Self::Integer => value.as_f64().is_some_and(|number| number.fract() == 0.0),
            Self::Number => value.is_number(),
            Self::String => value.is_string(),
            Self::Array => value.is_array(),
            Self::Object => value.is_object(),
        }
    }
}

/// One end of a range of numbers.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Bound {
    pub limit: Number,
    pub exclusive: bool,
}

/// What may stand in an object beside its named properties.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Additional {
    #[default]
    Unstated,
    Forbidden,
    Allowed(SchemaId),
}

/// One branch of a `oneOf`, an `anyOf` or an `if`, already joined with the rest of the schema that holds it.
#[derive(Clone, Debug, PartialEq)]
pub struct Alternative {
    pub schema: SchemaId,
    /// The discriminator property, and the value that names this branch.
    pub tag: Option<(String, Value)>,
}

/// The `xml` object of a schema.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct XmlHints {
    pub name: Option<String>,
    pub namespace: Option<String>,
    pub prefix: Option<String>,
    /// Unstated, a list has no node of its own, and any other value is an element.
    pub node: Option<XmlNode>,
}

/// The kind of node that stands for a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum XmlNode {
    Element,
    Attribute,
    Text,
    Cdata,
    /// Its members stand directly in its parent.
    None,
}

impl XmlNode {
    pub(crate) const NAMES: [(&str, Self); 5] = [
        ("element", Self::Element),
        ("attribute", Self::Attribute),
        ("text", Self::Text),
        ("cdata", Self::Cdata),
        ("none", Self::None),
    ];
}

/// A guide for building values. The validator has the last word: see [`Shape::needs_validator`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Shape {
    /// The name under which the document defines it.
    pub name: Option<String>,
    pub description: Option<String>,
    /// The declared types other than null. Empty when none is declared, or only null.
    pub types: Vec<JsonType>,
    /// Null is declared as allowed, by any dialect's spelling, and no other part refuses it.
    pub nullable: bool,
    /// No value fits: `false`, or parts that contradict each other.
    pub impossible: bool,
    /// `enum`, or a `const` as a list of one.
    pub enumeration: Option<Vec<Value>>,
    /// As written: they may break the schema.
    pub examples: Vec<Value>,
    pub default: Option<Value>,
    pub read_only: bool,
    pub write_only: bool,

    /// Swagger's `type: file` and a `contentMediaType` without an encoding read as `binary`.
    pub format: Option<String>,
    pub content_media_type: Option<String>,
    /// The text is JSON of this schema. It guides building, and no value is judged by it.
    pub content_schema: Option<SchemaId>,
    /// ECMAScript patterns that compile; all must match.
    pub patterns: Vec<String>,
    pub min_length: Option<u64>,
    pub max_length: Option<u64>,

    pub minimum: Option<Bound>,
    pub maximum: Option<Bound>,
    pub multiple_of: Option<Number>,

    pub prefix_items: Vec<SchemaId>,
    pub items: Option<SchemaId>,
    pub contains: Option<SchemaId>,
    pub max_contains: Option<u64>,
    pub min_items: Option<u64>,
    pub max_items: Option<u64>,
    pub unique_items: bool,

    pub properties: IndexMap<String, SchemaId, FxBuildHasher>,
    pub required: Vec<String>,
    pub additional: Additional,
    pub pattern_properties: Vec<(String, SchemaId)>,
    pub property_names: Option<SchemaId>,
    pub dependent_required: Vec<(String, Vec<String>)>,
    pub min_properties: Option<u64>,
    pub max_properties: Option<u64>,

    /// The schemas of its `not`s.
    pub ruled_out: Vec<SchemaId>,
    /// When there are any, a value is built from one of them. The fields above then hold what they share.
    pub alternatives: Vec<Alternative>,
    /// This level holds something that the fields cannot promise (`oneOf`, `not`, `if`), so a built value is checked.
    pub needs_validator: bool,
    pub xml: Option<Box<XmlHints>>,
}

impl Shape {
    /// The first declared type, or the one that the keywords imply.
    pub fn likely_type(&self) -> Option<JsonType> {
        if let Some(declared) = self.types.first() {
            Some(*declared)
        } else if !self.properties.is_empty() || !self.required.is_empty() || self.additional != Additional::Unstated {
            Some(JsonType::Object)
        } else if self.items.is_some() || !self.prefix_items.is_empty() {
            Some(JsonType::Array)
        } else if !self.patterns.is_empty() || self.min_length.is_some() || self.max_length.is_some() {
            Some(JsonType::String)
        } else if self.minimum.is_some() || self.maximum.is_some() || self.multiple_of.is_some() {
            Some(JsonType::Number)
        } else {
            None
        }
    }
}
