use std::io::pipe;
use std::process::{Command, Stdio};
use std::time::Duration;

use restest_fixtures::{Process, Reply, Scratch, Server, documents, wait_until};
use sqlx::{Connection, SqliteConnection};

use crate::{answering, assert_holds, scratch, sized, words};

const GENTLY: &str = "--budget 1h --set engine.mostRequestsPerMinute=6000";

fn under_way(scratch: &Scratch, api: &Server, options: &str) -> Process {
    let run = scratch.start_testing(&documents::of(&["GET /a"]), &api.url(), options);
    wait_until("a request", || api.count() > 0);
    run
}

fn stored_requests(scratch: &Scratch) -> i64 {
    let address = format!("sqlite://{}", scratch.path("restest-out/run.sqlite").display());
    tokio::runtime::Runtime::new().unwrap().block_on(async {
        let mut store = SqliteConnection::connect(&address).await.unwrap();
        sqlx::query_scalar("select count(*) from interaction").fetch_one(&mut store).await.unwrap()
    })
}

/// Whoever opens it for writing waits for a reader.
fn put_a_pipe_at(scratch: &Scratch, name: &str) {
    assert!(Command::new("mkfifo").arg(scratch.path(name)).status().unwrap().success());
}

#[test]
fn each_signal_gives_its_code_and_the_same_count_in_report_and_store() {
    for (signal, code) in [("TERM", 143), ("INT", 130), ("HUP", 129)] {
        let (scratch, api) = (scratch(), answering(500));
        let run = under_way(&scratch, &api, "--budget 1h --store");
        wait_until("full speed", || api.count() > 100);
        run.signal(signal);
        run.wait().exits(code);
        let report = scratch.report();
        assert_eq!((&report["cutShort"], &report["verdict"]), (&true.into(), &"stopped".into()));
        assert_eq!(scratch.files_in("restest-out"), ["learned.json", "report.html", "report.json", "run.sqlite"]);
        assert_eq!(report["totals"]["requests"], stored_requests(&scratch));
        assert_eq!(report["engine"]["requestsSent"], api.count());
    }
}

#[test]
fn before_testing_nothing_is_touched() {
    let (scratch, api) = (scratch(), Server::start(|_| Reply::never()));
    scratch.write("restest-out/report.json", "earlier");
    let run = scratch.spawn(&["run", &api.url(), "--set", "document.fetchTimeout=1h"]);
    wait_until("the document to be asked for", || api.count() > 0);
    run.signal("TERM");
    assert_holds(&run.wait().exits(143).stderr, "nothing was sent or written");
    assert_eq!((scratch.files_in("restest-out").len(), scratch.read("restest-out/report.json")), (1, "earlier".into()));
}

#[test]
fn queued_requests_are_dropped_and_an_answer_within_the_grace_is_kept() {
    let (scratch, api) = (scratch(), Server::start(|_| Reply::status(200).after(Duration::from_secs(3))));
    let options = "--set engine.maxConcurrency=1 --set schedule.openingLap=false --set schedule.interruptGrace=1m";
    let run = under_way(&scratch, &api, options);
    run.signal("TERM");
    run.wait().exits(143);
    assert_eq!((&scratch.report()["totals"]["requests"], api.count()), (&1.into(), 1));
}

#[test]
fn a_signal_shortens_the_drain() {
    let (scratch, api) = (scratch(), Server::start(|_| Reply::never()));
    let options = format!("--set engine.readTimeout=1h --set schedule.interruptGrace=0 {}", sized(1));
    let run = under_way(&scratch, &api, &options);
    run.signal("TERM");
    run.wait().exits(143);
    let report = scratch.report();
    assert_eq!((&report["engine"]["requestsSent"], &report["totals"]["requests"]), (&1.into(), &0.into()));
    assert_eq!(report["cutShort"], true);
}

#[test]
fn a_second_signal_ends_a_grace_that_is_for_ever() {
    let (scratch, api) = (scratch(), Server::start(|_| Reply::never()));
    let for_ever = |grace| format!(" --set schedule.{grace}=9223372036854775807ms");
    let graces = ["interruptGrace", "interruptWritingGrace", "interruptLookingGrace", "stragglerGrace"].map(for_ever);
    let run =
        under_way(&scratch, &api, &format!("--set engine.readTimeout=1h --budget 2562047788015h{}", graces.concat()));
    run.signal("HUP");
    run.signal("TERM");
    let finished = run.wait();
    assert!(matches!(finished.code, Some(129 | 143)) && finished.stderr.is_empty(), "{finished:?}");
    assert_eq!(scratch.report()["toolFailures"], serde_json::json!([]));
}

#[test]
fn a_stuck_writer_is_left_behind_and_its_file_named() {
    let (scratch, api) = (scratch(), answering(200));
    let graces = "--set schedule.interruptGrace=0 --set schedule.interruptWritingGrace=500ms --set schedule.interruptLookingGrace=1m";
    let run = under_way(&scratch, &api, &format!("{GENTLY} {graces}"));
    put_a_pipe_at(&scratch, "restest-out/report.json.partial");
    run.signal("TERM");
    assert_holds(&run.wait().exits(143).stderr, "report.json is missing");
}

#[test]
fn a_third_signal_exits_at_once() {
    let (scratch, api) = (scratch(), answering(200));
    let run = under_way(&scratch, &api, &format!("{GENTLY} --set schedule.interruptWritingGrace=1h"));
    put_a_pipe_at(&scratch, "restest-out/report.json.partial");
    ["INT", "TERM", "HUP"].into_iter().for_each(|signal| run.signal(signal));
    assert!(matches!(run.wait().code, Some(129 | 130 | 143)));
}

#[test]
fn a_signal_while_a_finished_run_is_written_changes_only_the_code() {
    let (scratch, api) = (scratch(), answering(500));
    let graces = "--set schedule.interruptGrace=0 --set schedule.interruptWritingGrace=200ms";
    let run = under_way(&scratch, &api, &format!("--budget 3s --set engine.mostRequestsPerMinute=600 {graces}"));
    put_a_pipe_at(&scratch, "restest-out/report.html.partial");
    wait_until("the first report", || scratch.path("restest-out/report.json").exists());
    run.signal("TERM");
    run.wait().exits(143);
    let report = scratch.report();
    assert_eq!((&report["cutShort"], &report["verdict"]), (&false.into(), &"errorsFound".into()));
}

#[test]
fn closed_streams_change_nothing() {
    let (scratch, api) = (scratch(), answering(500));
    scratch.write("api.json", documents::of(&["GET /a"]));
    let closed = || Stdio::from(pipe().unwrap().1);
    let test = format!("run api.json --url {} {}", api.url(), sized(5));
    for (line, code) in
        [(test.as_str(), 1), ("run --print-settings", 0), ("help", 0), ("completions zsh", 0), ("run", 2)]
    {
        let status = scratch.command(&words(line)).env("RUST_LOG", "debug").stdout(closed()).stderr(closed()).status();
        assert_eq!(status.unwrap().code(), Some(code), "{line}");
    }
    assert_eq!(scratch.report()["totals"]["requests"], 5);
}
