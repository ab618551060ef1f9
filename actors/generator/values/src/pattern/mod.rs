//! Texts for an ECMAScript pattern. Look-arounds are ignored here, so the caller checks each proposal.

mod ecma;
mod node;

use restest_messages::Pcg;

use self::node::{Node, Writer};
use crate::draw::{between, word_of};

pub(crate) struct Pattern {
    root: Node,
}

impl Pattern {
    pub fn parse(source: &str) -> Option<Self> {
        let hir = regex_syntax::parse(&ecma::translate(source)).ok()?;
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
