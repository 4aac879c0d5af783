//! What one call has read, gathered for the activity log until it is known what the agent gets of
//! it.

use std::collections::BTreeSet;
use vestibule_protocol::ActivityEntry;

#[derive(Default)]
pub struct CallLog {
    /// The keys of the accounts for which the tool took a reader.
    pub accounts: BTreeSet<String>,
    /// Each with its account's key.
    pub entries: Vec<(String, ActivityEntry)>,
    /// Those that the tool loaded. Its result may have room for fewer.
    pub messages: Vec<LoadedMessage>,
    /// What the owner's rules kept from the agent, which was told that there is no such thing.
    pub refusal: Option<String>,
}

pub struct LoadedMessage {
    /// The account's key.
    pub account: String,
    pub id: String,
    pub summary: String,
}

impl CallLog {
    /// The entry of this account, or else the first.
    pub fn entry_of(&mut self, account: &str) -> Option<&mut ActivityEntry> {
        let place = self
            .entries
            .iter()
            .position(|(key, _)| key == account)
            .unwrap_or(0);
        self.entries.get_mut(place).map(|(_, entry)| entry)
    }
}
