//! Which request goes out when. A plain state machine: times are handed in, counted from the run's start.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use restest_messages::{Company, EngineFigures, Pace};
use restest_openapi::{Api, OperationId};
use restest_run::Run;

use super::convoy::Convoys;
use super::groups::Groups;
use super::limit::Limit;
use super::load::{InFlight, Load};
use crate::rate::Rate;

/// Names a request on the wire.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Ticket {
    pub operation: OperationId,
    number: u64,
}

pub(super) struct Answer {
    pub status: u16,
    pub elapsed: Duration,
}

struct Waiting<R> {
    operation: OperationId,
    /// In the queue, a member's `size` is the room that it waits for: the first for all, the others for themselves.
    company: Company,
    request: R,
}

pub(super) struct Dispatch<R> {
    api: Arc<Api>,
    queue: VecDeque<Waiting<R>>,
    groups: Groups<Waiting<R>>,
    /// Requests that will not be sent, until the shell hands them back.
    declined: Vec<R>,
    loads: Vec<Load<R>>,
    limit: Limit,
    most: usize,
    /// The series of requests must not depend on the clock, so none is held back or declined.
    keeps_the_series: bool,
    rate: Option<Rate>,
    convoys: Option<Convoys>,
    read_timeout: Duration,
    on_the_wire: usize,
    stalled: usize,
    last_went_alone: bool,
    started: u64,
    last_answered: u64,
    /// A running estimate of the median time of all answers.
    median: Duration,
    pace_changed: bool,
    /// Up to when idle time has been counted.
    counted: Duration,
    figures: EngineFigures,
}

impl<R> Dispatch<R> {
    pub fn new(run: &Run) -> Self {
        let engine = &run.settings.engine;
        let most = engine.max_concurrency;
        Self {
            api: Arc::clone(&run.api),
            queue: VecDeque::new(),
            groups: Groups::new(),
            declined: Vec::new(),
            loads: run.api.operations.iter().map(|_| Load::default()).collect(),
            limit: Limit::new(engine.min_concurrency, engine.initial_concurrency, most, engine.slowdown_factor),
            most,
            keeps_the_series: run.settings.repeats_exactly(&run.plan),
            rate: Rate::of(run),
            convoys: engine.break_convoys.then(Convoys::default),
            read_timeout: engine.read_timeout,
            on_the_wire: 0,
            stalled: 0,
            last_went_alone: false,
            started: 0,
            last_answered: 0,
            median: Duration::ZERO,
            pace_changed: true,
            counted: Duration::ZERO,
            figures: EngineFigures::default(),
        }
    }

    pub fn push(&mut self, operation: OperationId, company: Company, request: R, now: Duration) {
        self.count_idle_time(now);
        let waiting = Waiting { operation, company, request };
        let Company::Together { group, size } = company else { return self.queue.push_back(waiting) };
        self.pace_changed = true;
        if let Some(members) = self.groups.add(group, size, self.most, waiting, now) {
            self.queue_group(members);
        }
    }

    /// The next request that may go out now.
    pub fn start_next(&mut self, now: Duration) -> Option<(Ticket, R)> {
        while self.next_has_room() && self.rate.as_ref().is_none_or(|rate| rate.next() <= now) {
            self.count_idle_time(now);
            let Waiting { operation, company, request } = self.queue.pop_front()?;
            let (load, name) = (&mut self.loads[operation.index()], &self.api.operation(operation).name);
            let may_hold_back = !self.keeps_the_series;
            if may_hold_back && (load.is_stalled() || (load.hangs && self.stalled * 2 >= self.most)) {
                tracing::debug!(operation = ?name, "not sent: its operation hangs");
                self.declined.push(request);
            } else if may_hold_back && company == Company::Any && load.is_doubtful(now, self.median, self.most) {
                tracing::debug!(operation = ?name, "held back until an earlier request of its operation ends");
                load.held.push(request);
            } else {
                self.last_went_alone = company == Company::Alone;
                return Some((self.admit(operation, now), request));
            }
        }
        None
    }

    /// When only the rate keeps the next request back, the time at which it may go.
    pub fn waits_until(&self) -> Option<Duration> {
        self.rate.as_ref().filter(|_| self.next_has_room()).map(Rate::next)
    }

    pub fn finish(&mut self, ticket: Ticket, answer: Option<Answer>, now: Duration) {
        self.count_idle_time(now);
        let load = &mut self.loads[ticket.operation.index()];
        let position = load.in_flight.iter().position(|sent| sent.number == ticket.number);
        let Some(sent) = position.and_then(|position| load.in_flight.remove(position)) else { return };
        for request in load.held.drain(..).rev() {
            self.queue.push_front(Waiting { operation: ticket.operation, company: Company::Any, request });
        }
        self.on_the_wire -= 1;
        if sent.stalled {
            load.hangs |= answer.is_none();
            self.stalled -= 1;
            self.pace_changed = true;
        }
        if let Some(answer) = answer {
            self.learn(ticket, &answer, sent.started, now);
        }
    }

