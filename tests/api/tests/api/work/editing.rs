//! The owner's edits of a tracker's write, and the fields that only some trackers have.

use super::*;
use vestibule_protocol::{Passage, Status};

#[tokio::test]
async fn the_owner_edits_an_issue_an_update_and_a_comment() {
    let (world, agent) = connected(&BOTH).await;
    for tracker @ Tracker { project, issue, .. } in BOTH {
        tracker.edit(&world, |_, body| *body = "The form loses its text.".into());
        for (tool, arguments, changes) in [
            (
                "work_create",
                json!({"project": project, "title": "Tpyo"}),
                json!({"title": "Typo", "body": "The owner's text."}),
            ),
            (
                "work_update",
                json!({"id": issue, "body": "The form loses its place."}),
                json!({"body": "The owner's text."}),
            ),
            (
                "work_comment",
                json!({"id": issue, "body": "Mneded."}),
                json!({"body": "The owner's text."}),
            ),
        ] {
            let asked = world.ask(&agent, tool, arguments).await;
            if tool == "work_update" {
                let changed = &asked.approval.background.comparison.as_ref().unwrap().text;
                assert_eq!(
                    changed[1..],
                    [
                        Passage::Removed("text.".into()),
                        Passage::Added("place.".into())
                    ]
                );
            }
            let emptied = world
                .edit(&asked.approval, json!({"title": "", "body": ""}))
                .await;
            assert_eq!(emptied.unwrap_err().error, Code::BadRequest);
            let edited = world.edit(&asked.approval, changes.clone()).await.unwrap();
            assert_eq!(
                world.approve(&edited).await.unwrap().status,
                Status::Confirmed
            );
            assert!(
                writes(&world)
                    .pop()
                    .unwrap()
                    .json()
                    .to_string()
                    .contains("The owner's text.")
            );
            assert_eq!(asked.result().await.unwrap()["edited"], changes);
        }
    }
}

#[tokio::test]
async fn priority_and_due_are_written_where_the_tracker_has_them() {
    let (world, agent) = connected(&BOTH).await;
    let issue = |project| {
        json!({
            "project": project,
            "title": "Renew",
            "priority": "high",
            "due": "2027-03-01",
        })
    };
    assert!(
        refused(
            &agent,
            "work_create",
            issue(GITHUB.project),
            Code::BadRequest
        )
        .await
        .contains("no priority or due date")
    );
    refused(
        &agent,
        "work_update",
        json!({"id": LINEAR.issue, "due": "next week"}),
        Code::BadRequest,
    )
    .await;

    let created = world
        .approved(&agent, "work_create", issue(LINEAR.project))
        .await;
    assert_eq!(created["status"], "confirmed");
    let sent = writes(&world).pop().unwrap().json()["params"]["arguments"].take();
    assert_eq!(
        (&sent["priority"], &sent["dueDate"]),
        (&json!(2), &json!("2027-03-01"))
    );
    let cleared = world
        .ask(
            &agent,
            "work_update",
            json!({"id": created["id"], "priority": "urgent", "due": ""}),
        )
        .await;
    assert!(
        cleared
            .approval
            .sheet()
            .rows()
            .contains(&("Priority", "high → urgent".to_owned())),
        "{:?}",
        cleared.approval.sheet()
    );
    assert_eq!(cleared.approve().await.unwrap().status, Status::Confirmed);
}
