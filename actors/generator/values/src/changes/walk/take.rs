//! Taking one step of the walk from an accepted request.

use restest_case::{Intent, Place, TestCase, lies_within};
use restest_openapi::{Location, MediaKind};
use restest_run::Pcg;
use restest_schema::Direction;
use serde_json::Value;

use super::{Edge, Node, Step, Walk};
use crate::Slot;
use crate::changes::edit::{Change, Edit, remove};
use crate::changes::operators::{Form, Limit, Operator};
use crate::changes::survey::{Scene, content_of};
use crate::changes::{Changes, pinned, successor};

const SOURCE: &str = "boundary";

struct Walker<'a> {
    changes: &'a Changes,
    nodes: &'a [Node],
    case: TestCase,
    rng: &'a mut Pcg,
}

impl Walk {
    pub fn take(&self, changes: &Changes, accepted: &TestCase, step: usize, rng: &mut Pcg) -> Option<TestCase> {
        let case = successor(accepted, Intent::Acceptable);
        let mut walker = Walker { changes, nodes: &self.nodes, case, rng };
        match self.steps.get(step)? {
            Step::RequiredOnly => walker.drop_optional(|_| false),
            Step::AllOptional => {
                let alone =
                    self.steps.iter().filter_map(|step| if let Step::Alone(node) = step { Some(*node) } else { None });
                for node in alone.filter(|node| self.nodes[*node].depth <= 1) {
                    walker.reach_without_branching(node);
                }
            }
            Step::Alone(node) => drop(walker.isolate(*node)?),
            Step::Without(node) => walker.leave_out(*node)?,
            Step::Break(node, operator) => return walker.violate(*node, operator),
            Step::ForbiddenZero(node) => {
                let (place, change) = (walker.open(*node)?, Change::put(0, "is 0, which is outside its limits"));
                // Decoders read the zero of an optional number as "not given".
                let change = change.coercible_if(!self.nodes[*node].required);
                return changes.violate(&walker.case, &place, Limit::Minimum.operator(), change);
            }
            Step::Member(node, member) => {
                let place = walker.open(*node)?;
                walker.put(&place, member.clone())?;
            }
            Step::On(node, limit) | Step::Past(node, limit) => {
                let is_past = matches!(self.steps[step], Step::Past(..));
                let place = walker.open(*node)?;
                let slot = slot_of(changes, &self.nodes[*node]);
                let value =
                    limit.value(&changes.values, &slot, walker.case.value_at(&place), is_past.into(), walker.rng)?;
                if is_past {
                    let change = limit.change(value, walker.is_in_json(&place), self.nodes[*node].required);
                    return changes.violate(&walker.case, &place, limit.operator(), change);
                }
                walker.put(&place, value)?;
            }
        }
        Some(walker.finish())
    }
}

fn slot_of<'a>(changes: &'a Changes, node: &'a Node) -> Slot<'a> {
    let shape = changes.values.run.api.schemas.shape(node.schema);
    let description = shape.description.as_deref();
    Slot {
        path: &node.path,
        name: &node.name,
        schema: node.schema,
        shape,
        description,
        required: true,
        depth: node.depth,
    }
}

