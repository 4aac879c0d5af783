//! The owner's own OAuth app at GitHub, Linear or Slack.

use crate::app::*;
use crate::hooks::*;
use crate::parts::*;
use std::rc::Rc;
use vestibule_protocol::{Apps, Entered, GetApps, LINEAR_APP_REDIRECT, Provider, SetApps, Topic};
use yew::prelude::*;

#[derive(PartialEq, Properties)]
pub struct OauthAppProps {
    pub provider: Provider,
}

#[component]
pub fn OauthApp(OauthAppProps { provider }: &OauthAppProps) -> Html {
    let apps = use_call(GetApps {}, &[Topic::Settings]);
    apps.view(|apps| match provider {
        Provider::Linear => html! { <LinearApp {apps} /> },
        Provider::Slack => html! { <SlackApp {apps} /> },
        _ => html! { <GithubApp {apps} /> },
    })
}

#[derive(PartialEq, Properties)]
struct AppProps {
    apps: Rc<Apps>,
}

#[component]
fn GithubApp(AppProps { apps }: &AppProps) -> Html {
    let (app, action) = (use_app(), use_action());
    let id = use_state(|| apps.github_client_id.clone().unwrap_or_default());
    let secret = use_state(String::new);
    let saved = callback!([app, secret] move |_| {
        secret.set(String::new());
        app.show(Message::new(Tone::Good, "Saved the GitHub app."));
    });
    let change = SetApps {
        github_client_id: changed(&id, &apps.github_client_id),
        github_secret: changed(&secret, &None).map(Entered::new),
        ..SetApps::default()
    };
    let without_secret = SetApps {
        github_secret: Some(Entered::new(String::new())),
        ..SetApps::default()
    };
    let content = html! {
        <>
            { overrides(apps, "GITHUB") }
            <Field label="GitHub client id" value={&id} />
            <Field label="GitHub client secret (optional)" entry={Entry::Secret} value={&secret}
                placeholder={
                    apps.github_secret_held.then_some("One is held. Type another to replace it.")
                }
                hint="With it, Disconnect can revoke access at GitHub for you." />
            { action.view() }
            <div class="actions">
                <Button label="Save GitHub app" busy={action.busy()} />
                if apps.github_secret_held {
                    <Button label="Remove the secret" busy={action.busy()}
                        onpress={action.call(without_secret, app.say("Removed the secret."))} />
                }
            </div>
        </>
    };
    form(action.call(change, saved), content)
}

#[component]
fn LinearApp(AppProps { apps }: &AppProps) -> Html {
    let (app, action) = (use_app(), use_action());
    let id = use_state(|| apps.linear_client_id.clone().unwrap_or_default());
    let redirect = use_state(|| apps.linear_redirect_uri.clone().unwrap_or_default());
    let change = SetApps {
        linear_client_id: changed(&id, &apps.linear_client_id),
        linear_redirect_uri: changed(&redirect, &apps.linear_redirect_uri),
        ..SetApps::default()
    };
    let content = html! {
        <>
            { overrides(apps, "LINEAR") }
            <Field label="Linear client id" value={&id}
                hint="Leave it empty, and Vestibule registers itself." />
            <Field label="Linear redirect (optional)" value={&redirect}
                placeholder={LINEAR_APP_REDIRECT}
                hint="It must match the app's callback URL exactly, port included." />
            { action.view() }
            <div class="actions"><Button label="Save Linear app" busy={action.busy()} /></div>
        </>
    };
    form(
        action.call(change, app.say("Saved the Linear app.")),
        content,
    )
}

#[component]
fn SlackApp(AppProps { apps }: &AppProps) -> Html {
    let (app, action) = (use_app(), use_action());
    let id = use_state(|| apps.slack_client_id.clone().unwrap_or_default());
    let change = SetApps {
        slack_client_id: changed(&id, &apps.slack_client_id),
        ..SetApps::default()
    };
    let content = html! {
        <>
            { overrides(apps, "SLACK") }
            <Field label="Slack client id" value={&id}
                hint="It is under *Basic Information*. A connected workspace keeps its own.">
                <Button label="Save Slack app" busy={action.busy()} />
            </Field>
            { action.view() }
        </>
    };
    form(
        action.call(change, app.say("Saved the Slack app.")),
        content,
    )
}

/// Only what the owner changed is sent, so that a value from the environment is not copied into the
/// file.
fn changed(typed: &str, present: &Option<String>) -> Option<String> {
    Some(typed.trim().to_owned()).filter(|typed| typed != present.as_deref().unwrap_or_default())
}

fn overrides(apps: &Apps, provider: &str) -> Option<Html> {
    let names: Vec<_> = apps
        .overridden_by
        .iter()
        .filter(|name| name.contains(provider))
        .collect();
    let text = html! {
        <p>
            { "The environment overrides what you save here: " }
            <code>{ joined(&names, ", ") }</code>
        </p>
    };
    (!names.is_empty()).then(|| callout(Tone::Warn, text))
}
