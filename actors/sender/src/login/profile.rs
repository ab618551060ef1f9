//! How one user signs in, as an auth file or the document describes it.

use http::Method;
use rand::RngExt;
use rand::distr::slice::Choose;
use serde_json::Value;

use super::oauth::OAuth;
use super::token::TokenRule;
use crate::keys::Key;

const USUAL_RANDOM_LENGTH: usize = 12;

pub(crate) struct Profile {
    pub(super) name: String,
    /// The name that it signs in with. It may hold placeholders.
    pub(super) login_name: Option<String>,
    pub(super) fixed: Vec<Key>,
    pub(super) login: Option<Login>,
    pub(super) sign_up: Option<SignUp>,
}

pub(super) enum Login {
    Endpoint { call: Call, token: TokenRule },
    OAuth(OAuth),
}

pub(super) struct SignUp {
    pub call: Call,
    pub generators: Vec<Generator>,
}

#[derive(Clone)]
pub(super) struct Call {
    pub method: Method,
    /// A whole address, or a path on the API's server.
    pub target: String,
    pub headers: Vec<(String, String)>,
    pub content_type: Option<String>,
    pub payload: Payload,
}

#[derive(Clone)]
pub(super) enum Payload {
    None,
    Raw(String),
    /// Written as the content type asks.
    Fields(Value),
}

/// Makes the text that stands in a placeholder's place.
pub(super) struct Generator {
    pub placeholder: String,
    pub prefix: String,
    pub postfix: String,
    /// Of the whole text.
    pub min_length: usize,
    pub max_length: usize,
    pub secret: bool,
}

/// Placeholders and their text, for one created user, in the order of their generators.
#[derive(Clone, Default)]
pub(super) struct Filling(pub Vec<(String, String)>);

impl Generator {
    /// Not drawn from the run's seed: that is printed, and a second run needs a new user.
    pub fn generate(&self) -> String {
        let letters: Vec<char> = ('a'..='z').collect();
        let fixed = self.prefix.chars().count() + self.postfix.chars().count();
        let length = (fixed + USUAL_RANDOM_LENGTH).max(self.min_length).min(self.max_length).saturating_sub(fixed);
        let random = rand::make_rng::<restest_run::Pcg>();
        let middle: String =
            Choose::new(&letters).map(|letters| random.sample_iter(letters).take(length).collect()).unwrap_or_default();
        [self.prefix.as_str(), &middle, &self.postfix].concat()
    }
}

impl Filling {
    pub fn fill(&self, text: &str) -> String {
        self.0.iter().fold(text.to_owned(), |text, (placeholder, value)| text.replace(placeholder, value))
    }
}
