use crate::work::{LINEAR, connected, listed, refused};
use futures::future::join_all;
use serde_json::json;
use vestibule_harness::World;
use vestibule_protocol::*;
use vestibule_sandbox::linear::{Linear, STUDIO};

const DISCONNECT: Disconnect = Disconnect {
    provider: Provider::Linear,
    account: None,
    forget: false,
};

#[tokio::test]
async fn racing_agents_share_one_refresh_and_the_rotated_token_survives_a_kill() {
    let (world, first) = connected(&[LINEAR]).await;
    let agents = [first, world.agent("coder").await];
    for round in 1..=2 {
        world.sandbox.linear(|linear| {
            (linear.switches.strict_rotation, ()) = (true, linear.expire_access_tokens())
        });
        let lists = agents
            .iter()
            .cycle()
            .take(8)
            .map(|agent| listed(agent, json!({})));
        assert!(join_all(lists).await.iter().all(|ids| ids.len() == 2));
        assert_eq!(world.sandbox.requests_to("POST", "/token").len(), 1 + round);
        world.restart().await;
    }
    world.assert_no_leaks();
}

#[tokio::test]
async fn a_dead_grant_or_a_lapsed_registration_asks_for_a_reconnect() {
    let (world, agent) = connected(&[LINEAR]).await;
    let endings: [fn(&mut Linear); 2] =
        [|linear| linear.revoke(STUDIO), Linear::lapse_registrations];
    for end in endings {
        world.sandbox.linear(end);
        world.sandbox.linear(Linear::expire_access_tokens);
        refused(&agent, "work_list", json!({}), Code::Reconnect).await;
        assert_eq!(
            world.account(Provider::Linear).await.status,
            AccountStatus::Reconnect
        );
        world.connect_linear(STUDIO).await;
        assert_eq!(listed(&agent, json!({})).await.len(), 2);
    }
    world.assert_no_leaks();
}

#[tokio::test]
async fn disconnect_revokes_where_that_is_advertised_and_otherwise_gives_the_page() {
    let world = World::start().await;
    world.connect_linear(STUDIO).await;
    world.sandbox.on("POST", "/token").fail(503);
    assert_eq!(
        world.call(DISCONNECT).await.unwrap_err().error,
        Code::RevokeFailed
    );
    assert_eq!(
        world.call(DISCONNECT).await,
        Ok(Disconnected {
            revoked: true,
            manage_url: None,
            unsettled: Vec::new()
        })
    );
    assert_eq!(world.sandbox.linear(|linear| linear.live_grants(STUDIO)), 0);

    world
        .sandbox
        .linear(|linear| linear.switches.hide_revocation = true);
    world.connect_linear(STUDIO).await;
    let manage_url = Some("https://linear.app/settings/account/security".to_owned());
    assert_eq!(
        world.call(DISCONNECT).await,
        Ok(Disconnected {
            revoked: false,
            manage_url,
            unsettled: Vec::new()
        })
    );
    world.assert_no_leaks();
}
