//! Standard output, on a thread of its own: a reader that is slow or gone stops neither the run nor its reports.

use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread::{self, JoinHandle};

use super::stdout::write_to_stdout;
use crate::Screen;

const MOST_WAITING: usize = 8192;
const ERASE_LINE: &str = "\r\x1b[K";
/// A status that wrapped could not be erased as one line.
const NO_WRAPPING: (&str, &str) = ("\x1b[?7l", "\x1b[?7h");

enum Job {
    Print(String),
    Status(String),
}

pub(super) struct Printer(Option<(SyncSender<Job>, JoinHandle<()>)>);

impl Printer {
    pub fn new(screen: &Screen) -> Self {
        if matches!(screen, Screen::Silent) {
            return Self(None);
        }
        let (jobs, waiting) = sync_channel(MOST_WAITING);
        let screen = screen.clone();
        let thread = thread::Builder::new().name("console".to_owned()).spawn(move || serve(&waiting, &screen));
        Self(thread.ok().map(|thread| (jobs, thread)))
    }

    pub fn print(&self, text: String) {
        self.offer(Job::Print(text));
    }

    /// Shows one line below everything else, until something is printed.
    pub fn show_status(&self, line: String) {
        self.offer(Job::Status(line));
    }

    fn offer(&self, job: Job) {
        if let Some((jobs, _)) = &self.0 {
            let _ = jobs.try_send(job);
        }
    }

    pub fn close(&mut self) {
        if let Some((jobs, thread)) = self.0.take() {
            drop(jobs);
            let _ = thread.join();
        }
    }
}

fn serve(jobs: &Receiver<Job>, screen: &Screen) {
    let mut erase = "";
    for job in jobs {
        let text;
        (text, erase) = match job {
            Job::Print(text) => (format!("{erase}{text}"), ""),
            Job::Status(line) => (format!("{erase}{}{line}{}", NO_WRAPPING.0, NO_WRAPPING.1), ERASE_LINE),
        };
        if let Screen::Captured(stdout) = screen {
            let _ = stdout.send(text);
        } else {
            write_to_stdout(&text);
        }
    }
}
