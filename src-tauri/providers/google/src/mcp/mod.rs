//! Google's MCP servers: calling their tools, and turning the answers into the shapes of `api`.

mod approvals;
mod calendar;
mod drive;
mod failures;
pub mod gmail;
mod query;
mod rules;
mod search;

pub use failures::{refusal, unmarked_client};
pub use rules::RULES;

use crate::api::*;
use async_trait::async_trait;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use vestibule_custody::Reader;
use vestibule_mcp::{Reply, Server};
use vestibule_protocol::{Code, Result};
use vestibule_toolkit::paging::{Page, without_nulls};

/// As many as Google's own sample allows.
const MAX_APPROVAL_ROUNDS: usize = 3;

pub static GMAIL: Server = server("https://gmailmcp.googleapis.com/mcp/v1");
static CALENDAR: Server = server("https://calendarmcp.googleapis.com/mcp/v1");
static DRIVE: Server = server("https://drivemcp.googleapis.com/mcp/v1");

const fn server(url: &'static str) -> Server {
    Server {
        title: "Google",
        url,
        may_ask_owner: true,
        refusal,
        read_result: failures::read_result,
    }
}

fn server_of(api: Api) -> &'static Server {
    match api {
        Api::Gmail => &GMAIL,
        Api::Calendar => &CALENDAR,
        Api::Drive => &DRIVE,
    }
}

/// Each tool that we call, and the arguments that we give it.
const CALLS: &[(Api, &str, &[&str])] = &[
    (
        Api::Gmail,
        "search_threads",
        &["query", "includeTrash", "view", "pageSize", "pageToken"],
    ),
    (Api::Gmail, "get_thread", &["threadId", "messageFormat"]),
    (Api::Gmail, "get_message", &["messageId", "messageFormat"]),
    (Api::Gmail, "get_draft", &["draftId", "messageFormat"]),
    (
        Api::Gmail,
        "list_drafts",
        &["view", "pageSize", "pageToken"],
    ),
    (Api::Gmail, "create_draft", rules::DRAFT_ARGUMENTS),
    (
        Api::Calendar,
        "list_events",
        &["calendarId", "startTime", "endTime", "orderBy", "eventType"],
    ),
    (Api::Calendar, "list_calendars", &["pageSize", "pageToken"]),
    (
        Api::Drive,
        "search_files",
        &["query", "excludeContentSnippets", "pageSize", "pageToken"],
    ),
    (
        Api::Drive,
        "get_file_metadata",
        &["fileId", "excludeContentSnippets"],
    ),
];

/// Whether the servers that the account may use offer those.
pub async fn check_tools(reader: &Reader) -> Result<()> {
    let usable: Vec<_> = Api::usable_by(reader.account()).collect();
    for (api, tool, names) in CALLS.iter().filter(|(api, ..)| usable.contains(api)) {
        server_of(*api)
            .connection(reader)
            .await?
            .takes(tool, names.iter().copied())?;
    }
    Ok(())
}

/// One read. Arguments that are null are left out.
async fn call<T: DeserializeOwned>(
    reader: &Reader,
    api: Api,
    tool: &str,
    arguments: Value,
) -> Result<T> {
    let (server, call) = (
        server_of(api),
        json!({"name": tool, "arguments": without_nulls(arguments)}),
    );
    let calling = async {
        let mut reply = server.send_read(reader, &call).await?;
        for _ in 0..MAX_APPROVAL_ROUNDS {
            let Reply::Asks(asked) = &reply else { break };
            let (is_allowed, answered) = approvals::answer(reader, &call, asked).await?;
            let outcome = server.send_read(reader, &answered).await;
            if !is_allowed {
                return Err(failures::denied());
            }
            reply = outcome?;
        }
        reply.done()
    };
    let outcome = Box::pin(calling)
        .await
        .map_err(|problem| api.name_in(reader.account(), problem));
    api.note_outcome(reader, &outcome);
    outcome
}

/// For an answer that was put into one of the shapes of `api` as JSON.
fn into_shape<T: DeserializeOwned>(value: Value) -> Result<T> {
    serde_json::from_value(without_nulls(value)).map_err(|_| Code::BadProviderReply.into())
}

/// Changes each object in the list under `key`. What is no object stays, to be counted as
/// unreadable.
fn each_row(answer: &mut Value, key: &str, change: impl Fn(&mut Value)) -> Value {
    let mut rows = answer.get_mut(key).map(Value::take).unwrap_or_default();
    rows.as_array_mut()
        .into_iter()
        .flatten()
        .filter(|row| row.is_object())
        .for_each(change);
    rows
}

/// A reader's account, by the MCP servers.
pub struct Mcp<'a>(pub &'a Reader);

#[async_trait]
impl Reads for Mcp<'_> {
    async fn search(&self, wanted: Search<'_>, page: Option<String>) -> Result<Hits> {
        search::search(self.0, wanted, page).await
    }

    async fn message(&self, id: &str, format: Format) -> Result<Message> {
        gmail::message(self.0, id, format).await
    }

    /// Its messages cannot be had raw, so each is fetched by itself.
    async fn thread(&self, id: &str, _: Format) -> Result<Vec<Message>> {
        let members = gmail::thread(self.0, id, "METADATA_ONLY").await?;
        Ok(members.into_iter().map(gmail::Mail::into_minimal).collect())
    }

    async fn labels(&self) -> Result<Vec<Label>> {
        Ok(gmail::system_labels())
    }

    async fn aliases(&self) -> Result<Vec<SendAs>> {
        Ok(Vec::new())
    }

    async fn history_id(&self) -> Result<Option<u64>> {
        Ok(None)
    }

    async fn drafts(&self, page: Option<String>) -> Result<Page<String>> {
        gmail::drafts(self.0, page).await
    }

    async fn describe_calendar(&self, id: &str) -> Result<Events> {
        calendar::describe(self.0, id).await
    }

    async fn events(&self, id: &str, bounds: Bounds, page: Option<String>) -> Result<Page<Event>> {
        let events = calendar::events(self.0, id, bounds, page).await?;
        Ok(Page::of(events.items, events.next_page_token))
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
