//! What the paths say: the kinds of thing that an API has, how they nest, and what each operation does to them.

use http::Method;
use restest_openapi::{Api, Operation, OperationId, Piece};
use restest_schema::SchemaId;
use rustc_hash::FxHashMap;

use crate::words::{Name, Noun, Word, is_on, words_of};

/// A path up to and including one of its variables, whatever that is called: `/owners/{}/pets/{}`.
/// A parent sorts before its children.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct KindId(pub(crate) usize);

#[derive(Debug)]
pub struct Kind {
    /// From the text before its variable.
    pub noun: Option<Noun>,
    pub variable: Name,
    pub parent: Option<KindId>,
    /// Operations whose path ends in its variable.
    pub own: Vec<OperationId>,
    pub below: Vec<OperationId>,
    /// Operations on the path just above its variable.
    pub collection: Vec<OperationId>,
    /// Users, tokens and the like: the run may be signed in with one.
    pub is_principal: bool,
    /// A bodiless PUT adds to it, so its members exist elsewhere and outlive a DELETE here.
    pub is_relation: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Read,
    /// A POST that may bring a thing into being.
    Create,
    /// A PUT or POST to a thing's own path, which creates or replaces it.
    Upsert,
    Update,
    /// Renames, disables or otherwise spoils the thing in its path.
    Harm,
    Delete,
}

#[derive(Debug)]
pub struct Facts {
    /// The name and the kind of each path variable.
    pub variables: Vec<(String, KindId)>,
    pub role: Role,
    /// The kind whose own path this is.
    pub own: Option<KindId>,
    /// The kind whose collection this is.
    pub collection: Option<KindId>,
    /// What its replies are about, the likeliest first.
    pub nouns: Vec<Noun>,
    /// The words of its path's text.
    pub words: Vec<Word>,
    /// The path stands for whoever is signed in, such as `/me`.
    pub is_about_self: bool,
    /// It would delete the signed-in user, sign it out, or change its password.
    pub ends_the_session: bool,
}

#[derive(Debug, Default)]
pub struct Topology {
    kinds: Vec<Kind>,
    facts: Vec<Facts>,
}

impl Topology {
    pub fn of(api: &Api) -> Self {
        let mut topology = Self::default();
        let mut kind_at = FxHashMap::default();
        let paths: Vec<String> = api.operations.iter().map(|one| topology.add(api, one, &mut kind_at)).collect();
        for (operation, path) in api.operations.iter().zip(paths) {
            let collection = kind_at.get(&format!("{path}/{{}}")).copied();
            topology.facts[operation.id.index()].collection = collection;
            if let Some(kind) = collection {
                topology.kinds[kind.0].collection.push(operation.id);
            }
        }
        for kind in &mut topology.kinds {
            let has = |ids: &[OperationId], test: fn(&Operation) -> bool| ids.iter().any(|id| test(api.operation(*id)));
            let has_a_post = has(&kind.collection, |one| one.method == Method::POST);
            kind.is_relation = has(&kind.own, |one| one.method == Method::PUT && one.body.is_none()) && !has_a_post;
            // Where the collection creates, a write to a thing's own path is there to change it.
            for id in kind.own.iter().filter(|_| has_a_post) {
                let role = &mut topology.facts[id.index()].role;
                *role = if *role == Role::Upsert { Role::Update } else { *role };
            }
        }
        topology
    }

    pub fn kind(&self, id: KindId) -> &Kind {
        &self.kinds[id.0]
    }

    pub fn kinds(&self) -> impl Iterator<Item = (KindId, &Kind)> {
        self.kinds.iter().enumerate().map(|(index, kind)| (KindId(index), kind))
    }

    pub fn facts(&self, id: OperationId) -> &Facts {
        &self.facts[id.index()]
    }

