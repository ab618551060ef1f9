//! Awkward texts.

use std::hash::BuildHasher;
use std::sync::Arc;

use restest_run::Pcg;
use rustc_hash::FxBuildHasher;

use super::tables;
use crate::changes::edit::Edit;
use crate::changes::survey::{Scene, Site};
use crate::draw::{between, chance, one_of, pick, word, word_of};
use crate::kinds::words_of;
use crate::values::count;

/// Just past the widths that columns, file names and keys tend to have.
const LONG: [usize; 7] = [65, 129, 256, 300, 1_025, 4_097, usize::MAX];

/// Enough to meet each alternative of a usual pattern.
const MATCHES_TRIED: usize = 8;

fn put(text: impl Into<String>) -> Option<Edit> {
    Some(Edit::Put(text.into().into()))
}

/// A number or a bare port reads as this machine where an address is expected.
fn put_unless_an_address(text: &str, site: &Site<'_>, scene: &Scene<'_>) -> Option<Edit> {
    let is_address =
        matches!(scene.values.implied_kind(&site.slot()), Some("uri" | "hostname" | "host-and-port" | "ipv4"));
    put(text).filter(|_| !is_address || !text.starts_with(|first: char| first.is_ascii_digit() || first == ':'))
}

pub(super) fn classic(site: &Site<'_>, scene: &Scene<'_>, rng: &mut Pcg) -> Option<Edit> {
    put_unless_an_address(one_of(tables::CLASSIC, rng), site, scene)
}

pub(super) fn strange(site: &Site<'_>, scene: &Scene<'_>, rng: &mut Pcg) -> Option<Edit> {
    put_unless_an_address(one_of(tables::STRANGE, rng), site, scene)
}

pub(super) fn for_its_kind(site: &Site<'_>, scene: &Scene<'_>, rng: &mut Pcg) -> Option<Edit> {
    put(one_of(table_for(site, scene, rng)?, rng))
}

/// Each table starts with its most telling texts.
pub(super) fn nth_for_its_kind(index: usize, site: &Site<'_>, scene: &Scene<'_>, rng: &mut Pcg) -> Option<Edit> {
    put(*table_for(site, scene, rng)?.get(index)?)
}

fn table_for(site: &Site<'_>, scene: &Scene<'_>, rng: &mut Pcg) -> Option<&'static [&'static str]> {
    let kind = scene.values.implied_kind(&site.slot()).unwrap_or_default();
    let key = FxBuildHasher.hash_one((kind, site.name));
    pick(&scene.values.awkward_texts.get_or_make(&key, || tables_for(kind, site.name)), rng).copied()
}

fn tables_for(kind: &str, name: &str) -> Arc<[&'static [&'static str]]> {
    let words = words_of(name);
    let is_for_it = |(keys, _): &&(&str, &[&str])| {
        keys.split(' ')
            .any(|key| key == kind || words.split('_').any(|word| word == key || word.strip_suffix('s') == Some(key)))
    };
    tables::BY_KIND_OR_WORD.iter().filter(is_for_it).map(|(_, texts)| *texts).collect()
}

/// A pattern without an anchor admits text around its match, and servers then parse the whole as if it had one.
pub(super) fn around_a_match(
    before: &str,
    after: &str,
    site: &Site<'_>,
    scene: &Scene<'_>,
    rng: &mut Pcg,
) -> Option<Edit> {
    let pattern = pick(&site.shape.patterns, rng)?;
    let anchored = format!("^(?:{pattern})$");
    let matches = (0..MATCHES_TRIED).filter_map(|_| scene.values.matching(pattern, None, None, rng));
    let mut texts = matches.map(|text| [before, &text, after].concat());
    put(texts.find(|text| scene.values.matches(pattern, text) && !scene.values.matches(&anchored, text))?)
}

/// The present text, or a fresh word, with a flaw: it still passes checks for presence and uniqueness.
pub(super) fn spoiled(site: &Site<'_>, _scene: &Scene<'_>, rng: &mut Pcg) -> Option<Edit> {
    let text = site.text().filter(|_| chance(0.6, rng)).map_or_else(|| word(rng), str::to_owned);
    let (start, end) = text.split_at(text.floor_char_boundary(text.len() / 2));
    let flaw = one_of(tables::FLAWS, rng);
    put(match between(0, 9, rng) {
        0 => text.to_uppercase(),
        1 => text.repeat(2),
        2 | 3 => [flaw, &text].concat(),
        4 | 5 => [start, flaw, end].concat(),
        _ => [&text, flaw].concat(),
    })
}

pub(super) fn long(site: &Site<'_>, scene: &Scene<'_>, rng: &mut Pcg) -> Option<Edit> {
    let most = site.shape.max_length.map_or(usize::MAX, count).min(scene.run.settings.mutation.oversized_length);
    let length = most.min(*pick(&LONG, rng)?);
    if chance(0.2, rng) {
        // Within a limit in characters, and past it in bytes.
        return put("é".repeat(length));
    }
    let hints = scene.values.hints(&site.slot());
    let of_its_kind = hints.declared.or(hints.implied).and_then(|kind| kind.of_length(length, rng));
    put(of_its_kind.unwrap_or_else(|| word_of(length, rng)))
}
