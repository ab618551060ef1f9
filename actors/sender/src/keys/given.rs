//! The values of `--auth` and `RESTEST_AUTH`.

use restest_openapi::{Api, Location, SchemeKind, SecurityScheme};

use super::{Key, Slot};
use crate::Masker;
use crate::masking::SHORTEST_SECRET;

/// A mistake in a key or an auth file. It repeats no secret.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct KeyError(pub(crate) String);

const NAME_A_PLACE: &str = "give it as header:<name>=<key>, query:<name>=<key> or cookie:<name>=<key>";

/// Why a key cannot be used. It ends a sentence about the key, and repeats nothing that was typed.
#[derive(Debug, thiserror::Error)]
enum Unfit {
    #[error("has fewer than four characters, so it could not be told from ordinary text and masked")]
    TooShort,
    #[error("lacks a name or its '='; {NAME_A_PLACE}")]
    Incomplete,
    #[error("has a name or a character that HTTP cannot carry in that place")]
    Uncarriable,
    #[error("is for a kind of security scheme that restest cannot place; {NAME_A_PLACE}")]
    UnknownKind,
    #[error("fits no place: the document declares no security scheme; {NAME_A_PLACE}")]
    NoScheme,
    #[error("fits no single place; write <scheme>=<key> with one of the document's schemes ({0}), or {NAME_A_PLACE}")]
    WhichScheme(String),
    #[error("has an '=', and what stands before it is none of the document's schemes ({0}); write <scheme>=<key>")]
    UnknownScheme(String),
}

enum Form {
    Placed(Key),
    /// `<key>` or `<scheme>=<key>`: only the document tells which.
    ByDocument(String),
}

#[derive(Default)]
pub(crate) struct GivenKeys {
    typed: Vec<Form>,
    variable: Option<Result<Form, Unfit>>,
}

impl GivenKeys {
    pub fn read(typed: &[String], variable: Option<&str>, masker: &Masker) -> Result<Self, KeyError> {
        let variable = variable.filter(|text| !text.trim().is_empty()).map(|text| Form::read(text, masker));
        let forms: Vec<_> = typed.iter().map(|text| Form::read(text, masker)).collect();
        let numbered = forms.into_iter().enumerate();
        let typed = numbered.map(|(index, form)| form.map_err(|unfit| complaint(index, typed.len(), &unfit)));
        Ok(Self { typed: typed.collect::<Result<_, _>>()?, variable })
    }

    /// The keys that name their own place. Of two for one slot, the first counts.
    pub fn self_placed(&self) -> Vec<Key> {
        let forms = self.typed.iter().rev().chain(self.variable.iter().flatten());
        forms.filter_map(|form| if let Form::Placed(key) = form { Some(key.clone()) } else { None }).collect()
    }

    /// Every key, in the same order, and a warning if the variable's is unusable.
    pub fn place(&self, api: &Api, masker: &Masker) -> Result<(Vec<Key>, Option<String>), KeyError> {
        let mut keys = Vec::new();
        for (index, form) in self.typed.iter().enumerate() {
            keys.insert(0, form.place(api, masker).map_err(|unfit| complaint(index, self.typed.len(), &unfit))?);
        }
        let left_out = |unfit: &Unfit| format!("The key in RESTEST_AUTH is not used: it {unfit}.");
        let from_variable = self.variable.as_ref().map(|form| match form {
            Ok(form) => form.place(api, masker).map_err(|unfit| left_out(&unfit)),
            Err(unfit) => Err(left_out(unfit)),
        });
        match from_variable {
            Some(Err(warning)) => return Ok((keys, Some(warning))),
            Some(Ok(key)) if keys.iter().all(|typed| typed.slot != key.slot) => keys.push(key),
            _ => {}
        }
        Ok((keys, None))
    }
}

fn complaint(index: usize, count: usize, unfit: &Unfit) -> KeyError {
    let which = if count == 1 { String::new() } else { format!(" number {}", index + 1) };
    KeyError(format!("the key of --auth{which} {unfit}"))
}

impl Form {
    fn read(text: &str, masker: &Masker) -> Result<Self, Unfit> {
        let text = text.trim();
        let Some((location, rest)) = split_location(text) else {
            masker.learn(text);
            return long_enough(text).map(|text| Self::ByDocument(text.to_owned()));
        };
        let (name, value) = rest.split_once('=').filter(|(name, _)| is_a_name(name)).ok_or(Unfit::Incomplete)?;
        let value = long_enough(value.trim())?;
        masker.learn(value);
        carried(Key::secret(Slot::new(location, name.trim()), value)).map(Self::Placed)
    }

    fn place(&self, api: &Api, masker: &Masker) -> Result<Key, Unfit> {
        let text = match self {
            Self::Placed(key) => return Ok(key.clone()),
            Self::ByDocument(text) => text,
        };
        let schemes = &api.security_schemes;
        let names =
            || schemes.iter().map(|scheme| scheme.name.escape_debug().to_string()).collect::<Vec<_>>().join(", ");
        let mut api_keys = schemes.iter().filter(|scheme| matches!(scheme.kind, SchemeKind::ApiKey { .. }));
        let (scheme, given) = match (split_scheme(schemes, text), api_keys.next(), api_keys.next()) {
            (Some(named), ..) => named,
            _ if schemes.is_empty() => return Err(Unfit::NoScheme),
            // Base64 has `=` only at its end. Anywhere else it follows a name, which must not be sent as the key.
            _ if text.trim_end_matches('=').contains('=') => return Err(Unfit::UnknownScheme(names())),
            (None, Some(only), None) => (only, text.as_str()),
            _ => return Err(Unfit::WhichScheme(names())),
        };
        let given = long_enough(given.trim())?;
        masker.learn(given);
        let key = Key::for_scheme(scheme, given).ok_or(Unfit::UnknownKind)?;
        masker.learn(&key.value);
        carried(key)
    }
}

/// The scheme that `text` starts with, and its key: the longest exact name, else the only one in other capitals.
fn split_scheme<'a>(schemes: &'a [SecurityScheme], text: &'a str) -> Option<(&'a SecurityScheme, &'a str)> {
    let split = |scheme: &'a SecurityScheme| {
        let (name, rest) = text.split_at_checked(scheme.name.len())?;
        Some((scheme, rest.strip_prefix('=')?)).filter(|_| name.eq_ignore_ascii_case(&scheme.name))
    };
    let alike: Vec<_> = schemes.iter().filter_map(split).collect();
    let exact = alike.iter().filter(|(scheme, _)| text.starts_with(&scheme.name));
    exact.max_by_key(|(scheme, _)| scheme.name.len()).or(alike.first().filter(|_| alike.len() == 1)).copied()
}

fn split_location(text: &str) -> Option<(Location, &str)> {
    let (word, rest) = text.split_once(':')?;
    let places = [("header", Location::Header), ("query", Location::Query), ("cookie", Location::Cookie)];
    places.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(word)).map(|(_, location)| (location, rest))
}

/// In curl's `Name: value`, an `=` of the value would pass for the end of the name.
fn is_a_name(text: &str) -> bool {
    !text.is_empty() && !text.contains(": ")
}

fn long_enough(key: &str) -> Result<&str, Unfit> {
    if key.chars().count() < SHORTEST_SECRET { Err(Unfit::TooShort) } else { Ok(key) }
}

fn carried(key: Key) -> Result<Key, Unfit> {
    if key.slot.carries(&key.value) { Ok(key) } else { Err(Unfit::Uncarriable) }
}
