//! The pool: what it counts, how it paces, and what it survives.

use std::io::Read;
use std::sync::Mutex;
use std::time::Duration;

use restest_fixtures::{Process, RawServer, Reply, Server, documents, wait_until};
use restest_simulation::Simulation;

use crate::{requests, scratch};

#[test]
fn the_requests_sent_are_those_that_the_server_counts() {
    let (api, scratch) = (Server::start(documents::pets()), scratch());
    let run = scratch.start_testing(documents::PETS, &api.url(), "--set schedule.interruptGrace=30s");
    wait_until("some requests", || api.count() > 200);
    run.signal("TERM");
    run.wait().exits(143);
    let report = scratch.report();
    assert_eq!(
        (&report["engine"]["requestsSent"], &report["totals"]["requests"]),
        (&api.count().into(), &api.count().into())
    );
}

#[test]
fn hanging_operations_do_not_hold_up_the_others_and_are_given_up() {
    let api =
        Server::start(|request| if request.path.starts_with("/hang") { Reply::never() } else { Reply::status(200) });
    let (scratch, document) = (scratch(), documents::of(&["GET /a", "GET /b", "GET /hang1", "GET /hang2"]));
    let run =
        scratch.start_testing(&document, &api.url(), "--set engine.readTimeout=1h --set schedule.interruptGrace=200ms");
    wait_until("the others to be tested", || api.count() > 1000);
    run.signal("TERM");
    run.wait().exits(143);
    let hanging = api.received().iter().filter(|request| request.path.starts_with("/hang")).count() as u64;
    let report = scratch.report();
    assert_eq!(hanging, 2);
    assert!(
        report["engine"]["requestsSent"].as_u64().unwrap() >= report["totals"]["requests"].as_u64().unwrap() + hanging
    );
}

#[test]
fn a_request_that_holds_up_the_whole_api_is_closed_without_a_fault() {
    let lock = Mutex::new(());
    let api = RawServer::start(move |connection| {
        if connection.target() == "/profile" {
            // Others overtake it before it takes the lock, which it holds until the client leaves.
            std::thread::sleep(Duration::from_millis(500));
            let _held = lock.lock();
            return connection.stream.read_to_end(&mut Vec::new()).map(drop);
        }
        drop(lock.lock());
        connection.send("HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-length: 0\r\n\r\n")
    });
    let (scratch, document) = (scratch(), documents::of(&["GET /profile", "GET /a", "GET /b", "GET /c"]));
    let options =
        "--store --set engine.readTimeout=1h --set engine.mostRequestsPerMinute=3000 --set schedule.openingLap=false";
    scratch.test(&document, &api.url(), &format!("{options} {}", requests(100))).exits(0);
    assert!(scratch.read("restest-out/run.sqlite").contains("waiting behind it"));
}

#[test]
fn the_rate_limit_is_never_exceeded() {
    let simulation = Simulation::new(1);
    let api = simulation.serve(|_| Reply::status(200));
    let options = format!("{} --set engine.mostRequestsPerMinute=1200", requests(20));
    simulation.test(&documents::of(&["GET /a", "GET /b"]), &api.url(), &options).exits(0);
    let arrivals: Vec<_> = api.received().iter().map(|request| request.at.as_millis()).collect();
    // The way there takes 1 to 4 ms.
    assert!(arrivals.windows(2).all(|pair| (47..=53).contains(&(pair[1] - pair[0]))), "{arrivals:?}");
    assert_eq!(api.count(), 20);
}

#[test]
fn only_the_proxy_of_the_settings_is_used() {
    let [api, proxy] = [(); 2].map(|()| Server::start(|_| Reply::status(200)));
    let (scratch, document) = (scratch(), documents::of(&["GET /a"]));
    let mut command = scratch.write("api.yaml", &document).command(&["run", "api.yaml", "--url", &api.url()]);
    Process::spawn(command.args(requests(3).split(' ')).env("HTTP_PROXY", proxy.url())).wait().exits(0);
    assert_eq!((api.count(), proxy.count()), (3, 0));

    let options = format!("{} --set engine.proxy=http://ann:MARKER@127.0.0.1:{}", requests(3), proxy.port());
    let finished = scratch.test(&document, &api.url(), &options).exits(0);
    assert_eq!((api.count(), proxy.count()), (3, 3));
    assert_eq!(proxy.received()[0].header("proxy-authorization"), Some("Basic YW5uOk1BUktFUg=="));
    crate::assert_nowhere("MARKER", &scratch, &finished);
}

#[test]
fn hostile_replies_neither_stop_the_run_nor_count_as_timeouts() {
    let api = RawServer::start(|connection| {
        let head = "HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-type:";
        match connection.target() {
            "/stream" => {
                connection.send(format!("{head} text/event-stream\r\n\r\ndata: 1\n\n"))?;
                connection.stream.read_to_end(&mut Vec::new()).map(drop)
            }
            "/deep" => connection.send(format!("{head} application/json\r\n\r\n{}", "[".repeat(200_000))),
            "/short" => connection.send(format!("{head} application/json\r\ncontent-length: 99\r\n\r\n{{")),
            "/garbage" => connection.send(b"\0\xff\x1b[2J"),
            _ => connection.send(format!("{head} application/json\r\n\r\n{{}}")),
        }
    });
    let (scratch, document) =
        (scratch(), documents::of(&["GET /stream", "GET /deep", "GET /short", "GET /garbage", "GET /fine"]));
    let finished = scratch.test(&document, &api.url(), &requests(60));
    assert!(matches!(finished.code, Some(0 | 1)), "{}", finished.output());
    let report = scratch.report();
    assert_eq!((&report["totals"]["requests"], api.count()), (&60.into(), 60));
    assert!(report["faultsByCategory"].as_array().unwrap().iter().all(|kind| kind["code"] != 312));
}
