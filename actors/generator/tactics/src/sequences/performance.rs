//! One run through a script, and a second from the start if the judge suspects something.

use std::sync::Arc;

use restest_case::{Identity, Intent, Interaction, Purpose, Step, TestCase};
use restest_messages::{Lesson, Note, Reproduction, Standing};
use restest_openapi::OperationId;
use restest_run::Pcg;
use restest_values::Values;

use super::addresses;
use super::bodies::Bodies;
use super::script::{Action, Move, Script, Yield};
use crate::job::{Desk, Job};

const MOST_FALSE_STARTS: u8 = 3;

pub(super) struct Performance {
    script: Arc<Script>,
    values: Arc<Values>,
    round: u32,
    fills_bodies: bool,
    purpose: Purpose,
    position: usize,
    earlier: Vec<Arc<Interaction>>,
    has_suspicion: bool,
    false_starts: u8,
    shown: Yield,
}

impl Performance {
    pub fn new(script: Arc<Script>, values: Arc<Values>, round: u32) -> Self {
        Self {
            script,
            values,
            round,
            // Optional fields give the checks more to compare, and the API more to refuse.
            fills_bodies: round % 4 != 3,
            purpose: Purpose::Explore,
            position: 0,
            earlier: Vec::new(),
            has_suspicion: false,
            false_starts: 0,
            shown: Yield::Nothing,
        }
    }

    fn next_step(&mut self, desk: &mut dyn Desk, rng: &mut Pcg) -> Option<TestCase> {
        loop {
            let step = *self.script.moves.get(self.position)?;
            if step.expectation.is_some() && self.script.creates && desk.was_disturbed(self.earlier.first()?) {
                self.shown = Yield::Nothing;
                return None;
            }
            match (self.request(step.action, desk, rng), step.action) {
                (Some(case), _) => return Some(self.as_step(case, step, desk)),
                (None, Action::ReadByOtherKey(..)) => self.position += 1,
                (None, _) => return None,
            }
        }
    }

    fn request(&self, action: Action, desk: &mut dyn Desk, rng: &mut Pcg) -> Option<TestCase> {
        let run = Arc::clone(desk.run());
        let bodies = Bodies { run: &run, values: &self.values, round: self.round as usize };
        let filled = |case, rng: &mut Pcg| if self.fills_bodies { bodies.filled(case, rng) } else { case };
        let creation = self.earlier.first();
        let mut aimed = |operation: OperationId, rng: &mut Pcg| desk.aimed_at(operation, creation?, rng);
        match action {
            Action::Aim(operation) => Some(filled(aimed(operation, rng)?, rng)),
            Action::Repeat(step) => Some(self.earlier.get(step)?.case.again(self.purpose)),
            Action::ReadBack(read) => aimed(read, rng)
                .filter(|read| creation.is_some_and(|creation| addresses::is_sure(&run, read, creation))),
            Action::ReadByOtherKey(read, rank) => addresses::by_other_key(&run, aimed(read, rng)?, creation?, rank),
            Action::Follow(read) => addresses::at_location(&run, aimed(read, rng)?, creation?),
            Action::Change(write) => bodies.changed(aimed(write, rng)?, rng),
            Action::Spoil(write) => bodies.spoiled(aimed(write, rng)?, rng),
            Action::Patch(write) => bodies.least_patch(aimed(write, rng)?, rng),
            Action::Send(operation) => Some(filled(desk.best_guess(operation, rng)?, rng)),
        }
    }

    fn shown_after(&self, step: &Move, goes_on: bool, lesson: &Lesson) -> Yield {
        let mut own = lesson.sightings.iter().filter(|sighting| Some(sighting.kind.check) == self.script.check);
        match (step.expectation, own.next().map(|sighting| sighting.standing)) {
            (_, Some(Standing::New | Standing::Known)) => Yield::All,
            (_, Some(Standing::Suspected)) => Yield::Nothing,
            (Some(_), None) if self.script.creates => Yield::Some,
            _ if !goes_on && (self.position == 0 || lesson.interaction.status() == Some(404)) => Yield::Nothing,
            _ if self.has_suspicion => self.shown,
            _ => Yield::Much,
        }
    }

    fn as_step(&self, mut case: TestCase, step: Move, desk: &dyn Desk) -> TestCase {
        if matches!(step.identity, Identity::Nobody | Identity::WrongKey) {
            addresses::remove_keys(&desk.run().api, &mut case);
        }
        // Whatever is not plainly acceptable says nothing about which values the operation takes.
        let is_plain =
            step.identity == Identity::default() && matches!(step.action, Action::Send(_)) && self.position == 0;
        case.intent = if is_plain { case.intent } else { Intent::Unknown };
        case.identity = step.identity;
        case.purpose = self.purpose;
        case.step = Some(Box::new(Step {
            shape: self.script.shape.to_owned(),
            number: u32::try_from(self.earlier.len() + 1).unwrap_or(u32::MAX),
            description: step.description.to_owned(),
            earlier: self.earlier.clone(),
            expectation: step.expectation,
        }));
        case
    }
}

impl Job for Performance {
    fn next(&mut self, desk: &mut dyn Desk, rng: &mut Pcg) -> Option<TestCase> {
        if let Some(case) = self.next_step(desk, rng) {
            return Some(case);
        }
        if !self.has_suspicion || self.purpose == Purpose::Confirm {
            return None;
        }
        self.purpose = Purpose::Confirm;
        self.position = 0;
        self.false_starts = 0;
        self.earlier.clear();
        self.next_step(desk, rng)
    }

    fn learn(&mut self, lesson: &Lesson, desk: &mut dyn Desk) {
        let Some(step) = self.script.moves.get(self.position) else { return };
        if self.purpose == Purpose::Confirm && step.expectation.is_some() {
            note_confirmed(lesson, desk);
        }
        let goes_on = step.goes_on_after.is_given_by(&lesson.interaction);
        if !goes_on && self.position == 0 && self.false_starts < MOST_FALSE_STARTS {
            self.false_starts += 1;
            // The added fields may be what was refused.
            self.fills_bodies &= self.false_starts == 1 || !matches!(lesson.interaction.status(), Some(400 | 422));
            return;
        }
        let is_suspected = lesson.sightings.iter().any(|sighting| sighting.standing == Standing::Suspected);
        // A step after the suspicious one is there to rule out an innocent explanation.
        self.has_suspicion = is_suspected || (self.has_suspicion && (goes_on || step.expectation.is_some()));
        self.shown = self.shown_after(step, goes_on, lesson);
        self.position = if goes_on { self.position + 1 } else { self.script.moves.len() };
        self.earlier.push(Arc::clone(&lesson.interaction));
    }

    fn end(&mut self, _desk: &mut dyn Desk) {
        self.script.record(self.shown);
    }
}

/// The second performance is the confirmation.
fn note_confirmed(lesson: &Lesson, desk: &mut dyn Desk) {
    for sighting in lesson.sightings.iter().filter(|sighting| sighting.standing == Standing::New) {
        let smallest = Some(Arc::clone(&lesson.interaction));
        desk.note(Note::Reproduction(Reproduction {
            problem: sighting.problem,
            reproduced: true,
            needs_other_state: false,
            smallest,
            trigger: None,
        }));
    }
}
