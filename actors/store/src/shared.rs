//! JSON that recurs from one exchange to the next is stored once, and referred to by number.

use http::HeaderMap;
use restest_report::HeaderRecord;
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
        Ok(self.add(String::from_utf8_lossy(&self.scratch).into_owned()))
    }

    /// Headers are known by their bytes, which spares making their JSON. No header and no JSON holds a NUL.
    pub(crate) fn number_of_headers<'a>(
        &mut self,
        headers: &HeaderMap,
        masked: impl FnOnce() -> serde_json::Result<Vec<HeaderRecord<'a>>>,
    ) -> serde_json::Result<i64> {
        self.scratch.clear();
        for part in headers.iter().flat_map(|(name, value)| [name.as_ref(), value.as_bytes()]) {
            self.scratch.extend_from_slice(part);
            self.scratch.push(0);
        }
        match self.known.get(self.scratch.as_slice()) {
            Some(number) => Ok(*number),
            None => Ok(self.add(serde_json::to_string(&masked()?)?)),
        }
    }

    /// From now on, `text` is known by what is in `scratch`.
    fn add(&mut self, text: String) -> i64 {
        if self.bytes_known > MOST_BYTES_KNOWN {
            self.known.clear();
            self.bytes_known = 0;
        }
        self.last += 1;
        self.bytes_known += self.scratch.len();
        self.known.insert(self.scratch.as_slice().into(), self.last);
        self.new.push((self.last, text));
        self.last
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_headers_share_a_number_and_others_do_not() {
        let mut shared = Shared::default();
        let sets: [&[_]; 5] = [&[("a", "bc")], &[("ab", "c")], &[("a", "b"), ("a", "c")], &[], &[("a", "bc")]];
        let numbers = sets.map(|set| {
            let headers = set.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap())).collect();
            shared.number_of_headers(&headers, || Ok(HeaderRecord::all(&headers))).unwrap()
        });
        assert_eq!(numbers, [1, 2, 3, 4, 1]);
        assert_eq!(shared.new[1], (2, r#"[{"name":"ab","value":"c"}]"#.to_owned()));
        assert_eq!(shared.new[3], (4, "[]".to_owned()));
    }
}
