use super::*;
use vestibule_protocol::ListCalendars;
use vestibule_sandbox::google::{Calendar, Event, SHARED_CALENDAR};

const COLLEAGUE: &str = "design@example.org";

/// The owner is in Los Angeles, whose clocks go forward on 2037-03-08. Berlin's do on the 29th.
async fn with_events(own: Vec<Event>, colleagues: Vec<Event>) -> Reader {
    let reader = Reader::allowed(&[OWNER], &[Grant::CalendarFree]).await;
    reader.user(OWNER, |user| {
        user.calendars[0].events = own;
        user.colleagues = vec![Calendar {
            events: colleagues,
            ..Calendar::new(COLLEAGUE, "Design", "Europe/Berlin")
        }];
    });
    reader
}

impl Reader {
    /// Each as `MM-DD hh:mm-hh:mm` and its offset.
    async fn slots(&self, arguments: Value) -> Vec<String> {
        let found = self.call("calendar_free", arguments).await;
        let short = |(start, end): (&str, &str)| {
            format!(
                "{} {}-{} {}",
                &start[5..10],
                &start[11..16],
                &end[11..16],
                &end[19..]
            )
        };
        column(&found["free"], "start")
            .into_iter()
            .zip(column(&found["free"], "end"))
            .map(short)
            .collect()
    }
}

#[tokio::test]
async fn slots_are_within_working_hours_on_both_sides_of_a_change_of_the_clocks() {
    let own = vec![
        Event::at("Lunch", "2037-03-06T12:00", 60).every(1, 5),
        Event::at("Short gap", "2037-03-09T13:15", 45),
        Event::at("Declined", "2037-03-09T15:00", 60).attendee(OWNER, "declined"),
    ];
    let reader = with_events(
        own,
        vec![Event::at("Call", "2037-03-06T18:00", 60).every(3, 2)],
    )
    .await;
    let arguments = json!({
        "people": format!("Design <{COLLEAGUE}>"),
        "start": "2037-03-06",
        "end": "2037-03-09",
        "minutes": 30,
    });
    assert_eq!(
        reader.slots(arguments).await,
        [
            "03-06 10:00-12:00 -08:00",
            "03-06 13:00-17:00 -08:00",
            "03-09 09:00-10:00 -07:00",
            "03-09 11:00-12:00 -07:00",
            "03-09 14:00-17:00 -07:00",
        ]
    );
    let both = json!({
        "start": "2037-03-06",
        "end": "2037-03-09",
        "hours": "8:00-19:00",
        "time_zones": ["Europe/Berlin"],
    });
    assert_eq!(
        reader.slots(both).await,
        ["03-06 08:00-10:00 -08:00", "03-09 08:00-11:00 -07:00"]
    );
    let sunday = json!({"start": "2037-03-08", "hours": "any", "minutes": 660});
    assert_eq!(
        reader.slots(sunday).await,
        ["03-08 00:00-12:00 -07:00", "03-08 13:00-00:00 -07:00"]
    );
}

#[tokio::test]
async fn a_calendar_that_cannot_be_seen_is_never_taken_to_be_free() {
    let reader = with_events(Vec::new(), Vec::new()).await;
    let arguments = json!({"people": [COLLEAGUE, "stranger@example.net"], "start": "2037-03-06"});
    let found = reader.call("calendar_free", arguments.clone()).await;
    assert!(
        found["unknown"] == json!(["stranger@example.net"])
            && text(&found["note"]).contains("could not be seen")
    );
    reader
        .world
        .sandbox
        .on("POST", "/freeBusy")
        .edit(|answer| answer["calendars"][COLLEAGUE]["busy"] = json!([{"start": "soon"}]));
    assert_eq!(
        reader.call("calendar_free", arguments.clone()).await["unknown"],
        arguments["people"]
    );
    reader.world.sandbox.on("POST", "/freeBusy").edit(|answer| {
        answer["calendars"]["primary"]["errors"] = json!([{"reason": "internalError"}])
    });
    reader
        .refused("calendar_free", arguments, Code::ProviderUnavailable)
        .await;
    for wrong in [
        json!({"people": ["Design"]}),
        json!({"hours": "9-5"}),
        json!({"time_zones": ["Mars"]}),
    ] {
        reader
            .refused("calendar_free", wrong, Code::BadRequest)
            .await;
    }
}

#[tokio::test]
async fn the_owner_picks_from_a_list_and_only_a_calendar_of_their_own_makes_them_busy() {
    let reader = with_events(Vec::new(), Vec::new()).await;
    assert!(
        reader
            .world
            .cli(&["accounts", "calendars"])
            .await
            .success()
            .contains("Studio bookings")
    );
    reader
        .world
        .cli(&["accounts", "options", "--calendar", SHARED_CALENDAR])
        .await
        .success();
    reader.user(OWNER, |user| {
        user.calendars[1].events = vec![Event::at("Press", "2037-03-06T18:00", 60)]
    });
    for (is_owned, slot) in [
        (false, "03-06 09:00-17:00 -08:00"),
        (true, "03-06 10:00-17:00 -08:00"),
    ] {
        reader.user(OWNER, |user| user.calendars[1].is_owned = is_owned);
        assert_eq!(reader.slots(json!({"start": "2037-03-06"})).await, [slot]);
    }
    let narrow = Reader::start()
        .await
        .world
        .call(ListCalendars::default())
        .await
        .unwrap_err();
    assert!(narrow.error == Code::ScopeMissing && narrow.message.contains("--list-calendars"));
}
