//! The actor turns exchanges into rows, and a task writes one batch of them while the next fills.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use restest_actor::{Actor, Mailbox, Running, spawn};
use restest_messages::Judged;
use restest_run::{Phase, Run};
use tokio::sync::Notify;
use tokio::task::{JoinHandle, spawn_blocking};

use crate::StoreError;
use crate::database::Database;
use crate::description::Description;
use crate::masking::hide_late_secrets;
use crate::rows::{Rows, Statement};

const COMMIT_EVERY: Duration = Duration::from_millis(250);
/// Room that is kept for the reports, in case the store fills the disk.
const RESERVED_BYTES: u64 = 4 << 20;
const FAILURE: &str = "run.sqlite could not be written";

/// `path` must not exist. A failure after this has returned is a tool failure, and the run goes on without a store.
pub async fn start(run: Arc<Run>, own: &Mailbox<Arc<Judged>>, path: &Path) -> Result<Running, StoreError> {
    let inbox = Arc::new(Inbox::default());
    let writer = tokio::spawn(write(Arc::clone(&run), path.to_owned(), Arc::clone(&inbox)));
    Ok(spawn(Store { run: Arc::clone(&run), inbox, writer: Some(writer) }, own, &run.failures).await?)
}

#[derive(Default)]
struct Batch {
    rows: Rows,
    is_last: bool,
}

#[derive(Default)]
struct Inbox {
    batch: Mutex<Batch>,
    ready: Notify,
    taken: Notify,
}

impl Inbox {
    fn batch(&self) -> MutexGuard<'_, Batch> {
        self.batch.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether the batch is now full.
    fn add(&self, judged: &Judged, run: &Run) -> serde_json::Result<bool> {
        let rows = &mut self.batch().rows;
        rows.add(judged, run)?;
        if rows.have_just_filled_a_statement() || rows.are_too_many() {
            self.ready.notify_one();
        }
        Ok(rows.are_too_many())
    }

    /// The next statements, and whether they are the last.
    async fn take(&self) -> (Vec<Statement>, bool) {
        let _ = tokio::time::timeout(COMMIT_EVERY, self.ready.notified()).await;
        let Batch { rows, is_last } = &mut *self.batch();
        self.taken.notify_waiters();
        (rows.take_statements(*is_last), *is_last)
    }
}

struct Store {
    run: Arc<Run>,
    inbox: Arc<Inbox>,
    /// None once it has ended.
    writer: Option<JoinHandle<Result<(), StoreError>>>,
}

impl Actor for Store {
    type Message = Arc<Judged>;
    const NAME: &'static str = "store";

    /// Waiting here fills the mailbox, which pauses sending.
    async fn handle(&mut self, judged: Arc<Judged>) {
        let Some(writer) = &mut self.writer else { return };
        let inbox = Arc::clone(&self.inbox);
        let taken = inbox.taken.notified();
        match inbox.add(&judged, &self.run) {
            Ok(false) => {}
            Ok(true) => tokio::select! {
                () = taken => {}
                ended = writer => self.note_end(ended.unwrap_or_else(|panic| Err(panic.into()))),
            },
            Err(error) => self.run.failures.record(FAILURE, error.to_string()),
        }
    }

    async fn drain(&mut self) {
        let Some(writer) = self.writer.take() else { return };
        self.inbox.batch().is_last = true;
        self.inbox.ready.notify_one();
        self.note_end(writer.await.unwrap_or_else(|panic| Err(panic.into())));
    }
}

impl Store {
    fn note_end(&mut self, ended: Result<(), StoreError>) {
        self.writer = None;
        if let Err(error) = ended {
            self.run.failures.record(FAILURE, error.to_string());
        }
    }
}

async fn write(run: Arc<Run>, path: PathBuf, inbox: Arc<Inbox>) -> Result<(), StoreError> {
    let described = Arc::clone(&run);
    let (description, document) = spawn_blocking(move || describe(&described)).await?;
    let mut database = Database::create(&path, description?, document).await?;
    let written = fill(&mut database, path, &inbox, &run).await;
    let closed = database.close().await;
    written.and(closed.map_err(StoreError::from))
}

async fn fill(database: &mut Database, path: PathBuf, inbox: &Inbox, run: &Run) -> Result<(), StoreError> {
    let _reserve = spawn_blocking(move || reserve_beside(&path)).await?;
    loop {
        let (statements, is_last) = inbox.take().await;
        if !statements.is_empty() {
            database.commit(statements).await?;
        }
        if is_last {
            break;
        }
    }
    let stale = inbox.batch().rows.stored_before_a_secret(run);
    if stale > 0 {
        hide_late_secrets(&mut database.0, stale, run).await?;
    }
    if run.phase.get() < Phase::Interrupted {
        database.mark_as_finished().await?;
    }
    Ok(())
}

fn describe(run: &Run) -> (serde_json::Result<String>, String) {
    let operations: Vec<_> = run.api.operations.iter().map(|operation| operation.id).collect();
    (
        serde_json::to_string(&Description::of(run)).map(|json| run.secrets().mask().hide(&json)),
        run.api.excerpt(&operations),
    )
}

/// A file without a name, whose room is free again as soon as it is dropped or the process ends.
fn reserve_beside(path: &Path) -> io::Result<File> {
    let mut file = tempfile::tempfile_in(path.with_file_name("."))?;
    io::copy(&mut io::repeat(0).take(RESERVED_BYTES), &mut file)?;
    Ok(file)
}
