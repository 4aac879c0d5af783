//! Each scope in plain words, and which job needs it.

use crate::{Grant, Provider};
use std::collections::BTreeSet;

pub const GOOGLE_SCOPE_PREFIX: &str = "https://www.googleapis.com/auth/";

#[derive(Debug, PartialEq)]
pub struct Scope {
    pub provider: Provider,
    /// As the provider spells it.
    pub id: &'static str,
    pub title: &'static str,
    /// What the provider lets the holder of this scope do.
    pub allows: &'static str,
    /// What it does not allow, or what Vestibule never does with it.
    pub limits: &'static str,
    pub grants: &'static [Grant],
}

const GMAIL_COMPOSE: &str = "https://www.googleapis.com/auth/gmail.compose";
pub const GMAIL_DRAFTS_CREATE: &str = "https://www.googleapis.com/auth/gmail.drafts.create";

pub const SCOPES: &[Scope] = &[
    Scope {
        provider: Provider::Google,
        id: "openid",
        title: "Name the account",
        allows: "See your name and email address.",
        limits: "Gives no access to your data.",
        grants: &[],
    },
    Scope {
        provider: Provider::Google,
        id: "https://www.googleapis.com/auth/gmail.readonly",
        title: "Read mail",
        allows: "Search and read all your mail, drafts and mail settings.",
        limits: "Cannot change, delete or send anything.",
        grants: &[Grant::MailRead],
    },
    Scope {
        provider: Provider::Google,
        id: GMAIL_COMPOSE,
        title: "Save drafts",
        allows: "Manage drafts. Google's scope could also send mail.",
        limits: "Vestibule never sends. It only saves drafts, each after your yes.",
        grants: &[Grant::MailDraft],
    },
    Scope {
        provider: Provider::Google,
        id: GMAIL_DRAFTS_CREATE,
        title: "Save drafts only",
        allows: "Create drafts, each after your yes.",
        limits: "Cannot send. This scope is new, and Google may refuse it.",
        grants: &[Grant::MailDraft],
    },
    Scope {
        provider: Provider::Google,
        id: "https://www.googleapis.com/auth/calendar.events.readonly",
        title: "Read calendar events",
        allows: "See events on your calendars.",
        limits: "Cannot create, change or answer events, or list your calendars.",
        grants: &[Grant::CalendarRead],
    },
    Scope {
        provider: Provider::Google,
        id: "https://www.googleapis.com/auth/drive.metadata.readonly",
        title: "Find Drive files",
        allows: "See the names, owners and dates of files: metadata only.",
        limits: "Cannot open, download or change a file.",
        grants: &[Grant::DriveRead],
    },
    Scope {
        provider: Provider::Github,
        id: "repo",
        title: "Work with repositories",
        allows: "Read and change all your repositories, private ones and their code too. GitHub has no narrower scope for issues.",
        limits: "Vestibule only reads and writes issues, and each write needs your yes.",
        grants: &[Grant::WorkRead, Grant::WorkWrite],
    },
    Scope {
        provider: Provider::Linear,
        id: "read",
        title: "Read the workspace",
        allows: "Read everything that you can see in the workspace.",
        limits: "Vestibule only reads teams, issues and comments.",
        grants: &[Grant::WorkRead],
    },
    Scope {
        provider: Provider::Linear,
        id: "write",
        title: "Write issues",
        allows: "Change or delete anything that you can in the workspace.",
        limits: "Vestibule only creates, updates and comments on issues, each after your yes.",
        grants: &[Grant::WorkWrite],
    },
];

impl Scope {
    pub fn find(provider: Provider, id: &str) -> Option<&'static Self> {
        SCOPES.iter().find(|scope| scope.provider == provider && scope.id == id)
    }

    /// What Google is asked for. Drafting needs reading too: a draft is read back, and a reply reads its source.
    pub fn for_google(jobs: &BTreeSet<Grant>, draft_only: bool) -> Vec<&'static Self> {
        let unused = if draft_only { GMAIL_COMPOSE } else { GMAIL_DRAFTS_CREATE };
        let needed =
            |grant: &Grant| jobs.contains(grant) || (*grant == Grant::MailRead && jobs.contains(&Grant::MailDraft));
        SCOPES
            .iter()
            .filter(|scope| scope.provider == Provider::Google && scope.id != unused)
            .filter(|scope| scope.grants.iter().all(needed))
            .collect()
    }
}
