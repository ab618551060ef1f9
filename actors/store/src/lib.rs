//! Internal to restest, with no stable interface: the actor that keeps every exchange in SQLite.

mod database;
mod description;
mod masking;
mod reader;
mod rows;
mod shared;
mod shell;

pub use reader::{StoredExchange, StoredRun};
pub use shell::start;

/// The store, then the working files that lie beside it while it is made or open.
pub const FILE_NAMES: [&str; 5] =
    ["run.sqlite", "run.sqlite.partial", "run.sqlite-wal", "run.sqlite-shm", "run.sqlite-journal"];

/// Kept in `user_version`.
const FORMAT_VERSION: i64 = 1;

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("{}", describe(.0))]
    Database(#[from] sqlx::Error),
    #[error(transparent)]
    File(#[from] std::io::Error),
    #[error("it is not a store that restest wrote")]
    NotAStore,
    #[error("its format is version {0}, and this restest reads version {FORMAT_VERSION}")]
    OtherVersion(i64),
    #[error("a record is damaged: {0}")]
    Json(#[from] serde_json::Error),
    #[error(transparent)]
    Record(#[from] restest_report::RecordError),
    #[error(transparent)]
    Plan(#[from] restest_config::PlanError),
    #[error(transparent)]
    Spawn(#[from] restest_actor::SpawnError),
    #[error(transparent)]
    Task(#[from] tokio::task::JoinError),
}

/// SQLite's own words, without the driver's around them.
fn describe(error: &sqlx::Error) -> String {
    error.as_database_error().map_or_else(|| error.to_string(), |error| error.message().to_owned())
}
