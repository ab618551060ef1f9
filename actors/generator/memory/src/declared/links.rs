//! The document's `links`, and the values that the latest exchanges gave them.

use std::collections::VecDeque;
use std::sync::Arc;

use restest_case::{Interaction, MASK, Place, Provenance, Spot, TestCase, key_in_pointer};
use restest_openapi::{Api, Link, Location, Operation, OperationId, StatusRange};
use restest_resources::{Name, Word};
use restest_run::Run;
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::expression::{Expression, located};
use crate::tally::Tally;

const LATEST_KEPT: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DeclaredLinkId(usize);

/// What one exchange gives a link's target. The values belong together.
#[derive(Debug)]
pub struct Handover {
    pub link: DeclaredLinkId,
    pub source: Arc<TestCase>,
    pub values: Vec<Handed>,
}

#[derive(Debug)]
pub struct Handed {
    pub place: Place,
    pub value: Value,
    pub from: Option<Provenance>,
}

struct DeclaredLink {
    status: StatusRange,
    assignments: Vec<(Place, Expression)>,
    latest: VecDeque<Handover>,
    tally: Tally,
}

#[derive(Default)]
pub struct DeclaredLinks {
    all: Vec<DeclaredLink>,
    by_source: FxHashMap<OperationId, Vec<DeclaredLinkId>>,
    by_target: FxHashMap<OperationId, Vec<DeclaredLinkId>>,
    /// By target operation and input: the operations and the fields that supply it.
    fields: FxHashMap<(OperationId, Word), Vec<(OperationId, Word)>>,
}

impl DeclaredLinks {
    pub(crate) fn of(api: &Api) -> Self {
        let mut links = Self::default();
        for source in &api.operations {
            for response in &source.responses {
                response.links.iter().for_each(|link| links.add(api, source.id, response.status, link));
            }
        }
        links
    }

    /// What has worked in earlier runs counts as if the document said so.
    pub(crate) fn with_the_learned(mut self, run: &Run) -> Self {
        for link in &run.learned.links {
            if let Some((target, source)) =
                run.api.operation_named(&link.operation).zip(run.api.operation_named(&link.from))
            {
                let sources = self.fields.entry((target.id, Name::of(&link.input).whole)).or_default();
                sources.push((source.id, Name::of(&link.field).whole));
            }
        }
        self
    }

    /// Newest first within each link.
    pub fn handovers_to(&self, target: OperationId) -> impl Iterator<Item = &Handover> {
        self.by_target.get(&target).into_iter().flatten().flat_map(|id| &self.all[id.0].latest)
    }

    pub fn tally(&self, link: DeclaredLinkId) -> Tally {
        self.all[link.0].tally
    }

    pub fn judge(&mut self, link: DeclaredLinkId, was_accepted: bool) {
        let tally = &mut self.all[link.0].tally;
        if was_accepted { tally.accept() } else { tally.refuse(1.0) }
    }

    pub(crate) fn fields_for(&self, target: OperationId, input: Word) -> Vec<(OperationId, Word)> {
        self.fields.get(&(target, input)).cloned().unwrap_or_default()
    }

    pub(crate) fn start_at(&self, source: OperationId) -> bool {
        self.by_source.contains_key(&source)
    }

    /// An expression without a value leaves its place to the other sources.
    pub(crate) fn note(&mut self, source: &Operation, exchange: &Interaction, longest_reply: usize) {
        let reply = exchange.reply().filter(|reply| reply.body.len() <= longest_reply);
        let Some(response) = reply.and_then(|reply| source.response_for(reply.status)) else { return };
        let hand = |(place, expression): &(Place, Expression)| {
            let value = expression.evaluate(exchange).filter(|value| !value.to_string().contains(MASK))?;
            let from = |spot: &Spot| Provenance { case: Arc::clone(&exchange.case), spot: spot.clone() };
            Some(Handed { place: place.clone(), value, from: expression.spot(exchange).map(from) })
        };
        for &id in self.by_source.get(&source.id).into_iter().flatten() {
            let link = &mut self.all[id.0];
            let values: Vec<_> =
                link.assignments.iter().filter(|_| link.status == response.status).filter_map(hand).collect();
            if !values.is_empty() {
                link.latest.push_front(Handover { link: id, source: Arc::clone(&exchange.case), values });
                link.latest.truncate(LATEST_KEPT);
            }
        }
    }

