//! Links: for each input, the few fields of other exchanges that could supply it, and how each has fared.

use restest_config::MemorySettings;
use restest_openapi::OperationId;
use restest_resources::{Class, Name, Noun, ResourceId, Resources, Role, Word, nearness};

use crate::catalogue::{Catalogue, FROM_LOCATION, Field, FieldId, Sort, WHOLE};
use crate::tally::Tally;

const MOST_LINKS: usize = 12;
/// So that ten lists of the same things do not crowd out another field.
const MOST_LINKS_OF_ONE_NAME: usize = 4;

/// From this score on, the input clearly refers to a thing.
pub const STRONG: f32 = 0.6;
/// From this score on, the paths or the document say so, and not only the names.
pub(crate) const CERTAIN: f32 = 1.25;

/// An input, as far as it matters for finding its value.
#[derive(Clone, Debug)]
pub struct Wanted {
    pub asker: OperationId,
    pub name: Name,
    pub sort: Sort,
    /// For a path variable.
    pub kind: Option<ResourceId>,
    /// What a bare `id` is about here.
    pub context: Option<Noun>,
    /// It is sent as text, so that a number can stand for a word.
    pub as_text: bool,
    pub is_plural: bool,
    /// The operations and fields that the document's `links` name for it.
    pub declared: Vec<(OperationId, Word)>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct ScoredLink {
    pub field: FieldId,
    pub score: f32,
    pub tally: Tally,
}

impl ScoredLink {
    pub fn weight(&self, by_results: bool) -> f32 {
        let prior = self.score.powi(6);
        if !by_results {
            return prior;
        }
        // A link that has worked no longer depends on how its name looked.
        let odds = self.tally.odds();
        odds.powi(3) * if self.tally.accepted >= 1.0 { 4.0 * prior.max(1.0) } else { prior }
    }
}

#[derive(Debug)]
pub(crate) struct LinkSet {
    pub wanted: Wanted,
    /// The best score first.
    pub links: Vec<ScoredLink>,
    fields_ranked: usize,
}

impl LinkSet {
    pub fn new(wanted: Wanted) -> Self {
        Self { wanted, links: Vec::new(), fields_ranked: 0 }
    }

    /// Ranks the fields that have turned up since the last time.
    pub fn catch_up(&mut self, scorer: &Scorer<'_>) {
        self.catch_up_with(scorer.catalogue.fields_after(self.fields_ranked), scorer);
    }

    /// Ranks `fields`, and passes over any others that have turned up.
    pub fn catch_up_with(&mut self, fields: impl IntoIterator<Item = FieldId>, scorer: &Scorer<'_>) {
        for field in fields {
            let score = scorer.score(&self.wanted, field);
            if score > 0.0 {
                self.rank(ScoredLink { field, score, tally: Tally::default() }, scorer.catalogue);
            }
        }
        self.fields_ranked = scorer.catalogue.field_count();
    }

    fn rank(&mut self, link: ScoredLink, catalogue: &Catalogue) {
        let name = catalogue.field(link.field).name.whole;
        let is_namesake = |other: &ScoredLink| catalogue.field(other.field).name.whole == name;
        self.links.insert(self.links.partition_point(|other| other.score >= link.score), link);
        let is_crowded = self.links.iter().filter(|other| is_namesake(other)).count() > MOST_LINKS_OF_ONE_NAME;
        if is_crowded || self.links.len() > MOST_LINKS {
            let may_go = |other: &ScoredLink| other.tally.accepted < 1.0 && (!is_crowded || is_namesake(other));
            if let Some(weakest) = self.links.iter().rposition(may_go) {
                self.links.remove(weakest);
            }
        }
    }
}

pub(crate) struct Scorer<'a> {
    pub resources: &'a Resources,
    pub catalogue: &'a Catalogue,
    pub settings: &'a MemorySettings,
}

