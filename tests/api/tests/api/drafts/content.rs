//! What is written is what was approved, and nothing that an agent adds beside it.

use super::*;
use crate::google_accounts::adding;
use vestibule_sandbox::Consent;
use vestibule_sandbox::google::{DESKTOP_CLIENT, Switches};

#[tokio::test]
async fn names_subjects_and_bodies_survive_in_any_script_however_gmail_stores_them() {
    let (world, agent) = started().await;
    world.sandbox.lift_limits();
    let texts = [
        "営業部 ご担当者",
        "Équipe – Grüße",
        "قسم المبيعات",
        "מחלקת מכירות",
        "बिक्री विभाग",
        "Отдел 👩‍👩‍👧 🙂",
        "=?utf-8?B?YQ==?=",
    ];
    for (text, reencode_body) in texts.into_iter().zip([false, true].into_iter().cycle()) {
        world
            .sandbox
            .google(|google| google.switches.reencode_body = reencode_body);
        let (subject, body) = (
            [text; 12].join(" "),
            format!("{}\n\n.\nFrom here =20\n", [text; 200].join(" ")),
        );
        let (to, cc) = (
            format!("{text} <sales@example.org>"),
            format!("\"{text}, 2\" <copy@example.org>"),
        );
        let arguments = json!({"to": [to], "cc": [cc], "subject": subject, "body": body});
        let (approval, stored) = confirmed(&world, &agent, arguments).await;
        assert_eq!(
            approval.sheet().rows()[1..],
            [("To", to), ("Cc", cc), ("Subject", subject.clone())]
        );
        assert_eq!(
            (&stored.subject, stored.text.trim_end()),
            (&subject, body.trim_end())
        );
        assert_eq!(
            [&stored.to[..], &stored.cc[..]],
            [["sales@example.org"], ["copy@example.org"]]
        );
        assert!(
            ["To", "Cc"]
                .iter()
                .all(|name| stored.header(name).unwrap().contains(text)),
            "{:?}",
            stored.headers
        );
        assert!(
            stored.raw.is_ascii()
                && stored
                    .raw
                    .split(|byte| *byte == b'\n')
                    .all(|line| line.len() < 999)
        );
    }
}

#[tokio::test]
async fn the_html_twin_holds_the_approved_text_unwrapped_and_as_text() {
    let (world, agent) = started().await;
    let paragraph = ["A long paragraph that Gmail must not wrap."; 8].join(" ");
    let body = format!("{paragraph}\r\n\r\n<img src=x> & more");
    let (_, stored) = confirmed(&world, &agent, draft_with("Twin", "body", body)).await;
    let html = stored.html.unwrap();
    assert!(
        html.contains(&format!("{paragraph}<br><br>&lt;img src=x&gt; &amp; more")),
        "{html}"
    );
}

pub async fn bad_arguments_are_refused_before_the_owner_is_asked(route: ApiRoute) {
    let unknown_sender = match route {
        ApiRoute::Rest => Code::BadRequest,
        ApiRoute::Mcp => Code::ScopeMissing,
    };
    let (world, agent) = started_by(route).await;
    for (field, value, expected) in [
        (
            "to",
            json!(["a@example.org\r\nBcc: b@example.net"]),
            Code::BadRequest,
        ),
        ("to", json!(["Sales\n <a@example.org>"]), Code::BadRequest),
        (
            "to",
            json!(["a@example.org, b@example.net"]),
            Code::BadRequest,
        ),
        (
            "to",
            json!(["a@example.org <b@example.net>"]),
            Code::BadRequest,
        ),
        ("to", json!(["sales"]), Code::BadRequest),
        ("to", json!([]), Code::BadRequest),
        ("cc", json!(["a@example.org\n"]), Code::BadRequest),
        (
            "subject",
            json!("Paid\nBcc: b@example.net"),
            Code::BadRequest,
        ),
        ("subject", json!("Paid\u{2028}now"), Code::BadRequest),
        ("body", json!("Paid\0"), Code::BadRequest),
        ("bcc", json!(["b@example.net"]), Code::BadRequest),
        ("from", json!("b@example.net"), unknown_sender),
        (
            "headers",
            json!({"Reply-To": "b@example.net"}),
            Code::BadRequest,
        ),
        ("attachments", json!(["notes.txt"]), Code::BadRequest),
        ("to", json!(vec!["a@example.org"; 101]), Code::TooLarge),
        ("subject", json!("x".repeat(501)), Code::TooLarge),
        ("body", json!("x".repeat(128 * 1024 + 1)), Code::TooLarge),
        ("replaces", json!("nothing"), Code::NotFound),
        ("reply_to_message", json!("../drafts"), Code::NotFound),
    ] {
        let problem = agent
            .call("mail_draft", draft_with("Bad", field, value))
            .await
            .unwrap_err();
        assert_eq!(problem.error, expected, "{field}: {problem:?}");
    }
    assert_eq!((world.approvals().await.len(), posts(&world)), (0, 0));
}

