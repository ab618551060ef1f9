//! What a person sees while the run lasts, and at its end.

mod opening;
pub(crate) mod page;
mod printer;
pub(crate) mod problem;
mod progress;
pub(crate) mod stdout;
mod summary;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::Sender;
use std::time::Duration;

use page::{Page, Tone};
use printer::Printer;
use progress::Pace;
use restest_config::ReportSettings;
use restest_messages::ProblemId;
use restest_report::{Problem, Report};
use restest_run::Run;

use crate::{Options, Tally};

/// How long a new problem waits to be shrunk, so that its smallest request is the one printed.
const WAIT_FOR_SHRINKING: Duration = Duration::from_secs(2);
const FIRST_PLAIN_PROGRESS: Duration = Duration::from_secs(10);
const LONGEST_PLAIN_SILENCE: Duration = Duration::from_secs(60);

/// What standard output is.
#[derive(Clone, Debug, Default)]
pub enum Screen {
    #[default]
    Silent,
    /// A file or a pipe.
    Plain,
    /// A test, which is given plain text.
    Captured(Sender<String>),
    Terminal {
        colour: bool,
    },
}

/// Prints one page, and waits until it is out.
pub(crate) fn print_page(screen: Screen, fill: impl FnOnce(&mut Page)) {
    let mut printer = Printer::new(&screen);
    printer.print(Page::made(&screen, fill));
    printer.close();
}

pub(crate) struct Console {
    screen: Screen,
    settings: ReportSettings,
    printer: Printer,
    /// Its secrets are hidden once more when printing, as more may be known by then.
    run: Option<Arc<Run>>,
    /// Problems not yet printed, and since when.
    awaited: Vec<(ProblemId, Duration)>,
    /// Only the first problem of each is printed, and its first error.
    causes_shown: BTreeSet<(String, bool)>,
    shown: usize,
    warnings_shown: usize,
    not_shown: usize,
    pace: Pace,
    next_plain_progress: Duration,
}

impl Console {
    pub fn new(screen: Screen, settings: &ReportSettings) -> Self {
        Self {
            printer: Printer::new(&screen),
            screen,
            settings: settings.clone(),
            run: None,
            awaited: Vec::new(),
            causes_shown: BTreeSet::new(),
            shown: 0,
            warnings_shown: 0,
            not_shown: 0,
            pace: Pace::default(),
            next_plain_progress: FIRST_PLAIN_PROGRESS,
        }
    }

    fn print(&self, fill: impl FnOnce(&mut Page)) {
        if !matches!(self.screen, Screen::Silent) {
            let page = Page::made(&self.screen, fill);
            self.printer.print(self.run.as_ref().and_then(|run| run.secrets().mask().text(&page)).unwrap_or(page));
        }
    }

    pub fn open(&mut self, run: &Arc<Run>, options: &Options) {
        self.run = Some(Arc::clone(run));
        self.print(|page| opening::write(page, run, options));
    }

    pub fn remark(&self, remark: &str) {
        self.print(|page| page.line(Tone::Warning, remark));
    }

    pub fn expect(&mut self, problem: ProblemId, now: Duration) {
        self.awaited.push((problem, now));
    }

    pub fn refresh(&mut self, tally: &Tally, elapsed: Duration, budget: Duration) {
        self.show_awaited(tally, Some(elapsed));
        let progress = tally.progress();
        let rate = self.pace.measure(progress.requests, elapsed);
        let line = |page: &mut Page| progress::write(page, &progress, rate, elapsed, budget);
        match self.screen {
            Screen::Terminal { .. } => self.printer.show_status(Page::made(&self.screen, |page| {
                progress::write_bar(page, elapsed, budget);
                line(page);
            })),
            Screen::Plain | Screen::Captured(_) if elapsed >= self.next_plain_progress && elapsed < budget => {
                self.next_plain_progress = elapsed + elapsed.min(LONGEST_PLAIN_SILENCE);
                self.print(|page| {
                    line(page);
                    page.end_line();
                });
            }
            _ => {}
        }
    }

    /// Prints the problems that have waited enough; without a time, all of them.
    pub fn show_awaited(&mut self, tally: &Tally, now: Option<Duration>) {
        for (id, since) in std::mem::take(&mut self.awaited) {
            let Some(problem) = tally.problem(id).filter(|problem| !problem.known) else { continue };
            let may_shrink = self.settings.shrink && problem.reproduced != Some(false);
            if may_shrink && now.is_some_and(|now| now < since + WAIT_FOR_SHRINKING) {
                self.awaited.push((id, since));
            } else {
                self.show(problem);
            }
        }
    }

    fn show(&mut self, problem: &Problem) {
        let has_room = self.shown < self.settings.faults_shown_on_the_console
            && (problem.is_error() || self.warnings_shown < self.settings.warnings_shown_on_the_console);
        if has_room && self.causes_shown.insert((problem.likely_cause(), problem.is_error())) {
            self.shown += 1;
            self.warnings_shown += usize::from(!problem.is_error());
            self.print(|page| problem::write(page, problem, self.settings.details_shown_per_fault));
        } else {
            self.not_shown += 1;
        }
    }

    /// Prints the summary, and waits until everything is out.
    pub fn close(&mut self, report: &Report, files: &[PathBuf]) {
        self.print(|page| summary::write(page, report, files, self.not_shown, &self.settings));
        self.printer.close();
    }
}
