//! The owner asks again for a write that was not made. That is a new request, with its own yes.

use crate::edit::{Screen, values};
use crate::{Ledger, Record, Requested};
use std::sync::Arc;
use vestibule_protocol::{Changes, Code, Operation, Result, Status};

impl Ledger {
    pub async fn ask_again(self: &Arc<Self>, id: &str, screen: Screen) -> Result<Operation> {
        self.expire();
        let (old, accounts) = (self.find(id)?, self.custody.connected());
        if !old.status().can_be_asked_again() {
            return Err(Code::BadRequest.saying(match old.status() {
                Status::Unknown | Status::Dismissed => {
                    "It may have been written, so it cannot be \
                    asked for again. Open its link to check."
                }
                _ => {
                    "Only a write that was denied, has expired or has failed can be asked for \
                    again."
                }
            }));
        }
        if !self.is_allowed(&old) {
            return Err(Code::NotGranted.saying(
                "Its agent was removed, or may no longer ask for \
                this. Allow it under Agents first.",
            ));
        }
        let (account, kind) = (accounts.account(&old.account)?, self.kind(&old)?);
        let (then, now) = (
            old.guards.clone().unwrap_or_default(),
            self.present_guards(&old),
        );
        if kind.answers().is_some() && now.is_some_and(|now| !then.are_within(&now)) {
            return Err(Code::NotGranted.saying(
                "It takes its text from a message, and its agent's guards have been tightened \
         since. Have the agent ask for it anew.",
            ));
        }
        let mut proposal = kind
            .resolve_again(&self.custody.reader(account), &Changes::new())
            .await?;
        screen(&mut proposal, &values(&kind.sheet()))?;

        let requested = Requested {
            agent: old.agent.as_deref(),
            name: &old.receipt.agent,
            account,
            request: old.request.clone(),
        };
        let mut new = self.new_record(&requested, proposal)?;
        // A restore may have hidden that it was written after all, so that warning stays.
        new.proposal
            .warnings
            .retain(|warning| !warning.text.starts_with(crate::record::MAY_BE_UNSETTLED));
        (new.unedited, new.receipt.edited) = (old.unedited.clone(), old.receipt.edited.clone());
        new.receipt.replaces_link = old.receipt.replaces_link.clone();
        new.replaces_summary = old.replaces_summary.clone();
        // The agent knows only the old id, and its revision of that must find this one.
        new.revises = Some(old.revises.as_deref().unwrap_or(id).to_owned());

        let mut live = self.live();
        // A second click, or the agent, may have asked already.
        let is_the_same = |other: &&Arc<Record>| {
            requested.made(other) && other.request == new.request && other.status().is_open()
        };
        if let Some(open) = live.iter().find(is_the_same) {
            return Ok(open.receipt.clone());
        }
        let new = self.let_wait(&live, new, None)?;
        self.save(&[&new])?;
        live.push(new.clone());
        drop(live);
        self.note_answer(&new);
        self.announce(&new, true);
        Ok(new.receipt.clone())
    }
}
