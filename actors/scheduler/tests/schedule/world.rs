//! Plays the rest of the ring: each turn comes home when a closure says, with what it says.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use restest_case::{CaseId, Ending, Failure, FailureKind, HttpRequest, Identity, Interaction, Reply, TestCase};
use restest_config::{Plan, Settings};
use restest_messages::{Outcome, ScheduleFigures, ToScheduler, Turn, TurnKind};
use restest_openapi::{Api, Operation, OperationId};
use restest_run::Run;
use restest_scheduler::Schedule;

pub fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

/// Ten seconds of operations such as `GET /a`. One that ends in `!` needs a key.
pub fn run(operations: &[&str], settings: &[(&str, &str)]) -> Run {
    let operation = |(index, name): (u32, &&str)| {
        let (method, path) = name.split_once(' ').unwrap();
        Operation {
            id: OperationId(index),
            name: (*name).to_owned(),
            method: method.parse().unwrap(),
            path: path.to_owned(),
            security: if path.ends_with('!') { vec![vec!["key".to_owned()]] } else { Vec::new() },
            ..Operation::default()
        }
    };
    let api = Api { operations: (0..).zip(operations).map(operation).collect(), ..Api::default() };
    Run { settings: Settings::with(settings).unwrap(), budget: ms(10_000), ..Run::new(Arc::new(api), "http://api") }
}

/// The same, with nothing that answers could steer.
pub fn repeatable(operations: &[&str], seed: i64) -> Run {
    let plan = "version: 2\nstrategies: [{name: plain, share: 100, sources: [{source: random}]}]";
    let plan = Plan::read("plain", plan).unwrap();
    let mut settings = Settings::with(&known_size("200")).unwrap().under(&plan);
    settings.schedule.wait_when_told_to = false;
    assert!(settings.repeats_exactly(&plan));
    Run { settings, plan, seed, budget: Duration::MAX, ..run(operations, &[]) }
}

pub fn known_size(requests: &str) -> [(&str, &str); 2] {
    [("schedule.stopAfterRequests", "true"), ("schedule.requestsBeforeStopping", requests)]
}

#[derive(Clone, Copy)]
pub enum Answer {
    Status(u16),
    RetryAfter(u16, &'static str),
    WithoutKey(u16),
    Fails(FailureKind),
    Declined,
    Exhausted,
    Lost,
}

#[derive(Clone)]
pub struct Given {
    pub turn: Turn,
    pub name: String,
    pub at: Duration,
    /// Itself included.
    pub out: usize,
}

pub struct World {
    pub run: Arc<Run>,
    pub given: Vec<Given>,
    pub now: Duration,
    pub schedule: Schedule,
    due: BTreeMap<(Duration, u64), ToScheduler>,
}

impl World {
    pub fn new(run: Run) -> Self {
        let run = Arc::new(run);
        let due = BTreeMap::from([((Duration::ZERO, 0), ToScheduler::Wake)]);
        Self { schedule: Schedule::new(Arc::clone(&run)), run, given: Vec::new(), now: Duration::ZERO, due }
    }

    pub fn with(mut self, at: Duration, message: ToScheduler) -> Self {
        self.due.insert((at, 0), message);
        self
    }

    /// `answer` gives the milliseconds that a turn takes, and its end.
    pub fn play(mut self, mut answer: impl FnMut(&Given) -> (u64, Answer)) -> Self {
        let mut out = 0;
        while self.schedule.stopped().is_none() {
            let wake = self.schedule.wake_at(self.now).min(self.now + ms(1000));
            let due = self.due.first_entry().filter(|entry| entry.key().0 <= wake);
            let ((now, _), message) = due.map_or(((wake, 0), ToScheduler::Wake), |entry| entry.remove_entry());
            self.now = now;
            out -= usize::from(matches!(message, ToScheduler::Outcome { .. }));
            self.schedule.receive(message, now);
            while let Some(turn) = self.schedule.next_turn(now) {
                out += 1;
                let given = Given { name: self.run.api.operation(turn.operation).name.clone(), turn, at: now, out };
                let (millis, answer) = answer(&given);
                let message =
                    ToScheduler::Outcome { turn: given.turn.number, outcome: self.outcome(&given, millis, answer) };
                self.due.insert((now + ms(millis), given.turn.number), message);
                self.given.push(given);
                assert!(self.given.len() < 200_000, "a busy loop");
            }
        }
        self
    }

    fn outcome(&self, given: &Given, millis: u64, answer: Answer) -> Outcome {
        let mut case =
            TestCase { id: CaseId(given.turn.number), operation: given.turn.operation, ..TestCase::default() };
        let mut reply = Reply::default();
        let ending = match answer {
            Answer::Declined => return Outcome::Declined,
            Answer::Exhausted => return Outcome::Exhausted(case.operation),
            Answer::Lost => return Outcome::Lost,
            Answer::Fails(kind) => Ending::Failed(Failure { kind, reason: String::new() }),
            Answer::Status(status) => Ending::Answered(Reply { status, ..reply }),
            Answer::WithoutKey(status) => {
                case.identity = Identity::Nobody;
                Ending::Answered(Reply { status, ..reply })
            }
            Answer::RetryAfter(status, text) => {
                reply.headers.insert("date", "Sun, 06 Nov 1994 08:49:37 GMT".parse().unwrap());
                reply.headers.insert("retry-after", text.parse().unwrap());
                Ending::Answered(Reply { status, ..reply })
            }
        };
        let method = self.run.api.operation(case.operation).method.clone();
        let request = HttpRequest { method, ..HttpRequest::default() };
        let interaction =
            Interaction { twin: None, case: Arc::new(case), sent: given.at, elapsed: ms(millis), request, ending };
        Outcome::Exchanged { interaction: Arc::new(interaction), novel: false }
    }

    pub fn figures(&self) -> ScheduleFigures {
        self.schedule.figures(self.now)
    }

    pub fn of_kind(&self, kind: TurnKind) -> Vec<&Given> {
        self.given.iter().filter(|given| given.turn.kind == kind).collect()
    }

    /// The turns given after `from` and before `to`, in milliseconds.
    pub fn between(&self, from: u64, to: u64) -> Vec<&Given> {
        self.given.iter().filter(|given| ms(from) < given.at && given.at < ms(to)).collect()
    }
}
