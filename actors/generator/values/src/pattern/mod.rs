//! Texts for an ECMAScript pattern. Look-arounds are ignored here, so the caller checks each proposal.

mod node;

use restest_messages::Pcg;
use restest_schema::translate_pattern;

use self::node::{Node, Writer};
use crate::draw::{between, word_of};

const LOOK_AROUNDS: [&str; 4] = ["(?=", "(?!", "(?<=", "(?<!"];

pub(crate) struct Pattern {
    root: Node,
}

impl Pattern {
    pub fn parse(source: &str) -> Option<Self> {
        let hir = regex_syntax::parse(&without_look_arounds(&translate_pattern(source))).ok()?;
        Some(Self { root: Node::of(&hir) })
    }

    /// A text of `least` to `most` characters that probably matches. Later attempts are less plain.
    pub fn propose(
        &self,
        least: usize,
        most: usize,
        repetitions: usize,
        attempt: usize,
        rng: &mut Pcg,
    ) -> Option<String> {
        if self.root.shortest > most || least > most {
            return None;
        }
        // A look-ahead often asks for a mix of characters, or for a length.
        let plain = attempt < 2 || attempt % 4 == 3;
        let mut writer = Writer { text: String::new(), plain, repetitions: repetitions + attempt / 2, most, rng };
        writer.write_freely(&self.root);
        if !(least..=most).contains(&writer.text.chars().count()) {
            writer.text.clear();
            let shortest = least.max(self.root.shortest);
            let length = between(shortest, most.min(self.root.longest).min(shortest + repetitions), writer.rng);
            writer.write_exactly(&self.root, length);
        }
        let text = writer.text;
        // A pattern without anchors allows anything around its match.
        let padding = word_of(least.saturating_sub(text.chars().count()), rng);
        let text = if attempt.is_multiple_of(2) { text + &padding } else { padding + &text };
        (text.chars().count() <= most).then_some(text)
    }
}

/// Drops what `regex-syntax` cannot read: look-arounds and back references. In a translated pattern, every
/// parenthesis belongs to a group.
fn without_look_arounds(pattern: &str) -> String {
    let mut kept = String::new();
    // For each open group: where it starts in `kept`, if it is to be dropped.
    let mut groups = Vec::new();
    for (position, character) in pattern.char_indices() {
        kept.push(character);
        let dropped_from = match character {
            '(' => {
                let is_look_around = LOOK_AROUNDS.iter().any(|opening| pattern[position..].starts_with(opening));
                groups.push(is_look_around.then_some(kept.len() - 1));
                None
            }
            ')' => groups.pop().flatten(),
            '1'..='9' if pattern[..position].ends_with('\\') => Some(kept.len() - 2),
            _ => None,
        };
        if let Some(start) = dropped_from {
            kept.replace_range(start.., "(?:)");
        }
    }
    kept
}
