//! Keeps the requests that are worth handing on, and writes up what the run has learned.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rand::RngExt;
use restest_case::{CaseId, Identity, Intent, Interaction, MASK, Place, Purpose, Spot, TestCase, key_in_pointer};
use restest_learned::{Learned, Link, Need, Recipe, Walk};
use restest_openapi::{Location, OperationId};
use restest_resources::{Class, Name};
use restest_run::Run;
use restest_values::only_found;
use serde_json::Value;

use super::rules;
use crate::knowledge::Knowledge;
use crate::trace::{History, ancestry};

const LONGEST_BODY: usize = 4096;
const MOST_RECIPES: usize = 4096;
/// An operation that was refused this often may have needed the writes that its things had had.
const REFUSALS_OF_A_HARD_ONE: u64 = 2;
/// A better request is sought among so many that work.
const MOST_LOOKS: u8 = 8;

#[derive(Default)]
pub(crate) struct Notebook {
    best: BTreeMap<OperationId, Best>,
    /// The recipes of earlier runs that have worked again.
    kept: Vec<Arc<TestCase>>,
}

struct Best {
    /// The request, and the writes that it may rest on.
    cases: Vec<Arc<TestCase>>,
    flaws: u8,
    looks: u8,
}

impl Notebook {
    /// `sent` is the number of requests that the operation has had.
    pub fn note(&mut self, run: &Run, exchange: &Interaction, history: &History, sent: u64) {
        let case = &exchange.case;
        let is_small = exchange.request.body.as_ref().is_none_or(|body| body.len() <= LONGEST_BODY);
        let known = self.best.get_mut(&case.operation);
        if !exchange.succeeded()
            || !is_small
            || !is_plain(case)
            || known.as_ref().is_some_and(|it| it.looks >= MOST_LOOKS)
        {
            return;
        }
        let guesses = restest_values::guesses_its_path(case);
        let flaws = 2 * u8::from(case.intent != Intent::Acceptable) + u8::from(guesses);
        let looks = if flaws == 0 { MOST_LOOKS } else { known.as_ref().map_or(0, |it| it.looks) + 1 };
        match known {
            Some(best) if best.flaws <= flaws => best.looks = looks,
            _ => {
                let writes = if sent > REFUSALS_OF_A_HARD_ONE { history.before(case) } else { Vec::new() };
                let writes = writes.into_iter().filter(|it| it.intent == Intent::Acceptable && is_plain(it));
                let steps =
                    case.step.iter().flat_map(|step| &step.earlier).filter(|it| it.succeeded() && is_plain(&it.case));
                let steps = steps.filter(|it| !it.request.method.is_safe()).map(|it| Arc::clone(&it.case));
                let cases = writes.chain(steps).chain([Arc::clone(case)]).map(|it| shortened(run, &it)).collect();
                self.best.insert(case.operation, Best { cases, flaws, looks });
            }
        }
    }

    pub fn keep(&mut self, run: &Run, case: &TestCase) {
        self.kept.push(shortened(run, case));
    }
}

fn is_plain(case: &TestCase) -> bool {
    case.identity == Identity::default()
        && case.mutation.is_none()
        && case.body.as_ref().is_none_or(|body| body.sent_as.is_none())
}

fn shortened(run: &Run, case: &TestCase) -> Arc<TestCase> {
    Arc::new(ancestry::shortened(run, &case.again(Purpose::Explore)))
}

/// What this run has learned, and what it was handed and has not learned anew.
pub(crate) fn export(knowledge: &Knowledge, scripts: BTreeMap<String, BTreeMap<String, u32>>) -> Learned {
    let Knowledge { run, notebook, profiles, changes, .. } = knowledge;
    let chosen = notebook.best.values().flat_map(|best| &best.cases).chain(&notebook.kept);
    let cases = chosen.flat_map(|case| case.prerequisites().into_iter().chain([Arc::clone(case)]));
    let cases: BTreeMap<_, _> = cases.filter(|case| is_plain(case)).map(|case| (case.id, case)).collect();
    let (mut learned, mut positions) = (Learned { scripts, ..Learned::default() }, BTreeMap::new());
    let mut links = BTreeSet::new();
    for case in cases.values().take(MOST_RECIPES) {
        links.extend(links_of(run, case));
        learned.recipes.push(recipe_of(run, case, &positions));
        positions.insert(case.id, positions.len());
    }
    learned.links = links.into_iter().collect();
    for id in run.allowed.iter() {
        let (name, profile) = (&run.api.operation(id).name, &profiles[id]);
        learned.rules.extend(rules::of(name, profile));
        if profile.walked > 0 {
            let length = changes.walk_length(id);
            let walk = Walk { start: walk_start(run, id, length), taken: profile.walked.min(length), length };
            learned.walks.insert(name.clone(), walk);
        }
    }
    learned.join(Learned::clone(&run.learned));
    learned
}

