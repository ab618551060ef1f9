use std::process::Command;
use std::thread::{sleep, yield_now};
use std::time::{Duration, Instant};

use restest_fixtures::{Process, Reply, Server, documents, wait_until};
use serde_json::{Value, json};
use sqlx::{ConnectOptions, Connection};

use crate::{BINARY, STORE, can_run, query, requests, rows, runtime, scratch, total};

#[test]
fn it_holds_every_exchange_as_the_report_writes_it() {
    let api = Server::start(|request| {
        Reply::json(500, &json!({"error": "é\0\""})).header("x-method", request.method.as_str())
    });
    let scratch = scratch();
    scratch.test(documents::PETS, &api.url(), &format!("{} --store", requests(600))).exits(1);
    assert_eq!(scratch.files_in("restest-out"), ["learned.json", "report.html", "report.json", "run.sqlite"]);
    let documents = query(&scratch, "SELECT document FROM interaction ORDER BY sent_at_nanos").unwrap();
    let documents: Vec<Value> = documents.iter().map(|text| serde_json::from_str(text).unwrap()).collect();
    assert_eq!(documents.len(), 600);
    assert!(documents.contains(&scratch.report()["findings"][0]["interaction"]));
    let ids =
        query(&scratch, "SELECT json_array(id, test_case) FROM interaction ORDER BY sent_at_nanos LIMIT 1").unwrap();
    assert_eq!((&*ids[0], &documents[0]["id"]), (r#"["1","1"]"#, &"1".into()));
    assert_eq!(documents[0]["outcome"]["protocol"], "http/1.1");
    assert_eq!(query(&scratch, "SELECT user_version || '' FROM pragma_user_version").unwrap(), ["1"]);
    assert_eq!(query(&scratch, "SELECT (count(*) < 300) || '' FROM shared").unwrap(), ["1"]);
}

#[test]
fn the_stock_client_reads_the_view() {
    if !can_run("sqlite3", &["-version"]) {
        return;
    }
    let (api, scratch) = (Server::start(documents::pets()), scratch());
    scratch.test(documents::PETS, &api.url(), &format!("{} --store", requests(5))).exits(0);
    let sql = "SELECT id, test_case, operation, method, url, status_code, outcome, \
        strftime('%s', sent_at) - sent_at_nanos / 1000000000 BETWEEN 0 AND 1, elapsed_nanos > 0, \
        json_array_length(document, '$.outcome.headers') > 0 FROM interaction WHERE id = 2";
    let answer = Process::spawn(Command::new("sqlite3").arg(scratch.path(STORE)).arg(sql)).wait().exits(0);
    assert_eq!(answer.stdout, format!("2|2|createPet|POST|{}/pets|201|answered|1|1|1\n", api.url()));
}

#[test]
fn a_slow_store_pauses_sending_and_loses_nothing() {
    let (api, scratch) = (Server::start(|_| Reply::status(200)), scratch());
    let arguments = "--store --budget 1h --set schedule.announcementsAllowedToPileUp=10";
    let run = scratch.start_testing(&documents::of(&["GET /a"]), &api.url(), arguments);
    wait_until("rows", || api.count() > 0 && rows(&scratch) > 0);
    let paused_at = runtime().block_on(async {
        let options = sqlx::sqlite::SqliteConnectOptions::new().filename(scratch.path(STORE));
        let mut other = options.busy_timeout(Duration::from_secs(60)).connect().await.unwrap();
        sqlx::raw_sql("BEGIN IMMEDIATE").execute(&mut other).await.unwrap();
        let locked_at = api.count();
        wait_until("the pause", || {
            let before = api.count();
            sleep(Duration::from_millis(500));
            api.count() == before
        });
        // One batch of 1,024 rows is being written, and the next is full.
        assert!(api.count() - locked_at < 2 * 1024 + 100);
        other.close().await.unwrap();
        api.count()
    });
    wait_until("more requests", || api.count() > paused_at + 1100);
    run.signal("TERM");
    run.wait().exits(143);
    assert_eq!((rows(&scratch), total(&scratch.report())), (api.count(), api.count()));
}

#[test]
fn a_hard_kill_leaves_a_store_and_a_checkpoint_that_open() {
    let (api, scratch) = (Server::start(documents::pets()), scratch());
    let run = scratch.start_testing(documents::PETS, &api.url(), "--store --set report.checkpointEvery=100ms");
    wait_until("a checkpoint", || scratch.path("restest-out/checkpoint.json").exists() && rows(&scratch) > 0);
    let committed = rows(&scratch);
    run.signal("KILL");
    assert_eq!(run.wait().code, None);
    scratch.run(&["recheck", STORE, "--out", "again"]).exits(3);
    assert!(total(&scratch.json("again/report.json")) >= committed);
    assert_eq!(query(&scratch, "PRAGMA integrity_check").unwrap(), ["ok"]);
    assert_eq!(scratch.json("restest-out/checkpoint.json")["cutShort"], true);
}

#[test]
fn a_store_opens_however_early_the_kill_comes() {
    let (api, scratch) = (Server::start(|_| Reply::never()), scratch());
    let run = scratch.start_testing(documents::PETS, &api.url(), "--store");
    let patience = Instant::now() + Duration::from_secs(90);
    while !scratch.path(STORE).exists() && Instant::now() < patience {
        yield_now();
    }
    drop(run);
    assert_eq!(scratch.run(&["recheck", STORE, "--out", "again"]).exits(3).stderr, "");
    assert_eq!(scratch.json("again/report.json")["verdict"], "stopped");
}

#[test]
fn a_full_disk_gives_4_and_the_report_is_still_written() {
    let private_mounts = ["--map-root-user", "--mount"];
    if !can_run("unshare", &[&private_mounts[..], &["true"]].concat()) {
        return;
    }
    let (api, scratch) = (Server::start(|_| Reply::text(200, &"x".repeat(20_000))), scratch());
    scratch.write("api.yaml", documents::of(&["GET /a"]));
    let script =
        r#"mkdir small && mount -t tmpfs -o size=6m tmpfs small && "$@"; code=$?; cp small/report.json .; exit $code"#;
    let mut command = Command::new("unshare");
    command.current_dir(scratch.path("")).args(private_mounts).args(["sh", "-c", script, "sh", BINARY]);
    command.args(["run", "api.yaml", "--url", &api.url(), "--store", "--out", "small"]).args(requests(600).split(' '));
    let output = Process::spawn(&mut command).wait().exits(4).output();
    assert_eq!(output.matches("disk is full").count(), 1, "{output}");
    let report = scratch.json("report.json");
    assert_eq!((total(&report), report["toolFailures"].as_array().unwrap().len()), (600, 1));
}
