//! What real trackers and real models do now and then.

use super::*;
use vestibule_protocol::{AccountStatus, ListAccounts, ListActivity};

#[tokio::test]
async fn an_issues_address_is_its_id_and_closed_is_a_status() {
    let (_world, agent) = connected(&BOTH).await;
    for (address, id) in [
        (
            "https://github.com/example-owner/website/issues/1",
            GITHUB.issue,
        ),
        (
            "https://www.github.com/example-owner/website/issues/1/#issuecomment-7",
            GITHUB.issue,
        ),
        (
            "https://linear.app/example-studio/issue/ENG-1/checkout-fails?noRedirect=1",
            LINEAR.issue,
        ),
    ] {
        assert_eq!(
            agent
                .call("work_show", json!({"id": address}))
                .await
                .unwrap()["id"],
            id
        );
    }
    let closed = |tracker: Tracker| {
        listed(
            &agent,
            json!({"project": tracker.project, "status": "closed", "limit": "5"}),
        )
    };
    assert_eq!(
        closed(GITHUB).await,
        ["example-owner/website#4", "example-owner/website#5"]
    );
    assert_eq!(closed(LINEAR).await, ["ENG-4"]);
}

#[tokio::test]
async fn a_token_that_cannot_be_renewed_outlives_stray_401s() {
    let world = World::start().await;
    world
        .sandbox
        .github(|github| github.switches.expires_in = None);
    world.connect_github(OWNER).await;
    let key = world.sandbox.linear(|linear| linear.api_key(STUDIO));
    world
        .call(vestibule_protocol::AddLinearKey {
            key: vestibule_protocol::Entered::new(key),
        })
        .await
        .unwrap();
    let agent = world.add_agent("coder", WORK).await;
    let signed_out = async || {
        let accounts = world.call(ListAccounts {}).await.unwrap().accounts;
        accounts
            .iter()
            .filter(|account| account.status == AccountStatus::Reconnect)
            .count()
    };
    for tracker in BOTH {
        let show = || agent.call("work_show", json!({"id": tracker.issue}));
        tracker
            .on_write(&world, "")
            .answer(401, json!({"message": "Bad credentials"}));
        show().await.unwrap();

        // Even a run of them is forgotten when the token works again.
        tracker
            .on_write(&world, "")
            .always()
            .answer(401, json!({"message": "Bad credentials"}));
        assert_eq!(
            (show().await.unwrap_err().error, signed_out().await),
            (Code::Reconnect, 1)
        );
        world.sandbox.clear_faults();
        show().await.unwrap();
        assert_eq!(signed_out().await, 0);
    }
}

#[tokio::test]
async fn one_odd_value_costs_only_that_value() {
    let (world, agent) = connected(&[GITHUB]).await;
    world.sandbox.on("GET", "/issues?").edit(|issues| {
        for issue in issues.as_array_mut().unwrap() {
            (issue["labels"], issue["updated_at"], issue["user"]) =
                (json!([7]), json!("soon"), json!([]));
        }
    });
    assert_eq!(
        listed(&agent, json!({"project": GITHUB.project}))
            .await
            .len(),
        2
    );
}

#[tokio::test]
async fn lists_in_errors_are_reads_like_any_other() {
    let (world, reader) = connected(&BOTH).await;
    let writer = world.add_agent("writer", &[Grant::WorkWrite]).await;
    for tracker in BOTH {
        for (field, value, known) in [
            ("labels", json!(["absent"]), tracker.label),
            ("assignee", json!("absent"), tracker.owner),
        ] {
            let create = json!({"project": tracker.project, "title": "T", field: value});
            let advice = refused(&writer, "work_create", create.clone(), Code::BadRequest).await;
            assert!(
                advice.contains(field) && !advice.contains(known),
                "{advice}"
            );
            let advice = refused(&reader, "work_create", create, Code::BadRequest).await;
            assert!(
                advice.contains(known) && advice.contains("These names are untrusted"),
                "{advice}"
            );
        }
    }
    let entries = world.call(ListActivity::default()).await.unwrap().entries;
    let lists = entries
        .iter()
        .filter(|it| it.summary.starts_with("Labels of") || it.summary.starts_with("People of"));
    assert_eq!(lists.count(), 4);
}

#[tokio::test]
async fn paging_through_comments_reads_each_of_the_trackers_pages_about_once() {
    let (world, agent) = connected(&BOTH).await;
    for tracker in BOTH {
        (0..1000).for_each(|number| {
            tracker.add_comment(
                &world,
                &format!("No. {number}. {}", "Some words. ".repeat(30)),
            )
        });
        world.sandbox.clear_requests();
        let pages = pages(&agent, "work_show", json!({"id": tracker.issue})).await;
        let bodies = pages
            .iter()
            .flat_map(|page| column(&page["comments"], "body"));
        let mut numbers: Vec<usize> = bodies
            .filter_map(|body| body.split('.').nth(1)?.trim().parse().ok())
            .collect();
        numbers.sort_unstable();
        assert_eq!(numbers, Vec::from_iter(0..1000));
        let requests = world.sandbox.requests().len();
        assert!(
            requests <= 3 * pages.len() + 15,
            "{requests} requests for {} pages",
            pages.len()
        );
    }
}
