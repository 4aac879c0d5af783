//! The fields of a message in a tool's result, each bounded so that no header can crowd out the text.

use super::mailbox::Loaded;
use crate::accounts::StoredAccount;
use crate::providers::google::links;
use serde_json::{Value, json};
use vestibule_protocol::{list_mailboxes, shorten};

/// What search rows and whole messages share. `room` is for each list of people.
pub fn heading(account: &StoredAccount, message: &Loaded, room: usize) -> Value {
    let (heading, headers) = (&message.heading, &message.heading.headers);
    json!({
        "account": account.name,
        "id": heading.id,
        "thread": heading.thread,
        "from": shorten(&list_mailboxes(&headers.from), 300),
        "to": people(&headers.to, room),
        "cc": people(&headers.cc, room),
        "subject": shorten(&headers.subject, 300),
        "date": heading.date,
        "unread": message.has("UNREAD"),
        "draft": message.has("DRAFT").then_some(true),
        "sent": message.has("SENT").then_some(true),
        "link": links::thread(account, &heading.thread),
    })
}

pub fn people(mailboxes: &[vestibule_protocol::Mailbox], room: usize) -> Vec<Value> {
    crate::tools::paging::within(mailboxes.iter().map(|mailbox| shorten(&mailbox.to_string(), 300).into()), room)
}

/// For the activity log.
pub fn summary(message: &Loaded) -> String {
    let headers = &message.heading.headers;
    format!("“{}” from {}", shorten(&headers.subject, 120), list_mailboxes(&headers.from))
}
