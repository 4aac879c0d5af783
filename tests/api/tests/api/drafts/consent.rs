//! An approval is bound to the consent under which it was shown.

use super::*;
use crate::google_accounts::reconnecting;
use vestibule_sandbox::Consent;

#[tokio::test]
async fn a_refresh_keeps_an_approval_and_a_reconsent_asks_afresh() {
    let (world, agent) = started().await;
    let asked = world.ask(&agent, "mail_draft", draft("Waiting")).await;
    world.sandbox.google(|google| google.expire_access_tokens());
    agent.call("mail_search", json!({"query": "Lunch"})).await.unwrap();
    assert_eq!(world.approvals().await[0].digest, asked.approval.digest);

    world.sign_in_google(reconnecting(OWNER), Consent::allow()).await.unwrap();
    assert_eq!((code(asked.approve().await), posts(&world)), (Code::StaleApproval, 0));
    let [afresh] = &world.approvals().await[..] else { panic!("the request still waits") };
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
        world.sign_in_google(reconnecting(OWNER), Consent::allow()).await.unwrap();
        listing.release().await;
    };
    let receipt = tokio::join!(asked.approve(), reconsent).0.unwrap();
    assert_eq!((receipt.status, receipt.problem.unwrap().error, posts(&world)), (Status::Failed, Code::Superseded, 0));
}

#[tokio::test]
async fn a_consent_that_was_narrowed_or_revoked_meanwhile_writes_nothing() {
    let (world, agent) = started().await;
    world.ask(&agent, "mail_draft", draft("Narrowed")).await;
    world.ask(&agent, "mail_draft", draft("Revoked")).await;
    world.sign_in_google(reconnecting(OWNER), Consent::allow().without("gmail.compose")).await.unwrap();
    for (approval, expected) in world.approvals().await.iter().zip([Code::ScopeMissing, Code::Reconnect]) {
        let receipt = world.approve(approval).await.unwrap();
        assert_eq!((receipt.status, receipt.problem.unwrap().error), (Status::Failed, expected));
        world.sandbox.google(|google| google.revoke(OWNER));
    }
    assert_eq!((saved(&world).len(), world.approvals().await.len()), (0, 0));
}

#[tokio::test]
async fn a_yes_needs_the_digest_of_that_very_request() {
    let (world, agent) = started().await;
    let shown = world.ask(&agent, "mail_draft", draft("Shown")).await.approval;
    let other = world.ask(&agent, "mail_draft", draft("Other")).await.approval;
    for digest in [shown.digest, String::new()] {
        assert_eq!(code(world.approve(&Approval { digest, ..other.clone() }).await), Code::StaleApproval);
    }
    world.deny(&other, None).await.unwrap();
    assert_eq!((code(world.approve(&other).await), posts(&world)), (Code::StaleApproval, 0));
}
