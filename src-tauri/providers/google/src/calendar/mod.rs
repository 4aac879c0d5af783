//! `calendar_events`, over each account's primary calendar and those that the owner added.

mod event;
mod free;
mod slots;
mod time_range;

pub use free::calendar_free;

use crate::api::{Event, PRIMARY};
use crate::route::{all_calendars, reads};
use event::{plain, row, with_offset};
use futures::future::join_all;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde_json::{Value, json};
use time_range::Range;
use vestibule_custody::Reader;
use vestibule_protocol::tools::CalendarEvents;
use vestibule_protocol::{CALENDAR_LIST, Calendar, Calendars, Code, Provider, Result, shorten};
use vestibule_toolkit::paging::{self, Position, Positions, Row, Run, Source};
use vestibule_toolkit::{Context, RESULT_CHARS};

/// For the names of all calendars together, and about what one takes with its place in the cursor.
const CALENDARS_CHARS: usize = 7000;
const CALENDAR_CHARS: usize = 500;

/// For the owner to pick from.
pub async fn list_calendars(reader: &Reader) -> Result<Calendars> {
    let account = reader.account();
    if !account.scopes.iter().any(|scope| scope == CALENDAR_LIST) {
        return Err(Code::ScopeMissing.saying(format!(
            "{0} was connected without the list of its calendars. Run `vestibule accounts connect \
             google --account {0} --list-calendars`.",
            account.name
        )));
    }
    let calendars = all_calendars(reader).await?.into_iter().map(|it| Calendar {
        name: shorten(
            &plain(it.summary_override.as_ref().unwrap_or(&it.summary)),
            100,
        ),
        id: it.id,
        primary: it.primary,
    });
    Ok(Calendars {
        calendars: calendars.collect(),
    })
}

pub async fn calendar_events(context: &Context<'_>, request: &CalendarEvents) -> Result<Value> {
    let range = Range::parse(request.start.as_deref(), request.end.as_deref())?;
    let limit = paging::limit(request.limit, 50, 100);
    let cursor: Option<Positions> = context.open_cursor(request.cursor.as_deref())?;
    let readers = context.readers(&[Provider::Google], request.account.as_deref())?;

    // An event that is asked for alone gets all the room that is left.
    let calendars: usize = readers
        .iter()
        .map(|reader| 1 + reader.account().options.calendars.len())
        .sum();
    let room = if limit == 1 {
        RESULT_CHARS.saturating_sub(calendars * CALENDAR_CHARS)
    } else {
        0
    };
    let mut readings = Vec::new();
    for reader in &readers {
        // An account without the scope is named once.
        let has_scope = context.check_scope(reader.account()).is_ok();
        let added = reader.account().options.calendars.iter();
        let added =
            added.filter(|id| has_scope && !id.eq_ignore_ascii_case(&reader.account().name));
        for calendar in std::iter::once(PRIMARY).chain(added.map(String::as_str)) {
            let key = format!("{} {calendar}", reader.account().key);
            let Some(start) = paging::start_of(cursor.as_ref(), &key) else {
                continue;
            };
            readings.push(async move {
                let mut label = json!({"account": reader.account().name, "calendar": calendar});
                let run = read(
                    context,
                    reader,
                    calendar,
                    range,
                    start,
                    (limit, room),
                    &mut label,
                )
                .await;
                Source { key, label, run }
            });
        }
    }
    let sources = join_all(readings).await;
    let read: Vec<_> = sources
        .iter()
        .filter(|source| source.run.is_ok())
        .map(|source| source.label.clone())
        .collect();
    let mut result = paging::merge(context, "events", sources, cursor.as_ref(), limit)?;
    result["calendars"] = paging::within(read.into_iter(), CALENDARS_CHARS).into();
    Ok(result)
}

async fn read(
    context: &Context<'_>,
    reader: &Reader,
    calendar: &str,
    range: Range,
    start: Position,
    (limit, room): (usize, usize),
    label: &mut Value,
) -> Result<Run<Row>> {
    context.check_scope(reader.account())?;
    let reads = reads(reader);
    let about = reads
        .describe_calendar(calendar)
        .await
        .map_err(|problem| match problem.error {
            Code::NotFound => Code::NotFound.saying(
                "This account cannot see that calendar. The owner can choose others under \
                Accounts in Vestibule.",
            ),
            _ => problem,
        })?;
    let zone = TimeZone::get(&about.time_zone).unwrap_or_else(|_| {
        label["note"] =
            "Vestibule does not know this calendar's time zone, so days and times are in UTC."
                .into();
        TimeZone::UTC
    });
    label["busy_times_only"] = (about.access_role == "freeBusyReader")
        .then_some(true)
        .into();
    let (from, to) = range.in_zone(&zone, Timestamp::now())?;
    label["name"] = Some(shorten(&plain(&about.summary), 60))
        .filter(|_| calendar != PRIMARY)
        .into();
    (label["time_zone"], label["from"], label["to"]) = (
        zone.iana_name().into(),
        with_offset(&from).into(),
        with_offset(&to).into(),
    );

    let bounds = (from.timestamp(), to.timestamp());
    let events = paging::gather(
        start,
        limit,
        |event: &Event| &event.id,
        |page| reads.events(calendar, bounds, page),
    )
    .await?;
    let summary = format!(
        "Calendar {calendar} from {}: {} events",
        from.date(),
        events.items.len()
    );
    context.note_read(reader.account(), &summary, None)?;
    // An invitation's description is HTML from anyone, and as costly to convert as mail.
    let (account, calendar) = (reader.account().clone(), calendar.to_owned());
    let withholder = context.withholder().cloned();
    let converting = tokio::task::spawn_blocking(move || {
        events.map(|event| {
            (event.status != "cancelled").then(|| {
                row(
                    &account,
                    &calendar,
                    &zone,
                    &event,
                    room,
                    withholder.as_ref(),
                )
            })
        })
    });
    converting
        .await
        .map_err(|_| Code::BadProviderReply)?
        .until_error()
}
