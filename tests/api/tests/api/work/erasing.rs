//! An update that would erase something says so, severely.

use super::*;

async fn severe_warnings(
    world: &World,
    agent: &Agent,
    tracker: Tracker,
    mut fields: Value,
) -> String {
    fields["id"] = tracker.issue.into();
    let asked = world.ask(agent, "work_update", fields).await;
    asked.deny(None).await.unwrap();
    asked
        .approval
        .warnings
        .into_iter()
        .filter(|it| it.severe && it.text.contains("ERASES"))
        .map(|it| it.text)
        .collect()
}

#[tokio::test]
async fn empty_values_erase_with_a_warning_and_null_keeps() {
    let (world, agent) = connected(&BOTH).await;
    for tracker in BOTH {
        let filled = json!({"status": "done", "body": "", "labels": [], "assignee": ""});
        let warned = severe_warnings(&world, &agent, tracker, filled).await;
        for lost in ["whole description", tracker.label, tracker.owner] {
            assert!(warned.contains(lost), "{lost} is missing from {warned}");
        }
        let neutral =
            json!({"title": "New", "status": null, "body": null, "labels": null, "assignee": null});
        assert_eq!(severe_warnings(&world, &agent, tracker, neutral).await, "");
    }
}

#[tokio::test]
async fn writing_back_what_was_read_warns_of_what_the_read_dropped() {
    let (world, agent) = connected(&BOTH).await;
    for tracker in BOTH {
        tracker.edit(&world, |_, body| {
            *body = "Steps\n<!-- bot:state 7 -->\nOpen the form.".into()
        });
        let shown = pages(&agent, "work_show", json!({"id": tracker.issue})).await[0]["body"]
            .as_str()
            .unwrap()
            .to_owned();
        let warned = severe_warnings(
            &world,
            &agent,
            tracker,
            json!({"body": shown + " Go back."}),
        )
        .await;
        assert!(warned.contains("HTML comments"), "{warned}");
    }
}

#[tokio::test]
async fn a_filler_word_or_a_first_page_in_place_of_the_description_warns() {
    let (world, agent) = connected(&BOTH).await;
    for tracker in BOTH {
        let warned = severe_warnings(&world, &agent, tracker, json!({"body": "null"})).await;
        assert!(warned.contains("whole description"), "{warned}");

        tracker.edit(&world, |_, body| {
            *body = (0..1500)
                .map(|step| format!("Then step {step}.\n\n"))
                .collect()
        });
        let first_page =
            pages(&agent, "work_show", json!({"id": tracker.issue})).await[0]["body"].clone();
        let warned = severe_warnings(&world, &agent, tracker, json!({"body": first_page})).await;
        assert!(warned.contains("part of the description"), "{warned}");
    }
}
