//! Saying no to the open request, to the selected ones, or to all of an agent's, with one note.

use crate::app::*;
use crate::hooks::*;
use crate::parts::*;
use vestibule_protocol::{Approval, Decide, DenyMany, Operation, Operations, reveal_line};
use yew::prelude::*;

#[derive(PartialEq, Properties)]
pub struct DenyProps {
    pub approval: Approval,
    pub ticked: Vec<String>,
    pub of_agent: Vec<String>,
    pub onend: Callback<()>,
}

#[component]
pub fn Deny(
    DenyProps {
        approval,
        ticked,
        of_agent,
        onend,
    }: &DenyProps,
) -> Html {
    let (app, action) = (use_app(), use_action());
    let typed = use_state(String::new);
    let note = Some(typed.trim().to_owned()).filter(|note| !note.is_empty());
    // The next request is on the screen by then, so this must say which it means.
    let denied = callback!([app, onend] move |denied: Vec<Operation>| {
        let text = match denied.as_slice() {
            [only] => only.outcome_for_owner(),
            many => format!("Denied {} requests. Nothing was written.", many.len()),
        };
        app.show(Message::new(Tone::Plain, text));
        onend.emit(());
    });
    // By their ids, so that one which arrives meanwhile is not denied unseen.
    let deny_many = |ids: &[String]| {
        let request = DenyMany {
            ids: ids.to_vec(),
            agent: None,
            note: note.clone(),
        };
        action.call(
            request,
            denied.reform(|denied: Operations| denied.operations),
        )
    };
    let (label, submit) = if ticked.is_empty() {
        let denial = Decide {
            id: approval.id.clone(),
            digest: approval.digest.clone(),
            approve: false,
            note: note.clone(),
        };
        (
            "Deny this one".to_owned(),
            action.call(denial, denied.reform(|only| vec![only])),
        )
    } else {
        (format!("Deny these {}", ticked.len()), deny_many(ticked))
    };
    let all = format!(
        "Deny all {} from {}",
        of_agent.len(),
        reveal_line(&approval.agent)
    );
    let content = html! {
        <>
            <Field label="Note to the agent" value={&typed} focus=true
                placeholder="Optional, such as: make it shorter" />
            { action.view() }
            <div class="actions">
                <Button {label} look={Look::Danger} busy={action.busy()} />
                if of_agent.len() > 1 {
                    <Button label={all} look={Look::Danger} busy={action.busy()}
                        onpress={deny_many(of_agent)} />
                }
                <Button label="Cancel" onpress={onend} />
            </div>
        </>
    };
    form(submit, content)
}
