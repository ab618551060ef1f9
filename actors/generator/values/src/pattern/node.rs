//! A pattern as a tree that knows how long each part's texts can be.

use regex_syntax::hir::{Capture, Class, Hir, HirKind};

use super::groups::Role;

pub(super) struct Node {
    pub part: Part,
    pub shortest: usize,
    pub longest: usize,
}

pub(super) enum Part {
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
    /// A group whose text may be needed again, under its number.
    Kept(usize, Box<Node>),
    /// A back reference.
    Again(usize),
}

impl Node {
    pub fn of(hir: &Hir) -> Self {
        match hir.kind() {
            HirKind::Empty | HirKind::Look(_) => Self::literal(String::new()),
            HirKind::Literal(literal) => Self::literal(String::from_utf8_lossy(&literal.0).into_owned()),
            HirKind::Class(class) => Self::class(class),
            HirKind::Capture(capture) => Self::group(capture),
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

    fn group(capture: &Capture) -> Self {
        let inner = Self::of(&capture.sub);
        match capture.name.as_deref().and_then(Role::in_name) {
            Some(Role::Kept(number)) => {
                Self { shortest: inner.shortest, longest: inner.longest, part: Part::Kept(number, Box::new(inner)) }
            }
            // Mostly a separator or a quote. The caller checks the length.
            Some(Role::Again(number)) => Self { part: Part::Again(number), shortest: 1, longest: 1 },
            None => inner,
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
