//! One read: its turn, its token, and the further tries that a passing fault earns.

use crate::token::Token;
use crate::transport::Failure;
use crate::waits::SHORT_SECONDS;
use crate::{ApiRequest, Purpose, Reader, Response};
use futures::future::BoxFuture;
use http::{Method, StatusCode};
use std::sync::Arc;
use std::time::Duration;
use vestibule_protocol::{Code, Problem, Result, SignInMethod};
use vestibule_support::{Party, Turn};

const RETRY_PAUSE: Duration = Duration::from_millis(300);
/// The pauses before a read that the provider found too crowded is tried again.
const BACK_OFF_SECONDS: [f64; 3] = [1.0, 2.0, 4.0];
/// For a refusal that the provider gives at random. An outage gets one.
const PASSING_REFUSAL_RETRIES: usize = 3;

/// What a read has been through so far.
#[derive(Default)]
struct Tries {
    rejected_token: bool,
    faults: usize,
    crowded: usize,
}

impl Reader {
    /// The provider's answer, whatever its status. Agents' equal reads at the same time share one
    /// request.
    // Boxed, because an `async fn` is compiled again in every crate that awaits it.
    pub fn read<'a>(&'a self, request: &'a ApiRequest) -> BoxFuture<'a, Result<Response>> {
        Box::pin(self.read_or_join(request))
    }

    async fn read_or_join(&self, request: &ApiRequest) -> Result<Response> {
        let turn = || async { Ok::<_, Problem>(self.requester.turn(&self.traffic.turns).await) };
        let reading = async {
            // The owner's reads check a write, so they must be sent after it. One that holds room
            // must wait for nobody.
            if request.method != Method::GET
                || self.requester.party == Party::Owner
                || self.kept_room().is_some()
            {
                return self.read_in_turn(request, Some(turn().await?)).await;
            }
            let work = |turn| self.read_in_turn(request, Some(turn));
            self.traffic
                .reads
                .run(&request.url, Some(self.requester.began), turn, work)
                .await?
        };
        let response = self.requester.in_time(reading).await?;
        if let (Some(kept), Some(room)) = (&self.room, &response.room) {
            kept.get_or_init(|| room.clone());
        }
        self.note_shape(request, &response);
        Ok(response)
    }

