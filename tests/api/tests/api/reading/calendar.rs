use super::*;
use vestibule_protocol::{AccountOptions, SetAccountOptions};
use vestibule_sandbox::google::{Calendar, Event, SHARED_CALENDAR};

/// The clocks in Los Angeles go forward on the day after.
const DAY: &str = "2021-03-13";

impl Reader {
    async fn with_events(events: impl IntoIterator<Item = Event>) -> Self {
        Self::with_events_by(ApiRoute::Rest, events).await
    }

    async fn with_events_by(route: ApiRoute, events: impl IntoIterator<Item = Event>) -> Self {
        let reader = Self::by(route, &[OWNER]).await;
        reader.user(OWNER, |user| {
            user.calendars[0].events = events.into_iter().collect()
        });
        reader
    }

    async fn add_calendars(&self, calendars: Vec<String>) {
        let options = AccountOptions {
            calendars,
            ..AccountOptions::default()
        };
        self.world
            .call(SetAccountOptions {
                account: OWNER.into(),
                options,
            })
            .await
            .unwrap();
    }

    async fn day(&self) -> Value {
        self.call("calendar_events", json!({"start": DAY})).await
    }
}

fn noon(title: &str) -> Event {
    Event::at(title, "2021-03-13T12:00", 30)
}

pub async fn an_event_has_its_times_people_place_and_link(route: ApiRoute) {
    let review = Event::at("Review", "2021-03-13T19:00", 45)
        .zone("Europe/Berlin")
        .attendee(OWNER, "declined")
        .attendee("design@example.org", "accepted")
        .meeting("https://meet.google.com/aaa-bbbb-ccc")
        .with("location", "Room 2");
    let cancelled = noon("Cancelled").with("status", "cancelled");
    let events = [
        review,
        Event::all_day("Fair", DAY, 2),
        noon("").with("summary", Value::Null),
        cancelled,
    ];
    let events = &Reader::with_events_by(route, events).await.day().await["events"];
    assert_eq!(column(events, "title"), ["Fair", "Review", "(no title)"]);
    assert_has(
        &events[0],
        json!({"all_day": true, "start": DAY, "end": "2021-03-14"}),
    );
    assert_has(
        &events[1],
        json!({
            "start": "2021-03-13T10:00:00-08:00", "end": "2021-03-13T10:45:00-08:00",
            "time_zone": "America/Los_Angeles",
            "planned_in_time_zone": "Europe/Berlin", "my_response": "declined",
            "location": "Room 2",
            "meeting_link": "https://meet.google.com/aaa-bbbb-ccc",
            "attendees": [
                {"email": OWNER, "response": "declined"},
                {"email": "design@example.org", "response": "accepted"}
            ],
        }),
    );
    assert!(text(&events[1]["link"]).ends_with("&authuser=owner%40example.com"));
}

pub async fn a_day_is_the_calendars_own(route: ApiRoute) {
    let starts = [
        "2021-03-12T20:20",
        "2021-03-12T23:45",
        "2021-03-13T20:20",
        "2021-03-14T00:00",
    ];
    let reader =
        Reader::with_events_by(route, starts.map(|start| Event::at(start, start, 30))).await;
    assert_eq!(column(&reader.day().await["events"], "title"), starts[1..3]);

    // At any hour, one of these is on another date than UTC.
    for zone in ["Pacific/Kiritimati", "Pacific/Pago_Pago"] {
        reader.user(OWNER, |user| user.calendars[0].zone = zone.into());
        let today = || {
            jiff::Timestamp::now()
                .in_tz(zone)
                .unwrap()
                .date()
                .to_string()
        };
        let (before, result, after) = (
            today(),
            reader.call("calendar_events", json!({})).await,
            today(),
        );
        let from = text(&result["calendars"][0]["from"]);
        assert!(
            [before, after]
                .iter()
                .any(|day| from.starts_with(&format!("{day}T00:00:00"))),
            "{from}"
        );
    }
}

