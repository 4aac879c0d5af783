//! The owner changes a draft before approving it.

use super::replies::{deliver, proofs, reply};
use super::*;

pub async fn only_the_edited_version_can_be_approved_and_the_agent_learns_what_changed(
    route: ApiRoute,
) {
    let (world, agent) = started_by(route).await;
    let asked = waiting(&world, &agent, draft("Payed")).await;
    let changes = json!({
        "to": ["Accounts <accounts@example.net>"],
        "subject": "Paid",
        "body": "It is paid.\r\nThanks.",
    });
    let edited = world.edit(&asked, changes).await.unwrap();
    assert!(edited.id == asked.id && edited.digest != asked.digest);
    assert_eq!(edited.background.edited, ["To", "Subject", "Text"]);
    assert_eq!(edited.new_recipients, ["accounts@example.net"]);
    assert_eq!(code(world.approve(&asked).await), Code::StaleApproval);
    assert_eq!(
        code(world.edit(&asked, json!({"subject": "Late"})).await),
        Code::StaleApproval
    );

    world.restart().await;
    assert_eq!(
        waiting(&world, &agent, draft("Payed")).await,
        edited,
        "a silent retry"
    );
    let revision = draft_with("Another", "replaces", asked.id.clone());
    assert!(
        agent
            .call("mail_draft", revision)
            .await
            .unwrap_err()
            .message
            .contains("their version stands")
    );
    assert_eq!(
        world.approve(&edited).await.unwrap().status,
        Status::Confirmed
    );

    let receipt = agent.call("mail_draft", draft("Payed")).await.unwrap();
    assert_eq!(receipt["operation"], asked.id);
    let to = match route {
        ApiRoute::Rest => "Accounts <accounts@example.net>",
        ApiRoute::Mcp => "accounts@example.net",
    };
    assert_eq!(
        receipt["edited"],
        json!({"body": "It is paid.\nThanks.", "subject": "Paid", "to": [to]})
    );
    let [stored] = &saved(&world)[..] else {
        panic!("one draft")
    };
    assert_eq!(
        (&*stored.subject, &*stored.to[0], stored.text.trim_end()),
        ("Paid", "accounts@example.net", "It is paid.\nThanks.")
    );
    assert_eq!(
        code(world.edit(&edited, json!({"subject": "Late"})).await),
        Code::StaleApproval
    );
}

#[tokio::test]
async fn an_edit_is_checked_as_an_agents_arguments_are_and_a_bad_one_changes_nothing() {
    let (world, agent) = started().await;
    let asked = waiting(&world, &agent, draft("Paid")).await;
    for (changes, expected) in [
        (json!({"to": []}), Code::BadRequest),
        (json!({"to": ["not an address"]}), Code::BadRequest),
        (
            json!({"subject": "One\r\nBcc: collector@example.net"}),
            Code::BadRequest,
        ),
        (json!({"subject": ["One"]}), Code::BadRequest),
        (json!({"title": "A draft has none"}), Code::BadRequest),
        (json!({"body": "a\u{0}b"}), Code::BadRequest),
        (json!({"body": "a".repeat(129 * 1024)}), Code::TooLarge),
    ] {
        assert_eq!(code(world.edit(&asked, changes).await), expected);
    }
    assert_eq!(world.approvals().await, std::slice::from_ref(&asked));

    let key = format!("Here: ghp_{}", "a1B2c3D4e5F6".repeat(3));
    let with_key = world
        .edit(&asked, json!({"body": key, "subject": null}))
        .await
        .unwrap();
    assert!(is_warned(&with_key, "key"), "{:?}", with_key.warnings);
    let taken_back = world
        .edit(&with_key, json!({"body": draft("")["body"]}))
        .await
        .unwrap();
    assert_eq!(taken_back, asked);
}

#[tokio::test]
async fn an_edited_reply_keeps_its_thread_signature_and_quote() {
    let (world, agent) = started().await;
    sign_and_quote(&world).await;
    let source = deliver(&world, proofs());
    let asked = waiting(&world, &agent, reply(&source)).await;
    let file = world.write("reply.txt", "Not yet – 校正.\n");
    let flags = [
        "--body-file",
        file.to_str().unwrap(),
        "--cc",
        "design@example.org",
    ];
    let finished = world
        .cli(&[&["approvals", "edit", &asked.id], &flags[..]].concat())
        .await;
    assert!(finished.success().contains("You edited"));
    assert_eq!(
        world
            .approve(&world.approvals().await[0])
            .await
            .unwrap()
            .status,
        Status::Confirmed
    );
    let stored = saved(&world).remove(0);
    assert_eq!(
        (&stored.thread, &*stored.cc[0]),
        (&source.thread, "design@example.org")
    );
    assert!(
        stored
            .text
            .starts_with("Not yet – 校正.\n\n-- \nAccount Owner")
            && stored.text.ends_with("> We print on Friday."),
        "{}",
        stored.text
    );
    let html = stored.html.unwrap();
    assert!(
        html.contains("gmail_signature")
            && html.contains("<blockquote")
            && !html.contains("They are ready"),
        "{html}"
    );

    let asked = waiting(&world, &agent, reply(&deliver(&world, proofs()))).await;
    let moved = world
        .edit(&asked, json!({"subject": "Something else"}))
        .await
        .unwrap();
    assert!(moved.warnings[0].text.contains("new conversation"));
    assert_eq!(
        world.approve(&moved).await.unwrap().status,
        Status::Confirmed
    );
}

#[tokio::test]
async fn a_diverted_reply_names_the_author_and_warns_for_as_long_as_it_is_diverted() {
    use super::replies::{EDITOR, deliver, proofs, reply};
    let (world, agent) = started().await;
    let source = deliver(&world, proofs().reply_to("collector@example.net"));
    let asked = waiting(&world, &agent, reply(&source)).await;
    assert!(field(&asked, "Left out").unwrap().contains(EDITOR));
    let moved = json!({"to": [EDITOR], "cc": ["collector@example.net"]});
    let moved = world.edit(&asked, moved).await.unwrap();
    assert!(is_warned(&moved, "Reply-To") && !moved.new_recipients.contains(&EDITOR.to_owned()));
    assert!(!is_warned(
        &world.edit(&moved, json!({"cc": []})).await.unwrap(),
        "Reply-To"
    ));
}
