//! The declared servers, with their variables' defaults filled in.

use restest_schema::{Located, scalar_text};

use super::{Reader, text, texts};

impl<'d> Reader<'d, '_> {
    pub(super) fn document_servers(&self) -> Vec<String> {
        let root = self.files.root();
        let declared = self.servers(root);
        if declared.is_empty() { swagger_servers(root) } else { declared }
    }

    pub(super) fn servers(&self, holder: Located<'d>) -> Vec<String> {
        holder.items("servers").filter_map(|server| server_url(self.files.follow(server)?)).collect()
    }
}

fn server_url(server: Located<'_>) -> Option<String> {
    let template = server.value.as_str().or(server.text("url"))?.trim();
    let default_of = |name: &str| {
        let variable = server.value.get("variables")?.get(name)?;
        scalar_text(variable.get("default").or_else(|| variable.get("enum")?.get(0))?)
    };
    let mut parts = template.split('{');
    let mut url = parts.next()?.to_owned();
    for part in parts {
        match part.split_once('}').and_then(|(name, rest)| Some((default_of(name)?, rest))) {
            Some((value, rest)) => [value.as_str(), rest].into_iter().for_each(|piece| append(&mut url, piece)),
            None => url.extend(["{", part]),
        }
    }
    Some(url)
}

/// In `https://host/{basePath}` the default often brings a slash of its own.
fn append(url: &mut String, piece: &str) {
    let doubles_a_slash = url.ends_with('/') && piece.starts_with('/');
    url.push_str(&piece[usize::from(doubles_a_slash)..]);
}

fn swagger_servers(root: Located<'_>) -> Vec<String> {
    let directory = text(root, "basePath").map(|path| format!("/{}", path.trim().trim_start_matches('/')));
    let Some(host) = text(root, "host") else { return directory.into_iter().collect() };
    let address = format!("{}{}", host.trim().trim_end_matches('/'), directory.unwrap_or_default());
    let schemes = texts(root, "schemes");
    if address.contains("://") {
        vec![address]
    } else if schemes.is_empty() {
        vec![format!("//{address}")]
    } else {
        schemes.iter().map(|scheme| format!("{scheme}://{address}")).collect()
    }
}
