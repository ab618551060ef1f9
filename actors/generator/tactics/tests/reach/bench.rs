//! Plays the tactician against an API that is a closure, one request at a time.

use std::sync::Arc;

use restest_case::{Ending, Interaction, Reply};
use restest_config::{Plan, Settings};
use restest_messages::{Lesson, Turn, TurnKind};
use restest_run::{Run, User};
use restest_tactics::{Decision, Tactician};
use serde_json::{Value, json};

const ORDINARY_ONLY: &str = "
version: 2
strategies:
  - {name: a, share: 100, kind: nominal, sources: [{source: enum}, {weighted: {observed: 40, random: 40, example: 20}}]}
";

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

/// Gives the operations their turns in a circle.
pub fn play(run: Run, turns: u64, mut api: impl FnMut(&Sent) -> (u16, Value)) -> Vec<Sent> {
    let operations: Vec<_> = run.share.iter().collect();
    let mut tactician = Tactician::new(Arc::new(run));
    let mut log = Vec::new();
    for (number, operation) in (1..=turns).zip(operations.into_iter().cycle()) {
        let turn =
            Turn { number, operation, kind: TurnKind::Ordinary, now: Default::default(), barred: Arc::default() };
        let Decision::Send(case, request) = tactician.take_turn(&turn) else { continue };
        let path = request.url.split('?').next().unwrap().split('/').skip(3).map(str::to_owned).collect();
        let body = request.body.as_ref().and_then(|body| serde_json::from_slice(body).ok()).unwrap_or_default();
        let step = case.step.as_ref().map(|step| step.description.to_string());
        let sent = Sent { method: request.method.to_string(), path, body, step, status: 0 };
        let (status, body) = api(&sent);
        let ending = Ending::Answered(Reply { status, body: body.to_string().into(), ..Reply::default() });
        let interaction = Interaction { case, sent: Default::default(), elapsed: Default::default(), request, ending };
        tactician.learn(&Lesson { interaction: Arc::new(interaction), sightings: Vec::new() });
        log.push(Sent { status, ..sent });
    }
    log
}

pub fn successes(log: &[Sent], method: &str, segments: usize) -> usize {
    log.iter().filter(|sent| sent.method == method && sent.path.len() == segments && sent.status < 300).count()
}
