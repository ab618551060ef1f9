//! The line on which an operation is declared. The parsers keep no positions, so it is searched for on demand.

use std::fmt;

use crate::{Api, OperationId};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceLine {
    /// The file's path as it was named, or its address.
    pub file: String,
    /// From 1.
    pub line: usize,
}

/// The files' texts, and the way to each operation in them.
#[derive(Default)]
pub struct Origins {
    /// Each file's name and text.
    files: Vec<(String, String)>,
    /// Each operation's file, and the keys that lead to it.
    operations: Vec<(usize, Vec<String>)>,
}

impl Origins {
    pub(crate) fn new(files: Vec<(String, String)>, operations: Vec<(usize, Vec<String>)>) -> Self {
        Self { files, operations }
    }
}

impl fmt::Debug for Origins {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_list().entries(self.files.iter().map(|(name, _)| name)).finish()
    }
}

impl Api {
    /// Where the operation is declared. Under a YAML alias, the line of the nearest key that is written out.
    pub fn line_of(&self, id: OperationId) -> Option<SourceLine> {
        let (file, keys) = self.origins.operations.get(id.index())?;
        let (name, text) = self.origins.files.get(*file)?;
        let offset = keys.iter().fold(0, |from, key| find_key(text, from, key).unwrap_or(from));
        Some(SourceLine { file: name.clone(), line: text[..offset].matches('\n').count() + 1 })
    }
}

/// The first offset from `from` on where `key` stands as a key, quoted or not.
fn find_key(text: &str, from: usize, key: &str) -> Option<usize> {
    const QUOTES: [char; 2] = ['"', '\''];
    text[from..].match_indices(key).map(|(offset, _)| from + offset).find(|offset| {
        let before = text[..*offset].trim_end_matches(QUOTES).trim_end_matches([' ', '\t']);
        let after = text[offset + key.len()..].trim_start_matches(QUOTES).trim_start();
        (before.is_empty() || before.ends_with(['\n', '\r', '{', ','])) && after.starts_with(':')
    })
}
