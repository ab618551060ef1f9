//! The generator's state machine: a turn goes in and a request comes out; a lesson goes in and it knows more.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use rand::RngExt;
use restest_case::{CaseId, HttpRequest, Purpose, TestCase};
use restest_config::StrategyKind;
use restest_messages::{Company, GenerationFigures, Lesson, Note, Standing, Turn, TurnKind};
use restest_openapi::OperationId;
use restest_run::{Pcg, Run};

use crate::against::Inquiries;
use crate::back_off::BackOff;
use crate::blockers;
use crate::claims::{JobId, Write};
use crate::compose::{Approach, Choices, Draft, Unbuildable};
use crate::follow_up::FollowUps;
use crate::jobs::{Agenda, Class, Outgoing, Shared};
use crate::knowledge::{Aim, Knowledge};
use crate::learned::{self, Next, WarmUp};
use crate::polling::Promises;
use crate::prerequisites::Prerequisites;
use crate::sequences::Scripts;
use crate::strategy;
use crate::timeouts::Timeouts;
use crate::trace::Unsent;

const MOST_REPAIRS_WAITING: usize = 4096;
/// In a run of a known size, the requests that are kept for each job that waits for a store to catch up.
const RESERVE_FOR_A_SLEEPER: u64 = 6;
const LARGEST_RESERVE: u64 = 1024;
/// A script finds nearly all that it can in its first round, so until then sequences get this many times their share.
const HASTE_FOR_NEW_SCRIPTS: u64 = 3;
/// That begins after this many requests for each operation, which reach needs first.
const REQUESTS_FOR_REACH: u64 = 4;
/// Of a write that has not worked yet. They may disturb sequences.
const FIRST_TRIES: u64 = 8;

pub enum Decision {
    Send(Arc<TestCase>, HttpRequest, Company),
    Declined,
    /// Ask again when a request has ended.
    Later,
    /// No request will go to this operation any more.
    Exhausted(OperationId),
}

/// A request that has not ended yet.
struct Pending {
    operation: OperationId,
    choices: Option<Choices>,
    job: Option<(JobId, Class)>,
    write: Option<Write>,
}

pub struct Tactics {
    run: Arc<Run>,
    knowledge: Shared<Knowledge>,
    agenda: Agenda,
    warm_up: WarmUp,
    scripts: Scripts,
    follow_ups: FollowUps,
    inquiries: Inquiries,
    timeouts: Timeouts,
    promises: Promises,
    back_off: BackOff,
    /// Operations whose last refusal said how to do better, and those whose thing has just been made.
    repairs: VecDeque<OperationId>,
    pending: BTreeMap<CaseId, Pending>,
    unbuildable: BTreeMap<OperationId, Unbuildable>,
    last_good_read: Option<OperationId>,
    sent: u64,
}

impl Tactics {
    pub fn new(run: Arc<Run>) -> Self {
        let knowledge = Shared::new(Knowledge::new(Arc::clone(&run)));
        knowledge.with(learned::inherit);
        Self {
            agenda: Agenda::new(Arc::clone(&run), knowledge.clone()),
            warm_up: WarmUp::new(&run),
            scripts: Scripts::default(),
            follow_ups: FollowUps::default(),
            inquiries: Inquiries::default(),
            timeouts: Timeouts::default(),
            promises: Promises::default(),
            back_off: BackOff::default(),
            repairs: VecDeque::new(),
            pending: BTreeMap::new(),
            unbuildable: BTreeMap::new(),
            last_good_read: None,
            sent: 0,
            knowledge,
            run,
        }
    }

