//! The links that the document declares, and those that it suggests before any request.

mod candidates;
mod expression;
mod links;

use std::sync::Arc;

use candidates::Candidates;
pub use links::{DeclaredLinkId, DeclaredLinks, Handed, Handover};
use restest_openapi::{Location, Operation, OperationId};
use restest_resources::{is_on, reply_schema};
use restest_schema::{JsonType, Schemas, Shape};
use rustc_hash::FxHashMap;

use crate::catalogue::{Catalogue, Side, Sort};
use crate::links::LinkSet;
use crate::memory::{Input, LinkSetId, Memory};

const LINKS_SHOWN: usize = 3;
const LEAST_SCORE_SHOWN: f32 = 0.5;

#[derive(Clone, Debug, PartialEq)]
pub struct InferredLink {
    /// Dotted, such as `body.ownerId`.
    pub input: String,
    pub operation: OperationId,
    pub field: String,
    pub score: f32,
}

impl Memory {
    /// The best few links of each operation's parameters and top-level body fields, in the operations' order.
    pub fn declared_links(mut self) -> Vec<Vec<InferredLink>> {
        let run = Arc::clone(&self.run);
        self.survey_inputs();
        run.allowed.iter().for_each(|id| self.admit_reply_fields(&run.api.schemas, run.api.operation(id)));
        let candidates = Candidates::among(&self.catalogue);
        let mut ranker = Ranker { memory: self, candidates, ranked: FxHashMap::default() };
        run.api.operations.iter().map(|operation| ranker.links_of(&run.api.schemas, operation)).collect()
    }

    fn admit_reply_fields(&mut self, schemas: &Schemas, operation: &Operation) {
        let Some(schema) = reply_schema(operation) else { return };
        for (key, property) in &content_of(schemas, schemas.shape(schema)).properties {
            let sort = match schemas.shape(*property).likely_type() {
                Some(JsonType::String) => Sort::Text,
                Some(JsonType::Integer) => Sort::Number,
                _ => continue,
            };
            self.catalogue.admit(Catalogue::own_pool(operation.id), key, sort, Side::Reply);
        }
    }
}

struct Ranker {
    memory: Memory,
    candidates: Candidates,
    /// By the memory's set, and the number of declared links that it had by then.
    ranked: FxHashMap<(LinkSetId, usize), LinkSet>,
}

impl Ranker {
    fn links_of(&mut self, schemas: &Schemas, operation: &Operation) -> Vec<InferredLink> {
        let parameters = operation.parameters.iter().map(|one| (one.location, one.name.clone(), &one.name, one.schema));
        let body = operation.body.as_ref().and_then(|body| body.contents.first()?.schema);
        let properties = body.into_iter().flat_map(|schema| &schemas.shape(schema).properties);
        let fields = properties.map(|(name, schema)| (Location::Body, format!("body.{name}"), name, *schema));
        let mut links = Vec::new();
        for (location, path, name, schema) in parameters.chain(fields) {
            let shape = schemas.shape(schema);
            if !shape.read_only {
                links.extend(self.best_links(&Input { operation: operation.id, location, path: &path, name, shape }));
            }
        }
        links
    }

    fn best_links(&mut self, input: &Input<'_>) -> Vec<InferredLink> {
        let Some(id) = self.memory.links_for(input) else { return Vec::new() };
        let (memory, wanted) = (&self.memory, &self.memory.set(id).wanted);
        let set = self.ranked.entry((id, wanted.declared.len())).or_insert_with(|| {
            let mut set = LinkSet::new(wanted.clone());
            set.catch_up_with(self.candidates.for_input(wanted, &memory.resources), &memory.scorer());
            set
        });
        let links = set.links.iter().filter(|link| link.score >= LEAST_SCORE_SHOWN).filter_map(|link| {
            let field = memory.catalogue.field(link.field);
            let operation = memory.catalogue.pool(field.pool).operation.filter(|source| *source != input.operation)?;
            Some(InferredLink {
                input: input.path.to_owned(),
                operation,
                field: field.label.clone(),
                score: link.score,
            })
        });
        links.take(LINKS_SHOWN).collect()
    }
}

/// The shape inside an envelope and a list.
fn content_of<'a>(schemas: &'a Schemas, shape: &'a Shape) -> &'a Shape {
    let holds_content = |key: &str, inner: &Shape| {
        (inner.items.is_some() || !inner.properties.is_empty()) && is_on("envelope", key.trim_end_matches('s'))
    };
    let mut inner = shape.properties.iter().map(|(key, id)| (key, schemas.shape(*id)));
    let content = inner.find(|(key, inner)| holds_content(key, inner)).filter(|_| !shape.properties.contains_key("id"));
    let shape = content.map_or(shape, |(_, inner)| inner);
    shape.items.map_or(shape, |items| schemas.shape(items))
}
