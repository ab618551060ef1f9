//! The keys that an identity sends with an operation.

use std::borrow::Cow;

use restest_case::{HttpRequest, Identity, Place, TestCase};
use restest_openapi::{Location, MediaKind, Operation};
use restest_wire::takes_field;

use super::Session;
use crate::keys::{self, Key, Slot};
use crate::login::Grant;

/// The keys that one request gets, and those that it loses.
#[derive(Default)]
pub(super) struct KeyEdits<'a> {
    /// At most one for each slot.
    keys: Vec<Cow<'a, Key>>,
    /// Slots that must stay empty, whatever the document's parameters put there.
    emptied: Vec<Slot>,
}

impl<'a> KeyEdits<'a> {
    /// As it goes over the wire.
    pub fn attach(&self, request: &mut HttpRequest) {
        self.apply(request, |key| &key.value);
    }

    /// As it is recorded.
    pub fn attach_masked(&self, request: &mut HttpRequest) {
        self.apply(request, |key| &key.shown);
    }

    pub fn detach(&self, request: &mut HttpRequest) {
        self.keys.iter().for_each(|key| keys::remove(request, &key.slot));
    }

    pub fn overrides(&self, place: &Place) -> bool {
        self.keys.iter().map(|key| &key.slot).chain(&self.emptied).any(|slot| match slot.location {
            Location::Body => Place::in_body("").child(&slot.name).holds(place),
            _ => slot.is(place.location, &place.name),
        })
    }

    fn apply(&self, request: &mut HttpRequest, text: fn(&Key) -> &str) {
        self.emptied.iter().for_each(|slot| keys::remove(request, slot));
        // Cookies go last, as they join a whole `Cookie` header.
        let is_cookie = |key: &&Cow<Key>| key.slot.location == Location::Cookie;
        for key in self.keys.iter().filter(|key| !is_cookie(key)).chain(self.keys.iter().filter(is_cookie)) {
            keys::put(request, &key.slot, text(key));
        }
    }

    fn add(&mut self, key: Cow<'a, Key>) {
        if self.keys.iter().all(|present| present.slot != key.slot) {
            self.keys.push(key);
        }
    }
}

impl Session {
    /// `grant` is the user's own, or the first user's for an identity that is no user.
    pub(super) fn key_edits<'a>(&'a self, case: &TestCase, grant: Option<&'a Grant>) -> KeyEdits<'a> {
        let operation = self.api.operation(case.operation);
        let held = grant.into_iter().flat_map(|grant| &grant.keys).chain(&self.keys);
        let asked = held.clone().filter(|key| key.is_asked_for_by(operation));
        let general = held.clone().filter(|key| key.is_general() && !operation.waives_security);
        let in_form = held.clone().filter_map(|key| self.as_field(key, case, operation));
        let due = asked.chain(general).map(Cow::Borrowed).chain(in_form.clone().map(Cow::Owned));
        let mut edits = KeyEdits::default();
        if let Identity::User(_) = case.identity {
            due.for_each(|key| edits.add(key));
            return edits;
        }
        let declared = self.api.security_schemes.iter().filter(|scheme| operation.names_scheme(&scheme.name));
        let declared_slots: Vec<_> = declared.clone().filter_map(Slot::of_scheme).collect();
        if case.identity == Identity::WrongKey {
            let holds_a_secret = held.clone().any(Key::is_secret);
            for key in due {
                let only_context = holds_a_secret && !key.is_secret() && !declared_slots.contains(&key.slot);
                edits.add(if only_context { key } else { Cow::Owned(key.made_wrong()) });
            }
            declared.filter_map(Key::wrong_for).for_each(|key| edits.add(Cow::Owned(key)));
        }
        edits.emptied =
            held.map(|key| key.slot.clone()).chain(in_form.map(|key| key.slot)).chain(declared_slots).collect();
        edits
    }

    /// A query's key also fills a form's field of its name. Bytes that a mutation wrote stay as they are.
    fn as_field(&self, key: &Key, case: &TestCase, operation: &Operation) -> Option<Key> {
        let fills = key.slot.location == Location::Query
            && case
                .body
                .as_ref()
                .is_some_and(|body| body.sent_as.is_none() && MediaKind::of(&body.media_type).is_form())
            && takes_field(&self.api, operation, &key.slot.name);
        fills.then(|| Key { slot: Slot::new(Location::Body, &key.slot.name), ..key.clone() })
    }
}
