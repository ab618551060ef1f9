//! Security schemes, and which of them an operation asks for.

use std::collections::HashSet;

use restest_schema::{Located, flag};

use super::{Reader, text};
use crate::excerpt::ASKED_FOR_KEY;
use crate::{Location, Operation, SchemeKind, SecurityScheme};

impl<'d> Reader<'d, '_> {
    pub(super) fn security_schemes(&self, operations: &[Operation]) -> Vec<SecurityScheme> {
        let named: HashSet<&str> =
            operations.iter().flat_map(|it| it.security.iter().flatten()).map(String::as_str).collect();
        let root = self.files.root();
        let components = self.files.child(root, "components").into_iter();
        let in_components = components.flat_map(|components| self.files.entries(components, "securitySchemes"));
        let scheme = |(name, written): (&str, Located<'d>)| {
            let kind = self.files.follow(written).and_then(scheme_kind).unwrap_or(SchemeKind::Other);
            let is_asked_for = named.contains(name) || flag(written.value, ASKED_FOR_KEY);
            SecurityScheme { name: name.to_owned(), kind, is_asked_for }
        };
        self.files.entries(root, "securityDefinitions").chain(in_components).map(scheme).collect()
    }

    /// The operation's own, else the document's. None where neither states any.
    pub(super) fn security(&self, operation: Located<'d>) -> Option<Vec<Vec<String>>> {
        let holder = [operation, self.files.root()].into_iter().find(|holder| holder.value["security"].is_array())?;
        let names = |entry: Located<'d>| match entry.value.as_object() {
            Some(schemes) => schemes.keys().cloned().collect(),
            None => entry.value.as_str().map(str::to_owned).into_iter().collect(),
        };
        Some(holder.items("security").map(names).collect())
    }
}

fn scheme_kind(scheme: Located<'_>) -> Option<SchemeKind> {
    let lower = |key| text(scheme, key).unwrap_or_default().to_ascii_lowercase();
    let kind = if lower("type") == "http" { lower("scheme") } else { lower("type") };
    match kind.as_str() {
        "apikey" => {
            let location =
                [Location::Header, Location::Query, Location::Cookie].into_iter().find(|one| one.name() == lower("in"));
            Some(SchemeKind::ApiKey { location: location?, name: text(scheme, "name")? })
        }
        "basic" => Some(SchemeKind::Basic),
        "bearer" | "oauth2" | "openidconnect" => {
            let in_swagger = (lower("flow") == "password").then_some(scheme);
            let flow = in_swagger.or_else(|| scheme.get("flows")?.get("password"));
            Some(SchemeKind::Bearer { token_url: flow.and_then(|flow| text(flow, "tokenUrl")) })
        }
        _ => None,
    }
}
