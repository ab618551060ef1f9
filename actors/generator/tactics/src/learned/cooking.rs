//! Turns a recipe into a request for this server.

use rand::RngExt;

use restest_case::{Place, TestCase};
use restest_learned::Recipe;
use restest_openapi::{Location, OperationId};
use restest_run::{Pcg, Run};
use restest_values::{Resending, parts_of, put, remove};
use rustc_hash::FxHashMap;

use crate::compose::{Choices, Draft};
use crate::gate::{Gate, Refusal};

/// How often an operation that has worked only by its recipe is sent that again.
const CHANCE_OF_THE_RECIPE: f64 = 0.6;
/// Enough to name no existing thing.
const LETTERS_ADDED: usize = 8;

/// The recipes of operations for which this run's own requests have not worked yet.
#[derive(Default)]
pub(crate) struct Models(FxHashMap<OperationId, Recipe>);

impl Models {
    pub fn add(&mut self, operation: OperationId, recipe: &Recipe) {
        self.0.entry(operation).or_insert_with(|| recipe.clone());
    }

    pub fn forget(&mut self, operation: OperationId) {
        self.0.remove(&operation);
    }

    /// Now and then, the operation's recipe about the things that `composed` names.
    pub fn in_place_of(&self, run: &Run, gate: &Gate, composed: &TestCase, rng: &mut Pcg) -> Option<Draft> {
        let recipe = self.0.get(&composed.operation).filter(|_| rng.random_bool(CHANCE_OF_THE_RECIPE))?;
        let case = renewed(run, recipe, composed.operation, rng);
        let path = composed.parameters.iter().filter(|it| it.location == Location::Path);
        let path = path.map(|it| Place::parameter(it.location, &it.name));
        let open: Vec<_> = recipe.needs.iter().map(|need| need.place.clone()).chain(path).collect();
        finished(run, gate, case, &open, Some(composed), rng)
    }
}

/// The recipe with new names. One that cannot be made anew is no longer unique.
pub(super) fn renewed(run: &Run, recipe: &Recipe, operation: OperationId, rng: &mut Pcg) -> TestCase {
    let recorded = recipe.to_case(operation);
    let mut case = recorded.clone();
    Resending::default().update(run, &mut case, rng);
    case.fresh = recorded.fresh.iter().filter(|it| case.value_at(it) != recorded.value_at(it)).cloned().collect();
    case
}

/// `case` with what `composed` has in the `open` places, and as the plan and the gate want it. None if it cannot be.
pub(super) fn finished(
    run: &Run,
    gate: &Gate,
    mut case: TestCase,
    open: &[Place],
    composed: Option<&TestCase>,
    rng: &mut Pcg,
) -> Option<Draft> {
    let parts = parts_of(run, &case);
    // Later items go first, so that the places of earlier ones hold.
    for place in open.iter().rev() {
        match composed.and_then(|it| Some((it, it.value_at(place)?))) {
            Some((composed, value)) => {
                put(&run.api, &mut case, place, value.clone())?;
                case.derivations.extend(composed.derivations.iter().filter(|it| place.holds(&it.place)).cloned());
                case.fresh.extend(composed.fresh.iter().filter(|it| place.holds(it)).cloned());
            }
            None if parts.iter().any(|part| part.place == *place && part.required) => return None,
            None => drop(remove(&mut case, place)),
        }
    }
    pin(run, &mut case, composed)?;
    if let Err(Refusal::Reference(place, _)) = gate.pass(&case) {
        make_unique(run, &mut case, &place, rng);
    }
    gate.trim(&mut case).ok()?;
    // It counts as accepted, though no choice of this run's made it.
    Some(Draft { case, choices: Some(Choices::default()) })
}

/// Gives the plan's fixed places what they have in `composed`, which keeps to the plan.
fn pin(run: &Run, case: &mut TestCase, composed: Option<&TestCase>) -> Option<()> {
    if run.plan.fixed.is_empty() {
        return Some(());
    }
    let composed = composed?;
    let is_fixed = |place: &Place| run.plan.fixed.contains_key(&place.dotted());
    for place in parts_of(run, case).into_iter().map(|part| part.place).filter(is_fixed) {
        put(&run.api, case, &place, run.plan.fixed.get(&place.dotted())?.clone())?;
    }
    for place in parts_of(run, composed).into_iter().map(|part| part.place).filter(is_fixed) {
        put(&run.api, case, &place, composed.value_at(&place)?.clone())?;
    }
    Some(())
}

/// A name that somebody chose may be that of their thing.
fn make_unique(run: &Run, case: &mut TestCase, place: &Place, rng: &mut Pcg) {
    let is_its_own_name = crate::trace::ancestry::name_at(place).is_bare();
    let Some(name) = case.value_at(place).and_then(|value| value.as_str()).filter(|_| is_its_own_name) else { return };
    let unique = format!("{name}{}", String::from_iter((0..LETTERS_ADDED).map(|_| rng.random_range('a'..='z'))));
    if put(&run.api, case, place, unique.into()).is_some() {
        case.fresh.push(place.clone());
    }
}
