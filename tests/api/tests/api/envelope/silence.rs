//! Connections that say nothing are dropped, and keep no paired device out.

use super::{listening_world, open_socket, until_hung_up};
use futures::future::join_all;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use vestibule_envelope::SILENCE_LIMIT;
use vestibule_harness::{Recorder, within};
use vestibule_protocol::ListAccounts;

#[tokio::test]
async fn silence_at_any_stage_is_hung_up_on() {
    let world = listening_world().await;
    let device = world.pair_device("laptop").await;
    let openings = [
        "",
        "GET /v1/envelope HTTP/1.1\r\nHost: body\r\n",
        "GET / HTTP/1.1\r\nHost: body\r\n\r\n",
    ];
    let before_the_upgrade = openings.map(async |opening| {
        let mut stream = TcpStream::connect(world.listen_address()).await.unwrap();
        stream.write_all(opening.as_bytes()).await.unwrap();
        let _ = within("the body to hang up", stream.read_to_end(&mut Vec::new())).await;
    });
    let upgraded = open_socket(world.listen_address()).await.unwrap();
    let (_, replies) = tokio::join!(join_all(before_the_upgrade), until_hung_up(upgraded));
    assert!(replies.is_empty());
    device.call(ListAccounts {}).await.unwrap();
}

#[tokio::test]
async fn a_paired_device_works_and_reconnects_among_many_open_handshakes() {
    let world = listening_world().await;
    let identity = world.pair(&world.envelope_url(), "laptop").await;
    let device = world.connect(&identity).await.unwrap();
    let (mut bare, mut upgraded) = (Vec::new(), Vec::new());
    for _ in 0..200 {
        bare.push(TcpStream::connect(world.listen_address()).await.unwrap());
        upgraded.extend(open_socket(world.listen_address()).await);
    }
    device.call(ListAccounts {}).await.unwrap();
    world
        .connect(&identity)
        .await
        .unwrap()
        .call(ListAccounts {})
        .await
        .unwrap();
    world.call(ListAccounts {}).await.unwrap();
    assert!(
        join_all(upgraded.into_iter().map(until_hung_up))
            .await
            .iter()
            .all(Vec::is_empty)
    );
}

#[tokio::test]
async fn a_link_that_goes_quiet_is_given_up_while_an_idle_one_lasts() {
    let world = listening_world().await;
    let idle = world
        .connect(&world.pair(&world.envelope_url(), "desk").await)
        .await
        .unwrap();
    let network = Recorder::start(world.listen_address()).await;
    let laptop = world
        .pair(&format!("http://{}", network.address), "laptop")
        .await;
    let asleep = world.connect(&laptop).await.unwrap();

    network.silence();
    tokio::time::sleep(SILENCE_LIMIT).await;
    asleep.closed().await;
    idle.call(ListAccounts {}).await.unwrap();
    world
        .connect(&laptop)
        .await
        .unwrap()
        .call(ListAccounts {})
        .await
        .unwrap();
}
