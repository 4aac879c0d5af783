//! A frame that is not the next one, exactly as it was sent, ends the connection and does nothing.

use super::relay::{Relay, unchanged};
use super::{listening_world, replies_to};
use bytes::Bytes;
use tokio_tungstenite::tungstenite::Message;
use vestibule_envelope::MAX_FRAME_BYTES;
use vestibule_protocol::*;

type Meddle = fn(&[Bytes]) -> Vec<Bytes>;

fn set_client_id(id: &str) -> SetApps {
    SetApps {
        github_client_id: Some(id.to_owned()),
        ..SetApps::default()
    }
}

fn flip_a_bit(frame: &Bytes) -> Bytes {
    let mut bytes = frame.to_vec();
    bytes[frame.len() / 2] ^= 1;
    bytes.into()
}

#[tokio::test]
async fn a_meddled_request_ends_its_connection_and_no_other() {
    let world = listening_world().await;
    let (identity, bystander) = (
        world.pair(&world.envelope_url(), "laptop").await,
        world.pair_device("desk").await,
    );
    let cases: [(&str, Meddle); 7] = [
        ("reordered", |requests| {
            vec![requests[1].clone(), requests[0].clone()]
        }),
        ("dropped", |requests| vec![requests[1].clone()]),
        ("altered", |requests| {
            vec![flip_a_bit(&requests[0]), requests[1].clone()]
        }),
        ("truncated", |requests| {
            vec![
                requests[0].slice(..requests[0].len() - 1),
                requests[1].clone(),
            ]
        }),
        ("joined", |requests| vec![requests.concat().into()]),
        ("empty", |requests| [&[Bytes::new()], requests].concat()),
        ("oversized", |requests| {
            [&[vec![0; MAX_FRAME_BYTES + 1].into()], requests].concat()
        }),
    ];
    for (case, meddle) in cases {
        let relay = Relay::start(&world, move |seen| match seen {
            [_] | [_, _] => unchanged(seen),
            [_, _, requests @ ..] if requests.len() == 2 => meddle(requests),
            _ => Vec::new(),
        })
        .await;
        let device = world.connect_at(&relay.url, &identity).await.unwrap();
        let replies = tokio::join!(
            device.call(set_client_id("first")),
            device.call(set_client_id("second"))
        );
        assert_eq!(
            replies,
            (Err(Code::Unreachable.into()), Err(Code::Unreachable.into())),
            "{case}"
        );
        relay.frames().await;
        assert_eq!(
            bystander.call(GetApps {}).await.unwrap().github_client_id,
            None,
            "{case}"
        );
    }
}

#[tokio::test]
async fn a_replayed_request_or_connection_is_not_acted_on_again() {
    let world = listening_world().await;
    let identity = world.pair(&world.envelope_url(), "laptop").await;
    let replay_the_first = |seen: &[Bytes]| {
        if let [_, _, first, _] = seen {
            vec![first.clone()]
        } else {
            unchanged(seen)
        }
    };
    let relay = Relay::start(&world, replay_the_first).await;
    let device = world.connect_at(&relay.url, &identity).await.unwrap();
    device.call(set_client_id("earlier")).await.unwrap();
    world.call(set_client_id("later")).await.unwrap();

    assert_eq!(
        device.call(GetApps {}).await.unwrap_err().error,
        Code::Unreachable
    );
    let replies = replies_to(
        &world,
        relay.frames().await.into_iter().map(Message::Binary),
    )
    .await;
    assert!(replies.len() <= 1, "more than the handshake was answered");
    assert_eq!(
        world
            .call(GetApps {})
            .await
            .unwrap()
            .github_client_id
            .unwrap(),
        "later"
    );
}

#[tokio::test]
async fn every_bad_opening_gets_the_same_silent_refusal() {
    let world = listening_world().await;
    let identity = world.pair(&world.envelope_url(), "laptop").await;
    let relay = Relay::start(&world, unchanged).await;
    drop(world.connect_at(&relay.url, &identity).await.unwrap());
    let good = relay.frames().await.remove(0);
    let with_prefix = |prefix: [u8; 2]| Message::binary([&prefix, &good[2..]].concat());

    let openings = [
        Message::text("hello"),
        Message::binary(Vec::new()),
        Message::binary(vec![1; MAX_FRAME_BYTES]),
        Message::binary(vec![1; 16 * MAX_FRAME_BYTES]),
        Message::Binary(flip_a_bit(&good)),
        Message::Binary(good.slice(..good.len() - 1)),
        with_prefix([2, 0]),
        with_prefix([1, 1]),
        with_prefix([1, 9]),
    ];
    for opening in openings {
        assert_eq!(replies_to(&world, [opening]).await, [] as [Bytes; 0]);
    }
    world.connect(&identity).await.unwrap();
    let id = world
        .call(ListDevices {})
        .await
        .unwrap()
        .devices
        .remove(0)
        .id;
    world.call(RevokeDevice { id }).await.unwrap();
    assert_eq!(
        replies_to(&world, [Message::Binary(good)]).await,
        [] as [Bytes; 0]
    );
}
