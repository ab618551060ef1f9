//! Which request goes out when. A plain state machine: times are handed in, counted from the run's start.

use std::collections::VecDeque;
use std::time::Duration;

use restest_messages::{EngineFigures, Pace};
use restest_openapi::OperationId;
use restest_run::Run;

use super::convoy::Convoys;
use super::limit::Limit;
use super::load::{Flight, Load};
use super::rate::Rate;

/// Names a request on the wire.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Ticket {
    operation: OperationId,
    number: u64,
}

pub(super) struct Answer {
    pub status: u16,
    pub elapsed: Duration,
}

pub(super) struct Dispatch<R> {
    queue: VecDeque<(OperationId, R)>,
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
    launched: u64,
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
            queue: VecDeque::new(),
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
            launched: 0,
            last_answered: 0,
            median: Duration::ZERO,
            pace_changed: true,
            counted: Duration::ZERO,
            figures: EngineFigures::default(),
        }
    }

    pub fn push(&mut self, operation: OperationId, request: R, now: Duration) {
        self.count_idle_time(now);
        self.queue.push_back((operation, request));
    }

    /// The next request that may go out now.
    pub fn launch(&mut self, now: Duration) -> Option<(Ticket, R)> {
        while self.has_room() && self.rate.as_ref().is_none_or(|rate| rate.next() <= now) {
            self.count_idle_time(now);
            let (operation, request) = self.queue.pop_front()?;
            let load = &mut self.loads[operation.index()];
            if self.keeps_the_series {
                return Some((self.admit(operation, now), request));
            } else if load.is_stalled() || (load.hangs && self.stalled * 2 >= self.most) {
                self.declined.push(request);
            } else if load.is_doubtful(now, self.median, self.most) {
                load.held.push(request);
            } else {
                return Some((self.admit(operation, now), request));
            }
        }
        None
    }

    /// When only the rate keeps the next request back, the time at which it may go.
    pub fn waits_until(&self) -> Option<Duration> {
        self.rate.as_ref().filter(|_| self.has_room() && !self.queue.is_empty()).map(Rate::next)
    }

    pub fn land(&mut self, ticket: Ticket, answer: Option<Answer>, now: Duration) {
        self.count_idle_time(now);
        let load = &mut self.loads[ticket.operation.index()];
        let position = load.flights.iter().position(|flight| flight.number == ticket.number);
        let Some(flight) = position.and_then(|position| load.flights.remove(position)) else { return };
        for request in load.held.drain(..).rev() {
            self.queue.push_front((ticket.operation, request));
        }
        self.on_the_wire -= 1;
        if flight.stalled {
            load.hangs |= answer.is_none();
            self.stalled -= 1;
            self.pace_changed = true;
        }
        if let Some(answer) = answer {
            self.learn(ticket, &answer, flight.started, now);
        }
    }

    pub fn look_for_stalls(&mut self, now: Duration) {
        // With one place nothing else could be sent anyway.
        if self.most == 1 {
            return;
        }
        for load in &mut self.loads {
            self.pace_changed |= load.barred_until.take_if(|until| now >= *until).is_some();
            let marked = load.mark_stalled(now, self.median, self.last_answered);
            if marked > 0 {
                self.declined.append(&mut load.held);
                self.stalled += marked;
                self.pace_changed = true;
            }
        }
    }

    /// A request that holds up all others. Its operation gets no turn for as long as the request might have lasted.
    pub fn break_convoy(&mut self, now: Duration) -> Option<Ticket> {
        let (operation, flight) = self.convoys.as_mut()?.leader(&self.loads, self.last_answered, now)?;
        let ticket = Ticket { operation, number: flight.number };
        self.loads[operation.index()].barred_until = Some(now + self.read_timeout);
        Some(ticket)
    }

    /// Gives up the waiting requests of one operation.
    pub fn decline(&mut self, operation: OperationId) {
        let (own, others): (VecDeque<_>, _) = self.queue.drain(..).partition(|(queued, _)| *queued == operation);
        self.queue = others;
        self.declined.extend(own.into_iter().map(|(_, request)| request));
    }

    /// Held requests come back to the queue as their operation's flights end.
    pub fn decline_queued(&mut self) {
        self.declined.extend(self.queue.drain(..).map(|(_, request)| request));
    }

    pub fn decline_held(&mut self) {
        self.loads.iter_mut().for_each(|load| self.declined.append(&mut load.held));
    }

    pub fn take_declined(&mut self) -> Vec<R> {
        std::mem::take(&mut self.declined)
    }

    /// The pace, if the scheduler has not been told it yet.
    pub fn take_pace(&mut self) -> Option<Pace> {
        std::mem::take(&mut self.pace_changed).then(|| {
            let loads = (0..).map(OperationId).zip(&self.loads);
            let stalled = loads.flat_map(|(id, load)| std::iter::repeat_n(id, load.stalls()));
            Pace { limit: self.limit.get(), stalled: stalled.collect() }
        })
    }

    pub fn is_empty(&self) -> bool {
        self.on_the_wire == 0 && self.queue.is_empty()
    }

    pub fn figures(&mut self, now: Duration) -> EngineFigures {
        self.count_idle_time(now);
        EngineFigures { concurrency_limit: self.limit.get(), ..self.figures.clone() }
    }

    fn has_room(&self) -> bool {
        self.on_the_wire < self.most && self.on_the_wire - self.stalled < self.limit.get()
    }

    fn admit(&mut self, operation: OperationId, now: Duration) -> Ticket {
        self.launched += 1;
        self.on_the_wire += 1;
        self.loads[operation.index()].flights.push_back(Flight { number: self.launched, started: now, stalled: false });
        self.limit.note_in_use(self.on_the_wire - self.stalled);
        self.figures.peak_concurrency = self.figures.peak_concurrency.max(self.on_the_wire);
        if let Some(rate) = &mut self.rate {
            rate.note_sent(now);
        }
        Ticket { operation, number: self.launched }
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
