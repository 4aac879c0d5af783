//! Calendar's server.

use super::{call, each_row, into_shape};
use crate::api::{Api, Bounds, Events, Listed, Listing};
use serde_json::{Value, json};
use vestibule_custody::Reader;
use vestibule_protocol::Result;
use vestibule_support::clock;
use vestibule_toolkit::paging::Page;

/// Each by its name here and in REST. Unless all are named, two of them are left out.
const EVENT_TYPES: [(&str, &str); 6] = [
    ("DEFAULT", "default"),
    ("OUT_OF_OFFICE", "outOfOffice"),
    ("FOCUS_TIME", "focusTime"),
    ("WORKING_LOCATION", "workingLocation"),
    ("BIRTHDAY", "birthday"),
    ("FROM_GMAIL", "fromGmail"),
];

/// Only a list of events tells that, so one is asked for that spans a second.
pub async fn describe(reader: &Reader, calendar: &str) -> Result<Events> {
    events(reader, calendar, (clock::now(), clock::from_now(1)), None).await
}

pub async fn events(
    reader: &Reader,
    calendar: &str,
    (from, to): Bounds,
    page: Option<String>,
) -> Result<Events> {
    let arguments = json!({
        "calendarId": calendar,
        "startTime": from,
        "endTime": to,
        "orderBy": "startTime",
        "eventType": EVENT_TYPES.map(|(name, _)| name),
        "pageSize": 100,
        "pageToken": page,
    });
    let mut answer: Value = call(reader, Api::Calendar, "list_events", arguments).await?;
    answer["items"] = each_row(&mut answer, "events", restate_event);
    into_shape(answer)
}

fn restate_event(event: &mut Value) {
    let kind = EVENT_TYPES
        .iter()
        .find(|(name, _)| event["eventType"] == *name);
    event["eventType"] = kind.map(|(_, in_rest)| *in_rest).into();
    if event["availability"] == "AVAILABILITY_FREE" {
        event["transparency"] = "transparent".into();
    }
    event["hangoutLink"] = event["conferenceUrl"].take();
    event["attendees"] = each_row(event, "attendees", |person| {
        person["optional"] = person["optionalAttendee"].take();
    });
    // A day is documented as a time at midnight in UTC.
    for moment in ["/start/date", "/end/date", "/originalStartTime/date"] {
        if let Some(Value::String(day)) = event.pointer_mut(moment) {
            day.truncate(day.find('T').unwrap_or(day.len()));
        }
    }
}

pub async fn list(reader: &Reader, page: Option<String>) -> Result<Page<Listed>> {
    let arguments = json!({"pageSize": 250, "pageToken": page});
    let mut answer: Value = call(reader, Api::Calendar, "list_calendars", arguments).await?;
    answer["items"] = each_row(&mut answer, "calendars", |calendar| {
        let is_primary = calendar["id"]
            .as_str()
            .is_some_and(|id| reader.account().is_named(id));
        calendar["primary"] = is_primary.into();
    });
    let listing: Listing = into_shape(answer)?;
    Ok(Page::of(listing.items, listing.next_page_token))
}
