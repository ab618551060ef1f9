//! The scheduler's state: which turn comes next, and why the run stops. Times are since the run's start.

use std::sync::Arc;
use std::time::Duration;

use restest_case::TestCase;
use restest_messages::{Outcome, Pace, ScheduleFigures, StopReason, ToScheduler, Turn, TurnKind};
use restest_openapi::{OperationId, OperationSet};
use restest_run::{Phase, Run};
use rustc_hash::FxHashMap;

use crate::clean_up::CleanUp;
use crate::lap::Lap;
use crate::outage::Outages;
use crate::rests::Rests;
use crate::shares::Shares;

/// Declines in a row, for each operation, after which turns are given only every [`IDLE_PAUSE`].
const DECLINES_TOLERATED: usize = 16;
const IDLE_PAUSE: Duration = Duration::from_millis(20);

pub struct Schedule {
    run: Arc<Run>,
    /// The series must not depend on how long answers take.
    repeatable: bool,
    operations: usize,
    shares: Shares,
    lap: Option<Lap>,
    rests: Rests,
    outages: Outages,
    clean_up: CleanUp,
    pace: Pace,
    /// The sender needs a read, to learn whether the API or only some requests have stalled.
    owes_a_probe: bool,
    exhausted: OperationSet,
    unexhausted: usize,
    barred: Arc<OperationSet>,
    last_turn: u64,
    out: FxHashMap<u64, (OperationId, TurnKind)>,
    /// Requests that ended or were lost.
    ended: usize,
    answered: bool,
    declines: usize,
    idle_until: Duration,
    stopped: Option<StopReason>,
}

impl Schedule {
    pub fn new(run: Arc<Run>) -> Self {
        let settings = &run.settings.schedule;
        let repeatable = run.settings.repeats_exactly(&run.plan);
        let operations = run.share.len();
        Self {
            repeatable,
            operations,
            shares: Shares::new(&run),
            lap: settings.opening_lap.then(|| Lap::new(&run, repeatable)),
            rests: Rests::default(),
            outages: Outages::new(&run),
            clean_up: CleanUp::default(),
            pace: Pace { limit: run.settings.engine.initial_concurrency, ..Pace::default() },
            owes_a_probe: false,
            exhausted: OperationSet::default(),
            unexhausted: operations,
            barred: Arc::default(),
            last_turn: 0,
            out: FxHashMap::default(),
            ended: 0,
            answered: false,
            declines: 0,
            idle_until: Duration::ZERO,
            stopped: None,
            run,
        }
    }

    /// Call [`Self::next_turn`] afterwards until it has none.
    pub fn receive(&mut self, message: ToScheduler, now: Duration) {
        if self.rests.end_those_due(self.last_turn, now) {
            self.update_barred();
        }
        match message {
            ToScheduler::Wake => {}
            ToScheduler::Outcome { turn, outcome } => self.note_outcome(turn, &outcome, now),
            ToScheduler::Pace(pace) => {
                let stalls_changed = pace.stalled != self.pace.stalled;
                self.owes_a_probe = pace.is_silent && !self.repeatable && (self.owes_a_probe || !self.pace.is_silent);
                self.pace = pace;
                if stalls_changed {
                    self.update_barred();
                }
            }
        }
        self.shares.advance_to(now);
        if let Some(lap) = &mut self.lap {
            lap.advance_to(now);
        }
        if self.clean_up_due(now).is_some_and(|due| now >= due) {
            self.clean_up.begin(now);
        }
        if self.stopped.is_none() {
            self.stopped = self.reason_to_stop(now).inspect(|reason| {
                tracing::debug!(?reason, at = ?now, requests = self.ended, out = self.out.len(), "no more turns are given");
            });
        }
    }

