//! How many distinct messages an agent gets in an hour before the owner is asked.

use crate::Context;
use crate::asks::PACE_TOPIC;
use vestibule_custody::ConnectedAccount;
use vestibule_protocol::{Code, Result, Sheet, SheetField, Status};

/// Returns once the agent may have these messages, which then count. They are named by account and
/// id.
pub async fn wait_for_turn(
    context: &Context<'_>,
    account: &ConnectedAccount,
    messages: &[String],
) -> Result<()> {
    let Some(limit) = context.allowed.guards.reads_per_hour else {
        return Ok(());
    };
    let (reads, asks) = (&context.memory.recent_reads, &context.toolkit.guarding.asks);
    while let Err(so_far) = reads.count_within(messages, limit) {
        let sheet = Sheet {
            title: "Read more mail".to_owned(),
            verb: "Continue".to_owned(),
            intent: "read more mail".to_owned(),
            summary: format!("Read more than {limit} messages in an hour"),
            fields: vec![
                SheetField::new("Read in the last hour", format!("{so_far} messages")),
                SheetField::new("Its limit", format!("{limit} an hour")),
                SheetField::new(
                    "Continue",
                    format!(
                        "Gives it the result that waits, of {} messages, and starts the count \
                         again",
                        messages.len()
                    ),
                ),
            ],
            ..Sheet::default()
        };
        let receipt = context.ask_owner(PACE_TOPIC, account, sheet).await?;
        let limit_text =
            format!("This agent may read {limit} messages an hour without the owner's Continue");
        match receipt.status {
            Status::Confirmed if asks.take(&receipt.operation) => {
                reads.start_again(messages);
                break;
            }
            // Another of its calls has spent the yes, and the count has begun again.
            Status::Confirmed => {}
            Status::Pending => {
                return Err(Code::Forbidden.saying(format!(
                    "{limit_text}. They have been asked; call again to keep waiting."
                )));
            }
            _ => {
                return Err(Code::Forbidden.saying(format!(
                    "{limit_text}, and they said no. Work with what you have read."
                )));
            }
        }
    }
    Ok(())
}
