//! Starting and finishing a sign-in.

use crate::{Account, ApiRoute, Entered, Grant, HeldSignIn, Provider, Redirect};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// How long a sign-in by redirect stays open.
pub const FLOW_SECONDS: u64 = 600;

/// A provider ignores the fields that it has no use for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StartSignIn {
    pub provider: Provider,
    /// The account to reconnect. Without it, an account is added.
    pub account: Option<String>,
    /// The jobs to ask for. A reconnect also asks for what the account had.
    #[serde(default)]
    pub capabilities: BTreeSet<Grant>,
    /// By default the provider's usual one, or the owner's setting.
    pub redirect_uri: Option<String>,
    /// The id of the owner's client. Needed when there are several and no account names one.
    pub client: Option<String>,
    /// Ask for the scope that can only create drafts.
    #[serde(default)]
    pub draft_only: bool,
    /// Also ask for the list of calendars, for the owner to pick from.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub list_calendars: bool,
    /// By default the one that the account has, and REST for a new one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub route: Option<ApiRoute>,
}

impl StartSignIn {
    pub const fn new(provider: Provider, account: Option<String>) -> Self {
        Self {
            provider,
            account,
            capabilities: BTreeSet::new(),
            redirect_uri: None,
            client: None,
            draft_only: false,
            list_calendars: false,
            route: None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Started {
    pub flow: String,
    /// The provider's consent page or, for a Web client, the body's own start page.
    pub authorize_url: String,
    /// To be entered on that page. Such a sign-in has no redirect, and ends by [`PollSignIn`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub user_code: Option<String>,
    /// Seconds between polls.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub interval: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CompleteSignIn {
    pub provider: Provider,
    #[serde(flatten)]
    pub redirect: Redirect,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PollSignIn {
    pub flow: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "status", rename_all = "snake_case")]
pub enum Polled {
    Pending { interval: u64 },
    Connected { account: Box<Account> },
}

/// Asks how a sign-in stands whose redirect the caller does not see: a Web client's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CheckSignIn {
    pub flow: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "status", rename_all = "snake_case")]
pub enum SignInProgress {
    Pending,
    Held(HeldSignIn),
    Connected { account: Box<Account> },
}

/// The owner agrees that a held sign-in is their own account. `CancelSignIn` refuses it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ConfirmSignIn {
    pub flow: String,
    /// As shown to the owner; it must be the held one.
    pub account: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CancelSignIn {
    pub flow: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AddLinearKey {
    pub key: Entered,
}
