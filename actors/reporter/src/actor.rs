//! The shell round the tally: the clock, the console and the files.

use std::sync::Arc;
use std::time::Duration;

use restest_actor::{Actor, Mailbox, Running, SpawnError, spawn};
use restest_messages::{Note, ToReporter};
use restest_report::Report;
use restest_run::{Phase, Run};
use tokio::sync::{Mutex, oneshot};
use tokio::task::{JoinHandle, spawn_blocking};

use crate::console::Console;
use crate::{Options, Tally, files};

const TICK: Duration = Duration::from_millis(200);
/// A drain that lasts this long may last much longer, and whoever set the budget may not wait for its end.
const LONG_DRAIN: Duration = Duration::from_millis(400);
const STORE_FILE: &str = "run.sqlite";

/// Prints the first lines and starts the reporter. Nothing but checkpoints is written before [`Closing::finish`].
pub async fn start(
    run: Arc<Run>,
    own: &Mailbox<ToReporter>,
    options: Options,
) -> Result<(Running, Closing), SpawnError> {
    let is_live = options.recorded_time.is_none();
    let mut console = Console::new(options.screen.clone(), &run.settings.report);
    console.open(&run, &options);
    let tally = Tally::new(Arc::clone(&run), options);
    let next_checkpoint = run.settings.report.checkpoint_every;
    let state = State {
        run: Arc::clone(&run),
        tally,
        console,
        next_checkpoint,
        is_draining: false,
        checkpoint: None,
        report: None,
        learned: None,
    };
    let state = Arc::new(Mutex::new(state));
    let (ticking, stopped) = oneshot::channel();
    let running = spawn(Reporter { state: Arc::clone(&state), _ticking: ticking }, own, &run.failures).await?;
    if is_live {
        tokio::spawn(tick(own.clone(), stopped));
    }
    Ok((running, Closing(state)))
}

async fn tick(own: Mailbox<ToReporter>, mut stopped: oneshot::Receiver<()>) {
    while tokio::time::timeout(TICK, &mut stopped).await.is_err() {
        own.send(ToReporter::Tick).await;
    }
}

struct Reporter {
    /// Shared with [`Closing`], so that what was counted is written even if the actor dies.
    state: Arc<Mutex<State>>,
    /// Dropping it ends the ticks.
    _ticking: oneshot::Sender<()>,
}

struct State {
    run: Arc<Run>,
    tally: Tally,
    console: Console,
    next_checkpoint: Duration,
    is_draining: bool,
    checkpoint: Option<JoinHandle<()>>,
    /// Made at the drain: a signal that comes later does not change it.
    report: Option<Report>,
    learned: Option<Box<restest_learned::Learned>>,
}

impl Actor for Reporter {
    type Message = ToReporter;

    const NAME: &'static str = "reporter";

    async fn handle(&mut self, message: ToReporter) {
        self.state.lock().await.handle(message);
    }

    async fn drain(&mut self) {
        let mut state = self.state.lock().await;
        state.report = Some(state.conclude());
    }
}

impl State {
    fn elapsed(&self) -> Duration {
        self.tally.options().recorded_time.unwrap_or_else(|| self.run.started.elapsed())
    }

    fn handle(&mut self, message: ToReporter) {
        match message {
            ToReporter::Judged(judged) => {
                for problem in self.tally.count(&judged) {
                    self.console.expect(problem, self.elapsed());
                }
            }
            ToReporter::Note(Note::Remark(remark)) => self.console.remark(&remark),
            ToReporter::Note(Note::Comparing(note)) => {
                if let Some(problem) = self.tally.compare(note) {
                    self.console.expect(problem, self.elapsed());
                }
            }
            ToReporter::Note(Note::Learned(learned)) => self.learned = Some(learned),
            ToReporter::Note(note) => self.tally.note(note),
            ToReporter::Tick => {
                let elapsed = self.elapsed();
                self.tally.catch_up();
                self.console.refresh(&self.tally, elapsed, self.run.budget);
                self.save_checkpoint_if_due(elapsed);
            }
        }
    }

    fn save_checkpoint_if_due(&mut self, elapsed: Duration) {
        if !self.is_draining && self.run.phase.get() != Phase::Running {
            self.is_draining = true;
            self.next_checkpoint = elapsed.saturating_add(LONG_DRAIN);
        }
        let settings = &self.run.settings.report;
        let is_writing = self.checkpoint.as_ref().is_some_and(|writing| !writing.is_finished());
        if !settings.checkpoints || elapsed < self.next_checkpoint || is_writing {
            return;
        }
        let Some(out) = self.tally.options().out.clone() else { return };
        self.next_checkpoint = elapsed.saturating_add(settings.checkpoint_every);
        let (report, failures) = (self.tally.checkpoint(elapsed), self.run.failures.clone());
        self.checkpoint = Some(spawn_blocking(move || files::write_checkpoint(&report, &out, &failures)));
    }

    fn conclude(&mut self) -> Report {
        self.tally.catch_up();
        self.console.show_awaited(&self.tally, None);
        self.tally.report(self.elapsed())
    }

    /// A run that never began hands on what it was handed.
    fn save_what_was_learned(&mut self) -> Option<std::path::PathBuf> {
        let options = self.tally.options();
        let out = options.out.as_ref().filter(|_| options.recorded_time.is_none())?;
        let learned = self.learned.take().map_or_else(|| self.run.learned.clone(), |learned| *learned);
        let saved = crate::save_learned(&crate::learned::without_secrets(learned, &self.run.secrets().mask()), out);
        saved.map_err(|error| self.run.failures.record("a report could not be written", error.to_string())).ok()
    }

    fn finish(&mut self) -> Report {
        let mut report = self.report.take().unwrap_or_else(|| self.conclude());
        let learned = self.save_what_was_learned();
        report.tool_failures = self.run.failures.list();
        let options = self.tally.options();
        let mut written = Vec::new();
        if let Some(out) = &options.out {
            written = files::write_all(&mut report, out, &self.run.settings);
            written.extend(learned);
            written.extend(options.stored.then(|| out.join(STORE_FILE)));
        }
        self.console.close(&report, &written);
        report
    }
}

/// The end of a run's reporting.
pub struct Closing(Arc<Mutex<State>>);

impl Closing {
    /// Writes the files and prints the summary. Call it when every actor has ended, the store too.
    pub async fn finish(self) -> Report {
        let mut state = self.0.lock_owned().await;
        if let Some(checkpoint) = state.checkpoint.take() {
            let _ = checkpoint.await;
        }
        let failures = state.run.failures.clone();
        spawn_blocking(move || state.finish()).await.unwrap_or_else(|error| {
            failures.record("the reporter could not finish", error.to_string());
            Report { tool_failures: failures.list(), ..Report::default() }
        })
    }
}
