use super::*;

group! {
    /// What is shown and written.
    report: ReportSettings {
        /// Findings written in full for each operation and kind. The rest are counted.
        write_ups_per_operation_and_kind: usize = 5, in 0..=MANY;
        /// Findings written in full altogether.
        write_ups_in_total: usize = 1000, in 0..=MANY;
        /// Bytes of a body that a finding quotes.
        most_body_bytes_kept: usize = 24_576, in 0..=MANY;
        /// Faults shown on the console, warnings included.
        faults_shown_on_the_console: usize = 50, in 0..=MANY;
        /// Warnings shown on the console.
        warnings_shown_on_the_console: usize = 10, in 0..=MANY;
        /// Lines of detail shown for each fault.
        details_shown_per_fault: usize = 10, in 0..=MANY;
        /// Skipped operations named on the console.
        skipped_operations_shown_on_the_console: usize = 5, in 0..=MANY;
        /// Status codes listed as the commonest.
        commonest_status_codes_listed: usize = 10, in 0..=MANY;
        /// Slices that the timeline cuts the budget into.
        timeline_intervals: usize = 60, in 1..=10_000;
        /// Write `report.html`.
        html: bool = true;
        /// Fields and headers of replies whose values are masked in all that is written.
        mask_fields: Vec<String> = ["password", "secret", "token", "apiKey", "privateKey", "Authorization", "Set-Cookie"].map(String::from).into();
        /// A problem is known only if the baseline has its id. Off: also if it has one of the same operation and check.
        baseline_matches_signatures: bool = true;
        /// Send each problem again, and look for the smallest request that shows it.
        shrink: bool = true, is ReplyDriven;
        /// Write a JUnit report.
        junit: bool = false;
        /// Write a SARIF report.
        sarif: bool = false;
        /// Write the findings as an HTTP archive.
        har: bool = false;
        /// Write a summary in Markdown.
        markdown: bool = false;
        /// Write a Web Fuzzing Commons report.
        wfc: bool = false;
        /// Write the problems as Hurl tests.
        hurl: bool = false;
        /// Save the report so far as `checkpoint.json` while the run lasts.
        checkpoints: bool = true;
        /// How often it is saved.
        checkpoint_every: Duration = seconds(30), in WAIT;
    }
}
