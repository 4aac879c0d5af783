//! The one HTTP client. It follows no redirect and repeats nothing.

use crate::waits::Waits;
use crate::{ApiRequest, Purpose, Response, Rule};
use http::{HeaderValue, StatusCode};
use parking_lot::Mutex;
use std::sync::OnceLock;
use std::time::Duration;
use vestibule_protocol::Sandbox;
use vestibule_protocol::{Code, Problem, Result, Timestamp};

const CONNECT_LIMIT: Duration = Duration::from_secs(10);
const REQUEST_LIMIT: Duration = Duration::from_secs(20);
/// An answer beyond this needs room.
pub const LARGE_ANSWER_BYTES: usize = 1024 * 1024;
/// Some providers compress only for a user agent that names gzip.
const USER_AGENT: &str = concat!("Vestibule/", env!("CARGO_PKG_VERSION"), " (gzip)");

pub struct Transport {
    sandbox: Option<Sandbox>,
    /// Made at first use: loading the system's certificates would slow every start.
    client: OnceLock<Option<reqwest::Client>>,
    /// Those of token endpoints and the like, which belong to no account.
    sign_in_waits: Waits,
    providers_time: Mutex<Option<Timestamp>>,
}

pub(crate) enum Failure {
    /// The provider cannot have seen the request.
    NotSent(Problem),
    /// It may have acted on it.
    NoAnswer(Problem),
    /// The answer is large, and too many others are.
    NoRoom,
}

impl From<Failure> for Problem {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::NotSent(problem) | Failure::NoAnswer(problem) => problem,
            Failure::NoRoom => Code::Busy.into(),
        }
    }
}

impl Transport {
    pub fn new(sandbox: Option<Sandbox>) -> Self {
        Self {
            sandbox,
            client: OnceLock::new(),
            sign_in_waits: Waits::default(),
            providers_time: Mutex::default(),
        }
    }

    /// A request that gets, checks or ends a grant. It carries only the secrets that its maker put
    /// in.
    pub async fn sign_in(&self, rules: &[Rule], request: ApiRequest) -> Result<Response> {
        let place = request.place().to_owned();
        self.sign_in_waits.sit_out(&place).await?;
        let response = self.send(rules, Purpose::SignIn, request, || true).await?;
        let code = match response.status {
            StatusCode::TOO_MANY_REQUESTS => Code::RateLimited,
            StatusCode::FORBIDDEN if response.retry_after().is_some() => Code::RateLimited,
            status if status.is_server_error() && response.retry_after().is_some() => {
                Code::ProviderUnavailable
            }
            _ => return Ok(response),
        };
        let problem = response.with_wait(code.into());
        self.sign_in_waits.note(&place, &problem);
        Err(problem)
    }

    pub fn take_providers_time(&self) -> Option<Timestamp> {
        self.providers_time.lock().take()
    }

    /// `has_room` is asked once the answer turns out to be large.
    pub(crate) async fn send(
        &self,
        rules: &[Rule],
        purpose: Purpose,
        request: ApiRequest,
        mut has_room: impl FnMut() -> bool,
    ) -> Result<Response, Failure> {
        let not_sent = |code: Code| Failure::NotSent(code.into());
        if !rules.iter().any(|rule| rule.allows(purpose, &request)) {
            return Err(not_sent(Code::CustodyRefused));
        }
        let client = self
            .client
            .get_or_init(|| self.build())
            .as_ref()
            .ok_or_else(|| {
                Failure::NotSent(Code::Internal.saying(
                    "HTTPS could not be set up. Install the system's CA certificates and restart \
                     Vestibule.",
                ))
            })?;
        // The last step before the wire, so that every check above saw the real address.
        let address = self.sandbox.as_ref().map_or_else(
            || request.url.to_string(),
            |sandbox| sandbox.rewrite(&request.url),
        );
        let mut builder = client.request(request.method.clone(), address);
        for (name, value) in &request.headers {
            let mut value =
                HeaderValue::from_str(value).map_err(|_| not_sent(Code::CustodyRefused))?;
            value.set_sensitive(name == http::header::AUTHORIZATION);
            builder = builder.header(name, value);
        }
        if request.method != http::Method::GET {
            // Some providers answer 411 to an empty POST that does not give its length.
            builder = builder
                .header(http::header::CONTENT_LENGTH, request.body.len())
                .body(request.body.to_vec());
        }

        let no_answer = |_| Failure::NoAnswer(Code::ProviderUnavailable.into());
        let mut answer = match builder.send().await {
            Err(error) if error.is_connect() || error.is_builder() => {
                return Err(not_sent(Code::ProviderUnavailable));
            }
            answer => answer.map_err(no_answer)?,
        };
        let mut body = Vec::new();
        while let Some(chunk) = answer.chunk().await.map_err(no_answer)? {
            if body.len() + chunk.len() > request.response_limit {
                return Err(Failure::NoAnswer(Code::TooLarge.saying(
                    "The provider's answer is too large to read. Open it at the provider instead.",
                )));
            }
            if body.len() + chunk.len() > LARGE_ANSWER_BYTES {
                if !has_room() {
                    return Err(Failure::NoRoom);
                }
                // Pages that stay unused cost nothing. A buffer that grows in steps leaves each
                // smaller one with the allocator.
                body.reserve_exact(request.response_limit - body.len());
            }
            body.extend_from_slice(&chunk);
        }
        let headers = std::mem::take(answer.headers_mut());
        let response = Response {
            place: request.place().into(),
            status: answer.status(),
            headers,
            body: body.into(),
            room: None,
        };
        if let Some(time) = response.date() {
            *self.providers_time.lock() = Some(time);
        }
        Ok(response)
    }

    fn build(&self) -> Option<reqwest::Client> {
        let builder = reqwest::Client::builder()
            .user_agent(USER_AGENT)
            .redirect(reqwest::redirect::Policy::none())
            .retry(reqwest::retry::never())
            .connect_timeout(CONNECT_LIMIT)
            .timeout(REQUEST_LIMIT)
            .pool_idle_timeout(Duration::from_secs(30));
        match self.sandbox {
            Some(_) => builder.no_proxy().tls_certs_only([]).build().ok(),
            None => builder.https_only(true).build().ok(),
        }
    }
}
