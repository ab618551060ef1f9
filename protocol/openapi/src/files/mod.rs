//! The files of one document, read as references reach them, and the issues found in them.

mod issues;
mod labels;
mod pointer;
mod resources;

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::HashMap;

use restest_schema::{Located, References};
use serde_json::Value;

pub(crate) use issues::Issues;
pub(crate) use pointer::{escaped_key, pointers_to};

use crate::decode::{Decoded, parse, text_of};
use crate::{Effect, Fetch, Fetched, Limits, LoadError, Source};
use labels::Labels;
use resources::Resources;

const MOST_FILES: usize = 10_000;
const MOST_DYNAMIC_ANCHORS: usize = 64;

pub(crate) struct File {
    pub source: Source,
    pub text: String,
    pub decoded: Decoded,
}

impl File {
    pub fn new(source: Source, text: String) -> Result<Self, LoadError> {
        match parse(&text) {
            Ok(decoded) => Ok(Self { source, text, decoded }),
            Err(cause) => Err(LoadError::undecodable(&source, &text, cause)),
        }
    }

    pub fn fetch(source: Source, fetch: &mut dyn Fetch, most_bytes: usize) -> Result<Self, LoadError> {
        let name = source.to_string();
        match fetch.fetch(&source, most_bytes) {
            Ok(Fetched { bytes, .. }) if bytes.len() > most_bytes => Err(LoadError::TooLong { name, most_bytes }),
            Ok(Fetched { bytes, address }) => {
                let text = text_of(&bytes).map_err(|cause| LoadError::Undecodable { name, cause })?;
                Self::new(address.map_or(source, Source::Address), text)
            }
            Err(cause) => Err(LoadError::Unreadable { name, cause }),
        }
    }
}

/// Named schemas by the address of the schema that they extend.
type Extensions<'d> = HashMap<*const Value, Vec<(&'d str, Located<'d>)>>;

pub(crate) struct Files<'d> {
    /// The entry file comes first.
    all: &'d boxcar::Vec<File>,
    numbers: RefCell<HashMap<Source, Result<usize, String>>>,
    fetch: RefCell<&'d mut dyn Fetch>,
    limits: Limits,
    bytes_left: Cell<usize>,
    extensions: OnceCell<Extensions<'d>>,
    /// For each file that needed it: its schemas by their labels.
    labels: RefCell<HashMap<usize, Labels<'d>>>,
    resources: RefCell<Resources<'d>>,
    pub issues: Issues<'d>,
}

impl<'d> Files<'d> {
    pub fn new(all: &'d boxcar::Vec<File>, fetch: &'d mut dyn Fetch, limits: Limits) -> Self {
        let mut resources = Resources::default();
        resources.add_file(&all[0], Located { value: &all[0].decoded.value, file: 0 });
        Self {
            all,
            numbers: RefCell::new(HashMap::from([(all[0].source.canonical(), Ok(0))])),
            fetch: RefCell::new(fetch),
            limits,
            bytes_left: Cell::new(limits.most_bytes.saturating_sub(all[0].text.len())),
            extensions: OnceCell::new(),
            labels: RefCell::default(),
            resources: RefCell::new(resources),
            issues: Issues::default(),
        }
    }