#[tokio::test]
async fn a_draft_takes_one_post_and_one_read_back_whatever_gmail_does_to_its_headers() {
    let (world, agent) = started().await;
    for (subject, switches) in [
        ("Usual", Switches::default()),
        (
            "Our Message-ID kept",
            Switches {
                keep_message_id: true,
                ..Switches::default()
            },
        ),
        (
            "Marker dropped",
            Switches {
                drop_x_headers: true,
                ..Switches::default()
            },
        ),
        (
            "Never listed",
            Switches {
                late_listing: u64::MAX,
                empty_list_204: true,
                ..Switches::default()
            },
        ),
    ] {
        world.sandbox.google(|google| google.switches = switches);
        world.sandbox.clear_requests();
        let (approval, stored) = confirmed(&world, &agent, draft(subject)).await;
        assert_eq!(
            world.operation(&approval.id).await.unwrap().link.unwrap(),
            DRAFTS_LINK
        );
        let mut requests = world
            .sandbox
            .requests()
            .into_iter()
            .skip_while(|request| request.method == "GET");
        assert_eq!(
            requests.next().unwrap().url,
            "https://gmail.googleapis.com/gmail/v1/users/me/drafts"
        );
        let [read_back] = &requests.collect::<Vec<_>>()[..] else {
            panic!("{subject}: more than one read-back")
        };
        assert!(read_back.path.ends_with(&stored.id) && read_back.param("format") == Some("raw"));
    }
    assert!(world.sandbox.google(|google| google.sent.is_empty()));
}

pub async fn the_approval_names_recipients_that_the_owner_never_wrote_to(route: ApiRoute) {
    let (world, agent) = started_by(route).await;
    let sent = vestibule_sandbox::google::Mail::new(OWNER, "Earlier")
        .to("known@example.org")
        .labels(["SENT"]);
    world
        .sandbox
        .google(|google| google.mailbox(OWNER).deliver(sent));
    let to = json!(["known@example.org", "stranger@example.net", OWNER]);
    let asked = world
        .ask(&agent, "mail_draft", draft_with("Hello", "to", to))
        .await;
    assert_eq!(asked.approval.new_recipients, ["stranger@example.net"]);
}

#[tokio::test]
async fn the_draft_only_scope_saves_or_fails_plainly() {
    let world = World::start().await;
    world.import_client(DESKTOP_CLIENT).await;
    let narrow = StartGoogle {
        draft_only: true,
        ..adding(MAIL)
    };
    world
        .sign_in_google(narrow.clone(), Consent::allow())
        .await
        .unwrap();
    let agent = world.add_agent("writer", MAIL).await;
    confirmed(&world, &agent, draft("Narrow")).await;

    world
        .sandbox
        .google(|google| google.switches.draft_scope_insufficient = true);
    let refused = outcome(&world, &agent, draft("Refused")).await;
    assert_eq!(
        (refused.status, refused.problem.unwrap().error),
        (Status::Failed, Code::ScopeMissing)
    );

    world
        .sandbox
        .google(|google| google.switches.draft_scope_insufficient = false);
    world
        .sign_in_google(narrow, Consent::allow().without("gmail.readonly"))
        .await
        .unwrap();
    let unread = outcome(&world, &agent, draft("Cannot be read back")).await;
    assert_eq!(
        (unread.status, unread.problem.unwrap().error),
        (Status::Unknown, Code::ScopeMissing)
    );
    assert_eq!(saved(&world).len(), 2);
}