    /// Runs `work`, whose requests another reader carries, in this caller's turn and time.
    pub async fn in_turn<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let waiting = async {
            let _turn = self.requester.turn(&self.traffic.turns).await;
            work.await
        };
        self.requester.in_time(waiting).await
    }

    /// A read within [`Self::in_turn`].
    pub fn carry<'a>(&'a self, request: &'a ApiRequest) -> BoxFuture<'a, Result<Response>> {
        Box::pin(self.read_in_turn(request, None))
    }

    /// Takes room for an answer that is known to be large, so that it is not fetched twice.
    pub async fn make_room(&self) {
        if let Some(kept) = self.room.as_ref().filter(|kept| kept.get().is_none()) {
            let room = Arc::new(
                self.requester
                    .turn(&self.custody.traffic.large_answers)
                    .await,
            );
            kept.get_or_init(|| room);
        }
    }

    fn kept_room(&self) -> Option<Arc<Turn>> {
        self.room.as_ref()?.get().cloned()
    }

    async fn read_in_turn(&self, request: &ApiRequest, mut turn: Option<Turn>) -> Result<Response> {
        let (mut tries, mut room, takes_turns) =
            (Tries::default(), self.kept_room(), turn.is_some());
        loop {
            let token = self
                .token()
                .await
                .inspect_err(|it| self.note_no_token(it))?;
            self.traffic.waits.sit_out(request.place()).await?;
            let sent = self
                .send_read(request.clone().bearer(&token), &mut room)
                .await;
            let answer = match sent {
                // Waiting with the connection open would stall the others on it, so this is fetched
                // again.
                Err(Failure::NoRoom) => {
                    drop(turn.take());
                    room = Some(Arc::new(
                        self.requester
                            .turn(&self.custody.traffic.large_answers)
                            .await,
                    ));
                    None
                }
                Ok(response) if request.method == Method::GET && response.is_hollow() => {
                    Some(Err(Code::BadProviderReply.into()))
                }
                answer => Some(answer.map_err(Problem::from)),
            };
            if let Some(answer) = answer {
                match self
                    .pause_before_retry(request, &answer, token, &mut tries, turn.take())
                    .await?
                {
                    Some(pause) => tokio::time::sleep(pause).await,
                    None => {
                        let has_failed = answer
                            .as_ref()
                            .map_or_else(Problem::is_passing, |it| it.status.is_server_error());
                        self.custody.note_read(&self.traffic, has_failed);
                        return answer.map(|response| Response { room, ..response });
                    }
                }
            }
            if takes_turns {
                turn = Some(self.requester.turn(&self.traffic.turns).await);
            }
        }
    }

    /// In an outage that outlasts the token, every read ends at its refresh.
    fn note_no_token(&self, problem: &Problem) {
        if problem.is_passing() {
            self.custody.note_read(&self.traffic, true);
        }
    }

    async fn send_read(
        &self,
        request: ApiRequest,
        room: &mut Option<Arc<Turn>>,
    ) -> Result<Response, Failure> {
        let (requester, large_answers) = (&self.requester, &self.custody.traffic.large_answers);
        let has_room = || {
            *room = room.take().or_else(|| {
                large_answers
                    .take_if_free(&requester.party, requester.began)
                    .map(Arc::new)
            });
            room.is_some()
        };
        self.custody
            .transport
            .send(self.rules(), Purpose::Read, request, has_room)
            .await
            .map(|response| self.with_true_status(response))
    }

    /// `None` if `answer` is final.
    async fn pause_before_retry(
        &self,
        request: &ApiRequest,
        answer: &Result<Response>,
        token: Token,
        tries: &mut Tries,
        turn: Option<Turn>,
    ) -> Result<Option<Duration>> {
        let (problem, retries) = match answer {
            Ok(response) if response.status == StatusCode::UNAUTHORIZED => {
                drop(turn);
                return self
                    .after_rejection(token, std::mem::replace(&mut tries.rejected_token, true))
                    .await
                    .map(Some);
            }
            Ok(response) if response.status.is_client_error() => {
                (self.refusal(response), PASSING_REFUSAL_RETRIES)
            }
            Ok(response) if response.status.is_server_error() => (self.refusal(response), 1),
            Ok(_) => {
                self.custody.clear_rejection(&self.account);
                return Ok(None);
            }
            Err(problem) if problem.error == Code::BadProviderReply => {
                (Code::ProviderUnavailable.into(), 1)
            }
            Err(problem) => (problem.clone(), 1),
        };
        self.hold_back(request.place(), &problem);
        Ok(match (problem.error, problem.retry_after) {
            (_, Some(seconds)) if seconds > SHORT_SECONDS => None,
            (Code::RateLimited | Code::QuotaSpent, Some(_)) | (Code::RateLimited, None) => {
                turn.into_iter().for_each(Turn::slow_down);
                tries.crowded += 1;
                let back_off = BACK_OFF_SECONDS.get(tries.crowded - 1);
                back_off.map(|seconds| {
                    Duration::from_secs_f64(seconds * (0.75 + fastrand::f64() / 2.0))
                })
            }
            (Code::ProviderUnavailable, _) => {
                tries.faults += 1;
                (tries.faults <= retries).then_some(RETRY_PAUSE)
            }
            _ => None,
        })
    }

    /// One 401 proves nothing: providers give them at random. Gives the pause before the next try.
    async fn after_rejection(&self, token: Token, is_second: bool) -> Result<Duration> {
        let state = self.custody.connected();
        let account = state.account(&self.account.key)?;
        match (account.can_be_renewed(), is_second) {
            (true, false) => self
                .custody
                .token(&account.key, Some(token))
                .await
                .inspect_err(|it| self.note_no_token(it))
                .map(|_| Duration::ZERO),
            (true, true) => Err(self.service().fresh_token_rejected(account)),
            (false, false) => Ok(RETRY_PAUSE),
            (false, true) if account.method() == SignInMethod::BorrowedLogin => {
                Err(self.service().borrowed_token_rejected())
            }
            (false, true) => {
                self.custody.report(&self.account, &Code::Reconnect.into());
                Err(Code::Reconnect.into())
            }
        }
    }
}
