//! What the jobs under way are working on. Their steps prove nothing if another request of the run changes that.

use std::collections::BTreeMap;

use restest_case::{TestCase, Text};
use restest_openapi::Location;
use restest_resources::{Class, Effect, Name, Noun, Resources, Role, spelling};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct JobId(pub u64);

/// A request that writes, as far as it matters to others.
#[derive(Clone, Debug)]
pub(crate) struct Write {
    noun: Option<Noun>,
    path: Vec<Text>,
    /// What it names in its path and elsewhere, each with what that is.
    named: Vec<(Option<Noun>, Text)>,
    /// It may remove or rename the last thing in its path.
    spoils: bool,
    /// It may change any thing below its path.
    pub is_wide: bool,
}

/// One job's.
#[derive(Default)]
struct Claim {
    /// What it made, each with the path that it was made under.
    things: Vec<(Option<Noun>, Text, Vec<Text>)>,
    /// Its writes. What they name must stay.
    rests_on: Vec<Write>,
    lists: Vec<(Noun, Vec<Text>)>,
}

#[derive(Default)]
pub(crate) struct Claims {
    by_job: BTreeMap<JobId, Claim>,
}

impl Write {
    pub fn of(resources: &Resources, case: &TestCase) -> Option<Self> {
        let facts = Some(resources.facts(case.operation)).filter(|facts| facts.effect != Effect::Reads)?;
        let path = facts.path_of(case);
        let in_the_path = facts.variables.iter().map(|(_, id)| resources.get(*id).noun).zip(path.iter().cloned());
        let query =
            case.parameters.iter().filter(|it| it.location == Location::Query).map(|it| (it.name.as_str(), &it.value));
        let body =
            case.body.iter().filter_map(|body| restest_resources::unwrapped(&body.value).0.as_object()).flatten();
        let fields =
            query.chain(body.map(|(key, value)| (key.as_str(), value))).map(|(key, value)| (Name::of(key), value));
        let own = facts.nouns.first().copied();
        let references = fields.filter(|(name, _)| name.class != Class::Other).flat_map(|(name, value)| {
            let values = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter().take(16);
            values.filter_map(move |value| Some((name.noun.or(own), spelling(value)?)))
        });
        let harms = matches!(facts.role, Role::Delete | Role::Harm);
        let is_on_a_collection = facts.collection.is_some() && facts.role != Role::Create;
        Some(Self {
            noun: own,
            named: in_the_path.chain(references).collect(),
            spoils: !path.is_empty() && (harms || facts.own.is_some()) && !is_on_a_collection,
            is_wide: is_on_a_collection || (harms && path.is_empty()),
            path,
        })
    }

    fn names(&self, noun: Option<Noun>, value: &Text) -> bool {
        // Every collection counts from 1, so a short value is the same thing only under a like noun.
        let is_alike = |other: Option<Noun>| noun.zip(other).is_none_or(|(noun, other)| noun.likeness(other) > 0.0);
        self.named.iter().any(|(other, named)| named == value && (value.len() >= 8 || is_alike(*other)))
    }
}

impl Claim {
    fn is_touched_by(&self, write: &Write) -> bool {
        let is_beside = |path: &[Text]| write.path.iter().zip(path).all(|(one, other)| one == other);
        let target = write.path.len().checked_sub(1).filter(|_| write.spoils).map(|last| &write.named[last]);
        let undermines = |own: &Write| {
            let is_above = own.path.starts_with(&write.path)
                && (write.path.is_empty() || own.noun == write.noun || own.path.len() > write.path.len());
            (write.is_wide && is_above)
                || target.is_some_and(|(noun, value)| own.names(*noun, value) && is_beside(&own.path))
        };
        self.things.iter().any(|(noun, value, path)| write.names(*noun, value) && (value.len() >= 8 || is_beside(path)))
            || self.rests_on.iter().any(undermines)
            || self.lists.iter().any(|(noun, path)| {
                let is_in_it = write.noun == Some(*noun) && is_beside(path);
                is_in_it
                    || (write.path.len() > path.len()
                        && write.path.starts_with(path)
                        && write.named[path.len()].0 == Some(*noun))
            })
    }
}

impl Claims {
    /// The other jobs whose work `write` could spoil.
    pub fn touched_by(&self, write: &Write, own: Option<JobId>) -> Vec<JobId> {
        let others = self.by_job.iter().filter(|(job, _)| Some(**job) != own);
        others.filter(|(_, claim)| claim.is_touched_by(write)).map(|(job, _)| *job).collect()
    }

