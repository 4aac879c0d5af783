//! What all calls to one account have in common: their turns, the provider's pauses, and the reads
//! under way.

use crate::Response;
use crate::waits::Waits;
use parking_lot::Mutex;
use std::collections::HashMap;
use std::sync::Arc;
use url::Url;
use vestibule_protocol::{Result, Timestamp};
use vestibule_support::{Shared, Turns};

/// Enough for a page of search rows in one wave, and under the 48 that one mailbox has been seen to
/// take.
const REQUESTS_AT_ONCE: usize = 32;
const SPARE_REQUESTS: usize = 4;
const LARGE_ANSWERS_AT_ONCE: usize = 2;

pub struct Traffic {
    accounts: Mutex<HashMap<String, Arc<AccountTraffic>>>,
    /// For all accounts together, since they share the memory.
    pub(crate) large_answers: Turns,
}

pub(crate) struct AccountTraffic {
    pub turns: Turns,
    pub waits: Waits,
    pub reads: Shared<Url, Result<Response>>,
    /// When the reads that have failed in a row began, and how many they are.
    pub failures: Mutex<Option<(Timestamp, u32)>>,
}

impl Default for Traffic {
    fn default() -> Self {
        Self {
            accounts: Mutex::default(),
            large_answers: Turns::new(LARGE_ANSWERS_AT_ONCE, 0),
        }
    }
}

impl Traffic {
    pub(crate) fn of(&self, account_key: &str) -> Arc<AccountTraffic> {
        let new = || {
            let turns = Turns::new(REQUESTS_AT_ONCE, SPARE_REQUESTS);
            Arc::new(AccountTraffic {
                turns,
                waits: Waits::default(),
                reads: Shared::default(),
                failures: Mutex::default(),
            })
        };
        self.accounts
            .lock()
            .entry(account_key.to_owned())
            .or_insert_with(new)
            .clone()
    }

    pub fn forget(&self, account_key: &str) {
        self.accounts.lock().remove(account_key);
    }
}
