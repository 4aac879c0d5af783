//! Which of a draft's recipients the owner has never written to, and which are outside their
//! organisation.

use super::reply::reaches;
use super::sender::Senders;
use crate::api::{Format, Search};
use crate::route::reads;
use futures::future::join_all;
use vestibule_custody::Reader;
use vestibule_ledger::Proposal;
use vestibule_mail::Headers;
use vestibule_protocol::{ApiRoute, Code, Grant, Mailbox, Result, Warning, Write};

/// Each costs a search.
const MAX_RECIPIENTS_LOOKED_UP: usize = 20;
const MAX_HITS_READ: u32 = 5;

const UNCHECKED: &str = "Not every recipient could be checked against your sent mail.";

pub async fn mark_recipients(
    reader: &Reader,
    senders: &Senders<'_>,
    mut proposal: Proposal,
) -> Result<Proposal> {
    let Write::Draft(draft) = &mut proposal.write else {
        return Err(Code::Internal.into());
    };
    if draft.route == ApiRoute::Mcp {
        // That server takes no names, and the sheet must show what is written.
        draft
            .to
            .iter_mut()
            .chain(&mut draft.cc)
            .for_each(|person| person.name = None);
    }
    let outside = draft
        .recipients()
        .filter(|person| senders.is_outside(person));
    draft.remarks.outside = outside.map(|person| person.address.clone()).collect();

    // Someone who is being answered is no stranger. Their colleagues in Cc may be.
    let authors = proposal
        .source
        .as_ref()
        .filter(|_| draft.forwards.is_none())
        .map_or(&[][..], |source| &source.from);
    let to = draft.to.iter().filter(|person| {
        let is_on_original = draft
            .remarks
            .on_original
            .iter()
            .any(|known| known.is(&person.address));
        !(is_on_original
            && authors
                .iter()
                .any(|author| reaches(senders, person, author)))
    });
    let known = written_to(
        reader,
        to.chain(&draft.cc)
            .filter(|person| !senders.is_own(person))
            .collect(),
    )
    .await;

    proposal
        .warnings
        .retain(|warning| warning.text != UNCHECKED);
    if known.iter().any(|(_, known)| known.is_none()) {
        proposal.warnings.push(Warning {
            severe: false,
            text: UNCHECKED.to_owned(),
        });
    }
    proposal.new_recipients = known
        .into_iter()
        .filter(|(_, known)| *known == Some(false))
        .map(|(address, _)| address)
        .collect();
    Ok(proposal)
}

/// For each address, whether the owner has sent mail to it, where that can be found out.
async fn written_to(reader: &Reader, recipients: Vec<&Mailbox>) -> Vec<(String, Option<bool>)> {
    let can_search = reader.account().capabilities.contains(&Grant::MailRead);
    let look_up = async |(place, mailbox): (usize, &Mailbox)| {
        let known = if can_search && place < MAX_RECIPIENTS_LOOKED_UP {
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
    let (reads, wanted) = (
        reads(reader),
        Search {
            label: Some("SENT"),
            query: Some(&query),
            size: MAX_HITS_READ,
        },
    );
    let hits = reads.search(wanted, None).await?.page.items;
    for hit in hits.into_iter().take(MAX_HITS_READ as usize) {
        let fields = reads
            .message(&hit.id, Format::Metadata)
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
