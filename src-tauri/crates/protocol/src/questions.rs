//! The words of the dialog that asks the owner about a request.

use crate::{Allowance, Grant, Guards, Request, SetApps, UpdateAgent, reveal_line};
use serde::{Deserialize, Serialize};

/// The text of a native dialog. Outside text in it is already made visible.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Question {
    /// The agreeing button's label.
    pub action: String,
    pub text: String,
}

impl Question {
    pub fn add(&mut self, paragraph: Option<String>) {
        self.text
            .extend(paragraph.map(|paragraph| format!("\n\n{paragraph}")));
    }
}

impl Request {
    /// Names what this request would do.
    pub fn question(&self) -> Question {
        use Request::*;
        let allow = |text: &str| ("Allow", text.to_owned());
        let (action, text) = match self {
            ListAccounts(_) => allow("Show the status of your accounts."),
            ImportGoogleClient(_) => ("Import", "Import a Google OAuth client.".to_owned()),
            RemoveGoogleClient(it) => (
                "Remove",
                format!("Remove the Google client {}.", shown(&it.client)),
            ),
            StartSignIn(it) => ("Connect", connecting(it)),
            CompleteSignIn(it) => allow(&format!("Finish a {} sign-in.", it.provider.title())),
            PollSignIn(_) => allow("Finish a sign-in."),
            StartGoogle(_) | StartLinear(_) | StartGithub(_) | CompleteGoogle(_)
            | CompleteLinear(_) | PollGithub(_) => {
                return self
                    .aliased()
                    .as_ref()
                    .map(Self::question)
                    .unwrap_or_default();
            }
            CheckSignIn(_) => allow("Show how a sign-in stands."),
            ConfirmSignIn(it) => (
                "Connect",
                format!("Connect {} as your own account.", shown(&it.account)),
            ),
            CancelSignIn(_) => allow("Cancel a sign-in."),
            AddLinearKey(_) => (
                "Connect",
                "Connect Linear with a personal API key.".to_owned(),
            ),
            UseGhLogin(_) => (
                "Use gh login",
                "Let Vestibule work on GitHub issues with your gh login.".to_owned(),
            ),
            Disconnect(it) => {
                let (provider, account) =
                    (it.provider.title(), named(&it.account, "its only account"));
                let (action, unrevoked) = match it.forget {
                    true => (
                        "Disconnect anyway",
                        format!(
                            "If {provider} cannot be reached, the account is erased here but its \
                             access lives on until you revoke it there. Otherwise: "
                        ),
                    ),
                    false => ("Disconnect", String::new()),
                };
                (
                    action,
                    format!(
                        "Disconnect {provider} ({account}).\n\n{unrevoked}{}",
                        it.provider.facts().disconnect_warning
                    ),
                )
            }
            SetAccountOptions(it) => {
                let (options, account) = (&it.options, shown(&it.account));
                let state = |on| if on { "on" } else { "off" };
                let signature = if options.signature && options.unsigned_replies {
                    "on new mail"
                } else {
                    state(options.signature)
                };
                let quote = state(options.quote);
                let calendars = listed(&options.calendars, "none");
                (
                    "Change",
                    format!(
                        "Set {account}: signature {signature}, quoting {quote}, more calendars: \
                         {calendars}."
                    ),
                )
            }
            ShareAccount(it) => allow(&format!(
                "Let these agents use {}: {}.",
                shown(&it.account),
                listed(&it.agents, "none")
            )),
            GetApps(_) => allow("Show the OAuth app settings."),
            SetApps(it) => (
                "Change",
                format!("Change the OAuth app settings.{}", app_changes(it)),
            ),
            ListApprovals(_) => allow("Show the requests that wait for you, with their text."),
            Decide(it) if it.approve => {
                allow(&format!("Raise the dialog of request {}.", shown(&it.id)))
            }
            Decide(it) => allow(&format!(
                "Deny request {}.{}",
                shown(&it.id),
                noted(&it.note)
            )),
            DenyMany(it) => {
                let of_agent = it
                    .agent
                    .as_ref()
                    .map(|agent| format!("all of the agent {agent}"));
                let which = listed(it.ids.iter().chain(&of_agent), "none");
                allow(&format!("Deny these requests: {which}.{}", noted(&it.note)))
            }
            EditApproval(it) => {
                let (fields, id) = (listed(it.changes.keys(), "nothing"), shown(&it.id));
                let text = format!(
                    "Change request {id} as your own edit, and show it: {fields}.\n\nIts dialog \
                     then asks you about the new version."
                );
                ("Edit", text)
            }
            ShowOperation(it) => allow(&format!("Show the text of write {}.", shown(&it.id))),
            AskAgain(it) => allow(&format!("Ask for write {} again.", shown(&it.id))),
            ListOperations(_) => allow("Show recent writes and their receipts."),
            CheckOperation(it) => allow(&format!("Check write {} again.", shown(&it.id))),
            DismissOperation(it) => allow(&format!("Stop looking into write {}.", shown(&it.id))),
            ListAgents(_) => allow("Show the agents and what each may use."),
            AddAgent(it) => {
                let allowed = allowed(&it.allowance, "the only account of each service");
                (
                    "Add agent",
                    format!("Add the agent {}.{allowed}", shown(&it.name)),
                )
            }
            UpdateAgent(it) | RestrictAgent(crate::RestrictAgent(it)) => allow(&format!(
                "Change what the agent {} may use.{}",
                shown(&it.name),
                allowed(&it.allowance, "none")
            )),
            RemoveAgent(it) => ("Remove", format!("Remove the agent {}.", shown(&it.name))),
            PauseAgents(it) => ("Pause", format!("Pause {}.", shown(&it.0.in_words()))),
            ResumeAgents(it) => (
                "Resume",
                format!("Let {} work again.", shown(&it.0.in_words())),
            ),
            PreviewAgent(it) => allow(&format!(
                "Show mail as the agent {} sees it.",
                shown(&it.name)
            )),
            ListCalendars(_) => allow("Show the names of your calendars."),
            ListPlaces(_) => allow("Show the names of your projects and channels."),
            ListWithdrawals(_) => allow("Show which waiting requests a change would withdraw."),
            ListMailLabels(_) => allow("Show the labels of your mail."),
            ListDevices(_) => allow("Show the paired devices and agents."),
            Pair(it) => ("Pair", pairing(it.agent.as_ref(), &it.url)),
            RevokeDevice(it) => ("Remove", format!("Remove the device {}.", shown(&it.id))),
            ListActivity(_) => allow("Show the activity log: what agents read and wrote."),
            ShowToday(_) => allow("Show how much each agent read and wrote."),
            ListSecrets(_) => allow("List which secrets Vestibule holds, without their values."),
            RunChecks(_) => allow("Check that each account's APIs answer."),
            CheckLiveReads(_) => allow(
                "Read a little from each account, and report on the answers without their content.",
            ),
            StartLiveCheck(it) => match &it.project {
                Some(project) => allow(&format!("Ask for a test write in {}.", shown(project))),
                None => allow("Ask for a test draft to your own address."),
            },
            FinishLiveCheck(_) => allow("Report on the test write."),
            Answer(_) => allow("Answer a dialog."),
            Tool(_) => allow("Call an agent's tool."),
        };
        Question {
            action: action.to_owned(),
            text,
        }
    }
}

