//! JSON that recurs from one exchange to the next is stored once, and referred to by number.

use rustc_hash::FxHashMap;
use serde::Serialize;

/// Replies can make every text unique. Past this the known ones are forgotten, and stored again when next seen.
const MOST_BYTES_KNOWN: usize = 1 << 20;

#[derive(Default)]
pub(crate) struct Shared {
    known: FxHashMap<Box<[u8]>, i64>,
    scratch: Vec<u8>,
    bytes_known: usize,
    last: i64,
    /// Those that have a number and are not stored yet.
    pub(crate) new: Vec<(i64, String)>,
}

impl Shared {
    pub(crate) fn number(&mut self, value: &impl Serialize) -> serde_json::Result<i64> {
        self.scratch.clear();
        serde_json::to_writer(&mut self.scratch, value)?;
        if let Some(number) = self.known.get(self.scratch.as_slice()) {
            return Ok(*number);
        }
        let text = String::from_utf8_lossy(&self.scratch).into_owned();
        if self.bytes_known > MOST_BYTES_KNOWN {
            self.known.clear();
            self.bytes_known = 0;
        }
        self.last += 1;
        self.bytes_known += text.len();
        self.known.insert(text.as_bytes().into(), self.last);
        self.new.push((self.last, text));
        Ok(self.last)
    }
}
