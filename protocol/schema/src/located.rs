//! Values as they stand in a document's files, and the references between them.

use serde_json::Value;

/// The longest chain of references that only lead to further references.
const LONGEST_CHAIN: usize = 64;

/// [`Value::get`]. Each schema is asked for dozens of keywords, and comparing its few keys is quicker than hashing.
pub(crate) fn member<'v>(object: &'v Value, key: &str) -> Option<&'v Value> {
    match object.as_object()? {
        few if few.len() <= 8 => few.iter().find(|(name, _)| *name == key).map(|(_, value)| value),
        many => many.get(key),
    }
}

/// A value, and the number of the file that it is written in.
#[derive(Clone, Copy, Debug)]
pub struct Located<'d> {
    pub value: &'d Value,
    pub file: usize,
}

impl<'d> Located<'d> {
    pub fn get(self, key: &str) -> Option<Self> {
        member(self.value, key).map(|value| Self { value, ..self })
    }

    pub fn text(self, key: &str) -> Option<&'d str> {
        member(self.value, key)?.as_str()
    }

    /// The entries of this object.
    pub fn members(self) -> impl Iterator<Item = (&'d str, Self)> + use<'d> {
        self.value.as_object().into_iter().flatten().map(move |(name, value)| (name.as_str(), Self { value, ..self }))
    }

    /// The items of this list.
    pub fn elements(self) -> impl Iterator<Item = Self> + use<'d> {
        self.value.as_array().into_iter().flatten().map(move |value| Self { value, ..self })
    }

    /// The entries of the object under `key`.
    pub fn entries(self, key: &str) -> impl Iterator<Item = (&'d str, Self)> + use<'d> {
        self.get(key).into_iter().flat_map(Self::members)
    }

    /// The items of the list under `key`.
    pub fn items(self, key: &str) -> impl Iterator<Item = Self> + use<'d> {
        self.get(key).into_iter().flat_map(Self::elements)
    }
}

/// What reading schemas needs from the document around them.
pub trait References<'d> {
    /// What `reference`, written at `from`, points to. A failure is reported.
    fn resolve(&self, from: Located<'d>, reference: &str) -> Option<Located<'d>>;
    /// The schema that the document defines under `name`.
    fn schema_named(&self, name: &str) -> Option<Located<'d>>;
    /// The named schemas whose `allOf` refers to `parent`.
    fn extensions_of(&self, parent: Located<'d>) -> Vec<(&'d str, Located<'d>)>;
    /// The `$dynamicAnchor`s that come into force at `schema`. Of two with one name the first counts.
    fn dynamic_anchors(&self, _schema: Located<'d>) -> Vec<(&'d str, Located<'d>)> {
        Vec::new()
    }
    fn report(&self, at: Located<'d>, message: String);

    /// Follows `$ref` from `start` for as long as the object that holds it `is_bare`. Gives the end of the chain and
    /// the last reference on the way. A failure is reported.
    fn chase(
        &self,
        start: Located<'d>,
        is_bare: &dyn Fn(Located<'d>) -> bool,
    ) -> Option<(Located<'d>, Option<&'d str>)> {
        let (mut current, mut last) = (start, None);
        for _ in 0..=LONGEST_CHAIN {
            let Some(reference) = current.text("$ref").filter(|_| is_bare(current)) else {
                return Some((current, last));
            };
            (current, last) = (self.resolve(current, reference)?, Some(reference));
        }
        self.report(start, format!("the references lead in a circle, or through more than {LONGEST_CHAIN} others"));
        None
    }
}
