//! An MCP client with a real `vestibule mcp` process behind it.

use crate::process::{Captured, spawn_piped};
use crate::{Machine, Transcript, within};
use rmcp::model::{CallToolRequestParams, CallToolResult};
use rmcp::service::RunningService;
use rmcp::{RoleClient, ServiceExt};
use serde_json::Value;
use std::sync::Arc;
use tokio::process::Child;
use tokio::task::JoinHandle;
use vestibule_protocol::{Grant, Result};

/// Clones share the process, which ends with the last of them.
#[derive(Clone)]
pub struct Agent {
    pub name: String,
    client: Arc<RunningService<RoleClient, ()>>,
    child: Arc<Child>,
    transcript: Transcript,
}

impl Machine {
    /// Adds an agent with the CLI, and starts its server. Connect its accounts first.
    pub async fn add_agent(&self, name: &str, grants: &[Grant]) -> Agent {
        self.add_agent_with(name, grants, &[]).await
    }

    /// `more` are further arguments of `agents add`, such as `["--account", OWNER]`.
    pub async fn add_agent_with(&self, name: &str, grants: &[Grant], more: &[&str]) -> Agent {
        let grants = grants
            .iter()
            .map(|grant| grant.as_str())
            .collect::<Vec<_>>()
            .join(",");
        self.cli(&[&["agents", "add", name, "--allow", &grants], more].concat())
            .await
            .success();
        self.agent(name).await
    }

    /// Starts a new server for an agent, with `HOME` alone in its environment, beside any from
    /// `with_env`.
    pub async fn agent(&self, name: &str) -> Agent {
        let mut command = self.command(&["mcp", "--agent", name]);
        Agent::launch(name, command.env_remove("PATH"), &self.transcript).await
    }
}

impl Agent {
    /// Starts any command line, such as the one in a printed configuration.
    pub async fn launch(
        name: &str,
        command: &mut tokio::process::Command,
        transcript: &Transcript,
    ) -> Self {
        let mut child = spawn_piped(command);
        Captured::start(
            child.stderr.take().expect("a pipe"),
            format!("stderr of agent {name}"),
            transcript.clone(),
        );
        let pipes = (
            child.stdout.take().expect("a pipe"),
            child.stdin.take().expect("a pipe"),
        );
        let client = within("the MCP handshake", ().serve(pipes))
            .await
            .expect("an MCP server");
        Self {
            name: name.to_owned(),
            client: Arc::new(client),
            child: Arc::new(child),
            transcript: transcript.clone(),
        }
    }

    pub fn pid(&self) -> u32 {
        self.child.id().expect("a running server")
    }

    pub async fn tools(&self) -> Vec<rmcp::model::Tool> {
        within("the tool list", self.client.list_all_tools())
            .await
            .expect("the tool list")
    }

    /// The `structuredContent` of a result, or of an error.
    pub async fn call(&self, tool: &str, arguments: Value) -> Result<Value> {
        let result = self.call_raw(tool, arguments).await;
        let content = result.structured_content.expect("structuredContent");
        if result.is_error == Some(true) {
            Err(serde_json::from_value(content).expect("a problem"))
        } else {
            Ok(content)
        }
    }

    pub async fn call_raw(&self, tool: &str, arguments: Value) -> CallToolResult {
        let Value::Object(arguments) = arguments else {
            panic!("a tool's arguments are an object")
        };
        let request = CallToolRequestParams::new(tool.to_owned()).with_arguments(arguments);
        let result = within(tool, self.client.call_tool(request))
            .await
            .expect("a tool result");
        self.transcript.record_json("tool results", &result);
        result
    }

    /// Makes the call in the background.
    pub fn start(&self, tool: &str, arguments: Value) -> JoinHandle<Result<Value>> {
        let (agent, tool) = (self.clone(), tool.to_owned());
        tokio::spawn(async move { agent.call(&tool, arguments).await })
    }
}
