//! Bringing an account's writes to an end before it is disconnected.

use crate::Ledger;
use futures::future::join_all;
use std::sync::Arc;
use std::time::Duration;
use vestibule_protocol::Status;

/// A write that stalls at each of its requests takes about this long.
const RUNNING_LIMIT: Duration = Duration::from_secs(90);
const LAST_LOOK_LIMIT: Duration = Duration::from_secs(5);

/// No write of the account begins while this is held.
pub struct WindingUp<'a> {
    ledger: &'a Ledger,
    account_key: &'a str,
}

impl Ledger {
    /// Lets running writes end, and looks a last time for those that are unknown.
    pub async fn wind_up<'a>(self: &'a Arc<Self>, account_key: &'a str) -> WindingUp<'a> {
        self.winding_up.lock().push(account_key.to_owned());
        let winding_up = WindingUp {
            ledger: self,
            account_key,
        };
        let settle = async |id: &str| {
            let ended = self
                .wait(id, RUNNING_LIMIT, |status| status != Status::Running)
                .await;
            if ended.is_ok_and(|record| record.status() == Status::Unknown) {
                // What this does not settle, the owner is told of.
                let _ = tokio::time::timeout(LAST_LOOK_LIMIT, self.check(id)).await;
            }
        };
        let unsettled = self.unsettled(account_key);
        join_all(
            unsettled
                .iter()
                .map(|record| settle(record.id()))
                .collect::<Vec<_>>(),
        )
        .await;
        winding_up
    }
}

impl Drop for WindingUp<'_> {
    fn drop(&mut self) {
        let mut keys = self.ledger.winding_up.lock();
        let place = keys.iter().position(|key| key == self.account_key);
        place.map(|place| keys.swap_remove(place));
    }
}
