//! The one way out of the generator. Whatever made a request, it is held here to the plan and the settings.

use restest_case::{HttpRequest, Origin, ParameterValue, Place, Stated, TestCase};
use restest_memory::{Class, Name, Role};
use restest_openapi::{Location, OperationId};
use serde_json::Value;

use crate::compose::Unbuildable;
use crate::workshop::Workshop;

impl Workshop {
    /// Whether the plan lets one more request go to the operation.
    pub fn is_open(&self, operation: OperationId) -> bool {
        let most = self.run.plan.most_requests(self.run.api.operation(operation));
        self.run.allowed.contains(operation) && most.is_none_or(|most| self.lore(operation).sent < most)
    }

    /// Refuses an operation that no request may go to, whatever its values.
    pub fn check_operation(&self, operation: OperationId) -> Result<(), Unbuildable> {
        let facts = self.topology.facts(operation);
        let empties_principals = facts.role == Role::Delete
            && facts.variables.is_empty()
            && facts.collection.is_some_and(|kind| self.topology.kind(kind).is_principal);
        let names_no_thing =
            facts.variables.is_empty() && matches!(facts.role, Role::Update | Role::Harm | Role::Delete);
        if self.protects_identity() && (facts.ends_the_session || empties_principals) {
            Err(Unbuildable::OwnIdentity)
        } else if self.run.settings.memory.change_only_what_the_run_made && names_no_thing {
            Err(Unbuildable::NotMade)
        } else {
            Ok(())
        }
    }

    pub fn pass(&self, case: &TestCase) -> Result<HttpRequest, Unbuildable> {
        self.check_operation(case.operation)?;
        let operation = self.run.api.operation(case.operation);
        let facts = self.topology.facts(case.operation);
        if self.run.settings.memory.change_only_what_the_run_made && !operation.method.is_safe() {
            let is_a_reference =
                |one: &&ParameterValue| one.location == Location::Path || Name::of(&one.name).class == Class::Id;
            let mut references = case.parameters.iter().filter(is_a_reference);
            let body = case.body.as_ref().filter(|body| !is_the_users(&body.origin));
            if !references.all(|parameter| self.is_ours(case, parameter))
                || body.is_some_and(|body| !self.refers_only_to_ours(case, &body.value, &Place::in_body(""), ""))
            {
                return Err(Unbuildable::NotMade);
            }
        }
        let spoiled = self.topology.spoiled_by(case.operation).filter(|_| self.protects_identity());
        if let Some((kind, (name, _))) = spoiled.zip(facts.variables.last())
            && let Some(parameter) = case.parameter(Location::Path, name)
            && (self.memory.is_own_identity(&parameter.value) || self.topology.kind(kind).is_principal)
            && !self.is_ours(case, parameter)
            && (self.topology.kind(kind).is_principal || !parameter.value.is_number())
        {
            return Err(Unbuildable::OwnIdentity);
        }
        Ok(restest_wire::encode(&self.run.api, &self.run.base_url, case)?)
    }

    fn protects_identity(&self) -> bool {
        self.run.settings.memory.protect_own_identity && !self.run.roster.users.is_empty()
    }

    fn is_ours(&self, case: &TestCase, parameter: &ParameterValue) -> bool {
        let place = Place::parameter(parameter.location, &parameter.name);
        match &parameter.origin {
            origin if is_the_users(origin) => true,
            Origin::Declared(stated) => *stated == Stated::Enumeration,
            _ => self.refers_only_to_ours(case, &parameter.value, &place, "id"),
        }
    }

    /// Made by the run, given by the user, or invented in a way that can hit nothing: a small number can.
    fn refers_only_to_ours(&self, case: &TestCase, value: &Value, place: &Place, name: &str) -> bool {
        match value {
            Value::Object(object) => {
                object.iter().all(|(key, inner)| self.refers_only_to_ours(case, inner, &place.child(key), key))
            }
            Value::Array(items) => (0..).zip(items).all(|(index, item): (u32, _)| {
                self.refers_only_to_ours(case, item, &place.child(&index.to_string()), name)
            }),
            _ if Name::of(name).class != Class::Id || self.is_supplied(case.operation, place, value) => true,
            _ => match case.derivations.iter().find(|derivation| derivation.place == *place) {
                Some(derivation) => self.memory.is_made(&derivation.from, value),
                None => {
                    let number = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok());
                    number.is_none_or(|number| number < 0.0)
                        && !value.is_boolean()
                        && !self.memory.is_own_identity(value)
                }
            },
        }
    }

    fn is_supplied(&self, operation: OperationId, place: &Place, value: &Value) -> bool {
        let dotted = place.dotted();
        let mut entries = self.run.dictionaries.for_operation(self.run.api.operation(operation));
        self.run.plan.fixed.contains_key(&dotted)
            || entries.any(|(_, at, values)| at == dotted && values.contains(value))
    }
}

fn is_the_users(origin: &Origin) -> bool {
    matches!(origin, Origin::Generated(source) if source == "fixed" || source.starts_with("dictionary:"))
}
