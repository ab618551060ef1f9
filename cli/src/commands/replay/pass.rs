//! One pass over a problem's steps, with identifiers and names of its own.

use std::sync::Arc;

use restest_case::{Derivation, Ending, Identity, Interaction, Place, Purpose, TestCase};
use restest_judge::Judge;
use restest_messages::{Judged, Sighting};
use restest_openapi::Location;
use restest_report::{Problem, StepRecord};
use restest_run::{Pcg, Run};
use restest_sender::Session;
use restest_values::{Part, Resending, only_found, parts_of, remove};

pub(super) struct Pass<'a> {
    run: &'a Run,
    session: &'a Session,
    problem: &'a Problem,
    rng: Pcg,
    /// Its own, so that no other problem's writes or caps bear on the verdict.
    judge: Judge,
    resending: Resending,
    pub judged: Vec<Judged>,
    /// Why the last step may not meet what it met in the run.
    pub doubt: Option<String>,
    pub listed: Listed,
}

/// The values, outside paths, that the run took from lists of things that no step makes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Listed {
    /// They are read anew, and none has differed so far.
    AsInTheRun,
    Differing,
    /// They are not read anew.
    Kept,
}

pub(super) struct Answer {
    pub exchange: Arc<Interaction>,
    pub shows_the_problem: bool,
}

impl<'a> Pass<'a> {
    pub fn new(run: &'a Arc<Run>, session: &'a Session, problem: &'a Problem, rng: Pcg) -> Self {
        let (judge, resending) = (Judge::new(Arc::clone(run)), Resending::default());
        Self {
            run,
            session,
            problem,
            rng,
            judge,
            resending,
            judged: Vec::new(),
            doubt: None,
            listed: Listed::AsInTheRun,
        }
    }

    /// Sends the earlier steps, and returns the last, ready to go.
    pub async fn prepare(&mut self) -> Result<TestCase, String> {
        let steps = self.problem.steps.unpack();
        let (last, earlier) = steps.split_last().ok_or("the report holds no steps for it")?;
        for step in earlier {
            self.send_earlier(step).await?;
        }
        let (case, gap) = self.case_of(last)?;
        self.doubt = self.doubt.take().or(gap).or_else(|| self.other_thing(last, &case));
        Ok(TestCase { purpose: Purpose::Confirm, ..case })
    }

    /// Says so if a list has given the step another thing than it had in the run. The fault may be the thing's.
    fn other_thing(&self, step: &StepRecord, case: &TestCase) -> Option<String> {
        let mut in_the_path = case.derivations.iter().filter(|it| it.place.location == Location::Path);
        let is_another = |place| case.value_at(place) != step.test_case.value_at(place);
        let moved = in_the_path.find(|it| only_found(self.run, &it.from.case) && is_another(&it.place))?;
        Some(format!("the server lists another {} than the one that had the fault", moved.place.name))
    }

    async fn send_earlier(&mut self, step: &StepRecord<'_>) -> Result<(), String> {
        let (mut case, gap) = self.case_of(step)?;
        let mut exchange = self.send(&case).await?.exchange;
        let steps = self.problem.steps.unpack();
        let derivations = steps.iter().flat_map(|later| &later.test_case.derivations);
        let mut wanted = derivations.filter(|derivation| derivation.from == step.test_case.id);
        if wanted.any(|it| !Resending::yields(&exchange, &it.spot)) && self.loosen(&mut case, &exchange) {
            exchange = self.send(&case).await?.exchange;
        }
        if !exchange.succeeded() {
            let broke_down = matches!(exchange.status(), None | Some(429 | 500..))
                || (exchange.status() == Some(401) && case.identity == Identity::default());
            let breakdown =
                broke_down.then(|| format!("its step {} {}", step.test_case.operation, in_words(&exchange)));
            self.doubt = self.doubt.take().or(gap).or(breakdown);
        }
        self.resending.note(step.test_case.id.0, exchange);
        Ok(())
    }