    pub fn take_turn(&mut self, turn: &Turn) -> Decision {
        let rng = &mut self.run.stream("generator", turn.number);
        if matches!(turn.kind, TurnKind::OpeningLap | TurnKind::Ordinary)
            && let Some(decision) = self.warm_up(turn, rng)
        {
            return decision;
        }
        let decision = match turn.kind {
            TurnKind::OpeningLap => return self.start(turn.operation, turn, rng),
            TurnKind::Probe => self.probe(turn),
            TurnKind::CleanUp => self.clean_up(turn, rng),
            TurnKind::Ordinary => self.carry_on(turn).or_else(|| self.make_room_for_inquiries(turn)).or_else(|| {
                let sweep = self.scripts.next_sweep(rng).map(|sweep| self.agenda.begin(sweep));
                if let Some(decision) = sweep.and_then(|job| self.advance(job, turn)) {
                    return Some(decision);
                }
                let is_ready = |one: &OperationId| {
                    !turn.barred.contains(*one)
                        && self.knowledge.with(|it| !it.profiles[*one].has_worked && it.gate.open.contains(*one))
                        && self.knowledge.with(|it| it.profiles.affordability(*one) > 0.0 && it.profiles.is_open(*one))
                };
                let operation =
                    std::iter::from_fn(|| self.repairs.pop_front()).find(is_ready).unwrap_or(turn.operation);
                (!self.keeps_the_rest()).then(|| self.start(operation, turn, rng))
            }),
        };
        decision.unwrap_or(Decision::Declined)
    }

    /// Returns whether the answer was of a new kind.
    pub fn learn(&mut self, mut lesson: Lesson) -> bool {
        let operation = lesson.interaction.case.operation;
        let pending = self.pending.remove(&lesson.interaction.case.id);
        let (choices, job, write) = pending.map_or((None, None, None), |it| (it.choices, it.job, it.write));
        let (progress, follow_ups) = self.knowledge.with(|knowledge| {
            let progress = knowledge.learn(&lesson, choices, job.is_some());
            self.warm_up.learn(knowledge, &lesson.interaction);
            if let Some(((job, class), write)) = job.zip(write.as_ref())
                && class != Class::Prerequisites
                && let Some(thing) = knowledge.memory.held(lesson.interaction.case.id)
            {
                knowledge.claims.hold_thing(job, write, knowledge.memory.identifiers_of(&thing));
            }
            self.last_good_read =
                Some(operation).filter(|it| knowledge.profiles.is_a_good_read(*it)).or(self.last_good_read);
            (progress, self.follow_ups.of(&self.run, knowledge, &lesson))
        });
        if self.knowledge.with(|knowledge| knowledge.profiles[operation].has_worked) {
            self.scripts.admit(&self.run, operation);
        }
        if progress.is_repairable && self.repairs.len() < MOST_REPAIRS_WAITING {
            tracing::debug!("the refusal of {} said how to repair the request", self.name_of(operation));
            self.repairs.push_back(operation);
        }
        if self.knowledge.with(|knowledge| knowledge.helpers().is_on()) {
            if progress.is_the_first_success && self.repairs.len() < MOST_REPAIRS_WAITING {
                self.repairs.extend(blockers::freed_by(&self.run, operation));
            }
            if let Some(poll) = self.promises.follow(&self.run, &lesson.interaction) {
                self.agenda.begin_soon(poll);
            }
        }
        follow_ups.into_iter().for_each(|(job, rank)| self.agenda.enqueue(job, rank));
        if let Some(retry) = self.timeouts.retry(&lesson.interaction).filter(|_| self.is_steered()) {
            self.agenda.enqueue(retry, 0);
        }
        let is_a_new_problem = lesson.sightings.iter().any(|it| it.standing == Standing::New && !it.is_unexplained);
        if self.run.against.is_some() {
            self.knowledge.with(|knowledge| self.inquiries.note(&self.run, &mut lesson, &mut knowledge.notes));
            std::iter::from_fn(|| self.inquiries.next()).for_each(|inquiry| self.agenda.begin_soon(inquiry));
        }
        job.into_iter().zip([lesson]).for_each(|((job, _), lesson)| self.agenda.answer(job, Ok(lesson)));
        progress.is_novel || is_a_new_problem
    }

    /// The request never left.
    pub fn withdraw(&mut self, case: CaseId) {
        if let Some(job) = self.forget(case) {
            self.agenda.answer(job, Err(Unsent::Declined));
        }
    }

    /// The request may have left, and no lesson will come of it. Its job ends.
    pub fn lose(&mut self, case: CaseId) {
        if let Some(job) = self.forget(case) {
            self.agenda.end(job);
        }
    }

    /// These requests are not sent again.
    pub fn avoid(&mut self, suspects: Vec<Arc<TestCase>>) {
        self.knowledge.with(|knowledge| knowledge.avoided.add(suspects));
    }

    pub fn take_notes(&mut self) -> Vec<Note> {
        self.knowledge.with(|knowledge| std::mem::take(&mut knowledge.notes))
    }

