//! The groups of settings, one file each.

mod checks;
mod document;
mod engine;
mod generation;
mod memory;
mod mutation;
mod report;
mod schedule;
mod sequences;

use std::ops::RangeInclusive;
use std::time::Duration;

pub use checks::CheckSettings;
pub use document::DocumentSettings;
pub use engine::EngineSettings;
pub use generation::GenerationSettings;
pub use memory::MemorySettings;
pub use mutation::MutationSettings;
pub use report::ReportSettings;
pub use schedule::ScheduleSettings;
pub use sequences::SequenceSettings;

use super::declaration::group;

pub(super) const LONGEST_WAIT: Duration = Duration::from_hours(24 * 24);
const MILLISECOND: Duration = Duration::from_millis(1);
const WAIT: RangeInclusive<Duration> = MILLISECOND..=LONGEST_WAIT;
const CHANCE: RangeInclusive<f64> = 0.0..=1.0;
/// The ceiling of a count or a size from which nothing is allocated in advance.
const MANY: usize = i32::MAX as usize;

const fn seconds(count: u64) -> Duration {
    Duration::from_secs(count)
}
