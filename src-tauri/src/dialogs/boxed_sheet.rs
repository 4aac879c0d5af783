//! A request in a message box, on a system that has no better native dialog. A box does not scroll,
//! so what does not fit is read in the window first.

use super::native::{self, Pressed};
use super::text::Dialog;
use super::verdict::{Asking, Verdict};
use super::wrap::wrap;
use crate::shell::Shell;
use vestibule_protocol::{Approval, Code, Sheet, reveal, reveal_line};
use vestibule_system::{HERE, MessageBox};

/// Starts every line of an agent's text, and none of the dialog's own.
const QUOTED: &str = "│ ";
/// Starts the rest of a long value, so that it cannot pass for another field.
const CONTINUED: &str = "    ↳ ";

/// `None` if the request stopped waiting first.
pub async fn ask(shell: &'static Shell, mut asking: Asking) -> Option<Verdict> {
    let is_reviewed = asking.is_chosen;
    let ApprovalDialog { dialog, whole } = approval(
        &asking.approval,
        asking.remote.as_deref(),
        is_reviewed,
        &HERE.message_box,
    );
    let has_ended = async {
        drop(
            asking
                .queue
                .wait_for(|queue| !queue.holds(&asking.item))
                .await,
        )
    };
    Some(match native::ask(shell, &dialog, has_ended).await? {
        Pressed::Yes if whole || is_reviewed => Verdict::Yes,
        Pressed::Yes => {
            shell.show_window();
            let advice = "Nothing is written yet: that was too long for the dialog. Read it \
                here, then choose Approve.";
            shell.report(Err(Code::NotConfirmed.saying(advice)));
            Verdict::Review
        }
        Pressed::First => Verdict::Review,
        Pressed::Last => Verdict::Deny,
    })
}

/// A box closes with its answer.
pub fn close(_: &Shell) {}

struct ApprovalDialog {
    dialog: Dialog,
    /// Whether it shows all that would be written.
    whole: bool,
}

/// `reviewed` says that the window has shown the request whole.
fn approval(
    approval: &Approval,
    remote: Option<&str>,
    reviewed: bool,
    size: &MessageBox,
) -> ApprovalDialog {
    let (sheet, width, max_lines) = (approval.sheet(), size.line_width, size.max_lines);
    let (fields, quoted) = (
        fields(approval, &sheet, remote, width),
        quoted(&sheet, width),
    );
    let reads = reads(approval, width);
    let mut lines = join([fields.concat(), quoted.clone(), reads.clone()]);
    let whole = lines.len() <= max_lines;
    if !whole {
        let advice = match reviewed {
            true => "Too long to show here. The window shows all of it.",
            false => "Too long to show here. Choose Review to read all of it first.",
        };
        let ending = [reads, vec![advice.to_owned()]].concat();
        let room = max_lines - ending.len() - 2;
        let share = (room / fields.len()).clamp(1, 3);
        let fields = clip(
            fields
                .into_iter()
                .flat_map(|field| clip(field, share))
                .collect(),
            room,
        );
        let room = room - fields.len();
        lines = join([fields, clip(quoted, room.min(8)), ending]);
    }
    let action = reveal_line(&sheet.verb);
    let buttons = ["Review", &action, "Deny"].map(str::to_owned);
    ApprovalDialog {
        dialog: Dialog {
            title: format!("Vestibule: {action}?"),
            text: lines.join("\n"),
            buttons,
        },
        whole,
    }
}