    pub fn learned(&self) -> Note {
        let scripts = self.scripts.rounds(&self.run);
        Note::Learned(Box::new(self.knowledge.with(|knowledge| learned::export(knowledge, scripts))))
    }

    pub fn figures(&self) -> GenerationFigures {
        self.knowledge.with(|knowledge| {
            let (walked, walk_length) = knowledge.walk_progress();
            let left_behind = knowledge.gate.ownership.left_behind();
            let mut figures = GenerationFigures { walked, walk_length, left_behind, ..GenerationFigures::default() };
            for operation in self.run.share.iter().filter(|id| knowledge.profiles[*id].sent == 0) {
                let refusal = knowledge.gate.check_operation(operation).err().map(Unbuildable::from);
                let Some(reason) = refusal.as_ref().or(self.unbuildable.get(&operation)) else { continue };
                let list = if reason.protects_data() { &mut figures.held_back } else { &mut figures.unbuildable };
                list.push((operation, reason.to_string()));
            }
            figures
        })
    }

    fn forget(&mut self, case: CaseId) -> Option<JobId> {
        let Pending { operation, job, .. } = self.pending.remove(&case)?;
        self.sent -= 1;
        self.warm_up.forget(case);
        self.knowledge.with(|knowledge| knowledge.withdraw(case, operation));
        job.map(|(job, _)| job)
    }

    /// Whether the last requests of a run of a known size are kept for the jobs that wait.
    fn keeps_the_rest(&self) -> bool {
        let schedule = &self.run.settings.schedule;
        let left = (schedule.requests_before_stopping as u64).saturating_sub(self.sent);
        schedule.stop_after_requests
            && left < LARGEST_RESERVE
            && left.max(1) <= self.agenda.sleepers() as u64 * RESERVE_FOR_A_SLEEPER
    }

    /// The next recipe of an earlier run. None once all have left.
    fn warm_up(&mut self, turn: &Turn, rng: &mut Pcg) -> Option<Decision> {
        loop {
            let (at, draft) = match self.knowledge.with(|knowledge| self.warm_up.next(knowledge, turn, rng)) {
                Next::Send(at, draft) => (at, *draft),
                Next::Later => return Some(Decision::Later),
                Next::Done => return None,
            };
            let Ok(http) = self.knowledge.with(|knowledge| knowledge.pass(&draft.case)) else {
                self.warm_up.give_up(at);
                continue;
            };
            self.warm_up.sent(at, turn);
            let write = Write::of(&self.run.resources, &draft.case);
            return Some(self.send(draft, http, write, None, turn));
        }
    }

    /// Each step of an inquiry would otherwise wait behind a whole queue of other requests.
    fn make_room_for_inquiries(&self, turn: &Turn) -> Option<Decision> {
        let is_awaited =
            |it: &Pending| matches!(it.job, Some((_, Class::Inquiry))) && !turn.barred.contains(it.operation);
        (self.agenda.has_room_for_inquiries() && self.pending.values().any(is_awaited)).then_some(Decision::Later)
    }

    /// The next request of a job that is under way.
    fn carry_on(&mut self, turn: &Turn) -> Option<Decision> {
        (0..self.agenda.waiting(turn.now)).find_map(|_| {
            let job = self.agenda.take(self.keeps_the_rest(), turn.now)?;
            self.advance(job, turn)
        })
    }

    fn advance(&mut self, job: JobId, turn: &Turn) -> Option<Decision> {
        loop {
            let Outgoing { draft, class, is_urgent } = self.agenda.advance(job, turn.now)?;
            let passed = self.knowledge.with(|knowledge| knowledge.pass(&draft.case));
            let http = match passed {
                Ok(http) => http,
                Err(refusal) => {
                    tracing::debug!(
                        "a job's request to {} is held back: {refusal}",
                        self.name_of(draft.case.operation)
                    );
                    self.agenda.refuse(job, refusal.into()).then_some(())?;
                    continue;
                }
            };
            let write = Write::of(&self.run.resources, &draft.case);
            let must_wait = turn.barred.contains(draft.case.operation)
                || !self.make_way(draft.case.operation, write.as_ref(), Some(job))
                || (!self.has_its_things_to_itself(job, class, &draft.case, write.as_ref())
                    && self.agenda.needs_quiet(job));
            if must_wait && !is_urgent {
                self.agenda.postpone(job, draft, turn.now);
                return None;
            }
            return Some(self.send(draft, http, write, Some((job, class)), turn));
        }
    }

