//! Requests that stop waiting without an answer: they expire, or their agent loses a grant.

use crate::book::Unsaved;
use crate::{Ledger, Record};
use vestibule_protocol::{Allowed, Operation, Status};

impl Ledger {
    /// Also done before each look at what waits, so that what once seemed expired stays so if the
    /// clock goes back.
    pub(crate) fn expire(&self) {
        for record in
            self.matching(|record| record.status() == Status::Pending && !record.is_waiting())
        {
            // Failing means that it was withdrawn meanwhile.
            let _ = self.change(record.id(), Unsaved::Keep, |record| {
                record.move_to(Status::Expired)
            });
        }
    }

    /// Withdraws the waiting requests that their agents could no longer make. Call it after an
    /// agent was removed or allowed less.
    pub fn withdraw_disallowed(&self) {
        // A request of a kind that only a newer build knows is left for that build to judge.
        let is_disallowed = |record: &Record| self.kind(record).is_ok() && !self.is_allowed(record);
        for record in
            self.matching(|record| record.status() == Status::Pending && is_disallowed(record))
        {
            // If this fails, the owner has answered the request meanwhile.
            let _ = self.change(record.id(), Unsaved::Keep, |record| {
                record.move_to(Status::Withdrawn)
            });
        }
    }

    /// The agent's waiting requests that `allowed` does not cover.
    pub fn waiting_beyond(&self, agent: &str, allowed: &Allowed) -> Vec<Operation> {
        let is_beyond = |it: &Record| {
            it.is_waiting() && it.agent.as_deref() == Some(agent) && !self.is_within(it, allowed)
        };
        self.matching(is_beyond)
            .iter()
            .map(|record| record.receipt.clone())
            .collect()
    }
}
