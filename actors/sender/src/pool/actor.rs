//! The actor around [`Dispatch`]: it hands requests to workers, tells the others how it goes, and times the drain.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Duration;

use futures_util::future::{join_all, select_all};
use restest_actor::{Actor, Alarm, Mailbox, Running, SpawnError, spawn};
use restest_case::{Intent, Interaction};
use restest_messages::{EngineFigures, Note, Request, ToGenerator, ToReporter, ToScheduler, ToSender};
use restest_run::{Phase, Run};
use tokio::sync::oneshot;

use super::dispatch::{Answer, Dispatch, Ticket};
use super::worker::{Neighbours, Shared, Task, Worker};
use crate::session::Session;

const LOOK_FOR_STALLS_EVERY: Duration = Duration::from_millis(50);
const REPORT_EVERY: Duration = Duration::from_secs(1);

pub async fn start(
    run: Arc<Run>,
    own: &Mailbox<ToSender>,
    neighbours: Neighbours,
    session: Session,
) -> Result<Running, SpawnError> {
    let shared = Shared { run: Arc::clone(&run), session, pool: own.clone(), neighbours, exchanges: AtomicU64::new(0) };
    let pool = Pool {
        shared: Arc::new(shared),
        dispatch: Dispatch::new(&run),
        workers: Vec::new(),
        idle: Vec::new(),
        alarm: Alarm::new(&run, own, || ToSender::Wake),
        next_look: Duration::ZERO,
        next_report: Duration::ZERO,
    };
    spawn(pool, own, &run.failures).await
}

struct Pool {
    shared: Arc<Shared>,
    dispatch: Dispatch<Request>,
    /// Each is started when no other is idle.
    workers: Vec<WorkerHandle>,
    idle: Vec<usize>,
    alarm: Alarm<ToSender>,
    next_look: Duration,
    next_report: Duration,
}

struct WorkerHandle {
    mailbox: Mailbox<Task>,
    running: Running,
    ticket: Option<Ticket>,
    /// Dropping it closes the worker's request.
    cancel: Option<oneshot::Sender<()>>,
    is_to_blame: Arc<AtomicBool>,
}

impl Actor for Pool {
    type Message = ToSender;

    const NAME: &'static str = "sender";

    async fn handle(&mut self, message: ToSender) {
        let now = self.shared.run.started.elapsed();
        match message {
            ToSender::Request(request) => self.dispatch.push(request.case.operation, request.company, request, now),
            ToSender::Finished { worker, exchange } => self.finish(worker, exchange.as_deref(), now),
            ToSender::Wake => {}
        }
        if self.shared.run.phase.get() == Phase::Running {
            self.do_what_is_due(now);
            while let Some((ticket, request)) = self.dispatch.start_next(now) {
                self.assign(ticket, request, now).await;
            }
            self.alarm.ring_by(self.dispatch.waits_until().map_or(self.next_look, |due| due.min(self.next_look)), now);
        }
        self.tell_neighbours();
    }

    /// Requests that have not left are dropped. Those on the wire get their time.
    async fn drain(&mut self) {
        self.report(false);
        self.workers.iter().for_each(|worker| worker.mailbox.drain());
        let all_ended = || join_all(self.workers.iter().map(|worker| worker.running.ended()));
        let gave_up = tokio::select! {
            biased;
            _ = all_ended() => false,
            () = patience_runs_out(&self.shared.run) => true,
        };
        if gave_up {
            tracing::debug!("the requests that are still on the wire are given up");
            self.workers.iter().for_each(|worker| worker.running.kill());
            all_ended().await;
        }
        self.report(gave_up);
        if let skipped @ 1.. = self.shared.session.skipped_by_hooks() {
            let remark = format!("Requests that a hook skipped: {skipped}.");
            self.shared.neighbours.reporter.post(ToReporter::Note(Note::Remark(remark)));
        }
    }
}

impl Pool {
    async fn assign(&mut self, ticket: Ticket, request: Request, now: Duration) {
        if self.idle.is_empty()
            && let Err(error) = self.add_worker().await
        {
            self.shared.run.failures.record("the sender lost a request", error.to_string());
        }
        let Some(index) = self.idle.pop() else { return self.dispatch.finish(ticket, None, now) };
        let (worker, (cancel, cancelled)) = (&mut self.workers[index], oneshot::channel());
        (worker.ticket, worker.cancel) = (Some(ticket), Some(cancel));
        worker.is_to_blame.store(self.dispatch.is_to_blame(ticket, now), Ordering::Relaxed);
        worker.mailbox.send(Task { request, cancelled }).await;
    }

