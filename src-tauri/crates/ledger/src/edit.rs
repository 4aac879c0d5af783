//! The owner's changes to a request that waits. It stays the same operation, with a new digest.

use crate::book::Unsaved;
use crate::{Ledger, Proposal, Record};
use std::sync::Arc;
use vestibule_protocol::{
    Approval, Changes, Code, EditApproval, EditableField, FieldValue, Result, Sheet, reveal_line,
    shorten,
};

/// How much of an edited text a receipt repeats.
const RECEIPT_CHARS: usize = 8000;

/// Checks a changed write as an agent's arguments are checked, and may add warnings to it.
pub type Screen = fn(&mut Proposal, &Changes) -> Result<()>;

impl Ledger {
    pub async fn edit(
        self: &Arc<Self>,
        editor: &str,
        request: EditApproval,
        screen: Screen,
    ) -> Result<Approval> {
        self.expire();
        let (record, accounts) = (self.find(&request.id)?, self.custody.connected());
        let account = accounts.account(&record.account)?;
        let digest = self.digest(&record, account)?;
        if !record.is_waiting() || !(request.digest.is_empty() || request.digest == digest) {
            return Err(Code::StaleApproval.into());
        }

        // Every edit begins at what the agent asked for, so that one which is taken back leaves no
        // trace.
        let asked = self.kind_of(account.provider, record.as_asked())?;
        let mut changes = differing(&asked.sheet(), &self.kind(&record)?.sheet());
        changes.extend(fitted(request.changes, &asked.sheet().editable)?);
        let mut proposal = asked
            .resolve_again(&self.custody.reader(account), &changes)
            .await?;
        let sheet = self.kind_of(account.provider, &proposal)?.sheet();
        screen(&mut proposal, &values(&sheet))?;
        let edited = differing(&asked.sheet(), &sheet);

        let changed = self.change(&request.id, Unsaved::Refuse, |now| {
            // The owner may have answered or edited it elsewhere while the provider was asked.
            if !now.is_waiting() || self.digest(now, account)? != digest {
                return Err(Code::StaleApproval.into());
            }
            let kept = now.warnings_of_ledger();
            now.unedited = (!edited.is_empty()).then(|| now.as_asked().clone());
            now.proposal = proposal;
            now.proposal
                .warnings
                .retain(|warning| !kept.contains(warning));
            now.proposal.warnings.extend(kept);
            now.receipt.edited = edited
                .into_iter()
                .map(|(name, value)| (name, for_receipt(value)))
                .collect();
            self.describe(now)
        })?;
        self.activity.note_setup(
            editor,
            "Edit",
            &format!("Edited: {}", changed.receipt.summary),
            Some(account),
        );
        // Its receipt may be the same as before, which would tell nobody.
        self.announce(&changed, false);
        self.approval(&accounts, &changed)
    }

    /// The labels of the fields that the owner has changed.
    pub(crate) fn edited_labels(record: &Record, sheet: &Sheet) -> Vec<String> {
        let edited = sheet
            .editable
            .iter()
            .filter(|field| record.receipt.edited.contains_key(&field.name));
        edited.map(|field| field.label.clone()).collect()
    }
}

pub(crate) fn values(sheet: &Sheet) -> Changes {
    sheet
        .editable
        .iter()
        .map(|field| (field.name.clone(), field.value.clone()))
        .collect()
}

/// The editable values of `new` that are not as in `old`.
fn differing(old: &Sheet, new: &Sheet) -> Changes {
    let (old, mut new) = (values(old), values(new));
    new.retain(|name, value| old.get(name) != Some(value));
    new
}

/// Gives each change the shape of its field. A text stands for a list with an item on each line.
fn fitted(changes: Changes, editable: &[EditableField]) -> Result<Changes> {
    let fit = |(name, value): (String, FieldValue)| {
        let Some(field) = editable.iter().find(|field| field.name == name) else {
            let names: Vec<_> = editable
                .iter()
                .map(|field| format!("`{}`", field.name))
                .collect();
            let others = match names.as_slice() {
                [] => "Nothing of it can: deny it with a note".to_owned(),
                names => format!("These can: {}", names.join(", ")),
            };
            let name = reveal_line(&shorten(&name, 60));
            return Err(Code::BadRequest.saying(format!(
                "`{name}` of this request cannot be edited. {others}."
            )));
        };
        let value = match (&field.value, value) {
            (FieldValue::List(_), FieldValue::Text(text)) => {
                FieldValue::List(text.lines().map(str::to_owned).collect())
            }
            (FieldValue::Text(_), FieldValue::List(_)) => {
                return Err(Code::BadRequest.saying(format!("Give `{name}` as one text.")));
            }
            (_, value) => value,
        };
        Ok((name, value))
    };
    changes.into_iter().map(fit).collect()
}

fn for_receipt(value: FieldValue) -> FieldValue {
    match value {
        FieldValue::Text(text) => FieldValue::Text(shorten(&text, RECEIPT_CHARS)),
        list => list,
    }
}
