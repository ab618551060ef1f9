//! Which sightings are followed up.

use std::collections::BTreeSet;
use std::sync::Arc;

use restest_case::{Interaction, Purpose, TriggerClass};
use restest_checks::{classify, may_be_of_load};
use restest_messages::{Harm, Lesson, Note, ProblemId, Reproduction, Sighting, Standing};
use restest_run::Run;
use rustc_hash::FxHashMap;

use super::job::{FollowUp, Stage, rank_of};
use crate::knowledge::Knowledge;
use crate::trace::{Trace, ancestry};

const MOST_FAMILIES: usize = 10_000;
/// Of one family's unexplained crashes: how many are looked into at once, and in all.
const MOST_AT_ONCE: usize = 2;
const MOST_INQUIRIES: u32 = 32;
/// An operation that has never worked probably crashes whatever it is sent.
const MOST_INQUIRIES_WITHOUT_A_SUCCESS: u32 = 2;

#[derive(Default)]
pub(crate) struct FollowUps(FxHashMap<ProblemId, Family>);

/// The crashes of an operation that share a vague message.
#[derive(Default)]
struct Family {
    ticket: Arc<()>,
    inquiries: u32,
    /// Those that had nothing odd that was new.
    repeats: u32,
    /// The odd values of those that were looked into.
    oddities: BTreeSet<(String, TriggerClass)>,
}

impl FollowUps {
    /// The jobs that the lesson calls for, each with its rank.
    pub fn of(&mut self, run: &Run, knowledge: &mut Knowledge, lesson: &Lesson) -> Vec<(FollowUp, usize)> {
        let (exchange, mut jobs) = (&lesson.interaction, Vec::new());
        for sighting in &lesson.sightings {
            let is_of_a_sequence =
                restest_checks::check_named(sighting.kind.check).is_some_and(|it| it.expectation.is_some());
            if is_of_a_sequence && sighting.standing == Standing::New {
                knowledge.notes.push(Note::Reproduction(confirmed(sighting, exchange)));
            }
            let mut ticket = Arc::default();
            let is_due = match sighting.standing {
                _ if run.settings.repeats_exactly(&run.plan) => false,
                // What the old side has too fails no gate, and a gate has few requests to spare.
                _ if exchange.twin.as_ref().is_some_and(|twin| twin.has_fault(sighting.kind.check)) => false,
                _ if sighting.is_unexplained && run.looks_into_problems() => {
                    let has_worked = knowledge.profiles[exchange.case.operation].has_worked;
                    self.inquiry(run, sighting, exchange, has_worked).map(|its| ticket = its).is_some()
                }
                // The job that named the trigger goes on with it.
                Standing::New => run.settings.report.shrink && exchange.case.trigger.is_none(),
                // A sequence confirms its own suspicions.
                Standing::Suspected => !is_of_a_sequence && knowledge.suspicions.is_due(sighting.problem),
                Standing::Known => {
                    exchange.case.purpose == Purpose::Explore
                        && knowledge
                            .suspicions
                            .takes_other_steps(sighting.problem, || !ancestry::borrows(run, exchange))
                }
            };
            if is_due {
                let (trace, writes) =
                    (Trace::of(run, &exchange.case, sighting.kind.check), knowledge.history.before(&exchange.case));
                let may_be_of_load = sighting.kind.harm == Harm::Crash && may_be_of_load(exchange);
                let job =
                    FollowUp { sighting: *sighting, status: exchange.status(), may_be_of_load, trace, writes, ticket };
                jobs.push((job, rank_of(sighting, Stage::Confirming)));
            }
        }
        jobs
    }

    /// A crash is looked into if it has an odd value that none before it had, and ever more seldom if not.
    fn inquiry(&mut self, run: &Run, sighting: &Sighting, crash: &Interaction, has_worked: bool) -> Option<Arc<()>> {
        let is_an_experiment = matches!(crash.case.purpose, Purpose::Confirm | Purpose::Shrink);
        let family =
            (!is_an_experiment && self.0.len() < MOST_FAMILIES).then(|| self.0.entry(sighting.family).or_default())?;
        let (under_way, most) = (
            Arc::strong_count(&family.ticket) - 1,
            if has_worked { MOST_INQUIRIES } else { MOST_INQUIRIES_WITHOUT_A_SUCCESS },
        );
        if under_way >= MOST_AT_ONCE || family.inquiries >= most {
            return None;
        }
        let known = family.oddities.len();
        for value in classify(&run.api, &crash.case) {
            family.oddities.extend(value.oddities(&crash.case).map(|class| (value.place.dotted(), class.clone())));
        }
        if family.oddities.len() == known {
            family.repeats += u32::from(under_way == 0);
            (under_way == 0 && family.repeats.is_power_of_two()).then_some(())?;
        }
        family.inquiries += 1;
        Some(Arc::clone(&family.ticket))
    }
}

/// A fault of a sequence is reported when its steps have shown it again, on fresh things.
fn confirmed(sighting: &Sighting, exchange: &Arc<Interaction>) -> Reproduction {
    let mut steps = exchange.case.step.iter().flat_map(|step| &step.earlier);
    let needed_luck = steps.any(|earlier| earlier.case.step.as_ref().is_some_and(|step| step.is_with_the_last));
    Reproduction {
        problem: sighting.problem,
        reproduced: true,
        needs_other_state: false,
        smallest: Some(Arc::clone(exchange)),
        trigger: None,
        set_off_by: None,
        tries: (!needed_luck).then_some(1),
    }
}
