//! What is known of the connected accounts, without their secrets, and finding one by what a caller
//! calls it.

use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use url::Url;
use vestibule_protocol::{
    AccountOptions, ApiRoute, Code, Grant, Problem, Provider, Result, SignInMethod, Timestamp,
};

#[derive(Clone, Serialize, Deserialize)]
pub struct ConnectedAccount {
    /// Random, so that unsealed columns can refer to the account without naming it.
    pub key: String,
    pub provider: Provider,
    /// The provider's lasting id. An address or login can change.
    pub subject: String,
    pub name: String,
    /// What the person is called, where the provider says.
    #[serde(default)]
    pub person_name: Option<String>,
    pub scopes: Vec<String>,
    pub capabilities: BTreeSet<Grant>,
    pub since: Timestamp,
    pub ends: Option<Timestamp>,
    /// Changes with each consent and never with a refresh. Approvals are bound to it.
    pub generation: u64,
    /// Follows from the credential, which the vault keeps apart.
    #[serde(skip)]
    pub(crate) signed_in: SignedIn,
    /// Why the credential does not work.
    pub problem: Option<Problem>,
    pub options: AccountOptions,
    pub ask_agents: bool,
    #[serde(default, skip_serializing_if = "ApiRoute::is_default")]
    pub route: ApiRoute,
}

#[derive(Clone, Default)]
pub(crate) struct SignedIn {
    pub method: Option<SignInMethod>,
    pub issuer: Option<Issuer>,
    pub can_be_renewed: bool,
}

/// The client and the server that a grant came from. It keeps them, whatever the owner sets later.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Issuer {
    pub client_id: String,
    pub token_url: Url,
    pub revoke_url: Option<Url>,
    /// RFC 8707: what the token is for.
    pub resource: Option<String>,
}

#[derive(Clone, Default)]
pub struct ConnectedAccounts {
    pub accounts: Vec<ConnectedAccount>,
}

impl ConnectedAccount {
    pub fn method(&self) -> SignInMethod {
        self.signed_in.method.unwrap_or(SignInMethod::Oauth)
    }

    pub fn issuer(&self) -> Option<&Issuer> {
        self.signed_in.issuer.as_ref()
    }

    /// Whether a rejected token can be exchanged for a new one.
    pub fn can_be_renewed(&self) -> bool {
        self.signed_in.can_be_renewed
    }

    pub fn id(&self) -> String {
        format!("{}:{}", self.provider, self.name)
    }

    /// Where the owner chooses the grants, Reconnect asks only for those that the account has, so
    /// the advice names the way to more.
    pub fn check_capability(&self, grant: Grant) -> Result<()> {
        self.route.check(grant)?;
        let grant = grant.capability();
        if self.capabilities.contains(&grant) {
            return Ok(());
        }
        let (provider, name, job) = (self.provider, &self.name, grant.title());
        let way = match provider.facts().chosen_scopes {
            Some(_) => format!(
                "open its Details under Accounts in Vestibule, then \"Add access\", and tick \
                 \"{job}\", or run \
                 `vestibule accounts connect {provider} --account {name} --allow {grant}`"
            ),
            None => "choose Reconnect under Accounts in Vestibule, and allow it".to_owned(),
        };
        Err(Code::ScopeMissing.saying(format!(
            "{name} was connected without {grant}. The owner must {way}."
        )))
    }

    pub fn is_named(&self, name: &str) -> bool {
        let name = name.trim();
        self.name.eq_ignore_ascii_case(name) || self.id().eq_ignore_ascii_case(name)
    }
}

impl ConnectedAccounts {
    pub fn account(&self, key: &str) -> Result<&ConnectedAccount> {
        self.accounts
            .iter()
            .find(|account| account.key == key)
            .ok_or_else(|| Code::NotConnected.into())
    }

    pub fn accounts_of(&self, provider: Provider) -> impl Iterator<Item = &ConnectedAccount> {
        self.accounts
            .iter()
            .filter(move |account| account.provider == provider)
    }

    /// The shortest name that means only this account.
    pub fn label(&self, account: &ConnectedAccount) -> String {
        let namesakes = self
            .accounts
            .iter()
            .filter(|other| other.is_named(&account.name))
            .count();
        if namesakes > 1 {
            account.id()
        } else {
            account.name.clone()
        }
    }
}

/// The one account that `name` means or, without a name, the only one.
pub fn choose<'a>(
    accounts: impl IntoIterator<Item = &'a ConnectedAccount>,
    name: Option<&str>,
) -> Result<&'a ConnectedAccount> {
    let accounts: Vec<_> = accounts.into_iter().collect();
    let fitting: Vec<_> = accounts
        .iter()
        .copied()
        .filter(|account| name.is_none_or(|name| account.is_named(name)))
        .collect();
    let ids = |accounts: &[&ConnectedAccount]| {
        accounts
            .iter()
            .map(|account| account.id())
            .collect::<Vec<_>>()
            .join(", ")
    };
    match fitting[..] {
        [account] => Ok(account),
        [] if accounts.is_empty() => Err(Code::NotConnected.into()),
        [] => Err(Code::NotConnected.saying(format!(
            "No account has that name here. Use one of: {}.",
            ids(&accounts)
        ))),
        _ => Err(Code::AccountAmbiguous.saying(format!(
            "Several accounts fit. Set `account` to one of: {}.",
            ids(&fitting)
        ))),
    }
}
