use std::collections::BTreeSet;

use restest_messages::TurnKind;
use restest_run::Run;
use serde_json::{Value, json};

use crate::bench::{LOST, Sent, play, play_turns, run_of, successes};

/// Any tree of collections, whose ids are unguessable and come wrapped in an envelope.
pub fn tree() -> impl FnMut(&Sent) -> (u16, Value) {
    let (mut things, mut made) = (BTreeSet::from([Vec::new()]), 0);
    move |sent| {
        let (parent, is_own_path) = (&sent.path[..sent.path.len() / 2 * 2], sent.path.len() % 2 == 0);
        match sent.method.as_str() {
            _ if !things.contains(parent) => (404, json!({"error": "no"})),
            "POST" => {
                made += 1;
                let id = format!("made-{made:05}");
                things.insert([&sent.path[..], std::slice::from_ref(&id)].concat());
                (201, json!({"data": {"id": id}}))
            }
            "DELETE" if is_own_path => {
                things.retain(|thing: &Vec<String>| !thing.starts_with(parent));
                (204, Value::Null)
            }
            _ => (200, json!({"ok": true})),
        }
    }
}

const NESTED: [(&str, Value); 5] = [
    ("GET /farms/{farm}/barns/{barn}/cows/{id}", Value::Null),
    ("DELETE /farms/{farmId}", Value::Null),
    ("POST /farms/{farm}/barns/{barn}/cows", Value::Null),
    ("POST /farms/{id}/barns", Value::Null),
    ("POST /farms", Value::Null),
];

#[test]
fn what_is_needed_is_created_first_to_any_depth() {
    let log = play(run_of(&NESTED, &[("memory.changeOnlyWhatTheRunMade", "false")]), 4, tree());
    assert_eq!(
        log.iter().map(|sent| (sent.path.len(), sent.status)).collect::<Vec<_>>(),
        [(1, 201), (3, 201), (5, 201), (6, 200)]
    );
}

#[test]
fn without_the_dependency_graph_a_turn_goes_to_its_own_operation() {
    let log = play(run_of(&NESTED, &[("memory.dependencyGraph", "false")]), 1, tree());
    assert_eq!((log[0].path.len(), log[0].status), (6, 404));
}

#[test]
fn values_stay_with_their_parents_and_parents_survive_the_deletes() {
    let log = play(run_of(&NESTED, &[]), 600, tree());
    let refused = log.iter().filter(|sent| sent.status == 404).count();
    assert!(refused < 30, "{refused} of {} were refused", log.len());
    assert!(successes(&log, "DELETE", 2) > 40);
}

#[test]
fn a_body_refers_to_a_thing_from_a_list() {
    let operations = [("GET /vets", Value::Null), ("POST /visits", json!({"vetId": {"type": "integer"}}))];
    let log = play(run_of(&operations, &[]), 2, |sent| match sent.method.as_str() {
        "GET" => (200, json!({"total": 1, "vets": [{"id": 90_817, "name": "Ada"}]})),
        _ => (201, json!({})),
    });
    assert_eq!(log[1].body, json!({"vetId": 90_817}));
}

#[test]
fn a_name_that_the_request_chose_identifies_the_thing() {
    let operations = [("PUT /keys/{name}", json!({})), ("POST /sign/{name}", json!({}))];
    let mut keys = Vec::new();
    let log = play(run_of(&operations, &[]), 20, |sent| match sent.route() {
        ("PUT", path) => (204, (keys.push(path[1].to_owned()), Value::Null).1),
        (_, path) => (if keys.iter().any(|key| key == path[1]) { 200 } else { 404 }, Value::Null),
    });
    assert!(successes(&log, "POST", 2) >= 5, "{log:?}");
}

#[test]
fn the_same_seed_and_answers_give_the_same_requests() {
    let series = || format!("{:?}", play(run_of(&NESTED, &[]), 200, tree()));
    assert_eq!(series(), series());
}

#[test]
fn a_job_whose_request_is_lost_ends_and_holds_nothing_up() {
    let lossy = || {
        let (mut tree, mut count) = (tree(), 0);
        move |sent: &Sent| {
            count += 1;
            if count % 7 == 0 { (LOST, Value::Null) } else { tree(sent) }
        }
    };
    let log = play(Run { plan: Default::default(), ..run_of(&NESTED, &[]) }, 3000, lossy());
    let late = &log[log.len() - 500..];
    assert!(log.len() > 2700 && late.iter().any(|sent| sent.step.is_some()) && successes(late, "DELETE", 2) > 10);
}

#[test]
fn a_lost_deletion_does_not_stall_the_clean_up() {
    let operations = ["POST /farms", "POST /farms/{id}/barns", "DELETE /farms/{id}", "DELETE /farms/{id}/barns/{barn}"];
    let mut run = run_of(&operations.map(|it| (it, Value::Null)), &[("schedule.cleanUp", "true")]);
    run.share = run.allowed.iter().take(2).collect();
    let mut tree = tree();
    let kind = |number| if number > 20 { TurnKind::CleanUp } else { TurnKind::Ordinary };
    let log = play_turns(run, (1..200).map(kind), |sent| match sent.route() {
        ("DELETE", path) if path.len() == 4 => (LOST, Value::Null),
        _ => tree(sent),
    });
    assert_eq!(successes(&log, "DELETE", 2), successes(&log, "POST", 1));
}