    pub fn next_turn(&mut self, now: Duration) -> Option<Turn> {
        let may_give = self.stopped.is_none() && now >= self.idle_until && self.out.len() < self.window(now);
        let choice = if may_give { self.choose(now) } else { None };
        self.rests.note_idleness(choice.is_none() && self.out.is_empty(), now);
        let (operation, kind) = choice?;
        self.last_turn += 1;
        self.out.insert(self.last_turn, (operation, kind));
        tracing::debug!(
            turn = self.last_turn,
            ?kind,
            operation = ?self.run.api.operation(operation).name,
            share = format_args!("{:.1}%", 100.0 * self.shares.share(operation)),
            "a turn is given"
        );
        Some(Turn { number: self.last_turn, operation, kind, now, barred: Arc::clone(&self.barred) })
    }

    /// The next moment at which time alone changes something.
    pub fn wake_at(&self, now: Duration) -> Duration {
        let moments = [
            self.lap.as_ref().and_then(Lap::patience_ends),
            self.rests.next_end(now),
            self.outages.next_trial(),
            self.clean_up_due(now),
            self.clean_up.patience_ends(self.run.budget),
            Some(self.idle_until),
        ];
        moments.into_iter().flatten().filter(|moment| *moment > now).fold(self.run.budget, Duration::min)
    }

    pub fn stopped(&self) -> Option<&StopReason> {
        self.stopped.as_ref()
    }

    pub fn figures(&self, now: Duration) -> ScheduleFigures {
        ScheduleFigures {
            stopped: self.stopped.clone(),
            lap: self.lap.as_ref().and_then(Lap::figures),
            waits: self.rests.figures(self.operations.saturating_sub(1) as u64, self.last_turn, now),
            outages: self.outages.figures(),
        }
    }

    pub fn take_remarks(&mut self) -> Vec<String> {
        std::mem::take(&mut self.outages.remarks)
    }

    /// The requests that may have brought the API down.
    pub fn take_suspects(&mut self) -> Vec<Arc<TestCase>> {
        std::mem::take(&mut self.outages.to_avoid)
    }

    fn exhaust(&mut self, operation: OperationId) {
        if !self.exhausted.contains(operation) {
            tracing::debug!(operation = ?self.run.api.operation(operation).name, "needs no more turns");
            self.exhausted.insert(operation);
            self.unexhausted -= usize::from(self.run.share.contains(operation));
            self.update_barred();
        }
    }

    fn note_outcome(&mut self, turn: u64, outcome: &Outcome, now: Duration) {
        let Some((operation, kind)) = self.out.remove(&turn) else { return };
        match outcome {
            Outcome::Exchanged { interaction, .. } => {
                self.ended += 1;
                self.answered |= interaction.reply().is_some();
                (self.declines, self.idle_until) = (0, Duration::ZERO);
                let waits = self.run.settings.schedule.wait_when_told_to;
                if waits && self.rests.observe(interaction, &self.run, self.last_turn, now) {
                    self.update_barred();
                }
            }
            Outcome::Lost => self.ended += 1,
            Outcome::Exhausted(operation) => self.exhaust(*operation),
            Outcome::Declined => {}
        }
        if !matches!(outcome, Outcome::Exchanged { .. }) && kind != TurnKind::CleanUp {
            self.declines += 1;
            if self.declines > DECLINES_TOLERATED * (self.operations + self.most_out()) {
                tracing::debug!(declines = self.declines, "pauses, as turn after turn is declined");
                self.idle_until = now + IDLE_PAUSE;
            }
        }
        if let Some(lap) = self.lap.as_mut().filter(|_| kind == TurnKind::OpeningLap) {
            lap.observe(operation, outcome, &self.run);
        }
        self.shares.observe(operation, outcome);
        self.outages.observe(turn, outcome, &self.run, now);
        for culprit in std::mem::take(&mut self.outages.culprits) {
            self.exhaust(culprit);
        }
        self.clean_up.observe(kind, outcome);
    }

    fn update_barred(&mut self) {
        if !self.repeatable {
            let stalled = self.pace.stalled.iter().copied();
            self.barred = Arc::new(self.exhausted.iter().chain(self.rests.resting()).chain(stalled).collect());
        }
    }

    fn most_out(&self) -> usize {
        self.run.settings.schedule.work_ahead_factor.saturating_mul(self.run.settings.engine.max_concurrency)
    }

