//! Calendar's one method that our scope allows.

use super::{Api, answers};
use crate::custody::{ApiRequest, Session};
use crate::tools::paging::Page;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use vestibule_protocol::{Code, Result};

const BASE: &str = "https://www.googleapis.com/calendar/v3/calendars";

answers! {
    Events { items: Vec<Event>, summary: String, time_zone: String, next_page_token: Option<String> }
    Event {
        id: String, status: String, summary: String, description: String, location: String, html_link: String, event_type: String,
        start: Moment, end: Moment, organizer: Person, attendees: Vec<Person>, recurring_event_id: Option<String>,
        hangout_link: Option<String>, conference_data: Conference
    }
    Moment { date: Option<String>, date_time: Option<String>, time_zone: Option<String> }
    Conference { entry_points: Vec<EntryPoint> }
    EntryPoint { entry_point_type: String, uri: String }
}

#[derive(Clone, Default, serde::Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Person {
    pub email: String,
    pub display_name: Option<String>,
    pub response_status: Option<String>,
    /// The calendar that is being read, which need not be the owner's.
    #[serde(rename = "self")]
    pub is_this_calendar: bool,
}

/// Only a list of events tells a calendar's name and zone under this scope.
pub async fn describe(session: &Session, calendar: &str) -> Result<(String, TimeZone)> {
    let request =
        ApiRequest::get(BASE, &[calendar, "events"])?.query("maxResults", 1).query("fields", "summary,timeZone");
    let events: Events = Api::Calendar.get(session, request, 0).await?;
    Ok((events.summary, TimeZone::get(&events.time_zone).map_err(|_| Code::BadProviderReply)?))
}

pub async fn events(
    session: &Session,
    calendar: &str,
    (from, to): (Timestamp, Timestamp),
    page: Option<String>,
) -> Result<Page<Event>> {
    let request = ApiRequest::get(BASE, &[calendar, "events"])?
        .query("singleEvents", true)
        .query("orderBy", "startTime")
        .query("timeMin", from)
        .query("timeMax", to)
        .query("maxResults", 100)
        .query_if("pageToken", page);
    let events: Events = Api::Calendar.get(session, request, 0).await?;
    Ok(Page { items: events.items, next: events.next_page_token })
}
