//! Calls to a provider as one account.

use super::transport::Failure;
use super::{ApiRequest, Purpose, Response, refresh};
use crate::accounts::{self, StoredAccount};
use crate::core::Core;
use crate::ledger::Permit;
use crate::providers::Service;
use http::StatusCode;
use std::sync::Arc;
use std::time::Duration;
use vestibule_protocol::{Code, Problem, Result};

const READ_RETRY_PAUSE: Duration = Duration::from_millis(300);

#[derive(Clone)]
pub struct Session {
    pub core: Arc<Core>,
    /// As it was when the session began. Tokens are always taken afresh.
    pub account: StoredAccount,
}

pub enum WriteError {
    /// Certainly, and for this reason.
    NotWritten(Problem),
    Unknown,
}

impl Session {
    pub fn new(core: &Arc<Core>, account: &StoredAccount) -> Self {
        Self { core: core.clone(), account: account.clone() }
    }

    pub fn service(&self) -> &dyn Service {
        self.core.services.of(self.account.provider)
    }

    /// The provider's answer, whatever its status. A rejected token is refreshed once, and a failure tried once more.
    pub async fn read(&self, request: &ApiRequest) -> Result<Response> {
        let mut token = refresh::token(&self.core, &self.account.key, None).await?;
        let (mut refreshed, mut retried) = (false, false);
        loop {
            let answer = self.send(Purpose::Read, request.clone().bearer(&token)).await.map_err(Problem::from);
            let failed = match &answer {
                Ok(response) if response.status == StatusCode::UNAUTHORIZED && refreshed => {
                    // A token this fresh says nothing against the consent, so the account keeps its status.
                    return Err(Code::ProviderUnavailable.into());
                }
                Ok(response) if response.status == StatusCode::UNAUTHORIZED => {
                    token = refresh::token(&self.core, &self.account.key, Some(token)).await?;
                    refreshed = true;
                    continue;
                }
                Ok(response) => response.status.is_server_error(),
                Err(problem) => problem.error == Code::ProviderUnavailable,
            };
            if !failed || retried {
                return answer;
            }
            retried = true;
            tokio::time::sleep(READ_RETRY_PAUSE).await;
        }
    }

    /// Sends the one request that `permit` is for. Only a success is returned as a response.
    pub async fn write(&self, permit: Permit, request: ApiRequest) -> Result<Response, WriteError> {
        let token = refresh::token(&self.core, &self.account.key, None).await.map_err(WriteError::NotWritten)?;
        permit.spend(&self.core.store.state(), &self.account.key).map_err(WriteError::NotWritten)?;
        match self.send(Purpose::Write, request.bearer(&token)).await {
            Ok(response) if response.status.is_success() => Ok(response),
            Ok(response) if response.status == StatusCode::UNAUTHORIZED => {
                // Never sent again, but the refresh shows whether the consent is gone.
                let lapsed = Code::ProviderUnavailable
                    .saying("The provider rejected the token, which has been renewed. Ask again.");
                Err(WriteError::NotWritten(
                    refresh::token(&self.core, &self.account.key, Some(token)).await.err().unwrap_or(lapsed),
                ))
            }
            // Only the provider's own refusal proves anything; a proxy's page or a timeout does not.
            Ok(response) if is_refusal(&response) => Err(WriteError::NotWritten(self.refusal(&response))),
            Ok(_) => Err(WriteError::Unknown),
            Err(Failure::NotSent(problem)) => Err(WriteError::NotWritten(problem)),
            Err(Failure::NoAnswer(_)) => Err(WriteError::Unknown),
        }
    }

    /// What an unsuccessful answer means.
    pub fn refusal(&self, response: &Response) -> Problem {
        match response.status.as_u16() {
            300..=399 => Code::CustodyRefused.saying(
                "The provider redirected the request, and Vestibule follows no redirect with a token. Try again later.",
            ),
            400..=499 => self.service().refusal(&self.account, response),
            _ => Code::ProviderUnavailable.into(),
        }
    }

    /// The account with an access token that is not about to lapse, for providers that revoke only by a live one.
    pub async fn renewed(&self) -> Result<accounts::StoredAccount> {
        refresh::token(&self.core, &self.account.key, None).await?;
        self.core.store.state().account(&self.account.key).cloned()
    }

    async fn send(&self, purpose: Purpose, request: ApiRequest) -> Result<Response, Failure> {
        self.core.transport.send(self.service().rules(), purpose, request).await
    }
}

fn is_refusal(response: &Response) -> bool {
    // A timeout, and the "cancelled" of Google's APIs, can each follow the act.
    response.status.is_client_error()
        && !matches!(response.status.as_u16(), 408 | 499)
        && serde_json::from_slice::<serde_json::Map<_, _>>(&response.body).is_ok()
}
