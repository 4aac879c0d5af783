use super::*;

fn bulk(cursor: &Value) -> Value {
    json!({"query": "subject:Bulk", "limit": 4, "cursor": cursor})
}

pub async fn pages_give_every_hit_of_two_accounts_once(route: ApiRoute) {
    let reader = Reader::by(route, &[OWNER, WORK]).await;
    reader
        .world
        .sandbox
        .google(|google| google.switches.page_cap = 7);
    let mut ids = [reader.deliver_bulk(OWNER, 23), reader.deliver_bulk(WORK, 9)].concat();
    let pages = reader.pages("mail_search", bulk(&Value::Null)).await;
    assert!(
        column_of_pages(&pages, "messages", "date")
            .iter()
            .rev()
            .is_sorted()
    );
    let mut found = column_of_pages(&pages, "messages", "id");
    found.sort_unstable();
    ids.sort();
    assert_eq!(found, ids);
}

pub async fn mail_that_comes_or_goes_between_pages_shifts_nothing(route: ApiRoute) {
    let reader = Reader::by(route, &[OWNER]).await;
    let ids = reader.deliver_bulk(OWNER, 12);
    let first = reader.call("mail_search", bulk(&Value::Null)).await;
    reader.deliver(Mail::new(SENDER, "Bulk").text("New."));
    let second = reader.call("mail_search", bulk(&first["cursor"])).await;
    assert_eq!(column(&second["messages"], "id"), ids[4..8]);
    reader.mailbox(|mailbox| ids[..6].iter().for_each(|id| mailbox.delete(id)));
    let third = reader.call("mail_search", bulk(&second["cursor"])).await;
    assert_eq!(column(&third["messages"], "id"), ids[8..]);
    assert_eq!(third["more"], false);
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs libfaketime")]
async fn an_account_that_fails_for_one_page_goes_on_with_the_next() {
    let reader = Reader::with_two_accounts().await;
    reader.deliver_bulk(OWNER, 12);
    let ids = reader.deliver_bulk(WORK, 6);
    let first = reader.call("mail_search", bulk(&Value::Null)).await;
    reader.user(WORK, |user| user.usage.units_this_minute = 6000);
    let second = reader.call("mail_search", bulk(&first["cursor"])).await;
    assert_eq!(column(&second["failed"], "account"), [WORK]);
    reader.user(WORK, |user| user.usage.units_this_minute = 0);
    reader.world.shift_clock(61);
    let pages = [
        vec![first],
        reader.pages("mail_search", bulk(&second["cursor"])).await,
    ]
    .concat();
    let mut found = column_of_pages(&pages, "messages", "id");
    found.retain(|found| ids.iter().any(|id| id == found));
    assert_eq!(found, ids);
}

#[tokio::test]
async fn a_cursor_serves_only_the_call_that_it_came_from() {
    let reader = Reader::with_two_accounts().await;
    let ids = reader.deliver_bulk(OWNER, 6);
    let first = reader
        .call(
            "mail_search",
            json!({"query": "subject:Bulk", "limit": 4, "account": OWNER}),
        )
        .await;
    let cursor = text(&first["cursor"]);
    let altered = format!(
        "{}{}",
        if cursor.starts_with('A') { 'B' } else { 'A' },
        &cursor[1..]
    );
    for (tool, arguments) in [
        (
            "mail_search",
            json!({"query": "subject:Other", "cursor": cursor}),
        ),
        (
            "mail_search",
            json!({"query": "subject:Bulk", "account": WORK, "cursor": cursor}),
        ),
        ("mail_search", bulk(&altered.into())),
        ("mail_search", bulk(&cursor[..20].into())),
        ("mail_search", bulk(&"page 2".into())),
        (
            "mail_read",
            json!({"id": ids[0], "account": OWNER, "cursor": cursor}),
        ),
        ("drive_search", json!({"cursor": cursor})),
    ] {
        assert!(
            reader
                .refused(tool, arguments, Code::BadCursor)
                .await
                .message
                .contains("start again without one")
        );
    }
    let other = reader
        .world
        .add_agent_with("other", &GRANTS, &["--account", OWNER])
        .await;
    assert_eq!(
        other
            .call("mail_search", bulk(&first["cursor"]))
            .await
            .unwrap_err()
            .error,
        Code::BadCursor
    );

    reader.world.restart().await;
    let rest = reader
        .call(
            "mail_search",
            json!({"query": "subject:Bulk", "limit": 50, "cursor": cursor}),
        )
        .await;
    assert_eq!(column(&rest["messages"], "id"), ids[4..]);
}
