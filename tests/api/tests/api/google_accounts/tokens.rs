//! Refreshing, and its races with reconnecting and disconnecting.

use super::*;
use futures::future::join_all;
use vestibule_sandbox::Fault;

fn next_refresh(world: &World) -> Fault<'_> {
    world.sandbox.google(|google| google.expire_access_tokens());
    world
        .sandbox
        .on("POST", "/token")
        .containing("grant_type=refresh_token")
}

/// Makes the body refresh, and checks that it holds the grant of the newest consent that Google
/// gave.
async fn assert_holds_newest_grant(world: &World, agent: &Agent) {
    world.sandbox.google(|google| google.expire_access_tokens());
    read(agent).await.unwrap();
    let used = token_requests(world, "refresh_token")
        .pop()
        .unwrap()
        .field("refresh_token");
    assert_eq!(
        used,
        world
            .sandbox
            .google(|google| google.grants.last().unwrap().refresh_token.clone())
    );
}

#[tokio::test]
async fn many_calls_share_one_quiet_refresh_which_outlasts_a_kill() {
    let world = World::start().await;
    let agent = writer(&world).await;
    let before = world.account(Provider::Google).await;
    let refresh = next_refresh(&world).hold_after();
    let calls: Vec<_> = (0..8)
        .map(|_| agent.start("mail_search", empty_search()))
        .collect();
    let rejected = || {
        world
            .sandbox
            .requests()
            .iter()
            .filter(|request| request.status == Some(401))
            .count()
    };
    vestibule_harness::eventually("every call to be rejected", || async {
        (rejected() >= 8).then_some(())
    })
    .await;
    refresh.release().await;
    assert!(
        join_all(calls)
            .await
            .into_iter()
            .all(|call| call.unwrap().is_ok())
    );

    world.restart().await;
    read(&agent).await.unwrap();
    assert_eq!(token_requests(&world, "refresh_token").len(), 1);
    assert_eq!(world.account(Provider::Google).await, before);
    assert_holds_newest_grant(&world, &agent).await;
    world.assert_no_leaks();
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs libfaketime")]
async fn a_token_is_renewed_after_sleep_and_when_the_clock_was_set_back() {
    let world = World::with_clock().await;
    let agent = writer(&world).await;
    world.shift_clock(2 * 3600);
    read(&agent).await.unwrap();
    assert_eq!(token_requests(&world, "refresh_token").len(), 1);

    world.shift_clock(-30 * 24 * 3600);
    assert_holds_newest_grant(&world, &agent).await;
}

#[tokio::test]
async fn an_outage_keeps_the_consent() {
    let world = World::start().await;
    let agent = writer(&world).await;
    let outages: [(fn(Fault), Code); 7] = [
        (|refresh| refresh.fail(503), Code::ProviderUnavailable),
        (
            |refresh| refresh.drop_connection(),
            Code::ProviderUnavailable,
        ),
        (|refresh| refresh.fail(429), Code::RateLimited),
        (
            |refresh| refresh.answer(400, json!({"error": "temporarily_unavailable"})),
            Code::ProviderUnavailable,
        ),
        (
            |refresh| refresh.answer(403, "<html>Sign in to this network</html>"),
            Code::BadProviderReply,
        ),
        (
            |refresh| refresh.answer(200, "{secrets}"),
            Code::BadProviderReply,
        ),
        (
            |refresh| refresh.edit(|answer| answer["access_token"] = "".into()),
            Code::BadProviderReply,
        ),
    ];
    for (outage, expected) in outages {
        outage(next_refresh(&world).always());
        assert_eq!(code(read(&agent).await), expected);
        assert_eq!(status(&world).await, AccountStatus::Connected);
        world.sandbox.clear_faults();
    }
    next_refresh(&world).edit(|answer| answer["refresh_token"] = "".into());
    read(&agent).await.unwrap();
    assert_holds_newest_grant(&world, &agent).await;
    world.assert_no_leaks();
}

#[tokio::test]
async fn revoked_consent_leads_to_reconnect() {
    let world = World::start().await;
    let (agent, window) = (writer(&world).await, world.pair_device("window").await);
    world.sandbox.google(|google| google.revoke(OWNER));
    assert_eq!(code(read(&agent).await), Code::Reconnect);
    window
        .event(|event| {
            matches!(event, Event::NeedsReconnect { account, .. } if account == OWNER).then_some(())
        })
        .await;

    world.restart().await;
    assert_eq!(status(&world).await, AccountStatus::Reconnect);
    assert_eq!(code(read(&agent).await), Code::Reconnect);
    assert_eq!(
        token_requests(&world, "refresh_token").len(),
        1,
        "a dead grant is not tried again"
    );

    world
        .sign_in_google(reconnecting(OWNER), Consent::allow())
        .await
        .unwrap();
    assert_holds_newest_grant(&world, &agent).await;
}

#[tokio::test]
async fn a_late_refresh_good_or_bad_leaves_a_newer_grant_alone() {
    let world = World::start().await;
    let agent = writer(&world).await;
    for old_grant_is_dead in [false, true] {
        if old_grant_is_dead {
            world.sandbox.google(|google| google.revoke(OWNER));
        }
        let refresh = next_refresh(&world).hold_after();
        let call = agent.start("mail_search", empty_search());
        refresh.arrived().await;
        world
            .sign_in_google(reconnecting(OWNER), Consent::allow())
            .await
            .unwrap();
        refresh.release().await;
        call.await
            .unwrap()
            .expect("the call to go on with the new grant");
        assert_holds_newest_grant(&world, &agent).await;
    }
}

#[tokio::test]
async fn a_slower_reconnect_leaves_a_newer_grant_alone() {
    let world = World::start().await;
    let agent = writer(&world).await;
    let slower = consented(&world, reconnecting(OWNER)).await;
    let exchange = world.sandbox.on("POST", "/token").hold_after();
    let faster = async {
        exchange.arrived().await;
        world
            .sign_in_google(reconnecting(OWNER), Consent::allow())
            .await
            .unwrap();
        exchange.release().await;
    };
    assert_eq!(
        code(tokio::join!(world.call(slower), faster).0),
        Code::Superseded
    );
    assert_holds_newest_grant(&world, &agent).await;
}

#[tokio::test]
async fn nothing_that_began_earlier_revives_a_removed_account() {
    let world = World::start().await;
    let agent = writer(&world).await;
    let sign_ins = [
        consented(&world, reconnecting(OWNER)).await,
        consented(&world, adding(MAIL)).await,
    ];
    let refresh = next_refresh(&world).hold_after();
    let call = agent.start("mail_search", empty_search());
    refresh.arrived().await;
    disconnect(&world, false).await.unwrap();
    refresh.release().await;

    assert_eq!(code(call.await.unwrap()), Code::NotConnected);
    for sign_in in sign_ins {
        assert_eq!(code(world.call(sign_in).await), Code::Superseded);
    }
    world.restart().await;
    assert_eq!(status(&world).await, AccountStatus::NotConnected);
}
