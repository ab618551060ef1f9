//! What one operation does to the API's resources.

use http::Method;
use restest_case::{TestCase, Text};
use restest_openapi::Location;

use crate::content::spelling;
use crate::effect::Effect;
use crate::words::{Noun, Word};

/// A path up to and including one of its variables, whatever that is called: `/owners/{}/pets/{}`.
/// A parent sorts before its children.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ResourceId(pub(crate) usize);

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
    /// The name and the resource of each path variable.
    pub variables: Vec<(String, ResourceId)>,
    pub method: Method,
    /// Its likely part in a thing's life.
    pub role: Role,
    /// The worst that it may do.
    pub effect: Effect,
    /// The resource whose own path this is.
    pub own: Option<ResourceId>,
    /// The resource whose collection this is.
    pub collection: Option<ResourceId>,
    /// What its replies are about, the likeliest first.
    pub nouns: Vec<Noun>,
    /// The words of its path's text.
    pub words: Vec<Word>,
    /// The path stands for whoever is signed in, such as `/me`.
    pub is_about_self: bool,
    /// It would delete the signed-in user, sign it out, or change its password.
    pub ends_the_session: bool,
}

impl Facts {
    /// The values of the case's path, outermost first. One that can name no thing is empty.
    pub fn path_of(&self, case: &TestCase) -> Vec<Text> {
        let value = |name: &str| case.parameter(Location::Path, name).and_then(|it| spelling(&it.value));
        self.variables.iter().map(|(name, _)| value(name).unwrap_or_default()).collect()
    }
}
