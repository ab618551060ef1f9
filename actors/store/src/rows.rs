//! Exchanges become `INSERT` statements. This is the costly part, and it runs off the runtime's thread.

use std::collections::HashMap;
use std::sync::Arc;

use restest_messages::{Judged, Run};
use restest_report::{HeaderRecord, InteractionRecord};
use sqlx::{QueryBuilder, Sqlite};

pub(crate) const ROWS_PER_STATEMENT: usize = 256;

/// Replies can make every set unique. Past this the known ones are forgotten, and stored again when next seen.
const MOST_HEADER_BYTES_KNOWN: usize = 1 << 20;

pub(crate) struct Statement {
    pub(crate) query: QueryBuilder<Sqlite>,
    /// Its text recurs, so it is worth keeping prepared.
    pub(crate) recurs: bool,
}

struct Row {
    id: i64,
    operation: String,
    status: Option<u16>,
    sent_at_nanos: i64,
    elapsed_nanos: i64,
    during_outage: bool,
    request_headers: i64,
    reply_headers: Option<i64>,
    record: String,
}

pub(crate) struct Rows {
    run: Arc<Run>,
    known_sets: HashMap<String, i64>,
    bytes_known: usize,
    last_set: i64,
    new_sets: Vec<(i64, String)>,
}

impl Rows {
    pub(crate) fn new(run: Arc<Run>) -> Self {
        Self { run, known_sets: HashMap::new(), bytes_known: 0, last_set: 0, new_sets: Vec::new() }
    }

    pub(crate) fn statements(&mut self, batch: &[Arc<Judged>]) -> serde_json::Result<Vec<Statement>> {
        let mut statements = Vec::new();
        for chunk in batch.chunks(ROWS_PER_STATEMENT) {
            let rows = chunk.iter().map(|judged| self.row(judged)).collect::<Result<Vec<_>, _>>()?;
            if !self.new_sets.is_empty() {
                statements.push(insert_header_sets(std::mem::take(&mut self.new_sets)));
            }
            statements.push(insert_exchanges(rows));
        }
        Ok(statements)
    }

    fn row(&mut self, judged: &Judged) -> serde_json::Result<Row> {
        let interaction = &judged.interaction;
        let reply_headers = interaction.reply().map(|reply| self.header_set(&HeaderRecord::all(&reply.headers)));
        let request_headers = self.header_set(&HeaderRecord::all(&interaction.request.headers))?;
        let record = InteractionRecord::without_headers(&self.run.api, self.run.started_at, interaction);
        Ok(Row {
            id: interaction.case.id.0.cast_signed(),
            operation: self.run.api.operation(interaction.case.operation).name.clone(),
            status: interaction.status(),
            sent_at_nanos: i64::try_from(record.sent_at.as_nanosecond()).unwrap_or(i64::MAX),
            elapsed_nanos: i64::try_from(interaction.elapsed.as_nanos()).unwrap_or(i64::MAX),
            during_outage: judged.during_outage,
            request_headers,
            reply_headers: reply_headers.transpose()?,
            record: serde_json::to_string(&record)?,
        })
    }

    fn header_set(&mut self, headers: &[HeaderRecord]) -> serde_json::Result<i64> {
        let text = serde_json::to_string(headers)?;
        if let Some(id) = self.known_sets.get(&text) {
            return Ok(*id);
        }
        if self.bytes_known > MOST_HEADER_BYTES_KNOWN {
            self.known_sets.clear();
            self.bytes_known = 0;
        }
        self.last_set += 1;
        self.bytes_known += text.len();
        self.known_sets.insert(text.clone(), self.last_set);
        self.new_sets.push((self.last_set, text));
        Ok(self.last_set)
    }
}

fn insert_header_sets(sets: Vec<(i64, String)>) -> Statement {
    let mut query = QueryBuilder::new("INSERT INTO header_set (id, headers) ");
    query.push_values(sets, |mut values, (id, headers)| {
        values.push_bind(id).push_bind(headers);
    });
    Statement { query, recurs: false }
}

fn insert_exchanges(rows: Vec<Row>) -> Statement {
    let recurs = rows.len() == ROWS_PER_STATEMENT;
    let mut query = QueryBuilder::new(
        "INSERT INTO exchange (id, operation, status_code, sent_at_nanos, elapsed_nanos, during_outage, \
         request_headers, reply_headers, record) ",
    );
    query.push_values(rows, |mut values, row| {
        values.push_bind(row.id).push_bind(row.operation).push_bind(row.status);
        values.push_bind(row.sent_at_nanos).push_bind(row.elapsed_nanos).push_bind(row.during_outage);
        values.push_bind(row.request_headers).push_bind(row.reply_headers).push_bind(row.record);
    });
    Statement { query, recurs }
}
