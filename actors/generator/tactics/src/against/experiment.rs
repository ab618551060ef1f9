//! Plays a trace on both sides, round after round, each time on fresh things.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use restest_case::{Change, Difference, Interaction, Presence, Purpose, TestCase, Twin};
use restest_compare::problem_of;
use restest_messages::{Lesson, ProblemId};
use restest_resources::spelling;
use restest_run::{Pcg, Run};

use super::siblings;
use crate::follow_up::without_options;
use crate::jobs::Shared;
use crate::trace::{Attempt, Courier, Trace, Unsent, Way};

/// A difference must show in so many rounds. The last gives both sides time to catch up.
const ROUNDS: usize = 5;
/// A crash may need luck, as long as the old side never has it.
const MISSES_OF_A_CRASH: usize = 12;
const MOST_FAILED_ROUNDS: usize = 2;
/// A short run waits for at most one part in this many of its budget.
const PARTS_OF_THE_BUDGET: u32 = 10;

/// What an experiment made of one suspicion.
#[derive(Clone)]
pub enum Proof {
    /// With the changed values that the earlier steps showed.
    Confirmed(Arc<Interaction>, Box<Difference>, Vec<ProblemId>),
    /// The old side does not agree with itself.
    Varies,
    /// The steps worked on both sides, and this last exchange did not show it.
    Absent(Arc<Interaction>),
    Unproven(&'static str),
}

impl fmt::Display for Proof {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Confirmed(..) => "fresh things show it too",
            Self::Varies => "the old side does not agree with itself",
            Self::Absent(_) => "fresh things do not show it",
            Self::Unproven(reason) => reason,
        })
    }
}

pub struct Experiment<'a, C> {
    pub run: &'a Arc<Run>,
    pub courier: &'a C,
    pub trace: &'a Trace,
    pub rng: &'a mut Pcg,
}

/// One pass over the trace.
struct Round {
    earlier: Vec<Arc<Interaction>>,
    last: Lesson,
}

/// One suspicion's record so far.
#[derive(Default)]
struct Track {
    first: Option<Difference>,
    shown: usize,
    missed: usize,
    proof: Option<Proof>,
}

/// Keeps what a pass exchanged, and waits before its last request.
struct Recorder<'a, C> {
    courier: &'a C,
    pause: Duration,
    earlier: Shared<Vec<Arc<Interaction>>>,
}

impl<C: Courier> Courier for Recorder<'_, C> {
    async fn send(&self, cases: Vec<TestCase>, alone: bool) -> Result<Vec<Lesson>, Unsent> {
        let is_last = cases.iter().any(|case| case.purpose == Purpose::Confirm);
        if is_last && !self.pause.is_zero() {
            self.courier.wait(self.pause).await;
        }
        let lessons = self.courier.send(cases, alone).await?;
        let exchanges = lessons.iter().filter(|_| !is_last).map(|lesson| Arc::clone(&lesson.interaction));
        self.earlier.with(|earlier| earlier.extend(exchanges));
        Ok(lessons)
    }

    async fn wait(&self, pause: Duration) {
        self.courier.wait(pause).await;
    }
}

