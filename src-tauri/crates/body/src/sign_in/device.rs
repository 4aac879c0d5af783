//! The device flow (RFC 8628). The device code stays here, and the provider is polled no faster than it allows,
//! however often callers ask.

use super::Stage;
use crate::accounts::{Consent, Intent};
use crate::core::Core;
use crate::custody::oauth::{self, Issued, Refusal};
use crate::custody::{ApiRequest, Credential, Field, Issuer, Response, Token};
use http::{Method, header};
use serde::Deserialize;
use serde_json::Value;
use std::sync::Arc;
use std::time::{Duration, Instant};
use url::Url;
use vestibule_protocol::{Code, DeviceCode, Polled, Problem, Provider, Result};

/// A clock that runs fast, as in some virtual machines, would draw `slow_down` at exactly the interval.
const MARGIN: f64 = 1.2;
const USUAL_INTERVAL: u64 = 5;
const SLOW_DOWN_STEP: u64 = 5;
const MAX_SECONDS: u32 = 1800;

/// A provider's description of a sign-in.
pub struct DeviceFlow {
    pub intent: Intent,
    pub issuer: Issuer,
    pub code_url: Url,
    pub scope: &'static str,
}

#[derive(Clone)]
pub struct Polling {
    issuer: Issuer,
    code: Token,
    interval: u64,
    /// `None` while a poll is under way.
    next: Option<Instant>,
}

#[derive(Deserialize)]
struct Offer {
    device_code: Token,
    user_code: String,
    verification_uri: Url,
    expires_in: u32,
    interval: Option<u64>,
}

pub async fn begin_device(core: &Core, flow: DeviceFlow) -> Result<DeviceCode> {
    let DeviceFlow { intent, issuer, code_url, scope } = flow;
    let fields = [("client_id", Field::Text(&issuer.client_id)), ("scope", Field::Text(scope))];
    let response = post(core, intent.provider, &code_url, &fields).await?;
    let offer: Offer = match oauth::read_answer(&response) {
        Err(Refusal::Said(error)) if error == "device_flow_disabled" => return Err(Code::DeviceFlowDisabled.into()),
        Err(Refusal::Said(_)) => return Err(unknown_client()),
        Err(Refusal::Fault(problem)) if !response.status.is_success() => return Err(problem),
        _ => response.json()?,
    };
    // The owner is sent to this page, and shown this code.
    let is_code = offer.user_code.len() <= 20 && offer.user_code.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
    if offer.verification_uri.origin() != code_url.origin() || !is_code {
        return Err(Code::BadProviderReply.into());
    }
    let interval = offer.interval.unwrap_or(USUAL_INTERVAL).min(MAX_SECONDS.into());
    let polling = Polling { issuer, code: offer.device_code, interval, next: Some(Instant::now()) };
    Ok(DeviceCode {
        flow: core.flows.add(intent, Stage::Device(Box::new(polling)), offer.expires_in.min(MAX_SECONDS))?,
        user_code: offer.user_code,
        verification_uri: offer.verification_uri.into(),
        interval: interval.max(1),
    })
}

enum Turn {
    Ask(Provider, Box<Polling>),
    Answer(Polled),
}

pub async fn poll(core: &Arc<Core>, id: &str) -> Result<Polled> {
    let turn = core.flows.with_id(id, |flow| match &mut flow.stage {
        Stage::Device(polling) => Ok(match polling.next.take_if(|next| *next <= Instant::now()) {
            Some(_) => Turn::Ask(flow.intent.provider, polling.clone()),
            None => Turn::Answer(polling.pending()),
        }),
        Stage::Ended(outcome) => Ok(Turn::Answer(Polled::Connected { account: Box::new(Result::clone(outcome)?) })),
        _ => Err(Code::UnknownFlow.into()),
    })?;
    let (provider, mut polling) = match turn {
        Turn::Ask(provider, polling) => (provider, polling),
        Turn::Answer(polled) => return Ok(polled),
    };
    let Some(issued) = polling.ask(core, provider).await.transpose() else {
        polling.next = Some(Instant::now() + polling.pause());
        let pending = polling.pending();
        return core.flows.advance(id, Stage::Device(polling)).map(|()| pending);
    };
    let consent = async {
        let issued = issued?;
        let identified = core.services.of(provider).identify(core, &polling.issuer, &issued, "").await?;
        let credential = Credential::Oauth { issuer: Box::new(polling.issuer), tokens: issued.tokens };
        Ok(Consent { identified, credential })
    };
    Ok(Polled::Connected { account: Box::new(core.flows.finish(core, id, consent.await).await?) })
}

impl Polling {
    fn pause(&self) -> Duration {
        Duration::from_secs(self.interval).mul_f64(MARGIN)
    }

    fn pending(&self) -> Polled {
        Polled::Pending { interval: (self.pause().as_secs_f64().ceil() as u64).max(1) }
    }

    /// `None` while there is no verdict. An outage is none: the owner may be typing the code.
    async fn ask(&mut self, core: &Core, provider: Provider) -> Result<Option<Issued>> {
        let fields = [
            ("client_id", Field::Text(&self.issuer.client_id)),
            ("device_code", Field::Secret(&self.code)),
            ("grant_type", Field::Text("urn:ietf:params:oauth:grant-type:device_code")),
        ];
        let Ok(response) = post(core, provider, &self.issuer.token_url, &fields).await else { return Ok(None) };
        let error = match oauth::read_answer(&response) {
            Ok(issued) => return Ok(Some(issued)),
            Err(Refusal::Fault(_)) => return Ok(None),
            Err(Refusal::Said(error)) => error,
        };
        match error.as_str() {
            "authorization_pending" => Ok(None),
            "slow_down" => {
                let told = response.json::<Value>()?.get("interval").and_then(Value::as_u64);
                let longer = told.filter(|told| *told > self.interval).unwrap_or(self.interval + SLOW_DOWN_STEP);
                self.interval = longer.min(MAX_SECONDS.into());
                Ok(None)
            }
            "expired_token" | "token_expired" => Err(Code::FlowExpired.into()),
            "device_flow_disabled" => Err(Code::DeviceFlowDisabled.into()),
            "incorrect_client_credentials" => Err(unknown_client()),
            _ => Err(oauth::code_for(&error, Code::SignInFailed).into()),
        }
    }
}

async fn post(core: &Core, provider: Provider, url: &Url, fields: &[(&str, Field<'_>)]) -> Result<Response> {
    let request = ApiRequest::new(Method::POST, url.clone()).header(header::ACCEPT, "application/json").form(fields);
    core.transport.sign_in(core.services.of(provider).rules(), request).await
}

fn unknown_client() -> Problem {
    Code::ClientRejected
        .saying("The provider knows no app with this client id. Copy the id from the app's settings, and set it again.")
}
