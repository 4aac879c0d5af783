//! Calling Linear's tools.

use crate::MCP_URL;
use crate::carrier::{Carrier, Failure, KEPT_CALL_ID, answer_in};
use crate::failures::{Failed, reads_as_failure, tool_failed};
use parking_lot::Mutex;
use rmcp::model::{
    CallToolRequestParams, CallToolResult, ClientConfig, ErrorCode, Implementation,
    ProtocolVersion, ServerJsonRpcMessage, ServerResult, Tool,
};
use rmcp::service::{ClientInitializeError, ClientLifecycleMode, ClientServiceExt, RunningService};
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use rmcp::transport::{DynamicTransportError, StreamableHttpClientTransport};
use rmcp::{RoleClient, ServiceError};
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::sync::Arc;
use std::time::Duration;
use vestibule_custody::{ApiRequest, Reader, Response, WriteError, json};
use vestibule_protocol::{Code, Problem, Result};
use vestibule_support::Shared;
use vestibule_support::clock::Deadline;

/// After this long the tools are listed again.
const KEPT_SECONDS: u32 = 600;
/// Custody bounds each request; this bounds `rmcp`'s own waiting.
const WAIT_LIMIT: Duration = Duration::from_secs(60);
/// More than custody lets through, so that callers take their turns there.
const MAX_CALLS_AT_ONCE: usize = 64;
const MAX_TOOL_PAGES: usize = 10;

pub struct Connection {
    client: RunningService<RoleClient, ClientConfig>,
    tools: Vec<Tool>,
    until: Deadline,
}

/// An account's connection for reads.
#[derive(Default)]
struct Kept {
    open: Mutex<Option<Arc<Connection>>>,
    opening: Shared<(), Result<Arc<Connection>>>,
}

impl Connection {
    pub async fn open(carrier: Carrier) -> Result<Self> {
        let config =
            StreamableHttpClientTransportConfig::with_uri(MCP_URL).reinit_on_expired_session(false);
        let config = config.max_concurrent_requests(MAX_CALLS_AT_ONCE);
        let transport = StreamableHttpClientTransport::with_client(carrier, config);
        let either_era = ClientLifecycleMode::Auto {
            preferred_versions: vec![ProtocolVersion::V_2026_07_28],
            legacy_version: Some(ProtocolVersion::LATEST_WITH_INITIALIZE),
        };
        let us = ClientConfig::new(
            Default::default(),
            Implementation::new("Vestibule", env!("CARGO_PKG_VERSION")),
        );
        let opening = async {
            let client = us
                .serve_with_lifecycle(transport, either_era)
                .await
                .map_err(|error| not_opened(&error))?;
            let tools = client
                .peer()
                .list_all_tools_with_max_pages(MAX_TOOL_PAGES)
                .await
                .map_err(failed)?
                .items;
            Ok(Self {
                client,
                tools,
                until: Deadline::after(KEPT_SECONDS),
            })
        };
        tokio::time::timeout(WAIT_LIMIT, Box::pin(opening))
            .await
            .map_err(|_| Code::ProviderUnavailable)?
    }

    /// Linear renames tools and arguments without notice, and might ignore one that it no longer
    /// knows.
    pub fn check(&self, tool: &str, arguments: &Value) -> Result<()> {
        self.takes(
            tool,
            arguments
                .as_object()
                .into_iter()
                .flat_map(|arguments| arguments.keys())
                .map(String::as_str),
        )
    }

    pub fn takes<'a>(&self, tool: &str, mut names: impl Iterator<Item = &'a str>) -> Result<()> {
        let listed = self.tools.iter().find(|listed| listed.name == tool);
        let takes = |listed: &Tool, name| {
            listed
                .input_schema
                .get("properties")
                .and_then(|it| it.get(name))
                .is_some()
        };
        if listed.is_some_and(|listed| names.all(|name| takes(listed, name))) {
            return Ok(());
        }
        Err(Code::BadProviderReply.saying(format!(
            "Linear no longer offers {tool} as Vestibule calls it. Update Vestibule."
        )))
    }

    pub async fn call<T: DeserializeOwned>(
        &self,
        tool: &'static str,
        arguments: Value,
    ) -> Result<T, Failed> {
        self.check(tool, &arguments).map_err(Failed::Refused)?;
        let arguments = arguments.as_object().cloned().unwrap_or_default();
        // The peer's call is one request. The service's own would go on for as long as the server
        // asks for more.
        let calling = self
            .client
            .peer()
            .call_tool(CallToolRequestParams::new(tool).with_arguments(arguments));
        let waited = tokio::time::timeout(WAIT_LIMIT, Box::pin(calling)).await;
        read_result(
            &waited
                .map_err(|_| Failed::Unclear(Code::ProviderUnavailable.into()))?
                .map_err(failed)?,
        )
    }
}

