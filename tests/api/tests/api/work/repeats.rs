//! A client's silent retry is the same request, whatever the agent did in between.

use super::*;

#[tokio::test]
async fn a_retried_update_is_not_asked_again_after_a_comment_or_another_field() {
    let (world, agent) = connected(&BOTH).await;
    for tracker in BOTH {
        let update = json!({"id": tracker.issue, "status": "done"});
        let first = world.approved(&agent, "work_update", update.clone()).await;
        world
            .approved(
                &agent,
                "work_comment",
                json!({"id": tracker.issue, "body": "Done."}),
            )
            .await;
        world
            .approved(
                &agent,
                "work_update",
                json!({"id": tracker.issue, "title": "Renamed"}),
            )
            .await;
        let again = agent.call("work_update", update.clone()).await.unwrap();
        assert_eq!(
            [&again["operation"], &again["status"]],
            [&first["operation"], &json!("confirmed")]
        );

        // Once the value was set back, the same call is a new wish.
        world
            .approved(
                &agent,
                "work_update",
                json!({"id": tracker.issue, "status": "todo"}),
            )
            .await;
        assert_ne!(
            world.approved(&agent, "work_update", update).await["operation"],
            first["operation"]
        );
    }
    assert_eq!(writes(&world).len(), 10);
}

#[tokio::test]
async fn a_retry_of_an_update_that_still_waits_joins_it() {
    let (world, agent) = connected(&[GITHUB]).await;
    let update = json!({"id": GITHUB.issue, "status": "done"});
    let asked = world.ask(&agent, "work_update", update.clone()).await;
    world
        .approved(
            &agent,
            "work_comment",
            json!({"id": GITHUB.issue, "body": "Done."}),
        )
        .await;
    let retry = agent.start("work_update", update);
    asked.approve().await.unwrap();
    let again = retry.await.unwrap().unwrap();
    assert_eq!(
        [&again["operation"], &again["status"]],
        [&json!(asked.approval.id), &json!("confirmed")]
    );
    assert_eq!((world.approvals().await, writes(&world).len()), (vec![], 2));
}
