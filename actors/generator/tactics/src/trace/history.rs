//! The writes that things have had since they were made. A problem may need the state that they left.

use std::num::NonZeroUsize;
use std::sync::Arc;

use lru::LruCache;
use restest_case::{Interaction, TestCase};
use restest_memory::Fingerprint;
use restest_openapi::Location;
use rustc_hash::FxBuildHasher;

const MOST_THINGS: NonZeroUsize = NonZeroUsize::new(256).unwrap();
const MOST_WRITES_OF_A_THING: usize = 16;
const MOST_OF_ONE_OPERATION: usize = 3;

/// By the value that names the thing: the writes to it, below it and about it, oldest first.
pub(crate) struct History(LruCache<Fingerprint, Vec<Arc<TestCase>>, FxBuildHasher>);

impl Default for History {
    fn default() -> Self {
        Self(LruCache::with_hasher(MOST_THINGS, FxBuildHasher))
    }
}

impl History {
    pub fn note(&mut self, exchange: &Interaction) {
        if !exchange.is_an_ordinary_write() {
            return;
        }
        let case = &exchange.case;
        for thing in things_of(case) {
            let writes = self.0.get_or_insert_mut(thing, Vec::new);
            let is_alike = |write: &Arc<TestCase>| write.operation == case.operation;
            // The first stays, as it may be what the later ones rest on.
            if writes.iter().filter(|write| is_alike(write)).count() >= MOST_OF_ONE_OPERATION {
                let second = writes.iter().enumerate().filter(|(_, write)| is_alike(write)).nth(1).map(|(at, _)| at);
                writes.remove(second.unwrap_or(0));
            }
            writes.extend((writes.len() < MOST_WRITES_OF_A_THING).then(|| Arc::clone(case)));
        }
    }

    /// The earlier writes to the things that the case names, and to any others that have the same names.
    pub fn before(&self, case: &TestCase) -> Vec<Arc<TestCase>> {
        let writes = things_of(case).filter_map(|thing| self.0.peek(&thing)).flatten();
        writes.filter(|write| write.id < case.id).cloned().collect()
    }
}

/// Those that an earlier request showed: the last in its path, and those in its body.
fn things_of(case: &TestCase) -> impl Iterator<Item = Fingerprint> {
    let last = case.parameters.iter().rfind(|parameter| parameter.location == Location::Path).map(|it| &it.name);
    let named =
        case.derivations.iter().filter(move |it| it.place.location == Location::Body || Some(&it.place.name) == last);
    named.take(4).filter_map(|derivation| case.value_at(&derivation.place)).map(Fingerprint::of)
}
