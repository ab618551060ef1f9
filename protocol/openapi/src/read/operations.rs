//! Finding the operations under `paths`, and naming them.

use std::collections::HashSet;

use http::Method;
use restest_schema::{Located, flag};

use super::responses::{LinkTargets, accept_header};
use super::{Reader, text, texts};
use crate::address::directory_of;
use crate::excerpt::UNTESTABLE_KEY;
use crate::{Effect, Operation, OperationId};

const METHODS: [&str; 9] = ["get", "put", "post", "delete", "options", "head", "patch", "trace", "query"];

pub(super) struct Declaration<'d> {
    pub name: String,
    pub method: Method,
    pub path: &'d str,
    /// The path item, and the one that it refers to.
    pub path_items: Vec<Located<'d>>,
    pub operation: Located<'d>,
}

impl<'d> Reader<'d, '_> {
    pub(super) fn operations(&mut self, servers: &[String]) -> (Vec<Operation>, Vec<Located<'d>>) {
        let paths = self.files.entries(self.files.root(), "paths").filter(|(path, _)| !path.starts_with("x-"));
        let mut declarations: Vec<Declaration<'d>> =
            paths.flat_map(|(path, item)| self.declarations(path, item)).collect();
        self.give_names(&mut declarations);
        let targets = LinkTargets::of(&declarations);
        let mut operations = Vec::with_capacity(declarations.len());
        for (index, declaration) in (0..).zip(&declarations) {
            self.files.issues.enter(Some(&declaration.name));
            let directory =
                self.own_directory(declaration).filter(|own| own != directory_of(servers).unwrap_or_default());
            operations.push(Operation { id: OperationId(index), directory, ..self.operation(declaration, &targets) });
        }
        (operations, declarations.iter().map(|declaration| declaration.operation).collect())
    }

    fn declarations(&self, path: &'d str, item: Located<'d>) -> Vec<Declaration<'d>> {
        let mut path_items = vec![item];
        path_items.extend(item.get("$ref").and_then(|_| self.files.follow(item)));
        let mut found: Vec<Declaration<'d>> = Vec::new();
        for item in &path_items {
            let usual = item.members().filter(|(key, _)| METHODS.iter().any(|method| key.eq_ignore_ascii_case(method)));
            let usual = usual.map(|(key, operation)| (key.to_ascii_uppercase(), operation));
            let others = item.entries("additionalOperations").map(|(key, operation)| (key.to_owned(), operation));
            for (name, written) in usual.chain(others) {
                let Ok(method) = Method::from_bytes(name.as_bytes()) else {
                    self.report(written, Effect::LeftOut, "the name is no HTTP method");
                    continue;
                };
                if found.iter().all(|earlier| earlier.method != method) {
                    let operation = self.files.follow(written).unwrap_or(written);
                    found.push(Declaration {
                        name: String::new(),
                        method,
                        path,
                        path_items: path_items.clone(),
                        operation,
                    });
                }
            }
        }
        found
    }

    fn give_names(&self, declarations: &mut [Declaration<'d>]) {
        let mut taken = HashSet::new();
        for declaration in declarations {
            let id = text(declaration.operation, "operationId");
            let by_place = format!("{} {}", declaration.method, declaration.path);
            let numbered = (2u64..).map(|number| format!("{by_place} ({number})"));
            let mut candidates = id.clone().into_iter().chain([by_place.clone()]).chain(numbered);
            declaration.name = candidates.find(|name| taken.insert(name.clone())).unwrap_or_default();
            if let Some(id) = id.filter(|id| *id != declaration.name) {
                self.files.issues.enter(Some(&declaration.name));
                let message =
                    format!("the operationId `{id}` is taken, so this operation is called `{}`", declaration.name);
                self.report(declaration.operation, Effect::Renamed, message);
            }
        }
    }

    fn own_directory(&self, declaration: &Declaration<'d>) -> Option<String> {
        let holders = [&declaration.operation].into_iter().chain(&declaration.path_items);
        let servers = holders.map(|holder| self.servers(*holder)).find(|servers| !servers.is_empty())?;
        directory_of(&servers).map(str::to_owned)
    }

    fn operation(&mut self, declaration: &Declaration<'d>, targets: &LinkTargets) -> Operation {
        let written = declaration.operation;
        let declared = self.declared_parameters(declaration);
        let (route, parameters) = self.route_and_parameters(declaration, &declared);
        let responses = self.responses(written, targets);
        let security = self.security(written);
        let untestable = why_untestable(declaration);
        if let Some(why) = &untestable {
            self.report(written, Effect::OperationSkipped, why);
        }
        Operation {
            name: declaration.name.clone(),
            method: declaration.method.clone(),
            path: declaration.path.to_owned(),
            route,
            summary: text(written, "summary"),
            tags: texts(written, "tags"),
            deprecated: flag(written.value, "deprecated"),
            parameters,
            body: self.body(written, &declared),
            accept: accept_header(&responses),
            responses,
            waives_security: security.as_ref().is_some_and(Vec::is_empty),
            security: security.unwrap_or_default(),
            untestable,
            ..Operation::default()
        }
    }
}

fn why_untestable(declaration: &Declaration<'_>) -> Option<String> {
    let written = declaration.operation;
    let is_dot_segment = |segment: &str| matches!(&*segment.to_ascii_lowercase().replace("%2e", "."), "." | "..");
    let why = if written.get("$ref").is_some() {
        "its reference cannot be followed"
    } else if !written.value.is_object() && !written.value.is_null() {
        "it is not written as an operation"
    } else if declaration.method == Method::CONNECT {
        "CONNECT opens a tunnel, and has no path"
    } else if declaration.path.split(['?', '#']).take(1).flat_map(|path| path.split('/')).any(is_dot_segment) {
        "its path has a `.` or `..` segment, so a request would reach another path"
    } else {
        written.text(UNTESTABLE_KEY)?
    };
    Some(why.to_owned())
}
