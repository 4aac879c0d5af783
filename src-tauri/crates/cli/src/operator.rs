//! The bearer API of the body that runs on this home.

use crate::output::{Spinner, note};
use http_body_util::{BodyExt, Full, Limited};
use hyper::body::Bytes;
use hyper::client::conn::http1::{SendRequest, handshake};
use hyper::header::{AUTHORIZATION, CONTENT_TYPE, HOST};
use hyper_util::rt::TokioIo;
use std::net::SocketAddr;
use std::time::Duration;
use tokio::net::TcpStream;
use tokio::sync::OnceCell;
use vestibule_envelope::{HANDSHAKE_LIMIT, MAX_REPLY_BYTES, random_bytes};
use vestibule_home::{BearerFile, Home, PROOF_PATH};
use vestibule_protocol::{
    Accounts, Call, Code, Host, ListAccounts, Problem, Request, Result, loopback_socket,
};

/// Replies that come sooner need no sign of life.
const PATIENCE: Duration = Duration::from_millis(300);
/// Longer than a dialog stays open and a write then takes.
const REPLY_LIMIT: Duration = Duration::from_secs(600);

type Connection = SendRequest<Full<Bytes>>;

pub struct Operator {
    address: SocketAddr,
    file: BearerFile,
    not_running: Problem,
    accounts: OnceCell<Accounts>,
}

impl Operator {
    pub fn open(home: &Home) -> Result<Self> {
        let not_running = Code::NotRunning.saying(format!(
            "Vestibule is not running on {}. Start the Vestibule app or `vestibule serve`, or \
             choose another --home.",
            home.path().display()
        ));
        let file = home.read_bearer_file().map_err(|problem| {
            if problem.error == Code::NotRunning {
                not_running.clone()
            } else {
                problem
            }
        })?;
        let address = loopback_socket(&file.url).ok_or_else(|| not_running.clone())?;
        Ok(Self {
            address,
            file,
            not_running,
            accounts: OnceCell::new(),
        })
    }

    /// The accounts as they were when first asked for. No dialog guards them.
    pub async fn accounts(&self) -> Result<&Accounts> {
        self.accounts
            .get_or_try_init(|| self.call_quietly(ListAccounts {}))
            .await
    }

    pub async fn on_desktop(&self) -> bool {
        self.accounts()
            .await
            .is_ok_and(|accounts| accounts.body.host == Host::Desktop)
    }

    /// Makes a request that a desktop body puts to the owner first, and shows that it waits.
    pub async fn call<C: Call>(&self, call: C) -> Result<C::Reply> {
        let mut reply = std::pin::pin!(self.call_quietly(call));
        if let Ok(reply) = tokio::time::timeout(PATIENCE, &mut reply).await {
            return reply;
        }
        let show_waiting = async {
            if self.on_desktop().await {
                note("This needs the owner's yes in Vestibule's dialog.");
            }
            let _spinner = Spinner::start("Waiting for Vestibule");
            std::future::pending().await
        };
        tokio::select! {
            reply = reply => reply,
            never = show_waiting => never,
        }
    }

    pub async fn call_quietly<C: Call>(&self, call: C) -> Result<C::Reply> {
        let request: Request = call.into();
        let route = request.route();
        let body = if route.method == "POST" {
            http_body(&request)?
        } else {
            Vec::new()
        };
        let head = hyper::Request::builder()
            .method(route.method)
            .uri(route.path)
            .header(CONTENT_TYPE, "application/json");
        let head = head.header(
            AUTHORIZATION,
            format!("Bearer {}", self.file.bearer.expose()),
        );
        let mut connection = self.connect().await?;
        let answer =
            tokio::time::timeout(REPLY_LIMIT, self.exchange(&mut connection, head, body)).await;
        let (succeeded, bytes) = answer.ok().flatten().ok_or_else(|| {
            Code::NotRunning.saying(
                "Vestibule stopped before it answered. Start it again, and check whether this took \
                 effect.",
            )
        })?;
        let reply = if succeeded {
            serde_json::from_slice(&bytes).map(Ok)
        } else {
            serde_json::from_slice(&bytes).map(Err)
        };
        reply.unwrap_or_else(|_| {
            Err(Code::UnknownRoute.saying(
                "The body's reply could not be read. Restart it, so that both run the same \
                 version.",
            ))
        })
    }

    /// A connection on which the body has proved itself. No secret is sent on any other.
    async fn connect(&self) -> Result<Connection> {
        let stream = TcpStream::connect(self.address)
            .await
            .map_err(|_| self.not_running.clone())?;
        let challenge = hex::encode(random_bytes::<32>()?);
        let proving = async {
            let (mut connection, driver) = handshake(TokioIo::new(stream)).await.ok()?;
            tokio::spawn(driver);
            let head = hyper::Request::get(format!("{PROOF_PATH}?challenge={challenge}"));
            let (_, bytes) = self.exchange(&mut connection, head, Vec::new()).await?;
            let reply: serde_json::Value = serde_json::from_slice(&bytes).ok()?;
            (reply["proof"] == self.file.proof(&challenge)).then_some(connection)
        };
        tokio::time::timeout(HANDSHAKE_LIMIT * 2, proving)
            .await
            .ok()
            .flatten()
            .ok_or_else(|| {
                Code::NotRunning.saying(format!(
                "The program at {} did not prove that it is this home's Vestibule, so nothing was \
                 sent to it. Start Vestibule or, if it was updated while it ran, restart it.",
                self.address
            ))
            })
    }

    /// Whether the reply is a success, and its body.
    async fn exchange(
        &self,
        connection: &mut Connection,
        head: hyper::http::request::Builder,
        body: Vec<u8>,
    ) -> Option<(bool, Bytes)> {
        connection.ready().await.ok()?;
        let request = head
            .header(HOST, self.address.to_string())
            .body(Full::from(body))
            .ok()?;
        let (head, body) = connection.send_request(request).await.ok()?.into_parts();
        Some((
            head.status.is_success(),
            Limited::new(body, MAX_REPLY_BYTES)
                .collect()
                .await
                .ok()?
                .to_bytes(),
        ))
    }
}

fn http_body(request: &Request) -> Result<Vec<u8>> {
    if let Request::ImportGoogleClient(import) = request {
        return Ok(import.file.expose().clone());
    }
    let tagged = serde_json::to_value(request).map_err(|_| Code::Internal)?;
    Ok(tagged
        .get("with")
        .ok_or(Code::Internal)?
        .to_string()
        .into_bytes())
}

/// For code that shell and command line share. A desktop body puts each request to the owner first.
pub struct Asking<'a>(pub &'a Operator);

impl vestibule_client::BodyConnection for Asking<'_> {
    async fn call<C: Call + Send>(&self, call: C) -> Result<C::Reply> {
        self.0.call(call).await
    }
}