    /// Returns the operation's path with its variables' names left out.
    fn add(&mut self, api: &Api, operation: &Operation, kind_at: &mut FxHashMap<String, KindId>) -> String {
        let (mut path, mut variables) = (String::new(), Vec::<(String, KindId)>::new());
        let mut texts: Vec<Vec<String>> = Vec::new();
        for segment in operation.route.segments.iter().filter(|segment| !segment.is_empty()) {
            path.push('/');
            for piece in segment {
                match piece {
                    Piece::Text(text) => {
                        path.push_str(text);
                        texts.extend(Some(words_of(text)).filter(|words| !words.is_empty()));
                    }
                    Piece::Variable(name) => {
                        let parent = variables.last().map(|(_, kind)| *kind);
                        // In `/repos/{owner}/{repo}` the text names the second variable's things, not the first's.
                        if let Some(parent) = parent.filter(|_| path.ends_with("{}/")).map(|id| &mut self.kinds[id.0]) {
                            parent.noun = parent.variable.noun.or(parent.noun);
                        }
                        path.push_str("{}");
                        let kind = *kind_at.entry(path.clone()).or_insert_with(|| self.add_kind(&texts, name, parent));
                        variables.push((name.clone(), kind));
                    }
                }
            }
        }
        let own = variables.last().filter(|_| path.ends_with("{}")).map(|(_, kind)| *kind);
        for (_, id) in &variables {
            let kind = &mut self.kinds[id.0];
            if own == Some(*id) { &mut kind.own } else { &mut kind.below }.push(operation.id);
        }
        let last = texts.last().map_or(&[][..], Vec::as_slice);
        let mut role = role_of(&operation.method, own.is_some(), last);
        let is_about_self = variables.is_empty() && is_about_self(operation);
        let says = |list| last.iter().any(|word| is_on(list, word)) || is_on(list, &last.concat());
        let is_below_a_principal =
            own.is_none() && variables.last().is_some_and(|(_, id)| self.kinds[id.0].is_principal);
        if role != Role::Read && is_below_a_principal && (says("access") || says("leaving")) {
            role = Role::Harm;
        }
        let changes_password = last.iter().any(|word| word == "password") && !says("harming");
        let ends_the_session = (is_about_self && matches!(role, Role::Delete | Role::Harm))
            || (variables.is_empty() && (says("leaving") || (changes_password && role != Role::Read)));
        let nouns = subject(&texts).into_iter().chain(reply_noun(api, operation)).collect();
        let words = texts.iter().flatten().map(|word| Word::of(word)).collect();
        self.facts.push(Facts {
            variables,
            role,
            own,
            collection: None,
            nouns,
            words,
            is_about_self,
            ends_the_session,
        });
        path
    }

    fn add_kind(&mut self, texts: &[Vec<String>], variable: &str, parent: Option<KindId>) -> KindId {
        self.kinds.push(Kind {
            noun: subject(texts),
            variable: Name::of(variable),
            parent,
            own: Vec::new(),
            below: Vec::new(),
            collection: Vec::new(),
            is_principal: texts.last().and_then(|words| words.last()).is_some_and(|word| is_on("principal", word)),
            is_relation: false,
        });
        KindId(self.kinds.len() - 1)
    }
}

fn role_of(method: &Method, is_own_path: bool, last_text: &[String]) -> Role {
    let says =
        |list| !is_own_path && [last_text.first(), last_text.last()].iter().flatten().any(|word| is_on(list, word));
    match *method {
        Method::DELETE => Role::Delete,
        Method::POST | Method::PUT | Method::PATCH if says("harming") => Role::Harm,
        Method::POST if says("reading") => Role::Read,
        Method::POST | Method::PUT if is_own_path => Role::Upsert,
        Method::POST => Role::Create,
        Method::PUT | Method::PATCH => Role::Update,
        _ if method.is_safe() || method.as_str() == "QUERY" => Role::Read,
        _ => Role::Update,
    }
}

/// `/users` is a collection, so the last segment counts as it is written.
fn is_about_self(operation: &Operation) -> bool {
    let last = operation.path.trim_end_matches('/').rsplit('/').next().unwrap_or_default().to_ascii_lowercase();
    is_on("self", &last) || last.ends_with("-self")
}

/// The last piece of a path's text that names a thing: `pets` in `/pets/search` and in `/pets/by-name`.
fn subject(texts: &[Vec<String>]) -> Option<Noun> {
    let is_filler = |word: &String| {
        ["reading", "making", "harming", "many"].iter().any(|list| is_on(list, word)) || word == "id" || word == "name"
    };
    texts.iter().rev().find_map(|words| {
        let words = words.split(|word| word == "by").next()?;
        let start = words.iter().position(|word| !is_filler(word))?;
        let end = words.iter().rposition(|word| !is_filler(word))?;
        Noun::of(&words[start..=end])
    })
}

fn reply_noun(api: &Api, operation: &Operation) -> Option<Noun> {
    let shape = api.schemas.shape(reply_schema(operation)?);
    let name = shape.items.map_or(shape, |items| api.schemas.shape(items)).name.as_deref()?;
    let mut words = words_of(name.rsplit('.').next()?);
    while words.len() > 1 && words.last().is_some_and(|word| is_on("suffix", word)) {
        words.pop();
    }
    Noun::of(&words)
}

/// The schema of the operation's first successful reply that has one.
pub(crate) fn reply_schema(operation: &Operation) -> Option<SchemaId> {
    let successes = operation.responses.iter().filter(|response| response.status.is_success());
    successes.flat_map(|response| &response.contents).find_map(|content| content.schema)
}
