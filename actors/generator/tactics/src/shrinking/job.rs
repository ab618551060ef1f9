//! One problem's way through the stages. Each time that it is taken from the queue, it makes one attempt.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use restest_case::{Interaction, Purpose, TestCase};
use restest_messages::{Lesson, Reproduction, Sighting, Standing};
use restest_run::{Pcg, Run};

use super::ancestry;
use super::attempt::{Attempt, Way};
use super::episode::Episode;
use super::history::History;
use super::reduction::{Outcome, Reduction};
use super::stand_ins::StandIns;

/// The codes of a 5xx, and of no reply in time.
const SERVER_ERRORS: [u16; 4] = [100, 121, 205, 312];
const MOST_REQUESTS: usize = 300;
/// Steps are sent again only while there are at most this many before the last.
const MOST_EARLIER_STEPS: usize = 24;
/// A slow problem's requests may be on the wire for one part in this many of the budget.
const PARTS_OF_THE_BUDGET: u32 = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    /// Does it come back at all?
    Confirming,
    ReducingTheLast(Way),
    /// Does it come back on things that its own steps make?
    Rebuilding,
    ReducingAll,
    /// Does it come back on new things, in place of those that its steps only found?
    StandingIn,
    Over,
}

pub(crate) struct Shrinking {
    pub(super) sighting: Sighting,
    pub(super) stage: Stage,
    /// Of the answer that showed the problem.
    status: Option<u16>,
    /// The smallest so far.
    episode: Arc<Episode>,
    /// Other requests that had gone to its things.
    writes: Vec<Arc<TestCase>>,
    reduction: Reduction,
    /// Attempts that go before any further reduction.
    planned: VecDeque<Attempt>,
    /// A stage's attempts are made when its turn comes, as hundreds of jobs may wait.
    needs_a_plan: bool,
    attempt: Option<Attempt>,
    /// The latest answer showed the problem.
    is_sighted: bool,
    /// Some attempt of this stage got to the thing. If none did, nothing is known.
    had_its_thing: bool,
    /// It has come back, and has not since stayed away from things made anew.
    is_reproduced: bool,
    borrows: bool,
    has_tried_stand_ins: bool,

    requests: usize,
    time_left: Duration,
}

impl Shrinking {
    /// For a known problem, it seeks better steps than the report has, and says nothing unless it finds them.
    pub(super) fn new(run: &Arc<Run>, exchange: &Arc<Interaction>, sighting: Sighting, history: &History) -> Self {
        let mut job = Self {
            sighting,
            stage: Stage::Over,
            status: exchange.status(),
            borrows: ancestry::borrows(run, exchange),
            episode: Arc::new(Episode::of(run, &exchange.case, sighting.kind.check)),
            writes: history.before(&exchange.case),
            reduction: Reduction::new(SERVER_ERRORS.contains(&sighting.kind.code)),
            planned: VecDeque::new(),
            needs_a_plan: false,
            attempt: None,
            is_sighted: false,
            had_its_thing: false,
            is_reproduced: false,
            has_tried_stand_ins: false,
            requests: 0,
            time_left: run.budget / PARTS_OF_THE_BUDGET,
        };
        // A sequence that is judged as a whole has been confirmed by its own second performance.
        job.is_reproduced = job.episode.is_judged_as_a_whole() && sighting.standing == Standing::New;
        match sighting.standing {
            Standing::Known => job.enter(Stage::Rebuilding),
            _ if job.is_reproduced => job.enter(Stage::ReducingAll),
            _ => job.enter(Stage::Confirming),
        }
        job
    }

    /// Whether the problem has steps that need nothing of the server but the fault.
    pub(super) fn stands_alone(&self) -> bool {
        self.is_reproduced && !self.borrows
    }

    /// Takes a finished job up again, if it borrows things that the run knows how to make.
    pub(super) fn try_stand_ins(&mut self, run: &Run, stand_ins: &StandIns) {
        if self.is_reproduced
            && self.borrows
            && !std::mem::replace(&mut self.has_tried_stand_ins, true)
            && let Some(episode) = stand_ins.put_into(run, &self.episode)
            && episode.earlier.len() <= MOST_EARLIER_STEPS
        {
            // Another request may disturb the first try.
            let attempt = Attempt::new(Arc::new(episode), Way::Rebuilt, Purpose::Shrink);
            (self.stage, self.planned) = (Stage::StandingIn, [attempt.repeated(Way::Rebuilt), attempt].into());
        }
    }

