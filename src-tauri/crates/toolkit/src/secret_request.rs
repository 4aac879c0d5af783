//! `secret_request`: asking the owner for one withheld value.

use crate::Context;
use serde_json::{Value, json};
use vestibule_protocol::tools::SecretRequest;
use vestibule_protocol::{Code, Result, Sheet, SheetField, Status, Warning};

/// Short enough that the dialog shows it whole.
const MAX_REASON_CHARS: usize = 300;
const UNKNOWN: &str = "Nothing was withheld from this agent under that `ref`, or Vestibule has \
    forgotten it. Read the message again, and use a `ref` from its `withheld`.";

pub async fn secret_request(context: &Context<'_>, request: &SecretRequest) -> Result<Value> {
    let reference = request
        .r#ref
        .trim()
        .trim_end_matches(']')
        .rsplit(':')
        .next()
        .unwrap_or_default();
    let item = context
        .withholder()
        .and_then(|withholder| withholder.find(reference));
    let item = item.ok_or_else(|| Code::NotFound.saying(UNKNOWN))?;
    let (origin, reason) = (&item.origin, request.reason.trim());
    let account = context
        .connected
        .account(&origin.account)
        .map_err(|_| Code::NotFound.saying(UNKNOWN))?;
    if !(1..=MAX_REASON_CHARS).contains(&reason.chars().count()) {
        return Err(Code::BadRequest.saying(format!(
            "Tell the owner why you need it, in a `reason` \
            of at most {MAX_REASON_CHARS} characters."
        )));
    }
    let known = [("From", &origin.sender), ("Subject", &origin.subject)]
        .into_iter()
        .filter(|(_, text)| !text.is_empty());
    let mut fields: Vec<_> = known
        .map(|(label, text)| SheetField::new(label, text))
        .collect();
    fields.extend([
        SheetField::new("Secret", item.kind.title()),
        SheetField::content("The agent's reason", reason),
    ]);
    let sheet = Sheet {
        title: origin.subject.clone(),
        verb: format!("Show {}", item.kind),
        intent: format!("see a withheld {}", item.kind),
        summary: format!(
            "See the {} in “{}” from {}",
            item.kind, origin.subject, origin.sender
        ),
        fields,
        warnings: vec![Warning {
            severe: true,
            text: "It can open an account. Allow it only if you asked for this.".to_owned(),
        }],
        ..Sheet::default()
    };
    let receipt = context.ask_owner(reference, account, sheet).await?;
    Ok(match receipt.status {
        Status::Confirmed => {
            context.note_read(
                account,
                &format!(
                    "Was given the {} in “{}” from {}",
                    item.kind, origin.subject, origin.sender
                ),
                None,
            )?;
            json!({"status": receipt.status, "kind": item.kind, "value": item.value.expose()})
        }
        Status::Pending => {
            json!({"status": receipt.status, "message": "The owner has not answered yet. Call \
                secret_request again with the same `ref` to keep waiting."})
        }
        status => {
            json!({
                "status": status,
                "message": "The owner said no. Go on without it.",
                "note": receipt.note
            })
        }
    })
}
