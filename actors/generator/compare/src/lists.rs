//! Pairs the items of two lists, and compares what the lists hold.

use std::sync::Arc;

use restest_case::{Allowance, Change, Difference, Footing, TestCase, Text};
use restest_resources::{Class, Name, spelling};
use rustc_hash::FxHashMap;
use serde_json::Value;

use crate::body::{At, Walk};
use crate::things::{By, Thing, fingerprint, identity, invented_in};
use crate::translation::each_leaf;
use crate::{footing, order};

/// A page is taken to be cut short only if it lacks this many things.
const FEWEST_CUT_OFF: usize = 3;
const MOST_CROSSED: usize = 16;

pub(crate) struct Item<'a> {
    pub value: &'a Value,
    id: Option<Text>,
    pub thing: Option<Arc<Thing>>,
    /// Its position in the other list.
    pub partner: Option<usize>,
}

impl Item<'_> {
    fn fingerprint(&self, side: usize) -> u64 {
        fingerprint((side, self.id.clone().or_else(|| spelling(self.value))))
    }
}

impl Walk<'_> {
    pub fn lists(&mut self, at: &At, old: &[Value], new: &[Value]) {
        let (operation, each) = (self.new.case.operation, at.item());
        let [mut old, mut new] = [(old, By::OldId), (new, By::NewId)].map(|(values, by)| self.items(at, values, by));
        self.pair_up(at, &mut old, &mut new);
        for item in &new {
            match item.partner.map(|index| &old[index]) {
                Some(partner) => {
                    self.values(&each, partner.value, item.value);
                    let fields = partner.value.as_object().zip(item.value.as_object());
                    if fields.is_none_or(|(old, new)| self.are_alike(old, new)) {
                        self.found.agreed_items.extend([partner.fingerprint(0), item.fingerprint(1)]);
                    }
                }
                None => {
                    self.with.counterparts.note_one_sided(operation, &each.pointer, item.value, item.thing.is_some());
                    self.note_if_crossed(at, item);
                }
            }
        }
        let is_whole = old.iter().chain(&new).all(|item| item.partner.is_some());
        self.found.has_other_items |= !is_whole;
        if old.iter().chain(&new).all(|item| item.id.is_none()) && at.made_by.is_some() && !is_whole {
            let [old, new] = [&old, &new].map(|items| items.iter().map(|item| item.value.clone()).collect());
            self.differ(Change::Value, at, [&old, &new], false);
        } else if !is_whole {
            self.contents(at, [&old, &new]);
        }
        match order::compare(&self.with.steady, &old, &new) {
            Some(Ok(footing)) => self.add(self.of_the_list(Change::Order, at, [&old, &new], footing)),
            Some(Err(why)) => self.allow(why, &At { subject: at.subject.clone() + " (order)", ..at.clone() }),
            None => {}
        }
    }

    fn items<'v>(&self, at: &At, values: &'v [Value], by: By) -> Vec<Item<'v>> {
        let item = |value| {
            let id = identity(value, &at.nouns);
            // A list of names or of ids is a list of things too.
            let name = id.clone().or_else(|| spelling(value));
            let thing = name.and_then(|name| self.with.things.find(by, &at.nouns, &name)).cloned();
            let thing =
                thing.filter(|thing| id.is_some() || at.made_by.as_ref().is_none_or(|it| it.id != thing.creation.id));
            Item { value, id, thing, partner: None }
        };
        values.iter().map(item).collect()
    }

    /// By the things that both sides made; then what was there before, by its id or by how it reads.
    fn pair_up(&self, at: &At, old: &mut [Item], new: &mut [Item]) {
        join(old, new, |item| Some(fingerprint(&item.thing.as_ref()?.old_id)));
        join(old, new, |item| item.id.as_ref().filter(|_| item.thing.is_none()).map(fingerprint));
        join(old, new, |item| item.thing.is_none().then(|| fingerprint(self.with.steady.form(&at.key, item.value))));
        let left = |items: &[Item]| items.iter().filter(|item| item.partner.is_none()).count();
        if left(old) == left(new) {
            join(old, new, |item| (item.id.is_none() && item.value.is_object()).then_some(0));
        }
    }

    fn note_if_crossed(&mut self, at: &At, item: &Item) {
        let id = item.id.as_ref().filter(|_| item.thing.is_none() && self.with.crossed.len() < MOST_CROSSED);
        let Some(thing) = id.and_then(|id| self.with.things.find(By::OldId, &at.nouns, id)) else { return };
        let names: Vec<_> = invented_in(&thing.creation).collect();
        let mut is_it = id.is_some_and(|id| crate::steady::opaque_parts(id).next().is_some());
        each_leaf(item.value, "", &mut |pointer, leaf| {
            is_it |= Name::of(pointer).class != Class::Id && spelling(leaf).is_some_and(|it| names.contains(&it));
        });
        let crossed = is_it.then_some(thing.creation.id.0);
        self.with.crossed.extend(crossed);
    }

    fn contents(&mut self, at: &At, lists: [&[Item]; 2]) {
        let unpaired = |side: usize| lists[side].iter().filter(|item| item.partner.is_none());
        let creations = |side| {
            let mut creations: Vec<_> = unpaired(side).filter_map(|it| Some(&it.thing.as_ref()?.creation)).collect();
            creations.sort_by_key(|case: &&Arc<TestCase>| std::cmp::Reverse(case.id));
            creations
        };
        let subject = At { subject: at.subject.clone() + " (items)", ..at.clone() };
        if footing::is_positional(&self.with.steady, &self.new.case) {
            return self.allow(Allowance::ExistingData, &subject);
        }
        if lists[0].len() == lists[1].len() {
            // Of two full pages, only a run of fresh things on one of them says anything.
            let newest = (0..2).filter_map(|side| Some((side, *creations(side).get(order::FRESH_ITEMS - 1)?)));
            let has_strangers = (0..2).flat_map(unpaired).any(|item| item.thing.is_none());
            let Some((side, case)) = newest.max_by_key(|(_, case)| case.id).filter(|_| !has_strangers) else {
                return self.allow(Allowance::ExistingData, &subject);
            };
            let footing = Footing { made_by: Some(Arc::clone(case)), ..Footing::default() };
            let steady = [side.to_string(), String::new()];
            return self.add(Difference { steady, ..self.of_the_list(Change::Content, at, lists, footing) });
        }
        let longer = usize::from(lists[1].len() > lists[0].len());
        let (made, shorter) = (creations(longer), lists[1 - longer]);
        let footing =
            Footing { is_firm: false, made_by: made.first().map(|case| Arc::clone(case)), ..Footing::default() };
        self.add(Difference {
            steady: [longer.to_string(), String::new()],
            extra_items: unpaired(longer).map(|item| item.fingerprint(longer)).collect(),
            is_cut_short: !shorter.is_empty() && unpaired(1 - longer).count() == 0 && made.len() >= FEWEST_CUT_OFF,
            ..self.of_the_list(Change::Content, at, lists, footing)
        });
    }

    fn of_the_list(&self, change: Change, at: &At, lists: [&[Item]; 2], footing: Footing) -> Difference {
        Difference {
            change,
            subject: at.subject.clone(),
            place: at.dotted(),
            values: lists.map(|items| items.len().into()),
            steady: Default::default(),
            footing,
            extra_items: Vec::new(),
            is_cut_short: false,
        }
    }
}

/// Pairs the items that are still alone and have the same key, in their order.
fn join(old: &mut [Item], new: &mut [Item], key: impl Fn(&Item) -> Option<u64>) {
    let key = |item: &Item| item.partner.is_none().then(|| key(item)).flatten();
    let mut waiting: FxHashMap<u64, Vec<usize>> = FxHashMap::default();
    for (index, item) in old.iter().enumerate().rev() {
        key(item).into_iter().for_each(|key| waiting.entry(key).or_default().push(index));
    }
    for (position, item) in new.iter_mut().enumerate() {
        if let Some(index) = key(item).and_then(|key| waiting.get_mut(&key)?.pop()) {
            (item.partner, old[index].partner) = (Some(index), Some(position));
        }
    }
}
