//! A script, and the sequence of steps that it sends. A script judges nothing: it marks the steps to be judged.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use restest_case::{Expectation, Identity, Intent, Interaction, Step, TestCase};
use restest_openapi::OperationId;
use restest_run::Run;
use serde::Serialize;
use serde_json::Value;

use crate::bodies::Bodies;
use crate::driver::Driver;
use crate::requests::stripped;

const MOST_FALSE_STARTS: usize = 3;

/// It gives None where it could not go on, or found an innocent explanation: its suspicions are then dropped.
type Steps = dyn Fn(Sequence) -> BoxFuture<'static, Option<()>> + Send + Sync;

#[derive(Clone)]
pub struct Script {
    /// Its switch under `sequences.`. With one, it is sent for the server errors that it may cause, judged or not.
    shape: Option<&'static str>,
    /// The name of its check, and of that check's expectation.
    check: Option<(&'static str, &'static str)>,
    /// After its first rounds it is not sent again.
    pub is_brief: bool,
    /// Set where one round tries all that it has to try on this operation, whichever creation it starts with.
    pub covers: Option<OperationId>,
    steps: Arc<Steps>,
}

impl Script {
    pub(crate) fn new<F>(steps: impl Fn(Sequence) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Option<()>> + Send + 'static,
    {
        Self {
            shape: None,
            check: None,
            is_brief: false,
            covers: None,
            steps: Arc::new(move |sequence| Box::pin(steps(sequence))),
        }
    }

    /// Each round gets a copy of `given`.
    pub(crate) fn with<T, F>(given: T, steps: impl Fn(Sequence, T) -> F + Send + Sync + 'static) -> Self
    where
        T: Clone + Send + Sync + 'static,
        F: Future<Output = Option<()>> + Send + 'static,
    {
        Self::new(move |sequence| steps(sequence, given.clone()))
    }

    pub(crate) fn thorough(self, operation: OperationId) -> Self {
        Self { covers: Some(operation), ..self }
    }

    pub(crate) fn shaped(self, shape: &'static str) -> Self {
        Self { shape: Some(shape), ..self }
    }

    pub(crate) fn brief(self) -> Self {
        Self { is_brief: true, ..self }
    }

    pub(crate) fn of_check(self, name: &'static str, expectation: Option<&'static str>) -> Self {
        Self { check: expectation.map(|expectation| (name, expectation)), ..self }
    }

    pub fn check(&self) -> Option<&'static str> {
        self.check.map(|(name, _)| name)
    }

    pub fn name(&self) -> &'static str {
        self.shape.or(self.check()).unwrap_or_default()
    }

    pub(crate) fn is_on(&self, run: &Run) -> bool {
        let group = if self.shape.is_some() { "sequences" } else { "checks" };
        run.settings.is_on(&format!("{group}.{}", self.name()))
    }

    /// `round` counts its earlier runs, so that each can try something else.
    pub fn start(&self, run: Arc<Run>, driver: Arc<dyn Driver>, round: usize) -> BoxFuture<'static, Option<()>> {
        let is_judged = self.check().is_some_and(|check| run.settings.is_on(&format!("checks.{check}")));
        (self.steps)(Sequence { run, driver, round, script: self.clone(), is_judged, earlier: Vec::new() })
    }
}

/// A step that is yet to be sent.
#[derive(Clone)]
pub(crate) struct Planned {
    case: TestCase,
    step: Step,
    about: Option<Value>,
}

pub(crate) fn step(case: TestCase, description: &str) -> Planned {
    let case = TestCase { intent: Intent::Unknown, identity: Identity::default(), ..case };
    Planned { case, step: Step { description: description.into(), ..Step::default() }, about: None }
}

/// The request of `exchange` once more.
pub(crate) fn again(exchange: &Interaction, description: &str) -> Planned {
    step(TestCase::clone(&exchange.case), description)
}

impl Planned {
    pub fn by(mut self, identity: Identity) -> Self {
        self.case.identity = identity;
        self
    }

    /// When the steps are repeated to confirm a fault, this one first waits for a store that lags.
    pub fn patient(mut self) -> Self {
        self.step.is_patient = true;
        self
    }

    pub fn judged(mut self) -> Self {
        self.about.get_or_insert_default();
        self
    }

    /// It is judged, and the verdict can read `what`. Reports store that, so it holds none of the API's data.
    pub fn about(self, what: impl Serialize) -> Self {
        Self { about: serde_json::to_value(what).ok(), ..self }
    }

    /// A read that the verdict relies on, so that shrinking must not drop it.
    pub fn needed(mut self) -> Self {
        self.step.is_needed = true;
        self
    }

    pub fn holding_the_list(mut self) -> Self {
        self.step.holds_the_list = true;
        self
    }
}

pub struct Sequence {
    pub(crate) run: Arc<Run>,
    pub(crate) driver: Arc<dyn Driver>,
    pub(crate) round: usize,
    script: Script,
    is_judged: bool,
    earlier: Vec<Arc<Interaction>>,
}

