//! A draft whose answer was lost stays `unknown` until exactly one marked draft is read back.

use super::*;

/// Gmail stores the draft, loses its answer, and leaves it out of listings until [`list_it`].
async fn lost(world: &World, agent: &Agent) -> String {
    world
        .sandbox
        .google(|google| google.switches.late_listing = u64::MAX);
    world.sandbox.on("POST", "/drafts").act_then_fail();
    let receipt = outcome(world, agent, draft("Lost")).await;
    assert_eq!(
        (receipt.status, receipt.link.as_deref()),
        (Status::Unknown, Some(DRAFTS_LINK))
    );
    receipt.operation
}

fn list_it(world: &World) {
    world
        .sandbox
        .google(|google| google.switches.late_listing = 0);
}

fn add_others(google: &mut Google, count: usize) {
    for number in 0..count {
        google
            .mailbox(OWNER)
            .add_draft(format!("Subject: The owner's own {number}\r\n\r\nText"));
    }
}

#[tokio::test]
async fn a_draft_that_is_listed_late_is_confirmed_without_anyone_asking() {
    let (world, agent) = started().await;
    let id = lost(&world, &agent).await;
    list_it(&world);
    world.wait_for_status(&id, Status::Confirmed).await;
    assert_eq!(posts(&world), 1);
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs libfaketime")]
async fn it_is_never_posted_again_and_a_rewording_warns_until_it_is_dismissed() {
    let world = World::with_clock().await;
    let agent = writer(&world).await;
    let id = lost(&world, &agent).await;
    world.shift_clock(30 * 24 * 3600);
    world.restart().await;
    assert_eq!(check_again(&world, &id).await.status, Status::Unknown);
    let reworded = world
        .ask(&agent, "mail_draft", draft("Lost, in other words"))
        .await;
    assert!(is_warned(&reworded.approval, "could make two"));
    reworded.deny(None).await.unwrap();
    let retried = agent.call("mail_draft", draft("Lost")).await.unwrap();
    assert_eq!(
        (&retried["operation"], &retried["status"]),
        (&json!(id), &json!("unknown"))
    );

    assert_eq!(
        world
            .call(DismissOperation { id: id.clone() })
            .await
            .unwrap()
            .status,
        Status::Dismissed
    );
    list_it(&world);
    assert_eq!(check_again(&world, &id).await.status, Status::Dismissed);
    let afresh = world
        .ask(&agent, "mail_draft", draft("Lost"))
        .await
        .approval;
    assert_eq!(
        code(world.call(DismissOperation { id: afresh.id }).await),
        Code::StaleApproval
    );
    assert_eq!(posts(&world), 1);
}

#[tokio::test]
async fn equal_content_without_the_marker_is_only_a_candidate() {
    let (world, agent) = started().await;
    world
        .sandbox
        .google(|google| google.switches.drop_x_headers = true);
    let id = lost(&world, &agent).await;
    list_it(&world);
    let receipt = check_again(&world, &id).await;
    assert_eq!(
        (receipt.status, receipt.candidates),
        (Status::Unknown, vec![DRAFTS_LINK.to_owned()])
    );
}

#[tokio::test]
async fn an_equal_draft_from_before_is_not_taken_for_it() {
    let (world, agent) = started().await;
    confirmed(
        &world,
        &world.add_agent("earlier", MAIL).await,
        draft("Twin"),
    )
    .await;
    world.sandbox.on("POST", "/drafts").fail(500);
    let receipt = outcome(&world, &agent, draft("Twin")).await;
    assert_eq!(
        (receipt.status, receipt.candidates.len()),
        (Status::Unknown, 0)
    );
}

#[tokio::test]
async fn two_marked_drafts_are_no_receipt() {
    let (world, agent) = started().await;
    let id = lost(&world, &agent).await;
    on_newest(&world, |mailbox, id| {
        drop(mailbox.add_draft(mailbox.draft(id).unwrap().raw))
    });
    list_it(&world);
    assert_eq!(check_again(&world, &id).await.status, Status::Unknown);
    on_newest(&world, |mailbox, id| mailbox.delete_draft(id));
    assert_eq!(check_again(&world, &id).await.status, Status::Confirmed);
}

#[tokio::test]
async fn a_draft_that_the_owner_edited_sent_or_deleted_stays_unknown() {
    let acts: [fn(&mut vestibule_sandbox::google::Mailbox, &str); 3] = [
        |mailbox, id| mailbox.edit_draft(id, "In the owner's words."),
        |mailbox, id| drop(mailbox.send_draft(id)),
        |mailbox, id| mailbox.delete_draft(id),
    ];
    for act in acts {
        let (world, agent) = started().await;
        let id = lost(&world, &agent).await;
        on_newest(&world, act);
        list_it(&world);
        assert_eq!(
            (check_again(&world, &id).await.status, posts(&world)),
            (Status::Unknown, 1)
        );
    }
}

#[tokio::test]
async fn a_listing_that_fails_or_never_ends_is_no_receipt() {
    let (world, agent) = started().await;
    let id = lost(&world, &agent).await;
    world
        .sandbox
        .on("GET", "/drafts?")
        .always()
        .drop_connection();
    list_it(&world);
    let receipt = check_again(&world, &id).await;
    assert_eq!(
        (receipt.status, receipt.problem.unwrap().error),
        (Status::Unknown, Code::ProviderUnavailable)
    );

    let (world, agent) = started().await;
    world
        .sandbox
        .google(|google| (add_others(google, 12), google.switches.page_cap = 1));
    world.sandbox.on("POST", "/drafts").act_then_fail();
    let receipt = outcome(&world, &agent, draft("Lost among many pages")).await;
    assert_eq!(receipt.status, Status::Unknown);
    world.sandbox.google(|google| google.switches.page_cap = 2);
    assert_eq!(
        check_again(&world, &receipt.operation).await.status,
        Status::Confirmed
    );
}

#[tokio::test]
async fn a_draft_that_is_listed_before_it_can_be_read_is_looked_at_again() {
    let (world, agent) = started().await;
    world.sandbox.on("POST", "/drafts").act_then_fail();
    world.sandbox.on("GET", "/drafts/").fail(404);
    let receipt = outcome(&world, &agent, draft("Not there yet")).await;
    assert_eq!(receipt.status, Status::Unknown);
    assert_eq!(
        check_again(&world, &receipt.operation).await.status,
        Status::Confirmed
    );
}

#[tokio::test]
async fn it_is_found_among_many_old_and_new_drafts_within_the_quota() {
    let (world, agent) = started().await;
    world.sandbox.google(|google| add_others(google, 600));
    let asked = world
        .ask(&agent, "mail_draft", draft("Lost among many"))
        .await;
    let post = world.sandbox.on("POST", "/drafts").hold_after();
    let meanwhile = async {
        post.arrived().await;
        world.sandbox.google(|google| add_others(google, 40));
        post.discard().await;
    };
    // The listing before the write has ruled out the old ones. Each look reads 25 of the others.
    let receipt = tokio::join!(asked.approve(), meanwhile).0.unwrap();
    assert_eq!(receipt.status, Status::Unknown);
    let later = agent
        .call("operation_status", json!({"operation": receipt.operation}))
        .await
        .unwrap();
    assert_eq!(later["status"], "confirmed");
}
