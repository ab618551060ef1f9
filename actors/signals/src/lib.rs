//! Internal to restest, with no stable interface: SIGINT, SIGTERM and SIGHUP become a stop.

use std::sync::{Arc, OnceLock};
use std::{fs, io, thread};

use restest_run::{Phase, PhaseCell};
use tokio::runtime::Runtime;
use tokio::signal::unix::{self, SignalKind, signal};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signal {
    Interrupt,
    Terminate,
    Hangup,
}

impl Signal {
    pub fn exit_code(self) -> u8 {
        match self {
            Self::Interrupt => 130,
            Self::Terminate => 143,
            Self::Hangup => 129,
        }
    }
}

/// Keeps signals until somebody listens. Without handlers a signal kills the process or, as PID 1, is lost.
pub struct Handlers {
    runtime: Runtime,
    interrupt: unix::Signal,
    terminate: unix::Signal,
    hangup: Option<unix::Signal>,
}

impl Handlers {
    pub fn install() -> io::Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build()?;
        let _inside = runtime.enter();
        let (terminate, interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
        let hangup = (!hangups_are_ignored()).then(|| signal(SignalKind::hangup())).transpose()?;
        Ok(Self { runtime, interrupt, terminate, hangup })
    }
}

/// What the signals so far mean for one run. A run inside another program has one that nothing listens for.
#[derive(Clone, Debug, Default)]
pub struct Stop {
    phase: PhaseCell,
    first: Arc<OnceLock<Signal>>,
    testing: Arc<OnceLock<bool>>,
}

/// What is left to do about a signal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reaction {
    /// Testing has not begun, and now never will.
    ExitUntouched,
    /// The first signal of a run: it drains, and whoever listens keeps a watch on the writers.
    Drain,
    /// The second: no answer is waited for.
    Abandon,
    /// The third.
    ExitAtOnce,
}

impl Stop {
    /// The cell that signals advance, for `Run::phase`.
    pub fn phase(&self) -> PhaseCell {
        self.phase.clone()
    }

    /// The first signal, which gives the exit code.
    pub fn signal(&self) -> Option<Signal> {
        self.first.get().copied()
    }

    /// False if a signal came first. Nothing may be sent or written before this is true.
    #[must_use]
    pub fn begin_testing(&self) -> bool {
        *self.testing.get_or_init(|| true)
    }

    pub fn receive(&self, signal: Signal) -> Reaction {
        self.first.get_or_init(|| signal);
        let before = self.phase.get();
        let testing = *self.testing.get_or_init(|| false);
        self.phase.advance(if before < Phase::Interrupted { Phase::Interrupted } else { Phase::Abandoned });
        match before {
            _ if !testing => Reaction::ExitUntouched,
            Phase::Running | Phase::Draining => Reaction::Drain,
            Phase::Interrupted => Reaction::Abandon,
            Phase::Abandoned => Reaction::ExitAtOnce,
        }
    }

    /// Calls `react`, with the first signal, after each one that was or will be caught.
    ///
    /// It has a thread of its own and no mailbox, so it works before a run exists and while the run's thread is
    /// stuck. `react` must not block for long.
    pub fn listen(
        &self,
        handlers: Handlers,
        mut react: impl FnMut(Reaction, Signal) + Send + 'static,
    ) -> io::Result<()> {
        let Handlers { runtime, mut interrupt, mut terminate, mut hangup } = handlers;
        let stop = self.clone();
        let listening = async move {
            loop {
                let signal = tokio::select! {
                    _ = interrupt.recv() => Signal::Interrupt,
                    _ = terminate.recv() => Signal::Terminate,
                    Some(()) = async { hangup.as_mut()?.recv().await } => Signal::Hangup,
                };
                let reaction = stop.receive(signal);
                react(reaction, stop.signal().unwrap_or(signal));
            }
        };
        thread::Builder::new().name("signals".to_owned()).spawn(move || runtime.block_on(listening))?;
        Ok(())
    }
}

/// As under `nohup`, which a handler would undo. Only Linux tells without unsafe code.
fn hangups_are_ignored() -> bool {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored = status.lines().find_map(|line| u128::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    ignored.is_some_and(|mask| mask & 1 == 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stop_before_testing_wins() {
        let stop = Stop::default();
        assert_eq!(stop.receive(Signal::Hangup), Reaction::ExitUntouched);
        assert!(!stop.begin_testing());
        assert_eq!(stop.receive(Signal::Hangup), Reaction::ExitUntouched);
    }

    #[test]
    fn each_signal_waits_for_less_and_the_first_gives_the_code() {
        let stop = Stop::default();
        assert!(stop.begin_testing());
        stop.phase().advance(Phase::Draining);
        assert_eq!((stop.receive(Signal::Terminate), stop.phase().get()), (Reaction::Drain, Phase::Interrupted));
        assert_eq!((stop.receive(Signal::Interrupt), stop.phase().get()), (Reaction::Abandon, Phase::Abandoned));
        assert_eq!(stop.receive(Signal::Interrupt), Reaction::ExitAtOnce);
        assert_eq!(stop.signal().map(Signal::exit_code), Some(143));
    }
}
