//! Google's MCP servers for Gmail, Calendar and Drive. They keep no sessions.

mod approval;
mod calendar_and_drive;
mod switches;
mod tools;

use serde_json::{Value, json};

pub use switches::McpSwitches;

use super::{Api, Google, api::Call, gmail};
use crate::wire::{Outcome, Reply, Request, paged, sparse};

const VERSION: &str = "2026-07-28";
const NOT_ENROLLED: &str = "Access to this tool requires that your Google Cloud project is \
    enrolled in the Google Workspace Developer Preview Program.";

/// Why a tool gave no result.
pub(super) enum Failure {
    /// A result with `isError` and this text.
    Tool(String),
    Http(Reply),
}

impl From<Reply> for Failure {
    /// What the API below refuses for its arguments comes back as the tool's error.
    fn from(reply: Reply) -> Self {
        let body: Value = serde_json::from_slice(&reply.body).unwrap_or_default();
        match (reply.status, body["error"]["message"].as_str()) {
            (400 | 404, Some(message)) => Self::Tool(message.into()),
            _ => Self::Http(reply),
        }
    }
}

pub(super) type ToolOutcome<T = Value> = Result<T, Failure>;

/// The page that `pageSize` and `pageToken` select.
pub(super) fn page<T>(
    call: &Call,
    arguments: &Value,
    items: Vec<T>,
    usual: usize,
    most: usize,
) -> ToolOutcome<(Vec<T>, Option<String>)> {
    let size = arguments["pageSize"]
        .as_u64()
        .map_or(usual, |size| most.min(size as usize));
    paged(
        items,
        arguments["pageToken"].as_str(),
        size.min(call.switches.page_cap),
    )
    .ok_or_else(|| Failure::Tool("Invalid page token".into()))
}

fn tool_error(request: &Request, text: &str, reason: Option<&str>) -> Value {
    let meta = reason.map(|reason| json!({"google.com/error": {"details": [{"reason": reason}]}}));
    sparse(json!({
        "content": [{"type": "text", "text": request.echo(text)}],
        "isError": true,
        "_meta": meta,
    }))
}

fn protocol_error(request: &Request, status: u16, code: i32, message: &str) -> Reply {
    let error = json!({"code": code, "message": request.echo(message)});
    Reply::json(
        status,
        &json!({"jsonrpc": "2.0", "id": request.json()["id"], "error": error}),
    )
}

fn add_unknown_fields(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(add_unknown_fields),
        Value::Object(fields) => {
            fields.values_mut().for_each(add_unknown_fields);
            fields.insert("addedLater".into(), json!({"anything": [1, null]}));
        }
        _ => {}
    }
}

impl Google {
    pub(super) fn mcp(&mut self, request: &Request, api: Api) -> Outcome {
        let message = request.json();
        let params = &message["params"];
        let is_modern = params["_meta"]["io.modelcontextprotocol/protocolVersion"] == VERSION;
        let headers_agree = request.header("mcp-protocol-version") == Some(VERSION)
            && request.header("mcp-method") == message["method"].as_str()
            && request.header("mcp-name") == params["name"].as_str();
        if message.get("id").is_none() {
            return Ok(Reply::empty(202));
        } else if is_modern && !headers_agree {
            return Err(protocol_error(request, 400, -32020, "Header mismatch"));
        }
        let server = json!({"name": "StatelessServer", "version": "ESF"});
        let capabilities = json!({"tools": {"listChanged": false}});
        // Only a call of a tool needs a token.
        let mut result = match message["method"].as_str().unwrap_or_default() {
            "initialize" => {
                json!({
                    "protocolVersion": "2025-03-26",
                    "capabilities": capabilities,
                    "serverInfo": server,
                })
            }
            "server/discover" => json!({
                "supportedVersions": [VERSION],
                "capabilities": capabilities,
                "ttlMs": 0,
                "cacheScope": "public",
                "_meta": {"io.modelcontextprotocol/serverInfo": server},
            }),
            "tools/list" => json!({"tools": tools::list(api), "ttlMs": 0, "cacheScope": "public"}),
            "tools/call" => self.call_tool(request, api, params)?,
            _ => return Err(protocol_error(request, 404, -32601, "Method not found")),
        };
        if is_modern && result["resultType"].is_null() {
            result["resultType"] = "complete".into();
        }
        let body = json!({"jsonrpc": "2.0", "id": message["id"], "result": result});
        Ok(match self.switches.mcp.event_stream {
            true => Reply::new(
                200,
                "text/event-stream",
                format!("event: message\ndata: {body}\n\n"),
            ),
            false => Reply::json(200, &body),
        })
    }

    fn call_tool(&mut self, request: &Request, api: Api, params: &Value) -> Outcome<Value> {
        if self.switches.mcp.unmarked_client {
            return Err(
                Reply::empty(401).header("www-authenticate", "Bearer error=\"invalid_token\"")
            );
        }
        let (tool, arguments) = (
            params["name"].as_str().unwrap_or_default(),
            &params["arguments"],
        );
        let mut call = self.begin_call(request, api)?;
        let switches = &call.switches.mcp;
        if !tools::takes(api, tool, arguments) {
            return Err(protocol_error(request, 200, -32602, "Invalid params"));
        } else if switches.preview_refusal {
            return Ok(tool_error(request, NOT_ENROLLED, None));
        } else if switches.policy_block {
            return Ok(tool_error(
                request,
                "Blocked by policy.",
                Some("AdminPolicyBlock"),
            ));
        } else if switches.needs_approval.contains(&tool)
            && let Some(instead) = approval::unless_given(request, params)?
        {
            return Ok(instead);
        }
        let outcome = match api {
            Api::Gmail => gmail::call_tool(&mut call, tool, arguments),
            Api::Calendar | Api::Drive => calendar_and_drive::call_tool(&mut call, tool, arguments),
        };
        let mut value = match outcome {
            Ok(_) if tool == "create_draft" && switches.lose_draft_reply => {
                return Err(Reply::empty(502));
            }
            Ok(value) => sparse(value),
            Err(Failure::Tool(text)) => return Ok(tool_error(request, &text, None)),
            Err(Failure::Http(reply)) => return Err(reply),
        };
        if switches.unknown_fields {
            add_unknown_fields(&mut value);
        }
        let mut result = json!({"content": [{"type": "text", "text": value.to_string()}]});
        if !switches.text_only {
            result["structuredContent"] = value;
        }
        Ok(result)
    }
}
