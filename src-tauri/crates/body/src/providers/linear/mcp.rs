//! Calling Linear's tools.

use super::MCP_URL;
use super::carrier::{Access, Carrier, Failure, Progress};
use super::failures::{Failed, reads_as_failure, tool_failed};
use crate::clock::Deadline;
use crate::core::Core;
use crate::custody::{Session, WriteError, json};
use crate::ledger::Permit;
use crate::load::Shared;
use parking_lot::Mutex;
use rmcp::model::{CallToolRequestParams, ClientConfig, ErrorCode, Implementation, ProtocolVersion, Tool};
use rmcp::service::{ClientInitializeError, ClientLifecycleMode, ClientServiceExt, RunningService};
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use rmcp::transport::{DynamicTransportError, StreamableHttpClientTransport};
use rmcp::{RoleClient, ServiceError};
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;
use vestibule_protocol::{Code, Problem, Result};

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

/// Each account's connection for reads, by the account's key.
#[derive(Default)]
pub struct Connections {
    open: Mutex<HashMap<String, Arc<Connection>>>,
    opening: Shared<String, Result<Arc<Connection>>>,
}

impl Connection {
    pub async fn open(core: &Arc<Core>, access: Access) -> Result<Self> {
        let config = StreamableHttpClientTransportConfig::with_uri(MCP_URL).reinit_on_expired_session(false);
        let config = config.max_concurrent_requests(MAX_CALLS_AT_ONCE);
        let transport = StreamableHttpClientTransport::with_client(Carrier::new(core, access), config);
        let either_era = ClientLifecycleMode::Auto {
            preferred_versions: vec![ProtocolVersion::V_2026_07_28],
            legacy_version: Some(ProtocolVersion::LATEST_WITH_INITIALIZE),
        };
        let us = ClientConfig::new(Default::default(), Implementation::new("Vestibule", env!("CARGO_PKG_VERSION")));
        let opening = async {
            let client = us.serve_with_lifecycle(transport, either_era).await.map_err(|error| not_opened(&error))?;
            let tools = client.peer().list_all_tools_with_max_pages(MAX_TOOL_PAGES).await.map_err(failed)?.items;
            Ok(Self { client, tools, until: Deadline::after(KEPT_SECONDS) })
        };
        tokio::time::timeout(WAIT_LIMIT, Box::pin(opening)).await.map_err(|_| Code::ProviderUnavailable)?
    }

    /// Linear renames tools and arguments without notice, and might ignore one that it no longer knows.
    pub fn check(&self, tool: &str, arguments: &Value) -> Result<()> {
        self.takes(tool, arguments.as_object().into_iter().flat_map(|arguments| arguments.keys()).map(String::as_str))
    }

    pub fn takes<'a>(&self, tool: &str, mut names: impl Iterator<Item = &'a str>) -> Result<()> {
        let listed = self.tools.iter().find(|listed| listed.name == tool);
        let takes = |listed: &Tool, name| listed.input_schema.get("properties").and_then(|it| it.get(name)).is_some();
        if listed.is_some_and(|listed| names.all(|name| takes(listed, name))) {
            return Ok(());
        }
        Err(Code::BadProviderReply
            .saying(format!("Linear no longer offers {tool} as Vestibule calls it. Update Vestibule.")))
    }

    pub async fn call<T: DeserializeOwned>(&self, tool: &'static str, arguments: Value) -> Result<T, Failed> {
        self.check(tool, &arguments).map_err(Failed::Refused)?;
        let arguments = arguments.as_object().cloned().unwrap_or_default();
        // The peer's call is one request. The service's own would go on for as long as the server asks for more.
        let calling = self.client.peer().call_tool(CallToolRequestParams::new(tool).with_arguments(arguments));
        let waited = tokio::time::timeout(WAIT_LIMIT, Box::pin(calling)).await;
        let result = waited.map_err(|_| Failed::Unclear(Code::ProviderUnavailable.into()))?.map_err(failed)?;
        let text = result.content.iter().find_map(|block| block.as_text()).map_or("", |block| &block.text);
        if result.is_error == Some(true) || reads_as_failure(text) {
            return Err(tool_failed(text));
        }
        json::parse(text.as_bytes()).map_err(Failed::Unclear)
    }
}

impl Connections {
    pub async fn of(&self, session: &Session) -> Result<Arc<Connection>> {
        if let Some(kept) = self.kept(session) {
            return Ok(kept);
        }
        let key = &session.account.key;
        let open = |()| async {
            let connection = Arc::new(Connection::open(&session.core, Access::Read(key.clone())).await?);
            self.open.lock().insert(key.clone(), connection.clone());
            Ok(connection)
        };
        session.errand.in_time(self.opening.run(key, None, || async { Ok(()) }, open)).await?
    }

    pub async fn read<T: DeserializeOwned>(
        &self,
        session: &Session,
        tool: &'static str,
        arguments: Value,
    ) -> Result<T> {
        let call = async |connection: Arc<Connection>| {
            let calling = async { Ok(connection.call::<Value>(tool, arguments.clone()).await?) };
            let answer = session.in_turn(calling).await.inspect_err(|problem| session.hold_back(MCP_URL, problem))?;
            session.shapes.iter().for_each(|shapes| shapes.note(format!("tool {tool}"), &answer));
            serde_json::from_value(answer).map_err(|_| Problem::from(Code::BadProviderReply))
        };
        if let Some(kept) = self.kept(session) {
            match call(kept).await {
                // The server may have changed since the handshake.
                Err(problem) if problem.error == Code::BadProviderReply => self.forget(&session.account.key),
                outcome => return outcome,
            }
        }
        call(self.of(session).await?).await
    }

    pub fn forget(&self, account_key: &str) {
        self.open.lock().remove(account_key);
    }

    fn kept(&self, session: &Session) -> Option<Arc<Connection>> {
        self.open.lock().get(&session.account.key).filter(|kept| !kept.until.passed()).cloned()
    }
}

/// On a connection of its own, which holds the permit and cannot have gone stale.
pub async fn write(
    session: &Session,
    permit: Permit,
    tool: &'static str,
    arguments: Value,
) -> Result<Value, WriteError> {
    let progress = Arc::new(Mutex::new(Progress::Unsent(permit)));
    let access = Access::Write(session.account.key.clone(), progress.clone());
    let connection = Connection::open(&session.core, access).await.map_err(WriteError::NotWritten)?;
    let outcome = connection.call(tool, arguments).await;
    // Taking an unused permit back makes sure that nothing is sent later.
    let progress = std::mem::replace(&mut *progress.lock(), Progress::Sent);
    if let Err(Failed::Refused(problem)) = &outcome {
        session.hold_back(MCP_URL, problem);
    }
    outcome.map_err(|failed| match (progress, failed) {
        (Progress::Refused(problem), _) | (_, Failed::Refused(problem)) => WriteError::NotWritten(problem),
        (Progress::Unsent(_), Failed::Unclear(problem)) => WriteError::NotWritten(problem),
        (Progress::Sent, Failed::Unclear(_)) => WriteError::Unknown,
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
    let before_acting = [ErrorCode::INVALID_REQUEST, ErrorCode::METHOD_NOT_FOUND, ErrorCode::INVALID_PARAMS];
    match error {
        ServiceError::TransportSend(error) => Failed::Unclear(carried(&error)),
        ServiceError::McpError(error) if before_acting.contains(&error.code) => {
            Failed::Refused(Code::BadProviderReply.into())
        }
        ServiceError::McpError(_) => Failed::Unclear(Code::ProviderUnavailable.into()),
        _ => Failed::Unclear(Code::BadProviderReply.into()),
    }
}