    /// The request that shows the problem, unless it is a step of a sequence.
    pub(super) fn lone_request(&self) -> Option<&TestCase> {
        Some(&self.episode.last).filter(|last| last.step.is_none())
    }

    fn enter(&mut self, stage: Stage) {
        (self.stage, self.planned, self.needs_a_plan, self.had_its_thing) = (stage, VecDeque::new(), true, false);
    }

    /// Those that the stage begins with.
    fn first_attempts(&self, run: &Arc<Run>) -> VecDeque<Attempt> {
        let mut tries = match self.stage {
            Stage::Confirming => self.confirmations(),
            Stage::Rebuilding => self.rebuildings(run),
            Stage::ReducingTheLast(_) | Stage::ReducingAll | Stage::StandingIn | Stage::Over => VecDeque::new(),
        };
        tries.retain(|it| it.way != Way::Rebuilt || it.episode.earlier.len() <= MOST_EARLIER_STEPS);
        tries
    }

    fn confirmations(&self) -> VecDeque<Attempt> {
        let rebuilt = (!self.episode.earlier.is_empty()).then_some(Way::Rebuilt);
        let ways = [Way::Renewed].into_iter().chain(rebuilt).chain([Way::Unchanged]);
        // A confirmation costs a new connection. What an earlier request left on one cannot explain a success.
        let is_a_reported_success = self.sighting.standing == Standing::New && matches!(self.status, Some(200..=299));
        let purpose = if is_a_reported_success { Purpose::Shrink } else { Purpose::Confirm };
        ways.map(|way| Attempt::new(Arc::clone(&self.episode), way, purpose)).collect()
    }

    /// The shortest come first, and last those that add what other requests of the run may have done.
    fn rebuildings(&self, run: &Arc<Run>) -> VecDeque<Attempt> {
        let mut episodes = self.reduction.leaps(run, &self.episode);
        episodes.push(Episode::clone(&self.episode));
        episodes.extend(self.episode.twice(run));
        episodes.extend(self.episode.after(run, &self.writes));
        // Another request may have disturbed the first try, and the report would then blame the steps.
        episodes.extend(self.is_reproduced.then(|| Episode::clone(&self.episode)));
        episodes.into_iter().map(|episode| Attempt::new(Arc::new(episode), Way::Rebuilt, Purpose::Shrink)).collect()
    }

    /// None when the stage has no more; the job is then in the next.
    fn next_attempt(&mut self, run: &Arc<Run>, rng: &mut Pcg) -> Option<Attempt> {
        if self.requests >= MOST_REQUESTS || (self.requests > 0 && self.time_left.is_zero()) {
            self.stage = Stage::Over;
            return None;
        }
        if std::mem::take(&mut self.needs_a_plan) {
            self.planned.extend(self.first_attempts(run));
        }
        let attempt = self.planned.pop_front().or_else(|| self.next_reduction(run, rng));
        if attempt.is_none() {
            let following = match self.stage {
                Stage::ReducingTheLast(Way::Rebuilt) => Stage::ReducingAll,
                Stage::ReducingTheLast(Way::Renewed) if self.episode.earlier.is_empty() => Stage::Over,
                Stage::ReducingTheLast(_) => Stage::Rebuilding,
                _ => Stage::Over,
            };
            self.enter(following);
        }
        attempt
    }

    fn next_reduction(&mut self, run: &Arc<Run>, rng: &mut Pcg) -> Option<Attempt> {
        let way = match self.stage {
            Stage::ReducingTheLast(way) => way,
            Stage::ReducingAll => Way::Rebuilt,
            _ => return None,
        };
        let candidate = self.reduction.candidate(run, &self.episode, self.stage == Stage::ReducingAll, rng)?;
        Some(Attempt::new(Arc::new(candidate), way, Purpose::Shrink))
    }

