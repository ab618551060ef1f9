//! What sequences send, and the innocent habits of real APIs that they allow for.

use std::collections::BTreeMap;

use restest_fixtures::{Received, Reply};
use restest_simulation::{Simulation, requests};
use serde_json::{Value, json};

use crate::{headline, problems};

const DOCUMENT: &str = "
openapi: 3.0.3
info: {title: Boxes, version: '1'}
paths:
  /boxes:
    post:
      operationId: create
      requestBody: &box
        required: true
        content: {application/json: {schema: {type: object, properties: {label: {type: string}}}}}
      responses: &any {default: {description: Anything.}}
  /boxes/{id}:
    parameters: &id [{name: id, in: path, required: true, schema: {type: integer}}]
    get: {operationId: read, responses: *any}
    delete: {operationId: delete, responses: *any}
  /boxes/{id}/items:
    parameters: *id
    post: {operationId: fill, requestBody: *box, responses: *any}
";

#[derive(Clone, Copy, PartialEq)]
enum Habit {
    /// A box is addressed by its `number`, not by its `id`.
    AddressedByNumber,
    /// The first read of a new box misses it, and the first read of a deleted one finds it.
    SlowToSettle,
    /// Filling a box that is not there makes it.
    Upserts,
    /// The id of the newest box is used again once that is deleted.
    ReusesIds,
    /// A fault: a deletion does nothing.
    NeverDeletes,
}

struct Boxes {
    habit: Habit,
    made: u64,
    boxes: BTreeMap<u64, Value>,
    /// What the next read of a box shows in place of the truth.
    stale: BTreeMap<u64, Option<Value>>,
}

impl Boxes {
    fn answer(&mut self, request: &Received) -> Reply {
        let segments: Vec<_> = request.path.split('/').skip(2).collect();
        let key = segments.first().and_then(|key| key.parse().ok()).unwrap_or(0);
        let found = match (request.method.as_str(), segments.len()) {
            ("POST", 0) => return Reply::json(201, &self.create(request.number)),
            ("GET", 1) => self.stale.remove(&key).unwrap_or_else(|| self.boxes.get(&key).cloned()),
            ("DELETE", 1) if self.habit == Habit::NeverDeletes => self.boxes.get(&key).cloned(),
            ("DELETE", 1) => self.delete(key),
            ("POST", 2) if self.habit == Habit::Upserts => {
                Some(self.boxes.entry(key).or_insert(json!({"id": key})).clone())
            }
            _ => self.boxes.get(&key).cloned(),
        };
        found.map_or_else(|| Reply::status(404), |found| Reply::json(200, &found))
    }

    fn create(&mut self, serial: u64) -> Value {
        self.made += 1;
        let after_the_newest = self.boxes.last_key_value().map_or(0, |(key, _)| key + 1);
        let key = if self.habit == Habit::ReusesIds { after_the_newest.max(5000) } else { 5000 + self.made };
        let id = if self.habit == Habit::AddressedByNumber { key + 900_000 } else { key };
        let made = json!({"id": id, "number": key, "label": format!("box {serial}")});
        self.boxes.insert(key, made.clone());
        self.stale.extend((self.habit == Habit::SlowToSettle).then_some((key, None)));
        made
    }

    fn delete(&mut self, key: u64) -> Option<Value> {
        let deleted = self.boxes.remove(&key)?;
        self.stale.extend((self.habit == Habit::SlowToSettle).then(|| (key, Some(deleted.clone()))));
        Some(deleted)
    }
}

/// The problems of a run, and the requests that it sent.
fn test(habit: Habit, plan: &str, options: &str) -> (Vec<String>, Vec<Received>) {
    let mut boxes = Boxes { habit, made: 0, boxes: BTreeMap::new(), stale: BTreeMap::new() };
    let simulation = Simulation::new(1);
    let api = simulation.serve(move |request| boxes.answer(request));
    let strategies = "[{name: plain, share: 30, kind: nominal, sources: &s [{source: observed}, {source: random}]}, \
        {name: series, share: 70, kind: sequences, sources: *s}]";
    simulation.write("plan.yaml", format!("version: 2\nstrategies: {strategies}\n{plan}"));
    simulation.test(DOCUMENT, &api.url(), &format!("--campaign ./plan.yaml {} {options}", requests(600))).exits(0);
    (problems(&simulation.report()).iter().map(headline).collect(), api.received())
}

#[test]
fn innocent_habits_give_no_finding() {
    for habit in [Habit::AddressedByNumber, Habit::SlowToSettle, Habit::Upserts, Habit::ReusesIds] {
        assert_eq!(test(habit, "", "").0, [""; 0], "habit {}", habit as u8);
    }
}

#[test]
fn a_fault_of_a_sequence_is_a_warning_that_can_be_switched_off() {
    assert_eq!(test(Habit::NeverDeletes, "", "").0, ["113 read: 200 after its deletion"]);
    for (plan, options) in [
        ("", "--set sequences.readAfterDelete=false"),
        ("", "--set checks.deletedStillThere=false"),
        ("ignoreChecks: {delete: [deletedStillThere]}", ""),
    ] {
        assert_eq!(test(Habit::NeverDeletes, plan, options).0, [""; 0], "{plan}{options}");
    }
}

#[test]
fn no_sequence_sends_an_operation_that_the_plan_leaves_alone() {
    let (_, received) = test(Habit::NeverDeletes, "operations: {except: [delete]}", "");
    assert_eq!((received.len(), received.iter().filter(|request| request.method == "DELETE").count()), (600, 0));
}
