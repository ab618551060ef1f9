//! Which request goes out when. A plain state machine: times are handed in, counted from the run's start.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use restest_messages::{Company, EngineFigures, Pace};
use restest_openapi::{Api, OperationId};
use restest_resources::Effect;
use restest_run::Run;

use super::blame::Blame;
use super::convoy::{Convoys, surplus};
use super::groups::Groups;
use super::lane::Lane;
use super::limit::Limit;
use super::load::{InFlight, Load};
use crate::rate::Rate;

/// While nothing at all is answered, a further write would only lengthen the queue. One goes this often all the same.
const BETWEEN_WRITES_IN_SILENCE: Duration = Duration::from_secs(8);
/// A jam counts as no longer than this. Writes stay apart for some times as long, as they often share one lock.
const LONGEST_JAM: Duration = Duration::from_secs(5);
const HOLD_OF_WRITES: u32 = 6;
const FIRST_BAR: Duration = Duration::from_secs(2);

/// Names a request on the wire.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Ticket {
    pub operation: OperationId,
    number: u64,
}

pub(super) struct Answer {
    pub status: u16,
    pub elapsed: Duration,
    /// Nothing in the request invites a server error.
    pub was_ordinary: bool,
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
    all: Lane,
    writes: Lane,
    blame: Blame,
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
    /// The latest request, if none moved when it left.
    lone: Option<Ticket>,
    last_write: Duration,
    /// There is a read that can show whether the API answers at all.
    has_a_good_read: bool,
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
        let lane = |initial: usize| {
            Lane::new(Limit::new(
                engine.min_concurrency,
                initial.max(engine.min_concurrency),
                most,
                engine.slowdown_factor,
            ))
        };
        let load = |id| Load::new(run.resources.facts(id).effect != Effect::Reads);
        Self {
            api: Arc::clone(&run.api),
            queue: VecDeque::new(),
            groups: Groups::new(),
            declined: Vec::new(),
            loads: run.api.operations.iter().map(|operation| load(operation.id)).collect(),
            all: lane(engine.initial_concurrency),
            writes: lane(engine.initial_concurrency.div_ceil(2)),
            blame: Blame::new(run),
            most,
            keeps_the_series: run.settings.repeats_exactly(&run.plan),
            rate: Rate::of(run),
            convoys: engine.break_convoys.then(Convoys::default),
            read_timeout: engine.read_timeout,
            on_the_wire: 0,
            stalled: 0,
            last_went_alone: false,
            started: 0,
            lone: None,
            last_write: Duration::ZERO,
            has_a_good_read: false,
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
        if self.loads[operation.index()].is_a_write && self.writes.limit.has_collapsed(now) && !self.keeps_the_series {
            tracing::debug!(operation = ?self.api.operation(operation).name, "not sent: writes at once jam the API");
            return self.declined.push(waiting.request);
        }
        self.pace_changed = true;
        if let Some(members) = self.groups.add(group, size, self.most, waiting, now) {
            self.queue_group(members);
        }
    }

