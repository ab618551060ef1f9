//! Reads a store back, a page at a time, in the order in which its exchanges were judged.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use restest_case::{CaseId, Interaction};
use restest_config::{SettingSource, Settings};
use restest_openapi::Api;
use restest_report::{InteractionRecord, RecordError};
use restest_run::Run;
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{AssertSqlSafe, ConnectOptions, SqliteConnection};

use crate::description::Description;
use crate::{FORMAT_VERSION, StoreError};

const PAGE_ROWS: usize = 32;
/// The longest chain of exchanges that took values from each other that is kept in memory.
const LONGEST_CHAIN: usize = 12;
/// How far back such a chain is followed through the file.
const DEEPEST_LOOK_UP: usize = 4;
const MOST_BYTES_REMEMBERED: usize = 16 << 20;
const BYTES_BESIDE_BODIES: usize = 4096;

const SELECT: &str = "SELECT position, during_outage, document FROM whole_exchange";

type Row = (i64, bool, String);

pub struct StoredRun {
    connection: SqliteConnection,
    description: Description,
    position: i64,
    page: std::vec::IntoIter<Row>,
    remembered: Remembered,
    /// Exchanges passed over, because the document in use lacks their operation.
    pub unknown_operations: u64,
}

pub struct StoredExchange {
    pub interaction: Arc<Interaction>,
    pub during_outage: bool,
}

impl StoredRun {
    pub async fn open(path: &Path) -> Result<Self, StoreError> {
        let path = path.canonicalize()?;
        let options = SqliteConnectOptions::new().filename(path).read_only(true).disable_statement_logging();
        let mut connection = options.connect().await?;
        match sqlx::query_scalar("PRAGMA user_version").fetch_one(&mut connection).await? {
            FORMAT_VERSION => {}
            0 => return Err(StoreError::NotAStore),
            other => return Err(StoreError::OtherVersion(other)),
        }
        let description = sqlx::query_scalar("SELECT description FROM run").fetch_one(&mut connection).await;
        let description: String = description.map_err(|_| StoreError::NotAStore)?;
        Ok(Self {
            connection,
            description: serde_json::from_str(&description)?,
            position: 0,
            page: Vec::new().into_iter(),
            remembered: Remembered::default(),
            unknown_operations: 0,
        })
    }

    /// The API's document, as JSON.
    pub async fn document(&mut self) -> Result<String, StoreError> {
        Ok(sqlx::query_scalar("SELECT document FROM run").fetch_one(&mut self.connection).await?)
    }

    /// The keys and values that the run had from `source`, less those that this version does not know.
    pub fn settings_from(&self, source: SettingSource) -> Vec<(&str, &str)> {
        let rows = self.description.settings.iter();
        let named = rows.filter(|row| row.source == source.as_str() && Settings::knows(&row.key));
        named.map(|row| (row.key.as_str(), row.value.as_str())).collect()
    }

    /// The run as it was, but for its document and settings.
    pub fn run(&self, api: Arc<Api>, settings: Settings) -> Result<Run, StoreError> {
        self.description.to_run(api, settings)
    }

    /// False if the run was killed or stopped, or is still going on. Only an open store has a write-ahead log.
    pub async fn is_finished(&mut self) -> Result<bool, StoreError> {
        let journal: String = sqlx::query_scalar("PRAGMA journal_mode").fetch_one(&mut self.connection).await?;
        Ok(self.description.finished.unwrap_or(journal != "wal"))
    }

    /// From the run's start to the end of its last exchange.
    pub async fn length(&mut self) -> Result<Duration, StoreError> {
        let query = sqlx::query_scalar("SELECT max(sent_at_nanos + elapsed_nanos) FROM exchange");
        let end: Option<i64> = query.fetch_one(&mut self.connection).await?;
        let nanos = i128::from(end.unwrap_or(0)) - self.description.started_at.as_nanosecond();
        Ok(Duration::from_nanos(u64::try_from(nanos).unwrap_or(0)))
    }

