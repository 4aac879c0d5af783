//! Who may make each request.

use crate::Request;

/// What a request needs when the web view makes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WindowRule {
    Free,
    NativeYes,
    Never,
}

impl Request {
    pub fn agent_may(&self) -> bool {
        matches!(self, Self::Tool(_))
    }

    /// No token crosses the envelope, so an API key is entered on the body's own machine.
    pub fn device_may(&self) -> bool {
        !matches!(self, Self::Tool(_) | Self::AddLinearKey(_))
    }

    /// An operator who could answer would answer their own questions.
    pub fn operator_may(&self) -> bool {
        !matches!(self, Self::Tool(_) | Self::Answer(_))
    }

    pub fn window_rule(&self) -> WindowRule {
        use Request::*;
        match self {
            Decide(decide) if decide.approve => WindowRule::Never,
            // The shell makes an agent's key itself, and only it answers dialogs.
            Tool(_) | Answer(_) | AddAgent(_) | AddLinearKey(_) => WindowRule::Never,
            ShareAccount(share) if share.agents.is_empty() => WindowRule::Free,
            Disconnect(_) | Pair(_) | UpdateAgent(_) | ShareAccount(_) | UseGhLogin(_)
            | ResumeAgents(_) => WindowRule::NativeYes,
            ListAccounts(_)
            | ImportGoogleClient(_)
            | RemoveGoogleClient(_)
            | StartGoogle(_)
            | CompleteGoogle(_)
            | StartLinear(_)
            | CompleteLinear(_)
            | StartGithub(_)
            | PollGithub(_)
            | StartSignIn(_)
            | CompleteSignIn(_)
            | PollSignIn(_)
            | CheckSignIn(_)
            | ConfirmSignIn(_)
            | CancelSignIn(_)
            | SetAccountOptions(_)
            | GetApps(_)
            | SetApps(_)
            | ListApprovals(_)
            | Decide(_)
            | EditApproval(_)
            | DenyMany(_)
            | ShowOperation(_)
            | AskAgain(_)
            | ListOperations(_)
            | CheckOperation(_)
            | DismissOperation(_)
            | ListAgents(_)
            | RestrictAgent(_)
            | RemoveAgent(_)
            | PauseAgents(_)
            | PreviewAgent(_)
            | ListMailLabels(_)
            | ListCalendars(_)
            | ListPlaces(_)
            | ListWithdrawals(_)
            | ListDevices(_)
            | RevokeDevice(_)
            | ListActivity(_)
            | ShowToday(_)
            | ListSecrets(_)
            | RunChecks(_)
            | CheckLiveReads(_)
            | StartLiveCheck(_)
            | FinishLiveCheck(_) => WindowRule::Free,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn the_page_widens_nothing_and_approves_nothing_by_itself() {
        let agent = json!({"name": "writer", "allowance": {}, "public_key": ""});
        for (call, with, rule) in [
            ("UpdateAgent", agent.clone(), WindowRule::NativeYes),
            (
                "ShareAccount",
                json!({"account": "a", "agents": ["writer"]}),
                WindowRule::NativeYes,
            ),
            (
                "Pair",
                json!({"url": "https://example.com"}),
                WindowRule::NativeYes,
            ),
            ("UseGhLogin", json!({}), WindowRule::NativeYes),
            (
                "Disconnect",
                json!({"provider": "google"}),
                WindowRule::NativeYes,
            ),
            ("AddAgent", agent, WindowRule::Never),
            (
                "Decide",
                json!({"id": "1", "approve": true}),
                WindowRule::Never,
            ),
            ("Answer", json!({"id": "1", "yes": true}), WindowRule::Never),
            (
                "Decide",
                json!({"id": "1", "approve": false}),
                WindowRule::Free,
            ),
        ] {
            let request: Request =
                serde_json::from_value(json!({"call": call, "with": with})).unwrap();
            assert_eq!(request.window_rule(), rule, "{call}");
        }
    }
}
