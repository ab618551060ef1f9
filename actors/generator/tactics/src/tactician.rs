//! The generator's state machine: a turn goes in and a request comes out; a lesson goes in and it knows more.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use restest_case::{CaseId, HttpRequest, Purpose, TestCase};
use restest_messages::{GenerationFigures, Lesson, Note, Standing, Turn, TurnKind};
use restest_openapi::OperationId;
use restest_run::{Pcg, Run};
use rustc_hash::FxHashMap;

use crate::agenda::{Agenda, Task};
use crate::compose::{Making, Unbuildable};
use crate::sequences::Sequences;
use crate::twist::Made;
use crate::workshop::{Aim, Daring, Workshop};

const MOST_REPAIRS_WAITING: usize = 256;

pub enum Decision {
    Send(Arc<TestCase>, HttpRequest),
    Declined,
    /// No request will go to this operation any more.
    Exhausted(OperationId),
}

/// A request that has not ended yet.
struct Pending {
    operation: OperationId,
    purpose: Purpose,
    making: Option<Making>,
    task: Option<Task>,
}

pub struct Tactician {
    pub(crate) workshop: Workshop,
    pub(crate) agenda: Agenda,
    pub(crate) sequences: Sequences,
    /// Operations whose last refusal said how to do better.
    repairs: VecDeque<OperationId>,
    pending: FxHashMap<CaseId, Pending>,
    unbuildable: BTreeMap<OperationId, Unbuildable>,
    last_good_read: Option<OperationId>,
}

impl Tactician {
    pub fn new(run: Arc<Run>) -> Self {
        Self {
            sequences: Sequences::new(&run),
            workshop: Workshop::new(run),
            agenda: Agenda::default(),
            repairs: VecDeque::new(),
            pending: FxHashMap::default(),
            unbuildable: BTreeMap::new(),
            last_good_read: None,
        }
    }

    pub fn take_turn(&mut self, turn: &Turn) -> Decision {
        let rng = &mut self.workshop.run.stream("generator", turn.number);
        let decision = match turn.kind {
            TurnKind::OpeningLap => return self.start(turn.operation, turn, rng),
            TurnKind::Probe => self.probe(turn),
            TurnKind::CleanUp => self.clean_up(turn, rng),
            TurnKind::Ordinary => self.carry_on(turn, rng).or_else(|| {
                let repair = self.repairs.pop_front().filter(|one| {
                    !turn.barred.contains(*one)
                        && self.workshop.affordability(*one) > 0.0
                        && self.workshop.is_open(*one)
                });
                Some(self.start(repair.unwrap_or(turn.operation), turn, rng))
            }),
        };
        decision.unwrap_or(Decision::Declined)
    }

    /// Returns whether the answer was of a new kind.
    pub fn learn(&mut self, lesson: &Lesson) -> bool {
        let interaction = &lesson.interaction;
        let operation = interaction.case.operation;
        let (making, task) = self.pending.remove(&interaction.case.id).map_or((None, None), |it| (it.making, it.task));

        let kept = Arc::clone(&interaction.case);
        let progress = self.workshop.learn(interaction, &kept, making, task.is_some());
        if progress.is_repairable
            && self.repairs.len() < MOST_REPAIRS_WAITING
            && !self.workshop.lore(operation).has_worked
        {
            self.repairs.push_back(operation);
        }
        if self.is_a_good_read(operation) {
            self.last_good_read = Some(operation);
        }
        if let Some(mut task) = task {
            task.learn(lesson, &mut self.workshop);
            self.agenda.resume(task);
        }
        self.agenda.follow_ups.observe(&self.workshop.run, lesson, &kept);
        let is_a_new_problem = lesson.sightings.iter().any(|sighting| sighting.standing == Standing::New);
        progress.is_novel || is_a_new_problem
    }

    /// The request never left, or was lost.
    pub fn withdraw(&mut self, case: CaseId) {
        let Some(Pending { operation, purpose, task, .. }) = self.pending.remove(&case) else { return };
        let lore = &mut self.workshop.lores[operation.index()];
        lore.sent -= 1;
        lore.in_flight -= 1;
        if purpose == Purpose::CleanUp {
            self.workshop.litter.abandon();
        }
        if let Some(task) = task {
            self.agenda.end(task, &mut self.workshop);
        }
    }

    /// Abandons every job, so that each says how far it got.
    pub fn finish(&mut self) {
        for task in std::mem::take(&mut self.pending).into_values().filter_map(|pending| pending.task) {
            self.agenda.resume(task);
        }
        self.agenda.end_all(&mut self.workshop);
    }

    pub fn take_notes(&mut self) -> Vec<Note> {
        std::mem::take(&mut self.workshop.notes)
    }

