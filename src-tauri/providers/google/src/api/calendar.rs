//! Calendars and their events.

use super::answers;
use jiff::Timestamp;
use vestibule_custody::json::{Rows, or_default};

pub const PRIMARY: &str = "primary";

/// From when, and until when.
pub type Bounds = (Timestamp, Timestamp);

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
    Listing { strict { items: Rows<Listed>, next_page_token: Option<String> } }
    Listed {
        strict { id: String }
        odd {
            summary: String, summary_override: Option<String>, time_zone: String,
            access_role: String, primary: bool
        }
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
