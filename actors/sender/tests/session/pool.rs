//! The pool's actors, on a virtual clock.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use restest_actor::Mailbox;
use restest_case::{CaseId, HttpRequest, TestCase};
use restest_config::Settings;
use restest_messages::{Company, Credit, Request, ToSender};
use restest_run::Run;
use restest_sender::{Client, Credentials, Neighbours, SimulatedNetwork};
use tokio::time::sleep;

use crate::DOCUMENT;

const MS: Duration = Duration::from_millis(1);

/// When each request reaches an API that takes 10 ms. The pool is given one a millisecond, after a first that shows it
/// how long they take.
async fn arrivals(companies: &[Company]) -> Vec<u128> {
    let api = Arc::new(restest_openapi::from_text(DOCUMENT).unwrap());
    let settings = Settings::with(&[("engine.initialConcurrency", "2")]).unwrap();
    let run = Arc::new(Run { settings, ..Run::new(Arc::clone(&api), "http://api.test") });
    let arrivals = Arc::new(Mutex::new(Vec::new()));
    let (noted, started) = (Arc::clone(&arrivals), run.started);
    let network: SimulatedNetwork = Arc::new(move |_| {
        noted.lock().unwrap().push(started.elapsed().as_millis());
        Box::pin(async {
            sleep(10 * MS).await;
            Ok(http::Response::default())
        })
    });
    let client = Client::new(&run.settings, Credentials::default(), Some(network)).unwrap();
    let session = client.session(api, &run.base_url).unwrap();
    let neighbours = Neighbours {
        judge: Mailbox::new(1),
        generator: Mailbox::new(1),
        scheduler: Mailbox::new(1),
        reporter: Mailbox::new(1),
    };
    let pool = Mailbox::new(8);
    let running = restest_sender::start(run, &pool, neighbours, session).await.unwrap();
    for (turn, &company) in (0..).zip([Company::Any].iter().chain(companies)) {
        let (case, credit) = (Arc::new(TestCase::default()), Credit::unwatched(turn));
        let http = HttpRequest { url: "http://api.test/open".to_owned(), ..HttpRequest::default() };
        pool.send(ToSender::Request(Request { case, http, company, credit })).await;
        sleep(if turn == 0 { 100 * MS } else { MS }).await;
    }
    sleep(1000 * MS).await;
    pool.drain();
    running.ended().await;
    arrivals.lock().unwrap().split_off(1)
}

#[tokio::test(start_paused = true)]
async fn a_group_arrives_at_one_moment_with_or_without_its_last_member() {
    assert_eq!(arrivals(&[Company::Any; 4]).await, [100, 101, 110, 111]);
    let member = Company::Together { group: CaseId(1), size: 4 };
    assert_eq!(arrivals(&[member; 4]).await, [103; 4]);
    assert_eq!(arrivals(&[member; 3]).await, [400; 3]);
}

#[tokio::test(start_paused = true)]
async fn a_request_that_goes_alone_meets_no_other() {
    assert_eq!(arrivals(&[Company::Any, Company::Alone, Company::Any, Company::Any]).await, [100, 110, 120, 120]);
}