impl Scorer<'_> {
    /// 0 for no link at all; about 1 where the names agree in every way.
    pub fn score(&self, wanted: &Wanted, id: FieldId) -> f32 {
        let field = self.catalogue.field(id);
        let pool = self.catalogue.pool(field.pool);
        let type_fit = match (wanted.sort, field.sort) {
            (Sort::Object, Sort::Object) => return likeness(wanted, &pool.nouns) * 0.8,
            _ if field.label == WHOLE => return 0.0,
            (Sort::Any, _) | (Sort::Text, Sort::Text) | (Sort::Number, Sort::Number) => 1.0,
            (Sort::Text, Sort::Number) if wanted.as_text => 0.9,
            _ => return 0.0,
        };
        if pool.operation.is_some_and(|operation| wanted.declared.contains(&(operation, field.name.whole))) {
            return 2.0;
        }
        let mut by_name = self.by_name(wanted, field);
        if !self.settings.identifiers_by_resource_first && wanted.name.whole == field.name.whole {
            by_name *= 3.0;
        }
        let evidence = by_name.max(self.by_resource(wanted, id));
        if evidence == 0.0 {
            return 0.0;
        }
        let source = pool.operation.map_or(0.85, |operation| {
            let facts = self.resources.facts(operation);
            let makes = if matches!(facts.role, Role::Create | Role::Upsert) { 0.05 } else { 0.0 };
            0.9 + makes + 0.15 * nearness(facts, self.resources.facts(wanted.asker))
        });
        let is_hearsay = field.is_only_sent && !self.catalogue.is_own_identifier(id);
        evidence * type_fit * source * if is_hearsay { 0.65 } else { 1.0 }
    }

    fn by_name(&self, wanted: &Wanted, field: &Field) -> f32 {
        if wanted.is_plural && field.name.is_bare() && !self.settings.plural_identifiers {
            return 0.0;
        }
        let pool = self.catalogue.pool(field.pool);
        if wanted.name.whole != field.name.whole {
            let is_common = ["id", "name"].iter().any(|word| Word::of(word) == field.name.head);
            if field.name.is_bare()
                && wanted.name.head == field.name.head
                && !is_common
                && self.settings.dependency_graph
            {
                return 0.5;
            }
            let nouns = wanted.name.noun.zip(field.name.noun).filter(|_| self.settings.dependency_graph);
            let is_plain = !field.name.identifies() && field.sort == Sort::Text;
            return nouns.filter(|_| is_plain).map_or(0.0, |(asked, shown)| 0.6 * asked.likeness(shown));
        }
        if wanted.name.is_bare() {
            let near =
                pool.operation.map_or(0.0, |id| nearness(self.resources.facts(id), self.resources.facts(wanted.asker)));
            return 0.2 + 0.3 * near;
        }
        let same_context = wanted.context.is_some_and(|context| pool.nouns.contains(&context));
        let base = if wanted.name.identifies() || wanted.kind.is_some() { 0.7 } else { 0.4 };
        base + if same_context { 0.15 } else { 0.0 }
    }

    /// `{petId}` and the `id` of a pet.
    fn by_resource(&self, wanted: &Wanted, id: FieldId) -> f32 {
        let field = self.catalogue.field(id);
        let settings = self.settings;
        if !settings.identifiers_by_resource
            || !field.name.identifies()
            || (wanted.is_plural && !settings.plural_identifiers)
            || (field.name.class == Class::Name && !settings.names_by_resource)
        {
            return 0.0;
        }
        let pool = self.catalogue.pool(field.pool);
        let facts = pool.operation.map(|operation| self.resources.facts(operation));
        let is_nested_here = wanted.kind.is_some()
            && facts.is_some_and(|facts| facts.collection == wanted.kind || facts.own == wanted.kind);
        let about = match field.name.noun {
            _ if self.catalogue.is_own_identifier(id) && is_nested_here => 1.35,
            _ if self.catalogue.is_own_identifier(id) => likeness(wanted, &pool.nouns),
            Some(noun) => (0.8 * likeness(wanted, &[noun])).max(if is_nested_here { 0.4 } else { 0.0 }),
            None => 0.0,
        };
        let is_asked_by_role = wanted.name.class == Class::Other && field.name.head == Word::of("sha") && about <= 1.0;
        let is_vague = |head| ["title", "email", "hash", "code", "sha"].iter().any(|word| Word::of(word) == head);
        let head_fit = match (wanted.name.class, field.name.class) {
            _ if wanted.name.head == field.name.head => 1.0,
            _ if field.label == FROM_LOCATION => 0.95,
            _ if is_vague(field.name.head) && !is_asked_by_role => 0.55,
            (Class::Other, Class::Name) => 0.95,
            (Class::Other, _) if wanted.sort == Sort::Number => 0.9,
            (asked, shown) if asked == shown => 0.8,
            _ => 0.65,
        };
        about * head_fit
    }
}

/// How surely the input is about one of `nouns`.
fn likeness(wanted: &Wanted, nouns: &[Noun]) -> f32 {
    let context_weight = match wanted.name.noun {
        None => 1.0,
        Some(_) if wanted.kind.is_some() => 0.8,
        Some(_) => 0.0,
    };
    let asked = [(wanted.name.noun, 1.0), (wanted.context, context_weight)];
    let pairs = asked
        .iter()
        .flat_map(|(noun, weight)| nouns.iter().filter_map(move |shown| Some((*noun)?.likeness(*shown) * weight)));
    pairs.fold(0.0, f32::max)
}
