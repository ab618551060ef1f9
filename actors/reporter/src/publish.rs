//! Writing and summing up a report that no running reporter made.

use std::path::Path;

use restest_config::Settings;
use restest_report::Report;

use crate::console::Console;
use crate::formats::FORMATS;
use crate::{Screen, files};

/// The settings that each turn a format on.
pub fn format_switches() -> impl Iterator<Item = &'static str> {
    FORMATS.iter().filter_map(|format| format.switch)
}

/// Writes the formats that `settings` ask for and prints the summary. Failures are added to the report.
pub fn publish(report: &mut Report, out: &Path, settings: &Settings, screen: Screen) {
    let written = files::write_all(report, out, settings);
    Console::new(screen, &settings.report).close(report, &written);
}
