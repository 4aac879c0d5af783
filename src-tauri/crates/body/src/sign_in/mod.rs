//! Sign-ins in progress, for every provider. They live in memory only.

mod flows;
mod web;

pub use web::{WebPages, sign_in_page};

use crate::accounts::Accounts;
use crate::providers;
use crate::roster::Caller;
use crate::settings::Settings;
use flows::{Flow, Flows, Stage, Waiting};
use std::sync::Arc;
use vestibule_custody::{Consent, Custody, Plan, SignInSender, choose};
use vestibule_protocol::{
    Account, Code, CompleteSignIn, ConfirmSignIn, FLOW_SECONDS, HeldSignIn, Polled, Provider,
    Redirect, Result, SignInProgress, StartSignIn, Started, Topic,
};
use vestibule_support::Announcer;

pub struct SignIns {
    flows: Flows,
    web: WebPages,
    custody: Arc<Custody>,
    accounts: Arc<Accounts>,
    settings: Arc<Settings>,
    announcer: Announcer,
}

impl SignIns {
    pub fn new(
        web: WebPages,
        custody: Arc<Custody>,
        accounts: Arc<Accounts>,
        settings: Arc<Settings>,
        announcer: Announcer,
    ) -> Self {
        Self {
            flows: Flows::default(),
            web,
            custody,
            accounts,
            settings,
            announcer,
        }
    }

    pub async fn start(
        self: &Arc<Self>,
        caller: &Caller,
        request: &StartSignIn,
    ) -> Result<Started> {
        let (provider, connected) = (request.provider, self.custody.connected());
        let known = request
            .account
            .as_deref()
            .map(|name| choose(connected.accounts_of(provider), Some(name)));
        let (known, setup) = (known.transpose()?, self.settings.setup(provider));
        let mut intent = self.custody.intent(provider, known);
        intent.route = providers::of(provider).route_for(request);
        match providers::of(provider)
            .plan_sign_in(&setup, request, known)
            .await?
        {
            Plan::Code(plan) => {
                let own_page = plan.on_own_page.then(|| plan.redirect_uri.clone());
                let (consent_page, redirect) = setup.sender.authorize(*plan)?;
                let web = match own_page {
                    Some(callback) => Some(
                        self.bind_to_browser(&callback, consent_page.clone())
                            .await?,
                    ),
                    None => None,
                };
                let authorize_url = web
                    .as_ref()
                    .map_or_else(|| consent_page.into(), |web| web.start_page());
                let stage = Stage::Redirect(Box::new(Waiting { redirect, web }));
                let flow = self.flows.add(intent, caller, stage, FLOW_SECONDS as u32)?;
                Ok(Started {
                    flow,
                    authorize_url,
                    user_code: None,
                    interval: None,
                })
            }
            Plan::Device(plan) => {
                let (offer, polling) = setup.sender.offer_code(*plan).await?;
                Ok(Started {
                    flow: self.flows.add(
                        intent,
                        caller,
                        Stage::Device(Box::new(polling)),
                        offer.seconds,
                    )?,
                    authorize_url: offer.page.into(),
                    user_code: Some(offer.user_code),
                    interval: Some(offer.interval),
                })
            }
        }
    }

    /// For a sign-in of one step, such as by a key.
    pub async fn connect_at_once<F: Future<Output = Result<Consent>>>(
        &self,
        caller: &Caller,
        provider: Provider,
        consent: impl FnOnce(SignInSender) -> F,
    ) -> Result<Account> {
        let intent = self.custody.intent(provider, None);
        self.accounts
            .connect(
                &intent,
                consent(self.custody.sign_in_sender(provider)).await?,
                caller.name(),
            )
            .await
    }

    /// Takes a redirect that an owner caught or pasted. Never a Web client's: a gateway knows that
    /// `state`, and could send a deep link with the code of an account of its own, past the cookie
    /// and the owner's confirmation.
    pub async fn complete(
        &self,
        CompleteSignIn { provider, redirect }: &CompleteSignIn,
    ) -> Result<Account> {
        let (flow, consent) = self
            .redeem(redirect, |own, waiting| {
                own == *provider && waiting.web.is_none()
            })
            .await?;
        self.finish(&flow, consent).await
    }

