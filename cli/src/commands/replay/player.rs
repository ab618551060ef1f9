//! The ways in which a problem is tried, from the gentlest on.

use std::sync::Arc;

use futures_util::future::{join, join_all};
use restest_case::{Interaction, TestCase};
use restest_messages::Judged;
use restest_openapi::Api;
use restest_report::{CaseRecord, Problem, Report};
use restest_run::Run;
use restest_sender::Session;

use super::absence;
use super::pass::{Answer, Listed, Pass, in_words};
use super::verdict::Verdict;

const MOST_AT_ONCE: usize = 16;
const ROUNDS_IN_COMPANY: usize = 4;

pub(super) struct Player<'a> {
    run: &'a Arc<Run>,
    session: &'a Session,
    report: &'a Report,
    /// Those of the problem that is being played.
    passes: Vec<Pass<'a>>,
    passes_made: u64,
}

impl<'a> Player<'a> {
    pub fn new(run: &'a Arc<Run>, session: &'a Session, report: &'a Report) -> Self {
        Self { run, session, report, passes: Vec::new(), passes_made: 0 }
    }

    /// The exchanges since the last call.
    pub fn take_judged(&mut self) -> Vec<Judged> {
        self.passes.drain(..).flat_map(|pass| pass.judged).collect()
    }

    pub async fn play(&mut self, problem: &'a Problem) -> Verdict {
        self.try_to_play(problem).await.unwrap_or_else(Verdict::CouldNotTell)
    }

    async fn try_to_play(&mut self, problem: &'a Problem) -> Result<Verdict, String> {
        refuse_if_barred(self.run, problem)?;
        let pass = &mut self.begin_passes(problem, 1)[0];
        let case = pass.prepare().await?;
        let answer = pass.send(&case).await?;
        if answer.shows_the_problem {
            return Ok(Verdict::StillThere(in_words(&answer.exchange)));
        }
        let mut latest = Arc::clone(&answer.exchange);
        if let Some((again, how)) = once_more(pass, case, &answer.exchange).await? {
            if again.shows_the_problem {
                return Ok(Verdict::StillThere(format!("{} {how}", in_words(&again.exchange))));
            }
            latest = again.exchange;
        }
        let doubt = pass.doubt.take();
        if pass.listed == Listed::Differing
            && let Some(shown) = self.with_the_runs_values(problem).await?
        {
            return Ok(Verdict::StillThere(format!("{} with the run's own values", in_words(&shown))));
        }
        let at_once =
            self.report.engine.peak_concurrency.min(self.run.settings.engine.max_concurrency).min(MOST_AT_ONCE);
        let rounds = if at_once > 1 && may_need_company(problem, &answer.exchange) { ROUNDS_IN_COMPANY } else { 0 };
        for _ in 0..rounds {
            if let Some(shown) = self.in_company(problem, at_once, &latest).await? {
                return Ok(Verdict::StillThere(format!("{} among several requests at once", in_words(&shown))));
            }
        }
        Ok(absence::verdict(self.report, problem, &answer.exchange, doubt))
    }

    /// A value from a list may be a mere word, which the list now gives in a form that the API refuses.
    async fn with_the_runs_values(&mut self, problem: &'a Problem) -> Result<Option<Arc<Interaction>>, String> {
        let pass = &mut self.begin_passes(problem, 1)[0];
        pass.listed = Listed::Kept;
        let case = pass.prepare().await?;
        let answer = pass.send(&case).await?;
        Ok(answer.shows_the_problem.then_some(answer.exchange))
    }

    fn begin_passes(&mut self, problem: &'a Problem, count: usize) -> &mut [Pass<'a>] {
        let first = self.passes.len();
        for _ in 0..count {
            self.passes_made += 1;
            self.passes.push(Pass::new(self.run, self.session, problem, self.run.stream("replay", self.passes_made)));
        }
        &mut self.passes[first..]
    }

    /// Sends the last step as the run did, among others. Pairs of it race for one thing each, and all of them race
    /// with further passes of the earlier steps. `latest` is the last answer that it got alone.
    async fn in_company(
        &mut self,
        problem: &'a Problem,
        at_once: usize,
        latest: &Interaction,
    ) -> Result<Option<Arc<Interaction>>, String> {
        let pairs = (at_once + 1) / 3;
        let (passes, company) = self.begin_passes(problem, at_once - pairs).split_at_mut(pairs);
        let mut cases = Vec::new();
        for pass in passes.iter_mut() {
            let mut case = pass.prepare().await?;
            pass.rename(&mut case, latest);
            cases.push(case);
        }
        let sending = passes.iter().zip(&cases).map(|(pass, case)| join_all([case; 2].map(|it| pass.exchange(it))));
        let (exchanges, _) = join(join_all(sending), join_all(company.iter_mut().map(Pass::prepare))).await;
        let mut answers = Vec::new();
        for (pass, pair) in passes.iter_mut().zip(exchanges) {
            answers.extend(pair.into_iter().flatten().map(|exchange| pass.judge(exchange)));
        }
        Ok(answers.into_iter().find(|answer| answer.shows_the_problem).map(|answer| answer.exchange))
    }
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
fn refuse_if_barred(run: &Run, problem: &Problem) -> Result<(), String> {
    let Run { api, allowed, settings, plan, .. } = run;
    for name in problem.steps.unpack().iter().map(|step| &step.test_case.operation) {
        if !api.operation_named(name).is_some_and(|operation| allowed.contains(operation.id)) {
            return Err(format!("{name} may not be sent"));
        }
    }
    let is_ignored = api.operation_named(&problem.operation).is_some_and(|it| plan.ignores(it, &problem.check));
    if is_ignored || !settings.is_on(&format!("checks.{}", problem.check)) {
        return Err(format!("the check {} is off", problem.check));
    }
    Ok(())
}

/// A write goes once more: the problem may need a name that is taken, as it was in the run, or one that is not.
async fn once_more(
    pass: &mut Pass<'_>,
    mut case: TestCase,
    first: &Interaction,
) -> Result<Option<(Answer, &'static str)>, String> {
    let how = match first.succeeded() {
        _ if case.step.is_some() || first.request.method.is_safe() => return Ok(None),
        true => "when sent twice",
        false if pass.rename(&mut case, first) => "under another name",
        false => return Ok(None),
    };
    Ok(Some((pass.send(&case).await?, how)))
}

/// Whether the server broke down in the run, and the request gets far enough now to be hindered by others.
fn may_need_company(problem: &Problem, alone: &Interaction) -> bool {
    match problem.interaction.unpack().outcome.status {
        Some(502..) => matches!(alone.status(), Some(..429)),
        Some(500) | None => alone.succeeded() || alone.status() == Some(409),
        Some(_) => false,
    }
}
