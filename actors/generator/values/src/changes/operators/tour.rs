//! Each operator at each place of an operation, before chance repeats any.

use std::sync::{Mutex, PoisonError};

use restest_case::Text;
use restest_run::Pcg;
use rustc_hash::FxHashMap;

use super::{Form, Operator};
use crate::changes::edit::Change;
use crate::changes::survey::{Scene, Site};
use crate::draw::{rotation, weighted};

/// A request can be refused for a reason of its own, so each change gets a second turn.
const ROUNDS: usize = 2;
/// The keys of maps make ever new places.
const MOST_PLACES: usize = 2_000;

#[derive(Default)]
pub(in crate::changes) struct Tour(Mutex<Progress>);

#[derive(Default)]
struct Progress {
    round: usize,
    /// For each place, a bit for each stop that has been made in this round.
    made: FxHashMap<Text, u32>,
}

/// An operator in one of its forms.
#[derive(Clone, Copy)]
pub(in crate::changes) struct Stop {
    pub operator: &'static Operator,
    pub coercible: bool,
}

impl Tour {
    /// A change that this round has not made. None after the last round.
    pub fn next<'s>(
        &self,
        stops: &[Stop],
        scene: &'s Scene<'s>,
        rng: &mut Pcg,
    ) -> Option<(&'static Operator, &'s Site<'s>, Change)> {
        let mut progress = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        while progress.round < ROUNDS {
            let unknown = (progress.made.len() < MOST_PLACES).then_some(0);
            let left = |site: &Site<'_>| {
                progress
                    .made
                    .get(&site.path)
                    .copied()
                    .or(unknown)
                    .map_or(0, |made| stops.len() - made.count_ones() as usize)
            };
            let Some(index) = weighted(scene.sites.iter().map(left), rng) else {
                *progress = Progress { round: progress.round + 1, made: FxHashMap::default() };
                continue;
            };
            let (site, is_first) = (&scene.sites[index], progress.round == 0);
            let made = progress.made.entry(site.path.clone()).or_default();
            for index in rotation(stops.len(), rng) {
                let (Stop { operator, coercible }, is_new) = (stops[index], *made & (1 << index) == 0);
                *made |= 1 << index;
                if is_new && let Some(change) = (operator.change)(site, scene, Form { coercible, is_first }, rng) {
                    return Some((operator, site, change));
                }
            }
        }
        None
    }
}
