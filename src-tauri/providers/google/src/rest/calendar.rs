//! Calendar's one method that our scope allows.

use super::{Api, answers};
use jiff::Timestamp;
use vestibule_custody::json::{Rows, or_default};
use vestibule_custody::{ApiRequest, Reader};
use vestibule_protocol::Result;
use vestibule_toolkit::paging::Page;

const BASE: &str = "https://www.googleapis.com/calendar/v3/calendars";

answers! {
    Events {
        strict { items: Rows<Event>, next_page_token: Option<String> }
        odd { summary: String, time_zone: String, access_role: String }
    }
    Event {
        odd {
            id: String, status: String, summary: String, description: String, location: String,
            html_link: String,
            event_type: String, start: Moment, end: Moment, original_start_time: Moment,
            organizer: Person,
            recurring_event_id: Option<String>, hangout_link: Option<String>,
            conference_data: Conference,
            transparency: String, visibility: String, end_time_unspecified: bool,
            attendees_omitted: bool
        }
        lists { attendees: Person, attachments: Attachment }
    }
    Moment { odd { date: Option<String>, date_time: Option<String>, time_zone: Option<String> } }
    Conference { lists { entry_points: EntryPoint } }
    EntryPoint { odd { entry_point_type: String, uri: String } }
    Attachment { odd { title: String } }
}

#[derive(Clone, Default, serde::Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Person {
    #[serde(deserialize_with = "or_default")]
    pub email: String,
    #[serde(deserialize_with = "or_default")]
    pub display_name: Option<String>,
    #[serde(deserialize_with = "or_default")]
    pub response_status: Option<String>,
    #[serde(deserialize_with = "or_default")]
    pub optional: bool,
    /// A room or a piece of equipment.
    #[serde(deserialize_with = "or_default")]
    pub resource: bool,
    /// The calendar that is being read, which need not be the owner's.
    #[serde(rename = "self", deserialize_with = "or_default")]
    pub is_this_calendar: bool,
}

/// Only a list of events tells a calendar's name, zone and access under this scope. It has no
/// `items`.
pub async fn describe(reader: &Reader, calendar: &str) -> Result<Events> {
    let request = ApiRequest::get(BASE, &[calendar, "events"])?.query("maxResults", 1);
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
    let request = ApiRequest::get(BASE, &[calendar, "events"])?
        .query("singleEvents", true)
        .query("orderBy", "startTime")
        .query("timeMin", from)
        .query("timeMax", to)
        .query("maxResults", 100)
        .query_if("pageToken", page);
    let events: Events = Api::Calendar.get(reader, request, 0).await?;
    Ok(Page::of(events.items, events.next_page_token))
}
