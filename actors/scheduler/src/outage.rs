//! An API that goes away or locks the run out: confirm it, pause, keep trying, and resume or give up.

use std::sync::Arc;
use std::time::Duration;

use restest_case::TestCase;
use restest_messages::{Outage, Outcome, StopReason, TurnKind};
use restest_openapi::OperationId;
use restest_report::{Availability, Trouble};
use restest_run::Run;

use crate::suspects::Suspects;

const FIRST_PAUSE: Duration = Duration::from_millis(25);
const LONGEST_PAUSE: Duration = Duration::from_millis(500);
/// A trial that has been silent for this long no longer holds up the end.
const TRIAL_PATIENCE: Duration = Duration::from_secs(2);
const MOST_OUTAGES_LISTED: usize = 100;

/// From a suspicion until the API is seen to work. A trial is a turn given to find out.
struct Episode {
    trouble: Trouble,
    /// Set once a trial has failed. Until then ordinary turns go on.
    outage: Option<Outage>,
    trial: Option<(u64, Duration)>,
    trials: usize,
    next_trial: Duration,
    pause: Duration,
}

pub(crate) struct Outages {
    availability: Availability,
    suspects: Suspects,
    episode: Option<Episode>,
    past: Vec<Outage>,
    last_failed_trial: Duration,
    pub(crate) remarks: Vec<String>,
    /// Not to be sent again: single requests, and whole operations.
    pub(crate) to_avoid: Vec<Arc<TestCase>>,
    pub(crate) culprits: Vec<OperationId>,
}

impl Outages {
    pub(crate) fn new(run: &Run) -> Self {
        Self {
            availability: Availability::new(run),
            suspects: Suspects::default(),
            episode: None,
            past: Vec::new(),
            last_failed_trial: Duration::ZERO,
            remarks: Vec::new(),
            to_avoid: Vec::new(),
            culprits: Vec::new(),
        }
    }

    pub(crate) fn observe(&mut self, turn: u64, outcome: &Outcome, run: &Run, now: Duration) {
        let was_trial = self.episode.as_mut().is_some_and(|episode| episode.end_trial(turn, now));
        let Outcome::Exchanged { interaction, .. } = outcome else {
            // Not even an ordinary request could be sent, which must not put off the end for ever.
            if was_trial && self.episode.as_ref().is_some_and(|episode| episode.next_kind() == TurnKind::Probe) {
                self.last_failed_trial = now;
            }
            return;
        };
        self.suspects.observe(interaction, &self.availability);
        let shown = self.availability.observe(interaction, run);
        let Some(trouble) = self.availability.suspected(run) else { return self.resume(run, now) };
        self.episode.get_or_insert_with(|| Episode::new(trouble, now)).trouble = trouble;
        if was_trial && shown.is_some() {
            self.trial_failed(trouble, run, now);
        }
    }

    fn trial_failed(&mut self, trouble: Trouble, run: &Run, now: Duration) {
        let Some(episode) = &mut self.episode else { return };
        self.last_failed_trial = now;
        let outage = episode.outage.get_or_insert_with(|| {
            if self.past.len() < MOST_OUTAGES_LISTED {
                self.remarks.push(pause_remark(trouble, run));
            }
            let began = self.availability.began(trouble).unwrap_or(now);
            let suspects = self.suspects.of(trouble, began);
            if trouble == Trouble::Away && !run.settings.repeats_exactly(&run.plan) {
                let harmful = suspects.iter().filter(|suspect| self.suspects.could_harm(suspect));
                self.to_avoid.extend(harmful.map(|suspect| Arc::clone(&suspect.case)));
            }
            Outage { locked_out: false, began, ended: None, suspects }
        });
        outage.locked_out = trouble == Trouble::LockedOut;
    }

