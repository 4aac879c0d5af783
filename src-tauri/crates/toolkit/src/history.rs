//! What an agent has done with a message before. Vestibule never archives or labels, so this is how
//! a later triage knows what to skip.

use crate::Context;
use crate::call_log::LoadedMessage;
use serde_json::{Value, json};
use vestibule_custody::ConnectedAccount;
use vestibule_protocol::Result;

impl Context<'_> {
    /// Adds `agent_read` and `answered_by` to rows of messages, where they apply.
    pub fn add_history(&self, account: &ConnectedAccount, rows: &mut [&mut Value]) -> Result<()> {
        let (agent, toolkit) = (&self.agent.id, self.toolkit);
        let ids: Vec<_> = rows
            .iter()
            .map(|row| row["id"].as_str().unwrap_or_default())
            .collect();
        let read = toolkit.activity.has_read(agent, &account.key, &ids)?;
        let answers = toolkit.ledger.answers_to(agent, &account.key, &ids)?;
        for ((row, was_read), answers) in rows.iter_mut().zip(read).zip(answers) {
            if was_read {
                row["agent_read"] = true.into();
            }
            if !answers.is_empty() {
                row["answered_by"] = answers
                    .iter()
                    .map(|it| json!({"operation": it.operation, "status": it.status}))
                    .collect();
            }
        }
        Ok(())
    }

    /// For messages whose text the agent is being given. They are all of one account.
    pub(crate) fn remember_as_read(&self, messages: &[LoadedMessage]) -> Result<()> {
        let Some(first) = messages.first() else {
            return Ok(());
        };
        let ids: Vec<_> = messages.iter().map(|message| message.id.as_str()).collect();
        self.toolkit
            .activity
            .note_messages_read(&self.agent.id, &first.account, &ids)
    }
}
