//! `chat.postMessage`, and what Slack makes of a text.

use serde_json::{Value, json};

use super::{OWNER, Slack, ok, refuse};
use crate::{
    secrets::random,
    wire::{Outcome, Request, sparse},
};

fn rewritten(text: &str) -> String {
    let word = |word: &str| match word.starts_with("https://") {
        true => format!("<{word}>"),
        false => word.replace('🙂', ":slightly_smiling_face:"),
    };
    text.split(' ').map(word).collect::<Vec<_>>().join(" ")
}

impl Slack {
    pub(super) fn post_message(&mut self, key: &str, request: &Request) -> Outcome {
        let (mut given, drops_markers) = (request.json(), self.switches.drop_markers);
        let workspace = self.workspace(key);
        if !workspace.has_scope("chat:write") {
            return Err(refuse(request, "missing_scope"));
        }
        let text = given["text"].as_str().unwrap_or_default().to_owned();
        let channel = match workspace
            .channels
            .iter_mut()
            .find(|it| given["channel"] == it.id)
        {
            None => Err("channel_not_found"),
            Some(channel) if channel.is_archived => Err("is_archived"),
            Some(channel) if !channel.is_member => Err("not_in_channel"),
            Some(_) if text.is_empty() => Err("no_text"),
            Some(channel) => Ok(channel),
        };
        let channel = channel.map_err(|error| refuse(request, error))?;
        for block in given["blocks"]
            .as_array_mut()
            .into_iter()
            .flatten()
            .filter(|_| drops_markers)
        {
            block["block_id"] = random(5).into();
        }
        // A reply to a message that is gone becomes a post to the channel, with no word of it.
        let parent = channel
            .messages
            .iter()
            .find(|it| given["thread_ts"] == it.ts)
            .map(|it| it.parent.clone().unwrap_or(it.ts.clone()));
        let unfurls = given["unfurl_links"] != false && text.contains("https://");
        let notifies = text.contains("<!")
            || text.contains("<@")
            || given["link_names"] == true && text.contains('@');
        let message = channel.say(OWNER, &rewritten(&text));
        message.parent = parent;
        message.more = sparse(json!({
            "blocks": given["blocks"],
            "bot_id": "B0VESTIBULE",
            "app_id": "A0VESTIBULE",
            "bot_profile": {"name": "Vestibule"},
            "attachments": unfurls.then(|| json!([{"title": "Example Domain"}])),
        }));
        let message = message.clone();
        let has_charset = request
            .header("content-type")
            .is_some_and(|kind| kind.contains("charset"));
        let answer: Value = sparse(json!({
            "channel": channel.id,
            "ts": message.ts,
            "message": channel.render(&message),
            "warning": (!has_charset).then_some("missing_charset"),
        }));
        let id = channel.id.clone();
        self.loud_posts.extend((unfurls || notifies).then_some(id));
        Ok(ok(answer))
    }
}
