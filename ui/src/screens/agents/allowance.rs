//! The fields that say what an agent may use.

use super::guards::{GuardFields, use_guards};
use crate::hooks::*;
use crate::parts::*;
use std::collections::BTreeSet;
use vestibule_protocol::{Account, Accounts, Allowance, Grant, Guards, Provider};
use yew::prelude::*;

pub struct AllowanceFields {
    grants: UseStateHandle<BTreeSet<Grant>>,
    accounts: UseStateHandle<BTreeSet<String>>,
    projects: UseStateHandle<String>,
    guards: GuardFields,
}

#[hook]
pub fn use_allowance(initial: &Allowance) -> AllowanceFields {
    AllowanceFields {
        grants: use_state(|| initial.grants.clone()),
        accounts: use_state(|| initial.accounts.clone()),
        guards: use_guards(&initial.guards.clone().unwrap_or_default()),
        projects: use_state(|| {
            initial
                .projects
                .iter()
                .cloned()
                .collect::<Vec<_>>()
                .join("\n")
        }),
    }
}

/// Where a new agent starts: mail if there is any, or else issues, in each provider's only account.
pub fn suggested(all: &Accounts) -> Allowance {
    let of = |provider| connected(all).filter(move |account| account.provider == provider);
    let only_trackers = connected(all).next().is_some() && of(Provider::Google).next().is_none();
    let grants = if only_trackers {
        [Grant::WorkRead, Grant::WorkWrite]
    } else {
        [Grant::MailRead, Grant::MailDraft]
    };
    let only = connected(all).filter(|account| of(account.provider).count() == 1);
    let accounts = only.map(|account| account_handle(account, all)).collect();
    Allowance {
        grants: grants.into(),
        accounts,
        guards: Some(Guards {
            withhold_secrets: Some(true),
            ..Guards::default()
        }),
        ..Allowance::default()
    }
}

impl AllowanceFields {
    /// The accounts that one of the chosen jobs can use.
    pub fn fitting<'a>(&self, all: &'a Accounts) -> Vec<&'a Account> {
        connected(all)
            .filter(|account| self.covers(account.provider))
            .collect()
    }

    /// For a grant that is ticked, and that none of the chosen accounts was connected for.
    fn lacks_consent(&self, grant: Grant, all: &Accounts) -> Option<&'static str> {
        let chosen = connected(all).filter(|it| {
            grant.applies_to(it.provider) && self.accounts.contains(&account_handle(it, all))
        });
        let allows: Vec<_> = chosen
            .map(|account| account.capabilities.contains(&grant.capability()))
            .collect();
        (self.grants.contains(&grant) && !allows.is_empty() && !allows.contains(&true))
            .then_some("Add this job to the account too, under Accounts")
    }

    fn covers(&self, provider: Provider) -> bool {
        self.grants.iter().any(|grant| grant.applies_to(provider))
    }

    /// Holds only what the fields show.
    pub fn value(&self, all: &Accounts) -> Allowance {
        let handles = self
            .fitting(all)
            .into_iter()
            .map(|account| account_handle(account, all));
        Allowance {
            grants: (*self.grants).clone(),
            accounts: handles
                .filter(|handle| self.accounts.contains(handle))
                .collect(),
            projects: typed_list(&self.projects).collect(),
            guards: Some(self.guards.value()),
        }
    }

    pub fn view(&self, all: &Accounts) -> Html {
        let grant = |grant: &Grant| {
            html! {
                <Choice label={grant.title()} hint={self.lacks_consent(*grant, all)}
                    checked={self.grants.contains(grant)}
                    onchange={toggle(&self.grants, *grant)} />
            }
        };
        let account = |account: &Account| {
            let handle = account_handle(account, all);
            html! {
                <Choice key={handle.clone()} label={account.account.clone().unwrap_or_default()}
                    hint={account.provider.title()}
                    checked={self.accounts.contains(&handle)}
                    onchange={toggle(&self.accounts, handle.clone())} />
            }
        };
        let fitting = self.fitting(all);
        html! {
            <>
                { choices("What may it do?", Grant::ALL.iter().map(grant)) }
                if fitting.is_empty() {
                    { hint("No connected account fits these jobs. When you connect one, Vestibule \
                        asks which agents may use it.") }
                } else {
                    { choices("In which accounts?", fitting.into_iter().map(account)) }
                }
                if self.covers(Provider::Github) || !self.projects.is_empty() {
                    <Field label="Projects" entry={Entry::Lines} value={&self.projects}
                        hint="One a line, as `github:OWNER/REPO` or `linear:TEAM`. Leave it empty \
                            for every project of those accounts." />
                }
                { self.guards.view(self.grants.iter().any(|it| it.capability() == Grant::MailRead)) }
            </>
        }
    }
}
