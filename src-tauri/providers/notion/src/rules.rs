//! Every request that Vestibule can make to Notion. Its one scope also lets a token change and move
//! pages, all at one address, so the rules read the message.

use vestibule_custody::Purpose::{Read, SignIn, Write};
use vestibule_custody::Rule;
use vestibule_mcp::messages::{arguments_of_call, only_reads};

const READING_TOOLS: &[&str] = &["notion-search", "notion-fetch", "notion-get-users"];

pub const RULES: &[Rule] = &[
    Rule::new(
        SignIn,
        "GET",
        "mcp.notion.com/.well-known/oauth-protected-resource/mcp",
    ),
    Rule::new(
        SignIn,
        "GET",
        "mcp.notion.com/.well-known/oauth-authorization-server",
    ),
    Rule::new(SignIn, "POST", "mcp.notion.com/register"),
    Rule::new(SignIn, "POST", "mcp.notion.com/token"),
    Rule::new(Read, "POST", "mcp.notion.com/mcp").with_body(|body| only_reads(body, READING_TOOLS)),
    Rule::new(Write, "POST", "mcp.notion.com/mcp").with_body(creates_one_page),
];

fn creates_one_page(body: &[u8]) -> bool {
    arguments_of_call(body, &["notion-create-pages"]).is_some_and(|given| {
        given["pages"]
            .as_array()
            .is_some_and(|pages| pages.len() == 1)
            && given["parent"]["page_id"].is_string()
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;
    use vestibule_custody::ApiRequest;

    #[test]
    fn only_the_named_tools_pass_and_one_page_only_as_a_write() {
        assert_eq!(Rule::list(RULES, Write), ["POST mcp.notion.com/mcp"]);
        let parent = json!({"page_id": "1"});
        for (tool, arguments, expected) in [
            ("notion-fetch", json!({}), Some(Read)),
            (
                "notion-create-pages",
                json!({"parent": parent, "pages": [{}]}),
                Some(Write),
            ),
            (
                "notion-create-pages",
                json!({"parent": parent, "pages": [{}, {}]}),
                None,
            ),
            ("notion-create-pages", json!({"pages": [{}]}), None),
            ("notion-update-page", json!({}), None),
            ("notion-move-pages", json!({}), None),
            ("notion-create-comment", json!({}), None),
        ] {
            let call =
                json!({"method": "tools/call", "params": {"name": tool, "arguments": arguments}});
            let request = ApiRequest::post(crate::SERVER.url, &[])
                .unwrap()
                .json(&call);
            let passing = [SignIn, Read, Write]
                .into_iter()
                .filter(|it| RULES.iter().any(|rule| rule.allows(*it, &request)));
            assert!(passing.eq(expected), "{call}");
        }
    }
}
