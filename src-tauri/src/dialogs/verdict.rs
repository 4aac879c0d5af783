//! What a dialog for a request is given, and what it gives back.

use super::queue::{Item, Queue};
use tokio::sync::watch;
use vestibule_protocol::Approval;

pub struct Asking {
    pub item: Item,
    pub approval: Approval,
    /// The name of the body, unless it is the built-in one.
    pub remote: Option<String>,
    /// The owner raised it from the window, which shows it whole.
    pub is_chosen: bool,
    pub queue: watch::Receiver<Queue>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Yes,
    Deny,
    /// Open it in the window.
    Review,
    /// Leave it waiting.
    #[cfg_attr(
        not(target_os = "linux"),
        expect(dead_code, reason = "a message box has three buttons")
    )]
    Later,
}
