use vestibule_sandbox::google::{Event, OWNER};

use super::*;

async fn read(sandbox: &Sandbox, path: &str, query: &[(&str, &str)]) -> (u16, Value) {
    let token = sandbox.google(|google| {
        google.access_token(
            OWNER,
            &["calendar.events.readonly", "drive.metadata.readonly"],
        )
    });
    send(
        get(sandbox, &format!("https://www.googleapis.com/{path}"))
            .query(query)
            .bearer_auth(token),
    )
    .await
}

#[tokio::test]
async fn a_series_keeps_its_local_time_and_follows_an_empty_page() {
    let sandbox = Sandbox::start().await;
    sandbox.google(|google| {
        google.switches.empty_calendar_pages = 1;
        let series = Event::at("Weekly", "2020-03-02T09:00", 30)
            .every(7, 3)
            .except(2);
        google.user(OWNER).calendars[0]
            .events
            .extend([series, Event::all_day("Fair", "2020-03-04", 1)]);
    });
    let events = "calendar/v3/calendars/primary/events";
    let range = [
        ("orderBy", "startTime"),
        ("timeMax", "2020-04-01T00:00:00+02:00"),
        ("singleEvents", "true"),
    ];
    let (_, empty) = read(&sandbox, events, &range).await;
    assert_eq!(empty["items"], serde_json::json!([]));
    let (_, page) = read(
        &sandbox,
        events,
        &[&range[..], &[("pageToken", text(&empty, "nextPageToken"))]].concat(),
    )
    .await;
    let ends = page["items"]
        .as_array()
        .unwrap()
        .iter()
        .map(|event| &event["end"]);
    let ends: Vec<_> = ends
        .map(|end| end.get("date").unwrap_or(&end["dateTime"]))
        .collect();
    assert_eq!(
        ends,
        [
            "2020-03-02T09:30:00-08:00",
            "2020-03-05",
            "2020-03-09T09:30:00-07:00"
        ]
    );

    assert_eq!(read(&sandbox, events, &range[..1]).await.0, 400);
    assert_eq!(
        read(&sandbox, events, &[("timeMin", "2020-04-01T00:00:00")])
            .await
            .0,
        400
    );
    assert_eq!(
        read(&sandbox, "calendar/v3/users/me/calendarList", &[])
            .await
            .0,
        403
    );
    assert_eq!(
        read(
            &sandbox,
            "calendar/v3/calendars/studio%23bookings@group.calendar.google.com/events",
            &[]
        )
        .await
        .0,
        200
    );
}

#[tokio::test]
async fn drive_includes_trash_and_leaves_out_shared_drives_unless_told() {
    let sandbox = Sandbox::start().await;
    let all = [
        ("corpora", "allDrives"),
        ("supportsAllDrives", "true"),
        ("includeItemsFromAllDrives", "true"),
    ];
    for (query, more, expected) in [
        ("name contains 'budget'", &[][..], Ok(2)),
        ("name contains 'budget'", &all, Ok(3)),
        ("(name contains 'budget') and trashed=false", &[], Ok(1)),
        ("name contains 'udget'", &[], Ok(0)),
        (r"name contains 'Owner\'s notes \\'", &[], Ok(1)),
        ("name contains 'Owner's'", &[], Err(400)),
        ("fullText contains 'agenda'", &[], Ok(1)),
        (
            "fullText contains 'agenda'",
            &[("orderBy", "name")],
            Err(403),
        ),
    ] {
        let (status, body) = read(
            &sandbox,
            "drive/v3/files",
            &[&[("q", query)], more].concat(),
        )
        .await;
        assert_eq!(
            body["files"].as_array().map(Vec::len).ok_or(status),
            expected,
            "{query}"
        );
        assert_eq!(body["files"][0].get("modifiedTime"), None);
    }
}
