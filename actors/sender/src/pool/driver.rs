//! The pool's task: it puts the dispatcher's decisions on the wire, and keeps the clock for the drain.

use std::collections::BTreeMap;
use std::panic::AssertUnwindSafe;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};
use restest_actor::{Mailbox, panic_text};
use restest_messages::{EngineFigures, Exchange, Note, Request, ToGenerator, ToReporter, ToScheduler};
use restest_run::{Phase, Run};
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::sync::oneshot;
use tokio::time::sleep_until;

use super::dispatch::{Answer, Dispatch, Ticket};
use crate::Session;

const LOOK_FOR_STALLS_EVERY: Duration = Duration::from_millis(50);
const REPORT_EVERY: Duration = Duration::from_secs(1);

pub(super) struct Neighbours {
    pub judge: Mailbox<Exchange>,
    pub generator: Mailbox<ToGenerator>,
    pub scheduler: Mailbox<ToScheduler>,
    pub reporter: Mailbox<ToReporter>,
}

pub(super) struct Driver<'a> {
    run: &'a Run,
    session: &'a Session,
    neighbours: Neighbours,
    dispatch: Dispatch<Request>,
    /// Dropping one closes its request.
    leashes: BTreeMap<Ticket, oneshot::Sender<()>>,
    next_look: Duration,
    next_report: Duration,
    exchanges: u64,
}

/// A request that is no longer on the wire.
struct Landed {
    ticket: Ticket,
    fate: Fate,
}

enum Fate {
    Exchanged(Exchange),
    NotSent(ToGenerator),
    Lost,
}

impl<'a> Driver<'a> {
    pub fn new(run: &'a Run, session: &'a Session, neighbours: Neighbours) -> Self {
        let (next_look, next_report) = (Duration::ZERO, Duration::ZERO);
        Self {
            run,
            session,
            neighbours,
            dispatch: Dispatch::new(run),
            leashes: BTreeMap::new(),
            next_look,
            next_report,
            exchanges: 0,
        }
    }

    pub async fn drive(mut self, mut inbox: UnboundedReceiver<Request>) {
        let run = self.run;
        let mut flights = FuturesUnordered::new();
        let mut timer = pin!(sleep_until(run.started));
        let mut patience = pin!(patience_runs_out(run));
        let (mut open, mut given_up) = (true, false);
        while open || !self.dispatch.is_empty() {
            tokio::select! {
                biased;
                () = &mut patience => {
                    given_up = true;
                    break;
                }
                () = &mut timer => self.tick(),
                Some(landed) = flights.next() => self.land(landed),
                request = inbox.recv(), if open => match request {
                    Some(request) => self.accept(request),
                    None => open = false,
                },
            }
            while let Ok(request) = inbox.try_recv() {
                self.accept(request);
            }
            if run.phase.get() != Phase::Running {
                self.dispatch.decline_queued();
            }
            let now = run.started.elapsed();
            while let Some((ticket, request)) = self.dispatch.launch(now) {
                let (leash, released) = oneshot::channel();
                self.leashes.insert(ticket, leash);
                flights.push(fly(run, self.session, ticket, request, released));
            }
            self.tell_neighbours();
            let wake = run.started + self.dispatch.waits_until().map_or(self.next_look, |due| due.min(self.next_look));
            if wake != timer.deadline() {
                timer.as_mut().reset(wake);
            }
        }
        drop(flights);
        self.dispatch.decline_queued();
        self.dispatch.decline_held();
        self.tell_neighbours();
        self.report(given_up);
        while let Some(request) = inbox.recv().await {
            self.hand_back(request);
        }
    }

    fn accept(&mut self, request: Request) {
        if self.run.allowed.contains(request.case.operation) {
            self.dispatch.push(request.case.operation, request, self.run.started.elapsed());
        } else {
            self.hand_back(request);
        }
    }

