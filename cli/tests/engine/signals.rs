use std::fs;
use std::process::Command;
use std::thread::sleep;
use std::time::Duration;

use restest_fixtures::{Process, Server, documents, wait_until};

use crate::{BINARY, can_run, rows, scratch, total};

#[test]
fn a_signal_at_any_moment_gives_its_code_and_whole_files() {
    let signals = [("INT", 130), ("TERM", 143), ("HUP", 129)].into_iter().cycle();
    for (millis, (signal, code)) in [0, 1, 7, 40, 160, 310].into_iter().zip(signals) {
        let (api, scratch) = (Server::start(documents::pets()), scratch());
        let run =
            scratch.start_testing(documents::PETS, &api.url(), "--store --set schedule.interruptWritingGrace=60s");
        wait_until("the first request", || api.count() > 0);
        sleep(Duration::from_millis(millis));
        run.signal(signal);
        run.wait().exits(code);
        assert_eq!(scratch.files_in("restest-out"), ["learned.json", "report.html", "report.json", "run.sqlite"]);
        let report = scratch.report();
        assert!(report["cutShort"] == true && report["verdict"] == "stopped");
        assert_eq!(total(&report), rows(&scratch));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn under_nohup_it_outlives_a_hangup() {
    let (api, scratch) = (Server::start(documents::pets()), scratch());
    scratch.write("api.yaml", documents::PETS);
    let mut command = Command::new("nohup");
    let run =
        Process::spawn(command.current_dir(scratch.path("")).args([BINARY, "run", "api.yaml", "--url", &api.url()]));
    wait_until("the first request", || api.count() > 0);
    run.signal("HUP");
    let sent = api.count();
    wait_until("more requests", || api.count() > sent + 200);
    run.signal("TERM");
    run.wait().exits(143);
}

/// The kernel drops a signal that PID 1 has no handler for.
#[test]
fn it_stops_as_pid_1() {
    let own_pids = ["--map-root-user", "--pid", "--fork", "--kill-child"];
    if !can_run("unshare", &[&own_pids[..], &["true"]].concat()) {
        return;
    }
    let (api, scratch) = (Server::start(documents::pets()), scratch());
    scratch.write("api.yaml", documents::PETS);
    let mut command = Command::new("unshare");
    command.current_dir(scratch.path("")).args(own_pids).args([BINARY, "run", "api.yaml", "--url", &api.url()]);
    let parent = Process::spawn(&mut command);
    wait_until("requests", || api.count() > 20);
    let child = fs::read_to_string(format!("/proc/{0}/task/{0}/children", parent.id())).unwrap();
    let status = fs::read_to_string(format!("/proc/{}/status", child.trim())).unwrap();
    assert!(status.lines().any(|line| line.starts_with("NSpid:") && line.ends_with("\t1")), "{status}");
    assert!(Command::new("sh").args(["-c", r#"kill -s TERM "$0""#, child.trim()]).status().unwrap().success());
    parent.wait().exits(143);
    assert_eq!(scratch.report()["cutShort"], true);
}
