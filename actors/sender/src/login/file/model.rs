//! The auth file as it is written. Every field is optional here, as the template may supply it.
//! The format leaves room for other tools' keys.

use serde::{Deserialize, Serialize};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a mapping with the key `auth`")]
pub(super) struct File {
    pub auth: Vec<Entry>,
    pub auth_template: Option<Entry>,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase", expecting = "a user: a mapping with a `name`")]
pub(super) struct Entry {
    pub name: Option<String>,
    pub fixed_headers: Option<Vec<Header>>,
    pub login_endpoint_auth: Option<LoginEndpoint>,
    pub create_users: Option<CreateUsers>,
    pub oauth2: Option<OAuth2>,
    /// For white-box tools only.
    require_mock_handling: Option<bool>,
}

#[derive(Deserialize, Serialize)]
#[serde(expecting = "a mapping with a `name` and a `value`")]
pub(super) struct Header {
    pub name: String,
    pub value: String,
    pub secret: Option<bool>,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase", expecting = "a mapping")]
pub(super) struct LoginEndpoint {
    pub endpoint: Option<String>,
    #[serde(rename = "externalEndpointURL")]
    pub external_endpoint_url: Option<String>,
    pub verb: Option<String>,
    pub content_type: Option<String>,
    pub headers: Option<Vec<Header>>,
    pub payload_raw: Option<String>,
    pub payload_user_pwd: Option<UserPassword>,
    pub token: Option<Token>,
    pub expect_cookies: Option<bool>,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase", expecting = "a mapping")]
pub(super) struct UserPassword {
    pub username: Option<String>,
    pub password: Option<String>,
    pub username_field: Option<String>,
    pub password_field: Option<String>,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase", expecting = "a mapping")]
pub(super) struct Token {
    pub extract_from: Option<String>,
    pub extract_selector: Option<String>,
    pub send_in: Option<String>,
    pub send_name: Option<String>,
    pub send_template: Option<String>,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase", expecting = "a mapping")]
pub(super) struct CreateUsers {
    pub endpoint: Option<String>,
    #[serde(rename = "externalEndpointURL")]
    pub external_endpoint_url: Option<String>,
    pub verb: Option<String>,
    pub content_type: Option<String>,
    pub payload_raw: Option<String>,
    pub generators: Option<Vec<Generator>>,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase", expecting = "a mapping with a `placeHolder`")]
pub(super) struct Generator {
    pub place_holder: String,
    pub min_length: Option<u16>,
    pub max_length: Option<u32>,
    pub prefix: Option<String>,
    pub postfix: Option<String>,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase", expecting = "a mapping")]
pub(super) struct OAuth2 {
    pub grant: Option<String>,
    pub token_url: Option<String>,
    pub client_id: Option<String>,
    pub client_secret: Option<String>,
    pub client_authentication: Option<String>,
    pub username: Option<String>,
    pub password: Option<String>,
    pub refresh_token: Option<String>,
    pub scope: Option<String>,
    pub audience: Option<String>,
}