    /// The next request that may go out now.
    pub fn start_next(&mut self, now: Duration) -> Option<(Ticket, R)> {
        while self.rate.as_ref().is_none_or(|rate| rate.next() <= now) {
            let next = self.next_with_room(now)?;
            self.count_idle_time(now);
            let Waiting { operation, company, request } = self.queue.remove(next)?;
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
                return Some((self.admit(operation, company, now), request));
            }
        }
        None
    }

    /// When only the rate keeps the next request back, the time at which it may go.
    pub fn waits_until(&self) -> Option<Duration> {
        self.rate.as_ref().filter(|_| self.next_with_room(self.counted).is_some()).map(Rate::next)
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
            self.stalled -= 1;
            self.pace_changed = true;
        } else {
            self.all.moving -= 1;
            self.writes.moving -= usize::from(load.is_a_write);
        }
        match answer {
            Some(answer) => self.learn(ticket.operation, &sent, &answer, now),
            None if sent.stalled || now >= sent.started + self.read_timeout => load.note_hang(&sent),
            None => {}
        }
        if self.all.is_jammed() || self.writes.is_jammed() {
            self.review_jams(now);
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
            let lane = if load.is_a_write { &self.writes } else { &self.all };
            let marked = load.mark_stalled(now, self.median, lane.last_answered.0);
            if marked > 0 {
                tracing::debug!(operation = ?operation.name, requests = marked, "stalled: far past its usual time");
                self.declined.append(&mut load.held);
                self.stalled += marked;
                self.all.moving -= marked;
                self.writes.moving -= if load.is_a_write { marked } else { 0 };
                self.pace_changed = true;
            }
        }
        self.review_jams(now);
    }

    /// A request that holds up all others. Its operation gets no turn for as long as the request might have lasted.
    pub fn break_convoy(&mut self, now: Duration) -> Option<Ticket> {
        let (last_answered, _) = self.all.last_answered;
        let leader = self.convoys.as_mut()?.leader(&self.loads, last_answered, now);
        let (operation, sent) =
            leader.or_else(|| surplus(&self.loads, (self.stalled, self.most), last_answered, now))?;
        let ticket = Ticket { operation, number: sent.number };
        let load = &mut self.loads[operation.index()];
        // Among writes that wait for one another, the first is no more at fault than the rest.
        let may_be_innocent = load.is_a_write && self.writes.is_jammed() && !load.hangs;
        load.barred_until = Some(now + if may_be_innocent { FIRST_BAR } else { self.read_timeout });
        tracing::debug!(operation = ?self.api.operation(operation).name, "closed: other requests wait for it");
        Some(ticket)
    }

    /// Whether the request would be at fault if it timed out now.
    pub fn is_to_blame(&self, ticket: Ticket, now: Duration) -> bool {
        let load = &self.loads[ticket.operation.index()];
        let open = |only_writes: bool| {
            self.loads.iter().filter(move |load| load.is_a_write || !only_writes).flat_map(|load| &load.in_flight)
        };
        load.in_flight.iter().find(|sent| sent.number == ticket.number).is_some_and(|sent| {
            self.blame.may_fall_on(sent, now)
                && self.blame.is_clear(sent, &self.all, open(false), now)
                && (!load.is_a_write || self.blame.is_clear(sent, &self.writes, open(true), now))
        })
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
            let limit = self.all.limit.get() + self.groups.waiting();
            Pace { limit, stalled: stalled.collect(), is_silent: self.all.is_jammed() }
        })
    }

    pub fn figures(&mut self, now: Duration) -> EngineFigures {
        self.count_idle_time(now);
        EngineFigures { concurrency_limit: self.all.limit.get(), ..self.figures.clone() }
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

    /// The position of the first request that may go. Reads pass the writes that wait for room.
    fn next_with_room(&self, now: Duration) -> Option<usize> {
        let moving = self.all.moving;
        if self.on_the_wire >= self.most || (moving > 0 && self.last_went_alone) {
            return None;
        }
        let has_room = match self.queue.front()?.company {
            Company::Any => self.all.has_room(),
            Company::Alone => return (moving == 0).then_some(0),
            Company::Together { size, .. } => {
                return (moving == 0 || self.on_the_wire + size <= self.most).then_some(0);
            }
        };
        let is_silent = self.all.is_jammed() && self.has_a_good_read && !self.keeps_the_series;
        let may_write = self.writes.has_room() && !(is_silent && now < self.last_write + BETWEEN_WRITES_IN_SILENCE);
        let reach = if self.keeps_the_series { 1 } else { usize::MAX };
        let mut next = self.queue.iter().take(reach).take_while(|next| has_room && next.company == Company::Any);
        next.position(|next| may_write || !self.loads[next.operation.index()].is_a_write)
    }

    fn admit(&mut self, operation: OperationId, company: Company, now: Duration) -> Ticket {
        self.started += 1;
        self.on_the_wire += 1;
        let (ticket, is_alone) = (Ticket { operation, number: self.started }, self.all.moving == 0);
        if let Some(lone) = std::mem::replace(&mut self.lone, is_alone.then_some(ticket))
            && let Some(sent) = self.loads[lone.operation.index()].in_flight.back_mut()
        {
            sent.is_alone &= sent.stalled;
        }
        let (load, was_sent_to_be_alone) = (&mut self.loads[operation.index()], company == Company::Alone);
        let sent = InFlight { number: self.started, started: now, stalled: false, is_alone, was_sent_to_be_alone };
        load.in_flight.push_back(sent);
        self.all.admit();
        if load.is_a_write {
            self.writes.admit();
            self.last_write = now;
        }
        self.figures.peak_concurrency = self.figures.peak_concurrency.max(self.on_the_wire);
        if let Some(rate) = &mut self.rate {
            rate.note_sent(now);
        }
        ticket
    }

    fn review_jams(&mut self, now: Duration) {
        let was_silent = self.all.is_jammed();
        let writes = self.loads.iter().filter(|load| load.is_a_write);
        self.writes.review(writes.map(|load| load.stuck(self.writes.last_answered.0)).sum(), now);
        self.all.review(self.loads.iter().map(|load| load.stuck(self.all.last_answered.0)).sum(), now);
        self.pace_changed |= self.all.is_jammed() != was_silent;
    }

    fn learn(&mut self, operation: OperationId, sent: &InFlight, answer: &Answer, now: Duration) {
        if let Some(convoys) = &mut self.convoys {
            convoys.note_answer(now);
        }
        self.median = match self.median {
            Duration::ZERO => answer.elapsed,
            median if answer.elapsed > median => median + median / 8,
            median => median - median / 9,
        };
        let before = self.all.limit.get();
        self.learn_of_contention(operation, sent, now);
        let (load, class) = (&mut self.loads[operation.index()], usize::from((answer.status / 100).clamp(1, 5)));
        load.note_answer(answer.elapsed, class == 2);
        self.has_a_good_read |= class == 2 && !load.is_a_write;
        let is_telling = answer.was_ordinary || (self.writes.moving > 0 && self.writes.limit.is_on_probation());
        let is_busy = answer.status == 503 || (answer.status == 500 && load.is_a_write && is_telling);
        if is_busy && load.baselines[..4].iter().any(|baseline| baseline.is_known()) {
            if load.is_a_write { &mut self.writes } else { &mut self.all }.limit.note_busy(sent.started);
        }
        let slowdown = load.baselines[class - 1].compare(answer.elapsed, now, self.all.limit.is_at_its_least());
        self.all.last_answered = self.all.last_answered.max((sent.number, sent.started));
        slowdown.into_iter().for_each(|slowdown| self.all.limit.note_reply(slowdown, sent.started, now));
        if load.is_a_write {
            self.writes.last_answered = self.writes.last_answered.max((sent.number, sent.started));
            // An odd request may have failed for its company too, so it is no sign that more would do.
            if is_busy || class != 5 {
                self.writes.limit.note_reply(slowdown.unwrap_or(1.0), sent.started, now);
            }
        }
        self.pace_changed |= self.all.limit.get() != before;
    }

    /// An answer out of a jam, or a quick one to a request that had hung in company, shows that fewer at once do better.
    fn learn_of_contention(&mut self, operation: OperationId, sent: &InFlight, now: Duration) {
        let load = &mut self.loads[operation.index()];
        let is_cleared = sent.was_sent_to_be_alone && !sent.stalled && std::mem::take(&mut load.hung_in_company);
        load.hangs &= !is_cleared;
        let lost = LONGEST_JAM.min(if is_cleared { self.read_timeout } else { now.saturating_sub(sent.started) });
        let came_out_of = |lane: &Lane| sent.stalled && lane.is_clearing(sent.started, now);
        if load.is_a_write && (is_cleared || came_out_of(&self.writes)) {
            self.writes.limit.collapse(sent.started, lost * HOLD_OF_WRITES, now);
        } else if is_cleared || (came_out_of(&self.all) && !self.writes.was_jammed_since(sent.started)) {
            self.all.limit.collapse(sent.started, lost, now);
        } else {
            return;
        }
        self.blame.is_contended = true;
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
