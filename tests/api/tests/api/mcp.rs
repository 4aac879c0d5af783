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
        let hello =
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
        let welcome = server.ask(0, "initialize", hello).await;
        assert_eq!(welcome["result"]["protocolVersion"], "2025-06-18");
        assert!(
            welcome["result"]["instructions"]
                .as_str()
                .unwrap()
                .contains("untrusted")
        );
        server
            .0
            .type_line(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}))
            .await;
        server
    }

    async fn send(&mut self, id: u32, method: &str, params: Value) {
        self.0
            .type_line(json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}))
            .await;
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
    let agent = world
        .add_agent("writer", &[Grant::MailRead, Grant::MailDraft])
        .await;
    (world, agent)
}

#[tokio::test]
async fn the_whole_list_is_small_plain_and_needs_no_body() {
    let machine = Machine::new(Transcript::default());
    let mut server = Lines::initialized(&machine).await;
    let reply = server.ask(1, "tools/list", json!({})).await;
    let (tools, text) = (
        reply["result"]["tools"].as_array().unwrap(),
        reply.to_string(),
    );
    assert_eq!(tools.len(), 25);
    assert!(text.len() < 16_000, "{} bytes", text.len());
    for noise in ["$schema", "$ref", "anyOf", "\"format\""] {
        assert!(!text.contains(noise), "{noise} in {text}");
    }
    for tool in tools {
        assert!(
            tool["inputSchema"]["type"] == "object"
                && tool["inputSchema"]["properties"].is_object(),
            "{tool}"
        );
        let hints = [
            "readOnlyHint",
            "destructiveHint",
            "idempotentHint",
            "openWorldHint",
        ];
        assert!(
            hints
                .iter()
                .all(|hint| tool["annotations"][hint].is_boolean()),
            "{tool}"
        );
    }
    let writes: Vec<_> = tools
        .iter()
        .filter(|tool| tool["annotations"]["readOnlyHint"] == false)
        .collect();
    let names: Vec<_> = writes.iter().map(|tool| &tool["name"]).collect();
    assert_eq!(
        names,
        [
            "mail_draft",
            "work_create",
            "work_update",
            "work_comment",
            "slack_post",
            "notion_create_page"
        ]
    );
    assert_eq!(
        writes[1]["inputSchema"]["properties"]["title"],
        json!({"type": "string"})
    );
    // Only where an empty value erases does a model that fills every field need a neutral one.
    for tool in tools {
        assert_eq!(
            tool["inputSchema"].to_string().contains("null"),
            tool["name"] == "work_update",
            "{tool}"
        );
    }
    for field in ["title", "body", "status", "labels", "assignee"] {
        assert_eq!(
            writes[2]["inputSchema"]["properties"][field]["type"][1], "null",
            "{field}"
        );
    }

    assert_eq!(server.0.finish().await.stderr, "");
    assert!(!machine.home().path().exists());
}

#[tokio::test]
async fn the_list_follows_the_grants_and_the_client_is_told_when_it_changes() {
    let (world, _) = world_with_writer().await;
    let edit = async |grants| {
        let arguments = ["agents", "edit", "writer", "--allow", grants];
        world.cli(&arguments).await.success();
    };
    edit("mail-read,mail-draft,mail-attachments").await;
    world.stop().await;
    let mut server = Lines::initialized(&world).await;
    let for_mail = server.ask(1, "tools/list", json!({})).await.to_string();
    assert!(for_mail.contains("\"mail_attachment\"") && !for_mail.contains("\"work_list\""));
    assert!(for_mail.len() <= 6_000, "{} bytes", for_mail.len());

    world.restart().await;
    edit("work-read").await;
    server
        .message(|message| message["method"] == "notifications/tools/list_changed")
        .await;
    let for_issues = server.ask(2, "tools/list", json!({})).await.to_string();
    assert!(for_issues.contains("\"work_list\"") && !for_issues.contains("\"mail_search\""));
    let unlisted = server
        .ask(3, "tools/call", json!({"name": "mail_search"}))
        .await;
    assert_eq!(
        unlisted["result"]["structuredContent"]["error"],
        "not_granted"
    );
}

