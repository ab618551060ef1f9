//! Sends one problem's steps, and judges the last.

use std::sync::Arc;

use restest_judge::Judge;
use restest_messages::{Ending, Identity, Interaction, Judged, Pcg, Place, Purpose, Run, Sighting, TestCase};
use restest_openapi::Location;
use restest_report::{Problem, StepRecord};
use restest_sender::Session;
use restest_values::{Part, Resending, parts_of, remove};

use super::verdict::Verdict;

pub(super) struct Player<'a> {
    run: Arc<Run>,
    session: &'a Session,
    rng: Pcg,
    /// Every exchange, when reports are to be written.
    judged: Option<Vec<Judged>>,
}

/// One pass over a problem's steps.
struct Pass {
    /// Its own, so that no problem's writes or caps bear on another's verdict.
    judge: Judge,
    resending: Resending,
    /// Why the last step may not have met what it met in the run.
    doubt: Option<String>,
}

struct Answer {
    exchange: Arc<Interaction>,
    sightings: Vec<Sighting>,
}

impl Answer {
    fn shows(&self, problem: &Problem) -> bool {
        self.sightings.iter().any(|sighting| sighting.problem.to_string() == problem.id)
    }

    fn in_words(&self) -> String {
        match &self.exchange.ending {
            Ending::Answered(reply) => format!("answered {}", reply.status),
            Ending::Malformed { reason } => format!("answered with something other than HTTP ({reason})"),
            Ending::Failed(failure) => format!("got no answer ({})", failure.reason),
        }
    }
}

impl<'a> Player<'a> {
    pub fn new(run: Arc<Run>, session: &'a Session, keeps_exchanges: bool) -> Self {
        Self { rng: run.stream("replay", 0), run, session, judged: keeps_exchanges.then(Vec::new) }
    }

    pub fn into_judged(self) -> Vec<Judged> {
        self.judged.unwrap_or_default()
    }

    pub async fn play(&mut self, problem: &Problem) -> Verdict {
        self.try_to_play(problem).await.unwrap_or_else(Verdict::CouldNotTell)
    }

    async fn try_to_play(&mut self, problem: &Problem) -> Result<Verdict, String> {
        let (last, earlier) = problem.steps.split_last().ok_or("the report holds no steps for it")?;
        self.refuse_if_barred(problem)?;
        let mut pass = Pass { judge: Judge::new(Arc::clone(&self.run)), resending: Resending::default(), doubt: None };
        for step in earlier {
            self.prepare(step, problem, &mut pass).await?;
        }
        let (case, gap) = self.case_of(last, &mut pass)?;
        let case = TestCase { purpose: Purpose::Confirm, ..case };
        let answer = self.send(case.clone(), &mut pass).await?;
        pass.doubt = pass.doubt.take().or(gap.filter(|_| !answer.exchange.succeeded()));
        if answer.shows(problem) {
            return Ok(Verdict::StillThere(answer.in_words()));
        }
        // In the run, an earlier request may have taken a name that this one uses.
        if answer.exchange.succeeded()
            && case.step.is_none()
            && !self.run.api.operation(case.operation).method.is_safe()
        {
            let again = self.send(case, &mut pass).await?;
            if again.shows(problem) {
                return Ok(Verdict::StillThere(format!("{} when sent twice", again.in_words())));
            }
        }
        Ok(self.without_a_sighting(problem, &answer, pass.doubt))
    }

    /// Sends one of the steps before the last.
    async fn prepare(&mut self, step: &StepRecord, problem: &Problem, pass: &mut Pass) -> Result<(), String> {
        let (mut case, gap) = self.case_of(step, pass)?;
        let mut answer = self.send(case.clone(), pass).await?;
        let derivations = problem.steps.iter().flat_map(|later| &later.test_case.derivations);
        let mut wanted = derivations.filter(|derivation| derivation.from == step.test_case.id);
        if wanted.any(|it| !Resending::yields(&answer.exchange, &it.spot)) && self.loosen(&mut case, &answer) {
            answer = self.send(case, pass).await?;
        }
        if !answer.exchange.succeeded() {
            let broke_down = matches!(answer.exchange.status(), None | Some(429 | 500..));
            let breakdown = broke_down.then(|| format!("its step {} {}", step.test_case.operation, answer.in_words()));
            pass.doubt = pass.doubt.take().or(gap).or(breakdown);
        }
        pass.resending.note(step.test_case.id.0, answer.exchange);
        Ok(())
    }

