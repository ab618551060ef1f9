//! Follows a 202 to the address that it names, until the work there is done.

use std::sync::Arc;
use std::time::Duration;

use http::Method;
use percent_encoding::percent_decode_str;
use restest_case::{Derivation, Intent, Interaction, Origin, Place, Provenance, Purpose, Spot, TestCase};
use restest_openapi::{Location, Operation, OperationId, Piece};
use restest_resources::{is_on, unwrapped, words_of};
use restest_run::Run;
use rustc_hash::FxHashMap;
use serde_json::Value;

use crate::compose::Approach;
use crate::jobs::{Class, Context, Job};
use crate::knowledge::Aim;
use crate::trace::Courier;

const HEADERS: [&str; 3] = ["operation-location", "content-location", "location"];
const MOST_POLLS: usize = 16;
const FIRST_PAUSE: Duration = Duration::from_millis(40);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);
/// The status may itself take a moment to appear.
const MISSES_TOLERATED: usize = 2;
/// After an operation's first few, one promise in this many is followed.
const ONE_IN: u32 = 8;

pub(crate) struct Poll {
    promise: Arc<Interaction>,
    status: OperationId,
    /// The values of its path, by name.
    path: Vec<(String, String)>,
}

/// How often each operation has answered 202.
#[derive(Default)]
pub(crate) struct Promises(FxHashMap<OperationId, u32>);

impl Promises {
    pub fn follow(&mut self, run: &Run, promise: &Arc<Interaction>) -> Option<Poll> {
        let case = &promise.case;
        let is_ordinary = case.intent == Intent::Acceptable && case.is_meant_to_succeed();
        let reply =
            promise.reply().filter(|it| it.status == 202 && is_ordinary && !promise.request.method.is_safe())?;
        let times = self.0.entry(case.operation).or_default();
        *times = times.wrapping_add(1);
        (*times < ONE_IN || times.is_multiple_of(ONE_IN)).then_some(())?;
        let in_the_body =
            reply.json().and_then(Value::as_object).into_iter().flatten().filter_map(|(_, it)| it.as_str());
        let addresses = HEADERS.iter().filter_map(|name| reply.header(*name)).chain(in_the_body);
        let (status, path) = addresses.filter(|text| text.contains('/')).find_map(|address| read_at(run, address))?;
        Some(Poll { promise: Arc::clone(promise), status, path })
    }
}

impl Job for Poll {
    const CLASS: Class = Class::Prerequisites;

    async fn run(self, context: Context) {
        let Some(case) = self.request(&context) else { return };
        let mut pause = FIRST_PAUSE;
        for number in 0..MOST_POLLS {
            context.wait(pause).await;
            pause = LONGEST_PAUSE.min(pause * 3 / 2);
            let Some(lesson) = context.send(vec![case.clone()], false).await.ok().and_then(|mut it| it.pop()) else {
                return;
            };
            let exchange = lesson.interaction;
            if exchange.succeeded() {
                context.with(|knowledge, _| knowledge.memory.adopt(&exchange.case, false));
            }
            let is_over = !(is_pending(&exchange) || (exchange.is_missing() && number < MISSES_TOLERATED));
            context.release(is_over);
            if is_over {
                return;
            }
        }
    }
}

impl Poll {
    /// The best guess, with the address's values in its path. Only the document says where a request goes.
    fn request(&self, context: &Context) -> Option<TestCase> {
        let guess = context.with(|it, rng| it.compose(self.status, Approach::BestGuess, Aim::default(), rng));
        let mut case = TestCase { purpose: Purpose::Prerequisite, ..guess.ok()?.case };
        let (promise, segment) = (&self.promise.case, self.promise.reply()?.location_segment());
        for (name, text) in &self.path {
            let place = Place::parameter(Location::Path, name);
            let number = text.parse::<u64>().ok().filter(|_| case.value_at(&place).is_some_and(Value::is_number));
            case.replace(&place, number.map_or_else(|| Value::from(text.as_str()), Value::from));
            let is_as_before = promise.value_at(&place) == case.value_at(&place);
            let from = match segment.as_deref() == Some(text) {
                true => Some(Provenance { case: Arc::clone(promise), spot: Spot::ReplyLocation }),
                false => {
                    promise.derivations.iter().find(|it| is_as_before && it.place == place).map(|it| it.from.clone())
                }
            };
            for parameter in case.parameters.iter_mut().filter(|it| it.location == Location::Path && it.name == name) {
                parameter.origin = from.as_ref().map_or(Origin::RANDOM, |from| Origin::Derived(from.case.id));
            }
            case.derivations.extend(from.map(|from| Derivation { place, from }));
        }
        Some(case)
    }
}

/// The read whose route fits the end of the address best, and the values of its variables.
fn read_at(run: &Run, address: &str) -> Option<(OperationId, Vec<(String, String)>)> {
    let segments: Vec<&str> = address.split(['?', '#']).next()?.trim_end_matches('/').split('/').collect();
    let fit = |operation: &Operation| {
        let route: Vec<_> = operation.route.segments.iter().filter(|pieces| !pieces.is_empty()).collect();
        let (mut texts, mut values) = (0, Vec::new());
        for (pieces, sent) in route.iter().zip(&segments[segments.len().checked_sub(route.len())?..]) {
            match &pieces[..] {
                [Piece::Text(text)] if text == sent => texts += 1,
                [Piece::Variable(name)] => {
                    values.push((name.clone(), percent_decode_str(sent).decode_utf8_lossy().into()))
                }
                _ => return None,
            }
        }
        (texts > 0).then_some((texts, operation.id, values))
    };
    let reads = run.allowed.iter().map(|id| run.api.operation(id)).filter(|it| it.method == Method::GET);
    reads.filter_map(fit).max_by_key(|(texts, ..)| *texts).map(|(_, id, values)| (id, values))
}

fn is_pending(exchange: &Interaction) -> bool {
    let says_so = |(key, value): (&String, &Value)| {
        let has = |text: &str, list| words_of(text).iter().any(|word| is_on(list, word));
        match value {
            Value::String(state) => has(key, "state") && has(state, "pending"),
            other => *other == false && has(key, "done"),
        }
    };
    let objects = exchange.json().into_iter().flat_map(|json| [json, unwrapped(json).0]).filter_map(Value::as_object);
    exchange.status() == Some(202) || (exchange.succeeded() && objects.flatten().any(says_so))
}
