//! What goes into the store comes back the same.
#![cfg(test)]

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use restest_actor::Mailbox;
use restest_case::{
    BodyValue, CaseId, Derivation, Ending, HttpRequest, Interaction, Origin, Place, Provenance, Reply, Spot, TestCase,
};
use restest_config::Settings;
use restest_messages::Judged;
use restest_report::InteractionRecord;
use restest_run::Run;
use restest_store::{StoredExchange, StoredRun};
use serde_json::json;
use tempfile::TempDir;

fn run() -> Arc<Run> {
    let api = restest_openapi::from_text(restest_fixtures::documents::PETS).unwrap();
    Arc::new(Run::new(Arc::new(api), "http://api"))
}

/// Every reply has headers of its own, and a body that is no text.
fn exchange(id: u64, from: Option<&Interaction>, body_bytes: usize) -> Arc<Interaction> {
    let from = from.map(|from| Provenance { case: Arc::clone(&from.case), spot: Spot::ReplyLocation });
    let derivations = from.map(|from| Derivation { place: Place::in_body(""), from }).into_iter().collect();
    let mut reply = Reply { status: 200, body: vec![0xff; body_bytes].into(), ..Reply::default() };
    reply.headers.insert("x-trace", format!("{id:0>2000}").parse().unwrap());
    Arc::new(Interaction {
        twin: None,
        case: Arc::new(TestCase { id: CaseId(id), derivations, ..TestCase::default() }),
        sent: Duration::from_micros(id),
        elapsed: Duration::from_nanos(7),
        request: HttpRequest { url: "http://api/pets?q='--".to_owned(), ..HttpRequest::default() },
        ending: Ending::Answered(reply),
    })
}

async fn write(run: &Arc<Run>, path: &Path, exchanges: &[Arc<Interaction>]) {
    let mailbox = Mailbox::new(10);
    let running = restest_store::start(Arc::clone(run), &mailbox, path).await.unwrap();
    for interaction in exchanges.iter().cloned() {
        let during_outage = interaction.case.id.0 % 2 == 0;
        mailbox
            .send(Arc::new(Judged { interaction, findings: Vec::new(), not_checked: Vec::new(), during_outage }))
            .await;
    }
    mailbox.drain();
    running.ended().await;
}

async fn round_trip(run: &Arc<Run>, exchanges: &[Arc<Interaction>]) -> Vec<StoredExchange> {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("what? #1 %20.sqlite");
    write(run, &path, exchanges).await;
    assert_eq!(run.failures.list(), []);
    let mut stored = StoredRun::open(&path).await.unwrap();
    let api = Arc::new(restest_openapi::from_text(&stored.document().await.unwrap()).unwrap());
    let restored = stored.run(api, Settings::default()).unwrap();
    assert_eq!((restored.started_at, restored.allowed.len()), (run.started_at, 5));
    let mut read = Vec::new();
    while let Some(exchange) = stored.next(&restored.api).await.unwrap() {
        read.push(exchange);
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    read
}

#[tokio::test]
async fn exchanges_come_back_in_the_order_in_which_they_were_judged() {
    let run = run();
    for count in [0, 1, 256, 700, 2500] {
        let written: Vec<_> = (1..=count).rev().map(|id| exchange(id, None, 3)).collect();
        let read = round_trip(&run, &written).await;
        assert_eq!(read.len(), written.len());
        for (read, written) in read.iter().zip(&written) {
            let record = |interaction| InteractionRecord::of(&run.api, run.started_at, interaction);
            assert_eq!(record(&read.interaction), record(written));
            assert_eq!(read.during_outage, written.case.id.0 % 2 == 0);
        }
    }
}

#[tokio::test]
async fn every_part_that_is_stored_apart_is_put_back() {
    let value = json!({"a": ["é\"\\\n\0", 1e300, -0.0, u64::MAX, null]});
    let texts = [value.to_string(), "a=\"é\"\r\n\u{1}".to_owned(), "a\0b".to_owned(), "[1]".to_owned(), String::new()];
    let (run, source) = (run(), exchange(1, None, 0));
    let mut written = vec![Arc::clone(&source)];
    for (id, text) in (2..).zip(texts) {
        let mut case = TestCase::clone(&exchange(id, Some(&source), 0).case);
        case.derivations.push(Derivation { place: Place::in_body("/a"), ..case.derivations[0].clone() });
        case.fresh = vec![Place::in_body("/a/0")];
        case.body = Some(BodyValue::new("application/json", value.clone(), Origin::RANDOM));
        let request = HttpRequest { body: Some(text.clone().into()), ..HttpRequest::default() };
        let ending = match text.as_str() {
            "" => Ending::Malformed { reason: "no status line".to_owned() },
            _ => Ending::Answered(Reply { status: 200, body: text.into(), ..Reply::default() }),
        };
        written.push(Arc::new(Interaction { twin: None, case: Arc::new(case), request, ending, ..*source }));
    }
    let read = round_trip(&run, &written).await;
    let record = |interaction| InteractionRecord::of(&run.api, run.started_at, interaction);
    let read: Vec<_> = read.iter().map(|read| record(&read.interaction)).collect();
    assert_eq!(read, written.iter().map(|written| record(written)).collect::<Vec<_>>());
}

#[tokio::test]
async fn a_value_s_source_is_found_however_long_ago_it_was() {
    let mut written: Vec<_> = (1..=8).map(|id| exchange(id, None, 1 << 20)).collect();
    written.push(exchange(9, Some(&written[0]), 0));
    let read = round_trip(&run(), &written).await;
    assert_eq!(read[8].interaction.case.prerequisites()[0].id, CaseId(1));
}

#[tokio::test]
async fn an_endless_chain_of_sources_is_not_kept_whole() {
    let mut written = vec![exchange(1, None, 0)];
    for id in 2..100 {
        written.push(exchange(id, written.last().map(Arc::as_ref), 0));
    }
    let read = round_trip(&run(), &written).await;
    assert!(read[1..].iter().all(|read| (1..=12).contains(&read.interaction.case.prerequisites().len())));
}

#[tokio::test]
async fn a_store_that_cannot_be_written_is_one_tool_failure_and_holds_nothing_up() {
    let (run, folder) = (run(), TempDir::new().unwrap());
    let exchanges: Vec<_> = (0..1000).map(|id| exchange(id, None, 0)).collect();
    write(&run, &folder.path().join("missing/run.sqlite"), &exchanges).await;
    assert_eq!(run.failures.list().iter().map(|failure| failure.count).collect::<Vec<_>>(), [1]);
}
