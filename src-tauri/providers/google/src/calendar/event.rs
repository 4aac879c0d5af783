//! One event as an agent gets it.

use super::PRIMARY;
use crate::api::{Event, Moment, Person};
use crate::links;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};
use serde_json::{Value, json};
use vestibule_custody::ConnectedAccount;
use vestibule_mail::{text_or_html, visible};
use vestibule_protocol::{Result, shorten};
use vestibule_toolkit::paging::{self, Row};
use vestibule_toolkit::{Origin, Withholder};

const DESCRIPTION_CHARS: usize = 1500;

pub fn row(
    account: &ConnectedAccount,
    calendar: &str,
    zone: &TimeZone,
    event: &Event,
    room: usize,
    withholder: Option<&Withholder>,
) -> Result<Row> {
    let mut description = text_or_html(&event.description);
    let (mut title, mut location) = (visible(&event.summary), visible(&event.location));
    if let Some(withholder) = withholder {
        let (sender, subject) = (plain(&event.organizer.email), title.text.clone());
        let origin = Origin {
            account: account.key.clone(),
            id: event.id.clone(),
            sender,
            subject,
        };
        withholder.screen(
            origin,
            [&mut title.text, &mut description.text, &mut location.text],
        )?;
    }
    let some =
        |text: &str, limit| Some(shorten(text.trim(), limit)).filter(|text| !text.is_empty());
    let is_owner = |person: &&Person| {
        person.email.eq_ignore_ascii_case(&account.name)
            || (person.is_this_calendar && calendar == PRIMARY)
    };
    let video = event
        .conference_data
        .entry_points
        .iter()
        .find(|entry| entry.entry_point_type == "video")
        .map(|entry| &entry.uri);
    let attendees = event
        .attendees
        .iter()
        .map(|person| paging::without_nulls(attendee(person)));
    let attachments = event
        .attachments
        .iter()
        .map(|attachment| plain(&attachment.title).into());

    let (start, end) = (moment(&event.start, zone), moment(&event.end, zone));
    let all_day = event.start.date.is_some();
    let end = if all_day {
        end.and_then(|end| last_day(start.as_ref(), end))
    } else {
        end
    };
    let shown = |time: &ZonedDateTime| {
        if all_day {
            time.date().to_string()
        } else {
            with_offset(time)
        }
    };
    let mut value = json!({
        "account": account.name,
        "calendar": calendar,
        "id": shorten(&event.id, 200),
        "title": some(&title.text, 300).unwrap_or_else(|| "(no title)".to_owned()),
        "start": start.as_ref().map(shown),
        // Without a real end, Google makes one up.
        "end": end.filter(|_| !event.end_time_unspecified).as_ref().map(shown),
        "no_end_time": event.end_time_unspecified.then_some(true),
        "moved_from": moment(&event.original_start_time, zone).filter(
            |planned| Some(planned) != start.as_ref()
        ).as_ref().map(shown),
        "all_day": all_day.then_some(true),
        "time_zone": zone.iana_name(),
        "planned_in_time_zone": event.start.time_zone.as_deref().filter(
            |own| Some(*own) != zone.iana_name()
        ).map(plain),
        "recurring": event.recurring_event_id.is_some().then_some(true),
        "type": some(&event.event_type, 40).filter(|kind| kind != "default"),
        "tentative": (event.status == "tentative").then_some(true),
        "free": (event.transparency == "transparent").then_some(true),
        "private": matches!(event.visibility.as_str(), "private" | "confidential").then_some(true),
        "optional": event.attendees.iter().find(is_owner).filter(
            |owner| owner.optional
        ).map(|_| true),
        "my_response": event.attendees.iter().find(is_owner).and_then(
            |owner| owner.response_status.as_ref()
        ),
        "organizer": some(&plain(&event.organizer.email), 200),
        "attendees": Some(paging::within(attendees, 2500)).filter(
            |attendees| !attendees.is_empty()
        ),
        "attendees_incomplete": event.attendees_omitted.then_some(true),
        "attachments": Some(paging::within(attachments, 500)).filter(|names| !names.is_empty()),
        "location": some(&location.text, 500),
        "meeting_link": video.or(event.hangout_link.as_ref()).and_then(
            |link| some(&visible(link).text, 1000)
        ),
        "hidden_text_dropped": (
            description.hidden_dropped || title.hidden_dropped || location.hidden_dropped
        ).then_some(true),
        "link": links::in_account(account, &event.html_link),
    });
    let left = room
        .saturating_sub(paging::size_of(&value))
        .max(DESCRIPTION_CHARS);
    let (opening, rest) = paging::piece(description.text.trim(), 0, left).unwrap_or_default();
    let advice = match room {
        0 => "For more of it, ask for this event's time with limit: 1.",
        _ => "The owner can read the rest at the link.",
    };
    value["description"] = Some(opening).filter(|opening| !opening.is_empty()).into();
    value["description_cut"] = rest.map(|_| advice).into();
    Ok(Row {
        order: start.map_or(i64::MIN, |start| start.timestamp().as_second()),
        value,
    })
}

fn attendee(person: &Person) -> Value {
    json!({
        "email": plain(&person.email),
        "name": person.display_name.as_deref().map(plain),
        "response": person.response_status.as_deref().map(plain),
        "optional": person.optional.then_some(true),
        "room": person.resource.then_some(true),
    })
}

/// Google's end of an all-day event is the day after, and people mean its last day. Imported ones
/// can end as they start.
fn last_day(start: Option<&ZonedDateTime>, end: ZonedDateTime) -> Option<ZonedDateTime> {
    let last = end.yesterday().ok()?;
    Some(
        start
            .filter(|start| **start > last)
            .cloned()
            .unwrap_or(last),
    )
}

pub fn plain(text: &str) -> String {
    shorten(&visible(text).text, 200)
}

fn moment(moment: &Moment, zone: &TimeZone) -> Option<ZonedDateTime> {
    match (&moment.date_time, &moment.date) {
        (Some(time), _) => Some(
            time.parse::<Timestamp>()
                .ok()?
                .to_zoned_datetime(zone.clone()),
        ),
        (None, day) => day
            .as_ref()?
            .parse::<jiff::civil::Date>()
            .ok()?
            .to_zoned_datetime(zone.clone())
            .ok(),
    }
}

pub fn with_offset(time: &ZonedDateTime) -> String {
    time.timestamp()
        .display_with_offset(time.offset())
        .to_string()
}
