//! Hiding, in the rows that are stored already, the secrets that became known after them.

use std::time::{Duration, Instant};

use restest_run::{Phase, Run};
use sqlx::{Connection, SqliteConnection};

use crate::StoreError;

const PAGE_ROWS: i64 = 256;
/// After a signal the store must be closed soon.
const PATIENCE_AFTER_A_SIGNAL: Duration = Duration::from_secs(2);

type Exchange = (i64, String, Option<String>, Option<String>);

/// Goes through the first `rows` exchanges, and all that they share.
pub(crate) async fn hide_late_secrets(store: &mut SqliteConnection, rows: i64, run: &Run) -> Result<(), StoreError> {
    let (mask, began) = (run.secrets().mask().numbered(), Instant::now());
    let has_time = |_: &i64| run.phase.get() < Phase::Interrupted || began.elapsed() < PATIENCE_AFTER_A_SIGNAL;
    let pages = |last: i64| (0..last).step_by(PAGE_ROWS as usize).take_while(has_time);
    let mut store = store.begin_with("BEGIN IMMEDIATE").await?;
    for after in pages(sqlx::query_scalar("SELECT count(*) FROM shared").fetch_one(&mut *store).await?) {
        let select = sqlx::query_as::<_, (i64, String)>("SELECT id, json FROM shared WHERE id > ? LIMIT ?");
        for (id, json) in select.bind(after).bind(PAGE_ROWS).fetch_all(&mut *store).await? {
            if let Some(masked) = mask.record_text(&json)? {
                sqlx::query("UPDATE shared SET json = ? WHERE id = ?")
                    .bind(masked)
                    .bind(id)
                    .execute(&mut *store)
                    .await?;
            }
        }
    }
    for after in pages(rows) {
        let select = "SELECT position, record, request_text, reply_text FROM exchange WHERE position > ? LIMIT ?";
        let page: Vec<Exchange> = sqlx::query_as(select).bind(after).bind(PAGE_ROWS).fetch_all(&mut *store).await?;
        for (position, record, request, reply) in page {
            let [request, reply] = [request, reply].map(|text| mask.text(&text?));
            let record = mask.record_text(&record)?;
            if record.is_some() || request.is_some() || reply.is_some() {
                let update = "UPDATE exchange SET record = ifnull(?, record), request_text = ifnull(?, request_text), \
                              reply_text = ifnull(?, reply_text) WHERE position = ?";
                sqlx::query(update).bind(record).bind(request).bind(reply).bind(position).execute(&mut *store).await?;
            }
        }
    }
    Ok(store.commit().await?)
}
