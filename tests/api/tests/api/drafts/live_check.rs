//! `doctor --live` writes one approved draft to the owner, and says which assumptions held.

use super::*;
use vestibule_sandbox::google::Switches;

#[tokio::test]
async fn it_names_each_assumption_that_did_not_hold() {
    for (switches, failing) in [
        (Switches::default(), None),
        (
            Switches {
                drop_x_headers: true,
                ..Switches::default()
            },
            Some("Gmail keeps our marker header"),
        ),
        (
            Switches {
                keep_message_id: true,
                ..Switches::default()
            },
            Some("Gmail replaces our Message-ID"),
        ),
        (
            Switches {
                late_listing: u64::MAX,
                ..Switches::default()
            },
            Some("A new draft is listed at once"),
        ),
    ] {
        let world = World::start().await;
        world.connect_google(OWNER, MAIL).await;
        world.sandbox.google(|google| google.switches = switches);
        let operation = world
            .call(StartLiveCheck::default())
            .await
            .unwrap()
            .operation;
        assert_eq!(posts(&world), 0);
        world.approve(&world.approvals().await[0]).await.unwrap();

        let report = world.call(FinishLiveCheck { operation }).await.unwrap();
        let failed: Vec<_> = report
            .checks
            .iter()
            .filter(|check| !check.ok)
            .map(|check| &*check.name)
            .collect();
        assert_eq!(
            (report.operation.status, failed),
            (Status::Confirmed, Vec::from_iter(failing))
        );
        assert_eq!(
            (posts(&world), &saved(&world)[0].to[..]),
            (1, &[OWNER.to_owned()][..])
        );
    }
}

#[tokio::test]
async fn it_needs_the_draft_scope_and_a_yes_and_reads_no_agents_draft() {
    let world = World::start().await;
    world.connect_google(OWNER, &[Grant::MailRead]).await;
    assert_eq!(
        code(world.call(StartLiveCheck::default()).await),
        Code::ScopeMissing
    );

    let agent = writer(&world).await;
    let operation = world
        .call(StartLiveCheck::default())
        .await
        .unwrap()
        .operation;
    world.deny(&world.approvals().await[0], None).await.unwrap();
    let report = world.call(FinishLiveCheck { operation }).await.unwrap();
    assert_eq!(
        (report.operation.status, report.checks.len(), posts(&world)),
        (Status::Denied, 0, 0)
    );

    let operation = outcome(&world, &agent, draft("An agent's")).await.operation;
    assert_eq!(
        code(world.call(FinishLiveCheck { operation }).await),
        Code::NotFound
    );
}
