//! The ways in which a problem is tried, from the gentlest on.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::Arc;

use futures_util::future::join_all;
use restest_case::{Ending, HttpRequest, Interaction, Purpose, TestCase, UserCheck};
use restest_generator::{Attempt, DIFFERENCES, Played, Stop, Trace, Unsent, Way};
use restest_messages::ProblemId;
use restest_openapi::Api;
use restest_report::{CaseRecord, Packed, Problem, RecordError, Report};
use restest_resources::EarlierWrites;
use restest_run::Run;

use super::absence::{Absence, MOST_TRIES};
use super::control;
use super::courier::Direct;
use super::verdict::Verdict;

const MOST_AT_ONCE: usize = 16;
const ROUNDS_IN_COMPANY: usize = 6;
/// The gate may need to see a creation twice before it believes that the thing is new.
const PASSES_FOR_THE_GATE: usize = 3;

pub(super) struct Player<'a> {
    pub courier: Direct<'a>,
    report: &'a Report,
    has_hooks: bool,
    earlier_writes: EarlierWrites,
    passes: Cell<u64>,
}

impl<'a> Player<'a> {
    pub fn new(courier: Direct<'a>, report: &'a Report, has_hooks: bool) -> Self {
        let (run, mut earlier_writes) = (courier.run, EarlierWrites::default());
        for case in cases_of(&run.api, report.earlier_writes.iter().map(Packed::unpack)).unwrap_or_default() {
            earlier_writes.note(&run.resources, &Arc::new(case));
        }
        Self { courier, report, has_hooks, earlier_writes, passes: Cell::new(0) }
    }

    pub async fn play(&self, problem: &Problem) -> Verdict {
        let needs_hooks = self.report.run.had_hooks || problem.check == UserCheck::SWITCH;
        match self.try_to_play(problem).await.unwrap_or_else(Verdict::CouldNotTell) {
            Verdict::Fixed(_) | Verdict::CouldNotTell(_) if needs_hooks && !self.has_hooks => {
                Verdict::CouldNotTell("the run had hooks; give them with --hooks".to_owned())
            }
            verdict => verdict,
        }
    }

    async fn try_to_play(&self, problem: &Problem) -> Result<Verdict, String> {
        let run = self.courier.run;
        let trace = trace_of(&run.api, problem)?;
        refuse_if_barred(run, problem, &trace)?;
        trace.requests().for_each(|case| self.courier.gate.borrow_mut().trust_the_users_values(case));
        if problem.check == DIFFERENCES {
            return Ok(super::difference::verdict(&self.courier, problem, &trace).await);
        }
        let first = self.pass(problem, &trace).await;
        if let Some(played) = first.as_ref().ok().filter(|played| played.is_shown) {
            return Ok(still_there(played, ""));
        }
        let got_through = first.as_ref().is_ok_and(|first| first.last.interaction.succeeded());
        let tries = problem.replay_tries.unwrap_or(if trace.is_a_race() { MOST_TRIES } else { 1 }).min(MOST_TRIES);
        // The problem may need a name that is taken, or a listed value in the form that it had in the run.
        let others = [
            (trace.twice(run).filter(|_| got_through), " when sent twice"),
            (trace.with_the_listed_values_kept(run), " with the run's own values"),
        ];
        let others = others.iter().filter_map(|(trace, how)| Some((trace.as_ref()?, *how)));
        for (trace, how) in others.chain((1..tries).map(|_| (&trace, " on a later try")).filter(|_| first.is_ok())) {
            if let Some(played) = self.pass(problem, trace).await.ok().filter(|played| played.is_shown) {
                return Ok(still_there(&played, how));
            }
        }
        if let Some(played) = self.after_earlier_writes(problem, &trace).await {
            return Ok(still_there(&played, " after the run's earlier writes"));
        }
        if let Some(played) = self.without_its_things(problem, &trace).await {
            return Ok(still_there(&played, " without its thing"));
        }
        let first = first.map_err(|stop| stop.to_string())?;
        if let Some(played) = self.in_company(problem, &trace, &first.last.interaction).await {
            return Ok(still_there(&played, " among several requests at once"));
        }
        let is_uniform = control::is_refused_alike(&self.courier, self.report, &trace, &first.last.interaction).await;
        let rulings = self.courier.rulings.borrow();
        let ruling = rulings.iter().find(|it| Arc::ptr_eq(&it.judged.interaction, &first.last.interaction));
        let passed = ruling.map_or(&[][..], |ruling| &ruling.passed);
        Ok(Absence { api: &run.api, report: self.report, problem, trace: &trace, played: &first, passed, is_uniform }
            .verdict())
    }

    async fn pass(&self, problem: &Problem, trace: &Trace) -> Result<Played, Stop> {
        self.send(attempt(problem, trace)).await
    }

    async fn send(&self, attempt: Attempt<'_>) -> Result<Played, Stop> {
        let mut passes = 1..;
        loop {
            self.passes.update(|passes| passes + 1);
            let mut rng = self.courier.run.stream("replay", self.passes.get());
            match attempt.send(self.courier.run, &self.courier, &mut rng).await {
                Err(Stop::Unsent(_, Unsent::Refused(_)))
                    if passes.next() < Some(PASSES_FOR_THE_GATE) && !attempt.trace.earlier.is_empty() => {}
                outcome => return outcome,
            }
        }
    }

