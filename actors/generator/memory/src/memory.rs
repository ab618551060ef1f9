//! The memory's state, and the links into it. `remember` fills it and `recall` draws from it.

use std::sync::Arc;

use restest_case::CaseId;
use restest_openapi::{Location, OperationId};
use restest_resources::{Name, Noun, ResourceId, Resources, Word};
use restest_run::Run;
use restest_schema::{JsonType, SchemaId, Shape};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::carried::{Carried, Token};
use crate::catalogue::{Catalogue, FieldId, Sort, Thing};
use crate::declared::DeclaredLinks;
use crate::ledger::Ledger;
use crate::links::{LinkSet, Scorer, Wanted};
use crate::proven::Proven;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LinkSetId(u32);

impl LinkSetId {
    fn index(self) -> usize {
        self.0 as usize
    }
}

/// One link that a request used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LinkUse {
    pub(crate) set: LinkSetId,
    pub(crate) field: FieldId,
}

/// One input of an operation.
#[derive(Clone, Copy, Debug)]
pub struct Input<'a> {
    pub operation: OperationId,
    pub location: Location,
    /// Dotted, such as `body.owner.id`.
    pub path: &'a str,
    pub name: &'a str,
    pub shape: &'a Shape,
}

/// Inputs that agree in all this share their links, and what is learned about them.
#[derive(Debug, PartialEq, Eq, Hash)]
enum SetKey {
    Variable(ResourceId, Sort),
    Other(Word, Option<Noun>, Sort, bool),
}

pub struct Memory {
    pub(crate) run: Arc<Run>,
    pub(crate) resources: Arc<Resources>,
    pub(crate) catalogue: Catalogue,
    pub(crate) ledger: Ledger,
    pub(crate) proven: Proven,
    pub(crate) carried: Carried,
    /// Things that a job made and nobody else may use yet.
    pub(crate) held: FxHashMap<CaseId, Arc<Thing>>,
    sets: Vec<LinkSet>,
    set_of: FxHashMap<SetKey, LinkSetId>,
    pub declared: DeclaredLinks,
}

impl Memory {
    pub fn new(run: Arc<Run>) -> Self {
        let resources = Arc::clone(&run.resources);
        let settings = &run.settings.memory;
        let nouns = run.api.operations.iter().map(|operation| resources.facts(operation.id).nouns.clone());
        Self {
            catalogue: Catalogue::new(nouns, settings.most_names, settings.most_values_under_one_name),
            ledger: Ledger::new(),
            proven: Proven::new(settings.most_values_under_one_name),
            carried: Carried::new(),
            held: FxHashMap::default(),
            sets: Vec::new(),
            set_of: FxHashMap::default(),
            declared: DeclaredLinks::of(&run.api).with_the_learned(&run),
            resources,
            run,
        }
    }

    /// The links of an input. None for a sort of value that is not remembered.
    pub fn links_for(&mut self, input: &Input<'_>) -> Option<LinkSetId> {
        let wanted = self.wanted(input)?;
        let key = match wanted.kind {
            Some(kind) => SetKey::Variable(kind, wanted.sort),
            None => SetKey::Other(wanted.name.whole, wanted.context, wanted.sort, wanted.as_text),
        };
        let id = *self.set_of.entry(key).or_insert(LinkSetId(self.sets.len() as u32));
        match self.sets.get_mut(id.index()) {
            Some(set) if wanted.declared.iter().all(|link| set.wanted.declared.contains(link)) => {}
            Some(set) => {
                *set =
                    LinkSet::new(Wanted { declared: [&set.wanted.declared[..], &wanted.declared].concat(), ..wanted })
            }
            None => self.sets.push(LinkSet::new(wanted)),
        }
        Some(id)
    }

    /// The score of the input's best link so far.
    pub fn strength(&mut self, id: LinkSetId) -> f32 {
        self.catch_up(id);
        self.set(id).links.first().map_or(0.0, |link| link.score)
    }

