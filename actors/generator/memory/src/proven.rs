//! Addresses that have answered 2xx. What one operation proves, every operation below the same path uses.

use restest_resources::{ResourceId, Resources};
use restest_run::Pcg;
use rustc_hash::FxHashMap;

use crate::address::{Address, Fingerprint, Fingerprints, Known};
use crate::ledger::lifelines;
use crate::tally::{Tally, draw};

/// After this many refusals in a row by operations that have worked, the thing is taken to be gone.
const MISSES_BEFORE_GONE: u8 = 5;
/// Successes past this do not make an address more popular.
const MOST_RICHNESS: f32 = 30.0;

#[derive(Debug)]
pub(crate) struct Entry {
    pub address: Address,
    pub lifelines: Fingerprints,
    print: Fingerprint,
    tally: Tally,
    misses: u8,
    /// Made for requests that may spoil it.
    pub is_spare: bool,
}

impl Entry {
    /// Work gathers in a few things, since some operations need several others done to the same one.
    fn worth(&self) -> f32 {
        let odds = self.tally.odds();
        odds * odds * (1.0 + self.tally.accepted.min(MOST_RICHNESS)) / f32::from(1 + self.misses)
    }
}

#[derive(Debug)]
pub(crate) struct Proven {
    by_kind: FxHashMap<ResourceId, Vec<Entry>>,
    most: usize,
}

/// Which of a kind's addresses a draw favours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Favour {
    Richest,
    None,
    Poorest,
}

impl Proven {
    pub fn new(most: usize) -> Self {
        Self { by_kind: FxHashMap::default(), most }
    }

    pub fn entries(&self, kind: ResourceId) -> &[Entry] {
        self.by_kind.get(&kind).map_or(&[], Vec::as_slice)
    }

    pub fn draw(
        &self,
        kind: ResourceId,
        favour: Favour,
        suits: impl Fn(&Entry) -> bool,
        rng: &mut Pcg,
    ) -> Option<&Entry> {
        let entries = self.entries(kind);
        let weight = |entry: &Entry| match favour {
            _ if !suits(entry) => 0.0,
            Favour::Richest if entry.is_spare => 0.05 * entry.worth(),
            Favour::Richest => entry.worth(),
            Favour::None => 1.0,
            Favour::Poorest => (1.0 + entry.tally.accepted).powi(-4),
        };
        entries.get(draw(entries.iter().map(weight), rng)?)
    }

    /// Counts a success. An address that is not yet known is added only with `add`.
    pub fn accept(&mut self, address: &[(ResourceId, Known)], add: bool, resources: &Resources) {
        let Some((kind, _)) = address.last() else { return };
        let print = Fingerprint::of_address(address);
        let entries = self.by_kind.entry(*kind).or_default();
        if let Some(entry) = entries.iter_mut().find(|entry| entry.print == print) {
            entry.tally.accept();
            entry.misses = 0;
        } else if add && self.most > 0 {
            if entries.len() >= self.most {
                let poorest = entries.iter().enumerate().min_by(|a, b| a.1.worth().total_cmp(&b.1.worth()));
                entries.remove(poorest.map_or(0, |(index, _)| index));
            }
            let tally = Tally { accepted: 1.0, refused: 0.0 };
            let lifelines = lifelines(address, resources).collect();
            entries.push(Entry { address: address.into(), lifelines, print, tally, misses: 0, is_spare: false });
        }
    }

    /// Counts a refusal. `is_a_miss` when it says "not there" and the operation has worked elsewhere.
    pub fn refuse(&mut self, address: &[(ResourceId, Known)], blame: f32, is_a_miss: bool) {
        let Some(entry) = self.find(address) else { return };
        entry.tally.refuse(blame);
        entry.misses += u8::from(is_a_miss);
        if let (true, Some((kind, _))) = (entry.misses >= MISSES_BEFORE_GONE, address.last()) {
            self.retain(*kind, |entry| entry.misses < MISSES_BEFORE_GONE);
        }
    }

    pub fn find(&mut self, address: &[(ResourceId, Known)]) -> Option<&mut Entry> {
        let print = Fingerprint::of_address(address);
        self.by_kind.get_mut(&address.last()?.0)?.iter_mut().find(|entry| entry.print == print)
    }

    pub fn retain(&mut self, kind: ResourceId, keep: impl Fn(&Entry) -> bool) {
        if let Some(entries) = self.by_kind.get_mut(&kind) {
            entries.retain(keep);
        }
    }
}
