//! What a message box says, and its form for a question.

use super::wrap::wrap;
use vestibule_protocol::{Code, Question, Result, reveal, reveal_line};
use vestibule_system::{HERE, MessageBox};

pub struct Dialog {
    pub title: String,
    pub text: String,
    /// Return presses the first, and Escape can press the last, so the yes stands in the middle.
    pub buttons: [String; 3],
}

pub enum Asker {
    Window,
    /// `insistent` after several refusals in a row, when the owner is offered some quiet.
    CommandLine {
        insistent: bool,
    },
}

/// Fails if the question cannot be shown whole, since the owner would agree to more than they saw.
pub fn question(question: &Question, asker: Asker, remote: Option<&str>) -> Result<Dialog> {
    sized_question(question, asker, remote, &HERE.message_box)
}

fn sized_question(
    question: &Question,
    asker: Asker,
    remote: Option<&str>,
    size: &MessageBox,
) -> Result<Dialog> {
    let action = reveal_line(&question.action);
    let (title, opening, first, last) = match asker {
        Asker::Window => (format!("Vestibule: {action}?"), None, "Not now", "Cancel"),
        Asker::CommandLine { insistent } => (
            "Vestibule: a request from the command line".to_owned(),
            Some(
                "A program on the command line asks for this. Agents can run commands too, so \
                 agree only if it was you.",
            ),
            if insistent {
                "Deny all for a minute"
            } else {
                "Not now"
            },
            "Deny",
        ),
    };
    let place = remote.map(|name| format!("Server: {name}"));
    let paragraphs: Vec<_> = [opening, place.as_deref(), Some(&question.text)]
        .into_iter()
        .flatten()
        .collect();
    let lines: Vec<_> = reveal(&paragraphs.join("\n\n"))
        .split('\n')
        .flat_map(|line| wrap(line, "", "", size.line_width))
        .collect();
    if lines.len() > size.max_lines {
        return Err(Code::TooLarge
            .saying("That is too much to show in one dialog. Name fewer accounts or projects."));
    }
    Ok(Dialog {
        title,
        text: lines.join("\n"),
        buttons: [first.to_owned(), action, last.to_owned()],
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_agent_with_every_grant_fits_in_each_systems_box() {
        use vestibule_protocol::{AddAgent, Allowance, Grant, Request};
        use vestibule_system::{linux, macos, windows};
        let allowance = Allowance {
            grants: Grant::ALL.iter().copied().collect(),
            accounts: ["owner@example.com", "example-owner", "Example Studio"]
                .map(Into::into)
                .into(),
            ..Allowance::default()
        };
        let add = AddAgent {
            name: "Claude Code".into(),
            allowance,
            public_key: String::new(),
        };
        let asked = Request::from(add).question();
        for system in [linux::SYSTEM, macos::SYSTEM, windows::SYSTEM] {
            assert!(sized_question(&asked, Asker::Window, None, &system.message_box).is_ok());
        }
    }

    #[test]
    fn a_question_names_its_source_and_is_never_cut() {
        let ask = |text: &str| {
            let asked = Question {
                action: "Remove".to_owned(),
                text: text.to_owned(),
            };
            question(&asked, Asker::CommandLine { insistent: false }, None)
        };
        let dialog = ask("Remove the agent claude-code.").unwrap();
        assert!(
            dialog.text.contains("command line")
                && dialog.text.ends_with("Remove the agent claude-code.")
        );
        assert_eq!(dialog.buttons, ["Not now", "Remove", "Deny"]);
        assert_eq!(
            ask(&"project, ".repeat(400)).err().unwrap().error,
            Code::TooLarge
        );
    }
}
