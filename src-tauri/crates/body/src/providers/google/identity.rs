//! Whose grant this is. The signed ID token and the token info must both say so, and agree.

use super::rest::RULES;
use super::sign_in::ISSUER;
use crate::accounts::{Identified, StoredAccount};
use crate::core::Core;
use crate::custody::ApiRequest;
use crate::custody::oauth::Issued;
use crate::ids;
use jsonwebtoken::jwk::JwkSet;
use jsonwebtoken::{Algorithm, DecodingKey, Validation};
use parking_lot::Mutex;
use serde::Deserialize;
use std::collections::BTreeSet;
use vestibule_protocol::{Code, GOOGLE_SCOPE_PREFIX, Provider, Result, Scope};

const KEYS_URL: &str = "https://www.googleapis.com/oauth2/v3/certs";
const TOKEN_INFO_URL: &str = "https://oauth2.googleapis.com/tokeninfo";
const KEYS_KEPT_SECONDS: u32 = 3600;

#[derive(Default)]
pub struct SigningKeys(Mutex<Option<(crate::clock::Deadline, JwkSet)>>);

#[derive(Deserialize)]
struct Claims {
    sub: String,
    email: String,
    #[serde(default)]
    email_verified: bool,
    #[serde(default, deserialize_with = "crate::custody::json::or_default")]
    name: Option<String>,
    nonce: String,
    azp: Option<String>,
}

#[derive(Deserialize)]
struct TokenInfo {
    aud: String,
    sub: String,
    scope: String,
}

pub async fn identify(
    core: &Core,
    keys: &SigningKeys,
    client_id: &str,
    issued: &Issued,
    nonce: &str,
) -> Result<Identified> {
    let id_token = issued.id_token.as_ref().ok_or(Code::NotVerified)?.expose();
    let (claims, info) = tokio::try_join!(verify(core, keys, id_token, client_id), token_info(core, issued))?;
    let is_ours = ids::same_secret(&claims.nonce, nonce) && claims.azp.is_none_or(|party| party == client_id);
    if !(is_ours && claims.email_verified && info.aud == client_id && info.sub == claims.sub) {
        return Err(Code::NotVerified.into());
    }
    if issued.tokens.refresh.is_none() {
        return Err(Code::SignInFailed.saying(
            "Google gave no lasting sign-in. Remove the app at myaccount.google.com/connections, and connect again.",
        ));
    }

    // The owner can untick each scope, so what counts is what both answers say was granted.
    let mut scopes = normalised(info.scope.split(' '));
    if !issued.scopes.is_empty() {
        scopes = &scopes & &normalised(issued.scopes.iter().map(String::as_str));
    }
    let known = scopes.iter().filter_map(|scope| Scope::find(Provider::Google, scope));
    let capabilities: BTreeSet<_> = known.flat_map(|scope| scope.grants).copied().collect();
    if capabilities.is_empty() {
        return Err(Code::ConsentDenied.saying("Every box on Google's page was left unticked, so nothing was connected. Start again, and tick what agents may use."));
    }
    Ok(Identified {
        subject: claims.sub,
        name: claims.email,
        person_name: claims.name,
        scopes: scopes.into_iter().collect(),
        capabilities,
        ends: issued.refresh_ends,
    })
}

/// A refresh's ID token comes straight from the token endpoint and gives only a name, so its signature is not checked.
pub fn name_after_refresh(account: &StoredAccount, issued: &Issued) -> Option<String> {
    let claims: serde_json::Value =
        jsonwebtoken::dangerous::insecure_decode_claims(issued.id_token.as_ref()?.expose()).ok()?;
    claims["name"].as_str().filter(|_| claims["sub"] == *account.subject).map(str::to_owned)
}

/// `email` and `profile` come back under long names.
fn normalised<'a>(scopes: impl Iterator<Item = &'a str>) -> BTreeSet<String> {
    let short = |scope: &'a str| {
        scope.strip_prefix(GOOGLE_SCOPE_PREFIX).and_then(|name| name.strip_prefix("userinfo.")).unwrap_or(scope)
    };
    scopes.filter(|scope| !scope.is_empty()).map(short).map(str::to_owned).collect()
}

async fn verify(core: &Core, keys: &SigningKeys, id_token: &str, client_id: &str) -> Result<Claims> {
    let key_id = jsonwebtoken::decode_header(id_token).ok().and_then(|header| header.kid).ok_or(Code::NotVerified)?;
    let mut validation = Validation::new(Algorithm::RS256);
    validation.leeway = super::CLOCK_SKEW_SECONDS.into();
    validation.set_audience(&[client_id]);
    validation.set_issuer(&[ISSUER, "accounts.google.com"]);
    validation.set_required_spec_claims(&["exp", "aud", "iss", "sub"]);
    let verified = jsonwebtoken::decode(id_token, &keys.find(core, &key_id).await?, &validation);
    verified.map(|token| token.claims).map_err(|_| Code::NotVerified.into())
}

impl SigningKeys {
    /// Keys rotate, so an unknown one means fetching them again.
    async fn find(&self, core: &Core, id: &str) -> Result<DecodingKey> {
        let kept =
            self.0.lock().as_ref().filter(|(until, _)| !until.passed()).and_then(|(_, keys)| keys.find(id).cloned());
        let key = match kept {
            Some(key) => key,
            None => {
                let keys: JwkSet = fetch(core, ApiRequest::get(KEYS_URL, &[])?).await?;
                let key = keys.find(id).cloned();
                *self.0.lock() = Some((crate::clock::Deadline::after(KEYS_KEPT_SECONDS), keys));
                key.ok_or(Code::NotVerified)?
            }
        };
        DecodingKey::from_jwk(&key).map_err(|_| Code::NotVerified.into())
    }
}

async fn token_info(core: &Core, issued: &Issued) -> Result<TokenInfo> {
    fetch(core, ApiRequest::post(TOKEN_INFO_URL, &[])?.bearer(&issued.tokens.access)).await
}

async fn fetch<T: serde::de::DeserializeOwned>(core: &Core, request: ApiRequest) -> Result<T> {
    let unverified =
        "Google could not be asked to verify the sign-in, so nothing was connected. Start connecting again.";
    match core.transport.sign_in(RULES, request).await {
        Ok(response) if response.status.is_success() => response.json().map_err(|_| Code::NotVerified.into()),
        Ok(response) if response.status.is_client_error() => Err(Code::NotVerified.into()),
        Err(problem) if problem.is_passing() => Err(problem.reworded(unverified)),
        _ => Err(Code::ProviderUnavailable.saying(unverified)),
    }
}
