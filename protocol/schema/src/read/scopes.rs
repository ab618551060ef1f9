//! Dynamic scopes: what `$dynamicRef`s lead to depends on the way by which a schema was reached.
//! A schema is read once for each scope that reaches it, so its nodes hold plain references.

use indexmap::IndexMap;
use serde_json::Value;

use crate::Located;

const MOST_BINDINGS: usize = 64;

type Bindings<'d> = Vec<(&'d str, Located<'d>)>;

/// The default binds no anchor.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Scope(Option<usize>);

#[derive(Default)]
pub(super) struct Scopes<'d>(IndexMap<Vec<*const Value>, Bindings<'d>>);

impl<'d> Scopes<'d> {
    /// `outer` with those `anchors` that it does not bind yet, as the outermost one wins.
    pub fn entered(&mut self, outer: Scope, anchors: Bindings<'d>) -> Scope {
        if anchors.iter().all(|(name, _)| self.bound(outer, name).is_some()) {
            return outer;
        }
        let mut bindings = [self.bindings(outer), &anchors].concat();
        bindings.truncate(MOST_BINDINGS);
        bindings.sort_by_key(|(name, _)| *name);
        bindings.dedup_by_key(|(name, _)| *name);
        let key = bindings.iter().map(|(_, schema)| std::ptr::from_ref(schema.value)).collect();
        Scope(Some(self.0.insert_full(key, bindings).0))
    }

    pub fn bound(&self, scope: Scope, anchor: &str) -> Option<Located<'d>> {
        self.bindings(scope).iter().find(|(name, _)| *name == anchor).map(|(_, schema)| *schema)
    }

    fn bindings(&self, scope: Scope) -> &[(&'d str, Located<'d>)] {
        scope.0.map_or(&[], |index| &self.0[index])
    }
}
