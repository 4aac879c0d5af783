//! Picking the calendars that agents read beside the primary one.

use super::google::reconnect_plan;
use super::sign_in;
use crate::app::*;
use crate::hooks::*;
use crate::parts::*;
use std::collections::BTreeSet;
use vestibule_protocol::{
    Account, CALENDAR_LIST, Calendar, Grant, ListCalendars, StartSignIn, Topic,
};
use yew::prelude::*;

const QUESTION: &str = "Which calendars may agents read?";

pub fn reads_calendars(account: &Account) -> bool {
    [Grant::CalendarRead, Grant::CalendarFree]
        .iter()
        .any(|job| account.capabilities.contains(job))
}

#[derive(Clone, PartialEq, Properties)]
pub struct PickerProps {
    pub account: Account,
    pub picked: UseStateHandle<BTreeSet<String>>,
}

#[component]
pub fn CalendarPicker(props: &PickerProps) -> Html {
    let (app, action, account) = (use_app(), use_action(), &props.account);
    if account.scopes.iter().any(|scope| scope == CALENDAR_LIST) {
        return html! { <Listed ..props.clone() /> };
    }
    let plan = StartSignIn {
        list_calendars: true,
        ..reconnect_plan(account)
    };
    html! {
        <>
            { choices(QUESTION, unlisted(props, &[])) }
            { hint("To offer you more than the primary one, Vestibule needs Google's permission to \
                list your calendars. Your agents and settings stay.") }
            { action.view() }
            <div class="actions">
                <Button label="List my calendars" busy={action.busy()}
                    onpress={sign_in(&app, &action, plan.into())} />
            </div>
        </>
    }
}

#[component]
fn Listed(props: &PickerProps) -> Html {
    let listed = use_call(
        ListCalendars {
            account: props.account.id.clone(),
        },
        &[Topic::Accounts],
    );
    let choice = |it: &Calendar| {
        html! {
            <Choice key={it.id.clone()} label={it.name.clone()} disabled={it.primary}
                hint={it.primary.then_some("Your primary one is always read")}
                checked={it.primary || props.picked.contains(&it.id)}
                onchange={toggle(&props.picked, it.id.clone())} />
        }
    };
    listed.view(|listed| {
        choices(
            QUESTION,
            listed
                .calendars
                .iter()
                .map(choice)
                .chain(unlisted(props, &listed.calendars)),
        )
    })
}

/// Those that were added by their ids, or have left the list. They can still be taken off.
fn unlisted(PickerProps { account, picked }: &PickerProps, listed: &[Calendar]) -> Vec<Html> {
    let ids = account
        .options
        .calendars
        .iter()
        .filter(|id| listed.iter().all(|it| it.id != **id));
    let choice = |id: &String| {
        html! {
            <Choice key={id.clone()} label={id.clone()} checked={picked.contains(id)}
                onchange={toggle(picked, id.clone())} />
        }
    };
    ids.map(choice).collect()
}
