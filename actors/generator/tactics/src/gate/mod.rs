//! The one way out. Whatever made a request, it is held here to the plan, and kept from what the run did not make.

mod path;
mod references;
mod refusal;

use std::sync::Arc;

use restest_case::{HttpRequest, Interaction, Origin, Place, TestCase};
use restest_memory::Known;
use restest_openapi::{OperationId, OperationSet};
use restest_resources::{Creation, Effect, Ownership, ResourceId, Role, spelling};
use restest_run::Run;
use restest_values::{Part, parts_of, remove};
use serde_json::Value;

use self::path::{Named, Paths, Standing};
use self::references::References;
pub use self::refusal::Refusal;

pub struct Gate {
    run: Arc<Run>,
    pub(crate) ownership: Ownership,
    /// Takes its place where the series of requests must not depend on the replies.
    unlearned: Option<Ownership>,
    /// The operations that [`Self::check_operation`] lets through.
    pub(crate) open: OperationSet,
    paths: Paths,
    /// The user's values in recorded steps, whose dictionaries are not at hand.
    supplied: Vec<(OperationId, String, Value)>,
}

impl Gate {
    pub fn new(run: Arc<Run>) -> Self {
        let logins = run.roster.users.iter().filter_map(|user| user.login.as_deref());
        let ownership = Ownership::new(Arc::clone(&run.resources), logins);
        let unlearned = run
            .settings
            .repeats_exactly(&run.plan)
            .then(|| Ownership::new(Arc::clone(&run.resources), std::iter::empty()));
        let gate = Self {
            ownership,
            unlearned,
            open: OperationSet::default(),
            paths: Paths::of(&run),
            supplied: Vec::new(),
            run,
        };
        Self { open: gate.run.allowed.iter().filter(|id| gate.check_operation(*id).is_ok()).collect(), ..gate }
    }

    /// Learns whose things the exchange showed or made.
    pub fn observe(&mut self, exchange: &Interaction) -> Creation {
        self.ownership.observe(exchange)
    }

    /// Takes the parameters that a recorded case had from the user as supplied.
    pub fn trust_the_users_values(&mut self, recorded: &TestCase) {
        let is_the_users =
            |it: &Origin| matches!(it, Origin::Generated(by) if by == "fixed" || by.starts_with("dictionary:"));
        let supplied = recorded.parameters.iter().filter(|parameter| is_the_users(&parameter.origin));
        self.supplied.extend(supplied.map(|it| (recorded.operation, it.name.to_string(), it.value.clone())));
    }

    /// Refuses an operation that no request may go to, whatever its values.
    pub fn check_operation(&self, operation: OperationId) -> Result<(), Refusal> {
        let (resources, facts) = (&self.run.resources, self.run.resources.facts(operation));
        let empties_principals = facts.role == Role::Delete
            && facts.variables.is_empty()
            && facts.collection.is_some_and(|resource| resources.get(resource).is_principal);
        if !self.run.allowed.contains(operation) {
            Err(Refusal::NotAllowed)
        } else if self.protects_identity() && (facts.ends_the_session || empties_principals) {
            Err(Refusal::OwnIdentity)
        } else if !self.guards(operation) || facts.effect == Effect::Adds || self.target_of(operation).is_some() {
            Ok(())
        } else if facts.variables.is_empty() {
            Err(Refusal::TooWide)
        } else {
            let may_be_ours = |(name, resource): &(String, _)| {
                self.paths.can_be_made(*resource) || self.has_supplies(operation, name)
            };
            if facts.variables.iter().any(may_be_ours) { Ok(()) } else { Err(Refusal::NotMade) }
        }
    }

    /// The request as it may go out.
    pub fn pass(&self, case: &TestCase) -> Result<HttpRequest, Refusal> {
        self.check(case)?;
        Ok(restest_wire::encode(&self.run.api, &self.run.base_url, case)?)
    }

    /// Takes out the optional parts that keep the request from passing.
    pub(crate) fn trim(&self, case: &mut TestCase) -> Result<(), Refusal> {
        loop {
            let refusal = match self.check(case) {
                Err(refusal @ Refusal::Reference(..)) => refusal,
                checked => return checked,
            };
            let Refusal::Reference(place, _) = &refusal else { return Err(refusal) };
            let is_spare = |part: &Part| {
                let is_an_item = part.place.pointer.rsplit('/').next().is_some_and(|key| key.parse::<usize>().is_ok());
                !part.required && !is_an_item && part.place.holds(place) && part.place != Place::in_body("")
            };
            let mut spare = parts_of(&self.run, case).into_iter().rfind(is_spare).map(|part| part.place);
            spare.take_if(|spare| self.target_of(case.operation).is_some_and(|target| target.holds(spare)));
            spare.filter(|spare| remove(case, spare)).ok_or(refusal)?;
        }
    }

