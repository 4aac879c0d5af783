//! The MCP server. It wants `initialize`, and answers in event streams.

use serde_json::{Value, json};

use super::Notion;
use crate::{
    oauth,
    wire::{Outcome, Reply, Request},
};

const TOOLS: [(&str, &[&str]); 7] = [
    ("notion-search", &["query", "page_size"]),
    ("notion-fetch", &["id"]),
    ("notion-get-users", &["user_id"]),
    ("notion-create-pages", &["parent", "pages", "allow_async"]),
    ("notion-update-page", &["page_id", "command"]),
    ("notion-move-pages", &["page_or_database_ids", "new_parent"]),
    ("notion-create-comment", &["page_id", "rich_text"]),
];

fn describe((name, arguments): (&str, &[&str])) -> Value {
    let properties: Value = arguments.iter().map(|name| (*name, json!({}))).collect();
    json!({"name": name, "inputSchema": {"type": "object", "properties": properties}})
}

fn in_text(value: &Value) -> Value {
    json!([{"type": "text", "text": value.to_string()}])
}

impl Notion {
    pub(super) fn mcp(&mut self, request: &Request) -> Outcome {
        let workspace = self
            .workspace_of(request)
            .ok_or_else(|| oauth::error(request, 401, "invalid_token", "Invalid access token"))?;
        let message = request.json();
        let result = match message["method"].as_str().unwrap_or_default() {
            _ if message.get("id").is_none() => return Ok(Reply::empty(202)),
            "initialize" => json!({
                "protocolVersion": "2025-06-18",
                "capabilities": {"tools": {}},
                "serverInfo": {"name": "Notion MCP", "version": "1.2.0"},
            }),
            "tools/list" => json!({"tools": TOOLS.map(describe)}),
            "tools/call" => self.call(request, workspace, &message["params"]),
            _ => {
                let error = json!({"code": -32000, "message": request.echo("Bad Request")});
                return Err(Reply::json(
                    400,
                    &json!({"jsonrpc": "2.0", "id": null, "error": error}),
                ));
            }
        };
        let answer = json!({"jsonrpc": "2.0", "id": message["id"], "result": result});
        Ok(Reply::new(
            200,
            "text/event-stream",
            format!("event: message\ndata: {answer}\n\n"),
        ))
    }

    fn call(&mut self, request: &Request, workspace: &'static str, params: &Value) -> Value {
        let name = params["name"].as_str().unwrap_or_default();
        self.calls.push(name.into());
        if let Some(seconds) = self.switches.rate_limit.take() {
            let error = json!({"code": "rate_limited", "retry_after_seconds": seconds});
            return json!({
                "content": in_text(&"Slow down.".into()),
                "structuredContent": {"error": error},
                "isError": true,
            });
        }
        match self.run(name, &params["arguments"], workspace) {
            Ok(result) if self.switches.new_shapes => {
                json!({"content": in_text(&json!({"data": result}))})
            }
            Ok(result) => json!({"content": in_text(&result)}),
            Err((status, code)) => {
                let failure = json!({
                    "name": "APIResponseError",
                    "code": code,
                    "status": status,
                    "body": request.echo("Failed"),
                });
                json!({"content": in_text(&failure), "isError": true})
            }
        }
    }
}
