//! Reading schemas of any dialect into nodes. A work list takes the place of recursion, so cycles cost nothing.

mod applicators;
mod gaps;
mod keywords;
mod members;
mod scopes;
mod wrappers;

use rustc_hash::FxHashMap;
use serde_json::Value;

pub use keywords::{flag, scalar_text};

use crate::export::NAME_KEY;
use crate::node::Node;
use crate::{Located, References, SchemaId, Schemas, Shape};
use keywords::{add_constraints, annotations};
use scopes::{Scope, Scopes};
use wrappers::type_contradicts_content;

/// The siblings of `$ref` that count in every version, because their authors mean them to.
const ANNOTATIONS: [&str; 8] =
    ["description", "example", "default", "readOnly", "writeOnly", "nullable", "x-nullable", "xml"];
/// Each dynamic anchor can double the number of scopes.
const MOST_READ_IN_SCOPES: usize = 100_000;

pub struct SchemaReader<'d, 'r> {
    references: &'r dyn References<'d>,
    /// Keywords beside `$ref` constrain the value, as they do from OpenAPI 3.1 on.
    siblings_count: bool,
    nodes: Vec<Node>,
    ids: FxHashMap<(*const Value, Scope), SchemaId>,
    waiting: Vec<(SchemaId, Located<'d>, Scope)>,
    scopes: Scopes<'d>,
    /// That of the schema which is being read.
    scope: Scope,
    read_in_scopes: usize,
    /// Counts the parts that could not be read.
    gaps: usize,
    /// The schemas that hold such a part themselves.
    with_gaps: Vec<SchemaId>,
}

impl<'d, 'r> SchemaReader<'d, 'r> {
    pub fn new(references: &'r dyn References<'d>, siblings_count: bool) -> Self {
        Self {
            references,
            siblings_count,
            nodes: Node::constants(),
            ids: FxHashMap::default(),
            waiting: Vec::new(),
            scopes: Scopes::default(),
            scope: Scope::default(),
            read_in_scopes: 0,
            gaps: 0,
            with_gaps: Vec::new(),
        }
    }

    /// Reads `schema` and everything that it refers to.
    pub fn read(&mut self, schema: Located<'d>) -> SchemaId {
        let id = self.id_of(schema);
        let mut read = Vec::new();
        while let Some((next, schema, scope)) = self.waiting.pop() {
            self.scope = scope;
            let gaps_before = self.gaps;
            let mut node = self.node(schema);
            self.with_gaps.extend((self.gaps > gaps_before).then_some(next));
            let slot = &mut self.nodes[next.index()];
            node.own.name = slot.own.name.take();
            *slot = node;
            read.push((next, schema));
        }
        self.scope = Scope::default();
        for (id, schema) in read.into_iter().rev() {
            if type_contradicts_content(&self.nodes, id) {
                let node = &mut self.nodes[id.index()];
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

    pub fn finish(mut self) -> Schemas {
        gaps::drop_what_they_would_tighten(&mut self.nodes, self.with_gaps);
        Schemas::new(self.nodes)
    }

    fn add(&mut self, node: Node) -> SchemaId {
        self.nodes.push(node);
        SchemaId(self.nodes.len() as u32 - 1)
    }

    fn report_gap(&mut self, at: Located<'d>, message: String) {
        self.gaps += 1;
        self.references.report(at, message);
    }

    fn resolve(&mut self, from: Located<'d>, reference: &str) -> Option<Located<'d>> {
        let target = self.references.resolve(from, reference);
        self.gaps += usize::from(target.is_none());
        target
    }

    fn id_of(&mut self, schema: Located<'d>) -> SchemaId {
        self.id_named(schema, None)
    }

    /// A bare reference shares the id of its target.
    fn id_named(&mut self, start: Located<'d>, name: Option<String>) -> SchemaId {
        let siblings_count = self.siblings_count;
        match self.references.chase(start, &|schema| !has_siblings(schema.value, siblings_count)) {
            Some((target, Some(reference))) => self.enlist(target, name_in(reference)),
            Some((itself, None)) => self.enlist(itself, name),
            None => {
                self.gaps += 1;
                SchemaId::ANY
            }
        }
    }

    fn enlist(&mut self, schema: Located<'d>, name: Option<String>) -> SchemaId {
        match schema.value {
            Value::Object(_) => {}
            Value::Bool(false) => return SchemaId::NOTHING,
            Value::Bool(true) | Value::Null => return SchemaId::ANY,
            _ => {
                self.report_gap(schema, "this is no schema, so any value is accepted".to_owned());
                return SchemaId::ANY;
            }
        }
        if self.scope != Scope::default() && self.read_in_scopes >= MOST_READ_IN_SCOPES {
            self.report_gap(
                schema,
                "the dynamic anchors have too many combinations, so any value is accepted".to_owned(),
            );
            return SchemaId::ANY;
        }
        let scope = self.scopes.entered(self.scope, self.references.dynamic_anchors(schema));
        let address = (std::ptr::from_ref(schema.value), scope);
        let id = self.ids.get(&address).copied().unwrap_or_else(|| {
            let id = self.add(Node::default());
            self.ids.insert(address, id);
            self.waiting.push((id, schema, scope));
            self.read_in_scopes += usize::from(scope != Scope::default());
            id
        });
        let known = &mut self.nodes[id.index()].own.name;
        *known = known.take().or(schema.text(NAME_KEY).map(str::to_owned).or(name).filter(|name| !name.is_empty()));
        id
    }

    fn referred(&mut self, from: Located<'d>, reference: &str) -> Option<SchemaId> {
        let target = self.resolve(from, reference)?;
        Some(self.id_named(target, name_in(reference)))
    }

    /// Some generators write every keyword that a schema lacks, as null.
    fn under(&mut self, schema: Located<'d>, key: &str) -> Option<SchemaId> {
        schema.get(key).filter(|subschema| !subschema.value.is_null()).map(|subschema| self.id_of(subschema))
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
            self.report_gap(schema, problem);
        }
        self.add_content_schema(schema, &mut node);
        self.add_items(schema, &mut node);
        self.add_properties(schema, &mut node);
        self.add_dependencies(schema, &mut node);
        self.add_applicators(schema, &mut node);
        node.discriminator = self.discriminator(schema);
        node
    }
}

fn has_siblings(schema: &Value, all_count: bool) -> bool {
    let keys = schema.as_object().map_or(0, serde_json::Map::len);
    keys > 1 && (all_count || ANNOTATIONS.iter().any(|key| schema.get(key).is_some()))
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
