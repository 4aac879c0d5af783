//! A draft by Gmail's MCP server, which composes it and keeps no marker.

use super::*;
use crate::guards::guarded_by;
use vestibule_harness::draft;

const QUOTE: &str = "Google's quote of the original";
const REDIRECT: &str = "Google's redirect around links";

fn reply(to: &Delivered, body: &str) -> Value {
    json!({"reply_to_message": to.id, "body": body})
}

#[tokio::test]
async fn the_receipt_names_exactly_what_it_allowed_for() {
    let (world, agent) = by_mcp().await;
    let mail = deliver(
        &world,
        Mail::new(SENDER, "Proofs")
            .text("Ready?")
            .html("<p>Ready?</p>"),
    );
    let new = |body: &str| json!({"to": [SENDER], "subject": "Hello", "body": body});
    for (html_only, arguments, allowed_for) in [
        (false, new("Grüße & <b>thanks</b>\n\nBye"), json!(null)),
        (
            false,
            new("See example.org, or https://example.org/a?b=17."),
            json!([REDIRECT]),
        ),
        (false, reply(&mail, "Yes."), json!([QUOTE])),
        (
            true,
            reply(&mail, "At example.org."),
            json!([QUOTE, REDIRECT]),
        ),
    ] {
        switch(&world, |own| own.html_only_reply = html_only);
        let receipt = world.approved(&agent, "mail_draft", arguments).await;
        assert_eq!(
            (&receipt["status"], &receipt["allowed_for"]),
            (&json!("confirmed"), &allowed_for),
            "{receipt}"
        );
        assert_eq!(
            receipt["message"].as_str().unwrap().contains("exactly"),
            allowed_for.is_null()
        );
    }
    switch(&world, |own| own.garble_links = true);
    let receipt = world
        .approved(&agent, "mail_draft", new("https://example.org/b?c=17"))
        .await;
    assert_eq!(
        (&receipt["status"], &receipt["differences"]),
        (&json!("differs"), &json!(["body", "html"]))
    );
    world
        .sandbox
        .on("POST", "gmailmcp")
        .containing("get_draft")
        .edit(|answer| {
            answer["result"]["structuredContent"]["bccRecipients"] = json!(["other@example.net"]);
        });
    assert_eq!(
        world.approved(&agent, "mail_draft", new("Plain.")).await["differences"],
        json!(["bcc"])
    );
    assert_eq!(calls(&world, "create_draft").len(), 6);
    assert_kept_to_the_route(&world);
}

#[tokio::test]
async fn the_approval_says_what_google_adds_and_where_reply_to_cannot_be_read() {
    let (world, agent) = by_mcp().await;
    let mail = || {
        Mail::new(SENDER, "Bill")
            .text("Due.")
            .reply_to("desk@example.org")
    };
    for (mail, to, is_said) in [
        (mail(), "desk@example.org", false),
        (
            mail().attach("bill.txt", "text/plain", "42"),
            "billing@example.org",
            true,
        ),
    ] {
        let asked = world
            .ask(&agent, "mail_draft", reply(&deliver(&world, mail), "Paid."))
            .await;
        let sheet = asked.approval.sheet();
        assert!(sheet.rows().contains(&("To", to.to_owned())));
        assert!(
            sheet
                .rows()
                .iter()
                .any(|(label, text)| *label == "Google may add" && text.contains("quote"))
        );
        assert_eq!(
            sheet
                .warnings
                .iter()
                .any(|it| it.text.contains("Reply-To cannot be read")),
            is_said
        );
        assert_eq!(asked.approve().await.unwrap().status, Status::Confirmed);
    }
    let from_alias =
        json!({"to": [SENDER], "body": "Hello.", "from": vestibule_sandbox::google::ALIAS});
    refused(&agent, "mail_draft", from_alias, Code::ScopeMissing).await;
}

#[tokio::test]
async fn a_lost_reply_is_settled_only_by_exactly_one_new_matching_draft() {
    let (world, agent) = by_mcp().await;
    let by_hand = |subject: &str| {
        let raw = format!(
            "From: {OWNER}\r\nTo: billing@example.org\r\nSubject: {subject}\r\n\r\nThank you. The \
             invoice is paid."
        );
        world
            .sandbox
            .google(|google| google.mailbox(OWNER).add_draft(raw))
    };
    let older = by_hand("Found");
    switch(&world, |own| own.lose_draft_reply = true);
    let found = world.approved(&agent, "mail_draft", draft("Found")).await;
    assert!(
        found["status"] == "confirmed" && found["id"] != older,
        "{found}"
    );

    by_hand("Never stored");
    world
        .sandbox
        .on("POST", "gmailmcp")
        .containing("create_draft")
        .fail(502);
    assert_eq!(
        world
            .approved(&agent, "mail_draft", draft("Never stored"))
            .await["status"],
        "unknown"
    );

    let gate = world
        .sandbox
        .on("POST", "gmailmcp")
        .containing("create_draft")
        .hold_before();
    let asked = world.ask(&agent, "mail_draft", draft("Twice")).await;
    let meanwhile = async {
        gate.arrived().await;
        by_hand("Twice");
        gate.release().await;
    };
    let twice = tokio::join!(asked.approve(), meanwhile).0.unwrap();
    assert!(
        twice.status == Status::Unknown && !twice.candidates.is_empty(),
        "{twice:?}"
    );
    assert_eq!(calls(&world, "create_draft").len(), 3);
}

#[tokio::test]
async fn a_reply_in_which_google_would_quote_a_withheld_secret_is_refused() {
    let (world, agent) = guarded_by(ApiRoute::Mcp, &["--withhold-secrets"]).await;
    let mail = deliver(
        &world,
        Mail::new(SENDER, "Sign in").text("Your verification code is 730418."),
    );
    assert!(
        refused(
            &agent,
            "mail_draft",
            reply(&mail, "Thanks."),
            Code::BadRequest
        )
        .await
        .contains("quotes")
    );
}
