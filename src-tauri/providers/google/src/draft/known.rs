//! Whether the owner has written to a recipient before.

use crate::rest::gmail::{self, Format};
use futures::future::join_all;
use vestibule_custody::Reader;
use vestibule_mail::Headers;
use vestibule_protocol::{Grant, Mailbox, Result};

/// Each costs a search.
const MAX_RECIPIENTS_LOOKED_UP: usize = 20;
const MAX_HITS_READ: u32 = 5;

/// For each address, whether the owner has sent mail to it, where that can be found out.
pub async fn written_to(reader: &Reader, recipients: Vec<&Mailbox>) -> Vec<(String, Option<bool>)> {
    let can_search = reader.account().capabilities.contains(&Grant::MailRead);
    let look_up = async |(place, mailbox): (usize, &Mailbox)| {
        let known = if mailbox.is(&reader.account().name) {
            Some(true)
        } else if can_search && place < MAX_RECIPIENTS_LOOKED_UP {
            has_sent_to(reader, &mailbox.address).await.ok()
        } else {
            None
        };
        (mailbox.address.clone(), known)
    };
    join_all(
        recipients
            .into_iter()
            .enumerate()
            .map(look_up)
            .collect::<Vec<_>>(),
    )
    .await
}

/// Gmail matches runs of words, so a search for `desk@example.org` also finds
/// `front.desk@example.org`.
async fn has_sent_to(reader: &Reader, address: &str) -> Result<bool> {
    // Mail that was relayed through the account, or forged, is in both places.
    let query = format!("in:sent -in:inbox to:\"{address}\"");
    for hit in gmail::search(reader, Some(&query), MAX_HITS_READ, None)
        .await?
        .items
    {
        let fields = gmail::message(reader, &hit.id, Format::Metadata)
            .await?
            .payload
            .headers;
        let Headers { to, cc, bcc, .. } =
            Headers::from_pairs(fields.iter().map(|it| (&*it.name, &*it.value)));
        if [to, cc, bcc]
            .iter()
            .flatten()
            .any(|recipient| recipient.is(address))
        {
            return Ok(true);
        }
    }
    Ok(false)
}
