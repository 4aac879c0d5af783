//! Each trouble has its own code and advice, and none is mistaken for another.

use super::*;
use vestibule_sandbox::google::{Api, Google};

const WEEK: i64 = 7 * 24 * 3600;

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs libfaketime")]
async fn each_trouble_is_named_and_passes_once_it_is_put_right() {
    use AccountStatus::{Blocked, Connected};
    type Switch = fn(&mut Google, bool);
    let block: Switch = |google, on| google.user(OWNER).admin_blocked = on;
    let delete: Switch = |google, on| google.client(DESKTOP_CLIENT).deleted = on;
    let disable: Switch =
        |google, on| google.switches.disabled_apis = Vec::from_iter(on.then_some(Api::Gmail));
    let spend: Switch = |google, on| google.switches.quota = if on { 0 } else { 6000 };
    let no_mailbox: Switch = |google, on| google.user(OWNER).has_mailbox = !on;

    let world = World::with_clock().await;
    let agent = writer(&world).await;
    for (switch, needs_refresh, expected, advice, shown_as) in [
        (
            disable,
            false,
            Code::ApiDisabled,
            "gmail.googleapis.com/overview?project=100000000001",
            Connected,
        ),
        (spend, false, Code::QuotaSpent, "Retry in", Connected),
        (
            no_mailbox,
            false,
            Code::NoMailbox,
            "another account",
            Connected,
        ),
        (block, false, Code::AdminBlocked, "administrator", Connected),
        (block, true, Code::AdminBlocked, "administrator", Blocked),
        (
            delete,
            true,
            Code::ClientDeleted,
            "console.cloud.google.com/auth/clients",
            Blocked,
        ),
    ] {
        world.sandbox.google(|google| {
            (
                switch(google, true),
                needs_refresh.then(|| google.expire_access_tokens()),
            )
        });
        let problem = read(&agent).await.unwrap_err();
        assert!(
            problem.error == expected && problem.to_string().contains(advice),
            "{expected}: {problem:?}"
        );
        let account = world.account(Provider::Google).await;
        // Spent quota passes by itself, so it is no mark on the account.
        assert_eq!(
            (account.status, account.problem),
            (shown_as, (expected != Code::QuotaSpent).then_some(problem))
        );

        world.sandbox.google(|google| switch(google, false));
        // Past the wait for the quota.
        world.shift_clock(if expected == Code::QuotaSpent { 61 } else { 0 });
        read(&agent).await.unwrap();
        assert_eq!(
            world.account(Provider::Google).await.problem,
            None,
            "{expected}"
        );
    }
    world.assert_no_leaks();
}

#[tokio::test]
async fn the_token_endpoints_verdicts_are_told_apart() {
    let world = World::start().await;
    let agent = writer(&world).await;
    world.sandbox.google(|google| google.expire_access_tokens());
    for (status_code, error, expected) in [
        (400, "invalid_request", Code::ClientRejected),
        (400, "unauthorized_client", Code::ClientRejected),
        (403, "org_internal", Code::OrganisationOnly),
    ] {
        world
            .sandbox
            .on("POST", "/token")
            .always()
            .answer(status_code, json!({"error": error}));
        assert_eq!(
            (code(read(&agent).await), status(&world).await),
            (expected, AccountStatus::Blocked)
        );
        world.sandbox.clear_faults();
    }
    world
        .sandbox
        .google(|google| google.user(OWNER).needs_reauth = true);
    assert_eq!(
        (code(read(&agent).await), status(&world).await),
        (Code::Reconnect, AccountStatus::Reconnect)
    );
}

#[tokio::test]
async fn a_disabled_api_is_named_right_after_consent() {
    let world = World::start().await;
    world
        .sandbox
        .google(|google| google.switches.disabled_apis = vec![Api::Drive]);
    let problem = world
        .connect_google(OWNER, &[Grant::MailRead, Grant::DriveRead])
        .await
        .problem
        .unwrap();
    assert!(
        problem.error == Code::ApiDisabled && problem.message.contains("Google Drive"),
        "{problem:?}"
    );
}

async fn in_testing() -> (World, Agent) {
    let world = World::with_clock().await;
    world
        .sandbox
        .google(|google| google.client(DESKTOP_CLIENT).testing = true);
    world
        .sandbox
        .google(|google| google.client(DESKTOP_CLIENT).test_users = vec![OWNER.into()]);
    let agent = writer(&world).await;
    (world, agent)
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs libfaketime")]
async fn testings_seven_days_are_announced_named_and_cured_by_publishing() {
    let (world, agent) = in_testing().await;
    let account = world.account(Provider::Google).await;
    assert!(
        (WEEK - 90..=WEEK).contains(
            &account
                .ends
                .unwrap()
                .duration_since(account.since.unwrap())
                .as_secs()
        )
    );

    // A clock that only leapt ends nothing.
    world.shift_clock(WEEK);
    assert_eq!(
        world.account(Provider::Google).await.problem.unwrap().error,
        Code::TestingExpired
    );
    world.shift_clock(0);
    assert_eq!(status(&world).await, AccountStatus::Connected);

    // Google's clock is two minutes ahead of ours.
    world.shift_clock(WEEK - 120);
    world.sandbox.google(|google| google.lapse_testing_grants());
    let problem = read(&agent).await.unwrap_err();
    assert!(
        problem.error == Code::TestingExpired && problem.to_string().contains("auth/audience"),
        "{problem:?}"
    );
    assert_eq!(status(&world).await, AccountStatus::Reconnect);

    world.shift_clock(0);
    world
        .sandbox
        .google(|google| google.client(DESKTOP_CLIENT).testing = false);
    assert_eq!(
        world
            .sign_in_google(reconnecting(OWNER), Consent::allow())
            .await
            .unwrap()
            .ends,
        None
    );
    world.shift_clock(2 * WEEK);
    read(&agent).await.unwrap();
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs libfaketime")]
async fn the_owner_hears_of_the_seventh_day_before_any_agent_calls() {
    let (world, _agent) = in_testing().await;
    let device = world.pair_device("laptop").await;
    world.shift_clock(WEEK);
    let lapsed = |event| {
        if let Event::NeedsReconnect { account, .. } = event {
            Some(account)
        } else {
            None
        }
    };
    assert_eq!(device.event(lapsed).await, OWNER);
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs libfaketime")]
async fn a_grant_that_is_revoked_within_the_seven_days_is_not_blamed_on_testing() {
    let (world, agent) = in_testing().await;
    world.shift_clock(WEEK / 2);
    world.sandbox.google(|google| google.revoke(OWNER));
    assert_eq!(code(read(&agent).await), Code::Reconnect);
}
