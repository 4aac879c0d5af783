//! Google's REST APIs: every request that Vestibule can make, and what the answers mean.

pub mod calendar;
pub mod drive;
mod errors;
pub mod gmail;
mod quota;
mod troubles;

pub use errors::{is_passing_refusal, refusal};
pub use quota::Quota;
pub use troubles::Troubles;

use super::links;
use drive::Wanted;
use serde::de::DeserializeOwned;
use vestibule_custody::ConnectedAccount;
use vestibule_custody::Purpose::{Read, SignIn, Write};
use vestibule_custody::{ApiRequest, Reader, Response, Rule};
use vestibule_protocol::{Code, Grant, Problem, Result};
use vestibule_support::clock;

pub const RULES: &[Rule] = &[
    Rule::new(SignIn, "POST", "oauth2.googleapis.com/token"),
    Rule::new(SignIn, "POST", "oauth2.googleapis.com/tokeninfo"),
    Rule::new(SignIn, "POST", "oauth2.googleapis.com/revoke"),
    Rule::new(SignIn, "GET", "www.googleapis.com/oauth2/v3/certs"),
    Rule::new(
        Read,
        "GET",
        "gmail.googleapis.com/gmail/v1/users/me/profile",
    )
    .with_query(&["prettyPrint"]),
    Rule::new(
        Read,
        "GET",
        "gmail.googleapis.com/gmail/v1/users/me/history",
    )
    .with_query(&["prettyPrint", "startHistoryId", "maxResults"]),
    Rule::new(Read, "GET", "gmail.googleapis.com/gmail/v1/users/me/labels")
        .with_query(&["prettyPrint"]),
    Rule::new(
        Read,
        "GET",
        "gmail.googleapis.com/gmail/v1/users/me/settings/sendAs",
    )
    .with_query(&["prettyPrint"]),
    Rule::new(
        Read,
        "GET",
        "gmail.googleapis.com/gmail/v1/users/me/messages",
    )
    .with_query(&[
        "prettyPrint",
        "q",
        "includeSpamTrash",
        "labelIds",
        "maxResults",
        "pageToken",
    ]),
    Rule::new(
        Read,
        "GET",
        "gmail.googleapis.com/gmail/v1/users/me/messages/*",
    )
    .with_query(&["prettyPrint", "format", "metadataHeaders"]),
    Rule::new(
        Read,
        "GET",
        "gmail.googleapis.com/gmail/v1/users/me/messages/*/attachments/*",
    )
    .with_query(&["prettyPrint"]),
    Rule::new(
        Read,
        "GET",
        "gmail.googleapis.com/gmail/v1/users/me/threads/*",
    )
    .with_query(&["prettyPrint", "format"]),
    Rule::new(Read, "GET", "gmail.googleapis.com/gmail/v1/users/me/drafts").with_query(&[
        "prettyPrint",
        "maxResults",
        "pageToken",
    ]),
    Rule::new(
        Read,
        "GET",
        "gmail.googleapis.com/gmail/v1/users/me/drafts/*",
    )
    .with_query(&["prettyPrint", "format"]),
    Rule::new(
        Read,
        "GET",
        "www.googleapis.com/calendar/v3/calendars/*/events",
    )
    .with_query(&[
        "prettyPrint",
        "singleEvents",
        "orderBy",
        "timeMin",
        "timeMax",
        "maxResults",
        "pageToken",
        "fields",
    ]),
    Rule::new(Read, "GET", "www.googleapis.com/drive/v3/files").with_query(&[
        "prettyPrint",
        "q",
        "corpora",
        "supportsAllDrives",
        "includeItemsFromAllDrives",
        "orderBy",
        "fields",
        "pageSize",
        "pageToken",
    ]),
    Rule::new(Read, "GET", "www.googleapis.com/drive/v3/files/*").with_query(&[
        "prettyPrint",
        "supportsAllDrives",
        "fields",
    ]),
    Rule::new(Read, "GET", "www.googleapis.com/drive/v3/files/*")
        .with_query(&["alt", "supportsAllDrives"]),
    Rule::new(Read, "GET", "www.googleapis.com/drive/v3/files/*/export").with_query(&["mimeType"]),
    Rule::new(
        Read,
        "GET",
        "www.googleapis.com/calendar/v3/users/me/calendarList",
    )
    .with_query(&["prettyPrint", "maxResults", "pageToken"]),
    // It only asks, although it is a POST.
    Rule::new(Read, "POST", "www.googleapis.com/calendar/v3/freeBusy").with_query(&["prettyPrint"]),
    Rule::new(
        Write,
        "POST",
        "gmail.googleapis.com/gmail/v1/users/me/drafts",
    ),
];

