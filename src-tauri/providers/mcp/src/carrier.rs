//! The HTTP client under `rmcp`, which is custody. Each message gets one whole answer, so `rmcp`
//! has no stream to resume and no session to recover, and never sends anything twice.

use crate::Server;
use futures::stream::{self, BoxStream, StreamExt};
use http::{HeaderName, HeaderValue, header};
use parking_lot::Mutex;
use rmcp::model::{
    ClientJsonRpcMessage, ClientRequest, ErrorData, RequestId, ServerJsonRpcMessage,
};
use rmcp::transport::streamable_http_client::{
    SseError, StreamableHttpClient, StreamableHttpError, StreamableHttpPostResponse as Posted,
};
use serde_json::{Value, json};
use sse_stream::{Sse, SseStream};
use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::Arc;
use vestibule_custody::{ApiRequest, Candidate, Reader, Response};
use vestibule_protocol::{Code, Problem, Result};

const SESSION_ID: HeaderName = HeaderName::from_static("mcp-session-id");
/// A kept call gets this id, by which its answer is known later. A handshake's ids stay far below
/// it.
pub const KEPT_CALL_ID: RequestId = RequestId::Number(1000);

pub type Failure = StreamableHttpError<Problem>;
type Headers = HashMap<HeaderName, HeaderValue>;

#[derive(Clone)]
pub struct Carrier {
    pub server: &'static Server,
    pub sender: Sender,
}

#[derive(Clone)]
pub enum Sender {
    /// With a token that is not stored yet.
    SignIn(Candidate),
    Read(Reader),
    /// Reads too, but a call of a tool is put here and not sent. That is how a write's request is
    /// formed.
    KeepCall(Reader, Arc<Mutex<Option<ApiRequest>>>),
}

impl Sender {
    async fn send(&self, request: ApiRequest, is_call: bool) -> Result<Response> {
        match self {
            Self::SignIn(candidate) => candidate.send(request).await,
            Self::KeepCall(_, kept) if is_call => {
                *kept.lock() = Some(request);
                Err(Code::CustodyRefused.into())
            }
            Self::Read(reader) | Self::KeepCall(reader, _) => {
                reader.detached().carry(&request).await
            }
        }
    }
}

impl Carrier {
    async fn post(
        &self,
        message: ClientJsonRpcMessage,
        session: Option<Arc<str>>,
        headers: Headers,
    ) -> Result<Posted> {
        let is_call = matches!(
            &message,
            ClientJsonRpcMessage::Request(it) if matches!(
                it.request, ClientRequest::CallToolRequest(_)
            )
        );
        let mut json = json!(message);
        if is_call && matches!(self.sender, Sender::KeepCall(..)) {
            json["id"] = json!(KEPT_CALL_ID);
        }
        let mut request = ApiRequest::post(self.server.url, &[])?
            .header(header::ACCEPT, "application/json, text/event-stream")
            .json(&json);
        for (name, value) in headers {
            request = request.header(name, value.to_str().map_err(|_| Code::Internal)?);
        }
        if let Some(session) = session {
            request = request.header(SESSION_ID, &*session);
        }
        let ClientJsonRpcMessage::Request(asked) = message else {
            let response = self.sender.send(request, false).await?;
            return if response.status.is_success() {
                Ok(Posted::Accepted)
            } else {
                Err((self.server.refusal)(&response))
            };
        };
        let response = self.sender.send(request, is_call).await?;
        let answer = match response.status.as_u16() {
            200..=299 => answer_in(&response, &asked.id)
                .await
                .ok_or(Code::BadProviderReply)?,
            // How a server from before `server/discover` refuses it. `rmcp` then begins with
            // `initialize`.
            400 | 404 | 405 if matches!(asked.request, ClientRequest::DiscoverRequest(_)) => {
                ServerJsonRpcMessage::error(ErrorData::invalid_request("", None), Some(asked.id))
            }
            _ => return Err((self.server.refusal)(&response)),
        };
        Ok(Posted::Json(
            answer,
            response.header(SESSION_ID.as_str()).map(str::to_owned),
        ))
    }
}

/// The answer, from JSON or from among a stream's events.
pub async fn answer_in(response: &Response, id: &RequestId) -> Option<ServerJsonRpcMessage> {
    let messages: Vec<Value> = match response.header("content-type") {
        Some(kind) if kind.starts_with(mime::TEXT_EVENT_STREAM.as_ref()) => {
            let bytes = stream::iter([Ok::<_, Infallible>(bytes::Bytes::from(
                String::from_utf8_lossy(&response.body).into_owned(),
            ))]);
            let events = SseStream::from_bytes_stream(bytes)
                .take_while(|event| std::future::ready(event.is_ok()));
            let events: Vec<_> = events.collect().await;
            events
                .into_iter()
                .filter_map(|event| {
                    vestibule_custody::json::parse(event.ok()?.data?.as_bytes()).ok()
                })
                .collect()
        }
        _ => vec![response.json().ok()?],
    };
    let answer = messages
        .into_iter()
        .find(|message| message["id"] == json!(id) && message["method"].is_null())?;
    serde_json::from_value(answer).ok()
}

impl StreamableHttpClient for Carrier {
    type Error = Problem;

    async fn post_message(
        &self,
        _: Arc<str>,
        message: ClientJsonRpcMessage,
        session: Option<Arc<str>>,
        _: Option<String>,
        headers: Headers,
    ) -> Result<Posted, Failure> {
        self.post(message, session, headers)
            .await
            .map_err(Failure::Client)
    }

    async fn delete_session(
        &self,
        _: Arc<str>,
        _: Arc<str>,
        _: Option<String>,
        _: Headers,
    ) -> Result<(), Failure> {
        Err(Failure::ServerDoesNotSupportDeleteSession)
    }

    async fn get_stream(
        &self,
        _: Arc<str>,
        _: Option<Arc<str>>,
        _: Option<String>,
        _: Option<String>,
        _: Headers,
    ) -> Result<BoxStream<'static, Result<Sse, SseError>>, Failure> {
        Err(Failure::ServerDoesNotSupportSse)
    }
}
