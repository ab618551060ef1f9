//! How the members of a form or a multipart body are written, where the document says.

use crate::Serialization;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Encodings {
    pub by_name: Vec<(String, Encoding)>,
    pub by_position: Vec<Encoding>,
    /// For the items after those.
    pub of_items: Option<Box<Encoding>>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Encoding {
    /// The member is written as in a query. None where no style is stated, or a media type takes its place.
    pub style: Option<Serialization>,
    /// It may list several, and ranges.
    pub media_type: Option<String>,
    /// Those of a part's headers for which the document shows a value.
    pub headers: Vec<(String, String)>,
    /// For a part that has members of its own.
    pub nested: Encodings,
}

impl Encodings {
    pub fn of_field(&self, name: &str) -> Option<&Encoding> {
        self.by_name.iter().find(|(field, _)| field == name).map(|(_, encoding)| encoding)
    }

    pub fn of_item(&self, index: usize) -> Option<&Encoding> {
        self.by_position.get(index).or(self.of_items.as_deref())
    }
}
