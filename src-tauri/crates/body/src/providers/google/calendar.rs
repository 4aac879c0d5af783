//! `calendar_events`, over each account's primary calendar and those that the owner added.

use super::links;
use super::rest::calendar::{self, Event, Moment, Person};
use super::time_range::Range;
use crate::custody::Session;
use crate::tools::paging::{self, Position, Positions, Row, Run, Source};
use crate::tools::{Context, RESULT_CHARS};
use futures::future::join_all;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};
use serde_json::{Value, json};
use vestibule_mail::{Visible, html_to_text, visible};
use vestibule_protocol::tools::CalendarEvents;
use vestibule_protocol::{Code, Provider, Result, shorten};

const PRIMARY: &str = "primary";
const DESCRIPTION_CHARS: usize = 1500;
/// For the names of all calendars together, and about what one takes with its place in the cursor.
const CALENDARS_CHARS: usize = 7000;
const CALENDAR_CHARS: usize = 500;

pub async fn calendar_events(context: &Context<'_>, request: &CalendarEvents) -> Result<Value> {
    let range = Range::parse(request.start.as_deref(), request.end.as_deref())?;
    let limit = paging::limit(request.limit, 50, 100)?;
    let cursor: Option<Positions> = context.open_cursor(request.cursor.as_deref())?;
    let sessions = context.sessions(&[Provider::Google], request.account.as_deref())?;

    // An event that is asked for alone gets all the room that is left.
    let calendars: usize = sessions.iter().map(|session| 1 + session.account.options.calendars.len()).sum();
    let room = if limit == 1 { RESULT_CHARS.saturating_sub(calendars * CALENDAR_CHARS) } else { 0 };
    let mut readings = Vec::new();
    for session in &sessions {
        let added =
            session.account.options.calendars.iter().filter(|id| !id.eq_ignore_ascii_case(&session.account.name));
        for calendar in std::iter::once(PRIMARY).chain(added.map(String::as_str)) {
            let key = format!("{} {calendar}", session.account.key);
            let Some(start) = paging::start_of(cursor.as_ref(), &key) else { continue };
            readings.push(async move {
                let mut label = json!({"account": session.account.name, "calendar": calendar});
                let run = read(context, session, calendar, range, start, (limit, room), &mut label).await;
                Source { key, label, run }
            });
        }
    }
    let sources = join_all(readings).await;
    let read: Vec<_> = sources.iter().filter(|source| source.run.is_ok()).map(|source| source.label.clone()).collect();
    let mut result = paging::merge(context, "events", sources, cursor.as_ref(), limit)?;
    result["calendars"] = paging::within(read.into_iter(), CALENDARS_CHARS).into();
    Ok(context.untrusted(result))
}

async fn read(
    context: &Context<'_>,
    session: &Session,
    calendar: &str,
    range: Range,
    start: Position,
    (limit, room): (usize, usize),
    label: &mut Value,
) -> Result<Run<Row>> {
    let (name, zone) = calendar::describe(session, calendar).await.map_err(|problem| match problem.error {
        Code::NotFound => Code::NotFound
            .saying("This account cannot see that calendar. The owner can correct its id under Accounts in Vestibule."),
        _ => problem,
    })?;
    let (from, to) = range.in_zone(&zone, Timestamp::now())?;
    label["name"] = Some(shorten(&plain(&name), 60)).filter(|_| calendar != PRIMARY).into();
    (label["time_zone"], label["from"], label["to"]) =
        (zone.iana_name().into(), with_offset(&from).into(), with_offset(&to).into());

    let bounds = (from.timestamp(), to.timestamp());
    let events = paging::gather(
        start,
        limit,
        |event: &Event| &event.id,
        |page| calendar::events(session, calendar, bounds, page),
    )
    .await?;
    let summary = format!("Calendar {calendar} from {}: {} events", from.date(), events.items.len());
    context.note_read(&session.account, &summary, None)?;
    // An invitation's description is HTML from anyone, and as costly to convert as mail.
    let (account, calendar) = (session.account.clone(), calendar.to_owned());
    let converting = tokio::task::spawn_blocking(move || {
        events.map(|event| (event.status != "cancelled").then(|| row(&account, &calendar, &zone, &event, room)))
    });
    converting.await.map_err(|_| Code::BadProviderReply.into())
}

