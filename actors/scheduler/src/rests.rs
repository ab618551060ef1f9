//! Waiting when told to: rests of one operation, and of the whole API.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, SystemTime};

use http::header::{DATE, RETRY_AFTER};
use restest_case::{Interaction, Reply};
use restest_messages::{OperationWait, Waits};
use restest_openapi::OperationId;
use restest_run::Run;

#[derive(Default)]
struct Rest {
    began: Duration,
    until: Duration,
    /// Turns up to this one were given before the rest, so their answers say nothing of what came after.
    after_turn: u64,
    /// The last guess, while the API has kept asking for rests since.
    guess: Option<Duration>,
    times: u64,
    stated: u64,
    waited_earlier: Duration,
    turns_to_others: u64,
}

/// An answer that asked for a rest.
struct WaitRequest {
    stated: Option<Duration>,
    turn: u64,
    last_turn: u64,
    now: Duration,
}

impl Rest {
    fn waited(&self, now: Duration) -> Duration {
        self.waited_earlier + self.until.min(now).saturating_sub(self.began)
    }

    fn take(&mut self, asked: &WaitRequest, run: &Run) {
        if asked.now < self.until || asked.turn <= self.after_turn {
            let until = asked.stated.map_or(Duration::ZERO, |wait| asked.now.saturating_add(wait));
            self.until = self.until.max(until);
            return;
        }
        let settings = &run.settings.schedule;
        let wait = asked.stated.unwrap_or_else(|| {
            let guess = self.guess.map_or(settings.first_guessed_wait, |last| last.saturating_mul(2));
            *self.guess.insert(guess.min(settings.longest_guessed_wait))
        });
        self.waited_earlier = self.waited(asked.now);
        (self.began, self.until, self.after_turn) = (asked.now, asked.now.saturating_add(wait), asked.last_turn);
        self.times += 1;
        self.stated += u64::from(asked.stated.is_some());
    }
}

#[derive(Default)]
pub(crate) struct Rests {
    operations: BTreeMap<OperationId, Rest>,
    /// The operations that rest now, by when they stop.
    resting: BTreeSet<(Duration, OperationId)>,
    whole: Rest,
    /// After a rest of the whole API: how many requests may be out. Each ordinary answer adds one.
    restart: Option<usize>,
    idle: Duration,
    idle_since: Option<Duration>,
}

impl Rests {
    /// Whether the set of resting operations changed.
    pub(crate) fn observe(&mut self, interaction: &Interaction, run: &Run, last_turn: u64, now: Duration) -> bool {
        let Some(reply) = interaction.reply() else { return false };
        let (operation, turn) = (interaction.case.operation, interaction.case.id.0);
        if !interaction.is_told_to_wait() {
            self.served(operation, turn);
            return false;
        }
        let clock = SystemTime::UNIX_EPOCH + run.moment(now).as_duration().unsigned_abs();
        let asked = WaitRequest { stated: stated_wait(reply, clock), turn, last_turn, now };
        if self.restart == Some(1) || self.resting().any(|other| other != operation) {
            self.whole.take(&asked, run);
            self.restart = Some(1);
            tracing::debug!(wait = ?self.whole.until.saturating_sub(now), "the whole API rests, then starts with one request");
        }
        let rest = self.operations.entry(operation).or_default();
        self.resting.remove(&(rest.until, operation));
        rest.take(&asked, run);
        tracing::debug!(
            operation = ?run.api.operation(operation).name,
            status = reply.status,
            retry_after = ?asked.stated,
            wait = ?rest.until.saturating_sub(now),
            "rests, as the API asked"
        );
        self.resting.insert((rest.until, operation))
    }

    fn served(&mut self, operation: OperationId, turn: u64) {
        if let Some(rest) = self.operations.get_mut(&operation).filter(|rest| turn > rest.after_turn) {
            rest.guess = None;
        }
        if turn > self.whole.after_turn {
            self.whole.guess = None;
            self.restart = self.restart.map(|allowed| allowed.saturating_add(1));
        }
    }

    /// Whether any operation's rest has ended.
    pub(crate) fn end_those_due(&mut self, last_turn: u64, now: Duration) -> bool {
        let before = self.resting.len();
        while let Some(&(_, operation)) = self.resting.first().filter(|(until, _)| *until <= now) {
            self.resting.pop_first();
            self.operations.entry(operation).and_modify(|rest| rest.turns_to_others += last_turn - rest.after_turn);
        }
        self.resting.len() < before
    }

    pub(crate) fn resting(&self) -> impl Iterator<Item = OperationId> + '_ {
        self.resting.iter().map(|(_, operation)| *operation)
    }

    /// The most requests that may be out.
    pub(crate) fn allowance(&self, now: Duration) -> usize {
        if now < self.whole.until { 0 } else { self.restart.unwrap_or(usize::MAX) }
    }

    pub(crate) fn next_end(&self, now: Duration) -> Option<Duration> {
        let operation = self.resting.first().map(|(until, _)| *until);
        operation.into_iter().chain([self.whole.until]).filter(|until| *until > now).min()
    }

    /// Says whether nothing is out from `now` on. During a rest, that time is put down to it.
    pub(crate) fn note_idleness(&mut self, nothing_out: bool, now: Duration) {
        self.idle = self.idle_until(now);
        self.idle_since = (nothing_out && self.next_end(now).is_some()).then_some(now);
    }

    fn idle_until(&self, now: Duration) -> Duration {
        self.idle + self.idle_since.map_or(Duration::ZERO, |since| now.saturating_sub(since))
    }

    /// An operation is taken to have skipped one turn for each round that the `others` had meanwhile.
    pub(crate) fn figures(&self, others: u64, last_turn: u64, now: Duration) -> Waits {
        let wait = |(&operation, rest): (&OperationId, &Rest)| {
            let ongoing = if self.resting.contains(&(rest.until, operation)) { last_turn - rest.after_turn } else { 0 };
            let turns_skipped = (rest.turns_to_others + ongoing) / others.max(1);
            OperationWait { operation, times: rest.times, stated: rest.stated, waited: rest.waited(now), turns_skipped }
        };
        Waits {
            idle: self.idle_until(now),
            whole_api_times: self.whole.times,
            whole_api_waited: self.whole.waited(now),
            operations: self.operations.iter().map(wait).collect(),
        }
    }
}

/// `Retry-After`, as seconds or as a date. A date is read by the server's own clock where the reply shows it.
fn stated_wait(reply: &Reply, now: SystemTime) -> Option<Duration> {
    let text = reply.header(RETRY_AFTER)?.trim();
    if let Some(seconds) = text.parse::<f64>().ok().filter(|seconds| seconds.is_finite() && *seconds >= 0.0) {
        return Some(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX));
    }
    let now = reply.header(DATE).and_then(|date| httpdate::parse_http_date(date).ok()).unwrap_or(now);
    Some(httpdate::parse_http_date(text).ok()?.duration_since(now).unwrap_or_default())
}
