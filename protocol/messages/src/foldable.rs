//! A body's value. Thousands of requests are remembered, and JSON text takes a tenth of the room of its tree.

use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use serde::Deserialize;
use serde_json::Value;

/// Reads as a [`Value`]. Reading a folded one keeps its tree, so whoever goes through many reads a clone of each.
#[derive(Clone, Debug)]
pub enum Foldable {
    /// Shared, since shrinking keeps many copies of a case.
    Open(Arc<Value>),
    Folded {
        text: Arc<[u8]>,
        tree: OnceLock<Arc<Value>>,
    },
}

impl Foldable {
    /// The same value, without a tree.
    pub fn folded(&self) -> Self {
        let of = |text: Arc<[u8]>| Self::Folded { text, tree: OnceLock::new() };
        match self {
            Self::Open(tree) => serde_json::to_vec(tree).map_or_else(|_| self.clone(), |text| of(text.into())),
            Self::Folded { text, .. } => of(Arc::clone(text)),
        }
    }

    pub fn has_a_tree(&self) -> bool {
        !matches!(self, Self::Folded { tree, .. } if tree.get().is_none())
    }

    pub fn to_mut(&mut self) -> &mut Value {
        match self {
            Self::Open(tree) => Arc::make_mut(tree),
            Self::Folded { text, tree } => {
                *self = Self::Open(tree.take().unwrap_or_else(|| unfolded(text)));
                self.to_mut()
            }
        }
    }
}

fn unfolded(text: &[u8]) -> Arc<Value> {
    let mut reader = serde_json::Deserializer::from_slice(text);
    // What was written once must be read, however deep it is.
    reader.disable_recursion_limit();
    Arc::new(Value::deserialize(&mut reader).unwrap_or_default())
}

impl Deref for Foldable {
    type Target = Value;

    fn deref(&self) -> &Value {
        match self {
            Self::Open(tree) => tree,
            Self::Folded { text, tree } => tree.get_or_init(|| unfolded(text)),
        }
    }
}

impl From<Value> for Foldable {
    fn from(value: Value) -> Self {
        Self::Open(Arc::new(value))
    }
}

impl PartialEq for Foldable {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_folded_value_reads_as_it_did_to_the_letter() {
        let deep = (0..200).fold(json!(1), |inner, _| json!([inner]));
        let numbers = json!([0.1, -0.0, 1.0, 1e308, 5e-324, 1e19, u64::MAX, i64::MIN]);
        let texts = json!({"z": "\0\"\\\n💥\u{feff}", "a": "a".repeat(100_000), "": {}});
        for value in [deep, numbers, texts, Value::Null] {
            let folded = Foldable::from(value.clone()).folded();
            assert!(!folded.has_a_tree());
            assert_eq!((&*folded, folded.to_string()), (&value, value.to_string()));
        }
    }

    #[test]
    fn a_change_to_a_clone_is_its_own_and_survives_folding() {
        let kept = Foldable::from(json!({"name": "old"})).folded();
        let mut changed = kept.clone();
        changed.to_mut()["name"] = json!("new");
        assert!(!kept.has_a_tree());
        assert_eq!([&kept["name"], &changed.folded()["name"]], ["old", "new"]);
    }
}
