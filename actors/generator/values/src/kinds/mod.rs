//! Kinds of value that servers know by name: the registered formats, and what names and descriptions imply.

mod catalogue;
mod described;
mod implied;
mod makers;

use std::sync::Arc;

use restest_run::Pcg;
use serde_json::Value;

use crate::Slot;
use crate::draw::{DIGITS, HEX, LOWER, between, characters, one_of, word, word_of};

pub(crate) use implied::words_of;

pub(crate) struct Kind {
    pub name: &'static str,
    /// Other spellings, in lower case and without separators.
    aliases: &'static [&'static str],
    maker: Maker,
}

enum Maker {
    OneOf(&'static [&'static str]),
    /// In it, `@` stands for a fresh word, `#` for a digit from 1 to 9 and `%` for a hex digit.
    Template(&'static str),
    Text(fn(&mut Pcg) -> String),
    Whole(usize, usize),
}

impl Kind {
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

/// The kind of that name, however it is cased or hyphenated.
pub(crate) fn named(name: &str) -> Option<&'static Kind> {
    let bare = |text: &str| -> Vec<u8> {
        text.bytes().filter(u8::is_ascii_alphanumeric).map(|byte| byte.to_ascii_lowercase()).collect()
    };
    catalogue::KINDS.iter().find(|kind| kind.name == name).or_else(|| {
        let wanted = bare(name);
        let answers =
            |kind: &&Kind| bare(kind.name) == wanted || kind.aliases.iter().any(|alias| alias.as_bytes() == wanted);
        catalogue::KINDS.iter().find(answers)
    })
}

/// What a slot's words say about its value.
#[derive(Clone)]
pub(crate) struct Hints {
    /// By its format.
    pub declared: Option<&'static Kind>,
    /// By its name or its description.
    pub implied: Option<&'static Kind>,
    /// The values that its description lists.
    pub choices: Arc<[String]>,
}

impl Hints {
    pub fn of(slot: &Slot<'_>) -> Self {
        let words = words_of(slot.name);
        let in_its_tense = |kind| implied::in_its_tense(kind, &words);
        let implied = implied::kind(slot, &words).map(in_its_tense);
        // A description's sample address could be somebody's real one.
        let is_address =
            implied.is_some_and(|kind| matches!(kind.name, "uri" | "hostname" | "host-and-port" | "phone"));
        Self {
            declared: slot.shape.format.as_deref().and_then(named).map(in_its_tense),
            implied,
            choices: slot.description.filter(|_| !is_address).map(described::choices).unwrap_or_default().into(),
        }
    }
}
