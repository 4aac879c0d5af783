//! `vestibule mcp`, through an MCP client and line by line.

use serde_json::{Value, json};
use vestibule_harness::{Machine, Process, Transcript, World, draft, eventually};
use vestibule_protocol::{Code, Grant};
use vestibule_sandbox::google::OWNER;

/// A server spoken to in JSON-RPC lines.
struct Lines(Process);

impl Lines {
    fn start(machine: &Machine) -> Self {
        Self(machine.spawn(&["mcp", "--agent", "writer"]))
    }

    async fn initialized(machine: &Machine) -> Self {
        let mut server = Self::start(machine);
        let client = json!({"name": "test", "version": "1"});
        let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
        let welcome = server.ask(0, "initialize", hello).await;
        assert_eq!(welcome["result"]["protocolVersion"], "2025-06-18");
        assert!(welcome["result"]["instructions"].as_str().unwrap().contains("untrusted"));
        server.0.type_line(json!({"jsonrpc": "2.0", "method": "notifications/initialized"})).await;
        server
    }

    async fn send(&mut self, id: u32, method: &str, params: Value) {
        self.0.type_line(json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params})).await;
    }

    async fn ask(&mut self, id: u32, method: &str, params: Value) -> Value {
        self.send(id, method, params).await;
        self.message(|message| message["id"] == id).await
    }

    async fn message(&self, fits: impl Fn(&Value) -> bool) -> Value {
        let parse = |line: &str| serde_json::from_str(line).expect("nothing but JSON on stdout");
        parse(&self.0.stdout_line(|line| fits(&parse(line))).await)
    }
}

async fn world_with_writer() -> (World, vestibule_harness::Agent) {
    let world = World::start().await;
    world.connect_google(OWNER, &[Grant::MailDraft]).await;
    let agent = world.add_agent("writer", &[Grant::MailRead, Grant::MailDraft]).await;
    (world, agent)
}

#[tokio::test]
async fn the_whole_list_is_small_plain_and_needs_no_body() {
    let machine = Machine::new(Transcript::default());
    let mut server = Lines::initialized(&machine).await;
    let reply = server.ask(1, "tools/list", json!({})).await;
    let (tools, text) = (reply["result"]["tools"].as_array().unwrap(), reply.to_string());
    assert_eq!(tools.len(), 15);
    assert!(text.len() < 12_000, "{} bytes", text.len());
    for noise in ["$schema", "$ref", "anyOf", "null", "\"format\""] {
        assert!(!text.contains(noise), "{noise} in {text}");
    }
    for tool in tools {
        assert!(tool["inputSchema"]["type"] == "object" && tool["inputSchema"]["properties"].is_object(), "{tool}");
        let hints = ["readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint"];
        assert!(hints.iter().all(|hint| tool["annotations"][hint].is_boolean()), "{tool}");
    }
    let writes: Vec<_> = tools.iter().filter(|tool| tool["annotations"]["readOnlyHint"] == false).collect();
    let names: Vec<_> = writes.iter().map(|tool| &tool["name"]).collect();
    assert_eq!(names, ["mail_draft", "work_create", "work_update", "work_comment"]);
    assert_eq!(writes[1]["inputSchema"]["properties"]["title"], json!({"type": "string"}));

    assert_eq!(server.0.finish().await.stderr, "");
    assert!(!machine.home().path().exists());
}

#[tokio::test]
async fn a_client_of_the_newer_protocol_needs_no_handshake() {
    let (world, _) = world_with_writer().await;
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientInfo": {"name": "test", "version": "1"},
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    let mut server = Lines::start(&world);
    let discovered = server.ask(1, "server/discover", json!({"_meta": meta})).await;
    assert!(discovered["result"]["supportedVersions"].as_array().unwrap().contains(&json!("2026-07-28")));
    let called = server.ask(2, "tools/call", json!({"_meta": meta, "name": "accounts"})).await;
    assert_eq!(called["result"]["resultType"], "complete");
    assert!(called["result"]["structuredContent"].to_string().contains(OWNER));
}

