//! Whatever becomes of the one POST or its read-back, it is never repeated and never misreported.

use super::*;
use base64::prelude::{BASE64_URL_SAFE as BASE64, Engine};
use vestibule_sandbox::Fault;

#[tokio::test]
async fn a_draft_whose_answer_is_lost_is_found_by_its_marker() {
    let (world, agent) = started().await;
    let losses: [fn(Fault); 7] = [
        |post| post.act_then_fail(),
        |post| post.act_then_drop(),
        |post| post.act_then_answer(200, "<html>OK</html>"),
        |post| post.act_then_answer(200, "{}"),
        |post| post.act_then_answer(403, "<html>A proxy's page</html>"),
        |post| post.act_then_answer(408, json!({"error": {"code": 408}})),
        |post| post.act_then_answer(499, json!({"error": {"code": 499, "status": "CANCELLED"}})),
    ];
    for (earlier, lose) in losses.into_iter().enumerate() {
        // The marker stands in two headers, and either is enough.
        let by_message_id = earlier % 2 == 1;
        world.sandbox.google(|google| {
            (
                google.switches.keep_message_id,
                google.switches.drop_x_headers,
            ) = (by_message_id, by_message_id);
        });
        lose(world.sandbox.on("POST", "/drafts"));
        confirmed(&world, &agent, draft(&format!("Lost {earlier}"))).await;
        assert_eq!(
            (saved(&world).len(), posts(&world)),
            (earlier + 1, earlier + 1)
        );
    }
    world.assert_no_leaks();
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs libfaketime")]
async fn only_googles_own_refusal_counts_as_not_written() {
    let world = World::with_clock().await;
    let agent = writer(&world).await;
    let reason =
        |reason| json!({"error": {"message": "{secrets}", "errors": [{"reason": reason}]}});
    for (status, reason, expected) in [
        (400, reason("invalidArgument"), Code::BadRequest),
        (401, reason("authError"), Code::ProviderUnavailable),
        (403, reason("accessNotConfigured"), Code::ApiDisabled),
        (403, reason("domainPolicy"), Code::AdminBlocked),
        (429, reason("rateLimitExceeded"), Code::RateLimited),
        (403, reason("userRateLimitExceeded"), Code::QuotaSpent),
    ] {
        world.sandbox.clear_requests();
        world.sandbox.on("POST", "/drafts").answer(status, reason);
        let receipt = outcome(&world, &agent, draft("Refused, and so asked afresh")).await;
        assert_eq!(
            (
                receipt.status,
                receipt.problem.unwrap().error,
                posts(&world)
            ),
            (Status::Failed, expected, 1)
        );
    }

    world.shift_clock(61);
    world.sandbox.clear_requests();
    world.sandbox.on("POST", "/drafts").fail(500);
    world.sandbox.on("POST", "/drafts").drop_connection();
    for subject in ["Failed", "Dropped"] {
        let receipt = outcome(&world, &agent, draft(subject)).await;
        assert_eq!(
            (receipt.status, receipt.link.unwrap()),
            (Status::Unknown, DRAFTS_LINK.to_owned())
        );
    }
    assert_eq!((posts(&world), saved(&world).len()), (2, 0));
    world.assert_no_leaks();
}

#[tokio::test]
async fn no_redirect_is_followed() {
    let (world, agent) = started().await;
    let sending = world
        .sandbox
        .rewrite("https://gmail.googleapis.com/gmail/v1/users/me/messages/send");
    for status in [302, 307, 308] {
        world
            .sandbox
            .on("POST", "/drafts")
            .redirect(status, &sending);
        assert_eq!(
            outcome(&world, &agent, draft(&format!("Redirected {status}")))
                .await
                .status,
            Status::Unknown
        );
    }
    world.sandbox.on("GET", "/sendAs").redirect(302, &sending);
    assert_eq!(
        code(
            agent
                .call("mail_draft", draft("A read is redirected"))
                .await
        ),
        Code::CustodyRefused
    );
    assert_eq!(
        (
            posts(&world),
            world.sandbox.requests_to("*", "/messages/send").len()
        ),
        (3, 0)
    );
}

#[tokio::test]
async fn an_outage_before_the_post_is_a_plain_failure() {
    let (world, agent) = started().await;
    world.sandbox.on("GET", "/drafts").always().fail(503);
    assert_eq!(
        (
            outcome(&world, &agent, draft("Not begun")).await.status,
            posts(&world)
        ),
        (Status::Failed, 0)
    );
}

#[tokio::test]
async fn a_draft_that_reads_back_changed_says_where() {
    let (world, agent) = started().await;
    for (approved, stored, field) in [
        ("billing@example.org", "collector@example.net", "to"),
        ("owner@example.com", "studio@example.com", "from"),
        ("Subject: ", "Subject: Fwd: ", "subject"),
        ("Subject: ", "Cc: collector@example.net\r\nSubject: ", "cc"),
        (
            "Subject: ",
            "Bcc: collector@example.net\r\nSubject: ",
            "bcc",
        ),
        (
            "Subject: ",
            "In-Reply-To: <1@example.net>\r\nSubject: ",
            "reply headers",
        ),
        ("is paid", "is not paid", "body"),
        ("</div>", "More</div>", "html"),
    ] {
        world.sandbox.on("GET", "/drafts/").edit(move |draft| {
            let raw = String::from_utf8(
                BASE64
                    .decode(draft["message"]["raw"].as_str().unwrap())
                    .unwrap(),
            )
            .unwrap();
            draft["message"]["raw"] = BASE64.encode(raw.replacen(approved, stored, 1)).into();
        });
        let receipt = outcome(&world, &agent, draft(field)).await;
        assert_eq!(
            (receipt.status, receipt.differences),
            (Status::Differs, vec![field.to_owned()])
        );
    }
}

#[tokio::test]
async fn a_saved_draft_is_not_confirmed_until_it_has_been_read_back() {
    let (world, agent) = started().await;
    let failures: [fn(Fault); 4] = [
        |get| get.fail(500),
        |get| get.drop_connection(),
        |get| get.fail(404),
        |get| get.answer(200, "{}"),
    ];
    for (earlier, fail) in failures.into_iter().enumerate() {
        fail(world.sandbox.on("GET", "/drafts/").always());
        let receipt = outcome(&world, &agent, draft(&format!("Unread {earlier}"))).await;
        assert!(
            receipt.status == Status::Unknown && receipt.problem.is_some(),
            "{receipt:?}"
        );
        world.sandbox.clear_faults();
        let receipt = check_again(&world, &receipt.operation).await;
        assert_eq!(
            (receipt.status, receipt.problem, posts(&world)),
            (Status::Confirmed, None, earlier + 1)
        );
    }
}

#[tokio::test]
async fn gmails_passing_400_fails_no_approved_draft_wherever_it_strikes() {
    let (world, agent) = started().await;
    let refusal = json!({
        "error": {
            "message": "Precondition check failed.",
            "errors": [{"reason": "failedPrecondition"}]
        }
    });
    for (made, (method, place)) in (1..).zip([
        ("GET", "/drafts?"),
        ("POST", "/drafts"),
        ("GET", "/drafts/"),
    ]) {
        let asked = world
            .ask(&agent, "mail_draft", draft(&format!("{method} {place}")))
            .await;
        world.sandbox.on(method, place).answer(400, &refusal);
        assert_eq!(
            (asked.approve().await.unwrap().status, saved(&world).len()),
            (Status::Confirmed, made)
        );
    }
    // A refusal that lied does not make two.
    world
        .sandbox
        .on("POST", "/drafts")
        .act_then_answer(400, &refusal);
    assert_eq!(
        (
            outcome(&world, &agent, draft("Made")).await.status,
            saved(&world).len()
        ),
        (Status::Confirmed, 4)
    );
}
