//! A link pairs one key, once, as what the owner made it for.

use super::listening_world;
use super::relay::{Relay, unchanged};
use vestibule_envelope::{Identity, KeyPair, PairingLink, SecretKey};
use vestibule_harness::World;
use vestibule_protocol::*;

async fn refusal(link: &PairingLink) -> Problem {
    Identity::pair(link, "stranger").await.unwrap_err()
}

#[tokio::test]
async fn a_link_names_its_body_lasts_five_minutes_and_works_once() {
    let world = listening_world().await;
    let before = Timestamp::now().as_second();
    let pairing = world
        .call(Pair {
            url: world.envelope_url(),
            agent: None,
        })
        .await
        .unwrap();
    assert!(
        (before + 299..=Timestamp::now().as_second() + 300).contains(&pairing.expires.as_second())
    );
    let link = PairingLink::parse(&pairing.link).unwrap();
    assert_eq!(link.body_key.fingerprint(), pairing.fingerprint);

    let attempts = futures::future::join_all((0..4).map(|_| Identity::pair(&link, "laptop"))).await;
    assert_eq!(attempts.iter().filter(|attempt| attempt.is_ok()).count(), 1);
    for late in attempts.into_iter().filter_map(Result::err) {
        assert_eq!(late.error, Code::Refused);
    }
    assert_eq!(refusal(&link).await, Code::Refused.into());
    assert_eq!(world.call(ListDevices {}).await.unwrap().devices.len(), 1);

    let unused = world.pairing_link(&world.envelope_url(), None).await;
    world.restart().await;
    assert_eq!(refusal(&unused).await, Code::Refused.into());
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs libfaketime")]
async fn an_expired_link_gets_the_same_refusal() {
    let world = vestibule_harness::World::with_clock().await;
    let url = world.envelope_url();
    let (early, late) = (
        world.pairing_link(&url, None).await,
        world.pairing_link(&url, None).await,
    );
    world.shift_clock(200);
    Identity::pair(&early, "laptop").await.unwrap();
    world.shift_clock(301);
    assert_eq!(refusal(&late).await, Code::Refused.into());
}

#[tokio::test]
async fn wrong_keys_get_one_refusal_and_spend_no_link() {
    let world = listening_world().await;
    let (link, stranger) = (
        world.pairing_link(&world.envelope_url(), None).await,
        KeyPair::generate().unwrap(),
    );
    assert_eq!(
        refusal(&PairingLink {
            psk: SecretKey::generate().unwrap(),
            ..link.clone()
        })
        .await,
        Code::Refused.into()
    );
    assert_eq!(
        refusal(&PairingLink {
            body_key: stranger.public,
            ..link.clone()
        })
        .await,
        Code::Refused.into()
    );
    let unpaired = Identity {
        url: Some(link.url.clone()),
        body_key: link.body_key,
        keys: stranger,
    };
    assert_eq!(
        world.connect(&unpaired).await.err().unwrap(),
        Code::Refused.into()
    );

    let (paired, _) = Identity::pair(&link, "laptop").await.unwrap();
    let to_another_body = Identity {
        body_key: unpaired.keys.public,
        ..paired
    };
    assert_eq!(
        world.connect(&to_another_body).await.err().unwrap(),
        Code::Refused.into()
    );
}

#[tokio::test]
async fn a_handshake_without_a_valid_first_message_spends_no_link() {
    let world = listening_world().await;
    let link = world.pairing_link(&world.envelope_url(), None).await;
    let relay = Relay::start(&world, |seen| unchanged(&seen[..1])).await;
    refusal(&PairingLink {
        url: relay.url.parse().unwrap(),
        ..link.clone()
    })
    .await;
    assert_eq!(world.call(ListDevices {}).await.unwrap().devices, []);
    Identity::pair(&link, "laptop").await.unwrap();
}

#[tokio::test]
async fn an_agents_link_pairs_an_agent_whatever_its_holder_claims() {
    let world = listening_world().await;
    let allowance = Allowance {
        grants: [Grant::MailRead].into(),
        ..Allowance::default()
    };
    let link = world
        .pairing_link(
            &world.envelope_url(),
            Some(UpdateAgent {
                name: "coder".into(),
                allowance,
            }),
        )
        .await;
    let (identity, welcome) = Identity::pair(
        &PairingLink {
            for_agent: false,
            ..link
        },
        "laptop",
    )
    .await
    .unwrap();
    assert_eq!((welcome.agent, &*welcome.name), (true, "coder"));
    let peer = world.connect(&identity).await.unwrap();
    assert_eq!(
        peer.call(ListApprovals {}).await.unwrap_err().error,
        Code::Forbidden
    );
}

#[tokio::test]
async fn a_revoked_devices_unused_links_die_with_it() {
    let world = listening_world().await;
    let lost = world.pair_device("lost").await;
    let spare = lost
        .call(Pair {
            url: world.envelope_url(),
            agent: None,
        })
        .await
        .unwrap()
        .link;
    let id = world
        .call(ListDevices {})
        .await
        .unwrap()
        .devices
        .remove(0)
        .id;
    world.call(RevokeDevice { id }).await.unwrap();
    assert_eq!(
        refusal(&PairingLink::parse(&spare).unwrap()).await,
        Code::Refused.into()
    );
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs libfaketime")]
async fn a_link_lasts_five_minutes_even_if_the_machine_slept_and_the_clock_goes_back() {
    let world = World::with_clock().await;
    let url = world.envelope_url();
    let (in_time, late) = (
        world.pairing_link(&url, None).await,
        world.pairing_link(&url, None).await,
    );
    world.shift_clock(3 * 60);
    Identity::pair(&in_time, "laptop").await.unwrap();
    for seconds in [5 * 60, 0] {
        world.shift_clock(seconds);
        assert_eq!(
            Identity::pair(&late, "desktop")
                .await
                .err()
                .map(|problem| problem.error),
            Some(Code::Refused)
        );
    }
}
