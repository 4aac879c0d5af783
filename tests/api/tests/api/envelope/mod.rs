//! The envelope of a running body, met by peers and gateways that do not keep to the rules.

mod frames;
mod pairing;
mod relay;
mod silence;

use bytes::Bytes;
use futures::{SinkExt, StreamExt};
use tokio::net::TcpStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream};
use vestibule_harness::{World, within};

type Socket = WebSocketStream<MaybeTlsStream<TcpStream>>;

async fn listening_world() -> World {
    World::setup().listen().start().await
}

async fn open_socket(body: std::net::SocketAddr) -> Option<Socket> {
    Some(
        tokio_tungstenite::connect_async(format!("ws://{body}/v1/envelope"))
            .await
            .ok()?
            .0,
    )
}

/// Sends `frames` on a new connection, and gives all that the body says before it hangs up.
async fn replies_to(world: &World, frames: impl IntoIterator<Item = Message>) -> Vec<Bytes> {
    let mut socket = open_socket(world.listen_address()).await.unwrap();
    for frame in frames {
        let _ = socket.send(frame).await;
    }
    until_hung_up(socket).await
}

async fn until_hung_up(mut socket: Socket) -> Vec<Bytes> {
    let mut replies = Vec::new();
    while let Some(Ok(message)) = within("the body to hang up", socket.next()).await {
        match message {
            Message::Binary(frame) => replies.push(frame),
            other => assert_eq!(other, Message::Close(None), "a refusal gives no reason"),
        }
    }
    replies
}
