//! Takes the things out of one successful exchange.

use std::cell::LazyCell;
use std::sync::Arc;

use restest_case::{Interaction, MASK, Place, Provenance, Reply, Spot, Text, pointer_to};
use restest_config::MemorySettings;
use restest_openapi::Location;
use restest_resources::{Facts, Resources, Role, id_in_address, names_its_object, unwrapped};
use serde_json::{Map, Value};

use crate::address::{Address, Fingerprint, Known, is_a_wildcard};
use crate::catalogue::{Catalogue, FROM_LOCATION, FieldId, PoolId, Seen, Side, Sort, Thing, WHOLE};
use crate::compact::Compact;
use crate::ledger::lifelines;

/// Items read from each end of a list.
const ITEMS_FROM_EACH_END: usize = 3;
const MOST_THINGS_IN_A_REPLY: usize = 32;
const USUAL_MOST_VALUES: usize = 16;
/// Longer objects are not kept whole.
const LONGEST_OBJECT_KEPT: usize = 8 * 1024;

type Values = Vec<(FieldId, Compact, Seen)>;

pub(crate) struct Reader<'a> {
    pub catalogue: &'a mut Catalogue,
    pub settings: &'a MemorySettings,
    pub interaction: &'a Interaction,
    /// It made the thing that it is about.
    pub is_made: bool,
    pub resources: &'a Resources,
    pub facts: &'a Facts,
    pub scope: Address,
    /// Only the thing that the exchange is about, and none that its reply holds besides.
    pub main_only: bool,
    pub others: Vec<Thing>,
}

