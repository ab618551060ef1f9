//! Where a document lies, and who reads it.

use std::fmt;
use std::path::{Component, Path, PathBuf};

use percent_encoding::percent_decode_str;
use url::Url;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    File(PathBuf),
    Address(Url),
    Stdin,
}

/// The caller's way of reading files and addresses.
pub trait Fetch {
    /// At most `most_bytes + 1` bytes of `source`, or a clause that says why not, such as "connection refused".
    fn fetch(&mut self, source: &Source, most_bytes: usize) -> Result<Fetched, String>;
}

pub struct Fetched {
    pub bytes: Vec<u8>,
    /// Where a download's redirects ended. What is relative in the file starts from there.
    pub address: Option<Url>,
}

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// For a document together with the files that it refers to.
    pub most_bytes: usize,
    /// A document that was not itself fetched may refer to addresses.
    pub fetch_references: bool,
}

impl Default for Limits {
    fn default() -> Self {
        Self { most_bytes: 64 << 20, fetch_references: false }
    }
}

impl Source {
    /// What a user means by `spec`: `-`, an `http(s)` address, or else a file.
    pub fn named(spec: &str) -> Self {
        match web_address(spec) {
            Some(address) => Self::Address(address),
            None if spec == "-" => Self::Stdin,
            None => Self::File(spec.into()),
        }
    }

    /// What `reference` names when it is written here, or why it may not be read.
    pub(crate) fn join(&self, reference: &str, limits: Limits) -> Result<Self, &'static str> {
        let folder = match self {
            Self::Address(own) => {
                let mut target = own.join(reference).map_err(|_| "it is no address")?;
                target.set_fragment(None);
                let allowed = target.origin() == own.origin();
                return allowed
                    .then_some(Self::Address(target))
                    .ok_or("a fetched document may only refer to its own origin");
            }
            Self::File(path) => path.parent().unwrap_or(Path::new("")),
            Self::Stdin => Path::new(""),
        };
        match web_address(reference) {
            Some(address) if limits.fetch_references => Ok(Self::Address(address)),
            Some(_) => Err("it is an address; allow fetching it with --set document.fetchReferences=true"),
            None if let Some(path) = file_address(reference) => Ok(Self::File(path)),
            None if reference.contains("://") || reference.starts_with("//") => Err("it is no file or http(s) address"),
            None => {
                let relative = percent_decode_str(reference).decode_utf8_lossy().replace('\\', "/");
                Ok(Self::File(normalised(&folder.join(relative))))
            }
        }
    }

    /// As [`Self::join`] spells it.
    pub(crate) fn canonical(&self) -> Self {
        if let Self::File(path) = self { Self::File(normalised(path)) } else { self.clone() }
    }

    /// What the `$id`s in it are relative to.
    pub(crate) fn identifier(&self) -> Option<Url> {
        match self {
            Self::File(path) => Url::from_file_path(normalised(&std::path::absolute(path).ok()?)).ok(),
            Self::Address(address) => Some(address.clone()),
            Self::Stdin => Self::File("-".into()).identifier(),
        }
    }

    /// The address without the parts that can hold a key.
    pub(crate) fn public_address(&self) -> Option<Url> {
        let Self::Address(address) = self else { return None };
        Url::parse(&format!("{}{}", address.origin().ascii_serialization(), address.path())).ok()
    }
}

impl fmt::Display for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(formatter),
            Self::Address(_) => self.public_address().map_or(Ok(()), |address| address.fmt(formatter)),
            Self::Stdin => formatter.write_str("standard input"),
        }
    }
}

fn web_address(text: &str) -> Option<Url> {
    Url::parse(text).ok().filter(|address| matches!(address.scheme(), "http" | "https"))
}

fn file_address(text: &str) -> Option<PathBuf> {
    Url::parse(text).ok().filter(|address| address.scheme() == "file" && !address.has_host())?.to_file_path().ok()
}

/// Takes out `.` and `..`, so that a file has one name however it is reached.
fn normalised(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if matches!(normal.components().next_back(), Some(Component::Normal(_))) => {
                normal.pop();
            }
            other => normal.push(other),
        }
    }
    normal
}
