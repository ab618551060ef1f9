//! JSON pointers: following one, and finding the one that leads to a value.

use std::collections::HashMap;

use percent_encoding::percent_decode_str;
use rustc_hash::FxHashSet;
use serde_json::Value;

pub(crate) fn escaped_key(key: &str) -> String {
    key.replace('~', "~0").replace('/', "~1")
}

/// The keys in a reference's fragment.
pub(super) fn keys(fragment: &str) -> Vec<&str> {
    let pointer = fragment.strip_prefix('/').unwrap_or(fragment);
    pointer.split('/').filter(|_| !pointer.is_empty()).collect()
}

/// The member that a fragment's `key` names. Not every writer escapes what it should.
pub(super) fn step<'v>(parent: &'v Value, key: &str) -> Option<&'v Value> {
    match parent {
        Value::Array(items) => items.get(key.parse::<usize>().ok()?),
        Value::Object(members) if key.contains(['~', '%']) => {
            let unescaped = percent_decode_str(key).decode_utf8_lossy().replace("~1", "/").replace("~0", "~");
            members.get(&unescaped).or_else(|| members.get(key))
        }
        other => other.get(key),
    }
}

/// The keys that lead from `root` to each of the `wanted` values that lies in it.
pub(crate) fn pointers_to(root: &Value, wanted: &FxHashSet<*const Value>) -> HashMap<*const Value, Vec<String>> {
    let mut search = Search { wanted, way: Vec::new(), found: HashMap::new() };
    search.visit(root);
    search.found
}

struct Search<'v> {
    wanted: &'v FxHashSet<*const Value>,
    way: Vec<Key<'v>>,
    found: HashMap<*const Value, Vec<String>>,
}

enum Key<'v> {
    Name(&'v str),
    Index(usize),
}

impl<'v> Search<'v> {
    fn visit(&mut self, value: &'v Value) {
        if self.wanted.contains(&std::ptr::from_ref(value)) {
            let text = |key: &Key<'_>| match key {
                Key::Name(name) => (*name).to_owned(),
                Key::Index(index) => index.to_string(),
            };
            self.found.insert(value, self.way.iter().map(text).collect());
        }
        let members = value.as_object().into_iter().flatten().map(|(name, member)| (Key::Name(name), member));
        let items = value.as_array().into_iter().flatten().enumerate().map(|(index, item)| (Key::Index(index), item));
        for (key, child) in members.chain(items) {
            self.way.push(key);
            self.visit(child);
            self.way.pop();
        }
    }
}
