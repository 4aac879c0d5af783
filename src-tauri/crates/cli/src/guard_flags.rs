//! The flags that set an agent's guards.

use vestibule_protocol::{Guards, MailLabel};

#[derive(clap::Args)]
#[command(next_help_heading = "Guards")]
pub struct GuardFlags {
    /// Replace codes, passwords, sign-in links and keys with a marker in all that it reads
    #[arg(long)]
    withhold_secrets: bool,
    /// Let it read them
    #[arg(long, conflicts_with = "withhold_secrets")]
    show_secrets: bool,
    /// Let it see only mail with this label; repeatable
    #[arg(long = "only-label", value_name = "LABEL")]
    only_labels: Vec<String>,
    /// Hide mail with this label, or one below it; repeatable
    #[arg(long = "never-label", value_name = "LABEL")]
    never_labels: Vec<String>,
    /// Hide mail from this address or domain; repeatable
    #[arg(long, value_name = "ADDRESS|DOMAIN", value_delimiter = ',')]
    never_from: Vec<String>,
    /// Hide mail that is older
    #[arg(long, value_name = "DAYS", value_parser = clap::value_parser!(u32).range(1..))]
    max_age_days: Option<u32>,
    /// Ask you before it reads more distinct messages in an hour
    #[arg(long, value_name = "COUNT", value_parser = clap::value_parser!(u32).range(1..))]
    reads_per_hour: Option<u32>,
    /// Limit it to this Slack channel, by name or id; repeatable
    #[arg(
        long = "only-channel",
        visible_alias = "channel",
        value_name = "CHANNEL",
        value_delimiter = ','
    )]
    only_channels: Vec<String>,
    /// Lift its rules on labels, senders, age, pace and channels, but for those given here
    #[arg(long)]
    no_rules: bool,
}

impl GuardFlags {
    pub fn are_given(&self) -> bool {
        self.no_rules || self.applied_to(Guards::default()) != Guards::default()
    }

    /// Each kind of rule that is given replaces the old ones of its kind.
    pub fn applied_to(&self, old: Guards) -> Guards {
        let chosen = (self.withhold_secrets || self.show_secrets).then_some(self.withhold_secrets);
        let withhold_secrets = chosen.or(old.withhold_secrets);
        let old = if self.no_rules {
            Guards::default()
        } else {
            old
        };
        let labels = |names: &[String], old| {
            if names.is_empty() {
                old
            } else {
                names.iter().cloned().map(MailLabel::named).collect()
            }
        };
        let names = |given: &[String], old| match given {
            [] => old,
            given => given.iter().cloned().collect(),
        };
        Guards {
            withhold_secrets,
            only_labels: labels(&self.only_labels, old.only_labels),
            never_labels: labels(&self.never_labels, old.never_labels),
            never_from: names(&self.never_from, old.never_from),
            only_channels: names(&self.only_channels, old.only_channels),
            max_age_days: self.max_age_days.or(old.max_age_days),
            reads_per_hour: self.reads_per_hour.or(old.reads_per_hour),
        }
    }
}
