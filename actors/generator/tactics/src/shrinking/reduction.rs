//! Ever smaller requests: first with fewer optional parts, then with plainer values.

use std::collections::BTreeSet;
use std::sync::Arc;

use restest_messages::{Intent, Pcg, Place, Run, TestCase};
use restest_openapi::Location;
use restest_schema::Direction;
use restest_values::{Part, Slot, Values, parts_of, remove, rewrite};
use serde_json::Value;

const UNKNOWN_ID: u32 = 987_654_321;
const LONGEST_PLAIN_TEXT: usize = 12;
/// A text that is longer, and cannot be replaced, is halved.
const LONGEST_READABLE_TEXT: usize = 64;

pub(super) struct Reduction {
    run: Arc<Run>,
    values: Values,
    /// Without one of these the problem goes away.
    needed: BTreeSet<Place>,
    /// Each has had its try at a plain value, or at half its length.
    made_plain: BTreeSet<Place>,
    halved: BTreeSet<Place>,
    /// How many parts to take out at once.
    batch: usize,
    trial: Option<Trial>,
    trigger: Option<Place>,
}

enum Trial {
    Without(Vec<Place>),
    Plain(Place),
    Half(Place),
}

impl Reduction {
    pub fn new(run: Arc<Run>) -> Self {
        Self {
            values: Values::new(Arc::clone(&run)),
            run,
            needed: BTreeSet::new(),
            made_plain: BTreeSet::new(),
            halved: BTreeSet::new(),
            batch: usize::MAX,
            trial: None,
            trigger: None,
        }
    }

    /// The next request to try, where `smallest` is the last that showed the problem.
    pub fn candidate(&mut self, smallest: &TestCase, rng: &mut Pcg) -> Option<TestCase> {
        loop {
            let parts = parts_of(&self.run, smallest);
            let mut case = smallest.clone();
            let trial = self.fewer(&parts, &mut case).or_else(|| self.plainer(&parts, &mut case, rng));
            self.trial = Some(trial.or_else(|| self.shorter(&parts, &mut case))?);
            self.relabel(&mut case);
            // A request that cannot be sent would end the job.
            if restest_wire::encode(&self.run.api, &self.run.base_url, &case).is_ok() {
                return Some(case);
            }
            self.went_away(false);
        }
    }

    /// The candidate showed the problem.
    pub fn held(&mut self) {
        if let Some(Trial::Plain(place)) = self.trial.take() {
            self.made_plain.insert(place);
        }
    }

    /// It did not. If the API accepted it, the one part that was changed is to blame.
    pub fn went_away(&mut self, was_accepted: bool) {
        let (place, tried) = match self.trial.take() {
            Some(Trial::Without(places)) if places.len() > 1 => return self.batch = places.len() / 2,
            Some(Trial::Without(mut places)) => (places.pop(), &mut self.needed),
            Some(Trial::Plain(place)) => (Some(place), &mut self.made_plain),
            Some(Trial::Half(place)) => (Some(place), &mut self.halved),
            None => return,
        };
        tried.extend(place.clone());
        self.batch = usize::MAX;
        if was_accepted {
            self.trigger = place;
        }
    }

    pub fn trigger(&self, smallest: &TestCase) -> Option<Place> {
        let mutated = smallest.mutation.as_ref().map(|mutation| mutation.place.clone());
        mutated.or_else(|| self.trigger.clone())
    }

    /// Takes out a batch of the outermost optional parts. Required ones stay, so that a fixed API accepts the request.
    fn fewer(&self, parts: &[Part], case: &mut TestCase) -> Option<Trial> {
        let mut places: Vec<Place> = Vec::new();
        for part in parts.iter().filter(|part| !part.required && !self.needed.contains(&part.place)) {
            if places.len() < self.batch && !places.iter().any(|outer| outer.holds(&part.place)) {
                places.push(part.place.clone());
            }
        }
        // Later items go first, so that the places of earlier ones hold.
        for place in places.iter().rev() {
            remove(case, place);
        }
        (!places.is_empty()).then_some(Trial::Without(places))
    }

    fn plainer(&self, parts: &[Part], case: &mut TestCase, rng: &mut Pcg) -> Option<Trial> {
        let mut untried =
            parts.iter().filter(|part| !self.made_plain.contains(&part.place) && is_worth_replacing(&part.place, case));
        let (place, plain) = untried.find_map(|part| Some((part.place.clone(), self.plain_value(part, case, rng)?)))?;
        let is_a_name = plain.as_str().is_some_and(|text| text.len() >= 8 && is_plain(text));
        rewrite(case, &place, plain);
        case.forget_within(&place);
        case.fresh.extend(is_a_name.then(|| place.clone()));
        Some(Trial::Plain(place))
    }

    /// A plain value for the part. For an identifier it names nothing: a small number would be somebody's thing.
    fn plain_value(&self, part: &Part, case: &TestCase, rng: &mut Pcg) -> Option<Value> {
        let is_an_id = part.place.location == Location::Path || is_derived(&part.place, case);
        let schemas = &self.run.api.schemas;
        let shape = Some(schemas.shape(part.schema)).filter(|shape| shape.enumeration.is_none())?;
        let (name, description) = (&part.name, shape.description.as_deref());
        let slot = Slot { path: name, name, schema: part.schema, shape, description, required: true, depth: 0 };
        match self.values.invent(&slot, rng).ok()? {
            Value::Number(_) if is_an_id => {
                Some(UNKNOWN_ID.into()).filter(|id| schemas.is_valid(part.schema, id, Direction::Request) == Ok(true))
            }
            value => Some(value).filter(|value| value.is_string() || value.is_number()),
        }
    }

