//! The fields of a message in a tool's result, each bounded so that no header can crowd out the
//! text.

use super::message_loader::Loaded;
use crate::links;
use serde_json::{Value, json};
use vestibule_custody::ConnectedAccount;
use vestibule_mail::Headers;
use vestibule_protocol::{Mailbox, list_mailboxes, shorten};
use vestibule_toolkit::paging::within;

/// What search rows and whole messages share. `room` is for each list of people.
pub fn heading(account: &ConnectedAccount, message: &Loaded, room: usize) -> Value {
    let (heading, headers) = (&message.heading, &message.heading.headers);
    json!({
        "account": account.name,
        "id": heading.id,
        "thread": heading.thread,
        "from": shorten(&list_mailboxes(&headers.from), 300),
        "to": people(headers, "to", &headers.to, room),
        "cc": people(headers, "cc", &headers.cc, room),
        "subject": shorten(&headers.subject, 300),
        "date": heading.date,
        "unread": message.has("UNREAD"),
        "draft": message.has("DRAFT").then_some(true),
        "sent": message.has("SENT").then_some(true),
        "link": links::thread(account, &heading.thread),
    })
}

/// The list of the header `field`, which ends in a count of those who are left out.
pub fn people(headers: &Headers, field: &str, mailboxes: &[Mailbox], room: usize) -> Vec<Value> {
    let mut people = within(
        mailboxes
            .iter()
            .map(|mailbox| shorten(&mailbox.to_string(), 300).into()),
        room,
    );
    if headers.cut_lists.contains(&field) {
        people.pop_if(|last| last.as_str().is_some_and(|last| last.starts_with('…')));
        let at_least = (mailboxes.len() + 1).saturating_sub(people.len());
        people.push(
            format!("… and at least {at_least} more; the list is too long to be read whole").into(),
        );
    }
    people
}

/// For the activity log.
pub fn summary(message: &Loaded) -> String {
    let headers = &message.heading.headers;
    format!(
        "“{}” from {}",
        shorten(&headers.subject, 120),
        list_mailboxes(&headers.from)
    )
}
