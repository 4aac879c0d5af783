//! The tools of Calendar's and Drive's servers, which restate what the REST APIs answer.

use serde_json::{Value, json};

use super::{Failure, ToolOutcome};
use crate::{
    google::{api::Call, calendar, drive},
    wire::{Outcome, Request, encode_form, sparse},
};

const EVENT_TYPES: [(&str, &str); 6] = [
    ("default", "DEFAULT"),
    ("outOfOffice", "OUT_OF_OFFICE"),
    ("focusTime", "FOCUS_TIME"),
    ("fromGmail", "FROM_GMAIL"),
    ("workingLocation", "WORKING_LOCATION"),
    ("birthday", "BIRTHDAY"),
];
const FILE_FIELDS: &str = "id,name,mimeType";

pub(super) fn call_tool(call: &mut Call, tool: &str, arguments: &Value) -> ToolOutcome {
    let given = |name: &str| match &arguments[name] {
        Value::Null => None,
        Value::String(text) => Some(text.clone()),
        other => Some(other.to_string()),
    };
    let always = |value: &str| Some(value.to_owned());
    let everywhere = [
        ("supportsAllDrives", always("true")),
        ("fields", always(FILE_FIELDS)),
    ];
    if tool.contains("file") && call.switches.mcp.refuse_drive_scope {
        call.needs("drive.readonly")?;
    }
    let (mut answer, rows) = match tool {
        "list_events" => {
            let query = [
                ("singleEvents", always("true")),
                ("orderBy", given("orderBy")),
                ("timeMin", given("startTime")),
                ("timeMax", given("endTime")),
                ("maxResults", given("pageSize")),
                ("pageToken", given("pageToken")),
            ];
            let id = given("calendarId").unwrap_or("primary".into());
            let found = by_rest(call, &query, |call| {
                calendar::route(call, &["calendars", &id, "events"])
            })?;
            let events = rows_of(&found["items"], event);
            let is_wanted = |event: &Value| match arguments["eventType"].as_array() {
                Some(kinds) => kinds.contains(&event["eventType"]),
                None => !["WORKING_LOCATION", "BIRTHDAY"]
                    .iter()
                    .any(|it| event["eventType"] == *it),
            };
            (
                found,
                ("events", events.into_iter().filter(is_wanted).collect()),
            )
        }
        "list_calendars" => {
            let query = [("pageToken", given("pageToken"))];
            let found = by_rest(call, &query, |call| {
                calendar::route(call, &["users", "me", "calendarList"])
            })?;
            let calendars = rows_of(&found["items"], |it| only(it, "id summary timeZone"));
            (found, ("calendars", calendars))
        }
        "search_files" => {
            let text = given("query").unwrap_or_default();
            if text.starts_with("name ") {
                return Err(Failure::Tool("Invalid query".into()));
            }
            let query = [
                (
                    "q",
                    Some(
                        text.strip_prefix("title ")
                            .map_or(text.clone(), |rest| format!("name {rest}")),
                    ),
                ),
                ("corpora", always("allDrives")),
                ("includeItemsFromAllDrives", always("true")),
                ("orderBy", given("orderBy")),
                ("pageSize", given("pageSize")),
                ("pageToken", given("pageToken")),
            ];
            let found = by_rest(call, &[&query[..], &everywhere].concat(), |call| {
                drive::route(call, &["files"])
            })?;
            let files = rows_of(&found["files"], |it| file(call, it, arguments));
            (found, ("files", files))
        }
        _ => {
            let id = given("fileId").unwrap_or_default();
            let found = by_rest(call, &everywhere, |call| {
                drive::route(call, &["files", &id])
            })?;
            return Ok(file(call, &found, arguments));
        }
    };
    answer = only(&answer, "summary timeZone accessRole nextPageToken");
    answer[rows.0] = rows.1.into();
    Ok(answer)
}

fn by_rest(
    call: &mut Call,
    query: &[(&str, Option<String>)],
    get: impl FnOnce(&Call) -> Outcome<Value>,
) -> Outcome<Value> {
    let query = encode_form(
        query
            .iter()
            .filter_map(|(name, value)| Some((*name, value.as_deref()?))),
    );
    let request = Request::new(
        "GET",
        &format!("/www.googleapis.com/?{query}"),
        call.request.headers.clone(),
        Default::default(),
    );
    get(&call.with_request(&request))
}

fn rows_of(list: &Value, restate: impl Fn(&Value) -> Value) -> Vec<Value> {
    list.as_array().into_iter().flatten().map(restate).collect()
}

fn only(value: &Value, names: &str) -> Value {
    sparse(
        names
            .split_whitespace()
            .map(|name| (name, value[name].clone()))
            .collect(),
    )
}

fn event(rest: &Value) -> Value {
    let mut event = only(
        rest,
        "id status summary description location htmlLink organizer start end originalStartTime \
        recurringEventId visibility",
    );
    for moment in ["/start/date", "/end/date", "/originalStartTime/date"] {
        if let Some(Value::String(day)) = event.pointer_mut(moment) {
            day.push_str("T00:00:00Z");
        }
    }
    let kind = EVENT_TYPES
        .iter()
        .find(|(in_rest, _)| rest["eventType"] == *in_rest);
    let video = rows_of(&rest["conferenceData"]["entryPoints"], Value::clone)
        .into_iter()
        .find(|entry| entry["entryPointType"] == "video");
    event["eventType"] = kind.map_or("DEFAULT", |(_, name)| name).into();
    event["conferenceUrl"] = video.map_or(rest["hangoutLink"].clone(), |it| it["uri"].clone());
    event["availability"] = match rest["transparency"] == "transparent" {
        true => "AVAILABILITY_FREE",
        false => "AVAILABILITY_BUSY",
    }
    .into();
    event["attachments"] = rows_of(&rest["attachments"], |it| only(it, "fileUrl title")).into();
    event["attendees"] = rows_of(&rest["attendees"], |rest| {
        let mut person = only(
            rest,
            "email displayName responseStatus resource self organizer",
        );
        person["optionalAttendee"] = rest["optional"].clone();
        sparse(person)
    })
    .into();
    sparse(event)
}

fn file(call: &Call, rest: &Value, arguments: &Value) -> Value {
    let stored = call.user.files.iter().find(|file| rest["id"] == file.id);
    let snippet = stored.filter(|_| arguments["excludeContentSnippets"] != true);
    sparse(json!({
        "id": rest["id"],
        "title": rest["name"],
        "mimeType": rest["mimeType"],
        "fileSize": rest["size"],
        "createdTime": rest["createdTime"],
        "modifiedTime": rest["modifiedTime"],
        "owner": rest["owners"][0]["emailAddress"],
        "viewUrl": rest["webViewLink"],
        "trashed": (rest["trashed"] == true).then_some(true),
        "contentSnippet": snippet.map(|file| &file.content),
    }))
}
