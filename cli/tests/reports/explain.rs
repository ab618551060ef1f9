//! `restest explain`.

use super::*;

#[test]
fn a_problem_is_told_step_by_step_with_the_source_of_its_values() {
    let (scratch, api) = (scratch(), pets_that_stay("cannot delete"));
    scratch.test(documents::PETS, &api.url(), &format!("{SMALL} --set schedule.requestsBeforeStopping=300")).exits(1);
    let id = text(&scratch.report()["problems"][0]["id"]).to_owned();
    assert!(scratch.run(&["explain", "restest-out"]).exits(0).stdout.contains(&id));
    let told = scratch.run(&["explain", "restest-out", &id[..6]]).exits(0).stdout;
    for part in ["Step 1 of ", "createPet", "in the reply to step ", "curl ", "cannot delete"] {
        assert!(told.contains(part), "{part} is not in {told}");
    }
}

#[test]
fn its_script_takes_new_identifiers_and_so_shows_the_problem_again() {
    let (scratch, api) = (scratch(), pets_that_stay("cannot delete"));
    let more = format!("{SMALL} --set schedule.requestsBeforeStopping=300 --auth header:X-Key=sesame-1234");
    scratch.test(documents::PETS, &api.url(), &more).exits(1);
    let told = scratch.run(&["explain", "restest-out", text(&scratch.report()["problems"][0]["id"])]).exits(0).stdout;
    let script = told.split_once("curl and jq)\n").unwrap().1.split("\n\n").next().unwrap();
    for _ in 0..2 {
        let output = std::process::Command::new("sh").args(["-c", script]).env("KEY", "other-key").output().unwrap();
        assert!(output.stdout.ends_with(b"cannot delete"), "{script}\n{output:?}");
        assert_eq!(api.received().last().unwrap().header("x-key"), Some("other-key"));
    }
}

#[test]
fn the_dictionary_that_it_offers_works_once_filled_in() {
    let api = Server::start(|it| {
        if it.path == "/orders/918273645" { Reply::status(200) } else { Reply::text(404, "no such order") }
    });
    let (scratch, document) = (scratch(), documents::of(&["GET /orders/{id}"]));
    scratch.test(&document, &api.url(), SMALL).exits(3);
    let told = scratch.run(&["explain", "restest-out", "get /orders/{id}"]).exits(0).stdout;
    assert!(told.contains("404: no such order"), "{told}");

    let offered = &told[told.find("version: 1").unwrap()..told.rfind('[').unwrap()];
    scratch.write("mine.yaml", format!("{offered}[918273645]\n"));
    scratch.test(&document, &api.url(), &format!("{SMALL} --dictionary mine.yaml")).exits(0);
    assert_eq!(scratch.report()["totals"]["operationsAnswering2xx"], 1);
}

#[test]
fn an_unknown_subject_gives_2_with_the_nearest_and_no_report_gives_3() {
    let scratch = scratch();
    scratch.run(&["explain", "restest-out"]).exits(3);
    scratch.test(&document(), &failing(&[]).url(), SMALL).exits(0);
    assert!(scratch.run(&["explain", "restest-out", "GET /bb"]).exits(2).stderr.contains("`GET /b`"));
    scratch.write("restest-out/report.json", "{}");
    assert!(scratch.run(&["explain", "restest-out"]).exits(3).stderr.contains("not a report"));
}
