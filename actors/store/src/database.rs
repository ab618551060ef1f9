//! The open `run.sqlite` of a live run.

use std::fs::File;
use std::io;
use std::path::Path;
use std::time::Duration;

use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqliteSynchronous};
use sqlx::{ConnectOptions, Connection, SqliteConnection};
use tempfile::TempPath;

use crate::rows::Statement;
use crate::{FORMAT_VERSION, StoreError};

/// Rows are over a kilobyte, so the usual 4 KiB page would be a fifth empty.
const PAGE_BYTES: u32 = 16 * 1024;
/// How long another program may hold the write lock, with sending paused, before the store fails.
const LOCK_PATIENCE: Duration = Duration::from_secs(60);

pub(crate) struct Database(pub(crate) SqliteConnection);

impl Database {
    /// It gets its name only once it has its tables, so that a kill leaves a store that opens, or none.
    /// With a write-ahead log each commit survives a kill, and readers never hold up the run.
    pub(crate) async fn create(path: &Path, description: String, document: String) -> Result<Self, StoreError> {
        let partial = TempPath::try_from_path(path.with_added_extension("partial"))?;
        // It holds all of the API's data. SQLite gives the files beside it the same rights.
        let mut private = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut private, 0o600);
        private.write(true).create_new(true).open(&partial)?;
        let mut draft = Self::open(&partial, SqliteJournalMode::Off).await?;
        draft.lay_out(description, document).await?;
        sqlx::raw_sql("PRAGMA journal_mode = WAL").execute(&mut draft.0).await?;
        draft.0.close().await?;
        partial.persist(path).map_err(io::Error::from)?;
        Ok(Self::open(path, SqliteJournalMode::Wal).await?)
    }

    async fn open(path: &Path, journal: SqliteJournalMode) -> sqlx::Result<Self> {
        // Absolute, because SQLite reads a name that starts with `file:` as an address.
        let options = SqliteConnectOptions::new().filename(std::path::absolute(path)?).create_if_missing(true);
        let options = options.page_size(PAGE_BYTES).journal_mode(journal);
        // A row that is masked later must leave no copy behind.
        let options = options.pragma("secure_delete", "ON");
        let options = options.synchronous(SqliteSynchronous::Normal).busy_timeout(LOCK_PATIENCE);
        Ok(Self(options.disable_statement_logging().connect().await?))
    }

    async fn lay_out(&mut self, description: String, document: String) -> sqlx::Result<()> {
        let mut transaction = self.0.begin_with("BEGIN IMMEDIATE").await?;
        sqlx::raw_sql(include_str!("schema.sql")).execute(&mut *transaction).await?;
        let version = sqlx::AssertSqlSafe(format!("PRAGMA user_version = {FORMAT_VERSION}"));
        sqlx::raw_sql(version).execute(&mut *transaction).await?;
        sqlx::query("INSERT INTO run VALUES (?, ?)")
            .bind(description)
            .bind(document)
            .execute(&mut *transaction)
            .await?;
        transaction.commit().await
    }

    pub(crate) async fn commit(&mut self, statements: Vec<Statement>) -> sqlx::Result<()> {
        let mut transaction = self.0.begin_with("BEGIN IMMEDIATE").await?;
        for Statement { mut query, recurs } in statements {
            query.build().persistent(recurs).execute(&mut *transaction).await?;
        }
        transaction.commit().await
    }

    pub(crate) async fn mark_as_finished(&mut self) -> sqlx::Result<()> {
        let update = "UPDATE run SET description = json_set(description, '$.finished', json('true'))";
        sqlx::raw_sql(update).execute(&mut self.0).await.map(drop)
    }

    /// Leaves a plain file, which can be read from a folder that is read-only.
    pub(crate) async fn close(mut self) -> sqlx::Result<()> {
        sqlx::raw_sql("PRAGMA busy_timeout = 0; PRAGMA wal_checkpoint").execute(&mut self.0).await?;
        // Refused while somebody is reading; the log then goes when they leave.
        let _ = sqlx::raw_sql("PRAGMA journal_mode = DELETE").execute(&mut self.0).await;
        self.0.close().await
    }
}
