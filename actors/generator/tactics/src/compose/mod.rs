//! Puts an ordinary request together from the plan's sources and from what has been learned.

mod approach;
mod echo;
mod linked;
mod optional;
mod path;
mod pins;
mod remembered;
mod sources;

use std::sync::Arc;

use rand::RngExt;
use restest_case::{BodyValue, Derivation, Origin, ParameterValue, Place, Provenance, TestCase, Text};
use restest_config::Source;
use restest_memory::{DeclaredLinkId, Fingerprint, Known, Memory, Thing, draw};
use restest_openapi::{Location, Operation, Parameter};
use restest_resources::{Facts, ResourceId, Role};
use restest_run::{Pcg, Run};
use restest_schema::SchemaId;
use restest_values::{Built, Slot, Values};
use serde_json::Value;

use crate::gate::{Gate, Refusal};
use crate::profile::{Accepted, Arm, Choice, Profile, SlotId};

pub(crate) use self::approach::{Approach, Style};

/// Room is made at once for two choices at each of this many slots: its presence, and its value.
const USUAL_MOST_SLOTS: usize = 16;

/// Why no request could be made.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Unbuildable {
    #[error(transparent)]
    Value(#[from] restest_values::Unbuildable),
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error("the thing that {0} stands for is not known")]
    NoSuchThing(String),
}

impl Unbuildable {
    pub(crate) fn protects_data(&self) -> bool {
        matches!(self, Self::Refused(refusal) if refusal.protects_data())
    }
}

/// How one request is to be made.
pub(crate) struct Recipe<'a> {
    pub sources: &'a [Source],
    pub style: Style,
    /// An accepted request whose choices are repeated, and the chance of each to be made anew.
    pub model: Option<(Arc<Accepted>, f64)>,
    /// Things that the request should be about, the most recent last.
    pub anchors: &'a [Arc<Thing>],
    /// The path must lead to the first anchor beyond doubt.
    pub exact: bool,
}

/// A request, and the choices that made it.
pub(crate) struct Draft {
    pub case: TestCase,
    /// None once it is no longer as it was composed.
    pub choices: Option<Choices>,
}

impl From<TestCase> for Draft {
    fn from(case: TestCase) -> Self {
        Self { case, choices: None }
    }
}

/// What an answer's credit or blame is shared among.
#[derive(Default)]
pub(crate) struct Choices {
    pub choices: Vec<Choice>,
    pub media_type: Option<usize>,
    pub link: Option<DeclaredLinkId>,
}

/// Where a supplied value came from.
pub(crate) struct Mark {
    origin: Origin,
    from: Option<Provenance>,
    is_fresh: bool,
}

impl Mark {
    fn of(origin: Origin) -> Self {
        Self { origin, from: None, is_fresh: false }
    }

    fn remembered(known: Known) -> (Value, Self) {
        let origin = known.from.as_ref().map_or(Origin::RANDOM, |from| Origin::Derived(from.case.id));
        (known.value, Self { origin, from: known.from, is_fresh: false })
    }
}

/// The parts of the generator that a request is made from.
pub(crate) struct Materials<'a> {
    pub run: &'a Run,
    pub values: &'a Values,
    pub memory: &'a mut Memory,
    pub gate: &'a Gate,
    pub profile: &'a mut Profile,
    pub operation: &'a Operation,
    pub facts: &'a Facts,
}

pub(crate) struct Composer<'a> {
    with: Materials<'a>,
    recipe: &'a Recipe<'a>,
    /// The dictionaries' entries for this operation: their name, the place, and the values.
    entries: Vec<(&'a str, &'a str, &'a [Value])>,
    case: TestCase,
    made: Choices,
    /// Of the parameter or body that is being built.
    location: Location,
    root_examples: &'a [Value],
    address: Vec<(ResourceId, Known)>,
    /// The things that values were taken from so far; later values prefer them.
    companions: Vec<Arc<Thing>>,
    /// The remembered values so far, those of the path aside.
    used: Vec<Fingerprint>,
    /// Room that one value after another uses.
    offers: Vec<sources::Offer<'a>>,
    /// The optional slots decided so far, as `Pairs` reads them.
    present: u64,
    absent: u64,
    /// `generation.freshWhereMade` applies: nothing but identifiers is borrowed.
    afresh: bool,
    has_a_fresh_value: bool,
}

impl<'a> Composer<'a> {
    pub fn new(with: Materials<'a>, recipe: &'a Recipe<'a>) -> Self {
        let expected_choices = with.profile.slots().len().min(USUAL_MOST_SLOTS) * 2;
        let case = TestCase { operation: with.operation.id, ..TestCase::default() };
        Self {
            entries: with.run.dictionaries.for_operation(with.operation).collect(),
            with,
            recipe,
            case,
            made: Choices { choices: Vec::with_capacity(expected_choices), media_type: None, link: None },
            location: Location::Path,
            root_examples: &[],
            address: Vec::new(),
            companions: Vec::new(),
            used: Vec::new(),
            offers: Vec::new(),
            present: 0,
            absent: 0,
            afresh: false,
            has_a_fresh_value: false,
        }
    }