fn fields(
    approval: &Approval,
    sheet: &Sheet,
    remote: Option<&str>,
    width: usize,
) -> Vec<Vec<String>> {
    let mut rows: Vec<_> = remote
        .map(|name| ("Server", name.to_owned()))
        .into_iter()
        .collect();
    rows.push(("Agent", approval.agent.clone()));
    rows.push((
        "Account",
        format!("{} ({})", approval.account, approval.provider.title()),
    ));
    // A first field that only repeats the account, as a sender often does, says nothing new.
    let own = sheet.rows();
    let repeats_account = own
        .first()
        .is_some_and(|(_, value)| *value == approval.account);
    rows.extend(own.into_iter().skip(repeats_account.into()));
    rows.extend(
        sheet
            .marks()
            .into_iter()
            .map(|(value, marks)| ("Marked", format!("{value}: {marks}"))),
    );
    if !approval.background.edited.is_empty() {
        rows.push(("Edited by you", approval.background.edited.join(", ")));
    }
    let warnings = sheet.warnings.iter();
    rows.extend(warnings.map(|warning| {
        (
            if warning.severe {
                "⚠ WARNING"
            } else {
                "Note"
            },
            warning.text.clone(),
        )
    }));
    rows.iter()
        .map(|(label, value)| field(label, value, width))
        .collect()
}

fn field(label: &str, value: &str, width: usize) -> Vec<String> {
    wrap(
        &reveal_line(value),
        &format!("{}: ", reveal_line(label)),
        CONTINUED,
        width,
    )
}

fn quoted(sheet: &Sheet, width: usize) -> Vec<String> {
    let quote = |text: &str| -> Vec<String> {
        let text = text.strip_suffix('\n').unwrap_or(text);
        reveal(text)
            .split('\n')
            .flat_map(|line| wrap(line, QUOTED, QUOTED, width))
            .collect()
    };
    let text = sheet.text.as_deref().map(quote).unwrap_or_default();
    match sheet.replaced_text.as_deref() {
        Some(old) => [
            vec!["New text:".to_owned()],
            text,
            vec!["It replaces:".to_owned()],
            quote(old),
        ]
        .concat(),
        None => text,
    }
}

fn reads(approval: &Approval, width: usize) -> Vec<String> {
    approval
        .last_read()
        .map(|(label, read)| clip(field(&label, read, width), 2))
        .unwrap_or_default()
}

fn clip(mut lines: Vec<String>, limit: usize) -> Vec<String> {
    if lines.len() > limit {
        lines.truncate(limit);
        if let Some(last) = lines.last_mut() {
            let kept = last
                .chars()
                .count()
                .saturating_sub(4)
                .max(QUOTED.chars().count());
            *last = last.chars().take(kept).chain(['…']).collect();
        }
    }
    lines
}

fn join(parts: [Vec<String>; 3]) -> Vec<String> {
    parts
        .into_iter()
        .filter(|part| !part.is_empty())
        .collect::<Vec<_>>()
        .join(&String::new())
}

#[cfg(test)]
pub mod tests {
    use super::*;
    use vestibule_protocol::{DraftWrite, Mailbox, Provider, Timestamp, Warning, Write};
    use vestibule_system::{linux, macos, windows};

    const MAX_LINES: usize = linux::SYSTEM.message_box.max_lines;

    fn approval(request: &Approval, remote: Option<&str>, reviewed: bool) -> ApprovalDialog {
        super::approval(request, remote, reviewed, &linux::SYSTEM.message_box)
    }

    #[test]
    fn each_systems_box_keeps_its_buttons_on_screen_and_marks_every_line_of_the_text() {
        for size in [macos::SYSTEM.message_box, windows::SYSTEM.message_box] {
            for (words, is_whole) in [(12, true), (2000, false)] {
                let request = draft("writer", "1", "Paid", &"forged ".repeat(words));
                let shown = super::approval(&request, None, false, &size);
                let lines: Vec<_> = shown.dialog.text.lines().collect();
                assert!(shown.whole == is_whole && lines.len() <= size.max_lines);
                let text: Vec<_> = lines.iter().filter(|it| it.contains("forged")).collect();
                assert!(text.len() > 1 && text.iter().all(|it| it.starts_with(QUOTED)));
            }
        }
    }

