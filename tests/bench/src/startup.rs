//! `vestibule mcp` from spawn to its tool list, and what it and an idle body hold in memory.

use crate::figures::{Figure, median, milliseconds_since};
use crate::usage::resident;
use serde_json::json;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;
use vestibule_harness::{World, draft, program};
use vestibule_protocol::Grant;
use vestibule_sandbox::{github, google, linear};

const RUNS: usize = 31;
const PEER_RUNS: usize = 7;

pub async fn measure(peers: &[String]) -> Vec<Figure> {
    drop_from_page_cache(&program("vestibule"));
    let world = World::start().await;
    world
        .connect_google(google::OWNER, &[Grant::MailDraft])
        .await;
    world.connect_github(github::OWNER).await;
    world.connect_linear(linear::STUDIO).await;
    let agent = world.add_agent("bench", Grant::ALL).await;
    let own = || world.command(&["mcp", "--agent", "bench"]).into_std();
    let runs: Vec<_> = (0..RUNS).map(|_| list_tools(own())).collect();
    let own_time = median(runs.iter().map(|run| run.0).collect());

    world.restart().await;
    let after_start = resident(world.body_pid());
    let found = agent.call("mail_search", json!({})).await.unwrap();
    for row in found["messages"].as_array().unwrap() {
        agent
            .call("mail_read", json!({"id": row["id"]}))
            .await
            .unwrap();
    }
    agent.call("work_list", json!({})).await.unwrap();
    world.approved(&agent, "mail_draft", draft("Paid")).await;

    let mut figures = vec![
        Figure::new("mcp: spawn to tools/list", own_time, "ms"),
        Figure::new("mcp: the whole tool list", runs[0].1 as f64 / 1000.0, "KB").at_most(16.0),
        Figure::new(
            "mcp: resident after listing",
            median(runs.iter().map(|run| run.2).collect()),
            "MiB",
        )
        .at_most(16.0),
        Figure::new("mcp: resident after 23 calls", resident(agent.pid()), "MiB").at_most(16.0),
        Figure::new(
            "idle body with three accounts: resident after start",
            after_start,
            "MiB",
        )
        .at_most(25.0),
        Figure::new(
            "idle body with three accounts: resident after those calls",
            resident(world.body_pid()),
            "MiB",
        )
        .at_most(25.0),
    ];
    for (number, peer) in (1..).zip(peers) {
        figures.extend(beside_peer(number, peer, own_time, world.folder()));
    }
    figures
}

/// The peer gets a throw-away home, and one run to warm up.
fn beside_peer(number: usize, peer: &str, own_time: f64, home: &Path) -> [Figure; 4] {
    let run = |_| {
        let mut command = Command::new("sh");
        command
            .arg("-c")
            .arg(format!("exec env {peer}"))
            .current_dir(home);
        command.env_clear().env("HOME", home).stderr(Stdio::null());
        command.env("PATH", std::env::var_os("PATH").unwrap_or_default());
        list_tools(command)
    };
    let runs: Vec<_> = (0..=PEER_RUNS).map(run).collect();
    let time = median(runs[1..].iter().map(|run| run.0).collect());
    [
        Figure::new(format!("peer {number}: spawn to tools/list"), time, "ms"),
        Figure::new("  ours, as a share of it", 100.0 * own_time / time, "%").at_most(2.0),
        Figure::new(
            "  resident",
            median(runs[1..].iter().map(|run| run.2).collect()),
            "MiB",
        ),
        Figure::new("  its tool list", runs[0].1 as f64 / 1000.0, "KB"),
    ]
}

/// Linux caches a file that was just linked in large blocks, and counts each whole block as
/// resident. An installed program is read from disk.
fn drop_from_page_cache(file: &Path) {
    std::fs::File::open(file).unwrap().sync_all().unwrap();
    let mut dd = Command::new("dd");
    dd.arg(format!("if={}", file.display()))
        .args(["iflag=nocache", "count=0", "status=none"]);
    assert!(dd.status().unwrap().success());
}

/// Milliseconds, the list's bytes, and MiB. By hand and blocking, so that no client library is in
/// the time.
fn list_tools(mut command: Command) -> (f64, usize, f64) {
    let hello = json!({
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "bench", "version": "1"}
    });
    let start = Instant::now();
    let mut server = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut input, mut lines) = (
        server.stdin.take().unwrap(),
        BufReader::new(server.stdout.take().unwrap()).lines(),
    );
    let mut send =
        |message: serde_json::Value| input.write_all(format!("{message}\n").as_bytes()).unwrap();
    let mut reply = || {
        let mut lines = lines.by_ref().map_while(Result::ok);
        lines
            .find(|line| line.contains("\"result\""))
            .expect("an MCP server that answers")
    };
    send(json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}));
    reply();
    send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
    send(json!({"jsonrpc": "2.0", "id": 2, "method": "tools/list"}));
    let list = reply();
    let measured = (milliseconds_since(start), list.len(), resident(server.id()));
    assert!(list.contains("inputSchema"));
    server.kill().unwrap();
    server.wait().unwrap();
    measured
}