    pub fn root(&self) -> Located<'d> {
        self.root_of(0)
    }

    /// `start`, or what its `$ref` leads to. A failure is reported.
    pub fn follow(&self, start: Located<'d>) -> Option<Located<'d>> {
        self.chase(start, &|_| true).map(|(end, _)| end)
    }

    /// What stands under `key`, a reference followed.
    pub fn child(&self, parent: Located<'d>, key: &str) -> Option<Located<'d>> {
        self.follow(parent.get(key)?)
    }

    /// The entries of the object under `key`, which may itself be a reference.
    pub fn entries(&self, parent: Located<'d>, key: &str) -> impl Iterator<Item = (&'d str, Located<'d>)> + use<'d> {
        self.child(parent, key).into_iter().flat_map(Located::members)
    }

    /// What `reference`, written at `from`, points to, or why nothing.
    pub fn find(&self, from: Located<'d>, reference: &str) -> Result<Located<'d>, String> {
        self.find_through(from, reference.trim(), 0)
    }

    fn find_through(&self, from: Located<'d>, reference: &str, hops: usize) -> Result<Located<'d>, String> {
        let (name, fragment) = reference.split_once('#').unwrap_or((reference, ""));
        let start =
            if name.is_empty() { self.resources.borrow().around(from).root } else { self.start_named(from, name)? };
        let keys = pointer::keys(fragment);
        let anchored = || Some(self.resources.borrow().around(start).anchors.get(fragment)?.0);
        // Many authors give a schema an `$id`, and still point from the top of its file.
        let top = Some(self.root_of(start.file)).filter(|top| name.is_empty() && !std::ptr::eq(top.value, start.value));
        self.descend(start, &keys, hops)
            .or_else(anchored)
            .or_else(|| self.descend(top?, &keys, hops))
            .or_else(|| self.labelled(start.file, &format!("#{fragment}")))
            .or_else(|| self.among_the_documents_own(&keys, hops))
            .ok_or_else(|| "there is nothing at that place".to_owned())
    }

    /// Authors of several files refer to the entry file's components as if they stood in each, and converters leave
    /// one version's place for schemas in another's document.
    fn among_the_documents_own(&self, keys: &[&str], hops: usize) -> Option<Located<'d>> {
        match keys {
            ["definitions", name @ ..] => self.schema_named(&name.join("/")),
            ["components", "schemas", name] if let Some(named) = self.schema_named(name) => Some(named),
            ["components", _, _] => self.descend(self.root(), keys, hops),
            _ => None,
        }
    }

    /// What the part of a reference before `#` names: a `$self` or an `$id`, a definition, or a file.
    /// A file is first looked for beside the one that refers to it, as identifiers seldom are places.
    fn start_named(&self, from: Located<'d>, name: &str) -> Result<Located<'d>, String> {
        let (identifier, identified) = self.resources.borrow().named(from, name).unzip();
        let known = identified.flatten().or_else(|| self.labelled(from.file, name));
        if let Some(known) = known.or_else(|| self.schema_named(name).filter(|_| !name.contains('.'))) {
            return Ok(known);
        }
        let open = |name: &str| self.open(self.all[from.file].source.join(name, self.limits)?);
        let address = identifier.filter(|identifier| identifier.has_host());
        let file = open(name).or_else(|why| address.and_then(|address| open(address.as_str()).ok()).ok_or(why))?;
        Ok(self.root_of(file))
    }

    /// Walks down `keys`. A reference on the way is followed, as bundlers do.
    fn descend(&self, start: Located<'d>, keys: &[&str], mut hops: usize) -> Option<Located<'d>> {
        const MOST_HOPS: usize = 6;
        keys.iter().try_fold(start, |mut parent, key| {
            loop {
                if let Some(value) = pointer::step(parent.value, key) {
                    return Some(Located { value, ..parent });
                }
                hops += 1;
                parent = self.find_through(parent, parent.text("$ref").filter(|_| hops <= MOST_HOPS)?, hops).ok()?;
            }
        })
    }

    fn labelled(&self, file: usize, label: &str) -> Option<Located<'d>> {
        let mut labels = self.labels.borrow_mut();
        let labels = labels.entry(file).or_insert_with(|| Labels::of(self.root_of(file).value));
        labels.get(label).map(|value| Located { value, file })
    }

    fn root_of(&self, file: usize) -> Located<'d> {
        Located { value: &self.all[file].decoded.value, file }
    }

    fn open(&self, source: Source) -> Result<usize, String> {
        let mut numbers = self.numbers.borrow_mut();
        if numbers.len() >= MOST_FILES && !numbers.contains_key(&source) {
            return Err(format!("the document refers to more than {MOST_FILES} files"));
        }
        let read = |source: &Source| {
            let file = File::fetch(source.clone(), *self.fetch.borrow_mut(), self.bytes_left.get());
            let file = file.map_err(|error| error.to_string())?;
            self.bytes_left.set(self.bytes_left.get().saturating_sub(file.text.len()));
            let number = self.all.push(file);
            self.resources.borrow_mut().add_file(&self.all[number], self.root_of(number));
            Ok(number)
        };
        numbers.entry(source).or_insert_with_key(read).clone()
    }

    fn named_schemas(&self) -> impl Iterator<Item = (&'d str, Located<'d>)> + use<'d> {
        let root = self.root();
        let components = root.get("components").into_iter().flat_map(|components| components.entries("schemas"));
        root.entries("definitions").chain(components)
    }

    fn index_extensions(&self) -> Extensions<'d> {
        let mut extensions = Extensions::new();
        for (name, schema) in self.named_schemas() {
            let schema = schema.text("$ref").and_then(|reference| self.find(schema, reference).ok()).unwrap_or(schema);
            let parents = schema.items("allOf").filter_map(|part| self.find(part, part.text("$ref")?).ok());
            for parent in parents {
                extensions.entry(parent.value).or_default().push((name, schema));
            }
        }
        extensions
    }
}

impl<'d> References<'d> for Files<'d> {
    fn resolve(&self, from: Located<'d>, reference: &str) -> Option<Located<'d>> {
        let report = |why| self.report(from, format!("the reference `{reference}` cannot be followed: {why}"));
        self.find(from, reference).map_err(report).ok()
    }

    fn schema_named(&self, name: &str) -> Option<Located<'d>> {
        let in_components = || self.root().get("components")?.get("schemas")?.get(name);
        self.root().get("definitions").and_then(|definitions| definitions.get(name)).or_else(in_components)
    }

    fn extensions_of(&self, parent: Located<'d>) -> Vec<(&'d str, Located<'d>)> {
        let extensions = self.extensions.get_or_init(|| self.index_extensions());
        extensions.get(&std::ptr::from_ref(parent.value)).cloned().unwrap_or_default()
    }

    fn dynamic_anchors(&self, schema: Located<'d>) -> Vec<(&'d str, Located<'d>)> {
        let resources = self.resources.borrow();
        if !resources.has_dynamic_anchors {
            return Vec::new();
        }
        let resource = resources.around(schema);
        let named =
            resource.dynamic_anchors.iter().take(MOST_DYNAMIC_ANCHORS).map(|name| (*name, resource.anchors[name]));
        let of_resource = named.filter_map(|(name, (anchored, is_alone))| is_alone.then_some((name, anchored)));
        // Without `$id`s the schemas of a file share their anchors' names, and each means its own.
        let own = [schema].into_iter().chain(schema.entries("$defs").map(|(_, defined)| defined));
        own.filter_map(|at| Some((at.text("$dynamicAnchor")?, at))).chain(of_resource).collect()
    }

    fn report(&self, at: Located<'d>, message: String) {
        self.issues.add(at, Effect::Degraded, message);
    }
}
