//! Sends a trace again. Confirming, shrinking and `replay` differ only in the courier that carries the requests.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use restest_case::{CaseId, Derivation, Interaction, Place, Purpose, TestCase};
use restest_messages::{Lesson, ProblemId, Sighting};
use restest_openapi::Location;
use restest_resources::Class;
use restest_run::{Pcg, Run};
use restest_values::{Part, Resending, only_found, parts_of, remove, rewrite};

use super::ancestry;
use super::steps::Trace;
use crate::gate::Refusal;

/// Takes requests through the gate to the API, and brings back what the judge saw.
pub trait Courier {
    /// Sends them at the same moment, and with `alone` beside no other request. The lessons are in their order.
    fn send(&self, cases: Vec<TestCase>, alone: bool) -> impl Future<Output = Result<Vec<Lesson>, Unsent>>;

    fn wait(&self, pause: Duration) -> impl Future<Output = ()>;
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum Unsent {
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error("another request of the run may have changed its things")]
    Disturbed,
    #[error("its operation takes no request now")]
    Declined,
    #[error("{0}")]
    Failed(String),
}

/// Why an attempt did not get to its last step.
#[derive(Debug, thiserror::Error)]
pub enum Stop {
    #[error("{0} was not sent: {1}")]
    Unsent(String, Unsent),
    #[error("its step {} {}", .0, .1.in_words())]
    StepFailed(String, Arc<Interaction>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Way {
    /// The last request alone, with new values where they must be unique.
    Renewed,
    /// Every request, so that the last meets things of its own.
    Rebuilt,
    /// The last request as it was: the problem may lie in a name that is taken.
    Unchanged,
}

#[derive(Clone, Copy)]
pub struct Attempt<'a> {
    pub trace: &'a Trace,
    pub way: Way,
    /// Of the last step.
    pub purpose: Purpose,
    /// With `is_by_family`, the family that any of whose unexplained crashes counts.
    pub problem: ProblemId,
    pub is_by_family: bool,
    /// The steps that are marked so wait for a store that lags.
    pub is_patient: bool,
    /// No other request is on the wire beside the last.
    pub is_alone: bool,
    /// It goes on past an earlier step that fails or may not be sent, without the steps that need that one.
    pub is_lenient: bool,
}

/// An attempt that got to its last step.
pub struct Played {
    /// Of those that left last, one that shows the problem if there is one.
    pub last: Lesson,
    pub is_shown: bool,
    /// Why the last step may not have met what it met when it was recorded.
    pub doubt: Option<String>,
}

/// One attempt under way.
struct Pass<'a> {
    attempt: Attempt<'a>,
    run: &'a Run,
    rng: &'a mut Pcg,
    resending: Resending,
    sequence: Vec<Arc<Interaction>>,
    doubt: Option<String>,
}

impl<'a> Attempt<'a> {
    pub fn new(trace: &'a Trace, way: Way, purpose: Purpose, problem: ProblemId) -> Self {
        Self {
            trace,
            way,
            purpose,
            problem,
            is_by_family: false,
            is_patient: false,
            is_alone: false,
            is_lenient: false,
        }
    }

    pub async fn send(self, run: &Run, courier: &impl Courier, rng: &mut Pcg) -> Result<Played, Stop> {
        let mut pass =
            Pass { attempt: self, run, rng, resending: Resending::default(), sequence: Vec::new(), doubt: None };
        let mut groups = self.trace.groups();
        let last = groups.pop().unwrap_or_default();
        let mut failed = BTreeSet::new();
        for group in groups.iter().filter(|_| self.way == Way::Rebuilt) {
            if group.iter().any(|case| names_a_thing_of(case, &failed)) {
                failed.extend(group.iter().map(|case| case.id));
            } else if let Err(stop) = pass.send_earlier(group, courier).await {
                self.is_lenient.then_some(()).ok_or(stop)?;
                failed.extend(group.iter().map(|case| case.id));
            }
        }
        if let Some(case) = last.iter().find(|case| names_a_thing_of(case, &failed)) {
            return Err(pass.unsent(case, Unsent::Failed("its thing could not be made".to_owned())));
        }
        pass.send_last(&last, courier).await
    }

    fn is_shown_by(&self, lesson: &Lesson) -> bool {
        let is_it = |it: &Sighting| {
            if self.is_by_family { it.family == self.problem && it.is_unexplained } else { it.problem == self.problem }
        };
        lesson.sightings.iter().any(is_it)
    }
}