    pub fn compose(mut self, rng: &mut Pcg) -> Result<Draft, Unbuildable> {
        let generation = &self.with.run.settings.generation;
        self.afresh = generation.fresh_where_made
            && self.with.facts.role == Role::Create
            && self.with.profile.sent > 0
            && rng.random_bool(generation.fresh_where_made_chance);
        self.fill_path(rng)?;
        let chosen = self.chosen_parameters(rng);
        self.case.parameters.reserve_exact(chosen.len());
        for parameter in chosen {
            match self.build_parameter(parameter, rng) {
                Ok(built) => self.add_parameter(parameter, built),
                Err(error) if parameter.required => return Err(error),
                Err(_) => {}
            }
        }
        self.fill_body(rng)?;
        self.follow_a_link(rng);
        Ok(Draft { case: self.case, choices: Some(self.made) })
    }

    fn root(&self, name: &'a str, schema: SchemaId, required: bool) -> Slot<'a> {
        let shape = self.with.run.api.schemas.shape(schema);
        Slot { path: name, name, schema, shape, description: shape.description.as_deref(), required, depth: 0 }
    }

    /// Also makes it the parameter that is being built.
    fn enter(&mut self, parameter: &'a Parameter) -> Slot<'a> {
        (self.location, self.root_examples) = (parameter.location, &parameter.examples);
        let slot = self.root(&parameter.name, parameter.schema, parameter.required);
        Slot { description: parameter.description.as_deref().or(slot.description), ..slot }
    }

    fn build_parameter(&mut self, parameter: &'a Parameter, rng: &mut Pcg) -> Result<Built<Mark>, Unbuildable> {
        let (slot, values) = (self.enter(parameter), self.with.values);
        Ok(values.build(&slot, self, rng)?)
    }

    fn add_parameter(&mut self, parameter: &Parameter, built: Built<Mark>) {
        let origin = self.record_marks(parameter.location, &parameter.name, built.marks);
        let (name, location) = (parameter.name.as_str().into(), parameter.location);
        self.case.parameters.push(ParameterValue { name, location, value: built.value, origin });
    }

    fn fill_body(&mut self, rng: &mut Pcg) -> Result<(), Unbuildable> {
        let Some(body) = &self.with.operation.body else { return Ok(()) };
        let index = self.choose_media_type(body.contents.len(), rng);
        let Some(content) = body.contents.get(index) else { return Ok(()) };
        (self.location, self.root_examples) = (Location::Body, &content.examples);
        let (slot, values) =
            (self.root("body", content.schema.unwrap_or(SchemaId::ANY), body.required), self.with.values);
        if !body.required && !self.wants_a_body(&slot, rng) {
            return Ok(());
        }
        match values.build(&slot, self, rng) {
            Ok(built) => {
                let origin = self.record_marks(Location::Body, "", built.marks);
                self.case.body = Some(BodyValue::new(&content.media_type, built.value, origin));
                self.made.media_type = Some(index);
                Ok(())
            }
            Err(error) if body.required => Err(error.into()),
            Err(_) => Ok(()),
        }
    }

    fn choose_media_type(&mut self, count: usize, rng: &mut Pcg) -> usize {
        let learns = self.learns();
        let tallies = &mut self.with.profile.media_types;
        tallies.resize(count, Default::default());
        let others = if self.with.profile.sent == 0 { 0.0 } else { 0.05 };
        let weights = tallies.iter().enumerate().map(|(index, tally)| {
            let prior = if index == 0 || (learns && tally.accepted > 0.0) { 1.0 } else { others };
            if learns { prior * tally.odds().powi(2) } else { prior }
        });
        if count > 1 { draw(weights, rng).unwrap_or(0) } else { 0 }
    }

    /// Returns the origin of the whole value.
    fn record_marks(&mut self, location: Location, name: &str, marks: Vec<(Text, Mark)>) -> Origin {
        let mut origin = Origin::RANDOM;
        // Thousands of cases are remembered, so their lists get no spare room.
        self.case.derivations.reserve_exact(marks.iter().filter(|(_, mark)| mark.from.is_some()).count());
        self.case.fresh.reserve_exact(marks.iter().filter(|(_, mark)| mark.is_fresh).count());
        for (pointer, mark) in marks {
            if pointer.is_empty() {
                origin = mark.origin;
            }
            let place = || Place { location, name: name.into(), pointer };
            match mark.from {
                Some(from) => self.case.derivations.push(Derivation { place: place(), from }),
                None => self.case.fresh.extend(mark.is_fresh.then(place)),
            }
        }
        origin
    }

    fn learns(&self) -> bool {
        self.with.run.settings.memory.score_candidates
    }

    fn choose(&mut self, slot: SlotId, arm: Arm) {
        self.made.choices.push(Choice { slot, arm, link: None, value: None });
    }

    /// What the model chose here, unless this is one of the choices that are made anew.
    fn modelled(&self, slot: SlotId, is_of_the_sort: impl Fn(Arm) -> bool, rng: &mut Pcg) -> Option<&'a Choice> {
        let (model, chance_of_change) = self.recipe.model.as_ref()?;
        let choice = model.choices_at(slot).find(|choice| is_of_the_sort(choice.arm))?;
        (!rng.random_bool(*chance_of_change)).then_some(choice)
    }

    /// How much results favour an arm: 1 when untried.
    fn merit(&self, slot: SlotId, arm: Arm) -> f32 {
        if self.learns() { (2.0 * self.with.profile.slot(slot).tally(arm).odds()).powi(2) } else { 1.0 }
    }
}
