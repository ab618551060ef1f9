//! The jobs that are under way, and the share of the turns that each class may have.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;
use std::task::Waker;
use std::time::Duration;

use futures_util::future::BoxFuture;
use restest_case::CaseId;
use restest_messages::{Company, Lesson};
use restest_openapi::OperationId;
use restest_run::Run;

use super::context::{Class, Context, Job, Port, RANKS, Shared, Wish};
use crate::claims::JobId;
use crate::compose::Draft;
use crate::knowledge::Knowledge;
use crate::trace::Unsent;

/// Follow-ups get at most one turn in this many, and a third of that in a flood.
const FOLLOW_UP_ONE_IN: u64 = 10;
/// They get this share while problems of the first ranks wait, as those cannot be told apart or graded yet.
const CRASH_WORK_ONE_IN: u64 = 5;
/// And this one in the last part of the budget, since what is unexplained at the end stays so.
const CLOSING_WORK_ONE_IN: u64 = 3;
const CLOSING_PART: f32 = 0.8;
const CRASH_RANKS: usize = 3;
const MOST_FOLLOW_UPS_AT_ONCE: usize = 8;
const MOST_WAITING_IN_A_RANK: usize = 512;
const URGENT_RANKS: usize = 4;
const FLOOD: usize = 48;
/// A request that has had to wait this long for its operation or for another job is given up.
const LONGEST_POSTPONEMENT: Duration = Duration::from_secs(10);
const SHORTEST_POSTPONEMENT: Duration = Duration::from_millis(1);
/// No sequence begins while this many jobs are waiting for something.
const MOST_SLEEPING: usize = 64;
const LARGEST_DEBT: u64 = 64;

struct Task {
    class: Class,
    /// Of a follow-up's latest attempt.
    rank: usize,
    future: BoxFuture<'static, ()>,
    context: Context,
    /// The requests of its wish that have not left.
    outbox: VecDeque<Draft>,
    company: Company,
    /// Those that have left and not ended.
    out: usize,
    answers: Result<Vec<Lesson>, Unsent>,
    postponed_since: Option<Duration>,
    /// A wide write went out while it held things.
    is_disturbed: bool,
    was_ever_disturbed: bool,
}

/// The request that a job wants to send next.
pub(crate) struct Outgoing {
    pub draft: Draft,
    pub class: Class,
    /// Others of its group have left, so it cannot wait.
    pub is_urgent: bool,
}

pub(crate) struct Agenda {
    run: Arc<Run>,
    knowledge: Shared<Knowledge>,
    tasks: BTreeMap<JobId, Task>,
    ready: VecDeque<JobId>,
    /// Follow-ups in the middle of an attempt, and those between two by rank.
    continuing: VecDeque<JobId>,
    queued: [VecDeque<JobId>; RANKS],
    follow_ups_out: usize,
    sleeping: BTreeSet<(Duration, JobId)>,
    jobs_begun: u64,
    turns: u64,
    follow_up_turns: u64,
    sequence_turns: u64,
    inquiry_turns: u64,
}

impl Agenda {
    pub fn new(run: Arc<Run>, knowledge: Shared<Knowledge>) -> Self {
        Self {
            run,
            knowledge,
            tasks: BTreeMap::new(),
            ready: VecDeque::new(),
            continuing: VecDeque::new(),
            queued: Default::default(),
            follow_ups_out: 0,
            sleeping: BTreeSet::new(),
            jobs_begun: 0,
            turns: 0,
            follow_up_turns: 0,
            sequence_turns: 0,
            inquiry_turns: 0,
        }
    }

    /// It waits nowhere yet: advance it, or [`Self::enqueue`] it.
    pub fn begin<J: Job>(&mut self, job: J) -> JobId {
        self.add(J::CLASS, |context| Box::pin(job.run(context)))
    }

