//! Reads the first texts and integers of a JSON body. The tree of a long one would take ten times its room.

use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};

pub(crate) enum Scalar<'a> {
    Text(&'a str),
    Integer(i64),
}

/// In the order in which they are written, keys aside, and as far as `json` is sound.
pub(crate) fn first_scalars(json: &[u8], most: usize, take: impl FnMut(Scalar<'_>)) {
    let _ = Reader { left: most, take }.deserialize(&mut serde_json::Deserializer::from_slice(json));
}

struct Reader<F> {
    left: usize,
    take: F,
}

impl<F: FnMut(Scalar<'_>)> Reader<F> {
    /// Only an error stops the parser.
    fn found<E: Error>(&mut self, scalar: Scalar<'_>) -> Result<(), E> {
        self.left = self.left.checked_sub(1).ok_or_else(|| E::custom("enough"))?;
        (self.take)(scalar);
        Ok(())
    }
}

impl<'de, F: FnMut(Scalar<'_>)> DeserializeSeed<'de> for &mut Reader<F> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de, F: FnMut(Scalar<'_>)> Visitor<'de> for &mut Reader<F> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("JSON")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<(), E> {
        self.found(Scalar::Text(text))
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<(), E> {
        self.found(Scalar::Integer(number))
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<(), E> {
        i64::try_from(number).map_or(Ok(()), |number| self.visit_i64(number))
    }

    fn visit_f64<E: Error>(self, _: f64) -> Result<(), E> {
        Ok(())
    }

    fn visit_bool<E: Error>(self, _: bool) -> Result<(), E> {
        Ok(())
    }

    fn visit_unit<E: Error>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        while items.next_element_seed(&mut *self)?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<(), A::Error> {
        while fields.next_key::<IgnoredAny>()?.is_some() {
            fields.next_value_seed(&mut *self)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(json: &str, most: usize) -> Vec<String> {
        let mut found = Vec::new();
        first_scalars(json.as_bytes(), most, |scalar| match scalar {
            Scalar::Text(text) => found.push(format!("{text:?}")),
            Scalar::Integer(number) => found.push(number.to_string()),
        });
        found
    }

    #[test]
    fn texts_and_integers_come_in_their_order_up_to_the_limit() {
        let json = r#"{"a": [null, true, 1.5, -2, {"b": "\u0041"}], "c": 18446744073709551615, "d": 7, "e": "7"}"#;
        assert_eq!(read(json, 9), ["-2", r#""A""#, "7", r#""7""#]);
        assert_eq!(read(json, 2), ["-2", r#""A""#]);
    }

    #[test]
    fn a_body_that_is_cut_short_or_too_deep_gives_what_came_before() {
        assert_eq!(read(r#"{"id": 7, "name": "Ja"#, 9), ["7"]);
        assert_eq!(read(&format!("[7, {}", "[".repeat(100_000)), 9), ["7"]);
        assert_eq!(read("<html>7</html>", 9), [""; 0]);
    }
}
