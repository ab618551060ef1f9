//! Request bodies: `requestBody`, and Swagger's `body` and `formData` parameters.

use std::collections::HashSet;

use restest_schema::{JsonType, Located, Shape, flag};

use super::Reader;
use super::examples::add_patch_examples;
use super::media_types::{FORM, JSON, MULTIPART, concrete, rank};
use super::parameters::Declared;
use crate::excerpt::ANY_MEDIA_TYPE_KEY;
use crate::{Content, Effect, Encoding, Encodings, Location, MediaKind, RequestBody};

impl<'d> Reader<'d, '_> {
    pub(super) fn body(&mut self, operation: Located<'d>, declared: &[Declared<'d>]) -> Option<RequestBody> {
        let mut body = match operation.get("requestBody").filter(|written| !written.value.is_null()) {
            Some(written) => self.request_body(written),
            None => self.swagger_body(operation, declared)?,
        };
        let mut seen = HashSet::new();
        body.contents.retain(|content| seen.insert(content.media_type.clone()));
        add_patch_examples(&mut body.contents);
        (!body.contents.is_empty()).then_some(body)
    }

    fn request_body(&mut self, written: Located<'d>) -> RequestBody {
        let Some(body) = self.files.follow(written) else {
            return RequestBody { required: false, contents: vec![Content::of(JSON, None)], any_media_type: true };
        };
        let mut contents = Vec::new();
        for (key, media) in self.files.entries(body, "content") {
            let media_types = self.media_types(media, key);
            let media = self.files.follow(media).unwrap_or(media);
            let content = self.request_content(media);
            let holds_bytes = self.holds_bytes(media);
            for media_type in &media_types {
                let sent = Content { media_type: concrete(media_type, holds_bytes).to_owned(), ..content.clone() };
                contents
                    .push(((content.schema.is_none(), rank(&sent.media_type), media_type.matches('*').count()), sent));
            }
        }
        contents.sort_by_key(|(order, _)| *order);
        let has_range = contents.iter().any(|((.., wildcards), _)| *wildcards > 0);
        let any_media_type = has_range || contents.is_empty() || flag(body.value, ANY_MEDIA_TYPE_KEY);
        let mut contents: Vec<Content> = contents.into_iter().map(|(_, content)| content).collect();
        let required = flag(body.value, "required");
        if contents.is_empty() && (required || body.get("schema").is_some()) {
            self.report(body, Effect::Degraded, "the body names no media type, so JSON is sent");
            contents.push(Content { media_type: JSON.to_owned(), ..self.request_content(body) });
        }
        RequestBody { required, contents, any_media_type }
    }

    /// All but its media type.
    fn request_content(&mut self, media: Located<'d>) -> Content {
        let whole = media.get("schema").map(|schema| self.schemas.read(schema));
        let schema = whole.or_else(|| {
            let items = Some(self.schemas.read(media.get("itemSchema")?));
            Some(self.schemas.implied(Shape { types: vec![JsonType::Array], items, ..Shape::default() }))
        });
        Content { examples: self.body_examples(media), encodings: self.encodings(media), ..Content::of("", schema) }
    }

    fn holds_bytes(&self, holder: Located<'d>) -> bool {
        self.files.child(holder, "schema").is_some_and(is_file)
    }

    fn swagger_body(&mut self, operation: Located<'d>, declared: &[Declared<'d>]) -> Option<RequestBody> {
        let in_place = |place: &str| declared.iter().filter(|one| one.place == place).collect::<Vec<_>>();
        let (mut wholes, fields) = (in_place("body"), in_place("formdata"));
        if wholes.is_empty() && fields.is_empty() {
            return None;
        }
        let consumed = self.listed_media_types(operation, "consumes");
        let is_form = !fields.is_empty() && (wholes.is_empty() || consumed.iter().any(|one| is_form(one)));
        // Frameworks list their own arguments as further bodies; the real one has a schema, and is usually required.
        wholes.sort_by_key(|whole| {
            (self.files.child(whole.written, "schema").is_none(), !flag(whole.written.value, "required"))
        });
        let unused = if is_form { wholes.clone() } else { [&wholes[1..], &fields].concat() };
        for one in unused {
            self.report(
                one.written,
                Effect::LeftOut,
                format!("`{}` is left out: a request has only one body", one.name),
            );
        }
        Some(if is_form { self.form_body(&fields, consumed) } else { self.whole_body(wholes[0].written, consumed) })
    }

    fn whole_body(&mut self, written: Located<'d>, mut consumed: Vec<String>) -> RequestBody {
        let content =
            Content { examples: self.body_examples(written), ..Content::of("", self.parameter_schema(written)) };
        let holds_bytes = self.holds_bytes(written);
        if consumed.is_empty() {
            consumed.push("*/*".to_owned());
        }
        let sent = |media_type: &String| Content {
            media_type: concrete(media_type, holds_bytes).to_owned(),
            ..content.clone()
        };
        let mut contents: Vec<Content> = consumed.iter().map(sent).collect();
        contents.sort_by_key(|content| rank(&content.media_type));
        let any_media_type = consumed.iter().any(|media_type| media_type.contains('*'));
        RequestBody { required: flag(written.value, "required"), contents, any_media_type }
    }

    fn form_body(&mut self, fields: &[&Declared<'d>], mut consumed: Vec<String>) -> RequestBody {
        let mut form = Shape { types: vec![JsonType::Object], ..Shape::default() };
        let mut encodings = Encodings::default();
        for Declared { name, written, .. } in fields {
            form.properties.insert(name.clone(), self.parameter_schema(*written).unwrap_or(self.any_text));
            form.required.extend(flag(written.value, "required").then(|| name.clone()));
            let style = Some(self.serialization(*written, Location::Body));
            encodings.by_name.push((name.clone(), Encoding { style, ..Encoding::default() }));
        }
        let required = !form.required.is_empty();
        let content = Content { encodings, ..Content::of("", Some(self.schemas.implied(form))) };

        let has_file =
            fields.iter().any(|field| is_file(field.written) || field.written.get("items").is_some_and(is_file));
        let any_media_type = consumed.is_empty() || !consumed.iter().all(|media_type| is_form(media_type));
        consumed.retain(|media_type| is_form(media_type));
        if consumed.is_empty() {
            consumed.push(if has_file { MULTIPART } else { FORM }.to_owned());
        }
        consumed.sort_by_key(|media_type| (MediaKind::of(media_type) == MediaKind::Multipart) != has_file);
        let sent =
            |media_type: &String| Content { media_type: concrete(media_type, false).to_owned(), ..content.clone() };
        RequestBody { required, contents: consumed.iter().map(sent).collect(), any_media_type }
    }
}

fn is_form(media_type: &str) -> bool {
    MediaKind::of(media_type).is_form()
}

fn is_file(schema: Located<'_>) -> bool {
    schema.text("type") == Some("file") || schema.text("format") == Some("binary")
}
