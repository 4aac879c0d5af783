//! Calendar's `events.list` and `calendarList.list`.

use jiff::{Timestamp, tz::TimeZone};
use serde_json::{Value, json};

use super::{api::Call, events::Calendar};
use crate::wire::{Outcome, page_token, sparse};

const FIELDS: &str = "kind etag summary description updated timeZone accessRole defaultReminders \
    nextPageToken nextSyncToken items id status htmlLink created location colorId creator \
    organizer start end endTimeUnspecified recurrence recurringEventId originalStartTime \
    transparency visibility iCalUID sequence attendees attendeesOmitted extendedProperties \
    hangoutLink conferenceData reminders source attachments eventType primary locked privateCopy \
    workingLocationProperties outOfOfficeProperties focusTimeProperties birthdayProperties";

pub(super) fn route(call: &Call, path: &[&str]) -> Outcome<Value> {
    if !call.user.has_calendar {
        return Err(call.error(
            403,
            "notACalendarUser",
            "The user must be signed up for Google Calendar.",
        ));
    }
    call.has_fields(FIELDS)?;
    match (&*call.request.method, path) {
        ("GET", ["calendars", id, "events"]) => {
            call.needs("calendar.events.readonly calendar.readonly")?;
            events(call, find(call, id)?)
        }
        ("GET", ["users", "me", "calendarList"]) => {
            call.needs("calendar.calendarlist.readonly calendar.readonly")?;
            let (calendars, next) =
                call.page(call.user.calendars.iter().collect(), "maxResults", 100, 250)?;
            let items: Value = calendars
                .into_iter()
                .map(|calendar| entry(call, calendar))
                .collect();
            Ok(sparse(
                json!({"kind": "calendar#calendarList", "items": items, "nextPageToken": next}),
            ))
        }
        ("POST", ["freeBusy"]) => super::free_busy::query(call),
        ("GET", ["calendars", id]) => {
            call.needs("calendar.readonly")?;
            find(call, id).map(|calendar| entry(call, calendar))
        }
        _ => Err(call.not_found()),
    }
}

fn find<'a>(call: &'a Call, id: &str) -> Outcome<&'a Calendar> {
    call.user
        .calendars
        .iter()
        .find(|calendar| id == "primary" || calendar.id == id)
        .ok_or_else(|| call.not_found())
}

fn entry(call: &Call, calendar: &Calendar) -> Value {
    let is_primary = calendar.id == call.user.email;
    sparse(json!({
        "id": calendar.id, "summary": calendar.name, "timeZone": calendar.zone,
        "primary": is_primary.then_some(true),
        "accessRole": if is_primary || calendar.is_owned { "owner" } else { "reader" },
    }))
}

/// RFC 3339 with seconds and an offset. An unescaped `+` has become a space by now, and is refused.
fn bound(call: &Call, name: &str) -> Outcome<Option<Timestamp>> {
    let parse = |text: &str| {
        let strict = text.as_bytes().get(16) == Some(&b':') && !text.contains(['[', ' ']);
        text.parse()
            .ok()
            .filter(|_| strict)
            .ok_or_else(|| call.error(400, "badRequest", "Bad Request"))
    };
    call.request.param(name).map(parse).transpose()
}

fn events(call: &Call, calendar: &Calendar) -> Outcome<Value> {
    let request = call.request;
    let (min, max, single) = (
        bound(call, "timeMin")?,
        bound(call, "timeMax")?,
        request.flag("singleEvents"),
    );
    if min.zip(max).is_some_and(|(min, max)| min >= max) {
        return Err(call.error(400, "timeRangeEmpty", "The specified time range is empty."));
    }
    let by_start = match request.param("orderBy") {
        Some("startTime") if single => true,
        None | Some("updated") => false,
        _ => {
            return Err(call.error(
                400,
                "badRequest",
                "The requested ordering is not available for this query.",
            ));
        }
    };
    let shown_in = TimeZone::get(request.param("timeZone").unwrap_or(&calendar.zone))
        .map_err(|_| call.invalid("zone"))?;
    let (kinds, words) = (
        request.query.all("eventTypes"),
        request.param("q").map(str::to_lowercase),
    );

    let mut found = Vec::new();
    for event in calendar.events.iter().rev() {
        let kind = event.fields["eventType"].as_str().unwrap_or_default();
        let mentioned = words
            .as_ref()
            .is_none_or(|words| event.fields.to_string().to_lowercase().contains(words));
        if !mentioned || !(kinds.is_empty() || kinds.contains(&kind)) {
            continue;
        }
        let mut within = event.occurrences(calendar);
        within.retain(|one| {
            min.is_none_or(|min| one.end > min) && max.is_none_or(|max| one.start < max)
        });
        let rows = event.rows(calendar, &within, single, &shown_in).into_iter();
        let exception = |row: &Value| !single && row.get("recurringEventId").is_some();
        found.extend(rows.filter(|(_, row)| {
            row["status"] != "cancelled" || request.flag("showDeleted") || exception(row)
        }));
    }
    if by_start {
        found.sort_by_key(|(start, _)| *start);
    }

    let (items, next) = match empty_page(call) {
        Some(next) => (Vec::new(), Some(next)),
        None => call.page(found, "maxResults", 250, 2500)?,
    };
    let mut body = sparse(json!({
        "kind": "calendar#events",
        "summary": calendar.name,
        "timeZone": calendar.zone,
        "accessRole": if calendar.id == call.user.email { "owner" } else { "reader" },
        "nextPageToken": next,
    }));
    body["items"] = items.into_iter().map(|(_, row)| row).collect();
    Ok(body)
}

/// The token that follows, while this page is one of the empty ones that come first.
fn empty_page(call: &Call) -> Option<String> {
    let passed: usize = match call.request.param("pageToken") {
        Some(token) => token.strip_prefix("CiAK")?.parse().ok()?,
        None => 0,
    };
    match call.switches.empty_calendar_pages.saturating_sub(passed) {
        0 => None,
        1 => Some(page_token(0)),
        _ => Some(format!("CiAK{}", passed + 1)),
    }
}
