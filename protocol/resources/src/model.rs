//! What the paths say: the resources that an API has, how they nest, and what each operation does to them.

use http::Method;
use restest_openapi::{Api, Operation, OperationId, Piece};
use restest_schema::SchemaId;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::effect::{Effect, Surroundings};
use crate::facts::{Facts, ResourceId, Role};
use crate::words::{Name, Noun, Word, is_on, words_of};

/// A resource of thing.
#[derive(Debug)]
pub struct Resource {
    /// From the text before its variable.
    pub noun: Option<Noun>,
    pub variable: Name,
    pub parent: Option<ResourceId>,
    /// Operations whose path ends in its variable.
    pub own: Vec<OperationId>,
    pub below: Vec<OperationId>,
    /// Operations on the path just above its variable.
    pub collection: Vec<OperationId>,
    /// Users, tokens and the like: the run may be signed in with one.
    pub is_principal: bool,
    /// A bodiless PUT adds to it, so its members exist elsewhere and outlive a DELETE here.
    pub is_relation: bool,
    /// The operations that bring such a thing into being.
    pub makers: Vec<OperationId>,
}

#[derive(Debug, Default)]
pub struct Resources {
    all: Vec<Resource>,
    /// By operation, as is the next.
    facts: Vec<Facts>,
    made: Vec<Option<ResourceId>>,
    /// Of the resources, and of the collections that have no path for a single thing.
    nouns: Vec<Noun>,
}

impl Resources {
    pub fn of(api: &Api) -> Self {
        let mut resources = Self::default();
        let mut resource_at = FxHashMap::default();
        let paths: Vec<String> = api.operations.iter().map(|one| resources.add(api, one, &mut resource_at)).collect();
        let replaces = |(operation, _): &(&Operation, _)| matches!(operation.method, Method::PUT | Method::PATCH);
        let replaceable: FxHashSet<_> =
            api.operations.iter().zip(&paths).filter(replaces).map(|(_, path)| path).collect();
        for (operation, path) in api.operations.iter().zip(&paths) {
            let collection = resource_at.get(&format!("{path}/{{}}")).copied();
            let around = Surroundings { has_members: collection.is_some(), is_replaceable: replaceable.contains(path) };
            let facts = &mut resources.facts[operation.id.index()];
            (facts.collection, facts.effect) = (collection, Effect::of(operation, around));
            if let Some(resource) = collection {
                resources.all[resource.0].collection.push(operation.id);
            }
        }
        for resource in &mut resources.all {
            let has = |ids: &[OperationId], test: fn(&Operation) -> bool| ids.iter().any(|id| test(api.operation(*id)));
            let has_a_post = has(&resource.collection, |one| one.method == Method::POST);
            resource.is_relation =
                has(&resource.own, |one| one.method == Method::PUT && one.body.is_none()) && !has_a_post;
            // Where the collection creates, a write to a thing's own path is there to change it.
            for id in resource.own.iter().filter(|_| has_a_post) {
                let role = &mut resources.facts[id.index()].role;
                *role = if *role == Role::Upsert { Role::Update } else { *role };
            }
        }
        for operation in &api.operations {
            let made = resources.find_what_is_made(operation.id);
            resources.made.push(made);
            made.into_iter().for_each(|resource| resources.all[resource.0].makers.push(operation.id));
        }
        let collections =
            resources.facts.iter().filter(|facts| facts.effect == Effect::Adds).filter_map(|facts| facts.nouns.first());
        let mut known = FxHashSet::default();
        let nouns = resources.all.iter().filter_map(|resource| resource.noun.as_ref()).chain(collections);
        resources.nouns = nouns.copied().filter(|noun| known.insert(*noun)).collect();
        resources
    }

    pub fn get(&self, id: ResourceId) -> &Resource {
        &self.all[id.0]
    }

    pub fn all(&self) -> impl Iterator<Item = (ResourceId, &Resource)> {
        self.all.iter().enumerate().map(|(index, resource)| (ResourceId(index), resource))
    }

    pub fn facts(&self, id: OperationId) -> &Facts {
        &self.facts[id.index()]
    }

    pub(crate) fn operation_count(&self) -> usize {
        self.facts.len()
    }

    /// The resource that `maker` creates a thing of.
    pub fn made_by(&self, maker: OperationId) -> Option<ResourceId> {
        self.made[maker.index()]
    }

    pub fn has_noun(&self, noun: Noun) -> bool {
        self.nouns.contains(&noun)
    }

    /// Of the nouns in the API's paths, the one that a field about `noun` most likely means.
    pub fn noun_like(&self, noun: Noun) -> Option<Noun> {
        let alike =
            self.nouns.iter().map(|other| (*other, noun.likeness(*other))).filter(|(_, likeness)| *likeness >= 0.7);
        alike.max_by(|one, other| one.1.total_cmp(&other.1)).map(|(other, _)| other)
    }