    async fn add_worker(&mut self) -> Result<(), SpawnError> {
        let (index, mailbox) = (self.workers.len(), Mailbox::new(1));
        let is_to_blame = Arc::default();
        let worker = Worker { index, shared: Arc::clone(&self.shared), is_to_blame: Arc::clone(&is_to_blame) };
        let running = spawn(worker, &mailbox, &self.shared.run.failures).await?;
        running.link_to(&self.shared.pool);
        self.workers.push(WorkerHandle { mailbox, running, ticket: None, cancel: None, is_to_blame });
        self.idle.push(index);
        Ok(())
    }

    fn finish(&mut self, worker: usize, exchange: Option<&Interaction>, now: Duration) {
        let Some(ticket) = self.workers[worker].ticket.take() else { return };
        self.idle.push(worker);
        let answer = exchange.and_then(|it| {
            let was_ordinary = it.case.intent == Intent::Acceptable && it.case.is_meant_to_succeed();
            Some(Answer { status: it.status()?, elapsed: it.elapsed, was_ordinary })
        });
        self.dispatch.finish(ticket, answer, now);
        if self.shared.run.settings.schedule.wait_when_told_to && exchange.is_some_and(Interaction::is_told_to_wait) {
            self.dispatch.decline(ticket.operation);
        }
    }

    fn do_what_is_due(&mut self, now: Duration) {
        if now >= self.next_look {
            self.next_look = now + LOOK_FOR_STALLS_EVERY;
            self.dispatch.look_for_stalls(now);
            if let Some(leader) = self.dispatch.break_convoy(now) {
                self.workers.iter_mut().filter(|it| it.ticket == Some(leader)).for_each(|it| it.cancel = None);
            }
            for (worker, ticket) in self.workers.iter().filter_map(|worker| Some((worker, worker.ticket?))) {
                worker.is_to_blame.store(self.dispatch.is_to_blame(ticket, now), Ordering::Relaxed);
            }
        }
        if now >= self.next_report {
            self.next_report = now + REPORT_EVERY;
            self.report(false);
        }
    }

    fn tell_neighbours(&mut self) {
        let Neighbours { scheduler, generator, .. } = &self.shared.neighbours;
        // The pace goes first, so that a declined request's credit is not spent on the same stalled operation.
        if let Some(pace) = self.dispatch.take_pace() {
            scheduler.post(ToScheduler::Pace(pace));
        }
        for request in self.dispatch.take_declined() {
            generator.post(ToGenerator::NotSent(request.case, request.credit));
        }
    }

    fn report(&mut self, gave_up: bool) {
        let Shared { run, session, neighbours, exchanges, .. } = &*self.shared;
        let unanswered = session.cases_sent().saturating_sub(exchanges.load(Ordering::Relaxed));
        let figures = EngineFigures {
            requests_sent: session.requests_sent(),
            given_up: if gave_up { unanswered } else { 0 },
            replies_echoing_a_key: session.echoes(),
            keys_held: session.keys_held(),
            schemes_given: session.schemes_given(),
            ..self.dispatch.figures(run.started.elapsed())
        };
        neighbours.reporter.post(ToReporter::Note(Note::Engine(figures)));
        for trouble in session.take_troubles() {
            let remark = format!("A token was not renewed, and the run keeps trying: {trouble}.");
            neighbours.reporter.post(ToReporter::Note(Note::Remark(remark)));
        }
    }
}

/// Ends when the requests that are still on the wire are to be given up.
async fn patience_runs_out(run: &Run) {
    let schedule = &run.settings.schedule;
    let graces = [
        (Phase::Draining, run.settings.engine.read_timeout.saturating_add(schedule.straggler_grace)),
        (Phase::Interrupted, schedule.interrupt_grace),
        (Phase::Abandoned, Duration::ZERO),
    ];
    let after = |(phase, grace)| {
        Box::pin(async move {
            run.phase.reached(phase).await;
            tokio::time::sleep(grace).await;
        })
    };
    select_all(graces.map(after)).await;
}
