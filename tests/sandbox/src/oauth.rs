//! What the providers' OAuth servers have in common.

use base64::prelude::*;
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::wire::{Reply, Request, encode_form};

/// The PKCE challenge of an authorize request, if it had one.
#[derive(Clone)]
pub(crate) struct Challenge {
    value: Option<String>,
    hashed: bool,
}

impl Challenge {
    pub fn of(request: &Request) -> Self {
        let value = request.param("code_challenge").map(str::to_owned);
        Self {
            value,
            hashed: request.param("code_challenge_method") == Some("S256"),
        }
    }

    pub fn met_by(&self, verifier: Option<&str>) -> bool {
        let (Some(challenge), Some(verifier)) = (&self.value, verifier) else {
            return self.value.is_none() && verifier.is_none();
        };
        let derived = if self.hashed {
            BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(verifier))
        } else {
            verifier.into()
        };
        (43..=128).contains(&verifier.len()) && derived == *challenge
    }
}

/// Sends the browser back to the app with the request's `state`. Like Google, it leaves `:` and `/`
/// unescaped.
pub(crate) fn call_back(request: &Request, fields: &[(&str, &str)]) -> Reply {
    let address = request.param("redirect_uri").unwrap_or_default();
    let state = request.param("state").map(|state| ("state", state));
    let query = encode_form(state.into_iter().chain(fields.iter().copied()))
        .replace("%3A", ":")
        .replace("%2F", "/");
    Reply::redirect(
        302,
        &format!(
            "{address}{}{query}",
            if address.contains('?') { '&' } else { '?' }
        ),
    )
}

pub(crate) fn error(request: &Request, status: u16, code: &str, description: &str) -> Reply {
    Reply::json(
        status,
        &json!({"error": code, "error_description": request.echo(description)}),
    )
}

/// The client id and secret, from Basic authentication or the form.
pub(crate) fn client_credentials(request: &Request) -> (String, Option<String>) {
    match request.basic() {
        Some((id, secret)) => (id, Some(secret)),
        None => (
            request.field("client_id").unwrap_or_default(),
            request.field("client_secret"),
        ),
    }
}

pub(crate) fn allowed(request: &Request) -> bool {
    request.field("decision").as_deref() == Some("allow")
}

pub(crate) fn is_loopback(address: &url::Url) -> bool {
    address.scheme() == "http"
        && matches!(
            address.host_str(),
            Some("127.0.0.1" | "[::1]" | "localhost")
        )
}