impl Pass<'_> {
    async fn send_earlier(&mut self, group: &[&TestCase], courier: &impl Courier) -> Result<(), Stop> {
        let cases = self.prepare(group, false, courier).await;
        let mut lessons = self.deliver(cases, false, courier).await?;
        if let ([recorded], [lesson]) = (group, &lessons[..])
            && let Some(mended) = self.mended(recorded, &lesson.interaction)
        {
            lessons = self.deliver(vec![mended], false, courier).await?;
        }
        for (recorded, Lesson { interaction, .. }) in group.iter().zip(lessons) {
            let name = &self.run.api.operation(recorded.operation).name;
            let is_a_write = !interaction.request.method.is_safe();
            if !interaction.succeeded() && is_a_write && self.attempt.trace.takes_values_from(recorded.id) {
                return Err(Stop::StepFailed(name.clone(), interaction));
            }
            // A check knows which of its own steps may be refused.
            let may_be_refused = self.attempt.trace.is_judged_as_a_whole() && recorded.step.is_some();
            if !(interaction.succeeded() || (may_be_refused && interaction.is_refused()) || group.len() > 1) {
                self.doubt.get_or_insert_with(|| format!("its step {name} {}", interaction.in_words()));
            }
            self.sequence.extend(recorded.step.is_some().then(|| Arc::clone(&interaction)));
            self.resending.note(recorded.id, interaction);
        }
        Ok(())
    }

    async fn send_last(mut self, group: &[&TestCase], courier: &impl Courier) -> Result<Played, Stop> {
        // Most tries of a race are lost, and need no wait to tell.
        if self.attempt.is_patient
            && self.attempt.trace.is_a_race()
            && group.iter().all(|it| it.step.as_ref().is_some_and(|it| it.is_patient))
        {
            let attempt = self.attempt;
            self.attempt = Attempt { is_patient: false, purpose: Purpose::Prerequisite, ..attempt };
            let cases = self.prepare(group, true, courier).await;
            self.attempt = attempt;
            if let Some(last) = self
                .deliver(cases, false, courier)
                .await?
                .pop()
                .filter(|it| it.interaction.succeeded() && !attempt.is_shown_by(it))
            {
                return Ok(Played { last, is_shown: false, doubt: self.doubt });
            }
        }
        let (attempt, cases) = (self.attempt, self.prepare(group, true, courier).await);
        let mut lessons = self.deliver(cases, attempt.is_alone && group.len() == 1, courier).await?;
        // An earlier attempt may have taken a name. A step of a sequence may be meant to meet one that is taken.
        if let [lesson] = &lessons[..]
            && !attempt.is_shown_by(lesson)
            && attempt.way != Way::Unchanged
            && attempt.trace.last.step.is_none()
            && let Some(renamed) = self.renamed(&lesson.interaction)
        {
            lessons = self.deliver(vec![renamed], attempt.is_alone, courier).await?;
        }
        let shown = lessons.iter().position(|lesson| attempt.is_shown_by(lesson));
        let last = lessons
            .into_iter()
            .nth(shown.unwrap_or(0))
            .ok_or_else(|| self.unsent(&attempt.trace.last, Unsent::Declined))?;
        Ok(Played { last, is_shown: shown.is_some(), doubt: self.doubt })
    }

    /// The group with the values that hold now, once its time has come.
    async fn prepare(&mut self, group: &[&TestCase], is_last: bool, courier: &impl Courier) -> Vec<TestCase> {
        let mut cases = Vec::new();
        for recorded in group {
            let purpose = if is_last { self.attempt.purpose } else { Purpose::Prerequisite };
            let mut case = TestCase { purpose, ..TestCase::clone(recorded) };
            if let Some(step) = case.step.as_mut().filter(|_| self.attempt.way == Way::Rebuilt) {
                step.earlier.clone_from(&self.sequence);
                step.number = u32::try_from(self.sequence.len() + cases.len() + 1).unwrap_or(u32::MAX);
                step.expectation.take_if(|_| !is_last);
            }
            if self.attempt.way != Way::Unchanged {
                self.update(recorded, &mut case, is_last);
            }
            cases.push(case);
        }
        let patient = cases.iter().find(|case| case.step.as_ref().is_some_and(|step| step.is_patient));
        if let Some(case) = patient.filter(|_| self.attempt.is_patient) {
            // Some caches answer from their old copy once more, however old that is.
            if self.run.api.operation(case.operation).method.is_safe() {
                let _ = courier.send(vec![case.again(Purpose::Prerequisite)], false).await;
            }
            courier.wait(self.run.settings.checks.patience).await;
        }
        cases
    }

    fn update(&mut self, recorded: &TestCase, case: &mut TestCase, is_last: bool) {
        let name = &self.run.api.operation(case.operation).name;
        // A value that only describes an earlier step's thing may as well stay as it was.
        let matters = |it: &&Place| is_last || names_a_thing(it);
        if let Some(stale) = self.resending.update(self.run, case, self.rng).iter().find(matters) {
            self.doubt.get_or_insert_with(|| format!("no earlier step gave {name} a value for {}", stale.dotted()));
        }
        let is_at_stake = is_last && !self.attempt.trace.is_judged_as_a_whole();
        let is_listed = |it: &&Derivation| {
            is_at_stake && it.place.location == Location::Path && only_found(self.run, &it.from.case)
        };
        let mut listed = case.derivations.iter().filter(is_listed);
        if let Some(moved) = listed.find(|it| case.value_at(&it.place) != recorded.value_at(&it.place)) {
            self.doubt.get_or_insert_with(|| {
                format!("the server lists another {} than the one that had the fault", moved.place.name)
            });
        }
    }

    async fn deliver(&self, cases: Vec<TestCase>, alone: bool, courier: &impl Courier) -> Result<Vec<Lesson>, Stop> {
        let operation = cases.first().map(|case| case.operation).unwrap_or_default();
        let name = &self.run.api.operation(operation).name;
        courier.send(cases, alone).await.map_err(|reason| Stop::Unsent(name.clone(), reason))
    }

    fn unsent(&self, case: &TestCase, reason: Unsent) -> Stop {
        Stop::Unsent(self.run.api.operation(case.operation).name.clone(), reason)
    }

    /// Another form of a step that did not supply its values: a list without its filters, or a write with other names.
    fn mended(&mut self, recorded: &TestCase, exchange: &Interaction) -> Option<TestCase> {
        let later = self.attempt.trace.requests().flat_map(|case| &case.derivations);
        let mut wanted = later.filter(|derivation| derivation.from.case.id == recorded.id).peekable();
        let is_a_start = recorded.step.is_some() && self.sequence.is_empty() && !exchange.succeeded();
        if !is_a_start && wanted.all(|derivation| Resending::yields(exchange, &derivation.from.spot)) {
            return None;
        }
        let mut case = TestCase::clone(&exchange.case);
        if !exchange.request.method.is_safe() {
            return self.renamed(exchange).or_else(|| restore_ids(self.run, &mut case, recorded).then_some(case));
        }
        let is_a_filter = |part: &Part| !part.required && part.place.location == Location::Query;
        let removed =
            parts_of(self.run, &case).into_iter().filter(is_a_filter).filter(|part| remove(&mut case, &part.place));
        (removed.count() > 0).then_some(case)
    }

    fn renamed(&mut self, refusal: &Interaction) -> Option<TestCase> {
        let mut case = TestCase::clone(&refusal.case);
        Resending::rename(self.run, &mut case, refusal.reply()?, self.rng).then_some(case)
    }
}

fn names_a_thing(place: &Place) -> bool {
    place.location == Location::Path || ancestry::name_at(place).identifies()
}

fn names_a_thing_of(case: &TestCase, sources: &BTreeSet<CaseId>) -> bool {
    case.derivations.iter().any(|it| sources.contains(&it.from.case.id) && names_a_thing(&it.place))
}

/// Gives `case` back the ids, outside its path, that reads had supplied when it was accepted. Such an id may have
/// fitted by chance, as a book's for an author, and then the one that the read shows now does not.
fn restore_ids(run: &Run, case: &mut TestCase, recorded: &TestCase) -> bool {
    let mut has_changed = false;
    for Derivation { place, from } in &recorded.derivations {
        let was_read = run.api.operation(from.case.operation).method.is_safe();
        if was_read
            && place.location != Location::Path
            && ancestry::name_at(place).class == Class::Id
            && let Some(old) = recorded.value_at(place).filter(|old| case.value_at(place) != Some(old))
        {
            has_changed |= rewrite(case, place, old.clone());
            case.forget_within(place);
        }
    }
    has_changed
}
