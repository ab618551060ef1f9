//! Where requests go: `--url` and the document's servers, combined.

use url::Url;

use crate::Api;

/// None of these repeats the address, which may hold a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum AddressError {
    #[error("the document declares no whole http(s) address; say where the API is with --url")]
    NoneDeclared,
    #[error("--url is no http(s) address; write it as http://host:port")]
    NotHttp,
    #[error("--url has a query or a fragment; give a key in the query with --auth query:<name>=<key>")]
    HasQuery,
    #[error("--url has a user name or a password; give them with --auth")]
    HasCredentials,
}

/// The address that paths are added to, without a slash at its end. `url` is the value of `--url`.
pub fn base_url(api: &Api, url: Option<&str>) -> Result<String, AddressError> {
    let address = match url {
        Some(url) => given(url.trim(), &api.servers)?,
        None => declared(&api.servers, api.fetched_from.as_ref()).ok_or(AddressError::NoneDeclared)?,
    };
    Ok(address.trim_end_matches('/').to_owned())
}

/// The directory that `servers` give a machine that is not among them.
pub(crate) fn directory_of(servers: &[String]) -> Option<&str> {
    let is_sure = |server: &&String| whole_address(server).is_some() || is_bare_path(server);
    let directory = servers.iter().filter(is_sure).chain(servers).find_map(|server| clean_path(server))?;
    Some(directory.trim_end_matches('/'))
}

fn given(url: &str, servers: &[String]) -> Result<String, AddressError> {
    if url.contains(['?', '#']) {
        return Err(AddressError::HasQuery);
    }
    let written_path = path_after_host(url).filter(|_| !url.starts_with("//")).ok_or(AddressError::NotHttp)?;
    let address = Url::parse(url).map_err(|_| AddressError::NotHttp)?;
    if has_credentials(&address) {
        return Err(AddressError::HasCredentials);
    }
    if !written_path.trim_matches('/').is_empty() {
        return Ok(address.into());
    }
    let is_same_machine =
        |server: &&String| whole_address(server).is_some_and(|whole| whole.origin() == address.origin());
    let own_path = servers.iter().find(is_same_machine).and_then(|server| clean_path(server));
    let directory = own_path.or_else(|| directory_of(servers)).unwrap_or_default();
    Ok(format!("{}{directory}", address.origin().ascii_serialization()))
}

fn declared(servers: &[String], fetched_from: Option<&Url>) -> Option<String> {
    let resolved = |server: &str| {
        let first = server.split('/').next().unwrap_or_default();
        let names_a_host = first.contains(':') || (first.contains('.') && !first.starts_with('.'));
        let is_relative = !names_a_host && is_clean(server);
        fetched_from.filter(|_| is_relative)?.join(server).ok().filter(|address| !has_credentials(address))
    };
    let earliest = servers.iter().find_map(|server| whole_address(server).or_else(|| resolved(server)));
    earliest.or_else(|| resolved("/").filter(|_| servers.is_empty())).map(String::from)
}

fn has_credentials(address: &Url) -> bool {
    !address.username().is_empty() || address.password().is_some()
}

fn whole_address(server: &str) -> Option<Url> {
    clean_path(server).filter(|_| !server.contains(['{', '}']))?;
    Url::parse(server).ok().filter(|address| !has_credentials(address))
}

fn is_bare_path(server: &str) -> bool {
    server.starts_with('/') && !server.starts_with("//") && is_clean(server)
}

/// The path of a server, as written, if it can be taken.
fn clean_path(server: &str) -> Option<&str> {
    let path = if is_bare_path(server) { server } else { path_after_host(server)? };
    (is_clean(path) && !server.contains(['?', '#'])).then_some(path)
}

/// What follows the host in `http://host`, `https://host`, `{scheme}://host` or `//host`.
fn path_after_host(server: &str) -> Option<&str> {
    let (scheme, rest) = server.split_once("//")?;
    let is_web = ["", "http:", "https:"].iter().any(|web| scheme.eq_ignore_ascii_case(web));
    let host = rest.split('/').next().filter(|host| !host.is_empty())?;
    (is_web || (scheme.starts_with('{') && scheme.ends_with("}:"))).then(|| &rest[host.len()..])
}

fn is_clean(path: &str) -> bool {
    let is_legal = |character: char| character.is_ascii_alphanumeric() || "/-._~!$&'()*+,;=:@%".contains(character);
    let is_escape = |after: &str| after.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2;
    path.chars().all(is_legal) && path.split('%').skip(1).all(is_escape)
}
