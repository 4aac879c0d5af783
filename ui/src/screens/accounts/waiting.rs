//! While the browser is open. Most failures stop on the provider's page, so this says what they
//! mean.

use super::{Guide, sign_in};
use crate::app::*;
use crate::hooks::*;
use crate::parts::*;
use vestibule_protocol::Provider;
use vestibule_protocol::window::{Command, SignInPlan, SignInState};
use yew::prelude::*;

#[derive(PartialEq, Properties)]
pub struct WaitingProps {
    pub sign_in: SignInState,
}

#[component]
pub fn Waiting(WaitingProps { sign_in: state }: &WaitingProps) -> Html {
    let (app, action, heading) = (use_app(), use_action(), use_focus(true));
    let provider = state.plan.start.provider;
    let cancel = action.send(Command::CancelSignIn);
    if let Some(account) = &state.held_account {
        return confirm_held(
            account,
            &action,
            action.send(Command::ConfirmSignIn),
            cancel,
        );
    }
    let Guide {
        in_browser: detail,
        causes,
        has_another_way,
        ..
    } = Guide::of(provider);
    let title = html! {
        <h3 ref={heading} tabindex="-1">
            { format!("Waiting for {} in your browser", provider.title()) }
        </h3>
    };
    let buttons = html! {
        <>
            if *has_another_way && !state.plan.loopback {
                <Button label="Try another way" busy={action.busy()}
                    onpress={
                        sign_in(&app, &action, SignInPlan { loopback: true, ..state.plan.clone() })
                    } />
            }
            <Button label="Cancel" busy={action.busy()} onpress={cancel} />
        </>
    };
    html! {
        <div class="card">
            <div class="stack">
                { item(tile(Tone::Info, Icon::Outside), title, detail.into(), buttons) }
                { action.view() }
                if let Some(code) = &state.user_code {
                    <div class="user-code"><Copyable text={code.clone()} label="Copy code" /></div>
                }
            </div>
            <div class="stack">
                <div class="tight">
                    { paragraph("*No page opened?* Open this link in any browser.") }
                    <Copyable text={state.url.clone()} label="Copy link" clipped=true />
                </div>
                if state.user_code.is_none() {
                    <PasteBack />
                }
            </div>
            <Fold title="If the browser shows an error">
                { bullets(causes) }
                if provider == Provider::Google {
                    <div class="actions">{ super::google::console::audience(None) }</div>
                }
            </Fold>
        </div>
    }
}

#[component]
fn PasteBack() -> Html {
    let action = use_action();
    let address = use_state(String::new);
    let content = html! {
        <>
            <Field label="Address from the browser" value={&address} required=true
                hint="If the browser ends on a page that does not load, as it does on another \
                    machine, paste that page's whole address.">
                <Button label="Finish sign-in" busy={action.busy()} />
            </Field>
            { action.view() }
        </>
    };
    form(
        action.send(Command::PasteRedirect {
            address: (*address).clone(),
        }),
        content,
    )
}

/// A Web client's redirect passes the gateway, so the owner checks whose account it brought.
pub fn confirm_held(
    account: &str,
    action: &Action,
    confirm: Callback<()>,
    refuse: Callback<()>,
) -> Html {
    html! {
        <div class="card">
            <div class="stack">
                <div role="alert"><h3>{ "Is " }{ line(account) }{ " your account?" }</h3></div>
                { paragraph("It is connected only if you confirm. If you did not just choose it in \
                    the browser, refuse it.") }
                { action.view() }
                <div class="actions">
                    <Button label="Yes, it is mine" look={Look::Primary} busy={action.busy()}
                        onpress={confirm} />
                    <Button label="Refuse" busy={action.busy()} onpress={refuse} />
                </div>
            </div>
        </div>
    }
}