    pub async fn next(&mut self, api: &Api) -> Result<Option<StoredExchange>, StoreError> {
        while let Some(row) = self.next_row().await? {
            match self.restore(&row, api, DEEPEST_LOOK_UP).await? {
                Some(interaction) => return Ok(Some(StoredExchange { interaction, during_outage: row.1 })),
                None => self.unknown_operations += 1,
            }
        }
        Ok(None)
    }

    async fn next_row(&mut self) -> Result<Option<Row>, StoreError> {
        if self.page.len() == 0 {
            let sql = AssertSqlSafe(format!("{SELECT} WHERE position > ? ORDER BY position LIMIT {PAGE_ROWS}"));
            let page: Vec<Row> = sqlx::query_as(sql).bind(self.position).fetch_all(&mut self.connection).await?;
            self.position = page.last().map_or(self.position, |row| row.0);
            self.page = page.into_iter();
        }
        Ok(self.page.next())
    }

    /// With the earlier exchanges that it refers to. None if `api` lacks its operation.
    async fn restore(&mut self, row: &Row, api: &Api, depth: usize) -> Result<Option<Arc<Interaction>>, StoreError> {
        let record: InteractionRecord = serde_json::from_str(&row.2)?;
        let case = &record.test_case;
        let follows = case.sequence.iter().flat_map(|sequence| &sequence.follows);
        let mut earlier = HashMap::new();
        for id in follows.chain(case.derivations.iter().map(|derivation| &derivation.from)) {
            if !earlier.contains_key(&id.0) {
                earlier.extend(self.look_up(id.0, api, depth).await?.map(|link| (id.0, link)));
            }
        }
        let started_at = self.description.started_at;
        let find = |id| earlier.get(&id).map(|link: &Chained| Arc::clone(&link.interaction));
        let interaction = match record.to_interaction(api, started_at, &find) {
            Err(RecordError::UnknownOperation(_)) => return Ok(None),
            restored => Arc::new(restored?),
        };
        self.remembered.insert(match earlier.values().map(|link| link.chain).max().unwrap_or(0) {
            chain if chain < LONGEST_CHAIN => Chained { interaction: Arc::clone(&interaction), chain: chain + 1 },
            _ => Chained { interaction: Arc::new(record.to_interaction(api, started_at, &|_| None)?), chain: 1 },
        });
        Ok(Some(interaction))
    }

    async fn look_up(&mut self, id: CaseId, api: &Api, depth: usize) -> Result<Option<Chained>, StoreError> {
        if depth > 0 && self.remembered.get(id).is_none() {
            let query = sqlx::query_as(AssertSqlSafe(format!("{SELECT} WHERE id = ?"))).bind(id.0.cast_signed());
            if let Some(row) = query.fetch_optional(&mut self.connection).await? {
                Box::pin(self.restore(&row, api, depth - 1)).await?;
            }
        }
        Ok(self.remembered.get(id))
    }
}

#[derive(Clone)]
struct Chained {
    interaction: Arc<Interaction>,
    /// The length of the longest chain that it keeps alive.
    chain: usize,
}

/// The exchanges used lately, in two generations: when the newer is full, the older is dropped.
#[derive(Default)]
struct Remembered {
    newer: HashMap<CaseId, Chained>,
    older: HashMap<CaseId, Chained>,
    bytes: usize,
}

impl Remembered {
    fn insert(&mut self, link: Chained) {
        if self.bytes > MOST_BYTES_REMEMBERED {
            self.older = std::mem::take(&mut self.newer);
            self.bytes = 0;
        }
        self.bytes += BYTES_BESIDE_BODIES + link.interaction.bytes_held();
        self.newer.insert(link.interaction.case.id, link);
    }

    fn get(&mut self, id: CaseId) -> Option<Chained> {
        if let Some(link) = self.older.remove(&id) {
            self.insert(link);
        }
        self.newer.get(&id).cloned()
    }
}
