//! What a body does by itself from its start to its stop.

use crate::retention::Retention;
use crate::roster::Roster;
use std::sync::Arc;
use std::time::Duration;
use vestibule_activity::ActivityLog;
use vestibule_custody::Custody;
use vestibule_home::Home;
use vestibule_ledger::Ledger;
use vestibule_store::Store;
use vestibule_support::{Announcer, Tasks};

const STOP_GRACE: Duration = Duration::from_secs(5);
/// For the answers to writes that have just ended to reach their callers.
const LAST_ANSWERS: Duration = Duration::from_millis(200);
const SAVE_AGAIN: Duration = Duration::from_secs(1);

pub struct Upkeep {
    pub home: Home,
    pub store: Arc<Store>,
    pub custody: Arc<Custody>,
    pub activity: Arc<ActivityLog>,
    pub ledger: Arc<Ledger>,
    pub roster: Arc<Roster>,
    pub tasks: Tasks,
    pub announcer: Announcer,
}

impl Upkeep {
    /// Ends all background work at once, without the grace that [`Self::stop`] gives.
    pub fn abandon(&self) {
        self.tasks.stopping.cancel();
        self.custody.drop_memories();
    }

    pub fn start(self: &Arc<Self>) {
        self.ledger.start_upkeep();
        let (store, custody, activity) = (
            self.store.clone(),
            self.custody.clone(),
            self.activity.clone(),
        );
        self.tasks.spawn(
            Retention {
                store,
                custody,
                activity,
            }
            .keep_erasing(),
        );
        let (activity, announcer) = (self.activity.clone(), self.announcer.clone());
        self.tasks
            .spawn(async move { activity.announce(&announcer).await });
        self.tasks.spawn(self.custody.clone().announce_lapses());
        self.tasks.spawn(self.clone().keep_saving());
    }

    async fn keep_saving(self: Arc<Self>) {
        loop {
            self.tasks.unsaved.notified().await;
            while !self.save_unsaved() {
                tokio::time::sleep(SAVE_AGAIN).await;
            }
        }
    }

    fn save_unsaved(&self) -> bool {
        self.custody.save_unsaved()
            & self.ledger.save_unsaved()
            & self.roster.save_unsaved_revocations()
    }

    pub async fn stop(&self) {
        self.tasks.unfinished.close();
        let grace = tokio::time::Instant::now() + STOP_GRACE;
        if !self.tasks.unfinished.is_empty() {
            let _ = tokio::time::timeout_at(grace, self.tasks.unfinished.wait()).await;
            tokio::time::sleep(LAST_ANSWERS).await;
        }
        self.tasks.stopping.cancel();
        // A file left behind only names a port that no longer answers.
        let _ = std::fs::remove_file(self.home.bearer_file());
        let _ = std::fs::remove_file(self.home.envelope_file());
        // A refresh may have begun meanwhile.
        let _ = tokio::time::timeout_at(grace, self.tasks.unfinished.wait()).await;
        self.save_unsaved();
        self.store.close();
        self.custody.drop_memories();
    }
}
