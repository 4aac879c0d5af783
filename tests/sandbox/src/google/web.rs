//! The page that stands in for Gmail's Drafts folder.

use super::Google;
use crate::{
    page::{article, page},
    wire::{Reply, Request},
};

impl Google {
    pub(super) fn drafts_page(&self, request: &Request) -> Reply {
        let mut content = String::new();
        for user in self.users.iter().filter(|user| {
            request
                .param("authuser")
                .is_none_or(|email| email == user.email)
        }) {
            for draft in user.mailbox.drafts().iter().rev() {
                let people = ["From", "To", "Cc"]
                    .into_iter()
                    .filter_map(|name| Some((name, draft.header(name)?)));
                let people: Vec<_> = people
                    .map(|(name, value)| format!("{name}: {value}"))
                    .collect();
                content += &article(&draft.subject, &people.join("\n"), &draft.text);
            }
        }
        if content.is_empty() {
            content =
                "<p>No drafts yet. Approve one in Vestibule, then reload this page.</p>".into();
        }
        page(
            200,
            "Gmail drafts",
            &format!(
                "{content}<p><small>Messages sent: {}</small></p>",
                self.sent.len()
            ),
        )
    }
}