    /// Changes a step that did not supply its value: a list loses its filters, and a creation gets other names. False
    /// if there is nothing to change.
    fn loosen(&mut self, case: &mut TestCase, exchange: &Interaction) -> bool {
        if !exchange.request.method.is_safe() {
            return self.rename(case, exchange);
        }
        // What an unfiltered list shows may be anybody's.
        let may_widen = !self.run.settings.memory.change_only_what_the_run_made;
        let is_a_filter = |part: &Part| may_widen && !part.required && part.place.location == Location::Query;
        parts_of(self.run, case).into_iter().filter(is_a_filter).filter(|part| remove(case, &part.place)).count() > 0
    }

    /// Another problem's steps, or an earlier replay, may have taken a name. False unless the reply says so.
    pub fn rename(&mut self, case: &mut TestCase, refused: &Interaction) -> bool {
        refused.reply().is_some_and(|reply| Resending::rename(self.run, case, reply, &mut self.rng))
    }

    /// Also says which value is still the run's, if one is.
    fn case_of(&mut self, step: &StepRecord) -> Result<(TestCase, Option<String>), String> {
        let earlier = |id| self.resending.exchange(id);
        let mut case = step.test_case.to_case(&self.run.api, &earlier).map_err(|error| error.to_string())?;
        let mut stale = self.update(step, &mut case);
        // A step that is meant to be refused is so for its path.
        let has_an_expectation = case.step.as_ref().is_some_and(|step| step.expectation.is_some());
        let is_guarded = self.run.settings.memory.change_only_what_the_run_made;
        stale.retain(|place| is_guarded || !has_an_expectation || place.location == Location::Path);
        let name = &step.test_case.operation;
        let gap = stale.first().map(|place| format!("no earlier step gave {name} a value for {}", place.dotted()));
        let writes = !self.run.api.operation(case.operation).method.is_safe();
        match gap {
            Some(gap) if writes && is_guarded => Err(gap),
            gap => Ok((case, gap)),
        }
    }

    /// Returns the places that got no new value.
    fn update(&mut self, step: &StepRecord, case: &mut TestCase) -> Vec<Place> {
        let is_listed = |it: &Derivation| it.place.location != Location::Path && only_found(self.run, &it.from.case);
        case.derivations.retain(|derivation| self.listed != Listed::Kept || !is_listed(derivation));
        let stale = self.resending.update(self.run, case, &mut self.rng);
        let differs = |it: &Derivation| case.value_at(&it.place) != step.test_case.value_at(&it.place);
        if case.derivations.iter().any(|derivation| is_listed(derivation) && differs(derivation)) {
            self.listed = Listed::Differing;
        }
        stale
    }

    pub async fn send(&mut self, case: &TestCase) -> Result<Answer, String> {
        let exchange = self.exchange(case).await?;
        Ok(self.judge(exchange))
    }

    pub async fn exchange(&self, case: &TestCase) -> Result<Interaction, String> {
        let unsent = |why: String| format!("{} was not sent: {why}", self.run.api.operation(case.operation).name);
        let http =
            restest_wire::encode(&self.run.api, &self.run.base_url, case).map_err(|why| unsent(why.to_string()))?;
        self.session.send(self.run, Arc::new(case.clone()), http).await.map_err(|why| unsent(why.to_string()))
    }

    pub fn judge(&mut self, exchange: Interaction) -> Answer {
        let exchange = Arc::new(exchange);
        let ruling = self.judge.judge(Arc::clone(&exchange));
        self.judged.push(ruling.judged);
        let is_the_problem = |sighting: &Sighting| sighting.problem.to_string() == self.problem.id;
        Answer { exchange, shows_the_problem: ruling.sightings.iter().any(is_the_problem) }
    }
}

/// How the exchange ended, as the end of a sentence.
pub(super) fn in_words(exchange: &Interaction) -> String {
    match &exchange.ending {
        Ending::Answered(reply) => format!("answered {}", reply.status),
        Ending::Malformed { reason } => format!("answered with something other than HTTP ({reason})"),
        Ending::Failed(failure) => format!("got no answer ({})", failure.reason),
    }
}
