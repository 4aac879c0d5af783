//! Calendar's `freebusy.query`, whose failures come inside a successful answer.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Map, Value, json};

use super::api::Call;
use crate::wire::Outcome;

const MAX_CALENDARS: usize = 50;
const MAX_RANGE: SignedDuration = SignedDuration::from_hours(90 * 24);

pub(super) fn query(call: &Call) -> Outcome<Value> {
    call.needs("calendar.events.freebusy calendar.readonly")?;
    let asked = call.request.json();
    let time = |name: &str| {
        asked[name]
            .as_str()
            .and_then(|time| time.parse::<Timestamp>().ok())
            .ok_or_else(|| call.invalid(name))
    };
    let (min, max) = (time("timeMin")?, time("timeMax")?);
    if min >= max {
        return Err(call.error(400, "timeRangeEmpty", "The specified time range is empty."));
    } else if max.duration_since(min) > MAX_RANGE {
        return Err(call.error(
            400,
            "timeRangeTooLong",
            "The requested time range is too long.",
        ));
    }
    let failed = |reason| json!({"errors": [{"domain": "global", "reason": reason}], "busy": []});
    let ids = asked["items"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(|item| item["id"].as_str());
    let calendars = ids.enumerate().map(|(place, id)| {
        let mut visible = call.user.calendars.iter().chain(&call.user.colleagues);
        let entry = match visible.find(|calendar| id == "primary" || calendar.id == id) {
            _ if place >= MAX_CALENDARS => failed("tooManyCalendarsRequested"),
            None => failed("notFound"),
            Some(calendar) => {
                let all = calendar.events.iter().flat_map(|event| event.busy(calendar));
                let within = all.filter(|one| one.end > min && one.start < max);
                json!({"busy": within.map(|one| json!({"start": one.start.max(min), "end": one.end.min(max)})).collect::<Value>()})
            }
        };
        (id.to_owned(), entry)
    });
    Ok(json!({
        "kind": "calendar#freeBusy",
        "timeMin": min,
        "timeMax": max,
        "calendars": calendars.collect::<Map<_,
        _>>(),
    }))
}
