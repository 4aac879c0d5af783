//! The owner's OAuth clients: importing one, and choosing among several.

use crate::app::*;
use crate::hooks::*;
use crate::parts::*;
use vestibule_protocol::window::Command;
use vestibule_protocol::{
    ClientKind, Entered, GOOGLE_WEB_REDIRECT, GoogleClient, ImportGoogleClient, RemoveGoogleClient,
};
use yew::prelude::*;

#[derive(PartialEq, Properties)]
pub struct ClientsProps {
    pub clients: Vec<GoogleClient>,
    pub chosen: Option<String>,
    pub onchoose: Callback<String>,
}

#[component]
pub fn Clients(
    ClientsProps {
        clients,
        chosen,
        onchoose,
    }: &ClientsProps,
) -> Html {
    let (app, action, group) = (use_app(), use_action(), use_id());
    let pasting = use_state(|| false);
    let pasted = use_state(String::new);
    let imported = callback!([app, pasting, pasted, onchoose] move |client: Option<GoogleClient>| {
        if let Some(client) = client {
            app.show(Message::new(Tone::Good, format!("Imported the {}.", name(&client))));
            onchoose.emit(client.id);
            pasting.set(false);
            pasted.set(String::new());
        }
    });
    let import = ImportGoogleClient {
        file: Entered::new(pasted.as_bytes().to_vec()),
    };

    let row = |client: &GoogleClient| {
        let id = client.id.clone();
        let remove = action.call(
            RemoveGoogleClient { client: id.clone() },
            app.say("Removed the client."),
        );
        html! {
            <div key={id.clone()} class="row">
                <div class="grow">
                    <Choice group={&group} label={name(client)} hint={id.clone()}
                        checked={chosen.as_ref() == Some(&id)}
                        onchange={onchoose.reform(move |_| id.clone())} />
                </div>
                <AskTwice label="Remove" busy={action.busy()} onpress={remove} />
            </div>
        }
    };
    let buttons = html! {
        <>
            <Button label="Choose file" busy={action.busy()}
                onpress={
                    action.ask(Command::PickClientFile { body: app.body_id() }, imported.clone())
                } />
            <Button label="Paste" onpress={set(&pasting, !*pasting)} />
        </>
    };
    let (invitation, detail) = match clients.as_slice() {
        [] => (
            "Drop your client file here",
            "The JSON of a Desktop client, from Google's console",
        ),
        _ => (
            "Drop another client file here",
            "For a second project, or a new secret",
        ),
    };
    let title = html! { <strong>{ invitation }</strong> };
    let web = clients
        .iter()
        .find(|client| Some(&client.id) == chosen.as_ref() && client.kind == ClientKind::Web);
    html! {
        <>
            if clients.is_empty() {
                <strong>{ "Your OAuth client" }</strong>
            } else {
                <fieldset>
                    <legend>{ "Your OAuth client" }</legend>
                    <div class="tight">{ for clients.iter().map(row) }</div>
                </fieldset>
            }
            <>{ web.and_then(|client| redirect_advice(&app, client)) }</>
            <div class="drop-zone">
                { item(tile(Tone::Info, Icon::Import), title, detail.into(), buttons) }
            </div>
            if *pasting {
                { form(action.call(import, imported.reform(Some)), html! {
                    <>
                        <Field label="Contents of the client file" entry={Entry::Lines}
                            value={&pasted} required=true
                            focus=true />
                        <div class="actions"><Button label="Import" busy={action.busy()} /></div>
                    </>
                }) }
            }
            { action.view() }
        </>
    }
}

fn name(client: &GoogleClient) -> String {
    let kind = match client.kind {
        ClientKind::Desktop => "Desktop",
        ClientKind::Ios => "iOS",
        ClientKind::Web => "Web",
    };
    client.project.as_ref().map_or_else(
        || format!("{kind} client"),
        |project| format!("{kind} client of {project}"),
    )
}

/// Says which URI to register, unless the client's file shows that it is.
fn redirect_advice(app: &App, client: &GoogleClient) -> Option<Html> {
    let uri = web_redirect(app.body()?.url.as_deref());
    let content = html! {
        <>
            { paragraph("Add this under *Authorised redirect URIs* in Google's console, then \
                download the client's file and import it again. Google can take from 5 minutes to \
                hours to accept it.") }
            <Copyable text={uri.clone()} label="Copy URI" />
        </>
    };
    (!client.redirect_uris.contains(&uri)).then(|| callout(Tone::Warn, content))
}

/// A remote body takes the callback at its own address, under the same path as the built-in one.
fn web_redirect(body_url: Option<&str>) -> String {
    match (body_url, GOOGLE_WEB_REDIRECT.splitn(4, '/').last()) {
        (Some(url), Some(path)) => format!("{}/{path}", url.trim_end_matches('/')),
        _ => GOOGLE_WEB_REDIRECT.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_remote_body_takes_the_callback_at_its_own_address() {
        assert_eq!(web_redirect(None), GOOGLE_WEB_REDIRECT);
        assert_eq!(
            web_redirect(Some("https://example.org/")),
            "https://example.org/oauth/google/callback"
        );
    }
}
