//! Just enough of an MCP client for the demo's agent.

use crate::running::Running;
use anyhow::{Context, Result, bail};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{ChildStdout, Command, Stdio};

/// `vestibule mcp`, asked one thing at a time.
pub struct Server {
    process: Running,
    replies: Lines<BufReader<ChildStdout>>,
    last_id: u64,
}

impl Server {
    pub fn start(command: &mut Command) -> Result<Self> {
        let mut process = Running(
            command
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .spawn()?,
        );
        let replies = BufReader::new(process.0.stdout.take().context("no pipe")?).lines();
        let mut server = Self {
            process,
            replies,
            last_id: 0,
        };
        let client = json!({"name": "vestibule-demo", "version": env!("CARGO_PKG_VERSION")});
        server.ask(
            "initialize",
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}),
        )?;
        server.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}))?;
        Ok(server)
    }

    fn send(&mut self, message: Value) -> Result<()> {
        Ok(writeln!(
            self.process.0.stdin.as_mut().context("no pipe")?,
            "{message}"
        )?)
    }

    fn ask(&mut self, method: &str, params: Value) -> Result<Value> {
        self.last_id += 1;
        self.send(
            json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}),
        )?;
        for line in &mut self.replies {
            let mut reply: Value = serde_json::from_str(&line?)?;
            if reply["id"] == self.last_id {
                return reply
                    .get_mut("result")
                    .map(Value::take)
                    .with_context(|| format!("{method} failed: {reply}"));
            }
        }
        bail!("`vestibule mcp` has ended")
    }

    pub fn tool(&mut self, name: &str, arguments: Value) -> Result<Value> {
        let mut result = self.ask("tools/call", json!({"name": name, "arguments": arguments}))?;
        if result["isError"] == true {
            bail!(
                "{name} answered: {}",
                result["structuredContent"]["message"]
            );
        }
        Ok(result["structuredContent"].take())
    }

    /// Calls a write tool, and gives the status in which that ends.
    pub fn write(&mut self, name: &str, arguments: Value) -> Result<Value> {
        let mut write = self.tool(name, arguments)?;
        while write["status"] == "pending" || write["status"] == "running" {
            write = self.tool("operation_status", json!({"operation": write["operation"]}))?;
        }
        Ok(write["status"].take())
    }
}