    fn add(&mut self, class: Class, run: impl FnOnce(Context) -> BoxFuture<'static, ()>) -> JobId {
        self.jobs_begun += 1;
        let (id, rng) = (JobId(self.jobs_begun), self.run.stream("job", self.jobs_begun));
        let port = Shared::new(Port { wish: None, answer: None, cases: Vec::new(), rng });
        let context = Context { run: Arc::clone(&self.run), id, knowledge: self.knowledge.clone(), port };
        let task = Task {
            class,
            rank: 0,
            future: run(context.clone()),
            context,
            outbox: VecDeque::new(),
            company: Company::Any,
            out: 0,
            answers: Ok(Vec::new()),
            postponed_since: None,
            is_disturbed: false,
            was_ever_disturbed: false,
        };
        self.tasks.insert(id, task);
        id
    }

    /// It goes on with the next free turn.
    pub fn begin_soon(&mut self, job: impl Job) {
        let id = self.begin(job);
        self.resume(id);
    }

    pub fn enqueue(&mut self, job: impl Job, rank: usize) {
        if self.queued[rank].len() < MOST_WAITING_IN_A_RANK {
            let id = self.begin(job);
            self.queued[rank].push_back(id);
        }
    }

    /// As many jobs as may be worth asking on one turn.
    pub fn waiting(&mut self, now: Duration) -> usize {
        while let Some(&(_, id)) = self.sleeping.first().filter(|(until, _)| *until <= now) {
            self.sleeping.pop_first();
            self.resume(id);
        }
        self.ready.len() + self.continuing.len() + 1
    }

    /// The jobs that wait for a store to catch up.
    pub fn sleepers(&self) -> usize {
        self.sleeping
            .iter()
            .filter(|(_, id)| self.tasks.get(id).is_some_and(|task| task.postponed_since.is_none()))
            .count()
    }

    /// Whether a follow-up waits for its turn at `operation`. Another request could hang there and bar it again.
    pub fn is_awaited(&self, operation: OperationId) -> bool {
        let waiting = self.sleeping.iter().map(|(_, id)| id).chain(&self.continuing);
        waiting.filter_map(|id| self.tasks.get(id)).any(|task| {
            task.class == Class::FollowUp
                && task.company == Company::Alone
                && task.outbox.front().is_some_and(|draft| draft.case.operation == operation)
        })
    }

    /// With `is_pressed`, nothing else could use the turn, so follow-ups are not held to their share.
    pub fn take(&mut self, is_pressed: bool, now: Duration) -> Option<JobId> {
        if self.ready.front().is_some_and(|id| self.tasks.get(id).is_some_and(|task| task.out > 0)) {
            return self.ready.pop_front();
        }
        let has_room = |one_in| (self.follow_up_turns + 1) * one_in <= self.turns;
        // Those that are not urgent take turns.
        let rank_of = |id| self.tasks.get(id).map_or(0, |task| task.rank.min(URGENT_RANKS));
        let most_urgent = self.continuing.iter().map(rank_of).enumerate().min_by_key(|(_, rank)| *rank);
        let has_a_backlog = self.queued[..CRASH_RANKS].iter().any(|queue| !queue.is_empty())
            || most_urgent.is_some_and(|(_, rank)| rank < CRASH_RANKS);
        let one_in = match has_a_backlog {
            true if now > self.run.budget.mul_f32(CLOSING_PART) => CLOSING_WORK_ONE_IN,
            true => CRASH_WORK_ONE_IN,
            false => FOLLOW_UP_ONE_IN,
        };
        if is_pressed || has_room(3 * FOLLOW_UP_ONE_IN) || (has_room(one_in) && (has_a_backlog || !self.is_flooded())) {
            // One that is more urgent than all that wait for a turn needs no free place.
            let may_begin = self.continuing.len() + self.follow_ups_out < MOST_FOLLOW_UPS_AT_ONCE;
            let ranks = match most_urgent.map_or(URGENT_RANKS, |(_, rank)| rank) {
                URGENT_RANKS if may_begin => RANKS,
                rank => rank + usize::from(may_begin),
            };
            let queued = self.queued[..ranks].iter_mut().filter(|_| !is_pressed).find_map(VecDeque::pop_front);
            if let Some(id) = queued.or_else(|| self.continuing.remove(most_urgent?.0)) {
                return Some(id);
            }
        }
        self.ready.pop_front()
    }

