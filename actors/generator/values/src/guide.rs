//! How a caller steers the building of a value: it is asked at every slot, and chance decides what it leaves open.

use restest_case::Text;
use restest_run::Pcg;
use restest_schema::{SchemaId, Shape};
use serde_json::Value;

/// One spot of a value that is being built.
#[derive(Clone, Copy, Debug)]
pub struct Slot<'a> {
    /// As plans and dictionaries write it: `ownerId`, `body.tags[].label`.
    pub path: &'a str,
    /// The parameter's or the nearest property's name; an item has its list's.
    pub name: &'a str,
    pub schema: SchemaId,
    pub shape: &'a Shape,
    /// The parameter's description at the root, else the shape's.
    pub description: Option<&'a str>,
    /// Its parent demands it.
    pub required: bool,
    /// 0 at the root.
    pub depth: usize,
}

pub trait Guide {
    /// What the guide wants to know later about a value that it supplied.
    type Mark;

    /// A value for the whole slot, used as it is. Asked first at every slot, and again at a chosen alternative.
    fn supply(&mut self, slot: &Slot<'_>, rng: &mut Pcg) -> Option<(Value, Self::Mark)>;

    /// Whether the mark of a value inside another is worth keeping.
    fn is_telling(_mark: &Self::Mark) -> bool {
        true
    }

    /// Whether to send an optional property. A yes also passes `generation.optionalNestingDepth`.
    fn wants(&mut self, _slot: &Slot<'_>, _rng: &mut Pcg) -> Option<bool> {
        None
    }

    /// Which of the shape's alternatives to try first.
    fn alternative(&mut self, _slot: &Slot<'_>, _rng: &mut Pcg) -> Option<usize> {
        None
    }

    /// How many items a list, or entries a map, gets. It is held inside the schema's limits.
    fn length(&mut self, _slot: &Slot<'_>, _rng: &mut Pcg) -> Option<usize> {
        None
    }
}

/// A finished value.
#[derive(Debug)]
pub struct Built<M> {
    pub value: Value,
    /// The JSON pointer and the mark of each supplied value that is still in it.
    pub marks: Vec<(Text, M)>,
}
