//! How each MCP client is told to start an agent's server.

use crate::Home;
use serde_json::json;
use std::path::Path;
use vestibule_protocol::{AgentSetup, ClientSetup};

/// `program` is the absolute path of `vestibule`. The home is always named, because clients strip the environment.
pub fn agent_setup(program: &Path, home: &Home, name: &str) -> AgentSetup {
    let command = program.display().to_string();
    let args = ["mcp", "--agent", name, "--home", &home.path().display().to_string()].map(str::to_owned).to_vec();
    let words: Vec<_> = std::iter::once(&command).chain(&args).map(|word| quote(word)).collect();
    let line = words.join(" ");
    let config = format!("{:#}", json!({"mcpServers": {"vestibule": {"command": command, "args": args}}}));
    let clients = [
        ("Claude Code", "Run this in a terminal.", format!("claude mcp add --scope user vestibule -- {line}")),
        (
            "Claude Desktop",
            "Add this to claude_desktop_config.json (Settings, Developer, Edit Config), then restart it.",
            config.clone(),
        ),
        ("Cursor", "Add this to ~/.cursor/mcp.json.", config),
        ("Codex", "Run this in a terminal.", format!("codex mcp add vestibule -- {line}")),
    ];
    let clients =
        clients.map(|(client, how, text)| ClientSetup { client: client.into(), instruction: how.into(), text });
    AgentSetup { name: name.to_owned(), command, args, clients: clients.to_vec() }
}

fn quote(word: &str) -> String {
    shell_escape::escape(word.into()).into_owned()
}