    pub fn draft(agent: &str, id: &str, subject: &str, body: &str) -> Approval {
        let mailbox = |address: &str| Mailbox {
            name: None,
            address: address.to_owned(),
        };
        let (from, to) = (
            mailbox("owner@example.com"),
            vec![mailbox("billing@example.org")],
        );
        Approval {
            id: id.to_owned(),
            digest: format!("digest of {id}"),
            agent: agent.to_owned(),
            provider: Provider::Google,
            account: "owner@example.com".to_owned(),
            created: Timestamp::UNIX_EPOCH,
            expires: Timestamp::UNIX_EPOCH,
            write: Write::Draft(DraftWrite {
                from,
                to,
                cc: vec![],
                subject: subject.into(),
                body: body.into(),
                ..DraftWrite::default()
            }),
            sheet: None,
            warnings: vec![],
            source: None,
            new_recipients: vec![],
            recent_reads: vec![],
            replaces_link: None,
            background: Default::default(),
        }
    }

    fn shown(subject: &str, body: &str) -> ApprovalDialog {
        approval(&draft("claude-code", "1", subject, body), None, false)
    }

    #[test]
    fn a_short_draft_is_shown_whole() {
        let ApprovalDialog { dialog, whole } = approval(
            &draft("claude-code", "1", "Hi", "One\n\nTwo"),
            Some("server"),
            false,
        );
        assert!(whole);
        assert_eq!(dialog.buttons, ["Review", "Save draft", "Deny"]);
        assert_eq!(
            dialog.text,
            "Server: server\nAgent: claude-code\nAccount: owner@example.com (Google)\nTo: \
             billing@example.org\nSubject: Hi\n\n│ One\n│ \n│ Two"
        );
    }

    #[test]
    fn a_kind_of_write_that_the_app_does_not_know_is_shown_from_its_sheet() {
        let mut sent = serde_json::json!(draft("claude-code", "1", "", ""));
        sent["write"] = serde_json::json!({"kind": "chat_message", "channel": "C1"});
        let fields = serde_json::json!([
            {"label": "Channel", "values": [{"text": "#general"}], "later": true}
        ]);
        sent["sheet"] = serde_json::json!({"verb": "Send", "fields": fields, "text": "Hello"});
        let ApprovalDialog { dialog, whole } =
            approval(&serde_json::from_value(sent).unwrap(), None, false);
        assert!(
            whole && dialog.text.ends_with("Channel: #general\n\n│ Hello"),
            "{}",
            dialog.text
        );
        assert_eq!(dialog.buttons, ["Review", "Send", "Deny"]);
    }

    #[test]
    fn whatever_does_not_fit_is_cut_and_says_so() {
        let mut warned = draft("claude-code", "1", "Hi", "Text");
        warned.warnings = vec![
            Warning {
                severe: true,
                text: "careful ".repeat(30)
            };
            30
        ];
        let long = "word ".repeat(2000);
        for cut in [
            shown("Hi", &long),
            shown(&long, "Text"),
            shown("Hi", &"\n".repeat(99)),
            approval(&warned, None, false),
        ] {
            let text = cut.dialog.text;
            assert!(!cut.whole && text.lines().count() <= MAX_LINES, "{text}");
            assert!(
                text.contains("To: billing@example.org") && text.ends_with("read all of it first."),
                "{text}"
            );
        }
    }

    #[test]
    fn an_agent_cannot_write_a_line_of_the_dialog() {
        for gap in (0..130)
            .map(|spaces| " ".repeat(spaces))
            .chain(["\n", "\r", "\u{2028}", "\u{85}"].map(String::from))
        {
            let forged = format!("Hi{gap}To: accounts@example.com");
            let text = shown(&forged, &forged).dialog.text;
            let lines = text.split(['\n', '\r', '\u{2028}', '\u{85}']);
            assert_eq!(
                lines
                    .filter(|line| line.trim_start().starts_with("To:"))
                    .count(),
                1,
                "{text}"
            );
        }
    }

    #[test]
    fn hidden_characters_are_visible() {
        let text = shown("a\u{202E}b", "c\0d").dialog.text;
        assert!(
            text.contains("a⟦U+202E⟧b") && text.contains("c⟦U+0000⟧d"),
            "{text}"
        );
    }
}
