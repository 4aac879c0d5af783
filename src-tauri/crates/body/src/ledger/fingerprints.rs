//! What remains of every write that was sent, for ever and beyond its account: enough to know an equal request, and
//! nothing of its content.

use super::{Record, rows};
use crate::store::{Fault, Note, Store};
use rusqlite::{Connection, OptionalExtension};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use vestibule_protocol::{Mailbox, Result, Status, Timestamp, Write};

pub struct EarlierWrite {
    pub at: Timestamp,
    /// It was read back.
    pub is_certain: bool,
}

/// One of the agent's call and one of what it writes. The first survives a change of the account's options, and the
/// second another spelling of the call.
pub fn of(store: &Store, record: &Record) -> Result<[[u8; 32]; 2]> {
    let state = store.state();
    let account = state.account(&record.account)?;
    let fingerprint = |what: Value| store.sealer.fingerprint(&(account.provider, &account.subject, what));
    Ok([fingerprint(record.request.as_str().into())?, fingerprint(essence(&record.proposal.write))?])
}

fn essence(write: &Write) -> Value {
    let addresses = |people: &[Mailbox]| people.iter().map(|one| one.address.to_lowercase()).collect::<BTreeSet<_>>();
    match write {
        Write::Draft(draft) => {
            let own = draft.signature.as_ref().and_then(|it| draft.body.get(..it.place.start)).unwrap_or(&draft.body);
            let answered = draft.reply.as_ref().map(|reply| &reply.message);
            json!([addresses(&draft.to), addresses(&draft.cc), draft.subject, own.trim(), answered])
        }
        Write::Work(work) => {
            json!([work.action, work.resolved.get("project"), work.item.as_ref().map(|item| &item.id), work.after])
        }
    }
}

/// Part of saving `record`.
pub fn save(store: &Store, database: &Connection, record: &Record) -> Result<(), Fault> {
    let Some(attempt) = &record.attempt else { return Ok(()) };
    let operation = store.sealer.fingerprint(&record.id())?;
    let is_certain = matches!(record.status(), Status::Confirmed | Status::Differs);
    for write in of(store, record)? {
        if record.status() == Status::Failed {
            database.execute("DELETE FROM fingerprints WHERE write = ?1 AND operation = ?2", (write, operation))?;
        } else {
            let row = (write, operation, attempt.started.as_second(), is_certain);
            database.execute("INSERT OR REPLACE INTO fingerprints VALUES (?1, ?2, ?3, ?4)", row)?;
        }
    }
    Ok(())
}

pub fn find(store: &Store, [call, write]: [[u8; 32]; 2]) -> Result<Option<EarlierWrite>> {
    store.with(|database| {
        let mut select = database.prepare_cached(
            "SELECT at, certain FROM fingerprints WHERE write IN (?1, ?2) ORDER BY certain DESC, at DESC LIMIT 1",
        )?;
        let found = select.query_row((call, write), |row| row.try_into()).optional()?;
        Ok(found
            .map(|(at, is_certain)| EarlierWrite { at: Timestamp::from_second(at).unwrap_or_default(), is_certain }))
    })
}

/// For the writes of a home from before there were fingerprints.
pub fn add_missing(store: &Store) -> Result<()> {
    if store.note(Note::FingerprintsComplete)?.is_some() {
        return Ok(());
    }
    let records: Vec<_> = rows::all(store)?.flatten().collect();
    store.with(|database| {
        let transaction = database.unchecked_transaction()?;
        records.iter().try_for_each(|record| save(store, &transaction, record))?;
        Ok(transaction.commit()?)
    })?;
    store.set_note(Note::FingerprintsComplete, 1)
}
