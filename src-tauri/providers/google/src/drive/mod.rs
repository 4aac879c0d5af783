//! `drive_search` and `drive_file`, which give metadata.

mod read;

pub use read::drive_read;

use crate::api::{File, FileId, Wanted};
use crate::links;
use crate::route::reads;
use jiff::Timestamp;
use serde_json::{Value, json};
use std::sync::atomic::{AtomicBool, Ordering};
use vestibule_custody::ConnectedAccount;
use vestibule_custody::Reader;
use vestibule_mail::visible;
use vestibule_protocol::tools::{DriveFile, DriveSearch};
use vestibule_protocol::{Code, Grant, Mailbox, Provider, Result, shorten};
use vestibule_toolkit::paging::{self, Page, Position, Row, Run};
use vestibule_toolkit::{Context, given};

const METADATA_ONLY: &str = "Metadata only: this agent cannot open or search a file's contents.";
const MAX_NAME_CHARS: usize = 300;
const FILES_PER_PAGE: u32 = 100;

pub async fn drive_search(context: &Context<'_>, request: &DriveSearch) -> Result<Value> {
    let wanted = Wanted {
        name: given(&request.name),
        text: given(&request.text),
    };
    for (field, words) in [("name", wanted.name), ("text", wanted.text)] {
        if words.is_some_and(|words| words.chars().count() > MAX_NAME_CHARS) {
            return Err(
                Code::TooLarge.saying(format!("Keep `{field}` to {MAX_NAME_CHARS} characters."))
            );
        }
    }
    if let Some(text) = wanted.text {
        context.require(Grant::DriveContent)?;
        // Whether a file is found would tell a right guess at a code in it from a wrong one.
        context.refuse_guesses("text", text)?;
    }
    let limit = paging::limit(request.limit, 20, 50);
    let readers = context.readers(&[Provider::Google], request.account.as_deref())?;
    let incomplete = AtomicBool::new(false);
    let summary = format!(
        "Searched Drive for “{}”",
        wanted.text.or(wanted.name).unwrap_or("anything")
    );
    let read = |reader, start| search(context, reader, wanted, start, limit, &incomplete);
    let mut result = paging::list_accounts(
        context,
        "files",
        &readers,
        request.cursor.as_deref(),
        limit,
        &summary,
        read,
    )
    .await?;
    result["note"] = note(context, &readers).into();
    result["incomplete"] = incomplete
        .into_inner()
        .then_some("Google did not search every shared drive, so files may be missing.")
        .into();
    Ok(result)
}

async fn search(
    context: &Context<'_>,
    reader: &Reader,
    wanted: Wanted<'_>,
    start: Position,
    limit: usize,
    incomplete: &AtomicBool,
) -> Result<Run<Row>> {
    if wanted.text.is_some() {
        context.require_in(reader, Grant::DriveContent)?;
        reader.account().check_capability(Grant::DriveContent)?;
    }
    let fetch = |page| async move {
        let found = reads(reader).files(wanted, FILES_PER_PAGE, page).await?;
        incomplete.fetch_or(found.incomplete_search, Ordering::Relaxed);
        let mut page = Page::of(found.files, found.next_page_token);
        if let Some(query) = wanted.name.filter(|_| context.withholder().is_some()) {
            page.items
                .retain(|file: &File| !vestibule_guard::could_guess(query, &file.name, ""));
        }
        Ok(page)
    };
    let files = paging::gather(start, limit, |file: &File| &file.id, fetch).await?;
    Ok(files.map(|file| {
        let changed = file
            .modified_time
            .as_ref()
            .and_then(|time| time.parse::<Timestamp>().ok());
        Some(Row {
            // Google ranks a search inside files by how well they fit.
            order: changed
                .filter(|_| wanted.text.is_none())
                .map_or(0, |time| -time.as_second()),
            value: shown(reader.account(), &file),
        })
    }))
}

pub async fn drive_file(context: &Context<'_>, request: &DriveFile) -> Result<Value> {
    let reader = context.reader(Provider::Google, request.account.as_deref())?;
    let (id, resource_key) = links::file_id(request.id.trim());
    let file = find(&reader, &FileId { id, resource_key }).await?;
    let mut value = shown(reader.account(), &file);
    value["note"] = note(context, std::slice::from_ref(&reader)).into();
    context.note_read(
        reader.account(),
        &format!("Drive file “{}”", file.name),
        value["link"].as_str(),
    )?;
    Ok(value)
}

fn note(context: &Context<'_>, readers: &[Reader]) -> Option<&'static str> {
    let may_open = |reader| context.require_in(reader, Grant::DriveContent).is_ok();
    (!readers.iter().any(may_open)).then_some(METADATA_ONLY)
}

async fn find(reader: &Reader, id: &FileId) -> Result<File> {
    match reads(reader).file(id).await {
        Ok(file) if file.trashed => Err(Code::NotFound.saying(
            "That file is in the trash. The \
            owner can restore it in Drive.",
        )),
        Err(problem) if matches!(problem.error, Code::NotFound | Code::BadRequest) => {
            Err(Code::NotFound.saying(
                "This account has no file with that id. Use the `id` and `account` of a \
                 drive_search row.",
            ))
        }
        file => file,
    }
}

fn shown(account: &ConnectedAccount, file: &File) -> Value {
    let name = visible(&file.name);
    let owners = file.owners.iter().take(5).map(|owner| Mailbox {
        name: owner.display_name.clone(),
        address: owner.email_address.clone(),
    });
    json!({
        "account": account.name,
        "id": file.id,
        "name": shorten(&name.text, MAX_NAME_CHARS),
        "media_type": shorten(&visible(&file.mime_type).text, 100),
        "size": file.size.as_ref().and_then(|size| size.parse::<u64>().ok()),
        "created": file.created_time,
        "modified": file.modified_time,
        "owners": owners.map(
            |owner| shorten(&visible(&owner.to_string()).text, 200)
        ).collect::<Vec<_>>(),
        "shared": file.shared.then_some(true),
        "shared_drive": file.drive_id,
        "hidden_text_dropped": name.hidden_dropped.then_some(true),
        "link": links::in_account(account, &file.web_view_link),
    })
}
