//! The parts of a running body, and its life from start to stop.

use crate::access::{Pairings, Presence, Questions};
use crate::custody::{Refreshes, Traffic, Transport};
use crate::ledger::Ledger;
use crate::providers::Services;
use crate::server::Lobby;
use crate::sign_in::Flows;
use crate::store::Store;
use crate::tools::work::RecentComments;
use crate::{Options, access, accounts, activity, ledger, retention};
use std::sync::Arc;
use std::time::Duration;
use tokio::sync::{Notify, broadcast};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use vestibule_envelope::PublicKey;
use vestibule_protocol::{Event, Result, Topic};

const STOP_GRACE: Duration = Duration::from_secs(5);
/// For the answers to writes that have just ended to reach their callers.
const LAST_ANSWERS: Duration = Duration::from_millis(200);
const SAVE_AGAIN: Duration = Duration::from_secs(1);
const MAX_OPEN_HANDSHAKES: usize = 128;

pub struct Core {
    pub options: Options,
    pub host_key: PublicKey,
    pub store: Store,
    pub ledger: Ledger,
    pub transport: Transport,
    pub traffic: Traffic,
    pub refreshes: Refreshes,
    pub services: Services,
    pub comments: RecentComments,
    pub flows: Flows,
    pub pairings: Pairings,
    pub presence: Presence,
    pub questions: Questions,
    pub handshakes: Lobby,
    pub events: broadcast::Sender<Event>,
    pub activity_added: Notify,
    /// Told when the disk would not take something that is held in memory meanwhile.
    pub unsaved: Notify,
    pub stopping: CancellationToken,
    /// Work whose result would be lost if the body stopped now. It is closed when the body begins to stop.
    pub unfinished: TaskTracker,
}

impl Core {
    pub fn open(options: Options, host_key: PublicKey) -> Result<Self> {
        let store = Store::open(&options)?;
        Ok(Self {
            ledger: Ledger::load(&store)?,
            transport: Transport::new(options.sandbox.clone()),
            options,
            host_key,
            store,
            traffic: Traffic::default(),
            refreshes: Refreshes::default(),
            services: Services::default(),
            comments: RecentComments::default(),
            flows: Flows::default(),
            pairings: Pairings::default(),
            presence: Presence::default(),
            questions: Questions::default(),
            handshakes: Lobby::new(MAX_OPEN_HANDSHAKES),
            events: broadcast::Sender::new(256),
            activity_added: Notify::new(),
            unsaved: Notify::new(),
            stopping: CancellationToken::new(),
            unfinished: TaskTracker::new(),
        })
    }

    /// Puts right what the last run, a full disk or a restore left behind.
    pub fn recovered(self) -> Result<Self> {
        access::apply_unsaved_revocations(&self);
        ledger::recover_at_start(&self).map(|()| self)
    }

    pub fn emit(&self, event: Event) {
        // With no device connected there is nobody to tell.
        let _ = self.events.send(event);
    }

    pub fn changed(&self, topic: Topic) {
        self.emit(Event::Changed { topic });
    }

    /// Runs `work` until it ends or the body stops.
    pub fn spawn(&self, work: impl Future<Output: Send> + Send + 'static) {
        tokio::spawn(self.stopping.clone().run_until_cancelled_owned(async {
            work.await;
        }));
    }

    pub fn start_upkeep(self: &Arc<Self>) {
        ledger::start_upkeep(self);
        self.spawn(retention::keep_erasing(self.clone()));
        self.spawn(activity::announce(self.clone()));
        self.spawn(accounts::announce_lapses(self.clone()));
        self.spawn(self.clone().keep_saving());
    }

    async fn keep_saving(self: Arc<Self>) {
        loop {
            self.unsaved.notified().await;
            while !self.save_unsaved() {
                tokio::time::sleep(SAVE_AGAIN).await;
            }
        }
    }

    fn save_unsaved(&self) -> bool {
        self.refreshes.save_unsaved(self) & ledger::save_unsaved(self) & access::save_unsaved_revocations(self)
    }

    pub async fn stop(&self) {
        self.unfinished.close();
        let grace = tokio::time::Instant::now() + STOP_GRACE;
        if !self.unfinished.is_empty() {
            let _ = tokio::time::timeout_at(grace, self.unfinished.wait()).await;
            tokio::time::sleep(LAST_ANSWERS).await;
        }
        self.stopping.cancel();
        // A file left behind only names a port that no longer answers.
        let _ = std::fs::remove_file(self.options.home.bearer_file());
        let _ = std::fs::remove_file(self.options.home.envelope_file());
        // A refresh may have begun meanwhile.
        let _ = tokio::time::timeout_at(grace, self.unfinished.wait()).await;
        self.save_unsaved();
        self.store.close();
    }
}
