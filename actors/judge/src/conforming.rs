//! Bodies that were found to fit their schema. APIs repeat lists and refusals byte for byte, and parsing is costly.

use std::cell::Cell;
use std::hash::BuildHasher;

use restest_schema::SchemaId;
use rustc_hash::FxBuildHasher;

const PLACES: usize = 4096;

/// Stands for one body under one schema. Two that share it can only hide a warning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Fingerprint(u64);

impl Fingerprint {
    pub fn of(schema: SchemaId, body: &[u8]) -> Self {
        Self(FxBuildHasher.hash_one((schema, body)))
    }
}

/// Each fingerprint has one place, and takes it from the one before.
pub(crate) struct Conforming(Box<[Cell<Option<Fingerprint>>]>);

impl Default for Conforming {
    fn default() -> Self {
        Self(vec![Cell::new(None); PLACES].into())
    }
}

impl Conforming {
    pub fn holds(&self, body: Fingerprint) -> bool {
        self.place_of(body).get() == Some(body)
    }

    pub fn add(&self, body: Fingerprint) {
        self.place_of(body).set(Some(body));
    }

    fn place_of(&self, Fingerprint(hash): Fingerprint) -> &Cell<Option<Fingerprint>> {
        &self.0[hash as usize % PLACES]
    }
}