    /// The steps in the state that the run had made: a parent with children, a list with items.
    async fn after_earlier_writes(&self, problem: &Problem, trace: &Trace) -> Option<Played> {
        let steps = trace.requests().map(|case| case.id).collect();
        let writes = self.earlier_writes.behind(&self.courier.run.resources, &steps, trace.last.operation);
        let trace = trace.among(writes.into_values())?;
        self.send(Attempt { is_lenient: true, ..attempt(problem, &trace) }).await.ok().filter(|played| played.is_shown)
    }

    /// A thing that was missing in the run had been deleted by then, and the steps make it anew.
    async fn without_its_things(&self, problem: &Problem, trace: &Trace) -> Option<Played> {
        let was_missing = matches!(problem.interaction.unpack().outcome.status, Some(404 | 410));
        (was_missing && !trace.earlier.is_empty() && !trace.is_judged_as_a_whole()).then_some(())?;
        self.send(Attempt { way: Way::Unchanged, ..attempt(problem, trace) }).await.ok().filter(|it| it.is_shown)
    }

    /// Sends a crash's steps as the run did, among others: several passes at once, half of them ending in a pair that
    /// races for one thing.
    async fn in_company(&self, problem: &Problem, trace: &Trace, alone: &Interaction) -> Option<Played> {
        let at_once =
            self.report.engine.peak_concurrency.min(self.courier.run.settings.engine.max_concurrency).min(MOST_AT_ONCE);
        let was_a_crash = problem.interaction.unpack().outcome.status.is_none_or(|status| status >= 500);
        let needs_no_luck = problem.set_off_by.as_ref().is_some_and(|trigger| !trigger.place.is_empty())
            && problem.replay_tries == Some(1);
        let gets_through = alone.status().is_some_and(|status| status < 500 && !matches!(status, 401 | 407 | 429));
        let pair = trace.together().filter(|_| was_a_crash && !needs_no_luck && gets_through && at_once > 1)?;
        for _ in 0..ROUNDS_IN_COMPANY {
            let passes = [&pair, trace].into_iter().cycle().take((2 * at_once / 3).max(1));
            let outcomes = join_all(passes.map(|trace| self.pass(problem, trace))).await;
            if let Some(played) = outcomes.into_iter().flatten().find(|played| played.is_shown) {
                return Some(played);
            }
        }
        None
    }
}

fn still_there(played: &Played, how: &str) -> Verdict {
    Verdict::StillThere(played.last.interaction.in_words() + how)
}

fn attempt<'a>(problem: &Problem, trace: &'a Trace) -> Attempt<'a> {
    let id = ProblemId(u64::from_str_radix(&problem.id, 16).unwrap_or_default());
    Attempt { is_patient: true, ..Attempt::new(trace, Way::Rebuilt, Purpose::Confirm, id) }
}

fn trace_of(api: &Api, problem: &Problem) -> Result<Trace, String> {
    let steps = cases_of(api, problem.steps.unpack().into_iter().map(|step| step.test_case));
    Trace::of_steps(steps.map_err(|error| error.to_string())?)
        .ok_or_else(|| "the report holds no steps for it".to_owned())
}

fn cases_of(api: &Api, records: impl Iterator<Item = CaseRecord<'static>>) -> Result<Vec<TestCase>, RecordError> {
    // A step refers to earlier exchanges, of which a report keeps only the requests.
    let (mut recorded, mut cases) = (BTreeMap::new(), Vec::new());
    for record in records {
        let case = record.to_case(api, &|id| recorded.get(&id).cloned())?;
        let (request, ending) = (HttpRequest::default(), Ending::Malformed { reason: String::new() });
        let exchange = Interaction {
            twin: None,
            case: Arc::new(case.clone()),
            sent: Default::default(),
            elapsed: Default::default(),
            request,
            ending,
        };
        recorded.insert(case.id, Arc::new(exchange));
        cases.push(case);
    }
    Ok(cases)
}

/// Whether a step writes to a thing that a list showed, such as a default that the other problems' steps rely on.
pub(super) fn may_spoil_others(api: &Api, problem: &Problem) -> bool {
    let steps = problem.steps.unpack();
    let cases = || steps.iter().map(|step| &step.test_case);
    let operation = |case: &CaseRecord| api.operation_named(&case.operation);
    let is_a_list =
        |case: &CaseRecord| case.derivations.is_empty() && operation(case).is_some_and(|it| it.method.is_safe());
    cases().any(|case| {
        let Some(write) = operation(case).filter(|it| !it.method.is_safe()) else { return false };
        let mut targets = case.derivations.iter().filter(|it| write.path.ends_with(&format!("{{{}}}", it.place.name)));
        targets.any(|target| cases().any(|source| source.id == target.from && is_a_list(source)))
    })
}

/// Nothing is sent for a problem that could not be played to its end, or not be seen there.
fn refuse_if_barred(run: &Run, problem: &Problem, trace: &Trace) -> Result<(), String> {
    let Run { api, allowed, settings, plan, .. } = run;
    if let Some(barred) = trace.requests().find(|case| !allowed.contains(case.operation)) {
        return Err(format!("{} may not be sent", api.operation(barred.operation).name));
    }
    if plan.ignores(api.operation(trace.last.operation), &problem.check)
        || (problem.check != DIFFERENCES && !settings.is_on(&format!("checks.{}", problem.check)))
    {
        return Err(format!("the check {} is off", problem.check));
    }
    Ok(())
}
