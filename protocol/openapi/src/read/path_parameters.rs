//! Making the path template and the declared parameters agree.

use indexmap::IndexSet;

use super::Reader;
use super::operations::Declaration;
use super::parameters::Declared;
use crate::{Effect, Location, Parameter, Route, Serialization};

impl<'d> Reader<'d, '_> {
    /// Each variable of the route has exactly one required path parameter, and there are no others.
    pub(super) fn route_and_parameters(
        &mut self,
        declaration: &Declaration<'d>,
        declared: &[Declared<'d>],
    ) -> (Route, Vec<Parameter>) {
        let is_declared = |name: &str| declared.iter().any(|one| one.place == "path" && one.name == name);
        let route = Route::parse(declaration.path, is_declared);
        let variables: IndexSet<&str> = route.variables().collect();
        let mut missing = variables.clone();
        missing.retain(|name| !is_declared(name));

        let mut parameters = Vec::new();
        for one in declared {
            let Some(mut parameter) = self.parameter(one) else { continue };
            let is_wanted = match parameter.location {
                Location::Path if variables.contains(one.name.as_str()) => true,
                Location::Path => self.find_a_use(&mut parameter, one, &route, &mut missing),
                Location::Query => !route.query.split('&').any(|pair| pair.split('=').next() == Some(&one.name)),
                _ => true,
            };
            if is_wanted && parameter.location == Location::Path && !parameter.required {
                let message = format!("the path parameter `{}` is not marked as required, but is treated so", one.name);
                self.report(one.written, Effect::Degraded, message);
                parameter.required = true;
            }
            parameters.extend(is_wanted.then_some(parameter));
        }
        for name in missing {
            let message = format!("the path parameter `{name}` is not declared, so it is taken for required text");
            self.report(declaration.operation, Effect::Degraded, message);
            parameters.push(self.undeclared(name, Location::Path));
        }
        for (name, _) in &route.query_variables {
            if !parameters.iter().any(|parameter| parameter.location == Location::Query && parameter.name == *name) {
                parameters.push(self.undeclared(name, Location::Query));
            }
        }
        (route, parameters)
    }

    /// A path parameter that the path does not name may stand in its query, or differ only in letter case.
    fn find_a_use(
        &self,
        parameter: &mut Parameter,
        one: &Declared<'d>,
        route: &Route,
        missing: &mut IndexSet<&str>,
    ) -> bool {
        if let Some((name, _)) = route.query_variables.iter().find(|(_, variable)| *variable == one.name) {
            (parameter.name, parameter.location) = (name.clone(), Location::Query);
            parameter.serialization = Serialization::usual(Location::Query);
            return true;
        }
        let bare = one.name.trim_matches(['+', '*']);
        let spelt_otherwise = missing.iter().position(|name| name.eq_ignore_ascii_case(bare));
        if let Some(name) = spelt_otherwise.and_then(|index| missing.shift_remove_index(index)) {
            name.clone_into(&mut parameter.name);
            return true;
        }
        self.report(one.written, Effect::LeftOut, format!("the path parameter `{}` is not in the path", one.name));
        false
    }

    fn undeclared(&self, name: &str, location: Location) -> Parameter {
        Parameter {
            name: name.to_owned(),
            location,
            required: true,
            description: None,
            schema: self.any_text,
            examples: Vec::new(),
            serialization: Serialization::usual(location),
        }
    }
}
