use crate::work::{GITHUB, connected, listed, refused};
use futures::future::join_all;
use serde_json::json;
use vestibule_harness::World;
use vestibule_protocol::*;
use vestibule_sandbox::github::{OAUTH_APP, OWNER};

const DISCONNECT: Disconnect = Disconnect {
    provider: Provider::Github,
    account: None,
    forget: false,
};

async fn set_secret(world: &World, secret: String) {
    world
        .call(SetApps {
            github_secret: Some(Entered::new(secret)),
            ..SetApps::default()
        })
        .await
        .unwrap();
}

#[tokio::test]
async fn racing_calls_refresh_once_and_the_rotated_pair_survives_a_kill() {
    let (world, agent) = connected(&[GITHUB]).await;
    for round in 1..=2 {
        world.sandbox.github(|github| github.expire_access_tokens());
        assert!(
            join_all((0..8).map(|_| listed(&agent, json!({}))))
                .await
                .iter()
                .all(|ids| ids.len() == 2)
        );
        assert_eq!(
            world.sandbox.github(|github| github.tokens.len()),
            1 + round
        );
        world.restart().await;
    }
    world.assert_no_leaks();
}

#[tokio::test]
async fn a_revoked_grant_asks_for_a_reconnect() {
    for (expires_in, other_names) in [(Some(28_800), false), (Some(28_800), true), (None, false)] {
        let (world, agent) = connected(&[GITHUB]).await;
        world.sandbox.github(|it| {
            (it.switches.expires_in, it.switches.other_error_names) = (expires_in, other_names)
        });
        world.connect_github(OWNER).await;
        world.sandbox.github(|github| github.revoke(OWNER));
        refused(&agent, "work_list", json!({}), Code::Reconnect).await;
        assert_eq!(
            world.account(Provider::Github).await.status,
            AccountStatus::Reconnect
        );
        world.connect_github(OWNER).await;
        assert_eq!(listed(&agent, json!({})).await.len(), 2);
        world.assert_no_leaks();
    }
}

#[tokio::test]
async fn with_the_apps_secret_disconnect_revokes_the_grant() {
    let (world, _) = connected(&[GITHUB]).await;
    set_secret(
        &world,
        world
            .sandbox
            .github(|github| github.app_secret(OAUTH_APP).unwrap()),
    )
    .await;
    world.sandbox.on("DELETE", "/grant").fail(503);
    assert_eq!(
        world.call(DISCONNECT).await.unwrap_err().error,
        Code::RevokeFailed
    );

    world.sandbox.github(|github| github.expire_access_tokens());
    assert_eq!(
        world.call(DISCONNECT).await,
        Ok(Disconnected {
            revoked: true,
            manage_url: None,
            unsettled: Vec::new()
        })
    );
    assert_eq!(world.sandbox.github(|github| github.live_grants(OWNER)), 0);
    world.assert_no_leaks();
}

#[tokio::test]
async fn without_the_right_secret_disconnect_gives_the_page() {
    let world = World::start().await;
    for secret in ["", "another-apps-secret"] {
        world.connect_github(OWNER).await;
        set_secret(&world, secret.to_owned()).await;
        let page = format!("https://github.com/settings/connections/applications/{OAUTH_APP}");
        assert_eq!(
            world.call(DISCONNECT).await,
            Ok(Disconnected {
                revoked: false,
                manage_url: Some(page),
                unsettled: Vec::new()
            })
        );
        assert_eq!(
            world.account(Provider::Github).await.status,
            AccountStatus::NotConnected
        );
    }
    world.assert_no_leaks();
}
