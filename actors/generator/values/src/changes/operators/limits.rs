//! Values on and past the limits of a schema.

use restest_run::Pcg;
use restest_schema::{JsonType, Shape};
use serde_json::{Number, Value};

use super::Form;
use crate::build::{Grid, integer_range};
use crate::changes::edit::Change;
use crate::changes::sized;
use crate::changes::survey::{Scene, Site};
use crate::draw::pick;
use crate::values::count;
use crate::{Slot, Values};

/// A JSON number that the validator can read ends near 10^308.
const DIGITS_PAST_A_FLOAT: usize = 309;

/// One limit that a schema declares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::changes) enum Limit {
    Minimum,
    Maximum,
    MinLength,
    MaxLength,
    MinItems,
    MaxItems,
    MinProperties,
    MaxProperties,
    LeastOfItsWidth,
    MostOfItsWidth,
}

impl Limit {
    pub fn all_of(shape: &Shape) -> Vec<Self> {
        let is = |types: &[JsonType]| {
            shape.enumeration.is_none() && shape.likely_type().is_some_and(|own| types.contains(&own))
        };
        let is_number = is(&[JsonType::Integer, JsonType::Number]);
        let has_width = is_number && integer_range(shape.format.as_deref()).is_some();
        let limits = [
            (Self::Minimum, is_number && shape.minimum.is_some()),
            (Self::Maximum, is_number && shape.maximum.is_some()),
            (Self::MinLength, is(&[JsonType::String]) && shape.min_length.is_some()),
            (Self::MaxLength, is(&[JsonType::String]) && shape.max_length.is_some()),
            (Self::MinItems, is(&[JsonType::Array]) && shape.min_items.is_some()),
            (Self::MaxItems, is(&[JsonType::Array]) && shape.max_items.is_some()),
            (Self::MinProperties, is(&[JsonType::Object]) && shape.min_properties.is_some()),
            (Self::MaxProperties, is(&[JsonType::Object]) && shape.max_properties.is_some()),
            (Self::LeastOfItsWidth, has_width && shape.minimum.is_none()),
            (Self::MostOfItsWidth, has_width && shape.maximum.is_none()),
        ];
        limits.into_iter().filter_map(|(limit, declared)| declared.then_some(limit)).collect()
    }

    /// The operator that steps past it.
    pub fn operator(self) -> &'static str {
        match self {
            Self::LeastOfItsWidth | Self::MostOfItsWidth => "beyondItsWidth",
            _ => "outsideABound",
        }
    }

    pub fn breach(self) -> &'static str {
        match self {
            Self::Minimum => "is just below its minimum",
            Self::Maximum => "is just above its maximum",
            Self::MinLength => "is one character too short",
            Self::MaxLength => "is one character too long",
            Self::MinItems => "has one item too few",
            Self::MaxItems => "has one item too many",
            Self::MinProperties => "has one property too few",
            Self::MaxProperties => "has one property too many",
            Self::LeastOfItsWidth | Self::MostOfItsWidth => "is past what its format holds",
        }
    }

    /// The size on the limit, or `steps` outside it; None for a number's limit, and for a size that is not built.
    fn size(self, values: &Values, shape: &Shape, steps: usize) -> Option<usize> {
        let settings = &values.run.settings;
        let below = |limit: Option<u64>| count(limit?).checked_sub(steps);
        let above = |limit: Option<u64>| count(limit?).checked_add(steps);
        let most_items = settings.generation.most_items.max(settings.mutation.oversized_items);
        let (size, most) = match self {
            Self::MinLength => (below(shape.min_length)?, settings.generation.longest_string),
            Self::MaxLength => (above(shape.max_length)?, settings.generation.longest_string),
            Self::MinItems => (below(shape.min_items)?, most_items),
            Self::MaxItems => (above(shape.max_items)?, most_items),
            Self::MinProperties => (below(shape.min_properties)?, settings.generation.most_items),
            Self::MaxProperties => (above(shape.max_properties)?, settings.generation.most_items),
            _ => return None,
        };
        (size <= most + steps).then_some(size)
    }

    pub fn number(self, values: &Values, shape: &Shape, steps: usize) -> Option<Value> {
        let whole = shape.likely_type() == Some(JsonType::Integer);
        let grid = Grid::finest_needed(shape, whole, values.run.settings.generation.decimal_places)?;
        match self {
            Self::Minimum | Self::LeastOfItsWidth => Some(grid.value(grid.least? - steps as i128)),
            Self::Maximum | Self::MostOfItsWidth => Some(grid.value(grid.most? + steps as i128)),
            _ => None,
        }
    }

    pub fn can_be_reached(self, values: &Values, shape: &Shape, steps: usize) -> bool {
        self.size(values, shape, steps).is_some() || self.number(values, shape, steps).is_some()
    }

    /// The value on the limit, or `steps` outside it.
    pub fn value(
        self,
        values: &Values,
        slot: &Slot<'_>,
        present: Option<&Value>,
        steps: usize,
        rng: &mut Pcg,
    ) -> Option<Value> {
        let size = self.size(values, slot.shape, steps);
        match self {
            Self::MinLength | Self::MaxLength => Some(sized::text(values, slot, size?, rng)),
            Self::MinItems | Self::MaxItems => sized::list(values, slot, present, size?, rng),
            Self::MinProperties | Self::MaxProperties => sized::object(values, slot, size?, rng),
            _ => self.number(values, slot.shape, steps),
        }
    }

    /// The change that puts `value`, which lies past the limit.
    pub fn change(self, value: Value, is_in_json: bool, required: bool) -> Change {
        // Frameworks read an empty parameter as no value at all.
        let reads_as_absent = value == "" && !is_in_json && !required;
        // One below the least 64-bit number is written as a float, which rounds back into the range.
        let rounds = self == Self::LeastOfItsWidth && value.is_f64();
        Change::put(value, self.breach()).coercible_if(reads_as_absent || rounds)
    }
}

