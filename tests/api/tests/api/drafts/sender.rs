//! The name, signature and Reply-To that Gmail's settings give a draft.

use super::*;
use vestibule_sandbox::google::{Alias, Mail};

fn edit_main_address(world: &World, edit: impl FnOnce(&mut Alias)) {
    world
        .sandbox
        .google(|google| edit(&mut google.mailbox(OWNER).aliases[0]));
}

#[tokio::test]
async fn an_address_without_a_name_has_the_accounts() {
    let (world, agent) = started().await;
    let from = async |subject| {
        confirmed(&world, &agent, draft(subject))
            .await
            .1
            .header("From")
            .unwrap()
            .replace('"', "")
    };
    assert_eq!(from("First").await, "Account Owner <owner@example.com>");
    edit_main_address(&world, |main| main.display_name = "The Studio".into());
    assert_eq!(from("Second").await, "The Studio <owner@example.com>");
}

#[tokio::test]
async fn a_signature_keeps_its_logo_and_links_and_is_marked_as_gmail_marks_it() {
    let (world, agent) = started().await;
    let signature = r#"<div><b>Owner</b><br><a href="https://example.com/">Studio</a> <img src="https://example.com/l.png" alt="logo"></div>"#;
    world
        .cli(&["accounts", "options", OWNER, "--signature", "on"])
        .await
        .success();
    edit_main_address(&world, |main| main.signature = signature.into());
    let (_, stored) = confirmed(&world, &agent, draft("Signed")).await;
    let html = stored.html.unwrap();
    assert!(
        html.contains(&format!(
            r#"data-smartmail="gmail_signature">{signature}</div>"#
        )),
        "{html}"
    );
    assert!(
        stored.text.contains("paid.\n\n-- \nOwner\nStudio"),
        "{}",
        stored.text
    );
    assert!(!stored.text.contains("[image") && !html.contains("[image"));
}

#[tokio::test]
async fn replies_can_go_unsigned() {
    let (world, agent) = started().await;
    world
        .cli(&[
            "accounts",
            "options",
            OWNER,
            "--signature",
            "on",
            "--sign-replies",
            "off",
        ])
        .await
        .success();
    let source = world.sandbox.google(|google| {
        google
            .mailbox(OWNER)
            .deliver(Mail::new("a@example.org", "Hi").text("Hi"))
    });
    let (_, reply) = confirmed(
        &world,
        &agent,
        json!({"reply_to_message": source.id, "body": "Hello."}),
    )
    .await;
    let (_, new) = confirmed(&world, &agent, draft("New")).await;
    assert!(!reply.text.contains("Example Studio") && new.text.contains("Example Studio"));
}

#[tokio::test]
async fn the_addresses_reply_to_is_shown_and_written() {
    let (world, agent) = started().await;
    edit_main_address(&world, |main| main.reply_to = "desk@example.com".into());
    let (approval, stored) = confirmed(&world, &agent, draft("Answer elsewhere")).await;
    assert!(
        stored
            .header("Reply-To")
            .unwrap()
            .contains("desk@example.com")
    );
    assert!(
        approval
            .sheet()
            .rows()
            .iter()
            .any(|(_, value)| value == "desk@example.com")
    );
}