    /// The attempt's next request. None when the attempt is over, or the stage has no more.
    pub(crate) fn next(&mut self, run: &Arc<Run>, rng: &mut Pcg) -> Option<TestCase> {
        if self.attempt.is_none() {
            self.attempt = self.next_attempt(run, rng);
        }
        let case = self.attempt.as_mut()?.next(run, rng)?;
        // Counted here, so that requests which are never let out end the job too.
        self.requests += 1;
        Some(case)
    }

    pub(crate) fn learn(&mut self, lesson: &Lesson) {
        self.time_left = self.time_left.saturating_sub(lesson.interaction.elapsed);
        self.is_sighted = lesson.sightings.iter().any(|sighting| sighting.problem == self.sighting.problem);
        if let Some(attempt) = &mut self.attempt {
            attempt.learn(Arc::clone(&lesson.interaction));
        }
    }

    /// What the report is to say from now on, if the attempt has changed that.
    pub(super) fn end_attempt(&mut self, run: &Arc<Run>) -> Option<Reproduction> {
        let attempt = self.attempt.take()?;
        let status = attempt.answer.as_ref().and_then(|answer| answer.status());
        let lost_its_thing = matches!(status, Some(404 | 410)) && self.status != status;
        let outcome = match status {
            _ if self.is_sighted && attempt.answer.is_some() => Outcome::Shown,
            Some(200..=299) => Outcome::Accepted,
            Some(..500) => Outcome::Refused,
            _ => Outcome::Failed,
        };
        let was_heard = attempt.answer.as_ref().is_some_and(|it| !it.looks_away() && !it.is_told_to_wait());
        // A thing that was made just now is not lost, but lacks something.
        self.had_its_thing |= was_heard && (!lost_its_thing || self.stage == Stage::Rebuilding);
        let was_disturbed = attempt.was_disturbed() || (lost_its_thing && attempt.way == Way::Rebuilt);
        match self.stage {
            Stage::Confirming | Stage::Rebuilding | Stage::StandingIn if outcome == Outcome::Shown => {
                self.came_back(run, attempt)
            }
            Stage::StandingIn => None,
            Stage::Confirming | Stage::Rebuilding => self.stayed_away(),
            // The same reduction is tried again, on things of its own.
            Stage::ReducingTheLast(Way::Renewed) if lost_its_thing && self.may_rebuild(&attempt) => {
                self.stage = Stage::ReducingTheLast(Way::Rebuilt);
                self.planned.push_back(attempt.repeated(Way::Rebuilt));
                None
            }
            _ if outcome != Outcome::Shown && was_disturbed && self.reduction.takes_a_second_try() => {
                self.planned.push_back(attempt.repeated(attempt.way));
                None
            }
            _ if self.reduction.learn(outcome) => self.adopt(run, attempt),
            _ => Some(self.reproduction()).filter(|it| outcome == Outcome::Accepted && it.trigger.is_some()),
        }
    }

    fn may_rebuild(&self, attempt: &Attempt) -> bool {
        (1..=MOST_EARLIER_STEPS).contains(&attempt.episode.earlier.len()) && !self.reduction.has_changed_the_path()
    }

    fn came_back(&mut self, run: &Arc<Run>, attempt: Attempt) -> Option<Reproduction> {
        // The confirmation makes a suspected problem new, and another job then shrinks it.
        if self.sighting.standing == Standing::Suspected {
            self.stage = Stage::Over;
            return None;
        }
        let following =
            if self.stage == Stage::Confirming { Stage::ReducingTheLast(attempt.way) } else { Stage::ReducingAll };
        let reproduction = self.adopt(run, attempt);
        self.enter(following);
        reproduction
    }

    fn stayed_away(&mut self) -> Option<Reproduction> {
        if !self.planned.is_empty() {
            return None;
        }
        let had_come_back = std::mem::take(&mut self.is_reproduced);
        let is_news = self.had_its_thing && self.sighting.standing == Standing::New;
        is_news.then(|| Reproduction {
            reproduced: had_come_back,
            needs_other_state: had_come_back,
            ..self.reproduction()
        })
    }

