//! One problem's way through the stages. The cheap ones have the lower ranks, so that a short run gets as far as it can
//! with every problem.

use std::sync::Arc;

use restest_case::{Place, TestCase, Trigger, TriggerClass};
use restest_messages::{Harm, Note, Reproduction, Sighting, Standing};

use super::reduction::Reduction;
use super::subject::{Care, Outcome, Spent, Subject};
use super::{grade, trigger};
use crate::jobs::{Class, Context, Job};
use crate::trace::{Trace, Way};

const INVALID_DATA: u16 = 206;
/// Tries of steps that need luck.
const TRIES_OF_A_RACE: u32 = 24;
/// A replay that misses it this many times as often as the run needed has less than one chance in 1,000 to be wrong.
const MISSES_FOR_A_FIX: u32 = 14;

#[derive(Clone, Copy)]
pub(super) enum Stage {
    Confirming,
    ReducingTheLast,
    Rebuilding,
    ReducingAll,
}

/// Mismatches with the document come in hundreds where that is stale, so they wait behind the other kinds.
pub(super) fn rank_of(sighting: &Sighting, stage: Stage) -> usize {
    let is_invalid_data = sighting.kind.code == INVALID_DATA;
    match (stage, is_invalid_data || sighting.kind.harm == Harm::StaleDocument) {
        // This decides whether it is reported at all, or as what.
        _ if sighting.standing == Standing::Suspected || sighting.is_unexplained => 0,
        (Stage::Confirming, false) => 1,
        (Stage::ReducingTheLast, false) => 2,
        (Stage::Rebuilding, false) if sighting.standing == Standing::New => 3,
        (Stage::Confirming, true) if is_invalid_data => 3,
        (Stage::Confirming, true) => 4,
        (_, false) => 5,
        (Stage::ReducingTheLast | Stage::Rebuilding, true) => 6,
        (Stage::ReducingAll, true) => 7,
    }
}

/// For a known problem, it seeks better steps than the report has, and says nothing unless it finds them.
pub(crate) struct FollowUp {
    pub(super) sighting: Sighting,
    pub(super) status: Option<u16>,
    pub(super) may_be_of_load: bool,
    pub(super) trace: Trace,
    /// Other requests that had gone to its things.
    pub(super) writes: Vec<Arc<TestCase>>,
    /// Counts the follow-ups of its family that are under way.
    pub(super) ticket: Arc<()>,
}

impl Job for FollowUp {
    const CLASS: Class = Class::FollowUp;

    async fn run(self, context: Context) {
        let subject = Subject::new(context, self.sighting, self.status, self.trace);
        let mut stages = Stages {
            subject,
            reduction: Reduction::default(),
            writes: self.writes,
            may_be_of_load: self.may_be_of_load,
            place: None,
            trigger: None,
            tries: None,
        };
        let _ = stages.go_through().await;
        let is_whole = stages.tries.is_some() && !stages.subject.trace.borrows(&stages.subject.run);
        if !is_whole && stages.subject.sighting.standing != Standing::Suspected && !stages.subject.is_by_family {
            let problem = stages.subject.sighting.problem;
            stages.subject.context.with(|knowledge, _| knowledge.suspicions.seek_better_steps(problem));
        }
        drop(self.ticket);
    }
}

struct Stages {
    subject: Subject,
    reduction: Reduction,
    writes: Vec<Arc<TestCase>>,
    may_be_of_load: bool,
    place: Option<Place>,
    trigger: Option<Trigger>,
    /// Set once the steps have shown it on things of their own.
    tries: Option<u32>,
}

impl Stages {
    async fn go_through(&mut self) -> Result<(), Spent> {
        let Sighting { standing, is_unexplained, .. } = self.subject.sighting;
        if self.subject.trace.is_judged_as_a_whole() {
            // Its sequence has confirmed it on fresh things.
            let Subject { trace, run, .. } = &self.subject;
            self.tries = (standing == Standing::New && !trace.is_a_race() && !trace.borrows(run)).then_some(1);
        } else if !self.explain().await? {
            return Ok(());
        }
        if self.tries.is_none() && !self.rebuild().await? {
            self.label().await?;
            if standing == Standing::New || is_unexplained {
                self.publish(true, true);
            }
            return Ok(());
        }
        if self.subject.is_by_family || (self.subject.is_a_crash() && self.trigger.is_none()) {
            // The steps that a crash needs are its trigger, so the needless ones go first.
            self.reduction.cut(&mut self.subject, true).await?;
            self.trigger = Some(trigger::of_the_steps(&self.subject));
            self.label().await?;
        }
        self.reduce_all().await
    }

