//! A forward is the agent's note above the original's headers and text.

use super::replies::{DESIGN, deliver, proofs};
use super::*;
use vestibule_sandbox::google::{Delivered, Mail};

fn forward(source: &Delivered) -> Value {
    json!({"forward_message": source.id, "to": [DESIGN], "body": "For you."})
}

pub async fn it_names_the_attachments_that_stay_behind(route: ApiRoute) {
    let (world, agent) = started_by(route).await;
    let source = deliver(
        &world,
        proofs().attach("cover.pdf", "application/pdf", "%PDF-1.4"),
    );
    let (approval, stored) = confirmed(&world, &agent, forward(&source)).await;
    assert_eq!(stored.subject, "Fwd: Proofs – 校正");
    let heading = "For you.\n\n---------- Forwarded message ---------\nFrom: 編集部 \
        <editor@example.org>\nDate: ";
    assert!(
        stored.text.starts_with(heading)
            && stored
                .text
                .ends_with("\n\nAre they ready?\n\nWe print on Friday."),
        "{}",
        stored.text
    );
    assert_eq!(
        field(&approval, "Attachments left behind").unwrap(),
        "cover.pdf"
    );
    let receipt = agent
        .call("operation_status", json!({"operation": approval.id}))
        .await
        .unwrap();
    assert_eq!(receipt["attachments_left_behind"], json!(["cover.pdf"]));
}

pub async fn it_needs_the_read_grant_and_obeys_the_agents_guards(route: ApiRoute) {
    let (world, _) = started_by(route).await;
    let bank = deliver(
        &world,
        Mail::new("bank@example.net", "Sign in").text("Your verification code is 730418."),
    );
    let blind = world.add_agent("blind", &[Grant::MailDraft]).await;
    assert_eq!(
        code(blind.call("mail_draft", forward(&bank)).await),
        Code::NotGranted
    );
    let ruled = world
        .add_agent_with("ruled", MAIL, &["--never-from", "example.net"])
        .await;
    assert_eq!(
        code(ruled.call("mail_draft", forward(&bank)).await),
        Code::NotFound
    );
    let careful = world
        .add_agent_with("careful", MAIL, &["--withhold-secrets"])
        .await;
    let (_, stored) = confirmed(&world, &careful, forward(&bank)).await;
    assert!(
        stored
            .text
            .ends_with("Your verification code is [withheld].")
            && !stored.html.unwrap().contains("730418")
    );
}
