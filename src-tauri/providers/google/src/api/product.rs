//! Gmail, Calendar and Drive, each of which can be switched off or refused by itself.

use super::Troubles;
use crate::links;
use vestibule_custody::{ConnectedAccount, Reader};
use vestibule_protocol::{ApiRoute, Code, Grant, Problem, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Api {
    Gmail,
    Calendar,
    Drive,
}

impl Api {
    pub fn usable_by(account: &ConnectedAccount) -> impl Iterator<Item = Self> {
        let has = |grant| account.capabilities.contains(&grant);
        let reads_gmail = has(Grant::MailRead)
            || account
                .scopes
                .iter()
                .any(|scope| scope.ends_with("gmail.compose"));
        let apis = [
            (Self::Gmail, reads_gmail),
            (
                Self::Calendar,
                has(Grant::CalendarRead) || has(Grant::CalendarFree),
            ),
            (
                Self::Drive,
                has(Grant::DriveRead) || has(Grant::DriveContent),
            ),
        ];
        apis.into_iter()
            .filter_map(|(api, usable)| usable.then_some(api))
    }

    /// The API that a host and path belong to.
    pub fn at(place: &str) -> Self {
        let is_there = |api: &Self| {
            ApiRoute::ALL
                .iter()
                .any(|route| place.starts_with(api.place(*route)))
        };
        [Self::Calendar, Self::Drive]
            .into_iter()
            .find(is_there)
            .unwrap_or(Self::Gmail)
    }

    pub const fn place(self, route: ApiRoute) -> &'static str {
        match (self, route) {
            (Self::Gmail, ApiRoute::Rest) => "gmail.googleapis.com/",
            (Self::Calendar, ApiRoute::Rest) => "www.googleapis.com/calendar/",
            (Self::Drive, ApiRoute::Rest) => "www.googleapis.com/drive/",
            (Self::Gmail, ApiRoute::Mcp) => "gmailmcp.googleapis.com/",
            (Self::Calendar, ApiRoute::Mcp) => "calendarmcp.googleapis.com/",
            (Self::Drive, ApiRoute::Mcp) => "drivemcp.googleapis.com/",
        }
    }

    pub const fn title(self) -> &'static str {
        match self {
            Self::Gmail => "Gmail",
            Self::Calendar => "Google Calendar",
            Self::Drive => "Google Drive",
        }
    }

    /// The problem in words that name this API.
    pub fn name_in(self, account: &ConnectedAccount, problem: Problem) -> Problem {
        if problem.error != Code::ApiDisabled {
            return problem;
        }
        let (title, advice) = (self.title(), Code::ApiDisabled.advice());
        let service = match (account.route, self) {
            (ApiRoute::Mcp, _) => self.place(ApiRoute::Mcp).trim_end_matches('/'),
            (_, Self::Gmail) => "gmail.googleapis.com",
            (_, Self::Calendar) => "calendar-json.googleapis.com",
            (_, Self::Drive) => "drive.googleapis.com",
        };
        let subject = match account.route {
            ApiRoute::Rest => format!("The {title}"),
            ApiRoute::Mcp => {
                format!("This route needs two APIs. The {title} API or the {title} MCP")
            }
        };
        Code::ApiDisabled
            .saying(advice.replacen("This", &subject, 1))
            .with_link(links::enable_api(account, service))
    }

    /// Keeps trouble that only the owner can mend for the account's card, until a read works again.
    pub fn note_outcome<T>(self, reader: &Reader, outcome: &Result<T>) {
        let trouble = outcome
            .as_ref()
            .err()
            .filter(|problem| match problem.error {
                Code::ApiDisabled | Code::NoMailbox | Code::AdminBlocked => true,
                Code::ClientRejected => reader.account().route == ApiRoute::Mcp,
                _ => false,
            });
        if (outcome.is_ok() || trouble.is_some()) && reader.memory::<Troubles>().set(self, trouble)
        {
            reader.announce_notice();
        }
    }
}
