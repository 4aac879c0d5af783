//! The devices and agents that hold a key to the shown body.

use crate::app::*;
use crate::browser::day;
use crate::hooks::*;
use crate::parts::*;
use crate::screens::pairing::PairingLink;
use vestibule_protocol::{Device, ListDevices, RevokeDevice, Topic};
use yew::prelude::*;

#[component]
pub fn Devices() -> Html {
    let (app, action) = (use_app(), use_action());
    let devices = use_call(ListDevices {}, &[Topic::Agents]);
    let row = |device: &Device| {
        let (icon, role) = if device.agent {
            (Icon::Agent, "Agent")
        } else {
            (Icon::Computer, "Can do all that you can")
        };
        let title = html! {
            <>
                <h3>{ line(&device.name) }
                </h3>{ device.online.then(|| badge(Tone::Good, "Online")) }
            </>
        };
        let detail = joined(
            [
                role,
                &format!("Added {}", day(device.added)),
                &device.fingerprint,
            ],
            " · ",
        );
        let revoke = action.call(
            RevokeDevice {
                id: device.id.clone(),
            },
            app.say(format!("Removed {}.", device.name)),
        );
        let button = html! { <AskTwice label="Remove" busy={action.busy()} onpress={revoke} /> };
        html! {
            <div key={device.id.clone()}>
                { item(tile(Tone::Plain, icon), title, detail, button) }
            </div>
        }
    };
    devices.view(|list| {
        html! {
            <>
                { action.view() }
                <div class="card">
                    if list.devices.is_empty() {
                        <p class="muted">{ "No device or agent is paired." }</p>
                    }
                    <>{ for list.devices.iter().map(row) }</>
                    <Fold title="Add another device">
                        { paragraph("Whoever holds the link can do all that you can, approving \
                            writes too.") }
                        <PairingLink />
                    </Fold>
                </div>
            </>
        }
    })
}
