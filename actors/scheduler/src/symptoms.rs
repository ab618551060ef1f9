//! Signs that an API which had worked is away, or refuses the run's keys.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use restest_case::{Identity, Interaction};
use restest_openapi::{OperationId, OperationSet};
use restest_run::Run;

/// Some APIs answer 401 for another's thing, so a few of them prove nothing.
const REFUSALS_BEFORE_A_PROBE: usize = 12;
const MOST_SUSPECTS: usize = 16;
const WRITES_REMEMBERED: usize = 5;
/// A request that broke this long before the first sign may be what brought the API down.
const JUST_BEFORE: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Trouble {
    Away,
    LockedOut,
}

impl Trouble {
    pub(crate) fn shown_by(interaction: &Interaction) -> Option<Self> {
        if interaction.looks_away() {
            Some(Self::Away)
        } else {
            (interaction.status() == Some(401) && sent_with_keys(interaction)).then_some(Self::LockedOut)
        }
    }
}

/// The signs of one trouble since the last success.
#[derive(Clone, Copy)]
struct Streak {
    began: Duration,
    first_operation: OperationId,
    several_operations: bool,
    length: usize,
}

#[derive(Default)]
pub(crate) struct Symptoms {
    answered: bool,
    worked: OperationSet,
    /// The operations that worked and that only a key opens, or all that worked where the document names none.
    witnesses: Vec<OperationId>,
    worked_count: usize,
    keys_matter: bool,
    away: Option<Streak>,
    refused: Option<Streak>,
    broken: VecDeque<Arc<Interaction>>,
    writes: VecDeque<Arc<Interaction>>,
}

impl Symptoms {
    /// The trouble that is now worth a probe.
    pub(crate) fn observe(&mut self, interaction: &Arc<Interaction>, run: &Run) -> Option<Trouble> {
        let operation = interaction.case.operation;
        let Some(trouble) = Trouble::shown_by(interaction) else {
            self.answered |= interaction.reply().is_some();
            if interaction.succeeded() && sent_with_keys(interaction) {
                self.succeeded(interaction, run);
            }
            return None;
        };
        let suspect = match trouble {
            Trouble::Away => {
                let unreachable = interaction.ending.never_connected();
                if !unreachable && self.away.is_none_or(|streak| streak.length < MOST_SUSPECTS / 2) {
                    remember(&mut self.broken, interaction, MOST_SUSPECTS);
                }
                (self.worked.contains(operation) || (unreachable && self.answered)) && {
                    let streak = lengthen(&mut self.away, interaction);
                    unreachable || streak.several_operations || self.worked_count == 1
                }
            }
            Trouble::LockedOut => {
                self.worked.contains(operation) && {
                    let streak = lengthen(&mut self.refused, interaction);
                    streak.length >= REFUSALS_BEFORE_A_PROBE && (streak.several_operations || self.witnesses.len() == 1)
                }
            }
        };
        suspect.then_some(trouble)
    }

    fn succeeded(&mut self, interaction: &Arc<Interaction>, run: &Run) {
        let operation = run.api.operation(interaction.case.operation);
        if operation.needs_a_key() && !self.keys_matter {
            self.keys_matter = true;
            self.witnesses.clear();
        }
        let is_witness = self.shows_keys_work(interaction, run);
        if !self.worked.contains(operation.id) {
            self.worked.insert(operation.id);
            self.worked_count += 1;
            self.witnesses.extend(is_witness.then_some(operation.id));
        }
        self.away = None;
        if is_witness {
            self.refused = None;
        }
        if !operation.method.is_safe() && self.refused.is_none() {
            remember(&mut self.writes, interaction, WRITES_REMEMBERED);
        }
    }

    /// A public operation goes on working during a lock-out.
    pub(crate) fn shows_keys_work(&self, interaction: &Interaction, run: &Run) -> bool {
        let guarded = !self.keys_matter || run.api.operation(interaction.case.operation).needs_a_key();
        guarded && interaction.succeeded() && sent_with_keys(interaction)
    }

    pub(crate) fn witnesses(&self) -> &[OperationId] {
        &self.witnesses
    }

    pub(crate) fn forget(&mut self) {
        (self.away, self.refused) = (None, None);
    }

    /// When the trouble first showed.
    pub(crate) fn began(&self, trouble: Trouble) -> Option<Duration> {
        if trouble == Trouble::Away { self.away } else { self.refused }.map(|streak| streak.began)
    }

    /// The requests that were in flight when the API fell; failing those, the last writes that it accepted.
    pub(crate) fn suspects(&self, trouble: Trouble, began: Duration) -> Vec<Arc<Interaction>> {
        let in_flight = |broken: &&Arc<Interaction>| broken.sent <= began && broken.ended() + JUST_BEFORE >= began;
        let mut suspects: Vec<_> = self.broken.iter().filter(in_flight).cloned().collect();
        if trouble == Trouble::LockedOut || suspects.is_empty() {
            suspects = self.writes.iter().cloned().collect();
        }
        suspects.sort_by_key(|suspect| suspect.sent);
        suspects
    }
}

fn lengthen(streak: &mut Option<Streak>, interaction: &Interaction) -> Streak {
    let operation = interaction.case.operation;
    let first = Streak { began: interaction.ended(), first_operation: operation, several_operations: false, length: 0 };
    let streak = streak.get_or_insert(first);
    streak.several_operations |= operation != streak.first_operation;
    streak.length += 1;
    *streak
}

fn remember(latest: &mut VecDeque<Arc<Interaction>>, interaction: &Arc<Interaction>, most: usize) {
    if latest.len() == most {
        latest.pop_front();
    }
    latest.push_back(Arc::clone(interaction));
}

fn sent_with_keys(interaction: &Interaction) -> bool {
    matches!(interaction.case.identity, Identity::User(_))
}