impl<C: Courier> Experiment<'_, C> {
    /// A proof for each of `problems`. One that the first `tries` rounds do not show is absent.
    pub async fn differences(&mut self, problems: &[ProblemId], tries: usize) -> Vec<Proof> {
        let mut tracks: Vec<_> = problems.iter().map(|_| Track::default()).collect();
        let (mut failures, mut reason) = (0, "");
        while failures < MOST_FAILED_ROUNDS && tracks.iter().any(|track| track.proof.is_none()) {
            let is_patient = tracks.iter().any(|track| track.proof.is_none() && track.shown + 1 == ROUNDS);
            match self.play(self.trace, is_patient).await.and_then(Round::comparable) {
                Ok(round) => {
                    for (problem, track) in problems.iter().zip(&mut tracks).filter(|(_, it)| it.proof.is_none()) {
                        track.proof = self.weigh(&round, *problem, track, tries).await;
                    }
                }
                Err(why) => (failures, reason) = (failures + 1, why),
            }
        }
        tracks.into_iter().map(|track| track.proof.unwrap_or(Proof::Unproven(reason))).collect()
    }

    /// Whether round after round the new side fails `check`, and the old side passes it or lacks an operation.
    pub(super) async fn only_the_new_side_fails(&mut self, check: &str) -> bool {
        for number in 1..=ROUNDS {
            let Ok(round) = self.play(self.trace, number == ROUNDS).await else { return false };
            let is_added = round.exchanges().filter_map(twin_of).any(|twin| twin.presence == Presence::Lacking);
            let is_shown = round.last.sightings.iter().any(|sighting| sighting.kind.check == check);
            let passes = |round: Round| twin_of(&round.last.interaction).is_some_and(|twin| !twin.has_fault(check));
            if !is_shown || !(is_added || round.comparable().is_ok_and(passes)) {
                return false;
            }
        }
        true
    }

    /// None while more rounds are needed.
    async fn weigh(&mut self, round: &Round, problem: ProblemId, track: &mut Track, tries: usize) -> Option<Proof> {
        let exchange = &round.last.interaction;
        let alike = differences_in(self.run, exchange).filter(|(id, _)| *id == problem).map(|(_, it)| it);
        let seen = alike.min_by_key(|it| !round.is_fresh(it)).cloned();
        let is_seen = seen.is_some();
        let shown = match seen {
            Some(difference) if self.is_evidence(round, &difference).await => round.without_its_names(difference),
            _ => {
                track.missed += 1;
                let is_a_crash = |first: &Difference| first.change == Change::Status && first.subject == "500";
                let is_old_sound = twin_of(exchange).is_some_and(|twin| twin.old.status() < Some(500));
                return match &track.first {
                    None if track.missed < tries => None,
                    None if is_seen => Some(Proof::Unproven("it differs only on things that were there before")),
                    None => Some(Proof::Absent(Arc::clone(exchange))),
                    Some(first) if is_a_crash(first) && is_old_sound && track.missed <= MISSES_OF_A_CRASH => None,
                    Some(_) => Some(Proof::Unproven("it comes and goes")),
                };
            }
        };
        let first = track.first.get_or_insert_with(|| shown.clone());
        let is_a_measure = shown.change == Change::Value && shown.values[1].is_number();
        if first.steady[0] != shown.steady[0] || (is_a_measure && first.steady[1] != shown.steady[1]) {
            return Some(if shown.change == Change::Value {
                Proof::Varies
            } else {
                Proof::Unproven("it comes and goes")
            });
        }
        // A page that is cut short does not grow.
        let length = |it: &Difference| it.values.iter().filter_map(|length| length.as_u64()).min();
        if shown.is_cut_short && !round.is_fresh(&shown) && self.is_bare() && length(first) != length(&shown) {
            return Some(Proof::Unproven("the lists differ only in things that were there before"));
        }
        track.shown += 1;
        (track.shown == ROUNDS).then(|| {
            let earlier = round.earlier.iter().flat_map(|step| differences_in(self.run, step));
            let values = earlier.filter(|(_, it)| it.change == Change::Value && round.is_fresh(it)).map(|(id, _)| id);
            Proof::Confirmed(Arc::clone(exchange), Box::new(shown), values.collect())
        })
    }

    async fn is_evidence(&mut self, round: &Round, difference: &Difference) -> bool {
        // What was only promised may be done on one side and still wait on the other.
        let is_promised = round.earlier.iter().any(|step| step.status() == Some(202));
        let is_sound = difference.footing.is_firm || round.is_fresh(difference);
        let is_a_refusal = |status: &serde_json::Value| matches!(status.as_u64(), Some(400..500));
        match difference.change {
            Change::Status if is_promised => is_sound && !difference.values.iter().any(is_a_refusal),
            Change::Order if is_promised => difference.footing.is_firm,
            Change::Content if !is_promised && is_sound => true,
            Change::Content if self.is_bare() => {
                !is_promised && difference.is_cut_short && siblings::are_in(self.trace)
            }
            Change::Content => self.agree_without_options(round, difference).await,
            _ => is_sound,
        }
    }

    fn is_bare(&self) -> bool {
        let bare = without_options(self.run, self.trace).last;
        (&bare.parameters, &bare.body) == (&self.trace.last.parameters, &self.trace.last.body)
    }

    /// Whether both sides list the same without the request's options, an item in dispute included.
    async fn agree_without_options(&mut self, round: &Round, difference: &Difference) -> bool {
        let sent = Trace { earlier: Vec::new(), last: round.last.interaction.case.again(Purpose::Confirm) };
        let Ok(control) = self.courier.send(vec![without_options(self.run, &sent).last], false).await else {
            return false;
        };
        let mut agreed = control.iter().filter_map(|it| twin_of(&it.interaction)).flat_map(|twin| &twin.agreed_items);
        agreed.any(|item| difference.extra_items.contains(item))
    }

    async fn play(&mut self, trace: &Trace, is_patient: bool) -> Result<Round, &'static str> {
        let patience = self.run.settings.checks.patience.min(self.run.budget / PARTS_OF_THE_BUDGET);
        let pause = if is_patient { patience } else { Duration::ZERO };
        let recorder = Recorder { courier: self.courier, pause, earlier: Shared::new(Vec::new()) };
        let attempt = Attempt::new(trace, Way::Rebuilt, Purpose::Confirm, ProblemId(0));
        let played = attempt.send(self.run, &recorder, self.rng).await;
        let last = played.map_err(|_| "one of its steps was refused or could not be sent")?.last;
        Ok(Round { earlier: recorder.earlier.with(std::mem::take), last })
    }
}

