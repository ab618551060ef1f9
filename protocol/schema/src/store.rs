//! The nodes, and what has been made of them so far. It only grows, so it is read without a lock.

use std::hash::BuildHasher;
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
    entries: boxcar::Vec<Arc<Entry>>,
    derived: Mutex<FxHashMap<Derived, SchemaId>>,
    pub matchers: Matchers,
    /// For validators, which call back into the store that owns them.
    pub this: Weak<Self>,
}

struct Entry {
    node: Node,
    /// None inside where merging leaves the node's own as it is.
    shape: OnceLock<Option<Box<Shape>>>,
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

/// Most schemas of a document are a few leaves over and over. Equal ones share their shape and their validators.
fn entries_of(nodes: Vec<Node>) -> impl Iterator<Item = Arc<Entry>> {
    let mut leaves: FxHashMap<u64, Arc<Entry>> = FxHashMap::default();
    nodes.into_iter().map(move |node| {
        if !node.is_leaf() {
            return Arc::new(node.into());
        }
        let Shape { name, description, types, format, enumeration, examples, default, .. } = &node.own;
        let Shape { patterns, min_length, max_length, minimum, maximum, nullable, read_only, .. } = &node.own;
        let limits = (patterns, min_length, max_length, minimum, maximum, nullable, read_only, node.marked_nullable);
        let key = FxBuildHasher.hash_one((name, description, types, format, enumeration, examples, default, limits));
        match leaves.get(&key).filter(|known| known.node == node) {
            Some(known) => Arc::clone(known),
            None => Arc::clone(leaves.entry(key).insert_entry(Arc::new(node.into())).get()),
        }
    })
}

impl Store {
    pub fn new(nodes: Vec<Node>) -> Arc<Self> {
        Arc::new_cyclic(|this| Self {
            entries: entries_of(nodes).collect(),
            derived: Mutex::default(),
            matchers: Matchers::default(),
            this: Weak::clone(this),
        })
    }

    pub fn node(&self, id: SchemaId) -> &Node {
        &self.entry(id).node
    }

    pub fn shape(&self, id: SchemaId) -> &Shape {
        let Entry { node, shape, .. } = self.entry(id);
        let merged = || Some(merge::shape_of(self, id)).filter(|merged| *merged != node.own).map(Box::new);
        shape.get_or_init(merged).as_deref().unwrap_or(&node.own)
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
        *derived.entry(key).or_insert_with(|| SchemaId(self.entries.push(Arc::new(node().into())) as u32))
    }
}