#[tokio::test]
async fn one_process_outlives_a_missing_agent_a_closed_app_and_restarts() {
    let world = World::setup().stopped().await;
    let agent = world.agent("writer").await;
    let call = async || agent.call("accounts", json!({})).await;
    assert_eq!(agent.tools().await.len(), 15);
    assert_eq!(call().await.unwrap_err().error, Code::UnknownAgent);

    world.restart().await;
    world.cli(&["agents", "add", "writer", "--allow", "mail-read"]).await.success();
    call().await.unwrap();

    world.stop().await;
    let closed = call().await.unwrap_err();
    assert!(closed.error == Code::NotRunning && closed.message.contains("start the Vestibule app"), "{closed:?}");
    assert_eq!(agent.tools().await.len(), 15);
    for _ in 0..2 {
        world.restart().await;
        call().await.unwrap();
    }
}

#[tokio::test]
async fn results_and_errors_stand_in_both_forms() {
    let (_world, agent) = world_with_writer().await;
    let calls = [
        ("mail_search", json!({"query": "Lunch", "account": null}), None),
        ("mail_search", json!({"querry": "Lunch"}), Some(("bad_request", "`query`"))),
        ("mail_send", json!({}), Some(("bad_request", "mail_draft"))),
        ("drive_search", json!({}), Some(("not_granted", "owner"))),
    ];
    for (tool, arguments, error) in calls {
        let result = json!(agent.call_raw(tool, arguments).await);
        let text: Value = serde_json::from_str(result["content"][0]["text"].as_str().unwrap()).unwrap();
        assert_eq!(text, result["structuredContent"]);
        assert_eq!(result["isError"], error.is_some());
        if let Some((code, advice)) = error {
            assert!(text["error"] == code && text["message"].as_str().unwrap().contains(advice), "{text}");
        }
    }
}

#[tokio::test]
async fn a_waiting_write_reports_progress_blocks_nothing_and_outlasts_its_cancellation() {
    let (world, _) = world_with_writer().await;
    let mut server = Lines::initialized(&world).await;
    let call = json!({"name": "mail_draft", "arguments": draft("Paid"), "_meta": {"progressToken": "wait"}});
    server.send(1, "tools/call", call).await;
    let approval = eventually("the approval", || async { world.approvals().await.pop() }).await;
    assert_eq!(server.ask(2, "tools/call", json!({"name": "mail_search"})).await["result"]["isError"], false);
    let progress = server.message(|message| message["method"] == "notifications/progress").await;
    assert_eq!(progress["params"]["progressToken"], "wait");

    let cancel = json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 1}});
    server.0.type_line(cancel).await;
    server.ask(3, "ping", json!({})).await;
    assert_eq!(world.approvals().await.pop().unwrap().digest, approval.digest);
    assert_eq!(world.sandbox.google(|google| google.drafts()), []);

    world.approve(&approval).await.unwrap();
    let status = json!({"name": "operation_status", "arguments": {"operation": approval.id}});
    assert_eq!(server.ask(4, "tools/call", status).await["result"]["structuredContent"]["status"], "confirmed");
    let finished = server.0.finish().await;
    assert!(!finished.success().contains("\"id\":1,"), "a cancelled call was answered: {}", finished.stdout);
}

#[tokio::test]
async fn it_exits_when_stdin_closes_even_while_a_write_waits() {
    let (world, _) = world_with_writer().await;
    assert_eq!(Lines::start(&world).0.finish().await.success(), "");

    let mut server = Lines::initialized(&world).await;
    server.send(1, "tools/call", json!({"name": "mail_draft", "arguments": draft("Paid")})).await;
    eventually("the approval", || async { world.approvals().await.pop() }).await;
    assert!(!server.0.finish().await.success().contains("pending"), "it sat out the whole wait");
    assert_eq!(world.approvals().await.len(), 1);
}

#[tokio::test]
async fn oversized_and_broken_lines_are_refused_and_the_next_is_served() {
    let (world, _) = world_with_writer().await;
    let mut server = Lines::initialized(&world).await;
    let draft_of = |bytes| json!({"name": "mail_draft", "arguments": {"body": "x".repeat(bytes)}});
    assert_eq!(
        server.ask(1, "tools/call", draft_of(2 << 20)).await["result"]["structuredContent"]["error"],
        "too_large"
    );
    assert_eq!(server.ask(2, "tools/call", draft_of(5 << 20)).await["error"]["code"], -32600);
    server.0.type_line("{not json").await;
    server.0.type_line("[".repeat(100_000)).await;
    assert_eq!(server.ask(3, "tools/call", json!({"name": "accounts"})).await["result"]["isError"], false);
}
