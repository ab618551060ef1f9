//! Numbers: mostly small and positive.

use rand::RngExt;
use restest_run::Pcg;
use restest_schema::{Bound, Direction, Shape};
use serde_json::{Number, Value};

use crate::draw::chance;
use crate::{Slot, Unbuildable, Values};

/// Past this a float has no exact decimal places.
const MOST_DECIMAL_PLACES: u32 = 12;

pub(super) fn invent(values: &Values, slot: &Slot<'_>, whole: bool, rng: &mut Pcg) -> Result<Value, Unbuildable> {
    let settings = &values.run.settings.generation;
    let fits = |value: &Value| values.run.api.schemas.is_valid(slot.schema, value, Direction::Request).unwrap_or(true);
    if settings.implied_formats
        && let Some(kind) = values.hints(slot).implied
        && chance(settings.implied_format_chance, rng)
        && let Some(value) = Some(kind.make(rng)).filter(|value| value.is_number() && !(whole && value.is_f64()))
        && fits(&value)
    {
        return Ok(value);
    }
    let grid = Grid::finest_needed(slot.shape, whole, settings.decimal_places);
    let grid = grid.ok_or_else(|| Unbuildable::Impossible(slot.path.to_owned()))?;
    Ok(grid.value(grid.draw(settings.lowest_number, settings.room_above_it, rng)))
}

/// The numbers that a shape allows, as whole multiples of `step / scale`, so that rounding cannot break a rule.
pub(crate) struct Grid {
    step: i128,
    scale: i128,
    /// The least and the greatest multiple, where the shape has a limit.
    pub least: Option<i128>,
    pub most: Option<i128>,
}

impl Grid {
    /// With the usual decimal places, or as many more as it takes for a number to fit.
    pub fn finest_needed(shape: &Shape, whole: bool, usual_places: usize) -> Option<Self> {
        let most_places = if whole { 0 } else { MOST_DECIMAL_PLACES };
        let usual_places = u32::try_from(usual_places).unwrap_or(u32::MAX).min(most_places);
        (usual_places..=most_places).find_map(|places| Self::of(shape, whole, places))
    }

    /// None if no number with that many decimal places fits.
    fn of(shape: &Shape, whole: bool, places: u32) -> Option<Self> {
        let (step, scale) = match shape.multiple_of.as_ref().and_then(fraction) {
            Some((step, scale)) if whole => (step / greatest_common_divisor(step, scale), 1),
            Some(fraction) => fraction,
            None => (1, 10_i128.pow(places)),
        };
        let unbounded = Self { step, scale, least: None, most: None };
        let width = integer_range(shape.format.as_deref());
        let least = shape.minimum.as_ref().map(|bound| unbounded.first_inside(bound, 1));
        let most = shape.maximum.as_ref().map(|bound| -unbounded.first_inside(bound, -1));
        let least = least.into_iter().chain(width.map(|(least, _)| least * scale / step)).max();
        let most = most.into_iter().chain(width.map(|(_, most)| most * scale / step)).min();
        least.zip(most).is_none_or(|(least, most)| least <= most).then_some(Self { least, most, ..unbounded })
    }

    /// The least multiple that is not below `sign` times the bound.
    fn first_inside(&self, bound: &Bound, sign: i128) -> i128 {
        let exact = bound.limit.as_i128().map(|limit| sign * limit * self.scale);
        let (floor, on_it) = match exact {
            Some(scaled) => (scaled.div_euclid(self.step), scaled.rem_euclid(self.step) == 0),
            None => {
                let multiples = self.multiples(sign as f64 * bound.limit.as_f64().unwrap_or_default());
                let on_it = (multiples - multiples.round()).abs() < 1e-9 && (multiples == 0.0 || multiples.abs() > 0.5);
                (if on_it { multiples.round() } else { multiples.floor() } as i128, on_it)
            }
        };
        floor + i128::from(bound.exclusive || !on_it)
    }

    fn multiples(&self, number: f64) -> f64 {
        (number * self.scale as f64 / self.step as f64).clamp(-1e30, 1e30)
    }

    fn draw(&self, lowest: f64, room: f64, rng: &mut Pcg) -> i128 {
        let (lowest, room) = (self.multiples(lowest).ceil() as i128, (self.multiples(room) as i128).max(0));
        let start = match (self.least, self.most) {
            (least, Some(most)) if most < lowest => (most - room).max(least.unwrap_or(i128::MIN)),
            (Some(least), _) => least.max(lowest.min(0)),
            (None, _) => lowest,
        };
        let end = self.most.unwrap_or(i128::MAX).min(start + room);
        // Zero often means "unset" to a server, and large numbers meet limits that the document does not mention.
        let first = if start == 0 && end > 0 && chance(0.95, rng) { 1 } else { start };
        let reach = match rng.random_range(0..10) {
            0..6 => self.multiples(9.0) as i128,
            6..9 => self.multiples(99.0) as i128,
            _ => room,
        };
        rng.random_range(first..=end.min(first + reach.max(3)))
    }

    pub fn value(&self, multiple: i128) -> Value {
        let scaled = multiple.saturating_mul(self.step);
        let whole = (scaled % self.scale == 0).then(|| Number::from_i128(scaled / self.scale)).flatten();
        whole.map_or_else(|| Value::from(scaled as f64 / self.scale as f64), Value::Number)
    }
}

/// What an integer format can hold.
pub(crate) fn integer_range(format: Option<&str>) -> Option<(i128, i128)> {
    let format = format?;
    let unsigned = format.strip_prefix('u');
    let bits: u32 = match unsigned.unwrap_or(format).strip_prefix("int")? {
        "" if unsigned.is_some() => 64,
        bits => bits.parse().ok().filter(|bits| (8..=64).contains(bits))?,
    };
    Some(if unsigned.is_some() { (0, (1 << bits) - 1) } else { (-(1 << (bits - 1)), (1 << (bits - 1)) - 1) })
}

/// A positive number as a whole number over a power of ten.
fn fraction(number: &Number) -> Option<(i128, i128)> {
    let number = number.as_f64().filter(|number| *number > 0.0 && *number < 1e18)?;
    (0..=MOST_DECIMAL_PLACES).map(|places| 10_i128.pow(places)).find_map(|scale| {
        let scaled = (number * scale as f64).round();
        (scaled / scale as f64 == number).then_some((scaled as i128, scale))
    })
}

fn greatest_common_divisor(left: i128, right: i128) -> i128 {
    if right == 0 { left } else { greatest_common_divisor(right, left % right) }
}
