//! Texts: of the declared or implied kind, else a plain word, else whatever the pattern takes.

use restest_run::Pcg;
use serde_json::Value;

use crate::draw::{between, chance, pick, word_of};
use crate::kinds::ValueKind;
use crate::values::count;
use crate::{Slot, Unbuildable, Values};

const FORMAT_ATTEMPTS: usize = 4;

pub(super) fn invent(values: &Values, slot: &Slot<'_>, rng: &mut Pcg) -> Result<Value, Unbuildable> {
    let settings = &values.run.settings.generation;
    let shape = slot.shape;
    let least = shape.min_length.map_or(0, count);
    let most = shape.max_length.map_or(usize::MAX, count).min(settings.longest_string);
    if least > settings.longest_string {
        return Err(Unbuildable::TooLong(slot.path.to_owned()));
    }
    if least > most {
        return Err(Unbuildable::Impossible(slot.path.to_owned()));
    }
    let fits = |text: &str| {
        (least..=most).contains(&text.chars().count())
            && shape.patterns.iter().all(|pattern| values.matches(pattern, text))
    };
    let usual_most = most.min(settings.usual_longest_string).max(least);
    let text = hinted(values, slot, (least, most), rng, &fits)
        .or_else(|| Some(word_of(between(8, 10, rng).clamp(least, usual_most), rng)).filter(|word| fits(word)))
        .or_else(|| {
            // An empty text is seldom what a server wants, and no path can hold it.
            let mut lengths = [(least.max(1), usual_most), (least, most)].into_iter();
            lengths.find_map(|(least, most)| {
                shape.patterns.iter().find_map(|pattern| values.matching_such_that(pattern, least, most, rng, fits))
            })
        })
        .or_else(|| shape.examples.iter().filter_map(Value::as_str).find(|text| fits(text)).map(str::to_owned));
    text.map(Value::String).ok_or_else(|| Unbuildable::NoMatch(slot.path.to_owned()))
}

/// What the format demands, or the name and the description suggest.
fn hinted(
    values: &Values,
    slot: &Slot<'_>,
    (least, most): (usize, usize),
    rng: &mut Pcg,
    fits: &impl Fn(&str) -> bool,
) -> Option<String> {
    let settings = &values.run.settings.generation;
    let hints = values.hints(slot);
    let of_kind = |kind: &ValueKind, rng: &mut Pcg| {
        let usual = (0..FORMAT_ATTEMPTS).map(|_| kind.text(rng)).find(|text| fits(text));
        usual.or_else(|| kind.of_length(between(least, most.min(least + 40), rng), rng).filter(|text| fits(text)))
    };
    if let Some(kind) = hints.declared {
        return of_kind(kind, rng).or_else(|| kind.of_length(most, rng).filter(|text| fits(text)));
    }
    if !settings.implied_formats || !chance(settings.implied_format_chance, rng) {
        return None;
    }
    let described = pick(&hints.choices, rng).filter(|choice| fits(choice));
    match (described, hints.implied) {
        (Some(choice), kind) if kind.is_none() || chance(0.7, rng) => Some(choice.clone()),
        (_, kind) => of_kind(kind?, rng),
    }
}
