//! The headers that a reader is shown, and those that a reply is made from.

use vestibule_protocol::Mailbox;

use crate::fields::Fields;
use crate::invisible::is_invisible;
use crate::notes::Notes;

/// Message ids come without their angle brackets.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Headers {
    pub from: Vec<Mailbox>,
    pub reply_to: Vec<Mailbox>,
    pub to: Vec<Mailbox>,
    pub cc: Vec<Mailbox>,
    pub bcc: Vec<Mailbox>,
    pub subject: String,
    /// Seconds since the epoch.
    pub date: Option<i64>,
    pub message_id: Option<String>,
    pub in_reply_to: Vec<String>,
    pub references: Vec<String>,
    /// The fields, in lower case, whose lists of people were too long to read whole.
    pub cut_lists: Vec<&'static str>,
    /// Invisible characters were removed from a name or the subject.
    pub hidden_dropped: bool,
}

impl Headers {
    /// From names in any case, and values that are decoded or still RFC 2047.
    pub fn from_pairs<'a>(pairs: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        Self::from_fields(&Fields::from_pairs(pairs), &mut Notes::default())
    }

    pub(crate) fn from_fields(fields: &Fields, notes: &mut Notes) -> Self {
        let subject = fields.text("subject", notes);
        let subject = notes.visible_line(&subject);
        let mut cut_lists = Vec::new();
        let [from, reply_to, to, cc, bcc] = ["from", "reply-to", "to", "cc", "bcc"].map(|name| {
            let cuts_before = notes.header_cuts;
            let mailboxes = fields.mailboxes(name, notes);
            cut_lists.extend((notes.header_cuts > cuts_before).then_some(name));
            mailboxes
                .into_iter()
                .map(|mailbox| shown(mailbox, notes))
                .collect()
        });
        let [message_id, in_reply_to, references] = ["message-id", "in-reply-to", "references"]
            .map(|name| {
                fields
                    .ids(name, notes)
                    .into_iter()
                    .filter(|id| is_message_id(id))
                    .collect::<Vec<_>>()
            });
        let (date, message_id) = (fields.date(notes), message_id.into_iter().next());
        let hidden_dropped = notes.hidden_dropped;
        Self {
            from,
            reply_to,
            to,
            cc,
            bcc,
            subject,
            date,
            message_id,
            in_reply_to,
            references,
            cut_lists,
            hidden_dropped,
        }
    }
}

/// In an address an invisible character is marked: without it, this would be somebody else's
/// address.
fn shown(mailbox: Mailbox, notes: &mut Notes) -> Mailbox {
    Mailbox {
        name: mailbox
            .name
            .map(|name| notes.visible_line(&name))
            .filter(|name| !name.is_empty()),
        address: mailbox
            .address
            .replace(|c| is_invisible(c) || c == '\n', "\u{fffd}"),
    }
}

/// Whether `id` can stand between angle brackets on one header line.
pub(crate) fn is_message_id(id: &str) -> bool {
    (1..=900).contains(&id.len())
        && id
            .bytes()
            .all(|byte| byte.is_ascii_graphic() && !matches!(byte, b'<' | b'>'))
}
