//! A run with default settings changes nothing that was there before it.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use restest_fixtures::{Received, Reply};
use restest_simulation::{Simulation, requests};
use serde_json::{Value, json};

const DOCUMENT: &str = "
openapi: 3.0.3
components:
  parameters:
    id: {name: id, in: path, required: true, schema: {type: string}}
  requestBodies:
    named:
      required: true
      content: {application/json: {schema: {required: [name], properties: {name: {type: string}}}}}
  responses:
    any: {description: Anything}
paths:
  /notes:
    get: &plain {responses: {default: {$ref: '#/components/responses/any'}}}
    post: &named
      requestBody: {$ref: '#/components/requestBodies/named'}
      responses: {default: {$ref: '#/components/responses/any'}}
    delete: *plain
  /notes/search: {post: *named}
  /notes/{id}:
    parameters: &id [{$ref: '#/components/parameters/id'}]
    get: *plain
    put: *named
    delete: *plain
  /notes/{id}/comments: {parameters: *id, post: *named}
  /wallets: {get: *plain}
  /wallets/{id}/withdraw: {parameters: *id, post: *plain}
  /carts: {post: *plain}
  /carts/{id}: {parameters: *id, delete: *plain}
  /settings: {put: *named}
  /reset: {post: *plain}";

/// The lines of the writes that met what was there, and of all other accepted requests with their ids left out.
#[derive(Default)]
struct Seen {
    harm: Vec<String>,
    accepted: Vec<String>,
}

/// Notes 1 to 3, wallets 1 to 9999 and cart 1 are there. Ids are read as sloppily as some frameworks read them.
fn api(seen: &Arc<Mutex<Seen>>, crashes: bool) -> impl FnMut(&Received) -> Reply + Send + use<> {
    let (seen, mut made) = (Arc::clone(seen), 3);
    let mut notes: BTreeMap<u64, Value> = (1..=3).map(|id| (id, json!({"id": id, "name": "old"}))).collect();
    move |request| {
        let path: Vec<_> = request.path.split('/').skip(1).collect();
        let digits: String =
            path.get(1).into_iter().flat_map(|it| it.chars().take_while(char::is_ascii_digit)).collect();
        let (id, method) = (digits.parse().unwrap_or(0), request.method.as_str());
        let name = serde_json::from_slice::<Value>(&request.body).unwrap_or_default()["name"].clone();
        let (harms, reply) = match (method, &path[..]) {
            ("GET", ["notes"]) | ("POST", ["notes", "search"]) => {
                (false, json!(notes.values().take(9).collect::<Vec<_>>()))
            }
            ("GET", ["wallets"]) => (false, json!([{"id": 4}, {"id": 5}])),
            ("POST" | "PUT", ["notes", ..]) if !name.is_string() => return Reply::status(400),
            ("POST", ["notes"]) => {
                made += 1;
                return Reply::json(201, notes.entry(made).or_insert(json!({"id": made, "name": name})));
            }
            ("POST", ["carts"]) => (false, json!({"id": 1})),
            (_, ["notes", _, ..]) if !notes.contains_key(&id) => return Reply::status(404),
            ("GET", _) => (false, notes[&id].clone()),
            ("DELETE", ["notes", _]) => (id <= 3, json!(notes.remove(&id))),
            ("PUT", ["notes", _]) => (id <= 3, json!(notes.insert(id, json!({"id": id, "name": name})))),
            (_, ["notes", _, _]) => (id <= 3, json!({})),
            _ => (true, json!({})),
        };
        let mut seen = seen.lock().unwrap();
        let line = request.line().replace(&format!("/{id}"), "/{id}");
        if harms { &mut seen.harm } else { &mut seen.accepted }.push(line);
        Reply::json(if crashes && path == ["settings"] { 500 } else { 200 }, &reply)
    }
}

#[test]
fn nothing_that_was_there_is_changed_on_any_seed() {
    for seed in 1..=4 {
        let (simulation, seen) = (Simulation::new(seed), Arc::default());
        let options = format!("{} --set schedule.cleanUp=true", requests(1500));
        let said = simulation.test(DOCUMENT, &simulation.serve(api(&seen, false)).url(), &options).stdout;
        let seen = seen.lock().unwrap();
        assert_eq!(seen.harm, [""; 0], "seed {seed}");
        for line in ["PUT /notes/{id}", "DELETE /notes/{id}", "POST /notes/{id}/comments", "POST /notes/search"] {
            assert!(seen.accepted.iter().any(|it| it == line), "seed {seed}: {line}");
        }
        assert_eq!(simulation.report()["totals"]["operationsHeldBack"], 5, "{said}");
        assert!(said.contains("--disposable tests them"), "{said}");
    }
}

#[test]
fn the_report_counts_what_is_left_behind() {
    let (simulation, seen) = (Simulation::new(1), Arc::default());
    let api = simulation.serve(api(&seen, false));
    let options = format!("--only POST*/notes --only DELETE*/notes/* --campaign ./plain.yaml {}", requests(60));
    simulation.write(
        "plain.yaml",
        "version: 2\nstrategies: [{name: a, share: 100, sources: [{source: observed}, {source: random}]}]",
    );
    simulation.test(DOCUMENT, &api.url(), &options).exits(0);
    let made = api.received().iter().filter(|it| it.method == "POST").count();
    assert_eq!(simulation.report()["totals"]["thingsLeftBehind"], made - seen.lock().unwrap().accepted.len());
}

#[test]
fn a_replay_on_another_server_is_held_back_as_a_run_is() {
    let (simulation, first, second) = (Simulation::new(1), Arc::default(), Arc::default());
    let options = format!("--disposable --only PUT*/settings {}", requests(100));
    simulation.test(DOCUMENT, &simulation.serve(api(&first, true)).url(), &options).exits(1);
    let replay = format!("replay ./restest-out --url {}", simulation.serve(api(&second, true)).url());
    assert!(simulation.run(&replay).exits(3).stdout.contains("a singleton"));
    assert_eq!(second.lock().unwrap().harm, [""; 0]);
    simulation.run(&format!("{replay} --disposable")).exits(1);
}

#[test]
fn a_bare_copy_and_a_creation_from_listed_words_are_sent() {
    let document = "
openapi: 3.2.0
paths:
  /albums: {additionalOperations: {COPY: {}}}
  /films: {additionalOperations: {COPY: {parameters: [{name: Destination, in: header, schema: {type: string}}]}}}
  /moods:
    post: {requestBody: {required: true, content: {application/json: {schema: {type: array, minItems: 1, items: {enum: [calm]}}}}}}";
    let simulation = restest_simulation::Simulation::new(1);
    let api = simulation.serve(|_| restest_fixtures::Reply::status(204));
    simulation.test(document, &api.url(), &restest_simulation::requests(20));
    let got = |line: &str| api.received().iter().any(|request| request.line() == line);
    assert!(got("COPY /albums") && got("POST /moods") && !got("COPY /films"));
}
