//! Checking a user's `oauth2`.

use super::model::OAuth2;
use super::reader::{Read, Reader, is_an_address, missing};
use crate::login::oauth::OAuth;
use crate::login::profile::Login;

impl Reader<'_> {
    pub fn oauth(&self, oauth: OAuth2) -> Read<(Login, Option<String>)> {
        let token_url = self.address(&oauth.token_url.ok_or_else(|| missing("tokenUrl"))?)?;
        if !token_url.starts_with('/') && !is_an_address(&token_url) {
            return Err("`tokenUrl` must be a whole http or https address, or a path on the API's server".to_owned());
        }
        let client_id = oauth.client_id.map(|id| self.text(&id)).transpose()?;
        let client_secret = oauth.client_secret.map(|secret| self.secret(&secret)).transpose()?;
        let (mut grant, mut name) = (Vec::new(), None);
        let grant_type = match self.required(oauth.grant, "grant")?.to_ascii_lowercase().replace('_', "").as_str() {
            "clientcredentials" if client_id.is_none() => return Err(missing("clientId")),
            "clientcredentials" => "client_credentials",
            "password" => {
                let username = name.insert(self.required(oauth.username, "username")?);
                grant.extend([("username", username.clone()), ("password", self.password(oauth.password, username)?)]);
                "password"
            }
            "refreshtoken" => {
                grant.push((
                    "refresh_token",
                    self.secret(&oauth.refresh_token.ok_or_else(|| missing("refreshToken"))?)?,
                ));
                "refresh_token"
            }
            _ => return Err("`grant` must be clientCredentials, password or refreshToken".to_owned()),
        };
        grant.insert(0, ("grant_type", grant_type.to_owned()));
        for (field, text) in [("scope", oauth.scope), ("audience", oauth.audience)] {
            grant.extend(text.map(|text| self.text(&text)).transpose()?.map(|text| (field, text)));
        }
        let client_in_body = match oauth.client_authentication.map(|how| how.to_ascii_lowercase()).as_deref() {
            None | Some("basic") => false,
            Some("body") => true,
            Some(_) => return Err("`clientAuthentication` must be basic or body".to_owned()),
        };
        let oauth = OAuth { token_url, grant, client_id, client_secret, client_in_body };
        oauth.basic_credentials().inspect(|header| self.masker.learn(header));
        Ok((Login::OAuth(oauth), name))
    }
}
