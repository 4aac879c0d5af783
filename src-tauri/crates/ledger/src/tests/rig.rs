//! One run of a ledger. Dropping it is a crash: its tasks stop wherever they are.

use super::note_kind::{self, Notes, PROVIDER};
use crate::{Agents, Ledger, LedgerParts, Requested};
use std::path::Path;
use std::sync::Arc;
use tokio::runtime::{Builder, Runtime};
use vestibule_activity::ActivityLog;
use vestibule_custody::Custody;
use vestibule_home::Home;
use vestibule_protocol::{Allowed, Sandbox};
use vestibule_store::{Layout, Store};
use vestibule_support::{Announcer, Tasks};

pub struct Rig {
    pub ledger: Arc<Ledger>,
    /// Has one thread, so nothing runs except within `block_on`.
    pub runtime: Runtime,
}

/// These tests ask as the owner.
struct NoAgents;

impl Agents for NoAgents {
    fn allowed(&self, _: &str) -> Option<Allowed> {
        None
    }
}

impl Rig {
    pub fn open(folder: &Path, sandbox: Option<Sandbox>) -> Self {
        let home = Home::at(&folder.join("home")).unwrap();
        let tables = &[
            crate::OPERATIONS_TABLE,
            vestibule_activity::TABLES,
            crate::FINGERPRINTS_TABLE,
        ];
        let layout = Layout {
            tables,
            begin: &|_| Ok(()),
            check: &|_| Ok(()),
        };
        let store = Arc::new(Store::open(&home, Some(&folder.join("key")), &layout).unwrap());
        let (tasks, announcer) = (Tasks::default(), Announcer::default());
        let (custody, writer) =
            Custody::open(&store, |_| &Notes, sandbox, &tasks, &announcer).unwrap();
        let activity = Arc::new(ActivityLog::new(&store, &custody));
        let parts = LedgerParts {
            store,
            custody,
            activity,
            tasks,
            announcer,
        };
        let ledger =
            Arc::new(Ledger::open(parts, writer, note_kind::kind, Arc::new(NoAgents)).unwrap());
        ledger.recover_at_start().unwrap();
        let rig = Self {
            ledger,
            runtime: Builder::new_current_thread().enable_all().build().unwrap(),
        };
        if rig.ledger.custody.connected().accounts.is_empty() {
            rig.consent_anew();
        }
        rig
    }

    pub fn consent_anew(&self) {
        let custody = &self.ledger.custody;
        let consent = custody
            .sign_in_sender(PROVIDER)
            .api_key("key".into())
            .into_consent(note_kind::owner());
        custody
            .connect(&custody.intent(PROVIDER, None), consent, false)
            .unwrap();
    }

    /// Gives the operation's id.
    pub fn request(&self, text: &str, replaces: Option<&str>) -> String {
        let connected = self.ledger.custody.connected();
        let requested =
            Requested::new(None, "owner", &connected.accounts[0], &(text, replaces)).unwrap();
        self.ledger
            .submit(&requested, note_kind::proposal(text), replaces)
            .unwrap()
            .id()
            .to_owned()
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        self.ledger.store.close();
    }
}
