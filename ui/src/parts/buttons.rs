//! Buttons, among them those that open a page, copy a text or ask twice.

use super::{Icon, use_focus};
use crate::app::{Message, Tone, set, use_app};
use crate::browser::{self, Timer};
use vestibule_protocol::reveal;
use vestibule_protocol::window::Command;
use yew::platform::spawn_local;
use yew::prelude::*;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Look {
    #[default]
    Plain,
    Primary,
    Danger,
    Quiet,
}

#[derive(PartialEq, Properties)]
pub struct ButtonProps {
    pub label: AttrValue,
    /// Without it, the button submits its form.
    #[prop_or_default]
    pub onpress: Option<Callback<()>>,
    #[prop_or_default]
    pub look: Look,
    #[prop_or_default]
    pub icon: Option<Icon>,
    #[prop_or_default]
    pub disabled: bool,
    /// Ignores presses but, unlike `disabled`, keeps the focus.
    #[prop_or_default]
    pub busy: bool,
    /// Takes the focus when this becomes true.
    #[prop_or_default]
    pub focus: bool,
    #[prop_or_default]
    pub title: Option<AttrValue>,
}

#[component]
pub fn Button(props: &ButtonProps) -> Html {
    let node = use_focus(props.focus);
    let look = match props.look {
        Look::Plain => None,
        Look::Primary => Some("primary"),
        Look::Danger => Some("danger"),
        Look::Quiet => Some("quiet"),
    };
    let onclick = props
        .onpress
        .as_ref()
        .filter(|_| !props.busy)
        .map(|onpress| onpress.reform(drop::<MouseEvent>));
    html! {
        <button ref={node} type={if props.onpress.is_some() { "button" } else { "submit" }}
            {onclick}
            class={classes!("button", look)} disabled={props.disabled}
            aria-disabled={props.busy.then_some("true")}
            title={&props.title}>
            { props.icon }{ &props.label }
        </button>
    }
}

#[derive(PartialEq, Properties)]
pub struct LinkProps {
    pub label: AttrValue,
    pub url: String,
    #[prop_or_default]
    pub look: Look,
}

/// The page has no `href`: the shell checks each address before the browser gets it.
#[component]
pub fn Link(LinkProps { label, url, look }: &LinkProps) -> Html {
    let app = use_app();
    let onpress = callback!([url] move |()| app.tell(Command::Open { url: url.clone() }));
    html! { <Button {label} look={*look} icon={Icon::Outside} title={reveal(url)} {onpress} /> }
}

#[derive(PartialEq, Properties)]
pub struct CopyableProps {
    pub text: String,
    /// The button's label, which names what it copies.
    pub label: AttrValue,
    /// Shows only as much as fits on one line.
    #[prop_or_default]
    pub clipped: bool,
}

#[component]
pub fn Copyable(
    CopyableProps {
        text,
        label,
        clipped,
    }: &CopyableProps,
) -> Html {
    let app = use_app();
    let copied = use_state(|| false);
    let reset = set(&copied, false);
    use_effect_with(*copied, move |copied| {
        let timer = copied.then(|| Timer::after(2_000, move || reset.emit(())));
        move || drop(timer)
    });
    let onpress = callback!([text, copied] move |()| {
        let (app, text, copied) = (app.clone(), text.clone(), copied.clone());
        spawn_local(async move {
            match browser::copy(&text).await {
                Ok(_) => copied.set(true),
                Err(_) => app.show(
                    Message::new(
                        Tone::Bad, "That could not be copied. Select it and copy it by hand."
                    )
                ),
            }
        });
    });
    html! {
        <div class="copyable">
            <pre class={classes!("grow", clipped.then_some("clipped"))}>{ reveal(text) }</pre>
            <Button {label} icon={if *copied { Icon::Check } else { Icon::Copy }} {onpress} />
            <span class="unseen" aria-live="polite">{ copied.then_some("Copied") }</span>
        </div>
    }
}

#[derive(PartialEq, Properties)]
pub struct AskTwiceProps {
    pub label: AttrValue,
    pub onpress: Callback<()>,
    pub busy: bool,
    /// Told whether the second question is showing.
    #[prop_or_default]
    pub onask: Callback<bool>,
}

/// For what cannot be undone, and has no native dialog.
#[component]
pub fn AskTwice(
    AskTwiceProps {
        label,
        onpress,
        busy,
        onask,
    }: &AskTwiceProps,
) -> Html {
    let asking = use_state(|| None);
    let onask = onask.clone();
    use_effect_with(*asking == Some(true), move |is_asking| {
        onask.emit(*is_asking)
    });
    html! {
        <div class="actions">
            if *asking == Some(true) {
                <Button label={format!("Yes, {}", label.to_lowercase())} look={Look::Danger}
                    busy={*busy} {onpress} />
                <Button label="Keep" focus=true onpress={set(&asking, Some(false))} />
            } else {
                <Button key="first" {label} focus={asking.is_some()}
                    onpress={set(&asking, Some(true))} />
            }
        </div>
    }
}

/// Its label is for screen readers, since a row already names what it switches.
pub fn switch(label: String, is_on: bool, onpress: Callback<()>) -> Html {
    html! {
        <button type="button" class="switch" role="switch" aria-checked={is_on.to_string()}
            aria-label={label} onclick={onpress.reform(drop::<MouseEvent>)} />
    }
}