    /// How many variables stand before the resource's own.
    pub fn depth(&self, id: ResourceId) -> usize {
        std::iter::successors(self.get(id).parent, |parent| self.get(*parent).parent).count()
    }

    /// Those of `operations` that have this method.
    pub fn with_method(&self, operations: &[OperationId], method: &Method) -> Vec<OperationId> {
        operations.iter().copied().filter(|id| self.facts(*id).method == method).collect()
    }

    /// The resources whose paths take the ids of what `maker` creates. One with a collection of its own may count from
    /// one again, whatever it is called.
    pub(crate) fn addresses_of(&self, maker: OperationId) -> impl Iterator<Item = (ResourceId, &Resource)> {
        let facts = self.facts(maker);
        let home = if facts.role == Role::Upsert { facts.own } else { facts.collection };
        let is_above = |parent| facts.variables.iter().any(|(_, resource)| *resource == parent);
        let is_an_alias = move |other: &Resource| {
            other.noun.is_some() && other.noun.as_ref() == facts.nouns.first() && other.collection.is_empty()
        };
        self.all().filter(move |(id, it)| Some(*id) == home || (is_an_alias(it) && it.parent.is_none_or(is_above)))
    }

    fn find_what_is_made(&self, maker: OperationId) -> Option<ResourceId> {
        let facts = self.facts(maker);
        let has_a_post = |operations: &[OperationId]| operations.iter().any(|id| self.facts(*id).role == Role::Create);
        match facts.role {
            Role::Upsert => facts.own.filter(|resource| !self.get(*resource).is_relation),
            Role::Create => facts.collection.or_else(|| {
                let noun = facts.nouns.first()?;
                let named = self.all().filter(|(_, it)| it.noun == Some(*noun) && !it.is_relation);
                let elsewhere = named.filter(|(_, it)| !it.own.is_empty() && !has_a_post(&it.collection));
                elsewhere.max_by_key(|(_, it)| it.own.len() + it.below.len()).map(|(id, _)| id)
            }),
            _ => None,
        }
    }

    /// Returns the operation's path with its variables' names left out.
    fn add(&mut self, api: &Api, operation: &Operation, resource_at: &mut FxHashMap<String, ResourceId>) -> String {
        let (mut path, mut variables) = (String::new(), Vec::<(String, ResourceId)>::new());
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
                        let parent = variables.last().map(|(_, resource)| *resource);
                        // In `/repos/{owner}/{repo}` the text names the second variable's things, not the first's.
                        if let Some(parent) = parent.filter(|_| path.ends_with("{}/")).map(|id| &mut self.all[id.0]) {
                            parent.noun = parent.variable.noun.or(parent.noun);
                        }
                        path.push_str("{}");
                        let resource =
                            *resource_at.entry(path.clone()).or_insert_with(|| self.add_resource(&texts, name, parent));
                        variables.push((name.clone(), resource));
                    }
                }
            }
        }
        let own = variables.last().filter(|_| path.ends_with("{}")).map(|(_, resource)| *resource);
        for (_, id) in &variables {
            let resource = &mut self.all[id.0];
            if own == Some(*id) { &mut resource.own } else { &mut resource.below }.push(operation.id);
        }
        let last = texts.last().map_or(&[][..], Vec::as_slice);
        let mut role = role_of(&operation.method, own.is_some(), last);
        let is_about_self = variables.is_empty() && is_about_self(operation);
        let says = |list| last.iter().any(|word| is_on(list, word)) || is_on(list, &last.concat());
        let is_below_a_principal = own.is_none() && variables.last().is_some_and(|(_, id)| self.all[id.0].is_principal);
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
            method: operation.method.clone(),
            role,
            effect: Effect::Changes,
            own,
            collection: None,
            nouns,
            words,
            is_about_self,
            ends_the_session,
        });
        path
    }

    fn add_resource(&mut self, texts: &[Vec<String>], variable: &str, parent: Option<ResourceId>) -> ResourceId {
        self.all.push(Resource {
            noun: subject(texts),
            variable: Name::of(variable),
            parent,
            own: Vec::new(),
            below: Vec::new(),
            collection: Vec::new(),
            is_principal: texts.last().and_then(|words| words.last()).is_some_and(|word| is_on("principal", word)),
            is_relation: false,
            makers: Vec::new(),
        });
        ResourceId(self.all.len() - 1)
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
pub fn reply_schema(operation: &Operation) -> Option<SchemaId> {
    let successes = operation.responses.iter().filter(|response| response.status.is_success());
    successes.flat_map(|response| &response.contents).find_map(|content| content.schema)
}
