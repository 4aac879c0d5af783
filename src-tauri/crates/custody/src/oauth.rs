//! OAuth's code and refresh grants, for every provider. `oauth2` forms and parses; custody carries.

use crate::token::{Token, Tokens};
use crate::transport::Transport;
use crate::{ApiRequest, Custody, Issuer, Response, Rule};
use futures::future::BoxFuture;
use oauth2::basic::{
    BasicErrorResponse, BasicRevocationErrorResponse, BasicTokenIntrospectionResponse,
    BasicTokenType,
};
use oauth2::{
    AsyncHttpClient, AuthType, AuthUrl, AuthorizationCode, ClientId, ClientSecret, CsrfToken,
    EndpointNotSet, EndpointSet, HttpRequest, HttpResponse, PkceCodeChallenge, PkceCodeVerifier,
    RedirectUrl, RefreshToken, RequestTokenError, StandardRevocableToken, StandardTokenResponse,
    TokenResponse, TokenUrl,
};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::BTreeMap;
use url::Url;
use vestibule_protocol::{Code, Entered, Problem, Provider, Result, Timestamp};
use vestibule_support::clock;

const RENEW_EARLY_SECONDS: i64 = 300;

#[derive(Debug, Serialize, Deserialize)]
struct Extras {
    /// Has the library's secret type only to keep it out of `Debug`.
    id_token: Option<RefreshToken>,
    refresh_token_expires_in: Option<i64>,
    /// Put there by [`standardised`].
    #[serde(default)]
    details: BTreeMap<String, String>,
}

impl oauth2::ExtraTokenFields for Extras {}

type Answer = StandardTokenResponse<Extras, BasicTokenType>;
type Library = oauth2::Client<
    BasicErrorResponse,
    Answer,
    BasicTokenIntrospectionResponse,
    StandardRevocableToken,
    BasicRevocationErrorResponse,
    EndpointNotSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointSet,
>;

/// How a token endpoint's answers depart from the standard. A provider describes that and does not
/// mend it, because the answers hold tokens.
#[derive(Clone, Copy, Default)]
pub struct TokenAnswer {
    /// The field within which the standard ones may stand.
    pub nested_in: Option<&'static str>,
    /// Further fields that are no secret, for [`Issued::details`].
    pub details: &'static [&'static str],
}

/// What a token endpoint gave.
pub struct Issued {
    pub tokens: Tokens,
    /// Empty if the answer named none.
    pub scopes: Vec<String>,
    pub id_token: Option<Entered>,
    pub refresh_ends: Option<Timestamp>,
    pub details: BTreeMap<String, String>,
}

pub enum Refusal {
    /// OAuth's `error`, to be turned into a closed code at once.
    Said(String),
    /// No verdict on the grant: an outage, or an answer that cannot be read.
    Fault(Problem),
}

/// The half of a code flow that stays on the body. The exchange consumes it.
pub struct Proof {
    verifier: PkceCodeVerifier,
    redirect: RedirectUrl,
}

pub struct Client<'a> {
    pub transport: &'a Transport,
    pub rules: &'static [Rule],
    pub answers: TokenAnswer,
    pub issuer: &'a Issuer,
    pub secret: Option<Token>,
}

impl Custody {
    pub(crate) fn oauth_client<'a>(&'a self, provider: Provider, issuer: &'a Issuer) -> Client<'a> {
        let vault = self.vault.get();
        let imported = vault
            .clients_of(provider)
            .iter()
            .find(|client| client.public["id"] == issuer.client_id);
        let secret = imported.and_then(|client| client.secret.clone());
        let service = self.service(provider);
        Client {
            transport: &self.transport,
            rules: service.rules(),
            answers: service.token_answer(),
            issuer,
            secret,
        }
    }
}

impl Client<'_> {
    /// The consent page's address, with PKCE. `parameters` include the scope, which providers join
    /// in their own ways.
    pub fn authorize(
        &self,
        page: Url,
        redirect_uri: &str,
        state: &str,
        parameters: &[(&str, String)],
    ) -> Result<(Url, Proof)> {
        let redirect =
            RedirectUrl::new(redirect_uri.to_owned()).map_err(|_| Code::RedirectRefused)?;
        let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
        let library = self
            .library()
            .set_auth_uri(AuthUrl::from_url(page))
            .set_redirect_uri(redirect.clone());
        let mut request = library
            .authorize_url(|| CsrfToken::new(state.to_owned()))
            .set_pkce_challenge(challenge);
        for (name, value) in parameters
            .iter()
            .map(|(name, value)| (*name, value))
            .chain(self.resource())
        {
            request = request.add_extra_param(name, value);
        }
        Ok((request.url().0, Proof { verifier, redirect }))
    }

    pub async fn exchange(&self, code: &Entered, proof: Proof) -> Result<Issued, Refusal> {
        let library = self.library().set_redirect_uri(proof.redirect);
        let mut request = library
            .exchange_code(AuthorizationCode::new(code.expose().clone()))
            .set_pkce_verifier(proof.verifier);
        if let Some((name, value)) = self.resource() {
            request = request.add_extra_param(name, value);
        }
        request
            .request_async(self)
            .await
            .map(issued)
            .map_err(refusal)
    }

    pub(crate) async fn refresh(&self, token: &Token) -> Result<Issued, Refusal> {
        let (library, token) = (self.library(), RefreshToken::new(token.expose().to_owned()));
        let mut request = library.exchange_refresh_token(&token);
        if let Some((name, value)) = self.resource() {
            request = request.add_extra_param(name, value);
        }
        request
            .request_async(self)
            .await
            .map(issued)
            .map_err(refusal)
    }

    fn resource(&self) -> Option<(&'static str, &String)> {
        Some(("resource", self.issuer.resource.as_ref()?))
    }

    fn library(&self) -> Library {
        let library = oauth2::Client::new(ClientId::new(self.issuer.client_id.clone()))
            .set_token_uri(TokenUrl::from_url(self.issuer.token_url.clone()))
            .set_auth_type(AuthType::RequestBody);
        match &self.secret {
            Some(secret) => {
                library.set_client_secret(ClientSecret::new(secret.expose().to_owned()))
            }
            None => library,
        }
    }
}

