//! A calendar invitation as the few lines that a mail program shows for it.

use icalendar::parser::{Component, Property, read_components, unfold};
use jiff::civil::{Date, DateTime};

use crate::limits::{MAX_CALENDAR_COMPONENTS, MAX_INVITED_EVENTS};
use crate::plain::one_line;

/// `None` if it is no calendar, or has no event. The description is the message's own text again,
/// where there is one.
pub(crate) fn invitation(source: &str, with_description: bool) -> Option<String> {
    let source = unfold(source.trim_start_matches('\u{feff}').trim());
    // The parser recurses once for each level.
    if source.to_ascii_uppercase().matches("BEGIN:").count() > MAX_CALENDAR_COMPONENTS {
        return None;
    }
    events(&source, with_description, MAX_INVITED_EVENTS)
}

/// Every event of a calendar file. Deep nesting overflows the stack, so a stranger's file belongs
/// in a process of its own.
pub fn calendar_to_text(source: &str) -> Option<String> {
    events(&unfold(source.trim()), true, usize::MAX)
}

fn events(source: &str, with_description: bool, most: usize) -> Option<String> {
    let calendars = read_components(source).ok()?;
    let mut events = calendars.iter().flat_map(|calendar| {
        let events = calendar
            .components
            .iter()
            .filter(|it| it.name.as_str().eq_ignore_ascii_case("VEVENT"));
        events.map(|event| {
            describe(
                event,
                value(calendar, "METHOD").unwrap_or_default(),
                with_description,
            )
        })
    });
    let mut shown: Vec<_> = events.by_ref().take(most).collect();
    shown.extend(
        Some(events.count())
            .filter(|more| *more > 0)
            .map(|more| format!("… and {more} more events")),
    );
    (!shown.is_empty()).then(|| shown.join("\n\n"))
}

fn describe(event: &Component, method: &str, with_description: bool) -> String {
    let is_cancelled =
        value(event, "STATUS").is_some_and(|status| status.eq_ignore_ascii_case("CANCELLED"));
    let kind = match method.to_ascii_uppercase().as_str() {
        method if is_cancelled || method == "CANCEL" => "Cancelled event",
        "REPLY" => "Answer to an invitation",
        "COUNTER" => "Proposed new time",
        "REQUEST" => "Invitation",
        _ => "Event",
    };
    let answer = property(event, "ATTENDEE")
        .filter(|_| method.eq_ignore_ascii_case("REPLY"))
        .and_then(|attendee| {
            Some(format!(
                "{}: {}",
                person(attendee),
                parameter(attendee, "PARTSTAT")?.to_lowercase()
            ))
        });
    let text = |name| value(event, name).map(str::to_owned);
    let lines = [
        (
            kind,
            text("SUMMARY").or_else(|| Some("(no title)".to_owned())),
        ),
        ("When", when(event)),
        ("Repeats", text("RRULE")),
        ("In place of", property(event, "RECURRENCE-ID").map(moment)),
        ("Where", text("LOCATION")),
        ("Organizer", property(event, "ORGANIZER").map(person)),
        ("Answer", answer),
    ];
    let lines = lines
        .into_iter()
        .filter_map(|(label, value)| Some(format!("{label}: {}", one_line(&value?))));
    lines
        .chain(text("DESCRIPTION").filter(|_| with_description))
        .collect::<Vec<_>>()
        .join("\n")
}

fn when(event: &Component) -> Option<String> {
    let (start, end) = (property(event, "DTSTART")?, property(event, "DTEND"));
    let Some(first) = day(start) else {
        let rest = end.map(|end| format!(" to {}", moment(end)));
        let rest = rest.or_else(|| {
            Some(format!(
                " for {:#}",
                value(event, "DURATION")?.parse::<jiff::Span>().ok()?
            ))
        });
        return Some(moment(start) + &rest.unwrap_or_default());
    };
    // The end of an all-day event is the day after its last.
    let by_length = || {
        first
            .checked_add(value(event, "DURATION")?.parse::<jiff::Span>().ok()?)
            .ok()
    };
    let last = end
        .and_then(day)
        .or_else(by_length)
        .and_then(|end| end.yesterday().ok())
        .filter(|last| *last > first);
    Some(last.map_or_else(
        || format!("{first}, all day"),
        |last| format!("{first} to {last}, all day"),
    ))
}

fn day(time: &Property) -> Option<Date> {
    Date::strptime("%Y%m%d", time.val.as_str().trim()).ok()
}

/// In the zone that the sender names, which for Outlook is a Windows name.
fn moment(time: &Property) -> String {
    let written = time.val.as_str().trim();
    let zone = if written.ends_with('Z') {
        "UTC"
    } else {
        parameter(time, "TZID").unwrap_or("local time")
    };
    match DateTime::strptime("%Y%m%dT%H%M%S", written.trim_end_matches('Z')) {
        Ok(time) => format!("{} ({zone})", time.strftime("%Y-%m-%d %H:%M")),
        Err(_) => day(time).map_or_else(|| written.to_owned(), |day| day.to_string()),
    }
}

fn person(who: &Property) -> String {
    let address = who
        .val
        .as_str()
        .split_once(':')
        .map_or(who.val.as_str(), |(_, address)| address);
    let name = parameter(who, "CN")
        .filter(|name| *name != address)
        .map(str::to_owned);
    vestibule_protocol::Mailbox {
        name,
        address: address.to_owned(),
    }
    .to_string()
}

fn property<'a>(component: &'a Component<'a>, name: &str) -> Option<&'a Property<'a>> {
    component
        .properties
        .iter()
        .find(|property| property.name.as_str().eq_ignore_ascii_case(name))
}

fn value<'a>(component: &'a Component<'a>, name: &str) -> Option<&'a str> {
    Some(property(component, name)?.val.as_str().trim()).filter(|value| !value.is_empty())
}

fn parameter<'a>(property: &'a Property<'a>, name: &str) -> Option<&'a str> {
    let found = property
        .params
        .iter()
        .find(|parameter| parameter.key.as_str().eq_ignore_ascii_case(name))?;
    Some(found.val.as_ref()?.as_str().trim_matches('"'))
}