    /// Claims what the job's request is about. False while another write that could spoil that is still out.
    fn has_its_things_to_itself(&self, job: JobId, class: Class, case: &TestCase, write: Option<&Write>) -> bool {
        class == Class::Prerequisites
            || self.knowledge.with(|Knowledge { claims, .. }| {
                write.into_iter().for_each(|write| claims.rest_on(job, write.clone()));
                if case.step.as_ref().is_some_and(|step| step.holds_the_list) {
                    claims.hold_list(job, &self.run.resources, case);
                }
                let others = self.pending.values().filter(|pending| pending.job.is_none_or(|(other, _)| other != job));
                !others.filter_map(|pending| pending.write.as_ref()).any(|write| claims.is_touched(job, write))
            })
    }

    /// Whether `write` may go beside the jobs. A write that empties a collection would hardly ever find a quiet moment,
    /// and two jobs must not wait for each other. So then it goes while they have no request out, and they start again.
    /// A first try, a proof and an urgent follow-up go at once, unless one of the last two is in their way.
    fn make_way(&mut self, operation: OperationId, write: Option<&Write>, own: Option<JobId>) -> bool {
        let Some(write) = write else { return true };
        let is_a_first_try =
            self.knowledge.with(|it| !it.profiles[operation].has_worked && it.profiles[operation].sent < FIRST_TRIES);
        // On a slow API some job always has a request out, so what presses waits only for those that prove something.
        let is_pressing = is_a_first_try || own.is_some_and(|own| self.agenda.presses(own));
        let touched = self.knowledge.with(|knowledge| knowledge.claims.touched_by(write, own));
        let may_go = touched.iter().all(|job| {
            let is_first = own.is_some_and(|own| self.agenda.precedence(own) < self.agenda.precedence(*job));
            let gives_way = if is_a_first_try { !self.agenda.proves(*job) } else { !self.agenda.presses(*job) };
            (is_pressing && gives_way) || ((write.is_wide || is_first) && !self.agenda.is_out(*job))
        });
        touched.into_iter().filter(|_| may_go).for_each(|job| self.agenda.disturb(job));
        may_go
    }

    fn start(&mut self, operation: OperationId, turn: &Turn, rng: &mut Pcg) -> Decision {
        if let Err(refusal) = self.knowledge.with(|knowledge| knowledge.check_operation(operation)) {
            tracing::debug!("{} gets no more turns: {refusal}", self.name_of(operation));
            return Decision::Exhausted(operation);
        }
        let is_lap = turn.kind == TurnKind::OpeningLap;
        let Some(chosen) = self.knowledge.with(|knowledge| knowledge.redirect(operation, is_lap, rng)) else {
            tracing::debug!("{} waits for a thing that no request has made", self.name_of(operation));
            return Decision::Declined;
        };
        let operation = if turn.barred.contains(chosen) { operation } else { chosen };
        // Even an invented id can hit it, so that waits for the run's last tenth.
        let is_too_early = turn.now < self.run.budget.mul_f32(0.9)
            && self.knowledge.with(|knowledge| knowledge.helpers().deletes_the_irreplaceable(operation));
        if is_too_early || self.back_off.skips(operation, turn.now, rng) || self.agenda.is_awaited(operation) {
            return Decision::Declined;
        }
        let has_room = self.has_room_for_a_sequence();
        let (strategy, kind) = self.knowledge.with(|knowledge| strategy::choose(knowledge, operation, has_room, rng));
        if !is_lap {
            if let Some(decision) =
                self.begin_a_job(operation, strategy, kind, rng).and_then(|job| self.advance(job, turn))
            {
                return decision;
            }
            if self.knowledge.with(|knowledge| knowledge.helpers().should_wait(operation)) {
                return Decision::Declined;
            }
        }
        let (generation, has_a_body) =
            (&self.run.settings.generation, self.run.api.operation(operation).body.is_some());
        for _ in 0..if has_a_body { generation.writable_body_attempts } else { generation.sendable_attempts } {
            let made = self.knowledge.with(|knowledge| {
                let draft = match is_lap {
                    true => knowledge.compose(operation, Approach::BestGuess, Aim::default(), rng),
                    false => knowledge.varied(operation, kind, Aim { strategy, ..Aim::default() }, rng),
                }?;
                Ok((knowledge.pass(&draft.case)?, draft))
            });
            match made {
                Ok((http, draft)) => {
                    let write = Write::of(&self.run.resources, &draft.case);
                    if self.make_way(operation, write.as_ref(), None) {
                        self.back_off.note_used(operation);
                        return self.send(draft, http, write, None, turn);
                    }
                }
                Err(reason) => {
                    tracing::debug!("a request to {} is held back: {reason}", self.name_of(operation));
                    self.unbuildable.insert(operation, reason);
                }
            }
        }
        if self.is_steered() {
            self.back_off.note_wasted(operation, turn.now);
        }
        Decision::Declined
    }

