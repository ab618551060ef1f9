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

/// By place, so that one which first shows late still gets its turn.
#[derive(Default)]
pub(in crate::changes) struct Tour(Mutex<FxHashMap<Text, Progress>>);

#[derive(Clone, Copy, Default)]
struct Progress {
    round: usize,
    /// A bit for each stop that has been made in this round.
    made: u32,
}

/// An operator in one of its forms.
#[derive(Clone, Copy)]
pub(in crate::changes) struct Stop {
    pub operator: &'static Operator,
    pub coercible: bool,
}

impl Tour {
    /// A change that is still to be made at one of the places that are furthest behind. None when all have had all.
    pub fn next<'s>(
        &self,
        stops: &[Stop],
        scene: &'s Scene<'s>,
        rng: &mut Pcg,
    ) -> Option<(&'static Operator, &'s Site<'s>, Change)> {
        let mut places = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        loop {
            let unknown = (places.len() < MOST_PLACES).then(Progress::default);
            let known = scene.sites.iter().map(|site| places.get(&site.path).copied().or(unknown));
            let round = known.clone().flatten().map(|it| it.round).min().filter(|round| *round < ROUNDS)?;
            let left = |progress: Option<Progress>| {
                progress.filter(|it| it.round == round).map_or(0, |it| stops.len() - it.made.count_ones() as usize)
            };
            let site = &scene.sites[weighted(known.map(left), rng)?];
            let progress = places.entry(site.path.clone()).or_default();
            let change = rotation(stops.len(), rng).find_map(|index| {
                let (Stop { operator, coercible }, is_new) = (stops[index], progress.made & (1 << index) == 0);
                progress.made |= 1 << index;
                let form = Form { coercible, is_first: round == 0 };
                Some((operator, site, is_new.then(|| (operator.change)(site, scene, form, rng))??))
            });
            if progress.made.count_ones() as usize == stops.len() {
                *progress = Progress { round: round + 1, made: 0 };
            }
            if change.is_some() {
                return change;
            }
        }
    }
}
