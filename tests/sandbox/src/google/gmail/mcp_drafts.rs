//! `create_draft` of Gmail's MCP server, which composes the message itself.

use mail_builder::{
    MessageBuilder,
    headers::{address::Address, raw::Raw},
};
use serde_json::{Value, json};

use super::{Decoded, find_message};
use crate::{
    google::{
        McpSwitches,
        api::Call,
        mcp::{Failure, ToolOutcome},
    },
    wire::{encode_form, now, timestamp},
};

pub(super) fn create(call: &mut Call, arguments: &Value) -> ToolOutcome {
    if !call.grant.has("gmail.drafts.create") {
        call.needs("gmail.compose gmail.modify")?;
    }
    let switches = &call.switches.mcp;
    let text = |name: &str| arguments[name].as_str().unwrap_or_default().to_owned();
    let mut builder = MessageBuilder::new().subject(text("subject"));
    for (name, header) in [("to", "To"), ("cc", "Cc"), ("bcc", "Bcc")] {
        let people: Vec<_> = arguments[name]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(Value::as_str)
            .collect();
        if people.iter().any(|address| address.contains(['<', ' '])) {
            return Err(Failure::Tool(
                "Invalid email address. Give it without a name.".into(),
            ));
        } else if !people.is_empty() {
            builder = builder.header(
                header,
                Address::new_list(people.into_iter().map(|it| it.to_owned().into()).collect()),
            );
        }
    }
    let mut plain = with_links_wrapped(&text("body"), switches);
    let mut html = format!("<div dir=\"auto\">{}</div>", as_html(&plain));
    let (mut thread, mut has_plain) = (None, true);
    if let Some(id) = arguments["replyToMessageId"].as_str() {
        let message = find_message(call, id)?;
        let original = Decoded::of(&message.raw);
        let heading = format!(
            "On {}, {} wrote:",
            timestamp(message.date).strftime("%a, %b %-d, %Y"),
            message.header("From")
        );
        plain += &format!("\n\n{heading}\n");
        plain.extend(original.text.lines().map(|line| format!("> {line}\n")));
        html += &format!(
            "<div class=\"gmail_extra\"><br/>{}<blockquote \
             class=\"gmail_quote\">{}</blockquote></div>",
            as_html(&heading),
            original.html.unwrap_or_else(|| as_html(&original.text))
        );
        builder = builder.header(
            "In-Reply-To",
            Raw::new(message.header("Message-ID").to_owned()),
        );
        (thread, has_plain) = (Some(message.thread.clone()), !switches.html_only_reply);
    }
    if has_plain {
        builder = builder.text_body(plain);
    }
    let raw = builder
        .html_body(format!("<html><body>{html}</body></html>"))
        .write_to_vec()
        .expect("writing to memory");
    let mailbox = &mut call.user.mailbox;
    let id = mailbox.create_draft(&raw, thread.as_deref(), call.switches);
    let id = id.ok_or_else(|| Failure::Tool("Invalid To header".into()))?;
    let thread = mailbox.draft_message(&id).map(|message| &message.thread);
    Ok(json!({"id": id, "threadId": thread}))
}

fn as_html(text: &str) -> String {
    html_escape::encode_text(text).replace('\n', "<br/>")
}

fn with_links_wrapped(text: &str, switches: &McpSwitches) -> String {
    let wrap = |word: &str| {
        let link = word.trim_end().trim_end_matches(['.', ',', '!', '?']);
        let is_domain =
            !link.contains('@') && [".com", ".org", ".net"].iter().any(|it| link.ends_with(it));
        let target = match link.starts_with("http") {
            _ if !switches.wrap_links => return word.to_owned(),
            true if switches.garble_links => link.replace("=17", "\u{17}"),
            true => link.to_owned(),
            false if is_domain => format!("http://{link}"),
            false => return word.to_owned(),
        };
        let query = encode_form([
            ("q", &*target),
            ("source", "gmail"),
            ("ust", &now().to_string()),
            ("sa", "E"),
        ]);
        format!("https://www.google.com/url?{query}{}", &word[link.len()..])
    };
    text.split_inclusive(char::is_whitespace)
        .map(wrap)
        .collect()
}
