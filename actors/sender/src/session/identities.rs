//! The keys that an identity sends with an operation.

use std::borrow::Cow;

use restest_case::{HttpRequest, Identity};
use restest_openapi::{Location, Operation};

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

    pub fn overrides(&self, location: Location, name: &str) -> bool {
        self.keys.iter().map(|key| &key.slot).chain(&self.emptied).any(|slot| slot.is(location, name))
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
    pub(super) fn key_edits<'a>(
        &'a self,
        identity: Identity,
        grant: Option<&'a Grant>,
        operation: &Operation,
    ) -> KeyEdits<'a> {
        let held = grant.into_iter().flat_map(|grant| &grant.keys).chain(&self.keys);
        let mut edits = KeyEdits::default();
        if let Identity::User(_) = identity {
            held.filter(|key| key.goes_with(operation)).for_each(|key| edits.add(Cow::Borrowed(key)));
            return edits;
        }
        let is_named = |name: &String| operation.security.iter().flatten().any(|named| named == name);
        let declared = self.api.security_schemes.iter().filter(|scheme| is_named(&scheme.name));
        let declared_slots: Vec<_> = declared.clone().filter_map(Slot::of_scheme).collect();
        if identity == Identity::WrongKey {
            let holds_a_secret = held.clone().any(Key::is_secret);
            for key in held.clone().filter(|key| key.goes_with(operation)) {
                let only_context = holds_a_secret && !key.is_secret() && !declared_slots.contains(&key.slot);
                edits.add(if only_context { Cow::Borrowed(key) } else { Cow::Owned(key.made_wrong()) });
            }
            declared.filter_map(Key::wrong_for).for_each(|key| edits.add(Cow::Owned(key)));
        }
        edits.emptied = held.map(|key| key.slot.clone()).chain(declared_slots).collect();
        edits
    }
}