    /// How many credits may be out now.
    fn window(&self, now: Duration) -> usize {
        let moving = self.run.settings.schedule.work_ahead_factor.saturating_mul(self.pace.limit.max(1));
        let still_to_send = if self.clean_up.has_begun() { usize::MAX } else { self.requests_left() };
        let stalled = self.pace.stalled.len() + usize::from(self.owes_a_probe);
        match moving.min(self.rests.allowance(now)) {
            0 => 0,
            moving => moving.saturating_add(stalled).min(self.most_out()).min(still_to_send),
        }
    }

    fn requests_left(&self) -> usize {
        let settings = &self.run.settings.schedule;
        match settings.stop_after_requests {
            _ if self.unexhausted == 0 => 0,
            true => settings.requests_before_stopping.saturating_sub(self.ended),
            false => usize::MAX,
        }
    }

    fn choose(&mut self, now: Duration) -> Option<(OperationId, TurnKind)> {
        let lap = self.lap.as_mut().filter(|lap| !lap.is_over() && !self.clean_up.has_begun());
        if let Some((kind, witness)) = self.outages.trial_due(&self.run, now) {
            let witness = witness.filter(|operation| !self.barred.contains(*operation));
            let operation = witness.or_else(|| self.pick())?;
            self.outages.begin_trial(self.last_turn + 1, now);
            Some((operation, if self.clean_up.has_begun() { TurnKind::Probe } else { kind }))
        } else if self.outages.is_paused() {
            None
        } else if std::mem::take(&mut self.owes_a_probe) {
            Some((self.pick()?, TurnKind::Probe))
        } else if let Some(lap) = lap {
            Some((lap.next(self.last_turn + 1, now)?, TurnKind::OpeningLap))
        } else if self.clean_up.has_begun() {
            let any = self.run.share.iter().next()?;
            self.clean_up.take_turn(self.out.len(), self.run.budget, now).then_some((any, TurnKind::CleanUp))
        } else {
            Some((self.pick()?, TurnKind::Ordinary))
        }
    }

    /// In a repeatable run nothing is barred; the turn of an exhausted operation is skipped, as it would be declined.
    fn pick(&mut self) -> Option<OperationId> {
        while self.unexhausted > 0 {
            let operation = self.shares.pick(&mut self.run.stream("scheduler", self.last_turn + 1), &self.barred)?;
            if !self.exhausted.contains(operation) {
                return Some(operation);
            }
            self.last_turn += 1;
        }
        None
    }

    fn is_complete(&self) -> bool {
        self.requests_left() == 0 && self.out.is_empty()
    }

    fn clean_up_due(&self, now: Duration) -> Option<Duration> {
        let wanted = self.run.settings.schedule.clean_up && self.operations > 0;
        wanted.then(|| if self.is_complete() { now } else { self.clean_up.due(self.run.budget, now) })
    }

    fn reason_to_stop(&self, now: Duration) -> Option<StopReason> {
        let stops_if_refused = self.run.settings.schedule.stop_when_the_opening_lap_is_refused;
        let finished = if self.clean_up.has_begun() { self.clean_up.is_done() } else { self.is_complete() };
        let phase = self.run.phase.get();
        if phase >= Phase::Interrupted {
            Some(StopReason::Signal)
        } else if phase == Phase::Draining && !self.run.failures.list().is_empty() {
            Some(StopReason::Unfinished)
        } else if let Some(lap_requests) = self.lap.as_ref().and_then(Lap::refused).filter(|_| stops_if_refused) {
            Some(StopReason::Unauthorized { at: now, lap_requests })
        } else if !self.answered && self.ended >= self.most_out() {
            Some(StopReason::NothingAnswered)
        } else if finished && self.requests_left() == 0 {
            Some(StopReason::RequestCount)
        } else if finished || now >= self.run.budget || phase == Phase::Draining {
            Some(StopReason::Deadline)
        } else {
            self.outages.verdict(&self.run, now)
        }
    }
}
