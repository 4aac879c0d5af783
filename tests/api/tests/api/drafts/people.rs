//! Who a draft reaches, and what the owner is told of them.

use super::replies::{DESIGN, EDITOR, deliver, proofs, reply, reply_with};
use super::*;
use vestibule_sandbox::google::{ALIAS, Mail, UNVERIFIED_ALIAS};

#[tokio::test]
async fn an_ordinary_reply_has_no_warning_however_much_the_agent_has_read() {
    let (world, agent) = started().await;
    world.sandbox.lift_limits();
    let help_desk = Mail::new("Help <noreply@example.net>", "Ticket 7")
        .reply_to("ticket-7@desk.example.net")
        .text("Solved?");
    let unread = waiting(&world, &agent, reply(&deliver(&world, proofs()))).await;
    assert_eq!(unread.last_read(), None);
    for _ in 0..25 {
        agent
            .call("mail_search", json!({"query": "Lunch"}))
            .await
            .unwrap();
    }
    for mail in [proofs(), help_desk] {
        let approval = waiting(&world, &agent, reply(&deliver(&world, mail))).await;
        assert_eq!(
            (&approval.warnings[..], &approval.new_recipients[..]),
            (&[][..], &[][..])
        );
        let (label, read) = approval.last_read().unwrap();
        assert!(
            label.contains("25 reads") && read.contains("Lunch"),
            "{label}: {read}"
        );
    }
    let stranger = waiting(
        &world,
        &agent,
        draft_with("Hello", "to", json!(["new@example.net"])),
    )
    .await;
    assert!(stranger.warnings.is_empty());
    assert_eq!(
        stranger.sheet().fields[1].values[0].marks,
        [Mark::quiet("First time"), Mark::quiet("Outside")]
    );
}

#[tokio::test]
async fn reply_all_takes_everyone_but_the_owner_and_a_plain_reply_names_who_is_left_out() {
    let (world, agent) = started().await;
    let mail = proofs()
        .reply_to("Desk <desk@example.org>")
        .to("Owner+proofs@example.com")
        .to("Design Team <design@example.org>");
    let source = deliver(
        &world,
        mail.cc(ALIAS)
            .cc("Print, Ltd <print@example.net>")
            .cc("DESIGN@example.org"),
    );
    let others = "Design Team <design@example.org>, \"Print, Ltd\" <print@example.net>";
    let (approval, stored) = confirmed(
        &world,
        &agent,
        reply_with(&source, "reply_all", json!(true)),
    )
    .await;
    assert_eq!(
        (&stored.to[..], &stored.cc[..]),
        (
            &["desk@example.org".to_owned()][..],
            &[DESIGN.to_owned(), "print@example.net".to_owned()][..]
        )
    );
    assert_eq!(
        (
            field(&approval, "Cc").as_deref(),
            field(&approval, "Left out")
        ),
        (Some(others), Some("編集部 <editor@example.org>".to_owned()))
    );
    assert_eq!(
        field(&waiting(&world, &agent, reply(&source)).await, "Left out").unwrap(),
        format!("{others}, 編集部 <editor@example.org>")
    );
    assert_eq!(
        code(
            agent
                .call("mail_draft", draft_with("New", "reply_all", true))
                .await
        ),
        Code::BadRequest
    );
}

#[tokio::test]
async fn a_cc_that_is_not_on_the_message_is_marked_as_the_agents() {
    let (world, agent) = started().await;
    let source = deliver(&world, proofs().cc(DESIGN));
    let (approval, stored) = confirmed(
        &world,
        &agent,
        reply_with(&source, "cc", json!([DESIGN, "new@example.net"])),
    )
    .await;
    assert_eq!((&*stored.to[0], stored.cc.len()), (EDITOR, 2));
    let added = |value: &SheetValue| value.marks.contains(&Mark::loud("Added by the agent"));
    assert_eq!(
        approval.sheet().fields[2]
            .values
            .iter()
            .map(added)
            .collect::<Vec<_>>(),
        [false, true]
    );
}

#[tokio::test]
async fn a_draft_comes_only_from_an_alias_that_gmail_has_verified() {
    let (world, agent) = started().await;
    assert_eq!(
        confirmed(&world, &agent, draft_with("Hello", "from", ALIAS))
            .await
            .1
            .from,
        ALIAS
    );
    for from in [UNVERIFIED_ALIAS, EDITOR] {
        let problem = agent
            .call("mail_draft", draft_with("Hello", "from", from))
            .await
            .unwrap_err();
        assert!(
            problem.error == Code::BadRequest && problem.message.contains(ALIAS),
            "{problem}"
        );
    }
}
