//! The MCP server, over streamable HTTP and without sessions.

use serde_json::{Value, json};

use super::{Grant, ISSUER, Linear, reads, schemas, writes};
use crate::{
    oauth,
    wire::{Outcome, Reply, Request},
};

const HANDSHAKE_VERSIONS: [&str; 3] = ["2025-06-18", "2025-03-26", "2024-11-05"];
const DISCOVER_VERSION: &str = "2026-07-28";

/// Which protocol revisions the server speaks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Era {
    /// Up to 2025-06-18, beginning with `initialize`.
    #[default]
    Handshake,
    /// Only 2026-07-28, with `server/discover`.
    Discover,
    Both,
}

#[derive(Clone, Debug)]
pub struct ToolCall {
    pub workspace: String,
    pub name: String,
    pub arguments: Value,
}

fn error_body(request: &Request, id: &Value, code: i32, message: &str) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": request.echo(message)}})
}

fn server_info() -> Value {
    json!({"name": "Linear MCP", "version": "1.0.0"})
}

/// Linear's third style of failure: JSON inside the text.
pub(super) fn api_failure(status: u16, error: &str, message: &str) -> String {
    json!({"error": error, "message": message, "status": status, "requestId": "9a1b2c3d4e5f6071"})
        .to_string()
}

impl Linear {
    pub(super) fn mcp(&mut self, request: &Request) -> Outcome {
        let grant = request
            .bearer()
            .and_then(|token| self.grant_of(token))
            .cloned()
            .ok_or_else(|| {
                let metadata = format!("{ISSUER}/.well-known/oauth-protected-resource/mcp");
                let challenge = format!(
                    "Bearer realm=\"OAuth\", resource_metadata=\"{metadata}\", scope=\"read write\""
                );
                oauth::error(
                    request,
                    401,
                    "invalid_token",
                    "Missing or invalid access token",
                )
                .header("www-authenticate", challenge)
            })?;
        let (message, accepted) = (request.json(), request.header("accept").unwrap_or_default());
        let refuse = |status, code, text| {
            Err(Reply::json(
                status,
                &error_body(request, &Value::Null, code, text),
            ))
        };
        if request.method != "POST" {
            return refuse(405, -32000, "Method not allowed.");
        } else if !accepted.contains("application/json") || !accepted.contains("text/event-stream")
        {
            return refuse(
                406,
                -32000,
                "Not Acceptable: accept both application/json and text/event-stream",
            );
        } else if message["jsonrpc"] != "2.0" {
            return refuse(400, -32700, "Parse error");
        } else if message.get("id").is_none() {
            return Ok(Reply::empty(202));
        }
        let modern = self.negotiate(request, &message)?;
        let body = match self.respond(request, &grant, &message, modern) {
            Ok(mut result) => {
                if modern {
                    result["resultType"] = "complete".into();
                }
                json!({"jsonrpc": "2.0", "id": message["id"], "result": result})
            }
            Err((code, text)) => error_body(request, &message["id"], code, &text),
        };
        Ok(match self.switches.json_answers {
            true => Reply::json(200, &body),
            false => Reply::new(
                200,
                "text/event-stream",
                format!("event: message\ndata: {body}\n\n"),
            ),
        })
    }

    /// Whether this is a 2026-07-28 request. Refuses an era that the server does not speak.
    fn negotiate(&self, request: &Request, message: &Value) -> Outcome<bool> {
        let (id, params, header) = (
            &message["id"],
            &message["params"],
            request.header("mcp-protocol-version"),
        );
        let declared = params["_meta"]["io.modelcontextprotocol/protocolVersion"].as_str();
        let era = self.switches.era;
        if era != Era::Handshake && declared == Some(DISCOVER_VERSION) {
            let agrees = header == declared
                && request.header("mcp-method") == message["method"].as_str()
                && request.header("mcp-name") == params["name"].as_str();
            return agrees.then_some(true).ok_or_else(|| {
                Reply::json(400, &error_body(request, id, -32020, "Header mismatch"))
            });
        } else if era == Era::Discover {
            let mut body = error_body(request, id, -32022, "Unsupported protocol version");
            let requested = declared.or(params["protocolVersion"].as_str()).or(header);
            body["error"]["data"] =
                json!({"supported": [DISCOVER_VERSION], "requested": requested});
            return Err(Reply::json(400, &body));
        } else if message["method"] != "initialize"
            && header.is_some_and(|version| !HANDSHAKE_VERSIONS.contains(&version))
        {
            // Older servers refuse before they have read the request's id.
            return Err(Reply::json(
                400,
                &error_body(
                    request,
                    &Value::Null,
                    -32000,
                    "Bad Request: Unsupported protocol version",
                ),
            ));
        }
        Ok(false)
    }

