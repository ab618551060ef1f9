//! Defaults that follow other settings, and settings that contradict each other.

use super::declaration::{DECLARATIONS, Mark};
use super::groups::LONGEST_WAIT;
use super::kind::Kind;
use super::{Settings, SettingsError};
use crate::{Plan, StrategyKind};

impl Settings {
    pub(super) fn work_out(&mut self) {
        let is_named = |key| self.named.contains_key(key);
        let engine = &mut self.engine;
        if !is_named("engine.initialConcurrency") {
            engine.initial_concurrency =
                engine.initial_concurrency.max(engine.min_concurrency).min(engine.max_concurrency);
        }
        if !is_named("engine.limitTheRate") {
            engine.limit_the_rate = is_named("engine.mostRequestsPerMinute");
        }
        if is_named("engine.callTimeout") {
            let waits = [
                ("engine.connectTimeout", &mut engine.connect_timeout),
                ("engine.readTimeout", &mut engine.read_timeout),
                ("engine.writeTimeout", &mut engine.write_timeout),
            ];
            for (_, wait) in waits.into_iter().filter(|(key, _)| !is_named(key)) {
                *wait = engine.call_timeout.min(*wait);
            }
        } else {
            let longest = engine.connect_timeout.max(engine.read_timeout).max(engine.write_timeout);
            engine.call_timeout = (2 * longest).min(LONGEST_WAIT);
        }
    }

    pub(super) fn refuse_contradictions(&self) -> Result<(), SettingsError> {
        let Self { engine, schedule, .. } = self;
        let least = ("engine.minConcurrency", engine.min_concurrency);
        let initial = ("engine.initialConcurrency", engine.initial_concurrency);
        let most = ("engine.maxConcurrency", engine.max_concurrency);
        at_most(least, most)?;
        at_most(least, initial)?;
        at_most(initial, most)?;
        let call = ("engine.callTimeout", engine.call_timeout);
        at_most(("engine.connectTimeout", engine.connect_timeout), call)?;
        at_most(("engine.readTimeout", engine.read_timeout), call)?;
        at_most(("engine.writeTimeout", engine.write_timeout), call)?;
        at_most(
            ("schedule.firstGuessedWait", schedule.first_guessed_wait),
            ("schedule.longestGuessedWait", schedule.longest_guessed_wait),
        )
    }

    /// Under a plan that uses no reply, the switches that do and that nobody named are off, so that a seed repeats.
    #[must_use]
    pub fn under(mut self, plan: &Plan) -> Self {
        if !self.replies_feed(plan) {
            for (key, declaration) in DECLARATIONS.iter() {
                if declaration.is(Mark::ReplyDriven) && !self.is_named(key) {
                    let turned_off = (declaration.set)(&mut self, "false");
                    debug_assert!(turned_off.is_ok(), "{key} is no switch");
                }
            }
        }
        self
    }

    /// Whether the same seed gives the identical series of requests, whatever the API answers.
    pub fn repeats_exactly(&self, plan: &Plan) -> bool {
        let is_steered =
            || DECLARATIONS.iter().any(|(key, declaration)| declaration.is(Mark::ReplyDriven) && self.is_on(key));
        !(self.schedule.wait_when_told_to || self.schedule.clean_up || self.replies_feed(plan) || is_steered())
    }

    fn replies_feed(&self, plan: &Plan) -> bool {
        let any_sequence = Self::switches("sequences").any(|(key, _)| self.is_on(key));
        plan.observes()
            || (plan.has(StrategyKind::Mutation) && self.mutation.violations)
            || (plan.has(StrategyKind::Sequences) && any_sequence)
    }
}

fn at_most<T: Kind>(smaller: (&'static str, T), larger: (&'static str, T)) -> Result<(), SettingsError> {
    if smaller.1 <= larger.1 {
        return Ok(());
    }
    Err(SettingsError::Contradiction {
        smaller: smaller.0,
        smaller_value: smaller.1.text(),
        larger: larger.0,
        larger_value: larger.1.text(),
    })
}