    /// Changes a step that did not supply its value: a list loses its filters, and a creation gets other names, as
    /// another problem's steps or an earlier replay may have taken them. False if there is nothing to change.
    fn loosen(&mut self, case: &mut TestCase, answer: &Answer) -> bool {
        let operation = self.run.api.operation(case.operation);
        if !operation.method.is_safe() {
            return answer
                .exchange
                .reply()
                .is_some_and(|reply| Resending::rename(&self.run, case, reply, &mut self.rng));
        }
        // What an unfiltered list shows may be anybody's.
        let may_widen = !self.run.settings.memory.change_only_what_the_run_made;
        let is_a_filter = |part: &Part| may_widen && !part.required && part.place.location == Location::Query;
        parts_of(&self.run, case).into_iter().filter(is_a_filter).filter(|part| remove(case, &part.place)).count() > 0
    }

    /// Nothing is sent for a problem that could not be played to its end, or not be seen there.
    fn refuse_if_barred(&self, problem: &Problem) -> Result<(), String> {
        let Run { api, allowed, settings, plan, .. } = &*self.run;
        for name in problem.steps.iter().map(|step| &step.test_case.operation) {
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

    /// Also says which value is still the run's, if one is.
    fn case_of(&mut self, step: &StepRecord, pass: &mut Pass) -> Result<(TestCase, Option<String>), String> {
        let earlier = |id| pass.resending.exchange(id);
        let mut case = step.test_case.to_case(&self.run.api, &earlier).map_err(|error| error.to_string())?;
        let mut stale = pass.resending.update(&self.run, &mut case, &mut self.rng);
        // A step that is meant to be refused is so for its path.
        let has_an_expectation = case.step.as_ref().is_some_and(|step| step.expectation.is_some());
        let is_guarded = self.run.settings.memory.change_only_what_the_run_made;
        stale.retain(|place| is_guarded || !has_an_expectation || place.location == Location::Path);
        let gap = stale
            .first()
            .map(|place| format!("no earlier step gave {} a value for {}", step.test_case.operation, place.dotted()));
        let writes = !self.run.api.operation(case.operation).method.is_safe();
        match gap {
            Some(gap) if writes && is_guarded => Err(gap),
            gap => Ok((case, gap)),
        }
    }

    async fn send(&mut self, case: TestCase, pass: &mut Pass) -> Result<Answer, String> {
        let case = Arc::new(case);
        let unsent = |why: String| format!("{} was not sent: {why}", self.run.api.operation(case.operation).name);
        let http =
            restest_wire::encode(&self.run.api, &self.run.base_url, &case).map_err(|why| unsent(why.to_string()))?;
        let exchange =
            self.session.send(&self.run, Arc::clone(&case), http).await.map_err(|why| unsent(why.to_string()))?;
        let exchange = Arc::new(exchange);
        let ruling = pass.judge.judge(Arc::clone(&exchange));
        if let Some(judged) = &mut self.judged {
            judged.push(ruling.judged);
        }
        Ok(Answer { exchange, sightings: ruling.sightings })
    }

    /// *Fixed* needs a request that got as far as the one that showed the problem.
    fn without_a_sighting(&self, problem: &Problem, answer: &Answer, doubt: Option<String>) -> Verdict {
        let case = &answer.exchange.case;
        let (status, before) = (answer.exchange.status(), problem.interaction.outcome.status);
        let said = answer.in_words();
        let is_derived =
            |name: &str| case.derivations.iter().any(|it| it.place == Place::parameter(Location::Path, name));
        let names_an_unknown_thing =
            case.parameters.iter().any(|it| it.location == Location::Path && !is_derived(&it.name));
        let was_meant_to_be_refused = case.step.is_some() || !matches!(case.identity, Identity::User(_));
        let could_be_the_fix = |status| was_meant_to_be_refused || before == Some(status);
        match (status, doubt) {
            (None, _) => Verdict::CouldNotTell(format!("it {said}")),
            (_, Some(doubt)) => Verdict::CouldNotTell(doubt),
            (Some(500..), _) if status == before && problem.kind.code < 200 => {
                Verdict::StillThere(format!("{said}, in other words"))
            }
            (Some(500.. | 429), _) => Verdict::CouldNotTell(format!("it {said}")),
            (Some(status @ (401 | 403)), _) if !could_be_the_fix(status) => {
                Verdict::CouldNotTell(format!("it {said}; give the run's keys with --auth"))
            }
            (Some(status @ (404 | 405)), _) if !could_be_the_fix(status) && !names_an_unknown_thing => {
                Verdict::CouldNotTell(format!("it {said}, so it may not have reached the fault"))
            }
            _ if problem.reproduced == Some(false) => {
                Verdict::CouldNotTell(format!("it {said}, as it did when the run tried again"))
            }
            _ if problem.reproduced.is_none() && matches!(before, Some(502..=504)) => {
                Verdict::CouldNotTell(format!("it {said}, but the run's answer may have come from its load alone"))
            }
            _ => Verdict::Fixed(said),
        }
    }
}
