//! Talking to a provider before there is an account.

use super::Consent;
use crate::oauth::Issued;
use crate::token::{Credential, Token};
use crate::{ApiRequest, Custody, Granted, Identified, Issuer, Response};
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;
use vestibule_protocol::{Provider, Result};
use zeroize::Zeroizing;

const COMMAND_LIMIT: Duration = Duration::from_secs(15);

/// It can make the sign-in requests on one provider's list, with no stored token.
#[derive(Clone)]
pub struct SignInSender {
    pub(super) custody: Arc<Custody>,
    pub(super) provider: Provider,
}

/// A token that is not stored. A provider can sign requests with it, and cannot read it.
#[derive(Clone)]
pub struct Candidate {
    sender: SignInSender,
    pub(crate) token: Token,
    credential: Credential,
}

/// Another program that prints a token which it keeps.
pub struct TokenCommand<'a> {
    pub program: &'static str,
    pub arguments: &'a [&'a str],
    /// Environment variables that it must not see.
    pub hidden_variables: &'static [&'static str],
}

impl Custody {
    pub fn sign_in_sender(self: &Arc<Self>, provider: Provider) -> SignInSender {
        SignInSender {
            custody: self.clone(),
            provider,
        }
    }
}

impl SignInSender {
    pub async fn send(&self, request: ApiRequest) -> Result<Response> {
        self.custody
            .transport
            .sign_in(self.custody.service(self.provider).rules(), request)
            .await
    }

    pub fn api_key(&self, key: String) -> Candidate {
        let token = Token::new(key);
        Candidate {
            sender: self.clone(),
            credential: Credential::ApiKey(token.clone()),
            token,
        }
    }

    /// `None` if the program fails or prints nothing. Its token is never stored or revoked.
    pub async fn borrow_from(&self, command: TokenCommand<'_>) -> Option<Candidate> {
        let mut program = tokio::process::Command::from(vestibule_system::command(command.program));
        for name in command.hidden_variables {
            program.env_remove(name);
        }
        program
            .args(command.arguments)
            .stdin(Stdio::null())
            .stderr(Stdio::null())
            .kill_on_drop(true);
        let output = tokio::time::timeout(COMMAND_LIMIT, program.output())
            .await
            .ok()?
            .ok()?;
        let printed = Zeroizing::new(output.stdout);
        let token = str::from_utf8(&printed)
            .ok()
            .map(str::trim)
            .filter(|it| output.status.success() && !it.is_empty())?;
        Some(Candidate {
            sender: self.clone(),
            token: Token::new(token),
            credential: Credential::Borrowed,
        })
    }

    /// Has the provider say whose tokens these are.
    pub(super) async fn consent(
        &self,
        issuer: Issuer,
        issued: Issued,
        nonce: String,
    ) -> Result<Consent> {
        let Issued {
            tokens,
            scopes,
            id_token,
            refresh_ends,
            details,
        } = issued;
        let (client_id, can_be_renewed) = (issuer.client_id.clone(), tokens.refresh.is_some());
        let granted = Granted {
            client_id,
            nonce,
            scopes,
            id_token,
            can_be_renewed,
            refresh_ends,
            details,
        };
        let (token, credential) = (
            tokens.access.clone(),
            Credential::Oauth {
                issuer: Box::new(issuer),
                tokens,
            },
        );
        let candidate = Candidate {
            sender: self.clone(),
            token,
            credential,
        };
        // A grant that is refused here is dropped but not revoked, which could also end the
        // account's good one.
        let identified = self
            .custody
            .service(self.provider)
            .identify(&candidate, &granted)
            .await?;
        Ok(candidate.into_consent(identified))
    }
}

impl Candidate {
    pub fn sender(&self) -> &SignInSender {
        &self.sender
    }

    /// A sign-in request, signed with this token.
    pub async fn send(&self, request: ApiRequest) -> Result<Response> {
        self.sender.send(request.bearer(&self.token)).await
    }

    pub fn into_consent(self, identified: Identified) -> Consent {
        Consent {
            identified,
            credential: self.credential,
        }
    }
}
