//! The boundary walk: every declared limit from both sides, every member of a list, every optional field.

mod take;

use restest_openapi::{Location, Operation};
use restest_schema::{JsonType, SchemaId, Shape};
use serde_json::Value;

use super::operators::Limit;
use super::{Changes, pinned};

/// The walk covers this many places of an operation, the shallowest first.
const MOST_NODES: usize = 400;
const MOST_MEMBERS: usize = 300;

#[derive(Default)]
pub(super) struct Walk {
    nodes: Vec<Node>,
    steps: Vec<Step>,
}

/// A place that the operation's schemas declare.
struct Node {
    link: Link,
    path: String,
    name: String,
    schema: SchemaId,
    required: bool,
    depth: usize,
}

/// How a node is reached. The numbers are those of parent nodes.
#[derive(Clone, Copy)]
enum Link {
    Parameter(Location),
    Body,
    Property(usize),
    Item(usize),
    Branch(usize),
}

impl Link {
    fn parent(self) -> Option<usize> {
        match self {
            Self::Parameter(_) | Self::Body => None,
            Self::Property(parent) | Self::Item(parent) | Self::Branch(parent) => Some(parent),
        }
    }
}

enum Step {
    RequiredOnly,
    AllOptional,
    /// The node, and nothing else that is optional.
    Alone(usize),
    Member(usize, Value),
    On(usize, Limit),
    Past(usize, Limit),
}

impl Walk {
    pub fn plan(changes: &Changes, operation: &Operation) -> Self {
        let mut walk = Self { nodes: roots(operation), steps: Vec::new() };
        let run = &changes.values.run;
        let mut next = 0;
        while next < walk.nodes.len() {
            let shape = run.api.schemas.shape(walk.nodes[next].schema);
            if !shape.read_only && !shape.impossible && !pinned::is_fixed(run, &walk.nodes[next].path) {
                walk.add_steps(changes, operation, next, shape);
                if walk.nodes[next].depth < run.settings.generation.optional_nesting_depth && !walk.repeats(next) {
                    walk.add_children(next, shape);
                }
            }
            next += 1;
        }
        if walk.steps.iter().any(|step| matches!(step, Step::Alone(_))) {
            walk.steps.splice(..0, [Step::RequiredOnly, Step::AllOptional]);
        }
        walk
    }

    pub fn len(&self) -> usize {
        self.steps.len()
    }

    fn ancestors(&self, index: usize) -> impl Iterator<Item = &Node> {
        let parents =
            std::iter::successors(self.nodes[index].link.parent(), |parent| self.nodes[*parent].link.parent());
        parents.map(|parent| &self.nodes[parent])
    }

    /// Whether the node lies inside another of its own schema.
    fn repeats(&self, index: usize) -> bool {
        self.ancestors(index).any(|ancestor| ancestor.schema == self.nodes[index].schema)
    }

    fn add_children(&mut self, index: usize, shape: &Shape) {
        let Node { path, name, depth, .. } = &self.nodes[index];
        let node = |link, path, name: &str, schema, depth| Node {
            link,
            path,
            name: name.to_owned(),
            schema,
            required: true,
            depth,
        };
        let children: Vec<_> = if shape.alternatives.is_empty() {
            let properties = shape.properties.iter().map(|(name, schema)| Node {
                required: shape.required.contains(name),
                ..node(Link::Property(index), format!("{path}.{name}"), name, *schema, depth + 1)
            });
            let items = shape.items.filter(|_| shape.prefix_items.is_empty());
            properties
                .chain(items.map(|schema| node(Link::Item(index), format!("{path}[]"), name, schema, depth + 1)))
                .collect()
        } else {
            shape
                .alternatives
                .iter()
                .map(|branch| node(Link::Branch(index), path.clone(), name, branch.schema, *depth))
                .collect()
        };
        let room = MOST_NODES.saturating_sub(self.nodes.len());
        self.nodes.extend(children.into_iter().take(room));
    }

    fn add_steps(&mut self, changes: &Changes, operation: &Operation, index: usize, shape: &Shape) {
        let node = &self.nodes[index];
        let run = &changes.values.run;
        let is_hal = run.settings.generation.omit_hal_properties && matches!(&*node.name, "_links" | "_embedded");
        if is_hal || self.ancestors(index).any(|ancestor| matches!(&*ancestor.name, "_links" | "_embedded")) {
            return;
        }
        if !node.required || matches!(node.link, Link::Branch(_)) {
            self.steps.push(Step::Alone(index));
        }
        if !shape.alternatives.is_empty() {
            return;
        }
        let names_a_thing = matches!(node.link, Link::Parameter(Location::Path)) && !operation.method.is_safe();
        if names_a_thing && run.settings.memory.change_only_what_the_run_made {
            return;
        }
        let booleans = [Value::Bool(true), Value::Bool(false)];
        let members = shape.enumeration.as_deref().or((shape.types == [JsonType::Boolean]).then_some(&booleans));
        let members = members.filter(|members| members.len() > 1).unwrap_or_default().iter().take(MOST_MEMBERS);
        self.steps.extend(members.map(|member| Step::Member(index, member.clone())));
        for limit in Limit::all_of(shape) {
            // The least identifier is often the administrator's, which a write must not hit by design.
            if limit.can_be_reached(&changes.values, shape, 0) && !(names_a_thing && limit == Limit::Minimum) {
                self.steps.push(Step::On(index, limit));
            }
            if limit.can_be_reached(&changes.values, shape, 1) && changes.is_on(limit.operator()) {
                self.steps.push(Step::Past(index, limit));
            }
        }
    }
}

fn roots(operation: &Operation) -> Vec<Node> {
    let root = |link, name: &str, schema, required| Node {
        link,
        path: name.to_owned(),
        name: name.to_owned(),
        schema,
        required,
        depth: 0,
    };
    let parameters = operation.parameters.iter();
    let parameters = parameters.map(|parameter| {
        root(Link::Parameter(parameter.location), &parameter.name, parameter.schema, parameter.required)
    });
    let body = operation.body.as_ref().filter(|body| body.required || !operation.method.is_safe());
    let schema = body.and_then(|body| body.contents.first()?.schema);
    parameters.chain(schema.map(|schema| root(Link::Body, "body", schema, true))).collect()
}
