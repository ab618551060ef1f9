//! Reading schemas of any dialect into nodes. A work list takes the place of recursion, so cycles cost nothing.

use rustc_hash::FxHashMap;
use serde_json::Value;

use crate::export::NAME_KEY;
use crate::keywords::{add_constraints, annotations, count, flag, names};
use crate::node::{Choice, Discriminator, Node};
use crate::pattern::is_usable_pattern;
use crate::wrappers::type_contradicts_content;
use crate::{Additional, JsonType, Located, References, SchemaId, Schemas, Shape};

/// The longest chain of references that only lead to further references.
const LONGEST_CHAIN: usize = 64;

/// The siblings of `$ref` that count in every version, because their authors mean them to.
const ANNOTATIONS: [&str; 8] =
    ["description", "example", "default", "readOnly", "writeOnly", "nullable", "x-nullable", "xml"];

pub struct SchemaReader<'d, 'r> {
    references: &'r dyn References<'d>,
    /// Keywords beside `$ref` constrain the value, as they do from OpenAPI 3.1 on.
    siblings_count: bool,
    nodes: Vec<Node>,
    ids: FxHashMap<*const Value, SchemaId>,
    waiting: Vec<(SchemaId, Located<'d>)>,
}

impl<'d, 'r> SchemaReader<'d, 'r> {
    pub fn new(references: &'r dyn References<'d>, siblings_count: bool) -> Self {
        Self { references, siblings_count, nodes: Node::constants(), ids: FxHashMap::default(), waiting: Vec::new() }
    }

    /// Reads `schema` and everything that it refers to.
    pub fn read(&mut self, schema: Located<'d>) -> SchemaId {
        let id = self.id_of(schema);
        let mut read = Vec::new();
        while let Some((next, schema)) = self.waiting.pop() {
            let mut node = self.node(schema);
            let slot = &mut self.nodes[next.0 as usize];
            node.own.name = slot.own.name.take();
            *slot = node;
            read.push((next, schema));
        }
        for (id, schema) in read.into_iter().rev() {
            if type_contradicts_content(&self.nodes, id) {
                let node = &mut self.nodes[id.0 as usize];
                node.own.types.clear();
                node.marked_nullable |= std::mem::take(&mut node.own.nullable);
                self.references
                    .report(schema, "the `type` contradicts the schemas that it wraps, and is ignored".into());
            }
        }
        id
    }

    /// Adds a schema that the document only implies, such as the object that form parameters make up.
    pub fn implied(&mut self, shape: Shape) -> SchemaId {
        self.add(Node::of(shape))
    }

    pub fn finish(self) -> Schemas {
        Schemas::new(self.nodes)
    }

    fn add(&mut self, node: Node) -> SchemaId {
        self.nodes.push(node);
        SchemaId(self.nodes.len() as u32 - 1)
    }

    fn id_of(&mut self, schema: Located<'d>) -> SchemaId {
        self.id_named(schema, None)
    }

    /// A bare reference shares the id of its target.
    fn id_named(&mut self, start: Located<'d>, mut name: Option<String>) -> SchemaId {
        let mut schema = start;
        for _ in 0..=LONGEST_CHAIN {
            let Some(reference) = schema.text("$ref").filter(|_| !self.has_siblings(schema.value)) else {
                return self.enlist(schema, name);
            };
            let Some(target) = self.references.resolve(schema, reference) else { return SchemaId::ANY };
            (schema, name) = (target, name_in(reference));
        }
        let message = format!("the references lead in a circle, or through more than {LONGEST_CHAIN} others");
        self.references.report(start, message);
        SchemaId::ANY
    }

    fn has_siblings(&self, schema: &Value) -> bool {
        let keys = schema.as_object().map_or(0, serde_json::Map::len);
        keys > 1 && (self.siblings_count || ANNOTATIONS.iter().any(|key| schema.get(key).is_some()))
    }

    fn enlist(&mut self, schema: Located<'d>, name: Option<String>) -> SchemaId {
        match schema.value {
            Value::Object(_) => {}
            Value::Bool(false) => return SchemaId::NOTHING,
            Value::Bool(true) | Value::Null => return SchemaId::ANY,
            _ => {
                self.references.report(schema, "this is no schema, so any value is accepted".to_owned());
                return SchemaId::ANY;
            }
        }
        let address = std::ptr::from_ref(schema.value);
        let id = self.ids.get(&address).copied().unwrap_or_else(|| {
            let id = self.add(Node::default());
            self.ids.insert(address, id);
            self.waiting.push((id, schema));
            id
        });
        let known = &mut self.nodes[id.0 as usize].own.name;
        *known = known.take().or(schema.text(NAME_KEY).map(str::to_owned).or(name).filter(|name| !name.is_empty()));
        id
    }

