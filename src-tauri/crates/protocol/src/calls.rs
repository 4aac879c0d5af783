//! Every request, declared once with its reply and its HTTP route.

use crate::tools::Tool;
use crate::*;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

/// A request whose type fixes its reply's.
pub trait Call: Into<Request> {
    type Reply: Serialize + DeserializeOwned;
}

#[derive(Clone, Copy, Debug)]
pub struct Route {
    pub method: &'static str,
    pub path: &'static str,
    /// The request's name in the envelope.
    pub call: &'static str,
}

macro_rules! calls {
    ($($method:ident $path:literal $name:ident -> $reply:ty;)*) => {
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(tag = "call", content = "with")]
        pub enum Request { $($name($name),)* }

        pub const ROUTES: &[Route] = &[
            $(Route { method: stringify!($method), path: $path, call: stringify!($name) },)*
        ];

        impl Request {
            pub const fn route(&self) -> Route {
                match self {
                    $(
                        Self::$name(_) => Route {
                            method: stringify!($method),
                            path: $path,
                            call: stringify!($name)
                        },
                    )*
                }
            }
        }

        $(
            impl Call for $name { type Reply = $reply; }

            impl From<$name> for Request {
                fn from(call: $name) -> Self { Self::$name(call) }
            }
        )*
    };
}

macro_rules! without_fields {
    ($($name:ident),*) => {
        $(
            #[
                derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)
            ] pub struct $name {}
        )*
    };
}

without_fields!(
    ListAccounts,
    UseGhLogin,
    GetApps,
    ListApprovals,
    ListOperations,
    ListAgents,
    ListDevices
);
without_fields!(ListMailLabels, ListSecrets, RunChecks, Done);

calls! {
    GET "/v1/accounts" ListAccounts -> Accounts;
    POST "/v1/accounts/google/client" ImportGoogleClient -> GoogleClient;
    POST "/v1/accounts/google/client/remove" RemoveGoogleClient -> Done;
    POST "/v1/accounts/google/start" StartGoogle -> Started;
    POST "/v1/accounts/google/complete" CompleteGoogle -> Account;
    POST "/v1/accounts/linear/start" StartLinear -> Started;
    POST "/v1/accounts/linear/complete" CompleteLinear -> Account;
    POST "/v1/accounts/linear/key" AddLinearKey -> Account;
    POST "/v1/accounts/github/start" StartGithub -> DeviceCode;
    POST "/v1/accounts/github/poll" PollGithub -> Polled;
    POST "/v1/accounts/github/gh" UseGhLogin -> Account;
    POST "/v1/accounts/sign-in/start" StartSignIn -> Started;
    POST "/v1/accounts/sign-in/complete" CompleteSignIn -> Account;
    POST "/v1/accounts/sign-in/poll" PollSignIn -> Polled;
    POST "/v1/accounts/sign-in/check" CheckSignIn -> SignInProgress;
    POST "/v1/accounts/sign-in/confirm" ConfirmSignIn -> Account;
    POST "/v1/accounts/sign-in/cancel" CancelSignIn -> Done;
    POST "/v1/accounts/disconnect" Disconnect -> Disconnected;
    POST "/v1/accounts/options" SetAccountOptions -> Account;
    POST "/v1/accounts/share" ShareAccount -> Done;
    GET "/v1/accounts/apps" GetApps -> Apps;
    POST "/v1/accounts/apps" SetApps -> Apps;
    GET "/v1/approvals" ListApprovals -> Approvals;
    POST "/v1/approvals/decide" Decide -> Operation;
    POST "/v1/approvals/edit" EditApproval -> Approval;
    POST "/v1/approvals/deny" DenyMany -> Operations;
    GET "/v1/operations" ListOperations -> Operations;
    POST "/v1/operations/check" CheckOperation -> Operation;
    POST "/v1/operations/dismiss" DismissOperation -> Operation;
    POST "/v1/operations/show" ShowOperation -> Sheet;
    POST "/v1/operations/again" AskAgain -> Operation;
    GET "/v1/agents" ListAgents -> Agents;
    POST "/v1/agents/add" AddAgent -> AgentAdded;
    POST "/v1/agents/update" UpdateAgent -> Agent;
    POST "/v1/agents/restrict" RestrictAgent -> Agent;
    POST "/v1/agents/withdrawals" ListWithdrawals -> Operations;
    POST "/v1/agents/remove" RemoveAgent -> Done;
    POST "/v1/agents/pause" PauseAgents -> Done;
    POST "/v1/agents/resume" ResumeAgents -> Done;
    POST "/v1/agents/preview" PreviewAgent -> serde_json::Value;
    POST "/v1/accounts/calendars" ListCalendars -> Calendars;
    POST "/v1/accounts/places" ListPlaces -> Places;
    GET "/v1/labels" ListMailLabels -> MailLabels;
    GET "/v1/devices" ListDevices -> Devices;
    POST "/v1/devices/pair" Pair -> Pairing;
    POST "/v1/devices/revoke" RevokeDevice -> Done;
    POST "/v1/activity" ListActivity -> Activity;
    POST "/v1/today" ShowToday -> Today;
    GET "/v1/secrets" ListSecrets -> Inventory;
    POST "/v1/doctor" RunChecks -> Checks;
    POST "/v1/doctor/live/reads" CheckLiveReads -> LiveReads;
    POST "/v1/doctor/live/start" StartLiveCheck -> Operation;
    POST "/v1/doctor/live/finish" FinishLiveCheck -> LiveReport;
    POST "/v1/answer" Answer -> Done;
    POST "/v1/tool" Tool -> serde_json::Value;
}
