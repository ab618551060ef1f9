//! The operations that a request would reach in place of its own, if a path value equalled their text.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use crate::{Api, Operation, OperationId, Piece, Route};

/// The operations by each segment of their routes, made on first use. It saves comparing every route with every other.
#[derive(Debug, Default)]
pub struct RouteIndex(OnceLock<FxHashMap<Segment, Vec<OperationId>>>);

#[derive(Debug, PartialEq, Eq, Hash)]
struct Segment {
    position: usize,
    out_of: usize,
    /// None for one with a variable.
    text: Option<String>,
}

impl Api {
    pub fn rivals<'a>(&'a self, operation: &'a Operation) -> impl Iterator<Item = &'a Operation> {
        operation.route.rivals.get_or_init(|| self.find_rivals(operation)).iter().map(|id| self.operation(*id))
    }

    fn find_rivals(&self, operation: &Operation) -> Vec<OperationId> {
        if operation.route.variables().next().is_none() {
            return Vec::new();
        }
        let mut rivals = self.with_similar_routes(&operation.route);
        rivals.retain(|id| {
            let other = self.operation(*id);
            other.method == operation.method
                && other.directory == operation.directory
                && can_spell(&operation.route, &other.route)
        });
        rivals.sort_unstable();
        rivals
    }

    /// Those that agree with the rarest text of `route`, or have a variable in its place.
    fn with_similar_routes(&self, route: &Route) -> Vec<OperationId> {
        let index = self.route_index.0.get_or_init(|| index_of(&self.operations));
        let with = |segment: &Segment| index.get(segment).map_or(&[][..], Vec::as_slice);
        let texts = segments(route).filter(|segment| segment.text.is_some());
        let agreeing = texts.map(|segment| [with(&segment), with(&Segment { text: None, ..segment })]);
        match agreeing.min_by_key(|[same, variable]| same.len() + variable.len()) {
            Some(fewest) => fewest.concat(),
            None => self.operations.iter().map(|operation| operation.id).collect(),
        }
    }
}

fn index_of(operations: &[Operation]) -> FxHashMap<Segment, Vec<OperationId>> {
    let mut index: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for operation in operations {
        segments(&operation.route).for_each(|segment| index.entry(segment).or_default().push(operation.id));
    }
    index
}

fn segments(route: &Route) -> impl Iterator<Item = Segment> {
    route.segments.iter().enumerate().map(|(position, pieces)| Segment {
        position,
        out_of: route.segments.len(),
        text: (!has_variable(pieces)).then(|| texts(pieces).collect()),
    })
}

/// Whether some values would make `route` spell out `other`, which has text where `route` has a variable.
fn can_spell(route: &Route, other: &Route) -> bool {
    let pairs = || route.segments.iter().zip(&other.segments);
    let text_length = |pieces| texts(pieces).map(str::len).sum::<usize>();
    route.segments.len() == other.segments.len()
        && pairs().all(|(own, others)| own == others || has_variable(own) || has_variable(others))
        && pairs().any(|(own, others)| has_variable(own) && text_length(others) > text_length(own))
}

fn has_variable(pieces: &[Piece]) -> bool {
    pieces.iter().any(|piece| matches!(piece, Piece::Variable(_)))
}

fn texts(pieces: &[Piece]) -> impl Iterator<Item = &str> {
    pieces.iter().filter_map(|piece| if let Piece::Text(text) = piece { Some(text.as_str()) } else { None })
}
