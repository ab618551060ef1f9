//! Changes to a request that works: one that the document forbids, an awkward one, or the next of the boundary walk.

mod awkward;
mod edit;
mod operators;
mod pinned;
mod raw;
mod sized;
mod survey;
mod walk;

use std::sync::{Arc, OnceLock};

use restest_case::{Intent, Mutation, Place, Purpose, TestCase};
use restest_openapi::OperationId;
use restest_run::{Pcg, Run};

use self::awkward::Sweep;
use self::edit::{Change, Edit};
use self::operators::{Form, Operator, Stop, Tour};
use self::survey::{Scene, Site};
use self::walk::Walk;
use crate::Values;
use crate::draw::{chance, pick, rotation, weighted};

pub use self::edit::{put, remove, rewrite};
pub use self::survey::{Part, parts_of};

/// Changes that are put to the validator before an unconfirmed one is sent.
const MUTATION_ATTEMPTS: usize = 4;
/// Of an operation's mutations, while its tour lasts.
const TOUR_SHARE: f64 = 0.9;
const PUSH_ATTEMPTS: usize = 12;
/// Of an operation's pushes, while its sweep lasts.
const SWEEP_SHARE: f64 = 0.75;

pub struct Changes {
    values: Values,
    /// Those that are switched on.
    operators: Vec<&'static Operator>,
    stops: Vec<Stop>,
    /// By operation, as are the next two.
    tours: Vec<Tour>,
    walks: Vec<OnceLock<Walk>>,
    sweeps: Vec<Sweep>,
}

impl Changes {
    pub fn new(run: Arc<Run>) -> Self {
        let operators = operators::switched_on(&run.settings);
        let walks = run.api.operations.iter().map(|_| OnceLock::new()).collect();
        let sweeps = run.api.operations.iter().map(|_| Sweep::default()).collect();
        let (stops, tours) =
            (operators::stops(&run.settings), run.api.operations.iter().map(|_| Tour::default()).collect());
        Self { values: Values::new(run), operators, stops, tours, walks, sweeps }
    }

    /// `accepted` with one change that the document forbids. Where the validator does not confirm that, the request
    /// only pushes.
    pub fn mutate(&self, accepted: &TestCase, rng: &mut Pcg) -> Option<TestCase> {
        let scene = Scene::of(&self.values, accepted);
        if chance(TOUR_SHARE, rng)
            && let Some(case) = self.tour(&scene, rng)
        {
            return Some(case);
        }
        let Some((grown, added)) = chance(0.2, rng).then(|| grow(&scene, rng)).flatten() else {
            return self.mutate_by_chance(&scene, rng);
        };
        // The added part is then the one change.
        let mut scene = Scene::of(&self.values, &grown);
        scene.sites.retain(|site| added.holds(&site.place));
        self.mutate_by_chance(&scene, rng)
    }

    fn tour(&self, scene: &Scene<'_>, rng: &mut Pcg) -> Option<TestCase> {
        let tour = self.tours.get(scene.case.operation.index())?;
        let changes = std::iter::from_fn(|| tour.next(&self.stops, scene, rng)).take(MUTATION_ATTEMPTS);
        let mut cases =
            changes.filter_map(|(operator, site, change)| self.violate(scene.case, &site.place, operator.name, change));
        cases.find(|case| case.mutation.is_some())
    }

    fn mutate_by_chance(&self, scene: &Scene<'_>, rng: &mut Pcg) -> Option<TestCase> {
        let mut operators = self.operators.clone();
        let mut unconfirmed = Vec::new();
        while unconfirmed.len() < MUTATION_ATTEMPTS
            && let Some(index) = weighted(operators.iter().map(|operator| operator.weight), rng)
        {
            let operator = operators.swap_remove(index);
            let Some((site, change)) = self.place(operator, scene, rng) else { continue };
            match self.violate(scene.case, &site.place, operator.name, change) {
                Some(case) if case.mutation.is_some() => return Some(case),
                other => unconfirmed.push(other),
            }
        }
        unconfirmed.into_iter().flatten().next()
    }

