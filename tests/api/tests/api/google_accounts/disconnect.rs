//! Revoke first, then erase.

use super::*;
use vestibule_harness::draft;
use vestibule_sandbox::Fault;

#[tokio::test]
async fn the_grant_is_revoked_before_anything_is_erased() {
    let world = World::start().await;
    world.connect_google(OWNER, MAIL).await;
    world.sandbox.google(|google| google.expire_access_tokens());
    let revoke = world.sandbox.on("POST", "/revoke").hold_before();
    let meanwhile = async {
        revoke.arrived().await;
        assert_eq!(connected(&world).await, [OWNER]);
        revoke.release().await;
    };
    let (disconnected, ()) = tokio::join!(disconnect(&world, false), meanwhile);
    assert_eq!(
        disconnected.unwrap(),
        Disconnected {
            revoked: true,
            manage_url: None,
            unsettled: Vec::new()
        }
    );
    assert_eq!(world.sandbox.google(|google| google.live_grants(OWNER)), 0);
    assert_eq!(
        world.sandbox.requests_to("POST", "/revoke")[0].url,
        "https://oauth2.googleapis.com/revoke"
    );
    assert_eq!(code(disconnect(&world, false).await), Code::NotConnected);
}

#[tokio::test]
async fn a_grant_that_is_dead_already_counts_as_revoked() {
    let world = World::start().await;
    world.connect_google(OWNER, MAIL).await;
    world.sandbox.google(|google| google.revoke(OWNER));
    assert!(disconnect(&world, false).await.unwrap().revoked);
}

#[tokio::test]
async fn an_outage_keeps_the_account_until_the_owner_chooses_to_forget_it() {
    let world = World::start().await;
    let agent = writer(&world).await;
    let outages: [fn(Fault); 3] = [
        |revoke| revoke.fail(503),
        |revoke| revoke.drop_connection(),
        |revoke| {
            revoke.answer(
                400,
                json!({"error": "invalid_request", "error_description": "{secrets}"}),
            )
        },
    ];
    let by_hand = Some("https://myaccount.google.com/connections".to_owned());
    for outage in outages {
        outage(world.sandbox.on("POST", "/revoke"));
        let problem = disconnect(&world, false).await.unwrap_err();
        assert_eq!(
            (problem.error, &problem.link),
            (Code::RevokeFailed, &by_hand)
        );
        read(&agent).await.unwrap();
    }
    world.sandbox.on("POST", "/revoke").fail(503);
    assert_eq!(
        disconnect(&world, true).await.unwrap(),
        Disconnected {
            revoked: false,
            manage_url: by_hand,
            unsettled: Vec::new()
        }
    );
    assert_eq!(code(read(&agent).await), Code::NotConnected);
    world.assert_no_leaks();
}

#[tokio::test]
async fn the_accounts_content_is_erased_and_does_not_come_back_with_it() {
    let world = World::start().await;
    let agent = writer(&world).await;
    agent
        .call("mail_search", json!({"query": "Lunch"}))
        .await
        .unwrap();
    let saved = world.approved(&agent, "mail_draft", draft("Saved")).await;
    let waiting = world.ask(&agent, "mail_draft", draft("Waiting")).await;
    // Rows are sealed, but each has its id beside it in the clear.
    let ids = [
        saved["operation"].as_str().unwrap().to_owned(),
        waiting.approval.id.clone(),
    ];
    let on_disk = || vestibule_harness::Evidence::default().with_files(world.home().path());
    assert!(ids.iter().all(|id| !on_disk().find(&[id]).is_empty()));

    disconnect(&world, false).await.unwrap();
    on_disk().assert_free_of(&ids);
    assert_eq!(code(waiting.approve().await), Code::NotFound);
    assert_eq!(code(waiting.result().await), Code::NotConnected);
    let activity = format!("{:?}", world.call(ListActivity::default()).await.unwrap());
    assert!(
        [OWNER, "Lunch", "Saved", "Waiting"]
            .iter()
            .all(|content| !activity.contains(content)),
        "{activity}"
    );

    world.restart().await;
    world.connect_google(OWNER, MAIL).await;
    assert_eq!(world.approvals().await, []);
    assert_eq!(world.call(ListOperations {}).await.unwrap().operations, []);
    assert_eq!(code(read(&agent).await), Code::NotGranted);
    assert_eq!(world.sandbox.google(|google| google.drafts().len()), 1);
}

#[tokio::test]
async fn a_write_under_way_ends_before_the_disconnect_and_is_not_made_twice_unwarned() {
    let world = World::start().await;
    let asked = world
        .ask(&writer(&world).await, "mail_draft", draft("Under way"))
        .await;
    let post = world.sandbox.on("POST", "/drafts").hold_after();
    let meanwhile = async {
        post.arrived().await;
        let mut disconnecting = Box::pin(disconnect(&world, false));
        assert!(
            tokio::time::timeout(std::time::Duration::from_millis(500), &mut disconnecting)
                .await
                .is_err()
        );
        post.release().await;
        disconnecting.await.unwrap()
    };
    let (receipt, disconnected) = tokio::join!(asked.approve(), meanwhile);
    assert_eq!(
        (receipt.unwrap().status, disconnected.unsettled),
        (Status::Confirmed, vec![])
    );
    world.restart().await;
    assert_eq!(world.call(ListOperations {}).await.unwrap().operations, []);
    assert!(
        warning_after_reconnecting(&world, "Under way")
            .await
            .contains("was written already")
    );
}

#[tokio::test]
async fn the_owner_is_told_of_an_unknown_write_which_leaves_a_fingerprint_and_no_content() {
    let world = World::start().await;
    world.sandbox.on("POST", "/drafts").drop_connection();
    let lost = world
        .approved(
            &writer(&world).await,
            "mail_draft",
            draft("Lost on the way"),
        )
        .await;
    assert_eq!(lost["status"], "unknown");
    assert_eq!(world.account(Provider::Google).await.unsettled, 1);

    let printed = world.cli(&["accounts", "disconnect", "google"]).await;
    let printed = format!("{}{}", printed.success(), printed.stderr);
    assert!(
        ["May have been written", "Lost on the way", "#drafts"]
            .iter()
            .all(|words| printed.contains(words)),
        "{printed}"
    );
    let activity = world.call(ListActivity::default()).await.unwrap();
    assert!(!json!(activity).to_string().contains("Lost on the way"));
    assert!(
        warning_after_reconnecting(&world, "Lost on the way")
            .await
            .contains("may have been written already")
    );
}

async fn warning_after_reconnecting(world: &World, subject: &str) -> String {
    world.connect_google(OWNER, MAIL).await;
    let asked = world
        .ask(
            &world.add_agent("later", MAIL).await,
            "mail_draft",
            draft(subject),
        )
        .await;
    asked
        .approval
        .warnings
        .into_iter()
        .filter(|warning| warning.severe)
        .map(|warning| warning.text)
        .collect()
}
