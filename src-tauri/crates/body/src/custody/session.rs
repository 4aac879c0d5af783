//! Calls to a provider as one account, for one caller.

use super::rules::Purpose;
use super::traffic::AccountTraffic;
use super::{ApiRequest, Credential, Response, Shapes, Token, refresh};
use crate::accounts::StoredAccount;
use crate::core::Core;
use crate::load::{Party, Turn, Turns};
use crate::providers::Service;
use std::sync::{Arc, OnceLock};
use std::time::Instant;
use tokio::sync::OnceCell;
use vestibule_protocol::{Code, Problem, Result};

#[derive(Clone)]
pub struct Session {
    pub core: Arc<Core>,
    /// As it was when the session began. Tokens are always taken afresh.
    pub account: StoredAccount,
    pub errand: Errand,
    /// For the live check.
    pub shapes: Option<Arc<Shapes>>,
    pub(super) traffic: Arc<AccountTraffic>,
    /// A token that is not stored, so that its holder is asked once for each session.
    borrowed: Arc<OnceCell<Token>>,
    /// Set by [`Self::keeping_room`].
    pub(super) room: Option<Arc<OnceLock<Arc<Turn>>>>,
}

/// For whom the requests are made, and until when.
#[derive(Clone)]
pub struct Errand {
    pub party: Party,
    pub began: Instant,
    pub deadline: Option<Instant>,
}

impl Errand {
    pub async fn turn(&self, turns: &Turns) -> Turn {
        turns.take(&self.party, self.began).await
    }

    pub async fn in_time<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let Some(deadline) = self.deadline else { return work.await };
        // A timeout would give `work` one chance even when it is late already.
        let outcome = if self.is_late() { None } else { tokio::time::timeout_at(deadline.into(), work).await.ok() };
        outcome.unwrap_or_else(|| Err(Self::too_slow()))
    }

    pub fn is_late(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    pub fn too_slow() -> Problem {
        Code::ProviderUnavailable
            .saying("The provider was too slow for one call, so it was given up. Try again shortly, or ask for less.")
    }
}

impl Session {
    /// For the owner: an approved write, or a check.
    pub fn new(core: &Arc<Core>, account: &StoredAccount) -> Self {
        Self::on(Errand { party: Party::Owner, began: Instant::now(), deadline: None }, core, account)
    }

    pub fn on(errand: Errand, core: &Arc<Core>, account: &StoredAccount) -> Self {
        let (traffic, borrowed) = (core.traffic.of(&account.key), Arc::default());
        Self { core: core.clone(), account: account.clone(), errand, shapes: None, traffic, borrowed, room: None }
    }

    /// A session that keeps the room of a large answer until it is dropped, for work that holds on to what it read.
    pub fn keeping_room(&self) -> Self {
        Self { room: Some(Arc::default()), ..self.clone() }
    }

    pub fn service(&self) -> &dyn Service {
        self.core.services.of(self.account.provider)
    }

    /// What an unsuccessful answer means.
    pub fn refusal(&self, response: &Response) -> Problem {
        response.with_wait(match response.status.as_u16() {
            300..=399 => Code::CustodyRefused.saying(
                "The provider redirected the request, and Vestibule follows no redirect with a token. Try again later.",
            ),
            400..=499 => self.service().refusal(&self.account, response),
            _ => Code::ProviderUnavailable.into(),
        })
    }

    /// Obeys the wait that `problem` names, if any, which the provider gave for a request to `place`.
    pub fn hold_back(&self, place: &str, problem: &Problem) {
        self.traffic.waits.note(self.service().wait_covers(place, problem), problem);
    }

    /// Fails while the provider's wait holds back writes.
    pub fn check_no_wait(&self) -> Result<()> {
        let mut places = self.service().rules().iter().filter_map(|rule| rule.place_for(Purpose::Write));
        places.try_for_each(|place| self.traffic.waits.check(place))
    }

    /// The account with an access token that is not about to lapse, for providers that revoke only by a live one.
    pub async fn renewed(&self) -> Result<StoredAccount> {
        self.token().await?;
        self.core.store.state().account(&self.account.key).cloned()
    }

    pub(super) async fn token(&self) -> Result<Token> {
        match self.account.credential {
            Credential::GhLogin => self.borrowed.get_or_try_init(|| self.service().borrow_token(self)).await.cloned(),
            _ => refresh::token(&self.core, &self.account.key, None).await,
        }
    }

    pub(super) fn note_shape(&self, request: &ApiRequest, response: &Response) {
        let Some(shapes) = self.shapes.as_ref().filter(|_| request.method == http::Method::GET) else { return };
        // The rule's place has no ids in it.
        let rule = self.service().rules().iter().find(|rule| rule.allows(Purpose::Read, request));
        if let Some(place) = rule.and_then(|rule| rule.place_for(Purpose::Read)) {
            shapes.note(format!("GET {place} {}", response.status.as_u16()), &response.json().unwrap_or_default());
        }
    }
}
