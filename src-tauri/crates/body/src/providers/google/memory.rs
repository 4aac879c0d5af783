//! What is kept in memory for each Google account. None of it reaches the disk.

use super::mail::{Cache, Downloads};
use super::rest::{Api, Quota};
use crate::custody::Session;
use parking_lot::Mutex;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use vestibule_protocol::Problem;

#[derive(Default)]
pub struct Memories(Mutex<HashMap<String, Arc<Memory>>>);

#[derive(Default)]
pub struct Memory {
    pub quota: Quota,
    pub downloads: Downloads,
    pub mail: Mutex<Cache>,
    troubles: Mutex<BTreeMap<Api, Problem>>,
}

impl Memories {
    pub fn of(&self, account_key: &str) -> Arc<Memory> {
        self.0.lock().entry(account_key.to_owned()).or_default().clone()
    }

    pub fn forget(&self, account_key: &str) {
        self.0.lock().remove(account_key);
    }
}

impl Memory {
    pub fn of(session: &Session) -> Arc<Self> {
        session.core.services.google.memories.of(&session.account.key)
    }

    /// An API that does not work although the account is connected.
    pub fn trouble(&self) -> Option<Problem> {
        self.troubles.lock().values().next().cloned()
    }

    /// Says whether that is news.
    pub fn set_trouble(&self, api: Api, trouble: Option<&Problem>) -> bool {
        let mut troubles = self.troubles.lock();
        let before = match trouble {
            Some(problem) => troubles.insert(api, problem.clone()),
            None => troubles.remove(&api),
        };
        before.as_ref() != trouble
    }
}
