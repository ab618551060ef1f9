//! `--baseline` and `restest accept`.

use super::*;

fn accept(scratch: &Scratch, more: &[&str]) -> String {
    scratch.run(&[&["accept", "restest-out", "--baseline", "known.json"], more].concat()).exits(0).stdout
}

fn against_the_baseline(scratch: &Scratch, paths: &'static [&str]) -> restest_fixtures::Finished {
    scratch.test(&document(), &failing(paths).url(), &format!("{SMALL} --baseline known.json"))
}

#[test]
fn known_problems_pass_new_ones_fail_and_absent_ones_are_named_and_kept() {
    let scratch = scratch();
    scratch.test(&document(), &failing(&["/b"]).url(), SMALL).exits(1);
    accept(&scratch, &["--reason", "until the next release"]);
    let known = scratch.json("known.json")["problems"][0].clone();

    assert!(against_the_baseline(&scratch, &["/b"]).exits(0).stdout.contains("1 known problem"));
    assert_eq!(scratch.report()["problems"][0]["known"], true);
    schema::assert_valid(&scratch.report());

    assert!(against_the_baseline(&scratch, &["/a"]).exits(1).stdout.contains(text(&known["id"])));
    assert_eq!(scratch.report()["baseline"]["notSeenAgain"][0], known);

    assert!(accept(&scratch, &[]).contains(text(&known["id"])));
    let entries = scratch.json("known.json")["problems"].clone();
    assert_eq!((text(&entries[0]["operation"]), &entries[1]), ("GET /a", &known));
    against_the_baseline(&scratch, &["/a", "/b"]).exits(0);
}

#[test]
fn only_the_named_problems_are_accepted() {
    let scratch = scratch();
    scratch.test(&document(), &failing(&["/a", "/b"]).url(), SMALL).exits(1);
    scratch.run(&["accept", "restest-out", "nothing", "--baseline", "known.json"]).exits(2);
    assert!(!scratch.path("known.json").exists());
    accept(&scratch, &[text(&scratch.report()["problems"][1]["id"])]);
    against_the_baseline(&scratch, &["/b"]).exits(0);
    against_the_baseline(&scratch, &["/a"]).exits(1);
}

#[test]
fn the_report_that_is_about_to_be_replaced_serves_and_accept_leaves_it_alone() {
    let (scratch, api) = (scratch(), failing(&["/a"]));
    scratch.test(&document(), &api.url(), SMALL).exits(1);
    scratch.test(&document(), &api.url(), &format!("{SMALL} --baseline restest-out/report.json")).exits(0);
    scratch.run(&["accept", "restest-out", "--baseline", "restest-out/report.json"]).exits(2);
    assert_eq!(scratch.report()["verdict"], "noErrorsFound");
}

#[test]
fn a_baseline_saved_on_windows_reads_the_same() {
    let scratch = scratch();
    scratch.test(&document(), &failing(&["/a"]).url(), SMALL).exits(1);
    accept(&scratch, &[]);
    let id = text(&scratch.report()["problems"][0]["id"]).to_owned();
    let edited = scratch.read("known.json").replace('\n', "\r\n").replace(&id, &id.to_uppercase());
    scratch.write("known.json", format!("\u{feff}{edited}"));
    against_the_baseline(&scratch, &["/a"]).exits(0);
}

#[test]
fn a_baseline_that_cannot_be_used_is_refused_before_any_request_and_never_overwritten() {
    let (scratch, api) = (scratch(), failing(&["/a"]));
    scratch.test(&document(), &api.url(), SMALL).exits(1);
    let sent = api.count();
    for (content, cause) in [
        ("<<<<<<< ours", "must be JSON"),
        (r#"{"version": 1, "problems": [{"id": "12"}]}"#, "not a problem's id"),
        (r#"{"version": 1, "problem": []}"#, "unknown field"),
        (r#"{"version": 2, "problems": []}"#, "version 2"),
    ] {
        scratch.write("known.json", content);
        let complaint = scratch.test(&document(), &api.url(), "--baseline known.json").exits(2).stderr;
        assert!(complaint.contains("known.json") && complaint.contains(cause), "{complaint}");
        scratch.run(&["accept", "restest-out", "--baseline", "known.json"]).exits(2);
        assert_eq!(scratch.read("known.json"), content);
    }
    assert_eq!(api.count(), sent);
}
