//! Which of an agent's operations answered which message. It is gathered from the agent's records
//! when it is first wanted, and then kept in memory.

use crate::{Ledger, Record, rows};
use parking_lot::Mutex;
use std::collections::HashMap;
use vestibule_protocol::{Operation, Result, Status};
use vestibule_support::blocking;

const MOST_SHOWN: usize = 3;

/// For each agent, from an account's key and a message's id to operations, oldest first.
#[derive(Default)]
pub struct Index(Mutex<HashMap<String, Answers>>);
type Answers = HashMap<(String, String), Vec<String>>;

impl Ledger {
    /// For each of `messages`, the agent's latest operations that answer or forward it.
    pub fn answers_to(
        &self,
        agent: &str,
        account: &str,
        messages: &[&str],
    ) -> Result<Vec<Vec<Operation>>> {
        let ids: Vec<Vec<String>> = {
            let mut index = self
                .answers
                .0
                .try_lock()
                .unwrap_or_else(|| blocking(|| self.answers.0.lock()));
            if !index.contains_key(agent) {
                let mut answers = Answers::new();
                rows::all_of(&self.store, agent)?
                    .for_each(|record| self.add_answer(&mut answers, &record));
                index.insert(agent.to_owned(), answers);
            }
            let of = |message: &&str| {
                index
                    .get(agent)?
                    .get(&(account.to_owned(), (*message).to_owned()))
                    .cloned()
            };
            messages
                .iter()
                .map(|message| of(message).unwrap_or_default())
                .collect()
        };
        let receipts = |ids: &Vec<String>| {
            // One that is not found has been erased since.
            let records = ids.iter().rev().filter_map(|id| self.find(id).ok());
            records
                .filter(|record| record.status() != Status::Withdrawn)
                .take(MOST_SHOWN)
                .map(|record| record.receipt.clone())
                .collect()
        };
        Ok(ids.iter().map(receipts).collect())
    }

    /// For a new record, once it is stored.
    pub(crate) fn note_answer(&self, record: &Record) {
        let mut index = blocking(|| self.answers.0.lock());
        if let Some(answers) = record.agent.as_ref().and_then(|agent| index.get_mut(agent)) {
            self.add_answer(answers, record);
        }
    }

    fn add_answer(&self, answers: &mut Answers, record: &Record) {
        let kind = self.kind_of(record.receipt.provider, record.as_asked());
        let Some(message) = kind.as_ref().ok().and_then(|kind| kind.answers()) else {
            return;
        };
        let ids = answers
            .entry((record.account.clone(), message.to_owned()))
            .or_default();
        if !ids.iter().any(|id| id == record.id()) {
            ids.push(record.id().to_owned());
        }
    }
}
