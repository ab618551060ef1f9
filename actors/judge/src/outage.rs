//! Tells the failures of an API that went away from faults of single operations.
//!
//! A failure that an outage would explain waits here. A success of a later request shows that the API was there, and
//! releases it to the judge. A probe that fails shows that it was not.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use restest_case::{Interaction, Purpose};
use restest_messages::{Judged, Sighting};

use crate::Judge;
use crate::unexplained::Unexplained;

const MOST_HELD: usize = 4096;
const MOST_BYTES_HELD: usize = 32 << 20;
/// A failure is held for as long as a probe may take to fail, and this much more.
const TIME_TO_SEND_A_PROBE: Duration = Duration::from_secs(5);

/// A [`Judge`] that never sees the failures of an outage.
pub struct OutageWatch {
    crashes: Unexplained,
    longest_hold: Duration,
    has_worked: bool,
    /// When the latest probe failed, while the API is away.
    away_since: Option<Duration>,
    /// When the API was seen to be back. A request sent before then may end long after.
    came_back: Option<Duration>,
    held: VecDeque<Arc<Interaction>>,
    bytes_held: usize,
}

impl OutageWatch {
    pub fn new(judge: Judge) -> Self {
        let engine = &judge.run.settings.engine;
        let probe = engine.connect_timeout.saturating_add(engine.read_timeout);
        let longest_hold = probe.saturating_add(TIME_TO_SEND_A_PROBE);
        Self {
            crashes: Unexplained::new(judge),
            longest_hold,
            has_worked: false,
            away_since: None,
            came_back: None,
            held: VecDeque::new(),
            bytes_held: 0,
        }
    }

    /// Gives the sightings of `interaction` at once, and adds to `ready` whatever can now be reported, in the order in
    /// which it was judged.
    pub fn take(&mut self, interaction: Arc<Interaction>, ready: &mut Vec<Judged>) -> Vec<Sighting> {
        if self.has_worked && interaction.looks_away() {
            return self.take_failure(interaction, ready);
        }
        if interaction.succeeded() {
            self.note_success(&interaction, ready);
        }
        self.release_overdue(interaction.ended(), ready);
        self.crashes.take(interaction, ready)
    }

    /// No probe has failed, so what is still held is judged.
    pub fn finish(&mut self, ready: &mut Vec<Judged>) {
        self.release_while(ready, |_, _| true);
        self.crashes.finish(ready);
    }

    fn take_failure(&mut self, failure: Arc<Interaction>, ready: &mut Vec<Judged>) -> Vec<Sighting> {
        let from_the_last_outage = self.came_back.is_some_and(|back| failure.sent <= back);
        if failure.case.purpose == Purpose::Probe && !from_the_last_outage {
            self.away_since = Some(failure.sent);
            self.bytes_held = 0;
            ready.extend(self.held.drain(..).map(Judged::in_outage));
        }
        if self.away_since.is_some() || from_the_last_outage {
            ready.push(Judged::in_outage(failure));
            return Vec::new();
        }
        let sightings = self.crashes.judge.preview(Arc::clone(&failure)).sightings;
        let now = failure.ended();
        self.bytes_held += failure.bytes_held();
        self.held.push_back(failure);
        self.release_overdue(now, ready);
        sightings
    }

    fn note_success(&mut self, success: &Interaction, ready: &mut Vec<Judged>) {
        self.has_worked = true;
        if self.away_since.take_if(|since| success.sent >= *since).is_some() {
            self.came_back = Some(success.ended());
        }
        self.release_while(ready, |_, oldest| oldest.ended() <= success.sent);
    }

    fn release_overdue(&mut self, now: Duration, ready: &mut Vec<Judged>) {
        self.release_while(ready, |watch, oldest| {
            watch.held.len() > MOST_HELD
                || watch.bytes_held > MOST_BYTES_HELD
                || now.saturating_sub(oldest.ended()) > watch.longest_hold
        });
    }

    fn release_while(&mut self, ready: &mut Vec<Judged>, is_due: impl Fn(&Self, &Interaction) -> bool) {
        while self.held.front().is_some_and(|oldest| is_due(self, oldest))
            && let Some(oldest) = self.held.pop_front()
        {
            self.bytes_held -= oldest.bytes_held();
            self.crashes.take(oldest, ready);
        }
    }
}