impl Sequence {
    /// The operation's best guess, tried a few times. In most rounds it has optional fields too, which give the checks
    /// more to compare and the API more to refuse.
    pub(crate) async fn begin(&mut self, operation: OperationId, description: &str) -> Option<Arc<Interaction>> {
        let mut is_filled = self.round % 4 != 3;
        for attempt in 0..=MOST_FALSE_STARTS {
            let case = self.driver.best_guess(operation)?;
            let case = if is_filled { self.bodies().filled(case) } else { case };
            let mut planned = step(case, description);
            planned.case.intent = Intent::Acceptable;
            let exchange = self.send(planned).await?;
            if exchange.succeeded() {
                return Some(exchange);
            }
            self.earlier.pop();
            is_filled &= attempt == 0 || !matches!(exchange.status(), Some(400 | 422));
        }
        None
    }

    pub(crate) async fn create(&mut self, operation: OperationId) -> Option<Arc<Interaction>> {
        self.begin(operation, "create it").await
    }

    /// A creation with its required parts alone or, where the API wants more, its best guess. It starts the sequence
    /// afresh, so a second thing comes from `driver.renewed`.
    pub(crate) async fn create_plainly(&mut self, operation: OperationId) -> Option<Arc<Interaction>> {
        for attempt in 0..=MOST_FALSE_STARTS {
            let case = self.driver.best_guess(operation)?;
            let is_bare = attempt == 0 && self.round.is_multiple_of(2);
            let case = if is_bare { stripped(&self.run, case) } else { case };
            let case = if attempt < 2 { self.marked(case) } else { case };
            self.earlier.clear();
            if let Some(creation) = self.send(step(case, "create it")).await.filter(|it| it.succeeded()) {
                return Some(creation);
            }
        }
        None
    }

    /// The thing that `creation` made, once it can be read.
    pub(crate) async fn read_back(&mut self, read: OperationId, creation: &Interaction) -> Option<Arc<Interaction>> {
        let planned = step(self.least(read, creation)?, "read it");
        self.send_until(planned, |it| !it.is_missing()).await.filter(|it| it.succeeded())
    }

    /// A read that a verdict relies on. Unless it `is_settled`, it is sent once more after time for a store that lags.
    pub(crate) async fn send_until(
        &mut self,
        planned: Planned,
        is_settled: fn(&Interaction) -> bool,
    ) -> Option<Arc<Interaction>> {
        let first = self.send(planned.clone().needed()).await?;
        if is_settled(&first) {
            return Some(first);
        }
        self.earlier.pop();
        self.driver.be_patient().await;
        self.send(planned.needed().patient()).await
    }

    /// Makes `story` all that the next step has before it. A script can so try many things on one thing, and only the
    /// steps that matter are repeated and reported.
    pub(crate) fn retell(&mut self, story: &[&Arc<Interaction>]) {
        self.earlier = story.iter().copied().cloned().collect();
    }

    /// Whether the step succeeded. One that did not is no part of the sequence.
    pub(crate) async fn try_to_begin(&mut self, planned: Planned) -> Option<bool> {
        let has_begun = self.send(planned).await?.succeeded();
        self.earlier.pop_if(|_| !has_begun);
        Some(has_begun)
    }

    /// The best guess at `operation`, aimed at the thing that the first step made.
    pub(crate) fn aim(&self, operation: OperationId) -> Option<TestCase> {
        self.driver.aimed_at(operation, self.earlier.first()?)
    }

    /// Sends [`Self::aim`].
    pub(crate) async fn call(&mut self, operation: OperationId, description: &str) -> Option<Arc<Interaction>> {
        self.send(step(self.aim(operation)?, description)).await
    }

    pub(crate) fn bodies(&self) -> Bodies<'_> {
        Bodies { run: &self.run, driver: &*self.driver, round: self.round }
    }

    pub(crate) async fn send(&mut self, planned: Planned) -> Option<Arc<Interaction>> {
        self.send_together(vec![planned]).await?.pop()
    }

    /// None of them can be judged, as none has the others before it.
    pub(crate) async fn send_together(&mut self, steps: Vec<Planned>) -> Option<Vec<Arc<Interaction>>> {
        // A plan that ignores the check for any of the operations ignores it for the sequence.
        let is_ignored = |it: &Planned, check| self.run.plan.ignores(self.run.api.operation(it.case.operation), check);
        if self.script.check().is_some_and(|check| steps.iter().any(|planned| is_ignored(planned, check))) {
            self.is_judged = false;
            self.script.shape?;
        }
        let cases = steps.into_iter().enumerate().map(|(index, planned)| self.as_a_step(planned, index));
        let exchanges = self.driver.send(cases.collect()).await?;
        self.earlier.extend(exchanges.iter().cloned());
        Some(exchanges)
    }

    fn as_a_step(&self, Planned { case, step, about }: Planned, index: usize) -> TestCase {
        let expectation = about.zip(self.script.check).filter(|_| self.is_judged);
        let step = Step {
            shape: self.script.name().into(),
            number: u32::try_from(self.earlier.len() + index + 1).unwrap_or(u32::MAX),
            earlier: self.earlier.clone(),
            expectation: expectation.map(|(about, (_, name))| Expectation { name: name.into(), about }),
            is_with_the_last: index > 0,
            ..step
        };
        TestCase { step: Some(Box::new(step)), ..case }
    }
}