    fn adopt(&mut self, run: &Arc<Run>, attempt: Attempt) -> Option<Reproduction> {
        let answer = attempt.answer?;
        (self.episode, self.is_reproduced, self.borrows) = (attempt.episode, true, ancestry::borrows(run, &answer));
        Some(Reproduction { smallest: Some(answer), ..self.reproduction() })
    }

    fn reproduction(&self) -> Reproduction {
        Reproduction {
            problem: self.sighting.problem,
            reproduced: true,
            needs_other_state: false,
            smallest: None,
            trigger: self.reduction.trigger(&self.episode),
        }
    }
}

#[cfg(test)]
mod tests {
    use restest_case::{BodyValue, Ending, Origin, Reply};
    use restest_messages::{FaultKind, ProblemId};
    use serde_json::{Value, json};

    use super::*;

    const DOCUMENT: &str = "{openapi: 3.0.3, paths: {/notes: {post: {requestBody: {required: true,
        content: {application/json: {schema: {properties: {size: {type: integer}, spare: {type: boolean}}}}}}}}}}";
    static KIND: FaultKind =
        FaultKind { check: "", code: 1, id: "", descriptive_name: "", test_case_label: "", title: "", advice: "" };

    fn answered(case: TestCase, status: u16) -> Arc<Interaction> {
        let (ending, zero) = (Ending::Answered(Reply { status, ..Reply::default() }), Duration::ZERO);
        Arc::new(Interaction { case: Arc::new(case), sent: zero, elapsed: zero, request: Default::default(), ending })
    }

    /// The requests sent for a problem that shows in the status `faulty`, and the smallest body found.
    fn followed_up(faulty: u16, standing: Standing, mut api: impl FnMut(&Value) -> u16) -> (Vec<TestCase>, Value) {
        let run = Arc::new(Run::new(Arc::new(restest_openapi::from_text(DOCUMENT).unwrap()), "http://127.0.0.1:1"));
        let body = BodyValue::new("application/json", json!({"size": 7, "spare": true}), Origin::RANDOM);
        let first = answered(TestCase { body: Some(body), ..TestCase::default() }, faulty);
        let sighting = Sighting { problem: ProblemId(1), kind: &KIND, standing };
        let mut job = Shrinking::new(&run, &first, sighting, &History::default());
        let (mut sent, mut rng) = (Vec::new(), run.stream("test", 0));
        while job.stage != Stage::Over {
            while let Some(case) = job.next(&run, &mut rng) {
                let status = api(&case.body.as_ref().unwrap().value);
                let sightings = Vec::from_iter((status == faulty).then_some(sighting));
                job.learn(&Lesson { interaction: answered(case.clone(), status), sightings });
                sent.push(case);
            }
            job.end_attempt(&run);
        }
        (sent, Value::clone(&job.episode.last.body.as_ref().unwrap().value))
    }

    #[test]
    fn a_field_is_not_kept_on_the_word_of_a_busy_api() {
        let mut seen = Vec::new();
        let (_, smallest) = followed_up(500, Standing::New, |body| {
            let is_busy = body["spare"].is_null() && !seen.contains(body);
            seen.push(body.clone());
            match body["size"] == 7 {
                true if is_busy => 503,
                true => 500,
                false => 200,
            }
        });
        assert_eq!(smallest, json!({"size": 7}));
    }

    #[test]
    fn an_api_that_stays_busy_is_asked_only_twice_for_each_cut() {
        let (sent, smallest) = followed_up(500, Standing::New, |body| if body["spare"].is_null() { 503 } else { 500 });
        let has_only_size = |case: &&TestCase| *case.body.as_ref().unwrap().value == json!({"size": 7});
        assert_eq!(smallest, json!({"spare": true}));
        assert!(sent.iter().filter(has_only_size).count() <= 2 && sent.len() < 10, "{sent:#?}");
    }

    #[test]
    fn only_a_reported_success_is_tried_again_without_a_connection_of_its_own() {
        for (status, standing, purpose) in [
            (200, Standing::New, Purpose::Shrink),
            (200, Standing::Suspected, Purpose::Confirm),
            (400, Standing::New, Purpose::Confirm),
            (500, Standing::New, Purpose::Confirm),
        ] {
            assert_eq!(followed_up(status, standing, |_| status).0[0].purpose, purpose, "{status} {standing:?}");
        }
    }
}
