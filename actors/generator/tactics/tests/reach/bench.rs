//! Plays the tactics against an API that is a closure, one request at a time.

use std::sync::Arc;
use std::time::Duration;

use restest_case::{Ending, Interaction, Reply};
use restest_config::{Plan, Settings};
use restest_messages::{Lesson, Turn, TurnKind};
use restest_run::{Run, User};
use restest_tactics::{Decision, Tactics};
use serde_json::{Value, json};

const ORDINARY_ONLY: &str = "
version: 2
strategies:
  - {name: a, share: 100, kind: nominal, sources: [{source: enum}, {weighted: {observed: 40, random: 40, example: 20}}]}
";

/// In place of a status: no lesson comes of the request.
pub const LOST: u16 = 999;

#[derive(Debug)]
pub struct Sent {
    pub method: String,
    pub path: Vec<String>,
    pub body: Value,
    /// What it is for, in a sequence.
    pub step: Option<String>,
    pub status: u16,
}

impl Sent {
    pub fn route(&self) -> (&str, Vec<&str>) {
        (&self.method, self.path.iter().map(String::as_str).collect())
    }
}

/// A run of operations such as `POST /pets`, each with the properties of its body if it has one.
pub fn run_of(operations: &[(&str, Value)], settings: &[(&str, &str)]) -> Run {
    let mut paths = json!({});
    for (operation, properties) in operations {
        let (method, path) = operation.split_once(' ').unwrap();
        let variables = path.split('/').filter_map(|segment| segment.strip_prefix('{')?.strip_suffix('}'));
        let parameters: Vec<_> = variables
            .map(|name| json!({"name": name, "in": "path", "required": true, "schema": {"type": "string"}}))
            .collect();
        let mut entry = json!({"parameters": parameters, "responses": {"default": {"description": ""}}});
        if !properties.is_null() {
            entry["requestBody"] = json!({"required": true, "content": {"application/json": {"schema": {"type": "object", "properties": properties}}}});
        }
        paths[path][method.to_lowercase()] = entry;
    }
    let document = json!({"openapi": "3.0.3", "info": {"title": "t", "version": "1"}, "paths": paths});
    let mut run = Run::new(Arc::new(restest_openapi::from_text(&document.to_string()).unwrap()), "http://api.test");
    run.settings = Settings::with(settings).unwrap();
    run.plan = Plan::read("ordinary", ORDINARY_ONLY).unwrap();
    run.roster.users.push(User::default());
    run
}

pub fn play(run: Run, turns: u64, api: impl FnMut(&Sent) -> (u16, Value)) -> Vec<Sent> {
    play_turns(run, (0..turns).map(|_| TurnKind::Ordinary), api)
}

/// Gives the operations their turns in a circle. One whose turn went to another keeps its place.
pub fn play_turns(
    run: Run,
    turns: impl Iterator<Item = TurnKind>,
    mut api: impl FnMut(&Sent) -> (u16, Value),
) -> Vec<Sent> {
    let operations: Vec<_> = run.share.iter().collect();
    let mut tactics = Tactics::new(Arc::new(run));
    let mut log = Vec::new();
    let mut circle = operations.into_iter().cycle().peekable();
    for (number, kind) in (1..).zip(turns) {
        let operation = *circle.peek().unwrap();
        let now = Duration::from_millis(10 * number);
        let turn = Turn { number, operation, kind, now, barred: Arc::default() };
        let decision = tactics.take_turn(&turn);
        circle.next_if(|_| !matches!(&decision, Decision::Send(case, ..) if case.operation != operation));
        let Decision::Send(case, request, _) = decision else { continue };
        let path = request.url.split('?').next().unwrap().split('/').skip(3).map(str::to_owned).collect();
        let body = request.body.as_ref().and_then(|body| serde_json::from_slice(body).ok()).unwrap_or_default();
        let step = case.step.as_ref().map(|step| step.description.to_string());
        let sent = Sent { method: request.method.to_string(), path, body, step, status: 0 };
        let (status, body) = api(&sent);
        if status == LOST {
            tactics.lose(case.id);
            log.push(sent);
            continue;
        }
        let ending = Ending::Answered(Reply { status, body: body.to_string().into(), ..Reply::default() });
        let interaction =
            Interaction { twin: None, case, sent: Default::default(), elapsed: Default::default(), request, ending };
        tactics.learn(Lesson { interaction: Arc::new(interaction), sightings: Vec::new() });
        log.push(Sent { status, ..sent });
    }
    log
}

pub fn successes(log: &[Sent], method: &str, segments: usize) -> usize {
    log.iter()
        .filter(|sent| sent.method == method && sent.path.len() == segments && (200..300).contains(&sent.status))
        .count()
}
