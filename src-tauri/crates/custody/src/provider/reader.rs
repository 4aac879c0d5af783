//! Reading from a provider as one account, for one caller.

use crate::token::Token;
use crate::traffic::AccountTraffic;
use crate::{ApiRequest, ConnectedAccount, Custody, Purpose, Response, Rule, Service, Shapes};
use std::sync::{Arc, OnceLock};
use std::time::Instant;
use tokio::sync::OnceCell;
use vestibule_protocol::{Code, Problem, Result, Sheet, SignInMethod, Topic};
use vestibule_support::{Party, Turn, Turns};

/// It can make the reads on its provider's list, as its one account, and nothing else.
#[derive(Clone)]
pub struct Reader {
    pub(crate) custody: Arc<Custody>,
    /// As it was when the reader was made. Tokens are always taken afresh.
    pub(crate) account: ConnectedAccount,
    pub requester: Requester,
    /// For the live check.
    pub shapes: Option<Arc<Shapes>>,
    pub(crate) traffic: Arc<AccountTraffic>,
    /// A token that is not stored, so that its holder is asked once for each reader.
    borrowed: Arc<OnceCell<Token>>,
    /// Set by [`Self::keeping_room`].
    pub(crate) room: Option<Arc<OnceLock<Arc<Turn>>>>,
}

/// For whom the requests are made, and until when.
#[derive(Clone)]
pub struct Requester {
    pub party: Party,
    pub began: Instant,
    pub deadline: Option<Instant>,
    /// Only an agent's call has the time to wait for the owner.
    pub asker: Option<Arc<dyn OwnerAsker>>,
}

/// Puts a provider's own question about a read to the owner.
#[async_trait::async_trait]
pub trait OwnerAsker: Send + Sync {
    /// Whether they allow it this once. `None` while they have not answered; an equal `topic` goes
    /// on waiting.
    async fn ask(
        &self,
        account: &ConnectedAccount,
        topic: &str,
        sheet: Sheet,
    ) -> Result<Option<bool>>;
}

impl Requester {
    pub async fn turn(&self, turns: &Turns) -> Turn {
        turns.take(&self.party, self.began).await
    }

    pub async fn in_time<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let Some(deadline) = self.deadline else {
            return work.await;
        };
        // A timeout would give `work` one chance even when it is late already.
        let outcome = if self.is_late() {
            None
        } else {
            tokio::time::timeout_at(deadline.into(), work).await.ok()
        };
        outcome.unwrap_or_else(|| Err(Self::too_slow()))
    }

    pub fn is_late(&self) -> bool {
        self.deadline
            .is_some_and(|deadline| Instant::now() >= deadline)
    }

    pub fn too_slow() -> Problem {
        Code::ProviderUnavailable.saying(
            "The provider was too slow for one call, so it was given up. Try again shortly, or ask \
             for less.",
        )
    }
}

impl Custody {
    /// For the owner: an approved write, or a check.
    pub fn reader(self: &Arc<Self>, account: &ConnectedAccount) -> Reader {
        self.reader_on(
            Requester {
                party: Party::Owner,
                began: Instant::now(),
                deadline: None,
                asker: None,
            },
            account,
        )
    }

    pub fn reader_on(self: &Arc<Self>, requester: Requester, account: &ConnectedAccount) -> Reader {
        let (traffic, borrowed) = (self.traffic.of(&account.key), Arc::default());
        Reader {
            custody: self.clone(),
            account: account.clone(),
            requester,
            shapes: None,
            traffic,
            borrowed,
            room: None,
        }
    }
}

impl Reader {
    pub fn account(&self) -> &ConnectedAccount {
        &self.account
    }

    /// A new reader for the same account, with no caller and no deadline.
    pub fn detached(&self) -> Self {
        self.custody.reader(&self.account)
    }

    /// A reader that keeps the room of a large answer until it is dropped, for work that holds on
    /// to what it read.
    pub fn keeping_room(&self) -> Self {
        Self {
            room: Some(Arc::default()),
            ..self.clone()
        }
    }

    /// The account's one value of this type. It is kept in memory until the account is disconnected
    /// or consents anew.
    pub fn memory<T: Default + Send + Sync + 'static>(&self) -> Arc<T> {
        let mut memories = self.custody.memories.lock();
        memories
            .entry(self.account.key.clone())
            .or_default()
            .get_or_insert_default::<Arc<T>>()
            .clone()
    }

    /// Tells devices that [`Service::notice`] has something else to say.
    pub fn announce_notice(&self) {
        self.custody.announcer.changed(Topic::Accounts);
    }

    /// One cheap read of each API that the account may use.
    pub async fn probe(&self) -> Vec<vestibule_protocol::Check> {
        self.service().probe(self).await
    }

    pub(crate) fn service(&self) -> &'static dyn Service {
        self.custody.service(self.account.provider)
    }

    pub(crate) fn rules(&self) -> &'static [Rule] {
        self.service().rules_on(self.account.route)
    }

    pub(crate) fn with_true_status(&self, response: Response) -> Response {
        Response {
            status: self.service().status_of(&response),
            ..response
        }
    }

    /// What an unsuccessful answer means.
    pub fn refusal(&self, response: &Response) -> Problem {
        response.with_wait(match response.status.as_u16() {
            300..=399 => Code::CustodyRefused.saying(
                "The provider redirected the request, and Vestibule follows no redirect with a \
                 token. Try again later.",
            ),
            400..=499 => self.service().refusal(self, response),
            _ => Code::ProviderUnavailable.into(),
        })
    }

    /// Obeys the wait that `problem` names, if any, which the provider gave for a request to
    /// `place`.
    pub fn hold_back(&self, place: &str, problem: &Problem) {
        self.traffic
            .waits
            .note(self.service().wait_covers(place, problem), problem);
    }

    /// Fails while the provider's wait holds back writes.
    pub fn check_no_wait(&self) -> Result<()> {
        let mut places = self
            .rules()
            .iter()
            .filter_map(|rule| rule.place_for(Purpose::Write));
        places.try_for_each(|place| self.traffic.waits.check(place))
    }

    pub(crate) async fn token(&self) -> Result<Token> {
        if self.account.method() != SignInMethod::BorrowedLogin {
            return self.custody.token(&self.account.key, None).await;
        }
        let sender = self.custody.sign_in_sender(self.account.provider);
        let borrow = async || {
            self.service()
                .borrow_token(self, &sender)
                .await
                .map(|candidate| candidate.token)
        };
        self.borrowed.get_or_try_init(borrow).await.cloned()
    }

    pub(crate) fn note_shape(&self, request: &ApiRequest, response: &Response) {
        let Some(shapes) = self.shapes.as_ref() else {
            return;
        };
        // The rule's place has no ids in it.
        let rule = self
            .rules()
            .iter()
            .find(|rule| rule.allows(Purpose::Read, request));
        if let Some(place) = rule.and_then(|rule| rule.place_for(Purpose::Read)) {
            shapes.note(
                format!("{} {place} {}", request.method, response.status.as_u16()),
                &response.json().unwrap_or_default(),
            );
        }
    }
}
