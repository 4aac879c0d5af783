//! "See what it sees": a search of mail, run as one agent.

use crate::app::*;
use crate::hooks::*;
use crate::parts::*;
use serde_json::Value;
use vestibule_protocol::{PreviewAgent, Topic};
use yew::prelude::*;

#[derive(PartialEq, Properties)]
pub struct PreviewProps {
    pub agent: String,
}

#[component]
pub fn Preview(PreviewProps { agent }: &PreviewProps) -> Html {
    let (typed, query) = (use_state(String::new), use_state(|| None));
    let found = use_call(
        PreviewAgent {
            name: agent.clone(),
            query: (*query).clone(),
        },
        &[Topic::Agents],
    );
    let search = html! {
        <Field label="Search mail as this agent" entry={Entry::Search} value={&typed}
            placeholder="Such as: from:bank" hint="This does not count as a read of the agent's.">
            <Button label="Search" />
        </Field>
    };
    html! {
        <>
            { form(set(&query, Some((*typed).clone())), search) }
            { found.view(|result| messages(result)) }
        </>
    }
}

fn messages(result: &Value) -> Html {
    let text = |value: &Value| line(value.as_str().unwrap_or_default());
    let row = |message: &Value| {
        html! {
            <div>
                <p><strong>{ text(&message["subject"]) }</strong></p>
                <p class="muted small">{ text(&message["from"]) }</p>
                <p class="small">{ text(&message["snippet"]) }</p>
            </div>
        }
    };
    let rows = result["messages"]
        .as_array()
        .map(Vec::as_slice)
        .unwrap_or_default();
    let failures = result["failed"]
        .as_array()
        .into_iter()
        .flatten()
        .map(|it| &it["message"]);
    let notes = failures
        .chain(result.get("left_out"))
        .map(|note| callout(Tone::Warn, text(note)));
    html! {
        <div class="stack">
            <>{ for notes }</>
            <>{ for rows.iter().map(row) }</>
            if result["more"] == true {
                { hint("These are the newest. It can see more.") }
            } else if rows.is_empty() {
                { hint("It finds nothing.") }
            }
        </div>
    }
}