    /// The walk is counted over the operations that have accepted a request, as it starts from one.
    pub fn figures(&self) -> GenerationFigures {
        let workshop = &self.workshop;
        let walks = workshop.run.settings.mutation.boundary_walk
            && workshop.run.plan.has(restest_config::StrategyKind::Mutation);
        let mut figures = GenerationFigures { left_behind: workshop.left_behind(), ..GenerationFigures::default() };
        for operation in workshop.run.share.iter().filter(|id| walks && !workshop.lore(*id).accepted.is_empty()) {
            let length = workshop.changes.walk_length(operation);
            figures.walk_length += length as u64;
            figures.walked += workshop.lore(operation).walked.min(length) as u64;
        }
        let never_sent = self.unbuildable.iter().filter(|(id, _)| workshop.lore(**id).sent == 0);
        figures.unbuildable = never_sent.map(|(id, reason)| (*id, reason.to_string())).collect();
        figures
    }

    /// The next request of a job that is under way.
    fn carry_on(&mut self, turn: &Turn, rng: &mut Pcg) -> Option<Decision> {
        (0..=self.agenda.ready_count()).find_map(|_| {
            let task = self.agenda.take()?;
            self.advance(task, turn, rng)
        })
    }

    pub(crate) fn advance(&mut self, mut task: Task, turn: &Turn, rng: &mut Pcg) -> Option<Decision> {
        match task.next(&mut self.workshop, rng).filter(|made| self.workshop.is_open(made.case.operation)) {
            Some(made) if turn.barred.contains(made.case.operation) => {
                task.postponed = Some(Box::new(made));
                self.agenda.resume(task);
                return None;
            }
            Some(made) => {
                if let Ok(http) = self.workshop.pass(&made.case) {
                    return Some(self.send(made, http, Some(task), turn));
                }
            }
            None => {}
        }
        self.agenda.end(task, &mut self.workshop);
        None
    }

    fn start(&mut self, operation: OperationId, turn: &Turn, rng: &mut Pcg) -> Decision {
        if let Err(reason) = self.workshop.check_operation(operation) {
            self.unbuildable.insert(operation, reason);
            return Decision::Exhausted(operation);
        }
        if !self.workshop.is_open(operation) {
            return Decision::Exhausted(operation);
        }
        let is_lap = turn.kind == TurnKind::OpeningLap;
        let (strategy, twist) = self.choose_strategy(operation, rng);
        if !is_lap && let Some(decision) = self.start_a_job(operation, strategy, twist, turn, rng) {
            return decision;
        }
        if !is_lap && self.workshop.should_wait(operation) {
            return Decision::Declined;
        }
        let generation = &self.workshop.run.settings.generation;
        let has_a_body = self.workshop.run.api.operation(operation).body.is_some();
        for _ in 0..if has_a_body { generation.writable_body_attempts } else { generation.sendable_attempts } {
            let made = if is_lap {
                self.workshop.compose(operation, Daring::BestGuess, Aim::default(), rng).map(Made::from)
            } else {
                self.workshop.twisted(operation, twist, Aim { strategy, ..Aim::default() }, rng)
            };
            match made.and_then(|made| Ok((self.workshop.pass(&made.case)?, made))) {
                Ok((http, made)) => return self.send(made, http, None, turn),
                Err(reason) => self.unbuildable.insert(operation, reason),
            };
        }
        Decision::Declined
    }

    fn probe(&mut self, turn: &Turn) -> Option<Decision> {
        let operation = Some(turn.operation).filter(|one| self.is_a_good_read(*one)).or(self.last_good_read)?;
        let case = self.workshop.lore(operation).accepted.last()?.case.again(Purpose::Probe);
        let http = self.workshop.pass(&case).ok().filter(|_| self.workshop.is_open(operation))?;
        Some(self.send(case.into(), http, None, turn))
    }

    fn is_a_good_read(&self, operation: OperationId) -> bool {
        self.workshop.run.api.operation(operation).method.is_safe()
            && !self.workshop.lore(operation).accepted.is_empty()
    }

    fn clean_up(&mut self, turn: &Turn, rng: &mut Pcg) -> Option<Decision> {
        loop {
            let case = self.workshop.next_deletion(rng)?;
            match self.workshop.pass(&case) {
                Ok(http) if self.workshop.is_open(case.operation) => {
                    return Some(self.send(case.into(), http, None, turn));
                }
                _ => self.workshop.litter.abandon(),
            }
        }
    }

    fn send(
        &mut self,
        Made { mut case, making }: Made,
        http: HttpRequest,
        task: Option<Task>,
        turn: &Turn,
    ) -> Decision {
        case.id = CaseId(turn.number);
        let workshop = &mut self.workshop;
        let lore = &mut workshop.lores[case.operation.index()];
        lore.sent += 1;
        lore.in_flight += 1;
        workshop.writes.record(&case, workshop.topology.facts(case.operation), task.as_ref().map(|task| task.id));
        self.agenda.count_turn(task.as_ref());
        self.pending.insert(case.id, Pending { operation: case.operation, purpose: case.purpose, making, task });
        Decision::Send(Arc::new(case), http)
    }
}