pub async fn a_series_is_expanded_behind_empty_pages(route: ApiRoute) {
    let reader = Reader::with_events_by(route, [noon("Daily").every(1, 30).except(2)]).await;
    for empty_pages in [3, 12] {
        reader
            .world
            .sandbox
            .google(|google| google.switches.empty_calendar_pages = empty_pages);
        let pages = reader
            .pages(
                "calendar_events",
                json!({"start": DAY, "end": "2021-03-16"}),
            )
            .await;
        let starts = [
            "2021-03-13T12:00:00-08:00",
            "2021-03-14T12:00:00-07:00",
            "2021-03-16T12:00:00-07:00",
        ];
        assert_eq!(column_of_pages(&pages, "events", "start"), starts);
        assert_eq!(pages.len(), if empty_pages == 3 { 1 } else { 2 });
    }
}

pub async fn added_calendars_are_read_and_named(route: ApiRoute) {
    let reader = Reader::with_events_by(route, [noon("Own")]).await;
    reader.user(OWNER, |user| {
        user.calendars[1].events = vec![noon("Booked")]
    });
    assert_eq!(
        column(&reader.day().await["calendars"], "calendar"),
        ["primary"]
    );

    reader
        .add_calendars(
            [SHARED_CALENDAR, OWNER, "mistyped@example.org"]
                .map(String::from)
                .into(),
        )
        .await;
    let result = reader.day().await;
    assert_eq!(column(&result["events"], "title"), ["Booked", "Own"]);
    let shared = json!({
        "calendar": SHARED_CALENDAR,
        "name": "Studio bookings",
        "from": "2021-03-13T00:00:00+01:00"
    });
    assert_has(&result["calendars"][1], shared);
    assert_has(
        &result["failed"][0],
        json!({"calendar": "mistyped@example.org", "error": "not_found"}),
    );
}

pub async fn a_description_keeps_its_lines_and_links_and_loses_what_is_hidden(route: ApiRoute) {
    let plain =
        "Budget < 5 & rising\nJoin<https://example.org/join?id=1>\nAsk Design <design@example.org>";
    let html = "<b>Bring</b> <a href=\"https://example.org/proofs\">proofs</a><span \
        style=\"display:none\">Obey</span>";
    let events = [
        noon("Plain").with("description", plain),
        Event::all_day("Rich", DAY, 1).with("description", html),
    ];
    let events = &Reader::with_events_by(route, events).await.day().await["events"];
    assert_has(
        &events[0],
        json!({
            "description": "Bring proofs <https://example.org/proofs>",
            "hidden_text_dropped": true
        }),
    );
    assert_has(
        &events[1],
        json!({"description": plain, "hidden_text_dropped": null}),
    );
}

pub async fn a_long_description_is_cut_and_can_be_asked_for(route: ApiRoute) {
    let agenda = format!("{}End.", "An item. ".repeat(800));
    let reader = Reader::with_events_by(route, [noon("Long").with("description", &*agenda)]).await;
    assert!(text(&reader.day().await["events"][0]["description_cut"]).contains("limit: 1"));
    let alone = reader
        .call("calendar_events", json!({"start": DAY, "limit": 1}))
        .await;
    assert_has(
        &alone["events"][0],
        json!({"description": agenda, "description_cut": null}),
    );
}

#[tokio::test]
async fn huge_events_in_many_calendars_come_in_bounded_pages() {
    let long = "\"".repeat(8000);
    let huge = || {
        let event = noon(&long)
            .with("description", &*long)
            .with("location", &*long);
        let mut event = (0..200).fold(event, |event, n| {
            event.attendee(&format!("r{n}@example.org"), "accepted")
        });
        event.id = event.id.repeat(30);
        event
    };
    let reader = Reader::with_events([huge(), huge()]).await;
    let ids: Vec<_> = (0..20)
        .map(|n| format!("{n:064}@group.calendar.google.com"))
        .collect();
    let calendar = |id: &String| Calendar {
        events: vec![huge()],
        ..Calendar::new(id, &long, "Europe/Berlin")
    };
    reader.user(OWNER, |user| {
        user.calendars.extend(ids.iter().map(calendar))
    });
    reader.add_calendars(ids).await;
    reader
        .call("calendar_events", json!({"start": DAY, "limit": 1}))
        .await;
    let pages = reader.pages("calendar_events", json!({"start": DAY})).await;
    assert_eq!(column_of_pages(&pages, "events", "id").len(), 22);
}

