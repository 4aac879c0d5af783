use vestibule_sandbox::Chaos;

use super::{gmail::Gmail, *};

fn drafts(gmail: &Gmail) -> usize {
    gmail.sandbox.google(|google| google.drafts().len())
}

#[tokio::test]
async fn a_lost_reply_still_leaves_the_draft() {
    let gmail = Gmail::start().await;
    gmail.sandbox.on("POST", "/drafts").act_then_drop();
    gmail.sandbox.on("POST", "/drafts").act_then_fail();
    gmail.sandbox.on("POST", "/drafts").fail(503);
    assert!(
        gmail
            .draft("Subject: One", None)
            .send()
            .await
            .unwrap_err()
            .is_request()
    );
    for _ in 0..3 {
        send(gmail.draft("Subject: More", None)).await;
    }
    let statuses: Vec<_> = gmail
        .sandbox
        .requests_to("POST", "/drafts")
        .iter()
        .map(|request| request.status)
        .collect();
    assert_eq!(
        (statuses, drafts(&gmail)),
        (vec![None, Some(500), Some(503), Some(200)], 3)
    );
}

#[tokio::test]
async fn a_held_request_counts_as_concurrent_and_completes_without_its_client() {
    let gmail = Gmail::start().await;
    gmail
        .sandbox
        .google(|google| google.switches.concurrency = 1);
    let gate = gmail.sandbox.on("POST", "/drafts").hold_before();
    let client = tokio::spawn(gmail.draft("Subject: Held", None).send());
    gate.arrived().await;
    client.abort();
    assert_eq!(gmail.get("profile").await["error"]["code"], 429);
    assert_eq!(drafts(&gmail), 0);
    gate.release().await;
    assert_eq!(drafts(&gmail), 1);
}

#[tokio::test]
async fn the_same_seed_gives_the_same_chaos() {
    let mut runs = Vec::new();
    for _ in 0..2 {
        let (gmail, mut chaos) = (Gmail::start().await, Chaos::seeded(7));
        (chaos.drop_reply, chaos.rate_limit, chaos.expire_tokens) = (0.3, 0.3, 0.0);
        gmail.sandbox.set_chaos(Some(chaos));
        for _ in 0..20 {
            let _ = gmail.draft("Subject: Again", None).send().await;
        }
        runs.push(
            gmail
                .sandbox
                .requests()
                .iter()
                .map(|request| request.status)
                .collect::<Vec<_>>(),
        );
    }
    assert_eq!(runs[0], runs[1]);
    assert!(
        [None, Some(200), Some(429)]
            .iter()
            .all(|status| runs[0].contains(status))
    );
}