    fn of(&mut self, job: JobId) -> &mut Claim {
        self.by_job.entry(job).or_default()
    }

    pub fn is_touched(&self, job: JobId, write: &Write) -> bool {
        self.by_job.get(&job).is_some_and(|claim| claim.is_touched_by(write))
    }

    pub fn rest_on(&mut self, job: JobId, write: Write) {
        let writes = &mut self.of(job).rests_on;
        if writes.iter().all(|known| known.named != write.named) {
            writes.push(write);
        }
    }

    pub fn hold_thing(&mut self, job: JobId, creation: &Write, identifiers: Vec<Text>) {
        let things = identifiers.into_iter().map(|value| (creation.noun, value, creation.path.clone()));
        self.of(job).things.extend(things);
    }

    pub fn hold_list(&mut self, job: JobId, resources: &Resources, read: &TestCase) {
        let facts = resources.facts(read.operation);
        let list = facts.nouns.first().map(|noun| (*noun, facts.path_of(read)));
        let lists = &mut self.of(job).lists;
        lists.extend(list.filter(|list| !lists.contains(list)));
    }

    pub fn release(&mut self, job: JobId) {
        self.by_job.remove(&job);
    }
}

#[cfg(test)]
mod tests {
    use restest_case::{BodyValue, Origin, ParameterValue};
    use restest_openapi::Api;
    use serde_json::{Value, json};

    use super::*;

    const OPERATIONS: [&str; 9] = [
        "POST /notes",
        "GET /notes",
        "DELETE /notes",
        "PUT /notes/{id}",
        "DELETE /notes/{id}",
        "POST /notes/{id}/tags",
        "DELETE /folders/{id}",
        "PUT /pens/{id}",
        "POST /moves",
    ];

    fn case(api: &Api, operation: &str, id: u32, body: Value) -> TestCase {
        let id =
            ParameterValue { name: "id".into(), location: Location::Path, value: id.into(), origin: Origin::RANDOM };
        let body = Some(BodyValue::new("application/json", body, Origin::RANDOM));
        TestCase {
            operation: api.operation_named(operation).unwrap().id,
            parameters: vec![id],
            body,
            ..TestCase::default()
        }
    }

    /// Whether the request touches a job that has made the note 7 in the folder 3.
    fn touches(holds_the_list: bool, operation: &str, id: u32, body: Value) -> bool {
        let api = restest_openapi::from_text(&restest_fixtures::documents::of(&OPERATIONS)).unwrap();
        let (resources, mut claims) = (Resources::of(&api), Claims::default());
        let creation = Write::of(&resources, &case(&api, "POST /notes", 0, json!({"folderId": 3}))).unwrap();
        claims.hold_thing(JobId(1), &creation, vec!["7".into()]);
        claims.rest_on(JobId(1), creation);
        if holds_the_list {
            claims.hold_list(JobId(1), &resources, &case(&api, "GET /notes", 0, Value::Null));
        }
        let write = Write::of(&resources, &case(&api, operation, id, body)).unwrap();
        assert_eq!(claims.touched_by(&write, Some(JobId(1))), []);
        claims.is_touched(JobId(1), &write)
    }

    #[test]
    fn a_write_to_a_jobs_thing_or_to_what_that_rests_on_touches_it() {
        for (operation, id) in
            [("PUT /notes/{id}", 7), ("POST /notes/{id}/tags", 7), ("DELETE /notes", 0), ("DELETE /folders/{id}", 3)]
        {
            assert!(touches(false, operation, id, Value::Null), "{operation}");
        }
        assert!(touches(false, "POST /moves", 0, json!({"noteId": 7})));
        assert!(touches(false, "POST /notes", 0, json!({"id": 7})));
    }

    #[test]
    fn the_same_number_elsewhere_does_not() {
        for (operation, id) in
            [("DELETE /notes/{id}", 70), ("PUT /pens/{id}", 7), ("DELETE /folders/{id}", 7), ("POST /notes", 0)]
        {
            assert!(!touches(false, operation, id, json!({"pages": 7})), "{operation}");
        }
    }

    #[test]
    fn a_held_list_keeps_every_write_from_its_collection() {
        for operation in ["POST /notes", "DELETE /notes/{id}", "POST /notes/{id}/tags"] {
            assert!(touches(true, operation, 70, Value::Null), "{operation}");
        }
        assert!(!touches(true, "PUT /pens/{id}", 70, Value::Null));
    }
}