fn past_a_limit(operator: &str, site: &Site<'_>, scene: &Scene<'_>, rng: &mut Pcg) -> Option<Change> {
    let mut limits = Limit::all_of(site.shape);
    limits.retain(|limit| limit.operator() == operator && limit.can_be_reached(scene.values, site.shape, 1));
    let limit = *pick(&limits, rng)?;
    let value = limit.value(scene.values, &site.slot(), site.value, 1, rng)?;
    Some(limit.change(value, scene.is_in_json(site), site.required))
}

pub(super) fn outside_a_bound(site: &Site<'_>, scene: &Scene<'_>, _form: Form, rng: &mut Pcg) -> Option<Change> {
    past_a_limit("outsideABound", site, scene, rng)
}

pub(super) fn beyond_its_width(site: &Site<'_>, scene: &Scene<'_>, _form: Form, rng: &mut Pcg) -> Option<Change> {
    if site.shape.format.as_deref() == Some("float") && site.json_type() == Some(JsonType::Number) {
        // Decoders tend to round it to infinity.
        return Some(Change::put(3.5e39, Limit::MostOfItsWidth.breach()).coercible_if(true));
    }
    past_a_limit("beyondItsWidth", site, scene, rng)
}

pub(super) fn oversize(site: &Site<'_>, scene: &Scene<'_>, _form: Form, rng: &mut Pcg) -> Option<Change> {
    let settings = &scene.run.settings.mutation;
    let is_past = |limit: Option<u64>, size: usize| limit.is_some_and(|limit| count(limit) < size);
    let value = match site.json_type()? {
        JsonType::String if is_past(site.shape.max_length, settings.oversized_length) => {
            sized::text(scene.values, &site.slot(), settings.oversized_length, rng)
        }
        JsonType::Array if is_past(site.shape.max_items, settings.oversized_items) => {
            sized::list(scene.values, &site.slot(), site.value, settings.oversized_items, rng)?
        }
        JsonType::Integer | JsonType::Number if site.shape.maximum.is_some() => {
            let digits = |most: usize| "9".repeat(settings.oversized_length.min(most));
            let greatest = |_| Number::from_f64(1e308).unwrap_or(u64::MAX.into());
            let number = || digits(DIGITS_PAST_A_FLOAT).parse().unwrap_or_else(greatest);
            if scene.is_in_json(site) { Value::Number(number()) } else { digits(usize::MAX).into() }
        }
        _ => return None,
    };
    Some(Change::put(value, "is far past its greatest size"))
}

pub(super) fn break_a_multiple(site: &Site<'_>, scene: &Scene<'_>, _form: Form, rng: &mut Pcg) -> Option<Change> {
    let step = site.shape.multiple_of.as_ref()?.as_f64()?;
    let valid = site.value.filter(|value| value.is_number()).cloned().or_else(|| scene.invent(&site.slot(), rng))?;
    let maximum = site.shape.maximum.as_ref().and_then(|bound| bound.limit.as_f64());
    // Towards the side that has room, so that no limit is broken too.
    let side: i8 = if maximum.zip(valid.as_f64()).is_some_and(|(most, valid)| valid + step > most) { -1 } else { 1 };
    let value = match site.json_type()? {
        JsonType::Integer if step > 1.0 => valid.as_i64()?.checked_add(side.into())?.into(),
        JsonType::Number => Value::Number(Number::from_f64(valid.as_f64()? + f64::from(side) * step / 2.0)?),
        _ => return None,
    };
    Some(Change::put(value, format!("is no multiple of {step}")))
}
