//! Silent retries, revisions, and how long a request lasts.

use super::*;

const HOURS: i64 = 3600;

async fn status_for_agent(agent: &Agent, id: &str) -> Value {
    agent
        .call("operation_status", json!({"operation": id}))
        .await
        .unwrap()["status"]
        .take()
}

#[tokio::test]
async fn a_silent_retry_is_the_same_operation_also_from_a_new_process_and_after_a_restart() {
    let (world, agent) = started().await;
    let twice = [(); 2].map(|()| agent.start("mail_draft", draft("Once")));
    let approval =
        vestibule_harness::eventually("an approval", || async { world.approvals().await.pop() })
            .await;
    let (first, second) = tokio::join!(world.approve(&approval), world.approve(&approval));
    assert!(first.is_ok() != second.is_ok(), "{first:?} {second:?}");
    assert_eq!(first.and(second).unwrap_err().error, Code::StaleApproval);
    for call in twice {
        assert_eq!(call.await.unwrap().unwrap()["operation"], approval.id);
    }

    world.restart().await;
    let agent = world.agent("writer").await;
    for arguments in [draft("Once"), draft_with("Once", "account", OWNER)] {
        let again = agent.call("mail_draft", arguments).await.unwrap();
        assert_eq!(
            (&again["operation"], &again["status"]),
            (&json!(approval.id), &json!("confirmed"))
        );
    }
    assert_eq!((posts(&world), world.approvals().await.len()), (1, 0));

    let another = world.add_agent("another", MAIL).await;
    assert_ne!(
        world
            .ask(&another, "mail_draft", draft("Once"))
            .await
            .approval
            .id,
        approval.id
    );
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs libfaketime")]
async fn an_answer_stands_for_ten_minutes() {
    let world = World::with_clock().await;
    let agent = writer(&world).await;
    let requests = [
        (draft("Yes"), "confirmed"),
        (
            draft_with("No", "to", json!(["design@example.org"])),
            "denied",
        ),
    ];
    outcome(&world, &agent, requests[0].0.clone()).await;
    world
        .ask(&agent, "mail_draft", requests[1].0.clone())
        .await
        .deny(None)
        .await
        .unwrap();
    for seconds in [-24 * HOURS, 8 * 60] {
        world.shift_clock(seconds);
        for (arguments, status) in requests.clone() {
            assert_eq!(
                agent.call("mail_draft", arguments).await.unwrap()["status"],
                status
            );
        }
    }
    world.shift_clock(10 * 60);
    for (arguments, _) in requests {
        world.ask(&agent, "mail_draft", arguments).await;
    }
    assert_eq!((world.approvals().await.len(), posts(&world)), (2, 1));
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs libfaketime")]
async fn a_request_waits_through_restarts_for_72_hours_and_then_stays_expired() {
    let world = World::with_clock().await;
    let agent = writer(&world).await;
    let kept = world
        .ask(&agent, "mail_draft", draft("Answered in time"))
        .await
        .approval;
    let left = world
        .ask(&agent, "mail_draft", draft("Left"))
        .await
        .approval;
    world.shift_clock(71 * HOURS);
    world.restart().await;
    assert_eq!(world.approvals().await, [kept.clone(), left.clone()]);
    assert_eq!(
        world.approve(&kept).await.unwrap().status,
        Status::Confirmed
    );

    for seconds in [72 * HOURS, 0] {
        world.shift_clock(seconds);
        assert_eq!(code(world.approve(&left).await), Code::StaleApproval);
        assert_eq!(world.approvals().await, []);
        assert_eq!(status_for_agent(&agent, &left.id).await, "expired");
    }
    assert_eq!(posts(&world), 1);
}

pub async fn a_revision_withdraws_the_request_that_waits_and_leaves_one_draft(route: ApiRoute) {
    let (world, agent) = started_by(route).await;
    let long = world.ask(&agent, "mail_draft", draft("Long")).await;
    let revision = draft_with("Short", "replaces", &*long.approval.id);
    let short = world.ask(&agent, "mail_draft", revision.clone()).await;
    assert_eq!(
        world.approvals().await,
        std::slice::from_ref(&short.approval)
    );
    assert_eq!(code(long.approve().await), Code::StaleApproval);
    assert_eq!(long.result().await.unwrap()["status"], "withdrawn");

    assert_eq!(short.approve().await.unwrap().replaces_link, None);
    assert_eq!(
        agent.call("mail_draft", revision).await.unwrap()["operation"],
        short.approval.id
    );
    assert_eq!(
        saved(&world)
            .into_iter()
            .map(|draft| draft.subject)
            .collect::<Vec<_>>(),
        ["Short"]
    );
}

#[tokio::test]
async fn revisions_that_all_name_the_first_request_leave_one() {
    let (world, agent) = started().await;
    let first = world
        .ask(&agent, "mail_draft", draft("Long"))
        .await
        .approval
        .id;
    for subject in ["Short", "Shorter", "Shortest"] {
        let revision = world
            .ask(
                &agent,
                "mail_draft",
                draft_with(subject, "replaces", &*first),
            )
            .await;
        assert_eq!(world.approvals().await, [revision.approval]);
    }
}

#[tokio::test]
async fn a_reply_counts_as_a_read_of_its_message() {
    let (world, agent) = started().await;
    let message = world.sandbox.google(|google| {
        google
            .mailbox(vestibule_sandbox::google::OWNER)
            .find("Lunch")
            .id
    });
    let asked = world
        .ask(
            &agent,
            "mail_draft",
            serde_json::json!({"reply_to_message": message, "body": "Yes."}),
        )
        .await;
    assert!(asked.approval.recent_reads[0].summary.contains("Lunch"));
    asked.deny(None).await.unwrap();
    assert!(asked.result().await.unwrap()["untrusted"].is_string());
}

#[tokio::test]
async fn a_refused_revision_withdraws_nothing() {
    let (world, agent) = started().await;
    let waiting = world
        .ask(&agent, "mail_draft", draft("Long"))
        .await
        .approval;
    assert_eq!(
        code(
            agent
                .call(
                    "mail_draft",
                    draft_with("Two\nlines", "replaces", &*waiting.id)
                )
                .await
        ),
        Code::BadRequest
    );
    assert_eq!(world.approvals().await, [waiting]);
}

#[tokio::test]
async fn revisions_of_a_saved_draft_link_to_it_and_delete_nothing() {
    let (world, agent) = started().await;
    let old = outcome(&world, &agent, draft("Long")).await;
    let short = world
        .ask(
            &agent,
            "mail_draft",
            draft_with("Short", "replaces", old.operation),
        )
        .await;
    let shorter = world
        .ask(
            &agent,
            "mail_draft",
            draft_with("Shorter", "replaces", &*short.approval.id),
        )
        .await;
    assert_eq!(shorter.approval.replaces_link.as_deref(), Some(DRAFTS_LINK));
    shorter.approve().await.unwrap();
    assert_eq!(
        shorter.result().await.unwrap()["replaces_link"],
        DRAFTS_LINK
    );
    assert_eq!(saved(&world).len(), 2);
}

#[tokio::test]
async fn a_revision_of_a_draft_that_is_being_written_warns_and_links_to_it() {
    let (world, agent) = started().await;
    let long = world.ask(&agent, "mail_draft", draft("Long")).await;
    let post = world.sandbox.on("POST", "/drafts").hold_before();
    let revise = async {
        post.arrived().await;
        let short = world
            .ask(
                &agent,
                "mail_draft",
                draft_with("Short", "replaces", &*long.approval.id),
            )
            .await;
        post.release().await;
        short.approval
    };
    let (receipt, short) = tokio::join!(long.approve(), revise);
    assert!(is_warned(&short, "could make two"));
    assert_eq!(short.replaces_link, receipt.unwrap().link);
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs libfaketime")]
async fn a_clock_that_goes_back_hides_no_read_from_the_approval() {
    let world = World::with_clock().await;
    let agent = writer(&world).await;
    agent
        .call("mail_search", json!({"query": "Lunch"}))
        .await
        .unwrap();
    world.shift_clock(-120);
    let reads = world
        .ask(&agent, "mail_draft", draft("Paid"))
        .await
        .approval
        .recent_reads;
    assert!(
        reads.iter().any(|read| read.action == "mail_search"),
        "{reads:?}"
    );
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs libfaketime")]
async fn a_request_equal_to_an_earlier_write_warns_however_old_and_whoever_asks() {
    let world = World::with_clock().await;
    let agent = writer(&world).await;
    confirmed(&world, &agent, draft("Paid")).await;
    world.shift_clock(400 * 24 * 3600);
    let other = world.add_agent("other", MAIL).await;
    let respelled = draft_with("Paid", "to", "Billing <BILLING@example.org>");
    for (agent, arguments) in [(&agent, draft("Paid")), (&other, respelled)] {
        assert!(is_warned(
            &world.ask(agent, "mail_draft", arguments).await.approval,
            "was written already"
        ));
    }
    assert!(!is_warned(
        &world
            .ask(&agent, "mail_draft", draft("Unpaid"))
            .await
            .approval,
        "already"
    ));
}
