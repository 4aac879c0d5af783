//! Every request that Vestibule can make to Linear. Its MCP server also has tools that delete,
//! share and merge, all at one address, so the rules read the message.

use vestibule_custody::Purpose::{Read, SignIn, Write};
use vestibule_custody::Rule;
use vestibule_mcp::messages::{arguments_of_call, only_reads};

const IDENTIFYING_TOOLS: &[&str] = &["get_user", "get_workspace"];
const READING_TOOLS: &[&str] = &[
    "get_issue",
    "get_team",
    "get_user",
    "list_comments",
    "list_issue_labels",
    "list_issue_statuses",
    "list_issues",
    "list_teams",
    "list_users",
];

pub const RULES: &[Rule] = &[
    Rule::new(
        SignIn,
        "GET",
        "mcp.linear.app/.well-known/oauth-protected-resource/mcp",
    ),
    Rule::new(
        SignIn,
        "GET",
        "mcp.linear.app/.well-known/oauth-authorization-server",
    ),
    Rule::new(SignIn, "POST", "mcp.linear.app/register"),
    Rule::new(SignIn, "POST", "mcp.linear.app/token"),
    Rule::new(SignIn, "POST", "mcp.linear.app/revoke"),
    Rule::new(SignIn, "POST", "api.linear.app/oauth/token"),
    Rule::new(SignIn, "POST", "api.linear.app/oauth/revoke"),
    Rule::new(SignIn, "POST", "mcp.linear.app/mcp")
        .with_body(|body| only_reads(body, IDENTIFYING_TOOLS)),
    Rule::new(Read, "POST", "mcp.linear.app/mcp").with_body(|body| only_reads(body, READING_TOOLS)),
    Rule::new(Write, "POST", "mcp.linear.app/mcp").with_body(saves),
];

/// With an `id`, `save_comment` would overwrite a comment.
fn saves(body: &[u8]) -> bool {
    arguments_of_call(body, &["save_issue"]).is_some()
        || arguments_of_call(body, &["save_comment"]).is_some_and(|given| given["id"].is_null())
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::{Value, json};
    use vestibule_custody::{ApiRequest, Purpose};

    fn purposes(message: Value) -> Vec<Purpose> {
        let request = ApiRequest::post(crate::SERVER.url, &[])
            .unwrap()
            .json(&message);
        [SignIn, Read, Write]
            .into_iter()
            .filter(|it| RULES.iter().any(|rule| rule.allows(*it, &request)))
            .collect()
    }

    fn call(tool: &str, arguments: Value) -> Value {
        json!({
            "jsonrpc": "2.0",
            "id": 1,
            "method": "tools/call",
            "params": {"name": tool, "arguments": arguments}
        })
    }

    #[test]
    fn a_save_passes_only_as_a_write() {
        assert_eq!(Rule::list(RULES, Write), ["POST mcp.linear.app/mcp"]);
        assert_eq!(purposes(call("save_issue", json!({}))), [Write]);
        assert_eq!(
            purposes(call("save_comment", json!({"issueId": "ENG-1"}))),
            [Write]
        );
        assert_eq!(purposes(call("list_issues", json!({}))), [Read]);
    }

    #[test]
    fn other_calls_do_not_pass() {
        for message in [
            call("delete_issue", json!({})),
            call("save_project", json!({})),
            call("save_comment", json!({"id": "1"})),
            json!([
                call("list_issues", json!({})),
                call("save_issue", json!({}))
            ]),
            json!({"method": "resources/read"}),
        ] {
            assert_eq!(purposes(message.clone()), [], "{message}");
        }
    }
}
