//! What an operation can do to things that are already there. Whatever is not known to be harmless changes them.

use heck::ToSnakeCase;
use http::Method;
use restest_openapi::{Location, Operation, Piece, StatusRange};

use crate::words::{is_on, words_of};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Reads,
    /// It adds a thing to a collection.
    Adds,
    /// It changes the last thing in its path or, without one, anything at all.
    Changes,
}

/// What the other operations on and below an operation's path say about it.
#[derive(Clone, Copy)]
pub(crate) struct Surroundings {
    /// Its path goes on with a variable, as `/pets` does in `/pets/{id}`.
    pub has_members: bool,
    /// Its path also takes a PUT or a PATCH.
    pub is_replaceable: bool,
}

impl Effect {
    pub(crate) fn of(operation: &Operation, around: Surroundings) -> Self {
        let tail = tail_of(operation);
        let last = tail.last().map_or(&[][..], Vec::as_slice);
        let on = |list, word: &String| words_of(word).first().is_some_and(|word| is_on(list, word));
        let destroys = |words: &[String]| words.iter().any(|word| on("destroying", word));
        if operation.method.is_safe() || operation.method.as_str() == "QUERY" {
            // Some APIs delete by GET.
            let is_an_order = !around.has_members && last.first().is_some_and(|word| is_on("destroying", word));
            return if is_an_order { Self::Changes } else { Self::Reads };
        }
        // A copy leaves its source alone, and without a destination it can replace nothing.
        let has_only_a_path =
            operation.body.is_none() && operation.parameters.iter().all(|it| it.location == Location::Path);
        if operation.method.as_str() == "COPY" && has_only_a_path {
            return Self::Adds;
        }
        if operation.method != Method::POST || tail.iter().any(|words| destroys(words)) {
            return Self::Changes;
        }
        let Some(head) = last.last() else {
            return if around.has_members && !operation.path.contains('{') { Self::Adds } else { Self::Changes };
        };
        let is_plural = head.ends_with('s') && words_of(head) != [head.as_str()] || is_on("plural", head);
        let names_things = around.has_members || (is_plural && !on("singleton", head));
        // In `/imports` and `/book-loans` the words are nouns, and in `/import` and `/sync-users` verbs.
        let verbs = if names_things { &last[..last.len() - 1] } else { last };
        let says = |list| last.iter().any(|word| on(list, word));
        let is_called = |list| verbs_of(operation).any(|verb| is_on(list, &verb));
        if verbs.iter().any(|word| on("acting", word)) || is_called("destroying") {
            Self::Changes
        } else if !around.has_members && (says("searching") || is_called("searching")) && !is_called("acting") {
            Self::Reads
        } else if around.has_members || says("making") || (names_things && !is_called("replacing")) {
            Self::Adds
        } else if operation.path.contains('{') || around.is_replaceable || on("singleton", head) {
            Self::Changes
        } else if says("entering") || is_called("making") || declares_a_creation(operation) && !says("many") {
            Self::Adds
        } else {
            Self::Changes
        }
    }
}

/// The words, as they are written, of each segment after the last variable.
fn tail_of(operation: &Operation) -> Vec<Vec<String>> {
    let pieces = operation.route.segments.iter().flatten().rev();
    let texts = pieces.map_while(|piece| if let Piece::Text(text) = piece { Some(text) } else { None });
    let words = |text: &String| text.to_snake_case().split_terminator('_').map(str::to_owned).collect::<Vec<_>>();
    let mut tail: Vec<_> = texts.map(words).collect();
    tail.iter_mut().for_each(|words| drop(words.pop_if(|ending| ending == "json" || ending == "xml")));
    tail.retain(|words| !words.is_empty());
    tail.reverse();
    tail
}

/// The first words of its summary and of its name.
fn verbs_of(operation: &Operation) -> impl Iterator<Item = String> {
    operation.summary.iter().chain([&operation.name]).filter_map(|text| words_of(text).into_iter().next())
}

/// Some frameworks answer every POST with 201, so it counts only with a body and a reply that could be a thing.
fn declares_a_creation(operation: &Operation) -> bool {
    let created = operation.responses.iter().find(|response| response.status == StatusRange::Exact(201));
    operation.body.is_some() && created.is_some_and(|it| !it.contents.is_empty() || !it.headers.is_empty())
}
