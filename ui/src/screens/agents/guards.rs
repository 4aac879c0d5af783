//! The fields that say what is kept from an agent.

use crate::app::*;
use crate::hooks::*;
use crate::parts::*;
use std::collections::BTreeSet;
use vestibule_protocol::{Guards, ListMailLabels, MailLabel, Topic};
use yew::prelude::*;

/// Gmail's own labels that say nothing of what a message is about.
const NOT_OFFERED: [&str; 5] = ["CHAT", "DRAFT", "SPAM", "TRASH", "UNREAD"];

#[derive(Clone, PartialEq)]
pub struct GuardFields {
    withhold: UseStateHandle<bool>,
    only_labels: UseStateHandle<Vec<MailLabel>>,
    never_labels: UseStateHandle<Vec<MailLabel>>,
    never_from: UseStateHandle<String>,
    max_age_days: UseStateHandle<String>,
    reads_per_hour: UseStateHandle<String>,
    pub only_channels: UseStateHandle<BTreeSet<String>>,
}

#[hook]
pub fn use_guards(initial: &Guards) -> GuardFields {
    let text = |number: Option<u32>| number.map(|it| it.to_string()).unwrap_or_default();
    GuardFields {
        withhold: use_state(|| initial.withholds_secrets()),
        only_labels: use_state(|| initial.only_labels.clone()),
        never_labels: use_state(|| initial.never_labels.clone()),
        never_from: use_state(|| Vec::from_iter(initial.never_from.clone()).join("\n")),
        max_age_days: use_state(|| text(initial.max_age_days)),
        reads_per_hour: use_state(|| text(initial.reads_per_hour)),
        only_channels: use_state(|| initial.only_channels.clone()),
    }
}

/// What is no number becomes 0, which the body refuses. A slip must not lift a limit.
fn limit(text: &str) -> Option<u32> {
    Some(text.trim())
        .filter(|text| !text.is_empty())
        .map(|text| text.parse().unwrap_or(0))
}

impl GuardFields {
    pub fn value(&self) -> Guards {
        Guards {
            withhold_secrets: Some(*self.withhold),
            only_labels: (*self.only_labels).clone(),
            never_labels: (*self.never_labels).clone(),
            never_from: typed_list(&self.never_from).collect(),
            max_age_days: limit(&self.max_age_days),
            reads_per_hour: limit(&self.reads_per_hour),
            only_channels: (*self.only_channels).clone(),
        }
    }

    pub fn view(&self, reads_mail: bool) -> Html {
        let now = self.value();
        let has_rules = now.has_mail_rules() || now.reads_per_hour.is_some();
        html! {
            <>
                <Choice label="Withhold secrets" checked={*self.withhold}
                    onchange={store(&self.withhold)}
                    hint="One-time codes, passwords, sign-in links and keys become a marker. The \
                        agent can ask you for one. Some may be missed." />
                if reads_mail || has_rules {
                    <Fold title="Limit which mail it sees" open={has_rules}>
                        <MailRules fields={self.clone()} />
                    </Fold>
                }
            </>
        }
    }
}

#[derive(PartialEq, Properties)]
struct MailRulesProps {
    fields: GuardFields,
}

#[component]
fn MailRules(MailRulesProps { fields }: &MailRulesProps) -> Html {
    let labels = use_call(ListMailLabels {}, &[Topic::Accounts]);
    let pickers = labels.view(|known| {
        html! {
            <>
                { picker("Only mail with one of these labels", &known.labels, &fields.only_labels) }
                { picker("Never mail with these labels", &known.labels, &fields.never_labels) }
            </>
        }
    });
    html! {
        <>
            { pickers }
            <Field label="Never mail from" entry={Entry::Lines} value={&fields.never_from}
                hint="One address or domain a line, such as `example.com`." />
            <Field label="No mail older than this many days" value={&fields.max_age_days}
                placeholder="Any age" />
            <Field label="Ask me after this many messages an hour" value={&fields.reads_per_hour}
                placeholder="No limit" />
        </>
    }
}

/// Gmail's API spells its own labels as constants.
fn as_gmail_shows(name: &str) -> String {
    let own = ["INBOX", "SENT", "STARRED", "IMPORTANT"]
        .contains(&name)
        .then_some(name);
    match name
        .strip_prefix("CATEGORY_")
        .or(own)
        .and_then(|it| it.split_at_checked(1))
    {
        Some((initial, rest)) => format!("{initial}{}", rest.to_lowercase()),
        None => name.to_owned(),
    }
}

/// A chosen label shows under its present name. One that is gone stays in view, so that it can be
/// unticked.
fn picker(question: &str, known: &[MailLabel], chosen: &UseStateHandle<Vec<MailLabel>>) -> Html {
    let choice = |label: &MailLabel, name: String| {
        let is_it = |other: &MailLabel| other == label || other.overlaps(label);
        let others: Vec<_> = chosen
            .iter()
            .filter(|other| !is_it(other))
            .cloned()
            .collect();
        let (checked, label) = (chosen.iter().any(is_it), label.clone());
        let onchange = callback!([chosen] move |on: bool| {
            chosen.set(others.iter().cloned().chain(on.then(|| label.clone())).collect());
        });
        html! { <Choice label={name} {checked} {onchange} /> }
    };
    let is_offered = |label: &&MailLabel| {
        !NOT_OFFERED.contains(&label.name.as_str()) || chosen.iter().any(|it| it.overlaps(label))
    };
    let gone = chosen
        .iter()
        .filter(|label| !known.iter().any(|it| it.overlaps(label)));
    let gone = gone.map(|label| choice(label, format!("{} (not found)", label.name)));
    choices(
        question,
        known
            .iter()
            .filter(is_offered)
            .map(|label| choice(label, as_gmail_shows(&label.name)))
            .chain(gone),
    )
}
