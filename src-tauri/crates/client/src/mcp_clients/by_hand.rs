//! What the owner runs or pastes to set up a client by hand.

use super::AgentServer;
use serde_json::json;
use std::path::Path;
use vestibule_home::Home;
use vestibule_protocol::{AgentSetup, ClientSetup};

/// PowerShell drops a bare `--`.
const END_OF_OPTIONS: &str = if cfg!(windows) { "\"--\"" } else { "--" };
const CLAUDE_DESKTOP: &str = if cfg!(windows) {
    "Add this to claude_desktop_config.json, then quit and restart it. If %LOCALAPPDATA%\\Packages \
     has a Claude folder, the file is in its LocalCache\\Roaming\\Claude; otherwise use Settings, \
     Developer, Edit Config."
} else {
    "Add this to claude_desktop_config.json (Settings, Developer, Edit Config), then restart it."
};

/// `program` is the absolute path of `vestibule`.
pub fn agent_setup(program: &Path, home: &Home, name: &str) -> AgentSetup {
    let server = AgentServer {
        program,
        home,
        agent: name,
    };
    let (command, args) = (server.command(), server.args());
    let words: Vec<_> = std::iter::once(&command)
        .chain(&args)
        .map(|word| quote(word))
        .collect();
    let line = words.join(" ");
    let (server, entry) = (
        server_name(&server),
        json!({"command": command, "args": args}),
    );
    let config = format!("{:#}", json!({"mcpServers": {&server: entry}}));
    let vs_code = format!(
        "{:#}",
        json!({"servers": {&server: {"type": "stdio", "command": command, "args": args}}})
    );
    let clients = [
        (
            "Claude Code",
            format!(
                "Run this in a terminal. If the name exists already, first run: claude mcp remove \
                 --scope user {server}"
            ),
            format!("claude mcp add --scope user {server} {END_OF_OPTIONS} {line}"),
        ),
        ("Claude Desktop", CLAUDE_DESKTOP.to_owned(), config.clone()),
        (
            "Cursor",
            "Add this to ~/.cursor/mcp.json.".to_owned(),
            config.clone(),
        ),
        (
            "Codex",
            format!("Run this in a terminal. It replaces any server that is named {server}."),
            format!("codex mcp add {server} {END_OF_OPTIONS} {line}"),
        ),
        (
            "VS Code",
            "Run the command \"MCP: Open User Configuration\", and add this.".to_owned(),
            vs_code,
        ),
        (
            "Gemini CLI",
            "Add this to ~/.gemini/settings.json. It starts servers only in trusted folders."
                .to_owned(),
            config,
        ),
    ];
    let clients = clients.map(|(client, how, text)| ClientSetup {
        client: client.into(),
        instruction: how,
        text,
    });
    AgentSetup {
        name: name.to_owned(),
        command,
        args,
        clients: clients.to_vec(),
    }
}

/// A client takes each name once, so only the oldest agent on this machine has the plain one.
fn server_name(server: &AgentServer) -> String {
    let AgentServer {
        home, agent: name, ..
    } = server;
    let keys = std::fs::read_dir(home.agents_folder())
        .into_iter()
        .flatten()
        .flatten();
    let oldest = keys
        .filter_map(|key| Some((key.metadata().ok()?.modified().ok()?, key.path())))
        .min();
    let is_oldest = oldest.is_none_or(|(_, path)| {
        path.file_stem()
            .is_some_and(|stem| stem.eq_ignore_ascii_case(name))
    });
    if is_oldest {
        "vestibule".to_owned()
    } else {
        server.own_name()
    }
}

fn quote(word: &str) -> String {
    shell_escape::escape(word.into()).into_owned()
}