impl Walker<'_> {
    /// A value on one limit can break another rule, and fields can exclude each other.
    fn finish(mut self) -> TestCase {
        let parameters =
            self.case.parameters.iter().map(|parameter| Place::parameter(parameter.location, &parameter.name));
        if parameters.chain([Place::in_body("")]).any(|place| self.changes.breaks_the_document(&self.case, &place)) {
            self.case.intent = Intent::Unknown;
        }
        self.case
    }

    fn is_in_json(&self, place: &Place) -> bool {
        let body = self.case.body.as_ref().filter(|_| place.location == Location::Body);
        body.is_some_and(|body| MediaKind::of(&body.media_type) == MediaKind::Json)
    }

    fn put(&mut self, place: &Place, value: Value) -> Option<()> {
        Edit::Put(value).apply(&self.changes.values.run.api, &mut self.case, place, SOURCE)
    }

    /// Keeps the body, which documents often call optional by mistake.
    fn drop_optional(&mut self, is_kept: impl Fn(&Place) -> bool) {
        let scene = Scene::of(&self.changes.values, &self.case);
        let sites = scene
            .sites
            .into_iter()
            .filter(|site| !site.required && !site.is_whole_body() && !site.path.ends_with("[]"));
        let optional: Vec<_> = sites.map(|site| site.place).filter(|place| !is_kept(place)).collect();
        for place in optional {
            remove(&mut self.case, &place);
        }
    }

    /// Of what is optional, keeps the node and the way to it. A branch keeps only what makes it that branch.
    fn isolate(&mut self, index: usize) -> Option<Place> {
        let (place, is_a_branch) = (self.reach(index)?, matches!(self.nodes[index].link, Edge::Branch(_)));
        self.drop_optional(|other| other.holds(&place) || (place.holds(other) && !is_a_branch));
        self.reach(index)
    }

    /// Gives the node's object all of its other properties.
    fn leave_out(&mut self, index: usize) -> Option<()> {
        let (nodes, run) = (self.nodes, &self.changes.values.run);
        let parent = nodes[index].link.parent();
        for (sibling, node) in nodes.iter().enumerate().filter(|(_, node)| node.link.parent() == parent) {
            if !run.api.schemas.shape(node.schema).read_only && !node.is_hal() {
                self.reach(sibling);
            }
        }
        let place = self.open(index)?;
        remove(&mut self.case, &place).then_some(())
    }

    fn violate(mut self, index: usize, operator: &Operator) -> Option<TestCase> {
        let place = self.open(index)?;
        let scene = Scene::of(&self.changes.values, &self.case);
        let site = scene.sites.iter().find(|site| site.place == place)?;
        let change = (operator.change)(site, &scene, Form { coercible: false, is_first: true }, self.rng)?;
        self.changes.violate(&self.case, &place, operator.name, change)
    }

    fn fits(&self, index: usize, value: &Value) -> bool {
        let schemas = &self.changes.values.run.api.schemas;
        !value.is_null() && schemas.is_valid(self.nodes[index].schema, value, Direction::Request).unwrap_or(true)
    }

    /// Reaches the node only if the request is already in the branch that has it.
    fn reach_without_branching(&mut self, index: usize) -> Option<Place> {
        let node = &self.nodes[index];
        let branch = node.link.parent().filter(|parent| matches!(self.nodes[*parent].link, Edge::Branch(_)));
        let is_in_it = |branch| self.case.body.as_ref().is_some_and(|body| self.fits(branch, &body.value));
        if matches!(node.link, Edge::Branch(_)) || !branch.is_none_or(is_in_it) { None } else { self.reach(index) }
    }

    /// The node's place, if its value may be replaced.
    fn open(&mut self, index: usize) -> Option<Place> {
        let place = self.reach(index)?;
        let run = &self.changes.values.run;
        let holds_a_fixed_place = run.plan.fixed.keys().any(|fixed| lies_within(fixed, &self.nodes[index].path));
        let is_guarded = pinned::guards_a_thing(run, run.api.operation(self.case.operation), place.location);
        (!holds_a_fixed_place && !is_guarded).then_some(place)
    }

    /// The node's place, with a value invented for it and for each of its parents that has none.
    fn reach(&mut self, index: usize) -> Option<Place> {
        let node = &self.nodes[index];
        let place = match node.link {
            Edge::Parameter(location) => Place::parameter(location, &node.name),
            Edge::Body => {
                let operation = self.changes.values.run.api.operation(self.case.operation);
                if content_of(operation, &self.case)?.schema != Some(node.schema) {
                    remove(&mut self.case, &Place::in_body(""));
                }
                Place::in_body("")
            }
            Edge::Property(parent) => self.reach(parent)?.child(&node.name),
            Edge::Item(parent) => self.reach(parent)?.child("0"),
            Edge::Branch(parent) => self.reach(parent)?,
        };
        let will_do = |value: &Value| {
            if matches!(node.link, Edge::Branch(_)) { self.fits(index, value) } else { !value.is_null() }
        };
        if !self.case.value_at(&place).is_some_and(will_do) {
            // At the root, the value is never null.
            let slot = Slot { depth: 0, ..slot_of(self.changes, node) };
            let value = pinned::invent(&self.changes.values, &slot, self.rng)?;
            self.put(&place, value)?;
        }
        Some(place)
    }
}