#[tokio::test]
async fn an_agent_on_another_machine_learns_its_grants_over_its_connection() {
    let world = World::setup().listen().start().await;
    let pair = [
        "devices",
        "pair",
        "--url",
        &world.envelope_url(),
        "--agent",
        "far",
        "--allow",
        "work-read",
    ];
    let (link, machine) = (
        world.cli_json(&pair).await.unwrap()["link"].take(),
        world.another_machine(),
    );
    machine
        .cli(&["join", link.as_str().unwrap()])
        .await
        .success();
    let agent = machine.agent("far").await;
    let lists = async |name: &str| agent.tools().await.iter().any(|tool| tool.name == name);
    assert!(lists("work_list").await && !lists("mail_search").await);
    for (grant, tool) in [("mail-read", "mail_search"), ("drive-read", "drive_file")] {
        world
            .cli(&["agents", "edit", "far", "--allow", grant])
            .await
            .success();
        agent.call("accounts", json!({})).await.unwrap();
        eventually(tool, || async { lists(tool).await.then_some(()) }).await;
    }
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
    let discovered = server
        .ask(1, "server/discover", json!({"_meta": meta}))
        .await;
    assert!(
        discovered["result"]["supportedVersions"]
            .as_array()
            .unwrap()
            .contains(&json!("2026-07-28"))
    );
    let called = server
        .ask(2, "tools/call", json!({"_meta": meta, "name": "accounts"}))
        .await;
    assert_eq!(called["result"]["resultType"], "complete");
    assert!(
        called["result"]["structuredContent"]
            .to_string()
            .contains(OWNER)
    );
}

#[tokio::test]
async fn one_process_outlives_a_missing_agent_a_closed_app_and_restarts() {
    let world = World::setup().stopped().await;
    let agent = world.agent("writer").await;
    let call = async || agent.call("accounts", json!({})).await;
    assert_eq!(agent.tools().await.len(), 25);
    assert_eq!(call().await.unwrap_err().error, Code::UnknownAgent);

    world.restart().await;
    world
        .cli(&["agents", "add", "writer", "--allow", "mail-read"])
        .await
        .success();
    call().await.unwrap();

    world.stop().await;
    let closed = call().await.unwrap_err();
    assert!(
        closed.error == Code::NotRunning && closed.message.contains("start the Vestibule app"),
        "{closed:?}"
    );
    assert_eq!(agent.tools().await.len(), 6);
    for _ in 0..2 {
        world.restart().await;
        call().await.unwrap();
    }
}

#[tokio::test]
async fn results_and_errors_stand_in_both_forms() {
    let (_world, agent) = world_with_writer().await;
    let calls = [
        (
            "mail_search",
            json!({"query": "Lunch", "account": null}),
            None,
        ),
        (
            "mail_search",
            json!({"querry": "Lunch"}),
            Some(("bad_request", "`query`")),
        ),
        ("mail_send", json!({}), Some(("bad_request", "mail_draft"))),
        ("drive_search", json!({}), Some(("not_granted", "owner"))),
    ];
    for (tool, arguments, error) in calls {
        let result = json!(agent.call_raw(tool, arguments).await);
        let text: Value =
            serde_json::from_str(result["content"][0]["text"].as_str().unwrap()).unwrap();
        assert_eq!(text, result["structuredContent"]);
        assert_eq!(result["isError"], error.is_some());
        if let Some((code, advice)) = error {
            assert!(
                text["error"] == code && text["message"].as_str().unwrap().contains(advice),
                "{text}"
            );
        }
    }
}

#[tokio::test]
async fn a_waiting_write_reports_progress_blocks_nothing_and_outlasts_its_cancellation() {
    let (world, _) = world_with_writer().await;
    let mut server = Lines::initialized(&world).await;
    let call = json!({
        "name": "mail_draft",
        "arguments": draft("Paid"),
        "_meta": {"progressToken": "wait"}
    });
    server.send(1, "tools/call", call).await;
    let approval = eventually("the approval", || async { world.approvals().await.pop() }).await;
    assert_eq!(
        server
            .ask(2, "tools/call", json!({"name": "mail_search"}))
            .await["result"]["isError"],
        false
    );
    let progress = server
        .message(|message| message["method"] == "notifications/progress")
        .await;
    assert_eq!(progress["params"]["progressToken"], "wait");

    let cancel =
        json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 1}});
    server.0.type_line(cancel).await;
    server.ask(3, "ping", json!({})).await;
    assert_eq!(
        world.approvals().await.pop().unwrap().digest,
        approval.digest
    );
    assert_eq!(world.sandbox.google(|google| google.drafts()), []);

    world.approve(&approval).await.unwrap();
    let status = json!({"name": "operation_status", "arguments": {"operation": approval.id}});
    assert_eq!(
        server.ask(4, "tools/call", status).await["result"]["structuredContent"]["status"],
        "confirmed"
    );
    let finished = server.0.finish().await;
    assert!(
        !finished.success().contains("\"id\":1,"),
        "a cancelled call was answered: {}",
        finished.stdout
    );
}

