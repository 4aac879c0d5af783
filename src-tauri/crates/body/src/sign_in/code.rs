//! The authorization-code flow. However its redirect travels, it ends in [`redeem`].

use super::Stage;
use super::web::{self, Binding};
use crate::accounts::{Consent, Intent};
use crate::core::Core;
use crate::custody::oauth::{self, Proof, Refusal};
use crate::custody::{Credential, Issuer};
use crate::ids;
use std::sync::Arc;
use url::Url;
use vestibule_protocol::{Account, Code, FLOW_SECONDS, Provider, Redirect, Result, Started};

/// A provider's description of a sign-in.
pub struct CodeFlow {
    pub intent: Intent,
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

pub struct Waiting {
    pub state: String,
    pub web: Option<Binding>,
    issuer: Issuer,
    proof: Proof,
    nonce: String,
    iss: Expected,
}

pub async fn begin(core: &Arc<Core>, flow: CodeFlow) -> Result<Started> {
    let CodeFlow { intent, issuer, consent_page, redirect_uri, parameters, nonce, iss, on_own_page } = flow;
    let state = ids::unguessable()?;
    let (address, proof) =
        core.oauth_client(intent.provider, &issuer).authorize(consent_page, &redirect_uri, &state, &parameters)?;
    let (authorize_url, web) = if on_own_page {
        let binding = web::bind(core, &redirect_uri, address).await?;
        (binding.start_page(), Some(binding))
    } else {
        (address.into(), None)
    };
    let stage = Stage::Redirect(Box::new(Waiting { state, web, issuer, proof, nonce, iss }));
    Ok(Started { flow: core.flows.add(intent, stage, FLOW_SECONDS as u32)?, authorize_url })
}

/// A redirect that an owner caught or pasted. Never a Web client's: a gateway knows that `state`, and could send a
/// deep link with the code of an account of its own, past the cookie and the owner's confirmation.
pub async fn complete(core: &Arc<Core>, provider: Provider, redirect: &Redirect) -> Result<Account> {
    let (flow, consent) = redeem(core, provider, redirect, |waiting| waiting.web.is_none()).await?;
    core.flows.finish(core, &flow, consent).await
}

/// Spends the redirect's `state`, and gives its flow's id with what came of the code. An error spends nothing.
pub(super) async fn redeem(
    core: &Arc<Core>,
    provider: Provider,
    redirect: &Redirect,
    admits: impl FnOnce(&Waiting) -> bool,
) -> Result<(String, Result<Consent>)> {
    let is_it = |flow: &super::flows::Flow| flow.intent.provider == provider && flow.awaits(redirect.state.expose());
    let (id, intent, waiting) =
        core.flows.with(is_it, |flow| match std::mem::replace(&mut flow.stage, Stage::Exchanging) {
            Stage::Redirect(waiting) => {
                match waiting.check(redirect).and(admits(&waiting).then_some(()).ok_or(Code::UnknownFlow.into())) {
                    Ok(()) => Ok((flow.id.clone(), flow.intent.clone(), waiting)),
                    Err(problem) => {
                        flow.stage = Stage::Redirect(waiting);
                        Err(problem)
                    }
                }
            }
            _ => Err(Code::Internal.into()),
        })?;
    Ok((id, waiting.exchange(core, &intent, redirect).await))
}

impl Waiting {
    fn check(&self, redirect: &Redirect) -> Result<()> {
        if redirect.code.is_none() && redirect.error.is_none() {
            return Err(Code::BadRedirect.into());
        }
        if redirect.iss.as_ref().map_or(self.iss.required, |iss| *iss != self.iss.issuer) {
            return Err(Code::BadRedirect.saying(
                "The redirect does not come from the server that the sign-in began at. If you pasted it, paste the whole address.",
            ));
        }
        Ok(())
    }

    async fn exchange(self, core: &Arc<Core>, intent: &Intent, redirect: &Redirect) -> Result<Consent> {
        let refused = |error: &str| match error {
            "invalid_scope" => Code::SignInFailed
                .saying("The provider refused a scope. If you chose the draft-only scope, connect again without it."),
            _ => oauth::code_for(error, Code::SignInFailed).into(),
        };
        let code = match (&redirect.code, &redirect.error) {
            (Some(code), None) => code,
            (_, error) => return Err(refused(error.as_deref().unwrap_or_default())),
        };
        let issued = match core.oauth_client(intent.provider, &self.issuer).exchange(code, self.proof).await {
            Ok(issued) => issued,
            Err(Refusal::Said(error)) => return Err(refused(&error)),
            Err(Refusal::Fault(problem)) => {
                return Err(problem.reworded(
                    "The provider gave no usable answer, so nothing was connected. Start connecting again.",
                ));
            }
        };
        // A refused grant is dropped but not revoked: at Google that would also end the account's good one.
        let identified = core.services.of(intent.provider).identify(core, &self.issuer, &issued, &self.nonce).await?;
        intent.check_account(&identified)?;
        Ok(Consent {
            identified,
            credential: Credential::Oauth { issuer: Box::new(self.issuer), tokens: issued.tokens },
        })
    }
}
