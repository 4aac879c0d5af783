//! Discovery documents and dynamic registration.

use serde_json::json;
use url::Url;

use super::{ISSUER, Linear, OWN_APP, RESOURCE};
use crate::{
    oauth, page,
    secrets::{SecretKind, random},
    wire::{Outcome, Reply, Request, now, sparse},
};

const UNSAFE_SCHEMES: [&str; 6] = ["javascript", "data", "vbscript", "file", "mailto", "blob"];

#[derive(Clone, Debug)]
pub struct Client {
    pub id: String,
    pub redirect_uris: Vec<String>,
    /// `none`, `client_secret_basic` or `client_secret_post`.
    pub auth_method: String,
    pub(super) secret: Option<String>,
}

impl Client {
    pub(super) fn own_app() -> Self {
        Self {
            id: OWN_APP.into(),
            redirect_uris: Vec::new(),
            auth_method: "none".into(),
            secret: None,
        }
    }
}

pub(super) fn is_custom_scheme(address: &str) -> bool {
    !address.starts_with("http://") && !address.starts_with("https://")
}

impl Linear {
    /// Each of the two authorization servers knows only its own clients.
    pub(super) fn find_client(&self, id: &str, own_app: bool) -> Option<&Client> {
        self.clients
            .iter()
            .find(|client| client.id == id && (id == OWN_APP) == own_app)
    }

    pub(super) fn discover(&self, request: &Request) -> Outcome {
        let protected = |resource: &str| {
            json!({
                "resource": resource,
                "authorization_servers": [ISSUER],
                "scopes_supported": ["read", "write"],
                "bearer_methods_supported": ["header"],
            })
        };
        let document = match &*request.path {
            "/.well-known/oauth-protected-resource/mcp" => protected(RESOURCE),
            "/.well-known/oauth-protected-resource" => protected(ISSUER),
            "/.well-known/oauth-authorization-server" => json!({
                "issuer": ISSUER,
                "authorization_endpoint": format!("{ISSUER}/authorize"),
                "token_endpoint": format!("{ISSUER}/token"),
                "registration_endpoint": format!("{ISSUER}/register"),
                "revocation_endpoint": (
                    !self.switches.hide_revocation
                ).then(|| format!("{ISSUER}/token")),
                "scopes_supported": ["read", "write", "openid", "email"],
                "response_types_supported": ["code"],
                "response_modes_supported": ["query"],
                "grant_types_supported": [
                    "authorization_code",
                    "refresh_token",
                    "urn:ietf:params:oauth:grant-type:jwt-bearer"
                ],
                "token_endpoint_auth_methods_supported": [
                    "client_secret_basic", "client_secret_post", "none"
                ],
                "code_challenge_methods_supported": (!self.switches.hide_pkce).then_some(["S256"]),
                "authorization_response_iss_parameter_supported": true,
                "client_id_metadata_document_supported": true,
            }),
            _ => return Err(page::not_served(request)),
        };
        Ok(Reply::json(200, &sparse(document)))
    }

    pub(super) fn register(&mut self, request: &Request) -> Outcome {
        let mut body = request.json();
        let acceptable = |address: &String| {
            Url::parse(address).is_ok_and(|url| !UNSAFE_SCHEMES.contains(&url.scheme()))
                && !(self.switches.refuse_custom_schemes_at_registration
                    && is_custom_scheme(address))
        };
        let redirect_uris: Vec<String> =
            serde_json::from_value(body["redirect_uris"].clone()).unwrap_or_default();
        if redirect_uris.is_empty() || !redirect_uris.iter().all(acceptable) {
            return Err(oauth::error(
                request,
                400,
                "invalid_client_metadata",
                "Invalid redirect URI",
            ));
        }
        let auth_method = body["token_endpoint_auth_method"]
            .as_str()
            .unwrap_or("client_secret_basic")
            .to_owned();
        let secret =
            (auth_method != "none").then(|| self.secrets.mint(SecretKind::ClientSecret, "", 32));
        let client = Client {
            id: random(16),
            redirect_uris,
            auth_method,
            secret,
        };
        body["client_id"] = json!(client.id);
        body["client_id_issued_at"] = json!(now());
        body["client_secret"] = json!(client.secret);
        body["token_endpoint_auth_method"] = json!(client.auth_method);
        self.clients.push(client);
        Ok(Reply::json(201, &sparse(body)))
    }
}
