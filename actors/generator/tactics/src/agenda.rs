//! The jobs that are under way, and the share of the turns that each sort may have.

use std::collections::VecDeque;

use restest_case::CaseId;
use restest_messages::{Lesson, Note};
use restest_run::Pcg;

use crate::desk::JobDesk;
use crate::errand::Errand;
use crate::job::Job;
use crate::shrinking::{FollowUps, Shrinking};
use crate::twist::Made;
use crate::workshop::Workshop;
use crate::writes::JobId;

/// Confirming and shrinking get at most one turn in this many, and a third of that in a flood.
const FOLLOW_UP_ONE_IN: u64 = 10;
const MOST_FOLLOW_UPS_AT_ONCE: usize = 3;

pub(crate) enum Work {
    Errand(Box<Errand>),
    Sequence(Box<dyn Job>),
    FollowUp(Box<Shrinking>),
}

pub(crate) struct Task {
    pub id: JobId,
    work: Work,
    /// Its requests so far; the memory holds what they made.
    cases: Vec<CaseId>,
    /// A request that could not go on its turn, as its operation was resting.
    pub postponed: Option<Box<Made>>,
}

impl Task {
    pub fn next(&mut self, workshop: &mut Workshop, rng: &mut Pcg) -> Option<Made> {
        self.postponed.take().map(|made| *made).or_else(|| match &mut self.work {
            Work::Errand(errand) => errand.next(workshop, rng)?.ok(),
            Work::Sequence(job) => {
                let mut desk = JobDesk::new(workshop, self.id);
                let case = job.next(&mut desk, rng)?;
                let composed = desk.composed.filter(|(operation, _)| *operation == case.operation);
                Some(Made { making: composed.map(|(_, making)| making), case })
            }
            Work::FollowUp(job) => job.next(&workshop.run, rng).map(Made::from),
        })
    }

    pub fn learn(&mut self, lesson: &Lesson, workshop: &mut Workshop) {
        self.cases.push(lesson.interaction.case.id);
        match &mut self.work {
            Work::Errand(errand) => errand.learn(&lesson.interaction, workshop),
            Work::Sequence(job) => job.learn(lesson, &mut JobDesk::new(workshop, self.id)),
            Work::FollowUp(job) => job.learn(lesson),
        }
    }
}

#[derive(Default)]
pub(crate) struct Agenda {
    ready: VecDeque<Task>,
    follow_ups_ready: VecDeque<Task>,
    pub follow_ups: FollowUps,
    follow_ups_begun: usize,
    tasks_made: u64,
    turns: u64,
    follow_up_turns: u64,
    sequence_turns: u64,
}

impl Agenda {
    pub fn task(&mut self, work: Work) -> Task {
        self.tasks_made += 1;
        Task { id: JobId(self.tasks_made), work, cases: Vec::new(), postponed: None }
    }

    /// The id that the next task will have.
    pub fn next_id(&self) -> JobId {
        JobId(self.tasks_made + 1)
    }

    pub fn resume(&mut self, task: Task) {
        if matches!(task.work, Work::FollowUp(_)) { &mut self.follow_ups_ready } else { &mut self.ready }
            .push_back(task);
    }

    pub fn ready_count(&self) -> usize {
        self.ready.len() + self.follow_ups_ready.len()
    }

    pub fn take(&mut self) -> Option<Task> {
        let has_room = |one_in| (self.follow_up_turns + 1) * one_in <= self.turns;
        if has_room(3 * FOLLOW_UP_ONE_IN) || (has_room(FOLLOW_UP_ONE_IN) && !self.follow_ups.is_flooded()) {
            if self.follow_ups_begun < MOST_FOLLOW_UPS_AT_ONCE
                && let Some(job) = self.follow_ups.take()
            {
                self.follow_ups_begun += 1;
                return Some(self.task(Work::FollowUp(job)));
            }
            if let Some(task) = self.follow_ups_ready.pop_front() {
                return Some(task);
            }
        }
        self.ready.pop_front()
    }

    pub fn count_turn(&mut self, task: Option<&Task>) {
        self.turns += 1;
        match task.map(|task| &task.work) {
            Some(Work::FollowUp(_)) => self.follow_up_turns += 1,
            Some(Work::Sequence(_)) => self.sequence_turns += 1,
            _ => {}
        }
    }

    /// `share` is out of 100.
    pub fn has_room_for_a_sequence(&self, share: u64) -> bool {
        self.sequence_turns * 100 <= self.turns * share
    }

    pub fn end(&mut self, task: Task, workshop: &mut Workshop) {
        let share = match task.work {
            Work::Errand(errand) => errand.end(workshop),
            Work::Sequence(mut job) => {
                job.end(&mut JobDesk::new(workshop, task.id));
                false
            }
            Work::FollowUp(job) => {
                self.follow_ups_begun -= 1;
                workshop.notes.extend(self.follow_ups.end_attempt(&workshop.run, job).map(Note::Reproduction));
                false
            }
        };
        task.cases.into_iter().for_each(|case| workshop.memory.release(case, share));
    }

    pub fn end_all(&mut self, workshop: &mut Workshop) {
        while let Some(task) = self.follow_ups_ready.pop_front().or_else(|| self.ready.pop_front()) {
            self.end(task, workshop);
        }
    }
}