/// Declares the shapes of answers. Google leaves out whatever is empty, so every field has a
/// default. An odd value in one of the `odd` fields or `lists` costs only itself; in a `strict`
/// field it fails the answer or the row.
macro_rules! answers {
    ($($name:ident {
        $(strict { $($strict:ident: $strict_type:ty),* })?
        $(odd { $($field:ident: $type:ty),* })?
        $(lists { $($list:ident: $entry:ty),* })?
    })*) => {
        $(
            #[derive(Clone, Default, serde::Deserialize)]
            #[serde(default, rename_all = "camelCase")]
            pub struct $name {
                $($(pub $strict: $strict_type,)*)?
                $(
                    $(
                        #[
                            serde(deserialize_with = "vestibule_custody::json::or_default")
                        ] pub $field: $type,
                    )*
                )?
                $(
                    $(
                        #[
                            serde(deserialize_with = "vestibule_custody::json::or_fewer")
                        ] pub $list: Vec<$entry>,
                    )*
                )?
            }
        )*
    };
}
use answers;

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
        [Self::Calendar, Self::Drive]
            .into_iter()
            .find(|api| place.starts_with(api.place()))
            .unwrap_or(Self::Gmail)
    }

    pub const fn place(self) -> &'static str {
        match self {
            Self::Gmail => "gmail.googleapis.com/",
            Self::Calendar => "www.googleapis.com/calendar/",
            Self::Drive => "www.googleapis.com/drive/",
        }
    }

    pub const fn title(self) -> &'static str {
        match self {
            Self::Gmail => "Gmail",
            Self::Calendar => "Google Calendar",
            Self::Drive => "Google Drive",
        }
    }

    pub async fn probe(self, reader: &Reader) -> Result<String> {
        match self {
            Self::Gmail => gmail::history_id(reader).await.map(|_| {
                format!(
                    "Answers. Vestibule used about {} quota units in the last minute.",
                    reader.memory::<Quota>().spent()
                )
            }),
            Self::Calendar if !reader.account().capabilities.contains(&Grant::CalendarRead) => {
                let hour = (clock::now(), clock::from_now(3600));
                calendar::free_busy(reader, &[calendar::PRIMARY], hour)
                    .await
                    .map(|_| "Answers.".to_owned())
            }
            Self::Calendar => calendar::describe(reader, "primary")
                .await
                .map(|_| "Answers.".to_owned()),
            Self::Drive => drive::files(reader, Wanted::default(), 1, None)
                .await
                .map(|_| "Answers.".to_owned()),
        }
    }

    /// The problem in words that name this API.
    pub fn name_in(self, account: &ConnectedAccount, problem: Problem) -> Problem {
        if problem.error != Code::ApiDisabled {
            return problem;
        }
        let service = match self {
            Self::Gmail => "gmail.googleapis.com",
            Self::Calendar => "calendar-json.googleapis.com",
            Self::Drive => "drive.googleapis.com",
        };
        let message =
            Code::ApiDisabled
                .advice()
                .replacen("This", &format!("The {}", self.title()), 1);
        Code::ApiDisabled
            .saying(message)
            .with_link(links::enable_api(account, service))
    }

    /// One read, which costs `units` of Gmail's quota.
    async fn get<T: DeserializeOwned>(
        self,
        reader: &Reader,
        request: ApiRequest,
        units: u32,
    ) -> Result<T> {
        self.send(
            reader,
            &request.query("prettyPrint", false),
            units,
            |response| match response.status.as_u16() {
                // Gmail's way to give an empty list.
                204 if self == Self::Gmail => vestibule_custody::json::parse(b"{}"),
                _ => response.json(),
            },
        )
        .await
    }

    /// `read` takes a successful answer.
    async fn send<T>(
        self,
        reader: &Reader,
        request: &ApiRequest,
        units: u32,
        read: impl FnOnce(Response) -> Result<T>,
    ) -> Result<T> {
        let quota = reader.memory::<Quota>();
        let spend = quota.spend(units);
        let outcome =
            reader
                .read(request)
                .await
                .and_then(|response| match response.status.is_success() {
                    true => read(response),
                    false => Err(reader.refusal(&response)),
                });
        if outcome.as_ref().is_err_and(Problem::is_passing) {
            quota.refund(spend);
        }
        let trouble = outcome.as_ref().err().filter(|problem| {
            matches!(
                problem.error,
                Code::ApiDisabled | Code::NoMailbox | Code::AdminBlocked
            )
        });
        if (outcome.is_ok() || trouble.is_some()) && reader.memory::<Troubles>().set(self, trouble)
        {
            reader.announce_notice();
        }
        outcome
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use http::Method;

    fn allowed(method: Method, address: &str) -> bool {
        let request = ApiRequest::new(method, address.parse().unwrap());
        [SignIn, Read, Write]
            .iter()
            .any(|purpose| RULES.iter().any(|rule| rule.allows(*purpose, &request)))
    }

    #[test]
    fn the_only_write_is_the_drafts_post() {
        let me = "https://gmail.googleapis.com/gmail/v1/users/me";
        assert_eq!(
            Rule::list(RULES, Write),
            ["POST gmail.googleapis.com/gmail/v1/users/me/drafts"]
        );
        assert!(allowed(Method::POST, &format!("{me}/drafts")));
        for path in [
            "drafts/send",
            "messages/send",
            "drafts/",
            "drafts/../messages/send",
            "messages",
            "messages/1/trash",
            "drafts%2Fsend",
        ] {
            assert!(!allowed(Method::POST, &format!("{me}/{path}")), "{path}");
        }
        for method in [Method::PUT, Method::PATCH, Method::DELETE] {
            assert!(!allowed(method, &format!("{me}/drafts/r1")));
        }
        assert!(!allowed(
            Method::POST,
            "https://www.googleapis.com/calendar/v3/calendars/primary/events"
        ));
        assert!(!allowed(
            Method::POST,
            "https://www.googleapis.com/drive/v3/files"
        ));
        assert!(!allowed(
            Method::GET,
            "https://www.googleapis.com/drive/v3/files/1/export"
        ));
    }

    #[test]
    fn a_parameter_cannot_make_a_request_into_another() {
        let file = "https://www.googleapis.com/drive/v3/files/1";
        assert!(allowed(Method::GET, &format!("{file}?fields=name")));
        for query in [
            "alt=media&acknowledgeAbuse=true",
            "%61cknowledgeAbuse=true",
            "%24httpMethod=DELETE",
        ] {
            assert!(!allowed(Method::GET, &format!("{file}?{query}")), "{query}");
        }
        assert!(!allowed(
            Method::POST,
            "https://gmail.googleapis.com/gmail/v1/users/me/drafts?uploadType=media"
        ));
    }

    #[test]
    fn a_read_cannot_be_the_write() {
        let request =
            ApiRequest::post("https://gmail.googleapis.com/gmail/v1/users/me/drafts", &[]).unwrap();
        assert!(
            !RULES
                .iter()
                .any(|rule| rule.allows(Read, &request) || rule.allows(SignIn, &request))
        );
    }

    #[test]
    fn other_origins_are_refused() {
        for origin in [
            "http://gmail.googleapis.com",
            "https://gmail.googleapis.com:8443",
            "https://gmail.googleapis.com.example.com",
            "https://a@gmail.googleapis.com",
            "https://example.com",
        ] {
            assert!(
                !allowed(Method::GET, &format!("{origin}/gmail/v1/users/me/profile")),
                "{origin}"
            );
        }
    }
}
