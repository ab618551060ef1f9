//! Where things came from, and which are gone.

use std::num::NonZeroUsize;

use lru::LruCache;
use restest_case::{CaseId, Provenance};
use restest_resources::{ResourceId, Resources};
use rustc_hash::FxBuildHasher;
use serde_json::Value;

use crate::address::{Fingerprint, Known, is_distinctive};
use crate::catalogue::Thing;

const ORIGINS_KEPT: NonZeroUsize = NonZeroUsize::new(1024).unwrap();
const PRINTS_KEPT: NonZeroUsize = NonZeroUsize::new(8192).unwrap();

type Recent<K, V> = LruCache<K, V, FxBuildHasher>;

pub(crate) struct Ledger {
    /// Where an identifier first appeared, so that a thing met again in a list is traced to its creation.
    origins: Recent<Fingerprint, Provenance>,
    made: Recent<(CaseId, Fingerprint), ()>,
    gone: Recent<Fingerprint, ()>,
}

impl Ledger {
    pub fn new() -> Self {
        Self {
            origins: Recent::with_hasher(ORIGINS_KEPT, FxBuildHasher),
            made: Recent::with_hasher(PRINTS_KEPT, FxBuildHasher),
            gone: Recent::with_hasher(PRINTS_KEPT, FxBuildHasher),
        }
    }

    pub fn record_made(&mut self, print: Fingerprint, value: &Value, from: Provenance) {
        self.gone.pop(&print);
        self.made.put((from.case.id, Fingerprint::of(value)), ());
        self.origins.put(print, from);
    }

    pub fn origin(&self, print: Fingerprint) -> Option<&Provenance> {
        self.origins.peek(&print)
    }

    pub fn is_made(&self, from: &Provenance, value: &Value) -> bool {
        self.made.peek(&(from.case.id, Fingerprint::of(value))).is_some()
    }

    /// Under this path only; it may live on under another.
    pub fn bury_here(&mut self, address: &[(ResourceId, Known)]) {
        self.gone.put(Fingerprint::of_address(address), ());
    }

    pub fn bury(&mut self, address: &[(ResourceId, Known)], resources: &Resources) {
        self.bury_here(address);
        if let Some(print) = address.last().and_then(|(kind, known)| print_anywhere(*kind, &known.value, resources)) {
            self.gone.put(print, ());
        }
    }

    pub fn revive(&mut self, address: &[(ResourceId, Known)], resources: &Resources) {
        self.gone.pop(&Fingerprint::of_address(address));
        if let Some(print) = address.last().and_then(|(kind, known)| print_anywhere(*kind, &known.value, resources)) {
            self.gone.pop(&print);
        }
    }

    /// Neither it nor a parent is known to be gone.
    pub fn is_alive(&self, address: &[(ResourceId, Known)], resources: &Resources) -> bool {
        !lifelines(address, resources).any(|print| self.is_gone(print))
    }

    pub fn thing_is_alive(&self, thing: &Thing) -> bool {
        self.none_is_gone(&thing.prints) && self.none_is_gone(&thing.lifelines)
    }

    pub fn none_is_gone(&self, prints: &[Fingerprint]) -> bool {
        !prints.iter().any(|print| self.is_gone(*print))
    }

    fn is_gone(&self, print: Fingerprint) -> bool {
        self.gone.peek(&print).is_some()
    }
}

/// The prints under which the thing at `address`, or a parent of it, may be buried.
pub(crate) fn lifelines(address: &[(ResourceId, Known)], resources: &Resources) -> impl Iterator<Item = Fingerprint> {
    let mut print = Fingerprint::default();
    address.iter().flat_map(move |(kind, known)| {
        print = print.then(kind, &known.value);
        [print].into_iter().chain(print_anywhere(*kind, &known.value, resources))
    })
}

/// The print that the thing has under any path. A short value below a parent has none: other parents use it too.
fn print_anywhere(id: ResourceId, value: &Value, resources: &Resources) -> Option<Fingerprint> {
    let kind = resources.get(id);
    let is_unique = !kind.is_relation && (kind.parent.is_none() || is_distinctive(value));
    is_unique.then(|| Fingerprint::default().then(kind.noun.map(|noun| noun.whole), value))
}