    /// Whether the candidate was aimed at a thing that is not there.
    pub fn has_changed_the_path(&self) -> bool {
        matches!(&self.trial, Some(Trial::Plain(place)) if place.location == Location::Path)
    }

    fn shorter(&self, parts: &[Part], case: &mut TestCase) -> Option<Trial> {
        let (place, half) = parts.iter().filter(|part| !self.halved.contains(&part.place)).find_map(|part| {
            let text = case.value_at(&part.place)?.as_str().filter(|text| text.len() > LONGEST_READABLE_TEXT)?;
            Some((part.place.clone(), Value::from(&text[..text.floor_char_boundary(text.len() / 2)])))
        })?;
        rewrite(case, &place, half);
        case.forget_within(&place);
        Some(Trial::Half(place))
    }

    /// A request expects a refusal only while its one invalid part is what it was; any other is no longer known to be
    /// acceptable.
    fn relabel(&self, case: &mut TestCase) {
        let mutated = case.mutation.as_ref().map(|mutation| &mutation.place);
        let is_untouched = |mutated: &Place| match &self.trial {
            Some(Trial::Without(places)) => !places.iter().any(|place| place.holds(mutated)),
            Some(Trial::Plain(place)) => place != mutated,
            _ => true,
        };
        let api = &self.run.api;
        if !mutated.is_some_and(|place| is_untouched(place) && restest_wire::breaks_the_document(api, case, place)) {
            case.mutation = None;
            if case.intent != Intent::Pushing {
                case.intent = Intent::Unknown;
            }
        }
    }
}

/// A derived value costs a step on every replay, and a small number in a path names another thing on another server.
fn is_worth_replacing(place: &Place, case: &TestCase) -> bool {
    let is_derived = is_derived(place, case);
    match case.value_at(place) {
        Some(Value::String(text)) => is_derived || !(is_plain(text) || case.fresh.contains(place)),
        Some(Value::Number(number)) => {
            is_derived || place.location == Location::Path || !number.as_u64().is_some_and(|it| (1..100).contains(&it))
        }
        _ => false,
    }
}

fn is_derived(place: &Place, case: &TestCase) -> bool {
    case.derivations.iter().any(|derivation| derivation.place == *place)
}

fn is_plain(text: &str) -> bool {
    (1..=LONGEST_PLAIN_TEXT).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_alphanumeric())
}

#[cfg(test)]
mod tests {
    use restest_messages::{BodyValue, Origin};
    use serde_json::json;

    use super::*;

    const DOCUMENT: &str = "
openapi: 3.0.3
paths:
  /notes:
    post:
      requestBody:
        required: true
        content:
          application/json:
            schema:
              required: [title]
              properties: {title: {type: string}, tags: {type: array, items: {type: string}}, size: {type: integer}}
";

    /// The smallest body for which `fails` holds, its trigger, and the number of tries.
    fn reduced(value: Value, fails: impl Fn(&Value) -> bool) -> (Value, Option<String>, usize) {
        let run = Arc::new(Run::new(Arc::new(restest_openapi::from_text(DOCUMENT).unwrap()), "http://127.0.0.1:1"));
        let body = BodyValue { media_type: "application/json".into(), value, origin: Origin::RANDOM, sent_as: None };
        let mut smallest = TestCase { body: Some(body), ..TestCase::default() };
        let (mut rng, mut reduction, mut tries) = (run.stream("test", 0), Reduction::new(run), 0);
        while let Some(candidate) = reduction.candidate(&smallest, &mut rng) {
            tries += 1;
            if fails(&candidate.body.as_ref().unwrap().value) {
                reduction.held();
                smallest = candidate;
            } else {
                reduction.went_away(true);
            }
        }
        let trigger = reduction.trigger(&smallest).map(|place| place.pointer);
        (smallest.body.unwrap().value, trigger, tries)
    }

    #[test]
    fn one_item_is_found_among_many_in_few_tries() {
        let tags: Vec<_> =
            (0..200).map(|index| if index == 137 { "\0".to_owned() } else { format!("t{index}") }).collect();
        let has_nul = |body: &Value| body["tags"].as_array().is_some_and(|tags| tags.contains(&json!("\0")));
        let (body, trigger, tries) = reduced(json!({"title": "💥 💥", "tags": tags, "size": -5}), has_nul);
        assert_eq!(body, json!({"title": body["title"], "tags": ["\0"]}));
        assert!(is_plain(body["title"].as_str().unwrap()));
        assert_eq!(trigger.as_deref(), Some("/tags/0"));
        assert!(tries < 40, "{tries}");
    }

    #[test]
    fn a_long_text_is_halved_while_the_problem_holds() {
        let is_long = |body: &Value| body["title"].as_str().is_some_and(|title| title.len() > 255);
        let (body, trigger, _) = reduced(json!({"title": "a".repeat(4_096), "size": 1}), is_long);
        assert_eq!((body, trigger.as_deref()), (json!({"title": "a".repeat(256)}), Some("/title")));
    }
}
