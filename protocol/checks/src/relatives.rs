//! The operations around one that has worked, of those that the run may send.

use http::Method;
use restest_openapi::OperationId;
use restest_resources::Resource;
use restest_run::Run;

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

    fn among(&self, operations: Option<&Vec<OperationId>>, methods: &[Method]) -> Vec<OperationId> {
        let fits =
            |id: &OperationId| self.run.allowed.contains(*id) && methods.contains(&self.run.api.operation(*id).method);
        operations.into_iter().flatten().copied().filter(fits).collect()
    }
}
