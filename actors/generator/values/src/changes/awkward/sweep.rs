//! The few awkward values that break the most code. Each place gets all of them before chance repeats any.

use std::sync::{Mutex, PoisonError};

use restest_case::Text;
use restest_openapi::Location;
use restest_run::Pcg;
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::{ANY, LIST, NUMBER, OBJECT, Push, TEXT, bodies, fits, ill_typed, texts, typed, unreadable_token};
use crate::changes::edit::Edit;
use crate::changes::survey::{Scene, Site};
use crate::draw::{rotation, word, word_of};

/// A request can fail for a reason of its own, so each value gets a second turn.
const ROUNDS: usize = 2;
/// The keys of maps make ever new places.
const MOST_PLACES: usize = 2_000;

fn put(value: impl Into<Value>) -> Option<Edit> {
    Some(Edit::Put(value.into()))
}

/// In the order in which a place gets them.
static ESSENTIALS: &[Push] = &[
    typed(TEXT, |site, scene, rng| texts::around_a_match("", "xY", site, scene, rng)),
    typed(TEXT, |site, scene, rng| texts::around_a_match("xY", "", site, scene, rng)),
    typed(TEXT, |site, scene, rng| texts::nth_for_its_kind(0, site, scene, rng)),
    typed(TEXT, |site, scene, rng| texts::nth_for_its_kind(1, site, scene, rng)),
    typed(TEXT, |_, _, rng| put(word_of(5, rng) + "\0a")),
    typed(TEXT, |_, _, rng| put(word_of(4, rng) + "' %([{\"💥\\")),
    typed(TEXT, |site, _, rng| put(word(rng) + "([").filter(|_| site.place.location == Location::Path)),
    typed(TEXT, |site, _, _| put("").filter(|_| site.place.location != Location::Path)),
    typed(TEXT, |_, _, rng| put(word_of(300, rng))),
    typed(TEXT, |site, _, rng| put(word(rng)).filter(|_| site.value.is_some())),
    typed(NUMBER, |_, _, _| put(i64::MAX)),
    typed(NUMBER, |_, _, _| put(-1)),
    typed(NUMBER, |_, _, _| put(u64::MAX)),
    typed(NUMBER, |_, _, _| put(0)),
    ill_typed(LIST, |site, scene, _| put(json!([null])).filter(|_| scene.is_in_json(site))),
    typed(LIST, |_, _, _| put(json!([]))),
    typed(LIST, |site, _, _| site.value?.get(0).map(|_| Edit::RepeatFirstItem)),
    typed(OBJECT, |_, _, _| put(json!({}))),
    ill_typed(ANY, bodies::as_broken_multipart),
    ill_typed(ANY, |site, scene, _| put(Value::Null).filter(|_| scene.is_in_json(site) && site.value.is_some())),
    ill_typed(ANY, unreadable_token),
];

/// How far the places of one operation have come.
#[derive(Default)]
pub(in crate::changes) struct Sweep(Mutex<FxHashMap<Text, Progress>>);

#[derive(Clone, Copy, Default)]
struct Progress {
    /// A position in the rounds of [`ESSENTIALS`].
    next: usize,
    sent: usize,
}

impl Sweep {
    /// The next value for one of the places that have had the fewest. None when all have had all.
    pub fn next<'s>(&self, scene: &'s Scene<'s>, rng: &mut Pcg) -> Option<(&'s Site<'s>, Edit)> {
        let mut places = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let end = ESSENTIALS.len() * ROUNDS;
        loop {
            let unknown = (places.len() < MOST_PLACES).then(Progress::default);
            let sites = rotation(scene.sites.len(), rng).map(|index| &scene.sites[index]);
            let sites = sites.filter_map(|site| Some((site, places.get(&site.path).copied().or(unknown)?)));
            let (site, _) =
                sites.filter(|(_, progress)| progress.next < end).min_by_key(|(_, progress)| progress.sent)?;
            let progress = places.entry(site.path.clone()).or_default();
            while progress.next < end {
                let push = &ESSENTIALS[progress.next % ESSENTIALS.len()];
                progress.next += 1;
                let edit = push.is_for(site, scene).then(|| (push.edit)(site, scene, rng)).flatten();
                let is_of_use = |edit: &Edit| match edit {
                    Edit::Put(value) => site.value != Some(value) && (push.ill_typed || fits(site, scene, value)),
                    _ => true,
                };
                if let Some(edit) = edit.filter(is_of_use) {
                    progress.sent += 1;
                    return Some((site, edit));
                }
            }
        }
    }
}
