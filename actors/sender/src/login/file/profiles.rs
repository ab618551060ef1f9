//! Checking one user of the auth file.

use http::Method;
use restest_openapi::{Location, MediaKind};
use serde_json::json;

use super::model;
use super::model::{CreateUsers, Entry, Header, LoginEndpoint, Token, UserPassword};
use super::payload::Fields;
use super::reader::{Read, Reader, is_an_address, missing};
use crate::keys::{Key, Slot};
use crate::login::profile::{Call, Generator, Login, Payload, Profile, SignUp};
use crate::login::token::{Source, TokenRule};
use crate::masking::SHORTEST_SECRET;

/// Headers that are no secret unless the file says so.
const PLAIN_HEADERS: [&str; 6] =
    ["accept", "accept-language", "content-type", "user-agent", "origin", "x-requested-with"];

impl Reader<'_> {
    pub fn profile(&self, entry: Entry) -> Read<Profile> {
        let name = self.required(entry.name, "name")?;
        let fixed = self.headers(entry.fixed_headers, "fixedHeaders")?;
        let (login, login_name) = match (entry.login_endpoint_auth, entry.oauth2) {
            (Some(_), Some(_)) => return Err("give `loginEndpointAuth` or `oauth2`, not both".to_owned()),
            (Some(endpoint), None) => self.login(endpoint).map_err(within("loginEndpointAuth")).map(some_login)?,
            (None, Some(oauth)) => self.oauth(oauth).map_err(within("oauth2")).map(some_login)?,
            (None, None) => (None, None),
        };
        let sign_up = entry.create_users.map(|it| self.sign_up(it).map_err(within("createUsers"))).transpose()?;
        Ok(Profile { name, login_name, fixed, login, sign_up })
    }

    fn headers(&self, headers: Option<Vec<Header>>, list: &str) -> Read<Vec<Key>> {
        let numbered = headers.into_iter().flatten().enumerate();
        numbered
            .map(|(index, header)| self.header(&header).map_err(|what| format!("{list}[{index}]: {what}")))
            .collect()
    }

    fn header(&self, header: &Header) -> Read<Key> {
        let slot = Slot::new(Location::Header, header.name.trim());
        let secret = header.secret.unwrap_or(!PLAIN_HEADERS.iter().any(|name| slot.is(Location::Header, name)));
        let value = if secret { self.secret(header.value.trim())? } else { self.text(header.value.trim())? };
        if !slot.carries(&value) {
            Err("the name or the value holds a character that a header cannot carry".to_owned())
        } else if secret && value.chars().count() >= SHORTEST_SECRET {
            Ok(Key::secret(slot, &value))
        } else if header.secret == Some(true) {
            Err("a secret of fewer than four characters cannot be masked".to_owned())
        } else {
            Ok(Key::public(slot, &value))
        }
    }

    fn login(&self, login: LoginEndpoint) -> Read<(Login, Option<String>)> {
        let kind = MediaKind::of(login.content_type.as_deref().unwrap_or("application/json"));
        let (payload, name) = match (login.payload_raw, login.payload_user_pwd) {
            (Some(raw), _) => self.raw_payload(&raw, kind).map(|(raw, it)| (Payload::Raw(raw), it.login_name()))?,
            (None, Some(fields)) => self.user_and_password(fields, kind).map_err(within("payloadUserPwd"))?,
            (None, None) => (Payload::None, None),
        };
        let headers = self.headers(login.headers, "headers")?;
        let name = name.or_else(|| crate::login::name_in(&headers));
        let call = Call {
            method: method(login.verb)?,
            target: self.target(login.endpoint, login.external_endpoint_url)?,
            headers: headers.into_iter().map(|key| (key.slot.name, key.value)).collect(),
            content_type: login.content_type,
            payload,
        };
        let cookies = login.expect_cookies.unwrap_or(false);
        let token = match login.token {
            Some(token) => self.token(token, cookies).map_err(within("token"))?,
            None => TokenRule {
                source: (!cookies).then_some(Source::Anywhere),
                slot: Slot::authorization(),
                template: "Bearer {token}".to_owned(),
                cookies: true,
            },
        };
        Ok((Login::Endpoint { call, token }, name))
    }

    fn user_and_password(&self, fields: UserPassword, kind: MediaKind) -> Read<(Payload, Option<String>)> {
        if !matches!(kind, MediaKind::Json | MediaKind::Form | MediaKind::Multipart) {
            return Err("it can be written only as JSON, a form or multipart; use `payloadRaw`".to_owned());
        }
        let name = self.required(fields.username, "username")?;
        let password = self.password(fields.password, &name)?;
        let name_field = self.required(fields.username_field, "usernameField")?;
        let password_field = self.required(fields.password_field, "passwordField")?;
        Ok((Payload::Fields(json!({ name_field: name, password_field: password })), Some(name)))
    }

    fn target(&self, path: Option<String>, address: Option<String>) -> Read<String> {
        let target = match (path, address) {
            (Some(path), None) => Some(self.address(&path)?)
                .filter(|path| !path.starts_with("//") && !is_an_address(path))
                .map(|path| if path.starts_with('/') { path } else { format!("/{path}") })
                .ok_or("`endpoint` must be a path; a whole address is an `externalEndpointURL`"),
            (None, Some(address)) => Some(self.address(&address)?)
                .filter(|address| is_an_address(address))
                .ok_or("`externalEndpointURL` must be a whole http or https address"),
            _ => Err("give exactly one of `endpoint` and `externalEndpointURL`"),
        };
        target.map_err(str::to_owned)
    }

    fn token(&self, token: Token, cookies: bool) -> Read<TokenRule> {
        let selector = self.required(token.extract_selector, "extractSelector")?;
        let source = match self.required(token.extract_from, "extractFrom")?.to_ascii_lowercase().as_str() {
            "body" if selector.is_empty() || selector.starts_with('/') => Source::Body(selector),
            "body" => return Err("`extractSelector` must be a JSON pointer, such as /accessToken".to_owned()),
            "header" => Source::Header(selector),
            _ => return Err("`extractFrom` must be body or header".to_owned()),
        };
        let location = match self.required(token.send_in, "sendIn")?.to_ascii_lowercase().as_str() {
            "header" => Location::Header,
            "query" => Location::Query,
            "cookie" => Location::Cookie,
            _ => return Err("`sendIn` must be header, query or cookie".to_owned()),
        };
        let slot = Slot::new(location, &self.required(token.send_name, "sendName")?);
        let template = token.send_template.unwrap_or_else(|| "{token}".to_owned());
        if !template.contains("{token}") {
            return Err("`sendTemplate` must hold {token}".to_owned());
        }
        if !slot.carries(&template) {
            return Err("`sendName` or `sendTemplate` holds a character that a request cannot carry".to_owned());
        }
        Ok(TokenRule { source: Some(source), slot, template, cookies })
    }

    fn sign_up(&self, create: CreateUsers) -> Read<SignUp> {
        let content_type = self.required(create.content_type, "contentType")?;
        let raw = create.payload_raw.ok_or_else(|| missing("payloadRaw"))?;
        let (raw, fields) = self.raw_payload(&raw, MediaKind::of(&content_type))?;
        let generators = create.generators.filter(|all| !all.is_empty()).ok_or_else(|| missing("generators"))?;
        let generators = generators.into_iter().map(|it| generator(it, &fields)).collect::<Read<_>>()?;
        let call = Call {
            method: method(create.verb)?,
            target: self.target(create.endpoint, create.external_endpoint_url)?,
            headers: Vec::new(),
            content_type: Some(content_type),
            payload: Payload::Raw(raw),
        };
        Ok(SignUp { call, generators })
    }
}

