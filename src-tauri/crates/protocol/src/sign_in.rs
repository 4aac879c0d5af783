//! Starting and finishing a sign-in.

use crate::{Account, Entered, Grant, Provider, Redirect};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// How long a sign-in by redirect stays open.
pub const FLOW_SECONDS: u64 = 600;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct StartGoogle {
    /// The jobs to ask for. A reconnect also asks for what the account had.
    pub capabilities: BTreeSet<Grant>,
    /// A loopback address for a Desktop client. Other clients have their own by default.
    pub redirect_uri: Option<String>,
    /// The account to reconnect. Without it, an account is added.
    pub account: Option<String>,
    /// Needed when there are several and no account names one.
    pub client: Option<String>,
    /// Ask for `gmail.drafts.create` in place of `gmail.compose`.
    pub draft_only: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct StartLinear {
    /// By default the owner's setting, or else the deep link.
    pub redirect_uri: Option<String>,
    pub account: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Started {
    pub flow: String,
    /// The provider's consent page or, for a Web client, the body's own start page.
    pub authorize_url: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct CompleteGoogle(pub Redirect);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct CompleteLinear(pub Redirect);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct StartGithub {
    pub account: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DeviceCode {
    pub flow: String,
    pub user_code: String,
    pub verification_uri: String,
    /// Seconds between polls.
    pub interval: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PollGithub {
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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HeldSignIn {
    pub flow: String,
    pub provider: Provider,
    pub account: String,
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
