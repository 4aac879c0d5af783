//! A message's blocks as markup. Where there are blocks, people see those and not its `text`.

use crate::markup::escape;
use serde_json::Value;

pub fn markup(blocks: &[Value]) -> String {
    let lines: Vec<_> = blocks
        .iter()
        .map(of)
        .filter(|text| !text.is_empty())
        .collect();
    lines.join("\n")
}

fn children<'a>(node: &'a Value, field: &str) -> &'a [Value] {
    node[field].as_array().map_or(&[], Vec::as_slice)
}

fn of(node: &Value) -> String {
    let field = |name: &str| node[name].as_str().unwrap_or_default();
    let elements = children(node, "elements");
    let inline = || elements.iter().map(of).collect::<String>();
    match field("type") {
        "text" | "plain_text" | "markdown" | "raw_text" => escape(field("text")),
        "mrkdwn" => field("text").to_owned(),
        "link" => format!(
            "<{}|{}>",
            escape(field("url")).replace('|', "%7C"),
            escape(field("text"))
        ),
        "user" => format!("<@{}>", field("user_id")),
        "channel" => format!("<#{}>", field("channel_id")),
        "usergroup" => "<!subteam>".to_owned(),
        "broadcast" => format!("<!{}>", field("range")),
        "date" => format!("<!date^{}>", node["timestamp"]),
        "emoji" => emoji(field("unicode")).unwrap_or_else(|| format!(":{}:", field("name"))),
        "rich_text_section" => inline(),
        "rich_text_preformatted" => format!("```\n{}\n```", inline()),
        "rich_text_quote" => format!("&gt; {}", inline().replace('\n', "\n&gt; ")),
        "rich_text_list" => {
            let item = |(index, item): (usize, &Value)| match field("style") {
                "ordered" => format!("{}. {}", index + 1, of(item)),
                _ => format!("- {}", of(item)),
            };
            elements
                .iter()
                .enumerate()
                .map(item)
                .collect::<Vec<_>>()
                .join("\n")
        }
        "table" => {
            let cells = |row: &Value| {
                row.as_array()
                    .into_iter()
                    .flatten()
                    .map(of)
                    .collect::<Vec<_>>()
                    .join(" | ")
            };
            children(node, "rows")
                .iter()
                .map(cells)
                .collect::<Vec<_>>()
                .join("\n")
        }
        "image" | "video" | "file" => format!("[{}]", field("type")),
        "" => String::new(),
        // Sections, headers, contexts and buttons, and whatever kind is added next.
        _ => {
            let parts = [
                of(&node["text"]),
                markup(children(node, "fields")),
                markup(elements),
            ];
            parts
                .into_iter()
                .filter(|part| !part.is_empty())
                .collect::<Vec<_>>()
                .join("\n")
        }
    }
}

/// From code points such as `1f44d-1f3fd`.
fn emoji(points: &str) -> Option<String> {
    points
        .split('-')
        .map(|point| char::from_u32(u32::from_str_radix(point, 16).ok()?))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn blocks_give_their_text_in_order() {
        let section = |text: &str| {
            json!({
                "type": "rich_text_section",
                "elements": [{"type": "text", "text": text}],
            })
        };
        let list = json!({
            "type": "rich_text_list",
            "style": "ordered",
            "elements": [section("a<"), section("b")],
        });
        let blocks = [
            json!({"type": "header", "text": {"type": "plain_text", "text": "Build"}}),
            json!({"type": "section", "fields": [{"type": "mrkdwn", "text": "By <@U1>"}, 5]}),
            json!({"type": "rich_text", "elements": [list, {"type": "emoji", "unicode": "1f642"}]}),
        ];
        assert_eq!(markup(&blocks), "Build\nBy <@U1>\n1. a&lt;\n2. b\n🙂");
    }
}