    /// Confirms it, reduces its last request, and finds a crash's trigger. False if that is all that can be done.
    async fn explain(&mut self) -> Result<bool, Spent> {
        let Sighting { standing, is_unexplained, .. } = self.subject.sighting;
        if standing == Standing::Known && !is_unexplained {
            return Ok(true);
        }
        self.enter(Stage::Confirming);
        if standing == Standing::New && self.may_be_of_load && grade::is_of_load(&mut self.subject).await? {
            self.publish(false, false);
            return Ok(false);
        }
        let came_back = self.confirm().await?;
        // The confirmation makes a suspected problem new, and another job then goes on with it.
        if standing == Standing::Suspected {
            return Ok(false);
        }
        if came_back != Some(true) {
            // It may be a trigger that has been found meanwhile.
            let is_explained = self.subject.sightings.iter().any(|it| it.family == self.subject.sighting.family);
            if came_back.is_some() && !is_explained && self.rebuild().await? {
                return Ok(true);
            }
            if came_back.is_some() && !is_explained {
                self.publish(false, false);
            }
            return Ok(false);
        }
        if let Some(write) = self.subject.smallest.clone().filter(|_| self.subject.sighting.kind.code == INVALID_DATA) {
            grade::read_back(&self.subject, &write).await;
        }
        // A lone request has no steps to rebuild. Only a server error may still have been luck.
        let Subject { trace, run, way, status, .. } = &self.subject;
        let is_whole = trace.earlier.is_empty() && *way == Way::Renewed && !trace.borrows(run);
        self.tries = (is_whole && status.is_none_or(|status| status < 500)).then_some(1);
        self.publish(true, false);
        self.enter(Stage::ReducingTheLast);
        self.reduction.cut(&mut self.subject, false).await?;
        if self.subject.is_a_crash() {
            (self.trigger, self.place) = trigger::find(&mut self.subject, &self.reduction.blamed).await?.unzip();
            if self.trigger.is_some() {
                self.label().await?;
            }
        }
        if !self.subject.is_by_family {
            self.publish(true, false);
            self.reduction.make_plain(&mut self.subject, false).await?;
            let last = &self.subject.trace.last;
            let mutated = last.mutation.as_ref().map(|mutation| &mutation.place);
            self.place = self
                .place
                .take()
                .or(mutated.or(self.reduction.blamed.last()).filter(|_| !self.subject.is_a_crash()).cloned());
            self.publish(true, false);
        }
        Ok(true)
    }

    /// Whether it comes back. None if no attempt got to its thing.
    async fn confirm(&mut self) -> Result<Option<bool>, Spent> {
        let (trace, mut came_back) = (self.subject.trace.clone(), None);
        let rebuilt = (!trace.earlier.is_empty()).then_some(Way::Rebuilt);
        // What an earlier request left on a connection cannot explain a success, so that needs no new one.
        let is_a_reported_success =
            self.subject.sighting.standing == Standing::New && matches!(self.subject.status, Some(200..=299));
        let care = match self.subject.status {
            None if self.subject.sighting.kind.code == 312 => Care::Alone,
            _ if is_a_reported_success => Care::Quick,
            _ => Care::Thorough,
        };
        for way in [Way::Renewed].into_iter().chain(rebuilt).chain([Way::Unchanged]) {
            match self.subject.attempt(&trace, way, care).await? {
                Outcome::Shown(exchange) => {
                    (self.subject.way, self.subject.smallest) = (way, Some(exchange));
                    return Ok(Some(true));
                }
                Outcome::Lost | Outcome::Unknown => {}
                _ => came_back = Some(false),
            }
        }
        Ok(came_back)
    }

    /// Sends the last step once more with its trigger named, which makes it a problem of its own.
    async fn label(&mut self) -> Result<(), Spent> {
        if !self.subject.is_by_family {
            return Ok(());
        }
        let trigger = self.trigger.get_or_insert(Trigger::of_no_value(TriggerClass::Unknown)).clone();
        let mut trace = self.subject.trace.clone();
        trace.last.trigger = Some(Box::new(trigger));
        for _ in 0..if trace.is_a_race() { TRIES_OF_A_RACE } else { 2 } {
            self.subject.attempt(&trace, self.subject.way, Care::Thorough).await?;
            let family = self.subject.sighting.family;
            let Some(named) = self.subject.sightings.iter().find(|it| it.family == family).copied() else { continue };
            // Another follow-up has found the same trigger.
            if named.standing == Standing::Known {
                return Err(Spent);
            }
            (self.subject.sighting, self.subject.is_by_family, self.subject.trace) = (named, false, trace);
            self.subject.smallest = None;
            return Ok(());
        }
        Err(Spent)
    }

