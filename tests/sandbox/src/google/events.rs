//! Calendars, their events, and how a recurring event expands.

use base64::prelude::*;
use jiff::{
    Span, Timestamp,
    civil::{Date, DateTime},
    tz::TimeZone,
};
use serde_json::{Value, json};

use crate::{secrets::random, wire::sparse};

/// A secondary calendar of [`super::OWNER`]. Its id needs percent-encoding.
pub const SHARED_CALENDAR: &str = "studio#bookings@group.calendar.google.com";

#[derive(Clone, Debug)]
pub struct Calendar {
    pub id: String,
    pub name: String,
    /// An IANA time zone.
    pub zone: String,
    pub events: Vec<Event>,
    /// A secondary calendar that is the user's own.
    pub is_owned: bool,
}

impl Calendar {
    pub fn new(id: &str, name: &str, zone: &str) -> Self {
        Self {
            id: id.into(),
            name: name.into(),
            zone: zone.into(),
            events: Vec::new(),
            is_owned: false,
        }
    }
}

#[derive(Clone, Debug)]
#[must_use]
pub struct Event {
    pub id: String,
    /// Members of the API's event other than its id and times.
    pub fields: Value,
    start: DateTime,
    length: Span,
    all_day: bool,
    zone: Option<String>,
    /// Days between occurrences, and their number.
    repeat: Option<(i64, i64)>,
    cancelled: Vec<i64>,
}

pub(super) struct Occurrence {
    pub start: Timestamp,
    pub end: Timestamp,
    number: i64,
    day: Date,
}

impl Event {
    /// `start` is a local time such as `2027-03-08T09:30`, in the calendar's zone unless the event
    /// has its own.
    pub fn at(summary: &str, start: &str, minutes: i64) -> Self {
        Self {
            id: hex::encode(random(13)),
            fields: json!({"status": "confirmed", "summary": summary, "eventType": "default"}),
            start: start.parse().expect("a local date or time"),
            length: Span::new().minutes(minutes),
            all_day: false,
            zone: None,
            repeat: None,
            cancelled: Vec::new(),
        }
    }

    pub fn all_day(summary: &str, date: &str, days: i64) -> Self {
        Self {
            all_day: true,
            length: Span::new().days(days),
            ..Self::at(summary, date, 0)
        }
    }

    pub fn zone(self, zone: &str) -> Self {
        Self {
            zone: Some(zone.into()),
            ..self
        }
    }

    /// Repeats at the same local time, across changes of daylight saving.
    pub fn every(self, days: i64, count: i64) -> Self {
        Self {
            repeat: Some((days, count)),
            ..self
        }
    }

    /// Cancels one occurrence, counted from 0.
    pub fn except(mut self, occurrence: i64) -> Self {
        self.cancelled.push(occurrence);
        self
    }

    /// `response` is `accepted`, `declined`, `tentative` or `needsAction`.
    pub fn attendee(self, email: &str, response: &str) -> Self {
        let mut attendees = self.fields["attendees"]
            .as_array()
            .cloned()
            .unwrap_or_default();
        attendees.push(json!({"email": email, "responseStatus": response}));
        self.with("attendees", attendees)
    }

    pub fn meeting(self, link: &str) -> Self {
        let conference = json!({"entryPoints": [{"entryPointType": "video", "uri": link}]});
        self.with("hangoutLink", link)
            .with("conferenceData", conference)
    }

    /// Sets any other member, such as `location`, `description`, `status` or `eventType`. Null
    /// removes it.
    pub fn with(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.fields[name] = value.into();
        self
    }

    fn zone_in<'a>(&'a self, calendar: &'a Calendar) -> &'a str {
        self.zone.as_deref().unwrap_or(&calendar.zone)
    }

    fn occurrence(&self, calendar: &Calendar, number: i64) -> Option<Occurrence> {
        let local = self
            .start
            .checked_add(Span::new().days(number * self.repeat.map_or(0, |(days, _)| days)))
            .ok()?;
        let start = local.in_tz(self.zone_in(calendar)).ok()?;
        let end = start.checked_add(self.length).ok()?.timestamp();
        Some(Occurrence {
            start: start.timestamp(),
            end,
            number,
            day: local.date(),
        })
    }

    pub(super) fn occurrences(&self, calendar: &Calendar) -> Vec<Occurrence> {
        (0..self.repeat.map_or(1, |(_, count)| count))
            .filter_map(|number| self.occurrence(calendar, number))
            .collect()
    }

    /// Those that make the calendar's person busy.
    pub(super) fn busy(&self, calendar: &Calendar) -> Vec<Occurrence> {
        let attendees = self.fields["attendees"].as_array().into_iter().flatten();
        let is_declined = attendees
            .filter(|it| it["email"] == calendar.id)
            .any(|it| it["responseStatus"] == "declined");
        let is_free = self.fields["transparency"] == "transparent"
            || self.fields["eventType"] == "workingLocation";
        let counts = !(is_declined || is_free || self.fields["status"] == "cancelled");
        self.occurrences(calendar)
            .into_iter()
            .filter(|one| counts && !self.cancelled.contains(&one.number))
            .collect()
    }

