//! Which operation gets the next ordinary turn: mostly one that still has something to show, and never none at all.

use std::collections::BTreeSet;
use std::time::Duration;

use http::Method;
use rand::RngExt;
use restest_case::{Ending, Failure, FailureKind, Interaction, Purpose};
use restest_messages::Outcome;
use restest_openapi::{OperationId, OperationSet};
use restest_run::{Pcg, Run};

use crate::weights::Weights;

/// Draws before the unbarred operations are listed, which takes time in proportion to their number.
const QUICK_DRAWS: usize = 8;
/// The weight of an operation that has worked and shows nothing new.
const USUAL: f64 = 1000.0;
/// Answers of known kinds after which an operation's promise has halved.
const PATIENCE: f64 = 16.0;
/// Differences below this many seconds say nothing about who hogs the connections.
const QUICK: f64 = 0.005;
const ANSWERS_REMEMBERED: u32 = 256;
/// A first answer counts as at most this many times the typical one.
const SLOWEST_AT_FIRST: f64 = 3.0;
const MOST_DOUBLINGS: u32 = 16;

#[derive(Clone, Copy, Default)]
struct History {
    has_worked: bool,
    /// Turns since it last gave a new kind of answer.
    stale: f64,
    /// A moving mean of its answers' seconds. One slow answer may have waited for others, so it takes two in a row.
    seconds: f64,
    last_seconds: Option<f64>,
    /// It seems to delete a whole collection, and so what the others work on.
    deletes_all: bool,
    /// Requests that timed out since its last success.
    hangs: u32,
    is_paused: bool,
}

pub(crate) struct Shares {
    steers: bool,
    /// By operation; None outside this shard's share.
    histories: Vec<Option<History>>,
    weights: Weights,
    /// A moving mean of the logarithm of all answers' seconds.
    typical: f64,
    answers: u32,
    /// The operations that keep hanging, by when they get turns again.
    paused: BTreeSet<(Duration, OperationId)>,
}

impl Shares {
    pub(crate) fn new(run: &Run) -> Self {
        let histories = run.api.operations.iter().map(|operation| {
            let path = operation.path.trim_end_matches('/').to_lowercase();
            let says_so = !path.contains('{')
                && ["delete", "purge", "clear", "reset", "drop"].iter().any(|word| path.contains(word));
            let deletes_all = (operation.method == Method::DELETE && !path.ends_with('}'))
                || (says_so && !operation.method.is_safe());
            run.share.contains(operation.id).then_some(History { deletes_all, ..History::default() })
        });
        let mut shares = Self {
            steers: run.settings.schedule.steer_by_answers,
            histories: histories.collect(),
            weights: Weights::new(run.api.operations.len()),
            typical: QUICK.ln(),
            answers: 0,
            paused: BTreeSet::new(),
        };
        run.share.iter().for_each(|operation| shares.update(operation, |_| {}));
        shares
    }

    /// None only when every operation is barred. With steering off it depends on its arguments alone.
    pub(crate) fn pick(&mut self, rng: &mut Pcg, barred: &OperationSet) -> Option<OperationId> {
        let is_open = |id: &OperationId| self.histories[id.index()].is_some() && !barred.contains(*id);
        let mut draws = (0..QUICK_DRAWS).filter_map(|_| self.weights.draw(rng)).map(|index| OperationId(index as u32));
        draws.find(is_open).or_else(|| {
            let open: Vec<_> = (0..self.histories.len() as u32).map(OperationId).filter(is_open).collect();
            open.get(rng.random_range(0..open.len().max(1))).copied()
        })
    }

    pub(crate) fn advance_to(&mut self, now: Duration) {
        while let Some(&(_, operation)) = self.paused.first().filter(|(until, _)| *until <= now) {
            self.paused.pop_first();
            self.update(operation, |history| history.is_paused = false);
        }
    }

    /// Its part of the ordinary turns, while none is barred.
    pub(crate) fn share(&self, operation: OperationId) -> f64 {
        self.weights.share(operation.index())
    }

    /// `operation` is the one that the turn was given for; an exchange names the one that was sent.
    pub(crate) fn observe(&mut self, operation: OperationId, outcome: &Outcome) {
        match outcome {
            _ if !self.steers => {}
            Outcome::Exchanged { interaction, novel } => self.observe_exchange(interaction, *novel),
            Outcome::Declined | Outcome::Exhausted(_) => self.update(operation, |history| history.stale += PATIENCE),
            Outcome::Lost => {}
        }
    }

    fn observe_exchange(&mut self, interaction: &Interaction, is_novel: bool) {
        let seconds = interaction.elapsed.as_secs_f64();
        self.answers = ANSWERS_REMEMBERED.min(self.answers + 1);
        self.typical += (seconds.max(QUICK).ln() - self.typical) / f64::from(self.answers);
        let at_first = SLOWEST_AT_FIRST * self.typical.exp();
        let has_hung = matches!(
            interaction.ending,
            Ending::Failed(Failure { kind: FailureKind::ReplyTimedOut | FailureKind::TimedOutAmongOthers, .. })
        );
        let mut pause = Duration::ZERO;
        self.update(interaction.case.operation, |history| {
            history.hangs = if interaction.succeeded() { 0 } else { history.hangs.saturating_add(has_hung.into()) };
            if has_hung && history.hangs > 1 {
                pause = interaction.elapsed.saturating_mul(1 << (history.hangs - 2).min(MOST_DOUBLINGS));
            }
            history.is_paused = (history.is_paused && history.hangs > 0) || !pause.is_zero();
            history.has_worked |= interaction.succeeded();
            // Serving other operations uses up none of its own promise.
            let is_serving = history.has_worked && interaction.case.purpose == Purpose::Prerequisite;
            history.stale = if is_novel { history.stale / 4.0 } else { history.stale + f64::from(!is_serving) };
            let seconds = seconds.min(history.last_seconds.replace(seconds).unwrap_or(at_first));
            history.seconds += (seconds - history.seconds) / if history.seconds == 0.0 { 1.0 } else { 6.0 };
        });
        self.paused.extend((!pause.is_zero()).then(|| (interaction.ended() + pause, interaction.case.operation)));
    }

    fn update(&mut self, operation: OperationId, change: impl FnOnce(&mut History)) {
        let Some(history) = &mut self.histories[operation.index()] else { return };
        change(history);
        let promise = 1.0 / (1.0 + history.stale / PATIENCE);
        let worth = match history {
            History { has_worked: false, .. } => 0.4 + 12.0 * promise.powi(5),
            History { deletes_all: true, .. } => 0.05 + 0.25 * promise,
            _ => 0.4 + 2.0 * promise,
        };
        let cost = (history.seconds / (1.5 * self.typical.exp())).max(1.0);
        let weight = if history.is_paused { 0 } else { ((USUAL * worth / cost) as u64).max(1) };
        self.weights.set(operation.index(), weight);
    }
}