    /// Seeks steps that show it on things of their own. The shortest come first, and last those that add what other
    /// requests of the run may have done.
    async fn rebuild(&mut self) -> Result<bool, Spent> {
        self.enter(Stage::Rebuilding);
        let (run, trace) = (Arc::clone(&self.subject.run), self.subject.trace.clone());
        let standing_in = self.subject.context.with(|knowledge, _| knowledge.stand_ins.put_into(&run, &trace));
        let race = trace.together().filter(|_| self.subject.is_a_crash());
        let others = [trace.twice(&run), trace.after(&run, &self.writes), race];
        for candidate in standing_in.into_iter().chain([trace]).chain(others.into_iter().flatten()) {
            if self.verify(candidate).await? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Takes `candidate` if it shows the problem from nothing, and learns how much luck that needs.
    async fn verify(&mut self, candidate: Trace) -> Result<bool, Spent> {
        let has_no_trigger = self.subject.is_a_crash() && self.trigger.as_ref().is_none_or(|it| it.place.is_empty());
        let (needed, most) = match candidate.is_a_race() {
            true => (2, if candidate.is_judged_as_a_whole() { TRIES_OF_A_RACE } else { 6 }),
            false if has_no_trigger => (3, 5),
            false => (1, 1),
        };
        // The run's own load may be what brings such a crash about.
        let care = if has_no_trigger && self.has_worked() { Care::Alone } else { Care::Thorough };
        let (mut shown, mut tried, mut latest) = (0, 0, None);
        while shown < needed && tried < most && (shown > 0 || tried < most / 2 || most == 1) {
            tried += 1;
            if let Outcome::Shown(exchange) = self.subject.attempt(&candidate, Way::Rebuilt, care).await?
                && !self.subject.has_doubt
            {
                (shown, latest) = (shown + 1, Some(exchange));
            }
        }
        if shown < needed.min(2) {
            return Ok(false);
        }
        let is_lucky = shown < tried || candidate.is_a_race();
        self.tries = Some(if is_lucky { (MISSES_FOR_A_FIX * tried).div_ceil(shown) } else { 1 });
        (self.subject.trace, self.subject.way, self.subject.smallest) = (candidate, Way::Rebuilt, latest);
        self.publish(true, false);
        Ok(true)
    }

    /// What is reported of this stage has been verified, so that a run which ends meanwhile leaves steps that work.
    async fn reduce_all(&mut self) -> Result<(), Spent> {
        self.enter(Stage::ReducingAll);
        if self.tries == Some(1) {
            self.reduction.cut(&mut self.subject, true).await?;
            self.reduction.detach(&mut self.subject).await?;
            self.reduction.cut(&mut self.subject, true).await?;
            self.reduction.make_plain(&mut self.subject, true).await?;
            if let Some(place) = self.place.clone().filter(|_| self.subject.is_a_crash()) {
                self.reduction.cut_required(&mut self.subject, &place).await?;
            }
            let must_wait = self.subject.smallest.is_some() && self.subject.trace.is_patient();
            if must_wait && !self.verify(self.subject.trace.clone()).await? {
                self.subject.smallest = None;
            }
        }
        self.publish(true, false);
        Ok(())
    }

    fn has_worked(&self) -> bool {
        self.subject.context.with(|knowledge, _| knowledge.profiles[self.subject.trace.last.operation].has_worked)
    }

    fn enter(&mut self, stage: Stage) {
        self.subject.rank = rank_of(&self.subject.sighting, stage);
    }

    fn publish(&mut self, reproduced: bool, is_not_rebuilt: bool) {
        let Subject { context, sighting, trace, is_by_family, .. } = &self.subject;
        if (*is_by_family && reproduced) || (sighting.standing == Standing::Known && self.tries.is_none()) {
            return;
        }
        let set_off_by = self.trigger.clone().filter(|trigger| trigger.class != TriggerClass::Unknown);
        // A thing that no request of the run has written to is as a fresh server would have it.
        let is_untouched = !context.run.resources.facts(trace.last.operation).variables.is_empty()
            && !restest_values::guesses_its_path(&trace.last)
            && context.with(|knowledge, _| knowledge.history.before(&trace.last).is_empty());
        let has_a_cause = set_off_by.is_some() || self.place.is_some() || is_untouched || trace.is_judged_as_a_whole();
        let is_unexplained =
            self.subject.is_a_crash() && self.trigger.as_ref().is_some_and(|it| it.class == TriggerClass::Unknown);
        let needs_other_state = is_not_rebuilt
            || context.with(|knowledge, _| {
                knowledge.suspicions.began_later(&context.run, sighting, trace, has_a_cause, is_unexplained)
            });
        let (problem, trigger, tries) = (sighting.problem, self.place.clone(), self.tries);
        let smallest = self.subject.smallest.take();
        let reproduction = Reproduction {
            problem,
            reproduced,
            needs_other_state: reproduced && needs_other_state,
            smallest,
            trigger,
            set_off_by,
            tries,
        };
        self.subject.context.with(|knowledge, _| knowledge.notes.push(Note::Reproduction(reproduction)));
    }
}
