//! Sending recorded requests again, with the identifiers and names that hold now.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use restest_case::{CaseId, Interaction, Origin, Place, Reply, Spot, TestCase};
use restest_openapi::Location;
use restest_resources::{Class, Name, is_single_use};
use restest_run::{Pcg, Run};
use restest_schema::{Direction, SchemaId};
use serde_json::Value;

use crate::alike::alike;
use crate::draw::word;
use crate::{Part, is_the_target, parts_of, rewrite};

const RENEWAL_ATTEMPTS: usize = 4;
const TAKEN: [&str; 3] = ["already", "duplicate", "unique"];

/// One pass over a series of requests.
#[derive(Default)]
pub struct Resending {
    /// By the id that each request was recorded under.
    exchanges: BTreeMap<CaseId, Arc<Interaction>>,
    /// Each fresh value, and what stands for it in this pass.
    renewed: HashMap<Value, Value>,
}

impl Resending {
    pub fn note(&mut self, recorded: CaseId, exchange: Arc<Interaction>) {
        self.exchanges.insert(recorded, exchange);
    }

    pub fn exchange(&self, recorded: CaseId) -> Option<Arc<Interaction>> {
        self.exchanges.get(&recorded).cloned()
    }

    /// Whether a value can be taken from that spot of the exchange.
    pub fn yields(exchange: &Interaction, spot: &Spot) -> bool {
        value_at(exchange, spot).is_some()
    }

    /// The value at that spot of the exchange, in the type of the one that it replaces.
    pub fn yielded(exchange: &Interaction, spot: &Spot, old: &Value) -> Option<Value> {
        value_at(exchange, spot).map(|new| in_the_type_of(old, new))
    }

    /// Gives `case` new fresh values, and the values that the requests noted so far have yielded. Returns the places
    /// for which those yielded nothing.
    pub fn update(&mut self, run: &Run, case: &mut TestCase, rng: &mut Pcg) -> Vec<Place> {
        self.renew(run, case, rng);
        (0..case.derivations.len()).filter_map(|index| self.carry(run, case, index).err()).collect()
    }

    /// If `refusal` says that something is taken, gives new values to the texts at the top of the body that it
    /// mentions or that read as names. False if nothing was changed.
    pub fn rename(run: &Run, case: &mut TestCase, refusal: &Reply, rng: &mut Pcg) -> bool {
        let said = String::from_utf8_lossy(&refusal.body).to_lowercase();
        if refusal.status != 409 && (refusal.status < 400 || !TAKEN.iter().any(|word| said.contains(word))) {
            return false;
        }
        let mut has_changed = false;
        for Part { place, name, schema, .. } in parts_of(run, case) {
            let (class, name) = (Name::of(&name).class, name.to_lowercase());
            let is_mentioned = said.split(|letter: char| !letter.is_alphanumeric()).any(|word| word == name);
            let is_a_name = is_mentioned || class == Class::Name;
            let is_at_the_top = place.location == Location::Body && place.pointer.matches('/').count() == 1;
            let old = case.value_at(&place).filter(|old| is_a_name && is_at_the_top && old.is_string());
            let new = old.map(|old| alike(old, rng).unwrap_or_else(|| word(rng).into()));
            if let Some(new) = new.filter(|new| run.api.schemas.is_valid(schema, new, Direction::Request) != Ok(false))
            {
                has_changed |= rewrite(case, &place, new);
                case.forget_within(&place);
                case.fresh.push(place);
            }
        }
        has_changed
    }

