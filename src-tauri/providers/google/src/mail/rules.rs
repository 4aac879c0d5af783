//! The owner's rules for one agent in one account, applied to what Gmail gave.

use super::message_loader::Loaded;
use crate::api::Label;
use jiff::Timestamp;
use vestibule_protocol::{Code, Guards, MailLabel, Problem, Result};
use vestibule_support::clock;

const DAY_SECONDS: i64 = 24 * 3600;

pub struct Rules<'a> {
    guards: &'a Guards,
    /// Label ids.
    only: Vec<String>,
    never: Vec<String>,
}

/// Messages lose a label that is deleted, so without it the rule would let them through.
fn label_is_gone() -> Problem {
    Code::NotGranted.saying(
        "A label in this agent's rules cannot be found in the account, so no \
        mail is shown. Ask the owner to choose its labels again under Agents in Vestibule.",
    )
}

/// The rule's label as the account has it now: by its id, or by its name if it had none there.
fn find<'a>(rule: &MailLabel, account: &str, labels: &'a [Label]) -> Result<Option<&'a Label>> {
    let by_name = || {
        labels
            .iter()
            .find(|label| label.name.to_lowercase() == rule.name.to_lowercase())
    };
    match rule.ids.get(account) {
        Some(Some(id)) => labels
            .iter()
            .find(|label| label.id == *id)
            .map(Some)
            .ok_or_else(label_is_gone),
        Some(None) => Ok(by_name()),
        // The account was connected after the rule was made.
        None => by_name().map(Some).ok_or_else(label_is_gone),
    }
}

fn oldest(guards: &Guards) -> Option<Timestamp> {
    guards
        .max_age_days
        .map(|days| clock::from_now(-i64::from(days) * DAY_SECONDS))
}

impl<'a> Rules<'a> {
    /// `account` is its key, and `labels` are all that it has now.
    pub fn new(guards: &'a Guards, account: &str, labels: &[Label]) -> Result<Self> {
        let found = |rules: &[MailLabel]| -> Result<Vec<&Label>> {
            rules
                .iter()
                .filter_map(|rule| find(rule, account, labels).transpose())
                .collect()
        };
        let never = found(&guards.never_labels)?;
        let is_under = |label: &Label, parent: &Label| {
            label
                .name
                .strip_prefix(&parent.name)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        let never = labels
            .iter()
            .filter(|label| never.iter().any(|parent| is_under(label, parent)));
        Ok(Self {
            guards,
            only: found(&guards.only_labels)?
                .into_iter()
                .map(|label| label.id.clone())
                .collect(),
            never: never.map(|label| label.id.clone()).collect(),
        })
    }

    pub fn allow(&self, message: &Loaded) -> bool {
        self.allow_what_is_known(message) && !self.cannot_judge(message)
    }

    /// Whether all that keeps it out is a Reply-To that could not be read.
    pub fn cannot_judge(&self, message: &Loaded) -> bool {
        message.heading.lacks_reply_to
            && !self.guards.never_from.is_empty()
            && self.allow_what_is_known(message)
    }

    fn allow_what_is_known(&self, message: &Loaded) -> bool {
        let (heading, has_any) = (&message.heading, |ids: &[String]| {
            ids.iter().any(|id| message.has(id))
        });
        (self.guards.only_labels.is_empty() || has_any(&self.only))
            && !has_any(&self.never)
            && oldest(self.guards)
                .is_none_or(|oldest| heading.received.is_some_and(|received| received >= oldest))
            && (self.guards.never_from.is_empty() || self.allow_sender(message))
    }

    /// A message whose sender cannot be read could be from anyone.
    fn allow_sender(&self, message: &Loaded) -> bool {
        let headers = &message.heading.headers;
        let is_barred = |address: &str| {
            self.guards
                .never_from
                .iter()
                .any(|rule| is_from(&address.to_lowercase(), rule))
        };
        headers
            .from
            .iter()
            .any(|sender| sender.address.contains('@'))
            && !headers.cut_lists.contains(&"from")
            && !headers
                .from
                .iter()
                .chain(&headers.reply_to)
                .any(|sender| is_barred(&sender.address))
    }
}

/// An address covers its `+` forms, and a domain those below it.
fn is_from(address: &str, rule: &str) -> bool {
    let (user, host) = address.rsplit_once('@').unwrap_or(("", address));
    let host = host.trim_end_matches('.');
    match rule.split_once('@') {
        Some((barred, at)) => {
            host == at && [Some(user), user.split('+').next()].contains(&Some(barred))
        }
        None => host
            .strip_suffix(rule)
            .is_some_and(|rest| rest.is_empty() || rest.ends_with('.')),
    }
}

/// What Gmail can leave out by itself: all but one label's id, and all that this search term rules
/// out. It only saves quota, since an agent's query can undo it.
pub fn narrowing<'a>(guards: &'a Guards, account: &str) -> (Option<&'a str>, Option<String>) {
    let label = match guards.only_labels.as_slice() {
        [only] => only.ids.get(account).and_then(Option::as_deref),
        _ => None,
    };
    // A whole day, so that the query stays the same from page to page.
    let day = oldest(guards)
        .map(|oldest| oldest.as_second() / DAY_SECONDS * DAY_SECONDS)
        .filter(|day| *day > 0);
    (label, day.map(|day| format!("after:{day}")))
}

#[cfg(test)]
mod tests {
    use super::is_from;

    #[test]
    fn a_rule_covers_subdomains_and_plus_forms_but_no_neighbour() {
        assert!(
            is_from("a@example.org", "example.org")
                && is_from("a@mail.example.org.", "example.org")
        );
        assert!(is_from("a+news@example.org", "a@example.org"));
        assert!(
            !is_from("a@myexample.org", "example.org")
                && !is_from("ab@example.org", "a@example.org")
        );
    }
}
