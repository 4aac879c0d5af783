//! The public names of providers and grants.

use crate::names;

names! {
    Provider {
        Google = "google",
        Github = "github",
        Linear = "linear",
        Slack = "slack",
        Notion = "notion",
    }
}

names! {
    Grant {
        MailRead = "mail-read",
        MailDraft = "mail-draft",
        CalendarRead = "calendar-read",
        DriveRead = "drive-read",
        WorkRead = "work-read",
        WorkWrite = "work-write",
        MailAttachments = "mail-attachments",
        CalendarFree = "calendar-free",
        DriveContent = "drive-content",
        SlackRead = "slack-read",
        SlackPrivate = "slack-private",
        SlackDirect = "slack-direct",
        SlackPost = "slack-post",
        NotionRead = "notion-read",
        NotionWrite = "notion-write",
    }
}

/// What a read gave. The activity log stores the numbers, in its column `mail`.
#[derive(Clone, Copy)]
pub enum Privacy {
    Ordinary = 0,
    Mail = 1,
    ChatOrNotes = 2,
}

/// Grows with each release that adds a grant or a provider. A program cannot read a name that it
/// does not know, so the body leaves newer ones out of what it tells an older app.
pub const NAMES_REVISION: u32 = 1;

impl Provider {
    /// The first [`NAMES_REVISION`] that has it.
    pub const fn revision(self) -> u32 {
        match self {
            Self::Google | Self::Github | Self::Linear => 0,
            Self::Slack | Self::Notion => 1,
        }
    }
}

impl Grant {
    /// The first [`NAMES_REVISION`] that has it.
    pub const fn revision(self) -> u32 {
        match self {
            Self::MailRead
            | Self::MailDraft
            | Self::CalendarRead
            | Self::DriveRead
            | Self::WorkRead
            | Self::WorkWrite => 0,
            Self::MailAttachments
            | Self::CalendarFree
            | Self::DriveContent
            | Self::SlackRead
            | Self::SlackPrivate
            | Self::SlackDirect
            | Self::SlackPost
            | Self::NotionRead
            | Self::NotionWrite => 1,
        }
    }

    /// What an account must be connected for. Attachments come with mail, so only agents are
    /// allowed them apart.
    pub const fn capability(self) -> Self {
        match self {
            Self::MailAttachments => Self::MailRead,
            other => other,
        }
    }

    /// What a read under it can give, for the warning on a later write. `has` tells the agent's
    /// other grants in that account.
    pub fn privacy(self, has: impl Fn(Self) -> bool) -> Privacy {
        match self {
            Self::MailRead | Self::MailDraft | Self::MailAttachments => Privacy::Mail,
            Self::SlackRead if has(Self::SlackPrivate) || has(Self::SlackDirect) => {
                Privacy::ChatOrNotes
            }
            Self::SlackPrivate | Self::SlackDirect | Self::NotionRead => Privacy::ChatOrNotes,
            Self::CalendarRead
            | Self::CalendarFree
            | Self::DriveRead
            | Self::DriveContent
            | Self::WorkRead
            | Self::WorkWrite
            | Self::SlackRead
            | Self::SlackPost
            | Self::NotionWrite => Privacy::Ordinary,
        }
    }

    pub const fn title(self) -> &'static str {
        match self {
            Self::MailRead => "Read mail",
            Self::MailDraft => "Ask to save drafts",
            Self::CalendarRead => "Read calendar events",
            Self::DriveRead => "Find Drive files",
            Self::WorkRead => "Read issues",
            Self::WorkWrite => "Ask to write issues",
            Self::MailAttachments => "Read attachments",
            Self::CalendarFree => "Find free time",
            Self::DriveContent => "Read Drive files",
            Self::SlackRead => "Read public channels",
            Self::SlackPrivate => "Read private channels",
            Self::SlackDirect => "Read direct messages",
            Self::SlackPost => "Ask to send messages",
            Self::NotionRead => "Read Notion pages",
            Self::NotionWrite => "Ask to create Notion pages",
        }
    }
}
