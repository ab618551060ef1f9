//! What the process does about a signal. None of it depends on the run's thread, which may be the one that is stuck.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;
use std::{io, process, thread};

use restest_run::PhaseCell;
use restest_signals::{Handlers, Reaction, Signal, Stop};

use super::watch::{Watch, within};
use crate::console::Console;
use crate::failure::Failure;

const NOTHING_SENT: &str = "stopped before testing began; nothing was sent or written";
/// Last words are given up after this long: stderr can be a full pipe.
const PRINTING_PATIENCE: Duration = Duration::from_millis(500);

#[derive(Clone, Default)]
pub struct Interruption(Arc<Shared>);

#[derive(Default)]
struct Shared {
    stop: Stop,
    farewell: Mutex<Option<&'static str>>,
    said: OnceLock<()>,
    watch: OnceLock<Watch>,
}

impl Interruption {
    /// The cell that signals advance, for `Run::phase`.
    pub fn phase(&self) -> PhaseCell {
        self.0.stop.phase()
    }

    /// That of the first signal.
    pub fn exit_code(&self) -> Option<u8> {
        self.0.stop.signal().map(Signal::exit_code)
    }

    /// Until this has succeeded, a signal ends the process at once. Afterwards it advances [`Self::phase`].
    pub fn begin_testing(&self) -> Result<(), Failure> {
        match (self.0.stop.begin_testing(), self.0.stop.signal()) {
            (false, Some(signal)) => Err(Failure::Stopped(signal)),
            _ => Ok(()),
        }
    }

    /// Changes what is said if a signal comes before testing.
    pub fn set_farewell(&self, sentence: &'static str) {
        *self.0.farewell.lock().unwrap_or_else(PoisonError::into_inner) = Some(sentence);
    }

    /// Says how long writing may take after a signal, and which files it should leave.
    pub fn set_watch(&self, watch: Watch) {
        self.0.watch.get_or_init(|| watch);
    }

    pub(super) fn listen(&self, handlers: Handlers) -> io::Result<()> {
        let interruption = self.clone();
        self.0.stop.listen(handlers, move |reaction, signal| interruption.react(reaction, signal))
    }

    pub(super) fn say_farewell(&self) {
        self.0.said.get_or_init(|| {
            let farewell = *self.0.farewell.lock().unwrap_or_else(PoisonError::into_inner);
            last_words(farewell.unwrap_or(NOTHING_SENT).to_owned());
        });
    }

    fn react(&self, reaction: Reaction, signal: Signal) {
        match reaction {
            Reaction::ExitUntouched => {
                self.say_farewell();
                exit(signal);
            }
            Reaction::Drain | Reaction::Abandon => {
                let watch = self.0.watch.get().cloned().unwrap_or_default();
                // Without a thread there is no watch, but the run still drains and a third signal still ends it.
                let _ = thread::Builder::new().spawn(move || {
                    last_words(watch.outwait(reaction == Reaction::Drain));
                    exit(signal);
                });
            }
            Reaction::ExitAtOnce => exit(signal),
        }
    }
}

fn last_words(sentence: String) {
    within(PRINTING_PATIENCE, || Console::Plain.complain(sentence));
}

fn exit(signal: Signal) -> ! {
    process::exit(signal.exit_code().into())
}
