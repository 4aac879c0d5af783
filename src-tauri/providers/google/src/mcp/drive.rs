//! Drive's server, of which only metadata is asked.

use super::{DRIVE, call, each_row, into_shape};
use crate::api::{Api, File, FileId, Files, Wanted};
use serde_json::{Value, json};
use vestibule_custody::Reader;
use vestibule_protocol::{Code, Result};

pub async fn files(
    reader: &Reader,
    wanted: Wanted<'_>,
    size: u32,
    page: Option<String>,
) -> Result<Files> {
    // Only one client is known to have used this argument, so it is given only where it is offered.
    let connection = DRIVE.connection(reader).await;
    let can_sort =
        connection.is_ok_and(|it| it.takes("search_files", ["orderBy"].into_iter()).is_ok());
    let arguments = json!({
        "query": Some(wanted.terms("title").join(" and ")).filter(|query| !query.is_empty()),
        "orderBy": (can_sort && wanted.text.is_none()).then_some("modifiedTime desc"),
        "excludeContentSnippets": true,
        "pageSize": size,
        "pageToken": page,
    });
    let mut answer: Value = call(reader, Api::Drive, "search_files", arguments).await?;
    answer["files"] = each_row(&mut answer, "files", restate_file);
    let mut files: Files = into_shape(answer)?;
    files.files.read.retain(|file| !file.trashed);
    Ok(files)
}

pub async fn file(reader: &Reader, id: &FileId) -> Result<File> {
    let arguments = json!({"fileId": id.checked()?, "excludeContentSnippets": true});
    let mut answer: Value = call(reader, Api::Drive, "get_file_metadata", arguments).await?;
    restate_file(&mut answer);
    Some(into_shape::<File>(answer)?)
        .filter(|file| !file.id.is_empty())
        .ok_or_else(|| Code::BadProviderReply.into())
}

fn restate_file(file: &mut Value) {
    for (in_rest, name) in [
        ("name", "title"),
        ("size", "fileSize"),
        ("webViewLink", "viewUrl"),
    ] {
        file[in_rest] = file[name].take();
    }
    file["owners"] = file["owner"]
        .as_str()
        .map(|owner| json!([{"emailAddress": owner}]))
        .into();
}
