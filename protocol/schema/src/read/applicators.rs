//! Reading the keywords that apply further schemas to the same value.

use rustc_hash::FxHashSet;

use super::SchemaReader;
use super::keywords::names;
use crate::node::{Choice, Discriminator, Node};
use crate::{JsonType, Located, SchemaId, Shape};

impl<'d> SchemaReader<'d, '_> {
    pub(super) fn add_dependencies(&mut self, schema: Located<'d>, node: &mut Node) {
        let keys = ["dependencies", "dependentRequired", "dependentSchemas"];
        for (name, dependency) in keys.into_iter().flat_map(|key| schema.entries(key)) {
            if dependency.value.is_array() {
                node.own.dependent_required.push((name.to_owned(), names(dependency.value)));
            } else {
                let present =
                    Shape { types: vec![JsonType::Object], required: vec![name.to_owned()], ..Shape::default() };
                let (present, then) = (self.implied(present), self.id_of(dependency));
                node.choices.push(self.condition(present, Some(then), None));
            }
        }
    }

    pub(super) fn add_applicators(&mut self, schema: Located<'d>, node: &mut Node) {
        node.all_of.extend(self.listed(schema, "allOf"));
        for (key, exactly_one) in [("oneOf", true), ("anyOf", false)] {
            let branches = self.listed(schema, key);
            // A branch that could not be read accepts anything, and so must not count against the others.
            let exactly_one = exactly_one && !branches.contains(&SchemaId::ANY);
            node.choices.extend((!branches.is_empty()).then_some(Choice { exactly_one, branches }));
        }
        node.not = self.readable_under(schema, "not");
        if let Some(test) = self.readable_under(schema, "if") {
            let (then, otherwise) = (self.under(schema, "then"), self.under(schema, "else"));
            node.choices.push(self.condition(test, then, otherwise));
        }
        node.all_of
            .extend(schema.text("$dynamicRef").and_then(|reference| self.dynamically_referred(schema, reference)));
        if schema.text("$recursiveRef").is_some() {
            self.report_gap(schema, "`$recursiveRef` is not followed, so it accepts any value".to_owned());
        }
    }

    /// It is a plain reference unless it first leads to a dynamic anchor.
    fn dynamically_referred(&mut self, from: Located<'d>, reference: &str) -> Option<SchemaId> {
        let first = self.resolve(from, reference)?;
        let anchor =
            first.text("$dynamicAnchor").filter(|name| reference.split_once('#').is_some_and(|(_, it)| it == *name));
        Some(self.id_of(anchor.and_then(|name| self.scopes.bound(self.scope, name)).unwrap_or(first)))
    }

    /// A schema that could not be read accepts anything, and so must not be negated.
    fn readable_under(&mut self, schema: Located<'d>, key: &str) -> Option<SchemaId> {
        self.under(schema, key).filter(|id| *id != SchemaId::ANY || schema.value[key] == true)
    }

    fn condition(&mut self, test: SchemaId, then: Option<SchemaId>, otherwise: Option<SchemaId>) -> Choice {
        let holds = Node::joining([test].into_iter().chain(then).collect());
        let fails = Node { not: Some(test), ..Node::joining(otherwise.into_iter().collect()) };
        Choice { exactly_one: false, branches: vec![self.add(holds), self.add(fails)] }
    }

    pub(super) fn discriminator(&mut self, schema: Located<'d>) -> Option<Discriminator> {
        let declared = schema.get("discriminator")?;
        let property = declared.value.as_str().or(declared.text("propertyName"))?.to_owned();
        let mut mapping = Vec::new();
        for (tag, target) in declared.entries("mapping") {
            let Some(reference) = target.value.as_str() else { continue };
            let id = match self.references.schema_named(reference) {
                Some(named) => Some(self.id_named(named, Some(reference.to_owned()))),
                None => self.referred(target, reference),
            };
            mapping.extend(id.map(|id| (tag.to_owned(), id)));
        }
        let mut mapped: FxHashSet<SchemaId> = mapping.iter().map(|(_, id)| *id).collect();
        for (name, extension) in self.references.extensions_of(schema) {
            let id = self.id_named(extension, Some(name.to_owned()));
            if mapped.insert(id) {
                let tag = extension.text("x-discriminator-value").or(extension.text("x-ms-discriminator-value"));
                mapping.push((tag.unwrap_or(name).to_owned(), id));
            }
        }
        Some(Discriminator { property, mapping })
    }
}
