//! One exchange's differences on their way to being problems, or noise.

use std::sync::Arc;

use restest_case::{Allowance, Change, Difference, Interaction, Purpose};
use restest_compare::{CHECK, FRESH_ITEMS, finding, signature};
use restest_messages::{Comparing, Note, ProblemId, Reproduction};
use restest_run::Pcg;

use super::experiment::{Experiment, Proof};
use super::queue::{State, States, allowed, sighting_of};
use super::siblings;
use crate::follow_up::{shrunk, without_options};
use crate::jobs::{Class, Context, Job};
use crate::trace::{Attempt, Trace, Way};

const MOST_EARLIER_STEPS: usize = 24;
/// Rounds in which a crash may first show.
const TRIES_OF_A_CRASH: usize = 3;
const REPEATS_OF_A_FIX: usize = 2;

pub(super) enum Question {
    Differences(Vec<(ProblemId, Difference)>),
    /// Whether only the new side fails this check.
    Fault(ProblemId, &'static str),
    /// Whether only the old side crashes. The reporter counts the answers.
    Fix(ProblemId),
}

pub(crate) struct Inquiry {
    exchange: Arc<Interaction>,
    question: Question,
    states: States,
    ticket: Arc<()>,
}

impl Inquiry {
    pub(super) fn new(exchange: Arc<Interaction>, question: Question, states: States) -> Self {
        Self { exchange, question, states, ticket: Arc::default() }
    }

    pub(super) fn holding(mut self, ticket: Arc<()>) -> Self {
        self.ticket = ticket;
        self
    }
}

/// Also when the job is dropped where it stands, its suspicions can be taken up again.
impl Drop for Inquiry {
    fn drop(&mut self) {
        let ids: Vec<_> = match &self.question {
            Question::Differences(all) => all.iter().map(|(id, _)| *id).collect(),
            Question::Fault(id, _) | Question::Fix(id) => vec![*id],
        };
        self.states.with(|states| states.retain(|id, state| *state != State::UnderWay || !ids.contains(id)));
    }
}

impl Job for Inquiry {
    const CLASS: Class = Class::Inquiry;

    async fn run(self, context: Context) {
        let mut rng = context.rng();
        match &self.question {
            Question::Differences(all) => self.decide(&context, all, &mut rng).await,
            Question::Fault(id, check) => self.decide_a_fault(&context, *id, check, &mut rng).await,
            Question::Fix(id) => self.repeat(&context, *id, &mut rng).await,
        }
    }
}

impl Inquiry {
    async fn decide(&self, context: &Context, all: &[(ProblemId, Difference)], rng: &mut Pcg) {
        let mut open: Vec<_> = all.iter().collect();
        let tries = if self.exchange.status() == Some(500) { TRIES_OF_A_CRASH } else { 1 };
        for trace in self.candidates(context, all, rng) {
            let ids: Vec<_> = open.iter().map(|(id, _)| *id).collect();
            let proofs =
                Experiment { run: &context.run, courier: context, trace: &trace, rng }.differences(&ids, tries).await;
            let (mut confirmed, mut left) = (Vec::new(), Vec::new());
            for (entry @ (id, suspected), proof) in open.into_iter().zip(proofs) {
                tracing::debug!("request {}, {}: {proof}", self.exchange.case.id.0, signature(suspected));
                match proof {
                    Proof::Confirmed(_, it, earlier) if self.follows_from(&it, &earlier, all) => {
                        post(context, allowed(&self.exchange, Allowance::Consequence, suspected));
                    }
                    Proof::Confirmed(exchange, difference, _) => confirmed.push((*id, exchange, difference)),
                    Proof::Varies => {
                        self.states.with(|states| states.insert(*id, State::Noise));
                        post(context, allowed(&self.exchange, Allowance::Varies, suspected));
                    }
                    Proof::Absent(_) | Proof::Unproven(_) => left.push(entry),
                }
            }
            context.release(false);
            self.report(context, &trace, &confirmed).await;
            if left.is_empty() {
                return;
            }
            open = left;
        }
    }

    async fn decide_a_fault(&self, context: &Context, id: ProblemId, check: &'static str, rng: &mut Pcg) {
        let (run, trace) = (&context.run, Trace::of(&context.run, &self.exchange.case, CHECK));
        if (Experiment { run, courier: context, trace: &trace, rng }).only_the_new_side_fails(check).await {
            self.states.with(|states| states.insert(id, State::Confirmed));
            post(context, Note::Comparing(Comparing::OnlyNew { operation: trace.last.operation, check }));
            // The reporter counts the sightings that follow the note.
            let _ = Attempt::new(&trace, Way::Rebuilt, Purpose::Confirm, id).send(run, context, rng).await;
        }
    }

