//! The bulk of a report, held as compressed JSON: a thousand problems then take about a quarter of the memory.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use lz4_flex::block::{compress_prepend_size_with_dict, decompress_size_prepended_with_dict};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::Value;
use serde_json::de::SliceRead;

/// What most records spell. A short one has too few repeats of its own to be compressed well.
const COMMON_TEXT: &[u8] = concat!(
    r#"{"name":"cache-control","value":"no-store"},{"name":"authorization","value":"Bearer REDACTED-AUTH"},"#,
    r#""intent":"refusalExpected","mutation":{"of":"","operator":"","in":"QUERY","path":"body.","description":"body."#,
    r#"[{"curl":"curl -X POST 'http://' -H 'accept: application/json' -H 'content-type: application/json' --data-raw '"#,
    r#"{"id":"","sentAt":"20Z","elapsed":"PT0.00S","testCase":{"id":"","operation":"","parameters":[{"name":"","#,
    r#""in":"PATH","value":"","origin":{"kind":"derived","from":"","description":"/id in the reply to "}}],"#,
    r#""body":{"mediaType":"application/json","value":{"},"origin":{"kind":"generated","source":"random"}},"#,
    r#""intent":"acceptable","purpose":"prerequisite","derivations":[{"place":{"in":"PATH","name":"","pointer":""},"#,
    r#""from":"","spot":{"replyBody":"/id"}}],"fresh":[{"in":"BODY","name":"","pointer":"/name"}]},"#,
    r#""request":{"method":"GET","url":"http://","headers":[{"name":"accept","value":"application/json"},"#,
    r#"{"name":"user-agent","value":"restest/"},{"name":"host","value":""}]},"outcome":{"kind":"answered","status":200,"#,
    r#""statusText":"OK","protocol":"http/1.1","headers":[{"name":"content-type","value":"application/json"},"#,
    r#"{"name":"content-length","value":""},{"name":"date","value":" GMT"}],"body":{"mediaType":"application/json","#,
    r#""text":"{\""#,
)
.as_bytes();

/// A `T` as compressed JSON. A clone shares the bytes.
pub struct Packed<T> {
    bytes: Arc<[u8]>,
    record: PhantomData<fn() -> T>,
}

impl<T> Packed<T> {
    /// `record` is a `T`, though it may borrow its parts.
    pub fn of(record: &impl Serialize) -> serde_json::Result<Self> {
        Ok(Self::from_json(&serde_json::to_vec(record)?))
    }

    pub fn from_json(json: &[u8]) -> Self {
        Self { bytes: compress_prepend_size_with_dict(json, COMMON_TEXT).into(), record: PhantomData }
    }

    /// Whether any of its texts holds `word`, which JSON must spell without escapes.
    pub fn mentions(&self, word: &str) -> bool {
        str::from_utf8(&self.json()).is_ok_and(|json| json.contains(word))
    }

    fn json(&self) -> Vec<u8> {
        decompress_size_prepended_with_dict(&self.bytes, COMMON_TEXT).unwrap_or_default()
    }
}

/// What was written once must be read, however deep a body lies in it.
fn reader(json: &[u8]) -> serde_json::Deserializer<SliceRead<'_>> {
    let mut reader = serde_json::Deserializer::from_slice(json);
    reader.disable_recursion_limit();
    reader
}

impl<T: DeserializeOwned + Default> Packed<T> {
    pub fn unpack(&self) -> T {
        T::deserialize(&mut reader(&self.json())).unwrap_or_default()
    }
}

impl<T> Serialize for Packed<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serde_transcode::transcode(&mut reader(&self.json()), serializer)
    }
}

impl<'de, T: Deserialize<'de> + Serialize> Deserialize<'de> for Packed<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::of(&T::deserialize(deserializer)?).map_err(de::Error::custom)
    }
}

impl Default for Packed<Value> {
    fn default() -> Self {
        Self::from_json(b"null")
    }
}

impl<T> Clone for Packed<T> {
    fn clone(&self) -> Self {
        Self { bytes: Arc::clone(&self.bytes), record: PhantomData }
    }
}

impl<T> PartialEq for Packed<T> {
    fn eq(&self, other: &Self) -> bool {
        self.bytes == other.bytes
    }
}

impl<T> fmt::Debug for Packed<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&String::from_utf8_lossy(&self.json()))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn it_reads_and_is_written_as_what_was_packed() {
        let deep = (0..200).fold(json!(1), |inner, _| json!([inner]));
        let numbers = json!([0.1, -0.0, 1.0, 1e308, 5e-324, u64::MAX, i64::MIN]);
        let texts = json!({"z": "\0\"\\\n💥", "a": "a".repeat(100_000), "": {}});
        for value in [deep, numbers, texts, Value::Null] {
            let packed = Packed::<Value>::of(&value).unwrap();
            assert_eq!(packed.unpack(), value);
            assert_eq!(serde_json::to_string_pretty(&[packed]).unwrap(), format!("{:#}", json!([value])));
        }
    }
}