    fn place<'s>(&self, operator: &Operator, scene: &'s Scene<'s>, rng: &mut Pcg) -> Option<(&'s Site<'s>, Change)> {
        let coercible = self.values.run.settings.mutation.coercible_values && chance(0.25, rng);
        let form = Form { coercible, is_first: false };
        let sites = rotation(scene.sites.len(), rng).map(|index| &scene.sites[index]);
        sites.into_iter().find_map(|site| Some((site, (operator.change)(site, scene, form, rng)?)))
    }

    /// Makes the change, and expects a refusal only if it alone makes the request invalid.
    fn violate(&self, base: &TestCase, place: &Place, operator: &str, change: Change) -> Option<TestCase> {
        let mut case = successor(base, Intent::Pushing);
        change.edit.apply(&self.values.run.api, &mut case, place, "mutation")?;
        if self.breaks_the_document(&case, place) && !self.breaks_the_document(base, place) {
            case.intent = Intent::RefusalExpected;
            case.mutation = Some(Box::new(Mutation {
                of: base.id,
                operator: operator.into(),
                place: place.clone(),
                description: [&place.dotted(), " ", &change.description].concat(),
                coercible: change.coercible,
            }));
        }
        Some(case)
    }

    fn breaks_the_document(&self, case: &TestCase, place: &Place) -> bool {
        restest_wire::breaks_the_document(&self.values.run.api, case, place)
    }

    /// `base` with one or two awkward values, in fields that it has or could have.
    pub fn push(&self, base: &TestCase, rng: &mut Pcg) -> Option<TestCase> {
        let scene = Scene::of(&self.values, base);
        if chance(SWEEP_SHARE, rng)
            && let Some(case) = self.sweep(&scene, rng)
        {
            return Some(case);
        }
        let once = match chance(0.25, rng).then(|| grow(&scene, rng)).flatten() {
            Some((grown, added)) => push_once(&Scene::of(&self.values, &grown), Some(&added), rng),
            None => push_once(&scene, None, rng),
        }?;
        let goes_on = once.body.as_ref().is_none_or(|body| body.sent_as.is_none()) && chance(0.2, rng);
        let twice = goes_on.then(|| push_once(&Scene::of(&self.values, &once), None, rng)).flatten();
        Some(twice.unwrap_or(once))
    }

    fn sweep(&self, scene: &Scene<'_>, rng: &mut Pcg) -> Option<TestCase> {
        let (site, edit) = self.sweeps.get(scene.case.operation.index())?.next(scene, rng)?;
        edited(scene, site, edit, "fuzzing")
    }

    /// The number of steps in the operation's boundary walk.
    pub fn walk_length(&self, operation: OperationId) -> usize {
        self.walk_of(operation).map_or(0, Walk::len)
    }

    /// `accepted` changed as that step of its operation's walk says. None where the step cannot be taken from it.
    pub fn walk(&self, accepted: &TestCase, step: usize, rng: &mut Pcg) -> Option<TestCase> {
        self.walk_of(accepted.operation)?.take(self, accepted, step, rng)
    }

    fn walk_of(&self, operation: OperationId) -> Option<&Walk> {
        let run = &self.values.run;
        let walk = self.walks.get(operation.index()).filter(|_| run.settings.mutation.boundary_walk)?;
        Some(walk.get_or_init(|| Walk::plan(self, run.api.operation(operation))))
    }

    /// None if it is switched off.
    fn operator(&self, name: &str) -> Option<&'static Operator> {
        self.operators.iter().copied().find(|known| known.name == name)
    }
}

/// Adds an optional list or object, so that its insides can be changed too.
fn grow(scene: &Scene<'_>, rng: &mut Pcg) -> Option<(TestCase, Place)> {
    let absent: Vec<_> = scene.sites.iter().filter(|site| site.value.is_none() && site.is_composite()).collect();
    let site = pick(&absent, rng)?;
    let value = scene.invent(&site.slot(), rng)?;
    Some((edited(scene, site, Edit::Put(value), "random")?, site.place.clone()))
}

fn push_once(scene: &Scene<'_>, within: Option<&Place>, rng: &mut Pcg) -> Option<TestCase> {
    let weight = |site: &Site<'_>| match within {
        Some(place) if !place.holds(&site.place) => 0,
        _ => awkward::promise(site),
    };
    (0..PUSH_ATTEMPTS).find_map(|_| {
        let site = &scene.sites[weighted(scene.sites.iter().map(weight), rng)?];
        edited(scene, site, awkward::edit(site, scene, rng)?, "fuzzing")
    })
}

fn edited(scene: &Scene<'_>, site: &Site<'_>, edit: Edit, source: &'static str) -> Option<TestCase> {
    let mut case = successor(scene.case, Intent::Pushing);
    edit.apply(&scene.run.api, &mut case, &site.place, source)?;
    Some(case)
}

fn successor(base: &TestCase, intent: Intent) -> TestCase {
    TestCase { intent, mutation: None, ..base.again(Purpose::Explore) }
}
