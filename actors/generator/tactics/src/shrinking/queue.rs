//! Which sightings are followed up, and in what order.

use std::collections::VecDeque;
use std::sync::Arc;

use restest_case::{Identity, Interaction, Purpose, TestCase};
use restest_messages::{Lesson, ProblemId, Reproduction, Sighting, Standing};
use restest_openapi::OperationId;
use restest_run::Run;
use rustc_hash::FxHashMap;

use super::ancestry;
use super::history::History;
use super::job::{Shrinking, Stage};
use super::stand_ins::StandIns;

/// Suspicions of one problem that are followed up; after that, ever fewer of them are.
const MOST_SUSPICIONS: u8 = 3;
const MOST_PROBLEMS_TRACKED: usize = 10_000;
/// Kinds of fault that come in hundreds where a document is stale, so that they wait behind the others.
const DOCUMENT_MISMATCHES: [u16; 5] = [200, 205, 920, 921, 922];
const RANKS: usize = 8;
const URGENT_RANKS: usize = 4;
const MOST_WAITING_IN_A_RANK: usize = 512;
const FLOOD: usize = 48;
/// Later sightings of one problem that are looked at for better steps, and how many of them are tried.
const MOST_LOOKS: u16 = 256;
const MOST_FRESH_STARTS: u8 = 4;

#[derive(Default)]
pub(crate) struct FollowUps {
    waiting: [VecDeque<Box<Shrinking>>; RANKS],
    history: History,
    stand_ins: StandIns,
    suspicions: FxHashMap<ProblemId, u8>,
    searches: FxHashMap<ProblemId, Search>,
    /// What each operation's first request without any values showed, when the server was at its freshest.
    first_bare: FxHashMap<OperationId, Vec<ProblemId>>,
}

/// The search for better steps to a problem whose own would not show it on an empty server.
#[derive(Default)]
struct Search {
    is_open: bool,
    looks: u16,
    starts: u8,
}

impl FollowUps {
    pub fn observe(&mut self, run: &Arc<Run>, lesson: &Lesson, kept: &Arc<TestCase>) {
        self.history.note(&lesson.interaction, kept);
        self.stand_ins.note(run, &lesson.interaction);
        if is_bare(&lesson.interaction.case) && lesson.interaction.status().is_some_and(|status| status != 429) {
            let problems = || lesson.sightings.iter().map(|sighting| sighting.problem).collect();
            self.first_bare.entry(lesson.interaction.case.operation).or_insert_with(problems);
        }
        if lesson.sightings.is_empty() || run.settings.repeats_exactly(&run.plan) {
            return;
        }
        for sighting in &lesson.sightings {
            if self.is_due(run, &lesson.interaction, sighting) {
                let job = Box::new(Shrinking::new(run, &lesson.interaction, *sighting, &self.history));
                let rank = &mut self.waiting[rank_of(&job)];
                rank.extend((rank.len() < MOST_WAITING_IN_A_RANK).then_some(job));
            }
        }
    }

    fn is_due(&mut self, run: &Run, exchange: &Interaction, sighting: &Sighting) -> bool {
        match sighting.standing {
            Standing::New => run.settings.report.shrink,
            // A sequence confirms its own suspicions.
            Standing::Suspected if exchange.case.step.is_some() || self.suspicions.len() >= MOST_PROBLEMS_TRACKED => {
                false
            }
            Standing::Suspected => {
                let times = self.suspicions.entry(sighting.problem).or_default();
                *times = times.saturating_add(1);
                *times <= MOST_SUSPICIONS || times.is_power_of_two()
            }
            Standing::Known => self.searches.get_mut(&sighting.problem).is_some_and(|it| it.takes(run, exchange)),
        }
    }

    pub fn take(&mut self) -> Option<Box<Shrinking>> {
        self.waiting.iter_mut().find_map(VecDeque::pop_front)
    }

    /// Takes a job back, and returns what the report is to say from now on, if that has changed.
    pub fn end_attempt(&mut self, run: &Arc<Run>, mut job: Box<Shrinking>) -> Option<Reproduction> {
        let mut news = job.end_attempt(run);
        // The very same request once went without it, so its cause is not in the request.
        let first = job.lone_request().filter(|it| is_bare(it)).and_then(|it| self.first_bare.get(&it.operation));
        let was_absent = first.is_some_and(|problems| !problems.contains(&job.sighting.problem));
        news.iter_mut().for_each(|news| news.needs_other_state |= news.reproduced && was_absent);
        if job.stage == Stage::Over {
            job.try_stand_ins(run, &self.stand_ins);
        }
        self.put_back(job);
        news
    }

    /// It stays first in its rank, while its things are still there.
    fn put_back(&mut self, job: Box<Shrinking>) {
        if job.stage != Stage::Over {
            let rank = &mut self.waiting[rank_of(&job)];
            rank.truncate(MOST_WAITING_IN_A_RANK - 1);
            rank.push_front(job);
        } else if job.sighting.standing != Standing::Suspected
            && self.searches.len() < MOST_PROBLEMS_TRACKED
            && !job.stands_alone()
        {
            self.searches.entry(job.sighting.problem).or_default().is_open = true;
        }
    }

    /// Whether many are waiting, and none of them is urgent.
    pub fn is_flooded(&self) -> bool {
        let (urgent, others) = self.waiting.split_at(URGENT_RANKS);
        urgent.iter().all(VecDeque::is_empty) && others.iter().map(VecDeque::len).sum::<usize>() > FLOOD
    }
}

impl Search {
    fn takes(&mut self, run: &Run, exchange: &Interaction) -> bool {
        let may_go_on = self.is_open && self.looks < MOST_LOOKS && self.starts < MOST_FRESH_STARTS;
        if !may_go_on || exchange.case.purpose != Purpose::Explore {
            return false;
        }
        self.looks += 1;
        self.is_open = ancestry::borrows(run, exchange);
        self.starts += u8::from(!self.is_open);
        !self.is_open
    }
}

fn is_bare(case: &TestCase) -> bool {
    case.parameters.is_empty() && case.body.is_none() && case.identity == Identity::default()
}

/// The cheap stages go first, so that a short run gets as far as it can with every problem.
fn rank_of(job: &Shrinking) -> usize {
    match (job.stage, DOCUMENT_MISMATCHES.contains(&job.sighting.kind.code)) {
        // This decides whether it is reported at all.
        _ if job.sighting.standing == Standing::Suspected => 0,
        (Stage::Confirming, false) => 1,
        (Stage::ReducingTheLast(_), false) => 2,
        (Stage::Rebuilding, false) if job.sighting.standing == Standing::New => 3,
        (Stage::Confirming, true) => 4,
        (_, false) => 5,
        (Stage::ReducingTheLast(_), true) => 6,
        (_, true) => 7,
    }
}
