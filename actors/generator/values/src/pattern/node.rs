//! A pattern as a tree that knows how long each part's texts can be.

use regex_syntax::hir::{Class, Hir, HirKind};
use restest_messages::Pcg;

use crate::draw::{between, chance, pick, rotation};

pub(super) struct Node {
    part: Part,
    pub shortest: usize,
    pub longest: usize,
}

enum Part {
    Literal(String),
    /// One character: of the plainest that the class has, or of all that are safe to send.
    Class {
        plain: Vec<char>,
        varied: Vec<char>,
    },
    Sequence(Vec<Node>),
    Choice(Vec<Node>),
    Repeat {
        node: Box<Node>,
        least: usize,
        most: usize,
    },
}

impl Node {
    pub fn of(hir: &Hir) -> Self {
        match hir.kind() {
            HirKind::Empty | HirKind::Look(_) => Self::literal(String::new()),
            HirKind::Literal(literal) => Self::literal(String::from_utf8_lossy(&literal.0).into_owned()),
            HirKind::Class(class) => Self::class(class),
            HirKind::Capture(capture) => Self::of(&capture.sub),
            HirKind::Concat(parts) => {
                let nodes: Vec<_> = parts.iter().map(Self::of).collect();
                let shortest = nodes.iter().map(|node| node.shortest).fold(0, usize::saturating_add);
                let longest = nodes.iter().map(|node| node.longest).fold(0, usize::saturating_add);
                Self { part: Part::Sequence(nodes), shortest, longest }
            }
            HirKind::Alternation(parts) => {
                let nodes: Vec<_> = parts.iter().map(Self::of).collect();
                let shortest = nodes.iter().map(|node| node.shortest).min().unwrap_or(0);
                let longest = nodes.iter().map(|node| node.longest).max().unwrap_or(0);
                Self { part: Part::Choice(nodes), shortest, longest }
            }
            HirKind::Repetition(repetition) => {
                let node = Box::new(Self::of(&repetition.sub));
                // Repeats of what may be empty need not be written.
                let least = if node.shortest == 0 { 0 } else { repetition.min as usize };
                let most = repetition.max.map_or(usize::MAX, |most| most as usize);
                let (shortest, longest) = (node.shortest.saturating_mul(least), node.longest.saturating_mul(most));
                Self { part: Part::Repeat { node, least, most }, shortest, longest }
            }
        }
    }

    fn literal(text: String) -> Self {
        let length = text.chars().count();
        Self { part: Part::Literal(text), shortest: length, longest: length }
    }

    fn class(class: &Class) -> Self {
        let ranges: Vec<(char, char)> = match class {
            Class::Unicode(class) => class.iter().map(|range| (range.start(), range.end())).collect(),
            Class::Bytes(class) => class.iter().map(|range| (range.start().into(), range.end().into())).collect(),
        };
        let within = |low: char, high: char| -> Vec<char> {
            ranges.iter().flat_map(|(start, end)| low.max(*start)..=high.min(*end)).take(128).collect()
        };
        let tiers = [('!', '~'), (' ', ' '), ('\u{a1}', '\u{d7ff}'), ('\0', char::MAX)];
        let mut tiers = tiers.into_iter().map(|(low, high)| within(low, high));
        let varied = tiers.find(|found| !found.is_empty()).unwrap_or_default();
        let preferences = [char::is_ascii_lowercase, char::is_ascii_alphanumeric];
        let mut preferred = preferences.into_iter().map(|test| varied.iter().copied().filter(test).collect());
        let plain = preferred.find(|found: &Vec<char>| found.len() > 6).unwrap_or_else(|| varied.clone());
        Self { part: Part::Class { plain, varied }, shortest: 1, longest: 1 }
    }
}

pub(super) struct Writer<'a> {
    pub text: String,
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
                    if self.text.len() > self.most.saturating_mul(4) {
                        break;
                    }
                    self.write_freely(node);
                }
            }
        }
    }

    /// Writes `length` characters, or as near to that as the node gets.
    pub fn write_exactly(&mut self, node: &Node, length: usize) {
        let length = length.min(node.longest).max(node.shortest);
        match &node.part {
            Part::Literal(_) | Part::Class { .. } => self.write_freely(node),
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