    /// Lets the job go on until it has a request to send. Follow with [`Self::sent`], [`Self::postpone`] or
    /// [`Self::refuse`].
    pub fn advance(&mut self, id: JobId, now: Duration) -> Option<Outgoing> {
        loop {
            let task = self.tasks.get_mut(&id)?;
            if task.out == 0 && !task.outbox.is_empty() && std::mem::take(&mut task.is_disturbed) {
                task.outbox.clear();
                task.answers = Err(Unsent::Disturbed);
            }
            if let Some(draft) = task.outbox.pop_front() {
                return Some(Outgoing { draft, class: task.class, is_urgent: task.out > 0 });
            }
            match task.resume() {
                Some(Wish::Send { drafts, alone }) => {
                    task.company = match drafts.len() {
                        _ if alone => Company::Alone,
                        0 | 1 => Company::Any,
                        size => Company::Together { group: CaseId(0), size },
                    };
                    task.outbox = drafts.into();
                }
                Some(Wish::Wait(pause)) => {
                    self.sleeping.insert((now.saturating_add(pause), id));
                    return None;
                }
                // It stays first in its rank, while its things are still there.
                Some(Wish::Queue(rank)) if self.queued[..rank].iter().any(|queue| !queue.is_empty()) => {
                    (task.is_disturbed, task.rank) = (false, rank);
                    self.queued[rank].push_front(id);
                    return None;
                }
                Some(Wish::Start(class, run)) => {
                    let other = self.add(class, run);
                    self.resume(other);
                }
                Some(Wish::Queue(rank)) => (task.is_disturbed, task.rank) = (false, rank),
                None => {
                    self.end(id);
                    return None;
                }
            }
        }
    }

    /// Gives the company that the request is to have.
    pub fn sent(&mut self, id: Option<JobId>, case: CaseId) -> Company {
        self.turns += 1;
        let Some((id, task)) = id.and_then(|id| Some((id, self.tasks.get_mut(&id)?))) else { return Company::Any };
        self.follow_up_turns += u64::from(task.class == Class::FollowUp);
        self.inquiry_turns += u64::from(task.class == Class::Inquiry);
        self.sequence_turns += u64::from(matches!(task.class, Class::Sequence | Class::Confirmation));
        self.follow_ups_out += usize::from(task.class == Class::FollowUp);
        if let Company::Together { group: group @ CaseId(0), .. } = &mut task.company {
            *group = case;
        }
        (task.out, task.postponed_since) = (task.out + 1, None);
        task.context.port.with(|port| port.cases.push(case));
        if !task.outbox.is_empty() {
            self.ready.push_front(id);
        }
        task.company
    }

    /// It is asked again after a pause that grows with its wait.
    pub fn postpone(&mut self, id: JobId, draft: Draft, now: Duration) {
        let Some(task) = self.tasks.get_mut(&id) else { return };
        let waited = now.saturating_sub(*task.postponed_since.get_or_insert(now));
        if waited > LONGEST_POSTPONEMENT {
            task.outbox.clear();
            (task.answers, task.postponed_since) = (Err(Unsent::Declined), None);
        } else {
            task.outbox.push_front(draft);
        }
        self.sleeping.insert((now + SHORTEST_POSTPONEMENT.max(waited / 2), id));
    }

    /// True if the job can hear of it at once.
    pub fn refuse(&mut self, id: JobId, reason: Unsent) -> bool {
        self.tasks.get_mut(&id).is_some_and(|task| {
            task.outbox.clear();
            task.answers = Err(reason);
            task.out == 0
        })
    }

