//! The authorization-code flow, with PKCE.

use super::{Consent, SignInSender};
use crate::Issuer;
use crate::oauth::{self, Proof, Refusal};
use url::Url;
use vestibule_protocol::{Code, Redirect, Result};
use vestibule_support::ids;

pub struct CodeFlow {
    pub issuer: Issuer,
    pub consent_page: Url,
    pub redirect_uri: String,
    /// The scope and whatever else the consent page takes.
    pub parameters: Vec<(&'static str, String)>,
    /// What the ID token must repeat. Empty for providers that issue none.
    pub nonce: String,
    pub iss: Expected,
    /// The redirect comes to the body's own page, and not through a device.
    pub on_own_page: bool,
}

/// RFC 9207: which server the redirect must say that it comes from.
pub struct Expected {
    pub issuer: String,
    pub required: bool,
}

/// The half of a flow that stays on the body while the browser is away.
pub struct AwaitedRedirect {
    pub state: String,
    sender: SignInSender,
    issuer: Issuer,
    proof: Proof,
    nonce: String,
    iss: Expected,
}

impl SignInSender {
    /// Gives the address of the consent page.
    pub fn authorize(&self, flow: CodeFlow) -> Result<(Url, AwaitedRedirect)> {
        let CodeFlow {
            issuer,
            consent_page,
            redirect_uri,
            parameters,
            nonce,
            iss,
            ..
        } = flow;
        let (state, client) = (
            ids::unguessable()?,
            self.custody.oauth_client(self.provider, &issuer),
        );
        let (address, proof) =
            client.authorize(consent_page, &redirect_uri, &state, &parameters)?;
        Ok((
            address,
            AwaitedRedirect {
                state,
                sender: self.clone(),
                issuer,
                proof,
                nonce,
                iss,
            },
        ))
    }
}

impl AwaitedRedirect {
    /// Whether the redirect is worth an exchange.
    pub fn check(&self, redirect: &Redirect) -> Result<()> {
        if redirect.code.is_none() && redirect.error.is_none() {
            return Err(Code::BadRedirect.into());
        }
        if redirect
            .iss
            .as_ref()
            .map_or(self.iss.required, |iss| *iss != self.iss.issuer)
        {
            return Err(Code::BadRedirect.saying(
                "The redirect does not come from the server that the sign-in began at. If you \
                 pasted it, paste the whole address.",
            ));
        }
        Ok(())
    }

    pub async fn exchange(self, redirect: &Redirect) -> Result<Consent> {
        let refused = |error: &str| match error {
            "invalid_scope" => Code::SignInFailed.saying(
                "The provider refused a scope. If you chose an optional one, connect again \
                 without it.",
            ),
            _ => oauth::code_for(error, Code::SignInFailed).into(),
        };
        let code = match (&redirect.code, &redirect.error) {
            (Some(code), None) => code,
            (_, error) => return Err(refused(error.as_deref().unwrap_or_default())),
        };
        let issued = match self
            .sender
            .custody
            .oauth_client(self.sender.provider, &self.issuer)
            .exchange(code, self.proof)
            .await
        {
            Ok(issued) => issued,
            Err(Refusal::Said(error)) => return Err(refused(&error)),
            Err(Refusal::Fault(problem)) => {
                return Err(problem.reworded(
                    "The provider gave no usable answer, so nothing was connected. Start \
                     connecting again.",
                ));
            }
        };
        self.sender.consent(self.issuer, issued, self.nonce).await
    }
}
