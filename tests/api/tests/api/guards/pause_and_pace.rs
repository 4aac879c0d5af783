use super::*;
use vestibule_harness::draft;
use vestibule_protocol::{Code, Status};

#[tokio::test]
async fn a_pause_stops_a_read_under_way_outlasts_a_restart_and_keeps_what_waits() {
    let (world, agent) = guarded(&[]).await;
    deliver(&world, note("Private"));
    let waiting = world
        .ask(&agent, "mail_draft", draft("Waits"))
        .await
        .approval;
    let held = world.sandbox.on("GET", "/labels").hold_after();
    let under_way = agent.start("mail_search", json!({}));
    held.arrived().await;
    world.cli(&["agents", "pause", "--all"]).await.success();
    held.release().await;
    assert_eq!(under_way.await.unwrap().unwrap_err().error, Code::Forbidden);

    world.restart().await;
    let refused = agent.call("mail_search", json!({})).await.unwrap_err();
    assert!(
        refused.error == Code::Forbidden && refused.message.contains("paused"),
        "{refused}"
    );
    assert_eq!(logged(&world, "private").await, []);
    assert!(!logged(&world, "refused paused").await.is_empty());
    assert_eq!(
        world.approve(&waiting).await.unwrap().status,
        Status::Confirmed
    );
    world.cli(&["agents", "resume", "reader"]).await.success();
    assert_eq!(subjects(&search(&agent, "Private").await), ["Private"]);
}

pub async fn past_its_pace_an_agent_waits_for_continue_and_a_message_counts_once(route: ApiRoute) {
    let (world, agent) = guarded_by(route, &["--reads-per-hour", "2"]).await;
    let ids = ["One", "Two", "Three", "Four", "Five"]
        .map(|subject| json!({"id": deliver(&world, note(subject))}));
    for at in [0, 1, 0, 1] {
        agent.call("mail_read", ids[at].clone()).await.unwrap();
    }
    world
        .cli(&["agents", "edit", "reader", "--max-age-days", "9"])
        .await
        .success();
    let asked = world.ask(&agent, "mail_read", ids[2].clone()).await;
    assert_eq!(
        (
            &*asked.approval.sheet().verb,
            logged(&world, "“Three”").await
        ),
        ("Continue", vec![])
    );
    asked.approve().await.unwrap();
    assert_eq!(asked.result().await.unwrap()["subject"], "Three");
    agent.call("mail_read", ids[3].clone()).await.unwrap();

    let asked = world.ask(&agent, "mail_search", json!({})).await;
    asked.deny(None).await.unwrap();
    assert_eq!(asked.result().await.unwrap_err().error, Code::Forbidden);
    assert_eq!(
        agent
            .call("mail_read", ids[4].clone())
            .await
            .unwrap_err()
            .error,
        Code::Forbidden
    );
    assert_eq!(
        (world.approvals().await, logged(&world, "“Five”").await),
        (vec![], vec![])
    );
}
