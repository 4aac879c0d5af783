//! Which messages each agent has read whole, so that its next search can say so. A row is a
//! fingerprint, and names neither the agent nor the message.

use crate::ActivityLog;
use vestibule_protocol::Result;
use vestibule_support::clock;

impl ActivityLog {
    /// `account` is its key.
    pub fn note_messages_read(&self, agent: &str, account: &str, ids: &[&str]) -> Result<()> {
        let fingerprints = self.fingerprints(agent, account, ids)?;
        self.store.with(|database| {
            // Nothing of an account may be stored after it was disconnected.
            self.custody.connected().account(account)?;
            let mut insert = database
                .prepare_cached("INSERT OR IGNORE INTO messages_read VALUES (?1, ?2, ?3)")?;
            for message in fingerprints {
                insert.execute((message, account, clock::now().as_second()))?;
            }
            Ok(())
        })
    }

    /// For each of `ids`, whether the agent has read it.
    pub fn has_read(&self, agent: &str, account: &str, ids: &[&str]) -> Result<Vec<bool>> {
        let fingerprints = self.fingerprints(agent, account, ids)?;
        self.store.with(|database| {
            let transaction = database.unchecked_transaction()?;
            let mut select =
                transaction.prepare_cached("SELECT 1 FROM messages_read WHERE message = ?1")?;
            fingerprints
                .iter()
                .map(|message| Ok(select.exists([message])?))
                .collect()
        })
    }

    fn fingerprints(&self, agent: &str, account: &str, ids: &[&str]) -> Result<Vec<[u8; 32]>> {
        ids.iter()
            .map(|id| self.store.sealer.fingerprint(&("read", agent, account, id)))
            .collect()
    }
}
