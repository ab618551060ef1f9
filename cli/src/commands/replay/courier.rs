//! Carries a replay's requests: through the gate, to the API, and past the judge.

use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use restest_case::{CaseId, Place, TestCase};
use restest_generator::{Courier, Gate, Unsent};
use restest_judge::{Judge, Ruling};
use restest_messages::Lesson;
use restest_run::Run;
use restest_sender::Session;
use restest_values::rewrite;
use serde_json::Value;

pub(super) struct Direct<'a> {
    pub run: &'a Arc<Run>,
    session: &'a Session,
    pub gate: RefCell<Gate>,
    judge: RefCell<Judge>,
    /// Of the problem that is being played.
    pub rulings: RefCell<Vec<Ruling>>,
    sent: Cell<u64>,
}

impl<'a> Direct<'a> {
    pub fn new(run: &'a Arc<Run>, session: &'a Session) -> Self {
        let (gate, judge) = (Gate::new(Arc::clone(run)).into(), Judge::new(Arc::clone(run)).into());
        Self { run, session, gate, judge, rulings: RefCell::default(), sent: Cell::new(0) }
    }

    /// The steps hold what the run's `setup` made, and this replay's has made it anew.
    fn use_the_supplied_values(&self, case: &mut TestCase) {
        let parameters = case.parameters.iter().map(|it| Place::parameter(it.location, &it.name));
        let mut waiting: Vec<_> = parameters.chain([Place::in_body("")]).collect();
        while let Some(place) = waiting.pop() {
            match (self.run.plan.supplied.get(&place.dotted()), case.value_at(&place)) {
                (Some(value), Some(_)) => _ = rewrite(case, &place, value.clone()),
                (_, Some(Value::Object(fields))) => waiting.extend(fields.keys().map(|key| place.child(key))),
                (_, Some(Value::Array(items))) => {
                    waiting.extend((0..items.len()).map(|at| place.child(&at.to_string())))
                }
                _ => {}
            }
        }
    }

    /// Starts afresh, so that no problem's caps bear on another's verdict.
    pub fn take_rulings(&self) -> Vec<Ruling> {
        self.judge.replace(Judge::new(Arc::clone(self.run)));
        self.rulings.take()
    }
}

impl Courier for Direct<'_> {
    async fn send(&self, cases: Vec<TestCase>, _alone: bool) -> Result<Vec<Lesson>, Unsent> {
        let mut sending = Vec::new();
        for mut case in cases {
            self.use_the_supplied_values(&mut case);
            self.sent.update(|sent| sent + 1);
            let http = self.gate.borrow().pass(&case)?;
            sending.push(self.session.send(self.run, Arc::new(TestCase { id: CaseId(self.sent.get()), ..case }), http));
        }
        let mut lessons = Vec::new();
        for exchange in join_all(sending).await {
            let interaction = Arc::new(exchange.map_err(|why| Unsent::Failed(why.to_string()))?);
            self.gate.borrow_mut().observe(&interaction);
            let ruling = self.judge.borrow_mut().judge(Arc::clone(&interaction));
            lessons.push(Lesson { interaction, sightings: ruling.sightings.clone() });
            self.rulings.borrow_mut().push(ruling);
        }
        Ok(lessons)
    }

    async fn wait(&self, pause: Duration) {
        tokio::time::sleep(pause).await;
    }
}
