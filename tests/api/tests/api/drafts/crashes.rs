//! The real body is killed at each step of a write, and started again.

use super::*;
use vestibule_protocol::Code;
use vestibule_sandbox::Gate;

/// Approves a draft, kills the body while `hold` keeps a request back, and starts it again.
async fn killed_at(hold: impl FnOnce(&World) -> Gate) -> (World, Agent, Approval, Gate) {
    let (world, agent) = started().await;
    let approval = world
        .ask(&agent, "mail_draft", draft("Interrupted"))
        .await
        .approval;
    let gate = hold(&world);
    let kill = async {
        gate.arrived().await;
        world.kill().await;
    };
    assert_eq!(
        code(tokio::join!(world.approve(&approval), kill).0),
        Code::NotRunning
    );
    world.restart().await;
    assert_eq!(code(world.approve(&approval).await), Code::StaleApproval);
    (world, agent, approval, gate)
}

/// The owner and a retrying agent both learn `status`, and nothing more is posted.
async fn assert_settles(
    world: &World,
    agent: &Agent,
    approval: &Approval,
    status: Status,
    drafts: usize,
) {
    assert_eq!(check_again(world, &approval.id).await.status, status);
    let retried = agent
        .call("mail_draft", draft("Interrupted"))
        .await
        .unwrap();
    assert_eq!(
        (&retried["operation"], &retried["status"]),
        (&json!(approval.id), &json!(status))
    );
    assert_eq!((posts(world), saved(world).len()), (1, drafts));
}

#[tokio::test]
async fn before_the_yes_and_after_the_receipt() {
    let (world, agent) = started().await;
    let approval = world
        .ask(&agent, "mail_draft", draft("Interrupted"))
        .await
        .approval;
    world.restart().await;
    world.approve(&approval).await.unwrap();
    world.restart().await;
    assert_settles(&world, &agent, &approval, Status::Confirmed, 1).await;
}

#[tokio::test]
async fn after_the_yes_and_before_the_post() {
    let (world, agent, approval, _) =
        killed_at(|world| world.sandbox.on("GET", "/drafts").hold_after()).await;
    assert_eq!(
        (
            check_again(&world, &approval.id).await.status,
            posts(&world)
        ),
        (Status::Failed, 0)
    );
    confirmed(&world, &agent, draft("Interrupted")).await;
    assert_eq!(saved(&world).len(), 1);
}

#[tokio::test]
async fn with_a_post_that_never_arrives() {
    let (world, agent, approval, post) =
        killed_at(|world| world.sandbox.on("POST", "/drafts").hold_before()).await;
    post.discard().await;
    assert_settles(&world, &agent, &approval, Status::Unknown, 0).await;
}

#[tokio::test]
async fn with_a_post_that_arrives_after_the_restart() {
    let (world, agent, approval, post) =
        killed_at(|world| world.sandbox.on("POST", "/drafts").hold_before()).await;
    assert_settles(&world, &agent, &approval, Status::Unknown, 0).await;
    post.release().await;
    assert_settles(&world, &agent, &approval, Status::Confirmed, 1).await;
}

#[tokio::test]
async fn after_gmail_stored_it_and_before_its_answer() {
    let (world, agent, approval, _) =
        killed_at(|world| world.sandbox.on("POST", "/drafts").hold_after()).await;
    world.wait_for_status(&approval.id, Status::Confirmed).await;
    assert_settles(&world, &agent, &approval, Status::Confirmed, 1).await;
}

#[tokio::test]
async fn during_the_search_for_a_lost_answer() {
    let hold = |world: &World| {
        world.sandbox.on("POST", "/drafts").act_then_drop();
        world.sandbox.on("GET", "/drafts/").hold_after()
    };
    let (world, agent, approval, _) = killed_at(hold).await;
    assert_settles(&world, &agent, &approval, Status::Confirmed, 1).await;
}