    fn add(&mut self, api: &Api, source: OperationId, status: StatusRange, link: &Link) {
        let target = api.operation(link.target);
        let parameter = |(name, written): &(String, Value)| Some((place_of(target, name)?, Expression::of(written)));
        let mut assignments: Vec<_> = link.parameters.iter().filter_map(parameter).collect();
        if let Some(body) = &link.body {
            assign_leaves(Place::in_body(""), body, &mut assignments);
        }
        for (place, expression) in &assignments {
            let Some(field) = field_of(expression) else { continue };
            // An envelope may or may not stand before the field.
            let labels = [field, field.rsplit('/').next().unwrap_or_default()];
            let sources = self.fields.entry((link.target, Name::of(&label_of(place)).whole)).or_default();
            sources.extend(labels.map(|label| (source, Name::of(label).whole)));
        }
        // The memory of things serves these better: it knows which are alive, and which may be spoiled.
        let names_a_thing = |(place, expression): &(Place, Expression)| {
            let is_an_identifier = |field: &str| Name::of(field.rsplit('/').next().unwrap_or_default()).identifies();
            place.location == Location::Path && field_of(expression).is_some_and(is_an_identifier)
        };
        if !assignments.iter().all(names_a_thing) {
            let id = DeclaredLinkId(self.all.len());
            self.all.push(DeclaredLink { status, assignments, latest: VecDeque::new(), tally: Tally::default() });
            self.by_source.entry(source).or_default().push(id);
            self.by_target.entry(link.target).or_default().push(id);
        }
    }
}

/// A link may put the location before a name, as in `path.id`.
fn place_of(target: &Operation, written: &str) -> Option<Place> {
    let find = |location: Option<Location>, name: &str| {
        target
            .parameters
            .iter()
            .filter(|it| location.is_none_or(|location| it.location == location))
            .find(|it| it.name == name || (it.location == Location::Header && it.name.eq_ignore_ascii_case(name)))
    };
    let qualified = located(written).and_then(|(location, name)| find(Some(location), name));
    qualified.or_else(|| find(None, written)).map(|it| Place::parameter(it.location, &it.name))
}

fn assign_leaves(place: Place, written: &Value, assignments: &mut Vec<(Place, Expression)>) {
    match written {
        Value::Object(fields) if !fields.is_empty() => {
            assignments.push((place.clone(), Expression::Constant(Value::Object(Default::default()))));
            fields.iter().for_each(|(key, field)| assign_leaves(place.child(key), field, assignments));
        }
        Value::Array(items) if !items.is_empty() => {
            assignments.push((place.clone(), Expression::Constant(Value::Array(Vec::new()))));
            for (index, item) in items.iter().enumerate() {
                assign_leaves(place.child(&index.to_string()), item, assignments);
            }
        }
        _ => assignments.push((place, Expression::of(written))),
    }
}

/// The field of a reply or a request that the expression takes as it is.
fn field_of(expression: &Expression) -> Option<&str> {
    match expression {
        Expression::At(Spot::Request(place)) if place.location != Location::Body => Some(&place.name),
        Expression::At(Spot::ReplyBody(pointer) | Spot::Request(Place { pointer, .. })) => pointer.strip_prefix('/'),
        Expression::Template(parts) if let [only] = &parts[..] => field_of(only),
        _ => None,
    }
}

fn label_of(place: &Place) -> String {
    place.pointer.rsplit_once('/').map_or(place.name.as_str().into(), |(_, key)| key_in_pointer(key)).into_owned()
}
