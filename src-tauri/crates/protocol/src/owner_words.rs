//! The words that the owner reads. Agents and scripts get the protocol's, which do not change.

use crate::{ActivityEntry, Operation, Problem, Provider, Status};

/// Advice that was written for agents and scripts too.
pub fn to_owner(text: &str) -> String {
    const PHRASES: &[(&str, &str)] = &[
        ("A body has ", "Vestibule takes "),
        ("The owner said ", "You said "),
        ("The owner stopped ", "You stopped "),
        ("The owner must ", "You must "),
        ("The owner can ", "You can "),
        ("The owner can,", "You can,"),
        ("The owner should ", "You should "),
        ("The owner did not ", "You did not "),
        ("while they are at", "while you are at"),
        ("the owner must ", "you must "),
        ("let the owner ", "let you "),
        ("Ask the owner to allow ", "Allow "),
        ("Body key", "Vestibule's own key"),
        ("Operator bearer", "The command line's key"),
        ("operator bearer", "command line's key"),
        ("kind of body", "kind of Vestibule"),
        ("been revoked", "been removed"),
        ("forget it anyway", "disconnect anyway"),
        ("The owner is ", "You are "),
        ("Ask the owner to start ", "Start "),
        ("Ask the owner to add ", "Add "),
        ("the owner's yes", "your yes"),
        ("The provider", "The service"),
        ("the provider", "the service"),
        ("This provider", "This service"),
        ("this provider", "this service"),
        ("The body ", "The server "),
        ("the body ", "the server "),
        ("That body ", "That server "),
        ("was sealed", "was encrypted"),
        ("that seals", "that encrypts"),
    ];
    PHRASES
        .iter()
        .fold(text.to_owned(), |text, (theirs, yours)| {
            text.replace(theirs, yours)
        })
}

impl Problem {
    /// Only for one that holds nobody's own text, such as a subject.
    pub fn for_owner(self) -> Self {
        Self {
            message: to_owner(&self.message),
            ..self
        }
    }
}

/// For Today and the tray.
pub fn waiting_in_words(requests: usize) -> String {
    match requests {
        0 => "Nothing is waiting".to_owned(),
        1 => "1 request is waiting".to_owned(),
        many => format!("{many} requests are waiting"),
    }
}

impl Provider {
    /// Advice about one of its accounts, which then names it.
    pub fn named_in(self, advice: &str) -> String {
        advice
            .replace("The provider", self.title())
            .replace("the provider", self.title())
    }
}

impl Status {
    /// `done` is what the provider's writes are, such as "Saved".
    pub fn title(self, done: &str) -> String {
        match self {
            Self::Pending => "Waiting".to_owned(),
            Self::Denied => "Denied".to_owned(),
            Self::Expired => "Expired".to_owned(),
            Self::Withdrawn => "Withdrawn".to_owned(),
            Self::Running => "Under way".to_owned(),
            Self::Confirmed => done.to_owned(),
            Self::Differs => format!("{done}, but changed"),
            Self::Failed => format!("Not {}", done.to_lowercase()),
            Self::Unknown | Self::Dismissed => "Unconfirmed".to_owned(),
        }
    }
}

impl ActivityEntry {
    pub fn status_title(&self, status: Status) -> String {
        // A request to see something writes nothing that a link could open.
        if status == Status::Confirmed && self.link.is_none() {
            return "Allowed".to_owned();
        }
        status.title(self.done.as_deref().unwrap_or("Saved"))
    }
}

impl Operation {
    pub fn status_title(&self) -> String {
        match self.status {
            // A request to see something is confirmed with no item written.
            Status::Confirmed if self.id.is_none() => "Allowed".to_owned(),
            status => status.title(self.provider.facts().done),
        }
    }

    /// How it ended, and what to do. It names the request, since others follow on the screen.
    pub fn outcome_for_owner(&self) -> String {
        let title = self.status_title();
        let advice = match (&self.problem, self.status) {
            (_, Status::Unknown) => format!(
                " Look in {}; Vestibule will not try it again.",
                self.provider.title()
            ),
            (_, Status::Differs) => " Open it to check.".to_owned(),
            (Some(problem), _) => {
                format!(" {}", to_owner(&self.provider.named_in(&problem.message)))
            }
            (None, _) => String::new(),
        };
        format!("{title}. {}.{advice}", self.summary.trim_end_matches('.'))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Code;

    #[test]
    fn advice_that_the_window_shows_has_none_of_our_own_terms() {
        use Code::*;
        let only_for_agents = [IssuesDisabled, TooManyPending];
        for code in Code::ALL.iter().filter(|it| !only_for_agents.contains(it)) {
            // A file keeps its name.
            let text = to_owner(code.advice()).replace("body.json", "");
            assert!(
                ["owner", "body", "provider", "seal"]
                    .iter()
                    .all(|term| !text.contains(term)),
                "{text}"
            );
        }
    }
}