    pub fn look_for_stalls(&mut self, now: Duration) {
        for members in self.groups.take_overdue(now) {
            tracing::debug!(members = members.len(), "a group leaves without its late members");
            self.queue_group(members);
        }
        // With one place nothing else could be sent anyway.
        if self.most == 1 {
            return;
        }
        for (load, operation) in self.loads.iter_mut().zip(&self.api.operations) {
            self.pace_changed |= load.barred_until.take_if(|until| now >= *until).is_some();
            let marked = load.mark_stalled(now, self.median, self.last_answered);
            if marked > 0 {
                tracing::debug!(operation = ?operation.name, requests = marked, "stalled: far past its usual time");
                self.declined.append(&mut load.held);
                self.stalled += marked;
                self.pace_changed = true;
            }
        }
    }

    /// A request that holds up all others. Its operation gets no turn for as long as the request might have lasted.
    pub fn break_convoy(&mut self, now: Duration) -> Option<Ticket> {
        let (operation, sent) = self.convoys.as_mut()?.leader(&self.loads, self.last_answered, now)?;
        let ticket = Ticket { operation, number: sent.number };
        self.loads[operation.index()].barred_until = Some(now + self.read_timeout);
        tracing::debug!(operation = ?self.api.operation(operation).name, "closed: every other request waits behind it");
        Some(ticket)
    }

    /// Gives up the waiting requests of one operation.
    pub fn decline(&mut self, operation: OperationId) {
        let (own, others): (VecDeque<_>, _) = self.queue.drain(..).partition(|queued| queued.operation == operation);
        self.queue = others;
        self.declined.extend(own.into_iter().map(|queued| queued.request));
    }

    pub fn take_declined(&mut self) -> Vec<R> {
        std::mem::take(&mut self.declined)
    }

    /// The pace, if the scheduler has not been told it yet.
    pub fn take_pace(&mut self) -> Option<Pace> {
        std::mem::take(&mut self.pace_changed).then(|| {
            let loads = (0..).map(OperationId).zip(&self.loads);
            let stalled = loads.flat_map(|(id, load)| std::iter::repeat_n(id, load.stalls()));
            // Without credits for those that wait, the rest of a group could never come.
            Pace { limit: self.limit.get() + self.groups.waiting(), stalled: stalled.collect() }
        })
    }

    pub fn figures(&mut self, now: Duration) -> EngineFigures {
        self.count_idle_time(now);
        EngineFigures { concurrency_limit: self.limit.get(), ..self.figures.clone() }
    }

    fn queue_group(&mut self, members: Vec<Waiting<R>>) {
        self.pace_changed = true;
        let mut room = members.len();
        for mut member in members {
            if let Company::Together { size, .. } = &mut member.company {
                *size = std::mem::replace(&mut room, 1);
            }
            self.queue.push_back(member);
        }
    }

    /// The requests on the wire that have not stalled. Each soon ends or stalls, so no wait for them is long.
    fn moving(&self) -> usize {
        self.on_the_wire - self.stalled
    }

    fn next_has_room(&self) -> bool {
        let is_open = self.on_the_wire < self.most && (self.moving() == 0 || !self.last_went_alone);
        self.queue.front().filter(|_| is_open).is_some_and(|next| match next.company {
            Company::Any => self.moving() < self.limit.get(),
            Company::Alone => self.moving() == 0,
            Company::Together { size, .. } => self.moving() == 0 || self.on_the_wire + size <= self.most,
        })
    }

    fn admit(&mut self, operation: OperationId, now: Duration) -> Ticket {
        self.started += 1;
        self.on_the_wire += 1;
        self.loads[operation.index()].in_flight.push_back(InFlight {
            number: self.started,
            started: now,
            stalled: false,
        });
        self.limit.note_in_use(self.moving());
        self.figures.peak_concurrency = self.figures.peak_concurrency.max(self.on_the_wire);
        if let Some(rate) = &mut self.rate {
            rate.note_sent(now);
        }
        Ticket { operation, number: self.started }
    }

    fn learn(&mut self, ticket: Ticket, answer: &Answer, started: Duration, now: Duration) {
        self.last_answered = self.last_answered.max(ticket.number);
        if let Some(convoys) = &mut self.convoys {
            convoys.note_answer(now);
        }
        self.median = match self.median {
            Duration::ZERO => answer.elapsed,
            median if answer.elapsed > median => median + median / 8,
            median => median - median / 9,
        };
        let load = &mut self.loads[ticket.operation.index()];
        load.note_answer(answer.elapsed);
        if answer.status == 503 && load.baselines[..4].iter().any(|baseline| baseline.is_known()) {
            self.limit.note_busy(started);
        }
        let baseline = &mut load.baselines[usize::from((answer.status / 100).clamp(1, 5)) - 1];
        let before = self.limit.get();
        let slowdown = baseline.compare(answer.elapsed, now, self.limit.is_at_its_least());
        if let Some(slowdown) = slowdown {
            self.limit.note_reply(slowdown, started, now);
        }
        self.pace_changed |= self.limit.get() != before;
    }

    /// Called before each change, so that the time since the last one is counted as it was.
    fn count_idle_time(&mut self, now: Duration) {
        let passed = now.saturating_sub(self.counted);
        self.counted += passed;
        if self.on_the_wire == 0 {
            self.figures.idle += passed;
            if self.waits_until().is_some() {
                self.figures.idle_keeping_to_the_rate += passed;
            }
        }
    }
}
