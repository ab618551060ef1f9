//! Security schemes, and which of them an operation asks for.

use restest_schema::Located;

use super::{Reader, text};
use crate::{Location, SchemeKind, SecurityScheme};

impl<'d> Reader<'d, '_> {
    pub(super) fn security_schemes(&self) -> Vec<SecurityScheme> {
        let root = self.files.root();
        let components = self.files.child(root, "components").into_iter();
        let in_components = components.flat_map(|components| self.files.entries(components, "securitySchemes"));
        let scheme = |(name, written): (&str, Located<'d>)| {
            let kind = self.files.follow(written).and_then(scheme_kind).unwrap_or(SchemeKind::Other);
            SecurityScheme { name: name.to_owned(), kind }
        };
        self.files.entries(root, "securityDefinitions").chain(in_components).map(scheme).collect()
    }

    pub(super) fn security(&self, operation: Located<'d>) -> Vec<Vec<String>> {
        let is_stated = operation.value["security"].is_array();
        let holder = if is_stated { operation } else { self.files.root() };
        let names = |entry: Located<'d>| match entry.value.as_object() {
            Some(schemes) => schemes.keys().cloned().collect(),
            None => entry.value.as_str().map(str::to_owned).into_iter().collect(),
        };
        holder.items("security").map(names).collect()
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
