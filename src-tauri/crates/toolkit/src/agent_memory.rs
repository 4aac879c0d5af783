//! What is remembered of each agent between its calls. None of it reaches the disk.

use crate::withheld::Withholder;
use parking_lot::Mutex;
use std::collections::HashMap;
use vestibule_support::clock::Deadline;

const HOUR_SECONDS: u32 = 3600;
/// An equal refusal is logged once in this time, however often the agent tries.
const REFUSAL_SECONDS: u32 = 60;

#[derive(Default)]
pub struct AgentMemory {
    pub withholder: Withholder,
    pub recent_reads: RecentReads,
    refusals: Mutex<HashMap<String, Deadline>>,
}

impl AgentMemory {
    pub fn is_new_refusal(&self, refusal: &str) -> bool {
        let mut refusals = self.refusals.lock();
        refusals.retain(|_, until| !until.passed());
        !refusals.contains_key(refusal)
            && refusals
                .insert(refusal.to_owned(), Deadline::after(REFUSAL_SECONDS))
                .is_none()
    }
}

/// The messages that the agent got in the last hour.
#[derive(Default)]
pub struct RecentReads(Mutex<HashMap<String, Deadline>>);

impl RecentReads {
    /// Counts them, unless that would pass `limit`. The error is the count so far.
    pub fn count_within(&self, messages: &[String], limit: u32) -> Result<(), usize> {
        let mut read = self.0.lock();
        read.retain(|_, until| !until.passed());
        let new: Vec<_> = messages
            .iter()
            .filter(|message| !read.contains_key(*message))
            .collect();
        if !new.is_empty() && read.len() + new.len() > limit as usize {
            return Err(read.len());
        }
        read.extend(new.into_iter().map(for_an_hour));
        Ok(())
    }

    pub fn start_again(&self, messages: &[String]) {
        *self.0.lock() = messages.iter().map(for_an_hour).collect();
    }
}

fn for_an_hour(message: impl ToString) -> (String, Deadline) {
    (message.to_string(), Deadline::after(HOUR_SECONDS))
}
