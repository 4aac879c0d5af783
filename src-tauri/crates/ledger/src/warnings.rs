//! The warnings that depend on how things stand now, and not when the request was made.

use crate::{Ledger, Record};
use std::sync::Arc;
use vestibule_custody::ConnectedAccount;
use vestibule_protocol::{AccountStatus, Problem, Result, Status, Warning, to_owner};

impl Ledger {
    /// Why the write is known not to work at present.
    pub(crate) fn obstacle(
        self: &Arc<Self>,
        account: &ConnectedAccount,
        record: &Record,
    ) -> Result<Option<Problem>> {
        let ((status, problem), grant) = (
            self.custody.health(account),
            self.kind(record)?.needs().to_write,
        );
        Ok(problem
            .filter(|_| status != AccountStatus::Connected)
            .or_else(|| account.check_capability(grant).err())
            .or_else(|| self.custody.reader(account).check_no_wait().err()))
    }

    pub(crate) fn present_warnings(
        self: &Arc<Self>,
        account: &ConnectedAccount,
        record: &Record,
    ) -> Result<Vec<Warning>> {
        let write = &record.proposal.write;
        // Setting a value twice doubles nothing.
        let (severe, harm) = match self.updated_fields(record) {
            None => (true, ", so this could make two"),
            Some(_) => (false, ""),
        };
        let earlier = self.earlier_write(record)?.map(|earlier| {
            let (verb, day) = (
                if earlier.is_certain {
                    "was"
                } else {
                    "may have been"
                },
                earlier.at.strftime("%-d %B %Y"),
            );
            Warning {
                severe,
                text: format!("An equal request {verb} written already, on {day}{harm}."),
            }
        });
        let is_twin = |other: &Record| {
            (&other.account, &other.proposal.write) == (&record.account, write)
                && other.id() != record.id()
                && (other.is_waiting()
                    || other.status() == Status::Running && other.attempt.is_none())
        };
        let twin = self.matching(is_twin).first().map(|twin| Warning {
            severe,
            text: format!("The agent {} asks for the same{harm}.", twin.receipt.agent),
        });
        // A wait passes by itself, so this would soon be untrue.
        let obstacle = self
            .obstacle(account, record)?
            .filter(|problem| !problem.is_passing())
            .map(|problem| Warning {
                severe: true,
                text: format!(
                    "This cannot be written yet, and a yes leaves it waiting. {}",
                    to_owner(&account.provider.named_in(&problem.message))
                ),
            });
        Ok([earlier, twin, obstacle].into_iter().flatten().collect())
    }
}