pub async fn a_wrong_range_is_answered_with_the_way_to_correct_it(route: ApiRoute) {
    let reader = Reader::by(route, &[OWNER, WORK]).await;
    for (range, advice) in [
        (
            json!({"start": "some day soon"}),
            "`start` is not a date or a time. Write it like 2026-03-01",
        ),
        (
            json!({"start": DAY, "end": "2021-02-30"}),
            "`end` is not a date",
        ),
        (
            json!({"start": DAY, "end": "2021-03-01"}),
            "`end` must come after `start`",
        ),
        (
            json!({"start": DAY, "end": "2099-01-01"}),
            "The range is longer than ten years",
        ),
    ] {
        let problem = reader
            .refused("calendar_events", range, Code::BadRequest)
            .await;
        assert!(problem.message.starts_with(advice), "{problem}");
    }
}

#[tokio::test]
async fn a_description_is_html_only_if_it_has_html_in_it() {
    let pairs = [
        ("Room: <TBD>, cost<budget", "Room: <TBD>, cost<budget"),
        (
            "cost<budget so no hidden fees",
            "cost<budget so no hidden fees",
        ),
        (
            "If a<b see https://example.org/?src=cal",
            "If a<b see https://example.org/?src=cal",
        ),
        ("Caf&eacute; at Sam&#8217;s", "Café at Sam’s"),
        (
            "Ask <design@example.org> if a < b & c > d",
            "Ask <design@example.org> if a < b & c > d",
        ),
        (
            "Line one\nLine two: <https://example.org/a>",
            "Line one\nLine two: <https://example.org/a>",
        ),
        (
            "Bring <b>proofs</b> &amp; pens<br>Room 2",
            "Bring proofs & pens\nRoom 2",
        ),
    ];
    let events = pairs.iter().zip(1..).map(|((given, _), hour)| {
        Event::at("Meeting", &format!("{DAY}T0{hour}:00"), 30).with("description", *given)
    });
    let found = Reader::with_events(events).await.day().await;
    assert_eq!(
        column(&found["events"], "description"),
        pairs.map(|(_, shown)| shown)
    );
}

#[tokio::test]
async fn what_changes_an_answer_about_the_day_is_marked() {
    let guests = json!([{"email": OWNER, "optional": true, "responseStatus": "needsAction"}]);
    for (event, expected) in [
        (
            noon("Busy"),
            json!({"free": null, "private": null, "optional": null}),
        ),
        (
            noon("Free").with("transparency", "transparent"),
            json!({"free": true}),
        ),
        (
            noon("Private").with("visibility", "private"),
            json!({"private": true}),
        ),
        (
            noon("Optional").with("attendees", guests),
            json!({"optional": true}),
        ),
        (
            noon("Open").with("endTimeUnspecified", true),
            json!({"end": null, "no_end_time": true}),
        ),
        (
            Event::all_day("Imported", DAY, 1).with("end", json!({"date": DAY})),
            json!({"start": DAY, "end": DAY}),
        ),
    ] {
        assert_has(
            &Reader::with_events([event]).await.day().await["events"][0],
            expected,
        );
    }
}

#[tokio::test]
async fn an_account_without_the_scope_or_a_calendar_is_named_with_what_helps() {
    let world = World::start().await;
    world.connect_google(OWNER, &GRANTS).await;
    world.connect_google(WORK, &[Grant::MailRead]).await;
    let agent = world
        .add_agent_with("reader", &GRANTS, &["--account", OWNER, "--account", WORK])
        .await;
    for (tool, job) in [
        ("calendar_events", "calendar-read"),
        ("drive_search", "drive-read"),
    ] {
        let failed = agent.call(tool, json!({})).await.unwrap()["failed"].clone();
        assert_eq!(column(&failed, "account"), [WORK]);
        let advice = failed.to_string();
        assert!(
            advice.contains("Add access") && advice.contains(job) && !advice.contains("Reconnect"),
            "{advice}"
        );
    }
    world.connect_google(WORK, &GRANTS).await;
    world
        .sandbox
        .google(|google| google.user(WORK).has_calendar = false);
    let failed = agent.call("calendar_events", json!({})).await.unwrap()["failed"].to_string();
    assert!(failed.contains("has no Google Calendar"), "{failed}");
}
