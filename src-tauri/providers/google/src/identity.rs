//! Whose grant this is. The signed ID token and the token info must both say so, and agree.

use crate::sign_in::ISSUER;
use jsonwebtoken::jwk::JwkSet;
use jsonwebtoken::{Algorithm, DecodingKey, Validation};
use parking_lot::Mutex;
use serde::Deserialize;
use std::collections::BTreeSet;
use vestibule_custody::{
    ApiRequest, Candidate, ConnectedAccount, Granted, Identified, Response, SignInSender,
};
use vestibule_protocol::{Code, GOOGLE_SCOPE_PREFIX, Provider, Result, Scope};
use vestibule_support::clock::Deadline;
use vestibule_support::ids;

const KEYS_URL: &str = "https://www.googleapis.com/oauth2/v3/certs";
const TOKEN_INFO_URL: &str = "https://oauth2.googleapis.com/tokeninfo";
const KEYS_KEPT_SECONDS: u32 = 3600;

/// They are public, and the same for every account.
static SIGNING_KEYS: SigningKeys = SigningKeys(Mutex::new(None));

struct SigningKeys(Mutex<Option<(Deadline, JwkSet)>>);

#[derive(Deserialize)]
struct Claims {
    sub: String,
    email: String,
    #[serde(default)]
    email_verified: bool,
    #[serde(default, deserialize_with = "vestibule_custody::json::or_default")]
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

pub async fn identify(candidate: &Candidate, granted: &Granted) -> Result<Identified> {
    let (client_id, nonce) = (granted.client_id.as_str(), &granted.nonce);
    let id_token = granted.id_token.as_ref().ok_or(Code::NotVerified)?.expose();
    let (claims, info) = tokio::try_join!(
        verify(candidate.sender(), id_token, client_id),
        token_info(candidate)
    )?;
    let is_ours =
        ids::same_secret(&claims.nonce, nonce) && claims.azp.is_none_or(|party| party == client_id);
    if !(is_ours && claims.email_verified && info.aud == client_id && info.sub == claims.sub) {
        return Err(Code::NotVerified.into());
    }
    if !granted.can_be_renewed {
        return Err(Code::SignInFailed.saying(
            "Google gave no lasting sign-in. Remove the app at myaccount.google.com/connections, \
             and connect again.",
        ));
    }

    // The owner can untick each scope, so what counts is what both answers say was granted.
    let mut scopes = normalised(info.scope.split(' '));
    if !granted.scopes.is_empty() {
        scopes = &scopes & &normalised(granted.scopes.iter().map(String::as_str));
    }
    let known = scopes
        .iter()
        .filter_map(|scope| Scope::find(Provider::Google, scope));
    let capabilities: BTreeSet<_> = known.flat_map(|scope| scope.grants).copied().collect();
    if capabilities.is_empty() {
        return Err(Code::ConsentDenied.saying(
            "Every box on Google's page was left unticked, so \
            nothing was connected. Start again, and tick what agents may use.",
        ));
    }
    Ok(Identified {
        subject: claims.sub,
        name: claims.email,
        person_name: claims.name,
        scopes: scopes.into_iter().collect(),
        capabilities,
        ends: granted.refresh_ends,
    })
}

/// A refresh's ID token comes straight from the token endpoint and gives only a name, so its
/// signature is not checked.
pub fn name_after_refresh(account: &ConnectedAccount, id_token: &str) -> Option<String> {
    let claims: serde_json::Value =
        jsonwebtoken::dangerous::insecure_decode_claims(id_token).ok()?;
    claims["name"]
        .as_str()
        .filter(|_| claims["sub"] == *account.subject)
        .map(str::to_owned)
}

/// `email` and `profile` come back under long names.
fn normalised<'a>(scopes: impl Iterator<Item = &'a str>) -> BTreeSet<String> {
    let short = |scope: &'a str| {
        scope
            .strip_prefix(GOOGLE_SCOPE_PREFIX)
            .and_then(|name| name.strip_prefix("userinfo."))
            .unwrap_or(scope)
    };
    scopes
        .filter(|scope| !scope.is_empty())
        .map(short)
        .map(str::to_owned)
        .collect()
}

async fn verify(sender: &SignInSender, id_token: &str, client_id: &str) -> Result<Claims> {
    let key_id = jsonwebtoken::decode_header(id_token)
        .ok()
        .and_then(|header| header.kid)
        .ok_or(Code::NotVerified)?;
    let mut validation = Validation::new(Algorithm::RS256);
    validation.leeway = super::CLOCK_SKEW_SECONDS.into();
    validation.set_audience(&[client_id]);
    validation.set_issuer(&[ISSUER, "accounts.google.com"]);
    validation.set_required_spec_claims(&["exp", "aud", "iss", "sub"]);
    let verified = jsonwebtoken::decode(
        id_token,
        &SIGNING_KEYS.find(sender, &key_id).await?,
        &validation,
    );
    verified
        .map(|token| token.claims)
        .map_err(|_| Code::NotVerified.into())
}

impl SigningKeys {
    /// Keys rotate, so an unknown one means fetching them again.
    async fn find(&self, sender: &SignInSender, id: &str) -> Result<DecodingKey> {
        let kept = self
            .0
            .lock()
            .as_ref()
            .filter(|(until, _)| !until.passed())
            .and_then(|(_, keys)| keys.find(id).cloned());
        let key = match kept {
            Some(key) => key,
            None => {
                let keys: JwkSet = read(sender.send(ApiRequest::get(KEYS_URL, &[])?).await)?;
                let key = keys.find(id).cloned();
                *self.0.lock() = Some((Deadline::after(KEYS_KEPT_SECONDS), keys));
                key.ok_or(Code::NotVerified)?
            }
        };
        DecodingKey::from_jwk(&key).map_err(|_| Code::NotVerified.into())
    }
}

async fn token_info(candidate: &Candidate) -> Result<TokenInfo> {
    read(candidate.send(ApiRequest::post(TOKEN_INFO_URL, &[])?).await)
}

fn read<T: serde::de::DeserializeOwned>(answer: Result<Response>) -> Result<T> {
    let unverified = "Google could not be asked to verify the sign-in, so nothing was connected. \
        Start connecting again.";
    match answer {
        Ok(response) if response.status.is_success() => {
            response.json().map_err(|_| Code::NotVerified.into())
        }
        Ok(response) if response.status.is_client_error() => Err(Code::NotVerified.into()),
        Err(problem) if problem.is_passing() => Err(problem.reworded(unverified)),
        _ => Err(Code::ProviderUnavailable.saying(unverified)),
    }
}
