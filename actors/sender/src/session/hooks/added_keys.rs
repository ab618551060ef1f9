//! Masking what hooks add. Any of it could be a key, and a signature is a new one for each request.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use restest_case::{HttpRequest, MASK, Place};
use restest_openapi::Location;
use restest_run::Run;

use super::changes::Changes;
use crate::Masker;
use crate::keys::{self, Slot};
use crate::masking::{Patterns, secrets_in};

/// These say how to read a request, and never who sent it.
const PLAIN_HEADERS: [&str; 6] = ["accept", "content-type", "content-length", "content-encoding", "user-agent", "host"];
const WORDS_OF_A_KEY: [&str; 9] =
    ["key", "token", "secret", "auth", "authorization", "password", "credential", "cookie", "session"];
/// A shorter value under another name, such as a version, could be an ordinary word of a reply.
const SHORTEST_UNNAMED_KEY: usize = 16;
/// Each one has all keys compiled anew.
const MOST_LASTING_KEYS: usize = 16;
const MOST_PLACES: usize = 256;

#[derive(Default)]
pub(super) struct AddedKeys(Mutex<Seen>);

#[derive(Default)]
struct Seen {
    /// The last value at each place, and whether the run has learned it.
    last: HashMap<Place, (String, bool)>,
    lasting: usize,
}

impl AddedKeys {
    /// Returns what is to be hidden in this exchange. The first value at a place, and any that comes twice in a row, is
    /// also hidden everywhere from now on.
    pub fn learn(&self, changes: &Changes, run: &Run, masker: &Masker) -> Patterns {
        let (mut seen, mut secrets) = (self.0.lock().unwrap_or_else(PoisonError::into_inner), Vec::new());
        for (place, written) in &changes.written {
            let name = format!("{}{}", place.name, place.pointer.rsplit('/').next().unwrap_or_default()).to_lowercase();
            let is_named_as_a_key = WORDS_OF_A_KEY.iter().any(|word| name.ends_with(word));
            let value = written.trim_matches('"');
            if !(is_named_as_a_key || (is_masked(place) && value.len() >= SHORTEST_UNNAMED_KEY)) {
                continue;
            }
            let parts = secrets_in(value);
            if seen.is_lasting_and_new(place, value) {
                parts.iter().for_each(|part| run.secrets().learn(part));
                if is_named_as_a_key && seen.lasting < MOST_LASTING_KEYS {
                    seen.lasting += 1;
                    masker.learn(value);
                }
            }
            secrets.extend(parts);
        }
        if secrets.is_empty() { Patterns::default() } else { Patterns::exactly(secrets) }
    }
}

impl Seen {
    fn is_lasting_and_new(&mut self, place: &Place, value: &str) -> bool {
        let has_room = self.last.len() < MOST_PLACES;
        match self.last.get_mut(place) {
            Some((last, is_learned)) if last == value => !std::mem::replace(is_learned, true),
            Some(last) => {
                *last = (value.to_owned(), false);
                false
            }
            None => has_room && self.last.insert(place.clone(), (value.to_owned(), true)).is_none(),
        }
    }
}

/// Puts a mask in place of each header and query value that a hook wrote.
pub(super) fn mask(request: &mut HttpRequest, changes: &Changes) {
    for (place, _) in changes.written.iter().filter(|(place, _)| is_masked(place)) {
        let label: String = place.name.chars().filter(|it| it.is_ascii_alphanumeric() || *it == '-').collect();
        keys::put(request, &Slot::new(place.location, &place.name), &format!("{MASK}.{label}"));
    }
}

fn is_masked(place: &Place) -> bool {
    place.location == Location::Query
        || (place.location == Location::Header && !PLAIN_HEADERS.contains(&place.name.as_str()))
}