impl Reader<'_> {
    /// The thing that the exchange is about, unless the reply is a list, and the other things that it shows.
    pub fn read(mut self) -> (Option<Thing>, Vec<Thing>) {
        let pool = Catalogue::own_pool(self.interaction.case.operation);
        let length = self.interaction.reply().map_or(0, |reply| reply.body.len());
        let readable = self.interaction.reply().filter(|_| length <= self.settings.longest_reply_read);
        let json = readable.and_then(Reply::json_in_passing);
        let (content, pointer) = json.as_deref().map_or((&Value::Null, Text::default()), unwrapped);
        let mut values = Vec::new();
        match content {
            Value::Array(items) => self.read_list(pool, items, &pointer, 1),
            Value::Object(map)
                if map.len() > 1 && self.facts.role == Role::Read && map.values().all(Value::is_object) =>
            {
                for (key, entry) in map {
                    self.read_other(pool, entry, &pointer_to(&pointer, key), 2);
                }
            }
            Value::Object(object) => {
                values = self.read_object(pool, object, &pointer, 1);
                self.keep_whole(&mut values, pool, content, &pointer);
            }
            scalar => self.keep(&mut values, pool, "id", scalar, || Spot::ReplyBody(pointer.clone()).into()),
        }
        if self.facts.role != Role::Read {
            self.read_location(pool, &mut values);
            self.read_request(pool, &mut values);
        }
        let is_made = self.is_made;
        let main =
            (self.facts.role != Role::Read || !values.is_empty()).then(|| self.thing(pool, &pointer, values, is_made));
        (main, self.others)
    }

    fn read_list(&mut self, pool: PoolId, items: &[Value], pointer: &str, depth: usize) {
        let is_near_an_end = |index: usize| index < ITEMS_FROM_EACH_END || index + ITEMS_FROM_EACH_END >= items.len();
        for (index, item) in items.iter().enumerate().filter(|(index, _)| is_near_an_end(*index)) {
            self.read_other(pool, item, &pointer_to(pointer, &index.to_string()), depth + 1);
        }
    }

    fn read_other(&mut self, pool: PoolId, value: &Value, pointer: &str, depth: usize) {
        if self.main_only
            || self.others.len() >= MOST_THINGS_IN_A_REPLY
            || depth > self.settings.as_deep_as_a_reply_is_read
        {
            return;
        }
        let mut values = Vec::new();
        let spot = || Spot::ReplyBody(pointer.into()).into();
        match value {
            Value::Object(object) => {
                values = self.read_object(pool, object, pointer, depth);
                if pool == Catalogue::own_pool(self.interaction.case.operation) && pointer.ends_with("/0") {
                    self.keep_whole(&mut values, pool, value, pointer);
                }
            }
            Value::Array(items) => self.read_list(pool, items, pointer, depth - 1),
            Value::String(_) => self.keep(&mut values, pool, "name", value, spot),
            _ => self.keep(&mut values, pool, "id", value, spot),
        }
        if !values.is_empty() {
            let thing = self.thing(pool, pointer, values, false);
            self.others.push(thing);
        }
    }

    fn read_object(&mut self, pool: PoolId, object: &Map<String, Value>, pointer: &str, depth: usize) -> Values {
        let mut values = Vec::with_capacity(object.len().min(USUAL_MOST_VALUES));
        for (key, value) in object {
            self.keep(&mut values, pool, key, value, || Seen::AsAMember);
            if !(value.is_object() || value.is_array()) || depth >= self.settings.as_deep_as_a_reply_is_read {
                continue;
            }
            let here = LazyCell::new(|| pointer_to(pointer, key));
            match value {
                // `owner: {login}` also reads as `owner login`, which keeps a thing and its parent together.
                Value::Object(inner) => {
                    for (inner_key, value) in inner.iter().filter(|(key, _)| names_its_object(key)) {
                        let spot = || Spot::ReplyBody(pointer_to(&here, inner_key)).into();
                        self.keep(&mut values, pool, &Text::from_iter([key, ".", inner_key]), value, spot);
                    }
                }
                _ => self.keep(&mut values, pool, key, &value[0], || Spot::ReplyBody(pointer_to(&here, "0")).into()),
            }
            if !self.main_only
                && (value.is_object() || value[0].is_object())
                && let Some(nested) = self.catalogue.nested_pool(key)
            {
                self.read_other(nested, value, &here, depth + 1);
            }
        }
        let noun = self.catalogue.pool(pool).nouns.first().copied();
        let in_an_address =
            object.iter().find_map(|(key, value)| Some((key, id_in_address(key, value, noun.as_ref())?)));
        if let Some((key, id)) = in_an_address.filter(|(key, _)| *key == "id" || !object.contains_key("id")) {
            let spot = || Spot::ReplyBodySegment(pointer_to(pointer, key)).into();
            self.keep(&mut values, pool, FROM_LOCATION, &segment_as_a_value(id), spot);
        }
        values
    }

    /// A pool's first objects are models for the bodies of new ones.
    fn keep_whole(&mut self, values: &mut Values, pool: PoolId, object: &Value, pointer: &str) {
        let is_first = self.catalogue.pool(pool).things.len() < 2;
        let is_unmasked = self.interaction.reply().is_some_and(|reply| !reply.key_hidden);
        if is_first && is_unmasked && !values.is_empty() && object.to_string().len() <= LONGEST_OBJECT_KEPT {
            let whole = self.catalogue.admit(pool, WHOLE, Sort::Object, Side::Reply);
            values.extend(whole.map(|field| (field, Compact::of(object), Spot::ReplyBody(pointer.into()).into())));
        }
    }

    fn read_location(&mut self, pool: PoolId, values: &mut Values) {
        // A 202 more often leads to the status of the work than to its result.
        let leads_to_the_thing = |reply: &&Reply| {
            let address = || Value::from(reply.header("location"));
            reply.status != 202 || id_in_address("self", &address(), self.facts.nouns.first()).is_some()
        };
        if let Some(text) = self.interaction.reply().filter(leads_to_the_thing).and_then(Reply::location_segment) {
            self.keep(values, pool, FROM_LOCATION, &segment_as_a_value(&text), || Spot::ReplyLocation.into());
        }
    }

    /// What the reply does not repeat is known from the request.
    fn read_request(&mut self, pool: PoolId, values: &mut Values) {
        let case = &self.interaction.case;
        let own_variable = self.facts.own.and(self.facts.variables.last()).map(|(name, _)| name);
        for parameter in &case.parameters {
            let is_own =
                parameter.location == Location::Path && own_variable.is_some_and(|name| parameter.name == name);
            if is_own || (parameter.location == Location::Query && self.settings.remember_accepted_requests) {
                let place = || Place::parameter(parameter.location, &parameter.name);
                self.keep_sent(values, pool, &parameter.name, &parameter.value, place);
            }
        }
        let Some(body) = case.body.as_ref().filter(|_| self.settings.remember_accepted_requests) else { return };
        let (content, pointer) =
            match body.value.as_object().filter(|object| object.len() == 1).and_then(|one| one.iter().next()) {
                Some((key, inner)) if inner.is_object() => (inner, pointer_to("", key)),
                _ => (&*body.value, Text::default()),
            };
        for (key, value) in content.as_object().into_iter().flatten() {
            let (value, index) = if value.is_array() { (&value[0], "/0") } else { (value, "") };
            self.keep_sent(values, pool, key, value, || Place::in_body(&(pointer_to(&pointer, key) + index)));
        }
    }

    fn keep(&mut self, values: &mut Values, pool: PoolId, label: &str, value: &Value, seen: impl FnOnce() -> Seen) {
        let field = self.new_field(values, pool, label, value, Side::Reply);
        values.extend(field.map(|field| (field, Compact::of(value), seen())));
    }

    fn keep_sent(&mut self, values: &mut Values, pool: PoolId, label: &str, value: &Value, at: impl FnOnce() -> Place) {
        let field = self.new_field(values, pool, label, value, Side::Request);
        values.extend(field.map(|field| (field, Compact::of(value), Spot::Request(at()).into())));
    }

    /// The field for a value that is worth keeping, unless `values` has one there already.
    fn new_field(&mut self, values: &Values, pool: PoolId, label: &str, value: &Value, side: Side) -> Option<FieldId> {
        let is_worth_keeping = match value {
            Value::String(text) => {
                (1..=self.settings.longest_value_kept).contains(&text.len())
                    && !text.contains(MASK)
                    && !is_a_wildcard(value)
            }
            other => other.is_number(),
        };
        let field = is_worth_keeping.then(|| self.catalogue.admit(pool, label, Sort::of(value), side))??;
        values.iter().all(|(known, ..)| *known != field).then_some(field)
    }

    /// Under a wildcard, a thing's parents are those that it names itself, as far as it does.
    fn scope_of(&self, pointer: &str, values: &Values) -> Address {
        if !self.scope.iter().any(|(_, known)| is_a_wildcard(&known.value)) {
            return Arc::clone(&self.scope);
        }
        let named = |resource| {
            let is_the_parent = |field: FieldId| self.catalogue.names_a_thing_of(field, self.resources.get(resource));
            let (field, value, _) =
                values.iter().find(|(field, _, seen)| is_the_parent(*field) && matches!(seen, Seen::AsAMember))?;
            let spot = Spot::ReplyBody(pointer_to(pointer, &self.catalogue.field(*field).label));
            let from = Some(Provenance { case: Arc::clone(&self.interaction.case), spot });
            Some(Known { value: value.to_value(), from, is_made: false })
        };
        let parent = |(resource, known): &(_, Known)| {
            Some((*resource, if is_a_wildcard(&known.value) { named(*resource)? } else { known.clone() }))
        };
        self.scope.iter().map_while(parent).collect()
    }

    fn thing(&self, pool: PoolId, pointer: &str, values: Values, is_made: bool) -> Thing {
        let noun = self.catalogue.pool(pool).nouns.first().map(|noun| noun.whole);
        let own = values.iter().filter(|(field, ..)| self.catalogue.is_own_identifier(*field));
        let prints = own.map(|(_, value, _)| Fingerprint::default().then(noun, &value.to_value())).collect();
        let scope = self.scope_of(pointer, &values);
        Thing {
            pool,
            case: Arc::clone(&self.interaction.case),
            pointer: pointer.into(),
            field_bits: values.iter().fold(0, |bits, (field, ..)| bits | field.bit()),
            values: values.into(),
            prints,
            lifelines: lifelines(&scope, self.resources).collect(),
            scope,
            is_made,
        }
    }
}

fn segment_as_a_value(segment: &str) -> Value {
    segment.parse::<u64>().map_or_else(|_| Value::from(segment), Value::from)
}
