//! One schema object as written, in one dialect, with its subschemas as ids.

use serde_json::{Map, Value, json};

use crate::{Additional, Bound, SchemaId, Shape};

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Node {
    /// Its own keywords. `nullable` here means that `type` lists null.
    pub own: Shape,
    /// OpenAPI 3.0's `nullable: true`, whose reach tools disagree on.
    pub marked_nullable: bool,
    /// `allOf`, and a `$ref` that has siblings.
    pub all_of: Vec<SchemaId>,
    /// `oneOf` and `anyOf`; conditions are spelt as an `anyOf` of their two outcomes.
    pub choices: Vec<Choice>,
    pub not: Option<SchemaId>,
    pub discriminator: Option<Discriminator>,
    pub unevaluated_properties: Option<SchemaId>,
    pub unevaluated_items: Option<SchemaId>,
    pub min_contains: Option<u64>,
    pub max_contains: Option<u64>,
    /// Properties that say `required: true` themselves: they are sent, but never demanded.
    pub wanted: Vec<String>,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Choice {
    pub exactly_one: bool,
    pub branches: Vec<SchemaId>,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Discriminator {
    pub property: String,
    /// Tags and their schemas: those of `mapping`, then the schemas that extend this one.
    pub mapping: Vec<(String, SchemaId)>,
}

impl Node {
    /// The nodes of [`SchemaId::ANY`] and [`SchemaId::NOTHING`].
    pub fn constants() -> Vec<Self> {
        vec![Self::default(), Self::of(Shape { impossible: true, ..Shape::default() })]
    }

    pub fn of(own: Shape) -> Self {
        Self { own, ..Self::default() }
    }

    pub fn joining(all_of: Vec<SchemaId>) -> Self {
        Self { all_of, ..Self::default() }
    }

    pub fn is_typed(&self) -> bool {
        self.own.nullable || !self.own.types.is_empty()
    }

    pub fn is_only_null(&self) -> bool {
        (self.own.nullable && self.own.types.is_empty()) || self.own.enumeration.as_deref() == Some(&[Value::Null])
    }

    /// Whether it refers to no other schema.
    pub fn is_leaf(&self) -> bool {
        self.discriminator.is_none() && self.own.content_schema.is_none() && self.subschemas().next().is_none()
    }

    /// The schemas that judge the value or its members.
    pub fn subschemas(&self) -> impl Iterator<Item = SchemaId> {
        let own = &self.own;
        let by_pattern = own.pattern_properties.iter().map(|(_, id)| id);
        let branches = self.choices.iter().flat_map(|choice| &choice.branches);
        let members = own.properties.values().chain(by_pattern).chain(&own.prefix_items);
        let single = self.single_subschemas().into_iter().filter_map(|(_, id)| id);
        members.chain(&self.all_of).chain(branches).chain(&self.not).copied().chain(single)
    }

    /// Its own keywords in JSON Schema 2020-12, apart from those that apply other schemas to the same value.
    pub fn keywords(&self, subschema: &mut dyn FnMut(SchemaId) -> Value) -> Map<String, Value> {
        let own = &self.own;
        let mut keywords = Map::new();
        let mut put = |name: &str, value: Option<Value>| keywords.extend(value.map(|value| (name.to_owned(), value)));

        let types = own.types.iter().map(|kind| kind.name()).chain(own.nullable.then_some("null"));
        put("type", self.is_typed().then(|| types.collect()));
        put("enum", own.enumeration.clone().map(Value::Array));
        put("format", own.format.as_deref().map(Value::from));
        put("pattern", own.patterns.first().map(|pattern| json!(pattern)));
        put("multipleOf", own.multiple_of.clone().map(Value::Number));
        for (bound, names) in
            [(&own.minimum, ["minimum", "exclusiveMinimum"]), (&own.maximum, ["maximum", "exclusiveMaximum"])]
        {
            if let Some(Bound { limit, exclusive }) = bound {
                put(names[usize::from(*exclusive)], Some(json!(limit)));
            }
        }
        for (name, count) in self.counts() {
            put(name, count.map(Value::from));
        }
        put("uniqueItems", own.unique_items.then_some(Value::Bool(true)));
        put("required", (!own.required.is_empty()).then(|| json!(own.required)));
        put("dependentRequired", object(own.dependent_required.iter().map(|(name, needs)| (name, json!(needs)))));

        let prefix = &own.prefix_items;
        put("prefixItems", (!prefix.is_empty()).then(|| prefix.iter().map(|id| subschema(*id)).collect()));
        put("properties", object(own.properties.iter().map(|(name, id)| (name, subschema(*id)))));
        put("patternProperties", object(own.pattern_properties.iter().map(|(name, id)| (name, subschema(*id)))));
        for (name, id) in self.single_subschemas() {
            put(name, id.map(&mut *subschema));
        }
        keywords
    }

    fn counts(&self) -> [(&'static str, Option<u64>); 8] {
        [
            ("minLength", self.own.min_length),
            ("maxLength", self.own.max_length),
            ("minItems", self.own.min_items),
            ("maxItems", self.own.max_items),
            ("minProperties", self.own.min_properties),
            ("maxProperties", self.own.max_properties),
            ("minContains", self.min_contains),
            ("maxContains", self.max_contains),
        ]
    }

    fn single_subschemas(&self) -> [(&'static str, Option<SchemaId>); 6] {
        let additional = match self.own.additional {
            Additional::Unstated => None,
            Additional::Forbidden => Some(SchemaId::NOTHING),
            Additional::Allowed(id) => Some(id),
        };
        [
            ("items", self.own.items),
            ("contains", self.own.contains),
            ("propertyNames", self.own.property_names),
            ("additionalProperties", additional),
            ("unevaluatedProperties", self.unevaluated_properties),
            ("unevaluatedItems", self.unevaluated_items),
        ]
    }
}

fn object<'a>(entries: impl Iterator<Item = (&'a String, Value)>) -> Option<Value> {
    let entries: Map<String, Value> = entries.map(|(name, value)| (name.clone(), value)).collect();
    (!entries.is_empty()).then_some(Value::Object(entries))
}
