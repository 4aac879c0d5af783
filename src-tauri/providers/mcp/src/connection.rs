//! One connection to a server: its handshake, its list of tools, and a single call.

use crate::carrier::{Carrier, Failure, Sender};
use crate::{Failed, Server, ToolResult};
use futures::future::BoxFuture;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ClientConfig, ErrorCode,
    Implementation, ProtocolVersion, Tool,
};
use rmcp::service::{ClientInitializeError, ClientLifecycleMode, ClientServiceExt, RunningService};
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use rmcp::transport::{DynamicTransportError, StreamableHttpClientTransport};
use rmcp::{RoleClient, ServiceError};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use std::time::Duration;
use vestibule_protocol::{Code, Problem, Result};

/// Custody bounds each request; this bounds `rmcp`'s own waiting.
const WAIT_LIMIT: Duration = Duration::from_secs(60);
/// More than custody lets through, so that callers take their turns there.
const MAX_CALLS_AT_ONCE: usize = 64;
const MAX_TOOL_PAGES: usize = 10;

pub struct Connection {
    server: &'static Server,
    client: RunningService<RoleClient, ClientConfig>,
    tools: Vec<Tool>,
}

/// What a call of a tool came to.
pub enum Reply {
    Done(Value),
    /// The server wants answers first: its result, with `inputRequests` and `requestState`.
    Asks(Value),
}

impl Reply {
    pub fn done<T: DeserializeOwned>(self) -> Result<T> {
        match self {
            Self::Done(value) => serde_json::from_value(value).ok(),
            Self::Asks(_) => None,
        }
        .ok_or_else(|| Code::BadProviderReply.into())
    }
}

impl Connection {
    /// Boxed, or all of `rmcp`'s client would be compiled again in each provider's crate.
    pub(crate) fn open(
        server: &'static Server,
        sender: Sender,
    ) -> BoxFuture<'static, Result<Self>> {
        Box::pin(Self::shake_hands(server, sender))
    }

    async fn shake_hands(server: &'static Server, sender: Sender) -> Result<Self> {
        let config = StreamableHttpClientTransportConfig::with_uri(server.url)
            .reinit_on_expired_session(false);
        let config = config.max_concurrent_requests(MAX_CALLS_AT_ONCE);
        let transport =
            StreamableHttpClientTransport::with_client(Carrier { server, sender }, config);
        let either_era = ClientLifecycleMode::Auto {
            preferred_versions: vec![ProtocolVersion::V_2026_07_28],
            legacy_version: Some(ProtocolVersion::LATEST_WITH_INITIALIZE),
        };
        let forms = server.may_ask_owner.then(|| json!({"form": {}}));
        let us = ClientConfig::new(
            serde_json::from_value(json!({"elicitation": forms})).map_err(|_| Code::Internal)?,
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
                server,
                client,
                tools,
            })
        };
        tokio::time::timeout(WAIT_LIMIT, opening)
            .await
            .map_err(|_| Code::ProviderUnavailable)?
    }

    /// Servers rename tools and arguments without notice, and might ignore one that they no longer
    /// know.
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
            "{} no longer offers {tool} as Vestibule calls it. Update Vestibule.",
            self.server.title
        )))
    }

    pub async fn call<T: DeserializeOwned>(&self, tool: &str, arguments: Value) -> Result<T> {
        self.send(&json!({"name": tool, "arguments": arguments}))
            .await?
            .done()
    }

    /// `params` are those of `tools/call`.
    pub(crate) fn send<'a>(&'a self, params: &'a Value) -> BoxFuture<'a, Result<Reply, Failed>> {
        Box::pin(self.check_and_send(params))
    }

    async fn check_and_send(&self, params: &Value) -> Result<Reply, Failed> {
        self.check(
            params["name"].as_str().unwrap_or_default(),
            &params["arguments"],
        )
        .map_err(Failed::Refused)?;
        let params: CallToolRequestParams = serde_json::from_value(params.clone())
            .map_err(|_| Failed::Refused(Code::Internal.into()))?;
        // This is one request. `call_tool` could go on for as long as the server asks for more.
        let calling = self.client.peer().call_tool_once(params);
        let waited = tokio::time::timeout(WAIT_LIMIT, calling).await;
        let answer = waited.map_err(|_| Failed::Unclear(Code::ProviderUnavailable.into()))?;
        match answer.map_err(failed)? {
            CallToolResponse::Complete(result) => read_result(self.server, result).map(Reply::Done),
            CallToolResponse::InputRequired(asked) => Ok(Reply::Asks(json!(asked))),
            _ => Err(Failed::Unclear(Code::BadProviderReply.into())),
        }
    }
}

pub(crate) fn read_result(server: &Server, result: CallToolResult) -> Result<Value, Failed> {
    let text = result.content.iter().find_map(|block| block.as_text());
    (server.read_result)(ToolResult {
        is_error: result.is_error == Some(true),
        text: text.map(|block| block.text.clone()).unwrap_or_default(),
        meta: json!(result.meta),
        structured: result.structured_content,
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

pub(crate) fn failed(error: ServiceError) -> Failed {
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
