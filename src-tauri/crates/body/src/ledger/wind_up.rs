//! Bringing an account's writes to an end before it is disconnected.

use super::execute;
use crate::core::Core;
use futures::future::join_all;
use std::sync::Arc;
use std::time::Duration;
use vestibule_protocol::Status;

/// A write that stalls at each of its requests takes about this long.
const RUNNING_LIMIT: Duration = Duration::from_secs(90);
const LAST_LOOK_LIMIT: Duration = Duration::from_secs(5);

/// No write of the account begins while this is held.
pub struct WindingUp<'a> {
    core: &'a Core,
    account_key: &'a str,
}

/// Lets running writes end, and looks a last time for those that are unknown.
pub async fn wind_up<'a>(core: &'a Arc<Core>, account_key: &'a str) -> WindingUp<'a> {
    core.ledger.winding_up.lock().push(account_key.to_owned());
    let winding_up = WindingUp { core, account_key };
    let settle = async |id: &str| {
        let ended = core.ledger.wait(&core.store, id, RUNNING_LIMIT, |status| status != Status::Running).await;
        if ended.is_ok_and(|record| record.status() == Status::Unknown) {
            // What this does not settle, the owner is told of.
            let _ = tokio::time::timeout(LAST_LOOK_LIMIT, execute::check(core, id)).await;
        }
    };
    let unsettled = core.ledger.unsettled(account_key);
    join_all(unsettled.iter().map(|record| settle(record.id())).collect::<Vec<_>>()).await;
    winding_up
}

impl Drop for WindingUp<'_> {
    fn drop(&mut self) {
        let mut keys = self.core.ledger.winding_up.lock();
        let place = keys.iter().position(|key| key == self.account_key);
        place.map(|place| keys.swap_remove(place));
    }
}
