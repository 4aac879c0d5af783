use crate::channel::CHUNK_BYTES;
use crate::*;
use bytes::Bytes;
use futures::{SinkExt, StreamExt};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn run<T>(future: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .unwrap()
        .block_on(future)
}

fn hello() -> Hello {
    Hello::new("laptop".into())
}

/// Shakes hands, with `tamper` applied to the client's frames after the greeting, and gives what
/// the body then reads.
async fn deliver(messages: &[String], tamper: impl FnOnce(&mut Vec<Bytes>)) -> Vec<String> {
    let (body, device) = (KeyPair::generate().unwrap(), KeyPair::generate().unwrap());
    let ((near, mut tap_near), (mut tap_far, far)) = (Wire::in_process(), Wire::in_process());
    let client = async {
        let (mut sender, ..) = handshake::initiate(near, &device, body.public, None, &hello())
            .await
            .unwrap();
        for message in messages {
            sender.send(message).await.unwrap();
        }
    };
    let tap = async move {
        for _ in 0..2 {
            tap_far
                .sink
                .send(tap_near.stream.next().await.unwrap())
                .await
                .unwrap();
            tap_near
                .sink
                .send(tap_far.stream.next().await.unwrap())
                .await
                .unwrap();
        }
        let mut frames: Vec<_> = tap_near.stream.collect().await;
        tamper(&mut frames);
        for frame in frames {
            let _ = tap_far.sink.send(frame).await;
        }
    };
    let server = async {
        let mut peer = accept(far, &body, |_| Ok(None)).await.unwrap();
        peer.sender
            .send(&Welcome {
                name: "laptop".into(),
                agent: false,
                grants: None,
            })
            .await
            .unwrap();
        let mut read = Vec::new();
        while let Ok(message) = peer.receiver.receive::<String>(3 * CHUNK_BYTES).await {
            read.push(message);
        }
        read
    };
    tokio::join!(client, tap, server).2
}

fn messages() -> impl Strategy<Value = Vec<String>> {
    let length = prop_oneof![
        0..100usize,
        CHUNK_BYTES - 4..CHUNK_BYTES + 2,
        2 * CHUNK_BYTES - 4..2 * CHUNK_BYTES + 2
    ];
    let lengths = prop::collection::vec(length, 1..4);
    lengths.prop_map(|lengths| {
        lengths
            .iter()
            .enumerate()
            .map(|(n, length)| n.to_string().repeat(*length))
            .collect()
    })
}

fn is_bad_link(text: &str) -> bool {
    PairingLink::parse(text)
        .is_err_and(|problem| problem.error == vestibule_protocol::Code::BadLink)
}

proptest! {
    #![
        proptest_config(
            ProptestConfig {
                cases: 48,
                rng_seed: RngSeed::Fixed(7),
                failure_persistence: None,
                ..Default::default()
            }
        )
    ]

    #[test]
    fn messages_of_any_size_arrive_whole(sent in messages()) {
        let read = run(deliver(&sent, |_| ()));
        prop_assert!(read == sent);
    }

    #[test]
    fn nothing_is_read_past_a_tampered_frame(
        sent in messages(), kind in 0..4, at: prop::sample::Index, byte: prop::sample::Index
    ) {
        let read = run(deliver(&sent, |frames| {
            let at = at.index(frames.len());
            let mut changed = frames[at].to_vec();
            let byte = byte.index(changed.len());
            match kind {
                0 => changed[byte] ^= 1,
                1 => changed.truncate(byte),
                2 => changed = frames.get(at + 1).map_or(Vec::new(), |next| next.to_vec()),
                _ => changed = at.checked_sub(1).map_or(
                    Vec::new(), |before| frames[before].to_vec()
                ),
            }
            frames.insert(at, changed.into());
        }));
        prop_assert!(read.len() < sent.len() && sent.starts_with(&read));
    }

    #[test]
    fn no_text_is_a_link_by_accident(text in "(vestibule-device:)?[A-Za-z0-9_-]{0,200}|\\PC*") {
        prop_assert!(is_bad_link(&text));
    }
}

#[test]
fn an_oversized_message_ends_the_channel() {
    assert_eq!(
        run(deliver(
            &["a".into(), "b".repeat(3 * CHUNK_BYTES), "c".into()],
            |_| {}
        )),
        ["a"]
    );
}

#[test]
fn pairing_needs_the_right_psk_and_the_right_body_key() {
    let (body, device) = (KeyPair::generate().unwrap(), KeyPair::generate().unwrap());
    let (psk, other) = (
        SecretKey::generate().unwrap(),
        SecretKey::generate().unwrap(),
    );
    for (body_key, held, pairs) in [
        (body.public, &psk, true),
        (body.public, &other, false),
        (device.public, &psk, false),
    ] {
        let (near, far) = Wire::in_process();
        let server = async {
            accept(far, &body, |_| Ok(Some(psk.clone())))
                .await
                .map(|peer| peer.claim.key)
        };
        let (_, proved) = run(async {
            tokio::join!(
                async {
                    handshake::initiate(near, &device, body_key, Some(held), &hello())
                        .await
                        .is_ok()
                },
                server
            )
        });
        assert_eq!(proved.ok(), pairs.then_some(device.public));
    }
}

#[test]
fn a_link_survives_pasting_but_not_cutting() {
    let url = PairingLink::address(" 'https://vestibule.example.com/body' ").unwrap();
    let link = PairingLink {
        url,
        body_key: KeyPair::generate().unwrap().public,
        psk: SecretKey::generate().unwrap(),
        for_agent: true,
    };
    let text = link.expose();
    let read = PairingLink::parse(&format!("\"{}\r\n{}\"\n", &text[..50], &text[50..])).unwrap();
    assert_eq!(
        (&read.url, read.body_key, read.psk.expose(), read.for_agent),
        (&link.url, link.body_key, link.psk.expose(), true)
    );
    assert!((0..text.len()).all(|cut| is_bad_link(&text[..cut])));
    assert!(!format!("{link:?}").contains(link.psk.expose_hex().as_str()));
}
