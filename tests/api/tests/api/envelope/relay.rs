//! A gateway that meddles with the frames of one connection on their way to the body.

use bytes::Bytes;
use futures::{SinkExt, StreamExt};
use tokio::net::TcpListener;
use tokio::task::JoinHandle;
use tokio_tungstenite::tungstenite::Message;
use vestibule_harness::{World, within};

pub struct Relay {
    pub url: String,
    task: JoinHandle<Vec<Bytes>>,
}

impl Relay {
    /// At each frame from the client, `meddle` gets all so far and gives those to pass on now. The
    /// first is the handshake, the second the greeting, and requests follow.
    pub async fn start(
        world: &World,
        meddle: impl Fn(&[Bytes]) -> Vec<Bytes> + Send + 'static,
    ) -> Self {
        let (listener, body) = (
            TcpListener::bind("127.0.0.1:0").await.unwrap(),
            world.listen_address(),
        );
        let url = format!("http://{}", listener.local_addr().unwrap());
        let task = tokio::spawn(async move {
            let mut client = tokio_tungstenite::accept_async(listener.accept().await.unwrap().0)
                .await
                .unwrap();
            let (mut body, mut seen) = (super::open_socket(body).await.unwrap(), Vec::new());
            loop {
                tokio::select! {
                    from_client = client.next() => {
                        let Some(Ok(Message::Binary(frame))) = from_client else { return seen };
                        seen.push(frame);
                        for frame in meddle(&seen) {
                            let _ = body.send(frame.into()).await;
                        }
                    }
                    from_body = body.next() => match from_body {
                        Some(Ok(frame @ Message::Binary(_))) => drop(client.send(frame).await),
                        Some(Ok(other)) => assert_eq!(
                            other, Message::Close(None), "a refusal gives no reason"
                        ),
                        _ => return seen,
                    },
                }
            }
        });
        Self { url, task }
    }

    /// Waits for either side to hang up, and gives the client's frames.
    pub async fn frames(self) -> Vec<Bytes> {
        within("the connection to end", self.task).await.unwrap()
    }
}

pub fn unchanged(seen: &[Bytes]) -> Vec<Bytes> {
    seen.last().cloned().into_iter().collect()
}
