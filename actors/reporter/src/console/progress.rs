//! The line that says how the run is going.

use std::time::Duration;

use super::page::{Page, Tone};
use crate::tally::Progress;
use crate::words::{self, counted};

const BAR_WIDTH: usize = 12;

/// Requests per second, over the last whole second.
#[derive(Default)]
pub(super) struct Pace {
    since: Duration,
    requests_then: u64,
    rate: Option<u64>,
}

impl Pace {
    pub fn measure(&mut self, requests: u64, now: Duration) -> u64 {
        let period = now.saturating_sub(self.since);
        let rate = ((requests - self.requests_then) as f64 / period.as_secs_f64()).round() as u64;
        if period >= Duration::from_secs(1) {
            *self = Self { since: now, requests_then: requests, rate: Some(rate) };
        }
        self.rate.unwrap_or(rate)
    }
}

pub(super) fn write_bar(page: &mut Page, elapsed: Duration, budget: Duration) {
    let done = ((elapsed.div_duration_f64(budget) * BAR_WIDTH as f64).round() as usize).min(BAR_WIDTH);
    page.add(Tone::Good, "█".repeat(done)).add(Tone::Faint, "░".repeat(BAR_WIDTH - done)).add(Tone::Normal, " ");
}

pub(super) fn write(page: &mut Page, progress: &Progress, rate: u64, elapsed: Duration, budget: Duration) {
    let left = match budget.saturating_sub(elapsed) {
        Duration::ZERO => "finishing".to_owned(),
        left => format!("{} left", words::time(Duration::from_secs(left.as_secs().saturating_add(1)))),
    };
    let Progress { answering_2xx, operations, errors, warnings, .. } = *progress;
    let rate = words::number(rate);
    page.add(Tone::Normal, format!("{left}, {rate} requests/s, {answering_2xx}/{operations} operations reached, "));
    page.add(if errors > 0 { Tone::Error } else { Tone::Normal }, counted(errors, "error")).add(Tone::Normal, ", ");
    page.add(if warnings > 0 { Tone::Warning } else { Tone::Normal }, counted(warnings, "warning"));
}
