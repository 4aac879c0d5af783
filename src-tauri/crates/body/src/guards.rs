//! Checking the guards that the owner gives an agent, and tying each label to its id so that it
//! survives a rename.

use crate::providers;
use futures::future::try_join_all;
use std::collections::BTreeMap;
use std::sync::Arc;
use vestibule_custody::Custody;
use vestibule_protocol::{Code, Grant, Guards, MailLabel, Problem, Result, reveal_line, shorten};

const MAX_RULES: usize = 100;

/// The labels of all accounts that can read mail, by name. Letter case does not tell two apart.
pub async fn mail_labels(custody: &Arc<Custody>) -> Result<Vec<MailLabel>> {
    let connected = custody.connected();
    let accounts = connected
        .accounts
        .iter()
        .filter(|it| it.capabilities.contains(&Grant::MailRead));
    // One that needs a new sign-in must not keep the owner from making rules. Its labels are found
    // by name later.
    let accounts: Vec<_> = accounts
        .filter(|account| account.problem.is_none())
        .collect();
    let readers: Vec<_> = accounts
        .iter()
        .map(|account| custody.reader(account))
        .collect();
    let lists = try_join_all(
        readers
            .iter()
            .map(|reader| providers::of(reader.account().provider).mail_labels(reader)),
    )
    .await?;
    let absent: BTreeMap<_, _> = accounts
        .iter()
        .map(|account| (account.key.clone(), None))
        .collect();
    let mut labels = BTreeMap::new();
    for (account, list) in accounts.iter().zip(lists) {
        for (id, name) in list {
            let label = labels
                .entry(name.to_lowercase())
                .or_insert_with(|| MailLabel {
                    name,
                    ids: absent.clone(),
                });
            label.ids.insert(account.key.clone(), Some(id));
        }
    }
    Ok(labels.into_values().collect())
}

/// A label that the agent's `present` guards have stays as it is. Any other is found by its name,
/// which is what the owner's dialog shows, whatever ids came with it.
pub async fn resolve(
    custody: &Arc<Custody>,
    mut guards: Guards,
    present: &Guards,
) -> Result<Guards> {
    let labels = guards.only_labels.len() + guards.never_labels.len();
    if labels + guards.never_from.len() + guards.only_channels.len() > MAX_RULES {
        return Err(Code::TooLarge.saying(format!(
            "Give an agent at most {MAX_RULES} labels, senders and channels."
        )));
    }
    if guards.max_age_days == Some(0) || guards.reads_per_hour == Some(0) {
        return Err(Code::BadRequest.saying(
            "The age and the pace must be whole numbers, at least 1. To stop an agent, pause it.",
        ));
    }
    guards.never_from = guards
        .never_from
        .iter()
        .map(|sender| tidy_sender(sender))
        .collect::<Result<_>>()?;
    tidy_channels(&mut guards)?;
    let is_present = |label: &MailLabel| {
        present.only_labels.contains(label) || present.never_labels.contains(label)
    };
    let new: Vec<_> = guards
        .only_labels
        .iter_mut()
        .chain(&mut guards.never_labels)
        .filter(|label| !is_present(label))
        .collect();
    if !new.is_empty() {
        let known = mail_labels(custody).await?;
        for label in new {
            *label = find_label(&known, &label.name)
                .map_err(|problem| with_route_advice(custody, problem))?;
        }
    }
    Ok(guards)
}

fn find_label(known: &[MailLabel], name: &str) -> Result<MailLabel> {
    let found = known
        .iter()
        .find(|label| label.name.to_lowercase() == name.trim().to_lowercase());
    found.cloned().ok_or_else(|| {
        let names: Vec<_> = known.iter().map(|label| label.name.as_str()).collect();
        let advice = match names.is_empty() {
            true => "Connect a mail account first.".to_owned(),
            false => format!("Use one of: {}.", shorten(&names.join(", "), 1000)),
        };
        Code::NotFound.saying(reveal_line(&format!(
            "No account has the label {}. {advice}",
            shorten(name, 100)
        )))
    })
}

fn with_route_advice(custody: &Custody, problem: Problem) -> Problem {
    match custody
        .connected()
        .accounts
        .iter()
        .all(|account| account.route.is_default())
    {
        true => problem,
        false => problem.reworded(format!(
            "{problem} Your own labels can be named only on the REST route."
        )),
    }
}

/// Also takes `Name <address>`, `@domain` and `*.domain`.
fn tidy_sender(text: &str) -> Result<String> {
    let bare = text
        .rsplit('<')
        .next()
        .unwrap_or(text)
        .trim()
        .trim_end_matches('>');
    let sender = bare
        .trim_start_matches(['*', '@', '.'])
        .trim_end_matches('.')
        .to_lowercase();
    let host = sender.split_once('@').map_or(&*sender, |(_, host)| host);
    let is_host = host.contains('.')
        && host
            .chars()
            .all(|c| c.is_alphanumeric() || c == '.' || c == '-');
    if is_host
        && sender.len() <= 254
        && !sender.contains(|c: char| c.is_whitespace() || c.is_control() || c == '*')
    {
        return Ok(sender);
    }
    let shown = reveal_line(&shorten(text, 100));
    Err(Code::BadRequest.saying(format!(
        "{shown} is not a sender. Give an address or a domain, such as example.com."
    )))
}

pub fn tidy_channels(guards: &mut Guards) -> Result<()> {
    guards.only_channels = guards
        .only_channels
        .iter()
        .map(|name| tidy_channel(name))
        .collect::<Result<_>>()?;
    Ok(())
}

fn tidy_channel(text: &str) -> Result<String> {
    let name = text.trim().trim_start_matches('#').to_lowercase();
    let is_odd = |c: char| c.is_whitespace() || c.is_control() || "/:@#".contains(c);
    if (1..=80).contains(&name.chars().count()) && !name.contains(is_odd) {
        return Ok(name);
    }
    let shown = reveal_line(&shorten(text, 100));
    Err(Code::BadRequest.saying(format!(
        "{shown} is not a channel. Give its name, such as general, or its id."
    )))
}
