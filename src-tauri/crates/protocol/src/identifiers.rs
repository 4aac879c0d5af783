//! The public names of providers and grants.

use crate::names;

names! {
    Provider {
        Google = "google",
        Github = "github",
        Linear = "linear",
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
    }
}

impl Grant {
    pub const fn title(self) -> &'static str {
        match self {
            Self::MailRead => "Read mail",
            Self::MailDraft => "Ask to save drafts",
            Self::CalendarRead => "Read calendar events",
            Self::DriveRead => "Find Drive files",
            Self::WorkRead => "Read issues",
            Self::WorkWrite => "Ask to write issues",
        }
    }
}
