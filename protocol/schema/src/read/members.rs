//! Reading the keywords that give an item, a property or a text's content its schema.

use serde_json::Value;

use super::SchemaReader;
use super::keywords::{count, flag};
use crate::node::Node;
use crate::pattern::is_usable_pattern;
use crate::{Additional, JsonType, Located, SchemaId, Shape};

impl<'d> SchemaReader<'d, '_> {
    /// A text that is declared as JSON, and no more, holds some object.
    pub(super) fn add_content_schema(&mut self, schema: Located<'d>, node: &mut Node) {
        let essence = node.own.content_media_type.as_deref().and_then(|media_type| media_type.split(';').next());
        if essence.is_some_and(|essence| essence.trim().to_ascii_lowercase().ends_with("json")) {
            let declared = self.under(schema, "contentSchema");
            let object = Shape { types: vec![JsonType::Object], ..Shape::default() };
            node.own.content_schema = Some(declared.unwrap_or_else(|| self.implied(object)));
        }
    }

    pub(super) fn add_items(&mut self, schema: Located<'d>, node: &mut Node) {
        let own = &mut node.own;
        if schema.value.get("items").is_some_and(Value::is_array) {
            (own.prefix_items, own.items) = (self.listed(schema, "items"), self.under(schema, "additionalItems"));
        } else {
            (own.prefix_items, own.items) = (self.listed(schema, "prefixItems"), self.under(schema, "items"));
        }
        node.unevaluated_items = self.under(schema, "unevaluatedItems");
        own.contains = self.under(schema, "contains");
        node.min_contains = count(schema.value, "minContains");
        node.max_contains = count(schema.value, "maxContains");

        // A list with an `enum` of words means that its items are those words.
        if own.types == [JsonType::Array] && own.enumeration.is_none() {
            let words: Vec<Value> = schema.items("enum").map(|word| word.value.clone()).collect();
            if !words.is_empty() {
                let listed = Node::of(Shape { enumeration: Some(words), ..Shape::default() });
                own.items = Some(self.add(Node { all_of: own.items.into_iter().collect(), ..listed }));
            }
        }
    }

    pub(super) fn add_properties(&mut self, schema: Located<'d>, node: &mut Node) {
        let written = schema.get("properties");
        let referred = written.and_then(|all| self.resolve(all, all.text("$ref")?));
        // The reference is meant to supply the properties, and may point at a whole schema that has them.
        let referred = referred.map(|target| target.get("properties").unwrap_or(target));
        for (name, property) in [referred, written].into_iter().flatten().flat_map(Located::members) {
            if name == "$ref" && property.value.is_string() {
                continue;
            }
            node.own.properties.insert(name.to_owned(), self.id_of(property));
            node.wanted.extend(flag(property.value, "required").then(|| name.to_owned()));
        }
        let mut every_pattern_usable = true;
        for (pattern, property) in schema.entries("patternProperties") {
            if is_usable_pattern(pattern) {
                node.own.pattern_properties.push((pattern.to_owned(), self.id_of(property)));
            } else {
                every_pattern_usable = false;
                self.report_gap(property, "the name is no regular expression, and is ignored".to_owned());
            }
        }
        node.own.property_names = self.under(schema, "propertyNames");
        if every_pattern_usable {
            node.unevaluated_properties = self.under(schema, "unevaluatedProperties");
            node.own.additional = match self.under(schema, "additionalProperties") {
                None => Additional::Unstated,
                Some(SchemaId::NOTHING) => Additional::Forbidden,
                Some(id) => Additional::Allowed(id),
            };
        }
    }
}