    /// What a list shows for these occurrences: each of them, or the series and its cancelled
    /// exceptions.
    pub(super) fn rows(
        &self,
        calendar: &Calendar,
        within: &[Occurrence],
        single: bool,
        shown_in: &TimeZone,
    ) -> Vec<(Timestamp, Value)> {
        let row = |one: &Occurrence, id: &str| (one.start, self.row(calendar, one, id, shown_in));
        let Some((days, count)) = self.repeat else {
            return within.iter().map(|one| row(one, &self.id)).collect();
        };
        let mut rows = Vec::new();
        if let Some(first) = self
            .occurrence(calendar, 0)
            .filter(|_| !single && !within.is_empty())
        {
            let (start, mut series) = row(&first, &self.id);
            series["recurrence"] =
                json!([format!("RRULE:FREQ=DAILY;INTERVAL={days};COUNT={count}")]);
            rows.push((start, series));
        }
        for one in within
            .iter()
            .filter(|one| single || self.cancelled.contains(&one.number))
        {
            let id = format!("{}_{}", self.id, one.start.strftime("%Y%m%dT%H%M%SZ"));
            let (start, mut instance) = row(one, &id);
            let original = instance["start"].clone();
            if self.cancelled.contains(&one.number) {
                instance = json!({"kind": "calendar#event", "id": id, "status": "cancelled"});
            }
            (instance["recurringEventId"], instance["originalStartTime"]) =
                (json!(self.id), original);
            rows.push((start, instance));
        }
        rows
    }

    fn row(&self, calendar: &Calendar, one: &Occurrence, id: &str, shown_in: &TimeZone) -> Value {
        // The offset is the calendar's even when `timeZone` names the event's own zone.
        let moment = |at: Timestamp| {
            json!({
                "dateTime": at.display_with_offset(shown_in.to_offset(at)).to_string(),
                "timeZone": self.zone_in(calendar)
            })
        };
        let date = |day: Date| json!({"date": day.to_string()});
        let link = BASE64_URL_SAFE_NO_PAD.encode(format!("{id} {}", calendar.id));
        let mut row = json!({
            "kind": "calendar#event",
            "id": id,
            "htmlLink": format!("https://www.google.com/calendar/event?eid={link}"),
            "organizer": {"email": calendar.id, "self": true},
            "start": if self.all_day { date(one.day) } else { moment(one.start) },
            "end": if self.all_day {
                date(one.day.saturating_add(self.length))
            } else { moment(one.end) },
        });
        for (name, value) in self.fields.as_object().into_iter().flatten() {
            row[name] = value.clone();
        }
        let attendees = row["attendees"].as_array_mut().into_iter().flatten();
        attendees
            .filter(|attendee| attendee["email"] == calendar.id)
            .for_each(|own| own["self"] = true.into());
        sparse(row)
    }
}

/// Fills the days around today.
pub(super) fn samples(calendars: &mut Vec<Calendar>) {
    let primary = &mut calendars[0];
    let today = Timestamp::now()
        .in_tz(&primary.zone)
        .expect("the time zone database")
        .date();
    let day = |offset: i64, time: &str| {
        format!("{}{time}", today.saturating_add(Span::new().days(offset)))
    };
    primary.events = vec![
        Event::at("Morning check-in", &day(-7, "T09:00"), 15)
            .every(1, 60)
            .except(9),
        Event::at("Cover review", &day(0, "T14:00"), 60)
            .attendee(&primary.id, "accepted")
            .attendee("design@example.org", "tentative")
            .meeting("https://meet.google.com/aaa-bbbb-ccc")
            .with(
                "description",
                "<p>Bring the <b>second</b> proofs &amp; the paper samples.</p>",
            ),
        Event::at("Dinner", &day(0, "T20:00"), 90).with("location", "Café Müller"),
        Event::at("Call with the printer", &day(1, "T19:00"), 30)
            .zone("Europe/Berlin")
            .attendee(&primary.id, "declined"),
        Event::at("", &day(1, "T16:00"), 30).with("summary", Value::Null),
        Event::at("Supplier visit", &day(1, "T11:00"), 60).with("status", "cancelled"),
        Event::all_day("Home office", &day(1, ""), 1).with("eventType", "workingLocation"),
        Event::all_day("Book fair", &day(3, ""), 2),
    ];
    let events = vec![Event::at("Press booked: posters", &day(1, "T10:00"), 240)];
    calendars.push(Calendar {
        events,
        ..Calendar::new(SHARED_CALENDAR, "Studio bookings", "Europe/Berlin")
    });
}
