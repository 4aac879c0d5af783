//! Sending a write. Custody never repeats it, and says whether it can have happened.

use crate::token::Token;
use crate::transport::Failure;
use crate::{ApiRequest, Purpose, Reader, Response};
use http::StatusCode;
use vestibule_protocol::{Code, Problem};

pub enum WriteError {
    /// Certainly, and for this reason.
    NotWritten(Problem),
    /// Not written either, by a refusal that the provider is known to give at random.
    RefusedInPassing(Problem),
    Unknown,
}

/// The right to send writes. A body has one, which cannot be copied.
pub struct Writer(());

impl Writer {
    pub(crate) const fn new() -> Self {
        Self(())
    }

    /// Sends `request` as the reader's account, under the consent that it had when the reader was
    /// made. Only a success is returned as a response.
    pub async fn send(&self, reader: &Reader, request: ApiRequest) -> Result<Response, WriteError> {
        reader.write(request).await
    }
}

impl Reader {
    async fn write(&self, request: ApiRequest) -> Result<Response, WriteError> {
        let place = request.place().to_owned();
        let token = self.token().await.map_err(WriteError::NotWritten)?;
        self.traffic
            .waits
            .sit_out(&place)
            .await
            .map_err(WriteError::NotWritten)?;
        // The last check before the wire: the consent that the owner approved under is still the
        // account's.
        if !self
            .custody
            .connected()
            .account(&self.account.key)
            .is_ok_and(|now| now.generation == self.account.generation)
        {
            return Err(WriteError::NotWritten(Code::Superseded.into()));
        }
        let sent = self.custody.transport.send(
            self.rules(),
            Purpose::Write,
            request.bearer(&token),
            || true,
        );
        let response = match sent.await.map(|response| self.with_true_status(response)) {
            Ok(response) if response.status.is_success() => return Ok(response),
            Ok(response) if response.status == StatusCode::UNAUTHORIZED => {
                return Err(WriteError::NotWritten(
                    self.after_rejected_write(token).await,
                ));
            }
            Ok(response) => response,
            Err(Failure::NotSent(problem)) => return Err(WriteError::NotWritten(problem)),
            Err(Failure::NoAnswer(_) | Failure::NoRoom) => return Err(WriteError::Unknown),
        };
        let problem = self.refusal(&response);
        self.hold_back(&place, &problem);
        // Only the provider's own refusal proves anything; a proxy's page or a timeout does not.
        Err(match is_refusal(&response) {
            true if self.service().refuses_in_passing(&response) => {
                WriteError::RefusedInPassing(problem)
            }
            true => WriteError::NotWritten(problem),
            false => WriteError::Unknown,
        })
    }

    /// The write is not sent again, but a refresh shows whether the consent is gone.
    async fn after_rejected_write(&self, token: Token) -> Problem {
        if self.account.can_be_renewed()
            && let Err(problem) = self.custody.token(&self.account.key, Some(token)).await
        {
            return problem;
        }
        Code::ProviderUnavailable
            .saying("The provider rejected the token this once, and wrote nothing. Ask again.")
    }
}

fn is_refusal(response: &Response) -> bool {
    // A timeout, and the "cancelled" that some APIs send as 499, can each follow the act.
    response.status.is_client_error()
        && !matches!(response.status.as_u16(), 408 | 499)
        && response.json::<serde_json::Map<_, _>>().is_ok()
}
