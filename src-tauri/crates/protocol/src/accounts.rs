//! Connected accounts, as the owner sees them.

use crate::{ApiRoute, Entered, Grant, Operation, Problem, Provider, Timestamp, names};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// Real client files are under 2 KB.
pub const MAX_CLIENT_FILE_BYTES: usize = 64 * 1024;

names! {
    AccountStatus {
        Connected = "connected",
        /// Set up, with no account yet.
        NotConnected = "not_connected",
        /// Needs a client first.
        Unconfigured = "unconfigured",
        Reconnect = "reconnect",
        /// Reconnecting cannot help until `problem` is put right.
        Blocked = "blocked",
    }
}

names! {
    /// How an account is signed in.
    SignInMethod {
        Oauth = "oauth",
        ApiKey = "api_key",
        /// Another program keeps the sign-in, and is asked for its token each time.
        BorrowedLogin = "gh_login",
    }
}

names! {
    /// Which program hosts a body.
    Host {
        Desktop = "desktop",
        Headless = "headless",
    }
}

names! {
    ClientKind {
        Desktop = "desktop",
        Ios = "ios",
        Web = "web",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BodyInfo {
    pub host: Host,
    pub sandbox: bool,
    /// Where a sandbox home sends providers' addresses.
    pub sandbox_url: Option<String>,
    pub version: String,
    pub fingerprint: String,
    /// The store is sealed by a key file, which is weaker than the keyring.
    pub key_file: bool,
    /// Its `NAMES_REVISION`.
    #[serde(default)]
    pub revision: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Accounts {
    /// A row for each account, and one without `id` for a provider that has none.
    pub accounts: Vec<Account>,
    pub google_clients: Vec<GoogleClient>,
    /// Web-client sign-ins that wait for the owner to confirm the account.
    pub held: Vec<HeldSignIn>,
    /// Whether "use my gh login" can be offered.
    pub gh_offered: bool,
    /// Where Linear must redirect, if the owner's settings fix that.
    pub linear_redirect_uri: Option<String>,
    /// The owner has set a Linear app of their own.
    #[serde(default)]
    pub has_linear_app: bool,
    pub body: BodyInfo,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HeldSignIn {
    pub flow: String,
    pub provider: Provider,
    pub account: String,
}

impl Accounts {
    /// To be said before a disconnect that would end the search for a write.
    pub fn unsettled_warning(&self, request: &Disconnect) -> Option<String> {
        let is_meant = |row: &&Account| {
            row.provider == request.provider
                && request
                    .account
                    .as_deref()
                    .is_none_or(|name| row.is_named(name.trim()))
        };
        let count: usize = self
            .accounts
            .iter()
            .filter(is_meant)
            .map(|row| row.unsettled)
            .sum();
        (count > 0).then(|| {
            format!(
                "Writes of this account that are not settled: {count}. A running one ends \
                first. Vestibule can then no longer find out whether an unknown one was made."
            )
        })
    }
}

impl Account {
    /// The row of a provider that has no account.
    pub fn placeholder(provider: Provider, status: AccountStatus) -> Self {
        Self {
            provider,
            status,
            id: None,
            account: None,
            scopes: Vec::new(),
            capabilities: BTreeSet::new(),
            since: None,
            method: None,
            client: None,
            ends: None,
            problem: None,
            options: AccountOptions::default(),
            ask_agents: false,
            unsettled: 0,
            failing_since: None,
            route: ApiRoute::default(),
        }
    }

    pub fn is_named(&self, name: &str) -> bool {
        [&self.id, &self.account]
            .into_iter()
            .flatten()
            .any(|own| own.eq_ignore_ascii_case(name))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Account {
    pub provider: Provider,
    pub status: AccountStatus,
    /// `provider:account`, which is unique. Requests take this or `account`.
    pub id: Option<String>,
    /// The address, login or workspace.
    pub account: Option<String>,
    pub scopes: Vec<String>,
    /// What the granted scopes allow.
    pub capabilities: BTreeSet<Grant>,
    pub since: Option<Timestamp>,
    pub method: Option<SignInMethod>,
    /// The OAuth client that issued the grant.
    pub client: Option<String>,
    /// When the provider will end this sign-in, as Google does after 7 days in Testing.
    pub ends: Option<Timestamp>,
    /// Why the status is not `connected`, or an API that does not work.
    pub problem: Option<Problem>,
    pub options: AccountOptions,
    /// Connected after some agents were added, and the owner has not yet said which may use it.
    pub ask_agents: bool,
    /// How many of its writes are running or `unknown`.
    #[serde(default)]
    pub unsettled: usize,
    /// Since when its provider has failed every read, once that is several.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failing_since: Option<Timestamp>,
    #[serde(default, skip_serializing_if = "ApiRoute::is_default")]
    pub route: ApiRoute,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct AccountOptions {
    /// Add the Gmail signature to drafts.
    pub signature: bool,
    /// Leave it off replies. Gmail tells only the signature for new mail, and may have another for
    /// those.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub unsigned_replies: bool,
    /// Quote the original in replies.
    pub quote: bool,
    /// Calendars to read beside the primary one.
    pub calendars: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GoogleClient {
    pub id: String,
    pub kind: ClientKind,
    pub project: Option<String>,
    /// Where a Web client may redirect.
    pub redirect_uris: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ImportGoogleClient {
    pub file: Entered<Vec<u8>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RemoveGoogleClient {
    pub client: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Disconnect {
    pub provider: Provider,
    #[serde(default)]
    pub account: Option<String>,
    /// Erase the account even if the provider cannot be reached to revoke it.
    #[serde(default)]
    pub forget: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Disconnected {
    pub revoked: bool,
    /// Where the owner must finish by hand.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub manage_url: Option<String>,
    /// Writes that may or may not have been made. This is the last that is seen of them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unsettled: Vec<Operation>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SetAccountOptions {
    pub account: String,
    pub options: AccountOptions,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ListCalendars {
    /// Needed when there are several.
    #[serde(default)]
    pub account: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Calendars {
    pub calendars: Vec<Calendar>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Calendar {
    pub id: String,
    pub name: String,
    /// It is always read.
    pub primary: bool,
}

/// Answers `Account::ask_agents`: these agents may use the account too. Empty means none.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ShareAccount {
    pub account: String,
    pub agents: Vec<String>,
}