impl<'c> AsyncHttpClient<'c> for Client<'_> {
    type Error = Problem;
    type Future = BoxFuture<'c, Result<HttpResponse>>;

    fn call(&'c self, formed: HttpRequest) -> Self::Future {
        let (transport, rules, answers) = (self.transport, self.rules, self.answers);
        let url = self.issuer.token_url.clone();
        Box::pin(async move {
            let (parts, body) = formed.into_parts();
            let mut request = ApiRequest {
                body: body.into(),
                ..ApiRequest::new(parts.method, url)
            };
            for (name, value) in &parts.headers {
                request = request.header(name.clone(), value.to_str().map_err(|_| Code::Internal)?);
            }
            let response = transport.sign_in(rules, request).await?;
            let answer = standardised(&response, answers)?;
            let status = if answer.get("error").is_some() {
                400
            } else {
                200
            };
            http::Response::builder()
                .status(status)
                .body(answer.to_string().into_bytes())
                .map_err(|_| Code::Internal.into())
        })
    }
}

/// Reads a token endpoint's answer to a request that was formed by hand: a device flow's poll.
pub fn read_answer(response: &Response) -> Result<Issued, Refusal> {
    let answer = standardised(response, TokenAnswer::default()).map_err(Refusal::Fault)?;
    match answer.get("error").and_then(Value::as_str) {
        Some(error) => Err(Refusal::Said(error.to_owned())),
        None => serde_json::from_value(answer)
            .map(issued)
            .map_err(|_| Refusal::Fault(Code::BadProviderReply.into())),
    }
}

/// Providers bend the standard: errors can come with status 200, and scopes as a list.
fn standardised(response: &Response, form: TokenAnswer) -> Result<Value> {
    match response.status.as_u16() {
        200 | 400..=499 => {}
        _ => return Err(Code::ProviderUnavailable.into()),
    }
    let mut answer: serde_json::Map<String, Value> = response.json()?;
    if let Some(Value::Object(nested)) = form.nested_in.and_then(|field| answer.remove(field))
        && nested.contains_key("access_token")
    {
        answer.extend(nested);
    }
    let detail = |name: &&'static str| Some((*name, answer.get(*name)?.as_str()?));
    let details: Value = form.details.iter().filter_map(detail).collect();
    answer.insert("details".into(), details);
    match answer.get("error").and_then(Value::as_str) {
        Some("internal_failure" | "server_error" | "temporarily_unavailable") => {
            return Err(Code::ProviderUnavailable.into());
        }
        None if !response.status.is_success()
            || answer.get("access_token").is_some_and(|token| token == "") =>
        {
            return Err(Code::BadProviderReply.into());
        }
        _ => {}
    }
    if let Some(Value::Array(scopes)) = answer.get("scope") {
        let joined = scopes
            .iter()
            .filter_map(Value::as_str)
            .collect::<Vec<_>>()
            .join(" ");
        answer.insert("scope".into(), joined.into());
    }
    Ok(answer.into())
}

fn issued(answer: Answer) -> Issued {
    let lifetime = answer
        .expires_in()
        .map(|lifetime| i64::try_from(lifetime.as_secs()).unwrap_or(i64::MAX));
    let scopes = answer
        .scopes()
        .into_iter()
        .flatten()
        .flat_map(|scope| scope.split(','));
    Issued {
        tokens: Tokens {
            access: Token::new(answer.access_token().secret()),
            refresh: answer
                .refresh_token()
                .map(RefreshToken::secret)
                .filter(|it| !it.is_empty())
                .map(Token::new),
            renew_at: lifetime
                .map(|seconds| clock::from_now(seconds - RENEW_EARLY_SECONDS.min(seconds / 2))),
        },
        scopes: scopes
            .filter(|scope| !scope.is_empty())
            .map(str::to_owned)
            .collect(),
        id_token: answer
            .extra_fields()
            .id_token
            .as_ref()
            .map(|token| Entered::new(token.secret().clone())),
        refresh_ends: answer
            .extra_fields()
            .refresh_token_expires_in
            .map(clock::from_now),
        details: answer.extra_fields().details.clone(),
    }
}

fn refusal(error: RequestTokenError<Problem, BasicErrorResponse>) -> Refusal {
    match error {
        RequestTokenError::ServerResponse(said) => Refusal::Said(said.error().as_ref().to_owned()),
        RequestTokenError::Request(problem) => Refusal::Fault(problem),
        // These hold the raw answer, tokens and all.
        RequestTokenError::Parse(..) | RequestTokenError::Other(_) => {
            Refusal::Fault(Code::BadProviderReply.into())
        }
    }
}

/// The closed code for an OAuth `error`. `dead_grant` is what a refused code or refresh token means
/// to the caller.
pub fn code_for(error: &str, dead_grant: Code) -> Code {
    match error {
        "access_denied" => Code::ConsentDenied,
        "deleted_client" => Code::ClientDeleted,
        "admin_policy_enforced" => Code::AdminBlocked,
        "org_internal" => Code::OrganisationOnly,
        "redirect_uri_mismatch" => Code::RedirectRefused,
        "invalid_client" | "unauthorized_client" | "incorrect_client_credentials" => {
            Code::ClientRejected
        }
        "invalid_grant" | "bad_refresh_token" => dead_grant,
        _ => Code::SignInFailed,
    }
}
