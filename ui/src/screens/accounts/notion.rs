//! Connecting Notion, which needs no set-up.

use super::{Guide, scopes, sign_in};
use crate::app::*;
use crate::hooks::*;
use crate::parts::*;
use vestibule_protocol::{Provider, StartSignIn};
use yew::prelude::*;

pub const GUIDE: Guide = Guide {
    icon: Icon::Copy,
    form: |_| html! { <ConnectNotion /> },
    more: |_, _| nothing(),
    has_another_way: false,
    in_browser: "Choose your workspace there, and continue.",
    causes: &[
        "*The workspace is not offered.* Notion lets in only its members, and no guests.",
        "*An administrator must approve it.* Ask them to allow Notion MCP for Vestibule.",
    ],
};

#[component]
fn ConnectNotion() -> Html {
    let (app, action) = (use_app(), use_action());
    let start = StartSignIn::new(Provider::Notion, None);
    html! {
        <div class="card">
            <div class="stack">
                { scopes::asked_of(Provider::Notion) }
                { action.view() }
                <div class="actions">
                    <Button label="Connect Notion" look={Look::Primary} busy={action.busy()}
                        onpress={sign_in(&app, &action, start.into())} />
                </div>
            </div>
        </div>
    }
}