fn row(account: &crate::accounts::StoredAccount, calendar: &str, zone: &TimeZone, event: &Event, room: usize) -> Row {
    let description = description(&event.description);
    let (title, location) = (visible(&event.summary), visible(&event.location));
    let some = |text: &str, limit| Some(shorten(text.trim(), limit)).filter(|text| !text.is_empty());
    let is_owner = |person: &&Person| {
        person.email.eq_ignore_ascii_case(&account.name) || (person.is_this_calendar && calendar == PRIMARY)
    };
    let video = event
        .conference_data
        .entry_points
        .iter()
        .find(|entry| entry.entry_point_type == "video")
        .map(|entry| &entry.uri);
    let attendees = event.attendees.iter().map(|person| json!({"email": plain(&person.email), "name": person.display_name.as_deref().map(plain), "response": person.response_status}));

    let (start, end) = (moment(&event.start, zone), moment(&event.end, zone));
    let all_day = event.start.date.is_some();
    let shown = |time: &ZonedDateTime| if all_day { time.date().to_string() } else { with_offset(time) };
    let mut value = json!({
        "account": account.name,
        "calendar": calendar,
        "id": shorten(&event.id, 200),
        "title": some(&title.text, 300).unwrap_or_else(|| "(no title)".to_owned()),
        "start": start.as_ref().map(shown),
        // Google's end of an all-day event is the day after; people mean its last day.
        "end": end.and_then(|end| if all_day { end.yesterday().ok() } else { Some(end) }).as_ref().map(shown),
        "all_day": all_day.then_some(true),
        "time_zone": zone.iana_name(),
        "planned_in_time_zone": event.start.time_zone.as_deref().filter(|own| Some(*own) != zone.iana_name()),
        "recurring": event.recurring_event_id.is_some().then_some(true),
        "type": some(&event.event_type, 40).filter(|kind| kind != "default"),
        "tentative": (event.status == "tentative").then_some(true),
        "my_response": event.attendees.iter().find(is_owner).and_then(|owner| owner.response_status.as_ref()),
        "organizer": some(&plain(&event.organizer.email), 200),
        "attendees": Some(paging::within(attendees, 2500)).filter(|attendees| !attendees.is_empty()),
        "location": some(&location.text, 500),
        "meeting_link": video.or(event.hangout_link.as_ref()).and_then(|link| some(&visible(link).text, 1000)),
        "hidden_text_dropped": (description.hidden_dropped || title.hidden_dropped || location.hidden_dropped).then_some(true),
        "link": links::in_account(account, &event.html_link),
    });
    let left = room.saturating_sub(paging::size_of(&value)).max(DESCRIPTION_CHARS);
    let (opening, rest) = paging::piece(description.text.trim(), 0, left).unwrap_or_default();
    let advice = match room {
        0 => "For more of it, ask for this event's time with limit: 1.",
        _ => "The owner can read the rest at the link.",
    };
    value["description"] = Some(opening).filter(|opening| !opening.is_empty()).into();
    value["description_cut"] = rest.map(|_| advice).into();
    Row { order: start.map_or(i64::MIN, |start| start.timestamp().as_second()), value }
}

/// A description is HTML or plain text, and nothing says which. Outlook's are plain, with `<https://…>` after each
/// link's words, which must not be taken for a tag.
fn description(source: &str) -> Visible {
    let is_address = |inside: &str| {
        let is_link = ["https://", "http://", "mailto:", "tel:"].iter().any(|scheme| inside.starts_with(scheme));
        !inside.contains(char::is_whitespace) && (is_link || (inside.contains('@') && !inside.contains('/')))
    };
    let mut pieces = source.split('<');
    let mut html = format!("<div style=\"white-space:pre-line\">{}", pieces.next().unwrap_or_default());
    for piece in pieces {
        html += if piece.split_once('>').is_some_and(|(inside, _)| is_address(inside)) { "&lt;" } else { "<" };
        html += piece;
    }
    html_to_text(&html)
}

fn plain(text: &str) -> String {
    shorten(&visible(text).text, 200)
}

fn moment(moment: &Moment, zone: &TimeZone) -> Option<ZonedDateTime> {
    match (&moment.date_time, &moment.date) {
        (Some(time), _) => Some(time.parse::<Timestamp>().ok()?.to_zoned_datetime(zone.clone())),
        (None, day) => day.as_ref()?.parse::<jiff::civil::Date>().ok()?.to_zoned_datetime(zone.clone()).ok(),
    }
}

fn with_offset(time: &ZonedDateTime) -> String {
    time.timestamp().display_with_offset(time.offset()).to_string()
}
