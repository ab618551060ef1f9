//! Which things the run made, which are gone, and which are the run's own identity.

use restest_case::{CaseId, Provenance};
use rustc_hash::FxHashSet;
use serde_json::Value;

use crate::address::{Known, Print, is_distinctive};
use crate::catalogue::Thing;
use crate::recent::Recent;
use crate::topology::{KindId, Topology};

const ORIGINS_KEPT: usize = 512;
const PRINTS_KEPT: usize = 8192;
const MOST_OWN_VALUES: usize = 64;

#[derive(Debug)]
pub(crate) struct Ledger {
    /// Where an identifier first appeared, so that a thing met again in a list is traced to its creation.
    origins: Recent<Print, Provenance>,
    made: Recent<(CaseId, Print), ()>,
    gone: Recent<Print, ()>,
    own_identity: FxHashSet<Print>,
}

impl Ledger {
    pub fn new<'a>(logins: impl Iterator<Item = &'a str>) -> Self {
        Self {
            origins: Recent::new(ORIGINS_KEPT),
            made: Recent::new(PRINTS_KEPT),
            gone: Recent::new(PRINTS_KEPT),
            own_identity: logins.map(|login| Print::of(&Value::from(login))).collect(),
        }
    }

    pub fn record_made(&mut self, print: Print, value: &Value, from: Provenance) {
        self.gone.remove(&print);
        self.made.insert((from.case.id, Print::of(value)), ());
        self.origins.insert(print, from);
    }

    pub fn origin(&self, print: Print) -> Option<&Provenance> {
        self.origins.get(&print)
    }

    pub fn is_made(&self, from: &Provenance, value: &Value) -> bool {
        self.made.get(&(from.case.id, Print::of(value))).is_some()
    }

    pub fn record_own_identity(&mut self, value: &Value) {
        if self.own_identity.len() < MOST_OWN_VALUES {
            self.own_identity.insert(Print::of(value));
        }
    }

    pub fn is_own_identity(&self, value: &Value) -> bool {
        self.own_identity.contains(&Print::of(value))
    }

    /// Under this path only; it may live on under another.
    pub fn bury_here(&mut self, address: &[(KindId, Known)]) {
        self.gone.insert(Print::of_address(address), ());
    }

    pub fn bury(&mut self, address: &[(KindId, Known)], topology: &Topology) {
        self.bury_here(address);
        if let Some(print) = address.last().and_then(|(kind, known)| print_anywhere(*kind, &known.value, topology)) {
            self.gone.insert(print, ());
        }
    }

    pub fn revive(&mut self, address: &[(KindId, Known)], topology: &Topology) {
        self.gone.remove(&Print::of_address(address));
        if let Some(print) = address.last().and_then(|(kind, known)| print_anywhere(*kind, &known.value, topology)) {
            self.gone.remove(&print);
        }
    }

    /// Neither it nor a parent is known to be gone.
    pub fn is_alive(&self, address: &[(KindId, Known)], topology: &Topology) -> bool {
        !lifelines(address, topology).any(|print| self.is_gone(print))
    }

    pub fn thing_is_alive(&self, thing: &Thing) -> bool {
        self.none_is_gone(&thing.prints) && self.none_is_gone(&thing.lifelines)
    }

    pub fn none_is_gone(&self, prints: &[Print]) -> bool {
        !prints.iter().any(|print| self.is_gone(*print))
    }

    fn is_gone(&self, print: Print) -> bool {
        self.gone.get(&print).is_some()
    }
}

/// The prints under which the thing at `address`, or a parent of it, may be buried.
pub(crate) fn lifelines(address: &[(KindId, Known)], topology: &Topology) -> impl Iterator<Item = Print> {
    let mut print = Print::default();
    address.iter().flat_map(move |(kind, known)| {
        print = print.then(kind, &known.value);
        [print].into_iter().chain(print_anywhere(*kind, &known.value, topology))
    })
}

/// The print that the thing has under any path. A short value below a parent has none: other parents use it too.
fn print_anywhere(id: KindId, value: &Value, topology: &Topology) -> Option<Print> {
    let kind = topology.kind(id);
    let is_unique = !kind.is_relation && (kind.parent.is_none() || is_distinctive(value));
    is_unique.then(|| Print::default().then(kind.noun.map(|noun| noun.whole), value))
}
