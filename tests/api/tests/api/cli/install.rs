//! Setting up MCP clients, on files in the shapes that they write.

use serde_json::{Value, json};
use std::path::PathBuf;
use vestibule_harness::{Agent, World};
use vestibule_protocol::{Code, Grant};
use vestibule_sandbox::google::OWNER;

const OTHER: &str = r#""other": { "command": "npx", "args": ["-y", "other"] }"#;

/// Each client's name, its file, and what that holds.
fn clients() -> [(&'static str, &'static str, String); 6] {
    let servers = format!("  \"mcpServers\": {{\n    {OTHER}\n  }}");
    [
        (
            "claude-code",
            ".claude.json",
            format!(
                "{{\n  \"numStartups\": \
            12345678901234567890,\n{servers},\n  \"projects\": {{}}\n}}"
            ),
        ),
        (
            "claude-desktop",
            ".config/Claude/claude_desktop_config.json",
            format!("\u{feff}{{\n{servers}\n}}\n").replace('\n', "\r\n"),
        ),
        ("cursor", ".cursor/mcp.json", format!("{{\n{servers}\n}}\n")),
        (
            "codex",
            ".codex/config.toml",
            "# Mine\nmodel = 'a' # \
            Why\n\n[mcp_servers.other]\ncommand = \"npx\"\n\n[tui]\nzoom = 1\n"
                .into(),
        ),
        (
            "vscode",
            ".config/Code/User/mcp.json",
            format!(
                "{{\n\t// Mine\n\t\"servers\": \
            {{\n\t\t{OTHER},\n\t}},\n\t\"inputs\": [],\n}}"
            ),
        ),
        (
            "gemini",
            ".gemini/settings.json",
            format!(
                "{{\n  /* Mine */\n  \"theme\": \
            \"Grüße\",\n{servers}\n}}\n"
            ),
        ),
    ]
}

async fn with_agents() -> World {
    let world = World::start().await;
    world.connect_google(OWNER, &[Grant::MailRead]).await;
    for name in ["Claude Code", "second"] {
        world.add_agent(name, &[Grant::MailRead]).await;
    }
    world
}

async fn agents(
    world: &World,
    action: &str,
    name: &str,
    client: &str,
) -> vestibule_protocol::Result<Value> {
    world
        .cli_json(&["agents", action, name, "--client", client])
        .await
}

fn read(file: &PathBuf) -> String {
    std::fs::read_to_string(file).unwrap()
}

#[tokio::test]
async fn two_agents_come_and_go_and_the_rest_of_each_file_stays() {
    let world = with_agents().await;
    for (client, path, before) in clients() {
        let file = world.write(path, &before);
        for (name, server) in [
            ("second", "vestibule"),
            ("Claude Code", "vestibule-Claude-Code"),
            ("second", "vestibule"),
        ] {
            assert_eq!(
                agents(&world, "install", name, client).await.unwrap()["server"],
                server
            );
        }
        assert_eq!(
            read(&file).matches("\"--agent\"").count(),
            2,
            "{}",
            read(&file)
        );
        for (name, removed) in [("second", true), ("Claude Code", true), ("second", false)] {
            assert_eq!(
                agents(&world, "uninstall", name, client).await.unwrap()["removed"],
                removed
            );
        }
        assert_eq!(read(&file), before, "{client}");
    }
}

#[tokio::test]
async fn the_official_client_starts_the_entry_that_was_written() {
    let world = with_agents().await;
    let real = world.write("dotfiles/mcp.json", "");
    std::fs::create_dir(world.folder().join(".cursor")).unwrap();
    std::os::unix::fs::symlink(&real, world.folder().join(".cursor/mcp.json")).unwrap();
    agents(&world, "install", "Claude Code", "cursor")
        .await
        .unwrap();
    let entry = &serde_json::from_str::<Value>(&read(&real)).unwrap()["mcpServers"]["vestibule"];
    let mut command = tokio::process::Command::new(entry["command"].as_str().unwrap());
    command
        .args(
            entry["args"]
                .as_array()
                .unwrap()
                .iter()
                .filter_map(Value::as_str),
        )
        .env_clear();
    let agent = Agent::launch("Claude Code", &mut command, &world.transcript).await;
    assert_eq!(
        agent.call("accounts", json!({})).await.unwrap()["agent"],
        "Claude Code"
    );
}

#[tokio::test]
async fn a_file_that_does_not_parse_is_refused_and_left_alone() {
    let world = with_agents().await;
    for (client, path, broken) in [
        ("cursor", ".cursor/mcp.json", &b"{\"mcpServers\": {"[..]),
        ("cursor", ".cursor/mcp.json", b"{\"a\": 1 \"b\": 2}"),
        ("cursor", ".cursor/mcp.json", b"{\"mcpServers\": []}"),
        ("cursor", ".cursor/mcp.json", b"[]"),
        ("cursor", ".cursor/mcp.json", b"\xff\xfe{\0}\0"),
        ("codex", ".codex/config.toml", b"[mcp_servers"),
        ("codex", ".codex/config.toml", b"mcp_servers = 5"),
    ] {
        let file = world.write(path, broken);
        let problem = agents(&world, "install", "second", client)
            .await
            .unwrap_err();
        assert!(
            problem.error == Code::BadSettings && problem.message.contains(path),
            "{problem}"
        );
        assert_eq!(std::fs::read(file).unwrap(), broken);
    }
    assert_eq!(
        agents(&world, "install", "nobody", "gemini")
            .await
            .unwrap_err()
            .error,
        Code::UnknownAgent
    );
}

#[tokio::test]
async fn a_clients_own_command_is_used_where_it_is_installed() {
    let world = with_agents().await;
    world.install("claude", "printf '%s|' \"$@\" > \"$HOME/called\"");
    agents(&world, "install", "Claude Code", "claude-code")
        .await
        .unwrap();
    let called = read(&world.folder().join("called"));
    assert!(
        called.starts_with("mcp|add|--scope|user|vestibule|--|/")
            && called.contains("|--agent|Claude Code|"),
        "{called}"
    );
    assert!(!world.folder().join(".claude.json").exists());
    world.install("codex", "exit 1");
    assert_eq!(
        agents(&world, "install", "second", "codex")
            .await
            .unwrap_err()
            .error,
        Code::BadSettings
    );
}

#[tokio::test]
async fn without_a_client_the_installed_ones_are_listed_and_nothing_changes() {
    let world = with_agents().await;
    let none = world.cli(&["agents", "install", "second"]).await;
    assert!(none.success().contains("No client was found"), "{none:?}");
    let early = ["agents", "install", "second", "--client", "cursor"];
    assert!(world.cli(&early).await.stderr.contains("was not found"));
    world.install("codex", "exit 1");
    let listed = world.cli_json(&["agents", "install", "second"]).await;
    assert_eq!(
        listed.unwrap()["clients"],
        serde_json::json!([
            {"client": "cursor", "agents": ["second"], "problem": null},
            {"client": "codex", "agents": [], "problem": null},
        ])
    );
}