/// Never cut: a question that is too long for a dialog is refused instead.
fn shown(text: &str) -> String {
    reveal_line(text.trim())
}

fn noted(note: &Option<String>) -> String {
    let words = |note: &String| format!("\n\nThe agent gets this as your note: {}", shown(note));
    note.as_ref().map(words).unwrap_or_default()
}

fn connecting(start: &crate::StartSignIn) -> String {
    let facts = start.provider.facts();
    let account = named(&start.account, &format!("a new {}", facts.account_noun));
    let jobs = facts
        .chosen_scopes
        .map(|_| format!(" for: {}", titles(&start.capabilities)));
    let route = start
        .route
        .map(|route| format!(" It goes through the {}.", route.title()));
    format!(
        "Connect {} ({account}){}.{}",
        facts.title,
        jobs.unwrap_or_default(),
        route.unwrap_or_default()
    )
}

fn named(account: &Option<String>, otherwise: &str) -> String {
    shown(account.as_deref().unwrap_or(otherwise))
}

fn listed<'a>(items: impl IntoIterator<Item = &'a String>, otherwise: &str) -> String {
    let items: Vec<_> = items.into_iter().map(|item| shown(item)).collect();
    if items.is_empty() {
        otherwise.to_owned()
    } else {
        items.join(", ")
    }
}

fn titles<'a>(grants: impl IntoIterator<Item = &'a Grant>) -> String {
    let titles: Vec<_> = grants
        .into_iter()
        .map(|grant| grant.title().to_owned())
        .collect();
    listed(&titles, "nothing new")
}

fn allowed(allowance: &Allowance, without_accounts: &str) -> String {
    let Allowance {
        grants,
        accounts,
        projects,
        guards,
        ..
    } = allowance;
    let mut text = format!(
        "\n\nMay: {}\nAccounts: {}",
        titles(grants),
        listed(accounts, without_accounts)
    );
    for exception in allowance.exceptions_in_words() {
        text += &format!("\nNot in {}", shown(&exception));
    }
    if grants.iter().any(|grant| grant.has_projects()) {
        text += &format!("\nProjects: {}", listed(projects, "all of those accounts"));
    }
    for (label, words) in guards.iter().flat_map(Guards::in_words) {
        text += &format!("\n{label}: {}", shown(&words));
    }
    text
}

fn pairing(agent: Option<&UpdateAgent>, url: &str) -> String {
    match agent {
        Some(UpdateAgent { name, allowance }) => {
            let allowed = allowed(allowance, "the only account of each service");
            format!(
                "Make a pairing link for the agent {}, at {}.{allowed}",
                shown(name),
                shown(url)
            )
        }
        None => format!(
            "Make a pairing link for a device, at {}.\n\nWhoever holds the link can do all that \
             you can, approving writes too.",
            shown(url)
        ),
    }
}

fn app_changes(apps: &SetApps) -> String {
    let secret = apps.github_secret.as_ref().map(|_| "(hidden)".to_owned());
    [
        ("GitHub client id", &apps.github_client_id),
        ("GitHub app secret", &secret),
        ("Linear client id", &apps.linear_client_id),
        ("Linear redirect", &apps.linear_redirect_uri),
        ("Slack client id", &apps.slack_client_id),
    ]
    .into_iter()
    .filter_map(|(label, value)| Some(format!("\n{label}: {}", shown(value.as_ref()?))))
    .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::{Value, json};

    fn request(call: &str, with: Value) -> Request {
        serde_json::from_value(json!({"call": call, "with": with})).unwrap()
    }

    #[test]
    fn padding_hides_nothing_from_a_question() {
        let padded = format!("{}work@example.org", " ".repeat(500));
        let widening = request(
            "UpdateAgent",
            json!({"name": "writer", "allowance": {"accounts": [padded]}}),
        );
        assert!(
            widening
                .question()
                .text
                .contains("Accounts: work@example.org")
        );
        let denial = request(
            "Decide",
            json!({"id": "1", "approve": false, "note": "Do this instead"}),
        );
        assert!(denial.question().text.contains("Do this instead"));
    }
}
