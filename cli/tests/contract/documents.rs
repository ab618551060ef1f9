use std::fs::File;

use restest_fixtures::{Process, Reply, Server, documents};

use crate::{answering, assert_holds, scratch, sized, words};

#[test]
fn a_dash_reads_standard_input() {
    let (scratch, api) = (scratch(), answering(200));
    let input = File::open(scratch.write("api.json", documents::of(&["GET /a"])).path("api.json")).unwrap();
    let line = format!("run - --url {} {}", api.url(), sized(2));
    Process::spawn(scratch.command(&words(&line)).stdin(input)).wait().exits(0);
    assert_eq!(api.count(), 2);
}

#[test]
fn a_document_that_cannot_be_used_is_one_sentence_and_leaves_earlier_files_alone() {
    let (scratch, api) = (scratch(), answering(404));
    scratch
        .write("restest-out/report.json", "earlier")
        .write("list.yaml", "- milk")
        .write("empty.json", documents::of(&[]));
    let cases = [
        ("absent.yaml".to_owned(), "absent.yaml cannot be read"),
        ("api.invalid/openapi?key=abcd".to_owned(), "the document is no file, and no address"),
        ("htp://me:abcd@api.invalid".to_owned(), "the document is no file, and no address"),
        ("list.yaml".to_owned(), "no API document"),
        ("empty.json".to_owned(), "no operation"),
        ("list.yaml --set document.mostBytesRead=3".to_owned(), "too long"),
        (format!("{}/api.yaml", api.url()), "404"),
        (format!("{}/api.yaml", Server::vacant_url()), "refused"),
    ];
    for (spec, expected) in cases {
        let finished = scratch.run(&words(&format!("run {spec} --url {}", api.url()))).exits(3);
        assert_holds(&finished.stderr, expected);
        assert_eq!(finished.output().lines().count(), 1, "{}", finished.output());
        assert_eq!(scratch.read("restest-out/report.json"), "earlier");
    }
}

#[test]
fn a_document_and_an_api_that_are_starting_can_be_waited_for() {
    let starting = || {
        Server::start(|request| match (request.number, request.path.as_str()) {
            (1 | 4, _) => Reply::hang_up(),
            (2 | 5, _) => Reply::status(503),
            (_, "/api.json") => Reply::text(200, &documents::of(&["GET /a"])),
            (_, "/a") => Reply::status(200),
            _ => Reply::status(404),
        })
    };
    let (scratch, impatient, patient) = (scratch(), starting(), starting());
    scratch.run(&words(&format!("run {}/api.json", impatient.url()))).exits(3);
    assert_eq!(impatient.count(), 1);
    scratch
        .run(&words(&format!("run {}/api.json --set schedule.waitForStart=true {}", patient.url(), sized(5))))
        .exits(0);
    assert_eq!(scratch.report()["replies"]["byClass"]["2xx"], 5);
}

#[test]
fn the_wait_for_a_start_ends_with_the_budget() {
    let scratch = scratch();
    for api in [answering(503), Server::start(|_| Reply::never())] {
        let options = "--budget 1s --set schedule.waitForStart=true --set document.fetchTimeout=1h";
        assert_holds(&scratch.test(documents::PETS, &api.url(), options).exits(3).stderr, "did not start");
        assert_eq!(scratch.files_in("."), ["api.yaml"]);
    }
}

#[test]
fn the_wait_for_a_start_follows_no_redirect() {
    let other = answering(503);
    let elsewhere = other.url();
    let api = Server::start(move |_| Reply::status(302).header("location", &elsewhere));
    scratch().test(&documents::of(&["GET /a"]), &api.url(), &(sized(1) + " --set schedule.waitForStart=true")).exits(3);
    assert_eq!((api.count(), other.count()), (2, 0));
}
