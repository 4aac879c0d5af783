//! What the web view and the shell say to each other. The page has one Tauri command, `shell`,
//! whose argument `command` is a [`Command`] and whose error is a [`Problem`]; it hears one Tauri
//! event, `notice`, a [`Notice`].

use crate::{Allowance, Event, ListActivity, McpClient, Problem, Request, StartSignIn};
use serde::{Deserialize, Serialize};

/// The id of the body inside the app.
pub const BUILT_IN: &str = "built-in";

/// Each replies with `null` unless it says otherwise. None of them approves a write.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "do", rename_all = "snake_case")]
pub enum Command {
    /// Replies with [`ShellState`].
    State,
    /// Forwards a request under its `window_rule`, and replies as the body does.
    Call {
        body: String,
        request: Box<Request>,
    },
    /// Chooses the body that the window shows, and that a dropped file goes to.
    SelectBody {
        body: String,
    },
    /// Replies with the imported `GoogleClient`, or `null` if the picker was closed.
    PickClientFile {
        body: String,
    },
    /// Starts a sign-in in place of any other and opens the browser. Its course shows in
    /// [`ShellState::sign_in`].
    SignIn {
        body: String,
        plan: SignInPlan,
    },
    /// An error leaves the sign-in usable.
    PasteRedirect {
        address: String,
    },
    /// The owner agrees that the held account is theirs.
    ConfirmSignIn,
    CancelSignIn,
    /// Gives this request the next dialog. Where that is a message box, the page must have shown
    /// the request whole.
    Decide {
        body: String,
        id: String,
        digest: String,
    },
    /// The owner is working on this request, so no dialog comes by itself meanwhile.
    BeginReview {
        body: String,
        id: String,
    },
    /// The owner has left the approvals, so dialogs are no longer held back.
    EndReview,
    /// Makes a key on this machine, after a native yes. Replies with `AgentSetup`.
    AddAgent {
        body: String,
        name: String,
        allowance: Allowance,
        /// To be connected under the same yes.
        #[serde(default)]
        client: Option<McpClient>,
    },
    /// Replies with a `FoundClient` for each MCP client on this machine.
    FindClients,
    /// Has a client start this agent. Either Vestibule or the client asks first.
    InstallClient {
        body: String,
        name: String,
        client: McpClient,
    },
    UninstallClient {
        name: String,
        client: McpClient,
    },
    /// Replies with the path that the owner chose, or `null` if the picker was closed.
    ExportActivity {
        body: String,
        request: ListActivity,
    },
    SetQuietHours {
        hours: Option<QuietHours>,
    },
    /// Replies with `AgentSetup`, or `null` if the agent's key is not on this machine.
    AgentSetup {
        body: String,
        name: String,
    },
    /// Pairs with a remote body after a native yes, and selects it.
    PairBody {
        link: String,
    },
    /// After a native yes.
    ForgetBody {
        body: String,
    },
    /// Opens a provider's page in the browser. Other addresses are refused.
    Open {
        url: String,
    },
    SetAutostart {
        on: bool,
    },
    /// Where there is no keyring: make the new home with a key file, after a native yes.
    UseKeyFile,
    /// Tries to start again after a failure.
    Restart,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SignInPlan {
    /// The shell chooses `redirect_uri` when it is left out.
    pub start: StartSignIn,
    /// "Try another way": no deep link is used.
    pub loopback: bool,
    /// The owner's choices for the drafts of the account that this adds.
    #[serde(default)]
    pub draft_style: Option<DraftStyle>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct DraftStyle {
    pub signature: bool,
    pub quote: bool,
}

impl From<StartSignIn> for SignInPlan {
    fn from(start: StartSignIn) -> Self {
        Self {
            start,
            loopback: false,
            draft_style: None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ShellState {
    pub phase: Phase,
    /// The built-in body first.
    pub bodies: Vec<BodyState>,
    pub selected: String,
    pub sandbox: bool,
    pub sign_in: Option<SignInState>,
    /// The request that the owner chose to review. Dialogs are held back while it is set.
    pub reviewing: Option<Reviewing>,
    pub autostart: bool,
    /// Without a tray, closing the window quits.
    pub tray: bool,
    pub home: String,
    pub quiet_hours: Option<QuietHours>,
    /// Whether it is those hours now.
    pub is_quiet: bool,
}

/// The hours of each day, in this computer's time zone, in which no request raises a dialog.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct QuietHours {
    pub from: i8,
    /// Not included. It is on the next day unless it is later than `from`.
    pub until: i8,
}

impl QuietHours {
    pub const fn include(self, hour: i8) -> bool {
        if self.from < self.until {
            self.from <= hour && hour < self.until
        } else {
            self.from <= hour || hour < self.until
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "phase", rename_all = "snake_case")]
pub enum Phase {
    Starting,
    Ready,
    /// With `no_keyring`, the page offers [`Command::UseKeyFile`].
    Failed {
        problem: Problem,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BodyState {
    pub id: String,
    /// "This computer", or the remote body's host.
    pub name: String,
    pub url: Option<String>,
    pub fingerprint: String,
    pub online: bool,
    /// Why it is offline.
    pub problem: Option<Problem>,
    /// How many requests wait there.
    pub waiting: usize,
    /// The headline of each thing that needs fixing there.
    pub concerns: Vec<String>,
    /// How many of its agents are paused.
    pub paused: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SignInState {
    pub body: String,
    pub plan: SignInPlan,
    /// The page that was opened, to copy.
    pub url: String,
    /// The code to enter on that page, if any.
    pub user_code: Option<String>,
    /// The account that a Web client brought, to be confirmed.
    pub held_account: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reviewing {
    pub body: String,
    pub id: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "notice", rename_all = "snake_case")]
pub enum Notice {
    State {
        state: Box<ShellState>,
    },
    /// Only `Event::Changed` is passed on.
    Body {
        body: String,
        event: Event,
    },
    /// A file is over the window, or has left it.
    Dragging {
        over: bool,
    },
    /// The end of something that no command waits for: a drop, a deep link, a sign-in, a dialog's
    /// answer.
    Succeeded {
        message: String,
    },
    Failed {
        problem: Problem,
    },
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quiet_hours_may_pass_midnight() {
        let quiet = |from, until| {
            let hours = QuietHours { from, until };
            Vec::from_iter((0..24).filter(|hour| hours.include(*hour)))
        };
        assert_eq!(quiet(12, 14), [12, 13]);
        assert_eq!(quiet(22, 2), [0, 1, 22, 23]);
        assert_eq!(quiet(9, 9).len(), 24);
    }
}
