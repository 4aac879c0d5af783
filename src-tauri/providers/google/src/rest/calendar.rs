//! Calendar's events, its list of calendars, and busy times.

use crate::api::{Api, Event, Events, Listed, Listing, answers};
use jiff::Timestamp;
use serde_json::{Value, json};
use std::collections::HashMap;
use vestibule_custody::{ApiRequest, Reader};
use vestibule_protocol::Result;
use vestibule_toolkit::paging::Page;

const API: &str = "https://www.googleapis.com/calendar/v3";

answers! {
    FreeBusy { odd { calendars: HashMap<String, Value>, groups: HashMap<String, Value> } }
}

/// Only a list of events tells a calendar's name, zone and access under this scope. It has no
/// `items`.
pub async fn describe(reader: &Reader, calendar: &str) -> Result<Events> {
    let request = ApiRequest::get(API, &["calendars", calendar, "events"])?.query("maxResults", 1);
    Api::Calendar
        .get(
            reader,
            request.query("fields", "summary,timeZone,accessRole"),
            0,
        )
        .await
}

pub async fn events(
    reader: &Reader,
    calendar: &str,
    (from, to): (Timestamp, Timestamp),
    page: Option<String>,
) -> Result<Page<Event>> {
    let request = ApiRequest::get(API, &["calendars", calendar, "events"])?
        .query("singleEvents", true)
        .query("orderBy", "startTime")
        .query("timeMin", from)
        .query("timeMax", to)
        .query("maxResults", 100)
        .query_if("pageToken", page);
    let events: Events = Api::Calendar.get(reader, request, 0).await?;
    Ok(Page::of(events.items, events.next_page_token))
}

/// Those that the owner has not hidden in Google Calendar.
pub async fn list(reader: &Reader, page: Option<String>) -> Result<Page<Listed>> {
    let request = ApiRequest::get(API, &["users", "me", "calendarList"])?
        .query("maxResults", 250)
        .query_if("pageToken", page);
    let listing: Listing = Api::Calendar.get(reader, request, 0).await?;
    Ok(Page::of(listing.items, listing.next_page_token))
}

pub async fn free_busy(
    reader: &Reader,
    calendars: &[&str],
    (from, to): (Timestamp, Timestamp),
) -> Result<FreeBusy> {
    let items: Value = calendars.iter().map(|id| json!({"id": id})).collect();
    let request = ApiRequest::post(API, &["freeBusy"])?
        .json(&json!({"timeMin": from, "timeMax": to, "items": items}));
    Api::Calendar.get(reader, request, 0).await
}

impl FreeBusy {
    /// Of a calendar, or of all in a group. `None` unless every time could be read, because a
    /// failure comes inside a successful answer and looks like an empty calendar.
    pub fn busy(&self, id: &str) -> Option<Vec<(Timestamp, Timestamp)>> {
        let Some(group) = entry(&self.groups, id) else {
            return self.busy_in(id);
        };
        let members = group["calendars"]
            .as_array()
            .filter(|members| !members.is_empty() && is_whole(group))?;
        Some(
            members
                .iter()
                .map(|member| self.busy_in(member.as_str()?))
                .collect::<Option<Vec<_>>>()?
                .concat(),
        )
    }

    fn busy_in(&self, id: &str) -> Option<Vec<(Timestamp, Timestamp)>> {
        let times = entry(&self.calendars, id).filter(|it| is_whole(it))?["busy"].as_array()?;
        let time = |value: &Value| value.as_str()?.parse().ok();
        times
            .iter()
            .map(|busy| time(&busy["start"]).zip(time(&busy["end"])))
            .collect()
    }
}

fn entry<'a>(entries: &'a HashMap<String, Value>, id: &str) -> Option<&'a Value> {
    entries
        .iter()
        .find(|(own, _)| own.eq_ignore_ascii_case(id))
        .map(|(_, entry)| entry)
}

fn is_whole(entry: &Value) -> bool {
    entry["errors"].is_null() || entry["errors"] == json!([])
}
