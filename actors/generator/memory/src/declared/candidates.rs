//! The fields that are worth scoring for an input. Scoring all for each would grow with the square of the document.

use restest_openapi::OperationId;
use restest_resources::{Noun, Resources, Word};
use rustc_hash::FxHashMap;

use crate::catalogue::{Catalogue, FieldId};
use crate::links::Wanted;

/// Of the fields that share a word, those this near to the asker in the document are taken, on either side.
const NEAREST: usize = 128;

/// Each list is in the order of the operations.
#[derive(Default)]
pub(super) struct Candidates {
    by_word: FxHashMap<Word, Vec<(OperationId, FieldId)>>,
    by_operation: FxHashMap<OperationId, Vec<FieldId>>,
}

impl Candidates {
    pub fn among(catalogue: &Catalogue) -> Self {
        let mut candidates = Self::default();
        for id in catalogue.fields_after(0) {
            let field = catalogue.field(id);
            let pool = catalogue.pool(field.pool);
            let Some(operation) = pool.operation else { continue };
            candidates.by_operation.entry(operation).or_default().push(id);
            let identified = pool.nouns.iter().copied().filter(|_| field.name.identifies());
            for word in identified.chain(field.name.noun).flat_map(Noun::words).chain([field.name.whole]) {
                let sharing = candidates.by_word.entry(word).or_default();
                sharing.extend((sharing.last() != Some(&(operation, id))).then_some((operation, id)));
            }
        }
        candidates
    }

    /// Those that share a word with the input, and those of the operations that its path or a declared link names.
    pub fn for_input(&self, wanted: &Wanted, resources: &Resources) -> Vec<FieldId> {
        let nouns = wanted.name.noun.into_iter().chain(wanted.context);
        let words = nouns.flat_map(Noun::words).chain([wanted.name.whole, wanted.name.head]);
        let kinds = wanted.kind.iter().map(|kind| resources.get(*kind));
        let nested = kinds.flat_map(|kind| kind.collection.iter().chain(&kind.own));
        let operations = nested.chain(wanted.declared.iter().map(|(operation, _)| operation));
        let named = operations.filter_map(|operation| self.by_operation.get(operation)).flatten().copied();
        let mut fields: Vec<FieldId> = words.flat_map(|word| self.sharing(word, wanted.asker)).chain(named).collect();
        fields.sort_unstable();
        fields.dedup();
        fields
    }

    fn sharing(&self, word: Word, asker: OperationId) -> impl Iterator<Item = FieldId> {
        let all = self.by_word.get(&word).map_or(&[][..], Vec::as_slice);
        let own_place = all.partition_point(|(operation, _)| *operation < asker);
        let start = own_place.saturating_sub(NEAREST).min(all.len().saturating_sub(2 * NEAREST));
        all[start..].iter().take(2 * NEAREST).map(|(_, field)| *field)
    }
}
