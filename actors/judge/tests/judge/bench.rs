//! Builds exchanges with the API of `api.yaml`, and judges them.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use restest_case::{
    BodyValue, Ending, Expectation, Failure, FailureKind, HttpRequest, Identity, Interaction, Origin, ParameterValue,
    Purpose, Reply, Step, TestCase,
};
use restest_judge::Judge;
use restest_messages::Judged;
use restest_openapi::{Api, Location};
use restest_run::Run;
use serde_json::Value;

static API: LazyLock<Arc<Api>> =
    LazyLock::new(|| Arc::new(restest_openapi::from_text(include_str!("api.yaml")).unwrap()));
/// Each exchange takes a millisecond, and begins after the one built before it.
static CLOCK: AtomicU64 = AtomicU64::new(1);

pub const NOTHING: [u16; 0] = [];

pub fn run() -> Run {
    Run::new(Arc::clone(&API), "http://api")
}

pub fn judge() -> Judge {
    Judge::new(Arc::new(run()))
}

pub struct Draft {
    pub case: TestCase,
    pub request: HttpRequest,
    pub reply: Reply,
}

/// A request to the operation `name`, for the note 7, answered with `status`.
pub fn call(name: &str, status: u16) -> Draft {
    call_for(name, "7", status)
}

pub fn call_for(name: &str, id: &str, status: u16) -> Draft {
    let operation = API.operation_named(name).unwrap();
    let url = format!("http://api{}", operation.path.replace("{id}", id));
    let id = ParameterValue { name: "id".into(), location: Location::Path, value: id.into(), origin: Origin::RANDOM };
    let parameters = operation.path.contains("{id}").then_some(id).into_iter().collect();
    Draft {
        case: TestCase { operation: operation.id, parameters, ..TestCase::default() },
        request: HttpRequest { method: operation.method.clone(), url, ..HttpRequest::default() },
        reply: Reply { status, ..Reply::default() },
    }
}

impl Draft {
    pub fn sending(mut self, value: Value) -> Self {
        self.request.body = Some(value.to_string().into());
        self.case.body = Some(BodyValue::new("application/json", value, Origin::RANDOM));
        self
    }

    pub fn json(self, value: Value) -> Self {
        self.body("application/json", value.to_string())
    }

    pub fn body(mut self, media_type: &str, body: impl Into<Vec<u8>>) -> Self {
        self.reply.body = body.into().into();
        self.header("content-type", media_type)
    }

    pub fn header(mut self, name: &'static str, value: &str) -> Self {
        self.reply.headers.insert(name, value.parse().unwrap());
        self
    }

    pub fn by(mut self, identity: Identity) -> Self {
        self.case.identity = identity;
        self
    }

    pub fn to(mut self, purpose: Purpose) -> Self {
        self.case.purpose = purpose;
        self
    }

    pub fn done(mut self) -> Arc<Interaction> {
        let reply = std::mem::take(&mut self.reply);
        self.ended(Ending::Answered(reply))
    }

    pub fn failed(self, kind: FailureKind) -> Arc<Interaction> {
        self.ended(Ending::Failed(Failure { kind, reason: "connection closed".into() }))
    }

    fn ended(mut self, ending: Ending) -> Arc<Interaction> {
        self.case.id.0 = CLOCK.fetch_add(1, Ordering::Relaxed);
        let (sent, elapsed) = (Duration::from_millis(self.case.id.0 * 2), Duration::from_millis(1));
        Arc::new(Interaction { twin: None, case: Arc::new(self.case), sent, elapsed, request: self.request, ending })
    }
}

pub fn codes(judged: &Judged) -> Vec<u16> {
    judged.findings.iter().map(|finding| finding.kind.code).collect()
}

/// What is reported of an exchange when it is seen again, sent to confirm.
pub fn confirmed(draft: impl Fn() -> Draft) -> Judged {
    let mut judge = judge();
    judge.judge(draft().done());
    judge.judge(draft().to(Purpose::Confirm).done()).judged
}

/// What is reported of a sequence's last step when the sequence runs a second time.
pub fn sequence_in(run: Run, expectation: &str, steps: impl Fn() -> Vec<Draft>) -> Judged {
    let mut judge = Judge::new(Arc::new(run));
    let [first, second] = [Purpose::Explore, Purpose::Confirm].map(|purpose| {
        let (mut drafts, mut earlier) = (steps(), Vec::new());
        let mut last = drafts.pop().unwrap().to(purpose);
        for interaction in drafts.into_iter().map(Draft::done) {
            judge.judge(Arc::clone(&interaction));
            earlier.push(interaction);
        }
        let expectation = Some(Expectation { name: expectation.into(), about: Value::Null });
        last.case.step = Some(Box::new(Step { earlier, expectation, ..Step::default() }));
        judge.judge(last.done()).judged
    });
    assert!(first.findings.is_empty(), "reported before it was confirmed");
    second
}

pub fn sequence(expectation: &str, steps: impl Fn() -> Vec<Draft>) -> Vec<u16> {
    codes(&sequence_in(run(), expectation, steps))
}
