//! The files, and the schemas with an `$id`, by the identifiers that references name them with.

use std::collections::HashMap;

use restest_schema::Located;
use rustc_hash::FxHashMap;
use serde_json::Value;
use url::Url;

use super::File;

/// Each identifier holds those around it, so longer ones could far outgrow the document.
const LONGEST_IDENTIFIER: usize = 2048;

/// What a reference without a file's name, and a relative one, start from.
pub(super) struct Resource<'d> {
    identifier: Option<Url>,
    pub root: Located<'d>,
    /// The first schema of each `$anchor` or `$dynamicAnchor`, and whether it is the only one.
    pub anchors: HashMap<&'d str, (Located<'d>, bool)>,
    pub dynamic_anchors: Vec<&'d str>,
}

#[derive(Default)]
pub(super) struct Resources<'d> {
    all: Vec<Resource<'d>>,
    by_identifier: HashMap<Url, usize>,
    of_files: Vec<usize>,
    /// Only for the values below an `$id`.
    of_values: FxHashMap<*const Value, usize>,
    pub has_dynamic_anchors: bool,
}

impl<'d> Resources<'d> {
    /// Files are added in the order of their numbers.
    pub fn add_file(&mut self, file: &File, root: Located<'d>) {
        let place = file.source.identifier();
        let named = root.text("$self").or(root.text("$id")).and_then(|name| identifier(place.as_ref(), name));
        let whole = self.add(named.or(place), root);
        self.of_files.push(whole);
        let mut waiting = Vec::from_iter(
            ["$id", "$anchor", "$dynamicAnchor"].iter().any(|key| file.text.contains(key)).then_some((root, whole)),
        );
        while let Some((at, mut number)) = waiting.pop() {
            let own = at.text("$id").filter(|_| !std::ptr::eq(at.value, root.value));
            if let Some(own) = own.and_then(|id| identifier(self.all[number].identifier.as_ref(), id)) {
                number = self.add(Some(own), at);
            }
            self.of_values.extend((number != whole).then_some((std::ptr::from_ref(at.value), number)));
            self.add_anchors(number, at);
            waiting.extend(at.members().map(|(_, member)| member).chain(at.elements()).map(|inner| (inner, number)));
        }
    }

    pub fn around(&self, at: Located<'d>) -> &Resource<'d> {
        &self.all[*self.of_values.get(&std::ptr::from_ref(at.value)).unwrap_or(&self.of_files[at.file])]
    }

    /// The identifier that `name` stands for at `from`, and what has it in the files read so far.
    pub fn named(&self, from: Located<'d>, name: &str) -> Option<(Url, Option<Located<'d>>)> {
        let identifier = identifier(self.around(from).identifier.as_ref(), name)?;
        let root = self.by_identifier.get(&identifier).map(|number| self.all[*number].root);
        Some((identifier, root))
    }

    fn add(&mut self, identifier: Option<Url>, root: Located<'d>) -> usize {
        if let Some(identifier) = &identifier {
            self.by_identifier.entry(identifier.clone()).or_insert(self.all.len());
        }
        self.all.push(Resource { identifier, root, anchors: HashMap::new(), dynamic_anchors: Vec::new() });
        self.all.len() - 1
    }

    fn add_anchors(&mut self, number: usize, schema: Located<'d>) {
        let resource = &mut self.all[number];
        let dynamic = schema.text("$dynamicAnchor");
        for name in dynamic.into_iter().chain(schema.text("$anchor").filter(|name| Some(*name) != dynamic)) {
            resource.anchors.entry(name).and_modify(|(_, is_alone)| *is_alone = false).or_insert((schema, true));
        }
        resource.dynamic_anchors.extend(dynamic);
        self.has_dynamic_anchors |= dynamic.is_some();
    }
}

/// Before 2019-09 an `$id` could be a mere fragment, which starts no resource.
fn identifier(base: Option<&Url>, name: &str) -> Option<Url> {
    let name = name.split('#').next().filter(|name| !name.is_empty())?;
    Url::options().base_url(base).parse(name).ok().filter(|joined| joined.as_str().len() <= LONGEST_IDENTIFIER)
}