impl Round {
    fn exchanges(&self) -> impl Iterator<Item = &Arc<Interaction>> {
        self.earlier.iter().chain([&self.last.interaction])
    }

    fn comparable(self) -> Result<Self, &'static str> {
        let agrees =
            |step: &Arc<Interaction>| twin_of(step).is_some_and(|twin| twin.old.succeeded() == step.succeeded());
        match twin_of(&self.last.interaction).map(|twin| twin.presence) {
            _ if !self.earlier.iter().all(agrees) => Err("an earlier step worked on one side only"),
            None => Err("it could not be sent to the old side"),
            Some(Presence::Away) => Err("the old side did not answer it"),
            Some(_) => Ok(self),
        }
    }

    fn is_fresh(&self, difference: &Difference) -> bool {
        let made_by = difference.footing.made_by.as_ref().filter(|_| !difference.footing.needs_more_things);
        // A list may as well show what other requests made meanwhile. A value depends on what was sent.
        let is_of_a_list = matches!(difference.change, Change::Content | Change::Order);
        let is_as_late = |step: &Arc<Interaction>, id| step.case.id == id || (is_of_a_list && step.case.id < id);
        made_by.is_some_and(|creation| self.exchanges().any(|step| is_as_late(step, creation.id)))
    }

    /// Each round has names of its own, which the API may repeat.
    fn without_its_names(&self, mut difference: Difference) -> Difference {
        let cases = self.exchanges().map(|step| &step.case).filter(|_| difference.change == Change::Value);
        let names = cases.flat_map(|case| case.fresh.iter().filter_map(|place| spelling(case.value_at(place)?)));
        for name in names.collect::<Vec<_>>() {
            let words = name.split(|it: char| !it.is_alphanumeric()).filter(|word| word.len() > 2);
            for word in words.map(str::to_lowercase) {
                difference.steady = difference.steady.map(|text| text.to_lowercase().replace(&word, "<>"));
            }
        }
        difference
    }
}

fn twin_of(exchange: &Arc<Interaction>) -> Option<&Twin> {
    exchange.twin.as_deref()
}

pub(super) fn differences_in<'a>(
    run: &'a Run,
    exchange: &'a Interaction,
) -> impl Iterator<Item = (ProblemId, &'a Difference)> {
    let operation = &run.api.operation(exchange.case.operation).name;
    exchange.twin.iter().flat_map(|twin| &twin.differences).map(move |it| (problem_of(operation, it), it))
}