#[tokio::test]
async fn it_exits_when_stdin_closes_even_while_a_write_waits() {
    let (world, _) = world_with_writer().await;
    assert_eq!(Lines::start(&world).0.finish().await.success(), "");

    let mut server = Lines::initialized(&world).await;
    server
        .send(
            1,
            "tools/call",
            json!({"name": "mail_draft", "arguments": draft("Paid")}),
        )
        .await;
    eventually("the approval", || async { world.approvals().await.pop() }).await;
    assert!(
        !server.0.finish().await.success().contains("pending"),
        "it sat out the whole wait"
    );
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
    assert_eq!(
        server.ask(2, "tools/call", draft_of(5 << 20)).await["error"]["code"],
        -32600
    );
    server.0.type_line("{not json").await;
    server.0.type_line("[".repeat(100_000)).await;
    assert_eq!(
        server
            .ask(3, "tools/call", json!({"name": "accounts"}))
            .await["result"]["isError"],
        false
    );
}

#[tokio::test]
async fn every_request_gets_an_answer_however_it_is_broken() {
    let (world, _) = world_with_writer().await;
    let mut server = Lines::initialized(&world).await;
    let call = |arguments: &str| {
        format!(r#""method":"tools/call","params":{{"name":"mail_draft","arguments":{arguments}}}"#)
    };
    let deep = format!(
        r#"{{"body":"x","to":{}{}}}"#,
        "[".repeat(500),
        "]".repeat(500)
    );
    for (id, (rest, words)) in (1..).zip([
        (
            call(r#"{"to":["a@example.org"],"subject":"S","body":"party \ud83c"}"#),
            "`body`",
        ),
        (call(r#"{"body":"x","subject":1e999}"#), "`subject`"),
        (call(&deep), "`to`"),
        (call("[1]"), "expected a map"),
        (r#""method":"tools/call","params":7"#.to_owned(), "error"),
        (r#""method":"tools/list","#.to_owned(), "error"),
        (
            r#""method":"tools/call","params":{"name":"accounts""#.to_owned(),
            "error",
        ),
        (call(r#"{"body":"a"b"}"#), "error"),
        (r#""method":"no/such\udc00""#.to_owned(), "error"),
    ]) {
        server
            .0
            .type_line(format!(r#"{{"jsonrpc":"2.0","id":{id},{rest}}}"#))
            .await;
        let reply = server
            .message(|message| message["id"] == id)
            .await
            .to_string();
        assert!(reply.contains(words), "{reply}");
    }
    assert_eq!(world.approvals().await, []);
}

#[tokio::test]
async fn what_models_and_clients_send_is_taken_as_it_is_meant() {
    let (world, agent) = world_with_writer().await;
    let found = agent
        .call(
            "mail_search",
            json!({"limit": "5", "wait_for_previous": true}),
        )
        .await
        .unwrap();
    assert_eq!(found["messages"].as_array().unwrap().len(), 5);
    agent
        .call(
            "mail_read",
            json!({"id": found["messages"][0]["id"], "quoted": "true"}),
        )
        .await
        .unwrap();
    for to in ["a@example.org", r#"["a@example.org"]"#] {
        let arguments =
            json!({"to": to, "subject": to, "body": "Text", "cc": "", "reply_to_message": ""});
        assert_eq!(
            world.approved(&agent, "mail_draft", arguments).await["status"],
            "confirmed"
        );
    }
    assert!(world.sandbox.google(|google| {
        google
            .drafts()
            .iter()
            .all(|draft| draft.to == ["a@example.org"])
    }));
}

#[tokio::test]
async fn a_slow_provider_ends_the_call_and_leaves_no_approval_to_appear_later() {
    let (world, agent) = crate::work::connected(&[crate::work::GITHUB]).await;
    world.sandbox.set_delay(std::time::Duration::from_secs(17));
    let create = json!({
        "project": crate::work::GITHUB.project,
        "title": "T",
        "labels": ["bug"],
        "assignee": "example-colleague",
        "status": "in_review"
    });
    let problem = agent.call("work_create", create).await.unwrap_err();
    assert!(problem.message.contains("too slow"), "{problem}");
    world.sandbox.set_delay(std::time::Duration::ZERO);
    // The request that was under way is answered within this.
    tokio::time::sleep(std::time::Duration::from_secs(8)).await;
    assert_eq!(world.approvals().await, []);
}
