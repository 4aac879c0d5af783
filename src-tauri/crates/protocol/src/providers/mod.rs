//! The facts about each provider that the window, the command line and the body all need.

mod github;
mod google;
mod linear;
mod notion;
mod slack;

pub use google::*;
pub use linear::*;
pub use notion::*;
pub use slack::*;

use crate::{Accounts, Grant, Provider, Result, StartSignIn};

impl Provider {
    pub const fn facts(self) -> &'static Facts {
        match self {
            Self::Google => &google::FACTS,
            Self::Github => &github::FACTS,
            Self::Linear => &linear::FACTS,
            Self::Slack => &slack::FACTS,
            Self::Notion => &notion::FACTS,
        }
    }

    pub const fn title(self) -> &'static str {
        self.facts().title
    }

    /// The provider whose sign-in ends at this address, which is given without its query.
    pub fn of_deep_link(address: &str) -> Option<Self> {
        Self::ALL
            .iter()
            .copied()
            .find(|provider| provider.facts().deep_links.contains(&address))
    }
}

impl Grant {
    pub fn applies_to(self, provider: Provider) -> bool {
        provider
            .facts()
            .scopes
            .iter()
            .any(|scope| scope.grants.contains(&self.capability()))
    }

    /// Whether the owner can limit it to some projects.
    pub fn has_projects(self) -> bool {
        Provider::ALL
            .iter()
            .any(|it| self.applies_to(*it) && it.facts().is_project_name.is_some())
    }
}

pub struct Facts {
    pub title: &'static str,
    /// What an account gives access to, in a few words.
    pub about: &'static str,
    /// What the provider calls the thing that is connected.
    pub account_noun: &'static str,
    /// Every scope that Vestibule may ask for. A grant applies to the provider if one of these
    /// gives it.
    pub scopes: &'static [Scope],
    /// The scopes for the grants that the owner chose. `None` if every sign-in asks for all of
    /// `scopes`.
    pub chosen_scopes: Option<fn(&StartSignIn) -> Vec<&'static Scope>>,
    /// The hosts whose pages Vestibule may open in the browser. One that begins with a dot stands
    /// for all below it.
    pub page_hosts: &'static [&'static str],
    /// The deep links at which a sign-in can end.
    pub deep_links: &'static [&'static str],
    /// The ways in which a sign-in's end can come back, best first.
    pub redirect_ways: fn(&Accounts, &StartSignIn, Catching) -> Result<Vec<RedirectWay>>,
    /// Whether a text is the name of a project. `None` for a provider that has no projects.
    pub is_project_name: Option<fn(&str) -> bool>,
    /// What disconnecting does beyond this body, to be said before it is done.
    pub disconnect_warning: &'static str,
    /// The labels of the link to a write, and of the link to the place where an unknown one would
    /// be.
    pub write_links: [&'static str; 2],
    /// What its writes are once they are made.
    pub done: &'static str,
}

impl Facts {
    pub fn asked_scopes(&self, start: &StartSignIn) -> Vec<&'static Scope> {
        self.chosen_scopes
            .map_or_else(|| self.scopes.iter().collect(), |choose| choose(start))
    }
}

#[derive(Debug, PartialEq)]
pub struct Scope {
    /// As the provider spells it.
    pub id: &'static str,
    pub title: &'static str,
    /// What the provider lets the holder of this scope do.
    pub allows: &'static str,
    /// What it does not allow, or what Vestibule never does with it.
    pub limits: &'static str,
    pub grants: &'static [Grant],
}

impl Scope {
    pub fn find(provider: Provider, id: &str) -> Option<&'static Self> {
        provider.facts().scopes.iter().find(|scope| scope.id == id)
    }
}

/// How the program that starts a sign-in wants to catch its redirect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Catching {
    /// Deep links reach it.
    DeepLinks,
    /// Only on loopback, even where the owner's settings name another redirect.
    Loopback,
    /// Wherever the owner's settings say. What does not come to loopback is pasted.
    LoopbackOrPaste,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RedirectWay {
    /// The body chooses the redirect, or the sign-in has none.
    ChosenByBody,
    Fixed(String),
    /// To a free port on loopback. The page there may hand the redirect on to a deep link, which
    /// raises the window.
    FreePort {
        path: &'static str,
        hand_on: Option<&'static str>,
    },
    /// To the body's own page, at one of these registered addresses.
    BodysPage(Vec<String>),
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_grant_applies_to_the_providers_whose_scopes_give_it() {
        let of = |grant: Grant| {
            Provider::ALL
                .iter()
                .copied()
                .filter(|it| grant.applies_to(*it))
                .collect::<Vec<_>>()
        };
        assert_eq!(of(Grant::MailDraft), [Provider::Google]);
        assert_eq!(of(Grant::WorkRead), [Provider::Github, Provider::Linear]);
        assert!(Grant::ALL.iter().all(|grant| !of(*grant).is_empty()));
    }
}
