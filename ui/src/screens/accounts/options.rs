//! How a Google account's drafts are written, and which calendars are read.

use super::calendars::{CalendarPicker, reads_calendars};
use crate::app::*;
use crate::hooks::*;
use crate::parts::*;
use std::collections::BTreeSet;
use vestibule_protocol::{Account, AccountOptions, Grant, SetAccountOptions};
use yew::prelude::*;

#[derive(PartialEq, Properties)]
pub struct OptionsProps {
    pub account: Account,
}

#[component]
pub fn Options(OptionsProps { account }: &OptionsProps) -> Html {
    let (app, action) = (use_app(), use_action());
    let signature = use_state(|| account.options.signature);
    let signs_replies = use_state(|| !account.options.unsigned_replies);
    let quote = use_state(|| account.options.quote);
    let calendars = use_state(|| {
        account
            .options
            .calendars
            .iter()
            .cloned()
            .collect::<BTreeSet<_>>()
    });
    let options = AccountOptions {
        signature: *signature,
        unsigned_replies: !*signs_replies,
        quote: *quote,
        calendars: calendars.iter().cloned().collect(),
    };
    let request = SetAccountOptions {
        account: account.id.clone().unwrap_or_default(),
        options,
    };
    let content = html! {
        <>
            if account.capabilities.contains(&Grant::MailDraft) && account.route.is_default() {
                <Choice label="Add my Gmail signature to drafts" checked={*signature}
                    onchange={store(&signature)} />
                if *signature {
                    <Choice label="Also to replies (Gmail tells only the one for new mail)"
                        checked={*signs_replies}
                        onchange={store(&signs_replies)} />
                }
                <Choice label="Quote the original in replies" checked={*quote}
                    onchange={store(&quote)} />
            }
            if reads_calendars(account) {
                <CalendarPicker account={account.clone()} picked={&calendars} />
            }
            { action.view() }
            <div class="actions"><Button label="Save options" busy={action.busy()} /></div>
        </>
    };
    form(action.call(request, app.say("Saved the options.")), content)
}