fn generator(given: model::Generator, payload: &Fields) -> Read<Generator> {
    let generator = Generator {
        secret: payload.secrets().any(|secret| secret.contains(&given.place_holder)),
        placeholder: given.place_holder,
        prefix: given.prefix.unwrap_or_default(),
        postfix: given.postfix.unwrap_or_default(),
        min_length: given.min_length.map_or(0, usize::from),
        max_length: given.max_length.map_or(usize::MAX, |length| length as usize),
    };
    let fixed = generator.prefix.chars().count() + generator.postfix.chars().count();
    if generator.placeholder.is_empty() {
        Err("a generator's `placeHolder` is empty".to_owned())
    } else if generator.max_length <= fixed || generator.max_length < generator.min_length {
        Err("a generator's `maxLength` leaves no room beside its `minLength`, `prefix` and `postfix`".to_owned())
    } else {
        Ok(generator)
    }
}

fn method(verb: Option<String>) -> Read<Method> {
    let verb = verb.ok_or_else(|| missing("verb"))?;
    let mut known = [Method::GET, Method::POST, Method::PUT, Method::PATCH, Method::DELETE].into_iter();
    known
        .find(|method| method.as_str().eq_ignore_ascii_case(verb.trim()))
        .ok_or_else(|| "`verb` must be GET, POST, PUT, PATCH or DELETE".to_owned())
}

fn some_login((login, name): (Login, Option<String>)) -> (Option<Login>, Option<String>) {
    (Some(login), name)
}

fn within(key: &str) -> impl Fn(String) -> String {
    move |what| format!("{key}: {what}")
}
