//! One write. Custody never repeats it, and says whether it can have happened.

use super::transport::Failure;
use super::{ApiRequest, Purpose, Response, Session, Token, refresh};
use crate::ledger::Permit;
use http::StatusCode;
use vestibule_protocol::{Code, Problem};

pub enum WriteError {
    /// Certainly, and for this reason.
    NotWritten(Problem),
    /// Not written either, by a refusal that the provider is known to give at random.
    RefusedInPassing(Problem),
    Unknown,
}

impl Session {
    /// Sends the one request that `permit` is for. Only a success is returned as a response.
    pub async fn write(&self, permit: Permit, request: ApiRequest) -> Result<Response, WriteError> {
        let place = request.place().to_owned();
        let token = self.token().await.map_err(WriteError::NotWritten)?;
        self.traffic.waits.sit_out(&place).await.map_err(WriteError::NotWritten)?;
        permit.spend(&self.core.store.state(), &self.account.key).map_err(WriteError::NotWritten)?;
        let sent = self.core.transport.send(self.service().rules(), Purpose::Write, request.bearer(&token), || true);
        let response = match sent.await {
            Ok(response) if response.status.is_success() => return Ok(response),
            Ok(response) if response.status == StatusCode::UNAUTHORIZED => {
                return Err(WriteError::NotWritten(self.after_rejected_write(token).await));
            }
            Ok(response) => response,
            Err(Failure::NotSent(problem)) => return Err(WriteError::NotWritten(problem)),
            Err(Failure::NoAnswer(_) | Failure::NoRoom) => return Err(WriteError::Unknown),
        };
        let problem = self.refusal(&response);
        self.hold_back(&place, &problem);
        // Only the provider's own refusal proves anything; a proxy's page or a timeout does not.
        Err(match is_refusal(&response) {
            true if self.service().refuses_in_passing(&response) => WriteError::RefusedInPassing(problem),
            true => WriteError::NotWritten(problem),
            false => WriteError::Unknown,
        })
    }

    /// The write is not sent again, but a refresh shows whether the consent is gone.
    async fn after_rejected_write(&self, token: Token) -> Problem {
        if self.account.credential.can_be_renewed()
            && let Err(problem) = refresh::token(&self.core, &self.account.key, Some(token)).await
        {
            return problem;
        }
        Code::ProviderUnavailable.saying("The provider rejected the token this once, and wrote nothing. Ask again.")
    }
}

fn is_refusal(response: &Response) -> bool {
    // A timeout, and the "cancelled" of Google's APIs, can each follow the act.
    response.status.is_client_error()
        && !matches!(response.status.as_u16(), 408 | 499)
        && response.json::<serde_json::Map<_, _>>().is_ok()
}
