//! `restest merge`.

use super::*;

fn run_shard(scratch: &Scratch, api: &Server, index: u32) {
    scratch.test(&document(), &api.url(), &format!("{SMALL} --shard {index}/3 --out runs/{index}"));
}

#[test]
fn shards_add_up_to_what_the_server_saw_in_every_format() {
    let (scratch, api) = (scratch(), failing(&["/a", "/c"]));
    (0..3).for_each(|index| run_shard(&scratch, &api, index));
    scratch.run(&["merge", "runs/0", "runs/1", "runs/2", "runs/0", "--out", "all"]).exits(1);

    let report = scratch.json("all/report.json");
    schema::assert_valid(&report);
    assert_eq!(report["totals"]["requests"], api.count());
    assert_eq!((items(&report["problems"]).len(), &report["cutShort"]), (2, &Value::Bool(false)));
    assert_eq!(report["totals"]["operationsInScope"], 3);
    assert_eq!(scratch.files_in("all").len(), 9);
    scratch.run(&["replay", "all"]).exits(1);
}

#[test]
fn a_directory_of_attempts_is_read_whole_again_and_again() {
    let (scratch, api) = (scratch(), failing(&[]));
    let merge = |more: &[&str]| scratch.run(&[&["merge", "runs", "--out", "runs/all"], more].concat());
    (0..2).for_each(|index| run_shard(&scratch, &api, index));
    scratch.write("runs/killed-at-once/run.log", "");
    assert!(merge(&[]).exits(3).stdout.contains("Shard 2/3 is missing"));
    assert_eq!(scratch.json("runs/all/report.json")["cutShort"], true);

    run_shard(&scratch, &api, 2);
    merge(&["--set", "report.har=false"]).exits(0);
    assert_eq!(scratch.json("runs/all/report.json")["totals"]["requests"], api.count());
    assert!(!scratch.path("runs/all/report.har").exists());
}

#[test]
fn the_merge_applies_its_own_gate_and_names_a_run_that_left_nothing() {
    let (scratch, api) = (scratch(), Server::start(|it| Reply::status(if it.path == "/a" { 200 } else { 404 })));
    scratch.test(&document(), &api.url(), SMALL).exits(0);
    scratch.run(&["merge", "restest-out", "--out", "all", "--set", "checks.leastShareReached=0.5"]).exits(3);
    assert_eq!(scratch.json("all/report.json")["verdict"], "tooLittleReached");
    assert!(scratch.run(&["merge", "restest-out", "gone", "--out", "all"]).exits(3).stdout.contains("gone holds no"));
}

#[test]
fn other_apis_and_an_out_that_holds_an_input_are_refused_and_nothing_is_touched() {
    let (scratch, api) = (scratch(), failing(&[]));
    scratch.test(&document(), &api.url(), &format!("{SMALL} --out runs/one")).exits(0);
    scratch.test(&documents::of(&["GET /z"]), &api.url(), &format!("{SMALL} --out other")).exits(0);
    let before = scratch.read("runs/one/report.json");
    assert!(scratch.run(&["merge", "runs/one", "other", "--out", "all"]).exits(2).stderr.contains("different APIs"));
    scratch.run(&["merge", "runs/one", "--out", "runs/one"]).exits(2);
    scratch.run(&["merge", "runs", "--out", "runs/one"]).exits(2);
    scratch.run(&["merge", "nowhere", "--out", "all"]).exits(3);
    assert!(!scratch.path("all").exists());
    assert_eq!(scratch.read("runs/one/report.json"), before);
}
