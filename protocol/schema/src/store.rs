//! The nodes, and what has been made of them so far. It only grows, so it is read without a lock.

use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};

use indexmap::IndexSet;
use jsonschema::Validator;
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde_json::Value;

use crate::matcher::Matchers;
use crate::node::Node;
use crate::rewrite::Reading;
use crate::{SchemaId, Shape, Undecided, merge, validate};

/// The schemas that apply to one value, outermost first.
pub(crate) type Parts = IndexSet<SchemaId, FxBuildHasher>;

pub(crate) struct Store {
    entries: boxcar::Vec<Entry>,
    derived: Mutex<FxHashMap<Derived, SchemaId>>,
    pub matchers: Matchers,
    /// For validators, which call back into the store that owns them.
    pub this: Weak<Self>,
}

struct Entry {
    node: Node,
    shape: OnceLock<Box<Shape>>,
    validators: [OnceLock<Result<Box<Validator>, Undecided>>; Reading::COUNT],
}

/// A schema that merging needs and the document does not spell out.
#[derive(PartialEq, Eq, Hash)]
enum Derived {
    Joined(Vec<SchemaId>),
    Constant(String),
}

impl From<Node> for Entry {
    fn from(node: Node) -> Self {
        Self { node, shape: OnceLock::new(), validators: Default::default() }
    }
}

impl Store {
    pub fn new(nodes: Vec<Node>) -> Arc<Self> {
        Arc::new_cyclic(|this| Self {
            entries: nodes.into_iter().map(Entry::from).collect(),
            derived: Mutex::default(),
            matchers: Matchers::default(),
            this: Weak::clone(this),
        })
    }

    pub fn node(&self, id: SchemaId) -> &Node {
        &self.entry(id).node
    }

    pub fn shape(&self, id: SchemaId) -> &Shape {
        self.entry(id).shape.get_or_init(|| Box::new(merge::shape_of(self, id)))
    }

    pub fn validator(&self, id: SchemaId, reading: Reading) -> Result<&Validator, &Undecided> {
        let slot = &self.entry(id).validators[reading as usize];
        slot.get_or_init(|| validate::compile(self, id, reading).map(Box::new)).as_deref()
    }

    /// The schema that demands all of `ids`. Equal lists give the same id, which keeps recursive schemas finite.
    pub fn joined(&self, ids: &[SchemaId]) -> SchemaId {
        let all_of: Vec<SchemaId> = ids.iter().copied().collect::<Parts>().into_iter().collect();
        match all_of[..] {
            [] => SchemaId::ANY,
            [only] => only,
            _ => self.derive(Derived::Joined(all_of.clone()), || Node::joining(all_of)),
        }
    }

    pub fn constant(&self, value: &Value) -> SchemaId {
        let node = || Node::of(Shape { enumeration: Some(vec![value.clone()]), ..Shape::default() });
        self.derive(Derived::Constant(value.to_string()), node)
    }

    /// Adds `id` and whatever its `allOf` reaches to `parts`.
    pub fn gather(&self, id: SchemaId, parts: &mut Parts) {
        let mut waiting = vec![id];
        while let Some(next) = waiting.pop() {
            if parts.insert(next) {
                waiting.extend(self.node(next).all_of.iter().rev());
            }
        }
    }

    pub fn parts_of(&self, id: SchemaId) -> Parts {
        let mut parts = Parts::default();
        self.gather(id, &mut parts);
        parts
    }

    fn entry(&self, id: SchemaId) -> &Entry {
        &self.entries[id.index()]
    }

    fn derive(&self, key: Derived, node: impl FnOnce() -> Node) -> SchemaId {
        let mut derived = self.derived.lock().unwrap_or_else(PoisonError::into_inner);
        *derived.entry(key).or_insert_with(|| SchemaId(self.entries.push(node().into()) as u32))
    }
}
