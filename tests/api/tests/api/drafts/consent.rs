//! An approval is bound to the consent under which it was shown.

use super::*;
use crate::google_accounts::reconnecting;
use vestibule_sandbox::Consent;

#[tokio::test]
async fn a_refresh_keeps_an_approval_and_a_reconsent_asks_afresh() {
    let (world, agent) = started().await;
    let asked = world.ask(&agent, "mail_draft", draft("Waiting")).await;
    world.sandbox.google(|google| google.expire_access_tokens());
    agent
        .call("mail_search", json!({"query": "Lunch"}))
        .await
        .unwrap();
    assert_eq!(world.approvals().await[0].digest, asked.approval.digest);

    world
        .sign_in_google(reconnecting(OWNER), Consent::allow())
        .await
        .unwrap();
    assert_eq!(
        (code(asked.approve().await), posts(&world)),
        (Code::StaleApproval, 0)
    );
    let [afresh] = &world.approvals().await[..] else {
        panic!("the request still waits")
    };
    assert_eq!(afresh.write, asked.approval.write);
    world.approve(afresh).await.unwrap();
    assert_eq!(asked.result().await.unwrap()["status"], "confirmed");
}

#[tokio::test]
async fn a_reconsent_between_the_yes_and_the_post_stops_the_write() {
    let (world, agent) = started().await;
    let asked = world.ask(&agent, "mail_draft", draft("Overtaken")).await;
    let listing = world.sandbox.on("GET", "/drafts").hold_after();
    let reconsent = async {
        listing.arrived().await;
        world
            .sign_in_google(reconnecting(OWNER), Consent::allow())
            .await
            .unwrap();
        listing.release().await;
    };
    let receipt = tokio::join!(asked.approve(), reconsent).0.unwrap();
    assert_eq!(
        (
            receipt.status,
            receipt.problem.unwrap().error,
            posts(&world)
        ),
        (Status::Failed, Code::Superseded, 0)
    );
}

#[tokio::test]
async fn a_yes_under_a_narrowed_or_revoked_consent_leaves_the_draft_waiting() {
    let (world, agent) = started().await;
    let asked = world.ask(&agent, "mail_draft", draft("Waiting")).await;
    let refused = async |expected: Code| {
        let problem = world
            .approve(&world.approvals().await[0])
            .await
            .unwrap_err();
        assert!(
            problem.error == expected && problem.message.contains("still waits"),
            "{problem:?}"
        );
        assert!(is_warned(
            &world.approvals().await[0],
            "a yes leaves it waiting"
        ));
    };
    world
        .sign_in_google(
            reconnecting(OWNER),
            Consent::allow().without("gmail.compose"),
        )
        .await
        .unwrap();
    refused(Code::ScopeMissing).await;
    world.connect_google(OWNER, MAIL).await;
    // The first yes finds this out, and the second knows it.
    world.sandbox.google(|google| google.revoke(OWNER));
    refused(Code::Reconnect).await;
    refused(Code::Reconnect).await;
    assert_eq!(posts(&world), 0);

    world
        .sign_in_google(reconnecting(OWNER), Consent::allow())
        .await
        .unwrap();
    assert_eq!(
        world
            .approve(&world.approvals().await[0])
            .await
            .unwrap()
            .status,
        Status::Confirmed
    );
    assert_eq!(
        (
            &asked.result().await.unwrap()["status"],
            saved(&world).len()
        ),
        (&json!("confirmed"), 1)
    );
}

#[tokio::test]
async fn a_yes_needs_the_digest_of_that_very_request() {
    let (world, agent) = started().await;
    let shown = world
        .ask(&agent, "mail_draft", draft("Shown"))
        .await
        .approval;
    let other = world
        .ask(&agent, "mail_draft", draft("Other"))
        .await
        .approval;
    for digest in [shown.digest, String::new()] {
        assert_eq!(
            code(
                world
                    .approve(&Approval {
                        digest,
                        ..other.clone()
                    })
                    .await
            ),
            Code::StaleApproval
        );
    }
    world.deny(&other, None).await.unwrap();
    assert_eq!(
        (code(world.approve(&other).await), posts(&world)),
        (Code::StaleApproval, 0)
    );
}
