//! Calling a server's tools as one account: reads on a connection that is kept, and writes.

use crate::carrier::{KEPT_CALL_ID, Sender, answer_in};
use crate::connection::{failed, read_result};
use crate::{Connection, Failed, Reply, Server};
use parking_lot::Mutex;
use rmcp::ServiceError;
use rmcp::model::{ServerJsonRpcMessage, ServerResult};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use std::collections::HashMap;
use std::sync::Arc;
use vestibule_custody::{ApiRequest, Candidate, Reader, Response, WriteError};
use vestibule_protocol::{Code, Result};
use vestibule_support::Shared;
use vestibule_support::clock::Deadline;

/// After this long the tools are listed again.
const KEPT_SECONDS: u32 = 600;

/// An account's connections for reads, by their servers' addresses.
#[derive(Default)]
struct Kept {
    open: Mutex<HashMap<&'static str, (Arc<Connection>, Deadline)>>,
    opening: Shared<&'static str, Result<Arc<Connection>>>,
}

impl Server {
    /// With a token that is not stored yet.
    pub async fn open_with(&'static self, candidate: &Candidate) -> Result<Connection> {
        Connection::open(self, Sender::SignIn(candidate.clone())).await
    }

    fn kept(&self, reader: &Reader) -> Option<Arc<Connection>> {
        let kept = reader.memory::<Kept>();
        let open = kept.open.lock();
        let (connection, until) = open.get(self.url)?;
        (!until.passed()).then(|| connection.clone())
    }

    pub async fn connection(&'static self, reader: &Reader) -> Result<Arc<Connection>> {
        if let Some(connection) = self.kept(reader) {
            return Ok(connection);
        }
        let kept = reader.memory::<Kept>();
        let open = |()| async {
            let connection =
                Arc::new(Connection::open(self, Sender::Read(reader.detached())).await?);
            kept.open.lock().insert(
                self.url,
                (connection.clone(), Deadline::after(KEPT_SECONDS)),
            );
            Ok(connection)
        };
        reader
            .requester
            .in_time(kept.opening.run(&self.url, None, || async { Ok(()) }, open))
            .await?
    }

    pub async fn read<T: DeserializeOwned>(
        &'static self,
        reader: &Reader,
        tool: &str,
        arguments: Value,
    ) -> Result<T> {
        self.send_read(reader, &json!({"name": tool, "arguments": arguments}))
            .await?
            .done()
    }

    /// `params` are those of `tools/call`.
    pub async fn send_read(&'static self, reader: &Reader, params: &Value) -> Result<Reply> {
        if let Some(connection) = self.kept(reader) {
            match self.send_on(&connection, reader, params).await {
                // The server may have changed since the handshake.
                Err(problem) if problem.error == Code::BadProviderReply => {
                    reader.memory::<Kept>().open.lock().remove(self.url);
                }
                outcome => return outcome,
            }
        }
        self.send_on(&*self.connection(reader).await?, reader, params)
            .await
    }

    async fn send_on(
        &self,
        connection: &Connection,
        reader: &Reader,
        params: &Value,
    ) -> Result<Reply> {
        let sending = async { Ok(connection.send(params).await?) };
        let reply = reader
            .in_turn(sending)
            .await
            .inspect_err(|problem| reader.hold_back(self.place(), problem))?;
        if let (Some(shapes), Reply::Done(answer)) = (&reader.shapes, &reply) {
            shapes.note(
                format!("tool {}", params["name"].as_str().unwrap_or_default()),
                answer,
            );
        }
        Ok(reply)
    }

    /// The request that calls a tool, on a connection of its own that cannot have gone stale. It is
    /// not sent.
    pub async fn request_for_call(
        &'static self,
        reader: &Reader,
        tool: &str,
        arguments: Value,
    ) -> Result<ApiRequest> {
        let kept = Arc::new(Mutex::new(None));
        let connection =
            Connection::open(self, Sender::KeepCall(reader.detached(), kept.clone())).await?;
        let stopped = connection.call::<Value>(tool, arguments).await.err();
        let request = kept.lock().take();
        request.ok_or_else(|| stopped.unwrap_or_else(|| Code::Internal.into()))
    }

    /// What the tool answered to such a request.
    pub async fn result_of_call(
        &self,
        reader: &Reader,
        response: &Response,
    ) -> Result<Value, WriteError> {
        let outcome = match answer_in(response, &KEPT_CALL_ID).await {
            Some(ServerJsonRpcMessage::Response(answer)) => match answer.result {
                ServerResult::CallToolResult(result) => read_result(self, result),
                ServerResult::InputRequiredResult(_) if self.may_ask_owner => {
                    Err(Failed::Refused(Code::ProviderRefused.saying(format!(
                        "{} wants an approval of its own for this write, which Vestibule does not \
                         give. The owner can make it there themselves.",
                        self.title
                    ))))
                }
                _ => return Err(WriteError::Unknown),
            },
            Some(ServerJsonRpcMessage::Error(answer)) => {
                Err(failed(ServiceError::McpError(answer.error)))
            }
            _ => return Err(WriteError::Unknown),
        };
        outcome.map_err(|failed| match failed {
            Failed::Refused(problem) => {
                reader.hold_back(self.place(), &problem);
                WriteError::NotWritten(problem)
            }
            Failed::Unclear(_) => WriteError::Unknown,
        })
    }

    /// Host and path, as custody names them.
    fn place(&self) -> &'static str {
        self.url.trim_start_matches("https://")
    }
}