    fn has_room_for_a_sequence(&mut self) -> bool {
        let is_in_haste = self.scripts.has_untried()
            && self.run.against.is_none()
            && self.sent > REQUESTS_FOR_REACH * self.run.share.iter().count() as u64;
        let share = strategy::share_of_sequences(&self.run) * if is_in_haste { HASTE_FOR_NEW_SCRIPTS } else { 1 };
        self.repairs.is_empty() && self.agenda.has_room_for_a_sequence(share)
    }

    /// A sequence, or the requests that must come before the turn's own, if the turn calls for either.
    fn begin_a_job(
        &mut self,
        operation: OperationId,
        strategy: Option<usize>,
        kind: StrategyKind,
        rng: &mut Pcg,
    ) -> Option<JobId> {
        let has_room = kind == StrategyKind::Sequences
            && self.has_room_for_a_sequence()
            && rng.random::<f32>() < self.knowledge.with(|it| it.profiles.affordability(operation));
        if let Some(sequence) = has_room.then(|| self.scripts.next(operation)).flatten() {
            return Some(self.agenda.begin(sequence));
        }
        let helpers = self.knowledge.with(|knowledge| knowledge.helpers().needed_by(operation, rng));
        (!helpers.is_empty()).then(|| self.agenda.begin(Prerequisites { operation, helpers, strategy, kind }))
    }

    fn probe(&mut self, turn: &Turn) -> Option<Decision> {
        let (case, http) = self.knowledge.with(|knowledge| {
            let operation =
                Some(turn.operation).filter(|one| knowledge.profiles.is_a_good_read(*one)).or(self.last_good_read)?;
            let case = knowledge.profiles[operation].accepted.last()?.case.again(Purpose::Probe);
            knowledge.pass(&case).ok().map(|http| (case, http))
        })?;
        Some(self.send(case.into(), http, None, None, turn))
    }

    fn clean_up(&mut self, turn: &Turn, rng: &mut Pcg) -> Option<Decision> {
        let (case, http) = self.knowledge.with(|knowledge| knowledge.next_deletion(CaseId(turn.number), rng))?;
        Some(self.send(case.into(), http, None, None, turn))
    }

    fn send(
        &mut self,
        draft: Draft,
        http: HttpRequest,
        write: Option<Write>,
        job: Option<(JobId, Class)>,
        turn: &Turn,
    ) -> Decision {
        let Draft { mut case, choices } = draft;
        let operation = case.operation;
        case.id = CaseId(turn.number);
        tracing::debug!("request {} goes to {}: {}", turn.number, self.name_of(operation), case.why());
        self.knowledge.with(|knowledge| knowledge.profiles.note_sent(operation));
        self.sent += 1;
        let company = self.agenda.sent(job.map(|(job, _)| job), case.id);
        // The two sides of a comparison stay alike only if they get their writes in the same order.
        let is_in_step = self.run.against.is_some() && (write.is_some() || company != Company::Any);
        let company = if is_in_step { Company::Alone } else { company };
        self.pending.insert(case.id, Pending { operation, choices, job, write });
        Decision::Send(Arc::new(case), http, company)
    }

    fn is_steered(&self) -> bool {
        !self.run.settings.repeats_exactly(&self.run.plan)
    }

    fn name_of(&self, operation: OperationId) -> &str {
        &self.run.api.operation(operation).name
    }
}