#[tokio::test]
async fn during_the_read_back_the_stored_id_is_enough() {
    let hold = |world: &World| {
        world.sandbox.google(|google| {
            (google.switches.drop_x_headers, google.switches.late_listing) = (true, u64::MAX)
        });
        world.sandbox.on("GET", "/drafts/").hold_after()
    };
    let (world, agent, approval, _) = killed_at(hold).await;
    assert_settles(&world, &agent, &approval, Status::Confirmed, 1).await;
}

#[tokio::test]
async fn a_draft_that_changed_or_went_meanwhile_is_not_confirmed() {
    for (is_deleted, status) in [(false, Status::Differs), (true, Status::Unknown)] {
        let (world, agent, approval, read_backs) =
            killed_at(|world| world.sandbox.on("GET", "/drafts/").always().hold_before()).await;
        on_newest(&world, |mailbox, id| match is_deleted {
            true => mailbox.delete_draft(id),
            false => mailbox.edit_draft(id, "In the owner's words."),
        });
        read_backs.release().await;
        assert_settles(&world, &agent, &approval, status, usize::from(!is_deleted)).await;
    }
}

/// The gates above stop the body only at the network. This also reaches the steps on its disk.
#[tokio::test]
async fn at_any_moment_the_receipt_is_true() {
    let (world, agent) = started().await;
    world.sandbox.lift_limits();
    for round in 0..24 {
        let subject = format!("Round {round}");
        let approval = world
            .ask(&agent, "mail_draft", draft(&subject))
            .await
            .approval;
        let kill = async {
            tokio::time::sleep(std::time::Duration::from_millis(round)).await;
            world.kill().await;
        };
        let _ = tokio::join!(world.approve(&approval), kill);
        world.restart().await;
        let status = check_again(&world, &approval.id).await.status;
        let drafts = saved(&world)
            .iter()
            .filter(|draft| draft.subject == subject)
            .count();
        let is_true = matches!(
            (status, drafts),
            (Status::Confirmed, 1)
                | (Status::Pending | Status::Failed, 0)
                | (Status::Unknown, 0 | 1)
        );
        assert!(is_true, "{status} with {drafts} drafts");
    }
}

#[tokio::test]
async fn a_call_that_loses_the_body_after_a_yes_names_its_operation() {
    let (world, agent) = started().await;
    let asked = world.ask(&agent, "mail_draft", draft("Paid")).await;
    let post = world.sandbox.on("POST", "/drafts").hold_after();
    let crash = async {
        post.arrived().await;
        world.kill().await;
    };
    assert_eq!(
        tokio::join!(asked.approve(), crash).0.unwrap_err().error,
        Code::NotRunning
    );
    let id = asked.approval.id.clone();
    let problem = asked.result().await.unwrap_err();
    assert!(
        problem.message.contains(&id) && problem.message.contains("Do not ask again"),
        "{problem}"
    );
    assert_eq!(problem.operation.as_ref(), Some(&id));

    world.restart().await;
    world.wait_for_status(&id, Status::Confirmed).await;
    assert_eq!(
        (
            &agent.call("mail_draft", draft("Paid")).await.unwrap()["operation"],
            posts(&world)
        ),
        (&json!(id), 1)
    );
}

#[tokio::test]
#[cfg_attr(windows, ignore = "needs a shell")]
async fn quitting_just_after_a_yes_lets_the_write_end_and_tells_the_agent() {
    let (world, agent) = started().await;
    let asked = world.ask(&agent, "mail_draft", draft("Paid")).await;
    world
        .sandbox
        .set_delay(std::time::Duration::from_millis(300));
    let quit = async {
        vestibule_harness::eventually("the write", || async { (posts(&world) == 1).then_some(()) })
            .await;
        world.stop().await.success();
    };
    let _ = tokio::join!(asked.approve(), quit);
    let id = asked.approval.id.clone();
    let named = asked.result().await.map_or_else(
        |problem| json!(problem.operation),
        |it| it["operation"].clone(),
    );
    assert_eq!((named, saved(&world).len()), (json!(id), 1));
}
