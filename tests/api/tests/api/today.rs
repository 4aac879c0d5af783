//! What the owner sees of a day: counts, concerns, and the log by its filters.

use serde_json::json;
use vestibule_harness::{Agent, World, draft};
use vestibule_protocol::*;
use vestibule_sandbox::google::{Mail, OWNER};

const DAY: i64 = 24 * 3600;
const MAIL: &[Grant] = &[Grant::MailRead, Grant::MailDraft];

fn from_now(seconds: i64) -> Timestamp {
    Timestamp::from_second(Timestamp::now().as_second() + seconds).unwrap()
}

/// One read with a code, one saved draft and one denied draft.
async fn work(world: &World, agent: &Agent, subject: &str) {
    let mail =
        Mail::new("security@example.net", "Sign in").text("Your verification code is 730418.");
    let id = world
        .sandbox
        .google(|google| google.mailbox(OWNER).deliver(mail))
        .id;
    agent.call("mail_read", json!({"id": id})).await.unwrap();
    world.approved(agent, "mail_draft", draft(subject)).await;
    world
        .ask(agent, "mail_draft", draft(&format!("Not {subject}")))
        .await
        .deny(None)
        .await
        .unwrap();
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs libfaketime")]
async fn each_agents_day_is_counted_and_outlasts_a_restart() {
    let world = World::with_clock().await;
    world.connect_google(OWNER, MAIL).await;
    let busy = world
        .add_agent_with("busy", MAIL, &["--withhold-secrets"])
        .await;
    world.add_agent("idle", MAIL).await;
    work(&world, &busy, "Yesterday").await;
    world.shift_clock(DAY);
    work(&world, &busy, "Today").await;
    busy.call("mail_search", json!({"query": "Lunch"}))
        .await
        .unwrap();
    world.restart().await;

    let today = world
        .call(ShowToday {
            days: [-3 * DAY / 2, -DAY / 2, DAY / 2].map(from_now).into(),
        })
        .await
        .unwrap();
    let counts = |reads| Counts {
        reads,
        withheld: 1,
        writes: 1,
    };
    assert_eq!(today.days, [Counts::default(), counts(1), counts(2)]);
    let [busy, idle] = &today.agents[..] else {
        panic!("two agents")
    };
    assert!(busy.counts == counts(2) && busy.last_active > Some(from_now(DAY / 2)));
    assert_eq!((idle.counts, idle.last_active), (Counts::default(), None));
}

#[tokio::test]
async fn a_provider_that_keeps_failing_is_a_concern_until_it_answers() {
    let world = World::start().await;
    world.connect_google(OWNER, MAIL).await;
    let agent = world.add_agent("agent", MAIL).await;
    let concerns = async || {
        let (accounts, operations) = (
            world.call(ListAccounts {}).await,
            world.call(ListOperations {}).await,
        );
        Concern::all(&accounts.unwrap(), &operations.unwrap(), Timestamp::now())
    };
    for (method, failing) in [("GET", "gmail"), ("POST", "oauth2.googleapis.com/token")] {
        world.sandbox.google(|google| google.expire_access_tokens());
        world.sandbox.on(method, failing).always().fail(503);
        for _ in 0..3 {
            assert_eq!(concerns().await, []);
            let read = agent.call("mail_read", json!({"id": "19b0"})).await;
            assert_eq!(read.unwrap_err().error, Code::ProviderUnavailable);
        }
        assert!(matches!(concerns().await[..], [Concern::KeepsFailing(_)]));
        world.sandbox.clear_faults();
        world.call(RunChecks {}).await.unwrap();
        assert_eq!(concerns().await, []);
    }
}

#[tokio::test]
async fn the_log_is_filtered_has_one_row_for_a_write_and_exports_as_text() {
    let world = World::start().await;
    world.connect_google(OWNER, MAIL).await;
    for name in ["one", "other"] {
        work(
            &world,
            &world.add_agent(name, MAIL).await,
            &format!("Sums;=1+1, \"{name}\""),
        )
        .await;
    }
    let (mut statuses, mut before) = (Vec::new(), None);
    for _ in 0..2 {
        let request = ListActivity {
            agent: Some("One".into()),
            account: Some(OWNER.into()),
            kind: Some(ActivityKind::Write),
            one_per_write: true,
            limit: Some(1),
            before,
            ..ListActivity::default()
        };
        let page = world.call(request).await.unwrap();
        statuses.extend(page.entries.iter().filter_map(|entry| entry.status));
        before = page.next;
    }
    assert_eq!(
        (statuses, before),
        (vec![Status::Denied, Status::Confirmed], None)
    );

    let file = world
        .cli(&["activity", "--agent", "other", "--csv"])
        .await
        .stdout;
    assert!(
        file.lines().count() == 4 && file.contains("Sums;'=1+1, \"\"other\"\"\""),
        "{file}"
    );
    assert_eq!(
        world
            .cli(&["activity", "--day", "2020-01-01", "--csv"])
            .await
            .stdout
            .lines()
            .count(),
        1
    );
    assert!(
        !world
            .cli(&["activity", "--kind", "setup"])
            .await
            .stdout
            .contains("AddAgent")
    );
    let table = world.cli(&["activity", "--agent", "other"]).await.stdout;
    assert!(
        table.lines().count() == 4 && !table.contains("mail_read"),
        "{table}"
    );
    let saved = world.cli(&["activity", "Saved", "--agent", "other"]).await;
    assert_eq!(saved.stdout.lines().count(), 2, "{saved:?}");
}

#[tokio::test]
async fn a_long_log_comes_in_one_page_so_that_an_export_asks_once() {
    let world = World::start().await;
    world.sandbox.lift_limits();
    world.connect_google(OWNER, &[Grant::DriveRead]).await;
    let agent = world.add_agent("reader", &[Grant::DriveRead]).await;
    for _ in 0..501 {
        let nothing = json!({"name": "no such file"});
        agent.call("drive_search", nothing).await.unwrap();
    }
    let all = ListActivity {
        kind: Some(ActivityKind::Read),
        limit: Some(u32::MAX),
        ..ListActivity::default()
    };
    let page = world.call(all).await.unwrap();
    assert_eq!((page.entries.len(), page.next), (501, None));
}
