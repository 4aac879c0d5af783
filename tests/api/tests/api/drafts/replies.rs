//! A reply takes its thread, subject and people from the message that it answers.

use super::*;
use vestibule_sandbox::google::{ALIAS, Delivered, Mail, UNVERIFIED_ALIAS};

pub(super) const EDITOR: &str = "editor@example.org";
pub(super) const DESIGN: &str = "design@example.org";

pub(super) fn proofs() -> Mail {
    Mail::new("編集部 <editor@example.org>", "Proofs – 校正")
        .text("Are they ready?\n\nWe print on Friday.")
}

pub(super) fn deliver(world: &World, mail: Mail) -> Delivered {
    world
        .sandbox
        .google(|google| google.mailbox(OWNER).deliver(mail))
}

pub(super) fn reply(source: &Delivered) -> Value {
    json!({"reply_to_message": source.id, "body": "They are ready."})
}

pub(super) fn reply_with(source: &Delivered, field: &str, value: Value) -> Value {
    let mut arguments = reply(source);
    arguments[field] = value;
    arguments
}

#[tokio::test]
async fn thread_subject_and_headers_come_from_the_source() {
    let (world, agent) = started().await;
    let first = deliver(&world, proofs());
    let second = deliver(
        &world,
        Mail::new(EDITOR, "RE: Proofs – 校正")
            .text("Any news?")
            .answering(&first),
    );
    let chain = format!("{} {}", first.message_id, second.message_id);
    for (source, subject, references) in [
        (&first, "Re: Proofs – 校正", &first.message_id),
        (&second, "RE: Proofs – 校正", &chain),
    ] {
        let (approval, stored) = confirmed(
            &world,
            &agent,
            reply_with(source, "subject", json!("The agent's own")),
        )
        .await;
        assert_eq!(
            (&stored.thread, &*stored.subject, &stored.to[..]),
            (&first.thread, subject, &[EDITOR.into()][..])
        );
        assert_eq!(stored.header("In-Reply-To").unwrap(), source.message_id);
        assert!(
            stored
                .header("References")
                .unwrap()
                .split_whitespace()
                .eq(references.split(' '))
        );
        let link = world.operation(&approval.id).await.unwrap().link.unwrap();
        assert!(
            link.ends_with(&format!("#all/{}", first.thread))
                && approval.source.unwrap().link == link
        );
    }
}

#[tokio::test]
async fn it_goes_to_reply_to_or_from_and_comes_from_the_verified_alias_that_received_it() {
    let (world, agent) = started().await;
    for (mail, from, to, is_diverted) in [
        (proofs(), OWNER, EDITOR, false),
        (
            proofs().reply_to("Editor@example.org"),
            OWNER,
            "Editor@example.org",
            false,
        ),
        (
            proofs().reply_to("collector@example.net"),
            OWNER,
            "collector@example.net",
            true,
        ),
        (proofs().to(ALIAS), ALIAS, EDITOR, false),
        (
            proofs().to(DESIGN).cc("Studio@example.com"),
            ALIAS,
            EDITOR,
            false,
        ),
        (proofs().to(UNVERIFIED_ALIAS), OWNER, EDITOR, false),
        (proofs().to("list@example.org"), OWNER, EDITOR, false),
        (
            Mail::new(ALIAS, "Our own")
                .text("Hello")
                .to(DESIGN)
                .labels(["SENT"]),
            ALIAS,
            DESIGN,
            false,
        ),
        (
            Mail::new(OWNER, "Only claims to be ours")
                .text("Hello")
                .to("collector@example.net"),
            OWNER,
            OWNER,
            false,
        ),
    ] {
        let (approval, stored) = confirmed(&world, &agent, reply(&deliver(&world, mail))).await;
        assert_eq!(
            (&*stored.from, &stored.to[..], &stored.cc[..]),
            (from, &[to.to_owned()][..], &[][..])
        );
        assert_eq!(
            is_warned(&approval, "Reply-To"),
            is_diverted,
            "{:?}",
            approval.warnings
        );
    }
}

#[tokio::test]
async fn it_is_addressed_only_to_people_who_are_on_the_message() {
    let (world, agent) = started().await;
    let source = deliver(&world, proofs().cc("Design Team <design@example.org>"));
    for (field, address) in [("to", "collector@example.net"), ("to", DESIGN)] {
        assert_eq!(
            code(
                agent
                    .call("mail_draft", reply_with(&source, field, json!([address])))
                    .await
            ),
            Code::BadRequest
        );
    }
    let cc = json!(["Another Name <DESIGN@example.org>", EDITOR]);
    let (approval, _) = confirmed(&world, &agent, reply_with(&source, "cc", cc)).await;
    let people = [
        ("To", format!("編集部 <{EDITOR}>")),
        ("Cc", format!("Design Team <{DESIGN}>")),
    ];
    assert_eq!(approval.sheet().rows()[1..3], people);
}

#[tokio::test]
async fn a_draft_a_deleted_message_and_one_without_a_sender_cannot_be_answered() {
    let (world, agent) = started().await;
    let (unsent, deleted) = (
        deliver(&world, proofs().labels(["DRAFT"])),
        deliver(&world, proofs()),
    );
    agent
        .call("mail_read", json!({"id": deleted.id}))
        .await
        .unwrap();
    let anonymous = world.sandbox.google(|google| {
        google.mailbox(OWNER).delete(&deleted.id);
        google
            .mailbox(OWNER)
            .deliver_raw("Subject: From nobody\r\n\r\nHello")
    });
    for (source, expected) in [
        (unsent, Code::BadRequest),
        (deleted, Code::NotFound),
        (anonymous, Code::BadRequest),
    ] {
        assert_eq!(
            code(agent.call("mail_draft", reply(&source)).await),
            expected
        );
    }
}