    pub fn answer(&mut self, id: JobId, answer: Result<Lesson, Unsent>) {
        let Some(task) = self.tasks.get_mut(&id) else { return };
        task.out -= 1;
        self.follow_ups_out -= usize::from(task.class == Class::FollowUp);
        match (&mut task.answers, answer) {
            (Ok(lessons), Ok(lesson)) => lessons.push(lesson),
            (answers, Err(reason)) => *answers = Err(reason),
            (Err(_), Ok(_)) => {}
        }
        if task.out == 0 && task.outbox.is_empty() {
            self.resume(id);
        }
    }

    /// Whether the job has a request out, which could be the one that is judged.
    pub fn is_out(&self, id: JobId) -> bool {
        self.tasks.get(&id).is_some_and(|task| task.out > 0)
    }

    /// Whether a disturbance of its request could end as a false finding.
    pub fn proves(&self, id: JobId) -> bool {
        self.tasks.get(&id).is_some_and(|task| matches!(task.class, Class::Confirmation | Class::Inquiry))
    }

    /// Whether its writes go ahead of the jobs that can start again.
    pub fn presses(&self, id: JobId) -> bool {
        self.proves(id) || self.tasks.get(&id).is_some_and(|it| it.class == Class::FollowUp && it.rank < URGENT_RANKS)
    }

    pub fn disturb(&mut self, id: JobId) {
        self.tasks.entry(id).and_modify(|task| (task.is_disturbed, task.was_ever_disturbed) = (true, true));
    }

    /// Of two jobs that are in each other's way, the one with the lesser goes first.
    pub fn precedence(&self, id: JobId) -> (bool, JobId) {
        (!self.proves(id), id)
    }

    /// A sequence that has lost its quiet waits for no more, since its confirmation will.
    pub fn needs_quiet(&self, id: JobId) -> bool {
        self.tasks.get(&id).is_some_and(|task| task.class != Class::Sequence || !task.was_ever_disturbed)
    }

    pub fn end(&mut self, id: JobId) {
        if let Some(task) = self.tasks.remove(&id) {
            self.follow_ups_out -= if task.class == Class::FollowUp { task.out } else { 0 };
            task.context.release(false);
        }
    }

    /// Past half of the turns, they share them with the rest.
    pub fn has_room_for_inquiries(&self) -> bool {
        2 * self.inquiry_turns <= self.turns
    }

    /// `share` is out of 100. What sequences took while it was larger is not held against them.
    pub fn has_room_for_a_sequence(&mut self, share: u64) -> bool {
        self.sequence_turns = self.sequence_turns.min(self.turns * share / 100 + LARGEST_DEBT);
        self.sequence_turns * 100 <= self.turns * share && self.sleeping.len() < MOST_SLEEPING
    }

    fn resume(&mut self, id: JobId) {
        let is_a_follow_up = self.tasks.get(&id).is_some_and(|task| task.class == Class::FollowUp);
        if is_a_follow_up { &mut self.continuing } else { &mut self.ready }.push_back(id);
    }

    /// Whether many follow-ups are waiting, and none of them is urgent.
    fn is_flooded(&self) -> bool {
        let (urgent, others) = self.queued.split_at(URGENT_RANKS);
        urgent.iter().all(VecDeque::is_empty) && others.iter().map(VecDeque::len).sum::<usize>() > FLOOD
    }
}

impl Task {
    /// Gives the job its answers. None when it has finished.
    fn resume(&mut self) -> Option<Wish> {
        let mut answers = std::mem::replace(&mut self.answers, Ok(Vec::new()));
        answers.iter_mut().for_each(|lessons| lessons.sort_by_key(|lesson| lesson.interaction.case.id));
        let port = &self.context.port;
        port.with(|port| port.answer = Some(answers));
        let progress = self.future.as_mut().poll(&mut std::task::Context::from_waker(Waker::noop()));
        port.with(|port| port.wish.take()).filter(|_| progress.is_pending())
    }
}