    fn check(&self, case: &TestCase) -> Result<(), Refusal> {
        self.check_operation(case.operation)?;
        let (guards, spares_identity) = (self.guards(case.operation), self.spares_identity(case.operation));
        if !guards && !spares_identity {
            return Ok(());
        }
        let is_supplied = |place: &Place, value: &Value| self.is_supplied(case.operation, &place.dotted(), value);
        let standings = self.paths.standings(&self.run, self.known(), case, &is_supplied);
        let facts = self.run.resources.facts(case.operation);
        if spares_identity && standings.last().is_some_and(|last| *last == Standing::Foreign) {
            let name = facts.path_of(case).pop().unwrap_or_default();
            if self.is_an_identity(case.operation, &name) {
                return Err(Refusal::OwnIdentity);
            }
        }
        if guards {
            self.paths.check(facts, &standings)?;
            self.references(case.operation, standings.contains(&Standing::Made)).check(case, &is_supplied)?;
        }
        Ok(())
    }

    /// Whether the operation's requests may name only certain things.
    pub(crate) fn guards(&self, operation: OperationId) -> bool {
        self.run.settings.memory.change_only_what_the_run_made
            && self.run.resources.facts(operation).effect != Effect::Reads
    }

    /// Whether a remembered value is worth trying for the path variable of `resource`, after those in `scope`.
    pub(crate) fn may_name(
        &self,
        operation: OperationId,
        resource: ResourceId,
        scope: &[(ResourceId, Known)],
        known: &Known,
    ) -> bool {
        let (facts, guards) = (self.run.resources.facts(operation), self.guards(operation));
        let position = facts.variables.iter().position(|(_, other)| *other == resource);
        let Some(position) = position.filter(|_| guards || self.spares_identity(operation)) else { return true };
        let value_of = |(_, parent): &(String, ResourceId)| {
            scope
                .iter()
                .find(|(other, _)| other == parent)
                .and_then(|(_, known)| spelling(&known.value))
                .unwrap_or_default()
        };
        let parents: Vec<_> = facts.variables[..position].iter().map(value_of).collect();
        let value = spelling(&known.value).unwrap_or_default();
        let named =
            Named { position, parents: &parents, value: &value, from: known.from.as_ref().map(|from| &*from.case) };
        let may_be_foreign = match guards {
            true => self.paths.may_be_foreign(facts, position),
            false => position + 1 < facts.variables.len() || !self.is_an_identity(operation, &value),
        };
        may_be_foreign || self.paths.standing(&self.run, self.known(), facts, &named) != Standing::Foreign
    }

    /// Whether a remembered value is worth trying for the field `label`, outside the path.
    pub(crate) fn may_refer(
        &self,
        operation: OperationId,
        label: &str,
        value: &Value,
        from: Option<&TestCase>,
    ) -> bool {
        let is_inside = !self.run.resources.facts(operation).variables.is_empty();
        !self.guards(operation) || self.references(operation, is_inside).may_borrow(label, value, from)
    }

    /// The field by which an operation without a thing in its path names the one that it changes.
    pub(crate) fn target_of(&self, operation: OperationId) -> Option<&Place> {
        self.paths.target_of(operation)
    }

    fn references(&self, operation: OperationId, is_inside: bool) -> References<'_> {
        let facts = self.run.resources.facts(operation);
        References { run: &self.run, ownership: self.known(), paths: &self.paths, operation, facts, is_inside }
    }

    fn known(&self) -> &Ownership {
        self.unlearned.as_ref().unwrap_or(&self.ownership)
    }

    fn protects_identity(&self) -> bool {
        self.run.settings.memory.protect_own_identity && !self.run.roster.users.is_empty()
    }

    fn spares_identity(&self, operation: OperationId) -> bool {
        self.protects_identity() && self.run.resources.spoiled_by(operation).is_some()
    }

    /// Whether the thing that the operation spoils could be the one that the run is signed in with.
    fn is_an_identity(&self, operation: OperationId, name: &str) -> bool {
        let resources = &self.run.resources;
        resources.spoiled_by(operation).is_some_and(|resource| resources.get(resource).is_principal)
            || (self.ownership.is_own_identity(name) && name.parse::<i64>().is_err())
    }

    fn has_supplies(&self, operation: OperationId, place: &str) -> bool {
        let mut entries = self.run.dictionaries.for_operation(self.run.api.operation(operation));
        self.run.plan.fixed.contains_key(place)
            || entries.any(|(_, at, _)| at == place)
            || self.supplied.iter().any(|(to, at, _)| (*to, at.as_str()) == (operation, place))
    }

    /// Whether the user gave this very value for the place, or one that holds it there.
    fn is_supplied(&self, operation: OperationId, place: &str, value: &Value) -> bool {
        fn holds(whole: &Value, value: &Value) -> bool {
            match whole {
                Value::Object(fields) => fields.values().any(|field| holds(field, value)),
                Value::Array(items) => items.iter().any(|item| holds(item, value)),
                _ => whole == value,
            }
        }
        let gives = |at: &str, given: &Value| restest_case::lies_within(place, at) && holds(given, value);
        let mut entries = self.run.dictionaries.for_operation(self.run.api.operation(operation));
        self.run.plan.fixed.iter().any(|(at, given)| gives(at, given))
            || entries.any(|(_, at, values)| values.iter().any(|given| gives(at, given)))
            || self.supplied.iter().any(|(to, at, given)| *to == operation && gives(at, given))
    }
}
