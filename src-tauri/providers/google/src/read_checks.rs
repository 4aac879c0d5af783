//! `doctor --live`: a little of each read that Google's tools make.

use crate::api::{self, Format, PRIMARY, Search};
use crate::mail::MessageLoader;
use crate::mcp;
use crate::rest::{calendar, drive};
use crate::route::{all_calendars, reads};
use jiff::tz::TimeZone;
use vestibule_custody::Reader;
use vestibule_protocol::{ApiRoute, Check, Code, Grant};
use vestibule_support::clock;
use vestibule_toolkit::Assumptions;

const NO_SUCH_MESSAGE: &str = "1000000000000001";
const MONTH_SECONDS: i64 = 30 * 24 * 3600;

pub async fn run(reader: &Reader) -> Vec<Check> {
    let (mut checks, may) = (Assumptions::default(), |grant| {
        reader.account().capabilities.contains(&grant)
    });
    let by_rest = reader.account().route == ApiRoute::Rest;
    if !by_rest {
        checks.note(
            "Google offers each tool with the arguments that Vestibule gives",
            mcp::check_tools(reader).await,
            |()| true,
        );
    }
    if may(Grant::MailRead) && by_rest {
        check_mail_settings(&mut checks, reader).await;
    }
    if may(Grant::MailRead) {
        check_mail(&mut checks, reader).await;
    }
    if may(Grant::CalendarRead) {
        let about = reads(reader).describe_calendar(PRIMARY).await;
        checks.note("The calendar names a time zone that we know", about, |it| {
            TimeZone::get(&it.time_zone).is_ok()
        });
        let bounds = (
            clock::from_now(-MONTH_SECONDS),
            clock::from_now(MONTH_SECONDS),
        );
        checks.note(
            "Every event has a start",
            reads(reader).events(PRIMARY, bounds, None).await,
            |page| {
                page.unreadable == 0
                    && page
                        .items
                        .iter()
                        .all(|it| it.start.date.is_some() || it.start.date_time.is_some())
            },
        );
    }
    if may(Grant::DriveRead) {
        checks.note(
            "Every Drive file has a name",
            reads(reader).files(api::Wanted::default(), 20, None).await,
            |found| {
                found.files.unreadable == 0
                    && found.files.read.iter().all(|file| !file.name.is_empty())
            },
        );
    }
    if may(Grant::CalendarFree) {
        checks.note(
            "The list of calendars has the primary one, with a time zone",
            all_calendars(reader).await,
            |list| {
                list.iter()
                    .any(|it| it.primary && TimeZone::get(&it.time_zone).is_ok())
            },
        );
        let day = (clock::now(), clock::from_now(24 * 3600));
        checks.note(
            "Busy times are given under the name that was asked for",
            calendar::free_busy(reader, &[PRIMARY], day).await,
            |it| it.busy(PRIMARY).is_some(),
        );
    }
    if may(Grant::DriveContent) && by_rest {
        check_drive_content(&mut checks, reader).await;
    }
    checks.into()
}

async fn check_drive_content(checks: &mut Assumptions, reader: &Reader) {
    const DOWNLOADS: &str = "A file is downloaded whole, with no redirect";
    let recent = reads(reader)
        .files(api::Wanted::default(), 100, None)
        .await
        .map(|it| it.files.read)
        .unwrap_or_default();
    let size = |file: &api::File| {
        file.size
            .as_ref()?
            .parse::<usize>()
            .ok()
            .filter(|size| (1..1_000_000).contains(size))
    };
    match recent
        .iter()
        .find(|file| !file.mime_type.contains("google-apps") && size(file).is_some())
    {
        Some(file) => {
            let id = api::FileId {
                id: file.id.clone(),
                resource_key: None,
            };
            checks.note(DOWNLOADS, drive::download(reader, &id).await, |bytes| {
                Some(bytes.len()) == size(file)
            });
        }
        None => checks.skip(DOWNLOADS, "Drive gave no small uploaded file."),
    }
}

async fn check_mail_settings(checks: &mut Assumptions, reader: &Reader) {
    checks.note(
        "Labels are listed with their names",
        reads(reader).labels().await,
        |labels| {
            labels.iter().any(|label| label.id == "INBOX")
                && labels.iter().all(|label| !label.name.is_empty())
        },
    );
    checks.note(
        "The main address is listed, and a name is known for it",
        reads(reader).aliases().await,
        |aliases| {
            aliases.iter().any(|it| {
                it.is_primary
                    && (!it.display_name.is_empty() || reader.account().person_name.is_some())
            })
        },
    );
}

async fn check_mail(checks: &mut Assumptions, reader: &Reader) {
    let missing = reads(reader)
        .message(NO_SUCH_MESSAGE, Format::Minimal)
        .await;
    checks.note_error(
        "A missing message is told from other refusals",
        missing,
        Code::NotFound,
    );

    let hits = checks.note(
        "Mail can be searched",
        reads(reader)
            .search(
                Search {
                    size: 1,
                    ..Search::default()
                },
                None,
            )
            .await,
        |it| it.page.unreadable == 0 && !it.some_omitted,
    );
    let Some(hit) = hits.and_then(|hits| hits.page.items.into_iter().next()) else {
        return checks.skip(
            "Messages and threads can be read",
            "The mailbox gave no message.",
        );
    };
    let whole = reads(reader).message(&hit.id, Format::Full).await;
    checks.note("A message has its time, headers and parts", whole, |it| {
        it.internal_date.parse::<i64>().is_ok()
    });
    let read = MessageLoader::of(reader).message(&hit.id).await;
    checks.note("The newest message has a sender", read, |(message, _)| {
        !message.heading.headers.from.is_empty()
    });
    let thread = reads(reader).thread(&hit.thread_id, Format::Minimal).await;
    checks.note("A thread lists its messages", thread, |members| {
        members.iter().any(|member| member.id == hit.id)
    });
}
