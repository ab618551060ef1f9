//! Exchanges become `INSERT` statements. A row is made as its exchange arrives, so that the exchange is freed at once.
//!
//! What recurs is taken out of each record here, and the view in `schema.sql` puts it back.

use std::borrow::Cow;
use std::mem::take;

use restest_case::Reply;
use restest_messages::Judged;
use restest_report::{BodyRecord, CaseRecord, HeaderRecord, InteractionRecord};
use restest_run::Run;
use serde_json::Value;
use sqlx::{QueryBuilder, Sqlite};

use crate::shared::Shared;

const ROWS_PER_STATEMENT: usize = 256;
/// Enough for a fast run to go on while the disk syncs.
const MOST_ROWS_WAITING: usize = 4 * ROWS_PER_STATEMENT;
const MOST_BYTES_WAITING: usize = 4 << 20;
const USUAL_RECORD_LENGTH: usize = 1024;

pub(crate) struct Statement {
    pub(crate) query: QueryBuilder<Sqlite>,
    /// Its text recurs, so it is worth keeping prepared.
    pub(crate) recurs: bool,
}

/// The columns of the table `exchange`.
struct Row {
    id: i64,
    operation: String,
    status_code: Option<u16>,
    sent_at_nanos: i64,
    elapsed_nanos: i64,
    during_outage: bool,
    record: String,
    request_headers: i64,
    reply_headers: Option<i64>,
    fresh: Option<i64>,
    derivations: Option<String>,
    text_is_value: bool,
    request_text: Option<String>,
    reply_text: Option<String>,
}

/// Rows that are not stored yet.
#[derive(Default)]
pub(crate) struct Rows {
    waiting: Vec<Row>,
    bytes: usize,
    shared: Shared,
    count: i64,
    secrets_known: u64,
    /// How many rows were made before the latest secret was known.
    stale: i64,
}

impl Row {
    fn bytes(&self) -> usize {
        self.record.len() + [&self.request_text, &self.reply_text].into_iter().flatten().map(String::len).sum::<usize>()
    }
}

impl Rows {
    pub(crate) fn add(&mut self, judged: &Judged, run: &Run) -> serde_json::Result<()> {
        self.stored_before_a_secret(run);
        let row = row(judged, run, &mut self.shared)?;
        self.count += 1;
        self.bytes += row.bytes();
        self.waiting.push(row);
        Ok(())
    }

    pub(crate) fn stored_before_a_secret(&mut self, run: &Run) -> i64 {
        if run.secrets().count() != self.secrets_known {
            (self.secrets_known, self.stale) = (run.secrets().count(), self.count);
        }
        self.stale
    }

    pub(crate) fn have_just_filled_a_statement(&self) -> bool {
        self.waiting.len() == ROWS_PER_STATEMENT
    }

    pub(crate) fn are_too_many(&self) -> bool {
        self.waiting.len() >= MOST_ROWS_WAITING || self.bytes >= MOST_BYTES_WAITING
    }

    /// Unless `all` must go, the rows after the last full statement wait, as a statement of a new size is costly.
    pub(crate) fn take_statements(&mut self, all: bool) -> Vec<Statement> {
        let count = self.waiting.len();
        let left = if all || count < ROWS_PER_STATEMENT { 0 } else { count % ROWS_PER_STATEMENT };
        let mut statements = Vec::new();
        while self.waiting.len() > left {
            statements.push(insert_exchanges(self.waiting.drain(..self.waiting.len().min(ROWS_PER_STATEMENT))));
        }
        self.bytes = self.waiting.iter().map(Row::bytes).sum();
        statements.extend(take(&mut self.shared.new).chunks(ROWS_PER_STATEMENT).map(insert_shared));
        statements
    }
}

