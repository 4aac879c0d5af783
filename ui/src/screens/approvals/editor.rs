//! Changing a request before approving it. The body checks the result, and the dialog shows it.

use crate::app::*;
use crate::hooks::*;
use crate::parts::*;
use vestibule_protocol::{Approval, Changes, EditApproval, EditableField, FieldValue};
use yew::prelude::*;

#[derive(PartialEq, Properties)]
pub struct EditorProps {
    pub approval: Approval,
    pub onend: Callback<()>,
    /// Stays in view below the fields.
    pub children: Html,
}

/// The parts of a card. What has been typed outlasts a revision by the agent.
#[component]
pub fn Editor(
    EditorProps {
        approval,
        onend,
        children,
    }: &EditorProps,
) -> Html {
    let (app, action) = (use_app(), use_action());
    let began_with = use_state(|| (approval.id.clone(), approval.sheet().editable.clone()));
    let (first_id, fields) = &*began_with;
    let untouched: Changes = fields
        .iter()
        .map(|field| (field.name.clone(), field.value.clone()))
        .collect();
    let values = use_state(|| untouched.clone());
    let is_changed = *values != untouched;

    let saved = callback!([app, onend] move |edited: Approval| {
        onend.emit(());
        app.tell(app.decide(&edited));
    });
    let edit = EditApproval {
        id: approval.id.clone(),
        digest: approval.digest.clone(),
        changes: (*values).clone(),
    };
    let save = action.call(edit, saved);
    let onkeydown = callback!([save, onend] move |event: KeyboardEvent| match event.key().as_str() {
        "Enter" if event.ctrl_key() || event.meta_key() => {
            event.prevent_default();
            save.emit(());
        }
        // One slip of a finger must not lose an edit.
        "Escape" if !is_changed => onend.emit(()),
        _ => {}
    });
    let input = |field: &EditableField| {
        let name = field.name.clone();
        let onchange = callback!([values] move |value| {
            let mut changed = (*values).clone();
            changed.insert(name.clone(), value);
            values.set(changed);
        });
        html! { <Input field={field.clone()} {onchange} /> }
    };
    html! {
        <>
            <div class="editor" onkeydown={&onkeydown}>
                { form(save.clone(), fields.iter().map(input).collect()) }
            </div>
            { children.clone() }
            <div class="tight foot" {onkeydown}>
                if *first_id != approval.id {
                    { callout(Tone::Warn, "The agent has revised this meanwhile. Saving keeps \
                        your version.".into()) }
                }
                { action.view() }
                <div class="actions">
                    <Button label="Save and approve…" look={Look::Primary} busy={action.busy()}
                        onpress={save} />
                    <Button label="Cancel" onpress={onend} />
                    { hint("`Ctrl+Enter` saves") }
                </div>
            </div>
        </>
    }
}

#[derive(PartialEq, Properties)]
struct InputProps {
    field: EditableField,
    onchange: Callback<FieldValue>,
}

#[component]
fn Input(InputProps { field, onchange }: &InputProps) -> Html {
    let first = match &field.value {
        FieldValue::Text(text) => text.clone(),
        FieldValue::List(items) => items.join(", "),
    };
    let typed = use_state(|| first.clone());
    let (onchange, untouched) = (onchange.clone(), field.value.clone());
    use_effect_with((*typed).clone(), move |typed| {
        onchange.emit(if *typed == first {
            untouched
        } else {
            FieldValue::Text(typed.clone())
        });
    });
    html! {
        <Field label={field.label.clone()} value={&typed} focus={field.is_long}
            entry={if field.is_long { Entry::Lines } else { Entry::Line }} />
    }
}