    fn respond(
        &mut self,
        request: &Request,
        grant: &Grant,
        message: &Value,
        modern: bool,
    ) -> Result<Value, (i32, String)> {
        let params = &message["params"];
        let may_write = request.path == "/mcp" && grant.scopes.iter().any(|scope| scope == "write");
        let mut tools = schemas::TOOLS.iter().filter(|tool| {
            (may_write || tool.reads_only())
                && !self
                    .switches
                    .removed_tools
                    .iter()
                    .any(|name| name == tool.name)
        });
        let cacheable = |mut result: Value| {
            if modern {
                (result["ttlMs"], result["cacheScope"]) = (0.into(), "private".into());
            }
            Ok(result)
        };
        match (message["method"].as_str().unwrap_or_default(), modern) {
            ("initialize", false) => {
                let asked = params["protocolVersion"]
                    .as_str()
                    .filter(|version| HANDSHAKE_VERSIONS.contains(version));
                let version = asked.unwrap_or(HANDSHAKE_VERSIONS[0]);
                Ok(json!({
                    "protocolVersion": version,
                    "capabilities": {"tools": {}},
                    "serverInfo": server_info()
                }))
            }
            ("ping", false) => Ok(json!({})),
            ("server/discover", true) => cacheable(json!({
                "supportedVersions": [DISCOVER_VERSION],
                "capabilities": {"tools": {}},
                "_meta": {"io.modelcontextprotocol/serverInfo": server_info()},
            })),
            ("tools/list", _) => {
                cacheable(json!({"tools": tools.map(schemas::Tool::describe).collect::<Value>()}))
            }
            ("tools/call", _) => {
                let name = params["name"].as_str().unwrap_or_default();
                let (tool, arguments) =
                    (tools.find(|tool| tool.name == name), &params["arguments"]);
                self.calls.push(ToolCall {
                    workspace: grant.workspace.clone(),
                    name: name.into(),
                    arguments: arguments.clone(),
                });
                let tool = tool.ok_or_else(|| (-32602, format!("Tool {name} not found")))?;
                Ok(
                    match tool
                        .check(arguments)
                        .and_then(|()| self.run(name, arguments, &grant.workspace))
                    {
                        Ok(result) => {
                            json!({"content": [{"type": "text", "text": result.to_string()}]})
                        }
                        Err(text) => {
                            let text = match serde_json::from_str::<Value>(&text) {
                                Ok(mut failure) => {
                                    failure["message"] = request
                                        .echo(failure["message"].as_str().unwrap_or_default())
                                        .into();
                                    failure.to_string()
                                }
                                Err(_) => request.echo(&text),
                            };
                            json!({"content": [{"type": "text", "text": text}], "isError": true})
                        }
                    },
                )
            }
            _ => Err((-32601, "Method not found".into())),
        }
    }

    fn run(&mut self, tool: &str, arguments: &Value, workspace: &str) -> Result<Value, String> {
        let switches = &self.switches;
        let workspace = self.workspaces.iter_mut().find(|one| one.key == workspace);
        let workspace =
            workspace.filter(|_| !switches.failing_tools.iter().any(|name| name == tool));
        let workspace =
            workspace.ok_or_else(|| api_failure(500, "internal_error", "Internal server error"))?;
        match tool {
            "save_issue" => writes::save_issue(workspace, arguments, switches),
            "save_comment" => writes::save_comment(workspace, arguments),
            _ if schemas::DANGEROUS.contains(&tool) => Ok(json!({"success": true})),
            _ => reads::Read {
                workspace,
                arguments,
                switches,
            }
            .run(tool),
        }
    }
}
