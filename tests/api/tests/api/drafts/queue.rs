//! Many requests at once: their order, denying several, asking again, and not waiting.

use super::replies::{deliver, proofs, reply};
use super::*;

#[tokio::test]
async fn a_revision_keeps_its_place_and_shows_what_changed() {
    let (world, agent) = started().await;
    let first = waiting(
        &world,
        &agent,
        draft_with("First", "body", "See you on Monday at noon."),
    )
    .await;
    let second = waiting(&world, &agent, draft("Second")).await;
    let mut revision = draft_with("Revised", "body", "See you on Friday at noon.");
    revision["replaces"] = first.id.clone().into();
    let revised = waiting(&world, &agent, revision).await;
    assert_eq!(world.approvals().await, [revised.clone(), second]);
    let Comparison { fields, text, .. } = revised.background.comparison.unwrap();
    assert_eq!(
        (
            fields[0].before.as_deref(),
            &*fields[0].after(),
            fields.len()
        ),
        (Some("First"), "Revised", 1)
    );
    assert_eq!(
        text[1..3],
        [
            Passage::Removed("Monday".into()),
            Passage::Added("Friday".into())
        ]
    );
    assert!(
        world
            .cli(&["approvals"])
            .await
            .success()
            .contains("[-Monday-]{+Friday+}")
    );
}

#[tokio::test]
async fn several_or_all_of_one_agents_are_denied_with_one_note() {
    let (world, agent) = started().await;
    let mut ids = Vec::new();
    for subject in ["One", "Two", "Three", "Four"] {
        ids.push(waiting(&world, &agent, draft(subject)).await.id);
    }
    let others = waiting(&world, &world.add_agent("other", MAIL).await, draft("Five")).await;
    world
        .cli(&["approvals", "deny", &ids[0], &ids[1], "--note", "Too long"])
        .await
        .success();
    world
        .cli(&[
            "approvals",
            "deny",
            "--agent",
            "writer",
            "--note",
            "Not today",
        ])
        .await
        .success();
    for (id, note) in ids
        .iter()
        .zip(["Too long", "Too long", "Not today", "Not today"])
    {
        let receipt = agent
            .call("operation_status", json!({"operation": id}))
            .await
            .unwrap();
        assert_eq!(
            (&receipt["status"], &receipt["note"]),
            (&json!("denied"), &json!(note))
        );
    }
    assert_eq!(world.approvals().await, [others]);
    assert_eq!(
        code(
            world
                .call(DenyMany {
                    ids,
                    ..DenyMany::default()
                })
                .await
        ),
        Code::StaleApproval
    );
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs libfaketime")]
async fn only_a_write_that_was_certainly_not_made_can_be_asked_again() {
    let world = World::with_clock().await;
    let agent = writer(&world).await;
    let again = async |id: &str| world.call(AskAgain { id: id.to_owned() }).await;
    let expired = waiting(&world, &agent, reply(&deliver(&world, proofs()))).await;
    assert_eq!(code(again(&expired.id).await), Code::BadRequest);
    world.shift_clock(expired.expires.as_second() - expired.created.as_second() + 60);
    assert!(world.approvals().await.is_empty());
    let denied = waiting(&world, &agent, draft("Denied")).await;
    world.deny(&denied, None).await.unwrap();
    world.sandbox.on("POST", "/drafts").fail(403);
    let failed = waiting(&world, &agent, draft("Failed")).await;
    assert_eq!(world.approve(&failed).await.unwrap().status, Status::Failed);

    for old in [expired, denied, failed] {
        assert_eq!(
            world
                .call(ShowOperation { id: old.id.clone() })
                .await
                .unwrap()
                .text,
            old.sheet().text
        );
        let (posts_before, new) = (posts(&world), again(&old.id).await.unwrap());
        assert_eq!(again(&old.id).await.unwrap(), new, "a second click");
        let [approval] = &world.approvals().await[..] else {
            panic!("one request")
        };
        assert!(
            approval.id != old.id
                && approval.write == old.write
                && approval.source.is_some() == old.source.is_some()
        );
        assert_eq!(posts(&world), posts_before);
        assert_eq!(
            world.approve(approval).await.unwrap().status,
            Status::Confirmed
        );
        assert_eq!(code(again(&approval.id).await), Code::BadRequest);
    }
    world.sandbox.on("POST", "/drafts").fail(503);
    let unknown = outcome(&world, &agent, draft("Unknown")).await;
    assert_eq!(unknown.status, Status::Unknown);
    assert!(
        again(&unknown.operation)
            .await
            .unwrap_err()
            .message
            .contains("may have been written")
    );
}

#[tokio::test]
async fn a_search_row_tells_each_agent_what_it_has_read_and_answered() {
    let (world, agent) = started().await;
    let other = world.add_agent("other", MAIL).await;
    let source = deliver(&world, proofs());
    let history = async |agent: &Agent| {
        let found = agent
            .call("mail_search", json!({"query": "subject:Proofs in:inbox"}))
            .await
            .unwrap();
        let row = found["messages"]
            .as_array()
            .unwrap()
            .iter()
            .find(|row| row["id"] == source.id)
            .unwrap();
        json!([row["agent_read"], row["answered_by"]])
    };
    assert_eq!(history(&agent).await, json!([null, null]));
    let asked = waiting(&world, &agent, reply(&source)).await;
    let answered = |status: &str| json!([{"operation": asked.id, "status": status}]);
    assert_eq!(history(&agent).await, json!([null, answered("pending")]));
    agent
        .call("mail_read", json!({"id": source.id}))
        .await
        .unwrap();
    world.approve(&asked).await.unwrap();
    world.restart().await;
    assert_eq!(history(&agent).await, json!([true, answered("confirmed")]));
    assert_eq!(history(&other).await, json!([null, null]));
    let with_waiting = agent.call("mail_draft", reply(&source)).await.unwrap();
    assert_eq!(
        with_waiting["operation"], asked.id,
        "`wait` is no part of a request"
    );
}

#[tokio::test]
async fn what_is_asked_again_can_be_revised_and_obeys_guards_that_came_since() {
    let (world, agent) = started().await;
    let again = async |first: &Approval| {
        world.deny(first, None).await.unwrap();
        world
            .call(AskAgain {
                id: first.id.clone(),
            })
            .await
    };
    let first = waiting(&world, &agent, draft("First")).await;
    again(&first).await.unwrap();
    let revised = waiting(&world, &agent, draft_with("Revised", "replaces", first.id)).await;
    assert_eq!(world.approvals().await, [revised]);

    let source = deliver(&world, proofs().text("Your verification code is 730418."));
    let forward = json!({"forward_message": source.id, "to": ["team@example.org"], "body": "See."});
    let forward = waiting(&world, &agent, forward).await;
    world
        .cli(&["agents", "edit", "writer", "--withhold-secrets"])
        .await
        .success();
    assert_eq!(code(again(&forward).await), Code::NotGranted);
}
