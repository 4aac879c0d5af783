//! Makes a pairing link, for an agent or a device on another machine.

use crate::app::*;
use crate::browser::time_of_day;
use crate::hooks::*;
use crate::parts::*;
use vestibule_protocol::{Pair, Pairing, UpdateAgent};
use yew::prelude::*;

#[derive(PartialEq, Properties)]
pub struct PairingLinkProps {
    /// Without one, the link is for a device that can do all that the owner can.
    #[prop_or_default]
    pub agent: Option<UpdateAgent>,
    #[prop_or_default]
    pub disabled: bool,
}

#[component]
pub fn PairingLink(PairingLinkProps { agent, disabled }: &PairingLinkProps) -> Html {
    let (app, action) = (use_app(), use_action());
    let url = use_state(|| {
        app.body()
            .and_then(|body| body.url.clone())
            .unwrap_or_default()
    });
    let made = use_state(|| None::<Pairing>);
    let pair = action.call(
        Pair {
            url: url.trim().to_owned(),
            agent: agent.clone(),
        },
        store(&made).reform(Some),
    );
    let content = html! {
        <>
            if app.body().is_some_and(|body| body.url.is_none()) {
                { callout(Tone::Plain, paragraph("This app listens only on this computer, \
                    on a new port at each start (see `envelope.json` in its home). For a lasting \
                    address, run `vestibule serve` on a server and pair it under *Settings*.")) }
            }
            <Field label="Address of this Vestibule" value={&url} required=true
                placeholder="https://vestibule.example.org"
                hint="Where the other machine reaches it, through your gateway or tunnel." />
            { action.view() }
            <div class="actions">
                <Button label="Make a pairing link" busy={action.busy()} disabled={*disabled} />
            </div>
            if let Some(Pairing { link, fingerprint, expires }) = &*made {
                if agent.is_some() {
                    { paragraph("Run this on the agent's machine:") }
                    <Copyable text={format!("vestibule join '{}'", link.replace('\'', "%27"))}
                        label="Copy command" />
                } else {
                    { paragraph("Paste this under *Settings* in Vestibule on the other device:") }
                    <Copyable text={link.clone()} label="Copy link" />
                }
                <p class="muted small" role="status">
                    { format!("It works once, until {}. Keep it private. ", time_of_day(*expires)) }
                    { "The other machine should show the fingerprint " }
                    <code>{ line(fingerprint) }</code>{ "." }
                </p>
            }
        </>
    };
    form(pair, content)
}