#[tokio::test]
async fn a_sources_encoded_line_breaks_add_no_header() {
    let (world, agent) = started().await;
    let smuggled = "=?utf-8?Q?Hello=0D=0ABcc:_collector@example.net?=";
    let raw = format!(
        "From: {smuggled} <{EDITOR}>\r\nSubject: {smuggled}\r\nMessage-ID: <1@example.org>\r\n\r\n\
         Hi"
    );
    let source = world
        .sandbox
        .google(|google| google.mailbox(OWNER).deliver_raw(raw));
    outcome(&world, &agent, reply(&source)).await;
    let [stored] = &saved(&world)[..] else {
        panic!("one draft")
    };
    assert_eq!(
        (&stored.to[..], stored.header("Bcc")),
        (&[EDITOR.to_owned()][..], None)
    );
}

#[tokio::test]
async fn a_reply_that_gmail_files_in_another_thread_is_not_confirmed() {
    let (world, agent) = started().await;
    let source = deliver(&world, proofs());
    let asked = world.ask(&agent, "mail_draft", reply(&source)).await;
    world
        .sandbox
        .on("GET", "/drafts/")
        .edit(|draft| draft["message"]["threadId"] = "19b0000000000001".into());
    let receipt = asked.approve().await.unwrap();
    assert_eq!(
        (receipt.status, receipt.differences),
        (Status::Differs, vec!["thread".to_owned()])
    );
}

#[tokio::test]
async fn the_signature_and_the_quote_are_settings_and_part_of_the_approved_text() {
    let (world, agent) = started().await;
    let set = async |signature, quote| {
        let options = AccountOptions {
            signature,
            quote,
            ..AccountOptions::default()
        };
        world
            .call(SetAccountOptions {
                account: OWNER.to_owned(),
                options,
            })
            .await
            .unwrap();
    };
    let text_of = async |arguments| confirmed(&world, &agent, arguments).await.1.text;
    assert_eq!(
        text_of(reply(&deliver(&world, proofs()))).await,
        "They are ready."
    );

    set(true, false).await;
    let signed = text_of(draft_with("Signed", "body", "Hello.")).await;
    assert_eq!(signed, "Hello.\n\n-- \nAccount Owner\nExample Studio");

    set(true, true).await;
    let both = text_of(reply(&deliver(&world, proofs().to(ALIAS)))).await;
    assert!(
        both.starts_with("They are ready.\n\n-- \nExample Studio & Press\n\nOn "),
        "{both}"
    );
    assert!(
        both.ends_with(
            "編集部 <editor@example.org> wrote:\n> Are they ready?\n>\n> We print on Friday."
        ),
        "{both}"
    );

    let asked = world
        .ask(
            &agent,
            "mail_draft",
            draft_with("Set while it waits", "body", "Hello."),
        )
        .await;
    set(false, false).await;
    asked.approve().await.unwrap();
    assert_eq!(saved(&world).pop().unwrap().text, signed);
}

#[tokio::test]
async fn the_sources_labels_decide_who_gets_the_reply_and_what_the_owner_is_told() {
    const CASEY: &str = "casey@example.com";
    let (world, agent) = started().await;
    let own = |subject| Mail::new(OWNER, subject).text("Hello.");
    for (mail, recipient, warning) in [
        (
            own("Contact form")
                .reply_to(CASEY)
                .labels(["SENT", "INBOX"]),
            CASEY,
            Some("Reply-To differs"),
        ),
        (
            own("Archived form")
                .to(ALIAS)
                .reply_to(CASEY)
                .labels(["SENT"]),
            CASEY,
            Some("Reply-To differs"),
        ),
        (
            own("Follow-up").to(EDITOR).reply_to(CASEY).labels(["SENT"]),
            EDITOR,
            None,
        ),
        (own("Note to self").labels(["SENT", "INBOX"]), OWNER, None),
        (
            own("Forged").to(EDITOR).labels(["SENT", "INBOX"]),
            EDITOR,
            Some("may not have written it"),
        ),
        (proofs().to(DESIGN).labels(["SENT", "INBOX"]), EDITOR, None),
        (
            proofs().to(CASEY).labels(["SENT"]),
            CASEY,
            Some("may not have written it"),
        ),
        (proofs().labels(["SPAM"]), EDITOR, Some("in Spam")),
    ] {
        let (approval, stored) = confirmed(&world, &agent, reply(&deliver(&world, mail))).await;
        assert_eq!(stored.to, [recipient], "{}", stored.subject);
        let severe: Vec<_> = approval
            .warnings
            .iter()
            .filter(|warning| warning.severe)
            .collect();
        assert!(
            warning.map_or(severe.is_empty(), |words| is_warned(&approval, words)),
            "{}: {severe:?}",
            stored.subject
        );
    }
    let chat = deliver(&world, proofs().labels(["CHAT"]));
    assert_eq!(
        code(agent.call("mail_draft", reply(&chat)).await),
        Code::BadRequest
    );
}