    fn referred(&mut self, from: Located<'d>, reference: &str) -> Option<SchemaId> {
        let target = self.references.resolve(from, reference)?;
        Some(self.id_named(target, name_in(reference)))
    }

    fn under(&mut self, schema: Located<'d>, key: &str) -> Option<SchemaId> {
        schema.get(key).map(|subschema| self.id_of(subschema))
    }

    fn listed(&mut self, schema: Located<'d>, key: &str) -> Vec<SchemaId> {
        schema.items(key).map(|subschema| self.id_of(subschema)).collect()
    }

    fn node(&mut self, schema: Located<'d>) -> Node {
        let mut node = Node::of(annotations(schema.value));
        node.marked_nullable = flag(schema.value, "nullable") || flag(schema.value, "x-nullable");
        if let Some(reference) = schema.text("$ref") {
            node.all_of.extend(self.referred(schema, reference));
            if !self.siblings_count {
                return node;
            }
        }
        for problem in add_constraints(schema.value, &mut node.own) {
            self.references.report(schema, problem);
        }
        self.add_items(schema, &mut node);
        self.add_properties(schema, &mut node);
        self.add_dependencies(schema, &mut node);
        self.add_applicators(schema, &mut node);
        node.discriminator = self.discriminator(schema);
        node
    }

    fn add_items(&mut self, schema: Located<'d>, node: &mut Node) {
        let own = &mut node.own;
        if schema.value.get("items").is_some_and(Value::is_array) {
            (own.prefix_items, own.items) = (self.listed(schema, "items"), self.under(schema, "additionalItems"));
        } else {
            (own.prefix_items, own.items) = (self.listed(schema, "prefixItems"), self.under(schema, "items"));
        }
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

    fn add_properties(&mut self, schema: Located<'d>, node: &mut Node) {
        let written = schema.get("properties");
        let referred = written.and_then(|all| self.references.resolve(all, all.text("$ref")?));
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
                self.references.report(property, "the name is no regular expression, and is ignored".to_owned());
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

    fn add_dependencies(&mut self, schema: Located<'d>, node: &mut Node) {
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

    fn add_applicators(&mut self, schema: Located<'d>, node: &mut Node) {
        node.all_of.extend(self.listed(schema, "allOf"));
        for (key, exactly_one) in [("oneOf", true), ("anyOf", false)] {
            let branches = self.listed(schema, key);
            // A branch that could not be read accepts anything, and so must not count against the others.
            let exactly_one = exactly_one && !branches.contains(&SchemaId::ANY);
            node.choices.extend((!branches.is_empty()).then_some(Choice { exactly_one, branches }));
        }
        let unreadable = |id: &SchemaId| *id == SchemaId::ANY && schema.value["not"] != true;
        node.not = self.under(schema, "not").filter(|id| !unreadable(id));
        if let Some(test) = self.under(schema, "if") {
            let (then, otherwise) = (self.under(schema, "then"), self.under(schema, "else"));
            node.choices.push(self.condition(test, then, otherwise));
        }
    }

    fn condition(&mut self, test: SchemaId, then: Option<SchemaId>, otherwise: Option<SchemaId>) -> Choice {
        let holds = Node::joining([test].into_iter().chain(then).collect());
        let fails = Node { not: Some(test), ..Node::joining(otherwise.into_iter().collect()) };
        Choice { exactly_one: false, branches: vec![self.add(holds), self.add(fails)] }
    }

    fn discriminator(&mut self, schema: Located<'d>) -> Option<Discriminator> {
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
        for (name, extension) in self.references.extensions_of(schema) {
            let id = self.id_named(extension, Some(name.to_owned()));
            if mapping.iter().all(|(_, mapped)| *mapped != id) {
                let tag = extension.text("x-discriminator-value").or(extension.text("x-ms-discriminator-value"));
                mapping.push((tag.unwrap_or(name).to_owned(), id));
            }
        }
        Some(Discriminator { property, mapping })
    }
}

/// The name that a reference gives its target: a definition's key, or a whole file's stem.
fn name_in(reference: &str) -> Option<String> {
    let (file, pointer) = reference.split_once('#').unwrap_or((reference, ""));
    let name = match pointer.rsplit_once('/') {
        Some((parent, _)) if parent.ends_with("/properties") => return None,
        Some((_, "schema" | "items")) => return None,
        Some((_, key)) => key,
        None => file.rsplit('/').next()?.split('.').next()?,
    };
    (!name.is_empty()).then(|| name.replace("~1", "/").replace("~0", "~"))
}
