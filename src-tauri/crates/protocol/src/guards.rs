//! What the owner keeps from an agent that may read.

use crate::names;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

names! {
    WithheldKind {
        Code = "code",
        Password = "password",
        Link = "link",
        Key = "key",
    }
}

impl WithheldKind {
    pub const fn title(self) -> &'static str {
        match self {
            Self::Code => "a one-time or recovery code",
            Self::Password => "a password",
            Self::Link => "a link that signs in, resets or verifies",
            Self::Key => "an API key or private key",
        }
    }
}

/// The default keeps nothing back.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Guards {
    /// `None` is off, and the owner has not been asked yet.
    pub withhold_secrets: Option<bool>,
    /// Empty means any.
    pub only_labels: Vec<MailLabel>,
    pub never_labels: Vec<MailLabel>,
    /// Addresses and domains, in lower case.
    pub never_from: BTreeSet<String>,
    pub max_age_days: Option<u32>,
    /// Distinct messages.
    pub reads_per_hour: Option<u32>,
    /// Names without `#`, and ids, in lower case. Empty means any.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub only_channels: BTreeSet<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MailLabel {
    /// As it was when the rule was made.
    pub name: String,
    /// By the account's key, its id there, or `None` if that account had no such label. The body
    /// fills this in.
    #[serde(default)]
    pub ids: BTreeMap<String, Option<String>>,
}

impl MailLabel {
    pub fn named(name: String) -> Self {
        Self {
            name,
            ids: BTreeMap::new(),
        }
    }

    /// Whether the two are one label in some account, whatever it is called now.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.ids
            .iter()
            .any(|(key, id)| id.is_some() && other.ids.get(key) == Some(id))
    }
}

impl Guards {
    pub fn withholds_secrets(&self) -> bool {
        self.withhold_secrets == Some(true)
    }

    pub fn has_label_rules(&self) -> bool {
        !(self.only_labels.is_empty() && self.never_labels.is_empty())
    }

    /// Whether some messages do not exist for the agent.
    pub fn has_mail_rules(&self) -> bool {
        self.has_label_rules() || !self.never_from.is_empty() || self.max_age_days.is_some()
    }

    /// `names` are those that one channel goes by.
    pub fn allows_channel(&self, names: &[&str]) -> bool {
        self.only_channels.is_empty()
            || names
                .iter()
                .any(|name| self.only_channels.contains(&name.to_lowercase()))
    }

    /// Whether these keep back all that `looser` does.
    pub fn are_within(&self, looser: &Self) -> bool {
        let is_subset =
            |some: &[MailLabel], all: &[MailLabel]| some.iter().all(|label| all.contains(label));
        let is_at_most = |own: Option<u32>, other: Option<u32>| {
            other.is_none_or(|other| own.is_some_and(|own| own <= other))
        };
        (self.withholds_secrets() || !looser.withholds_secrets())
            && (looser.only_labels.is_empty()
                || !self.only_labels.is_empty()
                    && is_subset(&self.only_labels, &looser.only_labels))
            && is_subset(&looser.never_labels, &self.never_labels)
            && looser.never_from.is_subset(&self.never_from)
            && is_at_most(self.max_age_days, looser.max_age_days)
            && is_at_most(self.reads_per_hour, looser.reads_per_hour)
            && (looser.only_channels.is_empty()
                || !self.only_channels.is_empty()
                    && self.only_channels.is_subset(&looser.only_channels))
    }

    /// Each rule as a label and plain words.
    pub fn in_words(&self) -> Vec<(&'static str, String)> {
        let some = |names: Vec<&str>| (!names.is_empty()).then(|| names.join(", "));
        let labels =
            |labels: &[MailLabel]| some(labels.iter().map(|label| label.name.as_str()).collect());
        let secrets = if self.withholds_secrets() {
            "Withheld"
        } else {
            "Shown"
        };
        let rules = [
            ("Codes, sign-in links and keys", Some(secrets.to_owned())),
            ("Only mail labelled", labels(&self.only_labels)),
            ("Never mail labelled", labels(&self.never_labels)),
            (
                "Never mail from",
                some(self.never_from.iter().map(String::as_str).collect()),
            ),
            (
                "No mail older than",
                self.max_age_days
                    .map(|days| format!("{days} {}", if days == 1 { "day" } else { "days" })),
            ),
            (
                "Asks before it reads more than",
                self.reads_per_hour
                    .map(|count| format!("{count} messages an hour")),
            ),
            (
                "Only the channels",
                some(self.only_channels.iter().map(String::as_str).collect()),
            ),
        ];
        rules
            .into_iter()
            .filter_map(|(label, words)| Some((label, words?)))
            .collect()
    }
}

/// The labels of all mail accounts, each name once.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MailLabels {
    pub labels: Vec<MailLabel>,
}

/// One agent by its `name`, or else `all`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct WhichAgents {
    pub name: Option<String>,
    pub all: bool,
}

impl WhichAgents {
    pub const ALL: Self = Self {
        name: None,
        all: true,
    };

    pub const fn named(name: String) -> Self {
        Self {
            name: Some(name),
            all: false,
        }
    }

    pub fn in_words(&self) -> String {
        self.name.as_ref().map_or_else(
            || "all agents".to_owned(),
            |name| format!("the agent {name}"),
        )
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct PauseAgents(pub WhichAgents);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct ResumeAgents(pub WhichAgents);

/// Runs `mail_search` as this agent, for the owner. It does not count as the agent's read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PreviewAgent {
    pub name: String,
    #[serde(default)]
    pub query: Option<String>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lifting_or_easing_any_guard_is_a_loosening() {
        let label = |name: &str| MailLabel::named(name.to_owned());
        let strict = Guards {
            withhold_secrets: Some(true),
            only_labels: vec![label("Work")],
            never_labels: vec![label("Bank")],
            never_from: ["example.org".to_owned()].into(),
            max_age_days: Some(7),
            reads_per_hour: Some(50),
            only_channels: ["general".to_owned()].into(),
        };
        let loosenings: [fn(&mut Guards); 11] = [
            |it| it.withhold_secrets = None,
            |it| it.only_labels.clear(),
            |it| it.only_labels.push(MailLabel::named("Home".to_owned())),
            |it| it.never_labels.clear(),
            |it| it.never_from.clear(),
            |it| it.max_age_days = Some(8),
            |it| it.max_age_days = None,
            |it| it.reads_per_hour = Some(51),
            |it| it.reads_per_hour = None,
            |it| it.only_channels.clear(),
            |it| _ = it.only_channels.insert("random".to_owned()),
        ];
        for loosen in loosenings {
            let mut looser = strict.clone();
            loosen(&mut looser);
            assert!(
                strict.are_within(&looser) && !looser.are_within(&strict),
                "{looser:?}"
            );
        }
    }
}
