//! A child that exchanges lines with us, and that nothing of outlives us.

use std::collections::VecDeque;
use std::io::{self, BufRead, Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, ChildStderr, Command, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::unix::pipe;
use tokio::sync::watch;
use tokio::time::timeout;

use crate::launch::SHELL;

/// It leads the child's process group. Its input ends when we do, by SIGKILL too, and it then kills the group.
/// A line before that asks the group to say where it is stuck.
const WATCHDOG: &str = "trap '' HUP INT TERM USR2; while read -r _; do kill -s USR2 0; done; kill -s KILL 0";

const LONGEST_LINE: u64 = 256 << 20;
const LONGEST_PRINTED_LINE: u64 = 64 << 10;
const LAST_WORDS_KEPT: usize = 30;
const TIME_FOR_LAST_WORDS: Duration = Duration::from_millis(500);

/// Shows a line that the child printed. It masks the keys.
pub type Printer = Arc<dyn Fn(&str) + Send + Sync>;

pub(crate) struct Process {
    child: Reaped,
    watchdog: Watchdog,
    input: Option<pipe::Sender>,
    output: BufReader<pipe::Receiver>,
    printed: Printed,
    /// Closed once the child's stderr is.
    printing: watch::Receiver<()>,
}

struct Reaped(Child);

impl Drop for Reaped {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

struct Watchdog(Child);

impl Drop for Watchdog {
    /// Waiting closes its input first.
    fn drop(&mut self) {
        let _ = self.0.wait();
    }
}

/// The last lines of stderr.
#[derive(Clone, Default)]
struct Printed(Arc<Mutex<VecDeque<String>>>);

impl Process {
    /// Its own group also keeps a terminal's Ctrl-C from it, so that it can still tear down.
    pub fn spawn(mut command: Command, print: Printer) -> io::Result<Self> {
        let mut watchdog = Command::new(SHELL);
        watchdog
            .args(["-c", WATCHDOG])
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        let watchdog = Watchdog(watchdog.spawn().map_err(|error| io::Error::other(format!("{SHELL}: {error}")))?);
        command.process_group(watchdog.0.id().cast_signed());
        let mut child = Reaped(command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?);
        let (Some(input), Some(output), Some(stderr)) =
            (child.0.stdin.take(), child.0.stdout.take(), child.0.stderr.take())
        else {
            return Err(io::ErrorKind::BrokenPipe.into());
        };
        let (printed, (open, printing)) = (Printed::default(), watch::channel(()));
        let relay = printed.clone();
        thread::Builder::new().spawn(move || {
            relay.relay(stderr, &print);
            drop(open);
        })?;
        let input = Some(pipe::Sender::from_owned_fd(input.into())?);
        let output = BufReader::new(pipe::Receiver::from_owned_fd(output.into())?);
        Ok(Self { child, watchdog, input, output, printed, printing })
    }

    pub async fn write(&mut self, line: &[u8]) -> io::Result<()> {
        self.printed.lines().clear();
        self.input.as_mut().ok_or(io::ErrorKind::BrokenPipe)?.write_all(line).await
    }

    pub async fn read(&mut self) -> io::Result<Vec<u8>> {
        let mut line = Vec::new();
        (&mut self.output).take(LONGEST_LINE).read_until(b'\n', &mut line).await?;
        if line.ends_with(b"\n") { Ok(line) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
    }

    /// Makes Python print its traceback.
    pub fn ask_where_it_is(&mut self) {
        let _ = self.watchdog.0.stdin.as_mut().map(|input| input.write_all(b"\n"));
    }

    /// Gives it a moment to end by itself. Returns how it ended, if it has, and what it printed since the last line.
    pub async fn end(mut self) -> (Option<std::process::ExitStatus>, String) {
        self.input = None;
        let _ = timeout(TIME_FOR_LAST_WORDS, async {
            let _ = self.printing.changed().await;
            while matches!(self.child.0.try_wait(), Ok(None)) {
                tokio::time::sleep(Duration::from_millis(2)).await;
            }
        })
        .await;
        let last_words = self.printed.lines().make_contiguous().join("\n");
        (self.child.0.try_wait().ok().flatten(), last_words)
    }
}

impl Printed {
    fn lines(&self) -> MutexGuard<'_, VecDeque<String>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn relay(&self, stderr: ChildStderr, print: &Printer) {
        let (mut stderr, mut bytes) = (io::BufReader::new(stderr), Vec::new());
        while (&mut stderr).take(LONGEST_PRINTED_LINE).read_until(b'\n', &mut bytes).is_ok_and(|read| read > 0) {
            let line = String::from_utf8_lossy(&bytes).trim_end().to_owned();
            bytes.clear();
            print(&line);
            let mut lines = self.lines();
            if lines.len() == LAST_WORDS_KEPT {
                lines.pop_front();
            }
            lines.push_back(line);
        }
    }
}
