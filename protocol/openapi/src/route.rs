//! A path template taken apart, ready to be filled in.

use std::sync::OnceLock;

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

use crate::OperationId;

/// What clients would rewrite or refuse. `%` is kept, as documents write their paths already escaped.
const ESCAPED: &AsciiSet =
    &CONTROLS.add(b' ').add(b'"').add(b'<').add(b'>').add(b'`').add(b'{').add(b'}').add(b'^').add(b'|').add(b'\\');

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Piece {
    /// Escaped for the wire.
    Text(String),
    /// A path parameter's name.
    Variable(String),
}

#[derive(Clone, Debug, Default)]
pub struct Route {
    /// What stands between the slashes.
    pub segments: Vec<Vec<Piece>>,
    /// The constant part of a query that is written in the path, escaped.
    pub query: String,
    /// `name={variable}` in such a query.
    pub(crate) query_variables: Vec<(String, String)>,
    pub(crate) rivals: OnceLock<Vec<OperationId>>,
}

impl Route {
    /// `is_declared` tells the `:name` of a path parameter from text. A `#fragment` is never sent.
    pub(crate) fn parse(template: &str, is_declared: impl Fn(&str) -> bool) -> Self {
        let template = split_outside_braces(template.trim(), '#')[0];
        let path = split_outside_braces(template, '?')[0];
        let segment = |text: &str| match text.strip_prefix(':') {
            Some(name) if is_declared(name) => vec![Piece::Variable(name.to_owned())],
            _ => pieces(text),
        };
        let segments = split_outside_braces(path.strip_prefix('/').unwrap_or(path), '/');
        let mut route = Self { segments: segments.into_iter().map(segment).collect(), ..Self::default() };

        let mut constant = Vec::new();
        for pair in template.get(path.len() + 1..).unwrap_or_default().split('&').filter(|pair| !pair.is_empty()) {
            match pair.split_once("={").and_then(|(name, rest)| Some((name, rest.strip_suffix('}')?))) {
                Some((name, variable)) => route.query_variables.push((name.to_owned(), variable.to_owned())),
                None => constant.push(escaped(pair).replace('\'', "%27")),
            }
        }
        route.query = constant.join("&");
        route
    }

    pub fn variables(&self) -> impl Iterator<Item = &str> {
        self.segments.iter().flatten().filter_map(|piece| match piece {
            Piece::Variable(name) => Some(name.as_str()),
            Piece::Text(_) => None,
        })
    }

    /// Whether `path`, escaped and starting with a slash, fits. Letter case is ignored, as some routers do.
    pub fn fits(&self, path: &str) -> bool {
        let mut sent = path.split('/').skip(1);
        self.segments.iter().all(|pieces| sent.next().is_some_and(|text| segment_fits(pieces, text)))
            && sent.next().is_none()
    }
}

fn segment_fits(pieces: &[Piece], sent: &str) -> bool {
    match pieces {
        [] => sent.is_empty(),
        [Piece::Text(text)] => text.eq_ignore_ascii_case(sent),
        [Piece::Variable(_)] => !sent.is_empty(),
        _ => {
            let sent = sent.to_ascii_lowercase();
            let rest = pieces.iter().enumerate().try_fold(sent.as_str(), |rest, (index, piece)| match piece {
                Piece::Variable(_) => rest.get(1..),
                Piece::Text(text) if index == 0 => rest.strip_prefix(&text.to_ascii_lowercase()),
                Piece::Text(text) if index == pieces.len() - 1 => rest.strip_suffix(&text.to_ascii_lowercase()),
                Piece::Text(text) => Some(rest.split_once(&text.to_ascii_lowercase())?.1),
            });
            rest.is_some()
        }
    }
}

fn escaped(text: &str) -> String {
    utf8_percent_encode(text, ESCAPED).to_string()
}

/// Never empty.
fn split_outside_braces(text: &str, separator: char) -> Vec<&str> {
    let mut open = 0usize;
    let is_boundary = |character| {
        match character {
            '{' => open += 1,
            '}' => open = open.saturating_sub(1),
            _ => {}
        }
        open == 0 && character == separator
    };
    text.split(is_boundary).collect()
}

fn pieces(segment: &str) -> Vec<Piece> {
    let mut pieces = Vec::new();
    let mut rest = segment;
    while let Some((text, after)) = rest.split_once('{') {
        let Some(end) = closing_brace(after) else { break };
        pieces.extend((!text.is_empty()).then(|| Piece::Text(escaped(text))));
        pieces.extend(variable_name(&after[..end]).map(|name| Piece::Variable(name.to_owned())));
        rest = &after[end + 1..];
    }
    pieces.extend((!rest.is_empty()).then(|| Piece::Text(escaped(rest))));
    pieces
}

fn closing_brace(text: &str) -> Option<usize> {
    let mut open = 1usize;
    text.find(|character| {
        open = open + usize::from(character == '{') - usize::from(character == '}');
        open == 0
    })
}

/// The name in `{id}`, `{+id}`, `{id*}`, `{id:\d+}` or `{id=books/*}`. `{?page}` only repeats the query parameters.
fn variable_name(expression: &str) -> Option<&str> {
    let name = expression.split([':', '=']).next()?.trim_matches(['+', '*', ' ', '{', '}']);
    (!name.starts_with(['?', '&'])).then_some(name.trim_end_matches('?'))
}
