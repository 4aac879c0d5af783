//! `doctor --live`: one approved draft to the owner's own address, and which of our assumptions
//! about Gmail held.

use crate::api::Format;
use crate::draft;
use crate::rest::gmail;
use vestibule_custody::Reader;
use vestibule_ledger::{Attempt, Proposal};
use vestibule_mail::MARKER_HEADER;
use vestibule_protocol::tools::MailDraft;
use vestibule_protocol::{ApiRoute, Check, DraftWrite, GMAIL_DRAFTS_CREATE, Grant, Result};

const BODY: &str = "Vestibule saved this draft to check its assumptions about Gmail. You can \
    delete it. This paragraph is longer than seventy columns on purpose, and it should come back \
    as one line.\n\nOther scripts should survive too: Grüße, 日本語, עברית, 🙂. And a link: \
    https://example.com/?page=17";

pub async fn propose_test_draft(reader: &Reader) -> Result<Proposal> {
    reader.account().check_capability(Grant::MailDraft)?;
    let wish = MailDraft {
        to: Some(vec![reader.account().name.clone()]),
        subject: Some(format!(
            "Vestibule check – {}",
            vestibule_support::clock::now()
        )),
        body: BODY.to_owned(),
        ..MailDraft::default()
    };
    draft::resolve(None, reader, &wish).await
}

pub async fn check_test_draft(
    reader: &Reader,
    draft: &DraftWrite,
    attempt: &Attempt,
    id: &str,
) -> Result<Vec<Check>> {
    let saving = draft::saving(reader, draft)?;
    let (compared, listed) =
        tokio::try_join!(saving.compare(reader, draft, id), draft::existing(reader))?;
    let mut checks = vec![
        check(
            "It reads back as approved, in any script and unwrapped",
            compared.differences.is_empty(),
            &format!("These differ: {}.", compared.differences.join(", ")),
        ),
        check(
            "A new draft is listed at once",
            listed.iter().any(|listed| listed == id),
            "A draft whose reply is lost takes longer to confirm.",
        ),
    ];
    match draft.route {
        ApiRoute::Rest => checks.extend(check_rest(reader, attempt, id).await?),
        ApiRoute::Mcp => checks.push(Check {
            detail: match compared.allowed_for.is_empty() {
                true => "It left the link as it was.".to_owned(),
                false => {
                    "It put its redirect around the link, which receipts allow for.".to_owned()
                }
            },
            ..check("What Google does to a link", true, "")
        }),
    }
    Ok(checks)
}

fn check(name: &str, ok: bool, otherwise: &str) -> Check {
    Check {
        name: name.to_owned(),
        ok,
        detail: if ok {
            "Held.".to_owned()
        } else {
            format!("Did not hold. {otherwise}")
        },
        problem: None,
    }
}

async fn check_rest(reader: &Reader, attempt: &Attempt, id: &str) -> Result<Vec<Check>> {
    let head = gmail::draft(reader, id, Format::Metadata).await?;
    let marked = |name| {
        head.payload
            .header(name)
            .is_some_and(|value| value.contains(&attempt.marker))
    };
    let history = match gmail::history_id(reader).await? {
        Some(now) => gmail::history(reader, now).await.is_ok(),
        None => false,
    };
    let scope = if reader
        .account()
        .scopes
        .iter()
        .any(|scope| scope == GMAIL_DRAFTS_CREATE)
    {
        "gmail.drafts.create"
    } else {
        "gmail.compose"
    };
    Ok(vec![
        check(
            &format!("A draft can be saved with {scope}"),
            head.label_ids.iter().any(|label| label == "DRAFT"),
            "It lacks the DRAFT label.",
        ),
        check(
            "Gmail keeps our marker header",
            marked(MARKER_HEADER),
            "A draft whose reply is lost may stay unknown.",
        ),
        check(
            "Gmail replaces our Message-ID",
            !marked("Message-ID"),
            "It was kept, which does no harm.",
        ),
        check(
            "Gmail's history can be read",
            history,
            "Repeated searches cost more quota.",
        ),
    ])
}
