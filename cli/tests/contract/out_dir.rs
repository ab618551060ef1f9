use std::fs;

use restest_fixtures::{documents, wait_until};

use crate::{answering, assert_holds, scratch, sized};

#[test]
fn an_earlier_run_is_deleted_by_name_and_nothing_else_is() {
    let (scratch, api) = (scratch(), answering(200));
    for name in ["report.html", "report.json.partial", "run.sqlite", "run.sqlite-wal", "run.sqlite-shm", "notes.txt"] {
        scratch.write(&format!("out/{name}"), "earlier");
    }
    let options = format!("--out out --set report.html=false {}", sized(2));
    let stdout = scratch.test(&documents::of(&["GET /a"]), &api.url(), &options).exits(0).stdout;
    assert_eq!(scratch.files_in("out"), ["learned.json", "notes.txt", "report.json"]);
    for expected in ["Deleted", "run.sqlite-wal", "out/report.json", "--store"] {
        assert_holds(&stdout, expected);
    }
}

#[test]
fn the_directory_is_made_and_left_without_working_files() {
    let (scratch, api) = (scratch(), answering(200));
    scratch.test(&documents::of(&["GET /a"]), &api.url(), &format!("--out a/b --store {}", sized(2))).exits(0);
    assert_eq!(scratch.files_in("a/b"), ["learned.json", "report.html", "report.json", "run.sqlite"]);
}

#[test]
fn an_unwritable_directory_is_3_before_any_request() {
    let (scratch, api) = (scratch(), answering(200));
    scratch.write("file", "").write("odd/report.json", "earlier").write("odd/run.sqlite/inside", "");
    for out in ["file", "file/below", "odd"] {
        let finished = scratch.test(documents::PETS, &api.url(), &format!("--out {out}")).exits(3);
        assert_holds(&finished.stderr, &format!("output directory {out} cannot be written"));
        assert_eq!((finished.output().lines().count(), api.count()), (1, 0));
    }
    assert_eq!(scratch.read("odd/report.json"), "earlier");
}

#[test]
fn a_second_live_run_is_refused_and_a_killed_one_leaves_no_lock() {
    let (scratch, api, document) = (scratch(), answering(200), documents::of(&["GET /a"]));
    let first = scratch.start_testing(&document, &api.url(), "--store --set engine.mostRequestsPerMinute=600");
    wait_until("the store", || scratch.path("restest-out/run.sqlite").exists());
    assert_holds(&scratch.test(&document, &api.url(), "").exits(3).stderr, "another run is using it");
    assert!(scratch.path("restest-out/run.sqlite").exists());
    first.signal("KILL");
    first.wait();
    scratch.test(&document, &api.url(), &sized(1)).exits(0);
}

#[test]
fn a_report_that_cannot_be_written_is_4() {
    let (scratch, api) = (scratch(), answering(200));
    let options = "--budget 3s --set engine.mostRequestsPerMinute=600";
    let run = scratch.start_testing(&documents::of(&["GET /a"]), &api.url(), options);
    wait_until("a request", || api.count() > 0);
    fs::create_dir_all(scratch.path("restest-out/report.html/in-the-way")).unwrap();
    assert_holds(&run.wait().exits(4).output(), "report.html");
    assert_eq!(scratch.report()["verdict"], "noErrorsFound");
}

#[test]
fn the_earlier_report_can_be_the_baseline() {
    let (scratch, api, document) = (scratch(), answering(500), documents::of(&["GET /a"]));
    scratch.test(&document, &api.url(), &sized(5)).exits(1);
    scratch.test(&document, &api.url(), &(sized(5) + " --baseline restest-out/report.json")).exits(0);
    scratch.test(&document, &api.url(), "--baseline absent.json").exits(2);
}
