//! The fields that say what an agent may do in each account.

use super::guards::{GuardFields, use_guards};
use super::places::PlacePicker;
use crate::hooks::*;
use crate::parts::*;
use crate::screens::accounts::WiderConsent;
use std::collections::{BTreeMap, BTreeSet};
use vestibule_protocol::{Account, Accounts, Allowance, Grant, Guards, Provider};
use yew::prelude::*;

pub struct AllowanceFields {
    /// Each account's handle with a grant that holds there.
    ticked: UseStateHandle<BTreeSet<(String, Grant)>>,
    projects: UseStateHandle<BTreeSet<String>>,
    guards: GuardFields,
}

#[hook]
pub fn use_allowance(initial: &Allowance, all: &Accounts) -> AllowanceFields {
    let pairs = |account: &Account| {
        let handle = account_handle(account, all);
        let grants = granted_in(initial, account, all);
        grants.into_iter().map(move |grant| (handle.clone(), grant))
    };
    AllowanceFields {
        ticked: use_state(|| connected(all).flat_map(pairs).collect()),
        projects: use_state(|| initial.projects.clone()),
        guards: use_guards(&initial.guards.clone().unwrap_or_default()),
    }
}

fn grants_of(provider: Provider) -> impl Iterator<Item = Grant> {
    Grant::ALL
        .iter()
        .copied()
        .filter(move |grant| grant.applies_to(provider))
}

pub fn granted_in(allowance: &Allowance, account: &Account, all: &Accounts) -> BTreeSet<Grant> {
    let handle = account_handle(account, all);
    grants_of(account.provider)
        .filter(|grant| allowance.may(&handle, *grant))
        .collect()
}

/// Whether the account was connected for what this grant needs.
pub fn has_consent(account: &Account, grant: Grant) -> bool {
    account.capabilities.contains(&grant.capability())
}

/// Where a new agent starts: mail if there is any, or else issues, in each provider's only account.
pub fn suggested(all: &Accounts) -> Allowance {
    let of = |provider| connected(all).filter(move |account| account.provider == provider);
    let grants = match of(Provider::Google).next() {
        Some(_) => [Grant::MailRead, Grant::MailDraft],
        None => [Grant::WorkRead, Grant::WorkWrite],
    };
    let only = || connected(all).filter(|account| of(account.provider).count() == 1);
    Allowance {
        grants: grants
            .into_iter()
            .filter(|grant| only().any(|it| has_consent(it, *grant)))
            .collect(),
        accounts: only().map(|account| account_handle(account, all)).collect(),
        guards: Some(Guards {
            withhold_secrets: Some(true),
            ..Guards::default()
        }),
        ..Allowance::default()
    }
}

impl AllowanceFields {
    fn ticked_in(&self, account: &Account, all: &Accounts) -> BTreeSet<Grant> {
        let handle = account_handle(account, all);
        self.ticked
            .iter()
            .filter(|it| it.0 == handle)
            .map(|it| it.1)
            .collect()
    }

    /// Holds only what the fields show.
    pub fn value(&self, all: &Accounts) -> Allowance {
        let grants: BTreeSet<_> = connected(all)
            .flat_map(|it| self.ticked_in(it, all))
            .collect();
        let (mut accounts, mut except) = (BTreeSet::new(), BTreeMap::new());
        for account in connected(all) {
            let (handle, own) = (account_handle(account, all), self.ticked_in(account, all));
            if own.is_empty() {
                continue;
            }
            let others = grants
                .difference(&own)
                .filter(|it| it.applies_to(account.provider));
            except.insert(handle.clone(), others.copied().collect::<BTreeSet<_>>());
            accounts.insert(handle);
        }
        except.retain(|_, grants| !grants.is_empty());
        Allowance {
            grants,
            accounts,
            except: Some(except),
            projects: (*self.projects).clone(),
            guards: Some(self.guards.value()),
        }
    }

    pub fn view(&self, all: &Accounts) -> Html {
        let accounts_with = |fits: fn(Grant) -> bool| -> BTreeSet<String> {
            self.ticked
                .iter()
                .filter(|it| fits(it.1))
                .map(|it| it.0.clone())
                .collect()
        };
        let trackers = accounts_with(|grant| grant.has_projects());
        let chats = accounts_with(|grant| grant.applies_to(Provider::Slack));
        let reads_mail = !accounts_with(|grant| grant.capability() == Grant::MailRead).is_empty();
        html! {
            <>
                <>{ for connected(all).map(|account| self.account_view(account, all)) }</>
                if !trackers.is_empty() || !self.projects.is_empty() {
                    <Fold title="Limit it to some projects" open={!self.projects.is_empty()}>
                        <PlacePicker kind="project" accounts={trackers} chosen={&self.projects} />
                    </Fold>
                }
                if !chats.is_empty() || !self.guards.only_channels.is_empty() {
                    <Fold title="Limit it to some channels"
                        open={!self.guards.only_channels.is_empty()}>
                        <PlacePicker kind="channel" accounts={chats}
                            chosen={&self.guards.only_channels} />
                    </Fold>
                }
                { self.guards.view(reads_mail) }
            </>
        }
    }

    fn account_view(&self, account: &Account, all: &Accounts) -> Html {
        let (handle, mut ticked) = (account_handle(account, all), self.ticked_in(account, all));
        let offered = grants_of(account.provider)
            .filter(|grant| account.route.serves(*grant) || ticked.contains(grant))
            .map(|grant| {
                html! {
                    <Choice label={grant.title()} checked={ticked.contains(&grant)}
                        onchange={toggle(&self.ticked, (handle.clone(), grant))} />
                }
            });
        let label = account.account.as_deref().unwrap_or_default();
        let question = format!(
            "In {} ({})",
            vestibule_protocol::reveal_line(label),
            account.provider.title()
        );
        let choices = choices(&question, offered);
        ticked.retain(|grant| !has_consent(account, *grant));
        html! {
            <div key={handle} class="tight">
                { choices }
                if !ticked.is_empty() {
                    <WiderConsent account={account.clone()} grants={ticked} />
                }
            </div>
        }
    }
}