    async fn repeat(&self, context: &Context, id: ProblemId, rng: &mut Pcg) {
        let trace = Trace::of(&context.run, &self.exchange.case, CHECK);
        for _ in 0..REPEATS_OF_A_FIX {
            let _ = Attempt::new(&trace, Way::Rebuilt, Purpose::Confirm, id).send(&context.run, context, rng).await;
        }
    }

    /// The traces that may show the differences on fresh things, the likeliest first.
    fn candidates(&self, context: &Context, all: &[(ProblemId, Difference)], rng: &mut Pcg) -> Vec<Trace> {
        let (run, case) = (&context.run, &self.exchange.case);
        let recorded = Trace::of(run, case, CHECK);
        let (standing_in, writes) =
            context.with(|knowledge, _| (knowledge.stand_ins.put_into(run, &recorded), knowledge.history.before(case)));
        let (after, twice) = (recorded.after(run, &writes), recorded.twice(run));
        let trace = standing_in.unwrap_or(recorded);
        let lacking = all.iter().find_map(|(_, Difference { change, footing, .. })| {
            let is_missing = |id| !footing.is_firm && trace.requests().all(|case| case.id != id);
            let creation = footing.made_by.as_ref()?;
            match change {
                Change::Content | Change::Order => Some((creation, FRESH_ITEMS)),
                Change::Status => None,
                _ => is_missing(creation.id).then_some((creation, 1)),
            }
        });
        let mut candidates = match lacking {
            Some((creation, count)) => {
                let trace = siblings::added_to(run, &trace, creation, count, rng);
                let bare = Some(without_options(run, &trace)).filter(|it| {
                    count > 1 && (&it.last.parameters, &it.last.body) != (&trace.last.parameters, &trace.last.body)
                });
                bare.into_iter().chain([trace]).collect()
            }
            None => {
                let twice = twice.filter(|_| all.iter().any(|(_, it)| it.change == Change::Status));
                [Some(trace), after, twice].into_iter().flatten().collect::<Vec<_>>()
            }
        };
        candidates.retain(|trace| trace.earlier.len() <= MOST_EARLIER_STEPS);
        candidates
    }

    /// Whether a value that an earlier step had changed may be all that is behind the difference.
    fn follows_from(&self, difference: &Difference, earlier: &[ProblemId], own: &[(ProblemId, Difference)]) -> bool {
        let is_a_refusal = |status: &serde_json::Value| status.as_u64().is_some_and(|it| (400..500).contains(&it));
        let can_follow = match difference.change {
            Change::Gone | Change::Type => false,
            Change::Status => difference.values.iter().any(is_a_refusal) && difference.values[1].as_u64() < Some(500),
            Change::Value | Change::Content | Change::Order => true,
        };
        let mut others = earlier.iter().filter(|id| own.iter().all(|(own, _)| own != *id));
        can_follow
            && self.states.with(|all| others.any(|id| matches!(all.get(id), Some(State::Confirmed | State::UnderWay))))
    }

    /// Each is reported at once, and again if smaller steps show it.
    async fn report(
        &self,
        context: &Context,
        trace: &Trace,
        confirmed: &[(ProblemId, Arc<Interaction>, Box<Difference>)],
    ) {
        let Some((_, _, first)) = confirmed.first() else { return };
        let operation = &context.run.api.operation(trace.last.operation).name;
        let reproduced = |problem, smallest| {
            let (trigger, set_off_by, tries) = (None, None, Some(1));
            let (reproduced, needs_other_state) = (true, false);
            Note::Reproduction(Reproduction {
                problem,
                reproduced,
                needs_other_state,
                smallest,
                trigger,
                set_off_by,
                tries,
            })
        };
        let found = |difference, exchange| {
            Note::Comparing(Comparing::Difference(Box::new(finding(operation, difference, first)), exchange))
        };
        for (id, exchange, difference) in confirmed {
            self.states.with(|states| states.insert(*id, State::Confirmed));
            post(context, found(difference, Arc::clone(exchange)));
            post(context, reproduced(*id, None));
        }
        for (id, exchange, difference) in confirmed.iter().filter(|_| context.run.settings.report.shrink) {
            let sighting = sighting_of(*id, difference);
            let Some(smallest) = shrunk(context, sighting, exchange.status(), trace.clone()).await else { continue };
            let shown = super::experiment::differences_in(&context.run, &smallest).find(|(other, _)| other == id);
            if let Some(finding) = shown.map(|(_, it)| Box::new(finding(operation, it, first))) {
                post(context, Note::Comparing(Comparing::Difference(finding, Arc::clone(&smallest))));
                post(context, reproduced(*id, Some(smallest)));
            }
        }
    }
}

fn post(context: &Context, note: Note) {
    context.with(|knowledge, _| knowledge.notes.push(note));
}
