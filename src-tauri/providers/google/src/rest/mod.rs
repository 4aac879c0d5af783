//! Google's REST APIs: every request that Vestibule can make, and what the answers mean.

pub mod calendar;
pub mod drive;
mod errors;
pub mod gmail;
mod quota;

pub use errors::{is_passing_refusal, refusal};
pub use quota::Quota;

use crate::api::*;
use async_trait::async_trait;
use serde::de::DeserializeOwned;
use vestibule_custody::Purpose::{Read, SignIn, Write};
use vestibule_custody::{ApiRequest, Reader, Response, Rule};
use vestibule_protocol::{Problem, Result};
use vestibule_toolkit::paging::Page;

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

/// A reader's account, by the REST APIs.
pub struct Rest<'a>(pub &'a Reader);

#[async_trait]
impl Reads for Rest<'_> {
    async fn search(&self, wanted: Search<'_>, page: Option<String>) -> Result<Hits> {
        let found = gmail::search(self.0, wanted, page).await?;
        let hit = |it: Message| Hit {
            id: it.id,
            thread_id: it.thread_id,
            may_stand_for: Vec::new(),
        };
        Ok(Hits {
            page: found.map(hit),
            some_omitted: false,
        })
    }

    async fn message(&self, id: &str, format: Format) -> Result<Message> {
        gmail::message(self.0, id, format).await
    }

    async fn thread(&self, id: &str, format: Format) -> Result<Vec<Message>> {
        gmail::thread(self.0, id, format).await
    }

    async fn labels(&self) -> Result<Vec<Label>> {
        gmail::labels(self.0).await
    }

    async fn aliases(&self) -> Result<Vec<SendAs>> {
        gmail::aliases(self.0).await
    }

    async fn history_id(&self) -> Result<Option<u64>> {
        gmail::history_id(self.0).await
    }

    async fn drafts(&self, page: Option<String>) -> Result<Page<String>> {
        gmail::drafts(self.0, page).await
    }

    async fn describe_calendar(&self, id: &str) -> Result<Events> {
        calendar::describe(self.0, id).await
    }

    async fn events(&self, id: &str, bounds: Bounds, page: Option<String>) -> Result<Page<Event>> {
        calendar::events(self.0, id, bounds, page).await
    }

    async fn calendars(&self, page: Option<String>) -> Result<Page<Listed>> {
        calendar::list(self.0, page).await
    }

    async fn files(&self, wanted: Wanted<'_>, size: u32, page: Option<String>) -> Result<Files> {
        drive::files(self.0, wanted, size, page).await
    }

    async fn file(&self, id: &FileId) -> Result<File> {
        drive::file(self.0, id).await
    }
}

impl Api {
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
        self.note_outcome(reader, &outcome);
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
            "https://www.googleapis.com/drive/v3/files/1/permissions"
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
