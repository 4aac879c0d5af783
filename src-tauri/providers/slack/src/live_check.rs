//! `doctor --live` for Slack: what its documentation leaves open, tried on the real workspace.

use crate::links::Place;
use crate::messages::{self, Range};
use crate::post::{self, Post};
use crate::sign_in::ids_of;
use crate::{channels, people, search};
use std::time::Duration;
use vestibule_custody::Reader;
use vestibule_ledger::{Proposal, Record};
use vestibule_protocol::{Check, Code, Grant, Result};
use vestibule_support::clock;
use vestibule_toolkit::Assumptions;

const TEST_TEXT: &str = "All of this should stay plain text: *stars* `ticks` <!here> @here a & b \
    https://example.com/a_b Grüße 日本語 🙂";

/// Slack unfurls a link a while after the message has arrived.
const TIME_TO_UNFURL: Duration = Duration::from_secs(3);

pub async fn check_reads(reader: &Reader) -> Vec<Check> {
    let (mut checks, account) = (Assumptions::default(), reader.account());
    checks.note(
        "The token rotates",
        Ok(account.can_be_renewed()),
        |rotates| *rotates,
    );
    checks.note(
        "The owner's name is found",
        people::person(reader, ids_of(account).1).await,
        |it| !it.name().is_empty(),
    );
    let hits = search::hits(reader, "the", &channels::kinds(account, |_| true), None).await;
    checks.note(
        "Search is open to this app on this plan, and every hit can be read",
        hits,
        |page| page.unreadable == 0,
    );
    let own = checks.note(
        "The owner's channels are listed",
        channels::own(reader).await,
        |all| all.iter().all(|it| !it.name.is_empty()),
    );
    let Some(channel) = own
        .into_iter()
        .flatten()
        .find(|it| it.grant() == Grant::SlackRead)
    else {
        checks.skip("Messages can be read", "The owner is in no public channel.");
        return checks.into();
    };
    checks.note(
        "A channel is found by its name, with its size",
        channels::find(reader, &channel.name).await,
        |found| found.as_ref().is_some_and(|it| it.num_members.is_some()),
    );
    let page = messages::page(reader, &channel.id, Range::default(), None).await;
    let page = checks.note(
        "Messages can be read, newest first and more than 15 at a time",
        page,
        |page| {
            page.unreadable == 0
                && page.items.is_sorted_by(|a, b| a.ts >= b.ts)
                && !(page.items.len() == 15 && page.next.is_some())
        },
    );
    if let Some(first) = page.and_then(|page| page.items.into_iter().next()) {
        checks.note(
            "A message is found by its id",
            messages::one(reader, &channel.id, &first.ts, None).await,
            Option::is_some,
        );
    }
    checks.note(
        "A missing message is told from other refusals",
        messages::one(reader, &channel.id, "1000000000.000001", None).await,
        Option::is_none,
    );
    checks.into()
}

/// `place` is `slack:CHANNEL`.
pub async fn propose_test_post(reader: &Reader, place: &str) -> Result<Proposal> {
    reader.account().check_capability(Grant::SlackPost)?;
    let place = Place::parse(place.trim_start_matches("slack:"))?;
    let channel = channels::find(reader, &place.channel).await?;
    let channel = channel.ok_or_else(|| {
        Code::NotFound.saying("That channel was not found. Give it as slack:NAME.")
    })?;
    let text = format!(
        "Vestibule check, {}. You can delete it.\n{TEST_TEXT}",
        clock::now()
    );
    post::propose(reader, &channel, &place, &text).await
}

pub async fn check_test_post(reader: &Reader, record: &Record, ts: &str) -> Result<Vec<Check>> {
    let (post, attempt) = record
        .proposal
        .write
        .as_other::<Post>()
        .zip(record.attempt.as_ref())
        .ok_or(Code::Internal)?;
    let mut checks = Assumptions::default();
    checks.note(
        "The text stays literal, and the owner is its author",
        Ok(&record.receipt.differences),
        |fields| fields.is_empty(),
    );
    tokio::time::sleep(TIME_TO_UNFURL).await;
    let message = messages::one(reader, &post.channel, ts, None).await;
    let message = checks.note("A sent message keeps its marker", message, |it| {
        it.as_ref()
            .is_some_and(|it| post::has_marker(it, &attempt.marker))
    });
    checks.note("Its link is not unfurled", Ok(message.flatten()), |it| {
        it.as_ref()
            .is_some_and(|it| it.rest["attachments"].is_null())
    });
    Ok(checks.into())
}
