//! The boundary walk: every declared limit from both sides, every other rule broken, every member of a list, and
//! every optional field alone and left out.

mod take;

use restest_openapi::{Location, MediaKind, Operation};
use restest_schema::{Direction, JsonType, SchemaId, Shape};
use serde_json::Value;

use super::operators::{self, Limit, Operator};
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
    link: Edge,
    path: String,
    name: String,
    schema: SchemaId,
    required: bool,
    depth: usize,
}

impl Node {
    fn is_hal(&self) -> bool {
        matches!(&*self.name, "_links" | "_embedded")
    }
}

/// How a node is reached. The numbers are those of parent nodes.
#[derive(Clone, Copy)]
enum Edge {
    Parameter(Location),
    Body,
    Property(usize),
    Item(usize),
    Branch(usize),
}

impl Edge {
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
    /// Every property of the node's object but this one.
    Without(usize),
    /// A value that the schema allows.
    Member(usize, Value),
    /// Zero, where a limit forbids it.
    ForbiddenZero(usize),
    Break(usize, &'static Operator),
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
                ..node(Edge::Property(index), format!("{path}.{name}"), name, *schema, depth + 1)
            });
            let items = shape.items.filter(|_| shape.prefix_items.is_empty());
            properties
                .chain(items.map(|schema| node(Edge::Item(index), format!("{path}[]"), name, schema, depth + 1)))
                .collect()
        } else {
            shape
                .alternatives
                .iter()
                .map(|branch| node(Edge::Branch(index), path.clone(), name, branch.schema, *depth))
                .collect()
        };
        let room = MOST_NODES.saturating_sub(self.nodes.len());
        self.nodes.extend(children.into_iter().take(room));
    }

    fn add_steps(&mut self, changes: &Changes, operation: &Operation, index: usize, shape: &Shape) {
        let node = &self.nodes[index];
        let run = &changes.values.run;
        if (run.settings.generation.omit_hal_properties && node.is_hal()) || self.ancestors(index).any(Node::is_hal) {
            return;
        }
        if !node.required || matches!(node.link, Edge::Branch(_)) {
            self.steps.push(Step::Alone(index));
        }
        let is_nested = matches!(node.link, Edge::Property(_)) && node.depth > 1;
        if is_nested && !node.required {
            self.steps.push(Step::Without(index));
        } else if is_nested {
            self.steps.extend(changes.operator("dropRequired").map(|operator| Step::Break(index, operator)));
        }
        if shape.nullable && self.can_carry_null(operation, index) {
            self.steps.push(Step::Member(index, Value::Null));
        }
        if !shape.alternatives.is_empty() {
            return;
        }
        let names_a_thing = matches!(node.link, Edge::Parameter(Location::Path)) && !operation.method.is_safe();
        if names_a_thing && run.settings.memory.change_only_what_the_run_made {
            return;
        }
        let booleans = [Value::Bool(true), Value::Bool(false)];
        let members = shape.enumeration.as_deref().or((shape.types == [JsonType::Boolean]).then_some(&booleans));
        let members = members.filter(|members| members.len() > 1).unwrap_or_default().iter();
        let members = members.filter(|member| !member.is_null()).take(MOST_MEMBERS);
        self.steps.extend(members.map(|member| Step::Member(index, member.clone())));
        for limit in Limit::all_of(shape) {
            // The least identifier is often the administrator's, which a write must not hit by design.
            if limit.can_be_reached(&changes.values, shape, 0) && !(names_a_thing && limit == Limit::Minimum) {
                self.steps.push(Step::On(index, limit));
            }
            if limit.can_be_reached(&changes.values, shape, 1) && changes.operator(limit.operator()).is_some() {
                self.steps.push(Step::Past(index, limit));
            }
        }
        if !names_a_thing {
            self.steps.extend(zero_step(changes, index, node.schema, shape));
        }
        let operators = operators::for_the_rules_of(shape).filter_map(|name| changes.operator(name));
        self.steps.extend(operators.map(|operator| Step::Break(index, operator)));
    }

    /// Whether the node is a property or an item of a JSON body.
    fn can_carry_null(&self, operation: &Operation, index: usize) -> bool {
        let content = operation.body.as_ref().and_then(|body| body.contents.first());
        matches!(self.nodes[index].link, Edge::Property(_) | Edge::Item(_))
            && self.ancestors(index).any(|ancestor| matches!(ancestor.link, Edge::Body))
            && content.is_some_and(|content| MediaKind::of(&content.media_type) == MediaKind::Json)
    }
}

/// Zero divides, empties and reads as "not given". None for what is no number, and where a limit's steps send it.
fn zero_step(changes: &Changes, index: usize, schema: SchemaId, shape: &Shape) -> Option<Step> {
    let zero = Value::from(0);
    let is_number = matches!(shape.likely_type(), Some(JsonType::Integer | JsonType::Number));
    let sends_it =
        |limit: Limit| (0..=1).any(|steps| limit.number(&changes.values, shape, steps).is_some_and(|it| it == 0.0));
    if !is_number || shape.enumeration.is_some() || Limit::all_of(shape).into_iter().any(sends_it) {
        None
    } else if changes.values.run.api.schemas.is_valid(schema, &zero, Direction::Request) == Ok(true) {
        Some(Step::Member(index, zero))
    } else {
        let is_limited = shape.minimum.is_some() || shape.maximum.is_some();
        changes.operator(Limit::Minimum.operator()).filter(|_| is_limited).map(|_| Step::ForbiddenZero(index))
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
        root(Edge::Parameter(parameter.location), &parameter.name, parameter.schema, parameter.required)
    });
    let body = operation.body.as_ref().filter(|body| body.required || !operation.method.is_safe());
    let schema = body.and_then(|body| body.contents.first()?.schema);
    parameters.chain(schema.map(|schema| root(Edge::Body, "body", schema, true))).collect()
}
