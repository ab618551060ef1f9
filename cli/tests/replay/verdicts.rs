use restest_fixtures::{Finished, Reply, Scratch, Server};

use crate::notes::{self, KEY};

struct Replays {
    scratch: Scratch,
    id: String,
}

impl Replays {
    fn of_a_run() -> Self {
        let (scratch, problem) = notes::tested(&notes::server(5_000, 500), "");
        Self { scratch, id: problem["id"].as_str().unwrap().to_owned() }
    }

    fn against(&self, url: &str, more: &[&str]) -> Finished {
        self.scratch.run(&[&["replay", "restest-out", &self.id, "--url", url], more].concat())
    }

    fn assert(&self, api: &Server, more: &[&str], code: i32, verdict: &str) {
        let replay = self.against(&api.url(), &[&["--auth", KEY], more].concat()).exits(code);
        let line = replay.stdout.lines().find(|line| line.contains(&self.id));
        assert!(line.is_some_and(|line| line.starts_with(verdict)), "{}", replay.stdout);
        assert!(!replay.output().contains("secret-key-1"));
    }
}

#[test]
fn a_problem_replays_on_an_empty_server_with_new_ids_and_names() {
    let replays = Replays::of_a_run();
    let before = (replays.scratch.files_in("restest-out"), replays.scratch.read("restest-out/report.json"));
    let api = notes::server(70_000, 500);
    replays.assert(&api, &[], 1, "still there");
    replays.assert(&api, &[], 1, "still there");
    let paths: Vec<_> = api.received().into_iter().map(|request| request.path).collect();
    assert_eq!(paths, ["/folders", "/folders/70000/notes", "/folders", "/folders/70001/notes"]);
    assert_eq!((replays.scratch.files_in("restest-out"), replays.scratch.read("restest-out/report.json")), before);

    replays.assert(&notes::server(1, 200), &[], 0, "fixed");
    replays.assert(&notes::server(1, 422), &[], 0, "fixed");
}

#[test]
fn a_request_that_never_got_to_the_fault_proves_no_fix() {
    let replays = Replays::of_a_run();
    for status in [401, 404, 429, 503] {
        replays.assert(&Server::start(move |_| Reply::status(status)), &[], 3, "could not tell");
    }
    replays.assert(&notes::server(1, 503), &[], 3, "could not tell");
    replays.assert(&notes::server(1, 200), &["--set", "checks.internalServerError=false"], 3, "could not tell");
    replays.against(&Server::vacant_url(), &[]).exits(3);
    replays.against(&notes::server(1, 200).url(), &[]).exits(3);
}

#[test]
fn the_runs_own_plan_applies_though_it_names_other_operations() {
    let replays = Replays::of_a_run();
    let api = notes::server(1, 500);
    replays.assert(&api, &["--except", "addNote"], 3, "could not tell");
    replays.scratch.write("status.yaml", "version: 2\noperations: {tags: [status]}");
    replays.assert(&api, &["--campaign", "status.yaml"], 3, "could not tell");
    assert_eq!(api.count(), 0);
    replays.assert(&api, &["--except", "health"], 1, "still there");
}

#[test]
fn reports_go_only_into_another_directory_and_mistakes_send_nothing() {
    let replays = Replays::of_a_run();
    let api = notes::server(1, 500);
    replays.against(&api.url(), &["--out", "restest-out"]).exits(2);
    assert!(!replays.against(&api.url(), &["hunter2"]).exits(2).output().contains("hunter2"));
    replays.scratch.run(&["replay", "nowhere"]).exits(3);
    assert_eq!(api.count(), 0);
    replays.assert(&api, &["--out", "again"], 1, "still there");
    assert_eq!(replays.scratch.json("again/report.json")["problems"][0]["id"], *replays.id);
}