/// Where the operation's boundary walk begins: where an earlier run's did, or else as the seed says.
pub(crate) fn walk_start(run: &Run, operation: OperationId, length: usize) -> usize {
    let earlier = run.learned.walks.get(&run.api.operation(operation).name).filter(|walk| walk.length == length);
    earlier.map_or_else(|| run.stream("walk", operation.0.into()).random_range(0..length.max(1)), |walk| walk.start)
}

fn recipe_of(run: &Run, case: &TestCase, positions: &BTreeMap<CaseId, usize>) -> Recipe {
    let (mut case, mut needs) = (case.clone(), Vec::new());
    for derivation in std::mem::take(&mut case.derivations) {
        match case.value_at_mut(&derivation.place) {
            // A whole thing that was sent back. Only a part of it was, so it cannot be taken again.
            Some(Value::Object(fields)) => fields.retain(|key, _| Name::of(key).class != Class::Id),
            Some(_) => {
                let from = positions.get(&derivation.from.case.id).map(|at| (*at, derivation.from.spot));
                needs.push(Need { place: derivation.place, from });
            }
            None => {}
        }
    }
    // The user's values are the next run's to supply, and a key that was masked is no value.
    let is_the_users = |origin: &restest_case::Origin| matches!(origin, restest_case::Origin::Generated(by) if by == "fixed" || by.starts_with("dictionary:"));
    let supplied = case.parameters.iter().filter(|it| it.location != Location::Query && is_the_users(&it.origin));
    let mut open: Vec<_> = supplied.map(|it| Place::parameter(it.location, &it.name)).collect();
    open.extend(places_where(&case, |place, value| {
        run.plan.fixed.contains_key(&place.dotted()) || value.as_str().is_some_and(|text| text.contains(MASK))
    }));
    needs.extend(open.into_iter().collect::<BTreeSet<_>>().into_iter().map(|place| Need { place, from: None }));
    Recipe::of(&run.api, &case, needs, secret_places(run, &case))
}

/// The places whose names, or those of what holds them, are in `report.maskFields`.
pub fn secret_places(run: &Run, case: &TestCase) -> Vec<Place> {
    let mask = run.secrets().mask();
    let listed = restest_values::parts_of(run, case).into_iter();
    let listed: Vec<_> = listed.filter(|part| run.api.schemas.shape(part.schema).enumeration.is_some()).collect();
    places_where(case, |place, value| {
        value.is_string()
            && mask.header(&place.dotted(), "").is_some()
            && listed.iter().all(|part| part.place != *place)
    })
}

/// Outer places stand for those inside them.
fn places_where(case: &TestCase, holds: impl Fn(&Place, &Value) -> bool) -> Vec<Place> {
    let parameters = case.parameters.iter().map(|it| (Place::parameter(it.location, &it.name), &it.value));
    let mut waiting: Vec<_> =
        parameters.chain(case.body.iter().map(|body| (Place::in_body(""), &*body.value))).collect();
    let mut found = Vec::new();
    while let Some((place, value)) = waiting.pop() {
        match value {
            _ if holds(&place, value) => found.push(place),
            Value::Object(fields) => waiting.extend(fields.iter().map(|(key, field)| (place.child(key), field))),
            Value::Array(items) => {
                waiting.extend((0..).zip(items).map(|(at, item): (usize, _)| (place.child(&at.to_string()), item)))
            }
            _ => {}
        }
    }
    found
}

/// Those in its path that a write supplied: there, a value that is wrong is refused.
fn links_of(run: &Run, case: &TestCase) -> impl Iterator<Item = Link> {
    let name = |case: &TestCase| run.api.operation(case.operation).name.clone();
    let in_the_path = case.derivations.iter().filter(|it| it.place.location == Location::Path);
    in_the_path.filter(|it| !only_found(run, &it.from.case)).filter_map(move |it| {
        let Spot::ReplyBody(pointer) = &it.from.spot else { return None };
        let (_, field) = pointer.rsplit_once('/').filter(|(above, _)| above.matches('/').count() <= 1)?;
        let (input, field) = (it.place.name.to_string(), key_in_pointer(field).into_owned());
        Some(Link { operation: name(case), input, from: name(&it.from.case), field })
    })
}
