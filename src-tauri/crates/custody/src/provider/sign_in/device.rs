//! The device flow (RFC 8628). The device code stays here, and the provider is polled no faster
//! than it allows, however often callers ask.

use super::{Consent, SignInSender};
use crate::oauth::{self, Issued, Refusal};
use crate::request::Field;
use crate::token::Token;
use crate::{ApiRequest, Issuer, Response};
use http::{Method, header};
use serde::Deserialize;
use serde_json::Value;
use std::time::{Duration, Instant};
use url::Url;
use vestibule_protocol::{Code, Problem, Result};

/// A clock that runs fast, as in some virtual machines, would draw `slow_down` at exactly the
/// interval.
const MARGIN: f64 = 1.2;
const USUAL_INTERVAL: u64 = 5;
const SLOW_DOWN_STEP: u64 = 5;
const MAX_SECONDS: u32 = 1800;

pub struct DeviceFlow {
    pub issuer: Issuer,
    pub code_url: Url,
    pub scope: &'static str,
}

/// What the owner must do, and how long they have.
pub struct DeviceOffer {
    pub user_code: String,
    pub page: Url,
    pub seconds: u32,
    /// Seconds between polls.
    pub interval: u64,
}

#[derive(Clone)]
pub struct Polling {
    sender: SignInSender,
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

impl SignInSender {
    pub async fn offer_code(&self, flow: DeviceFlow) -> Result<(DeviceOffer, Polling)> {
        let DeviceFlow {
            issuer,
            code_url,
            scope,
        } = flow;
        let fields = [
            ("client_id", Field::Text(&issuer.client_id)),
            ("scope", Field::Text(scope)),
        ];
        let response = post(self, &code_url, &fields).await?;
        let offer: Offer = match oauth::read_answer(&response) {
            Err(Refusal::Said(error)) if error == "device_flow_disabled" => {
                return Err(Code::DeviceFlowDisabled.into());
            }
            Err(Refusal::Said(_)) => return Err(unknown_client()),
            Err(Refusal::Fault(problem)) if !response.status.is_success() => return Err(problem),
            _ => response.json()?,
        };
        // The owner is sent to this page, and shown this code.
        let is_code = offer.user_code.len() <= 20
            && offer
                .user_code
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || c == '-');
        if offer.verification_uri.origin() != code_url.origin() || !is_code {
            return Err(Code::BadProviderReply.into());
        }
        let interval = offer
            .interval
            .unwrap_or(USUAL_INTERVAL)
            .min(MAX_SECONDS.into());
        let polling = Polling {
            sender: self.clone(),
            issuer,
            code: offer.device_code,
            interval,
            next: Some(Instant::now()),
        };
        let (page, seconds) = (offer.verification_uri, offer.expires_in.min(MAX_SECONDS));
        Ok((
            DeviceOffer {
                user_code: offer.user_code,
                page,
                seconds,
                interval: interval.max(1),
            },
            polling,
        ))
    }
}

impl Polling {
    /// If a poll is due, gives the copy that makes it. No other is due until that copy has taken
    /// this one's place.
    pub fn take_turn(&mut self) -> Option<Self> {
        self.next
            .take_if(|next| *next <= Instant::now())
            .map(|_| self.clone())
    }

    /// `None` while the owner has not entered the code.
    pub async fn poll(&mut self) -> Result<Option<Consent>> {
        let Some(issued) = self.ask().await? else {
            self.next = Some(Instant::now() + self.pause());
            return Ok(None);
        };
        self.sender
            .consent(self.issuer.clone(), issued, String::new())
            .await
            .map(Some)
    }

    pub fn seconds_between_polls(&self) -> u64 {
        (self.pause().as_secs_f64().ceil() as u64).max(1)
    }

    fn pause(&self) -> Duration {
        Duration::from_secs(self.interval).mul_f64(MARGIN)
    }

    /// `None` while there is no verdict. An outage is none: the owner may be typing the code.
    async fn ask(&mut self) -> Result<Option<Issued>> {
        let fields = [
            ("client_id", Field::Text(&self.issuer.client_id)),
            ("device_code", Field::Secret(&self.code)),
            (
                "grant_type",
                Field::Text("urn:ietf:params:oauth:grant-type:device_code"),
            ),
        ];
        let Ok(response) = post(&self.sender, &self.issuer.token_url, &fields).await else {
            return Ok(None);
        };
        let error = match oauth::read_answer(&response) {
            Ok(issued) => return Ok(Some(issued)),
            Err(Refusal::Fault(_)) => return Ok(None),
            Err(Refusal::Said(error)) => error,
        };
        match error.as_str() {
            "authorization_pending" => Ok(None),
            "slow_down" => {
                let told = response
                    .json::<Value>()?
                    .get("interval")
                    .and_then(Value::as_u64);
                let longer = told
                    .filter(|told| *told > self.interval)
                    .unwrap_or(self.interval + SLOW_DOWN_STEP);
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

async fn post(sender: &SignInSender, url: &Url, fields: &[(&str, Field<'_>)]) -> Result<Response> {
    let request = ApiRequest::new(Method::POST, url.clone())
        .header(header::ACCEPT, "application/json")
        .form(fields);
    sender.send(request).await
}

fn unknown_client() -> Problem {
    Code::ClientRejected.saying(
        "The provider knows no app with this client id. Copy the id from the app's settings, and \
         set it again.",
    )
}