    /// The provider is asked no more often than it allows, however often callers ask.
    pub async fn poll(&self, id: &str) -> Result<Polled> {
        let connected = |account| Polled::Connected {
            account: Box::new(account),
        };
        let (due, meanwhile) = self.flows.with_id(id, |flow| match &mut flow.stage {
            Stage::Device(polling) => Ok((
                polling.take_turn(),
                Polled::Pending {
                    interval: polling.seconds_between_polls(),
                },
            )),
            Stage::Ended(outcome) => Ok((None, connected(Result::clone(outcome)?))),
            _ => Err(Code::UnknownFlow.into()),
        })?;
        let Some(mut polling) = due else {
            return Ok(meanwhile);
        };
        match polling.poll().await.transpose() {
            Some(consent) => self.finish(id, consent).await.map(connected),
            None => {
                let pending = Polled::Pending {
                    interval: polling.seconds_between_polls(),
                };
                self.flows
                    .advance(id, Stage::Device(Box::new(polling)))
                    .map(|()| pending)
            }
        }
    }

    pub fn check(&self, id: &str) -> Result<SignInProgress> {
        self.flows.with_id(id, |flow| match &flow.stage {
            Stage::Ended(outcome) => Ok(SignInProgress::Connected {
                account: Box::new(Result::clone(outcome)?),
            }),
            _ => Ok(flow
                .held()
                .map_or(SignInProgress::Pending, SignInProgress::Held)),
        })
    }

    pub async fn confirm(&self, request: &ConfirmSignIn) -> Result<Account> {
        let consent = self.flows.with_id(&request.flow, |flow| {
            let consent = match &flow.stage {
                Stage::Held(consent) if consent.identified.name == request.account => {
                    Consent::clone(consent)
                }
                Stage::Held(_) => return Err(Code::WrongAccount.into()),
                _ => return Err(Code::UnknownFlow.into()),
            };
            flow.stage = Stage::Exchanging;
            Ok(consent)
        })?;
        self.finish(&request.flow, Ok(consent)).await
    }

    pub fn cancel(&self, id: &str) {
        self.flows.remove(id);
        self.announcer.changed(Topic::Accounts);
    }

    pub fn held(&self) -> Vec<HeldSignIn> {
        self.flows.held()
    }

    pub fn is_operators(&self, id_or_state: &str) -> bool {
        self.flows.is_operators(id_or_state)
    }

    /// Spends the redirect's `state` if it `came_the_right_way`, and gives its flow's id with what
    /// came of the code. An error spends nothing.
    async fn redeem(
        &self,
        redirect: &Redirect,
        came_the_right_way: impl FnOnce(Provider, &Waiting) -> bool,
    ) -> Result<(String, Result<Consent>)> {
        let take = |flow: &mut Flow| {
            let Stage::Redirect(waiting) = &flow.stage else {
                return Err(Code::Internal.into());
            };
            if !came_the_right_way(flow.intent.provider, waiting) {
                return Err(Code::UnknownFlow.into());
            }
            waiting.redirect.check(redirect)?;
            match std::mem::replace(&mut flow.stage, Stage::Exchanging) {
                Stage::Redirect(waiting) => {
                    Ok((flow.id.clone(), flow.intent.clone(), waiting.redirect))
                }
                _ => Err(Code::Internal.into()),
            }
        };
        let (id, intent, awaited) = self
            .flows
            .with(|flow| flow.awaits(redirect.state.expose()), take)?;
        let consent = awaited.exchange(redirect).await;
        Ok((
            id,
            consent.and_then(|consent| intent.check_account(&consent.identified).map(|()| consent)),
        ))
    }

    /// Stores a flow's consent, unless the flow was cancelled while the provider was being asked.
    async fn finish(&self, id: &str, consent: Result<Consent>) -> Result<Account> {
        let (intent, started_by) = self.flows.with_id(id, |flow| {
            Ok((flow.intent.clone(), flow.started_by.clone()))
        })?;
        let outcome = async {
            self.accounts
                .connect(&intent, consent?, started_by.name())
                .await
        }
        .await;
        let _ = self
            .flows
            .advance(id, Stage::Ended(Box::new(outcome.clone())));
        outcome
    }
}
