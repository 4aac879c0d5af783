//! The sign-in requests that name their provider in the route. Each stands for one of those in
//! `sign_in`.

use crate::{
    ApiRoute, CompleteSignIn, Grant, PollSignIn, Provider, Redirect, Request, StartSignIn,
};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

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
    /// By default the one that the account has, and REST for a new one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub route: Option<ApiRoute>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct StartLinear {
    /// By default the owner's setting, or else the deep link.
    pub redirect_uri: Option<String>,
    pub account: Option<String>,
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

impl From<StartGoogle> for StartSignIn {
    fn from(
        StartGoogle {
            capabilities,
            redirect_uri,
            account,
            client,
            draft_only,
            route,
        }: StartGoogle,
    ) -> Self {
        Self {
            provider: Provider::Google,
            account,
            capabilities,
            redirect_uri,
            client,
            draft_only,
            list_calendars: false,
            route,
        }
    }
}

impl From<StartLinear> for StartSignIn {
    fn from(
        StartLinear {
            redirect_uri,
            account,
        }: StartLinear,
    ) -> Self {
        Self {
            redirect_uri,
            ..Self::new(Provider::Linear, account)
        }
    }
}

impl From<StartGithub> for StartSignIn {
    fn from(StartGithub { account }: StartGithub) -> Self {
        Self::new(Provider::Github, account)
    }
}

impl Request {
    /// The request that this one is an alias of.
    pub fn aliased(&self) -> Option<Self> {
        let complete = |provider, redirect: &Redirect| {
            CompleteSignIn {
                provider,
                redirect: redirect.clone(),
            }
            .into()
        };
        Some(match self {
            Self::StartGoogle(start) => StartSignIn::from(start.clone()).into(),
            Self::StartLinear(start) => StartSignIn::from(start.clone()).into(),
            Self::StartGithub(start) => StartSignIn::from(start.clone()).into(),
            Self::CompleteGoogle(CompleteGoogle(redirect)) => complete(Provider::Google, redirect),
            Self::CompleteLinear(CompleteLinear(redirect)) => complete(Provider::Linear, redirect),
            Self::PollGithub(PollGithub { flow }) => PollSignIn { flow: flow.clone() }.into(),
            _ => return None,
        })
    }
}
