//! Confirming a problem, and reducing its request while the same problem is sighted.

mod ancestry;
mod attempt;
mod reduction;

use std::sync::Arc;
use std::time::Duration;

use restest_messages::{
    Interaction, Lesson, Note, Pcg, ProblemId, Purpose, Reproduction, Run, Sighting, Standing, TestCase,
};

use self::attempt::{Attempt, Way};
use self::reduction::Reduction;
use crate::job::{Desk, Job};

const MOST_REQUESTS: usize = 120;
/// A slow problem's requests may be on the wire for one part in this many of the budget.
const PARTS_OF_THE_BUDGET: u32 = 4;

/// The job that follows a new or suspected sighting, if any does.
pub(crate) fn follow_up(run: &Run, interaction: &Arc<Interaction>, sighting: Sighting) -> Option<Box<dyn Job>> {
    // Only the whole sequence can show what a step expects, and its own job repeats that.
    let is_judged_as_a_step = interaction.case.step.as_ref().is_some_and(|step| step.expectation.is_some());
    let is_wanted = match sighting.standing {
        Standing::Suspected => true,
        Standing::New => run.settings.report.shrink,
        Standing::Known => false,
    };
    if is_judged_as_a_step || !is_wanted {
        return None;
    }
    Some(Box::new(Shrinking {
        problem: sighting.problem,
        only_confirms: sighting.standing == Standing::Suspected,
        smallest: Arc::clone(interaction),
        stage: Stage::Confirming { ways: Way::all_for(run, &interaction.case), had_its_thing: false },
        attempt: None,
        requests: 0,
        time_left: run.budget / PARTS_OF_THE_BUDGET,
    }))
}

struct Shrinking {
    problem: ProblemId,
    /// The confirmation makes the problem new, and another job then shrinks it.
    only_confirms: bool,
    smallest: Arc<Interaction>,
    stage: Stage,
    attempt: Option<Attempt>,
    requests: usize,
    time_left: Duration,
}

enum Stage {
    /// The ways that are still to be tried, the present one first.
    Confirming {
        ways: Vec<Way>,
        /// Some try got to the thing. If none did, nothing is known.
        had_its_thing: bool,
    },
    Reducing {
        way: Way,
        reduction: Box<Reduction>,
    },
}

impl Shrinking {
    fn next_attempt(&mut self, run: &Run, rng: &mut Pcg) -> Option<Attempt> {
        if self.requests >= MOST_REQUESTS || (self.requests > 0 && self.time_left.is_zero()) {
            return None;
        }
        let case = &*self.smallest.case;
        match &mut self.stage {
            Stage::Confirming { ways, .. } => {
                Some(Attempt::new(run, ancestry::shortened(run, case), Purpose::Confirm, *ways.first()?))
            }
            Stage::Reducing { .. } if self.only_confirms => None,
            Stage::Reducing { way, reduction } => {
                Some(Attempt::new(run, reduction.candidate(case, rng)?, Purpose::Shrink, *way))
            }
        }
    }

    fn conclude(&mut self, run: &Arc<Run>, lesson: &Lesson) {
        let exchange = &lesson.interaction;
        let is_sighted = lesson.sightings.iter().any(|sighting| sighting.problem == self.problem);
        let lost_its_thing =
            matches!(exchange.status(), Some(404 | 410)) && self.smallest.status() != exchange.status();
        match &mut self.stage {
            Stage::Confirming { ways, had_its_thing } => {
                *had_its_thing |= !lost_its_thing;
                let way = ways.remove(0);
                if is_sighted {
                    self.stage = Stage::Reducing { way, reduction: Box::new(Reduction::new(Arc::clone(run))) };
                }
            }
            Stage::Reducing { reduction, .. } if is_sighted => reduction.held(),
            // The same reduction is tried again, on things of its own.
            Stage::Reducing { way: way @ Way::Renewed, reduction }
                if lost_its_thing && !reduction.has_changed_the_path() && Way::can_rebuild(run, &exchange.case) =>
            {
                *way = Way::Rebuilt;
            }
            Stage::Reducing { reduction, .. } => reduction.went_away(exchange.succeeded()),
        }
        if is_sighted {
            self.smallest = Arc::clone(exchange);
        }
    }
}

impl Job for Shrinking {
    fn next(&mut self, desk: &mut dyn Desk, rng: &mut Pcg) -> Option<TestCase> {
        if self.attempt.is_none() {
            self.attempt = self.next_attempt(desk.run(), rng);
        }
        self.attempt.as_mut()?.next(desk.run(), rng)
    }

    fn learn(&mut self, lesson: &Lesson, desk: &mut dyn Desk) {
        self.requests += 1;
        self.time_left = self.time_left.saturating_sub(lesson.interaction.elapsed);
        if self.attempt.take_if(|attempt| attempt.ends_with(&lesson.interaction)).is_some() {
            self.conclude(desk.run(), lesson);
        }
    }

    fn end(&mut self, desk: &mut dyn Desk) {
        let (reproduced, trigger) = match &self.stage {
            _ if self.only_confirms => return,
            Stage::Confirming { ways, had_its_thing: true } if ways.is_empty() => (false, None),
            Stage::Confirming { .. } => return,
            Stage::Reducing { reduction, .. } => (true, reduction.trigger(&self.smallest.case)),
        };
        let smallest = Arc::clone(&self.smallest);
        desk.note(Note::Reproduction(Reproduction { problem: self.problem, reproduced, smallest, trigger }));
    }
}
