//! The page that stands in for Gmail's Drafts folder.

use super::Google;
use crate::{
    page::{escape, page},
    wire::{Reply, Request},
};

impl Google {
    pub(super) fn drafts_page(&self, request: &Request) -> Reply {
        let mut content = String::new();
        for user in self.users.iter().filter(|user| request.param("authuser").is_none_or(|email| email == user.email)) {
            for draft in user.mailbox.drafts().iter().rev() {
                let people = ["From", "To", "Cc"].into_iter().filter_map(|name| Some((name, draft.header(name)?)));
                let people: String = people.map(|(name, value)| format!("{name}: {}<br>", escape(value))).collect();
                let (subject, text) = (escape(&draft.subject), escape(&draft.text));
                content += &format!("<article><h2>{subject}</h2><small>{people}</small><pre>{text}</pre></article>");
            }
        }
        if content.is_empty() {
            content = "<p>No drafts yet. Approve one in Vestibule, then reload this page.</p>".into();
        }
        page(200, "Gmail drafts", &format!("{content}<p><small>Messages sent: {}</small></p>", self.sent.len()))
    }
}
