//! `encoding`, `prefixEncoding` and `itemEncoding`.

use http::HeaderName;
use restest_schema::{Located, flag, scalar_text};

use super::{Reader, text};
use crate::{Effect, Encoding, Encodings, Location, Serialization};

impl<'d> Reader<'d, '_> {
    pub(super) fn encodings(&self, holder: Located<'d>) -> Encodings {
        Encodings {
            by_name: holder.entries("encoding").map(|(name, it)| (name.to_owned(), self.encoding(it))).collect(),
            by_position: holder.items("prefixEncoding").map(|written| self.encoding(written)).collect(),
            of_items: holder.get("itemEncoding").map(|written| self.encoding(written).into()),
        }
    }

    fn encoding(&self, written: Located<'d>) -> Encoding {
        let media_type = text(written, "contentType");
        let is_stated = ["style", "explode", "allowReserved"].iter().any(|key| written.get(key).is_some());
        // Generators spell the default style out beside a media type that is meant.
        let style = is_stated.then(|| self.serialization(written, Location::Body));
        let style = style.filter(|style| media_type.is_none() || *style != Serialization::usual(Location::Body));
        let headers = written.entries("headers").filter_map(|(name, header)| self.part_header(name, header));
        Encoding { style, media_type, headers: headers.collect(), nested: self.encodings(written) }
    }

    fn part_header(&self, name: &str, written: Located<'d>) -> Option<(String, String)> {
        HeaderName::from_bytes(name.as_bytes()).ok().filter(|name| name != http::header::CONTENT_TYPE)?;
        let header = self.files.follow(written)?;
        let schema = self.files.child(header, "schema").unwrap_or(header);
        let stated = ["const", "default"].into_iter().filter_map(|key| schema.get(key)).chain(schema.items("enum"));
        let mut shown = stated.map(|it| it.value.clone()).chain(self.examples(header)).chain(self.examples(schema));
        let value = shown.find_map(|value| scalar_text(&value));
        if value.is_none() && flag(header.value, "required") {
            self.report(
                written,
                Effect::LeftOut,
                format!("the part's header `{name}` is left out: give it an example"),
            );
        }
        Some((name.to_owned(), value?))
    }
}