    fn resume(&mut self, run: &Run, now: Duration) {
        let outage = self.episode.take().and_then(|episode| episode.outage);
        let Some(outage) = outage.filter(|_| self.past.len() < MOST_OUTAGES_LISTED) else { return };
        let lasted = now.saturating_sub(outage.began).as_secs_f64();
        self.remarks.push(format!("The API works again after {lasted:.1} s."));
        let is_steered = !outage.locked_out && !run.settings.repeats_exactly(&run.plan);
        if let Some(culprit) = is_steered.then(|| self.suspects.culprit(&outage.suspects)).flatten() {
            let name = &run.api.operation(culprit).name;
            self.remarks.push(format!("{name} gets no more requests: the API went away more than once after one."));
            self.culprits.push(culprit);
        }
        self.past.push(Outage { ended: Some(now), ..outage });
        if self.past.len() == MOST_OUTAGES_LISTED {
            self.remarks.push(format!("That was outage {MOST_OUTAGES_LISTED}; later ones are not listed."));
        }
    }

    pub(crate) fn is_paused(&self) -> bool {
        self.episode.as_ref().is_some_and(|episode| episode.outage.is_some())
    }

    /// The trial that is due, and the operation that would tell most.
    pub(crate) fn trial_due(&self, run: &Run, now: Duration) -> Option<(TurnKind, Option<OperationId>)> {
        let episode = self.episode.as_ref().filter(|episode| episode.trial.is_none() && now >= episode.next_trial)?;
        let witnesses = self.availability.witnesses(episode.trouble, run);
        Some((episode.next_kind(), (episode.trials / 2).checked_rem(witnesses.len()).map(|index| witnesses[index])))
    }

    pub(crate) fn begin_trial(&mut self, turn: u64, now: Duration) {
        if let Some(episode) = &mut self.episode {
            episode.trial = Some((turn, now));
            episode.trials += 1;
        }
    }

    /// Why the run must end, once a trial has failed or stayed silent with the patience used up.
    pub(crate) fn verdict(&self, run: &Run, now: Duration) -> Option<StopReason> {
        let episode = self.episode.as_ref().filter(|_| run.settings.schedule.stop_when_the_api_is_gone)?;
        let outage = episode.outage.as_ref()?;
        let end = outage.began.saturating_add(run.settings.schedule.outage_patience);
        let silent = episode.trial.is_some_and(|(_, given)| now >= end.max(given + TRIAL_PATIENCE));
        let reason = if outage.locked_out { StopReason::LockedOut } else { StopReason::StoppedAnswering };
        (silent || self.last_failed_trial >= end).then_some(reason)
    }

    pub(crate) fn next_trial(&self) -> Option<Duration> {
        self.episode.as_ref().map(|episode| episode.next_trial)
    }

    pub(crate) fn figures(&self) -> Vec<Outage> {
        let ongoing = self.episode.iter().filter_map(|episode| episode.outage.as_ref());
        self.past.iter().chain(ongoing).cloned().collect()
    }
}

impl Episode {
    fn new(trouble: Trouble, now: Duration) -> Self {
        Self { trouble, outage: None, trial: None, trials: 0, next_trial: now, pause: FIRST_PAUSE }
    }

    /// Every other trial is an ordinary request: there may be no read to repeat, or that one read may be what broke.
    fn next_kind(&self) -> TurnKind {
        if self.trials.is_multiple_of(2) { TurnKind::Probe } else { TurnKind::Ordinary }
    }

    /// Whether `turn` was the trial.
    fn end_trial(&mut self, turn: u64, now: Duration) -> bool {
        let was_trial = self.trial.take_if(|(trial, _)| *trial == turn).is_some();
        if was_trial {
            self.next_trial = now + self.pause;
            self.pause = LONGEST_PAUSE.min(self.pause * 2);
        }
        was_trial
    }
}

fn pause_remark(trouble: Trouble, run: &Run) -> String {
    let settings = &run.settings.schedule;
    let what = match trouble {
        Trouble::Away => "The API has stopped answering",
        Trouble::LockedOut => "The API now refuses the run's keys for requests that it had accepted",
    };
    if settings.stop_when_the_api_is_gone {
        format!("{what}; waiting up to {} s for it (schedule.outagePatience).", settings.outage_patience.as_secs_f64())
    } else {
        format!("{what}; waiting for it.")
    }
}
