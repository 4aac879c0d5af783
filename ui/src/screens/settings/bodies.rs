//! The bodies that this app is connected to.

use crate::app::*;
use crate::hooks::*;
use crate::parts::*;
use vestibule_protocol::window::{BUILT_IN, BodyState, Command};
use yew::prelude::*;

#[component]
pub fn Bodies() -> Html {
    let (app, pairing, forgetting) = (use_app(), use_action(), use_action());
    let link = use_state(String::new);
    let paired = callback!([app, link] move |()| {
        link.set(String::new());
        app.show(Message::new(Tone::Good, "Paired. The window now shows that server."));
    });

    let row = |body: &BodyState| {
        let (id, built_in) = (body.id.clone(), body.id == BUILT_IN);
        let state = if body.online {
            badge(Tone::Good, "Online")
        } else {
            badge(Tone::Bad, "Offline")
        };
        let title = html! { <><h3>{ line(&body.name) }</h3>{ state }</> };
        let detail = joined(
            body.url
                .iter()
                .chain([&format!("Fingerprint {}", body.fingerprint)]),
            " · ",
        );
        let icon = if built_in {
            Icon::Computer
        } else {
            Icon::Server
        };
        let forget = forgetting.ask::<()>(
            Command::ForgetBody { body: id.clone() },
            app.say("Removed that server."),
        );
        let buttons = html! {
            <>
                if id != app.shell.selected {
                    <Button label="Show"
                        onpress={callback!([app, id] move |()| app.select(id.clone()))} />
                }
                if !built_in {
                    <Button label="Remove server" look={Look::Danger} busy={forgetting.busy()}
                        onpress={forget} />
                }
            </>
        };
        html! {
            <div key={id} class="stack">
                { item(tile(Tone::Plain, icon), title, detail, buttons) }
                <ProblemNote problem={body.problem.clone().filter(|_| !body.online)} />
            </div>
        }
    };
    let pair = html! {
        <>
            <Field label="Pairing link" value={&link} required=true
                hint="On the server, run `vestibule devices pair --url URL` and paste what it \
                    prints.">
                <Button label="Pair" busy={pairing.busy()} />
            </Field>
            { pairing.view() }
            { forgetting.view() }
        </>
    };
    html! {
        <div class="card">
            <>{ for app.shell.bodies.iter().map(row) }</>
            { form(pairing.ask(Command::PairBody { link: (*link).clone() }, paired), pair) }
        </div>
    }
}
