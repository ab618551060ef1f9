//! A file's tree, in which no key is repeated and scalars keep their spelling.

use std::cell::Cell;
use std::fmt;

use indexmap::IndexMap;
use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

/// Values that aliases may add to those that are written out.
const MOST_VALUES_FROM_ALIASES: usize = 100_000;
/// Bytes of text count as values too, so that aliases cannot multiply a long one.
const BYTES_PER_VALUE: usize = 64;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Node {
    Text(String),
    /// An unquoted scalar that YAML takes for a number, a boolean or null, as it was written.
    Bare(String),
    List(Vec<Node>),
    Map(IndexMap<String, Node>),
}

impl Node {
    pub(super) fn read(text: &str) -> Result<Self, serde_yaml::Error> {
        let room = Cell::new(text.len() + MOST_VALUES_FROM_ALIASES);
        let mut root = Outline(&room).deserialize(serde_yaml::Deserializer::from_str(text))?;
        // serde_yaml tells a scalar's type or its spelling, never both: hence a second pass.
        if matches!(root, Self::List(_) | Self::Map(_)) {
            Spelling(&mut root).deserialize(serde_yaml::Deserializer::from_str(text))?;
        }
        Ok(root)
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Self::Bare(text) if ["", "~", "null"].contains(&text.as_str()))
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        if let Self::Map(entries) = self { entries.get(key) } else { None }
    }

    /// Scalars are JSON's: what JSON would not read as a number, a boolean or null is text.
    pub fn into_json(self) -> Value {
        match self {
            node if node.is_null() => Value::Null,
            Self::Text(text) => Value::String(text),
            Self::Bare(text) => serde_json::from_str(&text).unwrap_or(Value::String(text)),
            Self::List(items) => items.into_iter().map(Self::into_json).collect(),
            Self::Map(entries) => entries.into_iter().map(|(key, node)| (key, node.into_json())).collect(),
        }
    }
}

/// The first pass: the structure, within the room that is left.
#[derive(Clone, Copy)]
struct Outline<'a>(&'a Cell<usize>);

impl Outline<'_> {
    fn spend<E: de::Error>(self, values: usize) -> Result<(), E> {
        self.0.set(self.0.get().checked_sub(values).ok_or_else(|| E::custom("its aliases expand too far"))?);
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for Outline<'_> {
    type Value = Node;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Node, D::Error> {
        self.spend(1)?;
        deserializer.deserialize_any(self)
    }
}

macro_rules! bare {
    ($($visit:ident($($type:ty)?)),+) => {
        $(fn $visit<E: de::Error>(self $(, _: $type)?) -> Result<Node, E> {
            Ok(Node::Bare(String::new()))
        })+
    };
}

impl<'de> Visitor<'de> for Outline<'_> {
    type Value = Node;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a value without a tag")
    }

    bare!(visit_unit(), visit_none(), visit_bool(bool), visit_f64(f64));
    bare!(visit_i64(i64), visit_u64(u64), visit_i128(i128), visit_u128(u128));

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Node, E> {
        self.spend(text.len() / BYTES_PER_VALUE)?;
        Ok(Node::Text(text.to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Node, A::Error> {
        std::iter::from_fn(|| list.next_element_seed(self).transpose()).collect::<Result<_, _>>().map(Node::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Node, A::Error> {
        let mut entries = IndexMap::new();
        while let Some(key) = map.next_key_seed(NewKey(&entries))? {
            self.spend(key.len() / BYTES_PER_VALUE)?;
            entries.insert(key, map.next_value_seed(self)?);
        }
        Ok(Node::Map(entries))
    }
}

/// Refuses a repeated key while it is being read, so that the error has that key's line.
struct NewKey<'a>(&'a IndexMap<String, Node>);

impl<'de> DeserializeSeed<'de> for NewKey<'_> {
    type Value = String;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<String, D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl Visitor<'_> for NewKey<'_> {
    type Value = String;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a key")
    }

    fn visit_str<E: de::Error>(self, key: &str) -> Result<String, E> {
        if self.0.contains_key(key) {
            Err(E::custom(format!("the key `{key}` is repeated")))
        } else {
            Ok(key.to_owned())
        }
    }
}

/// The second pass: fills in each bare scalar.
struct Spelling<'a>(&'a mut Node);

impl<'de> DeserializeSeed<'de> for Spelling<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        match self.0 {
            Node::Text(_) | Node::Bare(_) => deserializer.deserialize_str(self),
            Node::List(_) | Node::Map(_) => deserializer.deserialize_any(self),
        }
    }
}

impl<'de> Visitor<'de> for Spelling<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("what the first pass found")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<(), E> {
        if let Node::Bare(spelling) = self.0 {
            text.clone_into(spelling);
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        let Node::List(items) = self.0 else { return Ok(()) };
        items.iter_mut().try_for_each(|item| list.next_element_seed(Spelling(item)).map(drop))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let Node::Map(entries) = self.0 else { return Ok(()) };
        entries.values_mut().try_for_each(|node| {
            map.next_key::<de::IgnoredAny>()?;
            map.next_value_seed(Spelling(node))
        })
    }
}
