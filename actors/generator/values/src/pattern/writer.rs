//! Writing one text for a pattern's tree.

use std::ops::Range;

use restest_run::Pcg;

use super::node::{Node, Part};
use crate::draw::{between, chance, pick, rotation};

pub(super) struct Writer<'a> {
    pub text: String,
    /// The number of each group that was kept, and where it stands in the text.
    pub groups: Vec<(usize, Range<usize>)>,
    pub plain: bool,
    /// How far an open repeat runs.
    pub repetitions: usize,
    /// The longest text that is of use, in characters.
    pub most: usize,
    pub rng: &'a mut Pcg,
}

impl Writer<'_> {
    pub fn write_freely(&mut self, node: &Node) {
        match &node.part {
            Part::Literal(text) => self.text.push_str(text),
            Part::Class { plain, varied } => self.text.extend(pick(if self.plain { plain } else { varied }, self.rng)),
            Part::Kept(number, node) => self.keep(*number, |writer| writer.write_freely(node)),
            Part::Again(number) => self.write_again(*number),
            Part::Sequence(nodes) => nodes.iter().for_each(|node| self.write_freely(node)),
            Part::Choice(nodes) => pick(nodes, self.rng).into_iter().for_each(|node| self.write_freely(node)),
            Part::Repeat { node, least, most } => {
                // Long runs of single characters make a text unique; long runs of groups only make it odd.
                let (fewest, extra) = if node.longest == 1 {
                    (self.repetitions / 2, self.repetitions)
                } else {
                    (0, self.repetitions.min(2))
                };
                let most = (*most).min(extra.max(*least));
                let fewest = if most > fewest && chance(0.9, self.rng) { fewest } else { 0 };
                for _ in 0..between(fewest.max(*least), most, self.rng) {
                    if self.is_too_long() {
                        break;
                    }
                    self.write_freely(node);
                }
            }
        }
    }

    /// Writes `length` characters, or as near to that as the node gets.
    pub fn write_exactly(&mut self, node: &Node, length: usize) {
        // An optional part may ask for billions of characters.
        if node.shortest > self.most || self.is_too_long() {
            return;
        }
        let length = length.min(node.longest).max(node.shortest);
        match &node.part {
            Part::Literal(_) | Part::Class { .. } | Part::Again(_) => self.write_freely(node),
            Part::Kept(number, node) => self.keep(*number, |writer| writer.write_exactly(node, length)),
            Part::Sequence(nodes) => self.share_out(&nodes.iter().collect::<Vec<_>>(), length),
            Part::Choice(nodes) => {
                let distance =
                    |node: &&Node| node.shortest.saturating_sub(length).max(length.saturating_sub(node.longest));
                if let Some(nearest) = rotation(nodes.len(), self.rng).map(|index| &nodes[index]).min_by_key(distance) {
                    self.write_exactly(nearest, length);
                }
            }
            Part::Repeat { node, least, most } => {
                let fewest = length.div_ceil(node.longest.max(1)).max(*least);
                let most = (length / node.shortest.max(1)).min(*most).min(fewest + 2);
                let times = between(fewest, most, self.rng);
                self.share_out(&vec![&**node; times], length);
            }
        }
    }

    fn keep(&mut self, number: usize, write: impl FnOnce(&mut Self)) {
        let start = self.text.len();
        write(self);
        self.groups.push((number, start..self.text.len()));
    }

    fn write_again(&mut self, number: usize) {
        let latest = self.groups.iter().rfind(|(kept, _)| *kept == number);
        if let Some((_, place)) = latest.filter(|_| !self.is_too_long()) {
            self.text.extend_from_within(place.clone());
        }
    }

    /// A character takes at most four bytes.
    fn is_too_long(&self) -> bool {
        self.text.len() > self.most.saturating_mul(4)
    }

    /// Writes the nodes in turn, each long enough for the rest to make up `length`.
    fn share_out(&mut self, nodes: &[&Node], length: usize) {
        let mut least_after: usize = nodes.iter().map(|node| node.shortest).sum();
        let mut most_after: usize = nodes.iter().map(|node| node.longest.min(length)).sum();
        let mut left = length;
        for node in nodes {
            least_after -= node.shortest;
            most_after -= node.longest.min(length);
            let least = left.saturating_sub(most_after).max(node.shortest);
            let share = between(least, left.saturating_sub(least_after).min(node.longest), self.rng);
            let start = self.text.len();
            self.write_exactly(node, share);
            left = left.saturating_sub(self.text[start..].chars().count());
        }
    }
}
