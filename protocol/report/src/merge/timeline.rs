//! The runs' timelines on one clock.

use std::time::Duration;

use jiff::Timestamp;

use crate::{Classes, Report, Span, Timeline};

const SHORTEST_SLICE: Duration = Duration::from_micros(1);

/// The joint timeline, and the time from the first start to the last end.
pub(super) fn joined(reports: &[&Report]) -> (Timeline, Span) {
    let started_at = reports.iter().map(|report| report.timeline.started_at).min().unwrap_or_default();
    let latest = |length: fn(&Report) -> Span| {
        let end = |report: &&Report| offset(report, started_at).saturating_add(length(report).0);
        reports.iter().map(end).max().unwrap_or_default()
    };
    let (elapsed, budget) = (latest(|report| report.totals.elapsed), latest(|report| report.timeline.budget));
    let slices = reports.iter().map(|report| report.timeline.intervals.len()).max().unwrap_or(0).max(1);
    // A whole number of the runs' slices in each joint one, or an even rate would show spikes.
    let longest = reports.iter().map(|report| report.timeline.interval.0).fold(SHORTEST_SLICE, Duration::max);
    let interval = longest.saturating_mul(((elapsed.div_duration_f64(longest) / slices as f64).round() as u32).max(1));

    let mut intervals = Vec::<Classes>::new();
    for report in reports {
        let (start, length) = (offset(report, started_at).as_secs_f64(), report.timeline.interval.0.as_secs_f64());
        for (number, slice) in report.timeline.intervals.iter().enumerate() {
            let middle = start + length * (number as f64 + 0.5);
            let joint = ((middle / interval.as_secs_f64()) as usize).min(2 * slices);
            intervals.resize(intervals.len().max(joint + 1), Classes::default());
            intervals[joint].by_class += slice.by_class;
        }
    }
    (Timeline { started_at, budget: Span(budget), interval: Span(interval), intervals }, Span(elapsed))
}

/// Makes the report's times into the run count from an earlier start.
pub(super) fn count_from(report: &mut Report, started_at: Timestamp) {
    let offset = Span(offset(report, started_at));
    report.operations.iter_mut().filter_map(|row| row.first_2xx_after.as_mut()).for_each(|after| *after += offset);
}

fn offset(report: &Report, started_at: Timestamp) -> Duration {
    report.timeline.started_at.duration_since(started_at).unsigned_abs()
}
