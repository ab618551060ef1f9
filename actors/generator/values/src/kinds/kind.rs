//! One kind of value, and how to make one.

use restest_run::Pcg;
use serde_json::Value;

use crate::draw::{DIGITS, HEX, LOWER, between, characters, one_of, word, word_of};

pub(crate) struct ValueKind {
    pub name: &'static str,
    /// Other spellings, in lower case and without separators.
    pub(super) aliases: &'static [&'static str],
    pub(super) maker: Maker,
}

pub(super) enum Maker {
    OneOf(&'static [&'static str]),
    /// In it, `@` stands for a fresh word, `#` for a digit from 1 to 9 and `%` for a hex digit.
    Template(&'static str),
    Text(fn(&mut Pcg) -> String),
    Whole(usize, usize),
}

impl ValueKind {
    pub fn make(&self, rng: &mut Pcg) -> Value {
        match self.maker {
            Maker::Whole(least, most) => between(least, most, rng).into(),
            _ => self.text(rng).into(),
        }
    }

    pub fn text(&self, rng: &mut Pcg) -> String {
        match self.maker {
            Maker::OneOf(texts) => one_of(texts, rng).to_owned(),
            Maker::Template(template) => fill_in(template, rng),
            Maker::Text(make) => make(rng),
            Maker::Whole(least, most) => between(least, most, rng).to_string(),
        }
    }

    /// A text of exactly `length` characters, for the kinds that come in many lengths.
    pub fn of_length(&self, length: usize, rng: &mut Pcg) -> Option<String> {
        let (before, after) = match self.name {
            "email" => ("", "@example.com"),
            "uri" => ("https://example.com/", ""),
            "uri-reference" | "json-pointer" | "path" => ("/", ""),
            "hostname" => ("", ".example"),
            "password" => ("Z7!", ""),
            "base64" | "base64url" => return length.is_multiple_of(4).then(|| characters(LOWER, length, rng)),
            "hex" => return Some(characters(HEX, length, rng)),
            _ => return None,
        };
        let free = length.checked_sub(before.len() + after.len()).filter(|free| *free > 0)?;
        Some([before, &word_of(free, rng), after].concat())
    }
}

fn fill_in(template: &str, rng: &mut Pcg) -> String {
    let mut text = String::with_capacity(template.len() + 16);
    for character in template.chars() {
        match character {
            '@' => text.push_str(&word(rng)),
            '#' => text.push_str(&characters(&DIGITS[1..], 1, rng)),
            '%' => text.push_str(&characters(HEX, 1, rng)),
            other => text.push(other),
        }
    }
    text
}