    fn tick(&mut self) {
        let now = self.run.started.elapsed();
        if now >= self.next_look {
            self.next_look = now + LOOK_FOR_STALLS_EVERY;
            self.dispatch.look_for_stalls(now);
            // Once no new request starts, silence says nothing about the API.
            if self.run.phase.get() == Phase::Running
                && let Some(leader) = self.dispatch.break_convoy(now)
            {
                self.leashes.remove(&leader);
            }
        }
        if now >= self.next_report {
            self.next_report = now + REPORT_EVERY;
            self.report(false);
            for trouble in self.session.take_troubles() {
                let remark = format!("A token was not renewed, and the run keeps trying: {trouble}.");
                self.neighbours.reporter.post(ToReporter::Note(Note::Remark(remark)));
            }
        }
    }

    fn land(&mut self, Landed { ticket, fate }: Landed) {
        let now = self.run.started.elapsed();
        self.leashes.remove(&ticket);
        match fate {
            Fate::Exchanged(exchange) => {
                let interaction = &exchange.interaction;
                let answer = interaction.status().map(|status| Answer { status, elapsed: interaction.elapsed });
                self.dispatch.land(ticket, answer, now);
                if self.run.settings.schedule.wait_when_told_to && interaction.is_told_to_wait() {
                    self.dispatch.decline(interaction.case.operation);
                }
                self.exchanges += 1;
                // Waiting here would hold up the other requests while their clocks run. The credits bound these.
                self.neighbours.judge.post(exchange);
            }
            Fate::NotSent(message) => {
                self.dispatch.land(ticket, None, now);
                self.neighbours.generator.post(message);
            }
            Fate::Lost => self.dispatch.land(ticket, None, now),
        }
    }

    fn tell_neighbours(&mut self) {
        // The pace goes first, so that a declined request's credit is not spent on the same stalled operation.
        if let Some(pace) = self.dispatch.take_pace() {
            self.neighbours.scheduler.post(ToScheduler::Pace(pace));
        }
        for request in self.dispatch.take_declined() {
            self.hand_back(request);
        }
    }

    fn hand_back(&self, request: Request) {
        self.neighbours.generator.post(ToGenerator::NotSent(request.case, request.credit));
    }

    fn report(&mut self, gave_up: bool) {
        let figures = EngineFigures {
            requests_sent: self.session.requests_sent(),
            given_up: if gave_up { self.session.cases_sent().saturating_sub(self.exchanges) } else { 0 },
            replies_echoing_a_key: self.session.echoes(),
            keys_held: self.session.keys_held(),
            schemes_given: self.session.schemes_given(),
            ..self.dispatch.figures(self.run.started.elapsed())
        };
        self.neighbours.reporter.post(ToReporter::Note(Note::Engine(figures)));
    }
}

async fn fly(
    run: &Run,
    session: &Session,
    ticket: Ticket,
    Request { case, http, credit, .. }: Request,
    released: oneshot::Receiver<()>,
) -> Landed {
    let exchange = session.exchange(run, Arc::clone(&case), http, released.map(drop));
    let fate = match AssertUnwindSafe(exchange).catch_unwind().await {
        Ok(Ok(interaction)) => Fate::Exchanged(Exchange { interaction: Arc::new(interaction), credit }),
        Ok(Err(reason)) => {
            tracing::debug!("a request was not sent: {reason}");
            Fate::NotSent(ToGenerator::NotSent(case, credit))
        }
        Err(panic) => {
            run.failures.record("the sender lost a request", session.mask(&panic_text(&*panic)));
            Fate::Lost
        }
    };
    Landed { ticket, fate }
}

/// Ends when the requests that are still on the wire are to be given up.
async fn patience_runs_out(run: &Run) {
    let after = async |phase: Phase, grace: Duration| {
        run.phase.reached(phase).await;
        tokio::time::sleep(grace).await;
    };
    let schedule = &run.settings.schedule;
    // As a set, each is polled only when it is woken, and not for every request.
    let mut graces = FuturesUnordered::from_iter([
        after(Phase::Draining, run.settings.engine.read_timeout.saturating_add(schedule.straggler_grace)),
        after(Phase::Interrupted, schedule.interrupt_grace),
        after(Phase::Abandoned, Duration::ZERO),
    ]);
    graces.next().await;
}
