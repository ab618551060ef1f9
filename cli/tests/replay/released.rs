//! Files that release 0.1.0 wrote about the demo API. They must open whole for ever, so never write them anew.

use restest_fixtures::demo::{self, Mode};
use restest_fixtures::{Finished, Scratch};
use serde_json::Value;

const FILES: [(&str, &[u8]); 4] = [
    ("finished/report.json", include_bytes!("released/report.json")),
    ("finished/run.sqlite", include_bytes!("released/run.sqlite")),
    ("killed/checkpoint.json", include_bytes!("released/checkpoint.json")),
    ("baseline.json", include_bytes!("released/baseline.json")),
];
const RUNS: [(&str, &str); 2] = [("finished", FILES[0].0), ("killed", FILES[2].0)];

fn scratch() -> Scratch {
    let scratch = Scratch::new(env!("CARGO_BIN_EXE_restest"));
    for (name, content) in FILES {
        scratch.write(name, content);
    }
    scratch
}

fn run(scratch: &Scratch, line: &str) -> Finished {
    scratch.run(&line.split(' ').collect::<Vec<_>>())
}

/// With `byClass` as it is written now.
fn without_empty_classes(mut report: Value) -> Value {
    let trim =
        |holder: &mut Value| holder["replies"]["byClass"].as_object_mut().unwrap().retain(|_, count| *count != 0);
    report["operations"].as_array_mut().unwrap().iter_mut().for_each(trim);
    trim(&mut report);
    report
}

fn column(file: &Value, key: &str) -> Vec<Value> {
    file["problems"].as_array().unwrap().iter().map(|problem| problem[key].clone()).collect()
}

#[test]
fn their_problems_are_explained_and_replayed() {
    let scratch = scratch();
    for (dir, file) in RUNS {
        let ids = column(&scratch.json(file), "id");
        for id in ids.iter().map(|id| id.as_str().unwrap()) {
            assert!(run(&scratch, &format!("explain {dir} {id}")).exits(0).stdout.contains("Step 1 of"));
        }
        let api = demo::start(Mode::Planted, 0).unwrap();
        let said = run(&scratch, &format!("replay {dir} --url {}", api.url())).exits(1).stdout;
        assert!(said.contains(&format!("\n{} still there", ids.len())), "{said}");
    }
}

#[test]
fn a_merge_keeps_all_that_they_hold() {
    let scratch = scratch();
    for (dir, file) in RUNS {
        run(&scratch, &format!("merge {dir} --out merged")).exits(1);
        let (before, mut after) = (without_empty_classes(scratch.json(file)), scratch.json("merged/report.json"));
        for problem in after["problems"].as_array_mut().unwrap() {
            problem.as_object_mut().unwrap().shift_remove("firstFoundBy");
        }
        for key in ["problems", "findings", "operations", "replies", "faultsByOperation", "settings", "excerpt"] {
            assert_eq!(after[key], before[key], "{key} of {file}");
        }
    }
}

#[test]
fn the_store_gives_the_problems_of_its_run_and_the_baseline_covers_them() {
    let scratch = scratch();
    run(&scratch, "recheck finished --out again").exits(1);
    let (before, after) = (without_empty_classes(scratch.json(FILES[0].0)), scratch.json("again/report.json"));
    assert_eq!(after["replies"], before["replies"]);
    assert_eq!(["id", "count"].map(|key| column(&after, key)), ["id", "count"].map(|key| column(&before, key)));
    run(&scratch, "recheck finished --baseline baseline.json").exits(0);
}

#[test]
fn accept_writes_the_same_baseline_and_keeps_its_entries() {
    let scratch = scratch();
    let before = scratch.json("baseline.json");
    run(&scratch, "accept finished --baseline anew.json --reason planted").exits(0);
    assert_eq!(scratch.json("anew.json"), before);
    run(&scratch, "accept killed --baseline baseline.json").exits(0);
    let after = scratch.json("baseline.json");
    assert!(before["problems"].as_array().unwrap().iter().all(|it| after["problems"].as_array().unwrap().contains(it)));
}
