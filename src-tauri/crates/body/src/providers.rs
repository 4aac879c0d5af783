//! The list of providers. The layers below get it as a function, and name none of them.

use vestibule_custody::Service;
use vestibule_github::Github;
use vestibule_google::Google;
use vestibule_ledger::{Proposal, WriteKind};
use vestibule_linear::Linear;
use vestibule_notion::Notion;
use vestibule_protocol::{Provider, Result};
use vestibule_slack::Slack;
use vestibule_toolkit::{Integration, Toolset};
use vestibule_work::{ProjectName, Tracker, WorkTools};

pub const TOOLSETS: &[&dyn Toolset] = &[&Google, &WorkTools(tracker), &Slack, &Notion];

pub fn of(provider: Provider) -> &'static dyn Integration {
    match provider {
        Provider::Google => &Google,
        Provider::Github => &Github,
        Provider::Linear => &Linear,
        Provider::Slack => &Slack,
        Provider::Notion => &Notion,
    }
}

fn tracker(provider: Provider) -> Option<&'static dyn Tracker> {
    match provider {
        Provider::Github => Some(&Github),
        Provider::Linear => Some(&Linear),
        _ => None,
    }
}

pub fn service(provider: Provider) -> &'static dyn Service {
    of(provider)
}

pub fn write_kind(provider: Provider, proposal: &Proposal) -> Option<Box<dyn WriteKind + '_>> {
    of(provider).write_kind(proposal)
}

/// Where the live check's test write goes: to the provider of the place that the owner named, or
/// else into a draft.
pub fn for_test_write(place: Option<&str>) -> Result<Provider> {
    let Some(place) = place else {
        return Ok(Provider::Google);
    };
    let named = place
        .split_once(':')
        .and_then(|(name, _)| name.parse().ok());
    named
        .filter(|provider| *provider != Provider::Google)
        .map_or_else(|| Ok(ProjectName::parse(place)?.provider), Ok)
}