    fn renew(&mut self, run: &Run, case: &mut TestCase, rng: &mut Pcg) {
        let parts = parts_of(run, case);
        for place in case.fresh.clone() {
            let Some(old) = case.value_at(&place) else { continue };
            let schema = parts.iter().find(|part| part.place == place).map_or(SchemaId::ANY, |part| part.schema);
            let fits = |value: &Value| run.api.schemas.is_valid(schema, value, Direction::Request).unwrap_or(true);
            let Some(new) = (0..RENEWAL_ATTEMPTS).filter_map(|_| alike(old, rng)).find(fits) else { continue };
            let renewed = self.renewed.entry(old.clone());
            if is_an_idempotency_key(&place) { _ = renewed.insert_entry(new) } else { _ = renewed.or_insert(new) }
        }
        // A text that was chosen once may be used in several places, and in later requests.
        let is_distinctive = |value: &Value| value.as_str().is_some_and(|text| text.len() >= 8);
        let places: BTreeSet<_> = parts.into_iter().map(|part| part.place).chain(case.fresh.clone()).collect();
        for place in places {
            let old = case.value_at(&place).filter(|old| is_distinctive(old) || case.fresh.contains(&place));
            if let Some(new) = old.and_then(|old| self.renewed.get(old)) {
                rewrite(case, &place, new.clone());
            }
        }
    }

    /// A derivation from a request that was not sent again stays as it is.
    fn carry(&self, run: &Run, case: &mut TestCase, index: usize) -> Result<(), Place> {
        let derivation = &case.derivations[index];
        let recorded = derivation.from.case.id;
        let (Some(exchange), Some(old)) = (self.exchanges.get(&recorded), case.value_at(&derivation.place)) else {
            return Ok(());
        };
        let place = derivation.place.clone();
        let Some(new) = value_at(exchange, &derivation.from.spot) else { return Err(place) };
        let new = in_the_type_of(old, new);
        let method = |case: &TestCase| &run.api.operation(case.operation).method;
        let was_only_found = method(&exchange.case).is_safe() && exchange.case.derivations.is_empty();
        let is_a_parent = place.location == Location::Path && !is_the_target(run, case, &place);
        // Whatever a list shows there now could be the administrator.
        if was_only_found && !is_a_parent && method(case) == "DELETE" && new != *old {
            return Err(place);
        }
        // Only a part of an object may have been taken over, so the rest is left as it was sent.
        if !old.is_object() && old.is_array() == new.is_array() {
            rewrite(case, &place, new);
        }
        case.derivations[index].from.case = Arc::clone(&exchange.case);
        let origins = case.parameters.iter_mut().map(|parameter| &mut parameter.origin);
        for origin in origins.chain(case.body.iter_mut().map(|body| &mut body.origin)) {
            if *origin == Origin::Derived(recorded) {
                *origin = Origin::Derived(exchange.case.id);
            }
        }
        Ok(())
    }
}

/// With the key of an earlier request, the API would only repeat that one's answer.
pub fn is_an_idempotency_key(place: &Place) -> bool {
    place.location == Location::Header && is_single_use(&place.name)
}

fn value_at(exchange: &Interaction, spot: &Spot) -> Option<Value> {
    let reply = exchange.reply().filter(|reply| reply.status < 400)?;
    match spot {
        Spot::ReplyBody(pointer) => {
            let body = reply.json()?;
            body.pointer(pointer).or_else(|| body.pointer(&of_first_items(pointer))).cloned()
        }
        Spot::ReplyBodySegment(pointer) => {
            let address = value_at(exchange, &Spot::ReplyBody(pointer.clone()))?;
            address.as_str()?.trim_end_matches('/').rsplit('/').next().map(Value::from)
        }
        Spot::ReplyLocation => reply.location_segment().map(Value::from),
        Spot::ReplyHeader(name) => reply.header(name.as_str()).map(Value::from),
        Spot::NextPage(name) => reply.next_page()?.into_iter().find(|(key, _)| key == name).map(|(_, it)| it.into()),
        Spot::Request(place) => exchange.case.value_at(place).cloned(),
    }
}

/// On another server a list may be shorter.
fn of_first_items(pointer: &str) -> String {
    pointer.split('/').map(|key| if key.parse::<usize>().is_ok() { "0" } else { key }).collect::<Vec<_>>().join("/")
}

fn in_the_type_of(old: &Value, new: Value) -> Value {
    match (old, &new) {
        (Value::String(_), Value::Number(number)) => number.to_string().into(),
        (Value::Number(_), Value::String(text)) => text.parse().map_or(new, Value::Number),
        _ => new,
    }
}
