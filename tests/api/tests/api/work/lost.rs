//! Writes whose answer does not arrive.

use super::*;
use vestibule_protocol::Code;
use vestibule_protocol::{CheckOperation, Status};

const TEXT: &str = "Written once";

fn additions(tracker: Tracker) -> [(&'static str, Value); 2] {
    [
        (
            "work_create",
            json!({"project": tracker.project, "title": TEXT}),
        ),
        ("work_comment", json!({"id": tracker.issue, "body": TEXT})),
    ]
}

#[tokio::test]
async fn a_new_issue_or_comment_is_only_a_candidate_and_is_never_sent_again() {
    let (world, agent) = connected(&BOTH).await;
    for tracker in BOTH {
        // Equal ones from before must not be taken for it.
        tracker.add_issue(&world, TEXT);
        tracker.add_comment(&world, TEXT);
        for (tool, arguments) in additions(tracker) {
            tracker.on_write(&world, TEXT).act_then_fail();
            let lost = world.approved(&agent, tool, arguments.clone()).await;
            assert!(
                lost["status"] == "unknown" && lost["link"].is_string(),
                "{lost}"
            );
            assert_eq!(lost["candidates"].as_array().unwrap().len(), 1);
            assert_eq!(
                agent.call(tool, arguments).await.unwrap()["operation"],
                lost["operation"]
            );
        }
    }
    assert_eq!(writes(&world).len(), 4);
    world.assert_no_leaks();
}

#[tokio::test]
async fn an_update_is_confirmed_only_if_the_issue_has_all_approved_values() {
    let (world, agent) = connected(&BOTH).await;
    for tracker in BOTH {
        tracker.on_write(&world, "First").act_then_drop();
        let made = world
            .approved(
                &agent,
                "work_update",
                json!({"id": tracker.issue, "title": "First"}),
            )
            .await;
        assert_eq!(made["status"], "confirmed");

        tracker.on_write(&world, "Second").drop_connection();
        let both = json!({"id": tracker.issue, "title": "Second", "body": "Second"});
        let id = world.approved(&agent, "work_update", both).await["operation"]
            .as_str()
            .unwrap()
            .to_owned();
        let status = async || {
            world
                .call(CheckOperation { id: id.clone() })
                .await
                .unwrap()
                .status
        };
        tracker.edit(&world, |title, _| *title = "Second".into());
        assert_eq!(status().await, Status::Unknown);
        tracker.edit(&world, |_, body| *body = "Second".into());
        assert_eq!(status().await, Status::Confirmed);
    }
    assert_eq!(writes(&world).len(), 4);
}

#[tokio::test]
async fn a_kill_during_a_write_never_doubles_it() {
    for tracker in BOTH {
        let (world, agent) = connected(&[tracker]).await;
        let update = ("work_update", json!({"id": tracker.issue, "body": TEXT}));
        for (tool, arguments) in additions(tracker).into_iter().chain([update]) {
            let gate = tracker.on_write(&world, TEXT).hold_after();
            let asked = world.ask(&agent, tool, arguments.clone()).await;
            let killing = async {
                gate.arrived().await;
                world.kill().await;
            };
            assert_eq!(
                tokio::join!(asked.approve(), killing).0.unwrap_err().error,
                Code::NotRunning
            );
            gate.discard().await;
            world.restart().await;

            let found = world
                .call(CheckOperation {
                    id: asked.approval.id.clone(),
                })
                .await
                .unwrap();
            let expected = if tool == "work_update" {
                (Status::Confirmed, 0)
            } else {
                (Status::Unknown, 1)
            };
            assert_eq!((found.status, found.candidates.len()), expected, "{tool}");
            assert_eq!(
                agent.call(tool, arguments).await.unwrap()["operation"],
                found.operation
            );
        }
        assert_eq!(writes(&world).len(), 3);
        world.assert_no_leaks();
    }
}

#[tokio::test]
async fn a_write_that_meets_a_rejected_token_fails_and_is_not_sent_again() {
    let (world, agent) = connected(&BOTH).await;
    for tracker in BOTH {
        tracker.on_write(&world, TEXT).fail(401);
        let result = world
            .approved(
                &agent,
                "work_comment",
                json!({"id": tracker.issue, "body": TEXT}),
            )
            .await;
        assert_eq!(result["status"], "failed");
    }
    assert_eq!(writes(&world).len(), 2);
    world.assert_no_leaks();
}
