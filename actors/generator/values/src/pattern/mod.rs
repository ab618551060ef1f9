//! Texts for an ECMAScript pattern. Look-arounds are ignored here, so the caller checks each proposal.

mod groups;
mod node;
mod writer;

use restest_run::Pcg;
use restest_schema::translate_pattern;

use self::node::Node;
use self::writer::Writer;
use crate::draw::{between, word_of};

pub(crate) struct Pattern {
    root: Node,
}

impl Pattern {
    pub fn parse(source: &str) -> Option<Self> {
        let hir = regex_syntax::parse(&groups::made_readable(&translate_pattern(source))).ok()?;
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
        let mut writer = Writer {
            text: String::new(),
            groups: Vec::new(),
            plain,
            repetitions: repetitions + attempt / 2,
            most,
            rng,
        };
        writer.write_freely(&self.root);
        if !(least..=most).contains(&writer.text.chars().count()) {
            writer.text.clear();
            writer.groups.clear();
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

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use restest_run::Run;

    use crate::Values;

    #[test]
    fn back_references_repeat_their_group() {
        let run = Arc::new(Run::new(Arc::default(), "http://api.test"));
        let values = Values::new(Arc::clone(&run));
        for pattern in [
            r"^[0-9A-F]{2}([:-])(?:[0-9A-F]{2}\1){4}[0-9A-F]{2}$",
            r"^(?=(\w))(?<word>[a-z]{5})(\d{4})-\k<word>-\3$",
            r"^(?>a|b)+(?<!c)$",
        ] {
            let text = values.matching(pattern, Some(2), Some(30), &mut run.stream("test", 0));
            assert_eq!(run.api.schemas.matches_pattern(pattern, &text.expect(pattern)), Ok(true));
        }
    }

    #[test]
    fn an_optional_part_that_is_far_too_long_is_left_out() {
        let run = Arc::new(Run::new(Arc::default(), "http://api.test"));
        let pattern = super::Pattern::parse("^(a{4294967295}b)*2c*$").unwrap();
        let proposals = (0..50).map(|turn| pattern.propose(20, 30, 4, 0, &mut run.stream("test", turn)).unwrap());
        assert!(proposals.into_iter().all(|text| (20..=30).contains(&text.len()) && text.contains('2')));
    }
}