    /// Counts what became of a request that used a link; `blame` is None when it was accepted.
    pub fn judge_link(&mut self, used: LinkUse, blame: Option<f32>) {
        if let Some(link) = self.sets[used.set.index()].links.iter_mut().find(|link| link.field == used.field) {
            match blame {
                None => link.tally.accept(),
                Some(blame) => link.tally.refuse(blame),
            }
        }
    }

    pub(crate) fn set(&self, id: LinkSetId) -> &LinkSet {
        &self.sets[id.index()]
    }

    pub(crate) fn catch_up(&mut self, id: LinkSetId) {
        let scorer =
            Scorer { resources: &self.resources, catalogue: &self.catalogue, settings: &self.run.settings.memory };
        self.sets[id.index()].catch_up(&scorer);
    }

    pub(crate) fn scorer(&self) -> Scorer<'_> {
        Scorer { resources: &self.resources, catalogue: &self.catalogue, settings: &self.run.settings.memory }
    }

    /// Notes the names that requests ask for. It waits for the first reply, so as not to delay the first request.
    pub(crate) fn survey_inputs(&mut self) {
        if !self.catalogue.wanted.is_empty() {
            return;
        }
        let api = &self.run.api;
        let operations = || self.run.allowed.iter().map(|id| api.operation(id));
        let parameters = || operations().flat_map(|operation| &operation.parameters);
        let mut names: FxHashSet<&str> = parameters().map(|parameter| parameter.name.as_str()).collect();
        let bodies = operations().filter_map(|operation| operation.body.as_ref()?.contents.first()?.schema);
        let mut waiting: Vec<SchemaId> = bodies.chain(parameters().map(|parameter| parameter.schema)).collect();
        let mut seen: FxHashSet<SchemaId> = waiting.iter().copied().collect();
        while let Some(schema) = waiting.pop() {
            let shape = api.schemas.shape(schema);
            names.extend(shape.properties.keys().map(String::as_str));
            let inner = shape.properties.values().copied().chain(shape.items);
            waiting.extend(inner.chain(shape.alternatives.iter().map(|one| one.schema)).filter(|id| seen.insert(*id)));
        }
        let headers = parameters().filter(|parameter| parameter.location == Location::Header);
        let headers = headers.map(|parameter| (Location::Header, parameter.name.as_str()));
        let inputs = names.iter().map(|name| (Location::Body, *name)).chain(headers);
        self.carried.wanted = inputs.filter_map(|(location, name)| Token::of(location, name)).collect();
        self.catalogue.wanted = names.into_iter().chain(["id"]).map(|name| Name::of(name).head).collect();
    }

    fn wanted(&self, input: &Input<'_>) -> Option<Wanted> {
        let sort = match input.shape.likely_type() {
            Some(JsonType::String) => Sort::Text,
            Some(JsonType::Integer | JsonType::Number) => Sort::Number,
            Some(JsonType::Object) if input.location == Location::Body => Sort::Object,
            None => Sort::Any,
            Some(_) => return None,
        };
        let facts = self.resources.facts(input.operation);
        let variable = facts.variables.iter().find(|(name, _)| input.location == Location::Path && name == input.name);
        let kind = variable.map(|(_, kind)| *kind);
        let parent = input.path.trim_end_matches("[]").rsplit('.').nth(1).filter(|parent| !parent.starts_with("body"));
        let parent = parent
            .filter(|parent| !restest_resources::is_on("envelope", parent))
            .and_then(|parent| Name::of(parent).noun);
        let context = match kind {
            Some(kind) => self.resources.get(kind).noun,
            None => parent.or(facts.nouns.first().copied()),
        };
        let mut name = Name::of(input.name);
        if input.path == "body" || input.path == "body[]" {
            name = Name::of(if sort == Sort::Object { "" } else { "id" });
        }
        Some(Wanted {
            asker: input.operation,
            name,
            sort,
            kind,
            context,
            as_text: input.location != Location::Body,
            is_plural: input.path.ends_with("[]") || input.name.ends_with("ids") || input.name.ends_with("Ids"),
            declared: self.declared.fields_for(input.operation, name.whole),
        })
    }
}
