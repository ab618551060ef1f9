//! The operations around one that has worked, of those that the run may send.

use http::Method;
use restest_openapi::OperationId;
use restest_resources::{Effect, Resource, Role, reply_schema};
use restest_run::Run;

use crate::fields::has_a_word;

pub(crate) struct Relatives<'a> {
    pub run: &'a Run,
    /// The operation that has worked. Where `resource` is set, it creates.
    pub first: OperationId,
    /// What it makes, if that has a path.
    pub resource: Option<&'a Resource>,
}

impl<'a> Relatives<'a> {
    pub fn of(run: &'a Run, first: OperationId) -> Self {
        Self { run, first, resource: run.resources.made_by(first).map(|id| run.resources.get(id)) }
    }

    pub fn read(&self) -> Option<OperationId> {
        self.own(&[Method::GET]).first().copied()
    }

    pub fn delete(&self) -> Option<OperationId> {
        self.own(&[Method::DELETE]).first().copied()
    }

    pub fn updates(&self) -> Vec<OperationId> {
        self.own(&[Method::PUT, Method::PATCH])
    }

    /// Those on the thing's own path that have one of `methods`.
    pub fn own(&self, methods: &[Method]) -> Vec<OperationId> {
        self.among(self.resource.map(|resource| &resource.own), methods)
    }

    /// Those whose path goes on below the thing.
    pub fn below(&self, methods: &[Method]) -> Vec<OperationId> {
        self.among(self.resource.map(|resource| &resource.below), methods)
    }

    /// The updates of the thing and of its parts, each with the read of the same path.
    pub fn writes_with_reads(&self, methods: &[Method]) -> Vec<(OperationId, OperationId)> {
        let (api, depth) = (&self.run.api, |id| self.run.resources.facts(id).variables.len());
        let reads = self.below(&[Method::GET]);
        let own = self.own(methods).into_iter().filter_map(|write| Some((write, self.read()?)));
        let parts = self
            .below(methods)
            .into_iter()
            .filter(|write| self.read().is_some_and(|read| depth(read) == depth(*write)));
        let read_of = |write| reads.iter().copied().find(|read| api.operation(*read).path == api.operation(write).path);
        // With a mask, the body does not say what is written.
        let has_a_mask = |write| api.operation(write).parameters.iter().any(|it| has_a_word(&it.name, &["mask"]));
        own.chain(parts.filter_map(|write| Some((write, read_of(write)?))))
            .filter(|(write, _)| !has_a_mask(*write))
            .collect()
    }

    /// The reads of the collection that it adds to: on its path, or one step further as a search or a count is.
    pub fn lists(&self) -> Vec<OperationId> {
        self.run.allowed.iter().filter(|list| self.is_listed_by(self.first, *list)).collect()
    }

    /// Whether it reads things of a kind that no operation adds there.
    pub fn is_a_list_with_no_maker(&self) -> bool {
        let schemas = &self.run.api.schemas;
        let holds_a_list = |schema| {
            let shape = schemas.shape(schema);
            shape.items.is_some() || shape.properties.values().any(|it| schemas.shape(*it).items.is_some())
        };
        self.run.resources.facts(self.first).own.is_none()
            && reply_schema(self.run.api.operation(self.first)).is_none_or(holds_a_list)
            && !self.run.allowed.iter().any(|maker| self.is_listed_by(maker, self.first))
    }

    fn is_listed_by(&self, maker: OperationId, list: OperationId) -> bool {
        let [made, read] = [maker, list].map(|id| self.run.resources.facts(id));
        let [makers_path, path] = [maker, list].map(|id| self.run.api.operation(id).path.trim_end_matches('/'));
        let collection = match made.role {
            _ if read.effect != Effect::Reads || read.own.is_some() || read.method == Method::HEAD => return false,
            Role::Create if made.effect == Effect::Adds || made.collection.is_some() => makers_path,
            Role::Upsert if self.run.resources.made_by(maker).is_some() => {
                makers_path.rsplit_once('/').map_or("", |it| it.0)
            }
            _ => return false,
        };
        path.strip_prefix(collection).is_some_and(|rest| {
            let is_a_search = rest.rfind(['/', ':']) == Some(0)
                && has_a_word(rest, &["search", "filter", "query", "list", "paginate", "count"]);
            (rest.is_empty() && read.method == Method::GET) || is_a_search
        })
    }

    fn among(&self, operations: Option<&Vec<OperationId>>, methods: &[Method]) -> Vec<OperationId> {
        let fits =
            |id: &OperationId| self.run.allowed.contains(*id) && methods.contains(&self.run.api.operation(*id).method);
        operations.into_iter().flatten().copied().filter(fits).collect()
    }
}
