//! The watch on writers that are stuck after a signal.

use std::path::PathBuf;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use restest_config::ScheduleSettings;

#[derive(Clone, Debug, Default)]
pub struct Watch {
    pub schedule: ScheduleSettings,
    /// Those that a finished run leaves, where they are known.
    pub files: Vec<PathBuf>,
}

impl Watch {
    /// Sleeps through the graces. If the process is still there, gives the sentence that says what is lost.
    pub(super) fn outwait(self, waits_for_answers: bool) -> String {
        let Self { schedule, files } = self;
        if waits_for_answers {
            thread::sleep(schedule.interrupt_grace);
        }
        thread::sleep(schedule.interrupt_writing_grace);
        let late = "the work did not end within schedule.interruptWritingGrace";
        if files.is_empty() {
            return late.to_owned();
        }
        let look = move || files.into_iter().filter_map(trouble_with).collect::<Vec<_>>();
        let state = match within(schedule.interrupt_looking_grace, look) {
            None => "the output directory does not answer, so any file may be missing or unclosed".to_owned(),
            Some(troubles) if troubles.is_empty() => "no file is missing".to_owned(),
            Some(troubles) => troubles.join("; "),
        };
        format!("{late}: {state}")
    }
}

fn trouble_with(file: PathBuf) -> Option<String> {
    let mut write_ahead_log = file.clone().into_os_string();
    write_ahead_log.push("-wal");
    if !file.exists() {
        Some(format!("{} is missing", file.display()))
    } else {
        PathBuf::from(write_ahead_log).exists().then(|| format!("{} was not closed", file.display()))
    }
}

/// Does `work` on a thread of its own, and gives up on it after `patience`.
pub(super) fn within<T: Send + 'static>(patience: Duration, work: impl FnOnce() -> T + Send + 'static) -> Option<T> {
    let (done, result) = mpsc::channel();
    thread::Builder::new().spawn(move || done.send(work())).ok()?;
    result.recv_timeout(patience).ok()
}