fn read_result<T: DeserializeOwned>(result: &CallToolResult) -> Result<T, Failed> {
    let text = result
        .content
        .iter()
        .find_map(|block| block.as_text())
        .map_or("", |block| &block.text);
    if result.is_error == Some(true) || reads_as_failure(text) {
        return Err(tool_failed(text));
    }
    json::parse(text.as_bytes()).map_err(Failed::Unclear)
}

impl Kept {
    fn get(&self) -> Option<Arc<Connection>> {
        self.open.lock().clone().filter(|kept| !kept.until.passed())
    }
}

pub async fn connection(reader: &Reader) -> Result<Arc<Connection>> {
    let kept = reader.memory::<Kept>();
    if let Some(connection) = kept.get() {
        return Ok(connection);
    }
    let open = |()| async {
        let connection = Arc::new(Connection::open(Carrier::Read(reader.detached())).await?);
        *kept.open.lock() = Some(connection.clone());
        Ok(connection)
    };
    reader
        .requester
        .in_time(kept.opening.run(&(), None, || async { Ok(()) }, open))
        .await?
}

pub async fn read<T: DeserializeOwned>(
    reader: &Reader,
    tool: &'static str,
    arguments: Value,
) -> Result<T> {
    let call = async |connection: Arc<Connection>| {
        let calling = async { Ok(connection.call::<Value>(tool, arguments.clone()).await?) };
        let answer = reader
            .in_turn(calling)
            .await
            .inspect_err(|problem| reader.hold_back(MCP_URL, problem))?;
        reader
            .shapes
            .iter()
            .for_each(|shapes| shapes.note(format!("tool {tool}"), &answer));
        serde_json::from_value(answer).map_err(|_| Problem::from(Code::BadProviderReply))
    };
    let kept = reader.memory::<Kept>();
    if let Some(connection) = kept.get() {
        match call(connection).await {
            // The server may have changed since the handshake.
            Err(problem) if problem.error == Code::BadProviderReply => {
                drop(kept.open.lock().take())
            }
            outcome => return outcome,
        }
    }
    call(connection(reader).await?).await
}

/// The request that calls a tool, on a connection of its own that cannot have gone stale. It is not
/// sent.
pub async fn request_for_call(
    reader: &Reader,
    tool: &'static str,
    arguments: Value,
) -> Result<ApiRequest> {
    let kept = Arc::new(Mutex::new(None));
    let connection = Connection::open(Carrier::KeepCall(reader.detached(), kept.clone())).await?;
    let stopped = connection.call::<Value>(tool, arguments).await.err();
    let request = kept.lock().take();
    request.ok_or_else(|| stopped.map_or_else(|| Code::Internal.into(), Problem::from))
}

/// What the tool answered to such a request.
pub async fn result_of_call(reader: &Reader, response: &Response) -> Result<Value, WriteError> {
    let outcome = match answer_in(response, &KEPT_CALL_ID).await {
        Some(ServerJsonRpcMessage::Response(answer)) => match answer.result {
            ServerResult::CallToolResult(result) => read_result(&result),
            _ => return Err(WriteError::Unknown),
        },
        Some(ServerJsonRpcMessage::Error(answer)) => {
            Err(failed(ServiceError::McpError(answer.error)))
        }
        _ => return Err(WriteError::Unknown),
    };
    outcome.map_err(|failed| match failed {
        Failed::Refused(problem) => {
            reader.hold_back(MCP_URL, &problem);
            WriteError::NotWritten(problem)
        }
        Failed::Unclear(_) => WriteError::Unknown,
    })
}

fn carried(error: &DynamicTransportError) -> Problem {
    match error.error.downcast_ref() {
        Some(Failure::Client(problem)) => problem.clone(),
        _ => Code::BadProviderReply.into(),
    }
}

fn not_opened(error: &ClientInitializeError) -> Problem {
    match error {
        ClientInitializeError::TransportError { error, .. } => carried(error),
        ClientInitializeError::LegacyFallbackFailed { fallback, .. } => not_opened(fallback),
        _ => Code::BadProviderReply.into(),
    }
}

fn failed(error: ServiceError) -> Failed {
    let before_acting = [
        ErrorCode::INVALID_REQUEST,
        ErrorCode::METHOD_NOT_FOUND,
        ErrorCode::INVALID_PARAMS,
    ];
    match error {
        ServiceError::TransportSend(error) => Failed::Unclear(carried(&error)),
        ServiceError::McpError(error) if before_acting.contains(&error.code) => {
            Failed::Refused(Code::BadProviderReply.into())
        }
        ServiceError::McpError(_) => Failed::Unclear(Code::ProviderUnavailable.into()),
        _ => Failed::Unclear(Code::BadProviderReply.into()),
    }
}
