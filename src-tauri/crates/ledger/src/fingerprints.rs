//! What remains of every write that was sent, for ever and beyond its account: enough to know an
//! equal request, and nothing of its content.

use crate::{Ledger, Record, rows};
use rusqlite::{Connection, OptionalExtension};
use serde_json::Value;
use vestibule_protocol::{Result, Status, Timestamp};
use vestibule_store::Fault;

pub const FINGERPRINTS_TABLE: &str = "
    CREATE TABLE IF NOT EXISTS fingerprints (
        write BLOB NOT NULL, operation BLOB NOT NULL, at INTEGER NOT NULL, certain INTEGER NOT NULL,
        PRIMARY KEY (write, operation)) WITHOUT ROWID;
";

/// A note that is present once the writes from before there were fingerprints have theirs.
const COMPLETE: &str = "fingerprints complete";

pub struct EarlierWrite {
    pub at: Timestamp,
    /// It was read back.
    pub is_certain: bool,
}

impl Ledger {
    /// One of the agent's call and one of what it writes. The first survives a change of the
    /// account's options, and the second another spelling of the call.
    fn fingerprints(&self, record: &Record) -> Result<[[u8; 32]; 2]> {
        let accounts = self.custody.connected();
        let account = accounts.account(&record.account)?;
        let fingerprint = |what: Value| {
            self.store
                .sealer
                .fingerprint(&(account.provider, &account.subject, what))
        };
        let call = fingerprint(record.request.as_str().into())?;
        // Of a kind that only a newer build knows, there is just the call.
        Ok([
            call,
            self.kind(record)
                .map_or(Ok(call), |kind| fingerprint(kind.essence()))?,
        ])
    }

    /// Part of saving `record`.
    pub(crate) fn save_fingerprints(
        &self,
        database: &Connection,
        record: &Record,
    ) -> Result<(), Fault> {
        let Some(attempt) = &record.attempt else {
            return Ok(());
        };
        let operation = self.store.sealer.fingerprint(&record.id())?;
        let is_certain = matches!(record.status(), Status::Confirmed | Status::Differs);
        for write in self.fingerprints(record)? {
            if record.status() == Status::Failed {
                database.execute(
                    "DELETE FROM fingerprints WHERE write = ?1 AND operation = ?2",
                    (write, operation),
                )?;
            } else {
                let row = (write, operation, attempt.started.as_second(), is_certain);
                database.execute(
                    "INSERT OR REPLACE INTO fingerprints VALUES (?1, ?2, ?3, ?4)",
                    row,
                )?;
            }
        }
        Ok(())
    }

    pub(crate) fn earlier_write(&self, record: &Record) -> Result<Option<EarlierWrite>> {
        let [call, write] = self.fingerprints(record)?;
        self.store.with(|database| {
            let mut select = database.prepare_cached(
                "SELECT at, certain FROM fingerprints WHERE write IN (?1, ?2) ORDER BY certain \
                 DESC, at DESC LIMIT 1",
            )?;
            let found = select
                .query_row((call, write), |row| row.try_into())
                .optional()?;
            Ok(found.map(|(at, is_certain)| EarlierWrite {
                at: Timestamp::from_second(at).unwrap_or_default(),
                is_certain,
            }))
        })
    }

    /// For the writes of a home from before there were fingerprints.
    pub(crate) fn add_missing_fingerprints(&self) -> Result<()> {
        if self.store.note(COMPLETE)?.is_some() {
            return Ok(());
        }
        let records: Vec<_> = rows::all(&self.store)?.flatten().collect();
        self.store.with(|database| {
            let transaction = database.unchecked_transaction()?;
            records
                .iter()
                .try_for_each(|record| self.save_fingerprints(&transaction, record))?;
            Ok(transaction.commit()?)
        })?;
        self.store.set_note(COMPLETE, 1)
    }
}