fn row(judged: &Judged, run: &Run, shared: &mut Shared) -> serde_json::Result<Row> {
    let interaction = &judged.interaction;
    let mut record = InteractionRecord::without_headers(&run.api, run.started_at, interaction);
    let mask = run.secrets().mask_for(interaction).numbered();
    if let Some((body, reply)) = record.outcome.body.as_mut().zip(interaction.reply()) {
        body.mask(&reply.body, &mask);
    }
    let reply_text = take_text(&mut record.outcome.body);
    mask.record(&mut record)?;
    let request_headers = || {
        let mut headers = HeaderRecord::all(&interaction.request.headers);
        mask.record(&mut headers).map(|()| headers)
    };
    let reply_headers =
        |reply: &Reply| shared.number_of_headers(&reply.headers, || Ok(HeaderRecord::masked(&reply.headers, &mask)));
    let reply_headers = interaction.reply().map(reply_headers).transpose()?;
    let request_text = take_text(&mut record.request.body);
    let fresh = take(&mut record.test_case.fresh);
    Ok(Row {
        id: interaction.case.id.0.cast_signed(),
        operation: record.test_case.operation.to_string(),
        status_code: interaction.status(),
        sent_at_nanos: i64::try_from(record.sent_at.as_nanosecond()).unwrap_or(i64::MAX),
        elapsed_nanos: i64::try_from(interaction.elapsed.as_nanos()).unwrap_or(i64::MAX),
        during_outage: judged.during_outage,
        request_headers: shared.number_of_headers(&interaction.request.headers, request_headers)?,
        reply_headers,
        fresh: (!fresh.is_empty()).then(|| shared.number(&fresh)).transpose()?,
        derivations: take_derivations(&mut record.test_case, shared)?,
        text_is_value: take_value_if_it_is(request_text.as_deref(), &mut record.test_case)?,
        reply_text,
        request_text,
        record: json_text(&record)?,
    })
}

fn json_text(record: &InteractionRecord) -> serde_json::Result<String> {
    let mut bytes = Vec::with_capacity(USUAL_RECORD_LENGTH);
    serde_json::to_writer(&mut bytes, record)?;
    String::from_utf8(bytes).map_err(serde::ser::Error::custom)
}

/// In a column of its own a body needs no escapes. One with a NUL stays, as some SQLite functions stop there.
fn take_text(body: &mut Option<BodyRecord>) -> Option<String> {
    body.as_mut()?.text.take_if(|text| !text.contains('\0')).map(Cow::into_owned)
}

fn take_value_if_it_is(text: Option<&str>, case: &mut CaseRecord) -> serde_json::Result<bool> {
    let Some((text, body)) = text.zip(case.body.as_mut()) else { return Ok(false) };
    let mut spelled = Vec::with_capacity(text.len());
    serde_json::to_writer(&mut spelled, &body.value)?;
    let is_the_same = spelled == text.as_bytes();
    if is_the_same {
        body.value = Cow::Owned(Value::Null);
    }
    Ok(is_the_same)
}

fn take_derivations(case: &mut CaseRecord, shared: &mut Shared) -> serde_json::Result<Option<String>> {
    let mut pairs = Vec::new();
    for mut derivation in take(&mut case.derivations) {
        let from = take(&mut derivation.from);
        pairs.push((shared.number(&derivation)?, from));
    }
    (!pairs.is_empty()).then(|| serde_json::to_string(&pairs)).transpose()
}

fn insert_shared(texts: &[(i64, String)]) -> Statement {
    let mut query = QueryBuilder::new("INSERT INTO shared (id, json) ");
    query.push_values(texts, |mut values, (number, json)| {
        values.push_bind(*number).push_bind(json.as_str());
    });
    Statement { query, recurs: texts.len() == ROWS_PER_STATEMENT }
}

/// `OR FAIL` spares SQLite a journal of the statement; the transaction is undone as a whole.
fn insert_exchanges(rows: impl ExactSizeIterator<Item = Row>) -> Statement {
    let recurs = rows.len() == ROWS_PER_STATEMENT;
    let mut query = QueryBuilder::new(
        "INSERT OR FAIL INTO exchange (id, operation, status_code, sent_at_nanos, elapsed_nanos, during_outage, \
         record, request_headers, reply_headers, fresh, derivations, text_is_value, request_text, reply_text) ",
    );
    query.push_values(rows, |mut values, row| {
        values.push_bind(row.id).push_bind(row.operation).push_bind(row.status_code);
        values.push_bind(row.sent_at_nanos).push_bind(row.elapsed_nanos).push_bind(row.during_outage);
        values.push_bind(row.record).push_bind(row.request_headers).push_bind(row.reply_headers);
        values.push_bind(row.fresh).push_bind(row.derivations).push_bind(row.text_is_value);
        values.push_bind(row.request_text).push_bind(row.reply_text);
    });
    Statement { query, recurs }
}
