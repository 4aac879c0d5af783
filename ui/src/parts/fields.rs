//! Forms and their inputs. Each input has a real label.

use super::{use_focus, use_id, words};
use std::collections::BTreeSet;
use vestibule_protocol::reveal_line;
use web_sys::{HtmlInputElement, HtmlTextAreaElement};
use yew::prelude::*;

/// A form that Return submits.
pub fn form(submit: Callback<()>, content: Html) -> Html {
    let onsubmit = submit.reform(|event: SubmitEvent| event.prevent_default());
    html! { <form class="stack" {onsubmit}>{ content }</form> }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Entry {
    #[default]
    Line,
    Lines,
    Search,
    Secret,
}

#[derive(PartialEq, Properties)]
pub struct FieldProps {
    pub label: AttrValue,
    pub value: UseStateHandle<String>,
    #[prop_or_default]
    pub entry: Entry,
    #[prop_or_default]
    pub hint: Option<&'static str>,
    #[prop_or_default]
    pub placeholder: Option<AttrValue>,
    #[prop_or_default]
    pub required: bool,
    #[prop_or_default]
    pub focus: bool,
    /// A button beside the input.
    #[prop_or_default]
    pub children: Html,
}

#[component]
pub fn Field(
    FieldProps {
        label,
        value,
        entry,
        hint,
        placeholder,
        required,
        focus,
        children,
    }: &FieldProps,
) -> Html {
    let (id, node) = (use_id(), use_focus(*focus));
    let hint_id = hint.map(|_| format!("{id}-hint"));
    let kind = match entry {
        Entry::Search => "search",
        Entry::Secret => "password",
        Entry::Line | Entry::Lines => "text",
    };
    let oninput = callback!([value] move |event: InputEvent| {
        let area = event.target_dyn_into::<HtmlTextAreaElement>().map(|area| area.value());
        value.set(
            area.unwrap_or_else(|| event.target_unchecked_into::<HtmlInputElement>().value())
        );
    });
    html! {
        <div class="field tight">
            <label for={&id}>{ label }</label>
            <div class="row">
                <@{if *entry == Entry::Lines { "textarea" } else { "input" }}
                    ref={node} id={&id} type={(*entry != Entry::Lines).then_some(kind)}
                    value={(**value).clone()}
                    {oninput} {placeholder} required={*required} aria-describedby={hint_id.clone()}
                    autocomplete="off" spellcheck="false" />
                { children.clone() }
            </div>
            { hint.map(|hint| html! { <p id={hint_id} class="muted small">{ words(hint) }</p> }) }
        </div>
    }
}

#[derive(PartialEq, Properties)]
pub struct ChoiceProps {
    pub label: AttrValue,
    pub checked: bool,
    pub onchange: Callback<bool>,
    #[prop_or_default]
    pub hint: Option<AttrValue>,
    /// Makes it a radio button of this group, in place of a checkbox.
    #[prop_or_default]
    pub group: Option<AttrValue>,
    #[prop_or_default]
    pub disabled: bool,
}

#[component]
pub fn Choice(
    ChoiceProps {
        label,
        checked,
        onchange,
        hint,
        group,
        disabled,
    }: &ChoiceProps,
) -> Html {
    let id = use_id();
    let hint_id = hint.as_ref().map(|_| format!("{id}-hint"));
    let onchange =
        onchange.reform(|event: Event| event.target_unchecked_into::<HtmlInputElement>().checked());
    html! {
        <div class={classes!("choice", checked.then_some("chosen"))}>
            <input id={&id} type={if group.is_some() { "radio" } else { "checkbox" }} name={group}
                checked={*checked}
                disabled={*disabled} aria-describedby={hint_id.clone()} {onchange} />
            <div class="grow">
                <label for={&id}><bdi>{ reveal_line(label) }</bdi></label>
                {
                    hint.as_ref().map(
                        |hint| html! {
                            <p id={hint_id} class="muted small">{ reveal_line(hint) }</p>
                        }
                    )
                }
            </div>
        </div>
    }
}

/// A list that drops down.
pub fn select<T: Clone + PartialEq + 'static>(
    label: &'static str,
    options: Vec<(T, String)>,
    chosen: &T,
    onchange: Callback<T>,
) -> Html {
    let shown: Html = options
        .iter()
        .map(|(value, name)| {
            html! { <option selected={value == chosen}>{ reveal_line(name) }</option> }
        })
        .collect();
    let onchange = onchange.filter_reform(move |event: Event| {
        let index = js_sys::Reflect::get(&event.target()?.into(), &"selectedIndex".into()).ok()?;
        options
            .get(index.as_f64()? as usize)
            .map(|(value, _)| value.clone())
    });
    html! {
        <label class="field tight select">
            <span>{ label }</span>
            <select aria-label={label} onchange={move |event| { onchange.emit(event); }}>
                { shown }
            </select>
        </label>
    }
}

/// Choices side by side under one question.
pub fn choices(question: &str, choices: impl IntoIterator<Item = Html>) -> Html {
    html! {
        <div><fieldset><legend>{ question }
        </legend><div class="columns">{ for choices }</div></fieldset></div>
    }
}

/// A checkbox's callback that puts `item` into the set, or takes it out.
pub fn toggle<T: Clone + Ord + 'static>(
    set: &UseStateHandle<BTreeSet<T>>,
    item: T,
) -> Callback<bool> {
    callback!([set] move |on| {
        let others = set.iter().filter(|other| **other != item).cloned();
        set.set(others.chain(bool::then(on, || item.clone())).collect());
    })
}
